package kinds

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var spotRequest = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "spot-request", Label: "Spot request", Class: resource.Launcher},
	Attribution: byTag + ". Only one that is open or persistent",
	Reads:       []string{"ec2:DescribeSpotInstanceRequests"},
	Deletes:     []string{"ec2:CancelSpotInstanceRequests"},
	ARNTypes:    []string{"ec2:spot-instances-request"},
	Depth:       resource.Witness, Keeps: resource.Machine | launchedWith,
	List: func(ctx context.Context, c client) (many, error) {
		pages := ec2.NewDescribeSpotInstanceRequestsPaginator(c.EC2, &ec2.DescribeSpotInstanceRequestsInput{MaxResults: fullPage})
		return aws.Collect(ctx, pages, func(p *ec2.DescribeSpotInstanceRequestsOutput) []types.SpotInstanceRequest {
			return p.SpotInstanceRequests
		},
			func(s types.SpotInstanceRequest) one {
				standing := s.State == types.SpotInstanceStateActive || s.State == types.SpotInstanceStateDisabled
				if s.State != types.SpotInstanceStateOpen && (!standing || s.Type != types.SpotInstanceTypePersistent) {
					return nil
				}
				r := inEC2(s.SpotInstanceRequestId, nil, s.Tags)
				r.Created, r.Members = sdk.ToTime(s.CreateTime), []resource.ID{id(s.InstanceId)}
				if s.LaunchSpecification != nil {
					useSpotLaunch(c, r, *s.LaunchSpecification)
				}
				return r
			})
	},
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EC2.CancelSpotInstanceRequests(ctx, &ec2.CancelSpotInstanceRequestsInput{SpotInstanceRequestIds: aws.IDs(many{r})}))
	},
	Gone: []string{"InvalidSpotInstanceRequestID.NotFound"}, Tagger: ec2Tagger,
})

// useSpotLaunch links a request or fleet to all that its next machine would be launched with.
func useSpotLaunch(c client, r one, launch types.LaunchSpecification) {
	r.Link(resource.Uses, append(groupIDs(launch.SecurityGroups), c.Named("key-pair", launch.KeyName))...)
	useSubnets(r, launch.SubnetId)
	for _, eni := range launch.NetworkInterfaces {
		r.Link(resource.Uses, append(ids(eni.Groups), id(eni.NetworkInterfaceId))...)
		useSubnets(r, eni.SubnetId)
	}
	if profile := launch.IamInstanceProfile; profile != nil {
		r.Link(resource.Uses, id(profile.Arn), profileNamed(profile.Name))
	}
	if launch.Placement != nil {
		r.Link(resource.Uses, c.Named("placement-group", launch.Placement.GroupName))
	}
}
