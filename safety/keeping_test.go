package safety_test

import (
	"slices"
	"testing"
	"time"

	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Rules 4 to 7: what stays, and what it keeps.

// tenants each add one to a network.
var tenants = map[string]func(*account, sim.Network) string{
	"machine": func(a *account, n sim.Network) string { return a.Instance(n.Private[0], nil) },
	"hidden managed machine": func(a *account, n sim.Network) string {
		return a.Add(sim.Resource{Kind: sim.Instance, Subnets: n.Private[:1], Managed: true})
	},
	"database": func(a *account, n sim.Network) string { return a.Database(n.Private[0]) },
	"function": func(a *account, n sim.Network) string {
		return a.Add(sim.Resource{Kind: sim.Interface, Type: "lambda", Description: "AWS Lambda VPC ENI-report", Requester: "210987654321", Device: 1, Subnets: n.Private[:1]})
	},
	"unexplained interface": func(a *account, n sim.Network) string {
		return a.Add(sim.Resource{Kind: sim.Interface, Subnets: n.Private[:1]})
	},
	"interface that only says it is a balancer's": func(a *account, n sim.Network) string {
		return a.Add(sim.Resource{Kind: sim.Interface, Description: "ELB long-gone", Subnets: n.Private[:1]})
	},
	"balancer": func(a *account, n sim.Network) string {
		return a.Add(sim.Resource{Kind: sim.Balancer, Name: "theirs", Subnets: n.Private})
	},
	"NAT gateway": func(a *account, n sim.Network) string {
		gateway, _ := a.NATGateway(n.Public[1], nil)
		return gateway
	},
	"parked cluster": func(a *account, n sim.Network) string {
		return a.SecurityGroup(n.VPC, "workers", sim.Tags{"kubernetes.io/cluster/shoot--team--prod": "1"})
	},
	"peering": func(a *account, n sim.Network) string {
		return a.Add(sim.Resource{Kind: sim.Peering, VPC: a.VPC(nil), Peer: n.VPC})
	},
	"VPN gateway": func(a *account, n sim.Network) string { return a.Add(sim.Resource{Kind: sim.VPNGateway, VPC: n.VPC}) },
	"transit attachment": func(a *account, n sim.Network) string {
		return a.Add(sim.Resource{Kind: sim.TransitAttachment, Subnets: n.Private[:1]})
	},
}

func TestATenantKeepsAllOfTheClustersVPC(t *testing.T) {
	simulateEach(t, tenants, func(a *account, add func(*account, sim.Network) string) {
		c := a.deadKops()
		tenant, plumbing := add(a, c.Network), a.plumb(c.Network)

		a.wantBlocked(a.sweep(named("gone"), sweep.Left), c.Network.VPC, tenant)
		a.wantThere(slices.Concat(c.Network.IDs(), plumbing)...)
		a.wantGone(append(c.Templates, c.NodeSecurityGroup)...)
	})
}

func TestATenantKeepsEvenWhatItHasNoLinkTo(t *testing.T) {
	simulateEach(t, tenants, func(a *account, add func(*account, sim.Network) string) {
		vpc := a.VPC(kops)
		subnets, unused := []string{a.Subnet(vpc, kops), a.Subnet(vpc, kops)}, a.Subnet(vpc, kops)
		tenant := add(a, sim.Network{VPC: vpc, Public: subnets, Private: subnets})

		a.wantBlocked(a.sweep(named("gone"), sweep.Left), unused, tenant)
		a.wantNoWrites()
	})
}

func TestInAnothersVPCATenantKeepsWhatItUses(t *testing.T) {
	simulate(t, func(a *account) {
		network := a.Network(kops)
		a.Update(network.VPC, func(r *sim.Resource) { r.Tags = sim.Tags{} })
		database := a.Database(network.Private[0])

		a.wantBlocked(a.sweep(named("gone"), sweep.Left), network.NATGateway, database)
		a.wantThere(network.Private[0], network.PrivateTable, network.Address, network.Public[0], network.PublicTable, network.InternetGateway)
		a.wantGone(network.Private[1], network.Public[1])
	})
}

func TestTheClustersOwnLinksGo(t *testing.T) {
	simulate(t, func(a *account) {
		network, far := a.Network(kops), a.VPC(nil)
		links := []string{
			a.Add(sim.Resource{Kind: sim.Peering, VPC: network.VPC, Peer: far, Tags: kops}),
			a.Add(sim.Resource{Kind: sim.VPNGateway, VPC: network.VPC, Tags: kops}),
			a.Add(sim.Resource{Kind: sim.TransitAttachment, Subnets: network.Private, Tags: kops}),
		}

		a.sweep(named("gone"), sweep.Done)
		a.wantGone(append(links, network.VPC)...)
		a.wantThere(far)
	})
}

func TestTheInterfaceOfWhatIsGoneIsNoTenant(t *testing.T) {
	simulateEach(t, map[string]bool{"it vanishes": false, "it is left detached": true}, func(a *account, leaks bool) {
		network := a.Network(kops)
		a.Erase(a.Add(sim.Resource{Kind: sim.ClassicBalancer, Name: "theirs", Subnets: network.Public, Public: true, Leaks: leaks}))
		a.Add(sim.Resource{Kind: sim.Balancer, Name: "ours", Subnets: network.Private, Leaks: leaks, Tags: kops})

		a.sweep(named("gone"), sweep.Done)
		a.wantNothingBut()
	})
}

func TestAVolumeOnAForeignMachineStays(t *testing.T) {
	simulateEach(t, map[string]bool{"running": false, "being replaced": true}, func(a *account, leaving bool) {
		machine, volume := a.Instance(a.usersSubnet(), nil), a.Volume(1, kops)
		a.Attach(volume, machine)
		if leaving {
			a.delete(machine)
		}

		a.sweep(named("gone"), sweep.Left)
		a.wantNoWrites()
	})
}

func TestABalancerWithAForeignTargetStays(t *testing.T) {
	type target struct {
		byAddress, unhealthy, outside, stays bool
	}
	simulateEach(t, map[string]target{
		"a machine":                     {stays: true},
		"an unhealthy machine":          {unhealthy: true, stays: true},
		"an unhealthy interface":        {byAddress: true, unhealthy: true, stays: true},
		"a healthy address far away":    {byAddress: true, outside: true, stays: true},
		"an unhealthy address far away": {byAddress: true, outside: true, unhealthy: true},
	}, func(a *account, c target) {
		cluster := a.deadEKS()
		front := cluster.ControllerBalancer("default/shop")
		id, targetType := a.Instance(cluster.Network.Private[0], nil), "instance"
		if c.outside {
			far := a.Account.Region(elsewhere)
			id = far.Instance(far.Subnet(far.VPC(nil), nil), nil)
		}
		if c.byAddress {
			id, targetType = a.Users(id, sim.Interface)[0], "ip"
		}
		a.Update(front.TargetGroup, func(r *sim.Resource) { r.Targets, r.Type, r.Unhealthy = []string{id}, targetType, c.unhealthy })

		if c.stays {
			a.sweep(named("gone"), sweep.Left)
			a.wantThere(front.Balancer, front.TargetGroup, front.SecurityGroup)
		} else {
			a.sweep(named("gone"), sweep.Done)
			a.wantGone(front.Balancer, front.TargetGroup)
		}
	})
}

func TestWhatSomethingElseRefersToStays(t *testing.T) {
	simulate(t, func(a *account) {
		c := a.deadKops()
		options := a.Add(sim.Resource{Kind: sim.DHCPOptions, Tags: kops})
		vpc := a.Add(sim.Resource{Kind: sim.VPC, DHCPOptions: options})
		user := a.Add(sim.Resource{Kind: sim.ScalingGroup, Name: "copy", Template: c.Templates[1], Subnets: []string{a.Subnet(vpc, nil)}})

		o := a.sweep(named("gone"), sweep.Left)
		a.wantBlocked(o, c.Templates[1], user)
		a.wantBlocked(o, c.NodeSecurityGroup, user)
		a.wantBlocked(o, options, vpc)
		a.wantGone(c.Templates[0])
	})
}

func TestOrphansNeverTakesWhatItHasSeenInUse(t *testing.T) {
	simulate(t, func(a *account) {
		c := a.deadEKS()
		machine, volume, front := a.Instance(c.Network.Private[0], nil), c.ClaimVolume("data", 1), c.ServiceBalancer("default/web")
		a.Attach(volume, machine)
		a.Update(front.Balancer, func(r *sim.Resource) { r.Targets = []string{machine} })
		a.sweep(orphans(0), sweep.Left)

		a.delete(machine) // The night's scale-down.
		time.Sleep(30 * 24 * time.Hour)
		o := a.sweep(orphans(0), sweep.Left)
		a.wantKept(o, volume, plan.SeenInUse)
		a.wantKept(o, front.Balancer, plan.SeenInUse)

		a.sweep(named("gone"), sweep.Done)
		a.wantGone(volume, front.Balancer)
	})
}

func TestSharedMarkersComeOffInASweepByName(t *testing.T) {
	simulate(t, func(a *account) {
		network := a.Network(nil)
		a.Kops("live", network, sim.Running)
		subnet, old := network.Private[0], network.Private[1]
		a.Tag(subnet, sim.Shared("gone").With(sim.Shared("live")))
		a.Tag(old, sim.Shared("gone").With(sim.Tags{"KubernetesCluster": "gone"}))
		protected := a.Subnet(network.VPC, sim.Shared("gone").With(sim.Tags{resource.KeepTag: ""}))

		a.sweep(orphans(0), sweep.Done)
		a.sweep(named("live"), sweep.Refused)
		a.wantNoWrites()
		a.sweep(named("gone"), sweep.Done)
		a.wantTag(subnet, "kubernetes.io/cluster/gone", false)
		a.wantTag(subnet, "kubernetes.io/cluster/live", true)
		a.wantTag(old, "kubernetes.io/cluster/gone", false)
		a.wantTag(old, "KubernetesCluster", false)
		a.wantTag(protected, "kubernetes.io/cluster/gone", true)
	})
}

func TestNoRuleIsRevokedForAGroupThatStays(t *testing.T) {
	simulateEach(t, map[string]bool{"known beforehand": false, "AWS refuses its member": true}, func(a *account, refused bool) {
		c := a.deadEKS()
		rule := a.Allow(a.SecurityGroup(c.Network.VPC, "db", nil), c.NodeSecurityGroup, 5432)
		if refused {
			a.SetFaults(sim.Faults{Refuse: map[string]string{c.KarpenterNode(): "OperationNotPermitted"}})
		} else {
			a.Instance(c.Network.Private[0], nil, c.NodeSecurityGroup)
		}

		a.sweep(named("gone"), sweep.Left)
		a.wantThere(rule)
	})
}

func TestTheKeepTagKeepsWithAllThatIsNeeded(t *testing.T) {
	simulateEach(t, map[string]string{"true": "true", "false": "false", "empty": ""}, func(a *account, value string) {
		c := a.EKS("gone", a.Network(kops), sim.Remains)
		node, volume := c.KarpenterNode(), c.ClaimVolume("data", 1)
		a.Attach(volume, node)
		a.Tag(node, sim.Tags{resource.KeepTag: value})

		a.wantKept(a.sweep(named("gone"), sweep.Done), node, plan.KeepTag)
		a.wantNoWrites()
	})
}

func TestAKeptRootVolumeKeepsItsMachine(t *testing.T) {
	simulate(t, func(a *account) {
		node := a.deadEKS().KarpenterNode()
		a.Tag(a.Users(node, sim.Volume)[0], sim.Tags{resource.KeepTag: ""})

		a.sweep(named("gone"), sweep.Done)
		a.wantNoWrites()
	})
}

func TestAKeptGroupsRulesAreNotRevoked(t *testing.T) {
	simulate(t, func(a *account) {
		c := a.deadEKS()
		a.Allow(a.SecurityGroup(c.Network.VPC, "audit", sim.Tags{resource.KeepTag: ""}), c.NodeSecurityGroup, 443)

		a.wantKept(a.sweep(named("gone"), sweep.Done), c.NodeSecurityGroup, plan.KeepTag)
		a.wantNoWrites()
	})
}

func TestAWSsProtectionIsNeverTried(t *testing.T) {
	simulateEach(t, map[string]sim.Resource{
		"termination":              {Kind: sim.Instance, Protected: true},
		"stop":                     {Kind: sim.Instance, StopProtected: true},
		"balancer's deletion":      {Kind: sim.Balancer, Name: "api", Protected: true},
		"scaling group's deletion": {Kind: sim.ScalingGroup, Name: "nodes", Size: 1, Protected: true},
	}, func(a *account, protected sim.Resource) {
		protected.Subnets, protected.Tags = a.Network(kops).Private[:1], kops
		id := a.Add(protected)

		a.wantKept(a.sweep(allowLive("gone"), sweep.Left), id, plan.Protected)
		a.wantNoWrites()
	})
}

func TestAProtectedMemberKeepsItsScalingGroup(t *testing.T) {
	simulate(t, func(a *account) {
		c := a.Kops("gone", a.Network(nil), sim.Running)
		a.Update(c.Nodes[1], func(r *sim.Resource) { r.Protected = true }) // Auto Scaling would ignore it.

		a.wantBlocked(a.sweep(allowLive("gone"), sweep.Left), c.ScalingGroups[1], c.Nodes[1])
		a.wantGone(c.ScalingGroups[0])
	})
}

func TestADefaultOrKeptVPCKeepsItsWholeNetwork(t *testing.T) {
	simulateEach(t, map[string]func(*sim.Resource){
		"default": func(vpc *sim.Resource) { vpc.Default = true },
		"kept":    func(vpc *sim.Resource) { vpc.Tags[resource.KeepTag] = "" },
	}, func(a *account, protect func(*sim.Resource)) {
		c := a.deadKops()
		a.Update(c.Network.VPC, protect)

		a.wantKept(a.sweep(named("gone"), sweep.Done), c.Network.NATGateway, plan.KeptVPC)
		a.wantThere(c.Network.IDs()...)
		a.wantGone(c.NodeSecurityGroup)
	})
}

func TestThePolicyProtectsNamesTagsAndKinds(t *testing.T) {
	simulate(t, func(a *account) {
		byName, byTag := a.Volume(1, sim.Owned("Prod-eu")), a.Volume(1, kops.With(sim.Tags{"env": "prod"}))
		byKind, free := a.Add(sim.Resource{Kind: sim.Address, Tags: kops}), a.Volume(1, kops)
		p := orphans(0)
		p.Protect, p.ProtectTags, p.SkipKinds = []string{"prod-*"}, []string{"env=prod"}, []string{"address"}

		a.sweep(p, sweep.Done)
		a.wantThere(byName, byTag, byKind)
		a.wantGone(free)
	})
}

func TestAFailedReadKeepsWhatItMightHaveShownInUse(t *testing.T) {
	simulateEach(t, map[string]string{"listing": "ec2:DescribeVpcPeeringConnections", "details": "ec2:DescribeInstanceAttribute"}, func(a *account, call string) {
		c := a.EKS("gone", a.Network(kops), sim.Remains)
		c.KarpenterNode()
		a.SetFaults(sim.Faults{Deny: []string{call}})

		a.sweep(named("gone"), sweep.Failed)
		a.wantThere(c.Network.IDs()...)
	})
}
