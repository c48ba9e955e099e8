package kube

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

func kinds(group string, names ...string) []schema.GroupKind {
	var found []schema.GroupKind
	for _, name := range names {
		found = append(found, schema.GroupKind{Group: group, Kind: name})
	}
	return found
}

const (
	rbacGroup    = "rbac.authorization.k8s.io"
	gatewayGroup = "gateway.networking.k8s.io"
)

var (
	podKind           = schema.GroupKind{Kind: "Pod"}
	nodeKind          = schema.GroupKind{Kind: "Node"}
	namespaceKind     = schema.GroupKind{Kind: "Namespace"}
	serviceKind       = schema.GroupKind{Kind: "Service"}
	volumeKind        = schema.GroupKind{Kind: "PersistentVolume"}
	claimKind         = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	attachmentKind    = schema.GroupKind{Group: "storage.k8s.io", Kind: "VolumeAttachment"}
	budgetKind        = schema.GroupKind{Group: "policy", Kind: "PodDisruptionBudget"}
	endpointSliceKind = schema.GroupKind{Group: "discovery.k8s.io", Kind: "EndpointSlice"}
	definitionKind    = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	apiServiceKind    = schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}
	nodePoolKind      = schema.GroupKind{Group: "karpenter.sh", Kind: "NodePool"}
	nodeClaimKind     = schema.GroupKind{Group: "karpenter.sh", Kind: "NodeClaim"}
	nodeClassKind     = schema.GroupKind{Group: "karpenter.k8s.aws", Kind: "EC2NodeClass"}
	argoKind          = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}

	fluxKinds    = slices.Concat(kinds("kustomize.toolkit.fluxcd.io", "Kustomization"), kinds("helm.toolkit.fluxcd.io", "HelmRelease"))
	webhookKinds = kinds("admissionregistration.k8s.io", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
	// Each comes before the kind that it makes.
	workloadKinds = slices.Concat(kinds("batch", "CronJob", "Job"),
		kinds("apps", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"), kinds("", "ReplicationController"))
	// Routes are here because a Gateway's controller may keep its balancer while any is attached.
	frontKinds = slices.Concat(kinds("", "Service"), kinds("networking.k8s.io", "Ingress"),
		kinds(gatewayGroup, "Gateway", "HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute", "UDPRoute"),
		kinds("elbv2.k8s.aws", "TargetGroupBinding"), kinds("eks.amazonaws.com", "TargetGroupBinding"))
)

// controller is one whose work we know, and can do in its place.
type controller uint8

const (
	kubernetesItself controller = iota + 1
	balancerController
	cloudProvider
	ebsDriver
	karpenterController
	autoMode // EKS runs these out of sight.
	support  // Pods need it to stop cleanly, or we need it to reach the cluster.
)

// knownImages are patterns for the end of an image's repository, so that a mirror's copy matches too.
// Whatever runs one is left running until the end. The first match counts.
var knownImages = []struct {
	controller controller
	patterns   []string
}{
	{balancerController, []string{"aws-load-balancer-controller", "aws-alb-ingress-controller"}},
	{cloudProvider, []string{"*cloud-controller-manager"}},
	{ebsDriver, []string{"aws-ebs-csi-driver"}},
	{karpenterController, []string{"karpenter/controller", "karpenter"}},
	{support, []string{
		"coredns", "k8s-dns-*", "external-dns", "dns-controller", "kube-proxy",
		"amazon-k8s-cni", "cilium", "cilium/operator*", "calico/*", "flannel", "kube-router",
		"csi-provisioner", "csi-attacher", "csi-node-driver-registrar", "external-provisioner", "external-attacher", "ceph/ceph",
		"aws-iam-authenticator", "eks-pod-identity-agent", "kiam", "kube2iam", "kops-controller",
		"proxy-agent", "rancher-agent", "teleport*",
	}},
}

// controllerIn gives the known controller that a pod runs, or zero.
func controllerIn(pod *corev1.PodSpec) controller {
	var names []string
	for _, c := range pod.Containers {
		repository, _, _ := strings.Cut(c.Image, "@")
		dir, name := path.Split(repository)
		name, _, _ = strings.Cut(name, ":")
		names = append(names, name, path.Base(dir)+"/"+name)
	}
	for _, known := range knownImages {
		if slices.ContainsFunc(names, func(name string) bool { return matchesAny(known.patterns, name) }) {
			return known.controller
		}
	}
	return 0
}

// configurationInUse only keeps a Gateway's configuration from going before the Gateway.
const configurationInUse = "gateway.k8s.aws/*configurations"

// knownFinalizers are patterns for the finalizers whose work we know.
var knownFinalizers = map[controller][]string{
	kubernetesItself: {
		"orphan", "foregroundDeletion", "kubernetes.io/pvc-protection", "kubernetes.io/pv-protection",
		"batch.kubernetes.io/job-tracking", "customresourcecleanup.apiextensions.k8s.io",
	},
	balancerController: {
		"ingress.k8s.aws/resources", "group.ingress.k8s.aws/*", "service.k8s.aws/resources", "elbv2.k8s.aws/resources",
		"gateway.k8s.aws/alb", "gateway.k8s.aws/nlb", configurationInUse,
	},
	cloudProvider: {"service.kubernetes.io/load-balancer-cleanup"},
	ebsDriver: {
		"external-provisioner.volume.kubernetes.io/finalizer", "kubernetes.io/pv-controller",
		"external-attacher/ebs-csi-aws-com",
	},
	karpenterController: {"karpenter.sh/termination", "karpenter.k8s.aws/termination"},
	autoMode: {
		"ingress.eks.amazonaws.com/resources", "group.ingress.eks.amazonaws.com/*", "service.eks.amazonaws.com/resources",
		"elbv2.eks.amazonaws.com/resources", "external-attacher/ebs-csi-eks-amazonaws-com",
	},
}

// controllerOf gives the known controller that a finalizer belongs to, or zero.
func controllerOf(finalizer string) controller {
	for c, patterns := range knownFinalizers {
		if matchesAny(patterns, finalizer) {
			return c
		}
	}
	return 0
}

var ebsDrivers = []string{"ebs.csi.aws.com", "ebs.csi.eks.amazonaws.com"}

// clusterGroups are the custom API groups of the cluster's own plumbing. Their definitions serve the whole
// cluster, wherever their objects are today.
var clusterGroups = []string{
	"apiextensions.k8s.io", "apiregistration.k8s.io", gatewayGroup, "elbv2.k8s.aws", "gateway.k8s.aws", "eks.amazonaws.com",
	"karpenter.sh", "karpenter.k8s.aws", "vpcresources.k8s.aws", "networking.k8s.aws", "cilium.io", "*projectcalico.org",
}

// harmlessGroups are those whose objects' deletion destroys nothing outside their own namespace.
var harmlessGroups = []string{
	"networking.istio.io", "security.istio.io", "cert-manager.io", "acme.cert-manager.io", "monitoring.coreos.com",
	"autoscaling.k8s.io", "wgpolicyk8s.io", "aquasecurity.github.io", "jenkins.io", "lighthouse.jenkins.io", "tekton.dev",
}

// foreign reports whether an API group's objects belong to a controller that we do not know.
func foreign(group string) bool {
	return !scheme.Scheme.IsGroupRegistered(group) && !matchesAny(clusterGroups, group) && !matchesAny(harmlessGroups, group)
}

// statelessGroups are served by an APIService that stores nothing.
var statelessGroups = []string{"metrics.k8s.io", "*.metrics.k8s.io", "metrics.eks.amazonaws.com"}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}
