package lambda

import (
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
)

const scheduled = `{"version": "0", "id": "1", "detail-type": "Scheduled Event", "source": "aws.events", "account": "999999999999", "detail": {}}`

func TestEventsAreRead(t *testing.T) {
	for text, want := range map[string]event{
		scheduled: {},
		`{"detail-type": "Scheduled Event", "source": "aws.scheduler", "detail": "{}"}`: {},
		`{"step": "begin", "event": ` + scheduled + `}`:                                 {step: beginStep},
		`{"cluster": "dev", "regions": ["eu-west-1"], "mode": "report"}`:                {request: request{Cluster: "dev", Regions: []string{west}, Mode: reportMode}},
	} {
		if got, err := parseEvent([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func TestABadOrWideningEventNamesItsFieldAndWritesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStack(t, "MODE=delete", "GRACE=0s", "REGIONS="+east)
		s.leftovers(east, "dev")
		run := string(s.begin().Run)
		for text, want := range map[string]string{
			``:                            "not a JSON object",
			`null`:                        "not a JSON object",
			`"dev"`:                       "not a JSON object",
			`{"cluster": ""}`:             `field "cluster"`,
			`{"cluster": null}`:           `field "cluster"`,
			`{"cluster": ["dev"]}`:        `field "cluster"`,
			`{"cluster": "d*"}`:           `field "cluster"`,
			`{"Cluster": "dev"}`:          `field "Cluster": unknown`,
			`{"allowLive": true}`:         `field "allowLive": unknown`,
			`{"grace": "0s"}`:             `field "grace": unknown`,
			`{"mode": "dry-run"}`:         `field "mode"`,
			`{"regions": []}`:             `field "regions"`,
			`{"regions": ["eu-west-1"]}`:  `field "regions": eu-west-1 is not among the deployed`,
			`{"account": 123456789012}`:   `field "account"`,
			`{"account": "111111111111"}`: `field "account": 111111111111 is not one`,

			`{"detail-type": "AWS API Call via CloudTrail"}`:                 `field "detail-type"`,
			`{"detail-type": "Scheduled Event", "cluster": "a"}`:             `field "cluster"`,
			`{"detail-type": "Scheduled Event", "detail": {"cluster": "a"}}`: `field "detail"`,

			`{"step": "delete"}`:                          `field "step"`,
			`{"step": "begin"}`:                           `field "event": missing`,
			`{"step": "begin", "event": {"cluster": ""}}`: `field "cluster"`,
			`{"step": "finish", "run": "../x"}`:           `field "run"`,

			`{"step": "finish", "run": "20000101T000000Z-AAAAAAAA"}`:                                             `field "run"`,
			`{"step": "sweep", "job": {"run": "` + run + `", "account": "111111111111"}}`:                        `field "account"`,
			`{"step": "sweep", "job": {"run": "` + run + `", "account": "123456789012", "region": "us-east-1"}}`: `field "region"`,
		} {
			if _, err := s.try(text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want an error with %s", text, err, want)
			}
		}
		s.env["CLUSTERSWEEP_MODE"] = "report"
		if _, err := s.try(`{"mode": "delete"}`); err == nil || !strings.Contains(err.Error(), `field "mode"`) {
			t.Errorf("delete mode was asked of a stack in report mode: %v", err)
		}
		if writes := s.Writes(); len(writes) > 0 {
			t.Errorf("it wrote %v", writes)
		}
	})
}

func TestABadSettingNamesItsParameter(t *testing.T) {
	for want, settings := range map[string][]string{
		"parameter Mode":                  {"MODE=Delete"},
		`parameter Grace: "3"`:            {"GRACE=3"},
		"set only one":                    {"GRACE=1h", "POLICY_TEXT={grace: 7d}"},
		"parameter Policy: line 1":        {"POLICY_TEXT={protec: [prod]}"},
		`parameter Regions: "europe"`:     {"REGIONS=us-east-1,europe"},
		"parameter Regions: the policy":   {"REGIONS=us-east-1", "POLICY_TEXT={ignoreRegions: [us-east-1]}"},
		`parameter RateShare: "NaN"`:      {"RATE_SHARE=NaN"},
		`parameter RateShare: "2"`:        {"RATE_SHARE=2"},
		"parameter AllowDataDeletion":     {"POLICY_TEXT={expireSnapshots: 30d}"},
		"CLUSTERSWEEP_BUCKET and CLUSTER": {"BUCKET="},
	} {
		env := environment(settings...)
		if _, err := readSettings(func(name string) string { return env[name] }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want an error with %s", settings, err, want)
		}
	}
}
