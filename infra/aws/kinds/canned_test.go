package kinds_test

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/aws/kinds"
	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

const (
	gone   = "gone"
	region = "us-east-1"
)

var owned = sim.Owned(gone)

// world is a simulated account, with canned answers for what neither it nor moto models.
type world struct {
	*sim.Account
	home   *sim.Region
	t      *testing.T
	policy plan.Policy
	// denied is a region in which every call is denied.
	denied      string
	beforeApply func()

	mu      sync.Mutex // held while an answer runs, so that answers may share state
	answers map[reflect.Type]func(input any) (any, error)
	calls   []string // the operations, in the order sent
}

// inWorld runs a test on a clock that skips every wait.
func inWorld(t *testing.T, test func(*testing.T, *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		account := sim.New(sim.Options{})
		test(t, &world{
			Account: account, home: account.Region(region), t: t, answers: map[reflect.Type]func(any) (any, error){},
			policy: plan.Policy{Rules: policy.Default(), Clusters: []string{gone}},
		})
	})
}

// answer has a function answer the operation that takes its input.
func answer[Input, Output any](w *world, reply func(*Input) (*Output, error)) {
	w.answers[reflect.TypeFor[*Input]()] = func(input any) (any, error) { return reply(input.(*Input)) }
}

// always gives one reply to every call of an operation.
func always[Input, Output any](w *world, reply *Output) {
	answer(w, func(*Input) (*Output, error) { return reply, nil })
}

func refusal(code string) error { return &smithy.GenericAPIError{Code: code} }

func (w *world) ID() string { return "Canned" }

func (w *world) HandleInitialize(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	if awsmiddleware.GetRegion(ctx) == w.denied {
		return middleware.InitializeOutput{}, middleware.Metadata{}, refusal("AccessDenied")
	}
	w.mu.Lock()
	w.calls = append(w.calls, middleware.GetOperationName(ctx))
	reply := w.answers[reflect.TypeOf(in.Parameters)]
	if reply == nil {
		w.mu.Unlock()
		return next.HandleInitialize(ctx, in)
	}
	defer w.mu.Unlock()
	result, err := reply(in.Parameters)
	return middleware.InitializeOutput{Result: result}, middleware.Metadata{}, err
}

// sweep plans and applies, and expects a status.
func (w *world) sweep(want sweep.Status) *sweep.Outcome {
	w.t.Helper()
	config := w.Config(region)
	config.APIOptions = append(config.APIOptions, func(stack *middleware.Stack) error { return stack.Initialize.Add(w, middleware.After) })
	sweeper := &sweep.Sweeper{Cloud: aws.New(config, kinds.All, 1)}
	survey, err := sweeper.Plan(w.t.Context(), []string{region}, w.policy)
	if err != nil {
		w.t.Fatal(err)
	}
	if w.beforeApply != nil {
		w.beforeApply()
	}
	o := sweeper.Apply(w.t.Context(), survey)
	if o.Status() != want {
		for _, k := range o.Kept {
			w.t.Log("kept", k.ID, k.Reason, k.Detail)
		}
		w.t.Fatalf("the sweep is %v, want %v; gaps %v, failures %v", o.Status(), want, o.Gaps, o.Failed)
	}
	return o
}

// sent expects the first calls of the operations to have come in this order.
func (w *world) sent(operations ...string) {
	w.t.Helper()
	last := -1
	for _, operation := range operations {
		i := slices.Index(w.calls, operation)
		if i <= last {
			w.t.Errorf("want %v in that order, but %s is missing or early", operations, operation)
		}
		last = i
	}
}

func (w *world) neverSent(operations ...string) {
	w.t.Helper()
	for _, operation := range operations {
		if slices.Contains(w.calls, operation) {
			w.t.Errorf("%s was sent", operation)
		}
	}
}

// holds expects each resource to be there, or else gone or going.
func (w *world) holds(want bool, ids ...string) {
	w.t.Helper()
	for _, id := range ids {
		if w.Deleting(id) == want {
			w.t.Errorf("%s exists: %t, want %t", id, !want, want)
		}
	}
}

// keptAs expects a resource, by its ID or name, to be reported as kept for the reason.
func (w *world) keptAs(o *sweep.Outcome, typed string, reason plan.Reason) *plan.Kept {
	w.t.Helper()
	i := slices.IndexFunc(o.Kept, func(k *plan.Kept) bool { return k.AnswersTo(typed) })
	if i < 0 {
		w.t.Fatalf("%s is not reported as kept", typed)
	}
	if o.Kept[i].Reason != reason {
		w.t.Errorf("%s is kept as %s (%s), want %s", typed, o.Kept[i].Reason, o.Kept[i].Detail, reason)
	}
	return o.Kept[i]
}

var ownedInEC2 = aws.ToEC2(resource.TagsFromMap(owned))
