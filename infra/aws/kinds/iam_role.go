package kinds

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	"golang.org/x/sync/errgroup"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var role = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "role", Label: "IAM role", Class: resource.Identity, Global: true},
	Attribution: byTag + ". One that something else uses or trusts, or that trusts something else, stays",
	WaitsFor:    "Its instance profiles, and whatever runs as it",
	Reads: []string{
		"iam:GetAccountAuthorizationDetails", "iam:GetRole", "iam:ListRolePolicies", "iam:ListAttachedRolePolicies", "iam:ListInstanceProfilesForRole",
	},
	Deletes:    []string{"iam:DeleteRolePolicy", "iam:DetachRolePolicy", "iam:DeleteRole"},
	StackTypes: []string{"AWS::IAM::Role"}, ARNTypes: []string{"iam:role"},
	Keeps: resource.Identity,
	List: func(ctx context.Context, c client) (many, error) {
		// This is the only listing that gives roles with their tags.
		pages := iam.NewGetAccountAuthorizationDetailsPaginator(c.IAM, &iam.GetAccountAuthorizationDetailsInput{Filter: []types.EntityType{types.EntityTypeRole}, MaxItems: iamPage})
		return aws.Collect(ctx, pages, func(p *iam.GetAccountAuthorizationDetailsOutput) []types.RoleDetail { return p.RoleDetailList },
			func(d types.RoleDetail) one {
				r := inIAM(c, "role", d.RoleName, d.Arn, d.RoleId, d.CreateDate)
				r.Tags = fromIAM(d.Tags)
				if d.RoleLastUsed != nil {
					r.LastUsed = sdk.ToTime(d.RoleLastUsed.LastUsedDate)
				}
				r.Link(resource.Holds, aws.Map(d.AttachedManagedPolicies, func(p types.AttachedPolicy) resource.ID { return id(p.PolicyArn) })...)
				if d.PermissionsBoundary != nil {
					r.Link(resource.Holds, id(d.PermissionsBoundary.PermissionsBoundaryArn))
				}
				readTrust(r, sdk.ToString(d.AssumeRolePolicyDocument))
				return r
			})
	},
	Delete: deleteRole, Gone: iamGone, Busy: iamBusy,
	Tagger: singly([]string{"iam:TagRole", "iam:UntagRole"}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.IAM.TagRole(ctx, &iam.TagRoleInput{RoleName: &r.Name, Tags: toIAM(tags)}))
	}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.IAM.UntagRole(ctx, &iam.UntagRoleInput{RoleName: &r.Name, TagKeys: tags.Keys()}))
	}),
	Identify: func(ctx context.Context, c client, r one) (string, error) {
		out, err := c.IAM.GetRole(ctx, &iam.GetRoleInput{RoleName: &r.Name})
		if err != nil || out.Role == nil {
			return "", err
		}
		return sdk.ToString(out.Role.RoleId), nil
	},
})

func deleteRole(ctx context.Context, c client, r one) error {
	var inline []string
	var attached []types.AttachedPolicy
	var reads, writes errgroup.Group
	reads.Go(func() (err error) {
		inline, err = aws.Items(ctx, iam.NewListRolePoliciesPaginator(c.IAM, &iam.ListRolePoliciesInput{RoleName: &r.Name}),
			func(p *iam.ListRolePoliciesOutput) []string { return p.PolicyNames })
		return err
	})
	reads.Go(func() (err error) {
		attached, err = aws.Items(ctx, iam.NewListAttachedRolePoliciesPaginator(c.IAM, &iam.ListAttachedRolePoliciesInput{RoleName: &r.Name}),
			func(p *iam.ListAttachedRolePoliciesOutput) []types.AttachedPolicy { return p.AttachedPolicies })
		return err
	})
	reads.Go(func() error { // A role that could not be deleted must not be stripped.
		out, err := c.IAM.ListInstanceProfilesForRole(ctx, &iam.ListInstanceProfilesForRoleInput{RoleName: &r.Name})
		if err == nil && len(out.InstanceProfiles) > 0 {
			return aws.Answered(new("DeleteConflict"), new("it is in the instance profile "+sdk.ToString(out.InstanceProfiles[0].InstanceProfileName)))
		}
		return err
	})
	if err := reads.Wait(); err != nil {
		return err
	}
	for _, name := range inline {
		writes.Go(func() error {
			return aws.Ignore(errorOf(c.IAM.DeleteRolePolicy(ctx, &iam.DeleteRolePolicyInput{RoleName: &r.Name, PolicyName: &name})), iamGone...)
		})
	}
	for _, policy := range attached {
		writes.Go(func() error {
			return aws.Ignore(errorOf(c.IAM.DetachRolePolicy(ctx, &iam.DetachRolePolicyInput{RoleName: &r.Name, PolicyArn: policy.PolicyArn})), iamGone...)
		})
	}
	if err := writes.Wait(); err != nil {
		return err
	}
	return errorOf(c.IAM.DeleteRole(ctx, &iam.DeleteRoleInput{RoleName: &r.Name}))
}
