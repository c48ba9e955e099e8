package kinds

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var vpnGateway = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "vpn-gateway", Label: "VPN gateway", Class: resource.Uplink, Slow: true},
	Attribution: byNetwork + ". Any other is a tenant",
	WaitsFor:    "Its connections",
	Reads:       []string{"ec2:DescribeVpnGateways"},
	Deletes:     []string{"ec2:DetachVpnGateway", "ec2:DeleteVpnGateway"},
	StackTypes:  []string{"AWS::EC2::VPNGateway"}, ARNTypes: []string{"ec2:vpn-gateway"},
	List: unfiltered(listVPNGateways), Keeps: inVPC,
	Poll: filteredBy("vpn-gateway-id", listVPNGateways),
	// The first call detaches it. The wait that follows calls again once it is detached.
	Delete: func(ctx context.Context, c client, r one) error {
		now, err := listVPNGateways(ctx, c, aws.Filter("vpn-gateway-id", string(r.ID)))
		switch {
		case err != nil || len(now) == 0:
			return err
		case now[0].State == resource.Detached:
			return errorOf(c.EC2.DeleteVpnGateway(ctx, &ec2.DeleteVpnGatewayInput{VpnGatewayId: idOf(r)}))
		case now[0].VPC != r.VPC:
			return resource.ErrReplaced
		}
		_, err = c.EC2.DetachVpnGateway(ctx, &ec2.DetachVpnGatewayInput{VpnGatewayId: idOf(r), VpcId: new(string(r.VPC))})
		return aws.Ignore(err, "InvalidVpnGatewayAttachment.NotFound")
	},
	Gone: []string{"InvalidVpnGatewayID.NotFound"}, Busy: []string{"IncorrectState"}, Tagger: ec2Tagger,
})

func listVPNGateways(ctx context.Context, c client, filters ...types.Filter) (many, error) {
	out, err := c.EC2.DescribeVpnGateways(ctx, &ec2.DescribeVpnGatewaysInput{Filters: filters})
	if err != nil {
		return nil, err
	}
	return aws.Convert(out.VpnGateways, func(g types.VpnGateway) one {
		i := slices.IndexFunc(g.VpcAttachments, func(a types.VpcAttachment) bool { return a.State != types.AttachmentStatusDetached })
		if i >= 0 {
			return inState(inEC2(g.VpnGatewayId, g.VpcAttachments[i].VpcId, g.Tags), g.State)
		}
		r := inEC2(g.VpnGatewayId, nil, g.Tags)
		r.State = resource.Detached
		return inState(r, g.State)
	}), nil
}
