package lambda

import (
	"cmp"
	"maps"
	"slices"

	"github.com/clustersweep/clustersweep/sweep/report"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// account is what a run found and did in one account. In report mode, Deleted and Changed are what would be.
type account struct {
	ID       string           `json:"account"`
	Clusters []report.Cluster `json:"clusters,omitempty"`
	Deleted  []report.Item    `json:"deleted,omitempty"`
	Changed  []report.Item    `json:"changed,omitempty"`
	Kept     []report.Item    `json:"kept,omitempty"`
	Pending  []report.Item    `json:"pending,omitempty"`
	Blockers []report.Blocker `json:"blockers,omitempty"`
	Errors   []report.Problem `json:"errors,omitempty"`

	// awaited are the jobs that have yet to give a last result, by region. The account's own has none.
	awaited map[string]bool
}

// merge adds up the parts, which are in order of time within each account.
func merge(r *run, parts []part) []*account {
	accounts, byID := make([]*account, len(r.Accounts)), map[string]*account{}
	for i, id := range r.Accounts {
		accounts[i] = &account{ID: id, awaited: map[string]bool{"": true}}
		byID[id] = accounts[i]
	}
	for _, p := range parts {
		a := byID[p.Job.Account]
		a.awaited[p.Job.Region] = p.Again
		for _, region := range p.HandedOut {
			a.awaited[region] = true
		}
		// If the stack went back to report mode in mid-run, what would be done must not pass for done.
		if p.Result.DryRun && r.Mode == deleteMode {
			p.Result.Pending, p.Result.Deleted, p.Result.Changed = append(p.Result.Pending, p.Result.Deleted...), nil, nil
		}
		a.add(p.Result)
	}
	for _, a := range accounts {
		a.settle()
	}
	return accounts
}

// add gathers what was done. What remains is as the latest look at each region found it.
func (a *account) add(d *report.Document) {
	a.Deleted, a.Changed, a.Errors = append(a.Deleted, d.Deleted...), append(a.Changed, d.Changed...), append(a.Errors, d.Errors...)
	if len(d.Regions) == 0 { // It failed before it had read anything.
		return
	}
	reread := func(region string) bool { return region == resource.Global || slices.Contains(d.Regions, region) }
	itemReread := func(item report.Item) bool { return reread(item.Region) }
	a.Kept = append(slices.DeleteFunc(a.Kept, itemReread), d.Kept...)
	a.Pending = append(slices.DeleteFunc(a.Pending, itemReread), d.Pending...)
	a.Clusters = append(slices.DeleteFunc(a.Clusters, func(c report.Cluster) bool { return reread(c.Region) }), d.Clusters...)
	a.Blockers = append(slices.DeleteFunc(a.Blockers, func(b report.Blocker) bool { return reread(b.Region) }), d.Blockers...)
}

// settle leaves each thing once, since every region's job sees the global resources.
func (a *account) settle() {
	itemID := func(item report.Item) resource.ID { return item.ID }
	gone := map[resource.ID]bool{}
	a.Deleted = unseen(a.Deleted, gone, itemID)
	listed := maps.Clone(gone)
	a.Pending = unseen(a.Pending, listed, itemID)
	a.Kept = unseen(a.Kept, listed, itemID)
	a.Changed = unseen(a.Changed, map[resource.ID]bool{}, itemID)
	a.Blockers = slices.DeleteFunc(a.Blockers, func(b report.Blocker) bool {
		return !slices.ContainsFunc(b.Keeps, func(id resource.ID) bool { return !gone[id] })
	})
	a.Errors = unseen(a.Errors, map[string]bool{}, func(p report.Problem) string { return p.Message })
	for _, region := range slices.Sorted(maps.Keys(a.awaited)) {
		if a.awaited[region] {
			a.Errors = append(a.Errors, report.Problem{
				Message: "the function gave no last result for " + cmp.Or(region, "the account") + "; the state machine's map run says why",
			})
		}
	}
}

// unseen keeps the first of each key that is not yet in seen, and adds it there.
func unseen[T any, K comparable](list []T, seen map[K]bool, key func(T) K) []T {
	return slices.DeleteFunc(list, func(item T) bool {
		was := seen[key(item)]
		seen[key(item)] = true
		return was
	})
}

func (a *account) isEmpty() bool {
	return len(a.Clusters)+len(a.Deleted)+len(a.Changed)+len(a.Kept)+len(a.Pending)+len(a.Errors) == 0
}
