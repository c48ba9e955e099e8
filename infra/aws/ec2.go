package aws

import (
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

var wildcards = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`)

// Filter returns an EC2 filter in which the values match only themselves.
func Filter(name string, values ...string) types.Filter {
	escaped := make([]string, len(values))
	for i, value := range values {
		escaped[i] = wildcards.Replace(value)
	}
	return types.Filter{Name: &name, Values: escaped}
}

// IDs returns the resources' IDs.
func IDs(resources []*resource.Resource) []string {
	return Map(resources, func(r *resource.Resource) string { return string(r.ID) })
}

// Map converts each item.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Tag makes a tag of the pair that the SDK gives.
func Tag(key, value *string) resource.Tag {
	return resource.Tag{Key: sdk.ToString(key), Value: sdk.ToString(value)}
}

// TagsOf converts a service's tags.
func TagsOf[T any](tags []T, convert func(T) resource.Tag) resource.Tags {
	return resource.Tags(Map(tags, convert)).Sorted()
}

// FromEC2 converts EC2's tags.
func FromEC2(tags []types.Tag) resource.Tags {
	return TagsOf(tags, func(t types.Tag) resource.Tag { return Tag(t.Key, t.Value) })
}

// ToEC2 is the reverse of FromEC2.
func ToEC2(tags resource.Tags) []types.Tag {
	return Map(tags, func(t resource.Tag) types.Tag { return types.Tag{Key: &t.Key, Value: &t.Value} })
}
