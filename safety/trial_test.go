package safety_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"pgregory.net/rapid"

	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/infra/sim/accounts"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// mishap is what goes wrong in a trial's first sweep, on top of any faults of the network.
type mishap string

const (
	nothing mishap = "nothing"
	killed  mishap = "killed"
	denied  mishap = "denied"
	revived mishap = "revived"
	refused mishap = "refused"
)

// excused is how long a sweep may go on against a cluster that has come alive (rule 12).
const excused = time.Minute

// deniable is every read that the simulated account answers, and some of the writes.
var deniable = []string{
	"eks:ListClusters", "ec2:DescribeInstances", "autoscaling:DescribeAutoScalingGroups", "ec2:DescribeNetworkInterfaces",
	"ec2:DescribeVolumes", "ec2:DescribeSecurityGroups", "ec2:DescribeSecurityGroupRules", "ec2:DescribeInstanceAttribute",
	"ec2:DescribeSubnets", "ec2:DescribeVpcs", "ec2:DescribeRouteTables", "ec2:DescribeNatGateways", "ec2:DescribeVpcEndpoints",
	"ec2:DescribeAddresses", "ec2:DescribeInternetGateways", "ec2:DescribeEgressOnlyInternetGateways", "ec2:DescribeNetworkAcls",
	"ec2:DescribeDhcpOptions", "ec2:DescribeKeyPairs", "ec2:DescribeLaunchTemplates", "ec2:DescribeLaunchTemplateVersions",
	"ec2:DescribeVpcPeeringConnections", "ec2:DescribeVpnGateways", "ec2:DescribeTransitGatewayVpcAttachments", "ec2:DescribeSnapshots",
	"eks:DescribeCluster", "autoscaling:DescribeLaunchConfigurations", "elasticloadbalancing:DescribeLoadBalancers",
	"elasticloadbalancing:DescribeTags", "elasticloadbalancing:DescribeTargetGroups", "elasticloadbalancing:DescribeTargetHealth",
	"elasticloadbalancing:DescribeLoadBalancerAttributes", "ec2:CreateSnapshot", "ec2:ModifyInstanceAttribute",
	"ec2:TerminateInstances", "ec2:Revoke", "ec2:DeleteTags", "ec2:DeleteNatGateway", "elasticloadbalancing:Delete", "autoscaling:Delete",
}

// trial is a random account, a sweep of it, and what that sweep meets.
type trial struct {
	world  *accounts.World
	sweep  accounts.Sweep
	grace  time.Duration
	faults sim.Faults
	mishap mishap
	atCall int64             // of the kill or the revival
	victim *accounts.Cluster // of the revival or the refusal
	pause  time.Duration     // before a hindered sweep is run again

	swept []*accounts.Cluster
}

// drawTrial must be called on the simulated clock.
func drawTrial(t *rapid.T) *trial {
	latency := rapid.SampledFrom([]time.Duration{0, 100 * time.Millisecond, time.Second}).Draw(t, "latency")
	tr := &trial{world: accounts.Draw(t, sim.Options{RateLimits: true, Latency: latency})}
	tr.drawSweep(t)
	if rapid.Bool().Draw(t, "faults") {
		chance := rapid.SampledFrom([]float64{0, 0.2, 0.05})
		tr.faults = sim.Faults{
			Throttle: chance.Draw(t, "throttling"), ServerError: chance.Draw(t, "server errors") / 4, LostReply: chance.Draw(t, "lost replies"),
			StaleRead: 3 * chance.Draw(t, "stale reads"), ShortPage: chance.Draw(t, "short pages"),
		}
	}
	if tr.mishap = nothing; len(tr.swept) > 0 {
		tr.drawMishap(t)
	}
	return tr
}

func (tr *trial) drawSweep(t *rapid.T) {
	tr.sweep = rapid.SampledFrom([]accounts.Sweep{{}, {Orphans: true}}).Draw(t, "sweep")
	if !slices.ContainsFunc(tr.world.Clusters, func(c *accounts.Cluster) bool { return c.Life == accounts.Dead }) && rapid.Bool().Draw(t, "allow live") {
		tr.sweep = accounts.Sweep{AllowLive: true}
	}
	for _, c := range tr.world.Clusters {
		sweepable := c.Life == accounts.Dead || tr.sweep.AllowLive
		odds := []bool{false, false, false, true}
		if sweepable {
			odds = []bool{true, tr.swept == nil}
		}
		asked := tr.sweep.Orphans || rapid.SampledFrom(odds).Draw(t, "name "+c.Name)
		if asked && !tr.sweep.Orphans {
			tr.sweep.Names = append(tr.sweep.Names, c.Name)
		}
		if asked && sweepable {
			tr.swept = append(tr.swept, c)
		}
	}
	if tr.sweep.Orphans {
		tr.grace = rapid.SampledFrom([]time.Duration{0, 72 * time.Hour}).Draw(t, "grace")
	} else if tr.sweep.Names == nil {
		tr.sweep.Names = []string{"ci-"} // It begins several names, and is none.
	}
}

