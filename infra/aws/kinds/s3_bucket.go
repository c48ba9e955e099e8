package kinds

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var bucket = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "bucket", Label: "S3 bucket", Class: resource.Data, Global: true, OptIn: "bucket"},
	Attribution: byTag + ", or `--include`. Never a kops or Terraform state store, or one under Object Lock. One of over 1,000 objects is priced only when it is to be deleted",
	WaitsFor:    "Its versions, delete markers and unfinished uploads",
	Reads:       []string{"s3:ListAllMyBuckets", "s3:GetBucketTagging", "s3:GetBucketObjectLockConfiguration", "s3:ListBucketVersions", "s3:ListBucketMultipartUploads"},
	Deletes:     []string{"s3:DeleteObject", "s3:DeleteObjectVersion", "s3:AbortMultipartUpload", "s3:DeleteBucket"},
	StackTypes:  []string{"AWS::S3::Bucket"}, ARNTypes: []string{"s3"},
	List: func(ctx context.Context, c client) (many, error) {
		found, err := listBuckets(ctx, c, nil)
		return found, cmp.Or(err, aws.Fill(found, bucketGone, func(r one) (err error) {
			if r.Tags, err = bucketTags(ctx, c, r); isClaimed(r) {
				sampleBucket(ctx, c, r)
			}
			return err
		}))
	},
	Inspect: aws.OneByOne(bucketGone, inspectBucket),
	Identify: func(ctx context.Context, c client, r one) (string, error) {
		found, err := listBuckets(ctx, c, &r.Name)
		if i := slices.IndexFunc(found, func(now one) bool { return now.ID == r.ID }); i >= 0 {
			return found[i].Identity, nil
		}
		// Names are shared by all accounts, so whatever answers to it now is someone else's.
		return "", cmp.Or(err, aws.Answered(&bucketGone[0], nil))
	},
	Delete: func(ctx context.Context, c client, r one) error {
		if err := emptyBucket(ctx, s3For(c, r), &r.Name); err != nil {
			return err
		}
		return errorOf(s3For(c, r).DeleteBucket(ctx, &s3.DeleteBucketInput{Bucket: &r.Name}))
	},
	Gone: bucketGone, Busy: []string{"BucketNotEmpty", "OperationAborted", "InternalError", "SlowDown"},
	Tagger: singly([]string{"s3:PutBucketTagging"}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return retagBucket(ctx, c, r, tags, tags)
	}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return retagBucket(ctx, c, r, tags, nil)
	}),
})

var bucketGone = []string{"NoSuchBucket"}

// s3For returns the client of the bucket's own region.
func s3For(c client, r one) *s3.Client { return c.In(cmp.Or(r.Scope, resource.Global)).S3 }

func listBuckets(ctx context.Context, c client, prefix *string) (many, error) {
	// Only a paged listing gives each bucket's region.
	pages := s3.NewListBucketsPaginator(c.S3, &s3.ListBucketsInput{MaxBuckets: sdk.Int32(1000), Prefix: prefix})
	return aws.Collect(ctx, pages, func(p *s3.ListBucketsOutput) []types.Bucket { return p.Buckets }, func(b types.Bucket) one {
		r := named(c, "bucket", b.Name)
		bornAt(r, b.CreationDate)
		if r.Scope = sdk.ToString(b.BucketRegion); slices.Contains(c.IgnoreRegions, r.Scope) {
			return nil
		}
		return r
	})
}

func bucketTags(ctx context.Context, c client, r one) (resource.Tags, error) {
	out, err := s3For(c, r).GetBucketTagging(ctx, &s3.GetBucketTaggingInput{Bucket: &r.Name})
	if err != nil {
		return nil, aws.Ignore(err, "NoSuchTagSet")
	}
	return aws.TagsOf(out.TagSet, func(t types.Tag) resource.Tag { return aws.Tag(t.Key, t.Value) }), nil
}

// retagBucket reads the tags again first, since S3 can only replace the whole set.
func retagBucket(ctx context.Context, c client, r one, drop, add resource.Tags) error {
	tags, err := bucketTags(ctx, c, r)
	if err != nil {
		return err
	}
	tags = append(slices.DeleteFunc(tags, func(t resource.Tag) bool { return drop.Has(t.Key) }), add...)
	if len(tags) == 0 {
		return errorOf(s3For(c, r).DeleteBucketTagging(ctx, &s3.DeleteBucketTaggingInput{Bucket: &r.Name}))
	}
	return errorOf(s3For(c, r).PutBucketTagging(ctx, &s3.PutBucketTaggingInput{Bucket: &r.Name, Tagging: &types.Tagging{
		TagSet: aws.Map(tags, func(t resource.Tag) types.Tag { return types.Tag{Key: &t.Key, Value: &t.Value} }),
	}}))
}
