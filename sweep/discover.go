package sweep

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Survey is a plan and the inventory that it was made from.
type Survey struct {
	Inventory *resource.Inventory
	Plan      *plan.Plan
	ended     time.Time
}

// List reads the regions and the account's global resources, side by side. A read that fails is a gap
// in the inventory, not an error.
func (s *Sweeper) List(ctx context.Context, regions []string, rules policy.Rules) (*resource.Inventory, error) {
	return s.list(ctx, regions, append([]string{resource.Global}, regions...), rules)
}

var ec2ID = regexp.MustCompile(`^(vpc|subnet|sg|eni|i|vol|snap|igw|eigw|nat|rtb|acl|dopt|eipalloc|vpce|pcx|vgw|lt)-[0-9a-f]{8,17}$`)

// listFor is List for a question about some resources. Global ones are slow to read, and hold nothing of EC2's.
func (s *Sweeper) listFor(ctx context.Context, regions []string, rules policy.Rules, asked []string) (*resource.Inventory, error) {
	if slices.ContainsFunc(asked, func(typed string) bool { return !ec2ID.MatchString(typed) }) {
		rules.DeleteData = []string{"log-group"} // So that all of them are listed.
		return s.List(ctx, regions, rules)
	}
	return s.list(ctx, regions, regions, rules)
}

func (s *Sweeper) list(ctx context.Context, regions, places []string, rules policy.Rules) (*resource.Inventory, error) {
	for _, region := range regions {
		if slices.Contains(rules.IgnoreRegions, region) {
			return nil, fmt.Errorf("the region %s is one of those to ignore", region)
		}
	}
	inv := &resource.Inventory{Regions: regions, ReadAt: time.Now()}
	group, reading := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		inv.Account, err = s.account(reading, rules)
		return err
	})
	group.Go(func() error {
		s.read(reading, inv, places, resource.Whole, rules)
		return nil
	})
	if err := group.Wait(); ctx.Err() == nil {
		return inv, err
	}
	return nil, context.Cause(ctx)
}

func (s *Sweeper) read(ctx context.Context, inv *resource.Inventory, regions []string, depth resource.Depth, rules policy.Rules) {
	found, gaps := make([][]*resource.Resource, len(regions)), make([][]resource.Gap, len(regions))
	var wait sync.WaitGroup
	for i, region := range regions {
		wait.Go(func() {
			found[i], gaps[i] = s.Cloud.List(ctx, resource.Reading{Region: region, Depth: depth, SkipKinds: rules.SkipKinds, DeleteData: rules.DeleteData, IgnoreRegions: rules.IgnoreRegions})
		})
	}
	wait.Wait()
	inv.Resources = append(inv.Resources, slices.Concat(found...)...)
	inv.Gaps = append(inv.Gaps, slices.Concat(gaps...)...)
}

// witness reads the account's other regions, for rule 10.
func (s *Sweeper) witness(ctx context.Context, inv *resource.Inventory, rules policy.Rules) {
	all, err := s.AllRegions(ctx, rules)
	if err != nil {
		inv.Gaps = append(inv.Gaps, resource.Gap{Region: resource.Global, Err: err})
		return
	}
	inv.Witnesses = slices.DeleteFunc(all, func(region string) bool { return slices.Contains(inv.Regions, region) })
	s.read(ctx, inv, inv.Witnesses, resource.Witness, rules)
	inv.Witnessed = true
}

// Plan reads the account and decides. It writes nothing.
func (s *Sweeper) Plan(ctx context.Context, regions []string, p plan.Policy) (*Survey, error) {
	if err := p.Check(regions); err != nil {
		return nil, err
	}
	survey, err := s.survey(ctx, regions, p, nil)
	if err == nil && survey.Plan.Torn {
		// AWS was changing between two listings. What looked like an unknown user is most likely gone by now.
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
		return s.survey(ctx, regions, p, nil)
	}
	return survey, err
}

// survey leaves out what is known to be gone, since AWS may go on listing it.
func (s *Sweeper) survey(ctx context.Context, regions []string, p plan.Policy, gone func(*resource.Resource) bool) (*Survey, error) {
	inv, err := s.List(ctx, regions, p.Rules)
	if err != nil {
		return nil, err
	}
	witnessed := false
	for {
		if gone != nil {
			inv.Resources = slices.DeleteFunc(inv.Resources, gone)
		}
		// Each decision names the details that it lacks. Reading them can only keep more, or reveal members.
		decided := plan.Decide(inv, p, time.Now())
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case decided.WantsWitnesses && !witnessed:
			witnessed = true
			s.witness(ctx, inv, p.Rules)
		case !s.Cloud.Inspect(ctx, inv, suspectsOf(decided)):
			decided.Suspects = nil // They hold the whole topology in memory.
			return &Survey{inv, decided, time.Now()}, nil
		}
	}
}

func suspectsOf(p *plan.Plan) *resource.Suspects {
	s := resource.Suspect(p.Suspects)
	s.Clusters = slices.Clone(p.Policy.Clusters)
	for _, c := range p.Clusters {
		if c.Region != resource.Global && c.Verdict.Status() == cluster.Dead {
			s.Clusters = append(s.Clusters, c.Name)
		}
	}
	return s
}

// Replan makes a saved plan again from what AWS holds now (rule 12). The result can only be smaller.
// It obeys the protections of the rules that are in force now as well as those that were saved.
func (s *Sweeper) Replan(ctx context.Context, saved *plan.Saved, now policy.Rules) (*Survey, error) {
	if _, err := s.account(ctx, now); err != nil {
		return nil, err
	}
	p := saved.Policy()
	p.Accounts = []string{saved.Account}
	p.Protect = slices.Clone(p.Protect)
	p.ProtectTags = slices.Concat(p.ProtectTags, now.ProtectTags)
	p.SkipKinds = slices.Concat(p.SkipKinds, now.SkipKinds)
	admits := now.Admits()
	for _, step := range saved.Steps {
		p.Protect = append(p.Protect, slices.DeleteFunc(slices.Clone(step.Clusters), func(name string) bool {
			return admits(name) || slices.Contains(p.Protect, name)
		})...)
	}
	if now.Volumes == policy.KeepVolumes {
		p.Volumes = now.Volumes
	}
	for _, region := range saved.Regions {
		if slices.Contains(now.IgnoreRegions, region) {
			p.IgnoreRegions = append(p.IgnoreRegions, region)
		}
	}
	return s.Plan(ctx, saved.Regions, p)
}
