package kinds

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var transitAttachment = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "transit-attachment", Label: "transit gateway attachment", Class: resource.Uplink, Slow: true},
	Attribution: byNetwork + ". Any other is a tenant",
	WaitsFor:    "The deletion of all that runs in its VPC to be accepted",
	Reads:       []string{"ec2:DescribeTransitGatewayVpcAttachments"},
	Deletes:     []string{"ec2:DeleteTransitGatewayVpcAttachment"},
	StackTypes:  []string{"AWS::EC2::TransitGatewayAttachment", "AWS::EC2::TransitGatewayVpcAttachment"},
	ARNTypes:    []string{"ec2:transit-gateway-attachment"},
	List:        unfiltered(listTransitAttachments), Keeps: inVPC,
	Poll: filteredBy("transit-gateway-attachment-id", listTransitAttachments),
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EC2.DeleteTransitGatewayVpcAttachment(ctx, &ec2.DeleteTransitGatewayVpcAttachmentInput{TransitGatewayAttachmentId: idOf(r)}))
	},
	Gone: []string{"InvalidTransitGatewayAttachmentID.NotFound"}, Busy: []string{"IncorrectState"}, Tagger: ec2Tagger,
})

func listTransitAttachments(ctx context.Context, c client, filters ...types.Filter) (many, error) {
	pages := ec2.NewDescribeTransitGatewayVpcAttachmentsPaginator(c.EC2, &ec2.DescribeTransitGatewayVpcAttachmentsInput{Filters: filters, MaxResults: fullPage})
	return aws.Collect(ctx, pages, func(p *ec2.DescribeTransitGatewayVpcAttachmentsOutput) []types.TransitGatewayVpcAttachment {
		return p.TransitGatewayVpcAttachments
	}, func(a types.TransitGatewayVpcAttachment) one {
		r := inEC2(a.TransitGatewayAttachmentId, a.VpcId, a.Tags)
		r.Note, r.Created = "to "+sdk.ToString(a.TransitGatewayId), sdk.ToTime(a.CreationTime)
		r.Aliases = []resource.ID{transitRoute(a.TransitGatewayId, r.VPC)}
		r.Link(resource.Holds, ids(a.SubnetIds)...)
		return inState(ownedBy(ctx, c, r, a.VpcOwnerId), a.State)
	})
}

// transitRoute is the alias by which a route, which names only the gateway, finds the attachment.
func transitRoute(gateway *string, from resource.ID) resource.ID {
	return resource.Named("transit-route", string(from), sdk.ToString(gateway))
}
