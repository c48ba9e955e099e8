package cluster_test

import (
	"strings"
	"testing"

	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// tagged makes a resource from tags written as "key=value key=value".
func tagged(class resource.Class, text string) *resource.Resource {
	r := &resource.Resource{Kind: &resource.Kind{Class: class}}
	for pair := range strings.FieldsSeq(text) {
		key, value, _ := strings.Cut(pair, "=")
		r.Tags = append(r.Tags, resource.Tag{Key: key, Value: value})
	}
	r.Tags.Sorted()
	return r
}

const (
	owned = "kubernetes.io/cluster/c=owned"
	capa  = "sigs.k8s.io/cluster-api-provider-aws/cluster/c="
)

func TestEveryDialect(t *testing.T) {
	const nothing cluster.Stance = 0
	for _, test := range []struct {
		writer    string
		on        resource.Class
		tags      string
		stance    cluster.Stance // toward the cluster "c"
		installer string
		hosted    bool
	}{
		{"kops", resource.Subnet, owned + " KubernetesCluster=c", cluster.Owns, cluster.Kops, false},
		{"kops, on what the user brought", resource.Subnet, "kubernetes.io/cluster/c=shared", cluster.Shares, "", false},
		{"old kops", resource.Volume, "KubernetesCluster=c", cluster.Owns, "", false},
		{"old kops, on what the user brought", resource.VPC, "KubernetesCluster=c kubernetes.io/cluster/c=shared", cluster.Shares, "", false},
		{"the cloud provider", resource.Balancer, owned + " kubernetes.io/service-name=default/web", cluster.Owns, "", false},
		{"the cloud provider, no cluster", resource.Balancer, "kubernetes.io/service-name=c", nothing, "", false},
		{"EKS, on its group", resource.Group, "aws:eks:cluster-name=c", cluster.Owns, "", false},
		{"EKS, on any machine that joins", resource.Machine, "aws:eks:cluster-name=c", cluster.Joins, "", false},
		{"a managed node group", resource.ScalingGroup, "eks:cluster-name=c eks:nodegroup-name=default", cluster.Owns, "", false},
		{"Auto Mode", resource.Balancer, "eks:eks-cluster-name=c", cluster.Owns, "", false},
		{"eksctl", resource.Stack, "alpha.eksctl.io/cluster-name=c", cluster.Owns, cluster.Eksctl, false},
		{"old eksctl", resource.Stack, "eksctl.cluster.k8s.io/v1alpha1/cluster-name=c", cluster.Owns, cluster.Eksctl, false},
		{"the balancer controller", resource.Group, "elbv2.k8s.aws/cluster=c elbv2.k8s.aws/resource=backend-sg", cluster.Owns, "", false},
		{"the balancer controller, no cluster", resource.Balancer, "ingress.k8s.aws/stack=c service.k8s.aws/stack=c", nothing, "", false},
		{"alb-ingress-controller", resource.Balancer, "ingress.k8s.aws/cluster=c", cluster.Owns, "", false},
		{"alb-ingress-controller, on a group", resource.Group, "kubernetes.io/cluster-name=c", cluster.Owns, "", false},
		{"the VPC CNI", resource.Interface, "cluster.k8s.amazonaws.com/name=c", cluster.Owns, "", false},
		{"the VPC CNI, no cluster", resource.Interface, "node.k8s.amazonaws.com/instance_id=i-1 eks:eni:owner=amazon-vpc-cni", nothing, "", false},
		{"a pod subnet", resource.Subnet, "cni.networking.k8s.aws/cluster/c=shared", cluster.Selects, "", false},
		{"the VPC resource controller", resource.Interface, owned + " vpcresources.k8s.aws/vlan-id=1", cluster.Owns, "", false},
		{"Cilium", resource.Interface, "io.cilium/cluster-name=c io.cilium/cilium-managed=true", cluster.Owns, "", false},
		{"Cilium, no cluster", resource.Interface, "io.cilium/cluster-name=default", nothing, "", false},
		{"EBS CSI", resource.Volume, "ebs.csi.aws.com/cluster-name=c ebs.csi.aws.com/cluster=true", cluster.Owns, "", false},
		{"EBS CSI, no cluster", resource.Volume, "ebs.csi.aws.com/cluster=true CSIVolumeName=c kubernetes.io/created-for/pvc/name=c", nothing, "", false},
		{"EFS CSI", resource.Fixture, "efs.csi.aws.com/cluster=true", nothing, "", false},
		{"the first Karpenter", resource.Machine, "karpenter.sh/cluster/c=owned", cluster.Owns, "", false},
		{"the user, for the first Karpenter", resource.Subnet, "karpenter.sh/cluster/c=owned", cluster.Selects, "", false},
		{"Karpenter's beta", resource.Identity, "karpenter.sh/managed-by=c", cluster.Owns, "", false},
		{"Karpenter, on a template", resource.Template, "karpenter.k8s.aws/cluster=c", cluster.Owns, "", false},
		{"Karpenter, elsewhere", resource.Group, "karpenter.k8s.aws/cluster=c", cluster.Selects, "", false},
		{"Karpenter, no cluster", resource.Machine, "karpenter.sh/nodepool=c karpenter.k8s.aws/ec2nodeclass=c", nothing, "", false},
		{"the user, for Karpenter", resource.Group, "karpenter.sh/discovery=c", cluster.Selects, "", false},
		{"Cluster API", resource.VPC, capa + "owned", cluster.Owns, cluster.ClusterAPI, false},
		{"Cluster API, on what the user brought", resource.VPC, capa + "shared " + owned, cluster.Shares, cluster.ClusterAPI, false},
		{"OpenShift", resource.VPC, owned + " " + capa + "owned openshiftClusterID=0f6c", cluster.Owns, cluster.OpenShift, false},
		{"HyperShift", resource.Group, owned + " hypershift.openshift.io/infra-id=c", cluster.Owns, cluster.HyperShift, true},
		{"ROSA", resource.Endpoint, owned + " red-hat-managed=true", cluster.Owns, cluster.ROSA, true},
		{"ROSA, by name alone", resource.Machine, "api.openshift.com/name=c", cluster.Joins, cluster.ROSA, true},
		{"Rancher, or a tutorial", resource.Subnet, owned, cluster.Owns, "", false},
		{"Terraform, with no value", resource.Subnet, "kubernetes.io/cluster/c=", cluster.Odd, "", false},
		{"free text", resource.Volume, "kubernetes.io/cluster/c=Owned KubernetesCluster=c", cluster.Odd, "", false},
		{"Gardener's value without its name", resource.VPC, "kubernetes.io/cluster/c=1", cluster.Odd, "", false},
		{"a name", resource.Group, "Name=c Cluster=c", nothing, "", false},
		{"keys that only begin alike", resource.Group, "KubernetesClusterName=c eks:cluster-name-old=c", nothing, "", false},
		{"no name", resource.Group, "kubernetes.io/cluster/=owned KubernetesCluster=", nothing, "", false},
	} {
		claims := cluster.Claims(tagged(test.on, test.tags))
		if test.stance == nothing && len(claims) == 0 {
			continue
		}
		if len(claims) != 1 || claims[0] != (cluster.Claim{Cluster: "c", Stance: test.stance, Tag: claims[0].Tag, Installer: test.installer, Hosted: test.hosted}) {
			t.Errorf("%s: %s gives %+v", test.writer, test.tags, claims)
		}
	}
}

func TestGardenerOwnsButNeverProvesANetwork(t *testing.T) {
	for _, name := range []string{"shoot--team--prod", "shoot-team-prod"} {
		claim := cluster.Claims(tagged(resource.VPC, "kubernetes.io/cluster/"+name+"=1"))[0]
		if claim.Cluster != name || claim.Stance != cluster.Owns || !claim.Hosted || claim.ProvesNetwork() {
			t.Errorf("%s gives %+v", name, claim)
		}
	}
}

func TestKopsPairMustNameOneCluster(t *testing.T) {
	claims := cluster.Claims(tagged(resource.VPC, owned+" KubernetesCluster=other"))
	if len(claims) != 2 || claims[0].ProvesNetwork() || claims[1].ProvesNetwork() {
		t.Errorf("the claims are %+v", claims)
	}
}

func TestNoMarkerComesOffIfWhatRemainsReadsAsOwnership(t *testing.T) {
	const shared = "kubernetes.io/cluster/c=shared"
	for tags, want := range map[string]string{
		shared + " kubernetes.io/cluster/other=shared": "kubernetes.io/cluster/c",
		shared + " KubernetesCluster=c":                "KubernetesCluster kubernetes.io/cluster/c",
		shared + " KubernetesCluster=other":            "",
		shared + " elbv2.k8s.aws/cluster=c":            "",
		"cni.networking.k8s.aws/cluster/c=shared":      "",
	} {
		if got := strings.Join(cluster.SharedMarkers(tagged(resource.Subnet, tags), []string{"c"}).Keys(), " "); got != want {
			t.Errorf("of %s, %q come off, not %q", tags, got, want)
		}
	}
}
