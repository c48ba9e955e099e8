package kinds

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/errgroup"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// stateStores tell, from one key or from its name, a bucket that other clusters and stacks depend on.
var stateStores = []struct {
	what      string
	key, name *regexp.Regexp
}{
	{"a Terraform state bucket", regexp.MustCompile(`\.tf(state|lock)(\.backup)?$|^env:/`), regexp.MustCompile(`tf-?state|(terraform|tofu).*state`)},
	{
		"a kops state store", regexp.MustCompile(`(^|/)(cluster(-completed)?\.spec|kops-version\.txt)$|/instancegroup/|(^|/)[^/]+\.[^/]+/config$`),
		regexp.MustCompile(`kops.*state|state-store`),
	},
}

// inspectBucket reads every key, a page at a time, since nothing else tells a state store.
func inspectBucket(ctx context.Context, c client, r one) error {
	lock, err := s3For(c, r).GetObjectLockConfiguration(ctx, &s3.GetObjectLockConfigurationInput{Bucket: &r.Name})
	if err == nil && lock.ObjectLockConfiguration != nil && lock.ObjectLockConfiguration.ObjectLockEnabled == types.ObjectLockEnabledEnabled {
		r.Contents = "a bucket under Object Lock"
	} else if err := aws.Ignore(err, "ObjectLockConfigurationNotFoundError"); err != nil {
		return err
	}
	r.Usage, r.Note = resource.Usage{}, ""
	for pages := s3.NewListObjectVersionsPaginator(s3For(c, r), &s3.ListObjectVersionsInput{Bucket: &r.Name}); r.Contents == "" && pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		weigh(r, page)
	}
	return nil
}

// sampleBucket reads one page, which sizes a small bucket that is only reported. S3 has no call for a bucket's size.
func sampleBucket(ctx context.Context, c client, r one) {
	page, err := s3For(c, r).ListObjectVersions(ctx, &s3.ListObjectVersionsInput{Bucket: &r.Name})
	if err != nil {
		r.Note = "of unknown size, since its objects cannot be listed"
		return
	}
	if weigh(r, page); sdk.ToBool(page.IsTruncated) {
		r.Note = fmt.Sprintf("more than %d objects and %.1f GiB", len(page.Versions), r.Usage.Units)
	}
}

// weigh adds a page to the bucket's size, and looks in it for signs of a state store.
func weigh(r one, page *s3.ListObjectVersionsOutput) {
	for _, version := range page.Versions {
		r.Usage.Units += float64(sdk.ToInt64(version.Size)) / gibibyte
	}
	if !sdk.ToBool(page.IsTruncated) {
		r.Usage.Type = resource.WholeBucket
	}
	for _, store := range stateStores {
		if store.name.MatchString(r.Name) || slices.ContainsFunc(page.Versions, func(v types.ObjectVersion) bool { return store.key.MatchString(sdk.ToString(v.Key)) }) {
			r.Contents = store.what
		}
	}
}

// pagesAtOnce stays near the 3,500 deletions a second that S3 promises for one prefix.
const pagesAtOnce = 3

// emptyBucket goes through the bucket once, with a few pages in memory at a time. It does not chase a
// writer: a bucket that is still written to refuses to be deleted, and is reported.
func emptyBucket(ctx context.Context, api *s3.Client, name *string) error {
	if err := abortUploads(ctx, api, name); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(pagesAtOnce)
	// A page is deleted only once the next has been read, so that a listing resumes from a version that exists.
	var held []types.ObjectIdentifier
	release := func(next []types.ObjectIdentifier) {
		for batch := range slices.Chunk(held, 1000) {
			group.Go(func() error { return deleteObjects(ctx, api, name, batch) })
		}
		held = next
	}
	err := aws.EachPage(ctx, s3.NewListObjectVersionsPaginator(api, &s3.ListObjectVersionsInput{Bucket: name}), func(page *s3.ListObjectVersionsOutput) {
		release(slices.Concat(
			aws.Map(page.Versions, func(v types.ObjectVersion) types.ObjectIdentifier {
				return types.ObjectIdentifier{Key: v.Key, VersionId: v.VersionId}
			}),
			aws.Map(page.DeleteMarkers, func(m types.DeleteMarkerEntry) types.ObjectIdentifier {
				return types.ObjectIdentifier{Key: m.Key, VersionId: m.VersionId}
			})))
	})
	if err == nil {
		release(nil)
	}
	return cmp.Or(group.Wait(), err)
}

func deleteObjects(ctx context.Context, api *s3.Client, name *string, objects []types.ObjectIdentifier) error {
	out, err := api.DeleteObjects(ctx, &s3.DeleteObjectsInput{Bucket: name, Delete: &types.Delete{Objects: objects, Quiet: sdk.Bool(true)}})
	if err == nil && len(out.Errors) > 0 {
		return aws.Answered(out.Errors[0].Code, out.Errors[0].Message)
	}
	return err
}

func abortUploads(ctx context.Context, api *s3.Client, name *string) error {
	for pages := s3.NewListMultipartUploadsPaginator(api, &s3.ListMultipartUploadsInput{Bucket: name}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		var group errgroup.Group
		group.SetLimit(16)
		for _, upload := range page.Uploads {
			group.Go(func() error {
				return aws.Ignore(errorOf(api.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: name, Key: upload.Key, UploadId: upload.UploadId})), "NoSuchUpload")
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}
