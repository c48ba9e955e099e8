package resource

import (
	"errors"
	"slices"
	"time"
)

// Inventory is an account's resources and a record of what was read, so that a failed or partial
// listing never passes for "none".
type Inventory struct {
	Account string
	// Regions were read whole, and may be swept.
	Regions []string
	// Witnesses are the account's other enabled regions, read only for what could keep a global resource.
	Witnesses []string
	// Witnessed is set once Regions and Witnesses together are every region that counts.
	Witnessed bool
	ReadAt    time.Time // when the reading began
	Resources []*Resource
	Gaps      []Gap
}

// Gap is a read that failed.
type Gap struct {
	Region string
	Err    error // names the call
	// Hides is the class of which the inventory may lack resources, if any.
	Hides Class
	// Keeps is the classes of which something unseen might use a resource.
	Keeps Class
}

// Sweeps reports whether resources in the region may be changed.
func (inv *Inventory) Sweeps(region string) bool {
	return region == Global || slices.Contains(inv.Regions, region)
}

// GapFor returns a failed read that makes it unsafe to delete r, or nil.
func (inv *Inventory) GapFor(r *Resource) *Gap {
	for i, gap := range inv.Gaps {
		if r.Is(gap.Keeps) && (gap.Region == r.Region || gap.Region == Global || r.Kind.Global) {
			return &inv.Gaps[i]
		}
	}
	return nil
}

// How a write can fail. Any other error is a failure of the run.
var (
	// ErrBusy means that AWS still sees a user of the resource. It may be lag.
	ErrBusy = errors.New("still in use")
	// ErrRefused means that AWS will not delete the resource, however often it is asked.
	ErrRefused = errors.New("refused by AWS")
	// ErrReplaced means that the name now belongs to another resource than the one that was planned.
	ErrReplaced = errors.New("made again since it was planned")
)

// Call is one write that was sent to AWS.
type Call struct {
	Operation string `json:"operation"`
	RequestID string `json:"requestId,omitempty"`
	Error     string `json:"error,omitempty"`
}

// CallError is a failed call, in plain words. Calls that fail alike have the same Cause.
type CallError struct {
	Call   string // as IAM names it: "eks:ListClusters"
	Cause  string // with the remedy, where there is one
	Denied bool   // for want of a permission
	Err    error
}

func (e *CallError) Error() string { return e.Call + ": " + e.Cause }

func (e *CallError) Unwrap() error { return e.Err }
