package kinds

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var fargateProfile = declareEKS(describeFargateProfile, aws.Kind{
	Kind:        resource.Kind{Name: "fargate-profile", Label: "Fargate profile", Class: resource.ClusterPart},
	Attribution: "Part of an EKS cluster that is being deleted",
	WaitsFor:    "The profile before it, since EKS deletes one at a time",
	Reads:       []string{"eks:ListFargateProfiles", "eks:DescribeFargateProfile"},
	Deletes:     []string{"eks:DeleteFargateProfile"},
	StackTypes:  []string{"AWS::EKS::FargateProfile"}, ARNTypes: []string{"eks:fargateprofile"},
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EKS.DeleteFargateProfile(ctx, &eks.DeleteFargateProfileInput{ClusterName: &r.Scope, FargateProfileName: &r.Name}))
	},
})

func listFargateProfiles(ctx context.Context, c client, clusterName string) (many, error) {
	pages := eks.NewListFargateProfilesPaginator(c.EKS, &eks.ListFargateProfilesInput{ClusterName: &clusterName})
	names, err := aws.Items(ctx, pages, func(p *eks.ListFargateProfilesOutput) []string { return p.FargateProfileNames })
	if err != nil {
		return nil, err
	}
	profiles, err := describeParts(ctx, c, fargateProfile, describeFargateProfile, clusterName, names)
	// One that is being deleted already comes first.
	slices.SortFunc(profiles, func(a, b one) int { return cmp.Or(cmp.Compare(b.State, a.State), cmp.Compare(a.Name, b.Name)) })
	for i := 1; i < len(profiles); i++ {
		profiles[i].Link(resource.Outlasts, profiles[i-1].ID)
	}
	return profiles, err
}

func describeFargateProfile(ctx context.Context, c client, r one) error {
	out, err := c.EKS.DescribeFargateProfile(ctx, &eks.DescribeFargateProfileInput{ClusterName: &r.Scope, FargateProfileName: &r.Name})
	if err != nil || out.FargateProfile == nil {
		return err
	}
	profile := out.FargateProfile
	describedByEKS(r, profile.FargateProfileArn, profile.CreatedAt, profile.Tags, profile.Status)
	r.Managed = true // AWS runs its pods, each with an interface of its own.
	r.Link(resource.Holds, append(ids(profile.Subnets), id(profile.PodExecutionRoleArn))...)
	return nil
}
