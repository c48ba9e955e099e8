package kinds

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var networkACL = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "network-acl", Label: "network ACL", Class: resource.Routing},
	Attribution: byVPC,
	WaitsFor:    "Its subnets",
	Reads:       []string{"ec2:DescribeNetworkAcls"},
	Deletes:     []string{"ec2:DeleteNetworkAcl"},
	StackTypes:  []string{"AWS::EC2::NetworkAcl"}, ARNTypes: []string{"ec2:network-acl"},
	Keeps: resource.VPC,
	List: func(ctx context.Context, c client) (many, error) {
		pages := ec2.NewDescribeNetworkAclsPaginator(c.EC2, &ec2.DescribeNetworkAclsInput{MaxResults: fullPage})
		return aws.Collect(ctx, pages, func(p *ec2.DescribeNetworkAclsOutput) []types.NetworkAcl { return p.NetworkAcls }, func(acl types.NetworkAcl) one {
			r := inEC2(acl.NetworkAclId, acl.VpcId, acl.Tags)
			if sdk.ToBool(acl.IsDefault) {
				r.Parent, r.Bond = r.VPC, resource.Vanishes
			}
			for _, a := range acl.Associations {
				r.Link(resource.Outlasts, id(a.SubnetId))
			}
			return ownedBy(ctx, c, r, acl.OwnerId)
		})
	},
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EC2.DeleteNetworkAcl(ctx, &ec2.DeleteNetworkAclInput{NetworkAclId: idOf(r)}))
	},
	Gone: []string{"InvalidNetworkAclID.NotFound"}, Tagger: ec2Tagger,
})
