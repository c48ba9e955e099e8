package kube

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// deployer is an Argo CD Application, or a Flux Kustomization or HelmRelease.
type deployer struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Suspend     bool `json:"suspend"`
		Destination struct {
			Name      string `json:"name"`
			Server    string `json:"server"`
			Namespace string `json:"namespace"`
		} `json:"destination"`
		SyncPolicy struct {
			Automated *struct {
				Enabled *bool `json:"enabled"`
			} `json:"automated"`
		} `json:"syncPolicy"`
	} `json:"spec"`
}

// remakes reports whether the deployer would put an object back.
func (d *deployer) remakes(o object) bool {
	if kind := kindOf(d); kind != argoKind {
		labels := o.GetLabels()
		return !d.Spec.Suspend && labels[kind.Group+"/name"] == d.Name && labels[kind.Group+"/namespace"] == d.Namespace
	}
	to, automated := d.Spec.Destination, d.Spec.SyncPolicy.Automated
	return automated != nil && (automated.Enabled == nil || *automated.Enabled) && kindOf(o) == namespaceKind &&
		to.Namespace == o.GetName() && (to.Name == "in-cluster" || to.Server == "https://kubernetes.default.svc")
}

// remaker gives a deployer that stays and would put an object back, or nil.
func (s *survey) remaker(sc *scope, o object) *deployer {
	for _, d := range s.deployers {
		if !sc.has(d) && !deleting(d) && d.remakes(o) {
			return d
		}
	}
	return nil
}

// check says, by ID, which of some AWS resources a safety rule keeps, and why.
func (p *planner) check(ids []string) map[string]string {
	if len(ids) == 0 {
		return nil
	}
	return ask(p.read, func(ctx context.Context) (map[string]string, error) { return p.Cloud.Check(ctx, ids) })
}

// objectTo notes that an object's controller, which knows no safety rule, would delete a resource that one
// keeps. That forbids the teardown, unless the deletion is not ours to begin.
func (p *planner) objectTo(o object, resource Ref, why string) {
	item := Item{Ref: refOf(o), Reason: Protected, Detail: resource.String() + ": " + why}
	if p.Stuck || deleting(o) {
		p.Warnings = firstOfEach(append(p.Warnings, item))
	} else {
		p.Refusals = firstOfEach(append(p.Refusals, item))
	}
}

// refuseNamespaces finds what forbids deleting the namespaces.
func (p *planner) refuseNamespaces() {
	p.Refusals = append(p.Refusals, p.endangered(p.scope, p.planned)...)
	named := map[*deployer]bool{nil: true}
	for _, o := range p.survey.objects {
		if p.has(o) || kindOf(o) == namespaceKind && p.planned[o.GetUID()] {
			if d := p.remaker(p.scope, o); !named[d] {
				named[d] = true
				p.Refusals = append(p.Refusals, Item{Ref: refOf(o), Reason: Managed, Detail: refOf(d).String()})
			}
		}
	}
}

// endangered gives the foreign custom resources that would go with the namespaces or the doomed objects,
// and on whose deletion something would act. One with no finalizer, that nothing watches, is mere data.
func (s *survey) endangered(sc *scope, doomed map[types.UID]bool) []Item {
	var found []Item
	watchers := map[string]string{}
	for _, o := range s.objects {
		group := kindOf(o).Group
		owned := slices.ContainsFunc(o.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return doomed[owner.UID] })
		if !foreign(group) || deleting(o) || !sc.has(o) && !owned {
			continue
		}
		if _, asked := watchers[group]; !asked {
			watchers[group] = s.watcherOf(group)
		}
		if finalizers := o.GetFinalizers(); len(finalizers) > 0 {
			found = append(found, Item{Ref: refOf(o), Reason: ForeignResource, Detail: "finalizer " + finalizers[0]})
		} else if watchers[group] != "" {
			found = append(found, Item{Ref: refOf(o), Reason: ForeignResource, Detail: watchers[group]})
		}
	}
	return found
}

// watcherOf names a controller, running or not, that may watch an API group.
func (s *survey) watcherOf(group string) string {
	for _, w := range s.workloads {
		if controllerIn(w.pod()) == 0 && s.allows(w.Namespace, w.pod(), group, "watch") {
			return refOf(w).String()
		}
	}
	for _, pod := range s.pods {
		if controllerIn(&pod.Spec) == 0 && s.allows(pod.Namespace, &pod.Spec, group, "watch") {
			return refOf(pod).String()
		}
	}
	return ""
}
