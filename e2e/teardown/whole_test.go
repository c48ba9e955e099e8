//go:build e2e

package teardown

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// shop is a cluster as Terraform makes it, with all that a destroy trips over.
type shop struct {
	*world
	doomed         []string
	data, retained string
}

func newShop(t *testing.T, alive bool) *shop {
	t.Helper()
	s := &shop{world: newWorld(t, eks)}
	spot, template := s.karpenterNode("spot")
	lost := s.node("lost", s.cluster.Region.Instance(s.cluster.Network.Private[0], s.cluster.Tags, s.cluster.NodeSecurityGroup), "", "")
	s.addOns()
	s.awsControllers()
	s.data, s.retained = s.claim("shop/data", "Delete"), s.claim("shop/ledger", "Retain")
	s.boundClaim("shop/uploads", "Delete", "efs.csi.aws.com", "fs-1::fsap-1", "")
	shared := s.cluster.Region.SecurityGroup(s.cluster.Network.VPC, "k8s-traffic-shop", sim.Tags{"elbv2.k8s.aws/cluster": clusterName, "elbv2.k8s.aws/resource": "backend-sg"})
	orphan := s.cluster.ControllerBalancer("shop/patched-away")
	s.account.Tag(s.cluster.ControllerBalancer("shop/kept-on-purpose").Balancer, sim.Tags{resource.KeepTag: ""})
	s.doomed = slices.Concat(s.ingress("shop/web"), s.service("shop/api"), s.gateway("shop/edge"), []string{
		shared, orphan.Balancer, orphan.TargetGroup, orphan.SecurityGroup,
		s.data, s.worker, spot, template, s.cluster.LeakedInterface(),
	})
	s.workload(workload{name: "shop/web", node: "spot"})
	s.workload(workload{name: "shop/stranded", node: "lost"})
	s.workload(workload{kind: "StatefulSet", name: "shop/db", node: "spot", claim: "data"})
	s.controller(workload{kind: "StatefulSet", name: "kube-system/argocd"}, "*")
	s.database("shop", "services shop/api")
	s.synced.Store(new(fmt.Sprintf(ingressManifest, "shop", "web", "", "a.invalid")))
	s.await("the workloads to run", s.steady)
	if !alive {
		s.loseAWSControllers()
		s.controllerWait = 2 * time.Second // EKS runs the Services' controller, so only time can show it dead.
	}
	s.webhook("aws-load-balancer", "{service: {namespace: kube-system, name: gone}}", "ingresses, targetgroupbindings")
	s.begin()
	s.account.Erase(lost)
	s.await("a node to be lost", func() bool { return !s.kubelets.ready("lost") })
	s.restart()
	s.before = s.account.Resources()
	return s
}

func (s *shop) isTornDown() {
	s.tb.Helper()
	s.kubernetesHas()
	s.awsLost(s.doomed, s.retained, s.workerGroup())
	if !s.account.BackedUp(s.data) {
		s.tb.Error("the claim's volume was deleted without a completed snapshot")
	}
	if volume, _ := s.account.Get(s.retained); volume.Tags[resource.KeepTag] == "" {
		s.tb.Error("the Retain volume has no keep tag")
	}
	if database := get(s.tb, "dbinstances shop/orders"); database == nil || !present(database) {
		s.tb.Error("the database's custom resource was deleted")
	}
	s.never(s.tb, "argocd made", "ack destroyed", "a driver destroyed", "FORCE pods shop/(web|db)", "FORCE pods kube-system/(coredns|karpenter|argocd)")
}

