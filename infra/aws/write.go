package aws

import (
	"context"
	"fmt"
	"time"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// justListed is the age up to which a listing vouches that a name still means the same resource.
const justListed = 5 * time.Second

// Delete asks AWS to delete the resource.
func (c *Cloud) Delete(ctx context.Context, r *resource.Resource) ([]resource.Call, error) {
	k, client := c.byKind[r.Kind], c.In(r.Region)
	if k.Identify != nil && time.Since(r.Seen) > justListed {
		if identity, err := k.Identify(ctx, client, r); err != nil {
			return nil, k.classify(err)
		} else if identity != r.Identity {
			return nil, resource.ErrReplaced
		}
		r.Seen = time.Now() // Only this step touches it, and its next try may come in a moment.
	}
	if k.DeleteMany == nil {
		calls, err := logged(ctx, func(ctx context.Context) error { return k.Delete(ctx, client, r) })
		return calls, k.classify(err)
	}
	calls, err := c.batched(ctx, batchKey{r.Region, "delete " + k.Name, r.Scope}, k.Batch, r, func(ctx context.Context, batch []*resource.Resource) error {
		return k.DeleteMany(ctx, client, batch)
	})
	return calls, k.classify(err)
}

// Write sends a write that is no kind's own.
func (c *Cloud) Write(ctx context.Context, region string, send func(context.Context, *Client) error) ([]resource.Call, error) {
	calls, err := logged(ctx, func(ctx context.Context) error { return send(ctx, c.In(region)) })
	return calls, Explain(err)
}

// Tag sets tags.
func (c *Cloud) Tag(ctx context.Context, r *resource.Resource, tags resource.Tags) ([]resource.Call, error) {
	return c.changeTags(ctx, r, tags, "tag", c.byKind[r.Kind].Tagger.Set)
}

// Untag removes tags.
func (c *Cloud) Untag(ctx context.Context, r *resource.Resource, tags resource.Tags) ([]resource.Call, error) {
	return c.changeTags(ctx, r, tags, "untag", c.byKind[r.Kind].Tagger.Remove)
}

func (c *Cloud) changeTags(ctx context.Context, r *resource.Resource, tags resource.Tags, verb string,
	change func(context.Context, *Client, []*resource.Resource, resource.Tags) error,
) ([]resource.Call, error) {
	if len(tags) == 0 { // EC2 would take that to mean all of them.
		return nil, nil
	}
	k := c.byKind[r.Kind]
	key := batchKey{r.Region, fmt.Sprintf("%s %p", verb, k.Tagger), fmt.Sprintf("%q", tags)}
	calls, err := c.batched(ctx, key, k.Tagger.Batch, r, func(ctx context.Context, batch []*resource.Resource) error {
		return change(ctx, c.In(r.Region), batch, tags)
	})
	return calls, k.classify(err)
}
