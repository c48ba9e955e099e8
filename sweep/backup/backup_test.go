package backup

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

var record = Record{
	Volume: "vol-1", Clusters: []string{"gone"}, Type: "io2", GiB: 20, IOPS: 4000, Throughput: 125, Zone: "eu-west-1b", Encrypted: true, KMSKey: "key-1",
	Tags: resource.Tags{{Key: "Name", Value: "données"}, {Key: "kubernetes.io/cluster/gone", Value: "owned"}},
}

// Snapshots that carry these tags exist, so they must always be read like this.
func TestVersion1StillReads(t *testing.T) {
	got, err := Read(resource.Tags{
		{Key: "clustersweep/restore-00", Value: "eJwtjkkOwjAMRe/idUoHwSZXQOICiEUHK63aJlFiU4WqB+IcXAy3sPuW3x9WeLqJZwS9i6wEBe3EkTBE0HcwziI8FFDyOzK4SgAzNKCrQsnphToXhWjqg2PTeybQZXVR8NqtGpCzBSNlZSNOtG1InrADTYFRwTjHKybBRkxHOdVGIle41cemzln7eWOUz8gNBouE8TS4/D8yN78Wt1gJ3bYvpCdD0Q=="},
		{Key: "clustersweep/snapshot", Value: "1"},
		{Key: "clustersweep/volume", Value: "vol-1"},
	})
	if err != nil || !reflect.DeepEqual(got, record) {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestFiftyTagsFitAndNoneShowsTheCluster(t *testing.T) {
	full := record
	full.Tags = slices.Clone(record.Tags)
	for i := range 48 {
		full.Tags = append(full.Tags, resource.Tag{Key: fmt.Sprintf("team/%02d", i), Value: strings.Repeat(fmt.Sprint(i*7919), 40)})
	}
	tags, err := full.SnapshotTags()
	if err != nil {
		t.Fatal(err)
	}
	for _, tag := range tags {
		if !strings.HasPrefix(tag.Key, resource.OwnTagPrefix) || len(tag.Value) > 256 || tag.Value == "gone" {
			t.Errorf("tag %v", tag)
		}
	}
	got, err := Read(tags)
	if restored := got.VolumeTags(); err != nil || !reflect.DeepEqual(got, full) || len(restored) != 50 || !restored.Has(resource.KeepTag) {
		t.Errorf("%+v, %v", got, err)
	}
	if _, err := Read(tags[1:]); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("with a piece missing: %v", err)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	if _, err := Read(resource.Tags{{Key: FormatTag, Value: "2"}}); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Error(err)
	}
}
