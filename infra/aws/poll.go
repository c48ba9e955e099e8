package aws

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// pollInterval is the pause between polls for a wait of that age: a second through the first minute,
// in which most deletions end, and from then on long enough to overshoot by a twentieth at most.
func pollInterval(age time.Duration) time.Duration {
	return min(max(time.Second, (age-45*time.Second)/20), time.Minute)
}

const (
	idsInAFilter = 200
	// pollFailures is how many polls in a row may fail, each after its own retries, before a wait does.
	pollFailures = 3
)

type pollKey struct{ region, kind string }

// ending is how a wait ended.
type ending struct {
	state resource.State
	err   error
}

// probe looks at resources once, and returns the endings of those that have ended.
type probe func(context.Context, []*resource.Resource) (map[resource.ID]ending, error)

// poller serves all the waits of one kind in one region with one call. Cloud.mu guards it.
type poller struct {
	waits   []*wait
	running bool
	last    time.Time
	wake    chan struct{}
}

type wait struct {
	ctx      context.Context // The poller outlives no wait, and borrows a live one's context.
	resource *resource.Resource
	began    time.Time
	ended    chan ending
}

// Await returns once the resource is gone or detached.
func (c *Cloud) Await(ctx context.Context, r *resource.Resource) (resource.State, error) {
	k := c.byKind[r.Kind]
	return c.await(ctx, pollKey{r.Region, k.Name}, r, func(ctx context.Context, awaited []*resource.Resource) (map[resource.ID]ending, error) {
		listed, err := k.Poll(ctx, c.In(r.Region), awaited)
		endings := map[resource.ID]ending{}
		for _, a := range awaited {
			endings[a.ID] = ending{state: resource.Gone}
		}
		for _, now := range listed {
			switch {
			case now.Failure != "":
				endings[now.ID] = ending{err: fmt.Errorf("%w (%s)", resource.ErrBusy, now.Failure)}
			case now.State == resource.Detached:
				endings[now.ID] = ending{state: now.State}
			default:
				delete(endings, now.ID)
			}
		}
		return endings, err
	})
}

func (c *Cloud) await(ctx context.Context, key pollKey, r *resource.Resource, look probe) (resource.State, error) {
	w := &wait{ctx, r, time.Now(), make(chan ending, 1)}
	c.mu.Lock()
	p := c.pollers[key]
	if p == nil {
		p = &poller{wake: make(chan struct{}, 1)}
		c.pollers[key] = p
	}
	p.waits = append(p.waits, w)
	if !p.running {
		p.running = true
		go c.poll(p, look)
	}
	c.mu.Unlock()
	p.nudge()
	select {
	case end := <-w.ended:
		return end.state, end.err
	case <-ctx.Done():
		p.nudge()
		return 0, ctx.Err()
	}
}

func (p *poller) nudge() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// pending drops the waits that have been given up, and returns the rest. With none, the poller has stopped.
func (c *Cloud) pending(p *poller) []*wait {
	c.mu.Lock()
	defer c.mu.Unlock()
	p.waits = slices.DeleteFunc(p.waits, func(w *wait) bool { return w.ctx.Err() != nil || w.resource == nil })
	p.running = len(p.waits) > 0
	return slices.Clone(p.waits)
}

func (c *Cloud) poll(p *poller, look probe) {
	for failures := 0; ; {
		waits := c.pending(p)
		if len(waits) == 0 {
			return
		}
		// The youngest wait sets the pace, and those that begin together share the first poll.
		due := p.last.Add(pollInterval(time.Since(waits[len(waits)-1].began)))
		if gathered := waits[0].began.Add(gathering); due.Before(gathered) {
			due = gathered
		}
		if pause := time.Until(due); pause > 0 {
			select {
			case <-p.wake:
			case <-time.After(pause):
			}
			continue
		}
		p.last = time.Now()
		for chunk := range slices.Chunk(waits, idsInAFilter) {
			resources := make([]*resource.Resource, len(chunk))
			for i, w := range chunk {
				resources[i] = w.resource
			}
			endings, err := look(chunk[0].ctx, resources)
			if err == nil {
				failures = 0
			} else if failures++; failures < pollFailures || chunk[0].ctx.Err() != nil {
				continue
			}
			for _, w := range chunk {
				end, ended := endings[w.resource.ID]
				if err != nil {
					end, ended = ending{err: Explain(err)}, true
				}
				if ended {
					w.ended <- end
					w.resource = nil
				}
			}
		}
	}
}
