package kinds

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var managedPolicy = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "iam-policy", Label: "IAM policy", Class: resource.Identity, Global: true},
	Attribution: byTag + ". One that is attached to anything that stays, stays, and is reported only if it has the cluster's name in its own, or is on a role of the cluster's too",
	WaitsFor:    "The roles that it is attached to",
	Reads:       []string{"iam:ListPolicies", "iam:GetPolicy", "iam:ListEntitiesForPolicy", "iam:ListPolicyVersions"},
	Deletes:     []string{"iam:DeletePolicyVersion", "iam:DeletePolicy"},
	StackTypes:  []string{"AWS::IAM::ManagedPolicy"}, ARNTypes: []string{"iam:policy"},
	List: func(ctx context.Context, c client) (many, error) {
		var loose many
		pages := iam.NewListPoliciesPaginator(c.IAM, &iam.ListPoliciesInput{Scope: types.PolicyScopeTypeLocal, MaxItems: iamPage})
		found, err := aws.Collect(ctx, pages, func(p *iam.ListPoliciesOutput) []types.Policy { return p.Policies }, func(p types.Policy) one {
			r := inIAM(c, "iam-policy", p.PolicyName, p.Arn, p.PolicyId, p.CreateDate)
			if sdk.ToInt32(p.AttachmentCount) == 0 {
				loose = append(loose, r)
			}
			return r
		})
		// An attached policy can only go with its roles, which make it a candidate if they are suspects.
		return found, cmp.Or(err, readOrNominate(ctx, c, loose, "iam:policy", func(r one) error { return errorOf(describePolicy(ctx, c, r)) }))
	},
	AlsoInspect: iamCandidates,
	Inspect: aws.OneByOne(iamGone, func(ctx context.Context, c client, r one) error {
		if _, err := describePolicy(ctx, c, r); err != nil {
			return err
		}
		return aws.EachPage(ctx, iam.NewListEntitiesForPolicyPaginator(c.IAM, &iam.ListEntitiesForPolicyInput{PolicyArn: &r.Handle}),
			func(p *iam.ListEntitiesForPolicyOutput) {
				for _, user := range p.PolicyUsers {
					r.Outsider = "the IAM user " + sdk.ToString(user.UserName)
				}
				for _, group := range p.PolicyGroups {
					r.Outsider = "the IAM group " + sdk.ToString(group.GroupName)
				}
			})
	}),
	Delete: func(ctx context.Context, c client, r one) error {
		now, err := describePolicy(ctx, c, new(*r))
		switch {
		case err != nil:
			return err
		case sdk.ToString(now.PolicyId) != r.Identity:
			return resource.ErrReplaced
		case sdk.ToInt32(now.AttachmentCount)+sdk.ToInt32(now.PermissionsBoundaryUsageCount) > 0: // Then it must keep its versions too.
			return aws.Answered(new("DeleteConflict"), new("it is still attached"))
		}
		out, err := c.IAM.ListPolicyVersions(ctx, &iam.ListPolicyVersionsInput{PolicyArn: &r.Handle})
		if err != nil {
			return err
		}
		for _, version := range slices.DeleteFunc(out.Versions, func(v types.PolicyVersion) bool { return v.IsDefaultVersion }) {
			_, err := c.IAM.DeletePolicyVersion(ctx, &iam.DeletePolicyVersionInput{PolicyArn: &r.Handle, VersionId: version.VersionId})
			if err := aws.Ignore(err, iamGone...); err != nil {
				return err
			}
		}
		return errorOf(c.IAM.DeletePolicy(ctx, &iam.DeletePolicyInput{PolicyArn: &r.Handle}))
	},
	Gone: iamGone, Busy: iamBusy,
	Tagger: singly([]string{"iam:TagPolicy", "iam:UntagPolicy"}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.IAM.TagPolicy(ctx, &iam.TagPolicyInput{PolicyArn: &r.Handle, Tags: toIAM(tags)}))
	}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.IAM.UntagPolicy(ctx, &iam.UntagPolicyInput{PolicyArn: &r.Handle, TagKeys: tags.Keys()}))
	}),
})

func describePolicy(ctx context.Context, c client, r one) (*types.Policy, error) {
	out, err := c.IAM.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: &r.Handle})
	if err != nil {
		return nil, err
	}
	policy := cmp.Or(out.Policy, &types.Policy{})
	r.Tags = fromIAM(policy.Tags)
	return policy, nil
}
