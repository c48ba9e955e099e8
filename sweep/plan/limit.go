package plan

import "github.com/clustersweep/clustersweep/sweep/resource"

// Limit holds a sweep to an earlier plan (rule 12).
type Limit struct {
	approved map[approval]bool
	// known is set in mid-run: all that was there at the start.
	known map[resource.ID]bool
}

type approval struct {
	id       resource.ID
	identity string
	action   Action
}

// Continuing returns the limit for planning again while p is being applied. It allows p's deletions and
// what the swept resources have spawned since inv was read.
func Continuing(p *Plan, inv *resource.Inventory) *Limit {
	limit := &Limit{approved: map[approval]bool{}, known: make(map[resource.ID]bool, len(inv.Resources))}
	for _, r := range inv.Resources {
		limit.known[r.ID] = true
	}
	for _, deletion := range p.Deletions {
		limit.approved[approval{deletion.ID, deletion.Identity, Delete}] = true
		limit.approved[approval{deletion.ID, deletion.Identity, Unmark}] = true // Should its cluster come alive.
		limit.approved[approval{id: deletion.ID, action: spawn}] = true
	}
	return limit
}

func (l *Limit) midRun() bool { return l != nil && l.known != nil }

func (l *Limit) allowsChange(r *resource.Resource, action Action) bool {
	return l == nil || l.approved[approval{r.ID, r.Identity, action}]
}

// controllerMade is what a cluster that is still running makes by itself.
const controllerMade = resource.Machine | resource.Volume | resource.Interface | resource.Balancer |
	resource.TargetGroup | resource.Group | resource.Template

func (d *decision) spawned(n *resource.Node) bool {
	limit := d.Policy.Limit
	if !limit.midRun() || limit.known[n.ID] {
		return false
	}
	if host := d.topology.Find(n.Host); host != nil && d.spawned(host) {
		return true
	}
	return d.Policy.AllowLive && n.Is(controllerMade) || n.Owner != nil && limit.approved[approval{id: n.Owner.ID, action: spawn}] ||
		limit.approved[approval{id: n.Parent, action: spawn}] || limit.approved[approval{id: n.Host, action: spawn}]
}

// holdToLimit keeps whatever the earlier plan did not take.
func (d *decision) holdToLimit() {
	limit := d.Policy.Limit
	if limit == nil {
		return
	}
	reason := NotPlanned
	if limit.midRun() {
		reason = Appeared
	}
	for _, n := range d.taken {
		// What AWS removes unasked needs no approval.
		if n.Follows() || n.State == resource.Going || n.Abandoned() {
			continue
		}
		if !limit.allowsChange(n.Resource, Delete) && !d.spawned(n) {
			d.keep(n, reason, "")
		}
		for _, e := range n.In {
			if mustRevoke(e.Node, n) && !limit.midRun() && !limit.allowsChange(e.Resource, Delete) {
				d.keep(n, reason, "the rule "+string(e.ID)+" names it")
			}
		}
	}
	d.spreadKeeping()
}
