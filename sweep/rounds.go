package sweep

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/clustersweep/clustersweep/sweep/apply"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// patience is how long each round bears with "still in use". The first is short, since the next look at
// the account may well explain it. What is still busy after the last counts as refused.
var patience = []time.Duration{10 * time.Second, 30 * time.Second, 80 * time.Second}

// maxRounds ends a sweep against something that goes on making resources.
const maxRounds = 6

// DryRun returns what Apply would do, and writes nothing (rule 13).
func (s *Sweeper) DryRun(ctx context.Context, survey *Survey) *Outcome {
	o := newOutcome(survey.Plan)
	o.Deleted, o.Changed = survey.Plan.Deletions, survey.Plan.Changes
	s.lookForStrays(ctx, survey.Plan)(o)
	return o
}

// Apply carries the plan out, and plans again until nothing more can be done. When ctx ends it stops
// cleanly, and the outcome says what is pending.
func (s *Sweeper) Apply(ctx context.Context, survey *Survey) *Outcome {
	began := time.Now()
	var staleErr error
	if time.Since(survey.ended) > longWait { // It waited for someone to confirm it.
		p := survey.Plan.Policy
		p.Limit = survey.Plan.Save(began).Policy().Limit
		if fresh, err := s.Plan(ctx, survey.Plan.Regions, p); err != nil {
			staleErr = err
		} else {
			survey = fresh
		}
	}
	r := &rounds{
		Sweeper: s, outcome: newOutcome(survey.Plan), policy: survey.Plan.Policy,
		gone: map[incarnation]bool{}, busy: map[resource.ID]int{}, planned: map[resource.ID]*plan.Deletion{},
	}
	r.policy.Limit, r.policy.Refused = plan.Continuing(survey.Plan, survey.Inventory), map[resource.ID]string{}
	r.outcome.Applied = true
	addStrays := s.lookForStrays(ctx, survey.Plan)
	if staleErr != nil {
		r.fail(ctx, staleErr)
	} else {
		r.run(ctx, survey)
	}
	addStrays(r.outcome)
	r.outcome.Took = time.Since(began)
	return r.outcome
}

type incarnation struct {
	id       resource.ID
	identity string
}

// rounds is the state of one call of Apply.
type rounds struct {
	*Sweeper
	outcome *Outcome
	policy  plan.Policy
	planned map[resource.ID]*plan.Deletion // in any round, and not known to be gone
	gone    map[incarnation]bool
	busy    map[resource.ID]int // in how many rounds
}

func (r *rounds) fail(ctx context.Context, err error) {
	if ctx.Err() != nil {
		r.outcome.Stopped = context.Cause(ctx)
	} else {
		r.outcome.Failed = append(r.outcome.Failed, Failure{Err: err})
	}
}

func (r *rounds) run(ctx context.Context, first *Survey) {
	survey := first
	for round := 0; ; round++ {
		for _, d := range survey.Plan.Deletions {
			r.planned[d.ID] = d
		}
		if len(survey.Plan.Steps.Nodes()) == 0 || round == maxRounds {
			break
		}
		mostBusy := 0
		for _, d := range survey.Plan.Deletions {
			mostBusy = max(mostBusy, r.busy[d.ID])
		}
		result := apply.Runner{
			Cloud: r.Cloud, Observe: r.Observe, Audit: r.Audit, Patience: patience[min(mostBusy, len(patience)-1)],
			Guard: &guard{sweeper: r.Sweeper, inv: survey.Inventory, policy: r.policy, pulses: map[string]pulse{}},
		}.Run(ctx, survey.Plan)
		again := r.absorb(survey.Plan, result)
		if result.AuditErr != nil || ctx.Err() != nil && (again || len(result.Done) < countSteps(survey.Plan)) {
			r.fail(ctx, result.AuditErr)
			break
		}
		if !again {
			break
		}
		next, err := r.survey(ctx, first.Plan.Regions, r.policy, func(res *resource.Resource) bool {
			return r.gone[incarnation{res.ID, res.Identity}]
		})
		if err != nil {
			r.fail(ctx, err)
			break
		}
		survey = next
	}
	r.conclude(first, survey)
}

