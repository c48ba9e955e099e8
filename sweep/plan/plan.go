// Package plan decides what goes and what stays. It does no I/O and writes no prose.
package plan

import (
	"time"

	"github.com/clustersweep/clustersweep/graph"
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Policy is what one sweep was asked to do.
type Policy struct {
	policy.Rules
	// Clusters are the names to sweep. With Orphans they narrow the sweep, and may be left out.
	Clusters []string
	// Orphans sweeps dead clusters unattended, under the stricter rules.
	Orphans   bool
	AllowLive bool
	Network   bool
	// Adopt holds what the user named with --include.
	Adopt []string
	// Only, if not nil, limits the sweep to these resources and their parts. A teardown uses it.
	Only []resource.ID
	// Limit, if not nil, holds the sweep to an earlier plan.
	Limit *Limit
	// Refused holds AWS's answer for each resource that it would not delete earlier in the run.
	Refused map[resource.ID]string
}

// Plan is what a sweep will do, and all of the clusters' resources that it will leave.
type Plan struct {
	Account   string
	Regions   []string
	Policy    Policy
	Clusters  []*Cluster
	Deletions []*Deletion
	Changes   []*Change
	Kept      []*Kept
	Steps     *graph.Graph[*Step]
	Gaps      []resource.Gap
	// Unmatched are the named clusters of which nothing was found, and Unfound the same for Policy.Adopt.
	Unmatched, Unfound []string
	// Names are all the clusters that any tag names.
	Names []string

	// Suspects are the resources whose details must be read before the plan can be trusted.
	Suspects []*resource.Node
	// WantsWitnesses is set if a global resource waits for the other regions to be read.
	WantsWitnesses bool
	// Torn is set if something is kept only because two listings disagree, as they do while AWS is changing.
	Torn bool
}

// Standing is what a sweep does about a cluster.
type Standing string

// The standings.
const (
	Swept    Standing = "swept"
	Alive    Standing = "refused"   // it is live or parked
	Unjudged Standing = "unknown"   // a read failed
	Excluded Standing = "protected" // by the policy
	Waiting  Standing = "waiting"   // for its grace period to end
	Capped   Standing = "capped"
)

// Cluster is a cluster that the sweep was asked about.
type Cluster struct {
	cluster.Key
	Verdict  cluster.Verdict
	Standing Standing
	Due      time.Time // when a waiting cluster will go
}

// Basis is why a resource is a cluster's.
type Basis string

// The bases.
const (
	Tagged   Basis = "tagged"    // an owning tag says so
	Itself   Basis = "itself"    // it is the control plane
	Plumbing Basis = "plumbing"  // inert, in a VPC that the cluster owns
	CNI      Basis = "cni"       // a CNI's interface, in the cluster's groups alone
	Derived  Basis = "derived"   // its name derives from the cluster's
	Included Basis = "included"  // the user named it
	PartOf   Basis = "part"      // it belongs to Of
	Names    Basis = "names"     // a rule or record that names Of
	Leaving  Basis = "leaving"   // it is on its way out already, and holds something of the cluster's
	Expired  Basis = "expired"   // our own snapshot, older than the policy allows
	Left     Basis = "left-over" // it is not the cluster's, but was attached to Of
)

// Subject is a resource and its tie to the clusters being swept.
type Subject struct {
	*resource.Resource
	Clusters []string
	Basis    Basis
	Tag      resource.Tag       // for Tagged
	Of       *resource.Resource // for Plumbing, PartOf, Names and Left
}

// Deletion is a resource that goes.
type Deletion struct {
	Subject
	// Implicit is set if AWS removes it unasked, with its parent or because that is under way.
	Implicit bool
	Snapshot bool
	// Done is the step whose end means that it is gone.
	Done *Step
}

// Change is a tag that is set on or taken off a resource that stays.
type Change struct {
	*resource.Resource
	Clusters []string
	Action   Action
	Tags     resource.Tags
	Step     *Step
}

// Kept is a resource of a swept cluster that stays.
type Kept struct {
	Subject
	Reason Reason
	Detail string // the tag, protection, region or answer that the reason refers to
	// Chain leads from what needs this resource down to the blocker, for the reasons InUse and Tenant.
	Chain []*resource.Resource
	// Blocker is why the end of the chain stays, if that is of a swept cluster too.
	Blocker *Kept
	// Blocks is set if the sweep counts as unfinished while the resource is there.
	Blocks bool
}
