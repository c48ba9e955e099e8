package kube

import (
	"errors"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// These hold the decisions that need no API server. e2e/teardown holds the rest.

func running(image string) *corev1.PodSpec {
	return &corev1.PodSpec{ServiceAccountName: "it", Containers: []corev1.Container{{Image: image}}}
}

func TestControllersAreKnownByTheirImageInAnyRegistry(t *testing.T) {
	for image, want := range map[string]controller{
		"registry.example/eks/aws-load-balancer-controller:v2.13.0": balancerController,
		"mirror.example:5000/aws-load-balancer-controller":          balancerController,
		"registry.example/karpenter/controller:1.5.0@sha256:abc":    karpenterController,
		"registry.example/cilium/operator-aws:v1.17":                support,
		"registry.example/ingress-nginx/controller:v1":              0,
		"registry.example/aws-controllers-k8s/rds-controller:1":     0,
		"registry.example/karpenter/exporter:1":                     0,
		"registry.example/not-coredns:1":                            0,
	} {
		if got := controllerIn(running(image)); got != want {
			t.Errorf("%s is controller %d, want %d", image, got, want)
		}
	}
}

func TestWhateverMayWatchIsAController(t *testing.T) {
	watch := []rbacv1.PolicyRule{{APIGroups: []string{"x.example"}, Verbs: []string{"watch"}}}
	a := &access{rules: map[account][]rbacv1.PolicyRule{
		{"ops", "it"}: watch, {namespace: "all"}: watch, {"reads", "it"}: {{APIGroups: []string{"*"}, Verbs: []string{"get"}}},
	}}
	flux, agent := running("flux"), running("agent")
	flux.PriorityClassName, agent.HostNetwork = "system-cluster-critical", true
	for _, c := range []struct {
		name, namespace string
		pod             *corev1.PodSpec
		perNode         bool
		want            tier
	}{
		{"by its own account", "ops", running("operator"), false, unknownController},
		{"by its namespace's", "all", running("operator"), false, unknownController},
		{"whatever its priority", "ops", flux, false, unknownController},
		{"as a DaemonSet", "ops", running("operator"), true, unknownController},
		{"but not a node's agent", "ops", agent, true, daemon},
		{"nor one that we know", "ops", running("coredns"), false, critical},
		{"nor one that only reads", "reads", running("app"), false, ordinary},
		{"nor its namesake elsewhere", "ops-staging", running("operator"), false, ordinary},
	} {
		if got := a.tierOf(c.namespace, c.pod, c.perNode); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, tierNames[got], tierNames[c.want])
		}
	}
}

func node(provider string, status corev1.ConditionStatus) *corev1.Node {
	return &corev1.Node{
		Spec:   corev1.NodeSpec{ProviderID: provider},
		Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: status}}},
	}
}

func TestAMachineIsGoneOnlyIfThisRegionWouldShowIt(t *testing.T) {
	m := &machines{region: "eu-west-1", instances: map[string]Instance{"i-1": {}}, seen: map[string]bool{"i-2": true}}
	for _, c := range []struct {
		provider string
		ready    corev1.ConditionStatus
		want     bool
	}{
		{"aws:///eu-west-1a/i-1", corev1.ConditionUnknown, false},
		{"aws:///eu-west-1a/i-2", corev1.ConditionTrue, true},
		{"aws:///eu-west-1a/i-3", corev1.ConditionUnknown, true},
		{"aws:////i-3", corev1.ConditionUnknown, true},
		{"aws:///eu-west-1a/i-3", corev1.ConditionTrue, false}, // It may be another account's.
		{"aws:///us-east-1a/i-3", corev1.ConditionUnknown, false},
		{"aws:///eu-west-1a/abc-def/fargate-ip-10-0-0-1", corev1.ConditionUnknown, false},
		{"eks-hybrid:///eu-west-1/shop/mi-3", corev1.ConditionUnknown, false},
		{"", corev1.ConditionUnknown, false},
	} {
		if got := m.gone(node(c.provider, c.ready)); got != c.want {
			t.Errorf("%q, ready %s: gone is %t", c.provider, c.ready, got)
		}
	}
}

