//go:build e2e

package teardown

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/clustersweep/clustersweep/infra/sim"
)

func (w *world) apiService(group, namespace, service string) {
	w.apply(`
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.%s}
spec: {group: %[1]s, version: v1, groupPriorityMinimum: 100, versionPriority: 100, service: {namespace: %s, name: %s}}`, group, namespace, service)
	w.await("the APIService to fail", func() bool {
		return strings.Contains(fmt.Sprint(get(w.tb, "apiservices v1."+group).Object["status"]), "False")
	})
}

// awaitRefusal waits until the API server has taken a webhook up.
func (w *world) awaitRefusal(address string) {
	client, name := locate(address)
	w.await("a webhook to take effect", func() bool {
		return client.Delete(w.tb.Context(), name, metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}) != nil
	})
}

func TestStuckNamespaceIsFinishedWithoutLeaking(t *testing.T) {
	eitherWay(t, func(t *testing.T, alive bool) {
		w := newWorld(t, kops)
		w.namespaces("old")
		w.awsControllers()
		spot, _ := w.karpenterNode("spot")
		volume := w.claim("old/data", "Delete")
		doomed := slices.Concat(w.ingress("old/web"), w.service("old/api"), []string{volume, spot})
		w.ingress("shop/web")
		w.claim("shop/data", "Delete")
		w.workload(workload{name: "shop/web", claim: "data"})
		// Terraform's own target group, which another cluster also serves.
		theirs := w.cluster.Region.Add(sim.Resource{Kind: sim.TargetGroup, Name: "blue-green", VPC: w.cluster.Network.VPC, Targets: []string{w.worker, w.neighbour.Nodes[1]}})
		w.binding("old/blue", theirs, "")
		w.work.Store("targetgroupbindings old/blue", func() bool {
			w.account.Update(theirs, func(r *sim.Resource) { r.Targets = r.Targets[len(r.Targets)-1:] })
			return true
		})
		w.await("the workloads to run", w.steady)
		if !alive {
			w.loseAWSControllers()
		}
		// With these in the way, even the controllers that work cannot finish.
		w.webhook("policy", "{service: {namespace: kube-system, name: gone}}", "ingresses, services, targetgroupbindings, persistentvolumeclaims")
		w.awaitRefusal("ingresses old/web")
		w.apiService("gone.invalid", "kube-system", "gone")
		webhooks := get(t, "validatingwebhookconfigurations policy").Object["webhooks"]
		w.begin()
		remove(t, "namespaces old")
		remove(t, "nodeclaims spot")
		if alive {
			remove(t, "nodes spot")
		}

		w.teardown("--stuck", "--yes").exits(0)
		w.gone("namespaces old", "persistentvolumes pv-old.data", "nodeclaims spot", "nodes spot", "apiservices v1.gone.invalid")
		w.awsLost(doomed, theirs)
		if group, _ := w.account.Get(theirs); !slices.Equal(group.Targets, w.neighbour.Nodes[1:]) {
			t.Errorf("the shared target group has the targets %v, want only the neighbour's", group.Targets)
		}
		if !w.account.BackedUp(volume) {
			t.Error("the volume was deleted without a completed snapshot")
		}
		w.untouched("ingresses shop/web", "targetgroupbindings shop/k8s-web", "deployments shop/web", "persistentvolumeclaims shop/data",
			"persistentvolumes pv-shop.data", "nodes fixed", "nodepools default", "ec2nodeclasses default")
		if now := get(t, "validatingwebhookconfigurations policy").Object["webhooks"]; fmt.Sprint(now) != fmt.Sprint(webhooks) {
			t.Errorf("the webhook was left as %v", now)
		}
		if alive {
			w.never(t, "aws (DeleteLoadBalancer|DeleteVolume|TerminateInstances|DeregisterTargets)", "PATCH (ingresses|services|targetgroupbindings)")
			return
		}
		w.inOrder(t, "gone balancer old/web", "PATCH (ingresses old/web|targetgroupbindings old/k8s-web)")
		w.inOrder(t, "gone balancer old/api", "PATCH services old/api")
		w.inOrder(t, "aws DeregisterTargets", "PATCH targetgroupbindings old/blue")
		w.inOrder(t, "aws CreateSnapshot", "gone volume old/data", "PATCH persistentvolumes pv-old.data .*finalizers")
		w.inOrder(t, "gone spot", "PATCH (nodeclaims spot|nodes spot .*finalizers)")
	})
}

