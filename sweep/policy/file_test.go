package policy

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

var kinds = []*resource.Kind{{Name: "volume"}, {Name: "bucket", OptIn: "bucket"}}

// version1 has every key of format version 1, and must always be read like this.
const version1 = `version: 1
accounts: [012345678901]
ignoreRegions: [ap-east-1]
skipKinds: [volume]
include: ["ci-*"]
protect:
  - prod
  - 2024
protectTags: [team=payments]
grace: 7d
volumes: keep
deleteData: [bucket]
expireSnapshots: 720h
maxClusters: 5
maxResources: 100
`

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	want := Rules{
		Accounts: []string{"012345678901"}, IgnoreRegions: []string{"ap-east-1"}, SkipKinds: []string{"volume"}, Include: []string{"ci-*"},
		Protect: []string{"prod", "2024"}, ProtectTags: []string{"team=payments"}, Grace: Duration(7 * 24 * time.Hour), Volumes: KeepVolumes,
		DeleteData: []string{"bucket"}, ExpireSnapshots: Duration(720 * time.Hour), MaxClusters: 5, MaxResources: 100,
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(version1)
	for name, text := range map[string]string{
		"clean": version1, "CRLF": strings.ReplaceAll(version1, "\n", "\r\n"), "BOM": "\ufeff" + version1, "UTF-16": utf16,
		"blank lines": "\n\n" + strings.ReplaceAll(version1, "\n", "\n\n"), "no last newline": strings.TrimSpace(version1), "a marker": "---\n" + version1,
	} {
		if got, err := Read(strings.NewReader(text), kinds); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestWhatIsNotUnderstoodIsRefusedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"grace: 1h\nProtect: [a]":              `line 2: unknown key "Protect"`,
		"protect: [a]\nprotect: [b]":           `line 2: "protect" is set twice`,
		"protect: prod":                        "line 1: protect: want a list",
		"protect:\n  - a\n  - b, c":            `line 3: protect: "b, c" is not one cluster name`,
		"protect:\n  - a\n  -":                 "line 3: protect lacks a value; is the file cut short?",
		"grace: 1h\nprotect:":                  "line 2: protect lacks a value",
		"protect: [a, b":                       "did not find expected",
		"protectTags:\n  - team: payments":     "line 2: protectTags: want a list",
		"protectTags: [team = payments]":       "no space around =",
		"grace: 1h\nprotectTags: [\xe9quipe]":  "line 2: this is not UTF-8",
		"grace: 72":                            `line 1: grace: "72" is not a duration`,
		"grace: -1h":                           "is not a duration",
		"volumes: Snapshot":                    `line 1: volumes: "Snapshot" is not one of snapshot, keep, delete`,
		"deleteData: [volume]":                 `"volume" is not one of bucket`,
		"accounts: [1234]":                     "not an account ID",
		"maxClusters: 0":                       "not a number above zero",
		"maxClusters: 1.5":                     "want a whole number",
		"newKey: 1\nversion: 2":                "line 2: format version 2",
		"grace: 1h\n---\nprotect: [a]":         "a policy is one document",
		"":                                     "holds no settings",
		"- a":                                  "line 1: want `key: value`",
		strings.Repeat("#", MaxSize+1):         "larger than the limit of 256 KiB",
		"protect: " + strings.Repeat("[", 2e4): "exceeded max depth",
	} {
		if _, err := Read(strings.NewReader(text), kinds); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: %v; want %q", text, err, want)
		}
	}
}

func TestPatterns(t *testing.T) {
	admits := Rules{Include: []string{"ci-*", "a.b", "prod"}, Protect: []string{"PROD", "*-keep"}}.Admits()
	for name, want := range map[string]bool{"ci-1": true, "ci-": true, "xci-1": false, "a.b": true, "axb": false, "prod": false, "ci-1-keep": false} {
		if admits(name) != want {
			t.Errorf("%s is admitted: %v", name, !want)
		}
	}
}
