package sim

import "slices"

// Short ways to build the commonest resources. Each returns the ID. Region.Add builds all the others.

// VPC adds a VPC.
func (g *Region) VPC(tags Tags) string { return g.Add(Resource{Kind: VPC, Tags: tags}) }

// Subnet adds a subnet in the region's first zone.
func (g *Region) Subnet(vpc string, tags Tags) string {
	return g.Add(Resource{Kind: Subnet, VPC: vpc, Tags: tags})
}

// SecurityGroup adds a group with no rules.
func (g *Region) SecurityGroup(vpc, name string, tags Tags) string {
	return g.Add(Resource{Kind: SecurityGroup, VPC: vpc, Name: name, Tags: tags})
}

// DefaultGroup returns a VPC's default security group.
func (g *Region) DefaultGroup(vpc string) string { return g.account.Users(vpc, SecurityGroup)[0] }

// Allow adds a rule to a group that admits another group on a port, or on all if the port is 0.
func (g *Region) Allow(group, from string, port int32) string {
	return g.Add(Resource{Kind: Rule, Owner: group, Peer: from, Port: port})
}

// Instance adds a running instance.
func (g *Region) Instance(subnet string, tags Tags, groups ...string) string {
	return g.Add(Resource{Kind: Instance, Subnets: []string{subnet}, Groups: groups, Tags: tags})
}

// Volume adds a detached volume.
func (g *Region) Volume(gib int32, tags Tags) string {
	return g.Add(Resource{Kind: Volume, Size: gib, Tags: tags})
}

// NATGateway adds a NAT gateway and its address.
func (g *Region) NATGateway(subnet string, tags Tags) (gateway, address string) {
	address = g.Add(Resource{Kind: Address, Tags: tags})
	return g.Add(Resource{Kind: NATGateway, Subnets: []string{subnet}, Addresses: []string{address}, Tags: tags}), address
}

// Database adds all that EC2 shows of an RDS database: its interface.
func (g *Region) Database(subnet string, groups ...string) string {
	return g.Add(Resource{Kind: Interface, Description: "RDSNetworkInterface", Requester: "amazon-rds", Device: 1, Subnets: []string{subnet}, Groups: groups})
}

// CNIInterface adds a detached interface that the VPC CNI made for an instance, which need not exist. It names no cluster.
func (g *Region) CNIInterface(subnet, instance string, groups ...string) string {
	return g.Add(Resource{
		Kind: Interface, Description: "aws-K8S-" + instance, Subnets: []string{subnet}, Groups: groups,
		Tags: Tags{"node.k8s.amazonaws.com/instance_id": instance},
	})
}

// Network is a VPC with a public and a private subnet in each of two zones. The private ones share a NAT gateway.
type Network struct {
	VPC, InternetGateway      string
	Public, Private           []string
	PublicTable, PrivateTable string
	NATGateway, Address       string
}

// Network adds a network, all of whose pieces have the tags.
func (g *Region) Network(tags Tags) Network {
	n := Network{VPC: g.VPC(tags)}
	for _, zone := range []string{"a", "b"} {
		subnet := func(role string) string {
			return g.Add(Resource{Kind: Subnet, VPC: n.VPC, Zone: g.name + zone, Tags: tags.With(Tags{"kubernetes.io/role/" + role: "1"})})
		}
		n.Public, n.Private = append(n.Public, subnet("elb")), append(n.Private, subnet("internal-elb"))
	}
	n.InternetGateway = g.Add(Resource{Kind: InternetGateway, VPC: n.VPC, Tags: tags})
	n.NATGateway, n.Address = g.NATGateway(n.Public[0], tags)
	n.PublicTable = g.Add(Resource{Kind: RouteTable, Subnets: n.Public, Targets: []string{n.InternetGateway}, Tags: tags})
	n.PrivateTable = g.Add(Resource{Kind: RouteTable, Subnets: n.Private, Targets: []string{n.NATGateway}, Tags: tags})
	return n
}

// IDs lists the network's pieces.
func (n Network) IDs() []string {
	return slices.Concat(n.Public, n.Private, []string{n.VPC, n.InternetGateway, n.PublicTable, n.PrivateTable, n.NATGateway, n.Address})
}
