package report

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/clustersweep/clustersweep/sweep/plan"
)

// longList is the length above which a list is summed up by kind.
const longList = 100

// shorten returns the first of a long list, and says how many more there are.
func shorten[T any](p *Printer, list []T) []T {
	if p.Detail || len(list) <= longList {
		return list
	}
	p.Line(2, Faint, "The first %d of %d; --detail lists all.", longList, len(list))
	return list[:longList]
}

func printNext(p *Printer, items []Item) {
	var steps []string
	seen := map[string]bool{"": true}
	for _, item := range items {
		if !seen[item.Next] {
			seen[item.Next], steps = true, append(steps, item.Next)
		}
	}
	for _, next := range shorten(p, steps) {
		p.Line(2, Plain, "%s", next)
	}
}

func (d *Document) list(p *Printer, title, sign string, style lipgloss.Style, items []Item) {
	if len(items) == 0 {
		return
	}
	p.Heading("%s (%d):", title, len(items))
	if len(items) > longList && !p.Detail {
		for _, group := range groupBy(items, func(item Item) string { return item.Label }) {
			p.Line(2, style, "%s %s", sign, count(len(group), group[0].Label))
		}
		p.Line(2, Faint, "--detail lists each, with its reason.")
		return
	}
	row := func(item Item) Row {
		name := item.String()
		if slices.Contains(item.Clusters, item.Name) { // kops gives most things the cluster's name.
			name = item.Short
		}
		if len(d.Regions) > 1 {
			name += " in " + item.Region
		}
		return Row{style, []string{sign + " " + item.Label, name, item.remarks()}}
	}
	// A reason that many share is given once, above them.
	var rest []Row
	for _, group := range groupBy(items, func(item Item) string { return item.Why }) {
		why, shared := group[0].Why, len(group) > 3 && group[0].Why != "" && group[0].Snapshot == ""
		var rows []Row
		for _, item := range group {
			if shared {
				item.Why = ""
			}
			rows = append(rows, row(item))
		}
		if !shared {
			rest = append(rest, rows...)
			continue
		}
		p.Line(1, Faint, "%s:", why)
		p.Table(rows)
	}
	if len(rest) > 0 && len(rest) < len(items) {
		p.Line(1, Faint, "and:")
	}
	p.Table(rest)
}

func (item Item) remarks() string {
	remarks := []string{item.Why}
	switch {
	case item.Snapshot != "":
		remarks = []string{"as " + string(item.Snapshot)}
	case item.SnapshotFirst:
		remarks = append(remarks, "snapshot first")
	case item.Reason == string(plan.HoldsData) || item.Reason == string(plan.NeverDeleted) || item.Reason == "":
		if item.MonthlyUSD == nil {
			remarks = append(remarks, "cost not known")
		} else if *item.MonthlyUSD > 0 {
			remarks = append(remarks, "about "+dollars(*item.MonthlyUSD)+" a month")
		}
	}
	return strings.TrimPrefix(strings.Join(remarks, "; "), "; ")
}

func groupBy(items []Item, key func(Item) string) [][]Item {
	var groups [][]Item
	place := map[string]int{}
	for _, item := range items {
		i, ok := place[key(item)]
		if !ok {
			i, place[key(item)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
