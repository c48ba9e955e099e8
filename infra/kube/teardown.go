// Package kube is the Kubernetes side of a teardown. It empties a running cluster, or some of its
// namespaces, in the order that lets each controller clean up in AWS, and does the work of any that is dead.
//
// A teardown is a row of phases, each a reconcile loop. The cluster and AWS are the only state, so a
// killed run is resumed by running it again.
package kube

import (
	"context"
	"errors"
	"time"
)

// Options say what to tear down, and how patiently.
type Options struct {
	Cluster, Region string
	// Endpoint is the API server of the EKS cluster of that name, if there is one.
	Endpoint string
	// Namespaces limits the teardown to these, in a cluster that lives on.
	Namespaces []string
	// Stuck limits the teardown to what is already being deleted.
	Stuck bool

	KeepVolumes, SkipSnapshots bool
	// Strip names finalizers to remove although their work is not known to be done.
	Strip []string
	// BudgetWait is how long the whole run waits for disruption budgets.
	BudgetWait time.Duration
	// ControllerWait is how long a running controller has to clean up after an object.
	ControllerWait time.Duration
}

// Teardown is one cluster, seen from both sides.
type Teardown struct {
	Options
	Client *Client
	Cloud  Cloud
	// OnEvent is never called twice at once.
	OnEvent func(Event)
}

// Whole reports whether it is the whole cluster that goes.
func (o Options) Whole() bool { return !o.Stuck && len(o.Namespaces) == 0 }

// ErrRefused is what Run returns for a plan that has refusals.
var ErrRefused = errors.New("the teardown would destroy more than it may")

// phase is one stage of a teardown: what it expects to do, and the loops that do it.
type phase struct {
	name Phase
	plan func(*planner)
	run  func(*run, context.Context) error
	// guards is set if nothing may follow unless this phase ends whole.
	guards bool
	// final is set if the phase takes away what an earlier, unfinished one still needs.
	final bool
}

var phases = []phase{
	{name: Stop, plan: (*planner).stop, run: (*run).stop, guards: true},
	{name: Protect, plan: (*planner).protect, run: (*run).protect, guards: true},
	{name: Balancers, plan: (*planner).balancers, run: (*run).balancers},
	{name: Workloads, plan: (*planner).applications, run: (*run).applications},
	{name: Volumes, plan: (*planner).volumes, run: (*run).volumes},
	{name: Karpenter, plan: (*planner).karpenter, run: (*run).karpenter, final: true},
	{name: System, plan: (*planner).system, run: (*run).system, final: true},
	{name: Finish, plan: (*planner).finish, run: (*run).finish, final: true},
}

// Run carries a plan out. The outcome says what was done even when there is an error; if the context
// ends, its Left holds what was being waited for.
func (t *Teardown) Run(ctx context.Context, plan *Plan) (*Outcome, error) {
	if time.Since(plan.made) > time.Minute {
		fresh, err := t.Plan(ctx)
		if err != nil {
			return &Outcome{}, err
		}
		plan = fresh
	}
	if len(plan.Refusals) > 0 {
		return &Outcome{Left: plan.Refusals}, ErrRefused
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := newRun(t, plan)
	err := r.watchPods(ctx)
	halted := false
	for _, ph := range phases {
		if err != nil || halted || ph.final && !t.Stuck && len(r.outcome.Left) > 0 {
			r.outcome.Skipped = append(r.outcome.Skipped, ph.name)
			continue
		}
		r.begin(ph.name)
		err = ph.run(r, ctx)
		halted = ph.guards && len(r.outcome.Left) > 0
	}
	err = errors.Join(err, r.restoreWebhooks(ctx))
	r.outcome.Left = append(r.outcome.Left, plan.Blocked...)
	return &r.outcome, err
}
