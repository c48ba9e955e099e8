package kinds

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var spotFleet = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "spot-fleet", Label: "Spot fleet", Class: resource.Launcher},
	Attribution: byTag,
	Reads:       []string{"ec2:DescribeSpotFleetRequests", "ec2:DescribeLaunchTemplateVersions"},
	Deletes:     []string{"ec2:CancelSpotFleetRequests"},
	StackTypes:  []string{"AWS::EC2::SpotFleet"}, ARNTypes: []string{"ec2:spot-fleet-request"},
	Depth: resource.Witness, Keeps: resource.Machine | launchedWith,
	AlsoInspect: pinsTemplate, Inspect: readPinnedTemplates, DetailsKeep: launchedWith,
	List: func(ctx context.Context, c client) (many, error) {
		pages := ec2.NewDescribeSpotFleetRequestsPaginator(c.EC2, &ec2.DescribeSpotFleetRequestsInput{MaxResults: fullPage})
		return aws.Collect(ctx, pages, func(p *ec2.DescribeSpotFleetRequestsOutput) []types.SpotFleetRequestConfig {
			return p.SpotFleetRequestConfigs
		}, func(f types.SpotFleetRequestConfig) one { return spotFleetOf(c, f) })
	},
	Delete: func(ctx context.Context, c client, r one) error {
		// Its machines are terminated by steps of their own, under the rules for machines.
		out, err := c.EC2.CancelSpotFleetRequests(ctx, &ec2.CancelSpotFleetRequestsInput{SpotFleetRequestIds: aws.IDs(many{r}), TerminateInstances: sdk.Bool(false)})
		if err == nil && len(out.UnsuccessfulFleetRequests) > 0 && out.UnsuccessfulFleetRequests[0].Error != nil {
			failure := out.UnsuccessfulFleetRequests[0].Error
			return aws.Answered(new(string(failure.Code)), failure.Message)
		}
		return err
	},
	Gone: []string{"fleetRequestIdDoesNotExist", "fleetRequestNotInCancellableState"}, Tagger: ec2Tagger,
})

func spotFleetOf(c client, f types.SpotFleetRequestConfig) one {
	request := f.SpotFleetRequestConfig
	if !launches(f.SpotFleetRequestState) || request == nil {
		return nil
	}
	r := inEC2(f.SpotFleetRequestId, nil, f.Tags)
	r.Created = sdk.ToTime(f.CreateTime)
	for _, config := range request.LaunchTemplateConfigs {
		useFleetTemplate(c, r, config.LaunchTemplateSpecification)
		for _, override := range config.Overrides {
			useSubnets(r, override.SubnetId)
		}
	}
	for _, launch := range request.LaunchSpecifications {
		useSpotLaunch(c, r, types.LaunchSpecification{
			SecurityGroups: launch.SecurityGroups, SubnetId: launch.SubnetId, KeyName: launch.KeyName,
			NetworkInterfaces: launch.NetworkInterfaces, IamInstanceProfile: launch.IamInstanceProfile, Placement: launch.Placement,
		})
	}
	if fronts := request.LoadBalancersConfig; fronts != nil && fronts.TargetGroupsConfig != nil {
		r.Link(resource.Uses, aws.Map(fronts.TargetGroupsConfig.TargetGroups, func(g types.TargetGroup) resource.ID { return id(g.Arn) })...)
	}
	if fronts := request.LoadBalancersConfig; fronts != nil && fronts.ClassicLoadBalancersConfig != nil {
		r.Link(resource.Uses, aws.Map(fronts.ClassicLoadBalancersConfig.ClassicLoadBalancers,
			func(b types.ClassicLoadBalancer) resource.ID { return c.Named("classic-balancer", b.Name) })...)
	}
	return r
}
