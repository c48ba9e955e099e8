package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/dustin/go-humanize"

	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Text writes the document for a person to read. It leaves out the errors, which belong on stderr.
func (d *Document) Text(to io.Writer, options TextOptions) error {
	if d.Restored != nil { // All of it is YAML, so that it can be piped to kubectl.
		_, err := fmt.Fprintf(to, "# %s\n%s", Clean(d.Summary), d.Restored.PersistentVolume)
		return err
	}
	p := &Printer{TextOptions: options}
	if d.Account != "" {
		p.Line(0, Faint, "Account %s, %s", d.Account, some(d.Regions))
		p.Gap()
	}
	for _, phase := range d.Phases {
		phase.text(p, d.DryRun)
		p.Gap()
	}
	if d.Command == "scan" {
		d.scanText(p)
	} else {
		d.sweepText(p)
	}
	if d.Checkup != nil {
		d.Checkup.text(p)
	}
	for _, e := range d.Explanations {
		e.text(p)
	}
	p.Gap()
	if d.Summary != "" {
		p.Line(0, Bold, "%s", d.Summary)
	}
	for _, note := range d.Notes {
		p.Line(0, Plain, "%s", note)
	}
	if !d.Cost.isZero() {
		p.Line(0, Faint, "%s", d.PriceBasis)
	}
	return p.Print(to)
}

func (d *Document) sweepText(p *Printer) {
	var alive []string
	for _, c := range d.Clusters {
		if c.Standing == string(plan.Alive) && d.Status != "refused" {
			alive = append(alive, c.Name)
		} else {
			c.headline(p, len(d.Regions) > 1)
		}
	}
	if len(alive) > 0 {
		p.Line(0, Faint, "Live or parked, and left alone: %s.", some(alive))
	}
	tense := map[bool][2]string{true: {"To delete", "To change"}, false: {"Deleted", "Changed"}}[d.DryRun]
	deleted := Explicit(d.Deleted)
	if d.DryRun || p.Detail {
		d.list(p, tense[0], "-", Red, deleted)
	} else if len(deleted) > 0 { // Each was shown as it went.
		p.Heading("%s (%d):", tense[0], len(deleted))
		p.Line(2, Plain, "%s", Tally(deleted))
		d.list(p, "Snapshotted first", "+", Green, slices.DeleteFunc(slices.Clone(deleted), func(item Item) bool { return item.Snapshot == "" }))
	}
	if implicit := slices.DeleteFunc(slices.Clone(d.Deleted), func(item Item) bool { return !item.Implicit }); len(implicit) > 0 && p.Detail {
		d.list(p, "AWS removes with them", "-", Red, implicit)
	} else if len(implicit) > 0 && d.DryRun {
		p.Line(2, Faint, "AWS removes with them: %s.", Tally(implicit))
	}
	d.list(p, tense[1], "~", Yellow, d.Changed)
	d.list(p, "Dropped from the saved plan", "×", Faint, d.Dropped)
	changed := map[resource.ID]bool{}
	for _, item := range d.Changed {
		changed[item.ID] = true
	}
	// That a shared resource stays goes without saying, once its change is listed.
	kept := slices.DeleteFunc(slices.Clone(d.Kept), func(item Item) bool {
		return item.Blocks || item.Reason == string(plan.Shared) && changed[item.ID]
	})
	d.list(p, "Kept", "=", Green, kept)
	printNext(p, kept)
	d.list(p, "Pending", "…", Yellow, d.Pending)
	d.list(p, "Blocked", "!", Yellow, slices.DeleteFunc(slices.Clone(d.Kept), func(item Item) bool { return !item.Blocks }))
	if len(d.Blockers) > 0 {
		p.Heading("What blocks it:")
	}
	for _, b := range shorten(p, d.Blockers) {
		p.Line(2, Yellow, "%s", b.Chain)
		p.Line(4, Plain, "%s", b.Next)
	}
}

