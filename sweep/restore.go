package sweep

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/clustersweep/clustersweep/sweep/apply"
	"github.com/clustersweep/clustersweep/sweep/backup"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Restored is a volume that was made again.
type Restored struct {
	Account string
	Volume  *resource.Resource
	From    *backup.Backup
}

// Restore brings a swept volume back, given its ID or that of its snapshot.
func (s *Sweeper) Restore(ctx context.Context, regions []string, rules policy.Rules, id resource.ID) (*Restored, error) {
	account, err := s.account(ctx, rules)
	if err != nil {
		return nil, err
	}
	found, errs := make([]*backup.Backup, len(regions)), make([]error, len(regions))
	var wait sync.WaitGroup
	for i, region := range regions {
		wait.Go(func() { found[i], errs[i] = s.Cloud.FindBackup(ctx, region, id) })
	}
	wait.Wait()
	for _, from := range found {
		if from == nil {
			continue
		}
		volume, calls, err := s.Cloud.Restore(ctx, from)
		recordErr := s.Record(apply.Records(account, volume, "restore", string(from.Snapshot), calls))
		if err != nil {
			return nil, err
		}
		return &Restored{account, volume, from}, recordErr
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("clustersweep has no snapshot of %s in %s; `clustersweep scan --all-regions` lists those that it has", id, strings.Join(regions, ", "))
}
