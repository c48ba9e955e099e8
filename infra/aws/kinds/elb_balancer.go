package kinds

import (
	"cmp"
	"context"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var balancer = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "balancer", Label: "load balancer", Class: resource.Balancer},
	Attribution: byTag + ". A foreign target keeps it",
	WaitsFor:    "Its endpoint service",
	Reads: []string{
		"elasticloadbalancing:DescribeLoadBalancers", "elasticloadbalancing:DescribeTags", "elasticloadbalancing:DescribeLoadBalancerAttributes",
	},
	Deletes:    []string{"elasticloadbalancing:DeleteLoadBalancer"},
	StackTypes: []string{"AWS::ElasticLoadBalancingV2::LoadBalancer"},
	ARNTypes:   []string{"elasticloadbalancing:loadbalancer", "elasticloadbalancing:listener", "elasticloadbalancing:listener-rule"},
	Keeps:      inVPC | resource.TargetGroup | resource.Record | resource.Stack,
	List: func(ctx context.Context, c client) (many, error) {
		pages := elbv2.NewDescribeLoadBalancersPaginator(c.ELBv2, &elbv2.DescribeLoadBalancersInput{PageSize: sdk.Int32(400)})
		found, err := aws.Collect(ctx, pages, func(p *elbv2.DescribeLoadBalancersOutput) []types.LoadBalancer { return p.LoadBalancers },
			func(b types.LoadBalancer) one {
				r := &resource.Resource{
					ID: id(b.LoadBalancerArn), Name: sdk.ToString(b.LoadBalancerName), VPC: id(b.VpcId), Created: sdk.ToTime(b.CreatedTime),
					Usage: resource.Usage{Type: string(b.Type), Units: 1},
				}
				_, inDescriptions, _ := strings.Cut(string(r.ID), ":loadbalancer/")
				r.Aliases = []resource.ID{c.Named("balancer", &inDescriptions), hostID(b.DNSName)}
				r.Link(resource.Holds, ids(b.SecurityGroups)...)
				for _, zone := range b.AvailabilityZones {
					r.Link(resource.Holds, id(zone.SubnetId))
					r.Link(resource.Holds, aws.Map(zone.LoadBalancerAddresses, func(a types.LoadBalancerAddress) resource.ID { return id(a.AllocationId) })...)
				}
				return r
			})
		return found, cmp.Or(err, readELBv2Tags(ctx, c, found))
	},
	Inspect: aws.OneByOne(balancerGone, func(ctx context.Context, c client, r one) error {
		out, err := c.ELBv2.DescribeLoadBalancerAttributes(ctx, &elbv2.DescribeLoadBalancerAttributesInput{LoadBalancerArn: idOf(r)})
		if err == nil && slices.ContainsFunc(out.Attributes, func(a types.LoadBalancerAttribute) bool {
			return sdk.ToString(a.Key) == "deletion_protection.enabled" && sdk.ToString(a.Value) == "true"
		}) {
			r.Lock = "deletion protection"
		}
		return err
	}),
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.ELBv2.DeleteLoadBalancer(ctx, &elbv2.DeleteLoadBalancerInput{LoadBalancerArn: idOf(r)}))
	},
	// ResourceInUse is no lag here: an endpoint service or a VPC link holds the balancer for good.
	Gone: balancerGone, Tagger: elbv2Tagger,
})
