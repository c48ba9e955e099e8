// Package sweep is the one entry point of the CLI and the Lambda: discover, decide, apply, plan again.
package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clustersweep/clustersweep/sweep/apply"
	"github.com/clustersweep/clustersweep/sweep/backup"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Cloud is one AWS account.
type Cloud interface {
	apply.Cloud
	// Account returns the account's ID. It fails quickly, in plain words, if AWS cannot be used at all.
	Account(ctx context.Context) (string, error)
	EnabledRegions(ctx context.Context) ([]string, error)
	// List is the first stage of discovery. The region may be resource.Global.
	List(ctx context.Context, reading resource.Reading) ([]*resource.Resource, []resource.Gap)
	// Inspect is the second. It adds to the inventory, and reports whether there was anything to read.
	Inspect(ctx context.Context, inv *resource.Inventory, suspects *resource.Suspects) bool
	// Strays returns what carries the clusters' tags and is of a kind that List leaves out. It may be stale.
	Strays(ctx context.Context, reading resource.Reading, clusters []string) ([]*resource.Resource, error)
	// FindBackup returns our newest snapshot of a volume, given the ID of either, or nil.
	FindBackup(ctx context.Context, region string, id resource.ID) (*backup.Backup, error)
	Restore(ctx context.Context, from *backup.Backup) (*resource.Resource, []resource.Call, error)
}

// Sweeper sweeps one account.
type Sweeper struct {
	Cloud   Cloud
	Observe func(apply.Event)        // may be nil
	Audit   func(apply.Record) error // may be nil
}

// ErrWrongAccount is returned, before any write, for an account that the policy or plan does not allow.
var ErrWrongAccount = errors.New("wrong account")

// AllRegions returns the enabled regions that the rules do not ignore.
func (s *Sweeper) AllRegions(ctx context.Context, rules policy.Rules) ([]string, error) {
	enabled, err := s.Cloud.EnabledRegions(ctx)
	if err != nil {
		return nil, err
	}
	regions := slices.DeleteFunc(slices.Sorted(slices.Values(enabled)), func(region string) bool {
		return slices.Contains(rules.IgnoreRegions, region)
	})
	if len(regions) == 0 {
		return nil, errors.New("every enabled region is ignored")
	}
	return regions, nil
}

func (s *Sweeper) account(ctx context.Context, rules policy.Rules) (string, error) {
	account, err := s.Cloud.Account(ctx)
	if err == nil && len(rules.Accounts) > 0 && !slices.Contains(rules.Accounts, account) {
		err = fmt.Errorf("%w: these credentials are for %s, and only %s may be used", ErrWrongAccount, account, strings.Join(rules.Accounts, ", "))
	}
	return account, err
}
