package kube

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// machines is a cluster's nodes beside the region's instances.
type machines struct {
	region    string
	nodes     map[string]*corev1.Node
	instances map[string]Instance
	// seen is the instances that this run has seen to exist.
	seen map[string]bool
}

func readMachines(r *reader, t *Teardown, seen map[string]bool) *machines {
	m := &machines{region: t.Region, nodes: map[string]*corev1.Node{}, seen: seen}
	for _, node := range list[corev1.Node](r, nodeKind) {
		m.nodes[node.Name] = node
	}
	// Instances are read second, so that no node is newer than their listing.
	m.instances = ask(r, t.Cloud.Instances)
	for id := range m.instances {
		seen[id] = true
	}
	return m
}

func (m *machines) sorted() []*corev1.Node {
	return slices.SortedFunc(maps.Values(m.nodes), func(a, b *corev1.Node) int { return strings.Compare(a.Name, b.Name) })
}

var providerID = regexp.MustCompile(`^aws://+(?:([a-z0-9-]+)/)?(i-[0-9a-z]+)$`)

// instanceIn reads a provider ID. It gives nothing for Fargate, a hybrid node or another region's.
func (m *machines) instanceIn(provider string) string {
	match := providerID.FindStringSubmatch(provider)
	if match == nil || match[1] != "" && !strings.HasPrefix(match[1], m.region) {
		return ""
	}
	return match[2]
}

func (m *machines) instanceOf(node *corev1.Node) string { return m.instanceIn(node.Spec.ProviderID) }

// gone reports whether a node's instance no longer exists. A ready node whose instance was never seen
// may run in another account.
func (m *machines) gone(node *corev1.Node) bool {
	id := m.instanceOf(node)
	_, exists := m.instances[id]
	return id != "" && !exists && (m.seen[id] || !ready(node))
}

// terminable reports whether a node is a worker on an instance that the cluster owns, and that we may end.
func (m *machines) terminable(node *corev1.Node) bool {
	return !controlPlane(node) && m.instances[m.instanceOf(node)].terminable()
}

func ready(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

func hasLabel(o object, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		_, ok := o.GetLabels()[key]
		return ok
	})
}

func controlPlane(node *corev1.Node) bool {
	const role = "node-role.kubernetes.io/"
	return hasLabel(node, role+"control-plane", role+"controlplane", role+"master", role+"api-server", role+"etcd")
}

func karpenters(node *corev1.Node) bool {
	return !controlPlane(node) && hasLabel(node, "karpenter.sh/nodepool", "karpenter.sh/provisioner-name")
}

// running gives the pods that are ready on a machine that is too.
func (m *machines) running(pods []*corev1.Pod) []*corev1.Pod {
	return filter(pods, func(pod *corev1.Pod) bool {
		node := m.nodes[pod.Spec.NodeName]
		return node != nil && ready(node) && !m.gone(node) && !deleting(pod) &&
			slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
				return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
			})
	})
}
