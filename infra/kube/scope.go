package kube

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// scope is what a teardown may delete.
type scope struct {
	whole      bool
	namespaces map[string]bool
	// objects are in scope wherever they are.
	objects map[types.UID]bool
}

func (s *scope) hasNamespace(name string) bool { return s.whole || s.namespaces[name] }

func (s *scope) has(o object) bool { return s.hasNamespace(o.GetNamespace()) || s.objects[o.GetUID()] }

func (s *scope) hasVolume(pv *corev1.PersistentVolume) bool {
	claim := pv.Spec.ClaimRef
	return s.has(pv) || claim != nil && (s.namespaces[claim.Namespace] || s.objects[claim.UID])
}

func within[T object](s *scope, objects []T) []T {
	return filter(objects, func(o T) bool { return s.has(o) })
}

// chooseScope fixes the scope. What --stuck takes is fixed here too, or a busy cluster would never let it end.
func (p *planner) chooseScope() {
	p.whole = p.Whole()
	asked := func(namespace string) bool { return len(p.Namespaces) == 0 || slices.Contains(p.Namespaces, namespace) }
	if !p.Stuck {
		for _, name := range p.Namespaces {
			p.scope.namespaces[name] = true
		}
		return
	}
	for name, namespace := range p.survey.namespaces {
		if deleting(namespace) && asked(name) {
			p.scope.namespaces[name] = true
		}
	}
	for _, o := range p.survey.objects {
		if deleting(o) && asked(o.GetNamespace()) {
			p.scope.objects[o.GetUID()] = true
		}
	}
	for _, pv := range p.pvs {
		released := pv.Status.Phase == corev1.VolumeReleased || pv.Status.Phase == corev1.VolumeFailed
		if released && deletesStorage(pv) && ebsVolumeOf(pv) != "" && pv.Spec.ClaimRef != nil && asked(pv.Spec.ClaimRef.Namespace) {
			p.scope.objects[pv.UID] = true
		}
	}
	p.addBindings()
	p.dropStorageInUse()
}

// dropStorageInUse leaves alone a claim or volume that is being deleted while its user stays.
func (p *planner) dropStorageInUse() {
	users := map[Ref]object{}
	for _, pod := range p.pods {
		if !p.has(pod) {
			for _, claim := range claimsOf(pod) {
				users[claim] = pod
			}
		}
	}
	drop := func(o object) {
		if user := users[refOf(o)]; user != nil && p.has(o) {
			delete(p.scope.objects, o.GetUID())
			p.Blocked = append(p.Blocked, Item{Ref: refOf(o), Reason: InUse, Detail: refOf(user).String()})
		}
	}
	for _, claim := range p.claims {
		if drop(claim); !p.has(claim) {
			users[Ref{Kind: volumeKind.Kind, Name: claim.Spec.VolumeName}] = claim
		}
	}
	for _, pv := range p.pvs {
		drop(pv)
	}
}
