package kube

import (
	"context"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/pager"
)

// reader makes the reads of one look at the cluster. A read that fails gives nothing and is remembered,
// so whoever holds a reader asks failure before acting on what it gave.
type reader struct {
	*Client
	ctx context.Context // It lives for one look.

	errMu sync.Mutex
	err   error
}

func (r *reader) fail(err error) {
	r.errMu.Lock()
	defer r.errMu.Unlock()
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) failure() error {
	r.errMu.Lock()
	defer r.errMu.Unlock()
	return r.err
}

// ask is a read of AWS.
func ask[T any](r *reader, read func(context.Context) (T, error)) T {
	value, err := read(r.ctx)
	r.fail(err)
	return value
}

// each pages through a kind. One that the cluster does not have, or no longer has, is empty.
func (r *reader) each(kind schema.GroupKind, options metav1.ListOptions,
	page func(schema.GroupVersionResource, metav1.ListOptions) (runtime.Object, error), visit func(runtime.Object) error,
) {
	resource, served := r.resources[kind]
	if !served {
		return
	}
	err := pager.New(func(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return page(resource, options)
	}).EachListItem(r.ctx, options, visit)
	if err != nil && !apierrors.IsNotFound(err) {
		r.fail(fmt.Errorf("listing %s: %w", resource.GroupResource(), err))
	}
}

// list reads every object of some kinds into a type that has the fields we need.
func list[T any](r *reader, kinds ...schema.GroupKind) []*T {
	return listIn[T](r, metav1.NamespaceAll, metav1.ListOptions{}, kinds...)
}

func listIn[T any](r *reader, namespace string, options metav1.ListOptions, kinds ...schema.GroupKind) []*T {
	var items []*T
	for _, kind := range kinds {
		r.each(kind, options, func(resource schema.GroupVersionResource, options metav1.ListOptions) (runtime.Object, error) {
			return r.dynamic.Resource(resource).Namespace(namespace).List(r.ctx, options)
		}, func(o runtime.Object) error {
			item := new(T)
			items = append(items, item)
			return runtime.DefaultUnstructuredConverter.FromUnstructured(o.(*unstructured.Unstructured).Object, item)
		})
	}
	return items
}

// listMetadata reads no more than the metadata, which is all that most kinds are needed for.
func (r *reader) listMetadata(kinds ...schema.GroupKind) []object {
	var items []object
	for _, kind := range kinds {
		r.each(kind, metav1.ListOptions{}, func(resource schema.GroupVersionResource, options metav1.ListOptions) (runtime.Object, error) {
			return r.metadata.Resource(resource).List(r.ctx, options)
		}, func(o runtime.Object) error {
			item := o.(*metav1.PartialObjectMetadata)
			item.SetGroupVersionKind(kind.WithVersion(r.resources[kind].Version))
			items = append(items, item)
			return nil
		})
	}
	return items
}

// listPods uses protobuf, as pods outnumber all else.
func (r *reader) listPods() []*corev1.Pod {
	var pods []*corev1.Pod
	r.each(podKind, metav1.ListOptions{}, func(_ schema.GroupVersionResource, options metav1.ListOptions) (runtime.Object, error) {
		return r.typed.CoreV1().Pods(metav1.NamespaceAll).List(r.ctx, options)
	}, func(o runtime.Object) error {
		pods = append(pods, withKind(o.(*corev1.Pod)))
		return nil
	})
	return pods
}

func withKind(pod *corev1.Pod) *corev1.Pod {
	pod.SetGroupVersionKind(podKind.WithVersion("v1"))
	return pod
}

func filter[T any](items []T, wanted func(T) bool) []T {
	var found []T
	for _, item := range items {
		if wanted(item) {
			found = append(found, item)
		}
	}
	return found
}