func TestUnknownFinalizerIsReportedAndKept(t *testing.T) {
	w := newWorld(t, kops)
	w.apply(`
apiVersion: v1
kind: ConfigMap
metadata: {namespace: shop, name: backup, finalizers: [vault.invalid/revoke], annotations: {made-by: vault-operator}}`)
	w.begin()
	remove(t, "configmaps shop/backup")
	w.teardown("--stuck", "--yes").exits(3).says("ConfigMap shop/backup", "vault.invalid/revoke", "vault-operator", "--strip-finalizer")
	w.never(t, anyWrite)
	w.teardown("--stuck", "--yes", "--strip-finalizer", "vault.invalid/revoke").exits(0)
	w.gone("configmaps shop/backup")
}

func TestFinalizerStaysWhileItsBalancerDoes(t *testing.T) {
	w := newWorld(t, kops)
	held := w.ingress("shop/held")
	w.account.Update(held[0], func(r *sim.Resource) { r.Protected = true })
	// Its controller knew the cluster by another name.
	_, hostname := w.front("ingresses shop/renamed", w.neighbour.ControllerBalancer("shop/renamed"))
	w.apply(ingressManifest, "shop", "renamed", "ingress.k8s.aws/resources", hostname)
	_, hostname = w.front("ingresses shop/leaving", w.cluster.ControllerBalancer("public"))
	w.apply(ingressManifest, "shop", "leaving", "group.ingress.k8s.aws/public", hostname)
	w.apply(ingressManifest, "default", "staying", "group.ingress.k8s.aws/public", hostname)
	w.begin()
	for _, name := range []string{"held", "renamed", "leaving"} {
		remove(t, "ingresses shop/"+name)
	}
	w.teardown("--stuck", "--yes").exits(3).says("Ingress shop/held", "protection", "Ingress shop/renamed", "Ingress shop/leaving", "Ingress default/staying")
	w.never(t, "PATCH", "aws ")
	w.awsLost(nil)
}

func TestWebhookIsBypassedOnlyIfItIsDead(t *testing.T) {
	w := newWorld(t, kops)
	var dead atomic.Bool
	server := httptest.NewTLSServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil || dead.Load() {
			http.Error(out, "down", http.StatusServiceUnavailable)
			return
		}
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Result: &metav1.Status{Message: "frozen for the sale"}}
		_ = json.NewEncoder(out).Encode(review)
	}))
	defer server.Close()
	doomed := w.service("shop/api")
	w.service("default/other")
	w.begin()
	remove(t, "services shop/api")
	w.webhook("freeze", fmt.Sprintf("{url: %q, caBundle: %s}", server.URL, authorityOf(server)), "services")
	w.awaitRefusal("services default/other")

	w.teardown("--stuck", "--yes").exits(3).says("frozen for the sale")
	w.untouched("validatingwebhookconfigurations freeze")

	dead.Store(true)
	w.door.afterWrite.Store(new(func(line string) {
		client, name := locate("services default/other")
		if strings.HasPrefix(line, "PATCH services") && client.Delete(t.Context(), name, metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}) == nil {
			t.Error("the bypass also let a neighbour's change through")
		}
	}))
	w.teardown("--stuck", "--yes").exits(0)
	w.gone("services shop/api")
	w.awsLost(doomed)
	w.awaitRefusal("services default/other")
}
