package lambda

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/clustersweep/clustersweep/sweep/policy"
)

// request is what a caller asks for. Each field can only narrow the deployed sweep.
type request struct {
	Cluster string   `json:"cluster,omitempty"`
	Account string   `json:"account,omitempty"`
	Regions []string `json:"regions,omitempty"`
	Mode    mode     `json:"mode,omitempty"`
}

// isFull reports whether the request is for all that the schedule does.
func (r request) isFull() bool {
	return r.Cluster == "" && r.Account == "" && len(r.Regions) == 0 && r.Mode != reportMode
}

// job is a share of a run: an account, or one region of it.
type job struct {
	Run     runID  `json:"run"`
	Account string `json:"account"`
	Region  string `json:"region,omitempty"`
}

// step says which of the state machine's tasks is calling.
type step string

const (
	directCall step = ""
	beginStep  step = "begin"
	sweepStep  step = "sweep"
	finishStep step = "finish"
)

type event struct {
	step    step
	request request // of a direct call, or the begin step
	job     job     // of the sweep step; the finish step has only its run
}

func fieldError(field string, err error) error { return fmt.Errorf("event field %q: %w", field, err) }

// object is a JSON object whose fields have yet to be read.
type object map[string]json.RawMessage

// field is where an object's field goes, and what it has to hold.
type field struct {
	read func(json.RawMessage) bool
	want string
}

func fieldOf[T any](into *T, valid func(T) bool, want string) field {
	return field{func(raw json.RawMessage) bool { return json.Unmarshal(raw, into) == nil && valid(*into) }, want}
}

// read refuses an unknown, empty or null field, since to pass over it would widen the sweep.
func (o object) read(fields map[string]field, required ...string) error {
	for _, name := range slices.Sorted(maps.Keys(o)) {
		f, known := fields[name]
		if !known {
			return fieldError(name, errors.New("unknown; the fields are "+strings.Join(slices.Sorted(maps.Keys(fields)), ", ")))
		}
		if !f.read(o[name]) {
			return fieldError(name, fmt.Errorf("want %s, not %.80s", f.want, o[name]))
		}
	}
	for _, name := range required {
		if o[name] == nil {
			return fieldError(name, errors.New("missing"))
		}
	}
	return nil
}

var clusterName = regexp.MustCompile(`^[^\s*,]{1,256}$`)

func accountField(into *string) field {
	return fieldOf(into, policy.IsAccount, "an account ID of 12 digits, in quotes")
}

func objectField(into *object) field {
	return fieldOf(into, func(o object) bool { return o != nil }, "an object")
}

func parseEvent(payload []byte) (e event, err error) {
	var top, inner object
	if !objectField(&top).read(payload) {
		return e, errors.New(`the event is not a JSON object such as {"cluster": "NAME"}`)
	}
	if top["step"] == nil {
		e.request, err = parseRequest(top)
		return e, err
	}
	steps := fieldOf(&e.step, func(s step) bool { return s == beginStep || s == sweepStep || s == finishStep }, "begin, sweep or finish")
	if err := (object{"step": top["step"]}).read(map[string]field{"step": steps}); err != nil {
		return e, err
	}
	run := fieldOf(&e.job.Run, runID.valid, "the ID of a run")
	switch e.step {
	case beginStep:
		if err = top.read(map[string]field{"step": steps, "event": objectField(&inner)}, "event"); err == nil {
			e.request, err = parseRequest(inner)
		}
	case sweepStep:
		if err = top.read(map[string]field{"step": steps, "job": objectField(&inner)}, "job"); err == nil {
			err = inner.read(map[string]field{
				"run": run, "account": accountField(&e.job.Account),
				"region": fieldOf(&e.job.Region, func(name string) bool { return name != "" }, "a region"),
			}, "run", "account")
		}
	default:
		err = top.read(map[string]field{"step": steps, "run": run}, "run")
	}
	return e, err
}

func parseRequest(o object) (r request, err error) {
	if o["detail-type"] != nil {
		return r, checkScheduled(o)
	}
	err = o.read(map[string]field{
		"cluster": fieldOf(&r.Cluster, clusterName.MatchString, "one cluster's exact name"),
		"account": accountField(&r.Account),
		"regions": fieldOf(&r.Regions, func(regions []string) bool { return len(regions) > 0 }, `a list such as ["eu-west-1"]`),
		"mode":    fieldOf(&r.Mode, func(m mode) bool { return m == reportMode || m == deleteMode }, `"report" or "delete"`),
	})
	return r, err
}

// checkScheduled accepts EventBridge's tick, whose envelope is AWS's to extend, unless it tries to ask for anything.
func checkScheduled(o object) error {
	var detailType, detail json.RawMessage
	asked := object{}
	for _, name := range []string{"detail-type", "detail", "cluster", "regions", "mode"} {
		if o[name] != nil {
			asked[name] = o[name]
		}
	}
	is := func(texts ...string) func(json.RawMessage) bool {
		return func(raw json.RawMessage) bool { return slices.Contains(texts, string(raw)) }
	}
	return asked.read(map[string]field{
		"detail-type": fieldOf(&detailType, is(`"Scheduled Event"`), `"Scheduled Event"`),
		"detail":      fieldOf(&detail, is(`{}`, `"{}"`), "{}"), // EventBridge Scheduler sends it in quotes.
	})
}
