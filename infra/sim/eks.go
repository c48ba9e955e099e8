package sim

import (
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
)

func (q request) answerEKS(input any) (any, error) {
	switch in := input.(type) {
	case *eks.ListClustersInput:
		names, next, err := page(q, listing{kind: EKSCluster, among: q.byKind[EKSCluster], size: in.MaxResults, token: in.NextToken}, nameOf)
		return &eks.ListClustersOutput{Clusters: names, NextToken: next}, err
	case *eks.ListNodegroupsInput:
		names, next, err := q.listEKS(in.ClusterName, listing{kind: NodeGroup, size: in.MaxResults, token: in.NextToken})
		return &eks.ListNodegroupsOutput{Nodegroups: names, NextToken: next}, err
	case *eks.ListFargateProfilesInput:
		names, next, err := q.listEKS(in.ClusterName, listing{kind: FargateProfile, size: in.MaxResults, token: in.NextToken})
		return &eks.ListFargateProfilesOutput{FargateProfileNames: names, NextToken: next}, err
	case *eks.ListAddonsInput:
		names, next, err := q.listEKS(in.ClusterName, listing{kind: Addon, size: in.MaxResults, token: in.NextToken})
		return &eks.ListAddonsOutput{Addons: names, NextToken: next}, err
	case *eks.DescribeClusterInput:
		item, err := actOnEKS(q, EKSCluster, in.Name, nil, (*record).asEKSCluster)
		return &eks.DescribeClusterOutput{Cluster: item}, err
	case *eks.DeleteClusterInput:
		item, err := actOnEKS(q, EKSCluster, in.Name, nil, (*record).asEKSCluster)
		return &eks.DeleteClusterOutput{Cluster: item}, err
	case *eks.DescribeNodegroupInput:
		item, err := actOnEKS(q, NodeGroup, in.ClusterName, in.NodegroupName, (*record).asNodeGroup)
		return &eks.DescribeNodegroupOutput{Nodegroup: item}, err
	case *eks.DeleteNodegroupInput:
		item, err := actOnEKS(q, NodeGroup, in.ClusterName, in.NodegroupName, (*record).asNodeGroup)
		return &eks.DeleteNodegroupOutput{Nodegroup: item}, err
	case *eks.DescribeFargateProfileInput:
		item, err := actOnEKS(q, FargateProfile, in.ClusterName, in.FargateProfileName, (*record).asFargateProfile)
		return &eks.DescribeFargateProfileOutput{FargateProfile: item}, err
	case *eks.DeleteFargateProfileInput:
		item, err := actOnEKS(q, FargateProfile, in.ClusterName, in.FargateProfileName, (*record).asFargateProfile)
		return &eks.DeleteFargateProfileOutput{FargateProfile: item}, err
	case *eks.DescribeAddonInput:
		item, err := actOnEKS(q, Addon, in.ClusterName, in.AddonName, (*record).asAddon)
		return &eks.DescribeAddonOutput{Addon: item}, err
	case *eks.DeleteAddonInput:
		item, err := actOnEKS(q, Addon, in.ClusterName, in.AddonName, (*record).asAddon)
		return &eks.DeleteAddonOutput{Addon: item}, err
	case *eks.TagResourceInput:
		return &eks.TagResourceOutput{}, q.retagEKS(*in.ResourceArn, slices.Sorted(maps.Keys(in.Tags)), func(r *record, key string) error { return r.setTag(&key, new(in.Tags[key])) })
	case *eks.UntagResourceInput:
		return &eks.UntagResourceOutput{}, q.retagEKS(*in.ResourceArn, in.TagKeys, func(r *record, key string) error { return r.unsetTag(&key, nil) })
	}
	return nil, errNotModelled
}

func nameOf(r *record) string { return r.Name }

