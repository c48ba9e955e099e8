//go:build e2e

package teardown

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/clustersweep/clustersweep/infra/sim"
)

func (w *world) namespaces(names ...string) {
	for _, name := range names {
		w.apply("apiVersion: v1\nkind: Namespace\nmetadata: {name: %s}", name)
	}
}

func (w *world) node(name, instance, labels, finalizers string) string {
	w.apply(`
apiVersion: v1
kind: Node
metadata:
  name: %s
  labels: {%s}
  finalizers: [%s]
  annotations: {volumes.kubernetes.io/controller-managed-attach-detach: "true"}
spec: {providerID: "aws:///%sa/%s"}`, name, labels, finalizers, region, instance)
	return w.watch(name, instance)
}

// karpenterNode adds a node with its claim, pool and class. It gives the instance and the class's launch template.
func (w *world) karpenterNode(name string) (instance, template string) {
	instance = w.node(name, w.cluster.KarpenterNode(), "karpenter.sh/nodepool: default", "karpenter.sh/termination")
	template = w.cluster.Region.Add(sim.Resource{Kind: sim.LaunchTemplate, Name: "karpenter.k8s.aws/" + name, Tags: sim.Tags{
		"karpenter.k8s.aws/cluster": clusterName, "karpenter.k8s.aws/ec2nodeclass": "default",
	}})
	w.work.Store("nodes "+name, w.deleting(instance))
	w.work.Store("nodeclaims "+name, w.deleting(instance))
	w.work.Store("ec2nodeclasses default", w.deleting(template))
	w.apply(`
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default, finalizers: [karpenter.k8s.aws/termination]}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: default}
---
apiVersion: karpenter.sh/v1
kind: NodeClaim
metadata: {name: %s, finalizers: [karpenter.sh/termination]}
spec: {nodeClassRef: {name: default}}
status: {providerID: "aws:///%sa/%s"}`, name, region, instance)
	return instance, template
}

// workload is a Deployment of one pod on the node "fixed", unless it says otherwise.
type workload struct {
	kind, name  string // the name is namespace/name
	image, node string
	claim       string
	// spec is more of the pod's, as YAML ending in a comma.
	spec string
}

func (w *world) workload(l workload) {
	namespace, name, _ := strings.Cut(l.name, "/")
	if l.kind == "" {
		l.kind = "Deployment"
	}
	if l.node == "" && l.kind != "DaemonSet" {
		l.node = "fixed"
	}
	mounts := ""
	if l.claim != "" {
		mounts = "{name: data, mountPath: /data}"
		l.spec += fmt.Sprintf("volumes: [{name: data, persistentVolumeClaim: {claimName: %s}}],", l.claim)
	}
	w.apply(`
apiVersion: apps/v1
kind: %[1]s
metadata: {namespace: %[2]s, name: %[3]s}
spec:
  selector: {matchLabels: {app: %[3]s}}
  template:
    metadata: {labels: {app: %[3]s}}
    spec: {%[6]s nodeName: %[5]q, serviceAccountName: %[3]s, terminationGracePeriodSeconds: 2,
      containers: [{name: it, image: "registry.invalid/%[4]s:1", volumeMounts: [%[7]s]}]}`,
		l.kind, namespace, name, cmp.Or(l.image, name), l.node, l.spec, mounts)
}

