package kinds

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var vpc = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "vpc", Label: "VPC", Class: resource.VPC},
	Attribution: byNetwork + ". Never the default VPC",
	WaitsFor:    "All that is in it or attached to it",
	Reads:       []string{"ec2:DescribeVpcs"},
	Deletes:     []string{"ec2:DeleteVpc"},
	StackTypes:  []string{"AWS::EC2::VPC"}, ARNTypes: []string{"ec2:vpc"},
	Keeps: resource.Network,
	List: func(ctx context.Context, c client) (many, error) {
		pages := ec2.NewDescribeVpcsPaginator(c.EC2, &ec2.DescribeVpcsInput{MaxResults: fullPage})
		return aws.Collect(ctx, pages, func(p *ec2.DescribeVpcsOutput) []types.Vpc { return p.Vpcs }, func(v types.Vpc) one {
			r := inEC2(v.VpcId, nil, v.Tags)
			r.Default = sdk.ToBool(v.IsDefault)
			r.Link(resource.Holds, id(v.DhcpOptionsId))
			return ownedBy(ctx, c, r, v.OwnerId)
		})
	},
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EC2.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: idOf(r)}))
	},
	Gone: []string{"InvalidVpcID.NotFound"}, Tagger: ec2Tagger,
})
