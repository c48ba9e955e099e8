//go:build e2e

package teardown

import (
	"context"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
)

// controllers stands in for those that act on AWS. Each works only while its pod runs, so a teardown that
// takes one away too early leaks as it would in life.
type controllers struct {
	*world
	stores map[string]cache.Store
}

func (w *world) startControllers(ctx context.Context) *controllers {
	c := &controllers{world: w, stores: map[string]cache.Store{}}
	factory := dynamicinformer.NewDynamicSharedInformerFactory(plane.dynamic, 0)
	for _, resource := range []string{
		"services", "ingresses", "gateways", "targetgroupbindings", "persistentvolumes", "volumeattachments",
		"nodes", "nodeclaims", "ec2nodeclasses", "dbinstances",
	} {
		c.stores[resource] = factory.ForResource(resourceNamed(resource)).Informer().GetStore()
	}
	factory.Start(ctx.Done())
	return c
}

func (c *controllers) all(resource string) []*object { return stored[*object](c.stores[resource]) }

func (c *controllers) tick(ctx context.Context) {
	if c.kubelets.running("aws-load-balancer-controller") {
		c.cleanUp(ctx, "ingresses", "ingress.k8s.aws/resources")
		c.cleanUp(ctx, "gateways", "gateway.k8s.aws/alb")
		c.cleanUp(ctx, "targetgroupbindings", "elbv2.k8s.aws/resources")
	}
	if c.kubelets.running("cloud-controller-manager") {
		c.cleanUp(ctx, "services", "service.kubernetes.io/load-balancer-cleanup")
	}
	if c.kubelets.running("karpenter") {
		c.cleanUp(ctx, "nodeclaims", "karpenter.sh/termination")
		c.cleanUp(ctx, "nodes", "karpenter.sh/termination")
		c.cleanUp(ctx, "ec2nodeclasses", "karpenter.k8s.aws/termination")
	}
	if c.kubelets.running("ebs-csi-controller") {
		c.attach(ctx)
		c.reclaim(ctx)
	}
	if manifest := c.synced.Load(); manifest != nil && c.kubelets.running("argocd") && !slices.ContainsFunc(c.all("ingresses"), present) {
		c.note("argocd made the Ingress again")
		_ = create(ctx, *manifest, nil)
	}
	for _, database := range c.all("dbinstances") {
		if !present(database) && c.kubelets.running("ack-rds") {
			c.note("ack destroyed the database")
			c.release(ctx, "dbinstances", database, "finalizers.rds.services.k8s.aws/DBInstance")
		}
	}
}

func present(o *object) bool { return o.GetDeletionTimestamp() == nil }

// cleanUp deletes what was made for each deleted object, and then takes its finalizer off.
func (c *controllers) cleanUp(ctx context.Context, resource, finalizer string) {
	for _, o := range c.all(resource) {
		if present(o) || !slices.Contains(o.GetFinalizers(), finalizer) {
			continue
		}
		if work, ok := c.work.Load(addressOf(resource, o)); !ok || work.(func() bool)() {
			c.release(ctx, resource, o, finalizer)
		}
	}
}

// deleting gives a controller's work: to delete each resource once the one before has gone.
func (w *world) deleting(ids ...string) func() bool {
	return func() bool {
		return !slices.ContainsFunc(ids, func(id string) bool { return w.account.Delete(id) != nil || w.account.Exists(id) })
	}
}

func (c *controllers) release(ctx context.Context, resource string, o *object, finalizers ...string) {
	o = o.DeepCopy()
	o.SetFinalizers(slices.DeleteFunc(o.GetFinalizers(), func(f string) bool { return slices.Contains(finalizers, f) }))
	_, _ = clientFor(resource, o.GetNamespace()).Update(ctx, o, metav1.UpdateOptions{})
}

const (
	attacherFinalizer    = "external-attacher/ebs-csi-aws-com"
	provisionerFinalizer = "external-provisioner.volume.kubernetes.io/finalizer"
)

// attach serves the VolumeAttachments that the real controller manager makes and deletes.
func (c *controllers) attach(ctx context.Context) {
	for _, attachment := range c.all("volumeattachments") {
		volume := strings.TrimPrefix(text(attachment, "spec", "source", "persistentVolumeName"), "pv-")
		id, _ := c.volumes.Load(strings.Replace(volume, ".", "/", 1))
		node, exists, _ := c.stores["nodes"].GetByKey(text(attachment, "spec", "nodeName"))
		attached, _, _ := unstructured.NestedBool(attachment.Object, "status", "attached")
		client := clientFor("volumeattachments", "")
		switch attachment = attachment.DeepCopy(); {
		case !present(attachment):
			c.account.Detach(id.(string))
			c.release(ctx, "volumeattachments", attachment, attacherFinalizer)
		case len(attachment.GetFinalizers()) == 0:
			attachment.SetFinalizers([]string{attacherFinalizer})
			_, _ = client.Update(ctx, attachment, metav1.UpdateOptions{})
		case !attached && exists:
			c.account.Attach(id.(string), path.Base(text(node.(*object), "spec", "providerID")))
			attachment.Object["status"] = map[string]any{"attached": true}
			_, _ = client.UpdateStatus(ctx, attachment, metav1.UpdateOptions{})
		}
	}
}

// reclaim destroys a released volume unless its policy is Retain, with no thought for a snapshot.
func (c *controllers) reclaim(ctx context.Context) {
	for _, pv := range c.all("persistentvolumes") {
		id := text(pv, "spec", "csi", "volumeHandle")
		destroys := text(pv, "spec", "persistentVolumeReclaimPolicy") == "Delete"
		switch {
		case destroys && text(pv, "spec", "csi", "driver") != "ebs.csi.aws.com" && text(pv, "status", "phase") == "Released":
			c.note("a driver destroyed %s", id)
		case destroys && text(pv, "status", "phase") == "Released" && present(pv):
			if c.account.Delete(id) == nil {
				_ = clientFor("persistentvolumes", "").Delete(ctx, pv.GetName(), metav1.DeleteOptions{})
			}
		case !present(pv) && slices.Contains(pv.GetFinalizers(), provisionerFinalizer):
			c.release(ctx, "persistentvolumes", pv, attacherFinalizer, provisionerFinalizer)
		}
	}
}
