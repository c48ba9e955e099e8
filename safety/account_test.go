// Package safety_test holds the whole product to its safety rules, on simulated accounts and a simulated clock.
// docs/safety.md lists each rule beside its tests.
package safety_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/aws/kinds"
	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/infra/sim/accounts"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

const (
	home      = accounts.Region
	elsewhere = accounts.OtherRegion
	// patience ends a sweep that would never end by itself.
	patience = 2 * time.Hour
)

// kops is the pair of tags by which the deleted kops cluster "gone" owns a resource.
var kops = sim.KopsTags("gone")

func named(clusters ...string) plan.Policy {
	return plan.Policy{Rules: policy.Default(), Clusters: clusters}
}

func allowLive(clusters ...string) plan.Policy {
	p := named(clusters...)
	p.AllowLive = true
	return p
}

func orphans(grace time.Duration) plan.Policy {
	p := plan.Policy{Rules: policy.Default(), Orphans: true}
	p.Grace = policy.Duration(grace)
	return p
}

// sweeperOf starts the product afresh, as a new process would.
func sweeperOf(account *sim.Account) *sweep.Sweeper {
	return &sweep.Sweeper{Cloud: aws.New(account.Config(home), kinds.All, 1)}
}

// planAndApply is a sweep with --yes.
func planAndApply(ctx context.Context, account *sim.Account, p plan.Policy, regions ...string) (*sweep.Outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	sweeper := sweeperOf(account)
	survey, err := sweeper.Plan(ctx, regions, p)
	if err != nil {
		return nil, err
	}
	return sweeper.Apply(ctx, survey), nil
}

// same reports whether the product's record is of this simulated resource.
func same(r *resource.Resource, s sim.Resource) bool {
	return r != nil && (r.AnswersTo(s.ID) || s.Name != "" && r.ID == resource.Named(string(s.Kind), s.Region, s.Name))
}

// account is a simulated account in one test, with its home region at hand.
type account struct {
	*sim.Account
	*sim.Region
	t *testing.T
}

// simulate runs a test on an empty account and the simulated clock.
func simulate(t *testing.T, test func(*account)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		defer time.Sleep(time.Minute) // The clock stops when this returns, and a poller may be between two polls.
		simulated := sim.New(sim.Options{})
		test(&account{simulated, simulated.Region(home), t})
	})
}

// simulateEach is simulate for each of some named cases.
func simulateEach[Case any](t *testing.T, cases map[string]Case, test func(*account, Case)) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { simulate(t, func(a *account) { test(a, c) }) })
	}
}

// deadKops builds what the kops cluster "gone" left in a network of its own.
func (a *account) deadKops() *sim.Cluster { return a.Kops("gone", a.Network(kops), sim.Remains) }

// deadEKS builds what the EKS cluster "gone" left in the user's network.
func (a *account) deadEKS() *sim.Cluster { return a.EKS("gone", a.Network(nil), sim.Remains) }

// usersSubnet builds a subnet in a VPC that no cluster claims.
func (a *account) usersSubnet() string { return a.Subnet(a.VPC(nil), nil) }

func (a *account) get(id string) sim.Resource {
	r, _ := a.Get(id)
	return r
}

func (a *account) all(kind sim.Kind) []sim.Resource {
	return slices.DeleteFunc(a.Resources(), func(r sim.Resource) bool { return r.Kind != kind })
}

// onFirst does something just before the product's first call of an operation.
func (a *account) onFirst(operation string, do func()) {
	first := make(chan struct{}, 1)
	first <- struct{}{}
	close(first)
	a.BeforeCall(func(call sim.Call) {
		if call.Operation != operation {
			return
		}
		if _, isFirst := <-first; isFirst {
			do()
		}
	})
}

// plan reads the home region and decides.
func (a *account) plan(p plan.Policy) *sweep.Survey {
	a.t.Helper()
	survey, err := sweeperOf(a.Account).Plan(a.t.Context(), []string{home}, p)
	if err != nil {
		a.t.Fatal(err)
	}
	return survey
}

// sweep sweeps the home region with --yes, and checks the exit status.
func (a *account) sweep(p plan.Policy, want sweep.Status) *sweep.Outcome {
	a.t.Helper()
	return a.sweepIn([]string{home}, p, want)
}

func (a *account) sweepIn(regions []string, p plan.Policy, want sweep.Status) *sweep.Outcome {
	a.t.Helper()
	outcome, err := planAndApply(a.t.Context(), a.Account, p, regions...)
	if err != nil {
		a.t.Fatal(err)
	}
	a.ended(outcome, want)
	return outcome
}

