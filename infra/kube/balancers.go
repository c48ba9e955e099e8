package kube

import (
	"context"
	"slices"
)

// The Balancers phase deletes whatever has a balancer while its controller still runs, and believes only
// AWS that the balancer is gone.

// addBindings brings into scope the TargetGroupBindings that a dead controller would have deleted.
func (p *planner) addBindings() {
	going := within(p.scope, p.fronts)
	for _, f := range p.fronts {
		if slices.ContainsFunc(going, f.madeFor) {
			p.scope.objects[f.UID] = true
		}
	}
}

func (p *planner) balancers() {
	t := sortTraffic(p.scope, p.fronts, p.products, func(Product) bool { return false })
	var ids []string
	for _, product := range t.all() {
		if product.Ours {
			ids = append(ids, product.ID)
		}
	}
	kept, listed := p.check(ids), map[string]bool{}
	for _, f := range t.going {
		p.remove(Delete, f, "")
		if other := t.sharing[f]; other != nil {
			p.Warnings = append(p.Warnings, Item{Ref: refOf(f), Reason: SharedBalancer, Detail: refOf(other).String()})
		}
		for _, product := range t.products[f] {
			if why, stays := kept[product.ID]; stays {
				p.objectTo(f, product.Ref, why)
			} else if !listed[product.ID] {
				listed[product.ID] = true
				p.step(Delete, product.Ref, refOf(f).String())
			}
		}
	}
	for _, product := range t.products[nil] {
		if why, stays := kept[product.ID]; stays {
			p.spared[product.ID] = true
			p.keep(product.Ref, Obstacle, why)
		} else {
			p.step(Delete, product.Ref, product.For.Path())
		}
	}
}

func (r *run) balancers(ctx context.Context) error {
	planned := map[Ref]bool{}
	for _, step := range r.plan.Steps {
		planned[step.Ref] = true
	}
	return r.reconcile(ctx, func(p *pass) {
		// AWS is read second: a controller makes nothing for an object after seeing it deleted.
		fronts := readFronts(p.read)
		products := ask(p.read, r.Cloud.Balancing)
		t := sortTraffic(r.scope, fronts, products, func(product Product) bool { return planned[product.Ref] })
		due, controllersBusy := map[string]Ref{}, false
		for _, f := range t.going {
			switch {
			case !p.delete(f):
				controllersBusy = true
			case p.abandoned(f):
				p.takeOver(f, t, due)
			case len(t.products[f]) > 0:
				controllersBusy = true
				p.wait(refOf(f), InAWS, t.products[f][0].Ref.String())
			default:
				p.finalize(f)
			}
		}
		if !controllersBusy { // Among these is the security group that all the balancers share.
			for _, product := range t.products[nil] {
				if !r.plan.spared[product.ID] {
					due[product.ID] = product.Ref
				}
			}
		}
		p.sweep(Delete, due)
	})
}

// takeOver does a balancer controller's work for one object, adding to due what must be deleted.
func (p *pass) takeOver(f *front, t traffic, due map[string]Ref) {
	for _, product := range t.products[f] {
		_, stays := p.obstacles[product.ID]
		switch {
		case !product.Ours:
			p.giveUp(f, NotTheClusters, product.Ref.String())
		case stays:
			p.giveUp(f, InAWS, product.Ref.String())
			fallthrough
		default:
			due[product.ID] = product.Ref
		}
	}
	switch other, group := t.sharing[f], f.Spec.TargetGroupARN; {
	case len(t.products[f]) > 0:
	case other != nil && f.served():
		p.giveUp(f, SharedBalancer, refOf(other).String())
	case group == "" || p.deregister(f, t):
		p.finalize(f)
	}
}

// deregister reports whether a binding's target group has lost this cluster's targets. One that the
// controller made is deleted instead; one that is the user's stays, and may serve another cluster too.
func (p *pass) deregister(binding *front, t traffic) bool {
	group := binding.Spec.TargetGroupARN
	for _, product := range t.all() {
		if product.ID == group && !p.plan.spared[group] {
			if _, stays := p.obstacles[group]; stays {
				p.giveUp(binding, InAWS, product.Ref.String())
			} else {
				p.wait(refOf(binding), InAWS, product.Ref.String())
			}
			return false
		}
	}
	deleted := slices.ContainsFunc(p.plan.Steps, func(s Step) bool { return s.Ref == targetGroupRef(group) })
	if deleted || !binding.served() {
		return true
	}
	var instances []string
	for _, node := range p.machines().nodes {
		instances = append(instances, p.machines().instanceOf(node))
	}
	return p.once(Deregister, targetGroupRef(group), refOf(binding).String(), func(ctx context.Context) error {
		return p.Cloud.Deregister(ctx, group, instances)
	})
}
