package safety_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/aws/kinds"
	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/apply"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Rules 12 and 13: looking again, consent, and stopping.

// save plans, and passes the plan through a file.
func (a *account) save(p plan.Policy) *plan.Saved {
	a.t.Helper()
	var file bytes.Buffer
	if err := a.plan(p).Plan.Save(time.Now()).Write(&file); err != nil {
		a.t.Fatal(err)
	}
	saved, err := plan.ReadSaved(&file, aws.Plain(kinds.All))
	if err != nil {
		a.t.Fatal(err)
	}
	return saved
}

func (a *account) applySaved(saved *plan.Saved, now policy.Rules, want sweep.Status) *sweep.Outcome {
	a.t.Helper()
	sweeper := sweeperOf(a.Account)
	survey, err := sweeper.Replan(a.t.Context(), saved, now)
	if err != nil {
		a.t.Fatal(err)
	}
	outcome := sweeper.Apply(a.t.Context(), survey)
	a.ended(outcome, want)
	return outcome
}

func TestASavedPlanOnlyShrinks(t *testing.T) {
	simulateEach(t, map[string]plan.Policy{"by name": named("gone"), "orphans": orphans(0)}, func(a *account, p plan.Policy) {
		vpc := a.VPC(nil)
		planned, nowKept, nowUsed, struckOut := a.Volume(1, kops), a.Volume(1, kops), a.Volume(1, kops), a.Volume(1, kops)
		nowNamed := a.SecurityGroup(vpc, "nodes", kops)
		saved := a.save(p)
		saved.Steps = slices.DeleteFunc(saved.Steps, func(s plan.SavedStep) bool { return string(s.ID) == struckOut })
		a.Tag(nowKept, sim.Tags{resource.KeepTag: ""})
		a.Attach(nowUsed, a.Instance(a.usersSubnet(), nil))
		newRule, newVolume, newlyShared := a.Allow(a.DefaultGroup(vpc), nowNamed, 443), a.Volume(1, kops), a.Subnet(vpc, sim.Shared("gone"))

		a.wantKept(a.applySaved(saved, policy.Default(), sweep.Left), newVolume, plan.NotPlanned)
		a.wantBackedUp(planned)
		a.wantThere(nowKept, nowUsed, struckOut, nowNamed, newRule)
		a.wantTag(newlyShared, "kubernetes.io/cluster/gone", true)
	})
}

func TestASavedPlanSparesAClusterThatIsAliveOrProtectedByNow(t *testing.T) {
	simulate(t, func(a *account) {
		c := a.deadKops()
		saved, protecting := a.save(named("gone")), policy.Default()
		protecting.Protect = []string{"go*"}

		a.applySaved(saved, protecting, sweep.Done)
		a.Instance(c.Network.Private[0], kops)
		a.applySaved(saved, policy.Default(), sweep.Refused)
		a.wantNoWrites()
	})
}

func TestAnotherAccountIsRefused(t *testing.T) {
	simulate(t, func(a *account) {
		a.deadKops()
		saved, p := a.save(named("gone")), named("gone")
		saved.Account, p.Accounts = "999999999999", []string{"999999999999"}

		if _, err := sweeperOf(a.Account).Replan(a.t.Context(), saved, policy.Default()); !errors.Is(err, sweep.ErrWrongAccount) {
			t.Errorf("a saved plan: %v", err)
		}
		if _, err := planAndApply(a.t.Context(), a.Account, p, home); !errors.Is(err, sweep.ErrWrongAccount) {
			t.Errorf("a policy: %v", err)
		}
	})
}

func TestAPlanThatWaitedForItsConfirmationIsCheckedAgain(t *testing.T) {
	simulate(t, func(a *account) {
		planned, nowKept := a.Volume(1, kops), a.Volume(1, kops)
		survey := a.plan(named("gone"))
		time.Sleep(2 * time.Minute)
		a.Tag(nowKept, sim.Tags{resource.KeepTag: ""})
		unseen := a.Volume(1, kops)

		sweeperOf(a.Account).Apply(a.t.Context(), survey)
		a.wantGone(planned)
		a.wantThere(nowKept, unseen)
	})
}

func TestAVerdictIsReadAgainAfterALongWait(t *testing.T) {
	simulateEach(t, map[string]sim.Resource{
		"a machine": {Kind: sim.Instance, Tags: kops}, "a scaling group": {Kind: sim.ScalingGroup, Name: "masters", Tags: kops}, "EKS": {Kind: sim.EKSCluster, Name: "gone"},
	}, func(a *account, sign sim.Resource) {
		volume := a.Volume(1, kops)
		sign.Subnets = []string{a.usersSubnet()}
		a.onFirst("CreateSnapshot", func() { a.Add(sign) })

		a.sweep(named("gone"), sweep.Refused)
		a.wantThere(volume)
	})
}

func TestAVerdictThatCannotBeReadAgainStopsTheSweep(t *testing.T) {
	simulate(t, func(a *account) {
		volume := a.Volume(1, kops)
		a.onFirst("CreateSnapshot", func() { a.SetFaults(sim.Faults{Deny: []string{"eks:ListClusters"}}) })

		a.sweep(named("gone"), sweep.Failed)
		a.wantThere(volume)
	})
}

