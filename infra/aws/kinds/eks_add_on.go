package kinds

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var addOn = declareEKS(describeAddOn, aws.Kind{
	Kind:        resource.Kind{Name: "add-on", Label: "EKS add-on", Class: resource.ClusterPart},
	Attribution: "Part of an EKS cluster that is being deleted",
	Reads:       []string{"eks:ListAddons", "eks:DescribeAddon"},
	Deletes:     []string{"eks:DeleteAddon", "eks:DeletePodIdentityAssociation"},
	StackTypes:  []string{"AWS::EKS::Addon"}, ARNTypes: []string{"eks:addon"},
	Delete: func(ctx context.Context, c client, r one) error {
		// Its pods are left to go with the cluster, since nodes cannot drain without the CNI and DNS.
		return errorOf(c.EKS.DeleteAddon(ctx, &eks.DeleteAddonInput{ClusterName: &r.Scope, AddonName: &r.Name, Preserve: true}))
	},
})

func listAddOns(ctx context.Context, c client, clusterName string) (many, error) {
	pages := eks.NewListAddonsPaginator(c.EKS, &eks.ListAddonsInput{ClusterName: &clusterName})
	names, err := aws.Items(ctx, pages, func(p *eks.ListAddonsOutput) []string { return p.Addons })
	if err != nil {
		return nil, err
	}
	return describeParts(ctx, c, addOn, describeAddOn, clusterName, names)
}

func describeAddOn(ctx context.Context, c client, r one) error {
	out, err := c.EKS.DescribeAddon(ctx, &eks.DescribeAddonInput{ClusterName: &r.Scope, AddonName: &r.Name})
	if err == nil && out.Addon != nil {
		describedByEKS(r, out.Addon.AddonArn, out.Addon.CreatedAt, out.Addon.Tags, out.Addon.Status)
		r.Link(resource.Uses, id(out.Addon.ServiceAccountRoleArn))
	}
	return err
}
