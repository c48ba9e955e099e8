package kinds

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var dhcpOptions = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "dhcp-options", Label: "DHCP option set", Class: resource.Routing},
	Attribution: byNetwork,
	WaitsFor:    "Every VPC that uses it",
	Reads:       []string{"ec2:DescribeDhcpOptions"},
	Deletes:     []string{"ec2:DeleteDhcpOptions"},
	StackTypes:  []string{"AWS::EC2::DHCPOptions"}, ARNTypes: []string{"ec2:dhcp-options"},
	List: func(ctx context.Context, c client) (many, error) {
		pages := ec2.NewDescribeDhcpOptionsPaginator(c.EC2, &ec2.DescribeDhcpOptionsInput{MaxResults: fullPage})
		return aws.Collect(ctx, pages, func(p *ec2.DescribeDhcpOptionsOutput) []types.DhcpOptions { return p.DhcpOptions }, func(o types.DhcpOptions) one {
			return ownedBy(ctx, c, inEC2(o.DhcpOptionsId, nil, o.Tags), o.OwnerId)
		})
	},
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EC2.DeleteDhcpOptions(ctx, &ec2.DeleteDhcpOptionsInput{DhcpOptionsId: idOf(r)}))
	},
	Gone: []string{"InvalidDhcpOptionID.NotFound", "InvalidDhcpOptionsID.NotFound"}, Tagger: ec2Tagger,
})