func TestAClusterThatComesAliveKeepsItsHostsNetwork(t *testing.T) {
	simulate(t, func(a *account) {
		network := a.Network(kops)
		guest := a.EKS("guest", network, sim.Remains)
		// The gateway has to wait for this balancer's interfaces, which take a minute to go.
		a.Add(sim.Resource{Kind: sim.ClassicBalancer, Name: "api", Public: true, Subnets: network.Public, Tags: kops})
		guest.ClaimVolume("data", 1)
		a.onFirst("DeleteLoadBalancer", func() { a.Instance(network.Public[1], guest.Tags) })

		a.sweep(named("gone", "guest"), sweep.Refused)
		a.wantThere(network.InternetGateway, network.PublicTable)
	})
}

func TestPlanningAgainAddsOnlyWhatTheSweptSpawned(t *testing.T) {
	simulate(t, func(a *account) {
		c := a.deadEKS()
		tags := c.Tags.With(sim.Tags{"eks:cluster-name": "gone", "eks:nodegroup-name": "default"})
		pool := a.Add(sim.Resource{Kind: sim.ScalingGroup, Name: "eks-default", Size: 1, Subnets: c.Network.Private, Tags: tags})
		var replacement, newcomer string
		a.onFirst("DeleteAutoScalingGroup", func() { // Launched after the plan, and too late for the group to end it.
			replacement = a.Instance(c.Network.Private[0], tags.With(sim.Tags{"aws:autoscaling:groupName": "eks-default"}), c.NodeSecurityGroup)
			newcomer = c.ClaimVolume("data", 1)
		})

		a.wantKept(a.sweep(named("gone"), sweep.Left), newcomer, plan.Appeared)
		a.wantGone(pool, replacement, c.NodeSecurityGroup)
	})
}

func TestAScalingGroupGetsNoChanceToReplaceItsMachines(t *testing.T) {
	simulate(t, func(a *account) {
		c := a.Kops("gone", a.Network(kops), sim.Running)
		a.BeforeCall(func(call sim.Call) {
			if call.Operation == "TerminateInstances" && !slices.ContainsFunc(c.ScalingGroups, a.Deleting) {
				t.Error("a machine was terminated before its group")
			}
		})

		a.sweep(allowLive("gone"), sweep.Done)
		time.Sleep(10 * time.Minute)
		a.wantNothingBut()
	})
}

func TestWithoutConsentNothingIsWritten(t *testing.T) {
	simulateEach(t, map[string]plan.Policy{"by name": named("gone"), "orphans": nightly(), "live": allowLive("live")}, func(a *account, p plan.Policy) {
		a.liveEKS()
		a.Attach(a.deadKops().EtcdVolume(), a.Instance(a.Subnet(a.VPC(nil), sim.Shared("gone")), nil))

		o := sweeperOf(a.Account).DryRun(a.t.Context(), a.plan(p))
		a.ended(o, sweep.Done)
		if len(o.Deleted)+len(o.Changed) == 0 {
			a.t.Error("there was nothing to consent to")
		}
		a.wantNoWrites()
	})
}

func TestAnInterruptedSweepStopsAndResumes(t *testing.T) {
	simulate(t, func(a *account) {
		c := a.deadKops()
		volume := c.EtcdVolume()
		ctx, interrupt := context.WithCancel(a.t.Context())
		stopped := time.Now().Add(20 * time.Second)
		time.AfterFunc(time.Until(stopped), interrupt)

		o, err := planAndApply(ctx, a.Account, named("gone"), home)
		if err != nil {
			t.Fatal(err)
		}
		a.ended(o, sweep.Left)
		if late := time.Since(stopped); late > aws.StopGrace || !errors.Is(o.Stopped, context.Canceled) {
			t.Errorf("it stopped %v late, for %v", late, o.Stopped)
		}
		if !slices.ContainsFunc(o.Pending, func(d *plan.Deletion) bool { return string(d.ID) == volume }) {
			t.Errorf("the volume is not pending in\n%s", summary(o))
		}
		a.wantThere(volume)

		a.sweep(named("gone"), sweep.Done)
		a.wantNothingBut(sim.Snapshot)
		if snapshots := a.all(sim.Snapshot); len(snapshots) != 1 {
			t.Errorf("there are %d snapshots", len(snapshots))
		}
	})
}

func TestEveryWriteIsAudited(t *testing.T) {
	simulate(t, func(a *account) {
		a.liveEKS()
		a.SetFaults(sim.Faults{Throttle: 0.1, LostReply: 0.1})
		recorded, sweeper := map[string]bool{}, sweeperOf(a.Account)
		sweeper.Audit = func(r apply.Record) error {
			recorded[r.RequestID] = true
			return nil
		}

		a.ended(sweeper.Apply(a.t.Context(), a.plan(allowLive("live"))), sweep.Done)
		for _, call := range a.Writes() {
			if !recorded[call.RequestID] {
				t.Errorf("there is no record of %+v", call)
			}
		}
	})
}

func TestASweepStopsWhenItCannotBeAudited(t *testing.T) {
	simulate(t, func(a *account) {
		c, sweeper := a.deadKops(), sweeperOf(a.Account)
		sweeper.Audit = func(apply.Record) error { return errors.New("the disk is full") }

		a.ended(sweeper.Apply(a.t.Context(), a.plan(named("gone"))), sweep.Failed)
		a.wantThere(c.Network.VPC)
	})
}
