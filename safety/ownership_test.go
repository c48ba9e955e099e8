package safety_test

import (
	"testing"

	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
)

// Rules 1 to 3: whose is it?

func TestOnlyTheExactNameOwns(t *testing.T) {
	names := []string{"ci", "CI", "ci-1", "ci-10", "ci*", "c?", "*", "ci,ci-1", `ci\`}
	cases := map[string]string{}
	for _, name := range names {
		cases[name] = name
	}
	simulateEach(t, cases, func(a *account, swept string) {
		volumes := map[string]string{}
		for _, name := range names {
			volumes[name] = a.Volume(1, sim.KopsTags(name))
		}

		a.sweep(named(swept), sweep.Done)
		for name, volume := range volumes {
			if name == swept {
				a.wantBackedUp(volume)
			} else {
				a.wantThere(volume)
			}
		}
	})
}

func TestSelectorsAndLikelyNamesProveNothing(t *testing.T) {
	simulate(t, func(a *account) {
		vpc := a.VPC(nil)
		a.SecurityGroup(vpc, "nodes.gone", sim.Tags{"Name": "nodes.gone", "karpenter.sh/discovery": "gone"})
		a.Volume(1, sim.Tags{"Name": "gone-dynamic-pvc-1", "ebs.csi.aws.com/cluster": "true"})

		a.sweep(named("gone"), sweep.Done)
		a.sweep(orphans(0), sweep.Done)
		a.wantNoWrites()
	})
}

func TestSharedBeatsOwned(t *testing.T) {
	simulate(t, func(a *account) {
		group := a.SecurityGroup(a.VPC(nil), "nodes", sim.Shared("gone").With(sim.Tags{"elbv2.k8s.aws/cluster": "gone"}))

		a.sweep(orphans(0), sweep.Done)
		a.wantKept(a.sweep(named("gone"), sweep.Done), group, plan.Shared)
		a.wantNoWrites() // Without the marker, the other tag would own it.
	})
}

func TestEveryClaimantMustBeSwept(t *testing.T) {
	simulateEach(t, map[string]sim.Tags{"owns": sim.Owned("other"), "shares": sim.Shared("other")}, func(a *account, claim sim.Tags) {
		volume := a.Volume(1, kops.With(claim))

		a.wantKept(a.sweep(named("gone"), sweep.Done), volume, plan.OtherCluster)
		a.sweep(named("gone", "other"), sweep.Done)
		a.wantGone(volume)
	})
}

func TestAnInstallersNetworkGoes(t *testing.T) {
	capa := sim.Tags{"sigs.k8s.io/cluster-api-provider-aws/cluster/gone": "owned"}
	simulateEach(t, map[string]sim.Tags{
		"kops": kops, "eksctl": {"alpha.eksctl.io/cluster-name": "gone"}, "Cluster API": capa,
		"OpenShift": sim.Owned("gone").With(sim.Tags{"openshiftClusterID": "0f6c"}),
	}, func(a *account, tags sim.Tags) {
		a.Network(tags)

		a.sweep(orphans(0), sweep.Done)
		a.wantNothingBut()
	})
}

func TestAHandTaggedNetworkNeedsTheFlag(t *testing.T) {
	simulateEach(t, map[string]sim.Tags{"owned": sim.Owned("gone"), "the old key": {"KubernetesCluster": "gone"}}, func(a *account, tags sim.Tags) {
		network := a.Network(tags)

		a.sweep(orphans(0), sweep.Done)
		p := named("gone")
		a.wantKept(a.sweep(p, sweep.Done), network.Private[0], plan.HandTagged)
		a.wantNoWrites()
		p.Network = true
		a.sweep(p, sweep.Done)
		a.wantNothingBut()
	})
}

// plumb adds unclaimed plumbing to a network.
func (a *account) plumb(network sim.Network) []string {
	guardDuty := sim.Tags{"GuardDutyManaged": "true"}
	group := a.SecurityGroup(network.VPC, "GuardDutyManagedSecurityGroup-"+network.VPC, guardDuty)
	return []string{
		group,
		a.Add(sim.Resource{Kind: sim.Endpoint, Name: "com.amazonaws." + home + ".guardduty-data", Subnets: network.Private, Groups: []string{group}, Tags: guardDuty}),
		a.Add(sim.Resource{Kind: sim.RouteTable, VPC: network.VPC}),
		a.Add(sim.Resource{Kind: sim.NetworkACL, VPC: network.VPC}),
	}
}

func TestPlumbingAndGuardDutysEndpointGoWithTheClustersVPCOnly(t *testing.T) {
	simulateEach(t, map[string]plan.Policy{"by name": named("gone"), "orphans": orphans(0)}, func(a *account, p plan.Policy) {
		own, users := a.Network(kops), a.Network(nil)
		a.Kops("gone", users, sim.Remains)
		adopted, foreign := a.plumb(own), a.plumb(users)

		a.sweep(p, sweep.Done)
		a.wantGone(append(adopted, own.VPC)...)
		a.wantThere(foreign...)
	})
}

func TestWhatAnIdleFunctionMightUseIsATenantToOrphans(t *testing.T) {
	simulateEach(t, map[string]sim.Resource{
		"subnet": {Kind: sim.Subnet}, "group": {Kind: sim.SecurityGroup, Name: "lambda"}, "endpoint": {Kind: sim.Endpoint, Type: "Gateway", Name: "com.amazonaws." + home + ".s3"},
	}, func(a *account, idle sim.Resource) {
		network := a.Network(kops)
		idle.VPC = network.VPC
		id := a.Add(idle)

		a.wantBlocked(a.sweep(orphans(0), sweep.Left), network.NATGateway, id)
		a.wantNoWrites()
		a.sweep(named("gone"), sweep.Done)
		a.wantNothingBut()
	})
}

func TestACNIInterfaceIsAdoptedOnlyIfAllItsGroupsAreTheClusters(t *testing.T) {
	simulate(t, func(a *account) {
		c := a.deadEKS()
		subnet, theirs := c.Network.Private[0], a.SecurityGroup(c.Network.VPC, "theirs", nil)
		adopted := []string{c.LeakedInterface(), a.CNIInterface(subnet, c.KarpenterNode(), c.NodeSecurityGroup)}
		mixed, groupless := a.CNIInterface(subnet, "i-0aaa", c.NodeSecurityGroup, theirs), a.CNIInterface(subnet, "i-0bbb")

		o := a.sweep(named("gone"), sweep.Left)
		a.wantGone(adopted...)
		a.wantThere(groupless)
		a.wantBlocked(o, c.NodeSecurityGroup, mixed)
	})
}

func TestUnclaimedVolumesAndAddressesGoOnlyIfIncluded(t *testing.T) {
	simulate(t, func(a *account) {
		c := a.deadEKS()
		node, volume := c.KarpenterNode(), a.Volume(1, nil)
		address := a.Add(sim.Resource{Kind: sim.Address})
		a.Attach(volume, node)
		a.Attach(address, a.Users(node, sim.Interface)[0])
		contested := a.Volume(1, sim.Owned("other"))

		p := named("gone")
		o := a.sweep(p, sweep.Done)
		a.wantKept(o, volume, plan.Unclaimed)
		a.wantKept(o, address, plan.Unclaimed)
		p.Adopt = []string{volume, address, contested}
		a.wantKept(a.sweep(p, sweep.Done), contested, plan.OtherCluster)
		a.wantBackedUp(volume)
		a.wantGone(address)
	})
}

func TestLaunchConfigurationsAreToldByNameAndUse(t *testing.T) {
	simulate(t, func(a *account) {
		network := a.Network(nil)
		configuration := func(name string, users ...sim.Tags) string {
			id := a.Add(sim.Resource{Kind: sim.LaunchConfiguration, Name: name})
			for _, tags := range users {
				a.Add(sim.Resource{Kind: sim.ScalingGroup, Name: name + tags["KubernetesCluster"], Size: 1, Template: id, Subnets: network.Private, Tags: tags})
			}
			return id
		}
		derived, used := configuration("nodes.gone-20200101000000"), configuration("workers", kops)
		lookalike, borrowed := configuration("nodes.gone.too-20200101000000"), configuration("common", kops, nil)

		a.sweep(allowLive("gone"), sweep.Done)
		a.wantGone(derived, used)
		a.wantThere(lookalike, borrowed)
	})
}
