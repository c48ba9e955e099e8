package aws

import (
	"context"
	"slices"
	"time"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// gathering is how long a batch waits for the steps that became ready at the same moment.
const gathering = 15 * time.Millisecond

type batchKey struct{ region, call, scope string }

// batcher sends one batch at a time, so that whatever arrives while a call waits for its rate limit goes
// in the next. Cloud.mu guards it.
type batcher struct {
	open *batch
	last *batch
}

type batch struct {
	resources []*resource.Resource
	done      chan struct{}
	calls     []resource.Call
	err       error
}

// batched sends r in one call with others of the same key.
func (c *Cloud) batched(ctx context.Context, key batchKey, size int, r *resource.Resource, send func(context.Context, []*resource.Resource) error) ([]resource.Call, error) {
	alone := func(ctx context.Context) error { return send(ctx, []*resource.Resource{r}) }
	if size <= 1 {
		return logged(ctx, alone)
	}
	c.mu.Lock()
	if c.batchers[key] == nil {
		c.batchers[key] = &batcher{}
	}
	line := c.batchers[key]
	b, previous := line.open, line.last
	leads := b == nil || len(b.resources) == size
	if leads {
		b = &batch{done: make(chan struct{})}
		line.open, line.last = b, b
	}
	b.resources = append(b.resources, r)
	c.mu.Unlock()

	if leads {
		time.Sleep(gathering)
		if previous != nil {
			<-previous.done
		}
		c.mu.Lock()
		if line.open == b {
			line.open = nil
		}
		c.mu.Unlock()
		b.calls, b.err = logged(ctx, func(ctx context.Context) error { return send(ctx, b.resources) })
		close(b.done)
	}
	<-b.done
	if len(b.resources) == 1 || b.err == nil || ctx.Err() != nil || isTransient(b.err) {
		return b.calls, b.err
	}
	// One missing or protected resource fails a whole call, so each needs an answer of its own.
	calls, err := logged(ctx, alone)
	return slices.Concat(b.calls, calls), err
}
