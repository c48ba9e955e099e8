// Package backup is the record that a snapshot carries in its tags, from which its volume can be made again.
//
// The record is compressed JSON in base64, cut into tags. That fits a volume's own 50 tags into the 50
// of its snapshot, and keeps every cluster's key and name out of sight of tools that delete by tag.
// It is a stored format: later releases must read it.
package backup

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

const (
	// FormatTag marks a snapshot as ours. Its value is the format's version.
	FormatTag = resource.OwnTagPrefix + "snapshot"
	// VolumeTag holds the ID of the volume.
	VolumeTag = resource.OwnTagPrefix + "volume"

	version     = "1"
	piecePrefix = resource.OwnTagPrefix + "restore-"
	pieceLength = 256
	maxRecord   = 1 << 20
)

// Record is what it takes to make a volume again.
type Record struct {
	Volume     resource.ID   `json:"volume"`
	Clusters   []string      `json:"clusters,omitempty"`
	Type       string        `json:"type"`
	GiB        int32         `json:"gib"`
	IOPS       int32         `json:"iops,omitempty"`
	Throughput int32         `json:"throughput,omitempty"`
	Zone       string        `json:"zone"`
	Encrypted  bool          `json:"encrypted,omitempty"`
	KMSKey     string        `json:"kmsKey,omitempty"`
	Tags       resource.Tags `json:"tags"`
}

// Of returns the record of a volume.
func Of(volume *resource.Resource, clusters []string) Record {
	v := volume.Volume
	tags := slices.DeleteFunc(slices.Clone(volume.Tags), func(t resource.Tag) bool {
		return strings.HasPrefix(t.Key, "aws:") || strings.HasPrefix(t.Key, resource.OwnTagPrefix)
	})
	return Record{volume.ID, clusters, v.Type, v.GiB, v.IOPS, v.Throughput, v.Zone, v.Encrypted, v.KMSKey, tags}
}

// SnapshotTags returns the tags that hold the record. They leave room for the keep tag.
func (r Record) SnapshotTags() (resource.Tags, error) {
	var packed bytes.Buffer
	zipper := zlib.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(zipper).Encode(r), zipper.Close()); err != nil {
		return nil, err
	}
	tags := resource.Tags{{Key: FormatTag, Value: version}, {Key: VolumeTag, Value: string(r.Volume)}}
	for piece := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, packed.Bytes()), pieceLength) {
		tags = append(tags, resource.Tag{Key: fmt.Sprintf("%s%02d", piecePrefix, len(tags)-2), Value: string(piece)})
	}
	if len(tags) >= resource.MaxTags {
		return nil, errors.New("the volume's tags are too long to be recorded on a snapshot")
	}
	return tags.Sorted(), nil
}

// Read returns the record in a snapshot's tags.
func Read(tags resource.Tags) (Record, error) {
	var record Record
	switch format := tags.Get(FormatTag); format {
	case version:
	case "":
		return record, errors.New("clustersweep did not take it")
	default:
		return record, fmt.Errorf("its tags are of format version %q; this release reads version %s, so upgrade clustersweep", format, version)
	}
	var text strings.Builder
	for _, tag := range slices.Clone(tags).Sorted() {
		if strings.HasPrefix(tag.Key, piecePrefix) {
			text.WriteString(tag.Value)
		}
	}
	unzipped, err := zlib.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text.String())))
	var data []byte
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(unzipped, maxRecord))
	}
	if err == nil {
		err = json.Unmarshal(data, &record)
	}
	if err != nil {
		return record, fmt.Errorf("its %s* tags are damaged: %w", piecePrefix, err)
	}
	return record, nil
}

// VolumeTags returns the tags of the restored volume: its own, and the keep tag. If it had all 50 that
// AWS allows, the last makes room.
func (r Record) VolumeTags() resource.Tags {
	tags := slices.Clone(r.Tags[:min(len(r.Tags), resource.MaxTags-1)])
	return append(tags, resource.Tag{Key: resource.KeepTag, Value: "restored from " + string(r.Volume)}).Sorted()
}

// Backup is a completed snapshot of ours.
type Backup struct {
	Record
	Snapshot resource.ID
	Region   string
}
