package kinds

import (
	"context"
	"maps"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// The listing of groups folds all the rules for a port into one permission, and revoking that would strip
// other people's. So rules are read, and revoked, one by one by ID.
var securityGroupRule = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "security-group-rule", Label: "security group rule", Class: resource.Rule},
	Attribution: "It names a group that is being deleted",
	WaitsFor:    "The deletion of that group's members to be accepted",
	Reads:       []string{"ec2:DescribeSecurityGroupRules"},
	Deletes:     []string{"ec2:RevokeSecurityGroupIngress", "ec2:RevokeSecurityGroupEgress"},
	ARNTypes:    []string{"ec2:security-group-rule"},
	DeleteMany: func(ctx context.Context, c client, rs many) error {
		group := sdk.String(string(rs[0].Parent))
		if strings.HasPrefix(rs[0].Scope, "egress") {
			out, err := c.EC2.RevokeSecurityGroupEgress(ctx, &ec2.RevokeSecurityGroupEgressInput{GroupId: group, SecurityGroupRuleIds: aws.IDs(rs)})
			return revoked(err, err == nil && len(out.UnknownIpPermissions) > 0)
		}
		out, err := c.EC2.RevokeSecurityGroupIngress(ctx, &ec2.RevokeSecurityGroupIngressInput{GroupId: group, SecurityGroupRuleIds: aws.IDs(rs)})
		return revoked(err, err == nil && len(out.UnknownIpPermissions) > 0)
	},
	Batch: 100, Gone: []string{"InvalidSecurityGroupRuleId.NotFound", "InvalidPermission.NotFound", "InvalidGroup.NotFound"},
})

// revoked allows for a default VPC, where a rule that does not match is listed in a successful reply.
func revoked(err error, unmatched bool) error {
	if unmatched {
		return aws.Answered(new("InvalidPermission.NotFound"), nil)
	}
	return err
}

// findRulesNaming reads the rules of just those groups that are known to name one of these.
func findRulesNaming(ctx context.Context, c client, groups many, _ *resource.Suspects) (many, error) {
	wanted, holders := map[resource.ID]bool{}, map[string]bool{}
	for _, group := range groups {
		wanted[group.ID] = true
		for _, lead := range group.Leads {
			holders[lead.ID] = true
		}
	}
	var rules many
	for chunk := range slices.Chunk(slices.Sorted(maps.Keys(holders)), 200) {
		pages := ec2.NewDescribeSecurityGroupRulesPaginator(c.EC2, &ec2.DescribeSecurityGroupRulesInput{Filters: []types.Filter{aws.Filter("group-id", chunk...)}, MaxResults: fullPage})
		found, err := aws.Collect(ctx, pages, func(p *ec2.DescribeSecurityGroupRulesOutput) []types.SecurityGroupRule { return p.SecurityGroupRules },
			func(rule types.SecurityGroupRule) one {
				if other := rule.ReferencedGroupInfo; other == nil || !wanted[id(other.GroupId)] || id(other.GroupId) == id(rule.GroupId) {
					return nil
				}
				direction := "ingress"
				if sdk.ToBool(rule.IsEgress) {
					direction = "egress"
				}
				r := &resource.Resource{ID: id(rule.SecurityGroupRuleId), Kind: &securityGroupRule.Kind, Parent: id(rule.GroupId), Tags: aws.FromEC2(rule.Tags)}
				r.Scope = direction + " of " + string(r.Parent)
				r.Note = r.Scope
				r.Link(resource.Holds, id(rule.ReferencedGroupInfo.GroupId))
				return r
			})
		if err != nil {
			for _, group := range groups {
				group.Unread = len(group.Leads) > 0
			}
			return nil, err
		}
		rules = append(rules, found...)
	}
	return rules, nil
}