func (a *account) ended(o *sweep.Outcome, want sweep.Status) {
	a.t.Helper()
	if o.Status() != want {
		a.t.Errorf("the status is %s, not %s\n%s", o.Status(), want, summary(o))
	}
}

func (a *account) wantGone(ids ...string) {
	a.t.Helper()
	for _, id := range ids {
		if !a.Deleting(id) {
			a.t.Errorf("%s %s is still there", id, a.get(id).Name)
		}
	}
}

func (a *account) wantThere(ids ...string) {
	a.t.Helper()
	for _, id := range ids {
		if a.Deleting(id) {
			a.t.Errorf("%s %s was deleted", id, a.get(id).Name)
		}
	}
}

// wantKept checks that a resource is there, and is reported for that reason.
func (a *account) wantKept(o *sweep.Outcome, id string, reason plan.Reason) *plan.Kept {
	a.t.Helper()
	a.wantThere(id)
	i := slices.IndexFunc(o.Kept, func(k *plan.Kept) bool { return same(k.Resource, a.get(id)) })
	if i < 0 || o.Kept[i].Reason != reason {
		a.t.Fatalf("%s is not reported as kept for the reason %s\n%s", id, reason, summary(o))
	}
	return o.Kept[i]
}

// wantBlocked checks that a resource is there, and that its report leads to the blocker.
func (a *account) wantBlocked(o *sweep.Outcome, id, blocker string) {
	a.t.Helper()
	a.wantThere(id, blocker)
	if !slices.ContainsFunc(o.Kept, func(k *plan.Kept) bool {
		return same(k.Resource, a.get(id)) && slices.ContainsFunc(k.Chain, func(r *resource.Resource) bool { return same(r, a.get(blocker)) })
	}) {
		a.t.Errorf("%s is not reported as blocked by %s\n%s", id, blocker, summary(o))
	}
}

// wantNothingBut checks that the account is empty, but for resources of these kinds.
func (a *account) wantNothingBut(allowed ...sim.Kind) {
	a.t.Helper()
	for _, r := range a.Resources() {
		if !slices.Contains(allowed, r.Kind) && !a.Deleting(r.ID) {
			a.t.Errorf("%s %s is still there", r.ID, r.Name)
		}
	}
}

func (a *account) wantNoWrites() {
	a.t.Helper()
	if writes := a.Writes(); len(writes) > 0 {
		a.t.Errorf("there were %d writes, the first %+v", len(writes), writes[0])
	}
}

func (a *account) wantTag(id, key string, want bool) {
	a.t.Helper()
	if _, has := a.get(id).Tags[key]; has != want {
		a.t.Errorf("%s has the tag %s: %t, want %t", id, key, has, want)
	}
}

// summary is what a failed test prints of an outcome.
func summary(o *sweep.Outcome) string {
	lines := []string{"status " + o.Status().String() + " after " + o.Took.String()}
	for _, c := range o.Clusters {
		lines = append(lines, "cluster "+c.Name+" "+string(c.Standing))
	}
	for _, k := range o.Kept {
		chain := aws.Map(k.Chain, (*resource.Resource).Short)
		lines = append(lines, "kept "+k.Short()+" "+string(k.Reason)+" "+k.Detail+strings.Join(chain, " < "))
	}
	for _, d := range o.Pending {
		lines = append(lines, "pending "+d.Short())
	}
	for _, f := range o.Failed {
		lines = append(lines, "failed "+string(f.Action)+": "+f.Err.Error())
	}
	for _, gap := range o.Gaps {
		lines = append(lines, "gap "+gap.Err.Error())
	}
	return strings.Join(lines, "\n")
}

func (a *account) wantUnchanged(before []sim.Resource) {
	a.t.Helper()
	if changes := a.ChangesSince(before); len(changes.Deleted)+len(changes.Changed) > 0 {
		a.t.Errorf("deleted %+v, changed %+v", changes.Deleted, changes.Changed)
	}
}

func (a *account) wantBackedUp(volume string) {
	a.t.Helper()
	if !a.Deleting(volume) || !a.BackedUp(volume) {
		a.t.Errorf("%s: deleted %t, after a completed snapshot %t", volume, a.Deleting(volume), a.BackedUp(volume))
	}
}

// delete deletes a resource as its owner would.
func (a *account) delete(id string) {
	a.t.Helper()
	if err := a.Delete(id); err != nil {
		a.t.Fatal(err)
	}
}
