package teardown

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clustersweep/clustersweep/infra/kube"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/report"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Result is a teardown's plan and, unless it was a dry run, how it ended.
type Result struct {
	kube.Options
	Account string
	Plan    *kube.Plan
	Outcome *kube.Outcome // nil for a dry run
	// Err is what Run returned, and Stopped the cause of its context's end, if that came first.
	Err, Stopped error
	Took         time.Duration
}

// Status sums the result up.
func (r *Result) Status() sweep.Status {
	switch {
	case len(r.Plan.Refusals) > 0 || errors.Is(r.Err, kube.ErrRefused):
		return sweep.Refused
	case r.Err != nil && r.Stopped == nil:
		return sweep.Failed
	case r.Outcome != nil && (len(r.Outcome.Left) > 0 || r.Stopped != nil):
		return sweep.Left
	}
	return sweep.Done
}

// Document reports the result. The sweep that follows under --all may be nil.
func (r *Result) Document(then *report.Document) *report.Document {
	d := then
	if d == nil {
		d = report.New("teardown", r.Account, []string{r.Region}, r.Status())
	}
	d.DryRun, d.Seconds = r.Outcome == nil, d.Seconds+r.Took.Round(10*time.Millisecond).Seconds()
	steps, kept, left := r.Plan.Steps, r.Plan.Kept, slices.Concat(r.Plan.Blocked, r.Plan.Warnings)
	if r.Outcome != nil {
		steps, left = r.Outcome.Done, r.Outcome.Left
	}
	if len(r.Plan.Refusals) > 0 {
		steps, kept, left = nil, nil, r.Plan.Refusals
	}
	if r.Outcome == nil { // The sweep was planned as if no teardown came before it.
		d.Deleted = slices.DeleteFunc(d.Deleted, func(item report.Item) bool {
			return slices.ContainsFunc(steps, func(step kube.Step) bool {
				return step.Ref == kube.Ref{Kind: item.Kind, Name: item.Short} && step.Action != kube.Freeze
			})
		})
	}
	for _, step := range steps {
		if len(d.Phases) == 0 || d.Phases[len(d.Phases)-1].Name != string(step.Phase) {
			d.Phases = append(d.Phases, report.Phase{Name: string(step.Phase)})
		}
		item := report.Item{Ref: r.ref(step.Ref), Reason: string(step.Action), Why: remark(step)}
		if step.Action == kube.Snapshot && r.Outcome != nil {
			item.Snapshot = resource.ID(step.Detail)
		}
		phase := &d.Phases[len(d.Phases)-1]
		phase.Steps = append(phase.Steps, item)
	}
	for _, item := range kept {
		if then == nil || item.Reason != kube.ControlPlane {
			why, _ := explain(item)
			d.Kept = append(d.Kept, report.Item{Ref: r.ref(item.Ref), Reason: string(item.Reason), Why: why})
		}
	}
	for _, item := range left {
		why, next := explain(item)
		ref := r.ref(item.Ref)
		d.Kept = append(d.Kept, report.Item{Ref: ref, Reason: string(item.Reason), Why: why, Next: next, Blocks: true})
		if next != "" && r.Stopped == nil {
			d.Blockers = append(d.Blockers, report.Blocker{Ref: ref, Chain: item.String() + ": " + why, Keeps: []resource.ID{ref.ID}, Next: next})
		}
	}
	if r.Status() == sweep.Failed {
		d.Errors = append(d.Errors, report.Problem{Message: r.Err.Error()})
	}
	d.Notes = append(r.notes(steps), d.Notes...)
	switch summary := r.summary(len(steps), len(kept), len(left)); {
	case then == nil:
		d.Summary = summary
	case r.Outcome == nil:
		d.Summary = fmt.Sprintf("%s Then a sweep: %d to delete.", summary, len(report.Explicit(d.Deleted)))
		d.Cost = report.CostOf(d.Deleted)
	default:
		d.Summary = summary + " Then a sweep. " + d.Summary
	}
	return d
}

func (r *Result) ref(ref kube.Ref) report.Ref {
	return report.Ref{ID: resource.ID(ref.Path()), Kind: ref.Kind, Label: ref.Kind, Short: ref.Path(), Region: r.Region}
}

func (r *Result) summary(steps, kept, left int) string {
	switch {
	case r.Status() == sweep.Refused:
		return "Refused: " + kube.ErrRefused.Error() + ". Nothing was changed."
	case steps+left == 0 && r.Status() == sweep.Done:
		return "Nothing to tear down."
	case r.Outcome == nil:
		return fmt.Sprintf("Teardown plan: %d to do, %d to keep, %d that may be left.", steps, kept, left)
	}
	text := fmt.Sprintf("Teardown in %s: %d done, %d kept, %d left.", report.Span(r.Took), steps, kept, left)
	if errors.Is(r.Stopped, context.DeadlineExceeded) {
		return text + " Time ran out; run it again to go on."
	} else if r.Stopped != nil {
		return text + " It was interrupted; run it again to go on."
	}
	return text
}

func (r *Result) notes(steps []kube.Step) []string {
	notes := []string{fmt.Sprintf("The API server at %s is %s's: %s.", r.Plan.Server, r.Cluster, r.Plan.Proof)}
	for _, name := range r.Plan.Missing {
		notes = append(notes, fmt.Sprintf("There is no namespace named %q.", name))
	}
	if r.Outcome == nil {
		return notes
	}
	for _, budget := range r.Outcome.Passed {
		notes = append(notes, fmt.Sprintf("%s could not be met within the run's --budget-wait of %s, and was passed. Its pods still had their grace period.", budget, r.BudgetWait))
	}
	if len(r.Outcome.Skipped) > 0 && r.Status() != sweep.Refused {
		var names []string
		for _, phase := range r.Outcome.Skipped {
			names = append(names, string(phase))
		}
		notes = append(notes, "These phases did not run, since an earlier one is unfinished: "+strings.Join(names, ", ")+".")
	}
	if slices.ContainsFunc(steps, func(step kube.Step) bool { return step.Action == kube.Snapshot }) {
		notes = append(notes, "To bring a volume back from its snapshot, run `"+report.Command("restore", "ID")+"`.")
	}
	return notes
}
