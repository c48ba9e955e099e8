//go:build e2e

package teardown

import (
	"context"
	"fmt"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func (w *world) clusterBinding(name, role string, namespaces ...string) {
	subjects := ""
	for _, namespace := range namespaces {
		subjects += fmt.Sprintf("{kind: ServiceAccount, namespace: %s, name: robot},", namespace)
	}
	w.apply(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %s}
roleRef: {kind: ClusterRole, name: %s}
subjects: [%s]`, name, role, subjects)
}

// custom adds a CRD, and an object of it in each namespace.
func (w *world) custom(group, kind, plural string, namespaces ...string) {
	w.apply("%s", definition(group, kind, plural, "Namespaced"))
	for _, namespace := range namespaces {
		must(w.tb, plane.await(func(ctx context.Context) error {
			return create(ctx, fmt.Sprintf("apiVersion: %s/v1\nkind: %s\nmetadata: {namespace: %s, name: it}", group, kind, namespace), nil)
		}))
	}
}

func TestPlatformIsUninstalledFromAClusterThatLivesOn(t *testing.T) {
	eitherWay(t, func(t *testing.T, alive bool) {
		w := newWorld(t, kops)
		w.namespaces("jx", "jx-staging", "jx-production")
		w.awsControllers()
		volumes := []string{w.claim("jx/jenkins", "Delete"), w.claim("jx/nexus", "Delete")}
		doomed := slices.Concat(w.ingress("jx/hook"), w.service("jx/proxy"), w.gateway("jx/edge"), volumes)
		w.controller(workload{name: "jx/jx-controller"}, "jenkins.io")
		w.workload(workload{name: "jx/jenkins", claim: "jenkins"})
		w.custom("jenkins.io", "Environment", "environments", "jx")
		w.custom("jenkins.io", "Release", "releases", "jx", "jx-staging")
		w.custom("cert-manager.io", "Certificate", "certificates", "jx")
		w.controller(workload{name: "default/cert-manager"}, "cert-manager.io")
		w.clusterBinding("jx-admin", "cluster-admin", "jx")
		w.clusterBinding("jx-viewers", "view", "jx", "jx-production")
		w.clusterBinding("jx", "view", "jx-staging")
		w.ingress("jx-staging/hook")
		w.claim("jx-production/nexus", "Delete")
		w.workload(workload{name: "jx-production/app", claim: "nexus"})
		w.await("the workloads to run", w.steady)
		if !alive {
			w.loseAWSControllers()
		}
		w.webhook("jx-webhook", "{service: {namespace: jx, name: hooks}}", "environments")
		// A neighbour's metrics server is down, which holds up the deletion of every namespace.
		w.apply("apiVersion: v1\nkind: Service\nmetadata: {namespace: kube-system, name: metrics}\nspec: {ports: [{port: 443}]}")
		w.apiService("metrics.k8s.io", "kube-system", "metrics")
		w.begin()

		w.teardown("--namespace", "jx", "--yes").exits(0).says("releases.jenkins.io", "jx-viewers")
		w.gone("namespaces jx", "persistentvolumes pv-jx.jenkins", "persistentvolumes pv-jx.nexus",
			"customresourcedefinitions environments.jenkins.io", "validatingwebhookconfigurations jx-webhook",
			"clusterrolebindings jx-admin", "clusterrolebindings jx-controller", "clusterroles jx-controller")
		w.untouched("namespaces jx-staging", "namespaces jx-production", "nodes fixed", "apiservices v1.metrics.k8s.io",
			"customresourcedefinitions releases.jenkins.io", "releases jx-staging/it", "customresourcedefinitions certificates.cert-manager.io",
			"customresourcedefinitions gateways.gateway.networking.k8s.io", "clusterrolebindings jx-viewers", "clusterrolebindings jx", "clusterroles cluster-admin",
			"ingresses jx-staging/hook", "deployments jx-production/app", "deployments default/cert-manager", "persistentvolumes pv-jx-production.nexus")
		w.never(t, `[A-Z]+ \w+ (jx-|default/|kube-system/)[a-z]*/`, "stopped (jx-|default|kube-system)")
		w.inOrder(t, "stopped jx/jx-controller", "gone balancer jx/", "EVICT pods jx/jenkins", "aws CreateSnapshot",
			"DELETE persistentvolumeclaims", "gone volume jx/", "DELETE customresourcedefinitions", "DELETE clusterrolebindings", "DELETE namespaces jx")
		w.awsLost(doomed)
		for _, volume := range volumes {
			if !w.account.BackedUp(volume) {
				t.Errorf("%s was deleted without a completed snapshot", volume)
			}
		}
	})
}

func TestNamespaceIsRefusedWhereDeletingItWouldDoMore(t *testing.T) {
	w := newWorld(t, kops)
	w.namespaces("synced")
	w.database("shop", "")
	w.workload(workload{name: "shop/web"})
	w.apply(`
apiVersion: argoproj.io/v1
kind: Application
metadata: {namespace: default, name: storefront}
spec: {destination: {name: in-cluster, namespace: synced}, syncPolicy: {automated: {}}}`)
	w.begin()
	w.teardown("--namespace", "shop", "--yes").exits(4).says("DBInstance shop/orders", "finalizers.rds.services.k8s.aws/DBInstance")
	w.teardown("--namespace", "synced", "--yes").exits(4).says("Application default/storefront")
	w.teardown("--namespace", "shpo", "jx-", "--yes").exits(2)
	w.teardown("--namespace", "shpo", "sho", "--yes").exits(0).says(`no namespace named "shpo"`, `no namespace named "sho"`)
	w.never(t, anyWrite)
}

// Its one object is stored in an old version, and the webhook that would convert it is gone.
func TestUnreadableKindStopsOnlyTheDeletionOfANamespace(t *testing.T) {
	w := newWorld(t, eks)
	w.custom("broken.invalid", "Relic", "relics", "shop")
	const schema = `"schema":{"openAPIV3Schema":{"type":"object"}}`
	_, err := clientFor("customresourcedefinitions", "").Patch(t.Context(), "relics.broken.invalid", types.MergePatchType, []byte(`{"spec":{
		"versions":[{"name":"v1","served":false,"storage":false,`+schema+`},{"name":"v2","served":true,"storage":true,`+schema+`}],
		"conversion":{"strategy":"Webhook","webhook":{"conversionReviewVersions":["v1"],"clientConfig":{"service":{"namespace":"shop","name":"gone"}}}}}}`),
		metav1.PatchOptions{})
	must(t, err)
	w.await("the new version to be served", func() bool {
		_, err := plane.typed.Discovery().ServerResourcesForGroupVersion("broken.invalid/v2")
		return err == nil
	})
	w.begin()
	w.teardown("--namespace", "shop", "--yes").exits(1).says("relics.broken.invalid")
	w.never(t, anyWrite)
	w.teardown("--yes").exits(0).says("Relic * this kind cannot be read")
	w.awsLost([]string{w.worker}, w.workerGroup())
}
