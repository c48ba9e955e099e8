package plan_test

import (
	"maps"
	"testing"
	"time"

	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

const home, elsewhere = "us-east-1", "eu-west-1"

var now = time.Date(2030, 1, 10, 0, 0, 0, 0, time.UTC)

var (
	machine      = &resource.Kind{Name: "instance", Class: resource.Machine, Slow: true, Taggable: true}
	controlPlane = &resource.Kind{Name: "eks-cluster", Class: resource.ControlPlane, Slow: true, Taggable: true}
	volume       = &resource.Kind{Name: "volume", Class: resource.Volume, Taggable: true}
	eni          = &resource.Kind{Name: "network-interface", Class: resource.Interface, Taggable: true}
	group        = &resource.Kind{Name: "security-group", Class: resource.Group, Taggable: true}
	subnet       = &resource.Kind{Name: "subnet", Class: resource.Subnet, Taggable: true}
	vpc          = &resource.Kind{Name: "vpc", Class: resource.VPC, Taggable: true}
	role         = &resource.Kind{Name: "role", Class: resource.Identity, Global: true, Taggable: true}
	profile      = &resource.Kind{Name: "instance-profile", Class: resource.Identity, Global: true, Taggable: true}
	logGroup     = &resource.Kind{Name: "log-group", Class: resource.Data, OptIn: "log-group", Taggable: true}
	bucket       = &resource.Kind{Name: "bucket", Class: resource.Data, OptIn: "bucket", Global: true, Taggable: true}
)

// kops returns the pair of tags by which kops owns a resource, and any more.
func kops(cluster string, more ...resource.Tag) resource.Tags {
	return append(resource.Tags{{Key: "KubernetesCluster", Value: cluster}, {Key: "kubernetes.io/cluster/" + cluster, Value: "owned"}}, more...).Sorted()
}

func named(clusters ...string) plan.Policy {
	return plan.Policy{Rules: policy.Default(), Clusters: clusters}
}

func orphans() plan.Policy { return plan.Policy{Rules: policy.Default(), Orphans: true} }

// inventory is an account of two regions, of which one is swept.
type inventory struct{ resource.Inventory }

func newInventory() *inventory {
	return &inventory{resource.Inventory{Regions: []string{home}, Witnesses: []string{elsewhere}, Witnessed: true}}
}

// add adds a resource that holds the others.
func (inv *inventory) add(kind *resource.Kind, id string, tags resource.Tags, holds ...*resource.Resource) *resource.Resource {
	r := &resource.Resource{ID: resource.ID(id), Name: id, Kind: kind, Region: home, Tags: tags, Created: now.AddDate(0, -1, 0)}
	if kind.Global {
		r.Region = resource.Global
	}
	for _, held := range holds {
		r.Link(resource.Holds, held.ID)
		switch held.Kind {
		case vpc:
			r.VPC = held.ID
		case subnet:
			r.VPC = held.VPC
		}
	}
	inv.Resources = append(inv.Resources, r)
	return r
}

// fates says by ID why each resource of the plan stays, or that it goes.
type fates map[resource.ID]plan.Reason

const goes plan.Reason = "goes"

func (inv *inventory) want(t *testing.T, p plan.Policy, want fates) *plan.Plan {
	t.Helper()
	decided, got := plan.Decide(&inv.Inventory, p, now), fates{}
	for _, d := range decided.Deletions {
		got[d.ID] = goes
	}
	for _, k := range decided.Kept {
		got[k.ID] = k.Reason
	}
	if !maps.Equal(got, want) {
		t.Errorf("the plan is %v, not %v", got, want)
	}
	return decided
}
