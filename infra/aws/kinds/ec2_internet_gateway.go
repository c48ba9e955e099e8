package kinds

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var internetGateway = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "internet-gateway", Label: "internet gateway", Class: resource.Gateway},
	Attribution: byVPC,
	WaitsFor:    "Every public address in its VPC",
	Reads:       []string{"ec2:DescribeInternetGateways"},
	Deletes:     []string{"ec2:DetachInternetGateway", "ec2:DeleteInternetGateway"},
	StackTypes:  []string{"AWS::EC2::InternetGateway"}, ARNTypes: []string{"ec2:internet-gateway"},
	Keeps: resource.VPC,
	List: func(ctx context.Context, c client) (many, error) {
		pages := ec2.NewDescribeInternetGatewaysPaginator(c.EC2, &ec2.DescribeInternetGatewaysInput{MaxResults: fullPage})
		return aws.Collect(ctx, pages, func(p *ec2.DescribeInternetGatewaysOutput) []types.InternetGateway { return p.InternetGateways },
			func(g types.InternetGateway) one {
				r := inEC2(g.InternetGatewayId, attachedVPC(g.Attachments), g.Tags)
				r.Public = true
				return ownedBy(ctx, c, r, g.OwnerId)
			})
	},
	Delete: func(ctx context.Context, c client, r one) error {
		if r.VPC != "" {
			_, err := c.EC2.DetachInternetGateway(ctx, &ec2.DetachInternetGatewayInput{InternetGatewayId: idOf(r), VpcId: new(string(r.VPC))})
			if err := aws.Ignore(err, "Gateway.NotAttached", "InvalidVpcID.NotFound"); err != nil {
				return err
			}
		}
		return errorOf(c.EC2.DeleteInternetGateway(ctx, &ec2.DeleteInternetGatewayInput{InternetGatewayId: idOf(r)}))
	},
	Gone: []string{"InvalidInternetGatewayID.NotFound"}, Tagger: ec2Tagger,
})

func attachedVPC(attachments []types.InternetGatewayAttachment) *string {
	for _, a := range attachments {
		if a.State != types.AttachmentStatusDetached {
			return a.VpcId
		}
	}
	return nil
}
