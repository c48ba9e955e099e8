package accounts

import (
	"fmt"
	"slices"

	"github.com/clustersweep/clustersweep/infra/sim"
)

// Installer is the tool that made a cluster.
type Installer string

// The installers whose tags the generator writes.
const (
	Kops      Installer = "kops"
	Terraform Installer = "EKS by Terraform"
	Eksctl    Installer = "eksctl"
	Karpenter Installer = "EKS with Karpenter"
	CAPA      Installer = "Cluster API"
	OpenShift Installer = "OpenShift"
	Gardener  Installer = "Gardener"
	ROSA      Installer = "ROSA"
)

func (i Installer) onEKS() bool { return i == Terraform || i == Eksctl || i == Karpenter }

// hosted tells whether the control plane runs where AWS does not show it, so that the cluster is never known dead.
func (i Installer) hosted() bool { return i == Gardener || i == ROSA }

// signsNetworks tells whether its tags on a network are its own, and not what a person might write.
func (i Installer) signsNetworks() bool {
	return i == Kops || i == Eksctl || i == CAPA || i == OpenShift
}

func clusterKey(name string) string { return "kubernetes.io/cluster/" + name }

// tags are what the installer puts on what it makes.
func (i Installer) tags(name string) sim.Tags {
	capa := sim.Tags{"sigs.k8s.io/cluster-api-provider-aws/cluster/" + name: "owned"}
	switch i {
	case Kops:
		return sim.KopsTags(name)
	case Eksctl:
		return sim.Tags{"alpha.eksctl.io/cluster-name": name, "eksctl.cluster.k8s.io/v1alpha1/cluster-name": name}
	case CAPA:
		return capa
	case OpenShift:
		return capa.With(sim.Owned(name))
	case Gardener:
		return sim.Tags{clusterKey(name): "1"}
	case ROSA:
		return sim.Owned(name).With(sim.Tags{"api.openshift.com/id": name, "api.openshift.com/name": name, "red-hat-managed": "true", "red-hat-clustertype": "rosa"})
	default:
		return sim.Owned(name)
	}
}

func (b *builder) cluster(name string) *Cluster {
	c := &Cluster{
		Installer: pick(b, "installer of "+name, Kops, Terraform, Karpenter, Eksctl, CAPA, OpenShift, Gardener, ROSA),
		Life:      pick(b, "life of "+name, Dead, Dead, Live, Dead, Parked),
	}
	if c.Installer.hosted() && c.Life == Dead {
		c.Life = Parked
	}
	if c.Installer == Gardener {
		name = "shoot--team--" + name
	}
	network := b.network(c, name)
	b.claim(c, func() {
		switch {
		case c.Installer == Kops:
			c.Cluster = b.region.Kops(name, network, map[Life]sim.Stage{Live: sim.Running, Parked: sim.Parked, Dead: sim.Remains}[c.Life])
			c.EtcdVolume()
		case c.Installer.onEKS():
			b.eks(c, name, network)
		default:
			b.machines(c, name, network)
		}
	})
	b.workloads(c)
	return c
}

func (b *builder) eks(c *Cluster, name string, network sim.Network) {
	if c.Life == Live && !b.oneIn(4, "alive without EKS") {
		c.Cluster = b.region.EKS(name, network, pick(b, "node group", sim.Running, sim.Parked))
	} else {
		c.Cluster = b.region.EKS(name, network, sim.Remains)
	}
	owned := sim.Owned(name)
	switch {
	case c.Life == Live && c.ControlPlane == "": // Outside the cluster security group, nothing proves this machine EKS's.
		b.region.Instance(network.Private[0], owned.With(sim.Tags{"eks:eks-cluster-name": name, "karpenter.sh/nodepool": "default"}))
	case c.Life == Parked: // Its template's group proves nothing of a scaling group.
		b.pool(c, "self-managed-"+name, 0, owned)
	case c.Life == Dead && b.oneIn(3, "node group's scaling group"):
		b.pool(c, "eks-"+name, pick[int32](b, "its size", 0, 2), owned.With(sim.Tags{"eks:cluster-name": name, "eks:nodegroup-name": "default"}))
	}
	if c.Installer == Karpenter {
		tags := owned.With(sim.Tags{"karpenter.k8s.aws/cluster": name})
		c.Templates = append(c.Templates, b.region.Add(sim.Resource{Kind: sim.LaunchTemplate, Name: "karpenter-" + name, Groups: []string{c.NodeSecurityGroup}, Tags: tags}))
		c.Nodes = append(c.Nodes, c.KarpenterNode())
	}
}

func (b *builder) pool(c *Cluster, name string, size int32, tags sim.Tags) {
	template := b.region.Add(sim.Resource{Kind: sim.LaunchTemplate, Name: name, Groups: []string{c.NodeSecurityGroup}, Tags: tags})
	group := b.region.Add(sim.Resource{Kind: sim.ScalingGroup, Name: name, Size: size, Template: template, Subnets: c.Network.Private, Tags: tags})
	c.Templates, c.Nodes = append(c.Templates, template), append(c.Nodes, b.Account.Users(group, sim.Instance)...)
}