func TestWholeClusterGoesFromTheInsideOut(t *testing.T) {
	eitherWay(t, func(t *testing.T, alive bool) {
		s := newShop(t, alive)
		s.teardown().exits(0).says("Ingress shop/web", "DBInstance shop/orders", "--yes")
		s.never(t, anyWrite)

		audit := filepath.Join(t.TempDir(), "audit.jsonl")
		s.teardown("--yes", "--audit", audit).exits(0)
		s.isTornDown()
		records, err := os.ReadFile(audit)
		must(t, err)
		for operations, writes := range map[string]string{"kubernetes": "DELETE |FORCE |EVICT |PATCH |PUT ", "(ec2|elasticloadbalancing|autoscaling)": "aws "} {
			// One call to AWS may serve several resources, each with its record.
			if got, want := len(regexp.MustCompile(`"operation":"`+operations+":").FindAll(records, -1)), len(s.find(writes)); got < want {
				t.Errorf("%d of %d writes to %s are in the audit record", got, want, operations)
			}
		}
		s.inOrder(t,
			"stopped kube-system/(argocd|ack-rds)",
			`PATCH persistentvolumes pv-shop.(data|uploads) .*"Retain"`,
			"DELETE (ingresses|services|gateways)",
			"gone balancer shop/edge")
		s.inOrder(t,
			"gone balancer",
			"(EVICT|FORCE) pods shop/",
			"detached volume shop/data",
			"aws CreateSnapshot",
			"DELETE persistentvolumeclaims",
			"gone volume shop/data",
			"PATCH nodes spot .*unschedulable",
			"going spot",
			"gone spot",
			"EVICT pods kube-system/(coredns|karpenter|aws-load-balancer-controller|ebs-csi-controller)",
			"going fixed",
			"DELETE nodes fixed")
		s.inOrder(t, "aws SuspendProcesses", "going fixed")
		s.inOrder(t, "FORCE pods shop/stranded")
		if alive {
			s.never(t, "aws DeleteVolume", "aws DetachVolume", "PATCH (ingresses|gateways|services|nodeclaims) ")
		} else {
			s.inOrder(t, "gone balancer shop/web", "PATCH ingresses shop/web")
			s.inOrder(t, "gone balancer shop/api", "PATCH services shop/api")
			s.inOrder(t, "stopped shop/db", "aws DetachVolume", "gone volume shop/data", "PATCH persistentvolumes pv-shop.data .*finalizers")
			s.inOrder(t, "gone spot", "PATCH (nodeclaims spot|nodes spot .*finalizers)")
		}

		s.restart()
		s.teardown("--yes").exits(0)
		s.never(t, anyWrite)
	})
}

// Each run is cut off from both Kubernetes and AWS straight after one write, and the next carries on.
func TestKilledRunIsResumed(t *testing.T) {
	eitherWay(t, func(t *testing.T, alive bool) {
		s := newShop(t, alive)
		for _, last := range []string{"DELETE ingresses", "DELETE persistentvolumeclaims shop/data", "DELETE nodeclaims"} {
			ctx, kill := context.WithCancel(t.Context())
			s.door.afterWrite.Store(new(func(line string) {
				if regexp.MustCompile("^" + last).MatchString(line) {
					s.door.shut.Store(true)
					kill()
				}
			}))
			result := s.teardownUntil(ctx, "--yes")
			kill()
			if !s.door.shut.Swap(false) {
				t.Fatalf("the run never came to %s:\n%s", last, result)
			}
			result.exits(3)
		}
		s.door.afterWrite.Store(nil)
		s.teardown("--yes").exits(0)
		s.isTornDown()
		if snapshots := s.account.Users(s.data, sim.Snapshot); len(snapshots) != 1 {
			t.Errorf("the volume has the snapshots %v, want one", snapshots)
		}
	})
}

func TestFailedSnapshotKeepsTheClaimAndTheControllers(t *testing.T) {
	w := newWorld(t, eks)
	w.awsControllers()
	volume := w.claim("shop/data", "Delete")
	w.account.SetFaults(sim.Faults{FailSnapshots: []string{volume}})
	w.begin()
	w.teardown("--yes", "--all").exits(3).says("PersistentVolume pv-shop.data")
	w.untouched("persistentvolumeclaims shop/data", "deployments kube-system/ebs-csi-controller", "nodes fixed")
	w.awsLost(nil)
}

func TestProtectionRefusesTheTeardown(t *testing.T) {
	w := newWorld(t, eks)
	w.awsControllers()
	w.account.Tag(w.ingress("shop/web")[0], sim.Tags{resource.KeepTag: ""})
	spot, _ := w.karpenterNode("spot")
	w.account.Tag(spot, sim.Tags{resource.KeepTag: ""})
	w.begin()
	w.teardown("--yes").exits(4).says("Ingress shop/web", "NodeClaim spot", resource.KeepTag)
	w.account.Update(w.cluster.ControlPlane, func(r *sim.Resource) { r.Protected = true })
	w.teardown("--yes").exits(4).says("the EKS cluster shop has deletion protection")
	w.never(t, anyWrite)
}

func TestAllCarriesOnIntoASweep(t *testing.T) {
	w := newWorld(t, kops)
	w.workload(workload{name: "shop/web"})
	retained := w.claim("shop/ledger", "Retain")
	w.begin()
	w.teardown("--all").exits(0).says("control-plane.masters.shop")
	w.never(t, anyWrite)
	w.teardown("--all", "--yes").exits(0)
	w.inOrder(t, "stopped shop/web", "gone fixed", "going master")
	for _, r := range w.account.Resources() {
		if r.Tags["KubernetesCluster"] == clusterName && r.ID != retained {
			t.Errorf("%s %s is left", r.Kind, r.ID)
		}
	}
	for _, id := range append(w.neighbour.Nodes, retained, w.cluster.Network.VPC) {
		if !w.account.Exists(id) {
			t.Errorf("%s was deleted", id)
		}
	}
}
