package aws

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/cenkalti/backoff/v5"

	"github.com/clustersweep/clustersweep/sweep/backup"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

const (
	// snapshotServes is for how long after it completed an earlier snapshot will do.
	snapshotServes = time.Hour
	// snapshotAppears is how long a new snapshot may be missing from listings.
	snapshotAppears = 5 * time.Minute
	snapshotTries   = 12
)

// snapshotQueueCodes say that AWS takes no more snapshots until some have completed.
var snapshotQueueCodes = []string{"PendingSnapshotLimitExceeded", "ConcurrentSnapshotLimitExceeded"}

// Snapshots returns the account's own snapshots that pass the filters.
func (c *Client) Snapshots(ctx context.Context, filters ...types.Filter) ([]types.Snapshot, error) {
	pages := ec2.NewDescribeSnapshotsPaginator(c.EC2, &ec2.DescribeSnapshotsInput{OwnerIds: []string{"self"}, Filters: filters, MaxResults: sdk.Int32(1000)})
	return Items(ctx, pages, func(p *ec2.DescribeSnapshotsOutput) []types.Snapshot { return p.Snapshots })
}

// Snapshot starts a snapshot of the volume, unless one of ours that began after since will serve.
// It returns no ID if the volume is gone.
func (c *Cloud) Snapshot(ctx context.Context, volume *resource.Resource, record backup.Record, since time.Time) (id resource.ID, calls []resource.Call, err error) {
	tags, err := record.SnapshotTags()
	if err != nil {
		return "", nil, fmt.Errorf("%w: %w", resource.ErrRefused, err)
	}
	client, failures := c.In(volume.Region), 0
	calls, err = logged(ctx, func(ctx context.Context) (err error) {
		// The call has no idempotency token, so each try looks first for what a lost reply may have made.
		id, err = backoff.Retry(ctx, func() (resource.ID, error) {
			id, err := client.findOrTakeSnapshot(ctx, volume, tags, since)
			switch {
			case HasCode(err, snapshotQueueCodes...):
			case failures < snapshotTries && (HasCode(err, "SnapshotCreationPerVolumeRateExceeded") || isTransient(err)):
				failures++
			default:
				err = backoff.Permanent(err)
			}
			return id, err
		}, backoff.WithMaxElapsedTime(0))
		return err
	})
	return id, calls, c.byKind[volume.Kind].classify(err)
}

func (c *Client) findOrTakeSnapshot(ctx context.Context, volume *resource.Resource, tags resource.Tags, since time.Time) (resource.ID, error) {
	earlier, err := c.Snapshots(ctx, Filter("volume-id", string(volume.ID)))
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(earlier, func(s types.Snapshot) bool { return serves(s, volume.ID, since) }); i >= 0 {
		return resource.ID(sdk.ToString(earlier[i].SnapshotId)), nil
	}
	out, err := c.EC2.CreateSnapshot(ctx, &ec2.CreateSnapshotInput{
		VolumeId:          sdk.String(string(volume.ID)),
		Description:       sdk.String(fmt.Sprintf("Taken before clustersweep deleted the volume. To undo: clustersweep restore %s", volume.ID)),
		TagSpecifications: []types.TagSpecification{{ResourceType: types.ResourceTypeSnapshot, Tags: ToEC2(tags)}},
	}, func(o *ec2.Options) { o.Retryer = sdk.NopRetryer{} })
	if err != nil {
		return "", err
	}
	return resource.ID(sdk.ToString(out.SnapshotId)), nil
}

func serves(s types.Snapshot, volume resource.ID, since time.Time) bool {
	started := sdk.ToTime(s.StartTime)
	// AWS gives the time in whole seconds.
	if FromEC2(s.Tags).Get(backup.VolumeTag) != string(volume) || started.Before(since.Truncate(time.Second)) {
		return false
	}
	completed := cmp.Or(sdk.ToTime(s.CompletionTime), started)
	return s.State == types.SnapshotStatePending || s.State == types.SnapshotStateCompleted && time.Since(completed) < snapshotServes
}

// AwaitSnapshot returns nil only once the snapshot has completed.
func (c *Cloud) AwaitSnapshot(ctx context.Context, region string, id resource.ID) error {
	awaited := &resource.Resource{ID: id, Seen: time.Now()}
	_, err := c.await(ctx, pollKey{region, "new snapshots"}, awaited, func(ctx context.Context, awaited []*resource.Resource) (map[resource.ID]ending, error) {
		listed, err := c.In(region).Snapshots(ctx, Filter("snapshot-id", IDs(awaited)...))
		endings := map[resource.ID]ending{}
		for _, a := range awaited {
			i := slices.IndexFunc(listed, func(s types.Snapshot) bool { return sdk.ToString(s.SnapshotId) == string(a.ID) })
			switch {
			case i < 0 && time.Since(a.Seen) > snapshotAppears:
				endings[a.ID] = ending{err: fmt.Errorf("%w: its snapshot %s has disappeared", resource.ErrRefused, a.ID)}
			case i < 0:
			case listed[i].State == types.SnapshotStateCompleted:
				endings[a.ID] = ending{}
			case listed[i].State == types.SnapshotStatePending:
				a.Seen = time.Now()
			default:
				endings[a.ID] = ending{err: fmt.Errorf("%w: its snapshot %s ended in the state %s", resource.ErrRefused, a.ID, listed[i].State)}
			}
		}
		return endings, err
	})
	return err
}

// Preserve stops AWS from deleting the volume with its machine, and returns once EC2 shows that it will not.
func (c *Cloud) Preserve(ctx context.Context, volume *resource.Resource) ([]resource.Call, error) {
	k, client := c.byKind[volume.Kind], c.In(volume.Region)
	calls, err := logged(ctx, func(ctx context.Context) error {
		_, err := client.EC2.ModifyInstanceAttribute(ctx, &ec2.ModifyInstanceAttributeInput{
			InstanceId: &volume.Scope,
			BlockDeviceMappings: []types.InstanceBlockDeviceMappingSpecification{{
				DeviceName: &volume.Volume.Device,
				Ebs:        &types.EbsInstanceBlockDeviceSpecification{VolumeId: sdk.String(string(volume.ID)), DeleteOnTermination: sdk.Bool(false)},
			}},
		})
		return err
	})
	if err != nil {
		return calls, k.classify(err)
	}
	now, err := k.Poll(ctx, client, []*resource.Resource{volume})
	if err == nil && (len(now) == 0 || now[0].Volume.Device != "") {
		return calls, fmt.Errorf("%w: EC2 would still delete it with its machine, before any snapshot", resource.ErrBusy)
	}
	return calls, Explain(err)
}