// machines builds a cluster whose installer launches its instances one by one.
func (b *builder) machines(c *Cluster, name string, network sim.Network) {
	tags := c.Installer.tags(name)
	c.Cluster = &sim.Cluster{Name: name, Network: network, Tags: sim.Owned(name), Region: b.region}
	c.NodeSecurityGroup = b.region.SecurityGroup(network.VPC, name+"-node", tags)
	b.region.Allow(c.NodeSecurityGroup, c.NodeSecurityGroup, 0)
	if c.Installer == ROSA {
		b.region.Add(sim.Resource{Kind: sim.Endpoint, Name: "com.amazonaws.vpce." + Region + ".vpce-svc-1", Subnets: network.Private[:1], Groups: []string{c.NodeSecurityGroup}, Tags: tags})
	} else if !c.Installer.hosted() {
		b.region.Add(sim.Resource{Kind: sim.Balancer, Type: "network", Name: name + "-int", Subnets: network.Private, Tags: tags})
	}
	machine := sim.Resource{Kind: sim.Instance, Subnets: network.Private[:1], Groups: []string{c.NodeSecurityGroup}, Tags: c.Tags.With(tags)}
	if c.Life == Parked {
		machine.State = "stopped"
	}
	if c.Life == Live || c.Life == Parked && !c.Installer.hosted() {
		c.Nodes = []string{b.region.Add(machine)}
	}
}

// workloads adds what the cluster's controllers made.
func (b *builder) workloads(c *Cluster) {
	b.claim(c, func() {
		if b.oneIn(2, "Service balancer") {
			c.ServiceBalancer("default/web")
		}
		if b.oneIn(2, "Ingress balancer") {
			c.ControllerBalancer("default/shop")
		}
		for i := range pick(b, "claims", 0, 1, 2) {
			volume := c.ClaimVolume(fmt.Sprint("data-", i), 10)
			if len(c.Nodes) > 0 && b.oneIn(2, "attached") {
				b.Account.Attach(volume, c.Nodes[0])
				doomed := b.oneIn(2, "deleted on termination")
				b.Account.Update(volume, func(r *sim.Resource) { r.DeleteOnTermination = doomed })
			}
		}
	})
	if b.oneIn(3, "leaked CNI interface") {
		b.note(c.LeakedInterface(), leakedCNI, c)
	}
}

// network finds or makes the network in which a cluster is to run.
func (b *builder) network(c *Cluster, name string) (network sim.Network) {
	tags := c.Installer.tags(name)
	switch placement := pick(b, "network of "+name, "own", "own", "user's", "own subnets", "another cluster's"); {
	case placement == "another cluster's" && len(b.Clusters) > 0:
		return b.Clusters[pick(b, "host", 0, len(b.Clusters)-1)].Network
	case placement == "own" && c.Installer.signsNetworks():
		b.claim(c, func() {
			network = b.region.Network(tags)
			b.useDHCPOptions(network.VPC, b.region.Add(sim.Resource{Kind: sim.DHCPOptions, Tags: tags}))
		})
		return network
	case placement == "own" && c.Installer == Gardener: // Rule 2 does not take its word for a network.
		return b.region.Network(tags)
	case placement == "own": // Written by hand, as tutorials say, the tag proves nothing.
		return b.region.Network(sim.Owned(name))
	case placement == "own subnets" && c.Installer.signsNetworks():
		network = b.userNetwork()
		b.claim(c, func() { network = b.subnetsIn(network, tags) })
		return network
	}
	network = b.userNetwork()
	marker := pick(b, "marker", sim.Shared(name), sim.Shared(name).With(sim.Tags{"KubernetesCluster": name}), sim.Tags{"karpenter.sh/discovery": name})
	for _, subnet := range slices.Concat(network.Public, network.Private) {
		b.Account.Tag(subnet, marker)
	}
	return network
}

func (b *builder) useDHCPOptions(vpc, options string) {
	b.Account.Update(vpc, func(r *sim.Resource) { r.DHCPOptions = options })
}

func (b *builder) userNetwork() sim.Network {
	if len(b.userNetworks) == 0 || b.oneIn(3, "another user's network") {
		network := b.region.Network(nil)
		if len(b.userNetworks) == 0 && b.oneIn(5, "default VPC") {
			b.Account.Update(network.VPC, func(r *sim.Resource) { r.Default = true })
		}
		b.userNetworks = append(b.userNetworks, network)
	}
	return b.userNetworks[len(b.userNetworks)-1]
}

// subnetsIn adds subnets, routes and a NAT gateway to someone else's VPC.
func (b *builder) subnetsIn(host sim.Network, tags sim.Tags) sim.Network {
	n := sim.Network{VPC: host.VPC, InternetGateway: host.InternetGateway}
	n.Public = []string{b.region.Subnet(n.VPC, tags)}
	n.Private = []string{b.region.Subnet(n.VPC, tags), b.region.Subnet(n.VPC, tags)}
	n.NATGateway, n.Address = b.region.NATGateway(n.Public[0], tags)
	n.PublicTable = b.region.Add(sim.Resource{Kind: sim.RouteTable, Subnets: n.Public, Targets: []string{n.InternetGateway}, Tags: tags})
	n.PrivateTable = b.region.Add(sim.Resource{Kind: sim.RouteTable, Subnets: n.Private, Targets: []string{n.NATGateway}, Tags: tags})
	return n
}
