// Package aws is the product's side of AWS: clients, rate limits, error classes, batching and polling.
// The kinds of resource are declared in the package kinds.
package aws

import (
	"context"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Kind declares a type of resource: how to list it, what it uses and how to delete it.
type Kind struct {
	resource.Kind

	// Attribution and WaitsFor are prose for the table of kinds.
	Attribution, WaitsFor string
	// Reads and Deletes are the IAM actions that its calls take.
	Reads, Deletes []string
	// StackTypes are its types in CloudFormation, and ARNTypes those in ARNs, as "service:type".
	StackTypes, ARNTypes []string

	// List returns every resource of the kind. It is nil if only another kind's Inspect finds them.
	List func(context.Context, *Client) ([]*resource.Resource, error)
	// ListedInPart is set for data that List finds all of only when it is to be deleted. The last look reports the rest.
	ListedInPart bool
	// Depth is the shallowest reading that includes the kind.
	Depth resource.Depth
	// Keeps is what must stay if the listing fails, since an unseen resource of this kind might use it.
	Keeps resource.Class

	// Inspect reads the costly details of the suspects, and returns any resources that they reveal.
	Inspect Inspector
	// AlsoInspect picks the resources whose details might keep a suspect of another kind.
	AlsoInspect func(*resource.Suspects) func(*resource.Resource) bool
	// DetailsKeep is what must stay if Inspect fails.
	DetailsKeep resource.Class

	// Delete deletes one resource. A kind has either that or DeleteMany, which takes up to Batch
	// resources of the same Scope.
	Delete     func(context.Context, *Client, *resource.Resource) error
	DeleteMany func(context.Context, *Client, []*resource.Resource) error
	Batch      int
	// Identify returns the Identity that the resource's name has now. It is called before a deletion,
	// unless the resource was only just listed.
	Identify func(context.Context, *Client, *resource.Resource) (string, error)
	// Poll lists again those of the resources that are still there.
	Poll func(context.Context, *Client, []*resource.Resource) ([]*resource.Resource, error)
	// Gone and Busy are the error codes for "already deleted" and "still in use". A code may be followed
	// by a colon and words that the message must hold.
	Gone, Busy []string

	Tagger *Tagger
}

// Inspector reads details into resources of one kind and region.
type Inspector func(context.Context, *Client, []*resource.Resource, *resource.Suspects) ([]*resource.Resource, error)

// Tagger sets and removes tags on up to Batch resources at a time.
type Tagger struct {
	Actions     []string
	Batch       int
	Set, Remove func(context.Context, *Client, []*resource.Resource, resource.Tags) error
}

// The IAM actions that belong to no kind.
var (
	CommonReads = []string{"ec2:DescribeRegions", "tag:GetResources"}
	// BackupWrites take a volume's snapshot, and RestoreWrites bring the volume back.
	BackupWrites  = []string{"ec2:CreateSnapshot", "ec2:CreateTags", "ec2:ModifyInstanceAttribute"}
	RestoreWrites = []string{"ec2:CreateVolume", "ec2:CreateTags"}
	// TeardownWrites do the work of a cluster's dead controllers, and stop its nodes from being replaced.
	TeardownWrites = []string{"ec2:DetachVolume", "elasticloadbalancing:DeregisterTargets", "autoscaling:SuspendProcesses"}
)

// Declare completes what follows from a kind's other fields.
func Declare(k Kind) *Kind {
	k.Taggable = k.Tagger != nil
	return &k
}

// Plain returns the kinds as planning knows them.
func Plain(kinds []*Kind) []*resource.Kind {
	plain := make([]*resource.Kind, len(kinds))
	for i, k := range kinds {
		plain[i] = &k.Kind
	}
	return plain
}
