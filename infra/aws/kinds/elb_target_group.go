package kinds

import (
	"cmp"
	"context"
	"net/netip"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var targetGroup = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "target-group", Label: "target group", Class: resource.TargetGroup},
	Attribution: byTag + ". A foreign target keeps it",
	WaitsFor:    "Its balancers",
	Reads:       []string{"elasticloadbalancing:DescribeTargetGroups", "elasticloadbalancing:DescribeTags", "elasticloadbalancing:DescribeTargetHealth"},
	Deletes:     []string{"elasticloadbalancing:DeleteTargetGroup"},
	StackTypes:  []string{"AWS::ElasticLoadBalancingV2::TargetGroup"}, ARNTypes: []string{"elasticloadbalancing:targetgroup"},
	Keeps: resource.Balancer, DetailsKeep: resource.Balancer,
	List: func(ctx context.Context, c client) (many, error) {
		pages := elbv2.NewDescribeTargetGroupsPaginator(c.ELBv2, &elbv2.DescribeTargetGroupsInput{PageSize: sdk.Int32(400)})
		found, err := aws.Collect(ctx, pages, func(p *elbv2.DescribeTargetGroupsOutput) []types.TargetGroup { return p.TargetGroups },
			func(g types.TargetGroup) one {
				r := &resource.Resource{ID: id(g.TargetGroupArn), Name: sdk.ToString(g.TargetGroupName), VPC: id(g.VpcId)}
				r.Link(resource.HeldBy, ids(g.LoadBalancerArns)...)
				return r
			})
		return found, cmp.Or(err, readELBv2Tags(ctx, c, found))
	},
	AlsoInspect: usedBySuspects,
	Inspect: aws.OneByOne(balancerGone, func(ctx context.Context, c client, r one) error {
		out, err := c.ELBv2.DescribeTargetHealth(ctx, &elbv2.DescribeTargetHealthInput{TargetGroupArn: idOf(r)})
		if err != nil {
			return err
		}
		for _, d := range out.TargetHealthDescriptions {
			if d.Target != nil {
				r.Targets = append(r.Targets, targetOf(sdk.ToString(d.Target.Id), d.TargetHealth))
			}
		}
		return nil
	}),
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.ELBv2.DeleteTargetGroup(ctx, &elbv2.DeleteTargetGroupInput{TargetGroupArn: idOf(r)}))
	},
	Gone: balancerGone, Busy: []string{"ResourceInUse"}, Tagger: elbv2Tagger,
})

func targetOf(name string, health *types.TargetHealth) resource.Target {
	// A target whose health is not checked, as a function's seldom is, may well be serving.
	live := health != nil && (health.State == types.TargetHealthStateEnumHealthy || health.State == types.TargetHealthStateEnumUnavailable)
	if ip, err := netip.ParseAddr(name); err == nil {
		return resource.Target{Address: ip, Live: live}
	}
	// Every machine is listed, so one that is not has gone, whatever its last health check said.
	return resource.Target{ID: resource.ID(name), Live: strings.Contains(name, ":lambda:") || live && !strings.HasPrefix(name, "i-")}
}
