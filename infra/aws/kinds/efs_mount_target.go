package kinds

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/efs"
	"github.com/aws/aws-sdk-go-v2/service/efs/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var mountTarget = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "mount-target", Label: "EFS mount target", Class: resource.Mount, Slow: true},
	Attribution: "Of the cluster's file system, if that or the VPC is being deleted. Any other is a tenant",
	WaitsFor:    "The deletion of all that runs in its VPC to be accepted",
	Reads:       []string{"elasticfilesystem:DescribeMountTargets"},
	Deletes:     []string{"elasticfilesystem:DeleteMountTarget", "ec2:DeleteNetworkInterface"},
	StackTypes:  []string{"AWS::EFS::MountTarget"},
	Poll: pollEach(efsGone, func(ctx context.Context, c client, r one) (one, error) {
		found, err := listMountTargets(ctx, c, &efs.DescribeMountTargetsInput{MountTargetId: idOf(r)})
		if len(found) == 0 {
			return nil, err
		}
		return found[0], err
	}),
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EFS.DeleteMountTarget(ctx, &efs.DeleteMountTargetInput{MountTargetId: idOf(r)}))
	},
	Gone: efsGone,
})

func listMountTargets(ctx context.Context, c client, input *efs.DescribeMountTargetsInput) (many, error) {
	return aws.Collect(ctx, efs.NewDescribeMountTargetsPaginator(c.EFS, input), func(p *efs.DescribeMountTargetsOutput) []types.MountTargetDescription { return p.MountTargets },
		func(m types.MountTargetDescription) one {
			r := &resource.Resource{
				ID: id(m.MountTargetId), VPC: id(m.VpcId), Note: "of " + sdk.ToString(m.FileSystemId),
				Parent: id(m.FileSystemId), Bond: resource.Member, Members: []resource.ID{id(m.NetworkInterfaceId)},
				VPCWide: true, // Anything in the VPC may have it mounted.
			}
			r.Link(resource.Holds, r.Parent, id(m.SubnetId))
			return inState(r, m.LifeCycleState)
		})
}
