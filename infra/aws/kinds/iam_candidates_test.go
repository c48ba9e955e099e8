package kinds_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	taggingtypes "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi/types"

	"github.com/clustersweep/clustersweep/sweep"
)

func TestAmongManyProfilesOnlyCandidatesAreReadAndIAMDecides(t *testing.T) {
	const prefix, key = "arn:aws:iam::123456789012:instance-profile/", "kubernetes.io/cluster/" + gone
	for name, c := range map[string]struct {
		taggingFails bool
		mostReads    int
	}{"with the Tagging API": {false, 10}, "without it": {true, 110}} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				w.policy.SkipKinds = []string{"other"}
				ours := []string{gone + "_123", "odd-name"}
				names := append(slices.Clone(ours), "retagged", gone+"-but-untagged")
				for i := range 100 {
					names = append(names, fmt.Sprint("app-", i))
				}
				profile := func(name string) types.InstanceProfile {
					return types.InstanceProfile{InstanceProfileName: &name, InstanceProfileId: &name, Arn: new(prefix + name)}
				}
				list := &iam.ListInstanceProfilesOutput{}
				for _, name := range names {
					list.InstanceProfiles = append(list.InstanceProfiles, profile(name))
				}
				always[iam.ListInstanceProfilesInput](w, list)
				answer(w, func(*tagging.GetResourcesInput) (*tagging.GetResourcesOutput, error) {
					if c.taggingFails {
						return nil, refusal("AccessDenied")
					}
					tags := []taggingtypes.Tag{{Key: new(key), Value: new("owned")}}
					return &tagging.GetResourcesOutput{ResourceTagMappingList: []taggingtypes.ResourceTagMapping{
						{ResourceARN: new(prefix + "odd-name"), Tags: tags}, {ResourceARN: new(prefix + "retagged"), Tags: tags},
					}}, nil
				})
				var reads int
				answer(w, func(in *iam.GetInstanceProfileInput) (*iam.GetInstanceProfileOutput, error) {
					reads++
					p := profile(*in.InstanceProfileName)
					if slices.Contains(ours, *in.InstanceProfileName) {
						p.Tags = []types.Tag{{Key: new(key), Value: new("owned")}}
					}
					return &iam.GetInstanceProfileOutput{InstanceProfile: &p}, nil
				})
				var deleted []string
				answer(w, func(in *iam.DeleteInstanceProfileInput) (*iam.DeleteInstanceProfileOutput, error) {
					deleted = append(deleted, *in.InstanceProfileName)
					return &iam.DeleteInstanceProfileOutput{}, nil
				})
				w.sweep(sweep.Done)
				if slices.Sort(deleted); !slices.Equal(deleted, ours) || reads > c.mostReads {
					t.Errorf("deleted %v after %d reads", deleted, reads)
				}
			})
		})
	}
}
