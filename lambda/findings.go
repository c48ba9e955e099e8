package lambda

import (
	"slices"
	"time"

	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/report"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// findings are a run's results as its message and metrics count them.
type findings struct {
	waiting, deleted, pending, blocked, kept, marked, retagged lots
	blockers                                                   []located[report.Blocker]
	problems                                                   []located[report.Problem]
}

type located[T any] struct {
	account string
	thing   T
}

// lot is resources of one cluster and place that fare alike.
type lot struct {
	account, region, cluster, why string
	due                           time.Time
	items                         []report.Item
}

type lots []*lot

func (l *lots) add(a *account, item report.Item, why string) *lot {
	cluster := ""
	if len(item.Clusters) > 0 {
		cluster = item.Clusters[0]
	}
	for _, found := range slices.Backward(*l) {
		if found.account != a.ID {
			break
		}
		if found.region == item.Region && found.cluster == cluster && found.why == why {
			found.items = append(found.items, item)
			return found
		}
	}
	made := &lot{account: a.ID, region: item.Region, cluster: cluster, why: why, items: []report.Item{item}}
	*l = append(*l, made)
	return made
}

func (l lots) items() (items []report.Item) {
	for _, each := range l {
		items = append(items, each.items...)
	}
	return items
}

// count leaves out what AWS removes with something else.
func (l lots) count() int { return len(report.Explicit(l.items())) }

func findingsOf(accounts []*account) *findings {
	f := &findings{}
	for _, a := range accounts {
		f.addKept(a)
		for _, item := range a.Deleted {
			f.deleted.add(a, item, "")
		}
		for _, item := range a.Pending {
			f.pending.add(a, item, "")
		}
		for _, item := range a.Changed {
			if item.Reason == string(plan.Mark) {
				f.marked.add(a, item, "")
			} else {
				f.retagged.add(a, item, item.Why)
			}
		}
		for _, b := range a.Blockers {
			f.blockers = append(f.blockers, located[report.Blocker]{a.ID, b})
		}
		for _, p := range a.Errors {
			f.problems = append(f.problems, located[report.Problem]{a.ID, p})
		}
	}
	return f
}

func (f *findings) addKept(a *account) {
	reasons := map[resource.ID]plan.Reason{}
	for _, item := range a.Kept {
		reasons[item.ID] = plan.Reason(item.Reason)
	}
	for _, item := range a.Kept {
		cause := item.ID
		if len(item.Chain) > 0 {
			cause = item.Chain[len(item.Chain)-1].ID
		}
		switch {
		case item.Blocks:
			f.blocked.add(a, item, "")
		case reasons[cause] == plan.InGrace:
			waiting := f.waiting.add(a, item, "")
			waiting.due = a.due(waiting)
		case reasons[cause] != plan.KeepTag: // The user has dealt with those.
			if len(item.Chain) > 0 {
				item.Why = "needed by something that stays"
			}
			f.kept.add(a, item, item.Why)
		}
	}
}

// due is the earliest that any of the lot can go. A global resource has its cluster's date from any region.
func (a *account) due(l *lot) (due time.Time) {
	for _, c := range a.Clusters {
		if c.Name == l.cluster && (c.Region == l.region || l.region == resource.Global) && !c.Due.IsZero() && (due.IsZero() || c.Due.Before(due)) {
			due = c.Due
		}
	}
	return due
}

// isNews reports whether the run is worth a message. What the rules keep for good is news only in report
// mode, or it would be sent every day for ever.
func (f *findings) isNews(m mode) bool {
	return len(f.waiting)+len(f.deleted)+len(f.pending)+len(f.blocked)+len(f.marked)+len(f.retagged)+len(f.problems) > 0 ||
		m == reportMode && len(f.kept) > 0
}
