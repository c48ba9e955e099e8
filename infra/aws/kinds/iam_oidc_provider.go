package kinds

import (
	"context"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var oidcProvider = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "oidc-provider", Label: "OIDC provider", Class: resource.Identity, Global: true},
	Attribution: byTag + ", or the issuer of an EKS cluster that is being deleted. One that a role which stays trusts, stays",
	WaitsFor:    "Its EKS cluster",
	Reads:       []string{"iam:ListOpenIDConnectProviders", "iam:GetOpenIDConnectProvider"},
	Deletes:     []string{"iam:DeleteOpenIDConnectProvider"},
	StackTypes:  []string{"AWS::IAM::OIDCProvider"}, ARNTypes: []string{"iam:oidc-provider"},
	Keeps: resource.Identity,
	List: func(ctx context.Context, c client) (many, error) {
		out, err := c.IAM.ListOpenIDConnectProviders(ctx, &iam.ListOpenIDConnectProvidersInput{})
		if err != nil {
			return nil, err
		}
		found := aws.Convert(out.OpenIDConnectProviderList, func(p types.OpenIDConnectProviderListEntry) one {
			_, issuer, _ := strings.Cut(sdk.ToString(p.Arn), ":oidc-provider/")
			r := inIAM(c, "oidc-provider", &issuer, p.Arn, nil, nil)
			r.Issuer = true
			return r
		})
		return found, aws.Fill(found, iamGone, func(r one) error { return describeProvider(ctx, c, r) })
	},
	Identify: identifyBy(describeProvider),
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.IAM.DeleteOpenIDConnectProvider(ctx, &iam.DeleteOpenIDConnectProviderInput{OpenIDConnectProviderArn: &r.Handle}))
	},
	Gone: iamGone,
	Tagger: singly([]string{"iam:TagOpenIDConnectProvider", "iam:UntagOpenIDConnectProvider"}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.IAM.TagOpenIDConnectProvider(ctx, &iam.TagOpenIDConnectProviderInput{OpenIDConnectProviderArn: &r.Handle, Tags: toIAM(tags)}))
	}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.IAM.UntagOpenIDConnectProvider(ctx, &iam.UntagOpenIDConnectProviderInput{OpenIDConnectProviderArn: &r.Handle, TagKeys: tags.Keys()}))
	}),
})

func describeProvider(ctx context.Context, c client, r one) error {
	out, err := c.IAM.GetOpenIDConnectProvider(ctx, &iam.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: &r.Handle})
	if err == nil {
		r.Tags = fromIAM(out.Tags)
		bornAt(r, out.CreateDate)
	}
	return err
}

func providerOf(issuer string) resource.ID {
	return resource.Named("oidc-provider", resource.Global, strings.TrimPrefix(issuer, "https://"))
}
