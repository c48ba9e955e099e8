package kinds

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var dnsZone = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "dns-zone", Label: "hosted zone", Class: resource.Zone, Global: true},
	Attribution: byTag + ". A record that stays keeps it. Skipping it skips its records",
	WaitsFor:    "Its records",
	Reads:       []string{"route53:ListHostedZones", "route53:ListTagsForResources"},
	Deletes:     []string{"route53:DeleteHostedZone"},
	ARNTypes:    []string{"route53:hostedzone"},
	StackTypes:  []string{"AWS::Route53::HostedZone"},
	List:        listZones,
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.Route53.DeleteHostedZone(ctx, &route53.DeleteHostedZoneInput{Id: idOf(r)}))
	},
	Gone: zoneGone, Busy: []string{"HostedZoneNotEmpty"},
	Tagger: singly([]string{"route53:ChangeTagsForResource"}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.Route53.ChangeTagsForResource(ctx, &route53.ChangeTagsForResourceInput{
			ResourceType: types.TagResourceTypeHostedzone, ResourceId: idOf(r),
			AddTags: aws.Map(tags, func(t resource.Tag) types.Tag { return types.Tag{Key: &t.Key, Value: &t.Value} }),
		}))
	}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.Route53.ChangeTagsForResource(ctx, &route53.ChangeTagsForResourceInput{
			ResourceType: types.TagResourceTypeHostedzone, ResourceId: idOf(r), RemoveTagKeys: tags.Keys(),
		}))
	}),
})

var zoneGone = []string{"NoSuchHostedZone"}

// listZones lists the zones, and with them their records.
func listZones(ctx context.Context, c client) (many, error) {
	pages := route53.NewListHostedZonesPaginator(c.Route53, &route53.ListHostedZonesInput{})
	zones, err := aws.Collect(ctx, pages, func(p *route53.ListHostedZonesOutput) []types.HostedZone { return p.HostedZones }, func(z types.HostedZone) one {
		if z.LinkedService != nil { // Only the service that made it can change it.
			return nil
		}
		return &resource.Resource{ID: resource.ID(path.Base(sdk.ToString(z.Id))), Name: dnsName(z.Name), Usage: resource.Usage{Units: 1}}
	})
	if err != nil {
		return nil, err
	}
	tagsErr := aws.InChunks(zones, 10, zoneGone, func(chunk many) error {
		out, err := c.Route53.ListTagsForResources(ctx, &route53.ListTagsForResourcesInput{ResourceType: types.TagResourceTypeHostedzone, ResourceIds: aws.IDs(chunk)})
		if err != nil {
			return err
		}
		for _, set := range out.ResourceTagSets {
			if i := slices.IndexFunc(chunk, func(r one) bool { return string(r.ID) == path.Base(sdk.ToString(set.ResourceId)) }); i >= 0 {
				chunk[i].Tags = aws.TagsOf(set.Tags, func(t types.Tag) resource.Tag { return aws.Tag(t.Key, t.Value) })
			}
		}
		return nil
	})
	records, err := aws.Each(zones, zoneGone, func(zone one) (many, error) { return listRecords(ctx, c, zone) })
	return append(zones, records...), cmp.Or(tagsErr, err)
}

func dnsName(name *string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.ToLower(sdk.ToString(name)), "."), `\052`, "*")
}
