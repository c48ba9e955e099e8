//go:build e2e

package teardown

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/clustersweep/clustersweep/infra/sim"
)

const (
	region      = "eu-west-1"
	clusterName = "shop"
)

// world is one test's cluster, in an AWS account that it shares with a neighbour.
type world struct {
	*journal
	tb         testing.TB
	cluster    *sim.Cluster
	neighbour  *sim.Cluster
	door       *door
	kubeconfig string
	kubelets   *kubelets
	// worker is the instance of the node "fixed", which is in a scaling group.
	worker         string
	controllerWait time.Duration

	volumes sync.Map               // EBS volume IDs, by their claim's namespace/name
	work    sync.Map               // what a controller does before it releases an object, by the object's address
	synced  atomic.Pointer[string] // what Argo CD keeps in place

	before []sim.Resource
}

type installer uint8

const (
	eks installer = iota
	kops
)

func newWorld(tb testing.TB, made installer) *world {
	tb.Helper()
	must(tb, plane.await(wipe))
	account := sim.New(sim.Options{Speed: 100})
	w := &world{tb: tb, controllerWait: time.Minute, journal: &journal{account: account, watched: map[string]string{}, states: map[string]string{}}}
	w.door = openDoor(tb, w.journal)
	account.BeforeCall(func(call sim.Call) {
		if call.Write {
			w.note("aws %s", call.Operation)
		}
	})
	w.kubeconfig = filepath.Join(tb.TempDir(), "kubeconfig")
	must(tb, writeKubeconfig(w.kubeconfig, clusterName, w.door.URL))

	g := account.Region(region)
	network := g.Network(nil)
	// The neighbour's objects have the same names, in a cluster whose own name begins the same.
	w.neighbour = g.Kops(clusterName+"-staging", network, sim.Running)
	w.neighbour.ControllerBalancer("shop/web")
	w.neighbour.ServiceBalancer("shop/api")
	w.neighbour.ClaimVolume("data", 10)
	w.neighbour.KarpenterNode()
	w.neighbour.LeakedInterface()

	ctx, stop := context.WithCancel(context.Background())
	w.kubelets = w.startKubelets(ctx)
	var standIns sync.WaitGroup
	for _, tick := range []func(context.Context){w.kubelets.tick, w.startControllers(ctx).tick} {
		standIns.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
				tick(ctx)
			}
		})
	}
	tb.Cleanup(func() {
		stop()
		standIns.Wait()
		if tb.Failed() {
			tb.Logf("the journal:\n%s", w.journal)
		}
	})

	if made == eks {
		w.cluster = g.EKS(clusterName, network, sim.Running)
		account.Update(w.cluster.ControlPlane, func(r *sim.Resource) { r.Endpoint, r.Certificate = w.door.URL, authorityOf(w.door.Server) })
	} else {
		w.cluster = g.Kops(clusterName, network, sim.Running)
		w.node("master", w.cluster.Nodes[0], `node-role.kubernetes.io/control-plane: ""`, "")
	}
	w.worker = w.node("fixed", w.cluster.Nodes[len(w.cluster.Nodes)-1], "", "")
	w.namespaces("shop")
	return w
}

func (w *world) apply(format string, args ...any) {
	w.tb.Helper()
	must(w.tb, create(context.Background(), fmt.Sprintf(format, args...), map[string]string{fixtureLabel: "yes"}))
}

func (w *world) await(what string, done func() bool) {
	w.tb.Helper()
	must(w.tb, plane.await(func(context.Context) error {
		if !done() {
			return fmt.Errorf("still waiting for %s", what)
		}
		return nil
	}))
}

// begin waits until the cluster is as the test built it, and starts the record.
func (w *world) begin() {
	w.tb.Helper()
	w.await("the workloads to run", w.steady)
	w.restart()
	w.before = w.account.Resources()
}

// awsLost checks that these, and their parts, are all that AWS has lost; that it has gained nothing but
// snapshots; and that nothing but the changed has changed.
func (w *world) awsLost(gone []string, changed ...string) {
	w.tb.Helper()
	for _, id := range gone {
		if w.account.Exists(id) {
			w.tb.Errorf("%s is left in AWS", id)
		}
	}
	w.account.Settle()
	changes := w.account.ChangesSince(w.before)
	for _, r := range changes.Deleted {
		part := slices.ContainsFunc([]string{r.ID, r.Owner, r.Peer}, func(id string) bool { return slices.Contains(gone, id) })
		if attached := r.DeleteOnTermination && slices.Contains(gone, r.AttachedTo); !part && !attached {
			w.tb.Errorf("%s %s %v was deleted", r.Kind, r.ID, r.Tags)
		}
	}
	for _, r := range changes.Created {
		if r.Kind != sim.Snapshot {
			w.tb.Errorf("%s %s appeared", r.Kind, r.ID)
		}
	}
	for _, change := range changes.Changed {
		if !slices.Contains(changed, change.Before.ID) {
			w.tb.Errorf("changed:\n%+v\n%+v", change.Before, change.After)
		}
	}
}

// workerGroup is the scaling group of the node "fixed".
func (w *world) workerGroup() string { return w.cluster.ScalingGroups[len(w.cluster.ScalingGroups)-1] }

// kubernetesHas checks that these are all that is left of what a whole teardown deletes.
func (w *world) kubernetesHas(want ...string) {
	w.tb.Helper()
	got := addresses(w.tb, "services", "ingresses", "gateways", "targetgroupbindings", "deployments", "replicasets", "statefulsets", "daemonsets",
		"pods", "persistentvolumeclaims", "persistentvolumes", "volumeattachments", "nodepools", "nodeclaims", "ec2nodeclasses", "nodes",
		"validatingwebhookconfigurations")
	got = slices.DeleteFunc(got, func(address string) bool {
		return slices.ContainsFunc(want, func(pattern string) bool {
			matched, _ := filepath.Match(pattern, address)
			return matched
		})
	})
	if len(got) > 0 {
		w.tb.Errorf("left in Kubernetes: %v", got)
	}
}

func (w *world) gone(addresses ...string) {
	w.tb.Helper()
	for _, address := range addresses {
		if get(w.tb, address) != nil {
			w.tb.Errorf("%s is left", address)
		}
	}
}

func (w *world) untouched(addresses ...string) {
	w.tb.Helper()
	for _, address := range addresses {
		if o := get(w.tb, address); o == nil || !present(o) {
			w.tb.Errorf("%s was deleted", address)
		}
		w.never(w.tb, `[A-Z]+ `+address+`( |$)`)
	}
}

// eitherWay runs a case with its controllers at work, and with them dead.
func eitherWay(t *testing.T, run func(t *testing.T, alive bool)) {
	t.Run("controllers at work", func(t *testing.T) { run(t, true) })
	t.Run("controllers dead", func(t *testing.T) { run(t, false) })
}
