package kube

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
)

const (
	reachTimeout   = 6 * time.Second
	requestTimeout = time.Minute
	// parallelCalls bounds the calls in flight. The API server's own fairness sets the rate.
	parallelCalls = 32
)

// Client is a connection to an API server that has answered.
type Client struct {
	Server   string
	typed    kubernetes.Interface
	watcher  corev1.CoreV1Interface // has no timeout
	dynamic  dynamic.Interface
	metadata metadata.Interface
	// resources holds every kind that can be listed and deleted.
	resources map[schema.GroupKind]schema.GroupVersionResource
}

// UnreachableError says that the API server did not answer, or did not let us in.
type UnreachableError struct {
	Server string
	Err    error
}

func (e *UnreachableError) Error() string {
	if apierrors.IsUnauthorized(e.Err) {
		return fmt.Sprintf("the API server at %s does not accept these credentials", e.Server)
	}
	return fmt.Sprintf("cannot reach the API server at %s: %v", e.Server, e.Err)
}

func (e *UnreachableError) Unwrap() error { return e.Err }

// client-go logs what it also returns as errors, on a stderr that is ours.
var silenceLogs = sync.OnceFunc(func() { klog.SetSlogLogger(slog.New(slog.DiscardHandler)) })

// Connect reaches an API server and learns its kinds.
func Connect(ctx context.Context, config *rest.Config) (*Client, error) {
	silenceLogs()
	config = rest.CopyConfig(config)
	config.QPS, config.Timeout, config.UserAgent = -1, requestTimeout, "clustersweep"
	config.WarningHandler = rest.NoWarnings{}
	c := &Client{Server: config.Host}
	var err error
	if c.dynamic, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	if c.metadata, err = metadata.NewForConfig(config); err != nil {
		return nil, err
	}
	config.ContentType = runtime.ContentTypeProtobuf
	if c.typed, err = kubernetes.NewForConfig(config); err != nil {
		return nil, err
	}
	config.Timeout = 0
	if c.watcher, err = corev1.NewForConfig(config); err != nil {
		return nil, err
	}
	reach, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	if err := c.typed.Discovery().RESTClient().Get().AbsPath("/version").Do(reach).Error(); err != nil {
		if reach.Err() != nil && ctx.Err() == nil {
			err = fmt.Errorf("no answer in %v", reachTimeout)
		}
		return nil, &UnreachableError{c.Server, err}
	}
	return c, c.discover()
}

func (c *Client) discover() error {
	lists, err := c.typed.Discovery().ServerPreferredResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) { // A dead APIService is dealt with later.
		return fmt.Errorf("discovering the cluster's kinds: %w", err)
	}
	c.resources = map[schema.GroupKind]schema.GroupVersionResource{}
	for _, list := range lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return err
		}
		for _, r := range list.APIResources {
			if slices.Contains(r.Verbs, "list") && slices.Contains(r.Verbs, "delete") && r.Kind != "Event" {
				c.resources[version.WithKind(r.Kind).GroupKind()] = version.WithResource(r.Name)
			}
		}
	}
	return nil
}

// object is any Kubernetes object that knows its own kind.
type object interface {
	metav1.Object
	GroupVersionKind() schema.GroupVersionKind
}

func kindOf(o object) schema.GroupKind { return o.GroupVersionKind().GroupKind() }

func refOf(o object) Ref { return Ref{kindOf(o).Kind, o.GetNamespace(), o.GetName()} }

func deleting(o object) bool { return o.GetDeletionTimestamp() != nil }

func (c *Client) endpointOf(o object) metadata.ResourceInterface {
	return c.metadata.Resource(c.resources[kindOf(o)]).Namespace(o.GetNamespace())
}
