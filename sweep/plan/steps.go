package plan

import (
	"slices"

	"github.com/clustersweep/clustersweep/graph"
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Action is what a step does.
type Action string

// The actions. Their values appear in reports, saved plans and audit records.
const (
	Preserve  Action = "preserve" // stop AWS from deleting a data volume with its machine
	Snapshot  Action = "snapshot"
	Delete    Action = "delete"
	Await     Action = "wait"    // until AWS has finished a deletion
	Release   Action = "release" // wait for a service's interface to go, and delete it if it is left detached
	Mark      Action = "mark"
	Unmark    Action = "unmark"
	MarkInUse Action = "mark-in-use"
	Unshare   Action = "unshare"
	Join      Action = "join" // does nothing: it stands for all that it waits for

	spawn Action = "spawn" // in a Limit only: what this resource makes may go too
)

// Step is one thing to do or to wait for.
type Step struct {
	Action   Action
	Resource *resource.Resource
	// Clusters must still be dead when the step writes.
	Clusters []cluster.Key
	Deletion *Deletion     // nil for a change of tags and for Join
	Tags     resource.Tags // for a change of tags
}

// course is the steps of one deletion, which several resources share if AWS deletes them as one.
type course struct {
	first    *Step // nil if AWS needs no call
	accepted *Step // after it, AWS has taken the deletion on; nil if it had already
	done     *Step
}

type ordering struct {
	*decision
	deletions map[*resource.Resource]*Deletion
	courses   map[*resource.Node]course
	joins     map[*resource.Node]*Step // for each VPC and group, the step that ends when it is vacated
}

// order builds the graph of steps from the links between what goes.
func (d *decision) order() {
	d.Steps = &graph.Graph[*Step]{}
	o := ordering{d, make(map[*resource.Resource]*Deletion, len(d.Deletions)), make(map[*resource.Node]course, len(d.Deletions)), map[*resource.Node]*Step{}}
	for _, deletion := range d.Deletions {
		o.deletions[deletion.Resource] = deletion
	}
	var doomed []*resource.Node
	for _, n := range d.taken {
		if d.goes(n) {
			doomed = append(doomed, n)
			o.deletions[n.Resource].Done = o.course(n).done
		}
	}
	for _, n := range doomed {
		o.afterUsers(n)
		o.preserve(n)
		o.afterOccupants(n)
		if n.Is(resource.Rule) {
			o.afterGroupsUsers(n)
		}
	}
	for _, c := range d.Changes {
		c.Step = &Step{Action: c.Action, Resource: c.Resource, Tags: c.Tags}
		if c.Action == Unshare {
			c.Step.Clusters = keys(c.Region, c.Clusters)
		}
		d.Steps.Add(c.Step)
	}
	o.afterDeletingControlPlanes(doomed)
	o.watchOccupants(doomed)
	d.Steps.BreakCycles()
}

func keys(region string, names []string) []cluster.Key {
	found := make([]cluster.Key, len(names))
	for i, name := range names {
		found[i] = cluster.Key{Region: region, Name: name}
	}
	return found
}

func (o ordering) step(action Action, n *resource.Node, after *Step) *Step {
	deletion := o.deletions[n.Resource]
	s := &Step{Action: action, Resource: n.Resource, Deletion: deletion, Clusters: keys(n.Region, deletion.Clusters)}
	o.Steps.Add(s)
	o.require(after, s)
	return s
}

func (o ordering) require(first, then *Step) {
	if first != nil && then != nil {
		o.Steps.Require(first, then)
	}
}

func (o ordering) prefer(first, then *Step) {
	if first != nil && then != nil {
		o.Steps.Prefer(first, then)
	}
}

// stackOf returns the stack whose deletion takes n with it, or nil.
func (o ordering) stackOf(n *resource.Node) *resource.Node {
	if o.goes(n.InStack) {
		return n.InStack
	}
	// A scaling group takes its machines with it, whoever deletes it.
	if n.Is(resource.Machine|resource.ScalingGroup) && o.goes(n.Owner) {
		return o.stackOf(n.Owner)
	}
	return nil
}

func (o ordering) course(n *resource.Node) course {
	if c, ok := o.courses[n]; ok {
		return c
	}
	var c course
	deletion := o.deletions[n.Resource]
	deletion.Implicit = true
	switch stack := o.stackOf(n); {
	case stack != nil:
		c = o.course(stack)
		if n.Kind.Global && c.accepted != nil {
			c.accepted.Clusters = append(c.accepted.Clusters, keys(resource.Global, deletion.Clusters)...)
		}
	case n.Follows() && o.goes(n.Owner):
		c = o.course(n.Owner)
		if n.Bond == resource.Lingers {
			c.done = o.step(Release, n, c.done)
		}
	case n.Abandoned() && n.State != resource.Detached:
		c.done = o.step(Release, n, nil)
	case n.State == resource.Going:
		c.done = o.step(Await, n, nil)
	default:
		deletion.Implicit = false
		if n.Is(resource.Volume) && o.Policy.Volumes != policy.DeleteVolumes {
			deletion.Snapshot, c.first = true, o.step(Snapshot, n, nil)
		}
		c.accepted = o.step(Delete, n, c.first)
		if c.first == nil {
			c.first = c.accepted
		}
		if c.done = c.accepted; n.Kind.Slow {
			c.done = o.step(Await, n, c.accepted)
		}
	}
	o.courses[n] = c
	return c
}

// watchOccupants lets network and plumbing go only while every cluster that is swept in its VPC stays dead.
// One that comes alive is a tenant (rule 12).
func (o ordering) watchOccupants(doomed []*resource.Node) {
	occupants := map[*resource.Node][]cluster.Key{}
	for _, n := range doomed {
		step := o.course(n).first
		if !n.Is(resource.Network) && o.fate(n).subject.Basis != Plumbing || n.Network == nil || step == nil || step.Resource != n.Resource {
			continue
		}
		if occupants[n.Network] == nil {
			var names []string
			for _, other := range o.contents[n.Network] {
				if o.goes(other) {
					names = append(names, o.fate(other).subject.Clusters...)
				}
			}
			slices.Sort(names)
			occupants[n.Network] = keys(n.Region, slices.Compact(names))
		}
		step.Clusters = occupants[n.Network]
	}
}
