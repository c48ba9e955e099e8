package kube

import (
	"context"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// The Karpenter phase drains and ends Karpenter's nodes while Karpenter, DNS and the CNI still run on the others.

type nodeClaim struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		NodeClassRef struct {
			Name string `json:"name"`
		} `json:"nodeClassRef"`
	} `json:"spec"`
	Status struct {
		ProviderID string `json:"providerID"`
	} `json:"status"`
}

// fleet is Karpenter's part of the scope.
type fleet struct {
	claims []*nodeClaim
	nodes  []*corev1.Node
	// instances is the one behind each claim and node, while it exists.
	instances map[types.UID]string
}

// sortFleet takes a claim and its node together: whichever is deleted, Karpenter would delete the other.
func sortFleet(s *scope, m *machines, claims []*nodeClaim) fleet {
	f := fleet{instances: map[types.UID]string{}}
	nodes := filter(m.sorted(), karpenters)
	for _, claim := range claims {
		id := m.instanceIn(claim.Status.ProviderID)
		for other, instance := range m.instances {
			if id == "" && instance.Ours && instance.NodeClaim == claim.Name {
				id = other
			}
		}
		for _, node := range nodes {
			if id != "" && m.instanceOf(node) == id && !s.whole && (s.has(node) || s.has(claim)) {
				s.objects[node.UID], s.objects[claim.UID] = true, true
			}
		}
		if _, exists := m.instances[id]; exists {
			f.instances[claim.UID] = id
		}
	}
	for _, node := range nodes {
		if _, exists := m.instances[m.instanceOf(node)]; exists {
			f.instances[node.UID] = m.instanceOf(node)
		}
	}
	f.claims, f.nodes = within(s, claims), within(s, nodes)
	return f
}

func (f fleet) members() []object {
	var members []object
	for _, claim := range f.claims {
		members = append(members, claim)
	}
	for _, node := range f.nodes {
		members = append(members, node)
	}
	return members
}

func (f fleet) hosts(pod *corev1.Pod) bool {
	return slices.ContainsFunc(f.nodes, func(node *corev1.Node) bool { return node.Name == pod.Spec.NodeName })
}

// builtInPool reports whether a node pool is EKS Auto Mode's own, which only EKS may change.
func builtInPool(pool object) bool { return pool.GetLabels()["app.kubernetes.io/managed-by"] == "eks" }

func daemonSet(w *workload) bool { return w.Kind == "DaemonSet" }

func (p *planner) karpenter() {
	f := sortFleet(p.scope, p.machines, p.nodeClaims)
	p.cordons(f.nodes)
	if len(f.nodes) > 0 {
		p.retirements(daemonSet)
	}
	p.evictions(f.hosts)
	ofKind := func(kind string) {
		for _, o := range within(p.scope, p.survey.objects) {
			if kindOf(o).Kind == kind && !foreign(kindOf(o).Group) && !builtInPool(o) {
				p.remove(Delete, o, "")
			}
		}
	}
	ofKind(nodePoolKind.Kind)
	for _, o := range f.members() {
		p.remove(Delete, o, "")
		if id := f.instances[o.GetUID()]; id != "" && !p.terminated[id] {
			p.terminated[id] = true
			p.step(Terminate, instanceRef(id), refOf(o).String())
			// Tags are enough: AWS itself holds Karpenter to termination protection.
			if why := p.machines.instances[id].Spared; why != "" {
				p.objectTo(o, instanceRef(id), why)
			}
		}
	}
	ofKind(nodeClassKind.Kind)
}

func (r *run) karpenter(ctx context.Context) error {
	if !r.whole && !r.Stuck {
		return nil
	}
	var f fleet
	tenants := map[types.UID]bool{}
	err := r.reconcile(ctx, func(p *pass) {
		f = sortFleet(r.scope, p.machines(), list[nodeClaim](p.read, nodeClaimKind))
		if r.Stuck { // A Karpenter that runs is honouring a budget, in a cluster that lives on.
			f.nodes = filter(f.nodes, func(node *corev1.Node) bool { return !p.alive(karpenterController) && p.machines().terminable(node) })
		}
		p.cordon(f.nodes)
		if len(f.nodes) > 0 {
			retire(daemonSet)(p)
		}
		for _, pod := range filter(r.pods(), f.hosts) {
			tenants[pod.UID] = true // A pod that comes back is not evicted again.
		}
	}, func(p *pass) {
		p.drain(func(pod *corev1.Pod) bool { return tenants[pod.UID] })
	}, func(p *pass) {
		p.awaitDetachment(f.nodes)
	})
	if err != nil || r.whole && len(r.outcome.Left) > 0 {
		return err
	}
	return r.reconcile(ctx, (*pass).endFleet, (*pass).endNodeClasses)
}

func (p *pass) endFleet() {
	for _, pool := range within(p.scope, p.read.listMetadata(nodePoolKind)) {
		if !builtInPool(pool) && p.delete(pool) {
			p.finalize(pool)
		}
	}
	claims, m := list[nodeClaim](p.read, nodeClaimKind), p.machines()
	f := sortFleet(p.scope, m, claims)
	undrained := map[string]Ref{}
	for _, pod := range p.pods() {
		if node := m.nodes[pod.Spec.NodeName]; node != nil && p.left(refOf(pod)) {
			undrained[m.instanceOf(node)] = refOf(pod)
		}
	}
	var due []string
	for _, o := range f.members() {
		id := f.instances[o.GetUID()]
		_, stays := p.obstacles[id]
		pod, occupied := undrained[id]
		switch node, isNode := o.(*corev1.Node); {
		case id == "" && isNode:
			p.endNode(node)
		case occupied:
			p.block(refOf(o), Holds, pod.String())
		case !p.delete(o):
		case id == "":
			p.finalize(o)
		case !p.abandoned(o), m.instances[id].Managed:
			p.wait(refOf(o), InAWS, instanceRef(id).String())
		case p.Stuck && p.alive(karpenterController):
			p.giveUp(o, InAWS, instanceRef(id).String())
		case !m.instances[id].Ours:
			p.giveUp(o, NotTheClusters, instanceRef(id).String())
		case stays:
			p.giveUp(o, InAWS, instanceRef(id).String())
			fallthrough
		default:
			due = append(due, id)
		}
	}
	p.terminate(due)
}

func (p *pass) endNodeClasses() {
	claims := list[nodeClaim](p.read, nodeClaimKind)
	products := sync.OnceValue(func() []Product { return ask(p.read, p.Cloud.Launching) })
	due := map[string]Ref{}
	for _, class := range within(p.scope, p.read.listMetadata(nodeClassKind)) {
		if user := slices.IndexFunc(claims, func(c *nodeClaim) bool { return c.Spec.NodeClassRef.Name == class.GetName() }); user >= 0 {
			p.block(refOf(class), InUse, refOf(claims[user]).String())
			continue
		}
		if !p.delete(class) {
			continue
		}
		var made []Product
		if p.abandoned(class) {
			made = filter(products(), func(product Product) bool { return product.For == refOf(class) })
		}
		for _, product := range made {
			if why, stays := p.obstacles[product.ID]; stays {
				p.giveUp(class, Obstacle, product.Ref.String()+": "+why)
			} else {
				due[product.ID] = product.Ref
			}
		}
		if len(made) == 0 {
			p.finalize(class)
		}
	}
	p.sweep(Delete, due)
}
