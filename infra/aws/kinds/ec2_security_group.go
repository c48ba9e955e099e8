package kinds

import (
	"context"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var securityGroup = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "security-group", Label: "security group", Class: resource.Group},
	Attribution: byTag + "; or unclaimed in a VPC that the cluster owns, in a sweep by name",
	WaitsFor:    "Its interfaces, and the rules that name it",
	Reads:       []string{"ec2:DescribeSecurityGroups"},
	Deletes:     []string{"ec2:DeleteSecurityGroup"},
	StackTypes:  []string{"AWS::EC2::SecurityGroup"}, ARNTypes: []string{"ec2:security-group"},
	List: listSecurityGroups, Depth: resource.Witness, Keeps: resource.Everything,
	Inspect: findRulesNaming,
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EC2.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: idOf(r)}))
	},
	Gone: []string{"InvalidGroup.NotFound", "InvalidSecurityGroupID.NotFound"}, Busy: []string{"InvalidGroup.InUse"}, Tagger: ec2Tagger,
})

func listSecurityGroups(ctx context.Context, c client) (many, error) {
	namedBy := map[resource.ID][]resource.Lead{}
	pages := ec2.NewDescribeSecurityGroupsPaginator(c.EC2, &ec2.DescribeSecurityGroupsInput{MaxResults: fullPage})
	found, err := aws.Collect(ctx, pages, func(p *ec2.DescribeSecurityGroupsOutput) []types.SecurityGroup { return p.SecurityGroups },
		func(g types.SecurityGroup) one {
			r := inEC2(g.GroupId, g.VpcId, g.Tags)
			if r.Name = sdk.ToString(g.GroupName); r.Name == "default" {
				r.Parent, r.Bond = r.VPC, resource.Vanishes
			}
			for _, permission := range slices.Concat(g.IpPermissions, g.IpPermissionsEgress) {
				for _, pair := range permission.UserIdGroupPairs {
					if other := id(pair.GroupId); other != r.ID {
						namedBy[other] = append(namedBy[other], resource.Lead{ID: string(r.ID)})
					}
				}
			}
			return ownedBy(ctx, c, r, g.OwnerId)
		})
	for _, r := range found {
		r.Leads = slices.Compact(namedBy[r.ID])
	}
	return found, err
}
