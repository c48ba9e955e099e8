package plan

import (
	"slices"

	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// spreadKeeping keeps all that is needed by what stays (rules 4, 5 and 7), until nothing changes. The
// first cause to reach a node is the one reported, so it starts from those that matter most to the user:
// tenants, then other blockers, then what stays on purpose.
func (d *decision) spreadKeeping() {
	var waves [3][]*resource.Node
	for _, n := range d.topology.Nodes {
		f := d.fate(n)
		if f.spread || d.goes(n) || n.Is(resource.Rule) {
			continue
		}
		switch {
		case f.kept != nil && !f.kept.Reason.blocksOthers():
			waves[2] = append(waves[2], n)
		case d.isTenant(n):
			waves[0] = append(waves[0], n)
		default:
			waves[1] = append(waves[1], n)
		}
	}
	for _, queue := range waves {
		// Links go before tenancy, since they give the chain that AWS itself would refuse on.
		for len(queue) > 0 {
			for i := 0; i < len(queue); i++ {
				d.fate(queue[i]).spread = true
				queue = d.keepNeeds(queue[i], queue)
			}
			var next []*resource.Node
			for _, n := range queue {
				next = d.keepSurroundings(n, next)
			}
			queue = next
		}
	}
}

// keepFor keeps n because of cause, and queues it if that is news.
func (d *decision) keepFor(n, cause *resource.Node, reason Reason, queue []*resource.Node) []*resource.Node {
	// What is leaving cannot be kept, but a part is never deleted without its whole.
	if !d.goes(n) || n.Whole().State == resource.Going && (!n.Follows() || d.goes(n.Owner)) {
		return queue
	}
	if n.Abandoned() && n.State != resource.Detached {
		return queue
	}
	d.keep(n, reason, "")
	d.fate(n).cause = cause
	return append(queue, n)
}

// keepNeeds keeps what a node that stays depends on, and its family.
func (d *decision) keepNeeds(n *resource.Node, queue []*resource.Node) []*resource.Node {
	for _, e := range n.Out {
		if (e.Relation != resource.Needs || !d.isOwnTarget(n, e.Node) && !d.isSilentIssuer(n)) && !d.isDrainedMember(n, e.Node) {
			queue = d.keepFor(e.Node, n, InUse, queue)
		}
	}
	queue = d.keepFor(n.Owner, n, InUse, queue)
	queue = d.keepFor(n.InStack, n, InUse, queue)
	queue = d.keepFor(d.wouldTakeAlong(n), n, InUse, queue)
	for _, child := range n.Children {
		// Keeping a file system's data does not take a way in from a VPC that is going.
		kept := d.fate(n).kept
		if d.isDrainedMember(n, child) {
			continue
		}
		if !child.Is(resource.Mount) || kept == nil || kept.Reason != HoldsData || child.Network == nil || !d.fate(child.Network).owned {
			queue = d.keepFor(child, n, InUse, queue)
		}
	}
	if n.Is(resource.Stack) {
		for _, id := range n.Members {
			queue = d.keepFor(d.topology.Find(id), n, InUse, queue)
		}
	}
	return queue
}

// isDrainedMember reports whether a teardown may end a machine and leave its scaling group, which it has
// suspended, to the tool that made it.
func (d *decision) isDrainedMember(group, member *resource.Node) bool {
	if d.Policy.Only == nil || group == nil || !group.Is(resource.ScalingGroup) || !member.Is(resource.Machine) {
		return false
	}
	return len(d.owners(group)) > 0 && d.tagObjection(group).reason == "" && d.keepTagObjection(group).reason == ""
}

// wouldTakeAlong returns the control plane or node group whose deletion would end n, or nil. EKS deletes what it
// made for them: templates, Auto Mode's machines and balancers, and the cluster's group unless an interface is in it.
func (d *decision) wouldTakeAlong(n *resource.Node) *resource.Node {
	switch {
	case n.Is(resource.Group) && n.Tags.Has(cluster.EKSKey):
		if !slices.ContainsFunc(n.In, func(e resource.Edge) bool { return e.Is(resource.Interface) && !d.isTaken(e.Node) }) {
			return d.controlPlane(n.Region, n.Tags.Get(cluster.EKSKey))
		}
	case n.Is(resource.Balancer | resource.TargetGroup):
		return d.controlPlane(n.Region, n.Tags.Get(cluster.AutoModeKey))
	case n.Is(resource.Machine | resource.Template):
		for _, e := range n.In {
			madeIt := e.Is(resource.ControlPlane) || e.Is(resource.ClusterPart) && e.Name == n.Tags.Get(cluster.NodeGroupName)
			if madeIt && e.Relation == resource.Holds {
				return e.Node
			}
		}
	}
	return nil
}

func (d *decision) controlPlane(region, name string) *resource.Node {
	return d.topology.Find(resource.Named("eks-cluster", region, name))
}

// isSilentIssuer reports whether n is a swept cluster's provider that stays only because a role trusts it.
// Nothing can sign in through it, so it is no reason to keep the cluster's own roles.
func (d *decision) isSilentIssuer(n *resource.Node) bool {
	kept := d.fate(n).kept
	return n.Issuer && kept != nil && kept.Reason == InUse &&
		!slices.ContainsFunc(n.In, func(e resource.Edge) bool { return e.Is(resource.ControlPlane) && !d.goes(e.Node) })
}

// isOwnTarget reports whether n is a node or pod of the swept cluster itself, behind a balancer that a
// teardown removes while the cluster still runs.
func (d *decision) isOwnTarget(n, front *resource.Node) bool {
	if d.Policy.Only == nil || !front.Is(resource.Balancer|resource.TargetGroup) || !n.Is(resource.Machine|resource.Interface) {
		return false
	}
	ties := append(n.Groups(), n)
	for _, e := range n.In {
		if e.Is(resource.Machine) {
			ties = append(ties, e.Node)
		}
	}
	ours := false
	for _, tie := range ties {
		for _, claim := range d.census.Claims(tie) {
			if claim.Stance != cluster.Selects && !d.sweeps(tie, claim.Cluster) && !tie.Is(resource.Group) {
				return false
			}
			ours = ours || claim.Stance != cluster.Selects && d.sweeps(tie, claim.Cluster)
		}
	}
	return ours
}

// keepSurroundings keeps what a node that stays relies on with no link to show it.
func (d *decision) keepSurroundings(n *resource.Node, queue []*resource.Node) []*resource.Node {
	if n.Is(resource.ControlPlane) && d.isTaken(n) { // The cluster lives on, so it needs all that it has.
		for _, other := range d.belongings[n.Name] {
			if other.Region == n.Region || other.Kind.Global {
				queue = d.keepFor(other, n, InUse, queue)
			}
		}
	}
	if n.Is(resource.VPC) { // Plumbing is adopted only to free its VPC.
		for _, other := range d.contents[n] {
			if d.fate(other).subject.Basis == Plumbing {
				queue = d.keepFor(other, d.reasonFor(n), Tenant, queue)
			}
		}
	}
	if !d.isTenant(n) {
		return queue
	}
	vpcs := []*resource.Node{n.Network}
	for _, e := range n.Out {
		if e.Is(resource.VPC) { // A peering is in two.
			vpcs = append(vpcs, e.Node)
		}
	}
	for _, vpc := range vpcs {
		if vpc == nil || d.fate(vpc).settled {
			continue
		}
		d.fate(vpc).settled = true
		for _, piece := range d.contents[vpc] {
			if piece.Is(resource.Network) && (d.fate(vpc).owned || piece.VPCWide) {
				queue = d.keepFor(piece, n, Tenant, queue)
			}
		}
	}
	return queue
}

// reasonFor returns the node at the bottom of why n stays.
func (d *decision) reasonFor(n *resource.Node) *resource.Node {
	for d.fate(n).cause != nil {
		n = d.fate(n).cause
	}
	return n
}

// isTenant reports whether a node that stays would be cut off if its network went (rule 4).
func (d *decision) isTenant(n *resource.Node) bool {
	kept := d.fate(n).kept
	foreign := kept == nil || kept.Reason == HandTagged
	switch {
	case n.Is(resource.Spawner | resource.Balancer | resource.NAT | resource.Uplink):
		return true
	case n.Is(resource.Interface):
		return !n.Whole().Is(resource.Endpoint | resource.Mount)
	case n.Is(resource.Subnet|resource.Group|resource.Endpoint|resource.Mount) && foreign && !n.Follows() && !d.inert(n):
		return true
	}
	return n.Network != nil && slices.ContainsFunc(d.census.Claims(n), func(c cluster.Claim) bool {
		stale := c.Stance != cluster.Owns && d.census.Verdict(cluster.Key{Region: n.Region, Name: c.Cluster}).Status() == cluster.Dead
		return c.Binding() && !stale && !d.sweeps(n, c.Cluster)
	})
}

// trace fills in the chain from a kept node down to its blocker.
func (d *decision) trace(n *resource.Node) {
	kept, end := d.fate(n).kept, n
	for d.fate(end).cause != nil {
		end = d.fate(end).cause
		kept.Chain = append(kept.Chain, end.Resource)
	}
	if end.Stranger != "" && end.Is(resource.Volume|resource.Interface|resource.Address) {
		d.Torn = true
	}
	if end == n {
		return
	}
	kept.Blocker = d.fate(end).kept
	kept.Blocks = kept.Blocker == nil || kept.Blocker.Reason.blocksOthers()
	// Users know a machine or a balancer, not its interface, and a scaling group better than its template.
	for kept.Blocker == nil && end.Is(resource.Interface) && holderOf(end) != nil {
		end = holderOf(end)
		kept.Chain = append(kept.Chain, end.Resource)
	}
	if kept.Blocker == nil && end.Is(resource.Template) {
		if i := slices.IndexFunc(end.In, func(e resource.Edge) bool { return e.Is(resource.ScalingGroup|resource.Launcher) && !d.goes(e.Node) }); i >= 0 {
			kept.Chain = append(kept.Chain, end.In[i].Resource)
		}
	}
}

// holderOf returns the machine or service that an interface belongs to, or nil.
func holderOf(n *resource.Node) *resource.Node {
	if n.Owner != nil {
		return n.Owner
	}
	for _, e := range n.In {
		if e.Is(resource.Machine) {
			return e.Node
		}
	}
	return nil
}
