package safety_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Rules 8 and 9: is it dead?

func TestOnlyADeadClusterIsSwept(t *testing.T) {
	type sign struct {
		sim.Resource
		inClusterGroup bool
		want           cluster.Status
	}
	owned := sim.Owned("gone")
	karpenters := owned.With(sim.Tags{"eks:eks-cluster-name": "gone", "karpenter.sh/nodepool": "default"})
	nodeGroups := owned.With(sim.Tags{"eks:cluster-name": "gone", "eks:nodegroup-name": "default"})
	simulateEach(t, map[string]sign{
		"EKS knows the name":              {Resource: sim.Resource{Kind: sim.EKSCluster, Name: "gone"}, want: cluster.Live},
		"a machine":                       {Resource: sim.Resource{Kind: sim.Instance, Tags: owned}, want: cluster.Live},
		"a machine that is shared":        {Resource: sim.Resource{Kind: sim.Instance, Tags: sim.Shared("gone")}, want: cluster.Live},
		"a hidden managed machine":        {Resource: sim.Resource{Kind: sim.Instance, Tags: karpenters, Managed: true}, want: cluster.Live},
		"Karpenter's tags alone":          {Resource: sim.Resource{Kind: sim.Instance, Tags: karpenters}, want: cluster.Live},
		"another cluster's proof":         {Resource: sim.Resource{Kind: sim.Instance, Tags: owned.With(sim.Tags{"aws:eks:cluster-name": "other"})}, want: cluster.Live},
		"a stopped machine":               {Resource: sim.Resource{Kind: sim.Instance, Tags: owned, State: "stopped"}, want: cluster.Parked},
		"a scaling group of none":         {Resource: sim.Resource{Kind: sim.ScalingGroup, Name: "masters", Tags: owned}, want: cluster.Parked},
		"ROSA":                            {Resource: sim.Resource{Kind: sim.Volume, Tags: owned.With(sim.Tags{"red-hat-managed": "true"})}, want: cluster.Parked},
		"HyperShift":                      {Resource: sim.Resource{Kind: sim.Volume, Tags: owned.With(sim.Tags{"hypershift.openshift.io/infra-id": "gone"})}, want: cluster.Parked},
		"a machine in EKS's group":        {Resource: sim.Resource{Kind: sim.Instance, Tags: karpenters}, inClusterGroup: true, want: cluster.Dead},
		"a machine that EKS tagged":       {Resource: sim.Resource{Kind: sim.Instance, Tags: owned.With(sim.Tags{"aws:eks:cluster-name": "gone"})}, want: cluster.Dead},
		"a managed node group's machines": {Resource: sim.Resource{Kind: sim.ScalingGroup, Name: "eks-default", Size: 2, Tags: nodeGroups}, want: cluster.Dead},
	}, func(a *account, s sign) {
		c := a.deadEKS()
		volume := c.ClaimVolume("data", 1)
		if s.Subnets = c.Network.Private[:1]; s.inClusterGroup {
			s.Groups = []string{c.NodeSecurityGroup}
		}
		id := a.Add(s.Resource)

		if got := a.plan(named("gone")).Plan.Clusters[0].Verdict.Status(); got != s.want {
			a.t.Errorf("the cluster is %s, not %s", got, s.want)
		}
		a.sweep(orphans(0), sweep.Done)
		if s.want == cluster.Dead {
			a.wantGone(volume, id)
			return
		}
		a.sweep(named("gone"), sweep.Refused)
		a.wantNoWrites()
	})
}

func TestAHibernatingGardenerClusterIsParked(t *testing.T) {
	simulate(t, func(a *account) {
		a.Volume(1, sim.Owned("shoot--team--prod"))

		a.sweep(orphans(0), sweep.Done)
		a.sweep(named("shoot--team--prod"), sweep.Refused)
		a.wantNoWrites()
	})
}

