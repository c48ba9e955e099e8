package kinds

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var egressGateway = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "egress-only-gateway", Label: "egress-only gateway", Class: resource.Gateway},
	Attribution: byVPC,
	WaitsFor:    "The deletion of all that runs in its VPC to be accepted",
	Reads:       []string{"ec2:DescribeEgressOnlyInternetGateways"},
	Deletes:     []string{"ec2:DeleteEgressOnlyInternetGateway"},
	StackTypes:  []string{"AWS::EC2::EgressOnlyInternetGateway"}, ARNTypes: []string{"ec2:egress-only-internet-gateway"},
	Keeps: resource.VPC,
	List: func(ctx context.Context, c client) (many, error) {
		pages := ec2.NewDescribeEgressOnlyInternetGatewaysPaginator(c.EC2, &ec2.DescribeEgressOnlyInternetGatewaysInput{MaxResults: sdk.Int32(255)})
		return aws.Collect(ctx, pages, func(p *ec2.DescribeEgressOnlyInternetGatewaysOutput) []types.EgressOnlyInternetGateway {
			return p.EgressOnlyInternetGateways
		}, func(g types.EgressOnlyInternetGateway) one {
			return inEC2(g.EgressOnlyInternetGatewayId, attachedVPC(g.Attachments), g.Tags)
		})
	},
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EC2.DeleteEgressOnlyInternetGateway(ctx, &ec2.DeleteEgressOnlyInternetGatewayInput{EgressOnlyInternetGatewayId: idOf(r)}))
	},
	Gone: []string{"InvalidGatewayID.NotFound", "InvalidEgressOnlyInternetGatewayId.NotFound"}, Tagger: ec2Tagger,
})
