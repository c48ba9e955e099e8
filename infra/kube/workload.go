package kube

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// workload is any built-in kind that makes pods.
type workload struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas    *int32                 `json:"replicas"`
		Template    corev1.PodTemplateSpec `json:"template"`
		JobTemplate struct {
			Spec struct {
				Template corev1.PodTemplateSpec `json:"template"`
			} `json:"spec"`
		} `json:"jobTemplate"`
	} `json:"spec"`
}

func (w *workload) pod() *corev1.PodSpec {
	if w.Kind == "CronJob" {
		return &w.Spec.JobTemplate.Spec.Template.Spec
	}
	return &w.Spec.Template.Spec
}

// topLevel reports whether no other workload manages this one.
func (w *workload) topLevel() bool {
	owner := metav1.GetControllerOf(w)
	return owner == nil || owner.Kind != "Deployment" && owner.Kind != "CronJob"
}

// tier is a pod's turn to stop: what others depend on goes after them.
type tier uint8

const (
	unknownController tier = iota
	ordinary
	daemon
	critical       // known controllers, DNS
	criticalDaemon // such as a CSI driver's node plugin
	networkDaemon  // the CNI, without which no other pod can be taken down
)

var tierNames = [...]string{"controller", "ordinary", "DaemonSet", "critical", "critical DaemonSet", "network"}

// tierOf sorts a pod, or a template for one. A controller is whatever may watch the API. A node's agent
// is not taken for one, as it may be a CNI or CSI driver that we do not know.
func (a *access) tierOf(namespace string, pod *corev1.PodSpec, perNode bool) tier {
	known := controllerIn(pod) != 0
	agent := perNode && (pod.HostNetwork || slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.HostPath != nil }))
	vital := known || pod.PriorityClassName == "system-cluster-critical" || pod.PriorityClassName == "system-node-critical"
	switch {
	case !known && !agent && a.allows(namespace, pod, anyGroup, "watch"):
		return unknownController
	case vital && perNode && pod.HostNetwork:
		return networkDaemon
	case vital && perNode:
		return criticalDaemon
	case vital:
		return critical
	case perNode:
		return daemon
	}
	return ordinary
}

func (a *access) podTier(pod *corev1.Pod) tier {
	if mirror(pod) {
		return networkDaemon
	}
	return a.tierOf(pod.Namespace, &pod.Spec, perNode(pod))
}

func (a *access) workloadTier(w *workload) tier {
	return a.tierOf(w.Namespace, w.pod(), w.Kind == "DaemonSet")
}

// perNode tells a DaemonSet's pod by its label, which outlasts the DaemonSet.
func perNode(pod *corev1.Pod) bool { return pod.Labels["pod-template-generation"] != "" }

// mirror reports whether the pod stands for one that a kubelet runs from a file, and that no call can stop.
func mirror(pod *corev1.Pod) bool { return pod.Annotations[corev1.MirrorPodAnnotationKey] != "" }

// application reports whether a pod goes in the Workloads phase. One that mounts a claim must, whatever
// its tier, or the claim could not go before the nodes.
func application(t tier, pod *corev1.PodSpec) bool {
	return t <= ordinary || slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool {
		return v.PersistentVolumeClaim != nil || v.Ephemeral != nil
	})
}

// claimsOf gives the claims that a pod mounts.
func claimsOf(pod *corev1.Pod) []Ref {
	var claims []Ref
	for _, v := range pod.Spec.Volumes {
		if v.PersistentVolumeClaim != nil {
			claims = append(claims, Ref{claimKind.Kind, pod.Namespace, v.PersistentVolumeClaim.ClaimName})
		} else if v.Ephemeral != nil {
			claims = append(claims, Ref{claimKind.Kind, pod.Namespace, pod.Name + "-" + v.Name})
		}
	}
	return claims
}
