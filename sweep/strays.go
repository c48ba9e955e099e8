package sweep

import (
	"context"
	"slices"
	"sync"

	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// lookForStrays begins the last look, for what carries the swept clusters' tags and is of no kind that we
// handle. It only informs the report, so it runs beside the sweep; the function returned adds what it found.
func (s *Sweeper) lookForStrays(ctx context.Context, p *plan.Plan) func(*Outcome) {
	type look struct {
		names []string
		found []*resource.Resource
		err   error
	}
	looks := make([]look, len(p.Regions))
	var wait sync.WaitGroup
	for i, region := range p.Regions {
		l := &looks[i]
		l.names = slices.Clone(p.Unmatched)
		for _, c := range p.Clusters {
			if c.Standing == plan.Swept && (c.Region == region || c.Region == resource.Global && len(p.Regions) == 1) && !slices.Contains(l.names, c.Name) {
				l.names = append(l.names, c.Name)
			}
		}
		if len(l.names) > 0 && p.Policy.Only == nil {
			reading := resource.Reading{Region: region, SkipKinds: p.Policy.SkipKinds, DeleteData: p.Policy.DeleteData}
			wait.Go(func() { l.found, l.err = s.Cloud.Strays(ctx, reading, l.names) })
		}
	}
	return func(o *Outcome) {
		wait.Wait()
		listed := map[resource.ID]bool{}
		for _, k := range o.Kept {
			listed[k.ID] = true
		}
		for i, l := range looks {
			if l.err != nil && ctx.Err() == nil {
				o.Gaps = append(o.Gaps, resource.Gap{Region: p.Regions[i], Err: l.err})
			}
			for _, r := range l.found {
				if kept := stray(r, l.names); kept != nil && !listed[r.ID] {
					listed[r.ID], o.Kept = true, append(o.Kept, kept)
					o.Unmatched = slices.DeleteFunc(o.Unmatched, func(name string) bool { return slices.Contains(kept.Clusters, name) })
				}
			}
		}
	}
}

func stray(r *resource.Resource, names []string) *plan.Kept {
	for _, claim := range cluster.Claims(r) {
		if claim.Stance != cluster.Owns || !slices.Contains(names, claim.Cluster) {
			continue
		}
		kept := &plan.Kept{Subject: plan.Subject{Resource: r, Clusters: []string{claim.Cluster}, Basis: plan.Tagged, Tag: claim.Tag}, Reason: plan.NotHandled}
		if r.Is(resource.Data) {
			kept.Reason = plan.HoldsData
		} else if r.Contents != "" {
			kept.Reason, kept.Detail = plan.NeverDeleted, r.Contents
		}
		return kept
	}
	return nil
}