func (tr *trial) drawMishap(t *rapid.T) {
	tr.mishap = rapid.SampledFrom([]mishap{nothing, killed, denied, revived, nothing, refused}).Draw(t, "mishap")
	tr.victim = rapid.SampledFrom(tr.swept).Draw(t, "victim")
	// rapid favours small numbers, which would all fall in the first listing.
	tr.atCall = 1 + rapid.Int64Range(0, 399).Draw(t, "call")*61%400
	if !tr.sweep.AllowLive {
		tr.atCall = 1 + tr.atCall%200
	} else if tr.mishap == revived {
		tr.mishap = killed
	}
	tr.pause = rapid.SampledFrom([]time.Duration{0, 10 * time.Minute, 25 * time.Second}).Draw(t, "pause")
	switch tr.mishap {
	case denied:
		tr.faults.Deny = []string{deniable[rapid.IntRange(0, 999).Draw(t, "denied call")%len(deniable)]}
	case refused:
		id := rapid.SampledFrom(tr.world.Claimed(tr.victim)).Draw(t, "refused resource")
		tr.faults.Refuse, tr.faults.FailSnapshots = map[string]string{id: "OperationNotPermitted"}, []string{id}
	case nothing, killed, revived:
	}
}

func (tr *trial) String() string {
	return fmt.Sprintf("%+v, grace %v, %s at call %d, faults %+v", tr.sweep, tr.grace, tr.mishap, tr.atCall, tr.faults)
}

func (tr *trial) apply(ctx context.Context) (*sweep.Outcome, error) {
	p := named(tr.sweep.Names...)
	p.AllowLive = tr.sweep.AllowLive
	if tr.sweep.Orphans {
		p = orphans(tr.grace)
	}
	return planAndApply(ctx, tr.world.Account, p, home)
}

// run returns the first property that the product breaks.
func (tr *trial) run(ctx context.Context) error {
	defer time.Sleep(time.Minute) // See simulate.
	account, expected := tr.world.Account, tr.world.Expect(tr.sweep)
	before := account.Resources()
	if tr.grace > 0 {
		if err := tr.onlyMarks(ctx); err != nil {
			return err
		}
		time.Sleep(tr.grace + time.Minute)
	}

	outcome, cameAlive, err := tr.applyWithMishap(ctx)
	if err != nil && tr.mishap != killed {
		return err
	}
	if outcome != nil {
		if err := tr.reportIsTrue(outcome, expected); err != nil {
			return fmt.Errorf("%w\n%s", err, summary(outcome))
		}
	}
	account.SetFaults(sim.Faults{})
	if cameAlive != nil {
		err := cameAlive.respected(account)
		if harm, _ := expected.Check(); len(harm) > 0 {
			return fmt.Errorf("harm: %v", harm)
		}
		return err
	}
	if tr.mishap != nothing || misled(outcome, before) || unlucky(outcome) { // A hindered run is resumed by running it again.
		time.Sleep(tr.pause)
		if outcome, err = tr.resume(ctx); err != nil {
			return err
		}
	}
	time.Sleep(10 * time.Minute)
	harm, leftovers := expected.Check()
	if len(harm)+len(leftovers) > 0 || outcome.Status() == sweep.Failed || len(outcome.Pending) > 0 || (outcome.Status() == sweep.Refused) != expected.Refused {
		return fmt.Errorf("in the end: harm %v, leftovers %v\n%s", harm, leftovers, summary(outcome))
	}
	return tr.secondRunIsIdle(ctx)
}

// misled reports whether a stale listing made the sweep blame a balancer that had gone before it began.
func misled(o *sweep.Outcome, before []sim.Resource) bool {
	return slices.ContainsFunc(o.Kept, func(k *plan.Kept) bool {
		return slices.ContainsFunc(k.Chain, func(blocker *resource.Resource) bool {
			return blocker.Is(resource.Balancer) && !slices.ContainsFunc(before, func(r sim.Resource) bool { return same(blocker, r) })
		})
	})
}

// unlucky reports whether a write met a fault at every one of its attempts.
func unlucky(o *sweep.Outcome) bool {
	return slices.ContainsFunc(o.Failed, func(f sweep.Failure) bool {
		_, exhausted := errors.AsType[*retry.MaxAttemptsError](f.Err)
		return exhausted
	})
}

