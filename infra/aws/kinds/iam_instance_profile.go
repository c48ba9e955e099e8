package kinds

import (
	"cmp"
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var instanceProfile = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "instance-profile", Label: "instance profile", Class: resource.Identity, Global: true},
	Attribution: byTag + ", or EKS made it for a node group that is being deleted. The role in it is judged on its own",
	WaitsFor:    "The deletion of its machines and templates to be accepted",
	Reads:       []string{"iam:ListInstanceProfiles", "iam:GetInstanceProfile"},
	Deletes:     []string{"iam:RemoveRoleFromInstanceProfile", "iam:DeleteInstanceProfile"},
	StackTypes:  []string{"AWS::IAM::InstanceProfile"}, ARNTypes: []string{"iam:instance-profile"},
	Keeps: resource.Identity,
	List: func(ctx context.Context, c client) (many, error) {
		pages := iam.NewListInstanceProfilesPaginator(c.IAM, &iam.ListInstanceProfilesInput{MaxItems: iamPage})
		found, err := aws.Collect(ctx, pages, func(p *iam.ListInstanceProfilesOutput) []types.InstanceProfile { return p.InstanceProfiles },
			func(p types.InstanceProfile) one {
				r := inIAM(c, "instance-profile", p.InstanceProfileName, p.Arn, p.InstanceProfileId, p.CreateDate)
				r.Link(resource.Holds, aws.Map(p.Roles, func(held types.Role) resource.ID { return id(held.Arn) })...)
				return r
			})
		return found, cmp.Or(err, readOrNominate(ctx, c, found, "iam:instance-profile", func(r one) error { return readProfileTags(ctx, c, r) }))
	},
	AlsoInspect: iamCandidates, Inspect: aws.OneByOne(iamGone, readProfileTags),
	Delete: func(ctx context.Context, c client, r one) error {
		out, err := c.IAM.GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: &r.Name})
		if err != nil {
			return err
		}
		if out.InstanceProfile == nil || sdk.ToString(out.InstanceProfile.InstanceProfileId) != r.Identity {
			return resource.ErrReplaced
		}
		for _, held := range out.InstanceProfile.Roles {
			_, err := c.IAM.RemoveRoleFromInstanceProfile(ctx, &iam.RemoveRoleFromInstanceProfileInput{InstanceProfileName: &r.Name, RoleName: held.RoleName})
			if err := aws.Ignore(err, iamGone...); err != nil {
				return err
			}
		}
		return errorOf(c.IAM.DeleteInstanceProfile(ctx, &iam.DeleteInstanceProfileInput{InstanceProfileName: &r.Name}))
	},
	Gone: iamGone, Busy: iamBusy,
	Tagger: singly([]string{"iam:TagInstanceProfile", "iam:UntagInstanceProfile"}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.IAM.TagInstanceProfile(ctx, &iam.TagInstanceProfileInput{InstanceProfileName: &r.Name, Tags: toIAM(tags)}))
	}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.IAM.UntagInstanceProfile(ctx, &iam.UntagInstanceProfileInput{InstanceProfileName: &r.Name, TagKeys: tags.Keys()}))
	}),
})

func profileNamed(name *string) resource.ID {
	return resource.Named("instance-profile", resource.Global, sdk.ToString(name))
}

func readProfileTags(ctx context.Context, c client, r one) error {
	r.Inspected = true
	out, err := c.IAM.GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: &r.Name})
	if err == nil && out.InstanceProfile != nil {
		r.Tags = fromIAM(out.InstanceProfile.Tags)
	}
	return err
}
