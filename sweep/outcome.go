package sweep

import (
	"slices"
	"time"

	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Outcome is how a sweep ended. For a dry run it holds what would be done.
type Outcome struct {
	// Plan is the one that the sweep began with.
	Plan    *plan.Plan
	Applied bool
	Took    time.Duration

	Clusters  []*plan.Cluster
	Unmatched []string
	Deleted   []*plan.Deletion
	Snapshots map[resource.ID]resource.ID // by volume
	Changed   []*plan.Change
	Kept      []*plan.Kept
	// Pending are the deletions that the sweep did not get to. Running it again resumes them.
	Pending []*plan.Deletion
	Failed  []Failure
	Gaps    []resource.Gap
	// Stopped is why the sweep ended early: the cause of its context's end. It is nil if it ran its course.
	Stopped error
}

// Failure is a step that failed for another reason than AWS's considered refusal.
type Failure struct {
	Resource *resource.Resource // nil if the run itself failed
	Action   plan.Action
	Err      error
}

// Status is a documented exit code.
type Status int

// The statuses.
const (
	Done     Status = 0
	Failed   Status = 1
	BadUsage Status = 2
	Left     Status = 3
	Refused  Status = 4
)

func (s Status) String() string {
	return [...]string{"done", "failed", "bad-usage", "left", "refused"}[s]
}

// Status sums the outcome up.
func (o *Outcome) Status() Status {
	switch {
	case len(o.Failed) > 0 || len(o.Gaps) > 0:
		return Failed
	case len(o.Plan.Policy.Clusters) > 0 && slices.ContainsFunc(o.Clusters, isRefused):
		return Refused
	case o.Applied && (len(o.Pending) > 0 || o.Stopped != nil || slices.ContainsFunc(o.Kept, func(k *plan.Kept) bool { return k.Blocks })):
		return Left
	}
	return Done
}

// isRefused is false of a name that lives only in a region that was not asked about. That keeps its
// global resources, by rule 10, and refuses nothing.
func isRefused(c *plan.Cluster) bool {
	return c.Standing == plan.Alive && (c.Region != resource.Global || c.Verdict.Witness.Region == resource.Global)
}

func newOutcome(p *plan.Plan) *Outcome {
	return &Outcome{
		Plan: p, Clusters: slices.Clone(p.Clusters), Unmatched: slices.Clone(p.Unmatched), Kept: slices.Clone(p.Kept),
		Gaps: slices.Clone(p.Gaps), Snapshots: map[resource.ID]resource.ID{},
	}
}
