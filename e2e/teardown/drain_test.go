//go:build e2e

package teardown

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestNodesDrainInTiersWithGrace(t *testing.T) {
	eitherWay(t, func(t *testing.T, alive bool) {
		w := newWorld(t, kops)
		w.addOns()
		w.awsControllers()
		volume := w.claim("shop/data", "Delete")
		w.workload(workload{name: "shop/web"})
		w.workload(workload{kind: "StatefulSet", name: "shop/db", claim: "data"})
		w.apply(`
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {namespace: shop, name: never}
spec: {minAvailable: 1, selector: {matchLabels: {app: db}}}`)
		w.await("the workloads to run", w.steady)
		if !alive {
			w.loseAWSControllers()
		}
		w.await("the budget to be counted", func() bool {
			budget, err := plane.typed.PolicyV1().PodDisruptionBudgets("shop").Get(t.Context(), "never", metav1.GetOptions{})
			return err == nil && budget.Status.CurrentHealthy == 1
		})
		w.begin()
		onWorker := func(app string) string {
			for _, pod := range stored[*corev1.Pod](w.kubelets.pods) {
				if pod.Labels["app"] == app && pod.Spec.NodeName == "fixed" {
					return "kube-system/" + pod.Name
				}
			}
			return app + " has no pod"
		}
		logs, driver, cni := onWorker("fluent-bit"), onWorker("ebs-csi-node"), onWorker("aws-node")

		w.teardown("--yes", "--budget-wait", "2s").exits(0).says("PodDisruptionBudget shop/never", "2s")
		w.inOrder(t,
			"EVICT pods shop/web", "stopped shop/web", "DELETE pods shop/db-0", "stopped shop/db-0", "detached volume",
			"EVICT pods "+logs, "stopped "+logs,
			"EVICT pods kube-system/coredns", "stopped kube-system/coredns",
			"EVICT pods "+driver, "stopped "+driver,
			"EVICT pods "+cni, "stopped "+cni,
			"aws TerminateInstances", "gone fixed")
		w.inOrder(t, "refused EVICT pods shop/db-0", "DELETE pods shop/db-0")
		w.never(t, "FORCE")
		w.untouched("nodes master")
		w.kubernetesHas("nodes master", "pods kube-system/aws-node-*", "pods kube-system/ebs-csi-node-*")
		w.gone("pods "+driver, "pods "+cni)
		w.awsLost([]string{volume, w.worker}, w.workerGroup())
	})
}

func TestPodOnASilentNodeIsForcedOnlyOnceItsMachineIsGone(t *testing.T) {
	w := newWorld(t, eks)
	w.workload(workload{name: "shop/web"})
	w.begin()
	w.kubelets.silence("fixed")
	w.await("the node to fall silent", func() bool { return !w.kubelets.ready("fixed") })

	w.teardown("--yes", "--namespace", "shop").exits(3).says("fixed")
	w.never(t, "FORCE", "aws ", "DELETE namespaces")

	w.teardown("--yes").exits(0)
	w.inOrder(t, "EVICT pods shop/web", "aws SuspendProcesses", "gone fixed", "FORCE pods shop/web")
	w.kubernetesHas()
	w.awsLost([]string{w.worker}, w.workerGroup())
}

const crowdNodes = 200

var podsPerNode = flag.Int("pods-per-node", 2, "how full TestNodesDrainSideBySide makes its 200 nodes")

// crowd fills the cluster with nodes and pods, and gives the instances.
func (w *world) crowd(podsPerNode int) []string {
	names, instances := []string{"fixed"}, []string{w.worker}
	for i := range crowdNodes - 1 {
		names = append(names, fmt.Sprint("node-", i))
		instances = append(instances, w.cluster.Region.Instance(w.cluster.Network.Private[0], w.cluster.Tags, w.cluster.NodeSecurityGroup))
		w.apply("apiVersion: v1\nkind: Node\nmetadata: {name: node-%d}\nspec: {providerID: \"aws:///%sa/%s\"}", i, region, instances[i+1])
	}
	inParallel(names, func(node string) {
		for i := range podsPerNode {
			_, err := plane.typed.CoreV1().Pods("shop").Create(context.Background(), &corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(node, "-", i), Labels: map[string]string{"app": "crowd"}},
				Spec: corev1.PodSpec{
					NodeName: node, TerminationGracePeriodSeconds: new(int64(600)),
					Containers: []corev1.Container{{Name: "it", Image: "registry.invalid/app:1"}},
				},
			}, metav1.CreateOptions{})
			if err != nil {
				w.tb.Error(err)
			}
		}
	})
	w.begin()
	return instances
}

// No pod stops until every node has one that is stopping, so a drain that took nodes in turn would never end.
func TestNodesDrainSideBySide(t *testing.T) {
	w := newWorld(t, eks)
	instances := w.crowd(*podsPerNode)
	w.kubelets.hold(func(stopping []*corev1.Pod) bool {
		nodes := map[string]bool{}
		for _, pod := range stopping {
			nodes[pod.Spec.NodeName] = true
		}
		return len(nodes) == crowdNodes
	})
	w.teardown("--yes").exits(0)
	w.inOrder(t, "stopped", "aws TerminateInstances")
	w.never(t, "FORCE")
	w.kubernetesHas()
	w.awsLost(instances, w.workerGroup())
}

func BenchmarkPlanOf200NodesAnd5000Pods(b *testing.B) {
	w := newWorld(b, eks)
	w.crowd(25)
	for b.Loop() {
		plan := w.teardown("--output", "json").exits(0)
		if evictions := strings.Count(plan.stdout, `"reason": "evict"`); evictions != 5000 {
			b.Fatalf("the plan has %d evictions", evictions)
		}
	}
}
