package schemas

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/aws/kinds"
	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/apply"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/report"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

func validate(t *testing.T, format string, text []byte) error {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(format + ".schema.json")
	check(t, err)
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	check(t, err)
	return schema.Validate(value)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// conforms checks real output, which must hold the telling text, and that the schema refuses it once that is spoilt.
func conforms(t *testing.T, format string, write func(io.Writer) error, telling, spoilt string) {
	t.Helper()
	var out bytes.Buffer
	check(t, write(&out))
	if err := validate(t, format, out.Bytes()); err != nil {
		t.Errorf("%s: %v", format, err)
	}
	if validate(t, format, bytes.Replace(out.Bytes(), []byte(telling), []byte(spoilt), 1)) == nil {
		t.Errorf("%s: it lacks %s, or the schema takes %s for it", format, telling, spoilt)
	}
}

func TestRealOutputConforms(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		account, regions := sim.Demo(), []string{sim.DemoRegion}
		in := account.Region(sim.DemoRegion)
		blocked := in.Kops("blocked", in.Network(sim.KopsTags("blocked")), sim.Remains)
		in.Instance(blocked.Network.Private[0], nil, blocked.NodeSecurityGroup)
		volume := blocked.ClaimVolume("data", 10)
		account.Update(blocked.ClaimVolume("unpriced", 10), func(r *sim.Resource) { r.Type = "standard" })

		var records []apply.Record
		s := &sweep.Sweeper{Cloud: aws.New(account.Config(sim.DemoRegion), kinds.All, 1), Audit: func(r apply.Record) error {
			records = append(records, r)
			return nil
		}}
		roll, err := s.Scan(t.Context(), regions, policy.Default())
		check(t, err)
		conforms(t, "report", report.OfScan(roll).JSON, `"monthlyUSD": null`, `"monthlyUSD": "free"`)

		answer, err := s.Why(t.Context(), regions, policy.Default(), []string{blocked.Network.VPC, "vpc-0"})
		check(t, err)
		conforms(t, "report", report.OfWhy(answer).JSON, `"links"`, `"hops"`)

		survey, err := s.Plan(t.Context(), regions, plan.Policy{Rules: policy.Default(), Clusters: []string{sim.DemoCluster, "blocked"}})
		check(t, err)
		conforms(t, "plan", survey.Plan.Save(time.Now()).Write, `"kept"`, `"keep"`)
		conforms(t, "report", report.OfOutcome("sweep", s.DryRun(t.Context(), survey)).JSON, `"keeps": true`, `"keeps": 1`)
		conforms(t, "report", report.OfOutcome("sweep", s.Apply(t.Context(), survey)).JSON, `"snapshot":`, `"created":`)

		restored, err := s.Restore(t.Context(), regions, policy.Default(), resource.ID(volume))
		check(t, err)
		conforms(t, "report", report.OfRestore(restored).JSON, `"persistentVolume"`, `"yaml"`)

		if len(records) == 0 {
			t.Error("no audit record")
		}
		for _, r := range records {
			conforms(t, "audit", func(to io.Writer) error { return json.NewEncoder(to).Encode(r) }, `"tagsBefore"`, `"tags"`)
		}
	})
}

func TestPolicySchemaAgreesWithTheReader(t *testing.T) {
	var known []*resource.Kind
	for _, k := range kinds.All {
		known = append(known, &k.Kind)
	}
	for text, valid := range map[string]bool{
		"version: 1": true,
		`{accounts: ["012345678901", 123456789012], ignoreRegions: [me-south-1], skipKinds: [role, other], include: ["ci-*"], protect: [prod],
		  protectTags: [env=prod], grace: 1d12h, volumes: keep, deleteData: [bucket], expireSnapshots: 30d, maxClusters: 5, maxResources: 9}`: true,
		"grace: 0s": true, "grace: 1.5h": true,
		"version: 2": false, "protekt: [prod]": false, "protect: prod": false, "protect:": false, "grace: soon": false, "grace: -1h": false,
		"volumes: wipe": false, "skipKinds: [rol]": false, "deleteData: [volume]": false, "maxClusters: 0": false, `accounts: ["12"]`: false,
	} {
		text = strings.ReplaceAll(text, "\t", "")
		var value any
		check(t, yaml.Unmarshal([]byte(text), &value))
		asJSON, err := json.Marshal(value)
		check(t, err)
		_, reader := policy.Read(strings.NewReader(text), known)
		if schema := validate(t, "policy", asJSON); (schema == nil) != valid || (reader == nil) != valid {
			t.Errorf("%s: want valid %v; the schema says %v, the reader %v", text, valid, schema, reader)
		}
	}
}
