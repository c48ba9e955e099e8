package kinds

import (
	"context"
	"fmt"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var peering = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "peering", Label: "VPC peering", Class: resource.Uplink, Slow: true},
	Attribution: byNetwork + ". Any other is a tenant",
	WaitsFor:    "The deletion of all that runs in its VPC to be accepted",
	Reads:       []string{"ec2:DescribeVpcPeeringConnections"},
	Deletes:     []string{"ec2:DeleteVpcPeeringConnection"},
	StackTypes:  []string{"AWS::EC2::VPCPeeringConnection"}, ARNTypes: []string{"ec2:vpc-peering-connection"},
	List: unfiltered(listPeerings), Keeps: inVPC,
	Poll: filteredBy("vpc-peering-connection-id", listPeerings),
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EC2.DeleteVpcPeeringConnection(ctx, &ec2.DeleteVpcPeeringConnectionInput{VpcPeeringConnectionId: idOf(r)}))
	},
	Gone: []string{"InvalidVpcPeeringConnectionID.NotFound", "InvalidStateTransition:delet"}, Tagger: ec2Tagger,
})

func listPeerings(ctx context.Context, c client, filters ...types.Filter) (many, error) {
	pages := ec2.NewDescribeVpcPeeringConnectionsPaginator(c.EC2, &ec2.DescribeVpcPeeringConnectionsInput{Filters: filters, MaxResults: fullPage})
	return aws.Collect(ctx, pages, func(p *ec2.DescribeVpcPeeringConnectionsOutput) []types.VpcPeeringConnection {
		return p.VpcPeeringConnections
	},
		func(p types.VpcPeeringConnection) one {
			r := inEC2(p.VpcPeeringConnectionId, nil, p.Tags)
			var ends []string
			for _, end := range []*types.VpcPeeringConnectionVpcInfo{p.RequesterVpcInfo, p.AccepterVpcInfo} {
				if end == nil {
					continue
				}
				r.Link(resource.Holds, id(end.VpcId))
				description := sdk.ToString(end.VpcId)
				if region := sdk.ToString(end.Region); c.IsForeign(ctx, end.OwnerId) || region != "" && region != c.Region {
					description += fmt.Sprintf(" (account %s, %s)", sdk.ToString(end.OwnerId), region)
				} else if r.VPC == "" {
					r.VPC = id(end.VpcId)
				}
				ends = append(ends, description)
			}
			r.Note = "between " + strings.Join(ends, " and ")
			if p.Status == nil {
				return r
			}
			return inState(r, p.Status.Code)
		})
}
