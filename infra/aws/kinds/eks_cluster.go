package kinds

import (
	"context"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"golang.org/x/sync/errgroup"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var eksCluster = declareEKS(describeCluster, aws.Kind{
	Kind:        resource.Kind{Name: "eks-cluster", Label: "EKS cluster", Class: resource.ControlPlane},
	Attribution: "Its name, under `--allow-live`",
	WaitsFor:    "Its node groups, Fargate profiles and add-ons",
	Reads:       []string{"eks:ListClusters", "eks:DescribeCluster", "eks:ListPodIdentityAssociations", "eks:DescribePodIdentityAssociation"},
	Deletes:     []string{"eks:DeleteCluster"},
	StackTypes:  []string{"AWS::EKS::Cluster"}, ARNTypes: []string{"eks:cluster", "eks:access-entry", "eks:podidentityassociation"},
	Depth: resource.Pulse, Keeps: resource.Everything, DetailsKeep: resource.Everything,
	List: func(ctx context.Context, c client) (many, error) {
		// "all" adds the clusters that are only registered, which are as alive as any.
		pages := eks.NewListClustersPaginator(c.EKS, &eks.ListClustersInput{MaxResults: sdk.Int32(100), Include: []string{"all"}})
		return aws.Collect(ctx, pages, func(p *eks.ListClustersOutput) []string { return p.Clusters },
			func(name string) one { return named(c, "eks-cluster", &name) })
	},
	// Its details show the subnets and roles that it uses, and the second name that Cluster API knows it by.
	AlsoInspect: func(s *resource.Suspects) func(one) bool {
		return always(s.Include(resource.Subnet|resource.Identity) ||
			slices.ContainsFunc(s.Nodes, func(n *resource.Node) bool { return n.Tags.HasPrefix(cluster.ClusterAPIPrefix) }))
	},
	Inspect: func(ctx context.Context, c client, clusters many, s *resource.Suspects) (many, error) {
		podRoles := slices.ContainsFunc(s.Nodes, servesPods)
		return aws.Each(clusters, nil, func(r one) (many, error) {
			parts, err := inspectCluster(ctx, c, r, s.Has(r.ID), podRoles)
			if aws.HasCode(err, eksGone...) {
				r.State = resource.Going
				return nil, nil
			}
			return parts, err
		})
	},
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EKS.DeleteCluster(ctx, &eks.DeleteClusterInput{Name: &r.Name}))
	},
})

func inspectCluster(ctx context.Context, c client, r one, suspect, podRoles bool) (many, error) {
	var group errgroup.Group
	var parts [3]many
	var roles []resource.ID
	name := r.Name
	group.Go(func() error { return describeCluster(ctx, c, r) })
	for i, list := range []func(context.Context, client, string) (many, error){listFargateProfiles, listNodeGroups, listAddOns} {
		if suspect || podRoles && i == 0 {
			group.Go(func() (err error) { parts[i], err = list(ctx, c, name); return err })
		}
	}
	if podRoles {
		group.Go(func() (err error) { roles, err = podIdentityRoles(ctx, c, name); return err })
	}
	err := group.Wait()
	r.Link(resource.Uses, roles...)
	return slices.Concat(parts[:]...), err
}

func describeCluster(ctx context.Context, c client, r one) error {
	out, err := c.EKS.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &r.Name})
	if err != nil || out.Cluster == nil {
		return err
	}
	plane := out.Cluster
	describedByEKS(r, plane.Arn, plane.CreatedAt, plane.Tags, plane.Status)
	r.Usage = resource.Usage{Units: 1}
	r.Link(resource.Holds, id(plane.RoleArn))
	if network := plane.ResourcesVpcConfig; network != nil {
		r.VPC = id(network.VpcId)
		r.Link(resource.Holds, append(ids(slices.Concat(network.SubnetIds, network.SecurityGroupIds)), id(network.ClusterSecurityGroupId))...)
	}
	if plane.ComputeConfig != nil {
		r.Link(resource.Holds, id(plane.ComputeConfig.NodeRoleArn))
	}
	if plane.Identity != nil && plane.Identity.Oidc != nil {
		r.Namesakes = []resource.ID{providerOf(sdk.ToString(plane.Identity.Oidc.Issuer))}
		r.Link(resource.Holds, r.Namesakes...)
	}
	if sdk.ToBool(plane.DeletionProtection) {
		r.Lock = "deletion protection"
	}
	return nil
}

func podIdentityRoles(ctx context.Context, c client, name string) ([]resource.ID, error) {
	pages := eks.NewListPodIdentityAssociationsPaginator(c.EKS, &eks.ListPodIdentityAssociationsInput{ClusterName: &name})
	associations, err := aws.Items(ctx, pages, func(p *eks.ListPodIdentityAssociationsOutput) []types.PodIdentityAssociationSummary {
		return p.Associations
	})
	if err != nil {
		return nil, err
	}
	var roles []resource.ID
	for _, a := range associations {
		out, err := c.EKS.DescribePodIdentityAssociation(ctx, &eks.DescribePodIdentityAssociationInput{ClusterName: &name, AssociationId: a.AssociationId})
		if err == nil && out.Association != nil {
			roles = append(roles, id(out.Association.RoleArn), id(out.Association.TargetRoleArn))
		} else if err := aws.Ignore(err, eksGone...); err != nil {
			return nil, err
		}
	}
	return roles, nil
}
