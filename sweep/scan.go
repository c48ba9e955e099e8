package sweep

import (
	"context"

	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/policy"
)

// Scan reads the account and sorts what it holds by cluster. It writes nothing.
func (s *Sweeper) Scan(ctx context.Context, regions []string, rules policy.Rules) (*cluster.Roll, error) {
	inv, err := s.List(ctx, regions, rules)
	if err != nil {
		return nil, err
	}
	return cluster.Call(inv, rules), nil
}
