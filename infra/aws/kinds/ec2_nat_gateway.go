package kinds

import (
	"cmp"
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var natGateway = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "nat-gateway", Label: "NAT gateway", Class: resource.NAT, Slow: true},
	Attribution: byNetwork,
	WaitsFor:    "The deletion of all that runs in its VPC to be accepted",
	Reads:       []string{"ec2:DescribeNatGateways"},
	Deletes:     []string{"ec2:DeleteNatGateway"},
	StackTypes:  []string{"AWS::EC2::NatGateway"}, ARNTypes: []string{"ec2:natgateway"},
	List: unfiltered(listNATGateways), Keeps: inVPC,
	Poll: filteredBy("nat-gateway-id", listNATGateways),
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EC2.DeleteNatGateway(ctx, &ec2.DeleteNatGatewayInput{NatGatewayId: idOf(r)}))
	},
	Gone: []string{"NatGatewayNotFound", "InvalidNatGatewayID.NotFound"}, Tagger: ec2Tagger,
})

func listNATGateways(ctx context.Context, c client, filters ...types.Filter) (many, error) {
	pages := ec2.NewDescribeNatGatewaysPaginator(c.EC2, &ec2.DescribeNatGatewaysInput{Filter: filters, MaxResults: fullPage})
	return aws.Collect(ctx, pages, func(p *ec2.DescribeNatGatewaysOutput) []types.NatGateway { return p.NatGateways }, func(n types.NatGateway) one {
		r := &resource.Resource{
			ID: id(n.NatGatewayId), VPC: id(n.VpcId), Tags: aws.FromEC2(n.Tags), Created: sdk.ToTime(n.CreateTime),
			Usage: resource.Usage{Units: 1}, Public: n.ConnectivityType != types.ConnectivityTypePrivate,
		}
		r.Link(resource.Holds, cmp.Or(id(n.SubnetId), r.VPC), id(n.RouteTableId)) // A regional one has no subnet.
		for _, held := range n.NatGatewayAddresses {
			r.Link(resource.Holds, id(held.AllocationId))
		}
		return inState(r, n.State)
	})
}
