package cluster

import "github.com/clustersweep/clustersweep/sweep/resource"

// Keys that more than one rule reads.
const (
	KubernetesPrefix = "kubernetes.io/cluster/"
	ClusterAPIPrefix = "sigs.k8s.io/cluster-api-provider-aws/cluster/"
	LegacyKey        = "KubernetesCluster"
	EKSKey           = "aws:eks:cluster-name" // only AWS can write it
	NodeGroupCluster = "eks:cluster-name"
	NodeGroupName    = "eks:nodegroup-name"
	AutoModeKey      = "eks:eks-cluster-name"
)

// Installers, as reports name them.
const (
	Kops       = "kops"
	EKS        = "EKS"
	Eksctl     = "eksctl"
	ClusterAPI = "Cluster API"
	OpenShift  = "OpenShift"
	Gardener   = "Gardener"
	HyperShift = "HyperShift"
	ROSA       = "ROSA"
)

// dialect is one way in which a tag names a cluster.
type dialect struct {
	// key holds the name in its value. If it ends in "/", the name is the rest of the key instead, and
	// the value says whether the cluster owns or shares the resource.
	key    string
	stance Stance
	// only limits ownership to these classes. On others the tag has the stance elsewhere.
	only      resource.Class
	elsewhere Stance
	except    string // a value that names no cluster
	installer string
	// general is set if the tag is written on all sorts of resource, not only on kinds that are listed anyway.
	general bool
}

var dialects = []dialect{
	{key: KubernetesPrefix, stance: Owns, general: true},
	{key: LegacyKey, stance: Owns, general: true},
	{key: ClusterAPIPrefix, stance: Owns, installer: ClusterAPI, general: true},
	{key: "alpha.eksctl.io/cluster-name", stance: Owns, installer: Eksctl, general: true},
	{key: "eksctl.cluster.k8s.io/v1alpha1/cluster-name", stance: Owns, installer: Eksctl},

	{key: EKSKey, stance: Owns, only: resource.Group, elsewhere: Joins},
	{key: NodeGroupCluster, stance: Owns},
	{key: AutoModeKey, stance: Owns},

	{key: "elbv2.k8s.aws/cluster", stance: Owns},      // AWS Load Balancer Controller
	{key: "ingress.k8s.aws/cluster", stance: Owns},    // alb-ingress-controller
	{key: "kubernetes.io/cluster-name", stance: Owns}, // its security groups
	{key: "cluster.k8s.amazonaws.com/name", stance: Owns},
	{key: "io.cilium/cluster-name", stance: Owns, except: "default"},
	{key: "ebs.csi.aws.com/cluster-name", stance: Owns},

	{key: "karpenter.sh/cluster/", stance: Owns, only: resource.Machine | resource.Template | resource.Volume, elsewhere: Selects},
	{key: "karpenter.sh/managed-by", stance: Owns},
	{key: "karpenter.k8s.aws/cluster", stance: Owns, only: resource.Template, elsewhere: Selects},

	{key: "karpenter.sh/discovery", stance: Selects},
	{key: "cni.networking.k8s.aws/cluster/", stance: Selects},
	{key: "api.openshift.com/name", stance: Joins},
}

// signature is a tag that tells the installer without naming the cluster.
type signature struct {
	prefix    string
	installer string
	hosted    bool // the control plane runs where AWS cannot see it
}

var signatures = []signature{
	{"api.openshift.com/", ROSA, true},
	{"red-hat-clustertype", ROSA, true},
	{"red-hat-managed", ROSA, true},
	{"hypershift.openshift.io/", HyperShift, true},
	{"openshiftClusterID", OpenShift, false},
}

// dataKeys begin the tags of a volume that holds a claim's data or etcd's.
var dataKeys = []string{"kubernetes.io/created-for/", "CSIVolumeName", "ebs.csi.aws.com/", "k8s.io/etcd/"}

// hintKeys begin the tags that Kubernetes' controllers write on what they make, and that name no cluster.
var hintKeys = append([]string{
	"kubernetes.io/service-name", "ingress.k8s.aws/", "service.k8s.aws/", "elbv2.k8s.aws/", "node.k8s.amazonaws.com/",
	"eks:eni:owner", "vpcresources.k8s.aws/", "io.cilium/", "efs.csi.aws.com/", "CSIVolumeSnapshotName",
	"karpenter.sh/nodepool", "karpenter.sh/nodeclaim", "karpenter.sh/provisioner-name", "karpenter.k8s.aws/ec2nodeclass",
}, dataKeys...)

// HoldsData reports whether a volume with these tags backs a claim or etcd.
func HoldsData(tags resource.Tags) bool { return tags.HasPrefix(dataKeys...) }

// LooksLikeKubernetes reports whether a controller of some cluster seems to have made the resource.
func LooksLikeKubernetes(r *resource.Resource) bool {
	return r.Host != "" || r.Tags.HasPrefix(hintKeys...)
}

// OwningKeys returns the keys that can claim a resource. One that ends in "/" is a prefix.
func OwningKeys() []string { return keys(func(d dialect) bool { return d.stance == Owns }) }

// GeneralKeys returns those of them that installers and users write on any sort of resource.
func GeneralKeys() []string { return keys(func(d dialect) bool { return d.general }) }

func keys(wanted func(dialect) bool) []string {
	var found []string
	for _, d := range dialects {
		if wanted(d) {
			found = append(found, d.key)
		}
	}
	return found
}