func countSteps(p *plan.Plan) (count int) {
	for _, s := range p.Steps.Nodes() {
		if s.Action != plan.Join {
			count++
		}
	}
	return count
}

// absorb adds a round's result to the outcome, and reports whether the account needs another look.
func (r *rounds) absorb(p *plan.Plan, result apply.Result) (again bool) {
	o := r.outcome
	maps.Copy(o.Snapshots, result.Snapshots)
	for _, d := range p.Deletions {
		if result.Done[d.Done] {
			o.Deleted = append(o.Deleted, d)
			r.gone[incarnation{d.ID, d.Identity}] = true
			delete(r.planned, d.ID)
			// A lone machine of a dead cluster has nothing to replace it.
			again = again || d.Is(resource.Spawner&^resource.Machine) || d.Is(resource.Machine) && r.policy.AllowLive && r.policy.Only == nil
		}
	}
	for _, c := range p.Changes {
		if result.Done[c.Step] {
			o.Changed = append(o.Changed, c)
		}
	}
	for _, step := range p.Steps.Nodes() {
		err := result.Failed[step]
		if err == nil {
			continue
		}
		id := step.Resource.ID
		again = again || step.Deletion != nil || errors.Is(err, errNotDead)
		switch {
		case errors.Is(err, errNotDead), errors.Is(err, resource.ErrReplaced): // The next plan will say so.
			continue
		case step.Deletion != nil && errors.Is(err, resource.ErrBusy):
			if r.busy[id]++; r.busy[id] < len(patience) {
				continue
			}
		case step.Deletion == nil || !errors.Is(err, resource.ErrRefused):
			o.Failed = append(o.Failed, Failure{step.Resource, step.Action, err})
		}
		r.policy.Refused[id] = err.Error()
	}
	return again
}

// conclude accounts for all that was planned and is not gone, from the last look at the account.
func (r *rounds) conclude(first, last *Survey) {
	o := r.outcome
	if last != first {
		r.concludeFrom(first, last)
	}
	for _, d := range slices.Concat(first.Plan.Deletions, last.Plan.Deletions) {
		if r.planned[d.ID] != nil && (d.Bond != resource.Vanishes && (d.Bond != resource.Lingers || o.Stopped != nil)) {
			o.Pending = append(o.Pending, d)
		}
		delete(r.planned, d.ID)
	}
}

func (r *rounds) concludeFrom(first, last *Survey) {
	o := r.outcome
	o.Gaps = append(o.Gaps, last.Plan.Gaps...)
	there, wasThere := ids(last.Inventory), ids(first.Inventory)
	for _, k := range last.Plan.Kept {
		// What the first plan kept is reported for the reason that it had then.
		if r.planned[k.ID] != nil || !wasThere[k.ID] {
			o.Kept = append(o.Kept, k)
			delete(r.planned, k.ID)
		}
	}
	for _, d := range first.Plan.Deletions {
		if r.planned[d.ID] == nil {
			continue
		}
		// A rule is revoked only for a group that goes, and is no leftover otherwise.
		if d.Is(resource.Rule) && !slices.ContainsFunc(last.Plan.Deletions, func(again *plan.Deletion) bool { return again.ID == d.ID }) {
			delete(r.planned, d.ID)
		} else if !there[d.ID] && len(last.Plan.Gaps) == 0 {
			o.Deleted = append(o.Deleted, d)
			delete(r.planned, d.ID)
		}
	}
	for i, c := range o.Clusters {
		for _, now := range last.Plan.Clusters {
			if now.Key == c.Key && c.Standing == plan.Swept {
				o.Clusters[i] = now
			}
		}
	}
}

func ids(inv *resource.Inventory) map[resource.ID]bool {
	found := make(map[resource.ID]bool, len(inv.Resources))
	for _, r := range inv.Resources {
		found[r.ID] = true
	}
	return found
}
