package plan

import "github.com/clustersweep/clustersweep/sweep/resource"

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
