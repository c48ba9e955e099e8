package plan

import "github.com/clustersweep/clustersweep/sweep/resource"

// afterUsers makes n wait for all that holds or uses it.
func (o ordering) afterUsers(n *resource.Node) {
	own := o.course(n)
	for _, e := range n.In {
		if e.Relation == resource.Needs || !o.goes(e.Node) {
			continue
		}
		user := o.course(e.Node)
		if user.first != nil && user.first == own.first { // AWS deletes them as one.
			continue
		}
		link := o.require
		if own.first != nil && own.first.Resource.Is(resource.Stack) {
			// What the stack's own members hold cannot be cleared first. If it blocks the stack, the next round clears it.
			link = o.prefer
		}
		if e.Relation == resource.Holds {
			link(user.done, own.first)
			continue
		}
		link(user.accepted, own.first)
		if n.Owner == e.Node && user.done != user.accepted { // There is no use in polling a group that still has members.
			o.prefer(own.done, user.done)
		}
	}
}

// preserve saves a data volume that AWS would delete with its machine, before anything can end that machine.
func (o ordering) preserve(n *resource.Node) {
	if n.Volume == nil || n.Volume.Device == "" || !o.deletions[n.Resource].Snapshot {
		return
	}
	step := o.step(Preserve, n, nil)
	for _, e := range n.In {
		for ender := e.Node; o.goes(ender); ender = ender.Owner {
			o.require(step, o.course(ender).first)
		}
	}
}

// afterOccupants holds a VPC's network back until AWS has accepted the deletion of all that runs in it.
// One that it refuses is a tenant, and must not find its NAT gateway gone.
func (o ordering) afterOccupants(n *resource.Node) {
	if !n.Is(resource.Network) || n.Network == nil {
		return
	}
	o.prefer(o.vacancy(n.Network), o.course(n).first)
}

// vacancy returns the step that ends when nothing in the VPC can turn into a tenant.
func (o ordering) vacancy(vpc *resource.Node) *Step {
	if join := o.joins[vpc]; join != nil {
		return join
	}
	join := &Step{Action: Join, Resource: vpc.Resource}
	o.joins[vpc] = join
	for _, n := range o.contents[vpc] {
		switch {
		case !o.goes(n):
		case n.Is(resource.Spawner|resource.Balancer) && (n.Owner == nil || !n.Is(resource.Machine)):
			o.prefer(o.course(n).accepted, join)
		case n.Is(resource.Interface) && n.Owner != nil && n.Owner.Is(resource.ClusterPart): // Only its place says whose it is.
			o.prefer(o.course(n).done, join)
		}
	}
	return join
}

// afterGroupsUsers holds a rule back until AWS has accepted the deletion of all in the group that it names,
// so that a member which AWS refuses to delete is not cut off.
func (o ordering) afterGroupsUsers(rule *resource.Node) {
	for _, group := range rule.Out {
		join := o.joins[group.Node]
		if join == nil {
			join = &Step{Action: Join, Resource: group.Resource}
			o.joins[group.Node] = join
			for _, e := range group.In {
				if o.goes(e.Node) && !e.Is(resource.Rule) {
					o.prefer(o.course(e.Node).accepted, join)
				}
			}
		}
		o.prefer(join, o.course(rule).first)
	}
	if o.goes(rule.Owner) { // So that the call is not made on a group that has gone.
		o.prefer(o.course(rule).accepted, o.course(rule.Owner).first)
	}
}

// afterDeletingControlPlanes makes a sweep wait for a cluster that EKS is still deleting (rule 8).
func (o ordering) afterDeletingControlPlanes(doomed []*resource.Node) {
	ends := map[string][]*Step{}
	for _, plane := range doomed {
		if plane.Is(resource.ControlPlane) && plane.State == resource.Going && !o.Policy.AllowLive && o.fate(plane).subject.Basis != Leaving {
			ends[plane.Name] = append(ends[plane.Name], o.course(plane).done)
		}
	}
	for _, s := range o.Steps.Nodes() {
		for _, key := range s.Clusters {
			for _, end := range ends[key.Name] {
				if s.Action != Await {
					o.prefer(end, s)
				}
			}
		}
	}
}
