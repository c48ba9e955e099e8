// Package report turns what a command found or did into a Document, and a Document into text, JSON and graphs.
// All prose is written here.
package report

import (
	"encoding/json"
	"io"
	"time"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Version is the version of the JSON format. Fields may be added without changing it.
const Version = 1

// Document is the result of any command. It is what `--output json` prints.
type Document struct {
	Version  int      `json:"version"`
	Command  string   `json:"command"`
	Account  string   `json:"account,omitempty"`
	Regions  []string `json:"regions,omitempty"`
	DryRun   bool     `json:"dryRun,omitempty"`
	Status   string   `json:"status"`
	ExitCode int      `json:"exitCode"`
	// Summary is the result in a sentence or two.
	Summary string  `json:"summary,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`

	Clusters []Cluster `json:"clusters,omitempty"`

	// Phases are a teardown's. They come before any sweep that follows it.
	Phases []Phase `json:"phases,omitempty"`

	// In a dry run, Deleted and Changed are what would be.
	Deleted  []Item    `json:"deleted,omitempty"`
	Changed  []Item    `json:"changed,omitempty"`
	Kept     []Item    `json:"kept,omitempty"`
	Pending  []Item    `json:"pending,omitempty"`
	Dropped  []Item    `json:"dropped,omitempty"` // steps of a saved plan that are no longer justified
	Blockers []Blocker `json:"blockers,omitempty"`
	Edges    []Edge    `json:"edges,omitempty"`

	// Nameless look like Kubernetes' work and name no cluster. Snapshots are clustersweep's own.
	Nameless  []Item `json:"nameless,omitempty"`
	Snapshots []Item `json:"snapshots,omitempty"`

	Explanations []Explanation `json:"explanations,omitempty"`
	Restored     *Restored     `json:"restored,omitempty"`
	Checkup      *Checkup      `json:"checkup,omitempty"`

	// Cost is that of what a sweep deleted, or of the leftovers that a scan found.
	Cost       *Cost  `json:"cost,omitempty"`
	PriceBasis string `json:"priceBasis,omitempty"`

	Notes  []string  `json:"notes,omitempty"`
	Errors []Problem `json:"errors,omitempty"`
}

// Cluster is a cluster in one region.
type Cluster struct {
	Name      string `json:"name"`
	Region    string `json:"region"`
	Installer string `json:"installer,omitempty"`
	Verdict   string `json:"verdict"` // live, parked, dead or unknown
	Evidence  string `json:"evidence"`
	// Standing is what a sweep does about it: swept, refused, unknown, protected, waiting or capped.
	Standing string    `json:"standing,omitempty"`
	Due      time.Time `json:"due,omitzero"`
	Since    time.Time `json:"since,omitzero"`
	// Resources counts what its tags own. Cost is that of its Leftovers, or of what a sweep deleted of it.
	Resources int    `json:"resources,omitempty"`
	Cost      *Cost  `json:"cost,omitempty"`
	Leftovers []Item `json:"leftovers,omitempty"`
	// Earlier seem to have been left by an earlier cluster of the same name.
	Earlier []Item `json:"earlier,omitempty"`
}

// Ref names a resource.
type Ref struct {
	ID     resource.ID `json:"id"`
	Kind   string      `json:"kind"`
	Label  string      `json:"label"` // the kind, in words
	Short  string      `json:"short"` // its ID if that is one of EC2's, or else its name
	Name   string      `json:"name,omitempty"`
	Note   string      `json:"note,omitempty"`
	Region string      `json:"region"`
}

// Item is a resource, and why it is in its list.
type Item struct {
	Ref
	Clusters []string  `json:"clusters,omitempty"`
	Created  time.Time `json:"created,omitzero"`
	// Reason is a stable code, and Why the same in words.
	Reason string `json:"reason,omitempty"`
	Why    string `json:"why,omitempty"`
	// Next is what the user can do about a resource that stays.
	Next string `json:"next,omitempty"`
	// Implicit is set if AWS removes it with something else, and Blocks if it leaves the sweep unfinished.
	Implicit bool `json:"implicit,omitempty"`
	Blocks   bool `json:"blocks,omitempty"`
	// Chain leads from what needs a kept resource down to the blocker.
	Chain []Ref `json:"chain,omitempty"`
	// SnapshotFirst is set for a volume that is snapshotted, and Snapshot once that has completed.
	SnapshotFirst bool        `json:"snapshotFirst,omitempty"`
	Snapshot      resource.ID `json:"snapshot,omitempty"`
	// MonthlyUSD is an estimate. It is null where the price is not known.
	MonthlyUSD *float64 `json:"monthlyUSD"`
}

// Blocker is one thing that keeps a sweep from finishing.
type Blocker struct {
	Ref
	// Chain is the way down to it, in words: "vpc-1 ← subnet-2 ← eni-3 ← an RDS database, not this cluster's".
	Chain string        `json:"chain"`
	Keeps []resource.ID `json:"keeps"`
	Next  string        `json:"next"`
}

// Edge says that From must be gone before To can go, or, if Keeps is set, that From stays and keeps To.
type Edge struct {
	From  resource.ID `json:"from"`
	To    resource.ID `json:"to"`
	Keeps bool        `json:"keeps,omitempty"`
}

// Cost is an estimate for a month, at list prices.
type Cost struct {
	MonthlyUSD float64 `json:"monthlyUSD"`
	// Unpriced counts the resources whose price is not known, and so not in the sum.
	Unpriced int `json:"unpriced,omitempty"`
}

// Explanation is the answer of `why` for one resource.
type Explanation struct {
	Asked    string `json:"asked"`
	Resource *Ref   `json:"resource,omitempty"` // absent if nothing answers to what was asked
	Verdict  string `json:"verdict"`
	Chains   []Path `json:"chains,omitempty"`
	// Dependents would be cut off, though AWS would not stop for them.
	Dependents []Ref    `json:"dependents,omitempty"`
	Next       []string `json:"next,omitempty"`
}

// Path is a chain from a resource down to something that holds it.
type Path struct {
	Text  string `json:"text"`
	Links []Ref  `json:"links"`
}

// Restored is a volume that was brought back.
type Restored struct {
	Volume           Ref         `json:"volume"`
	From             resource.ID `json:"from"`
	Snapshot         resource.ID `json:"snapshot"`
	PersistentVolume string      `json:"persistentVolume"` // YAML
}

// Problem is a failure. Calls that failed alike are one problem.
type Problem struct {
	Message  string      `json:"message"`
	Calls    []string    `json:"calls,omitempty"`
	Regions  []string    `json:"regions,omitempty"`
	Resource resource.ID `json:"resource,omitempty"`
}

// JSON writes the document.
func (d *Document) JSON(to io.Writer) error {
	encoder := json.NewEncoder(to)
	encoder.SetIndent("", "  ")
	return encoder.Encode(d)
}
