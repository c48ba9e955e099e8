//go:build e2e

package moto

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/efs"
	efstypes "github.com/aws/aws-sdk-go-v2/service/efs/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// bucket makes a versioned bucket, and returns its whole name.
func (a *account) bucket(name string, t tags, keys ...string) string {
	ctx := a.t.Context()
	name = a.ID + "-" + name
	must(a.S3.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: &name, ObjectLockEnabledForBucket: new(strings.HasSuffix(name, "-locked"))}))
	must(a.S3.PutBucketVersioning(ctx, &s3.PutBucketVersioningInput{Bucket: &name, VersioningConfiguration: &types.VersioningConfiguration{Status: "Enabled"}}))
	if t != nil {
		must(a.S3.PutBucketTagging(ctx, &s3.PutBucketTaggingInput{Bucket: &name, Tagging: &types.Tagging{
			TagSet: as(t, func(key, value *string) types.Tag { return types.Tag{Key: key, Value: value} }),
		}}))
	}
	for _, key := range keys {
		must(a.S3.PutObject(ctx, &s3.PutObjectInput{Bucket: &name, Key: &key, Body: strings.NewReader(key)}))
	}
	return name
}

func (a *account) logGroup(name string, t tags) string {
	must(a.Logs.CreateLogGroup(a.t.Context(), &cloudwatchlogs.CreateLogGroupInput{LogGroupName: &name, Tags: t}))
	return name
}

func (t tags) forEFS() []efstypes.Tag {
	return as(t, func(key, value *string) efstypes.Tag { return efstypes.Tag{Key: key, Value: value} })
}

func (a *account) fileSystem(token string, t tags) string {
	return *must(a.EFS.CreateFileSystem(a.t.Context(), &efs.CreateFileSystemInput{CreationToken: &token, Tags: t.forEFS()})).FileSystemId
}

func (a *account) accessPoint(system string, t tags) string {
	return *must(a.EFS.CreateAccessPoint(a.t.Context(), &efs.CreateAccessPointInput{FileSystemId: &system, Tags: t.forEFS()})).AccessPointId
}

func (a *account) mount(system string, n network) {
	must(a.EFS.CreateMountTarget(a.t.Context(), &efs.CreateMountTargetInput{FileSystemId: &system, SubnetId: &n.subnets[0]}))
}

func TestBuckets(t *testing.T) {
	ctx, a := newAccount(t)
	k := kops(gone)
	a.bucket("anothers", nil, "file")
	stay := reasons{
		a.bucket("clusters", k, "logs/1", live+"/config"): plan.NeverDeleted,
		a.bucket("infra", k, "prod/terraform.tfstate"):    plan.NeverDeleted,
		a.bucket("tfstate", k):                            plan.NeverDeleted,
	}
	locked := a.bucket("locked", k)
	before := a.picture()

	logs := a.bucket("logs", k, "a", "a", "b", "with space & <angle>", "deleted")
	must(a.S3.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &logs, Key: new("deleted")}))
	must(a.S3.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{Bucket: &logs, Key: new("unfinished")}))
	named := a.bucket("named", nil, "file")
	built := a.picture()

	if item := a.sweep(0).kept(logs); item.Reason != string(plan.HoldsData) || !strings.Contains(item.Next, "--delete-data bucket") {
		t.Errorf("the bucket is reported as %+v", item)
	}
	a.looksLike(built)
	stay[locked] = plan.NeverDeleted
	a.sweep(0, "--delete-data", "bucket", "--include", named).keeps(stay)
	a.looksLike(before)
}

func TestLogGroupsAndSnapshots(t *testing.T) {
	ctx, a := newAccount(t)
	for _, name := range []string{"/aws/eks/" + gone + "-2/cluster", "/aws/eks/" + gone + "/cluster/mine", "/aws/lambda/" + gone} {
		a.logGroup(name, nil)
	}
	protected := a.logGroup("/aws/containerinsights/"+gone+"/host", tags{resource.KeepTag: "yes"})
	volume := a.volume(nil)
	before := a.picture()

	control, insights := a.logGroup("/aws/eks/"+gone+"/cluster", nil), a.logGroup("/aws/containerinsights/"+gone+"/application", nil)
	a.logGroup("/apps/shop", owned(gone))
	snapshot := *must(a.EC2.CreateSnapshot(ctx, &ec2.CreateSnapshotInput{VolumeId: &volume, TagSpecifications: tags{"KubernetesCluster": gone}.on("snapshot")})).SnapshotId
	built := a.picture()

	outcome := a.sweep(0)
	a.looksLike(built)
	for _, name := range []string{control, insights, snapshot} {
		if item := outcome.kept(name); item.Reason != string(plan.HoldsData) || item.MonthlyUSD == nil {
			t.Errorf("%s is not listed as data with its cost: %+v", name, item)
		}
	}
	a.sweep(0, "--delete-data", "log-group", "--delete-data", "snapshot").keeps(reasons{protected: plan.KeepTag})
	a.looksLike(before)
}

func TestFileSystems(t *testing.T) {
	_, a := newAccount(t)
	anothers, shared := a.fileSystem("anothers", nil), a.fileSystem("shared", owned(gone))
	a.accessPoint(shared, owned(live))
	before := a.picture()

	own, point := a.fileSystem("own", owned(gone)), a.accessPoint(anothers, owned(gone))
	unclaimed := a.accessPoint(own, nil)
	data := a.picture()
	a.mount(own, a.network(kops(gone)))

	// The VPC goes, and the data stays.
	a.sweep(0).keeps(reasons{own: plan.HoldsData, shared: plan.HoldsData, point: plan.HoldsData, unclaimed: plan.HoldsData})
	a.looksLike(data)
	named := a.fileSystem("named", nil)
	a.mount(named, a.network(kops(gone)))
	a.sweep(3, "--delete-data", "file-system", "--include", named).keeps(reasons{shared: plan.InUse})
	a.looksLike(before)
}
