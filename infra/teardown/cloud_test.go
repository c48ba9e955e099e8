package teardown

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/aws/kinds"
	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep/apply"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

const region = "eu-west-1"

func withCluster(t *testing.T, test func(*testing.T, *sim.Account, *sim.Cluster, *Cloud)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		account := sim.New(sim.Options{})
		g := account.Region(region)
		cloud := &Cloud{AWS: aws.New(account.Config(region), kinds.All, 1), Cluster: "shop", Region: region, Rules: policy.Default()}
		test(t, account, g.EKS("shop", g.Network(nil), sim.Running), cloud)
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAWorkerGoesAndItsScalingGroupStays(t *testing.T) {
	for name, c := range map[string]struct {
		group, node sim.Tags
		goes        bool
	}{
		"plain":                     {goes: true},
		"in eksctl's stack":         {node: sim.Tags{"aws:cloudformation:stack-name": "any-nodes"}, goes: true},
		"with the keep tag":         {node: sim.Tags{resource.KeepTag: ""}},
		"in a group that has it":    {group: sim.Tags{resource.KeepTag: ""}},
		"in a group that is shared": {group: sim.Owned("other")},
	} {
		t.Run(name, func(t *testing.T) {
			withCluster(t, func(t *testing.T, account *sim.Account, cluster *sim.Cluster, cloud *Cloud) {
				node, group := cluster.Nodes[0], cluster.ScalingGroups[0]
				account.Tag(node, c.node)
				account.Tag(group, c.group)
				if spared := must(cloud.Instances(t.Context()))[node].Spared; (spared == "") != c.goes {
					t.Errorf("it is spared for %q", spared)
				}
				obstacles := must(cloud.Remove(t.Context(), []string{node}))
				if account.Exists(node) == c.goes || (obstacles[node] == "") != c.goes || !account.Exists(group) {
					t.Errorf("node there: %t, group there: %t, obstacles: %v", account.Exists(node), account.Exists(group), obstacles)
				}
			})
		})
	}
}

func TestAnUntaggedVolumeIsSnapshottedAgainAfterUse(t *testing.T) {
	withCluster(t, func(t *testing.T, account *sim.Account, cluster *sim.Cluster, cloud *Cloud) {
		volume := cluster.Region.Volume(10, nil)
		must(cloud.Volumes(t.Context()))
		stale := must(cloud.Snapshot(t.Context(), volume))
		account.Attach(volume, cluster.Nodes[0])
		must(cloud.Volumes(t.Context()))
		if _, err := cloud.Snapshot(t.Context(), volume); err == nil {
			t.Error("an attached volume was snapshotted")
		}
		must(0, cloud.Detach(t.Context(), volume, cluster.Nodes[0]))
		time.Sleep(time.Minute)
		must(cloud.Volumes(t.Context()))
		if must(cloud.Snapshot(t.Context(), volume)) == stale {
			t.Error("a snapshot from before the volume's last use was taken to serve")
		}
		if obstacles := must(cloud.Remove(t.Context(), []string{volume})); len(obstacles) > 0 || !account.BackedUp(volume) {
			t.Errorf("obstacles: %v, backed up: %t", obstacles, account.BackedUp(volume))
		}
	})
}

func TestOnlyThisClustersAddressesAreDeregistered(t *testing.T) {
	withCluster(t, func(t *testing.T, account *sim.Account, cluster *sim.Cluster, cloud *Cloud) {
		var records []apply.Record
		cloud.Audit = func(r apply.Record) error {
			records = append(records, r)
			return nil
		}
		ours := account.Users(cluster.Nodes[0], sim.Interface)[0]
		theirs := account.Users(cluster.Region.Instance(cluster.Network.Private[0], sim.Owned("green")), sim.Interface)[0]
		group := cluster.Region.Add(sim.Resource{Kind: sim.TargetGroup, Name: "web", Type: "ip", VPC: cluster.Network.VPC, Targets: []string{ours, theirs}})
		must(0, cloud.Deregister(t.Context(), group, cluster.Nodes))
		if now, _ := account.Get(group); !slices.Equal(now.Targets, []string{theirs}) {
			t.Errorf("the targets are %v, want only %s", now.Targets, theirs)
		}
		if len(records) != 1 || records[0].Operation != "elasticloadbalancing:DeregisterTargets" || records[0].RequestID == "" {
			t.Errorf("the audit record is %+v", records)
		}
	})
}

func TestAFailedListingIsNeverTakenForNone(t *testing.T) {
	withCluster(t, func(t *testing.T, account *sim.Account, _ *sim.Cluster, cloud *Cloud) {
		account.SetFaults(sim.Faults{Deny: []string{"elasticloadbalancing:DescribeLoadBalancers"}})
		if _, err := cloud.Balancing(t.Context()); err == nil || !strings.Contains(err.Error(), "elasticloadbalancing:DescribeLoadBalancers") {
			t.Errorf("got %v", err)
		}
	})
}

func TestTheTokenIsSignedForOneCluster(t *testing.T) {
	withCluster(t, func(t *testing.T, account *sim.Account, _ *sim.Cluster, cloud *Cloud) {
		signed := func(name string) url.Values {
			cloud.Cluster = name
			encoded := strings.TrimPrefix(must(tokens{cloud}.Token()).AccessToken, "k8s-aws-v1.")
			return must(url.Parse(string(must(base64.RawURLEncoding.DecodeString(encoded))))).Query()
		}
		shop, other := signed("shop"), signed("other")
		if shop.Get("Action") != "GetCallerIdentity" || shop.Get("X-Amz-SignedHeaders") != "host;x-k8s-aws-id" || shop.Get("X-Amz-Expires") != "60" {
			t.Errorf("the signed request is %v", shop)
		}
		if shop.Get("X-Amz-Signature") == other.Get("X-Amz-Signature") || len(account.Calls()) > 0 {
			t.Errorf("the signature does not depend on the cluster, or a call was made: %v", account.Calls())
		}
	})
}

func TestRemovingNothingWritesNothing(t *testing.T) {
	withCluster(t, func(t *testing.T, account *sim.Account, _ *sim.Cluster, cloud *Cloud) {
		must(cloud.Remove(t.Context(), nil))
		if writes := account.Writes(); len(writes) > 0 {
			t.Errorf("wrote %v", writes)
		}
	})
}
