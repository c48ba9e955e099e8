package plan_test

import (
	"fmt"
	"testing"

	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// fleet builds clusters of 100 resources each. Half have a VPC of their own and half share one, and every
// fifth has a live control plane, which is protected.
func fleet(clusters int) (inv *inventory, names []string) {
	inv = newInventory()
	common := inv.add(vpc, "vpc-common", nil)
	for c := range clusters {
		name := fmt.Sprint("ci-", c)
		names = append(names, name)
		tags, full := kops(name, resource.Tag{Key: "Name", Value: name}, resource.Tag{Key: "team", Value: "platform"}), len(inv.Resources)+100
		add := func(kind *resource.Kind, holds ...*resource.Resource) *resource.Resource {
			return inv.add(kind, fmt.Sprint(kind.Name, "-", len(inv.Resources)), tags, holds...)
		}
		network := common
		if c%2 == 0 {
			network = add(vpc)
		}
		subnets, nodes := []*resource.Resource{add(subnet, network), add(subnet, network), add(subnet, network)}, add(group, network)
		nodes.Tags = kops(name, resource.Tag{Key: "aws:eks:cluster-name", Value: name})
		worn := add(profile, add(role))
		if c%5 == 0 {
			plane := add(controlPlane, subnets...)
			plane.Name, plane.Lock = name, "deletion protection"
		}
		for i := range 20 {
			node := add(machine, subnets[i%3], nodes, worn)
			for _, part := range []*resource.Resource{add(eni, subnets[i%3], nodes), add(volume)} {
				part.Parent, part.Bond = node.ID, resource.Vanishes
				part.Link(resource.HeldBy, node.ID)
			}
		}
		for len(inv.Resources) < full {
			add(volume).State = resource.Detached
		}
	}
	return inv, names
}

func BenchmarkDecide(b *testing.B) {
	for _, clusters := range []int{100, 1000} {
		inv, names := fleet(clusters)
		atOnce, live := orphans(), named(names...)
		atOnce.Grace, atOnce.MaxClusters, atOnce.MaxResources = 0, clusters, len(inv.Resources)
		live.AllowLive = true
		for _, sweep := range []struct {
			name   string
			policy plan.Policy
		}{{"one", named("ci-1")}, {"all-by-name", live}, {"orphans-marking", orphans()}, {"orphans-deleting", atOnce}} {
			b.Run(fmt.Sprintf("%s/%d", sweep.name, 100*clusters), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if decided := plan.Decide(&inv.Inventory, sweep.policy, now); len(decided.Deletions)+len(decided.Changes) == 0 {
						b.Fatal("the plan is empty")
					}
				}
			})
		}
	}
}
