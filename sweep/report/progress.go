package report

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"charm.land/lipgloss/v2"

	"github.com/clustersweep/clustersweep/sweep/apply"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Progress puts a running sweep into words. It is not safe for concurrent use.
type Progress struct {
	began   time.Time
	rounds  int
	plan    *plan.Plan
	running map[*plan.Step]time.Time
	ended   map[*plan.Step]bool
}

// NewProgress starts the clock.
func NewProgress() *Progress { return &Progress{began: time.Now()} }

// Observe takes an event in, and returns its line, if it deserves one.
func (p *Progress) Observe(e apply.Event) (string, lipgloss.Style) {
	verb, style, remark := "", Plain, ""
	switch e.Phase {
	case apply.Planned:
		p.plan, p.running, p.ended = e.Plan, map[*plan.Step]time.Time{}, map[*plan.Step]bool{}
		if p.rounds++; p.rounds == 1 {
			return "", Plain
		}
		return fmt.Sprintf("%7s  looked again: %s to go", Span(time.Since(p.began)), count(len(e.Plan.Deletions), "resource")), Faint
	case apply.Started:
		p.running[e.Step] = time.Now()
		verb, style = map[plan.Action]string{plan.Await: "waiting for", plan.Release: "waiting for", plan.Snapshot: "snapshotting"}[e.Step.Action], Faint
	case apply.Retrying:
		verb, style, remark = "retrying", Yellow, ": "+e.Err.Error()
	case apply.Failed:
		verb, style, remark = "cannot "+string(e.Step.Action), Red, ": "+e.Err.Error()
		if errors.Is(e.Err, resource.ErrBusy) {
			verb, style = "setting aside", Yellow
		}
	case apply.Done:
		verb = doneVerb(e.Step)
		if e.Snapshot != "" {
			remark = " as " + string(e.Snapshot)
		}
		if e.Took > 3*time.Second {
			remark += ", after " + Span(e.Took)
		}
	}
	if e.Phase == apply.Done || e.Phase == apply.Failed {
		delete(p.running, e.Step)
		p.ended[e.Step] = true
	}
	if verb == "" {
		return "", Plain
	}
	return fmt.Sprintf("%7s  %s %s %s%s", Span(time.Since(p.began)), verb, e.Step.Resource.Kind.Label, RefOf(e.Step.Resource), remark), style
}

func doneVerb(s *plan.Step) string {
	switch {
	case s.Action == plan.Delete && s.Resource.Is(resource.Rule):
		return "revoked"
	case s.Action == plan.Delete && s.Resource.Kind.Slow:
		return "deleting"
	}
	return map[plan.Action]string{
		plan.Delete: "deleted", plan.Await: "deleted", plan.Release: "freed", plan.Snapshot: "snapshotted", plan.Preserve: "preserved",
		plan.Mark: "marked", plan.MarkInUse: "marked as in use", plan.Unmark: "unmarked", plan.Unshare: "untagged",
	}[s.Action]
}

// StatusIndent begins each line of the status but the first.
const StatusIndent = "         "

// statusLines is how many kinds of step under way the status lists.
const statusLines = 6

// Status says how far the sweep is, what it is waiting for and since when, and what is next.
func (p *Progress) Status() []string {
	if p.plan == nil {
		return []string{"starting"}
	}
	var next []Item
	total := 0
	for _, s := range p.plan.Steps.Nodes() {
		if s.Action == plan.Join {
			continue
		}
		total++
		if _, running := p.running[s]; s.Action == plan.Delete && !running && !p.ended[s] {
			next = append(next, Item{Ref: Ref{Label: s.Resource.Kind.Label}})
		}
	}
	lines := []string{fmt.Sprintf("%7s  %d of %d steps done", Span(time.Since(p.began)), len(p.ended), total)}
	if len(p.running) == 0 {
		return append(lines, StatusIndent+"looking at the account again")
	}
	for _, line := range p.underWay() {
		lines = append(lines, StatusIndent+line)
	}
	if slices.Reverse(next); len(next) > 0 {
		lines = append(lines, StatusIndent+"next: "+Tally(next))
	}
	return lines
}

func (p *Progress) underWay() []string {
	type activity struct {
		action plan.Action
		kind   *resource.Kind
	}
	groups := map[activity][]*plan.Step{}
	oldestFirst := func(a, b *plan.Step) int {
		return cmp.Or(p.running[a].Compare(p.running[b]), cmp.Compare(a.Resource.ID, b.Resource.ID))
	}
	for s := range p.running {
		key := activity{s.Action, s.Resource.Kind}
		groups[key] = append(groups[key], s)
	}
	sorted := slices.SortedFunc(maps.Values(groups), func(a, b []*plan.Step) int {
		return oldestFirst(slices.MinFunc(a, oldestFirst), slices.MinFunc(b, oldestFirst))
	})
	var lines []string
	for _, steps := range sorted[:min(len(sorted), statusLines)] {
		oldest := slices.MinFunc(steps, oldestFirst)
		what := oldest.Resource.Kind.Label + " " + oldest.Resource.Short()
		if len(steps) > 1 {
			what = count(len(steps), oldest.Resource.Kind.Label)
		}
		doing := cmp.Or(map[plan.Action]string{
			plan.Await: "waiting for AWS to finish deleting", plan.Release: "waiting for AWS to free", plan.Snapshot: "snapshotting", plan.Delete: "deleting",
		}[oldest.Action], "changing")
		lines = append(lines, fmt.Sprintf("%s %s, for %s", doing, what, time.Since(p.running[oldest]).Round(time.Second)))
	}
	return lines
}
