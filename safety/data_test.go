package safety_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Rules 14 and 15: can it be undone?

func TestAVolumeIsSnapshottedOnceItIsDetached(t *testing.T) {
	simulateEach(t, map[string]bool{"it outlives its machine": false, "AWS would delete it with its machine": true}, func(a *account, withIt bool) {
		c := a.deadEKS()
		node, claim := c.KarpenterNode(), c.ClaimVolume("data", 1)
		scratch := a.Add(sim.Resource{Kind: sim.Volume, AttachedTo: node, Device: 5, DeleteOnTermination: true, Tags: c.Tags})
		a.Attach(claim, node)
		a.Update(claim, func(r *sim.Resource) { r.DeleteOnTermination = withIt })

		o := a.sweep(named("gone"), sweep.Done)
		a.wantBackedUp(claim)
		a.wantGone(node, scratch)
		if snapshots := a.all(sim.Snapshot); len(snapshots) != 1 || string(o.Snapshots[resource.ID(claim)]) != snapshots[0].ID {
			a.t.Errorf("the snapshots are %+v, and the report has %v", snapshots, o.Snapshots)
		}
	})
}

func TestAMachineStaysIfItWouldTakeAClaimsVolumeWithIt(t *testing.T) {
	type obstacle struct {
		add  func(a *account, volume string)
		want sweep.Status
	}
	simulateEach(t, map[string]obstacle{
		"the volume names no cluster": {func(a *account, volume string) {
			a.Update(volume, func(r *sim.Resource) { delete(r.Tags, "kubernetes.io/cluster/gone") })
		}, sweep.Left},
		"the volume is kept":       {func(a *account, volume string) { a.Tag(volume, sim.Tags{resource.KeepTag: ""}) }, sweep.Done},
		"it cannot be saved":       {func(a *account, _ string) { a.SetFaults(sim.Faults{Deny: []string{"ec2:ModifyInstanceAttribute"}}) }, sweep.Failed},
		"volumes cannot be listed": {func(a *account, _ string) { a.SetFaults(sim.Faults{Deny: []string{"ec2:DescribeVolumes"}}) }, sweep.Failed},
	}, func(a *account, o obstacle) {
		c := a.deadEKS()
		node, claim := c.KarpenterNode(), c.ClaimVolume("data", 1)
		a.Attach(claim, node)
		a.Update(claim, func(r *sim.Resource) { r.DeleteOnTermination = true })
		o.add(a, claim)

		a.sweep(named("gone"), o.want)
		a.wantThere(node, claim)
	})
}

func TestAVolumeStaysIfItsSnapshotFails(t *testing.T) {
	simulate(t, func(a *account) {
		unlucky, other := a.Volume(1, kops), a.Volume(1, kops)
		a.SetFaults(sim.Faults{FailSnapshots: []string{unlucky}})

		a.wantKept(a.sweep(named("gone"), sweep.Left), unlucky, plan.Refused)
		a.wantBackedUp(other)

		a.SetFaults(sim.Faults{}) // The snapshot that failed must not serve.
		a.sweep(named("gone"), sweep.Done)
		a.wantBackedUp(unlucky)
	})
}

func TestAVolumeThatIsAttachedDuringItsSnapshotStays(t *testing.T) {
	simulate(t, func(a *account) {
		volume, machine := a.Volume(1, kops), a.Instance(a.usersSubnet(), nil)
		time.AfterFunc(10*time.Second, func() { a.Attach(volume, machine) })
		a.onFirst("DeleteVolume", func() { time.AfterFunc(2*time.Second, func() { a.Detach(volume) }) })

		a.sweep(named("gone"), sweep.Left)
		a.wantThere(volume)
	})
}

