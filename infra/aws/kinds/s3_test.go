package kinds_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/price"
)

// bucketOf adds the cluster's bucket, with one version of a GiB on each page.
func bucketOf(w *world, keys ...string) {
	always[s3.ListBucketsInput](w, &s3.ListBucketsOutput{Buckets: []types.Bucket{{Name: new("logs"), BucketRegion: new(region)}}})
	always[s3.GetBucketTaggingInput](w, &s3.GetBucketTaggingOutput{TagSet: []types.Tag{{Key: new("KubernetesCluster"), Value: new(gone)}}})
	answer(w, func(in *s3.ListObjectVersionsInput) (*s3.ListObjectVersionsOutput, error) {
		i := 0
		if in.KeyMarker != nil {
			i = len(*in.KeyMarker)
		}
		return &s3.ListObjectVersionsOutput{
			Versions: []types.ObjectVersion{{Key: &keys[i], Size: new(int64(1 << 30))}}, IsTruncated: new(i+1 < len(keys)), NextKeyMarker: new(string(make([]byte, i+1))),
		}, nil
	})
	always[s3.DeleteObjectsInput](w, &s3.DeleteObjectsOutput{})
	always[s3.DeleteBucketInput](w, &s3.DeleteBucketOutput{})
	w.policy.DeleteData = []string{"bucket"}
}

func TestABucketThatIsKeptIsPricedOnlyIfAllOfItWasSeen(t *testing.T) {
	for keys, wantKnown := range map[*[]string]bool{{"a"}: true, {"a", "b"}: false} {
		inWorld(t, func(t *testing.T, w *world) {
			bucketOf(w, *keys...)
			w.policy.DeleteData = nil
			if usd, known := price.Monthly(w.keptAs(w.sweep(sweep.Done), "logs", plan.HoldsData).Resource); known != wantKnown || known && usd <= 0 {
				t.Errorf("%d pages cost %v, known: %t", len(*keys), usd, known)
			}
		})
	}
}

func TestStateOnALaterPageKeepsABucket(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		bucketOf(w, "a", "b", "z/terraform.tfstate")
		w.keptAs(w.sweep(sweep.Done), "logs", plan.NeverDeleted)
		w.neverSent("DeleteObjects")
	})
}

func TestABucketThatIsStillWrittenToEndsTheRun(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		bucketOf(w, "a")
		answer(w, func(*s3.DeleteBucketInput) (*s3.DeleteBucketOutput, error) { return nil, refusal("BucketNotEmpty") })
		w.keptAs(w.sweep(sweep.Left), "logs", plan.Refused)
	})
}

func TestAnObjectThatCannotBeDeletedFailsTheRun(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		bucketOf(w, "a")
		always[s3.DeleteObjectsInput](w, &s3.DeleteObjectsOutput{Errors: []types.Error{{Code: new("AccessDenied")}}})
		w.sweep(sweep.Failed)
		w.neverSent("DeleteBucket")
	})
}

func TestANameThatHasLeftTheAccountIsNotEmptied(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		bucketOf(w, "a")
		w.beforeApply = func() {
			always[s3.ListBucketsInput](w, &s3.ListBucketsOutput{})
			time.Sleep(10 * time.Second)
		}
		w.sweep(sweep.Done)
		w.neverSent("DeleteObjects", "DeleteBucket")
	})
}
