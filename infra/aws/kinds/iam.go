package kinds

import (
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var (
	iamGone = []string{"NoSuchEntity"}
	iamBusy = []string{"DeleteConflict"}
	iamPage = sdk.Int32(1000)
)

// inIAM starts a resource. AWS's own ID tells it from a later one of the same name.
func inIAM(c client, kind string, name, resourceARN, uniqueID *string, created *time.Time) one {
	r := named(c, kind, name)
	r.Handle, r.Aliases, r.Identity, r.Created = sdk.ToString(resourceARN), []resource.ID{id(resourceARN)}, sdk.ToString(uniqueID), sdk.ToTime(created)
	return r
}

func fromIAM(tags []types.Tag) resource.Tags {
	return aws.TagsOf(tags, func(t types.Tag) resource.Tag { return aws.Tag(t.Key, t.Value) })
}

func toIAM(tags resource.Tags) []types.Tag {
	return aws.Map(tags, func(t resource.Tag) types.Tag { return types.Tag{Key: &t.Key, Value: &t.Value} })
}
