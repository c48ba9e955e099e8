package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/price"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// OfOutcome reports a sweep, or a dry run of one.
func OfOutcome(command string, o *sweep.Outcome) *Document {
	d := New(command, o.Plan.Account, o.Plan.Regions, o.Status())
	d.DryRun, d.Seconds, d.PriceBasis = !o.Applied, cents(o.Took.Seconds()), price.Basis
	d.Deleted, d.Pending = deletions(o.Deleted, o), deletions(o.Pending, o)
	d.Cost = CostOf(d.Deleted)
	for _, c := range o.Changed {
		item := ItemOf(c.Resource, c.Clusters)
		item.Reason, item.Why = string(c.Action), changeWords(c)
		d.Changed = append(d.Changed, item)
	}
	for _, k := range o.Kept {
		item := ItemOf(k.Resource, k.Clusters)
		item.Reason, item.Blocks, item.Chain = string(k.Reason), k.Blocks, refs(k.Chain)
		item.Why, item.Next = stays(k)
		d.Kept = append(d.Kept, item)
	}
	d.Blockers, d.Edges = blockers(o.Kept), edges(o)
	d.addClusters(o)
	d.Errors = Problems(o.Gaps)
	for _, f := range o.Failed {
		problem := Problem{Message: f.Err.Error()}
		if f.Resource != nil {
			problem.Resource, problem.Message = f.Resource.ID, fmt.Sprintf("cannot %s %s: %v", f.Action, describe(f.Resource), f.Err)
		}
		d.Errors = append(d.Errors, problem)
	}
	d.addNotes(o)
	d.Summary = d.sweepSummary(o)
	return d
}

// AddDropped adds the steps of a saved plan that were not taken.
func (d *Document) AddDropped(steps []plan.SavedStep) {
	kept := map[resource.ID]string{}
	for _, item := range d.Kept {
		kept[item.ID] = item.Why
	}
	for _, s := range steps {
		named := resource.Resource{ID: s.ID, Name: s.Name}
		d.Dropped = append(d.Dropped, Item{
			Ref:      Ref{ID: s.ID, Kind: s.Kind, Label: s.Kind, Short: named.Short(), Name: s.Name, Region: s.Region},
			Clusters: s.Clusters, Reason: string(s.Action), Why: cmp.Or(kept[s.ID], "it is gone, or the step is no longer justified"),
		})
	}
}

func refs(resources []*resource.Resource) []Ref {
	var found []Ref
	for _, r := range resources {
		found = append(found, RefOf(r))
	}
	return found
}

func deletions(list []*plan.Deletion, o *sweep.Outcome) []Item {
	var items []Item
	for _, d := range list {
		item := ItemOf(d.Resource, d.Clusters)
		item.Reason, item.Why, item.Implicit = string(d.Basis), whose(d.Subject), d.Implicit && d.Basis == plan.PartOf
		item.SnapshotFirst, item.Snapshot = d.Snapshot, o.Snapshots[d.ID]
		items = append(items, item)
	}
	return items
}

func (d *Document) addClusters(o *sweep.Outcome) {
	costs := map[cluster.Key]*Cost{}
	for _, item := range d.Deleted {
		if len(item.Clusters) > 0 {
			key := cluster.Key{Region: item.Region, Name: item.Clusters[0]}
			costs[key] = cmp.Or(costs[key], &Cost{})
			costs[key].add(item)
		}
	}
	regional := map[string]bool{}
	for _, c := range o.Clusters {
		regional[c.Name] = regional[c.Name] || c.Region != resource.Global
	}
	for _, c := range o.Clusters {
		// Its global resources say for themselves why they stay.
		if c.Region != resource.Global || !regional[c.Name] {
			d.Clusters = append(d.Clusters, Cluster{
				Name: c.Name, Region: c.Region, Verdict: string(c.Verdict.Status()), Evidence: Evidence(c.Verdict),
				Standing: string(c.Standing), Due: c.Due, Cost: costs[c.Key],
			})
		}
	}
}

func (d *Document) addNotes(o *sweep.Outcome) {
	for _, name := range o.Unmatched {
		if len(o.Gaps) > 0 {
			break // What was not read may have had the name.
		}
		note := fmt.Sprintf("Nothing in %s has the tags of a cluster named %q.", some(d.Regions), name)
		if near := nearNames(name, o.Plan.Names); len(near) > 0 {
			note += " Similar names: " + some(near) + "."
		}
		if len(d.Regions) == 1 {
			note += " To look in every region, add --all-regions."
		}
		d.Notes = append(d.Notes, note)
	}
	for _, typed := range o.Plan.Unfound {
		d.Notes = append(d.Notes, fmt.Sprintf("--include %q does not name exactly one resource, so it adds nothing.", typed))
	}
	for _, c := range o.Clusters {
		if c.Standing == plan.Alive && c.Region != resource.Global && !o.Plan.Policy.Orphans {
			d.Notes = append(d.Notes, fmt.Sprintf("To take %s down on purpose, run `%s` and then its installer's own delete, or %s.",
				c.Name, Command("teardown", "--cluster", c.Name), sweepCommand(c.Region, []string{c.Name}, "--allow-live")))
		}
	}
	if slices.ContainsFunc(d.Deleted, func(item Item) bool { return item.Snapshot != "" }) {
		d.Notes = append(d.Notes, "To bring a volume back from its snapshot, run `"+Command("restore", "ID")+"`.")
	}
}

func nearNames(name string, names []string) []string {
	lower := strings.ToLower(name)
	distance := func(other string) int { return levenshtein.ComputeDistance(lower, strings.ToLower(other)) }
	near := slices.DeleteFunc(slices.Clone(names), func(other string) bool {
		return other == name || distance(other) > max(1, len(name)/4) && !strings.Contains(strings.ToLower(other), lower)
	})
	slices.SortStableFunc(near, func(a, b string) int { return distance(a) - distance(b) })
	return near
}

// Explicit returns the items but for those that AWS removes with something else.
func Explicit(items []Item) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return item.Implicit })
}

func (d *Document) sweepSummary(o *sweep.Outcome) string {
	deleted, blocked := len(Explicit(d.Deleted)), 0
	for _, item := range d.Kept {
		if item.Blocks {
			blocked++
		}
	}
	var text string
	switch {
	case len(d.Deleted)+len(d.Changed)+len(d.Kept)+len(d.Pending) == 0 && o.Status() == sweep.Done:
		return "Nothing to sweep."
	case len(d.Deleted)+len(d.Changed)+len(d.Kept)+len(d.Pending) == 0:
		return "Nothing was changed."
	case d.DryRun:
		text = fmt.Sprintf("Plan: %d to delete, %d to change, %d to keep", deleted, len(d.Changed), len(d.Kept)-blocked)
	default:
		text = fmt.Sprintf("In %s: %d deleted, %d changed, %d kept", Span(o.Took), deleted, len(d.Changed), len(d.Kept)-blocked)
	}
	if blocked > 0 {
		text += fmt.Sprintf(", %d blocked", blocked)
	}
	if len(d.Pending) > 0 {
		text += fmt.Sprintf(", %d pending", len(d.Pending))
	}
	text += "."
	if !d.Cost.isZero() {
		text += " That saves " + d.Cost.String() + "."
	}
	switch {
	case errors.Is(o.Stopped, context.DeadlineExceeded):
		text += " Time ran out; run it again to go on."
	case o.Stopped != nil:
		text += " It was interrupted; run it again to go on."
	case len(d.Pending) > 0:
		text += " Run it again to go on."
	}
	return text
}
