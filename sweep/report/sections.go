package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
)

// Section is one of a document's lists of resources, as the page and Markdown show it.
type Section struct {
	Title string
	Fate  Fate
	Items []Item
}

// Sections returns the lists that are not empty, the most pressing first.
func (d *Document) Sections() []Section {
	var blocked, kept, implicit, leftovers, earlier []Item
	for _, item := range d.Kept {
		if item.Blocks {
			blocked = append(blocked, item)
		} else {
			kept = append(kept, item)
		}
	}
	for _, item := range d.Deleted {
		if item.Implicit {
			implicit = append(implicit, item)
		}
	}
	for _, c := range d.ClustersByCost() {
		leftovers, earlier = append(leftovers, c.Leftovers...), append(earlier, c.Earlier...)
	}
	deleted, changed := "Deleted", "Changed"
	if d.DryRun {
		deleted, changed = "To delete", "To change"
	}
	var sections []Section
	for _, phase := range d.Phases {
		steps := slices.Clone(phase.Steps)
		for i, step := range steps {
			steps[i].Why = strings.TrimSuffix(step.Reason+": "+step.Why, ": ")
			steps[i].MonthlyUSD = new(0.0) // A step has no price to be missed.
		}
		sections = append(sections, Section{"Phase " + phase.Name, Goes, steps})
	}
	sections = append(sections, []Section{
		{"Blocked", Blocked, blocked},
		{"Pending", Blocked, d.Pending},
		{deleted, Goes, Explicit(d.Deleted)},
		{changed, Stays, d.Changed},
		{"Kept", Stays, kept},
		{"Dropped from the plan", Stays, d.Dropped},
		{"AWS removes with them", Goes, implicit},
		{"Left over", Goes, leftovers},
		{"Names no cluster", Blocked, d.Nameless},
		{"Older than its live cluster", Blocked, earlier},
		{"Our snapshots", Stays, d.Snapshots},
	}...)
	return slices.DeleteFunc(sections, func(s Section) bool { return len(s.Items) == 0 })
}

// Ending says in a few words how the command ended.
func (d *Document) Ending() string {
	switch status := sweep.Status(d.ExitCode); {
	case status == sweep.Left && d.Command == "scan":
		return "leftovers found"
	case status == sweep.Left:
		return "unfinished"
	case status == sweep.Done && d.DryRun:
		return "dry run"
	}
	return d.Status
}

// Advice is the notes, and what the user can do about the resources that stay without blocking, each said once.
func (d *Document) Advice() []string {
	advice, seen := slices.Clone(d.Notes), map[string]bool{"": true}
	for _, item := range d.Kept {
		if !item.Blocks && !seen[item.Next] {
			seen[item.Next], advice = true, append(advice, item.Next)
		}
	}
	return advice
}

// Details are the sentences under an explanation's verdict.
func (e Explanation) Details() []string {
	var sentences []string
	for _, chain := range e.Chains {
		sentences = append(sentences, chain.Text)
	}
	for _, ref := range e.Dependents {
		sentences = append(sentences, "The "+ref.Label+" "+ref.Short+" depends on it, though AWS would not stop for that.")
	}
	return append(sentences, e.Next...)
}

// ClustersByCost returns the clusters: the dead ones first, the dearest at the top.
func (d *Document) ClustersByCost() []Cluster {
	rank := func(c Cluster) int { return slices.Index([]string{"dead", "unknown", "parked", "live"}, c.Verdict) }
	return slices.SortedStableFunc(slices.Values(d.Clusters), func(a, b Cluster) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(cmp.Or(b.Cost, &Cost{}).MonthlyUSD, cmp.Or(a.Cost, &Cost{}).MonthlyUSD))
	})
}

// Treatment says what a sweep does about the cluster. It is empty for a scan.
func (c Cluster) Treatment() string {
	switch plan.Standing(c.Standing) {
	case plan.Alive, plan.Unjudged:
		return "left alone"
	case plan.Excluded:
		return "protected by the policy"
	case plan.Waiting:
		return "due " + c.Due.UTC().Format(time.DateTime) + " UTC"
	case plan.Capped:
		return "held back by a cap"
	case plan.Swept:
		return "in this sweep"
	}
	return c.Standing
}

// DryRunCommand is the command that shows what a sweep of the cluster would do.
func (c Cluster) DryRunCommand(more ...string) string {
	return sweepCommand(c.Region, []string{c.Name}, more...)
}

// Figure is the estimate for a table's cell: "$12.30", "$12.30 + not known", or nothing for no estimate.
func (c *Cost) Figure() string {
	switch {
	case c == nil:
		return ""
	case c.Unpriced == 0:
		return dollars(c.MonthlyUSD)
	case c.MonthlyUSD == 0:
		return "not known"
	}
	return dollars(c.MonthlyUSD) + " + not known"
}

// Figure is the item's price for a table's cell. It is empty for what costs nothing.
func (item Item) Figure() string {
	if cost := CostOf([]Item{item}); !cost.isZero() {
		return cost.Figure()
	}
	return ""
}

// Grounds says why the item is in its list, and what becomes of its data.
func (item Item) Grounds() string {
	switch {
	case item.Snapshot != "":
		return item.Why + "; saved as " + string(item.Snapshot)
	case item.SnapshotFirst:
		return item.Why + "; snapshot first"
	}
	return item.Why
}

// Phrase is a part of a sentence.
type Phrase struct {
	Text      string
	IsCommand bool
}

// suggestion follows the quoting of Command, within which a backtick does not end the command.
var suggestion = regexp.MustCompile("`(clustersweep (?:'[^']*'|\"'\"|[^'\"`])+)`")

// Phrases cleans a sentence, and splits it around the commands that it suggests.
func Phrases(sentence string) []Phrase {
	var phrases []Phrase
	sentence, done := Clean(sentence), 0
	for _, at := range suggestion.FindAllStringSubmatchIndex(sentence, -1) {
		phrases, done = append(phrases, Phrase{Text: sentence[done:at[0]]}, Phrase{sentence[at[2]:at[3]], true}), at[1]
	}
	return append(phrases, Phrase{Text: sentence[done:]})
}
