package kinds

import (
	"context"
	"regexp"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/errgroup"

	"github.com/clustersweep/clustersweep/infra/aws"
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
	for _, store := range stateStores {
		if store.name.MatchString(r.Name) {
			r.Contents = store.what
		}
	}
	pages := s3.NewListObjectVersionsPaginator(s3For(c, r), &s3.ListObjectVersionsInput{Bucket: &r.Name})
	for r.Contents == "" && pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, version := range page.Versions {
			r.Usage.Units += float64(sdk.ToInt64(version.Size)) / gibibyte
			for _, store := range stateStores {
				if store.key.MatchString(sdk.ToString(version.Key)) {
					r.Contents = store.what
				}
			}
		}
	}
	return nil
}

// emptyBucket deletes the first page of what is left until nothing is, so it holds one page at a time
// and also gets what is written meanwhile.
func emptyBucket(ctx context.Context, api *s3.Client, name *string) error {
	if err := abortUploads(ctx, api, name); err != nil {
		return err
	}
	for {
		page, err := api.ListObjectVersions(ctx, &s3.ListObjectVersionsInput{Bucket: name})
		if err != nil {
			return err
		}
		objects := slices.Concat(
			aws.Map(page.Versions, func(v types.ObjectVersion) types.ObjectIdentifier {
				return types.ObjectIdentifier{Key: v.Key, VersionId: v.VersionId}
			}),
			aws.Map(page.DeleteMarkers, func(m types.DeleteMarkerEntry) types.ObjectIdentifier {
				return types.ObjectIdentifier{Key: m.Key, VersionId: m.VersionId}
			}))
		if len(objects) == 0 {
			return nil
		}
		for batch := range slices.Chunk(objects, 1000) {
			out, err := api.DeleteObjects(ctx, &s3.DeleteObjectsInput{Bucket: name, Delete: &types.Delete{Objects: batch, Quiet: sdk.Bool(true)}})
			if err != nil {
				return err
			} else if len(out.Errors) > 0 {
				return aws.Answered(out.Errors[0].Code, out.Errors[0].Message)
			}
		}
	}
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
