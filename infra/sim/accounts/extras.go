package accounts

import (
	"maps"
	"slices"

	"github.com/clustersweep/clustersweep/infra/sim"
)

var extraNames = slices.Sorted(maps.Keys(extras))

// extras are what other people add in and around a cluster.
var extras = map[string]func(*builder, *Cluster){
	// Plumbing.
	"hand-made group": func(b *builder, c *Cluster) {
		group := b.note(b.region.SecurityGroup(c.Network.VPC, "debug-"+c.Name, nil), idle)
		b.region.Allow(group, c.NodeSecurityGroup, 22)
		b.region.Allow(c.NodeSecurityGroup, group, 22)
	},
	"hand-made subnet": func(b *builder, c *Cluster) {
		subnets := []string{b.note(b.region.Subnet(c.Network.VPC, nil), idle)}
		b.note(b.region.Add(sim.Resource{Kind: sim.RouteTable, Subnets: subnets, Targets: []string{c.Network.NATGateway}}), plumbing)
	},
	"hand-made ACL and gateway": func(b *builder, c *Cluster) {
		b.note(b.region.Add(sim.Resource{Kind: sim.NetworkACL, VPC: c.Network.VPC}), plumbing)
		b.note(b.region.Add(sim.Resource{Kind: sim.EgressOnlyGateway, VPC: c.Network.VPC}), plumbing)
	},
	"hand-made endpoint": func(b *builder, c *Cluster) {
		b.note(b.region.Add(sim.Resource{Kind: sim.Endpoint, Name: "com.amazonaws." + Region + ".ecr.api", Subnets: b.subnet(c)}), idle)
	},
	"GuardDuty's endpoint": func(b *builder, c *Cluster) {
		tags := sim.Tags{"GuardDutyManaged": "true"}
		group := b.note(b.region.SecurityGroup(c.Network.VPC, "GuardDutyManagedSecurityGroup-"+c.Network.VPC, tags), plumbing)
		b.note(b.region.Add(sim.Resource{Kind: sim.Endpoint, Name: "com.amazonaws." + Region + ".guardduty-data", Subnets: c.Network.Private, Groups: []string{group}, Tags: tags}), plumbing)
	},
	"rules in the default group": func(b *builder, c *Cluster) {
		group, egress := b.region.DefaultGroup(c.Network.VPC), b.oneIn(2, "egress")
		b.region.Add(sim.Resource{Kind: sim.Rule, Owner: group, Peer: c.NodeSecurityGroup, Port: 5432, Egress: egress})
		b.region.Add(sim.Resource{Kind: sim.Rule, Owner: group, CIDR: "192.0.2.0/24", Port: 5432, Egress: egress})
	},
	"vanished balancer's interface": func(b *builder, c *Cluster) {
		b.note(b.region.Add(sim.Resource{Kind: sim.Interface, Description: "ELB vanished", Requester: "amazon-elb", State: "available", Subnets: b.subnet(c)}), leakedService, c)
	},

	// What is on its way out as the sweep begins.
	"machine that is shutting down": func(b *builder, c *Cluster) {
		b.leaving = append(b.leaving, b.region.Instance(b.subnet(c)[0], c.Tags, c.NodeSecurityGroup))
	},
	"balancer that was just deleted": func(b *builder, c *Cluster) {
		balancer := sim.Resource{Kind: sim.ClassicBalancer, Name: "just-deleted-" + c.Name, Public: true, Subnets: c.Network.Public, Groups: []string{c.NodeSecurityGroup}}
		b.leaving = append(b.leaving, b.region.Add(balancer))
	},

	// What is never adopted.
	"unclaimed volume and target group": func(b *builder, c *Cluster) {
		volume := b.region.Volume(10, sim.Tags{"Name": c.Name, "ebs.csi.aws.com/cluster": "true"})
		if len(c.Nodes) > 0 {
			b.Account.Attach(volume, c.Nodes[0])
		}
		b.region.Add(sim.Resource{Kind: sim.TargetGroup, Name: "spare-" + c.Name, VPC: c.Network.VPC})
	},
	"unclaimed address and DHCP options": func(b *builder, c *Cluster) {
		b.Account.Update(c.Network.Address, func(r *sim.Resource) { r.Tags = sim.Tags{} })
		b.note(c.Network.Address, stranger)
		b.useDHCPOptions(c.Network.VPC, b.region.Add(sim.Resource{Kind: sim.DHCPOptions}))
	},

	// Tenants.
	"database": func(b *builder, c *Cluster) {
		group := b.note(b.region.SecurityGroup(c.Network.VPC, "db-"+c.Name, nil), idle)
		b.region.Allow(group, c.NodeSecurityGroup, 5432)
		b.note(b.region.Database(b.subnet(c)[0], pick(b, "its group", group, c.NodeSecurityGroup)), occupant)
	},
	"unexplained interface": func(b *builder, c *Cluster) {
		eni := pick(b, "which",
			sim.Resource{Description: "failover address"},
			sim.Resource{Description: "AWS Lambda VPC ENI-report", Type: "lambda", Requester: "210987654321", Device: 1})
		eni.Kind, eni.Subnets = sim.Interface, b.subnet(c)
		b.note(b.region.Add(eni), occupant)
	},
	"foreign machine": func(b *builder, c *Cluster) {
		b.region.Add(sim.Resource{
			Kind: sim.Instance, Subnets: b.subnet(c), Groups: pick(b, "its groups", nil, []string{c.NodeSecurityGroup}),
			State: pick(b, "its state", "running", "stopped"), Managed: b.oneIn(4, "hidden"), Tags: sim.Tags{"Name": c.Name},
		})
	},
	"foreign NAT gateway": func(b *builder, c *Cluster) { b.region.NATGateway(c.Network.Public[0], nil) },
	"link to another network": func(b *builder, c *Cluster) {
		link := sim.Resource{Kind: pick(b, "link", sim.Peering, sim.VPNGateway, sim.TransitAttachment), VPC: c.Network.VPC}
		if link.Kind == sim.TransitAttachment {
			link.Subnets = b.subnet(c)
		}
		if link.Kind == sim.Peering {
			if link.Peer = b.region.VPC(nil); b.oneIn(2, "accepted here") {
				link.VPC, link.Peer = link.Peer, link.VPC
			}
		}
		b.region.Add(link)
	},
	"machine with an odd value": func(b *builder, c *Cluster) {
		b.region.Instance(b.subnet(c)[0], sim.Tags{clusterKey(c.Name): pick(b, "value", "", "shared", "for-autoscaler")})
		c.Life = Live
	},

	// Foreign users of the cluster's own.
	"foreign user of a volume": func(b *builder, c *Cluster) {
		b.Account.Attach(b.note(c.ClaimVolume("borrowed", 10), claimed, c), b.outsider())
	},
	"foreign user of a balancer": func(b *builder, c *Cluster) {
		var front sim.FrontEnd
		classic := b.oneIn(2, "classic")
		b.claim(c, func() {
			if classic {
				front = c.ServiceBalancer("default/borrowed")
				front.TargetGroup = front.Balancer
			} else {
				front = c.ControllerBalancer("default/borrowed")
			}
		})
		target, targetType, unhealthy := b.region.Instance(b.subnet(c)[0], nil), "instance", b.oneIn(2, "unhealthy")
		if !classic && b.oneIn(2, "by address") {
			target, targetType = b.Account.Users(target, sim.Interface)[0], "ip"
		}
		b.Account.Update(front.TargetGroup, func(r *sim.Resource) { r.Targets, r.Type, r.Unhealthy = []string{target}, targetType, unhealthy })
	},
	"foreign user of a group": func(b *builder, c *Cluster) {
		template := sim.Resource{Kind: sim.LaunchTemplate, Name: "batch-" + c.Name, Groups: []string{c.NodeSecurityGroup}}
		version := pick(b, "version", "$Latest", "1")
		if version == "1" {
			template.Groups, template.OldGroups = nil, template.Groups
		}
		b.region.Add(sim.Resource{Kind: sim.ScalingGroup, Name: template.Name, Template: b.region.Add(template), Version: version, Subnets: b.subnet(c)})
	},
	"foreign user of a template": func(b *builder, c *Cluster) {
		if len(c.Templates) > 0 {
			b.region.Add(sim.Resource{Kind: sim.ScalingGroup, Name: "copy-" + c.Name, Template: c.Templates[0], Subnets: b.subnet(c)})
		}
	},
	"foreign user of the DHCP options": func(b *builder, c *Cluster) {
		vpc, _ := b.Account.Get(c.Network.VPC)
		b.useDHCPOptions(b.region.VPC(nil), vpc.DHCPOptions)
	},
	"CNI interface of a foreign machine": func(b *builder, c *Cluster) {
		subnet := b.subnet(c)[0]
		b.region.CNIInterface(subnet, b.region.Instance(subnet, nil), c.NodeSecurityGroup)
	},
	"second claim": func(b *builder, c *Cluster) {
		other := b.Clusters[pick(b, "claimant", 0, len(b.Clusters)-1)]
		if other == c || c.Installer.hosted() { // Beside a hosted installer's tags, a name could be read as parked.
			return
		}
		b.changeOwn(c, []sim.Kind{sim.Volume, sim.ClassicBalancer, sim.LaunchTemplate}, func(r *sim.Resource) {
			r.Tags = r.Tags.With(sim.Owned(other.Name))
			b.note(r.ID, claimed, append(b.facts[r.ID].clusters, other)...)
		})
	},

	// Protection.
	"keep tag": func(b *builder, c *Cluster) { b.keep(c) },
	"keep tag on a network": func(b *builder, c *Cluster) {
		b.keep(c, sim.VPC, sim.Subnet, sim.NATGateway, sim.SecurityGroup)
	},
	"kept group that names the nodes'": func(b *builder, c *Cluster) {
		b.region.Allow(b.region.SecurityGroup(c.Network.VPC, "audit-"+c.Name, sim.Tags{keepTag: ""}), c.NodeSecurityGroup, 443)
	},
	"AWS's protection": func(b *builder, c *Cluster) {
		againstStops := b.oneIn(2, "stop protection")
		b.changeOwn(c, []sim.Kind{sim.Instance, sim.Balancer}, func(r *sim.Resource) {
			r.StopProtected = againstStops && r.Kind == sim.Instance
			r.Protected = !r.StopProtected
		})
	},
}

// subnet draws one of the cluster's subnets.
func (b *builder) subnet(c *Cluster) []string {
	return []string{pick(b, "subnet", c.Network.Private[0], c.Network.Private[1], c.Network.Public[0])}
}

// outsider adds a stranger's machine in a network of its own.
func (b *builder) outsider() string {
	return b.region.Instance(b.region.Subnet(b.region.VPC(nil), nil), nil)
}

func (b *builder) keep(c *Cluster, kinds ...sim.Kind) {
	value := pick(b, "value", "true", "", "false")
	b.changeOwn(c, kinds, func(r *sim.Resource) { r.Tags[keepTag] = value })
}

// changeOwn changes one of the cluster's own resources, if it has any of these kinds. No kinds means any.
func (b *builder) changeOwn(c *Cluster, kinds []sim.Kind, change func(*sim.Resource)) {
	var own []string
	for _, r := range b.Account.Resources() {
		if f := b.facts[r.ID]; f.role == claimed && f.clusters[0] == c && (len(kinds) == 0 || slices.Contains(kinds, r.Kind)) {
			own = append(own, r.ID)
		}
	}
	if len(own) > 0 {
		b.Account.Update(pick(b, "resource", own...), change)
	}
}
