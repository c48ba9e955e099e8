package sweep

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/clustersweep/clustersweep/sweep/apply"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Keep puts the keep tag on the resources that the user named. It tags all that it can, returns those,
// and fails if there was any that it could not.
func (s *Sweeper) Keep(ctx context.Context, regions []string, rules policy.Rules, asked []string) ([]*resource.Resource, error) {
	inv, err := s.listFor(ctx, regions, rules, asked)
	if err != nil {
		return nil, err
	}
	topology := resource.Connect(inv.Resources)
	var kept []*resource.Resource
	var errs []error
	for _, typed := range asked {
		found := topology.Match(typed)
		switch {
		case len(found) > 0:
		case len(inv.Gaps) > 0:
			errs = append(errs, fmt.Errorf("%s was not found, but %w", typed, inv.Gaps[0].Err))
		default:
			errs = append(errs, fmt.Errorf("%s was not found; check the ID and --region", typed))
		}
		for _, n := range found { // Where a name fits several, keeping them all is the safe reading.
			if err := s.keep(ctx, inv.Account, n.Resource); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", n.Short(), err))
			} else {
				kept = append(kept, n.Resource)
			}
		}
	}
	return kept, errors.Join(errs...)
}

func (s *Sweeper) keep(ctx context.Context, account string, r *resource.Resource) error {
	if r.Tags.Has(resource.KeepTag) {
		return nil
	}
	if !r.Kind.Taggable {
		return fmt.Errorf("a %s cannot be tagged; use --skip-kind %s", r.Kind.Label, r.Kind.Name)
	}
	calls, err := s.Cloud.Tag(ctx, r, resource.Tags{{Key: resource.KeepTag, Value: time.Now().UTC().Format(time.RFC3339)}})
	return errors.Join(err, s.Record(apply.Records(account, r, "keep", "asked", calls)))
}

// Record writes audit records for writes that are not a plan's steps.
func (s *Sweeper) Record(records []apply.Record) error {
	for _, record := range records {
		if s.Audit == nil {
			break
		}
		if err := s.Audit(record); err != nil {
			return fmt.Errorf("the audit record cannot be written: %w", err)
		}
	}
	return nil
}
