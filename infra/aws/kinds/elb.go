package kinds

import (
	"context"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var (
	balancerTagActions = []string{"elasticloadbalancing:AddTags", "elasticloadbalancing:RemoveTags"}
	balancerGone       = []string{"LoadBalancerNotFound", "TargetGroupNotFound"}
)

var elbv2Tagger = singly(balancerTagActions, func(ctx context.Context, c client, r one, tags resource.Tags) error {
	return errorOf(c.ELBv2.AddTags(ctx, &elbv2.AddTagsInput{
		ResourceArns: aws.IDs(many{r}), Tags: aws.Map(tags, func(t resource.Tag) types.Tag { return types.Tag{Key: &t.Key, Value: &t.Value} }),
	}))
}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
	return errorOf(c.ELBv2.RemoveTags(ctx, &elbv2.RemoveTagsInput{ResourceArns: aws.IDs(many{r}), TagKeys: tags.Keys()}))
})

// readBalancerTags reads tags, which neither balancing API gives in a listing, twenty resources at a time.
func readBalancerTags(found many, read func(chunk many, set func(id string, tags resource.Tags)) error) error {
	return aws.InChunks(found, 20, balancerGone, func(chunk many) error {
		return read(chunk, func(resourceID string, tags resource.Tags) {
			for _, r := range chunk {
				if string(r.ID) == resourceID {
					r.Tags = tags
				}
			}
		})
	})
}

func readELBv2Tags(ctx context.Context, c client, found many) error {
	return readBalancerTags(found, func(chunk many, set func(string, resource.Tags)) error {
		out, err := c.ELBv2.DescribeTags(ctx, &elbv2.DescribeTagsInput{ResourceArns: aws.IDs(chunk)})
		if err != nil {
			return err
		}
		for _, d := range out.TagDescriptions {
			set(sdk.ToString(d.ResourceArn), aws.TagsOf(d.Tags, func(t types.Tag) resource.Tag { return aws.Tag(t.Key, t.Value) }))
		}
		return nil
	})
}

// hostID is the alias by which a DNS record finds a balancer.
func hostID(host *string) resource.ID {
	return resource.ID(strings.TrimPrefix(strings.TrimSuffix(strings.ToLower(sdk.ToString(host)), "."), "dualstack."))
}
