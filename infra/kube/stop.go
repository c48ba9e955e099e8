package kube

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The Stop phase comes first because a deletion can make a controller that we do not know destroy far
// more, or make the object again. It only scales down, and so can be undone.

func (p *planner) stop() {
	p.clearTheWay()
	if p.Stuck {
		return
	}
	for _, w := range within(p.scope, p.workloads) {
		switch {
		case p.workloadTier(w) != unknownController || !w.topLevel():
		case w.Spec.Replicas == nil:
			p.remove(Delete, w, "")
		case *w.Spec.Replicas > 0:
			p.step(Scale, refOf(w), "")
		}
	}
	p.evictions(func(pod *corev1.Pod) bool { return p.has(pod) && p.podTier(pod) == unknownController })
}

func (r *run) stop(ctx context.Context) error {
	if r.Stuck {
		return nil
	}
	// Controllers scale each other up again, so all are stopped in one loop, until none has a pod.
	return r.reconcile(ctx, func(p *pass) {
		access := r.plan.survey.access
		stopping := func(pod *corev1.Pod) bool { return r.has(pod) && access.podTier(pod) == unknownController }
		var claims []Ref
		for _, pod := range filter(r.pods(), stopping) {
			claims = append(claims, claimsOf(pod)...)
		}
		if len(claims) > 0 { // A claim can be set to go with its pod.
			p.holdVolumes(func(v storage) bool { return slices.Contains(claims, v.claim()) })
			if !p.settled() || len(p.blocked) > 0 {
				return
			}
		}
		for _, w := range within(r.scope, list[workload](p.read, workloadKinds...)) {
			switch {
			case access.workloadTier(w) != unknownController || deleting(w):
			case w.Spec.Replicas == nil:
				p.orphan(w)
			case *w.Spec.Replicas == 0:
			case w.topLevel():
				p.patch(Scale, w, "", tree{"spec": tree{"replicas": 0}})
			default:
				p.wait(refOf(w), Sent, string(Scale))
			}
		}
		if p.settled() && len(p.blocked) == 0 {
			p.endPods(filter(r.pods(), stopping), func(pod *corev1.Pod) { p.deleteWith(Delete, pod, metav1.DeleteOptions{}) })
		}
	})
}
