package plan_test

import (
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/clustersweep/clustersweep/sweep/plan"
)

// savedVersion1 must be read by every release.
const savedVersion1 = `{
  "format": "clustersweep-plan",
  "version": 1,
  "created": "2027-01-04T10:00:00Z",
  "account": "123456789012",
  "regions": ["us-east-1"],
  "clusters": ["gone"],
  "allowLive": true,
  "network": true,
  "include": ["eipalloc-1"],
  "rules": {"protect": ["prod*"], "grace": "3d", "volumes": "snapshot", "maxClusters": 50, "maxResources": 5000},
  "steps": [
    {"action": "delete", "kind": "volume", "id": "vol-1", "name": "data", "region": "us-east-1", "clusters": ["gone"], "reason": "tagged", "detail": "KubernetesCluster=gone", "snapshot": true},
    {"action": "delete", "kind": "role", "id": "role/global/nodes.gone", "identity": "AROA1", "region": "global"}
  ],
  "kept": [{"kind": "vpc", "id": "vpc-1", "region": "us-east-1", "reason": "shared"}]
}
`

func TestASavedPlanReadsWholeHoweverItWasSaved(t *testing.T) {
	want, err := plan.ReadSaved(strings.NewReader(savedVersion1), nil)
	if err != nil {
		t.Fatal(err)
	}
	p := want.Policy()
	if !p.AllowLive || !p.Network || p.Adopt[0] != "eipalloc-1" || p.Protect[0] != "prod*" || !want.Steps[0].Snapshot || want.Steps[1].Identity != "AROA1" || len(want.Kept) != 1 {
		t.Errorf("%+v", want)
	}
	var rewritten strings.Builder
	if err := want.Write(&rewritten); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(savedVersion1, "\n", "\r\n"), "BOM": "\ufeff" + savedVersion1,
		"blank lines": strings.ReplaceAll(savedVersion1, "\n", "\n\n"), "written again": rewritten.String(),
	} {
		if got, err := plan.ReadSaved(strings.NewReader(text), nil); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, strings.Repeat(" ", len(p))), nil }

func TestABadSavedPlanIsRefusedWithItsCause(t *testing.T) {
	edited := func(old, with string) io.Reader {
		return strings.NewReader(strings.Replace(savedVersion1, old, with, 1))
	}
	for want, file := range map[string]io.Reader{
		"cut short":                       strings.NewReader(savedVersion1[:len(savedVersion1)/2]),
		"larger than the limit of 64 MiB": endless{},
		"exceeded max depth":              strings.NewReader(strings.Repeat("[", 1e5)),
		"format version 2":                edited(`"version": 1`, `"version": 2, "newField": 1`),
		"not a clustersweep plan":         edited("clustersweep-plan", "other"),
		`unknown field "protcet"`:         edited("protect", "protcet"),
		"line 6: ":                        edited(`"regions": [`, `"regions": [,`),
		`line 3: "version" cannot be`:     edited(`"version": 1`, `"version": "1"`),
		"a known action":                  edited(`"delete"`, `"destroy"`),
		"takes a snapshot":                edited(`"volumes": "snapshot"`, `"volumes": "delete"`),
		"cannot be combined":              edited(`"network"`, `"orphans"`),
	} {
		if _, err := plan.ReadSaved(file, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v; want %q", err, want)
		}
	}
}
