package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// markOf returns when the node was marked. A mark that is unreadable, or older than the resource, as a
// copied tag is, counts as none.
func (d *decision) markOf(n *resource.Node) (time.Time, bool) {
	marked, err := time.Parse(time.RFC3339, n.Tags.Get(resource.MarkTag))
	const clockSkew = 5 * time.Minute
	return marked, err == nil && !marked.Before(n.Created.Add(-clockSkew)) && !marked.After(d.now.Add(clockSkew))
}

// markable reports whether the node's own mark counts toward its cluster's grace period.
func (d *decision) markable(n *resource.Node) bool {
	return n.Kind.Taggable && !n.Follows() && !n.Abandoned() && n.State != resource.Going
}

// markObjection keeps what has no room for a mark, and so can serve no grace period. The rest of its cluster can.
func (d *decision) markObjection(n *resource.Node) objection {
	if d.Policy.Orphans && d.Policy.Grace > 0 && d.markable(n) && !n.Tags.HasRoomFor(resource.MarkTag) {
		return objection{reason: Unmarkable}
	}
	return objection{}
}

// serveGrace is rule 11: it marks dead clusters, holds them back until they are due, and applies the caps.
func (d *decision) serveGrace() {
	if !d.Policy.Orphans {
		return
	}
	d.clearMarks()
	if d.Policy.Limit.midRun() {
		return
	}
	if d.Policy.Grace > 0 {
		d.holdUntilDue()
		d.spreadKeeping()
	}
	d.applyCaps()
	d.spreadKeeping()
}

func (d *decision) holdUntilDue() {
	// Marks are in whole seconds, and rounding up never shortens the period.
	start := d.now.Add(time.Second - 1).Truncate(time.Second)
	began, restarted := map[string]time.Time{}, map[string]bool{}
	var doomed []*resource.Node
	for _, n := range d.taken {
		if !d.goes(n) {
			continue
		}
		doomed = append(doomed, n)
		marked, ok := d.markOf(n)
		if !d.markable(n) {
			continue
		}
		for _, name := range d.fate(n).subject.Clusters {
			if !ok {
				restarted[name] = true
			} else if marked.After(began[name]) {
				began[name] = marked
			}
		}
	}
	for _, n := range d.taken { // What can carry no mark shows that it is new by its age.
		kept := d.fate(n).kept
		unmarked := kept == nil && !n.Kind.Taggable && !n.Follows() || kept != nil && kept.Reason == Unmarkable
		for _, name := range d.fate(n).subject.Clusters {
			if unmarked && n.Created.After(began[name]) {
				restarted[name] = true
			}
		}
	}
	for _, n := range doomed {
		names := d.fate(n).subject.Clusters
		if d.markable(n) && slices.ContainsFunc(names, func(name string) bool { return restarted[name] }) {
			d.change(n, Mark, names, resource.Tag{Key: resource.MarkTag, Value: stamp(start)})
		}
		for _, name := range names {
			since, ok := began[name]
			if restarted[name] || !ok {
				since = start
			}
			if due := since.Add(time.Duration(d.Policy.Grace)); d.now.Before(due) {
				if !n.Follows() {
					d.keep(n, InGrace, stamp(due))
				}
				c := d.cluster(n.Region, name)
				c.Standing, c.Due = Waiting, due
			}
		}
	}
}

// clearMarks takes the mark off whatever no longer goes, so that its period starts again if it ever does.
// A failed read is no reason to, and in mid-run the only reason is a cluster that has come alive.
func (d *decision) clearMarks() {
	for _, n := range d.topology.Nodes {
		if !n.Tags.Has(resource.MarkTag) || d.goes(n) || !n.Kind.Taggable || !d.inv.Sweeps(n.Region) {
			continue
		}
		if _, protected := d.Policy.Protecting(n.Tags); protected {
			continue
		}
		if kept := d.fate(d.reasonFor(n)).kept; kept != nil && (kept.Reason == Unread || kept.Reason == UsedSinceMarked) {
			continue
		}
		var names []string
		alive := false
		asked, unjudged := len(d.Policy.Clusters) == 0 || d.isTaken(n), !d.claimed(n) && d.inv.GapFor(n.Resource) != nil
		for _, claim := range d.census.Claims(n) {
			if c := d.cluster(n.Region, claim.Cluster); c != nil && claim.Stance == cluster.Owns {
				names, asked, unjudged = append(names, c.Name), true, unjudged || c.Standing == Unjudged
				alive = alive || c.Standing == Alive
			}
		}
		if asked && !unjudged && (alive || !d.Policy.Limit.midRun()) {
			d.change(n, Unmark, names, resource.Tag{Key: resource.MarkTag, Value: n.Tags.Get(resource.MarkTag)})
		}
	}
}

func (d *decision) applyCaps() {
	var due []*resource.Node
	clusters := map[cluster.Key]bool{}
	for _, n := range d.taken {
		if s := d.fate(n).subject; d.goes(n) && s.Basis != Leaving && !n.Follows() {
			due = append(due, n)
			for _, name := range s.Clusters {
				if !n.Kind.Global {
					clusters[cluster.Key{Region: n.Region, Name: name}] = true
				}
			}
		}
	}
	var over string
	switch {
	case len(clusters) > d.Policy.MaxClusters:
		over = fmt.Sprintf("%d clusters are due, and maxClusters is %d", len(clusters), d.Policy.MaxClusters)
	case len(due) > d.Policy.MaxResources:
		over = fmt.Sprintf("%d resources are due, and maxResources is %d", len(due), d.Policy.MaxResources)
	default:
		return
	}
	for _, n := range due {
		d.keep(n, OverCap, over)
		for _, name := range d.fate(n).subject.Clusters {
			d.cluster(n.Region, name).Standing = Capped
		}
	}
}