func (q request) retagEKS(arn string, keys []string, change func(*record, string) error) error {
	kind := EKSCluster
	if r := q.account.byID[arn]; r != nil && kinds[r.Kind].notFound == eksNotFound {
		kind = r.Kind
	}
	return retag(q.find, kind, []string{arn}, 1, keys, change)
}

// findEKS finds a cluster, or one of its parts. Its error has the SDK's own type, which EKS's waiters look for.
func (q request) findEKS(kind Kind, cluster, name *string) (*record, error) {
	r, _ := q.findNamed(EKSCluster, cluster)
	if r == nil {
		return nil, &types.ResourceNotFoundException{Message: new("No cluster found for name: " + aws.ToString(cluster))}
	}
	if kind != EKSCluster {
		if r, _ = q.found(kind, q.byName[kindAndName{kind, r.ID, aws.ToString(name)}], aws.ToString(name)); r == nil {
			return nil, &types.ResourceNotFoundException{Message: new("No " + string(kind) + " found for name: " + aws.ToString(name))}
		}
	}
	return r, nil
}

func (q request) listEKS(cluster *string, l listing) ([]string, *string, error) {
	r, err := q.findEKS(EKSCluster, cluster, nil)
	if err != nil {
		return nil, nil, err
	}
	l.among = r.parts(l.kind)
	return page(q, l, nameOf)
}

// actOnEKS answers a Describe or a Delete, which both return the resource.
func actOnEKS[T any](q request, kind Kind, cluster, name *string, render func(*record) *T) (*T, error) {
	r, err := q.findEKS(kind, cluster, name)
	if err == nil && q.call.Write {
		err = r.delete()
	}
	if err != nil {
		return nil, err
	}
	return render(r), nil
}

func (r *record) asEKSCluster() *types.Cluster {
	return &types.Cluster{
		Arn: new(r.ID), Name: new(r.Name), Status: types.ClusterStatus(r.State), CreatedAt: new(r.Created),
		DeletionProtection: new(r.Protected), Tags: r.Tags.With(nil),
		Endpoint: optional(r.Endpoint), CertificateAuthority: &types.Certificate{Data: optional(r.Certificate)},
		ResourcesVpcConfig: &types.VpcConfigResponse{
			VpcId: new(r.VPC), SubnetIds: slices.Clone(r.Subnets), SecurityGroupIds: slices.Clone(r.Groups),
			ClusterSecurityGroupId: optional(first(ids(r.parts(SecurityGroup)))),
		},
	}
}

func (r *record) asNodeGroup() *types.Nodegroup {
	group := &types.Nodegroup{
		NodegroupArn: new(r.ID), NodegroupName: new(r.Name), ClusterName: new(r.ref(r.Owner).Name), Status: types.NodegroupStatus(r.State),
		CreatedAt: new(r.Created), Subnets: slices.Clone(r.Subnets), Tags: r.Tags.With(nil),
		Resources: &types.NodegroupResources{AutoScalingGroups: each(r.parts(ScalingGroup), func(group *record) types.AutoScalingGroup {
			return types.AutoScalingGroup{Name: new(group.Name)}
		})},
	}
	if r.Template != "" {
		group.LaunchTemplate = &types.LaunchTemplateSpecification{Id: new(r.Template), Name: new(r.ref(r.Template).Name)}
	}
	return group
}

func (r *record) asFargateProfile() *types.FargateProfile {
	return &types.FargateProfile{
		FargateProfileArn: new(r.ID), FargateProfileName: new(r.Name), ClusterName: new(r.ref(r.Owner).Name),
		Status: types.FargateProfileStatus(r.State), CreatedAt: new(r.Created), Subnets: slices.Clone(r.Subnets), Tags: r.Tags.With(nil),
	}
}

func (r *record) asAddon() *types.Addon {
	return &types.Addon{
		AddonArn: new(r.ID), AddonName: new(r.Name), ClusterName: new(r.ref(r.Owner).Name),
		Status: types.AddonStatus(r.State), CreatedAt: new(r.Created), Tags: r.Tags.With(nil),
	}
}
