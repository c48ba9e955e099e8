package kinds_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/efs"
	efstypes "github.com/aws/aws-sdk-go-v2/service/efs/types"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	"github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi/types"

	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
)

func TestTheLastLookListsWhatIsNotHandled(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		volume := w.home.Volume(8, owned)
		const prefix = ":us-east-1:123456789012:"
		want := map[string]plan.Reason{"ami-1": plan.NotHandled, "orders": plan.NeverDeleted, "/apps/shop": plan.HoldsData}
		listing := &tagging.GetResourcesOutput{}
		for _, arn := range []string{
			"ec2:us-east-1::image/ami-1", "rds" + prefix + "db:orders", "logs" + prefix + "log-group:/apps/shop",
			"ec2" + prefix + "volume/" + volume, "ec2" + prefix + "instance/i-deleted-hours-ago",
		} {
			listing.ResourceTagMappingList = append(listing.ResourceTagMappingList, types.ResourceTagMapping{
				ResourceARN: new("arn:aws:" + arn), Tags: []types.Tag{{Key: new("kubernetes.io/cluster/" + gone), Value: new("owned")}},
			})
		}
		listing.ResourceTagMappingList = append(listing.ResourceTagMappingList, types.ResourceTagMapping{
			ResourceARN: new("arn:aws:ec2:us-east-1::image/ami-shared"), Tags: []types.Tag{{Key: new("kubernetes.io/cluster/" + gone), Value: new("shared")}},
		})
		always[tagging.GetResourcesInput](w, listing)

		o := w.sweep(sweep.Done)
		w.holds(false, volume)
		for name, reason := range want {
			w.keptAs(o, name, reason)
		}
		if len(o.Kept) != len(want) || len(o.Deleted) != 1 {
			t.Errorf("%d are kept and %d deleted, want %d and 1", len(o.Kept), len(o.Deleted), len(want))
		}
	})
}

func TestADeniedOptionalServiceFailsTheRunButStopsNothingElse(t *testing.T) {
	for _, service := range []string{"iam:", "sqs:", "events:", "route53:", "cloudformation:", "s3:", "logs:", "elasticfilesystem:", "tag:"} {
		t.Run(service, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				network, volume := w.home.Network(sim.KopsTags(gone)), w.home.Volume(8, owned)
				w.SetFaults(sim.Faults{Deny: []string{service}})
				for _, gap := range w.sweep(sweep.Failed).Gaps {
					if !strings.HasPrefix(gap.Err.Error(), service) {
						t.Errorf("the message does not name the call: %v", gap.Err)
					}
				}
				w.holds(false, append(network.IDs(), volume)...)
			})
		})
	}
}

func TestUnreadAccessPointsKeepAFileSystemAndNoOtherData(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		snapshot := w.home.Add(sim.Resource{Kind: sim.Snapshot, Source: w.home.Volume(8, nil), Tags: sim.KopsTags(gone)})
		always[efs.DescribeFileSystemsInput](w, &efs.DescribeFileSystemsOutput{FileSystems: []efstypes.FileSystemDescription{
			{FileSystemId: new("fs-1"), Tags: []efstypes.Tag{{Key: new("KubernetesCluster"), Value: new(gone)}}},
		}})
		w.SetFaults(sim.Faults{Deny: []string{"elasticfilesystem:DescribeAccessPoints"}})
		w.policy.DeleteData = []string{"file-system", "snapshot"}
		w.keptAs(w.sweep(sweep.Failed), "fs-1", plan.Unread)
		w.holds(false, snapshot)
	})
}
