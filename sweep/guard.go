package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

const (
	// longWait is a wait after which every verdict is read again (rule 12).
	longWait = time.Minute
	// verdictLife is how long a verdict is trusted otherwise, so that many short waits cannot add up.
	verdictLife = 45 * time.Second
)

// errNotDead stops the steps of a cluster that has come alive, or can no longer be judged.
var errNotDead = errors.New("no longer known to be dead")

// guard reads verdicts again when they are old and a write is about to rely on them.
type guard struct {
	sweeper *Sweeper
	inv     *resource.Inventory
	policy  plan.Policy
	flights singleflight.Group

	mu         sync.Mutex
	staleUntil time.Time        // what was read before this is not trusted
	pulses     map[string]pulse // by region
}

type pulse struct {
	at     time.Time
	census *cluster.Census // nil for the reading that the plan was made from
}

func (g *guard) Waited(d time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if d > longWait {
		g.staleUntil = time.Now()
	}
}

func (g *guard) Check(ctx context.Context, clusters []cluster.Key) error {
	for _, key := range clusters {
		if g.policy.AllowLive && key.Region != resource.Global {
			continue
		}
		census := g.census(ctx, key.Region)
		if census != nil && !g.policy.CountsDead(census, key, g.inv.Regions) {
			return fmt.Errorf("%s is %w", key.Name, errNotDead)
		}
	}
	return ctx.Err()
}

func (g *guard) census(ctx context.Context, region string) *cluster.Census {
	g.mu.Lock()
	notBefore := g.staleUntil
	g.mu.Unlock()
	if oldest := time.Now().Add(-verdictLife); oldest.After(notBefore) {
		notBefore = oldest
	}
	for {
		g.mu.Lock()
		last, ok := g.pulses[region]
		g.mu.Unlock()
		if !ok {
			last.at = g.inv.ReadAt
		}
		if !last.at.Before(notBefore) {
			return last.census
		}
		<-g.flights.DoChan(region, func() (any, error) {
			fresh := g.read(ctx, region)
			g.mu.Lock()
			defer g.mu.Unlock()
			g.pulses[region] = fresh
			return fresh, nil
		})
	}
}

func (g *guard) read(ctx context.Context, region string) pulse {
	inv := &resource.Inventory{Regions: []string{region}, ReadAt: time.Now()}
	if region == resource.Global {
		inv.Regions = slices.Concat(g.inv.Regions, g.inv.Witnesses)
	}
	// The groups that prove a machine EKS's are known already, and some may have been deleted since.
	for _, r := range g.inv.Resources {
		if r.Is(resource.Group) {
			inv.Resources = append(inv.Resources, r)
		}
	}
	g.sweeper.read(ctx, inv, inv.Regions, resource.Pulse, g.policy.Rules)
	return pulse{inv.ReadAt, cluster.Take(inv, resource.Connect(inv.Resources))}
}
