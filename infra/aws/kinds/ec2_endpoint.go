package kinds

import (
	"context"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var endpoint = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "endpoint", Label: "VPC endpoint", Class: resource.Endpoint, Slow: true},
	Attribution: byVPC + ", in a sweep by name or if it is GuardDuty's",
	WaitsFor:    "The deletion of all that runs in its VPC to be accepted",
	Reads:       []string{"ec2:DescribeVpcEndpoints"},
	Deletes:     []string{"ec2:DeleteVpcEndpoints"},
	StackTypes:  []string{"AWS::EC2::VPCEndpoint"}, ARNTypes: []string{"ec2:vpc-endpoint"},
	List: unfiltered(listEndpoints), Keeps: inVPC,
	Poll: filteredBy("vpc-endpoint-id", listEndpoints),
	DeleteMany: func(ctx context.Context, c client, rs many) error {
		out, err := c.EC2.DeleteVpcEndpoints(ctx, &ec2.DeleteVpcEndpointsInput{VpcEndpointIds: aws.IDs(rs)})
		if err != nil {
			return err
		}
		return firstUnsuccessful(out.Unsuccessful)
	},
	Batch: 25, Gone: []string{"InvalidVpcEndpoint.NotFound", "InvalidVpcEndpointId.NotFound"}, Tagger: ec2Tagger,
})

func listEndpoints(ctx context.Context, c client, filters ...types.Filter) (many, error) {
	pages := ec2.NewDescribeVpcEndpointsPaginator(c.EC2, &ec2.DescribeVpcEndpointsInput{Filters: filters, MaxResults: fullPage})
	return aws.Collect(ctx, pages, func(p *ec2.DescribeVpcEndpointsOutput) []types.VpcEndpoint { return p.VpcEndpoints }, func(e types.VpcEndpoint) one {
		r := inEC2(e.VpcEndpointId, e.VpcId, e.Tags)
		r.Note, r.Created, r.Managed = sdk.ToString(e.ServiceName), sdk.ToTime(e.CreationTimestamp), sdk.ToBool(e.RequesterManaged)
		r.Usage, r.VPCWide = resource.Usage{Type: string(e.VpcEndpointType), Units: float64(len(e.SubnetIds))}, sdk.ToBool(e.PrivateDnsEnabled)
		r.Link(resource.Holds, ids(e.SubnetIds)...)
		r.Link(resource.Holds, aws.Map(e.Groups, func(g types.SecurityGroupIdentifier) resource.ID { return id(g.GroupId) })...)
		r.Link(resource.NeededBy, ids(e.RouteTableIds)...)
		// One that was rejected or has failed still has to be deleted.
		if state := strings.ToLower(string(e.State)); strings.HasPrefix(state, "delet") {
			return inState(r, state)
		}
		return ownedBy(ctx, c, r, e.OwnerId)
	})
}
