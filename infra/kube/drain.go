package kube

import (
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/kubectl/pkg/drain"
)

// The Workloads phase ends the applications, on all nodes side by side.

func (p *planner) applications() {
	p.retirements(func(w *workload) bool { return application(p.workloadTier(w), w.pod()) })
	p.evictions(func(pod *corev1.Pod) bool { return p.has(pod) && application(p.podTier(pod), &pod.Spec) })
}

func (r *run) applications(ctx context.Context) error {
	access := r.plan.survey.access
	return r.reconcile(ctx,
		retire(func(w *workload) bool { return application(access.workloadTier(w), w.pod()) }),
		func(p *pass) {
			p.drain(func(pod *corev1.Pod) bool { return r.has(pod) && application(access.podTier(pod), &pod.Spec) })
		})
}

func (p *planner) retirements(chosen func(*workload) bool) {
	for _, w := range filter(within(p.scope, p.workloads), chosen) {
		if w.topLevel() {
			p.remove(Delete, w, "")
		}
	}
}

func (p *planner) evictions(chosen func(*corev1.Pod) bool) {
	pods := filter(p.pods, func(pod *corev1.Pod) bool { return !p.planned[pod.UID] && !mirror(pod) && chosen(pod) })
	for _, wave := range p.waves(pods) {
		for _, pod := range wave {
			switch node := p.machines.nodes[pod.Spec.NodeName]; {
			case node != nil && p.machines.gone(node):
				p.remove(ForceDelete, pod, "")
			case p.phase == Stop:
				p.remove(Delete, pod, "")
			default:
				p.remove(Evict, pod, tierNames[p.podTier(pod)])
			}
		}
	}
}

func (a *access) waves(pods []*corev1.Pod) (waves [len(tierNames)][]*corev1.Pod) {
	for _, pod := range pods {
		t := a.podTier(pod)
		waves[t] = append(waves[t], pod)
	}
	return waves
}

// retire deletes workloads and leaves their pods running, to be evicted in their turn and not replaced.
func retire(chosen func(*workload) bool) func(*pass) {
	return func(p *pass) {
		for _, kind := range workloadKinds {
			for _, w := range filter(within(p.scope, list[workload](p.read, kind)), chosen) {
				if !deleting(w) {
					p.orphan(w)
				}
			}
			p.settled() // A Deployment would make its ReplicaSet again.
		}
	}
}

func (p *pass) orphan(w *workload) {
	p.deleteWith(Delete, w, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationOrphan)})
}

// drain evicts pods a tier at a time.
func (p *pass) drain(chosen func(*corev1.Pod) bool) {
	pods := filter(p.pods(), func(pod *corev1.Pod) bool { return !mirror(pod) && chosen(pod) })
	began := time.Now().Add(-p.since("drain " + string(p.phase)))
	for _, wave := range p.plan.survey.waves(pods) {
		p.endPods(wave, func(pod *corev1.Pod) {
			if pod.CreationTimestamp.Sub(began) > p.ControllerWait {
				p.block(refOf(pod), ComesBack, "")
			} else {
				p.evict(pod)
			}
		})
		if !p.settled() {
			return
		}
	}
}

// endPods asks pods to stop, and sees them gone. It forces only a pod whose machine no longer exists.
func (p *pass) endPods(pods []*corev1.Pod, ask func(*corev1.Pod)) {
	var silent []string
	for _, pod := range pods {
		m := p.machines()
		node, grace := m.nodes[pod.Spec.NodeName], pod.DeletionGracePeriodSeconds
		switch {
		case deleting(pod) && grace != nil && *grace == 0:
			p.finalize(pod)
		case node != nil && m.gone(node):
			p.forceDelete(pod)
		case !deleting(pod):
			ask(pod)
		case node == nil, time.Now().Before(pod.DeletionTimestamp.Time), ready(node) && !p.overdue(pod):
			p.wait(refOf(pod), Terminating, "")
		case !p.whole || !m.terminable(node):
			p.block(refOf(pod), NodeSilent, node.Name)
		case !ready(node): // Only the end of its machine can prove that the pod has stopped.
			silent = append(silent, m.instanceOf(node))
		} // A pod that its kubelet cannot kill ends with the machine, once the rest have had their turn.
	}
	p.terminate(silent)
}

func (p *pass) forceDelete(pod *corev1.Pod) {
	p.deleteWith(ForceDelete, pod, *metav1.NewDeleteOptions(0))
}

// evict uses only the single calls of kubectl's drain package. Its own loop polls each pod once a second,
// and can neither pass a budget nor notice a machine's end.
func (p *pass) evict(pod *corev1.Pod) {
	p.write(Evict, pod, tierNames[p.plan.survey.podTier(pod)], func(ctx context.Context) error {
		kubectl := drain.Helper{Ctx: ctx, Client: p.Client.typed, GracePeriodSeconds: -1}
		err := kubectl.EvictPod(*pod, policyv1.SchemeGroupVersion)
		switch {
		case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		case apierrors.HasStatusCause(err, policyv1.DisruptionBudgetCause),
			err != nil && strings.Contains(err.Error(), "more than one PodDisruptionBudget"):
			if !p.passBudgets(pod) {
				return errNoted
			}
		default:
			return err
		}
		return kubectl.DeletePod(*pod) // It still gets its grace period.
	})
}

// passBudgets reports whether a pod may go although its eviction was refused.
func (p *pass) passBudgets(pod *corev1.Pod) bool {
	budgets := filter(p.plan.survey.budgets, func(b *policyv1.PodDisruptionBudget) bool {
		selector, err := metav1.LabelSelectorAsSelector(b.Spec.Selector)
		return err == nil && b.Namespace == pod.Namespace && selector.Matches(labels.Set(pod.Labels))
	})
	// A budget that let all its pods go refuses only because their workload, by which it counts, is gone.
	strict := filter(budgets, func(b *policyv1.PodDisruptionBudget) bool {
		return b.Status.ExpectedPods == 0 || b.Status.DesiredHealthy > 0
	})
	if len(budgets) > 0 && len(strict) == 0 {
		return true
	}
	name := ""
	if len(strict) > 0 {
		name = strict[0].Name
	}
	switch {
	case p.since("budgets") < p.BudgetWait:
		p.wait(refOf(pod), Budget, name)
		return false
	case !p.has(pod): // It is only being moved, and its application lives on.
		p.block(refOf(pod), Budget, name)
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range strict {
		if !slices.Contains(p.outcome.Passed, refOf(b)) {
			p.outcome.Passed = append(p.outcome.Passed, refOf(b))
		}
	}
	return true
}
