package kube

import (
	"context"
	"path"
)

// Cloud is what a teardown needs of AWS, for one cluster in one region.
type Cloud interface {
	// Instances gives the region's instances that are not terminated, whoever's they are, by ID.
	Instances(ctx context.Context) (map[string]Instance, error)
	// Volumes gives the region's EBS volumes by ID.
	Volumes(ctx context.Context) (map[string]Volume, error)
	// Balancing gives every balancer, and the target and security groups that the cluster's controllers made.
	Balancing(ctx context.Context) ([]Product, error)
	// Launching gives the launch templates and instance profiles that Karpenter made for its node classes.
	Launching(ctx context.Context) ([]Product, error)
	// LooseInterfaces gives those that the cluster's CNI made for instances that no longer exist.
	LooseInterfaces(ctx context.Context) ([]Product, error)

	// Check says, by ID, which of these a safety rule keeps, and why. It writes nothing.
	Check(ctx context.Context, ids []string) (map[string]string, error)
	// Remove deletes these under the safety rules, waits until they are gone, and says why any is not.
	Remove(ctx context.Context, ids []string) (map[string]string, error)
	// Snapshot gives the ID of a completed snapshot of a detached volume.
	Snapshot(ctx context.Context, volume string) (string, error)
	// Keep protects a volume from every sweep.
	Keep(ctx context.Context, volume string) error
	// Detach asks for a volume to be detached, without force.
	Detach(ctx context.Context, volume, instance string) error
	// Deregister takes the targets that are, or run on, these instances out of a target group.
	Deregister(ctx context.Context, targetGroup string, instances []string) error
	// Freeze keeps a scaling group from launching machines.
	Freeze(ctx context.Context, group string) error
}

// Instance is an EC2 instance.
type Instance struct {
	Ours  bool   // the cluster owns it
	Other string // another cluster that owns it
	Group string // its scaling group
	// Spared is why it must not be terminated, although it is the cluster's.
	Spared string
	// Managed is set if only EKS Auto Mode can terminate it.
	Managed bool
	// Karpenter launched it, for NodeClaim if that is known.
	Karpenter bool
	NodeClaim string
}

func (i Instance) terminable() bool { return i.Ours && !i.Managed && i.Spared == "" }

// Volume is an EBS volume.
type Volume struct {
	AttachedTo []string
	// Protection is what in its tags forbids deleting it, if anything.
	Protection string
}

// Product is an AWS resource that a controller may have made.
type Product struct {
	ID            string
	Ref           Ref
	Name, DNSName string
	// Ours is set if one of this cluster's controllers made it, for the object For if its tags name one.
	Ours bool
	For  Ref
}

// IngressGroup is the Kind of a Product's For when several Ingresses share it.
const IngressGroup = "IngressGroup"

func instanceRef(id string) Ref { return Ref{Kind: "instance", Name: id} }

func volumeRef(id string) Ref { return Ref{Kind: "volume", Name: id} }

// targetGroupRef names a target group as a Product does: by the name in its ARN.
func targetGroupRef(arn string) Ref { return Ref{Kind: "target-group", Name: path.Base(path.Dir(arn))} }

func scalingGroupRef(name string) Ref { return Ref{Kind: "scaling-group", Name: name} }
