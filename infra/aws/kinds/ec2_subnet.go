package kinds

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var subnet = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "subnet", Label: "subnet", Class: resource.Subnet},
	Attribution: byVPC + ", in a sweep by name",
	WaitsFor:    "Every interface in it",
	Reads:       []string{"ec2:DescribeSubnets"},
	Deletes:     []string{"ec2:DeleteSubnet"},
	StackTypes:  []string{"AWS::EC2::Subnet"}, ARNTypes: []string{"ec2:subnet"},
	Keeps: resource.Network,
	List: func(ctx context.Context, c client) (many, error) {
		pages := ec2.NewDescribeSubnetsPaginator(c.EC2, &ec2.DescribeSubnetsInput{MaxResults: fullPage})
		return aws.Collect(ctx, pages, func(p *ec2.DescribeSubnetsOutput) []types.Subnet { return p.Subnets }, func(s types.Subnet) one {
			return ownedBy(ctx, c, inEC2(s.SubnetId, s.VpcId, s.Tags), s.OwnerId)
		})
	},
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EC2.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: idOf(r)}))
	},
	Gone: []string{"InvalidSubnetID.NotFound"}, Tagger: ec2Tagger,
})
