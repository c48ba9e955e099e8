package aws

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	"github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi/types"
	"golang.org/x/sync/errgroup"

	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Other is the kind of whatever the last look finds. Skipping it skips the look.
var Other = Declare(Kind{
	Kind:        resource.Kind{Name: "other", Label: "resource", Class: resource.Unhandled},
	Attribution: "An owning tag, as the Tagging API last saw it. Listed, never deleted.",
})

// neverDeleted are the services whose resources are listed as data that no option deletes.
var neverDeleted = map[string]string{
	"rds": "a database", "dynamodb": "a database", "elasticache": "a database", "es": "a database", "kms": "a KMS key",
}

const valuesInATagFilter = 20

// Strays asks the Tagging API for what carries the clusters' tags, less the kinds that List sees better.
func (c *Cloud) Strays(ctx context.Context, reading resource.Reading, clusters []string) ([]*resource.Resource, error) {
	if slices.Contains(reading.SkipKinds, Other.Name) {
		return nil, nil
	}
	// Filters can only be combined with "and", so each takes a call.
	var filters []types.TagFilter
	for _, key := range cluster.GeneralKeys() {
		if !strings.HasSuffix(key, "/") {
			for names := range slices.Chunk(clusters, valuesInATagFilter) {
				filters = append(filters, types.TagFilter{Key: &key, Values: names})
			}
			continue
		}
		for _, name := range clusters {
			if len(key+name) <= 128 { // No key is longer.
				filters = append(filters, types.TagFilter{Key: sdk.String(key + name)})
			}
		}
	}
	found := make([][]*resource.Resource, len(filters))
	var group errgroup.Group
	group.SetLimit(readsAtOnce)
	for i, filter := range filters {
		group.Go(func() (err error) {
			pages := tagging.NewGetResourcesPaginator(c.In(reading.Region).Tagging, &tagging.GetResourcesInput{
				TagFilters: []types.TagFilter{filter}, ResourcesPerPage: sdk.Int32(100),
			})
			found[i], err = Collect(ctx, pages, func(p *tagging.GetResourcesOutput) []types.ResourceTagMapping { return p.ResourceTagMappingList },
				func(m types.ResourceTagMapping) *resource.Resource { return c.stray(m, reading) })
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(found...), Explain(err)
}

func (c *Cloud) stray(m types.ResourceTagMapping, reading resource.Reading) *resource.Resource {
	parsed, err := arn.Parse(sdk.ToString(m.ResourceARN))
	if err != nil {
		return nil
	}
	arnType, name := parsed.Service, parsed.Resource
	if i := strings.IndexAny(name, "/:"); i >= 0 {
		arnType, name = arnType+":"+name[:i], name[i+1:]
	}
	r := &resource.Resource{
		ID: resource.ID(parsed.String()), Kind: &Other.Kind, Region: reading.Region, Name: name, Note: arnType, Contents: neverDeleted[parsed.Service],
		Tags: fromTagging(m.Tags),
	}
	for _, k := range c.kinds {
		if !slices.Contains(k.ARNTypes, arnType) {
			continue
		}
		if !k.ListedInPart || slices.Contains(reading.DeleteData, k.OptIn) {
			return nil
		}
		r.ID, r.Kind, r.Note = resource.Named(k.Name, reading.Region, name), &k.Kind, ""
	}
	return r
}

// LastSeenTags returns the tags of every resource of a type, by ARN, as the Tagging API last saw them.
func (c *Client) LastSeenTags(ctx context.Context, arnType string) (map[resource.ID]resource.Tags, error) {
	seen := map[resource.ID]resource.Tags{}
	pages := tagging.NewGetResourcesPaginator(c.Tagging, &tagging.GetResourcesInput{ResourceTypeFilters: []string{arnType}, ResourcesPerPage: sdk.Int32(100)})
	return seen, EachPage(ctx, pages, func(p *tagging.GetResourcesOutput) {
		for _, m := range p.ResourceTagMappingList {
			seen[resource.ID(sdk.ToString(m.ResourceARN))] = fromTagging(m.Tags)
		}
	})
}

func fromTagging(tags []types.Tag) resource.Tags {
	return TagsOf(tags, func(t types.Tag) resource.Tag { return Tag(t.Key, t.Value) })
}
