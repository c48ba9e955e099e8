package aws

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/sweep/backup"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// FindBackup returns our newest completed snapshot of a volume, given the ID of either, or nil.
func (c *Cloud) FindBackup(ctx context.Context, region string, id resource.ID) (*backup.Backup, error) {
	filter := Filter("tag:"+backup.VolumeTag, string(id))
	if strings.HasPrefix(string(id), "snap-") {
		filter = Filter("snapshot-id", string(id))
	}
	found, err := c.In(region).Snapshots(ctx, filter)
	if err != nil || len(found) == 0 {
		return nil, Explain(err)
	}
	found = slices.DeleteFunc(found, func(s types.Snapshot) bool { return s.State != types.SnapshotStateCompleted })
	if len(found) == 0 {
		return nil, fmt.Errorf("the snapshot for %s has not completed", id)
	}
	newest := slices.MaxFunc(found, func(a, b types.Snapshot) int { return sdk.ToTime(a.StartTime).Compare(sdk.ToTime(b.StartTime)) })
	record, err := backup.Read(FromEC2(newest.Tags))
	if err != nil {
		return nil, fmt.Errorf("%s cannot be restored: %w", sdk.ToString(newest.SnapshotId), err)
	}
	return &backup.Backup{Record: record, Snapshot: resource.ID(sdk.ToString(newest.SnapshotId)), Region: region}, nil
}

// Restore makes the volume again.
func (c *Cloud) Restore(ctx context.Context, b *backup.Backup) (*resource.Resource, []resource.Call, error) {
	tags := b.VolumeTags()
	input := &ec2.CreateVolumeInput{
		SnapshotId: sdk.String(string(b.Snapshot)), AvailabilityZone: &b.Zone, Size: &b.GiB, VolumeType: types.VolumeType(b.Type),
		TagSpecifications: []types.TagSpecification{{ResourceType: types.ResourceTypeVolume, Tags: ToEC2(tags)}},
	}
	// EC2 reports these for every type of volume, but takes them only where they can be chosen.
	if b.IOPS > 0 && slices.Contains([]string{"gp3", "io1", "io2"}, b.Type) {
		input.Iops = &b.IOPS
	}
	if b.Throughput > 0 && b.Type == "gp3" {
		input.Throughput = &b.Throughput
	}
	if b.Encrypted {
		input.Encrypted = &b.Encrypted
		if b.KMSKey != "" {
			input.KmsKeyId = &b.KMSKey
		}
	}
	i := slices.IndexFunc(c.kinds, func(k *Kind) bool { return k.Class == resource.Volume })
	if i < 0 {
		return nil, nil, errors.New("no kind is a volume")
	}
	volume := &resource.Resource{Kind: &c.kinds[i].Kind, Region: b.Region, Tags: tags, Name: tags.Get("Name")}
	calls, err := logged(ctx, func(ctx context.Context) error {
		out, err := c.In(b.Region).EC2.CreateVolume(ctx, input)
		if err == nil {
			volume.ID = resource.ID(sdk.ToString(out.VolumeId))
		}
		return err
	})
	return volume, calls, Explain(err)
}