func TestProof(t *testing.T) {
	instances := map[string]Instance{"i-1": {Ours: true}, "i-2": {}, "i-3": {Other: "other"}}
	for _, c := range []struct {
		name, endpoint string
		nodes          []string
		proved         bool
	}{
		{"the EKS endpoint, with no node", "https://API.example:443/", nil, true},
		{"another endpoint", "https://api.example.org", nil, false},
		{"a proxy, with the cluster's nodes", "https://api.example.org", []string{"i-1", "i-2"}, true},
		{"untagged nodes", "", []string{"i-2"}, false},
		{"nodes that AWS does not show", "", []string{"i-9"}, false},
		{"one node of another cluster's", "", []string{"i-1", "i-3"}, false},
	} {
		m := &machines{instances: instances, nodes: map[string]*corev1.Node{}}
		for _, id := range c.nodes {
			m.nodes[id] = node("aws:///"+id, corev1.ConditionTrue)
		}
		_, err := (&Teardown{Options: Options{Endpoint: c.endpoint}, Client: &Client{Server: "https://api.example"}}).prove(m)
		if _, refused := errors.AsType[*WrongClusterError](err); refused == c.proved {
			t.Errorf("%s: %v", c.name, err)
		}
	}
}

func volume(namespace, driver, handle string, policy corev1.PersistentVolumeReclaimPolicy) *corev1.PersistentVolume {
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{UID: types.UID(namespace + handle)},
		Spec: corev1.PersistentVolumeSpec{
			ClaimRef: &corev1.ObjectReference{Namespace: namespace}, PersistentVolumeReclaimPolicy: policy,
			PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: handle}},
		},
	}
}

func TestOnlyAnEBSVolumeThatItsClaimAloneOwnsIsDeleted(t *testing.T) {
	const ebs = "ebs.csi.aws.com"
	wasHeld := volume("jx", ebs, "vol-1", "Retain")
	wasHeld.Annotations = map[string]string{heldAnnotation: "true"}
	inAWS := map[string]Volume{"vol-1": {}, "vol-2": {Protection: "clustersweep/keep"}}
	type fate struct {
		doomed, tagged bool
		change         Action
	}
	for _, c := range []struct {
		name string
		keep bool
		pvs  []*corev1.PersistentVolume
		want fate
	}{
		{"Delete", false, []*corev1.PersistentVolume{volume("jx", ebs, "vol-1", "Delete")}, fate{true, false, Hold}},
		{"held by a killed run", false, []*corev1.PersistentVolume{wasHeld}, fate{true, false, ""}},
		{"held, and now to be kept", true, []*corev1.PersistentVolume{wasHeld}, fate{false, true, Retain}},
		{"Retain", false, []*corev1.PersistentVolume{volume("jx", ebs, "vol-1", "Retain")}, fate{false, true, ""}},
		{"protected by a tag", false, []*corev1.PersistentVolume{volume("jx", ebs, "vol-2", "Delete")}, fate{false, false, Retain}},
		{"other storage", false, []*corev1.PersistentVolume{volume("jx", "efs.csi.aws.com", "vol-1", "Delete")}, fate{false, false, Retain}},
		{"also a neighbour's", false, []*corev1.PersistentVolume{volume("jx", ebs, "vol-1", "Delete"), volume("jx-staging", ebs, "vol-1", "Delete")}, fate{false, false, Retain}},
	} {
		found := sortStorage(&Teardown{Options: Options{KeepVolumes: c.keep}}, &scope{namespaces: map[string]bool{"jx": true}}, c.pvs, inAWS)
		if len(found) != 1 {
			t.Fatalf("%s: %d volumes are in scope", c.name, len(found))
		}
		if got := (fate{found[0].doomed, found[0].needsKeepTag(), found[0].protection()}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestAnIngressBehindNginxDoesNotOwnItsBalancer(t *testing.T) {
	at := func(kind, namespace string, finalizers ...string) *front {
		f := &front{TypeMeta: metav1.TypeMeta{Kind: kind}, ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "it", Finalizers: finalizers}}
		f.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{Hostname: "nlb.example"}}
		return f
	}
	ingress, nginx := at("Ingress", "jx"), at("Service", "nginx", "service.k8s.aws/resources")
	products := []Product{{ID: "nlb", DNSName: "nlb.example", Ours: true, For: refOf(nginx)}}
	got := sortTraffic(&scope{namespaces: map[string]bool{"jx": true}}, []*front{ingress, nginx}, products, func(Product) bool { return false })
	if !slices.Equal(got.going, []*front{ingress}) || len(got.products) > 0 || len(got.sharing) > 0 {
		t.Errorf("got %+v, want the Ingress to go alone", got)
	}
}
