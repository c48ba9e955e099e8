package kube

import (
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// front is an object that may have a balancer or targets in AWS: a Service, Ingress, Gateway, route or
// TargetGroupBinding.
type front struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Type           corev1.ServiceType `json:"type"`
		TargetGroupARN string             `json:"targetGroupARN"`
	} `json:"spec"`
	Status struct {
		LoadBalancer corev1.LoadBalancerStatus `json:"loadBalancer"`
		Addresses    []struct {
			Value string `json:"value"`
		} `json:"addresses"`
	} `json:"status"`
}

func readFronts(r *reader) []*front {
	return filter(list[front](r, frontKinds...), func(f *front) bool {
		return f.Kind != serviceKind.Kind || f.Spec.Type == corev1.ServiceTypeLoadBalancer || f.served()
	})
}

// served reports whether one of AWS's controllers has taken the object on.
func (f *front) served() bool {
	return slices.ContainsFunc(f.Finalizers, func(finalizer string) bool { return controllerOf(finalizer) > kubernetesItself })
}

// stacks gives the names under which a controller tags what it makes for the object.
func (f *front) stacks() []Ref {
	stacks := []Ref{refOf(f)}
	for _, finalizer := range f.Finalizers {
		if domain, group := path.Split(finalizer); strings.HasPrefix(domain, "group.ingress.") {
			stacks = append(stacks, Ref{Kind: IngressGroup, Name: group})
		}
	}
	return stacks
}

// owns reports whether a product was made for the object. The address in its status also finds the balancer
// of a controller that knows the cluster by another name; but an Ingress that nginx serves shows nginx's.
func (f *front) owns(product Product) bool {
	if product.Ours && (slices.Contains(f.stacks(), product.For) || product.Name == f.legacyGroupName()) {
		return true
	}
	if product.DNSName == "" || !f.served() {
		return false
	}
	for _, address := range f.Status.Addresses {
		if strings.EqualFold(address.Value, product.DNSName) {
			return true
		}
	}
	return slices.ContainsFunc(f.Status.LoadBalancer.Ingress, func(address corev1.LoadBalancerIngress) bool {
		return strings.EqualFold(address.Hostname, product.DNSName)
	})
}

// legacyGroupName is what the cloud provider calls a Service's security group, whose tags name no Service.
func (f *front) legacyGroupName() string {
	balancer := "a" + strings.ReplaceAll(string(f.UID), "-", "")
	return "k8s-elb-" + balancer[:min(len(balancer), 32)]
}

// madeFor reports whether the object is a binding that the controller made for another.
func (f *front) madeFor(other *front) bool {
	prefix := strings.ToLower(other.Kind) + "."
	for key, name := range f.Labels {
		domain, ok := strings.CutSuffix(key, "/stack-name")
		if ok && strings.HasPrefix(key, prefix) && name == other.Name && f.Labels[domain+"/stack-namespace"] == other.Namespace {
			return true
		}
	}
	return false
}

// traffic is the fronts in scope, and the AWS resources that go with them.
type traffic struct {
	going []*front
	// products is what goes with each front. The nil front has those whose object is already gone.
	products map[*front][]Product
	// sharing is, for a front whose balancer stays, another that it serves.
	sharing map[*front]*front
}

func (t traffic) all() []Product { return slices.Concat(slices.Collect(maps.Values(t.products))...) }

// sortTraffic takes, besides the products of the fronts in scope, those that are planned to go.
func sortTraffic(s *scope, fronts []*front, products []Product, planned func(Product) bool) traffic {
	t := traffic{going: within(s, fronts), products: map[*front][]Product{}, sharing: map[*front]*front{}}
	for _, product := range products {
		owners := filter(fronts, func(f *front) bool { return f.owns(product) })
		staying := slices.IndexFunc(owners, func(f *front) bool { return !s.has(f) })
		for _, f := range within(s, owners) {
			if staying >= 0 {
				t.sharing[f] = owners[staying]
			} else {
				t.products[f] = append(t.products[f], product)
			}
		}
		if len(owners) == 0 && product.Ours && (s.hasNamespace(product.For.Namespace) || planned(product)) {
			t.products[nil] = append(t.products[nil], product)
		}
	}
	return t
}