func TestAClusterThatCannotBeJudgedIsLeftAlone(t *testing.T) {
	simulateEach(t, map[string]string{
		"control planes": "eks:ListClusters", "machines": "ec2:DescribeInstances", "scaling groups": "autoscaling:DescribeAutoScalingGroups",
	}, func(a *account, call string) {
		a.deadKops().EtcdVolume()
		a.SetFaults(sim.Faults{Deny: []string{call}})

		for _, p := range []plan.Policy{named("gone"), orphans(0), allowLive("gone")} {
			if report := summary(a.sweep(p, sweep.Failed)); !strings.Contains(report, call) {
				a.t.Errorf("the call is not named in\n%s", report)
			}
		}
		a.wantNoWrites()
		if standing := a.plan(named("gone")).Plan.Clusters[0].Standing; standing != plan.Unjudged {
			a.t.Errorf("the cluster is %s", standing)
		}
	})
}

func TestASweepByNameWaitsForADeletingCluster(t *testing.T) {
	simulate(t, func(a *account) {
		c := a.EKS("gone", a.Network(nil), sim.Running)
		a.Subnet(a.VPC(nil), sim.KopsTags("other")) // For its sake, --orphans reads the cluster's status too.
		volume, front := c.ClaimVolume("data", 1), c.ServiceBalancer("default/web")
		a.delete(c.NodeGroup)
		a.Settle()
		a.delete(c.ControlPlane)
		a.BeforeCall(func(call sim.Call) {
			if call.Write && call.Operation != "DeleteSubnet" && a.Exists(c.ControlPlane) {
				t.Errorf("%s came while EKS still had the cluster", call.Operation)
			}
		})

		a.sweep(orphans(0), sweep.Done)
		a.wantThere(volume)
		a.sweep(named("gone"), sweep.Done)
		a.wantGone(volume, front.Balancer, front.SecurityGroup, c.NodeSecurityGroup)
	})
}

// liveEKS builds the running cluster "live" with every kind of part, in a network that eksctl made.
func (a *account) liveEKS() *sim.Cluster {
	c := a.EKS("live", a.Network(sim.Tags{"alpha.eksctl.io/cluster-name": "live"}), sim.Running)
	for _, name := range []string{"apps", "system"} {
		a.Add(sim.Resource{Kind: sim.FargateProfile, Name: name, Owner: c.ControlPlane, Subnets: c.Network.Private})
	}
	a.Add(sim.Resource{Kind: sim.Addon, Name: "vpc-cni", Owner: c.ControlPlane})
	a.Attach(c.ClaimVolume("data", 1), c.Nodes[0])
	c.ControllerBalancer("default/shop")
	c.KarpenterNode()
	return c
}

func TestAllowLiveTakesAnEKSClusterWithAllItsParts(t *testing.T) {
	simulate(t, func(a *account) {
		a.liveEKS()
		volume := a.all(sim.Volume)[1].ID

		a.sweep(allowLive("live"), sweep.Done)
		a.wantNothingBut(sim.Snapshot)
		a.wantBackedUp(volume)
		for _, call := range a.Writes() {
			if call.Service == "eks" && call.Error != "" {
				t.Errorf("out of order: %+v", call)
			}
		}
	})
}

