package kube

import (
	"cmp"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
)

// survey is everything in a cluster, at about one moment.
type survey struct {
	*access
	// objects is the metadata of all that can be deleted, in order.
	objects     []object
	namespaces  map[string]*corev1.Namespace
	pods        []*corev1.Pod
	workloads   []*workload
	budgets     []*policyv1.PodDisruptionBudget
	fronts      []*front
	pvs         []*corev1.PersistentVolume
	claims      []*corev1.PersistentVolumeClaim
	nodeClaims  []*nodeClaim
	definitions []*definition
	webhooks    []*webhookConfig
	apiServices []*apiService
	deployers   []*deployer
	// unread is the foreign kinds that could not be listed, as happens when a conversion webhook is dead.
	unread []Item
}

// readSurvey fails on a foreign kind only if strict is set.
func readSurvey(r *reader, strict bool) *survey {
	s := &survey{namespaces: map[string]*corev1.Namespace{}, definitions: list[definition](r, definitionKind)}
	r.preferStoredVersions(s.definitions)
	reads := []func(){
		func() { s.pods = r.listPods() },
		func() { s.access = readAccess(r) },
		func() { s.workloads = list[workload](r, workloadKinds...) },
		func() { s.budgets = list[policyv1.PodDisruptionBudget](r, budgetKind) },
		func() { s.fronts = readFronts(r) },
		func() { s.pvs = list[corev1.PersistentVolume](r, volumeKind) },
		func() { s.claims = list[corev1.PersistentVolumeClaim](r, claimKind) },
		func() { s.nodeClaims = list[nodeClaim](r, nodeClaimKind) },
		func() { s.webhooks = list[webhookConfig](r, webhookKinds...) },
		func() { s.apiServices = list[apiService](r, apiServiceKind) },
		func() { s.deployers = list[deployer](r, append(slices.Clone(fluxKinds), argoKind)...) },
		func() {
			for _, namespace := range list[corev1.Namespace](r, namespaceKind) {
				s.namespaces[namespace.Name] = namespace
			}
		},
	}
	var mu sync.Mutex
	for kind := range r.resources {
		if kind != podKind {
			reads = append(reads, func() {
				own := &reader{Client: r.Client, ctx: r.ctx}
				found := own.listMetadata(kind)
				mu.Lock()
				defer mu.Unlock()
				if err := own.failure(); strict || !foreign(kind.Group) {
					r.fail(err)
				} else if err != nil {
					found, s.unread = nil, append(s.unread, Item{Ref: Ref{Kind: kind.Kind, Name: "*"}, Reason: Unread, Detail: err.Error()})
				}
				s.objects = append(s.objects, found...)
			})
		}
	}
	var group errgroup.Group
	group.SetLimit(parallelCalls)
	for _, read := range reads {
		group.Go(func() error {
			read()
			return nil
		})
	}
	r.fail(group.Wait())
	for _, pod := range s.pods {
		s.objects = append(s.objects, pod)
	}
	slices.SortFunc(s.objects, func(a, b object) int {
		return cmp.Or(cmp.Compare(kindOf(a).Kind, kindOf(b).Kind), cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return s
}

// preferStoredVersions reads custom resources as they are stored, which needs no conversion webhook: that
// may be dead, or about to be stopped.
func (c *Client) preferStoredVersions(definitions []*definition) {
	for _, d := range definitions {
		resource, served := c.resources[d.defines()]
		for _, version := range d.Spec.Versions {
			if served && version.Served && version.Storage {
				resource.Version = version.Name
				c.resources[d.defines()] = resource
			}
		}
	}
}
