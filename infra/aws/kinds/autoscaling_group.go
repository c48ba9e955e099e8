package kinds

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var scalingGroup = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "scaling-group", Label: "Auto Scaling group", Class: resource.ScalingGroup, Slow: true},
	Attribution: byTag,
	WaitsFor:    "Its node group",
	Reads:       []string{"autoscaling:DescribeAutoScalingGroups", "ec2:DescribeLaunchTemplateVersions"},
	Deletes:     []string{"autoscaling:DeleteAutoScalingGroup"},
	StackTypes:  []string{"AWS::AutoScaling::AutoScalingGroup"}, ARNTypes: []string{"autoscaling:autoScalingGroup"},
	List:  func(ctx context.Context, c client) (many, error) { return listScalingGroups(ctx, c) },
	Depth: resource.Pulse, Keeps: resource.Everything,
	AlsoInspect: pinsTemplate, Inspect: readPinnedTemplates, DetailsKeep: launchedWith,
	Poll: func(ctx context.Context, c client, rs many) (there many, _ error) {
		for chunk := range slices.Chunk(rs, 50) {
			found, err := listScalingGroups(ctx, c, aws.Map(chunk, func(r one) string { return r.Name })...)
			if err != nil {
				return nil, err
			}
			there = append(there, slices.DeleteFunc(found, func(now one) bool {
				return !slices.ContainsFunc(chunk, func(r one) bool { return r.Identity == now.Identity })
			})...)
		}
		return there, nil
	},
	Identify: func(ctx context.Context, c client, r one) (string, error) {
		found, err := listScalingGroups(ctx, c, r.Name)
		return identityOf(found, r), err
	},
	Delete: func(ctx context.Context, c client, r one) error {
		// Force means "with its members", which still get a normal shutdown.
		return errorOf(c.AutoScaling.DeleteAutoScalingGroup(ctx, &autoscaling.DeleteAutoScalingGroupInput{AutoScalingGroupName: &r.Name, ForceDelete: sdk.Bool(true)}))
	},
	Gone: []string{"ValidationError:not found"}, Busy: []string{"ResourceInUse", "ScalingActivityInProgress", "ResourceContention"},
	Tagger: singly([]string{"autoscaling:CreateOrUpdateTags", "autoscaling:DeleteTags"}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.AutoScaling.CreateOrUpdateTags(ctx, &autoscaling.CreateOrUpdateTagsInput{Tags: scalingTags(r, tags)}))
	}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.AutoScaling.DeleteTags(ctx, &autoscaling.DeleteTagsInput{Tags: scalingTags(r, tags)}))
	}),
})

func scalingTags(r one, tags resource.Tags) []types.Tag {
	return aws.Map(tags, func(t resource.Tag) types.Tag {
		return types.Tag{ResourceId: &r.Name, ResourceType: new("auto-scaling-group"), Key: &t.Key, Value: &t.Value, PropagateAtLaunch: new(false)}
	})
}

func listScalingGroups(ctx context.Context, c client, names ...string) (many, error) {
	pages := autoscaling.NewDescribeAutoScalingGroupsPaginator(c.AutoScaling, &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: names, MaxRecords: sdk.Int32(100)})
	return aws.Collect(ctx, pages, func(p *autoscaling.DescribeAutoScalingGroupsOutput) []types.AutoScalingGroup {
		return p.AutoScalingGroups
	},
		func(g types.AutoScalingGroup) one {
			r := named(c, "scaling-group", g.AutoScalingGroupName)
			bornAt(r, g.CreatedTime)
			r.Aliases = []resource.ID{id(g.AutoScalingGroupARN)}
			r.Tags = aws.TagsOf(g.Tags, func(t types.TagDescription) resource.Tag { return aws.Tag(t.Key, t.Value) })
			r.Members = aws.Map(g.Instances, func(i types.Instance) resource.ID { return id(i.InstanceId) })
			r.Parent, r.Bond = nodeGroupOf(c, r.Tags), resource.Member
			r.Link(resource.Outlasts, r.Parent)
			r.Link(resource.Holds, c.Named("launch-configuration", g.LaunchConfigurationName))
			r.Link(resource.Uses, append(ids(g.TargetGroupARNs), c.Named("placement-group", g.PlacementGroup))...)
			r.Link(resource.Uses, aws.Map(g.LoadBalancerNames, func(name string) resource.ID { return c.Named("classic-balancer", &name) })...)
			useSubnets(r, g.VPCZoneIdentifier)
			useScalingTemplates(c, r, g)
			if g.DeletionProtection != "" && g.DeletionProtection != types.DeletionProtectionNone {
				r.Lock = "deletion protection"
			}
			if strings.HasPrefix(sdk.ToString(g.Status), "Delete") {
				r.State = resource.Going
			}
			return r
		})
}

func useScalingTemplates(c client, r one, g types.AutoScalingGroup) {
	templates := []*types.LaunchTemplateSpecification{g.LaunchTemplate}
	if mixed := g.MixedInstancesPolicy; mixed != nil && mixed.LaunchTemplate != nil {
		templates = append(templates, mixed.LaunchTemplate.LaunchTemplateSpecification)
		for _, override := range mixed.LaunchTemplate.Overrides {
			templates = append(templates, override.LaunchTemplateSpecification)
		}
	}
	for _, t := range templates {
		if t != nil {
			useTemplate(c, r, t.LaunchTemplateId, t.LaunchTemplateName, t.Version)
		}
	}
}