// controller adds a workload that may watch and change an API group.
func (w *world) controller(l workload, group string) {
	namespace, name, _ := strings.Cut(l.name, "/")
	w.apply(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: %[2]s}
rules: [{apiGroups: [%[3]q], resources: ["*"], verbs: [list, watch, update]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[2]s}
roleRef: {kind: ClusterRole, name: %[2]s}
subjects: [{kind: ServiceAccount, namespace: %[1]s, name: %[2]s}]`, namespace, name, group)
	w.workload(l)
}

// addOns adds the CNI, DNS and two more DaemonSets.
func (w *world) addOns() {
	const hostPath = "volumes: [{name: host, hostPath: {path: /var}}],"
	w.controller(workload{kind: "DaemonSet", name: "kube-system/aws-node", image: "amazon-k8s-cni", spec: "hostNetwork: true,"}, "")
	w.workload(workload{kind: "DaemonSet", name: "kube-system/ebs-csi-node", image: "aws-ebs-csi-driver", spec: hostPath})
	w.controller(workload{kind: "DaemonSet", name: "kube-system/fluent-bit", spec: hostPath}, "")
	w.controller(workload{name: "kube-system/coredns"}, "")
}

// awsControllers adds those that clean up in AWS.
func (w *world) awsControllers() {
	w.controller(workload{name: "kube-system/aws-load-balancer-controller"}, "networking.k8s.io")
	w.controller(workload{name: "kube-system/cloud-controller-manager"}, "")
	w.controller(workload{name: "kube-system/ebs-csi-controller", image: "aws-ebs-csi-driver"}, "")
	w.controller(workload{name: "kube-system/karpenter", image: "karpenter/controller"}, "karpenter.sh")
}

// loseAWSControllers removes them as a careless uninstall does, with their work undone.
func (w *world) loseAWSControllers() {
	names := []string{"aws-load-balancer-controller", "cloud-controller-manager", "ebs-csi-controller", "karpenter"}
	for _, name := range names {
		remove(w.tb, "deployments kube-system/"+name)
	}
	w.await("the controllers to stop", func() bool { return !slices.ContainsFunc(names, w.kubelets.running) })
}

// steady reports whether every workload has its pods, and every mounted volume is attached.
func (w *world) steady() bool {
	for _, address := range addresses(w.tb, "deployments", "statefulsets", "daemonsets") {
		o := get(w.tb, address)
		if o == nil || !present(o) {
			continue
		}
		ready, _, _ := unstructured.NestedInt64(o.Object, "status", "readyReplicas")
		daemons, _, _ := unstructured.NestedInt64(o.Object, "status", "numberReady")
		if ready == 0 && daemons < int64(len(w.kubelets.nodes.List())) {
			return false
		}
	}
	return !slices.ContainsFunc(stored[*corev1.Node](w.kubelets.nodes), func(node *corev1.Node) bool {
		return len(node.Status.Conditions) == 0 || len(node.Status.VolumesAttached) < len(node.Status.VolumesInUse)
	})
}

// front makes a controller responsible for a balancer, and gives all that goes with it.
func (w *world) front(address string, f sim.FrontEnd) (ids []string, hostname string) {
	_, name, _ := strings.Cut(address, " ")
	ids = slices.DeleteFunc([]string{w.watch("balancer "+name, f.Balancer), f.TargetGroup, f.Rule, f.SecurityGroup}, func(id string) bool { return id == "" })
	w.work.Store(address, w.deleting(ids...))
	balancer, _ := w.account.Get(f.Balancer)
	return ids, balancer.Name + "." + region + ".elb.example"
}

const ingressManifest = `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: %s, name: %s, finalizers: [%s]}
spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
status: {loadBalancer: {ingress: [{hostname: %s}]}}`

// ingress adds one with its application balancer, and the binding that the controller makes for it.
func (w *world) ingress(path string) []string {
	namespace, name, _ := strings.Cut(path, "/")
	f := w.cluster.ControllerBalancer(path)
	ids, hostname := w.front("ingresses "+path, f)
	w.apply(ingressManifest, namespace, name, "ingress.k8s.aws/resources", hostname)
	w.binding(namespace+"/k8s-"+name, f.TargetGroup, fmt.Sprintf("ingress.k8s.aws/stack-namespace: %s, ingress.k8s.aws/stack-name: %s", namespace, name))
	return ids
}

func (w *world) binding(path, targetGroup, labels string) {
	namespace, name, _ := strings.Cut(path, "/")
	w.apply(`
apiVersion: elbv2.k8s.aws/v1
kind: TargetGroupBinding
metadata: {namespace: %s, name: %s, finalizers: [elbv2.k8s.aws/resources], labels: {%s}}
spec: {targetGroupARN: %q}`, namespace, name, labels, targetGroup)
}

// service adds one of type LoadBalancer, with the classic balancer that is named after its UID.
func (w *world) service(path string) []string {
	namespace, name, _ := strings.Cut(path, "/")
	w.apply(`
apiVersion: v1
kind: Service
metadata: {namespace: %s, name: %s, finalizers: [service.kubernetes.io/load-balancer-cleanup]}
spec: {type: LoadBalancer, ports: [{port: 443}]}`, namespace, name)
	c, balancer := w.cluster, "a"+strings.ReplaceAll(string(get(w.tb, "services "+path).GetUID()), "-", "")[:31]
	f := sim.FrontEnd{SecurityGroup: c.Region.SecurityGroup(c.Network.VPC, "k8s-elb-"+balancer, c.Tags)}
	f.Rule = c.Region.Allow(c.NodeSecurityGroup, f.SecurityGroup, 0)
	f.Balancer = c.Region.Add(sim.Resource{
		Kind: sim.ClassicBalancer, Name: balancer, Subnets: c.Network.Public, Groups: []string{f.SecurityGroup},
		Targets: c.Nodes, Tags: c.Tags.With(sim.Tags{"kubernetes.io/service-name": path}),
	})
	ids, _ := w.front("services "+path, f)
	return ids
}

func (w *world) gateway(path string) []string {
	namespace, name, _ := strings.Cut(path, "/")
	f := w.cluster.ControllerBalancer(path)
	ids, _ := w.front("gateways "+path, f)
	for _, id := range []string{f.Balancer, f.TargetGroup, f.SecurityGroup} {
		w.account.Update(id, func(r *sim.Resource) {
			r.Tags = sim.Tags{"elbv2.k8s.aws/cluster": clusterName, "gateway.k8s.aws.alb/stack": path}
		})
	}
	w.apply("apiVersion: gateway.networking.k8s.io/v1\nkind: Gateway\nmetadata: {namespace: %s, name: %s, finalizers: [gateway.k8s.aws/alb]}", namespace, name)
	return ids
}

// claim adds one that is bound to an EBS volume, through the PersistentVolume pv-NAMESPACE.NAME.
func (w *world) claim(path, policy string) string {
	id := w.watch("volume "+path, w.cluster.ClaimVolume(path, 10))
	w.volumes.Store(path, id)
	w.boundClaim(path, policy, "ebs.csi.aws.com", id, attacherFinalizer+", "+provisionerFinalizer)
	return id
}

func (w *world) boundClaim(path, policy, driver, handle, finalizers string) {
	namespace, name, _ := strings.Cut(path, "/")
	w.apply(`
apiVersion: v1
kind: PersistentVolume
metadata: {name: pv-%[1]s.%[2]s, finalizers: [%[6]s], annotations: {pv.kubernetes.io/provisioned-by: %[4]s}}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  persistentVolumeReclaimPolicy: %[3]s
  claimRef: {namespace: %[1]s, name: %[2]s}
  csi: {driver: %[4]s, volumeHandle: %[5]s}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: %[1]s, name: %[2]s}
