package kinds

import (
	"context"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var endpointService = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "endpoint-service", Label: "endpoint service", Class: resource.Fixture, Slow: true},
	Attribution: byTag + ", or unclaimed on the cluster's balancer. A connection from an endpoint that stays keeps both",
	WaitsFor:    "The endpoints connected to it",
	Reads:       []string{"ec2:DescribeVpcEndpointServiceConfigurations", "ec2:DescribeVpcEndpointConnections"},
	Deletes:     []string{"ec2:DeleteVpcEndpointServiceConfigurations"},
	StackTypes:  []string{"AWS::EC2::VPCEndpointService"}, ARNTypes: []string{"ec2:vpc-endpoint-service"},
	List: unfiltered(listEndpointServices),
	Poll: filteredBy("service-id", listEndpointServices),
	Inspect: aws.OneByOne(nil, func(ctx context.Context, c client, r one) error {
		pages := ec2.NewDescribeVpcEndpointConnectionsPaginator(c.EC2, &ec2.DescribeVpcEndpointConnectionsInput{Filters: []types.Filter{aws.Filter("service-id", string(r.ID))}})
		return aws.EachPage(ctx, pages, func(p *ec2.DescribeVpcEndpointConnectionsOutput) {
			for _, connection := range p.VpcEndpointConnections {
				if inState(&resource.Resource{}, connection.VpcEndpointState) != nil {
					r.Link(resource.HeldBy, id(connection.VpcEndpointId))
				}
			}
		})
	}),
	Delete: func(ctx context.Context, c client, r one) error {
		out, err := c.EC2.DeleteVpcEndpointServiceConfigurations(ctx, &ec2.DeleteVpcEndpointServiceConfigurationsInput{ServiceIds: aws.IDs(many{r})})
		if err != nil {
			return err
		}
		return firstUnsuccessful(out.Unsuccessful)
	},
	Gone: []string{"InvalidVpcEndpointService.NotFound", "InvalidVpcEndpointServiceId.NotFound"},
	Busy: []string{"ExistingVpcEndpointConnections"}, Tagger: ec2Tagger,
})

func listEndpointServices(ctx context.Context, c client, filters ...types.Filter) (many, error) {
	pages := ec2.NewDescribeVpcEndpointServiceConfigurationsPaginator(c.EC2, &ec2.DescribeVpcEndpointServiceConfigurationsInput{Filters: filters, MaxResults: fullPage})
	return aws.Collect(ctx, pages, func(p *ec2.DescribeVpcEndpointServiceConfigurationsOutput) []types.ServiceConfiguration {
		return p.ServiceConfigurations
	},
		func(s types.ServiceConfiguration) one {
			r := inEC2(s.ServiceId, nil, s.Tags)
			r.Note = sdk.ToString(s.ServiceName)
			balancers := ids(slices.Concat(s.NetworkLoadBalancerArns, s.GatewayLoadBalancerArns))
			r.Link(resource.Holds, balancers...)
			r.Link(resource.NeededBy, balancers...)
			if len(balancers) > 0 {
				r.Parent, r.Bond = balancers[0], resource.Member
			}
			return inState(r, s.ServiceState)
		})
}
