package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
	"github.com/clustersweep/clustersweep/sweep/textfile"
)

const (
	// SavedFormat tells a saved plan from any other JSON.
	SavedFormat = "clustersweep-plan"
	// SavedVersion is the newest format of saved plan that this release reads.
	SavedVersion = 1
	// MaxSavedSize is the size in bytes above which a saved plan is refused.
	MaxSavedSize = 64 << 20
)

// Saved is a plan as a file, for review. It is a stored format. Applying it decides afresh, and does only
// what both decisions agree on.
type Saved struct {
	Format    string       `json:"format"`
	Version   int          `json:"version"`
	Created   time.Time    `json:"created"`
	Account   string       `json:"account"`
	Regions   []string     `json:"regions"`
	Clusters  []string     `json:"clusters,omitempty"`
	Orphans   bool         `json:"orphans,omitempty"`
	AllowLive bool         `json:"allowLive,omitempty"`
	Network   bool         `json:"network,omitempty"`
	Include   []string     `json:"include,omitempty"`
	Rules     policy.Rules `json:"rules"`
	Steps     []SavedStep  `json:"steps"`
	// Kept is for the reviewer; applying ignores it.
	Kept []SavedStep `json:"kept,omitempty"`
}

// SavedStep is one resource of a saved plan.
type SavedStep struct {
	Action   Action      `json:"action,omitempty"`
	Kind     string      `json:"kind"`
	ID       resource.ID `json:"id"`
	Identity string      `json:"identity,omitempty"`
	Name     string      `json:"name,omitempty"`
	Region   string      `json:"region"`
	Clusters []string    `json:"clusters,omitempty"`
	Reason   string      `json:"reason,omitempty"`
	Detail   string      `json:"detail,omitempty"`
	Snapshot bool        `json:"snapshot,omitempty"`
}

// Save returns the plan as a file.
func (p *Plan) Save(now time.Time) *Saved {
	s := &Saved{
		Format: SavedFormat, Version: SavedVersion, Created: now.UTC().Truncate(time.Second), Account: p.Account, Regions: p.Regions,
		Clusters: p.Policy.Clusters, Orphans: p.Policy.Orphans, AllowLive: p.Policy.AllowLive, Network: p.Policy.Network,
		Include: p.Policy.Adopt, Rules: p.Policy.Rules, Steps: []SavedStep{},
	}
	entry := func(action Action, r *resource.Resource, clusters []string) SavedStep {
		return SavedStep{Action: action, Kind: r.Kind.Name, ID: r.ID, Identity: r.Identity, Name: r.Name, Region: r.Region, Clusters: clusters}
	}
	for _, d := range p.Deletions {
		step := entry(Delete, d.Resource, d.Clusters)
		step.Reason, step.Snapshot = string(d.Basis), d.Snapshot
		if d.Of != nil {
			step.Detail = string(d.Of.ID)
		} else if d.Basis == Tagged {
			step.Detail = d.Tag.String()
		}
		s.Steps = append(s.Steps, step)
	}
	for _, c := range p.Changes {
		s.Steps = append(s.Steps, entry(c.Action, c.Resource, c.Clusters))
	}
	for _, k := range p.Kept {
		step := entry("", k.Resource, k.Clusters)
		step.Reason, step.Detail = string(k.Reason), k.Detail
		if len(k.Chain) > 0 {
			step.Detail = string(k.Chain[len(k.Chain)-1].ID)
		}
		s.Kept = append(s.Kept, step)
	}
	return s
}

// Policy returns the policy under which the plan was made, limited to its steps.
func (s *Saved) Policy() Policy {
	limit := &Limit{approved: make(map[approval]bool, len(s.Steps))}
	for _, step := range s.Steps {
		limit.approved[approval{step.ID, step.Identity, step.Action}] = true
	}
	return Policy{
		Rules: s.Rules, Clusters: s.Clusters, Orphans: s.Orphans, AllowLive: s.AllowLive, Network: s.Network,
		Adopt: s.Include, Limit: limit,
	}
}

// Dropped returns the saved steps that the fresh plan does not have.
func (s *Saved) Dropped(fresh *Plan) []SavedStep {
	still := fresh.Save(s.Created).Policy().Limit.approved
	return slices.DeleteFunc(slices.Clone(s.Steps), func(step SavedStep) bool {
		return still[approval{step.ID, step.Identity, step.Action}]
	})
}

// Write writes the file.
func (s *Saved) Write(to io.Writer) error {
	encoder := json.NewEncoder(to)
	encoder.SetIndent("", "  ")
	return encoder.Encode(s)
}

// ReadSaved reads a saved plan, given the kinds that there are.
func ReadSaved(from io.Reader, kinds []*resource.Kind) (*Saved, error) {
	data, err := textfile.Read(from, MaxSavedSize)
	if err != nil {
		return nil, err
	}
	// The version is read first, since a newer file has fields that would otherwise be the complaint.
	var header struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
	}
	if err := json.Unmarshal(data, &header); err != nil {
		return nil, jsonError(data, err)
	}
	switch {
	case header.Format != SavedFormat:
		return nil, errors.New("not a clustersweep plan; make one with `sweep --out`")
	case header.Version != SavedVersion:
		return nil, fmt.Errorf("format version %d; this release reads version %d, so upgrade clustersweep", header.Version, SavedVersion)
	}
	s := &Saved{Rules: policy.Default()}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(s); err != nil {
		return nil, jsonError(data, err)
	}
	return s, s.check(kinds)
}

func (s *Saved) check(kinds []*resource.Kind) error {
	if s.Account == "" || len(s.Regions) == 0 || s.Steps == nil {
		return errors.New(`a plan needs "account", "regions" and "steps"`)
	}
	for _, region := range s.Regions {
		if !policy.IsRegion(region) {
			return fmt.Errorf("%q is not a region", region)
		}
	}
	for i, step := range s.Steps {
		if step.ID == "" || !slices.Contains([]Action{Delete, Mark, Unmark, MarkInUse, Unshare}, step.Action) {
			return fmt.Errorf("step %d needs an id and a known action, not %q", i+1, step.Action)
		}
		// The reviewer was promised a snapshot, and the rules are what decides on it.
		if step.Snapshot && s.Rules.Volumes == policy.DeleteVolumes {
			return fmt.Errorf("step %d takes a snapshot, but the rules say volumes: delete", i+1)
		}
	}
	return errors.Join(s.Rules.Check(kinds), s.Policy().Check(s.Regions))
}

func jsonError(data []byte, err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %q cannot be the %s given there", textfile.Line(data, int(wrong.Offset)), wrong.Field, wrong.Value)
	}
	if _, ok := errors.AsType[*time.ParseError](err); ok {
		return errors.New(`"created" is not a time such as 2027-01-04T10:00:00Z`)
	}
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	switch {
	case !ok:
		return err
	case syntax.Offset >= int64(len(data)):
		return errors.New("the file is empty or cut short")
	}
	return fmt.Errorf("line %d: not valid JSON: %w", textfile.Line(data, int(syntax.Offset)), err)
}
