package kinds

import (
	"cmp"
	"context"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/efs"
	"github.com/aws/aws-sdk-go-v2/service/efs/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var fileSystem = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "file-system", Label: "EFS file system", Class: resource.Data, OptIn: "file-system"},
	Attribution: byTag + ", or `--include`. Skipping it skips its mount targets and access points",
	WaitsFor:    "Its mount targets and access points",
	Reads:       []string{"elasticfilesystem:DescribeFileSystems"},
	Deletes:     []string{"elasticfilesystem:DeleteFileSystem"},
	StackTypes:  []string{"AWS::EFS::FileSystem"}, ARNTypes: []string{"elasticfilesystem:file-system"},
	List: listFileSystems,
	// One that was named with --include has not had its mount targets listed.
	Inspect: func(ctx context.Context, c client, systems many, _ *resource.Suspects) (many, error) {
		return mountTargetsOf(ctx, c, slices.DeleteFunc(slices.Clone(systems), isClaimed))
	},
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EFS.DeleteFileSystem(ctx, &efs.DeleteFileSystemInput{FileSystemId: idOf(r)}))
	},
	Gone: efsGone, Busy: []string{"FileSystemInUse"}, Tagger: efsTagger,
})

func listFileSystems(ctx context.Context, c client) (many, error) {
	pages := efs.NewDescribeFileSystemsPaginator(c.EFS, &efs.DescribeFileSystemsInput{})
	systems, err := aws.Collect(ctx, pages, func(p *efs.DescribeFileSystemsOutput) []types.FileSystemDescription { return p.FileSystems }, fileSystemOf)
	if len(systems) == 0 {
		return nil, err
	}
	points, pointsErr := listAccessPoints(ctx, c)
	for _, r := range systems {
		r.Unread = pointsErr != nil // An unseen one could be another cluster's.
	}
	// The mount targets of any other are tenants, which their interfaces show well enough.
	mounts, mountsErr := mountTargetsOf(ctx, c, slices.DeleteFunc(slices.Clone(systems), func(r one) bool { return !isClaimed(r) }))
	return slices.Concat(systems, points, mounts), cmp.Or(err, pointsErr, mountsErr)
}

func fileSystemOf(f types.FileSystemDescription) one {
	if strings.HasPrefix(string(f.LifeCycleState), "delet") {
		return nil
	}
	r := &resource.Resource{ID: id(f.FileSystemId), Tags: fromEFS(f.Tags), Created: sdk.ToTime(f.CreationTime)}
	if f.SizeInBytes != nil {
		r.Usage.Units = float64(f.SizeInBytes.Value) / gibibyte
	}
	if p := f.FileSystemProtection; p != nil && p.ReplicationOverwriteProtection == types.ReplicationOverwriteProtectionReplicating {
		r.Outsider = "a replication into it"
	}
	return r
}

func mountTargetsOf(ctx context.Context, c client, systems many) (many, error) {
	mounts, err := aws.Each(systems, efsGone, func(r one) (many, error) {
		return listMountTargets(ctx, c, &efs.DescribeMountTargetsInput{FileSystemId: idOf(r)})
	})
	for _, r := range mounts {
		r.Kind = &mountTarget.Kind
	}
	return mounts, err
}

var efsGone = []string{"FileSystemNotFound", "MountTargetNotFound", "AccessPointNotFound"}

var efsTagger = singly([]string{"elasticfilesystem:TagResource", "elasticfilesystem:UntagResource"}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
	return errorOf(c.EFS.TagResource(ctx, &efs.TagResourceInput{
		ResourceId: idOf(r), Tags: aws.Map(tags, func(t resource.Tag) types.Tag { return types.Tag{Key: &t.Key, Value: &t.Value} }),
	}))
}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
	return errorOf(c.EFS.UntagResource(ctx, &efs.UntagResourceInput{ResourceId: idOf(r), TagKeys: tags.Keys()}))
})

func fromEFS(tags []types.Tag) resource.Tags {
	return aws.TagsOf(tags, func(t types.Tag) resource.Tag { return aws.Tag(t.Key, t.Value) })
}
