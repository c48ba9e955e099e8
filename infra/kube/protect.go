package kube

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The Protect phase makes sure that no later deletion takes data or a foreign custom resource with it,
// and that no machine is launched or taken away behind our back.

const frozenAnnotation = "clustersweep/frozen"

func needsFreezing(pool object) bool {
	return !builtInPool(pool) && pool.GetAnnotations()[frozenAnnotation] == ""
}

func (p *planner) protect() {
	for _, v := range p.storage() {
		if action := v.protection(); action != "" {
			p.step(action, refOf(v), "")
		}
		if v.needsKeepTag() {
			p.step(Keep, volumeRef(v.id), refOf(v).String())
		}
	}
	if !p.whole {
		return
	}
	for _, o := range p.survey.objects {
		if kindOf(o) == nodePoolKind && needsFreezing(o) {
			p.step(Freeze, refOf(o), "")
		}
		if foreign(kindOf(o).Group) && !deleting(o) {
			p.keep(refOf(o), ForeignResource, "")
			if len(foreignOwners(o)) < len(o.GetOwnerReferences()) {
				p.step(Disown, refOf(o), "")
			}
		}
	}
}

func (r *run) protect(ctx context.Context) error {
	var foreignKinds []schema.GroupKind
	for _, o := range r.plan.survey.objects {
		if kind := kindOf(o); foreign(kind.Group) && !slices.Contains(foreignKinds, kind) {
			foreignKinds = append(foreignKinds, kind)
		}
	}
	return r.reconcile(ctx, func(p *pass) {
		p.holdVolumes(func(storage) bool { return true })
		if !r.whole {
			return
		}
		for _, o := range p.read.listMetadata(foreignKinds...) {
			if owners := foreignOwners(o); len(owners) < len(o.GetOwnerReferences()) && !deleting(o) {
				p.patch(Disown, o, "", tree{"metadata": tree{"ownerReferences": owners}})
			}
		}
		for _, pool := range p.read.listMetadata(nodePoolKind) {
			if needsFreezing(pool) {
				p.patch(Freeze, pool, "", tree{
					"metadata": tree{"annotations": tree{frozenAnnotation: "true"}},
					"spec":     tree{"limits": tree{"cpu": "0"}, "disruption": tree{"budgets": []tree{{"nodes": "0"}}}},
				})
			}
		}
	})
}

// foreignOwners gives those of an object's owners that a teardown never deletes.
func foreignOwners(o object) []metav1.OwnerReference {
	return filter(o.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		group, _, grouped := strings.Cut(owner.APIVersion, "/")
		return grouped && foreign(group)
	})
}
