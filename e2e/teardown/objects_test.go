//go:build e2e

package teardown

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
)

// fixtureLabel is on all that a test makes, so that it can be wiped for the next.
const fixtureLabel = "fixture"

type object = unstructured.Unstructured

func definition(group, kind, plural, scope string) string {
	return fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: %[3]s.%[1]s
  annotations: {api-approved.kubernetes.io: "unapproved, for tests"}
spec:
  group: %[1]s
  scope: %[4]s
  names: {kind: %[2]s, plural: %[3]s}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
---`, group, kind, plural, scope)
}

func defineKinds(ctx context.Context) error {
	for _, d := range [][4]string{
		{"elbv2.k8s.aws", "TargetGroupBinding", "targetgroupbindings", "Namespaced"},
		{"gateway.networking.k8s.io", "Gateway", "gateways", "Namespaced"},
		{"karpenter.sh", "NodePool", "nodepools", "Cluster"},
		{"karpenter.sh", "NodeClaim", "nodeclaims", "Cluster"},
		{"karpenter.k8s.aws", "EC2NodeClass", "ec2nodeclasses", "Cluster"},
		{"rds.services.k8s.aws", "DBInstance", "dbinstances", "Namespaced"},
		{"argoproj.io", "Application", "applications", "Namespaced"},
	} {
		if err := create(ctx, definition(d[0], d[1], d[2], d[3]), nil); err != nil {
			return err
		}
	}
	return nil
}

// create makes the objects in some YAML, unless they exist, and gives each the status that it states.
func create(ctx context.Context, manifest string, labels map[string]string) error {
	for decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(manifest), 4096); ; {
		var o object
		if err := decoder.Decode(&o.Object); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		} else if o.Object == nil {
			continue
		}
		for key, value := range labels {
			if err := unstructured.SetNestedField(o.Object, value, "metadata", "labels", key); err != nil {
				return err
			}
		}
		mapping, err := plane.mapper.RESTMapping(o.GroupVersionKind().GroupKind())
		if err != nil {
			plane.mapper.Reset()
			return err
		}
		client := plane.dynamic.Resource(mapping.Resource).Namespace(o.GetNamespace())
		made, err := client.Create(ctx, &o, metav1.CreateOptions{FieldManager: o.GetAnnotations()["made-by"]})
		if apierrors.IsAlreadyExists(err) {
			continue
		}
		if status := o.Object["status"]; err == nil && status != nil {
			body, _ := (&object{Object: map[string]any{"status": status}}).MarshalJSON()
			if _, err = client.Patch(ctx, made.GetName(), types.MergePatchType, body, metav1.PatchOptions{}, "status"); apierrors.IsNotFound(err) {
				err = nil // A custom resource's was stored with it.
			}
		}
		if err != nil {
			return err
		}
	}
}

var resources sync.Map // what resourceNamed has found

// resourceNamed takes a plural.
func resourceNamed(name string) schema.GroupVersionResource {
	if resource, ok := resources.Load(name); ok {
		return resource.(schema.GroupVersionResource)
	}
	var resource schema.GroupVersionResource
	if err := plane.await(func(context.Context) (err error) {
		if resource, err = plane.mapper.ResourceFor(schema.GroupVersionResource{Resource: name}); err != nil {
			plane.mapper.Reset() // It may have only just been defined.
		}
		return err
	}); err != nil {
		panic(err)
	}
	resources.Store(name, resource)
	return resource
}

func clientFor(resource, namespace string) dynamic.ResourceInterface {
	return plane.dynamic.Resource(resourceNamed(resource)).Namespace(namespace)
}

// locate reads "resource name" or "resource namespace/name".
func locate(address string) (client dynamic.ResourceInterface, name string) {
	resource, name, _ := strings.Cut(address, " ")
	if namespace, rest, ok := strings.Cut(name, "/"); ok {
		return clientFor(resource, namespace), rest
	}
	return clientFor(resource, ""), name
}

func addressOf(resource string, o metav1.Object) string {
	return resource + " " + strings.TrimPrefix(o.GetNamespace()+"/"+o.GetName(), "/")
}

// get gives nil for what does not exist.
func get(tb testing.TB, address string) *object {
	tb.Helper()
	client, name := locate(address)
	o, err := client.Get(context.Background(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	must(tb, err)
	return o
}

func remove(tb testing.TB, address string) {
	tb.Helper()
	client, name := locate(address)
	must(tb, client.Delete(context.Background(), name, metav1.DeleteOptions{}))
}

// addresses lists every object of the resources.
func addresses(tb testing.TB, resources ...string) []string {
	tb.Helper()
	var found []string
	for _, resource := range resources {
		list, err := clientFor(resource, "").List(context.Background(), metav1.ListOptions{})
		must(tb, err)
		for _, o := range list.Items {
			found = append(found, addressOf(resource, &o))
		}
	}
	return slices.DeleteFunc(found, func(address string) bool { return address == "services default/kubernetes" })
}

func text(o *object, field ...string) string {
	value, _, _ := unstructured.NestedString(o.Object, field...)
	return value
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// wipe empties the cluster of what a test made, by force. Namespaces stay, as deleting one is slow.
func wipe(ctx context.Context) error {
	var left []string
	clear := func(selector string, resources ...string) {
		for _, resource := range resources {
			list, err := clientFor(resource, "").List(ctx, metav1.ListOptions{LabelSelector: selector})
			if err != nil {
				left = append(left, err.Error())
				continue
			}
			inParallel(list.Items, func(o object) {
				client := clientFor(resource, o.GetNamespace())
				_ = client.Delete(ctx, o.GetName(), *metav1.NewDeleteOptions(0))
				if len(o.GetFinalizers()) > 0 {
					_, _ = client.Patch(ctx, o.GetName(), types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
				}
			})
			if len(list.Items) > 0 {
				left = append(left, addressOf(resource, &list.Items[0]))
			}
		}
	}
	clear(fixtureLabel, "validatingwebhookconfigurations", "apiservices", "services", "configmaps", "clusterrolebindings", "clusterroles")
	clear("", "deployments", "statefulsets", "daemonsets", "replicasets", "poddisruptionbudgets", "pods", "ingresses", "gateways",
		"targetgroupbindings", "dbinstances", "applications", "nodepools", "nodeclaims", "ec2nodeclasses",
		"persistentvolumeclaims", "persistentvolumes", "volumeattachments", "nodes")
	clear(fixtureLabel, "customresourcedefinitions")
	namespaces, err := plane.typed.CoreV1().Namespaces().List(ctx, metav1.ListOptions{FieldSelector: "status.phase=Terminating"})
	if err != nil {
		return err
	}
	for _, namespace := range namespaces.Items {
		namespace.Spec.Finalizers = nil
		_, _ = plane.typed.CoreV1().Namespaces().Finalize(ctx, &namespace, metav1.UpdateOptions{})
		left = append(left, namespace.Name)
	}
	if len(left) > 0 {
		return fmt.Errorf("still there: %v", left)
	}
	return nil
}
