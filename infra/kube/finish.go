package kube

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// The Finish phase deletes the named namespaces and what served only them, and sees every deletion that
// has begun to its end. A whole teardown deletes no namespace: what is left in them goes with the control
// plane, and Helm needs its records to uninstall.

// uninstalling reports whether the teardown deletes namespaces.
func (t *Teardown) uninstalling() bool { return len(t.Namespaces) > 0 && !t.Stuck }

func (p *planner) finish() {
	for _, c := range p.webhooks {
		if c.servedFrom(p.scope) {
			p.remove(Delete, c, "")
		}
	}
	for _, a := range p.apiServices {
		if a.servedFrom(p.scope) {
			p.remove(Delete, a, "")
		}
	}
	if p.uninstalling() {
		e := findExclusive(p.Client, p.survey, p.scope)
		for _, o := range slices.Concat(e.going[:]...) {
			p.remove(Delete, o, "")
		}
		p.Kept = append(p.Kept, e.kept...)
	}
	for _, name := range p.Namespaces {
		if p.survey.namespaces[name] == nil {
			p.Missing = append(p.Missing, name)
		}
	}
	for _, o := range p.survey.objects {
		named := kindOf(o) == namespaceKind && p.scope.namespaces[o.GetName()]
		if named || deleting(o) && p.has(o) {
			p.remove(Delete, o, "")
		}
		if p.planned[o.GetUID()] || !p.whole && p.has(o) {
			p.foresee(o)
		}
	}
}

func (r *run) finish(ctx context.Context) error {
	err := r.reconcile(ctx, func(p *pass) {
		for _, c := range list[webhookConfig](p.read, webhookKinds...) {
			if c.servedFrom(r.scope) {
				p.delete(c)
			}
		}
		for _, a := range list[apiService](p.read, apiServiceKind) {
			if a.servedFrom(r.scope) {
				p.delete(a)
			}
		}
	})
	if err == nil && r.uninstalling() {
		err = r.uninstall(ctx)
	}
	if err != nil || r.uninstalling() && len(r.outcome.Left) > 0 {
		return err
	}
	watched := map[schema.GroupKind]bool{definitionKind: true}
	for _, o := range within(r.scope, r.plan.survey.objects) {
		if len(o.GetFinalizers()) > 0 || slices.Contains(workloadKinds, kindOf(o)) {
			watched[kindOf(o)] = true
		}
	}
	delete(watched, namespaceKind)
	delete(watched, podKind) // The drains have seen to them.
	return r.reconcile(ctx, func(p *pass) {
		for _, o := range within(r.scope, p.read.listMetadata(slices.Collect(maps.Keys(watched))...)) {
			switch {
			case !deleting(o) || r.left(refOf(o)):
			case slices.ContainsFunc(o.GetFinalizers(), standsForAWS):
				p.giveUp(o, Finalizer, o.GetFinalizers()[0])
			default:
				p.finalize(o)
			}
		}
		p.endNamespaces()
	})
}

// standsForAWS reports whether a finalizer may be removed only by the phase that confirms its work.
func standsForAWS(finalizer string) bool {
	return controllerOf(finalizer) > kubernetesItself && !matchesAny([]string{configurationInUse}, finalizer)
}

