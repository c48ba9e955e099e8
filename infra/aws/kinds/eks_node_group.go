package kinds

import (
	"context"
	"path"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var nodeGroup = declareEKS(describeNodeGroup, aws.Kind{
	Kind:        resource.Kind{Name: "node-group", Label: "node group", Class: resource.ClusterPart},
	Attribution: "Part of an EKS cluster that is being deleted",
	Reads:       []string{"eks:ListNodegroups", "eks:DescribeNodegroup"},
	Deletes:     []string{"eks:DeleteNodegroup"},
	StackTypes:  []string{"AWS::EKS::Nodegroup"}, ARNTypes: []string{"eks:nodegroup"},
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EKS.DeleteNodegroup(ctx, &eks.DeleteNodegroupInput{ClusterName: &r.Scope, NodegroupName: &r.Name}))
	},
})

func listNodeGroups(ctx context.Context, c client, clusterName string) (many, error) {
	pages := eks.NewListNodegroupsPaginator(c.EKS, &eks.ListNodegroupsInput{ClusterName: &clusterName})
	names, err := aws.Items(ctx, pages, func(p *eks.ListNodegroupsOutput) []string { return p.Nodegroups })
	if err != nil {
		return nil, err
	}
	return describeParts(ctx, c, nodeGroup, describeNodeGroup, clusterName, names)
}

func describeNodeGroup(ctx context.Context, c client, r one) error {
	out, err := c.EKS.DescribeNodegroup(ctx, &eks.DescribeNodegroupInput{ClusterName: &r.Scope, NodegroupName: &r.Name})
	if err != nil || out.Nodegroup == nil {
		return err
	}
	group := out.Nodegroup
	describedByEKS(r, group.NodegroupArn, group.CreatedAt, group.Tags, group.Status)
	r.Link(resource.Holds, append(ids(group.Subnets), id(group.NodeRole))...)
	// EKS puts the role in a profile of its own making, named for the last part of the group's ARN.
	r.Namesakes = []resource.ID{profileNamed(new("eks-" + path.Base(r.Handle)))}
	r.Link(resource.Holds, r.Namesakes...)
	if group.LaunchTemplate != nil {
		r.Link(resource.Holds, id(group.LaunchTemplate.Id))
	}
	if group.Resources != nil {
		r.Link(resource.Holds, id(group.Resources.RemoteAccessSecurityGroup))
	}
	if r.Failure != "" && group.Health != nil && len(group.Health.Issues) > 0 {
		r.Failure += ": " + sdk.ToString(group.Health.Issues[0].Message)
	}
	return nil
}

// nodeGroupOf returns the managed node group that made a scaling group or template, going by its tags.
func nodeGroupOf(c client, tags resource.Tags) resource.ID {
	if !tags.Has(cluster.NodeGroupName) {
		return ""
	}
	return c.Named("node-group", new(tags.Get(cluster.NodeGroupCluster)+"/"+tags.Get(cluster.NodeGroupName)))
}
