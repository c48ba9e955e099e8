package apply

import (
	"time"

	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Phase is what has happened.
type Phase string

// The phases.
const (
	Planned  Phase = "planned" // a round of steps begins; the event has the plan, and no step
	Started  Phase = "started"
	Retrying Phase = "retrying" // AWS still sees a user of the resource
	Done     Phase = "done"
	Failed   Phase = "failed"
)

// Event is news of a run. Events are delivered one at a time.
type Event struct {
	Phase    Phase
	Plan     *plan.Plan
	Step     *plan.Step
	Snapshot resource.ID   // for a snapshot that is done
	Took     time.Duration // since the step started
	Err      error
}

// Record is the audit record of one write. Its fields are a documented format.
type Record struct {
	Time      time.Time     `json:"time"`
	Account   string        `json:"account"`
	Region    string        `json:"region"`
	Kind      string        `json:"kind"`
	ID        resource.ID   `json:"id"`
	Name      string        `json:"name,omitempty"`
	Clusters  []string      `json:"clusters,omitempty"`
	Action    plan.Action   `json:"action"`
	Reason    string        `json:"reason"`
	Tags      resource.Tags `json:"tagsBefore"`
	Operation string        `json:"operation"`
	Result    string        `json:"result"` // "ok", or AWS's error
	RequestID string        `json:"requestId,omitempty"`
}

// Records returns a record for each call that was made on a resource.
func Records(account string, r *resource.Resource, action plan.Action, reason string, calls []resource.Call) []Record {
	records := make([]Record, len(calls))
	for i, call := range calls {
		records[i] = Record{
			Time: time.Now().UTC(), Account: account, Region: r.Region, Kind: r.Kind.Name, ID: r.ID, Name: r.Name,
			Action: action, Reason: reason, Tags: r.Tags, Operation: call.Operation, Result: "ok", RequestID: call.RequestID,
		}
		if call.Error != "" {
			records[i].Result = call.Error
		}
	}
	return records
}
