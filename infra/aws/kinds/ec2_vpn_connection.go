package kinds

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var vpnConnection = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "vpn-connection", Label: "VPN connection", Class: resource.Uplink, Slow: true},
	Attribution: byNetwork + ". Any other keeps its gateway",
	Reads:       []string{"ec2:DescribeVpnConnections"},
	Deletes:     []string{"ec2:DeleteVpnConnection"},
	StackTypes:  []string{"AWS::EC2::VPNConnection"}, ARNTypes: []string{"ec2:vpn-connection"},
	List: unfiltered(listVPNConnections), Keeps: resource.Uplink,
	Poll: filteredBy("vpn-connection-id", listVPNConnections),
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EC2.DeleteVpnConnection(ctx, &ec2.DeleteVpnConnectionInput{VpnConnectionId: idOf(r)}))
	},
	Gone: []string{"InvalidVpnConnectionID.NotFound"}, Busy: []string{"IncorrectState"}, Tagger: ec2Tagger,
})

func listVPNConnections(ctx context.Context, c client, filters ...types.Filter) (many, error) {
	out, err := c.EC2.DescribeVpnConnections(ctx, &ec2.DescribeVpnConnectionsInput{Filters: filters})
	if err != nil {
		return nil, err
	}
	return aws.Convert(out.VpnConnections, func(v types.VpnConnection) one {
		r := inEC2(v.VpnConnectionId, nil, v.Tags)
		r.Note = "to the customer gateway " + sdk.ToString(v.CustomerGatewayId)
		r.Link(resource.Holds, id(v.VpnGatewayId))
		r.Link(resource.NeededBy, id(v.VpnGatewayId))
		return inState(r, v.State)
	}), nil
}
