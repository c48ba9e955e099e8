//go:build e2e

package teardown

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
)

// shutdownTakes is how long a pod's containers take to exit.
const shutdownTakes = 200 * time.Millisecond

// kubelets stands in for the scheduler and for every node's kubelet. A node works while its instance runs.
type kubelets struct {
	*world
	pods, nodes cache.Store
	asked       map[types.UID]time.Time

	mu     sync.Mutex
	silent map[string]bool
	// holdUntil, if set, keeps every pod from stopping until it gives true.
	holdUntil func(stopping []*corev1.Pod) bool
}

func (w *world) startKubelets(ctx context.Context) *kubelets {
	watch := func(resource string, o runtime.Object) cache.Store {
		source := cache.NewListWatchFromClient(plane.typed.CoreV1().RESTClient(), resource, "", fields.Everything())
		store, informer := cache.NewInformerWithOptions(cache.InformerOptions{ListerWatcher: source, ObjectType: o, Handler: cache.ResourceEventHandlerFuncs{}})
		go informer.RunWithContext(ctx)
		return store
	}
	return &kubelets{world: w, pods: watch("pods", &corev1.Pod{}), nodes: watch("nodes", &corev1.Node{}), asked: map[types.UID]time.Time{}, silent: map[string]bool{}}
}

func stored[T any](store cache.Store) []T {
	var all []T
	for _, o := range store.List() {
		all = append(all, o.(T))
	}
	return all
}

func inParallel[T any](items []T, do func(T)) {
	var group sync.WaitGroup
	slots := make(chan struct{}, 16)
	for _, item := range items {
		slots <- struct{}{}
		group.Go(func() {
			do(item)
			<-slots
		})
	}
	group.Wait()
}

// silence makes a node's kubelet hang, while its instance runs on.
func (k *kubelets) silence(node string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.silent[node] = true
}

func (k *kubelets) works(name string) bool {
	node, exists, _ := k.nodes.GetByKey(name)
	k.mu.Lock()
	defer k.mu.Unlock()
	return exists && !k.silent[name] && !k.account.Deleting(path.Base(node.(*corev1.Node).Spec.ProviderID))
}

// running reports whether a pod of that app is at work.
func (k *kubelets) running(app string) bool {
	return slices.ContainsFunc(stored[*corev1.Pod](k.pods), func(pod *corev1.Pod) bool {
		return pod.Labels["app"] == app && pod.Status.Phase == corev1.PodRunning && k.works(pod.Spec.NodeName)
	})
}

func (k *kubelets) tick(ctx context.Context) {
	pods := stored[*corev1.Pod](k.pods)
	var stopping, due []*corev1.Pod
	mounted := map[string][]corev1.UniqueVolumeName{}
	for _, pod := range pods {
		for _, v := range pod.Spec.Volumes {
			if v.PersistentVolumeClaim != nil {
				if id, ok := k.volumes.Load(pod.Namespace + "/" + v.PersistentVolumeClaim.ClaimName); ok {
					mounted[pod.Spec.NodeName] = append(mounted[pod.Spec.NodeName], corev1.UniqueVolumeName(fmt.Sprint("kubernetes.io/csi/ebs.csi.aws.com^", id)))
				}
			}
		}
		switch {
		case pod.Spec.NodeName == "":
			k.schedule(ctx, pod)
		case !k.works(pod.Spec.NodeName):
		case pod.DeletionTimestamp != nil && *pod.DeletionGracePeriodSeconds > 0:
			if stopping = append(stopping, pod); k.asked[pod.UID].IsZero() {
				k.asked[pod.UID] = time.Now()
			} else if time.Since(k.asked[pod.UID]) > shutdownTakes {
				due = append(due, pod)
			}
		case pod.Status.Phase == corev1.PodPending && pod.Labels["app"] != "crowd":
			_, _ = plane.typed.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.MergePatchType,
				[]byte(`{"status":{"phase":"Running","conditions":[{"type":"Ready","status":"True"}]}}`), metav1.PatchOptions{}, "status")
		}
	}
	k.mu.Lock()
	if k.holdUntil != nil && !k.holdUntil(stopping) {
		due = nil
	} else {
		k.holdUntil = nil
	}
	k.mu.Unlock()
	for _, pod := range due {
		k.asked[pod.UID] = time.Now().Add(time.Hour) // The cache may show it a little longer.
	}
	inParallel(due, func(pod *corev1.Pod) {
		k.note("stopped %s/%s", pod.Namespace, pod.Name)
		options := metav1.NewDeleteOptions(0)
		options.Preconditions = metav1.NewUIDPreconditions(string(pod.UID))
		_ = plane.typed.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, *options)
	})
	for _, node := range stored[*corev1.Node](k.nodes) {
		k.report(ctx, node, mounted[node.Name])
	}
}

func (k *kubelets) report(ctx context.Context, node *corev1.Node, mounted []corev1.UniqueVolumeName) {
	ready := corev1.ConditionTrue
	if slices.Sort(mounted); !k.works(node.Name) {
		ready, mounted = corev1.ConditionUnknown, node.Status.VolumesInUse
	}
	if len(node.Status.Conditions) == 0 || node.Status.Conditions[0].Status != ready || !slices.Equal(mounted, node.Status.VolumesInUse) {
		inUse, _ := json.Marshal(mounted)
		body := fmt.Appendf(nil, `{"status":{"volumesInUse":%s,"conditions":[{"type":"Ready","status":%q}]}}`, inUse, ready)
		_, _ = plane.typed.CoreV1().Nodes().Patch(ctx, node.Name, types.MergePatchType, body, metav1.PatchOptions{}, "status")
	}
}

// schedule places a DaemonSet's pod. Every other names its node.
func (k *kubelets) schedule(ctx context.Context, pod *corev1.Pod) {
	if affinity := pod.Spec.Affinity; affinity != nil {
		node := strings.Join(affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0].MatchFields[0].Values, "")
		_ = plane.typed.CoreV1().Pods(pod.Namespace).Bind(ctx, &corev1.Binding{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, Target: corev1.ObjectReference{Kind: "Node", Name: node},
		}, metav1.CreateOptions{})
	}
}

// ready reports whether the API server says that a node is.
func (k *kubelets) ready(name string) bool {
	node, exists, _ := k.nodes.GetByKey(name)
	return exists && node.(*corev1.Node).Status.Conditions[0].Status == corev1.ConditionTrue
}

func (k *kubelets) hold(until func(stopping []*corev1.Pod) bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.holdUntil = until
}
