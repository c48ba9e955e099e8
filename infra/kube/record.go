package kube

import (
	"strings"
	"time"
)

// Phase is a stage of a teardown.
type Phase string

// The phases, in order.
const (
	Stop      Phase = "stop"
	Protect   Phase = "protect"
	Balancers Phase = "balancers"
	Workloads Phase = "workloads"
	Volumes   Phase = "volumes"
	Karpenter Phase = "karpenter"
	System    Phase = "system"
	Finish    Phase = "finish"
)

// Action is one kind of write.
type Action string

// The actions.
const (
	Scale       Action = "stop"    // scale a controller to zero
	Freeze      Action = "freeze"  // keep a node pool or scaling group from launching machines
	Hold        Action = "hold"    // set a volume to Retain until its snapshot is complete
	Release     Action = "release" // undo Hold
	Retain      Action = "retain"  // set a volume to Retain for good
	Keep        Action = "keep"    // tag a volume, so that no sweep takes it
	Disown      Action = "disown"  // take a custom resource out of the garbage collector's reach
	Bypass      Action = "bypass"  // exempt what is being deleted from a dead webhook
	Restore     Action = "restore" // undo Bypass
	Cordon      Action = "cordon"
	Evict       Action = "evict"
	Delete      Action = "delete"
	ForceDelete Action = "force-delete" // a pod whose machine no longer exists
	Deregister  Action = "deregister"   // the cluster's targets, from a target group that stays
	Detach      Action = "detach"
	Snapshot    Action = "snapshot"
	Terminate   Action = "terminate"
	Finalize    Action = "finalize" // remove a finalizer
)

// Ref names a Kubernetes object, whose kinds are capitalised, or an AWS resource, whose kinds are not.
type Ref struct {
	Kind      string
	Namespace string
	Name      string
}

// Path is the name, after the namespace if there is one.
func (r Ref) Path() string {
	if r.Namespace == "" {
		return r.Name
	}
	return r.Namespace + "/" + r.Name
}

// InAWS reports whether it is an AWS resource.
func (r Ref) InAWS() bool { return r.Kind == strings.ToLower(r.Kind) }

func (r Ref) String() string { return r.Kind + " " + r.Path() }

// Step is one write, planned or done.
type Step struct {
	Phase  Phase
	Action Action
	Ref
	Detail string
}

// Reason says why something stays, is waited for, or stops the teardown.
type Reason string

// The reasons. The comments say what an Item's Detail holds.
const (
	ForeignResource  Reason = "foreign-resource" // what would act on its deletion, if that is known
	Managed          Reason = "managed"          // the Argo CD or Flux object that would make it again
	Protected        Reason = "protected"        // the AWS resource, and what protects it
	Retained         Reason = "retained"         // the storage
	UsedElsewhere    Reason = "used-elsewhere"   // one such user
	ControlPlane     Reason = "control-plane"
	NotTheClusters   Reason = "not-the-clusters"  // the AWS resource
	SharedBalancer   Reason = "shared-balancer"   // an Ingress that stays
	DeadWebhook      Reason = "dead-webhook"      // its name
	DeadAPIService   Reason = "dead-api-service"  // its name
	Sent             Reason = "sent"              // the action
	Terminating      Reason = "terminating"       // what Kubernetes says of it
	Budget           Reason = "disruption-budget" // its name
	Finalizer        Reason = "finalizer"         // its name
	UnknownFinalizer Reason = "unknown-finalizer" // its name
	InAWS            Reason = "in-aws"            // the AWS resource
	Attached         Reason = "attached"          // the machine
	InUse            Reason = "in-use"            // the user
	NodeSilent       Reason = "node-silent"       // the node
	NoInstance       Reason = "no-instance"       // the instance's ID
	ComesBack        Reason = "comes-back"
	Holds            Reason = "holds"    // what it holds
	Obstacle         Reason = "obstacle" // what the sweep says
	Unread           Reason = "unread"   // the error
	Failed           Reason = "failed"   // the error
)

// Item is something that is kept, waited for or left, and why.
type Item struct {
	Ref
	Reason Reason
	Detail string
	// Owner is the controller that set an unknown finalizer.
	Owner string
}

// Outcome is what a run did.
type Outcome struct {
	Done []Step
	// Passed is the disruption budgets that could not be met in time.
	Passed []Ref
	Left   []Item
	// Skipped is the phases that did not run, because of what an earlier one left.
	Skipped []Phase
}

// Event is progress: a write and its error, or a wait, or else the beginning of Step.Phase.
type Event struct {
	Time time.Time
	Step
	Err     error
	Waiting []Item
}