func TestTheUserChoosesWhatBecomesOfVolumes(t *testing.T) {
	simulate(t, func(a *account) {
		volume, p := a.Volume(1, kops), named("gone")

		p.Volumes = policy.KeepVolumes
		a.wantKept(a.sweep(p, sweep.Done), volume, plan.HoldsData)
		p.Volumes = policy.DeleteVolumes
		a.sweep(p, sweep.Done)
		a.wantNothingBut()
	})
}

func TestAnEarlierSnapshotServesOnlyIfItIsOursAndFresh(t *testing.T) {
	type since struct {
		pause     time.Duration
		change    func(a *account, c *sim.Cluster, volume string)
		snapshots int
	}
	simulateEach(t, map[string]since{
		"pending":          {snapshots: 1},
		"half an hour old": {pause: 30 * time.Minute, snapshots: 1},
		"two hours old":    {pause: 2 * time.Hour, snapshots: 2},
		"someone else's": {pause: 30 * time.Minute, snapshots: 2, change: func(a *account, _ *sim.Cluster, _ string) {
			a.Update(a.all(sim.Snapshot)[0].ID, func(r *sim.Resource) { r.Tags = sim.Tags{} })
		}},
		"the volume is in use again": {pause: 30 * time.Minute, snapshots: 2, change: func(a *account, c *sim.Cluster, volume string) {
			a.Attach(volume, a.Instance(c.Network.Private[0], c.Tags.With(sim.Tags{"aws:eks:cluster-name": "gone"})))
		}},
	}, func(a *account, s since) {
		c := a.deadEKS()
		volume := c.ClaimVolume("data", 1)
		ctx, cancel := context.WithTimeout(a.t.Context(), 5*time.Second)
		defer cancel()
		if _, err := planAndApply(ctx, a.Account, named("gone"), home); err != nil {
			a.t.Fatal(err)
		}
		if time.Sleep(s.pause); s.change != nil {
			s.change(a, c, volume)
		}

		a.sweep(named("gone"), sweep.Done)
		a.wantBackedUp(volume)
		if got := len(a.all(sim.Snapshot)); got != s.snapshots {
			a.t.Errorf("there are %d snapshots, not %d", got, s.snapshots)
		}
	})
}

func TestOurSnapshotNamesNoClusterAndExpiresOnlyOnRequest(t *testing.T) {
	simulate(t, func(a *account) {
		a.Volume(1, kops)
		a.Volume(1, kops)
		a.sweep(named("gone"), sweep.Done)
		ours, kept := a.all(sim.Snapshot)[0], a.all(sim.Snapshot)[1].ID
		a.Tag(kept, sim.Tags{resource.KeepTag: ""})
		foreign := a.Add(sim.Resource{Kind: sim.Snapshot})
		for key, value := range ours.Tags {
			if !strings.HasPrefix(key, resource.OwnTagPrefix) || value == "gone" {
				t.Errorf("it has the tag %s=%s", key, value)
			}
		}

		time.Sleep(400 * day)
		p, byName := orphans(0), named("gone")
		p.DeleteData = []string{"snapshot"}
		a.sweep(p, sweep.Done)
		p.ExpireSnapshots, byName.ExpireSnapshots = policy.Duration(401*day), policy.Duration(day)
		a.sweep(p, sweep.Done)
		a.sweep(byName, sweep.Done)
		a.wantThere(ours.ID)

		time.Sleep(2 * day)
		a.sweep(p, sweep.Done)
		a.wantGone(ours.ID)
		a.wantThere(kept, foreign)
	})
}

func TestAClustersSnapshotsGoOnlyOnRequest(t *testing.T) {
	simulate(t, func(a *account) {
		snapshot, p := a.Add(sim.Resource{Kind: sim.Snapshot, Tags: kops}), named("gone")

		p.DeleteData = []string{"bucket"}
		a.wantKept(a.sweep(p, sweep.Done), snapshot, plan.HoldsData)
		p.DeleteData = []string{"snapshot"}
		a.sweep(p, sweep.Done)
		a.wantGone(snapshot)
	})
}
