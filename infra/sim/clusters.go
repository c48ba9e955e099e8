package sim

import (
	"crypto/sha256"
	"fmt"
)

// Owned is the tag with which most installers and controllers claim a resource.
func Owned(cluster string) Tags { return Tags{"kubernetes.io/cluster/" + cluster: "owned"} }

// Shared is the tag that says that a cluster only uses a resource.
func Shared(cluster string) Tags { return Tags{"kubernetes.io/cluster/" + cluster: "shared"} }

// KopsTags are the pair of tags that kops puts on all that it makes.
func KopsTags(cluster string) Tags { return Owned(cluster).With(Tags{"KubernetesCluster": cluster}) }

func eksGroupName(cluster string) string { return "eks-cluster-sg-" + cluster + "-1234567890" }

func eksGroupTags(cluster string) Tags {
	return Owned(cluster).With(Tags{"aws:eks:cluster-name": cluster})
}

// Stage is how much of a cluster is left.
type Stage int

// The stages of a cluster.
const (
	Running Stage = iota // it has its control plane and its machines
	Parked               // it is scaled to zero
	Remains              // its control plane, scaling groups and machines are gone
)

// Cluster is a cluster as its installer made it. Its methods add what its controllers would.
type Cluster struct {
	Name    string
	Network Network
	Tags    Tags // what its controllers put on what they make

	NodeSecurityGroup string // for EKS, the cluster security group
	ScalingGroups     []string
	Templates         []string
	Nodes             []string // the scaling groups' first members
	ControlPlane      string   // the EKS cluster
	NodeGroup         string   // EKS's managed node group

	Region *Region
}

// Kops adds a kops cluster to a network, which is the cluster's own if it was made with KopsTags.
func (g *Region) Kops(name string, network Network, stage Stage) *Cluster {
	c := &Cluster{Name: name, Network: network, Tags: KopsTags(name), Region: g}
	masters := g.SecurityGroup(network.VPC, "masters."+name, c.Tags)
	c.NodeSecurityGroup = g.SecurityGroup(network.VPC, "nodes."+name, c.Tags)
	g.Allow(masters, c.NodeSecurityGroup, 443)
	g.Allow(c.NodeSecurityGroup, masters, 0)
	key := g.Add(Resource{Kind: KeyPair, Name: "kubernetes." + name, Tags: c.Tags})
	for _, pool := range []struct{ name, role, group string }{
		{"control-plane.masters." + name, "control-plane", masters},
		{"nodes." + name, "node", c.NodeSecurityGroup},
	} {
		tags := c.Tags.With(Tags{"k8s.io/role/" + pool.role: "1", "Name": pool.name})
		template := g.Add(Resource{Kind: LaunchTemplate, Name: pool.name, Groups: []string{pool.group}, KeyPair: key, Tags: tags})
		c.Templates = append(c.Templates, template)
		if stage != Remains {
			c.addPool(Resource{Name: pool.name, Template: template, Tags: tags}, stage)
		}
	}
	return c
}

// EtcdVolume adds the volume on which kops keeps the cluster's state, attached if the control plane runs.
func (c *Cluster) EtcdVolume() string {
	tags := c.Tags.With(Tags{"k8s.io/etcd/main": "a/a", "k8s.io/role/control-plane": "1", "Name": "a.etcd-main." + c.Name})
	return c.Region.Add(Resource{Kind: Volume, AttachedTo: first(c.Nodes), Device: 20, Tags: tags})
}

// EKS adds an EKS cluster with a managed node group. Of its Remains there is only the cluster security group.
func (g *Region) EKS(name string, network Network, stage Stage) *Cluster {
	c := &Cluster{Name: name, Network: network, Tags: Owned(name), Region: g}
	if stage == Remains {
		c.NodeSecurityGroup = g.SecurityGroup(network.VPC, eksGroupName(name), eksGroupTags(name))
		g.Allow(c.NodeSecurityGroup, c.NodeSecurityGroup, 0)
		return c
	}
	c.ControlPlane = g.Add(Resource{Kind: EKSCluster, Name: name, Subnets: network.Private})
	c.NodeSecurityGroup = g.account.Users(c.ControlPlane, SecurityGroup)[0]
	c.NodeGroup = g.Add(Resource{Kind: NodeGroup, Name: "default", Owner: c.ControlPlane, Subnets: network.Private})
	pool, tags := "eks-default-"+c.digest("")[:8], Tags{"eks:cluster-name": name, "eks:nodegroup-name": "default"}
	template := g.Add(Resource{Kind: LaunchTemplate, Name: pool, Owner: c.NodeGroup, Groups: []string{c.NodeSecurityGroup}, Tags: tags})
	c.Templates = []string{template}
	c.addPool(Resource{Name: pool, Owner: c.NodeGroup, Template: template, Tags: c.Tags.With(tags)}, stage)
	return c
}

