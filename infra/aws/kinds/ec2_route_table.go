package kinds

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var routeTable = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "route-table", Label: "route table", Class: resource.Routing},
	Attribution: byVPC,
	WaitsFor:    "Its subnets",
	Reads:       []string{"ec2:DescribeRouteTables"},
	Deletes:     []string{"ec2:DeleteRouteTable"},
	StackTypes:  []string{"AWS::EC2::RouteTable"}, ARNTypes: []string{"ec2:route-table"},
	Keeps: resource.Network,
	List: func(ctx context.Context, c client) (many, error) {
		pages := ec2.NewDescribeRouteTablesPaginator(c.EC2, &ec2.DescribeRouteTablesInput{MaxResults: sdk.Int32(100)})
		return aws.Collect(ctx, pages, func(p *ec2.DescribeRouteTablesOutput) []types.RouteTable { return p.RouteTables }, func(t types.RouteTable) one {
			r := inEC2(t.RouteTableId, t.VpcId, t.Tags)
			for _, a := range t.Associations {
				r.Link(resource.Outlasts, id(a.SubnetId), id(a.GatewayId))
				if sdk.ToBool(a.Main) {
					r.Parent, r.Bond, r.VPCWide = r.VPC, resource.Vanishes, true
				}
			}
			for _, route := range t.Routes {
				followRoute(r, route)
			}
			return ownedBy(ctx, c, r, t.OwnerId)
		})
	},
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EC2.DeleteRouteTable(ctx, &ec2.DeleteRouteTableInput{RouteTableId: idOf(r)}))
	},
	Gone: []string{"InvalidRouteTableID.NotFound"}, Tagger: ec2Tagger,
})

func followRoute(r one, route types.Route) {
	if route.State == types.RouteStateBlackhole || sdk.ToString(route.GatewayId) == "local" {
		return
	}
	r.Link(resource.Needs, id(route.GatewayId), id(route.NatGatewayId), id(route.EgressOnlyInternetGatewayId),
		id(route.VpcPeeringConnectionId), transitRoute(route.TransitGatewayId, r.VPC))
	// A default route to a machine makes it the way out. Any other is a node's route to its own pods.
	if sdk.ToString(route.DestinationCidrBlock) == "0.0.0.0/0" {
		r.Link(resource.Needs, id(route.InstanceId), id(route.NetworkInterfaceId))
	}
}
