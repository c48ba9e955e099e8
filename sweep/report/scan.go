package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/backup"
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/price"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// OfScan reports a scan. Dead clusters come first, the dearest at the top.
func OfScan(roll *cluster.Roll) *Document {
	d := New("scan", roll.Account, roll.Regions, sweep.Done)
	d.Errors, d.PriceBasis, d.Cost = Problems(roll.Gaps), price.Basis, &Cost{}
	if len(d.Errors) > 0 {
		d.SetStatus(sweep.Failed)
	}
	dead, leftovers := 0, 0
	for _, e := range roll.Clusters {
		c := Cluster{
			Name: e.Name, Region: e.Region, Installer: e.Installer, Verdict: string(e.Verdict.Status()), Evidence: Evidence(e.Verdict),
			Since: e.Since, Resources: len(e.Resources), Leftovers: items(e.Leftovers, e.Name), Earlier: items(e.Earlier, e.Name),
		}
		if e.Region == resource.Global && e.Verdict.Status() == cluster.Dead {
			// Only a sweep reads the regions that the scan was not asked about.
			c.Evidence = "only global resources have its name, and it is not in " + some(roll.Regions)
		}
		if len(c.Leftovers) > 0 {
			c.Cost, dead, leftovers = CostOf(c.Leftovers), dead+1, leftovers+len(c.Leftovers)
		}
		for _, item := range c.Leftovers {
			d.Cost.add(item)
		}
		d.Clusters = append(d.Clusters, c)
	}
	slices.SortStableFunc(d.Clusters, func(a, b Cluster) int {
		return cmp.Or(cmp.Compare(min(len(b.Leftovers), 1), min(len(a.Leftovers), 1)), cmp.Compare(cmp.Or(b.Cost, &Cost{}).MonthlyUSD, cmp.Or(a.Cost, &Cost{}).MonthlyUSD))
	})
	d.Nameless, d.Snapshots = items(roll.Nameless), items(roll.Backups)
	for i, r := range roll.Backups {
		if record, err := backup.Read(r.Tags); err == nil {
			d.Snapshots[i].Clusters = record.Clusters
		}
	}
	d.Summary = "No dead cluster has left anything."
	if len(d.Errors) > 0 {
		d.Summary = "No leftovers were found in what could be read."
	}
	if dead > 0 {
		d.Summary = fmt.Sprintf("%s left %s", count(dead, "dead cluster"), count(leftovers, "resource"))
		if !d.Cost.isZero() {
			d.Summary += ", which cost " + d.Cost.String()
		}
		d.Summary += "."
		first := d.Clusters[0]
		d.Notes = append(d.Notes, "To see what a sweep would do, run "+sweepCommand(first.Region, []string{first.Name})+".")
	}
	return d
}

// HasLeftovers reports whether a scan found anything of a dead cluster's.
func (d *Document) HasLeftovers() bool {
	return slices.ContainsFunc(d.Clusters, func(c Cluster) bool { return len(c.Leftovers) > 0 })
}

func items(resources []*resource.Resource, clusters ...string) []Item {
	var found []Item
	for _, r := range resources {
		found = append(found, ItemOf(r, clusters))
	}
	return found
}
