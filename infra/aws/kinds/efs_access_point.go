package kinds

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/efs"
	"github.com/aws/aws-sdk-go-v2/service/efs/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var accessPoint = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "access-point", Label: "EFS access point", Class: resource.Data, OptIn: "file-system"},
	Attribution: byTag + ", or unclaimed on the cluster's file system",
	Reads:       []string{"elasticfilesystem:DescribeAccessPoints"},
	Deletes:     []string{"elasticfilesystem:DeleteAccessPoint"},
	StackTypes:  []string{"AWS::EFS::AccessPoint"}, ARNTypes: []string{"elasticfilesystem:access-point"},
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EFS.DeleteAccessPoint(ctx, &efs.DeleteAccessPointInput{AccessPointId: idOf(r)}))
	},
	Gone: efsGone, Tagger: efsTagger,
})

func listAccessPoints(ctx context.Context, c client) (many, error) {
	pages := efs.NewDescribeAccessPointsPaginator(c.EFS, &efs.DescribeAccessPointsInput{})
	return aws.Collect(ctx, pages, func(p *efs.DescribeAccessPointsOutput) []types.AccessPointDescription { return p.AccessPoints },
		func(a types.AccessPointDescription) one {
			r := &resource.Resource{ID: id(a.AccessPointId), Kind: &accessPoint.Kind, Tags: fromEFS(a.Tags), Note: "of " + sdk.ToString(a.FileSystemId)}
			r.Link(resource.Holds, id(a.FileSystemId))
			if !isClaimed(r) {
				r.Parent, r.Bond = id(a.FileSystemId), resource.Member
			}
			return r
		})
}
