package aws

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// List lists the kinds side by side.
func (c *Cloud) List(ctx context.Context, reading resource.Reading) ([]*resource.Resource, []resource.Gap) {
	client := c.In(reading.Region)
	client.Reading = reading
	found, gaps := make([][]*resource.Resource, len(c.kinds)), make([][]resource.Gap, len(c.kinds))
	var wait sync.WaitGroup
	for i, k := range c.kinds {
		skipped := k.Keeps == 0 && slices.Contains(reading.SkipKinds, k.Name) || reading.Kinds != nil && !slices.Contains(reading.Kinds, k.Name)
		if k.List == nil || skipped || k.Depth < reading.Depth || k.Global != (reading.Region == resource.Global) {
			continue
		}
		wait.Go(func() {
			var err error
			began := time.Now()
			found[i], err = k.List(ctx, client)
			k.complete(found[i], reading.Region, began)
			if err != nil {
				gaps[i] = []resource.Gap{{Region: reading.Region, Err: Explain(err), Hides: k.Class, Keeps: k.Keeps}}
			}
		})
	}
	wait.Wait()
	return slices.Concat(found...), slices.Concat(gaps...)
}

// complete fills in what every resource has.
func (k *Kind) complete(found []*resource.Resource, region string, seen time.Time) {
	for _, r := range found {
		if r.Kind == nil {
			r.Kind = &k.Kind
		}
		if r.Name == "" {
			r.Name = r.Tags.Get("Name")
		}
		r.Region, r.Seen = region, seen
	}
}

// Inspect reads the details that the suspects call for and that have not been read yet.
func (c *Cloud) Inspect(ctx context.Context, inv *resource.Inventory, suspects *resource.Suspects) bool {
	type lot struct {
		kind   *Kind
		region string
	}
	also := map[*Kind]func(*resource.Resource) bool{}
	for _, k := range c.kinds {
		if k.AlsoInspect != nil {
			also[k] = k.AlsoInspect(suspects)
		}
	}
	lots := map[lot][]*resource.Resource{}
	for _, r := range inv.Resources {
		k := c.byKind[r.Kind]
		if k.Inspect != nil && !r.Inspected && (suspects.Has(r.ID) || also[k] != nil && also[k](r)) {
			r.Inspected = true
			lots[lot{k, r.Region}] = append(lots[lot{k, r.Region}], r)
		}
	}
	var wait sync.WaitGroup
	var mu sync.Mutex
	for l, resources := range lots {
		wait.Go(func() {
			began := time.Now()
			found, err := l.kind.Inspect(ctx, c.In(l.region), resources, suspects)
			l.kind.complete(found, l.region, began)
			mu.Lock()
			defer mu.Unlock()
			inv.Resources = append(inv.Resources, found...)
			if err == nil {
				return
			}
			gap := resource.Gap{Region: l.region, Err: Explain(err), Keeps: l.kind.DetailsKeep}
			if l.kind.Class == resource.ControlPlane { // Its tags may be all that shows a second name to be alive.
				gap.Hides = l.kind.Class
			}
			inv.Gaps = append(inv.Gaps, gap)
		})
	}
	wait.Wait()
	return len(lots) > 0
}
