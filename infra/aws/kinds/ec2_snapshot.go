package kinds

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/backup"
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var snapshot = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "snapshot", Label: "snapshot", Class: resource.Data, OptIn: "snapshot"},
	Attribution: byTag,
	Reads:       []string{"ec2:DescribeSnapshots"},
	Deletes:     []string{"ec2:DeleteSnapshot"},
	ARNTypes:    []string{"ec2:snapshot"},
	List: func(ctx context.Context, c client) (many, error) {
		// An account can hold a great many, so only those with a cluster's key are listed.
		keys := aws.Map(cluster.OwningKeys(), func(key string) string {
			if strings.HasSuffix(key, "/") {
				return key + "*"
			}
			return key
		})
		found, err := listSnapshots(ctx, c, keys...)
		return slices.DeleteFunc(found, func(r one) bool { return r.Tags.Has(backup.FormatTag) }), err
	},
	Delete: deleteSnapshot, Gone: snapshotGone, Tagger: ec2Tagger,
})

var ownSnapshot = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "own-snapshot", Label: "snapshot of ours", Class: resource.Backup, OptIn: "snapshot"},
	Attribution: "Taken by clustersweep. Deleted only by `--orphans`, past the policy's `expireSnapshots`",
	Reads:       []string{"ec2:DescribeSnapshots"},
	Deletes:     []string{"ec2:DeleteSnapshot"},
	List:        func(ctx context.Context, c client) (many, error) { return listSnapshots(ctx, c, backup.FormatTag) },
	Delete:      deleteSnapshot, Gone: snapshotGone, Tagger: ec2Tagger,
})

var snapshotGone = []string{"InvalidSnapshot.NotFound"}

func listSnapshots(ctx context.Context, c client, keyPatterns ...string) (many, error) {
	found, err := c.Snapshots(ctx, types.Filter{Name: sdk.String("tag-key"), Values: keyPatterns})
	return aws.Convert(found, func(s types.Snapshot) one {
		r := inEC2(s.SnapshotId, nil, s.Tags)
		r.Created, r.Note = sdk.ToTime(s.StartTime), "of "+sdk.ToString(s.VolumeId)
		r.Usage = resource.Usage{Type: string(s.StorageTier), Units: float64(sdk.ToInt32(s.VolumeSize))}
		if size := sdk.ToInt64(s.FullSnapshotSizeInBytes); size > 0 {
			r.Usage.Units = float64(size) / gibibyte
		}
		return r
	}), err
}

func deleteSnapshot(ctx context.Context, c client, r one) error {
	return errorOf(c.EC2.DeleteSnapshot(ctx, &ec2.DeleteSnapshotInput{SnapshotId: idOf(r)}))
}
