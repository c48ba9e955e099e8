// Package policy holds the standing rules of a sweep, and reads them from a policy file.
package policy

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Volumes says what becomes of a dead cluster's volumes.
type Volumes string

// The choices.
const (
	SnapshotVolumes Volumes = "snapshot"
	KeepVolumes     Volumes = "keep"
	DeleteVolumes   Volumes = "delete"
)

// Rules are the settings that the CLI and the Lambda share. The keys are a stored format.
type Rules struct {
	// Accounts, if any are given, are the only ones that may be read or swept.
	Accounts      []string `yaml:"accounts" json:"accounts,omitempty"`
	IgnoreRegions []string `yaml:"ignoreRegions" json:"ignoreRegions,omitempty"`
	SkipKinds     []string `yaml:"skipKinds" json:"skipKinds,omitempty"`
	// Include, if any patterns are given, limits sweeps to the clusters that match. "*" is any run of characters.
	Include []string `yaml:"include" json:"include,omitempty"`
	// Protect names clusters that are never swept, in the same way.
	Protect []string `yaml:"protect" json:"protect,omitempty"`
	// ProtectTags, each "key" or "key=value", act as the keep tag does.
	ProtectTags []string `yaml:"protectTags" json:"protectTags,omitempty"`
	Grace       Duration `yaml:"grace" json:"grace"`
	Volumes     Volumes  `yaml:"volumes" json:"volumes"`
	DeleteData  []string `yaml:"deleteData" json:"deleteData,omitempty"`
	// ExpireSnapshots is the age at which an unattended sweep deletes our own snapshots. Zero is never.
	ExpireSnapshots Duration `yaml:"expireSnapshots" json:"expireSnapshots,omitempty"`
	MaxClusters     int      `yaml:"maxClusters" json:"maxClusters"`
	MaxResources    int      `yaml:"maxResources" json:"maxResources"`
}

// Default returns the rules that hold with no policy file.
func Default() Rules {
	return Rules{Grace: Duration(72 * time.Hour), Volumes: SnapshotVolumes, MaxClusters: 50, MaxResources: 5000}
}

// Admits returns a test of whether a cluster may be swept.
func (r Rules) Admits() func(name string) bool {
	// Protection ignores letter case, so that a slip of the shift key never exposes a cluster.
	include, protect := matcher("", r.Include), matcher("(?i)", r.Protect)
	return func(name string) bool {
		return (len(r.Include) == 0 || include.MatchString(name)) && (len(r.Protect) == 0 || !protect.MatchString(name))
	}
}

func matcher(flags string, patterns []string) *regexp.Regexp {
	quoted := make([]string, len(patterns))
	for i, pattern := range patterns {
		quoted[i] = strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "")), `\*`, ".*")
	}
	return regexp.MustCompile(flags + "(?s)^(?:" + strings.Join(quoted, "|") + ")$")
}

// Protecting returns the tag that protects a resource, if it has one.
func (r Rules) Protecting(tags resource.Tags) (resource.Tag, bool) {
	for _, tag := range tags {
		if strings.EqualFold(tag.Key, resource.KeepTag) || slices.ContainsFunc(r.ProtectTags, func(rule string) bool {
			return strings.EqualFold(rule, tag.Key) || strings.EqualFold(rule, tag.String())
		}) {
			return tag, true
		}
	}
	return resource.Tag{}, false
}