// uninstall looks again, since the drains took time, and deletes what still served only the namespaces.
// These go after it, as they hold the evidence that a second run would need.
func (r *run) uninstall(ctx context.Context) error {
	read := &reader{Client: r.Client, ctx: ctx}
	read.fail(r.Client.discover())
	now := readSurvey(read, true)
	if err := read.failure(); err != nil {
		return err
	}
	planned, doomed := map[Ref]bool{}, map[types.UID]bool{}
	for _, step := range r.plan.Steps {
		planned[step.Ref] = step.Action == Delete
	}
	for _, o := range now.objects {
		doomed[o.GetUID()] = planned[refOf(o)]
	}
	if r.leave(now.endangered(r.scope, doomed)); len(r.outcome.Left) > 0 {
		return nil
	}
	for _, row := range findExclusive(r.Client, now, r.scope).going {
		err := r.reconcile(ctx, func(p *pass) {
			for _, o := range row {
				if planned[refOf(o)] {
					r.objects[o.GetUID()] = true
					p.once(Delete, refOf(o), "", func(ctx context.Context) error {
						err := r.Client.endpointOf(o).Delete(ctx, o.GetName(), *metav1.NewPreconditionDeleteOptions(string(o.GetUID())))
						if apierrors.IsNotFound(err) || apierrors.IsConflict(err) { // It is gone, or is another by now.
							return nil
						}
						return err
					})
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// namespaceBackoff is the longest that Kubernetes waits before it tries to empty a namespace again.
const namespaceBackoff = time.Minute

func (p *pass) endNamespaces() {
	p.settled()
	outages := filter(list[apiService](p.read, apiServiceKind), func(a *apiService) bool { return a.outage() != "" && !a.defunct(p.scope) })
	stateful := slices.IndexFunc(outages, func(a *apiService) bool { return !matchesAny(statelessGroups, a.Spec.Group) })
	blocked := slices.Concat(p.outcome.Left, p.blocked)
	for _, namespace := range list[corev1.Namespace](p.read, namespaceKind) {
		if ours := p.namespaces[namespace.Name] || p.whole && deleting(namespace); !ours || !p.delete(namespace) {
			continue
		}
		trouble := map[corev1.NamespaceConditionType]string{}
		for _, c := range namespace.Status.Conditions {
			if c.Status == corev1.ConditionTrue {
				trouble[c.Type] = c.Message
				p.noteFailingWebhook(c.Message)
			}
		}
		inside := slices.IndexFunc(blocked, func(item Item) bool { return item.Namespace == namespace.Name })
		undiscovered, failure := trouble[corev1.NamespaceDeletionDiscoveryFailure] != "", trouble[corev1.NamespaceDeletionContentFailure]
		strangers := filter(namespace.Spec.Finalizers, func(f corev1.FinalizerName) bool { return f != corev1.FinalizerKubernetes })
		switch {
		case inside >= 0:
			p.block(refOf(namespace), Holds, blocked[inside].String())
		case undiscovered && stateful >= 0:
			p.block(refOf(namespace), DeadAPIService, outages[stateful].Name)
		case undiscovered && len(outages) > 0 && len(trouble) == 1 && len(strangers) < len(namespace.Spec.Finalizers):
			// Kubernetes has emptied it, and waits only to ask a neighbour's server that stores nothing.
			p.finalizeNamespace(namespace, corev1.FinalizerKubernetes)
		case failure != "" && p.since("failing "+namespace.Name) > p.ControllerWait+namespaceBackoff:
			p.block(refOf(namespace), Failed, failure)
		case len(namespace.Spec.Finalizers) == 0:
			p.finalize(namespace)
		case len(strangers) < len(namespace.Spec.Finalizers) || p.mayYetGo(namespace):
			p.wait(refOf(namespace), Terminating, strings.Join(slices.Sorted(maps.Values(trouble)), "; "))
		case slices.Contains(p.Strip, string(strangers[0])):
			p.finalizeNamespace(namespace, strangers[0])
		default:
			p.note(&p.blocked, unknownFinalizer(namespace, string(strangers[0])))
		}
	}
}

func (p *pass) finalizeNamespace(namespace *corev1.Namespace, finalizer corev1.FinalizerName) {
	namespace.Spec.Finalizers = filter(namespace.Spec.Finalizers, func(f corev1.FinalizerName) bool { return f != finalizer })
	p.write(Finalize, namespace, string(finalizer), func(ctx context.Context) error {
		_, err := p.Client.typed.CoreV1().Namespaces().Finalize(ctx, namespace, metav1.UpdateOptions{})
		return err
	})
}
