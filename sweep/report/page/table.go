package page

import (
	"slices"
	"strings"

	"github.com/clustersweep/clustersweep/sweep/report"
)

// table is every resource of the document, and the choices that filter them.
type table struct {
	Rows            []row
	Kinds, Clusters []string
}

type row struct {
	report.Item
	Section string
	Fate    report.Fate
}

func tableOf(d *report.Document) table {
	var t table
	for _, b := range d.Blockers {
		// One that is not the cluster's is in no list, and its price is no part of any sum.
		if !slices.ContainsFunc(d.Kept, func(item report.Item) bool { return item.ID == b.ID }) {
			t.Rows = append(t.Rows, row{report.Item{Ref: b.Ref, Why: b.Chain, MonthlyUSD: new(0.0)}, "Blocker", report.Blocks})
		}
	}
	for _, s := range d.Sections() {
		for _, item := range s.Items {
			t.Rows = append(t.Rows, row{item, s.Title, s.Fate})
		}
	}
	for _, r := range t.Rows {
		t.Kinds, t.Clusters = append(t.Kinds, r.Label), append(t.Clusters, r.Clusters...)
	}
	slices.SortFunc(t.Kinds, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	slices.Sort(t.Clusters)
	t.Kinds, t.Clusters = slices.Compact(t.Kinds), slices.Compact(t.Clusters)
	return t
}

// Has reports whether any row is of the cluster.
func (t table) Has(cluster string) bool {
	_, found := slices.BinarySearch(t.Clusters, cluster)
	return found
}

// Sections returns the rows' sections, in order.
func (t table) Sections() []string {
	titles := make([]string, len(t.Rows))
	for i, r := range t.Rows {
		titles[i] = r.Section
	}
	return slices.Compact(titles)
}
