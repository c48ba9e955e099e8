package kube

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Plan is what a teardown expects to do. Its loops follow the cluster, so they also take what appears later.
type Plan struct {
	Server string
	// Proof is why the server is taken to be the cluster's.
	Proof string
	Steps []Step
	Kept  []Item
	// Blocked is what is known beforehand to be left.
	Blocked []Item
	// Warnings is what may be left, unless its owner acts.
	Warnings []Item
	// Refusals forbid the whole teardown.
	Refusals []Item
	// Missing is the namespaces that were named and do not exist.
	Missing []string

	made   time.Time
	scope  *scope
	survey *survey
	seen   map[string]bool // see machines
	// spared is the AWS resources that no object stands for any more, and that a safety rule keeps.
	spared map[string]bool
}

type planner struct {
	*Teardown
	*Plan
	*scope
	*survey
	read     *reader
	machines *machines
	ebs      map[string]Volume
	products []Product
	phase    Phase
	planned  map[types.UID]bool
	// terminated is the instances whose end is planned.
	terminated map[string]bool
}

// Plan proves that the API server is the cluster's, and works out the teardown. It writes nothing.
func (t *Teardown) Plan(ctx context.Context) (*Plan, error) {
	r := &reader{Client: t.Client, ctx: ctx}
	plan := &Plan{Server: t.Client.Server, made: time.Now(), seen: map[string]bool{}, spared: map[string]bool{}}
	machines := readMachines(r, t, plan.seen)
	err := r.failure()
	if err != nil {
		return nil, err
	}
	if plan.Proof, err = t.prove(machines); err != nil {
		return nil, err
	}
	// What deleting a namespace would destroy must be known in full.
	plan.survey = readSurvey(r, t.uninstalling())
	plan.Kept = plan.survey.unread
	plan.scope = &scope{namespaces: map[string]bool{}, objects: map[types.UID]bool{}}
	p := &planner{
		Teardown: t, Plan: plan, scope: plan.scope, survey: plan.survey, read: r, machines: machines,
		ebs: ask(r, t.Cloud.Volumes), products: ask(r, t.Cloud.Balancing), planned: map[types.UID]bool{}, terminated: map[string]bool{},
	}
	if err := r.failure(); err != nil {
		return nil, err
	}
	p.chooseScope()
	for _, ph := range phases {
		p.phase = ph.name
		ph.plan(p)
	}
	if t.uninstalling() {
		p.refuseNamespaces()
	}
	return plan, r.failure()
}

func (p *planner) step(action Action, ref Ref, detail string) {
	p.Steps = append(p.Steps, Step{p.phase, action, ref, detail})
}

// remove plans the end of an object, unless an earlier phase has.
func (p *planner) remove(action Action, o object, detail string) {
	if !p.planned[o.GetUID()] {
		if p.planned[o.GetUID()] = true; deleting(o) && action != ForceDelete {
			detail = "begun already"
		}
		p.step(action, refOf(o), detail)
	}
}

func (p *planner) keep(ref Ref, reason Reason, detail string) {
	p.Kept = append(p.Kept, Item{Ref: ref, Reason: reason, Detail: detail})
}
