package kinds

import (
	"cmp"
	"context"
	"slices"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var classicBalancer = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "classic-balancer", Label: "classic load balancer", Class: resource.Balancer},
	Attribution: byTag + ". A foreign target keeps it",
	Reads:       []string{"elasticloadbalancing:DescribeLoadBalancers", "elasticloadbalancing:DescribeTags"},
	Deletes:     []string{"elasticloadbalancing:DeleteLoadBalancer"},
	StackTypes:  []string{"AWS::ElasticLoadBalancing::LoadBalancer"}, ARNTypes: []string{"elasticloadbalancing:loadbalancer"},
	Keeps: inVPC | resource.Record | resource.Stack,
	List: func(ctx context.Context, c client) (many, error) {
		found, err := listClassicBalancers(ctx, c)
		return found, cmp.Or(err, readBalancerTags(found, func(chunk many, set func(string, resource.Tags)) error {
			out, err := c.ELB.DescribeTags(ctx, &elb.DescribeTagsInput{LoadBalancerNames: aws.Map(chunk, func(r one) string { return r.Name })})
			if err != nil {
				return err
			}
			for _, d := range out.TagDescriptions {
				set(string(c.Named("classic-balancer", d.LoadBalancerName)), aws.TagsOf(d.Tags, func(t types.Tag) resource.Tag { return aws.Tag(t.Key, t.Value) }))
			}
			return nil
		}))
	},
	Identify: func(ctx context.Context, c client, r one) (string, error) {
		found, err := listClassicBalancers(ctx, c, r.Name)
		return identityOf(found, r), err
	},
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.ELB.DeleteLoadBalancer(ctx, &elb.DeleteLoadBalancerInput{LoadBalancerName: &r.Name}))
	},
	Gone: balancerGone,
	Tagger: singly(balancerTagActions, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.ELB.AddTags(ctx, &elb.AddTagsInput{
			LoadBalancerNames: []string{r.Name}, Tags: aws.Map(tags, func(t resource.Tag) types.Tag { return types.Tag{Key: &t.Key, Value: &t.Value} }),
		}))
	}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.ELB.RemoveTags(ctx, &elb.RemoveTagsInput{
			LoadBalancerNames: []string{r.Name}, Tags: aws.Map(tags, func(t resource.Tag) types.TagKeyOnly { return types.TagKeyOnly{Key: &t.Key} }),
		}))
	}),
})

func listClassicBalancers(ctx context.Context, c client, names ...string) (many, error) {
	pages := elb.NewDescribeLoadBalancersPaginator(c.ELB, &elb.DescribeLoadBalancersInput{LoadBalancerNames: names})
	return aws.Collect(ctx, pages, func(p *elb.DescribeLoadBalancersOutput) []types.LoadBalancerDescription {
		return p.LoadBalancerDescriptions
	},
		func(b types.LoadBalancerDescription) one {
			r := named(c, "classic-balancer", b.LoadBalancerName)
			bornAt(r, b.CreatedTime)
			r.VPC, r.Usage, r.Aliases = id(b.VPCId), resource.Usage{Type: "classic", Units: 1}, []resource.ID{hostID(b.DNSName)}
			r.Link(resource.Holds, ids(slices.Concat(b.Subnets, b.SecurityGroups))...)
			r.Targets = aws.Map(b.Instances, func(i types.Instance) resource.Target { return resource.Target{ID: id(i.InstanceId)} })
			return r
		})
}
