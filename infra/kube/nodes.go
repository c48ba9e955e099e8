package kube

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// The System phase ends the DaemonSets, the controllers, DNS and the CNI, and then the machines.

// workers gives the nodes that a whole teardown drains and deletes.
func (m *machines) workers() []*corev1.Node {
	return filter(m.sorted(), func(node *corev1.Node) bool {
		_, exists := m.instances[m.instanceOf(node)]
		return !controlPlane(node) && m.instanceOf(node) != "" && (!exists || m.terminable(node))
	})
}

// workerInstances gives the workers' instances, and those that are on their way to becoming workers.
func (m *machines) workerInstances(groups map[string]bool) []string {
	workers, masters := map[string]bool{}, map[string]bool{}
	for _, node := range m.nodes {
		id := m.instanceOf(node)
		if workers[id] = !controlPlane(node); controlPlane(node) {
			masters[m.instances[id].Group] = true
		} else if group := m.instances[id].Group; group != "" && m.terminable(node) {
			groups[group] = true
		}
	}
	return filter(slices.Sorted(maps.Keys(m.instances)), func(id string) bool {
		instance := m.instances[id]
		worker, joined := workers[id]
		return instance.terminable() && (worker || !joined && (instance.Karpenter || groups[instance.Group] && !masters[instance.Group]))
	})
}

// servesControlPlane reports whether a pod stays because the control plane, which stays, may need it.
func (m *machines) servesControlPlane(a *access, pod *corev1.Pod) bool {
	node := m.nodes[pod.Spec.NodeName]
	return node != nil && controlPlane(node) && a.podTier(pod) >= critical
}

func (p *planner) cordons(nodes []*corev1.Node) {
	for _, node := range nodes {
		if !node.Spec.Unschedulable && !p.planned[node.UID] {
			p.step(Cordon, refOf(node), "")
		}
	}
}

func (p *planner) system() {
	m := p.machines
	if p.whole {
		p.cordons(m.workers())
	}
	p.retirements(func(*workload) bool { return true })
	p.evictions(func(pod *corev1.Pod) bool { return p.has(pod) && (!p.whole || !m.servesControlPlane(p.access, pod)) })
	if !p.whole {
		return
	}
	groups := map[string]bool{}
	instances := m.workerInstances(groups)
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		p.step(Freeze, scalingGroupRef(group), "")
	}
	for _, id := range instances {
		if !p.terminated[id] {
			p.step(Terminate, instanceRef(id), "")
		}
	}
	for _, product := range ask(p.read, p.Cloud.LooseInterfaces) {
		p.step(Delete, product.Ref, "")
	}
	workers := m.workers()
	for _, node := range m.sorted() {
		switch id := m.instanceOf(node); {
		case slices.Contains(workers, node):
			p.remove(Delete, node, "")
		case controlPlane(node):
			p.keep(refOf(node), ControlPlane, "")
		case id == "" || p.planned[node.UID]:
		case m.instances[id].Spared != "":
			p.keep(refOf(node), Protected, instanceRef(id).String()+": "+m.instances[id].Spared)
		default:
			p.keep(refOf(node), NotTheClusters, instanceRef(id).String())
		}
	}
}

func (r *run) system(ctx context.Context) error {
	access := r.plan.survey.access
	err := r.reconcile(ctx, func(p *pass) {
		if r.whole {
			p.cordon(p.machines().workers())
		}
		retire(func(*workload) bool { return true })(p)
	}, func(p *pass) {
		p.drain(func(pod *corev1.Pod) bool {
			return r.has(pod) && (!r.whole || !p.machines().servesControlPlane(access, pod))
		})
	})
	if err != nil || !r.whole || len(r.outcome.Left) > 0 {
		return err
	}
	groups := map[string]bool{}
	return r.reconcile(ctx,
		func(p *pass) { p.awaitDetachment(p.machines().workers()) },
		func(p *pass) {
			p.terminate(p.machines().workerInstances(groups))
			for _, node := range p.machines().workers() {
				if !p.machines().terminable(node) {
					p.endNode(node)
				}
			}
		},
		func(p *pass) {
			due := map[string]Ref{}
			for _, product := range ask(p.read, r.Cloud.LooseInterfaces) {
				due[product.ID] = product.Ref
			}
			p.sweep(Delete, due)
		})
}

func (p *pass) cordon(nodes []*corev1.Node) {
	for _, node := range nodes {
		if !node.Spec.Unschedulable {
			p.patch(Cordon, node, "", tree{"spec": tree{"unschedulable": true}})
		}
	}
}

// awaitDetachment gives the drivers time for what the Volumes phase did not see to, such as the volume of
// a pod that has only moved. A dead driver's are detached by the machine's shutdown.
func (p *pass) awaitDetachment(drained []*corev1.Node) {
	for _, was := range drained {
		m := p.machines()
		node := m.nodes[was.Name]
		if node != nil && len(node.Status.VolumesAttached) > 0 && !m.gone(node) && p.since("attached "+node.Name) < p.ControllerWait {
			p.wait(refOf(node), Holds, string(node.Status.VolumesAttached[0].Name))
		}
	}
}

// terminate shuts instances down, once their scaling groups can no longer replace them.
func (p *pass) terminate(ids []string) {
	due, frozen := map[string]Ref{}, map[string]bool{"": true}
	for _, id := range ids {
		group := p.machines().instances[id].Group
		if _, asked := frozen[group]; !asked {
			frozen[group] = p.once(Freeze, scalingGroupRef(group), "", func(ctx context.Context) error { return p.Cloud.Freeze(ctx, group) })
		}
		if frozen[group] {
			due[id] = instanceRef(id)
		}
	}
	// One batch, so that no machine waits for another's shutdown.
	if p.settled(); len(due) == len(slices.Compact(slices.Sorted(slices.Values(ids)))) || len(p.blocked) > 0 {
		p.sweep(Terminate, due)
	}
}

// endNode deletes a node whose instance AWS does not show.
func (p *pass) endNode(node *corev1.Node) {
	if m := p.machines(); !m.gone(node) {
		if p.since("missing "+node.Name) < p.ControllerWait {
			p.wait(refOf(node), NoInstance, m.instanceOf(node))
		} else {
			p.giveUp(node, NoInstance, node.Spec.ProviderID)
		}
		return
	}
	pods := filter(p.pods(), func(pod *corev1.Pod) bool {
		grace := pod.DeletionGracePeriodSeconds
		// A DaemonSet that lives on would put its pod back for as long as the node is there.
		return pod.Spec.NodeName == node.Name && (grace == nil || *grace > 0) && (p.whole || !perNode(pod))
	})
	for _, pod := range pods {
		p.forceDelete(pod)
	}
	if len(pods) == 0 && p.delete(node) {
		p.finalize(node)
	}
}