func (c Cluster) headline(p *Printer, showRegion bool) {
	name := c.Name
	if showRegion {
		name += " (" + c.Region + ")"
	}
	switch standing := plan.Standing(c.Standing); {
	case standing == plan.Excluded:
		p.Line(0, Yellow, "%s is protected by the policy, and is left alone.", name)
	case standing == plan.Alive:
		p.Line(0, Red, "Refused: %s is %s: %s.", name, c.Verdict, c.Evidence)
	case standing == plan.Unjudged:
		p.Line(0, Yellow, "%s cannot be judged, and is left alone: %s.", name, c.Evidence)
	case standing == plan.Waiting:
		p.Line(0, Plain, "%s is dead, and is due to be swept at %s.", name, c.Due.UTC().Format(time.RFC3339))
	case c.Verdict != "dead":
		p.Line(0, Yellow, "%s is %s, and is swept all the same: %s.", name, c.Verdict, c.Evidence)
	default:
		p.Line(0, Plain, "%s is dead: %s.", name, c.Evidence)
	}
}

func (d *Document) scanText(p *Printer) {
	rows := []Row{{Faint, []string{"VERDICT", "CLUSTER", "REGION", "INSTALLER", "LEFTOVERS", "AGE", "A MONTH", "EVIDENCE"}}}
	var earlier []Item
	for _, c := range d.Clusters {
		style, age, cost := map[string]lipgloss.Style{"dead": Red, "live": Green, "parked": Yellow, "unknown": Yellow}[c.Verdict], "-", "-"
		if !c.Since.IsZero() {
			age = strings.TrimSpace(humanize.RelTime(c.Since, time.Now(), "", ""))
		}
		if c.Cost != nil {
			cost = "~" + dollars(c.Cost.MonthlyUSD) + map[bool]string{true: " + not known"}[c.Cost.Unpriced > 0]
		}
		rows = append(rows, Row{style, []string{c.Verdict, c.Name, c.Region, cmp.Or(c.Installer, "-"), strconv.Itoa(len(c.Leftovers)), age, cost, c.Evidence}})
		earlier = append(earlier, c.Earlier...)
	}
	if len(d.Clusters) == 0 {
		p.Line(0, Plain, "No tag names a cluster.")
	} else {
		p.Table(rows)
	}
	for _, c := range d.Clusters {
		if p.Detail {
			d.list(p, "Left by "+c.Name, "-", Red, c.Leftovers)
		} else if len(c.Leftovers) > 0 {
			p.Gap()
			p.Line(0, Plain, "%s left %s.", c.Name, Tally(c.Leftovers))
		}
	}
	d.list(p, "Looks like Kubernetes' but names no cluster", "?", Yellow, d.Nameless)
	d.list(p, "Idle and older than its live cluster; perhaps left by an earlier one of that name", "?", Yellow, earlier)
	if len(d.Snapshots) > 0 {
		d.list(p, "Snapshots that clustersweep took, costing at most "+strings.TrimPrefix(CostOf(d.Snapshots).String(), "about "), "+", Green, d.Snapshots)
	}
}

func (e Explanation) text(p *Printer) {
	if e.Resource == nil {
		p.Heading("%s: %s.", e.Asked, e.Verdict)
		return
	}
	p.Heading("%s %s: %s.", e.Resource.Label, e.Resource, e.Verdict)
	for _, chain := range shorten(p, e.Chains) {
		p.Line(2, Plain, "%s", chain.Text)
	}
	if len(e.Dependents) > 0 {
		names := make([]string, len(e.Dependents))
		for i, ref := range e.Dependents {
			names[i] = ref.Label + " " + ref.Short
		}
		p.Line(2, Yellow, "AWS would not stop for these, but they depend on it: %s.", some(names))
	}
	for _, next := range e.Next {
		p.Line(2, Green, "%s", next)
	}
}
