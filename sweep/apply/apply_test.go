package apply

import (
	"context"
	"testing"
	"time"

	"github.com/clustersweep/clustersweep/sweep/backup"
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// forgetful knows no volume when it is asked for a snapshot, but would delete one.
type forgetful struct {
	Cloud
	asked, deleted bool
}

func (f *forgetful) Snapshot(context.Context, *resource.Resource, backup.Record, time.Time) (resource.ID, []resource.Call, error) {
	f.asked = true
	return "", nil, nil
}

func (f *forgetful) Delete(context.Context, *resource.Resource) ([]resource.Call, error) {
	f.deleted = true
	return nil, nil
}

type trusting struct{}

func (trusting) Check(context.Context, []cluster.Key) error { return nil }

func (trusting) Waited(time.Duration) {}

func TestAVolumeThatSeemsGoneIsNotDeletedWithoutItsSnapshot(t *testing.T) {
	inv := &resource.Inventory{Regions: []string{"eu-west-1"}, Resources: []*resource.Resource{{
		ID: "vol-1", Kind: &resource.Kind{Class: resource.Volume}, Region: "eu-west-1", State: resource.Detached,
		Volume: &resource.VolumeSpec{}, Tags: resource.Tags{{Key: cluster.LegacyKey, Value: "gone"}},
	}}}
	cloud := &forgetful{}
	Runner{Cloud: cloud, Guard: trusting{}}.Run(t.Context(), plan.Decide(inv, plan.Policy{Rules: policy.Default(), Clusters: []string{"gone"}}, time.Now()))
	if !cloud.asked || cloud.deleted {
		t.Errorf("%+v", cloud)
	}
}