func TestAllowLiveLiftsNoOtherRule(t *testing.T) {
	keep := func(r *sim.Resource) { r.Tags[resource.KeepTag] = "" }
	type obstacle struct {
		add  func(*account, *sim.Cluster)
		want sweep.Status
	}
	simulateEach(t, map[string]obstacle{
		"deletion protection": {func(a *account, c *sim.Cluster) {
			a.Update(c.ControlPlane, func(r *sim.Resource) { r.Protected = true })
		}, sweep.Left},
		"a kept node group": {func(a *account, c *sim.Cluster) { a.Update(c.NodeGroup, keep) }, sweep.Done},
		"a kept node":       {func(a *account, c *sim.Cluster) { a.Update(c.Nodes[0], keep) }, sweep.Done},
		// EKS would delete each of the rest with the cluster.
		"a kept cluster group": {func(a *account, c *sim.Cluster) { a.Update(c.NodeSecurityGroup, keep) }, sweep.Done},
		"a borrowed template": {func(a *account, c *sim.Cluster) {
			a.Add(sim.Resource{Kind: sim.ScalingGroup, Name: "copy", Template: c.Templates[0], Subnets: []string{a.usersSubnet()}})
		}, sweep.Left},
		"a kept Auto Mode machine": {func(a *account, c *sim.Cluster) {
			a.Update(a.Add(sim.Resource{Kind: sim.Instance, Managed: true, Subnets: c.Network.Private[:1], Tags: sim.Tags{cluster.AutoModeKey: "live"}}), keep)
		}, sweep.Done},
		"a kept Auto Mode balancer": {func(a *account, c *sim.Cluster) {
			a.Update(a.Add(sim.Resource{Kind: sim.Balancer, Name: "web", Subnets: c.Network.Private, Tags: sim.Tags{cluster.AutoModeKey: "live"}}), keep)
		}, sweep.Done},
	}, func(a *account, o obstacle) {
		o.add(a, a.liveEKS())

		a.sweep(allowLive("live"), o.want)
		a.wantNoWrites()
	})
}

func TestADatabaseInTheClusterGroupKeepsTheGroupButNotTheCluster(t *testing.T) {
	simulate(t, func(a *account) {
		c := a.liveEKS()
		database := a.Database(c.Network.Private[0], c.NodeSecurityGroup)

		a.wantBlocked(a.sweep(allowLive("live"), sweep.Left), c.NodeSecurityGroup, database)
		a.wantGone(c.ControlPlane)
		a.wantThere(c.Network.IDs()...)
	})
}

func TestAllowLiveIsForTheNamedClustersInOneRegion(t *testing.T) {
	simulate(t, func(a *account) {
		network, far := a.Network(nil), a.Account.Region(elsewhere)
		a.Kops("neighbour", network, sim.Running)
		far.Kops("live", far.Network(sim.KopsTags("live")), sim.Running)
		before := a.Resources()
		c := a.Kops("live", network, sim.Running)

		unattended := orphans(0)
		unattended.AllowLive = true
		if _, err := planAndApply(a.t.Context(), a.Account, unattended, home); err == nil {
			t.Error("it was combined with --orphans")
		}
		if _, err := planAndApply(a.t.Context(), a.Account, allowLive("live"), home, elsewhere); err == nil {
			t.Error("it was used in two regions")
		}
		a.wantNoWrites()
		a.sweep(allowLive("live"), sweep.Done)
		a.wantGone(slices.Concat(c.Nodes, c.ScalingGroups, c.Templates)...)
		a.wantUnchanged(before)
	})
}

func TestOneRegionsFailureDoesNotStopTheOthers(t *testing.T) {
	simulate(t, func(a *account) {
		a.deadKops()
		const disabled = "ap-east-1"

		o := a.sweepIn([]string{disabled, home}, orphans(0), sweep.Failed)
		a.wantNothingBut()
		if slices.ContainsFunc(o.Gaps, func(gap resource.Gap) bool { return gap.Region != disabled }) {
			t.Errorf("the gaps are %v", o.Gaps)
		}
	})
}

func TestANameIsJudgedRegionByRegion(t *testing.T) {
	simulate(t, func(a *account) {
		far := a.Account.Region(elsewhere)
		far.Kops("gone", far.Network(kops), sim.Running).EtcdVolume()
		before := a.Resources()
		dead := a.deadKops()

		a.sweepIn([]string{home, elsewhere}, orphans(0), sweep.Done)
		a.wantGone(dead.Network.IDs()...)
		a.wantUnchanged(before)
	})
}