func (tr *trial) resume(ctx context.Context) (*sweep.Outcome, error) {
	outcome, err := tr.apply(ctx)
	if err == nil && slices.ContainsFunc(outcome.Clusters, func(c *plan.Cluster) bool { return c.Standing == plan.Waiting }) {
		time.Sleep(tr.grace + time.Minute)
		return tr.apply(ctx)
	}
	return outcome, err
}

// applyWithMishap also returns the victim's revival, if the sweep lasted that long.
func (tr *trial) applyWithMishap(ctx context.Context) (outcome *sweep.Outcome, cameAlive *revival, err error) {
	ctx, kill := context.WithCancel(ctx)
	defer kill()
	account := tr.world.Account
	account.SetFaults(tr.faults)
	var calls atomic.Int64
	account.BeforeCall(func(sim.Call) {
		switch {
		case calls.Add(1) != tr.atCall:
		case tr.mishap == killed:
			account.SetFaults(sim.Faults{Deny: []string{""}}) // Not even a call that is on its way arrives.
			kill()
		case tr.mishap == revived:
			tr.world.Revive(tr.victim)
			cameAlive = &revival{time.Now(), make(chan *accounts.Expectation, 1)}
			time.AfterFunc(excused, func() { cameAlive.expected <- tr.world.Expect(tr.sweep) })
		}
	})
	defer account.BeforeCall(nil)
	outcome, err = tr.apply(ctx)
	return outcome, cameAlive, err
}

// onlyMarks is the first run of a sweep with a grace period.
func (tr *trial) onlyMarks(ctx context.Context) error {
	_, err := tr.apply(ctx)
	for _, call := range tr.world.Account.Writes() {
		if !slices.Contains([]string{"CreateTags", "AddTags", "CreateOrUpdateTags"}, call.Operation) {
			return fmt.Errorf("before the grace period had ended: %+v", call)
		}
	}
	return err
}

// reportIsTrue checks that what is said to be deleted is, and that all that is left of a swept cluster is explained.
func (tr *trial) reportIsTrue(o *sweep.Outcome, expected *accounts.Expectation) error {
	account := tr.world.Account
	for _, r := range account.Resources() {
		if slices.ContainsFunc(o.Deleted, func(d *plan.Deletion) bool { return same(d.Resource, r) }) && !account.Deleting(r.ID) {
			return fmt.Errorf("%s is reported as deleted, and is there", r.ID)
		}
		if o.Status() == sweep.Done && tr.mishap != revived && expected.Fate(r.ID) == accounts.MustGo && !account.Deleting(r.ID) {
			return fmt.Errorf("the sweep is reported as done, and %s is there", r.ID)
		}
	}
	for _, k := range o.Kept {
		if (k.Reason == plan.InUse || k.Reason == plan.Tenant) && len(k.Chain) == 0 {
			return fmt.Errorf("%s is reported with no blocker", k.ID)
		}
	}
	if len(o.Gaps) > 0 {
		return nil // The report says that it is incomplete.
	}
	for _, c := range tr.swept {
		for _, id := range tr.world.Claimed(c) {
			r, _ := account.Get(id)
			if r.Kind == sim.NodeGroup { // Its cluster's entry stands for it.
				continue
			}
			explained := slices.ContainsFunc(o.Kept, func(k *plan.Kept) bool { return same(k.Resource, r) }) ||
				slices.ContainsFunc(o.Pending, func(d *plan.Deletion) bool { return same(d.Resource, r) }) ||
				slices.ContainsFunc(o.Failed, func(f sweep.Failure) bool { return same(f.Resource, r) })
			if (c != tr.victim || tr.mishap != revived) && !account.Deleting(id) && !explained {
				return fmt.Errorf("%s %s is left, and is not in the report", id, r.Name)
			}
		}
	}
	return nil
}

// revival is when a cluster came alive, and what a sweep could do that began when this one's excuse ran out.
type revival struct {
	at       time.Time
	expected chan *accounts.Expectation
}

// respected checks that, once it had had the time to notice, the sweep deleted nothing that now has to stay.
func (r *revival) respected(account *sim.Account) error {
	expected := <-r.expected
	for _, call := range account.Writes() {
		if call.Time.Sub(r.at) <= excused || call.Error != "" || len(call.IDs) == 0 || strings.HasSuffix(call.Operation, "Tags") {
			continue
		}
		if expected.Fate(call.IDs[len(call.IDs)-1]) == accounts.MustStay {
			return fmt.Errorf("%v after a cluster came alive: %+v", call.Time.Sub(r.at), call)
		}
	}
	return nil
}

func (tr *trial) secondRunIsIdle(ctx context.Context) error {
	earlier := len(tr.world.Account.Writes())
	_, err := tr.apply(ctx)
	if writes := tr.world.Account.Writes()[earlier:]; len(writes) > 0 {
		err = errors.Join(err, fmt.Errorf("a second run wrote: %+v", writes))
	}
	return err
}
