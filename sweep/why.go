package sweep

import (
	"context"

	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Answer is what Why found.
type Answer struct {
	Account      string
	Regions      []string
	Explanations []*plan.Explanation
	Gaps         []resource.Gap
}

// Why explains what stops each of the resources from being deleted. It writes nothing.
func (s *Sweeper) Why(ctx context.Context, regions []string, rules policy.Rules, asked []string) (*Answer, error) {
	inv, err := s.listFor(ctx, regions, rules, asked)
	if err != nil {
		return nil, err
	}
	for {
		explanations, involved := plan.Explain(inv, asked)
		if !s.Cloud.Inspect(ctx, inv, resource.Suspect(involved)) {
			return &Answer{inv.Account, regions, explanations, inv.Gaps}, context.Cause(ctx)
		}
	}
}
