package schemas

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/invopop/jsonschema"

	"github.com/clustersweep/clustersweep/infra/aws/kinds"
	"github.com/clustersweep/clustersweep/sweep/apply"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/report"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var update = flag.Bool("update", false, "write the schemas")

// formats say what the types alone do not.
var formats = []struct {
	file, title string
	root        reflect.Type
	// open is set for what clustersweep only writes, since a later release may add fields to it.
	open   bool
	refine func(*jsonschema.Schema)
}{
	{"policy.schema.json", "clustersweep policy", reflect.TypeFor[policy.File](), false, func(s *jsonschema.Schema) {
		s.Properties.Value("version").Const = policy.Version
		refineRules(s)
	}},
	{"plan.schema.json", "clustersweep saved plan", reflect.TypeFor[plan.Saved](), false, func(s *jsonschema.Schema) {
		s.Properties.Value("format").Const = plan.SavedFormat
		s.Properties.Value("version").Const = plan.SavedVersion
		refineRules(s.Definitions["Rules"])
	}},
	{"report.schema.json", "clustersweep report", reflect.TypeFor[report.Document](), true, func(s *jsonschema.Schema) {
		s.Properties.Value("version").Const = report.Version
		price := s.Definitions["Item"].Properties.Value("monthlyUSD")
		price.Type, price.AnyOf = "", []*jsonschema.Schema{{Type: "number"}, {Type: "null"}}
	}},
	{"audit.schema.json", "clustersweep audit record", reflect.TypeFor[apply.Record](), true, func(*jsonschema.Schema) {}},
}

func refineRules(rules *jsonschema.Schema) {
	rules.Required = nil // Each has a default.
	setting := rules.Properties.Value
	setting("volumes").Enum = []any{policy.SnapshotVolumes, policy.KeepVolumes, policy.DeleteVolumes}
	setting("maxClusters").Minimum, setting("maxResources").Minimum = "1", "1"
	// YAML reads an account ID without quotes as a number.
	setting("accounts").Items = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{
		{Type: "string", Pattern: `^[0-9]{12}$`}, {Type: "integer", Minimum: "0", Maximum: "999999999999"},
	}}
	skip, data := setting("skipKinds").Items, setting("deleteData").Items
	for _, k := range kinds.All {
		skip.Enum = append(skip.Enum, k.Name)
		if k.OptIn != "" && !slices.Contains(data.Enum, any(k.OptIn)) {
			data.Enum = append(data.Enum, k.OptIn)
		}
	}
}

// selfWritten describes the types that marshal themselves.
func selfWritten(t reflect.Type) *jsonschema.Schema {
	switch t {
	case reflect.TypeFor[policy.Duration]():
		return &jsonschema.Schema{Type: "string", Pattern: `^(0|([0-9]*\.?[0-9]+(ns|us|µs|ms|s|m|h|d|w))+)$`, Examples: []any{"90m", "72h", "30d"}}
	case reflect.TypeFor[resource.Tags]():
		return &jsonschema.Schema{Type: "object", AdditionalProperties: &jsonschema.Schema{Type: "string"}}
	}
	return nil
}

func TestSchemasAreFresh(t *testing.T) {
	// The schemas have no $id, which would be an address to fetch them from.
	reflector := jsonschema.Reflector{Anonymous: true, ExpandedStruct: true, Mapper: selfWritten}
	if err := reflector.AddGoComments("github.com/clustersweep/clustersweep/schemas", "../sweep"); err != nil {
		t.Fatal(err)
	}
	for _, format := range formats {
		reflector.AllowAdditionalProperties = format.open
		schema := reflector.ReflectFromType(format.root)
		schema.Title = format.title
		format.refine(schema)
		want, err := json.MarshalIndent(schema, "", "  ")
		if err != nil {
			t.Fatal(err)
		}
		if want = append(want, '\n'); *update {
			if err := os.WriteFile(format.file, want, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := os.ReadFile(format.file); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is stale; run `go generate ./schemas`", format.file)
		}
	}
}
