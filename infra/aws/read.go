package aws

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Paginator is what the SDK's paginators have in common.
type Paginator[Page, Options any] interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(*Options)) (Page, error)
}

// EachPage calls visit with every page.
func EachPage[Page, Options any](ctx context.Context, pages Paginator[Page, Options], visit func(Page)) error {
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		visit(page)
	}
	return nil
}

// Items returns the items of every page.
func Items[Page, Options, Item any](ctx context.Context, pages Paginator[Page, Options], items func(Page) []Item) ([]Item, error) {
	var all []Item
	err := EachPage(ctx, pages, func(page Page) { all = append(all, items(page)...) })
	return all, err
}

// Collect converts the items of every page, one page at a time, and leaves out those that convert to nil.
func Collect[Page, Options, Item any](ctx context.Context, pages Paginator[Page, Options], items func(Page) []Item, convert func(Item) *resource.Resource) ([]*resource.Resource, error) {
	var found []*resource.Resource
	known := texts{}
	err := EachPage(ctx, pages, func(page Page) {
		for _, r := range Convert(items(page), convert) {
			known.share(r)
			found = append(found, r)
		}
	})
	return found, err
}

// texts holds one copy of each tag and ID in a listing. A cluster's resources mostly have the same.
type texts map[string]string

func (t texts) share(r *resource.Resource) {
	for i, tag := range r.Tags {
		r.Tags[i] = resource.Tag{Key: t.one(tag.Key), Value: t.one(tag.Value)}
	}
	for i, link := range r.Links {
		r.Links[i].To = resource.ID(t.one(string(link.To)))
	}
	r.VPC = resource.ID(t.one(string(r.VPC)))
}

func (t texts) one(text string) string {
	if _, ok := t[text]; !ok {
		t[text] = text
	}
	return t[text]
}

// Convert converts items, and leaves out those that convert to nil.
func Convert[Item any](items []Item, convert func(Item) *resource.Resource) []*resource.Resource {
	found := make([]*resource.Resource, 0, len(items))
	for _, item := range items {
		if r := convert(item); r != nil {
			found = append(found, r)
		}
	}
	return found
}

const (
	readsAtOnce = 32
	// giveUpAfter keeps a missing permission from being tried on thousands of resources.
	giveUpAfter = 5
)

// InChunks reads more of the resources, up to size in a call and side by side. It marks as Unread those
// whose read fails, and returns the first error. A read that fails with one of the gone codes is tried
// again on each resource alone, and the resource that is missing is left as it is.
func InChunks(resources []*resource.Resource, size int, gone []string, read func([]*resource.Resource) error) error {
	var group errgroup.Group
	var failures atomic.Int32
	var succeeded atomic.Bool
	group.SetLimit(readsAtOnce)
	for chunk := range slices.Chunk(resources, size) {
		group.Go(func() (err error) {
			hopeless := failures.Load() >= giveUpAfter && !succeeded.Load()
			if !hopeless {
				err = read(chunk)
			}
			switch {
			case HasCode(err, gone...) && len(chunk) > 1:
				return InChunks(chunk, 1, gone, read)
			case HasCode(err, gone...):
				return nil
			case err == nil && !hopeless:
				succeeded.Store(true)
				return nil
			}
			failures.Add(1)
			for _, r := range chunk {
				r.Unread = true
			}
			return err
		})
	}
	return group.Wait()
}

// Each is InChunks for a read of one resource, which may reveal others.
func Each(resources []*resource.Resource, gone []string, read func(*resource.Resource) ([]*resource.Resource, error)) ([]*resource.Resource, error) {
	var mu sync.Mutex
	var revealed []*resource.Resource
	err := InChunks(resources, 1, gone, func(one []*resource.Resource) error {
		found, err := read(one[0])
		mu.Lock()
		defer mu.Unlock()
		revealed = append(revealed, found...)
		return err
	})
	return revealed, err
}

// Fill is Each for a read that reveals nothing.
func Fill(resources []*resource.Resource, gone []string, read func(*resource.Resource) error) error {
	return InChunks(resources, 1, gone, func(one []*resource.Resource) error { return read(one[0]) })
}

// OneByOne makes an Inspector of a read of one resource.
func OneByOne(gone []string, read func(context.Context, *Client, *resource.Resource) error) Inspector {
	return func(ctx context.Context, c *Client, resources []*resource.Resource, _ *resource.Suspects) ([]*resource.Resource, error) {
		return nil, Fill(resources, gone, func(r *resource.Resource) error { return read(ctx, c, r) })
	}
}