func (c *Cluster) addPool(group Resource, stage Stage) {
	group.Kind, group.Subnets = ScalingGroup, c.Network.Private
	if stage == Running {
		group.Size = 1
	}
	id := c.Region.Add(group)
	c.ScalingGroups = append(c.ScalingGroups, id)
	c.Nodes = append(c.Nodes, c.Region.account.Users(id, Instance)...)
}

// digest stands for the hashes and UIDs in the names that controllers make.
func (c *Cluster) digest(of string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(c.Name+"/"+of)))[:31]
}

// KarpenterNode adds a running machine that Karpenter launched into the nodes' security group.
func (c *Cluster) KarpenterNode() string {
	tags := Owned(c.Name).With(Tags{"eks:eks-cluster-name": c.Name, "karpenter.sh/nodepool": "default"})
	return c.Region.Instance(c.Network.Private[0], tags, c.NodeSecurityGroup)
}

// ClaimVolume adds the detached volume of a PersistentVolumeClaim in the default namespace.
func (c *Cluster) ClaimVolume(claim string, gib int32) string {
	pv := "pvc-" + c.digest(claim)[:8]
	return c.Region.Volume(gib, c.Tags.With(Tags{
		"ebs.csi.aws.com/cluster": "true", "CSIVolumeName": pv, "kubernetes.io/created-for/pv/name": pv,
		"kubernetes.io/created-for/pvc/name": claim, "kubernetes.io/created-for/pvc/namespace": "default",
	}))
}

// LeakedInterface adds a CNI interface whose instance is long gone.
func (c *Cluster) LeakedInterface() string {
	return c.Region.CNIInterface(c.Network.Private[0], "i-"+c.digest("node")[:17], c.NodeSecurityGroup)
}

// FrontEnd is a balancer with what was made for it.
type FrontEnd struct {
	Balancer, SecurityGroup string
	Rule                    string // by which the nodes admit it
	TargetGroup             string // a classic balancer has none
}

// ServiceBalancer adds the classic balancer that the cloud provider makes for a Service, named as "namespace/name".
func (c *Cluster) ServiceBalancer(service string) FrontEnd {
	name := "a" + c.digest(service)
	f := c.frontEnd("k8s-elb-"+name, c.Tags)
	f.Balancer = c.Region.Add(Resource{
		Kind: ClassicBalancer, Name: name, Public: true, Subnets: c.Network.Public, Groups: []string{f.SecurityGroup},
		Targets: c.Nodes, Tags: c.Tags.With(Tags{"kubernetes.io/service-name": service}),
	})
	return f
}

// ControllerBalancer adds the application balancer that the Load Balancer Controller makes for an Ingress, named as
// "namespace/name".
func (c *Cluster) ControllerBalancer(ingress string) FrontEnd {
	name, tags := "k8s-ingress-"+c.digest(ingress)[:10], Tags{"elbv2.k8s.aws/cluster": c.Name, "ingress.k8s.aws/stack": ingress}
	f := c.frontEnd(name, tags)
	f.TargetGroup = c.Region.Add(Resource{Kind: TargetGroup, Name: name, VPC: c.Network.VPC, Targets: c.Nodes, Tags: tags})
	f.Balancer = c.Region.Add(Resource{
		Kind: Balancer, Name: name, Public: true, Subnets: c.Network.Public, Groups: []string{f.SecurityGroup},
		TargetGroups: []string{f.TargetGroup}, Tags: tags,
	})
	return f
}

func (c *Cluster) frontEnd(groupName string, tags Tags) FrontEnd {
	group := c.Region.SecurityGroup(c.Network.VPC, groupName, tags)
	c.Region.Add(Resource{Kind: Rule, Owner: group, CIDR: "0.0.0.0/0", Port: 443})
	return FrontEnd{SecurityGroup: group, Rule: c.Region.Allow(c.NodeSecurityGroup, group, 0)}
}
