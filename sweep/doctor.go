package sweep

import (
	"context"
	"errors"
	"slices"

	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Permissions tells who the caller is and what they may do, without doing it.
type Permissions interface {
	Principal(ctx context.Context) (string, error)
	// Denied returns the actions that the caller lacks, of those that sweeping under the rules takes.
	Denied(ctx context.Context, rules policy.Rules) ([]string, error)
}

// Checkup is what Examine found.
type Checkup struct {
	Account, Principal string
	Regions            []string
	// Gaps are the reads that failed, and MissingForScan the calls among them that were denied.
	Gaps           []resource.Gap
	MissingForScan []string
	// MissingForSweep is meaningful only if SweepUnknown, the reason why IAM could not be asked, is nil.
	MissingForSweep []string
	SweepUnknown    error
}

// Examine tries a scan of every enabled region, or of the fallback if they cannot be listed, and asks what
// a sweep would lack. It writes nothing.
func (s *Sweeper) Examine(ctx context.Context, permissions Permissions, fallback []string, rules policy.Rules) (*Checkup, error) {
	principal, err := permissions.Principal(ctx)
	if err != nil {
		return nil, err
	}
	c := &Checkup{Principal: principal}
	if c.Regions, err = s.AllRegions(ctx, rules); err != nil {
		c.Regions, c.Gaps = fallback, []resource.Gap{{Region: fallback[0], Err: err}}
	}
	inv, err := s.List(ctx, c.Regions, rules)
	if err != nil {
		return nil, err
	}
	c.Account, c.Gaps = inv.Account, append(c.Gaps, inv.Gaps...)
	for _, gap := range c.Gaps {
		if failure, ok := errors.AsType[*resource.CallError](gap.Err); ok && failure.Denied {
			c.MissingForScan = append(c.MissingForScan, failure.Call)
		}
	}
	slices.Sort(c.MissingForScan)
	c.MissingForScan = slices.Compact(c.MissingForScan)
	c.MissingForSweep, c.SweepUnknown = permissions.Denied(ctx, rules)
	return c, nil
}
