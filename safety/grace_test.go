package safety_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Rule 11: grace and caps.

const day = 24 * time.Hour

// nightly is --orphans with the default grace period.
func nightly() plan.Policy {
	p := named()
	p.Orphans = true
	return p
}

func TestOrphansMarksAndThenWaitsThreeDays(t *testing.T) {
	simulate(t, func(a *account) {
		c := a.deadKops()
		volume, front := c.EtcdVolume(), c.ControllerBalancer("default/shop")
		all := append(c.Network.IDs(), volume, front.Balancer, front.TargetGroup, c.NodeSecurityGroup)

		a.wantKept(a.sweep(nightly(), sweep.Done), volume, plan.InGrace)
		for _, id := range all {
			a.wantTag(id, resource.MarkTag, true)
		}
		marked := a.Resources()
		time.Sleep(3*day - time.Minute)
		a.sweep(nightly(), sweep.Done)
		a.wantUnchanged(marked)
		time.Sleep(2 * time.Minute)
		a.sweep(nightly(), sweep.Done)
		a.wantNothingBut(sim.Snapshot)
	})
}

func TestWhatCannotBeMarkedStaysAndHoldsNothingElseBack(t *testing.T) {
	simulate(t, func(a *account) {
		c := a.deadKops()
		full := sim.Owned(c.Name)
		for i := range resource.MaxTags - 1 {
			full[fmt.Sprint("key", i)] = ""
		}
		a.sweep(nightly(), sweep.Done)
		time.Sleep(2 * day)
		volume := a.Add(sim.Resource{Kind: sim.Volume, Created: time.Now(), Tags: full})
		time.Sleep(2 * day)
		a.wantKept(a.sweep(nightly(), sweep.Left), c.Network.VPC, plan.InGrace)
		time.Sleep(4 * day)
		a.wantKept(a.sweep(nightly(), sweep.Left), volume, plan.Unmarkable)
		a.wantThere(volume)
		a.wantNothingBut(sim.Volume)
	})
}

func TestAClusterWhoseMarksAreDeniedIsNeverDue(t *testing.T) {
	simulate(t, func(a *account) {
		a.deadKops()
		before := a.Resources()
		a.SetFaults(sim.Faults{Deny: []string{"ec2:CreateTags"}})
		for range 2 {
			a.sweep(nightly(), sweep.Failed)
			time.Sleep(4 * day)
		}
		a.wantUnchanged(before)
	})
}

func TestGraceStartsAgain(t *testing.T) {
	simulateEach(t, map[string]func(*account, *sim.Cluster){
		"seen alive": func(a *account, c *sim.Cluster) {
			machine := a.Instance(c.Network.Private[0], kops)
			a.sweep(nightly(), sweep.Done)
			a.wantTag(c.NodeSecurityGroup, resource.MarkTag, false)
			a.Erase(machine)
		},
		"gains a resource": func(_ *account, c *sim.Cluster) { c.EtcdVolume() },
		"gains one with a copied mark": func(a *account, c *sim.Cluster) {
			a.Add(sim.Resource{Kind: sim.Volume, Created: time.Now(), Tags: a.get(c.NodeSecurityGroup).Tags})
		},
		"a mark is damaged": func(a *account, c *sim.Cluster) { a.Tag(c.NodeSecurityGroup, sim.Tags{resource.MarkTag: "yesterday"}) },
	}, func(a *account, happen func(*account, *sim.Cluster)) {
		c := a.deadKops()
		a.sweep(nightly(), sweep.Done)
		time.Sleep(2 * day)
		happen(a, c)

		for range 2 {
			time.Sleep(2 * day)
			a.sweep(nightly(), sweep.Done)
			a.wantThere(append(c.Templates, c.Network.NATGateway)...)
		}
		time.Sleep(2 * day)
		a.sweep(nightly(), sweep.Done)
		a.wantNothingBut(sim.Snapshot)
	})
}

func TestGraceStartsAgainForAClusterSeenAliveInMidRun(t *testing.T) {
	simulate(t, func(a *account) {
		volume, subnet := a.Volume(1, kops), a.usersSubnet()
		a.sweep(nightly(), sweep.Done)
		time.Sleep(4 * day)
		var machine string
		a.onFirst("CreateSnapshot", func() { machine = a.Instance(subnet, kops) })
		a.sweep(nightly(), sweep.Left)
		a.Erase(machine)

		time.Sleep(day)
		a.wantKept(a.sweep(nightly(), sweep.Done), volume, plan.InGrace)
	})
}

func TestAFailedReadLeavesTheMarks(t *testing.T) {
	simulate(t, func(a *account) {
		a.plumb(a.deadKops().Network)
		a.sweep(nightly(), sweep.Done)
		marked := a.Resources()
		time.Sleep(4 * day)
		a.SetFaults(sim.Faults{Deny: []string{"eks:ListClusters"}})

		a.sweep(nightly(), sweep.Failed)
		a.wantUnchanged(marked)
	})
}

func TestNoGraceLeavesNoMarks(t *testing.T) {
	simulate(t, func(a *account) {
		a.deadKops()

		a.sweep(orphans(0), sweep.Done)
		a.wantNothingBut()
		for _, call := range a.Writes() {
			if call.Operation == "CreateTags" {
				t.Errorf("it marked %v", call.IDs)
			}
		}
	})
}

func TestThePartsOfAMachineThatIsShuttingDownAreLeftToAWS(t *testing.T) {
	simulate(t, func(a *account) {
		node := a.deadEKS().KarpenterNode()
		a.delete(node)

		a.sweep(nightly(), sweep.Done)
		for _, call := range a.Writes() {
			if call.Operation != "CreateTags" {
				t.Errorf("in the grace period: %+v", call)
			}
		}
	})
}

func TestPastACapNothingIsDeleted(t *testing.T) {
	type fleet struct{ clusters, each int }
	simulateEach(t, map[string]fleet{"50 clusters": {50, 1}, "5,000 resources": {2, 2500}}, func(a *account, f fleet) {
		for i := range f.clusters * f.each {
			a.Add(sim.Resource{Kind: sim.Address, Tags: sim.Owned(fmt.Sprint("ci-", i%f.clusters))})
		}
		if got := len(a.plan(orphans(0)).Plan.Deletions); got != f.clusters*f.each {
			a.t.Errorf("at the cap, %d are to go", got)
		}
		oneMore := a.Add(sim.Resource{Kind: sim.Address, Tags: sim.Owned("one-more")})

		a.wantKept(a.sweep(orphans(0), sweep.Left), oneMore, plan.OverCap)
		a.wantNoWrites()
	})
}