spec: {volumeName: pv-%[1]s.%[2]s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}`,
		namespace, name, policy, driver, handle, finalizers)
	nudges := 0
	w.await(path+" to be bound", func() bool {
		if text(get(w.tb, "persistentvolumeclaims "+path), "status", "phase") == "Bound" {
			return true
		}
		// A controller that sees the claim before the volume would look again only after 15 s.
		nudges++
		_, _ = clientFor("persistentvolumeclaims", namespace).Patch(context.Background(), name, types.MergePatchType,
			fmt.Appendf(nil, `{"metadata":{"annotations":{"nudge":"%d"}}}`, nudges), metav1.PatchOptions{})
		return false
	})
}

// webhook adds one that fails closed on every change to the resources.
func (w *world) webhook(name, clientConfig, resources string) {
	w.apply(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: %[1]s}
webhooks:
- name: %[1]s.webhooks.invalid
  clientConfig: %[2]s
  admissionReviewVersions: [v1]
  sideEffects: None
  rules: [{apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [%[3]s]}]`, name, clientConfig, resources)
}

// database adds a custom resource whose deletion makes its controller destroy a database.
func (w *world) database(namespace, owner string) {
	w.controller(workload{name: "kube-system/ack-rds"}, "rds.services.k8s.aws")
	owners := ""
	if owner != "" {
		o := get(w.tb, owner)
		owners = fmt.Sprintf("{apiVersion: %s, kind: %s, name: %s, uid: %s}", o.GetAPIVersion(), o.GetKind(), o.GetName(), o.GetUID())
	}
	w.apply(`
apiVersion: rds.services.k8s.aws/v1
kind: DBInstance
metadata: {namespace: %s, name: orders, finalizers: [finalizers.rds.services.k8s.aws/DBInstance], ownerReferences: [%s]}`, namespace, owners)
}
