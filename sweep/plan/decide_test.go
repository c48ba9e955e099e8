package plan_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// The rules for the kinds that the simulated account lacks. The package safety has the rest.

func markedAgo(age time.Duration) resource.Tag {
	return resource.Tag{Key: resource.MarkTag, Value: now.Add(-age).Format(time.RFC3339)}
}

func TestFieldANodeGoesBeforeItsProfileRoleAndGroup(t *testing.T) {
	inv := newInventory()
	eks := inv.add(group, "group", kops("gone", resource.Tag{Key: "aws:eks:cluster-name", Value: "gone"}))
	worn := inv.add(profile, "profile", kops("gone"), inv.add(role, "role", kops("gone")))
	inv.add(machine, "node", kops("gone"), eks).Link(resource.Uses, worn.ID)

	var order []resource.ID
	turn := make(chan struct{}, 1)
	inv.want(t, named("gone"), fates{"node": goes, "profile": goes, "role": goes, "group": goes}).Steps.Run(func(s *plan.Step) bool {
		turn <- struct{}{}
		if s.Action == plan.Delete {
			order = append(order, s.Resource.ID)
		}
		<-turn
		return true
	})
	if len(order) != 4 || order[0] != "node" || slices.Index(order, "profile") > slices.Index(order, "role") {
		t.Errorf("the order is %v", order)
	}
}

func TestFieldALogGroupIsDataKnownByItsName(t *testing.T) {
	inv, p := newInventory(), named("gone")
	inv.add(logGroup, "/aws/eks/gone/cluster", nil).NamedFor = "gone"
	inv.add(logGroup, "/aws/eks/gone-2/cluster", nil).NamedFor = "gone-2"

	if kept := inv.want(t, p, fates{"/aws/eks/gone/cluster": plan.HoldsData}).Kept; len(kept) != 1 || kept[0].Basis != plan.Derived || kept[0].Blocks {
		t.Errorf("it is kept as %+v", kept)
	}
	p.DeleteData = []string{"log-group"}
	inv.want(t, p, fates{"/aws/eks/gone/cluster": goes})
}

func TestFieldOnlyTheTaggedRoleGoes(t *testing.T) {
	inv := newInventory()
	inv.add(role, "bastions.gone", nil)
	inv.add(role, "nodes.gone", kops("gone"))

	inv.want(t, named("gone"), fates{"nodes.gone": goes})
}

func TestFieldARoleMadeAgainSinceThePlanStays(t *testing.T) {
	inv := newInventory()
	nodes := inv.add(role, "nodes.gone", kops("gone"))
	nodes.Identity = "AROAFIRST"
	saved := inv.want(t, named("gone"), fates{"nodes.gone": goes}).Save(now)

	inv.want(t, saved.Policy(), fates{"nodes.gone": goes})
	nodes.Identity = "AROASECOND"
	inv.want(t, saved.Policy(), fates{"nodes.gone": plan.NotPlanned})
}

func TestFieldAKeptOrUnreadProfileKeepsItsRole(t *testing.T) {
	inv := newInventory()
	worn := inv.add(profile, "profile", kops("gone", resource.Tag{Key: resource.KeepTag}), inv.add(role, "role", kops("gone")))
	inv.want(t, named("gone"), fates{"profile": plan.KeepTag, "role": plan.InUse})

	worn.Tags, worn.Unread = nil, true
	inv.want(t, named("gone"), fates{"role": plan.InUse})
	worn.Tags = kops("gone")
	inv.want(t, named("gone"), fates{"profile": plan.Unread, "role": plan.InUse})
}

func TestARoleThatAnotherRegionUsesStays(t *testing.T) {
	inv := newInventory()
	worn := inv.add(profile, "profile", kops("gone"), inv.add(role, "role", kops("gone")))
	inv.add(machine, "bastion", nil, worn).Region = elsewhere

	inv.want(t, named("gone"), fates{"profile": plan.InUse, "role": plan.InUse})
}

func TestAGlobalResourceNeedsTheNameDeadEverywhere(t *testing.T) {
	inv, p := newInventory(), named("gone")
	inv.add(role, "role", kops("gone"))
	inv.add(group, "group", kops("gone"))
	inv.add(controlPlane, "gone", nil).Region = elsewhere

	inv.want(t, p, fates{"role": plan.LiveElsewhere, "group": goes})
	p.AllowLive = true
	inv.want(t, p, fates{"role": plan.LiveElsewhere, "group": goes})
}

func TestARegionThatWasNotReadKeepsAGlobalResource(t *testing.T) {
	inv := newInventory()
	inv.add(role, "role", kops("gone"))
	inv.add(group, "group", kops("gone"))

	inv.Witnessed = false
	if !inv.want(t, named("gone"), fates{"role": plan.Unread, "group": goes}).WantsWitnesses {
		t.Error("the plan does not ask for the other regions")
	}
	inv.Witnessed, inv.Gaps = true, []resource.Gap{{Region: elsewhere, Err: errors.New("denied"), Hides: resource.ControlPlane}}
	inv.want(t, named("gone"), fates{"role": plan.Unread, "group": goes})
	inv.Witnesses, inv.Gaps = nil, nil // As when the region is ignored.
	inv.want(t, named("gone"), fates{"role": goes, "group": goes})
}

func TestOrphansMarksAGlobalResourceOnlyBesideRegionalLeftovers(t *testing.T) {
	inv := newInventory()
	inv.add(role, "role", kops("gone"))
	if changes := inv.want(t, orphans(), fates{"role": plan.NoLeftovers}).Changes; len(changes) != 0 {
		t.Errorf("there are %d marks", len(changes))
	}

	inv.add(group, "group", kops("gone"))
	if changes := inv.want(t, orphans(), fates{"role": plan.InGrace, "group": plan.InGrace}).Changes; len(changes) != 2 {
		t.Errorf("there are %d marks", len(changes))
	}
}

func TestOrphansKeepsARoleThatWasUsedAfterItsMark(t *testing.T) {
	inv := newInventory()
	inv.add(role, "idle", kops("gone", markedAgo(100*time.Hour))).LastUsed = now.Add(-101 * time.Hour)
	inv.add(role, "used", kops("gone", markedAgo(100*time.Hour))).LastUsed = now.Add(-99 * time.Hour)

	inv.want(t, orphans(), fates{"idle": goes, "used": plan.UsedSinceMarked})
}

func TestDataGoesKindByKindAndSomeNever(t *testing.T) {
	inv, p := newInventory(), named("gone")
	inv.add(logGroup, "logs", kops("gone"))
	inv.add(bucket, "state", kops("gone"))
	inv.add(bucket, "locked", kops("gone")).Contents = "objects under Object Lock"

	inv.want(t, p, fates{"logs": plan.HoldsData, "state": plan.HoldsData, "locked": plan.NeverDeleted})
	p.DeleteData = []string{"bucket"}
	inv.want(t, p, fates{"logs": plan.HoldsData, "state": goes, "locked": plan.NeverDeleted})
}
