// Package apply runs a plan's steps, each as soon as its own prerequisites have ended.
package apply

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/semaphore"

	"github.com/clustersweep/clustersweep/sweep/backup"
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Cloud carries steps out. A write returns the calls that it sent, and succeeds if the resource is
// already gone. It may fail with resource.ErrBusy, ErrRefused or ErrReplaced.
type Cloud interface {
	Delete(ctx context.Context, r *resource.Resource) ([]resource.Call, error)
	// Await returns once the resource is Gone or, if it is an interface or a volume, Detached.
	Await(ctx context.Context, r *resource.Resource) (resource.State, error)
	// Preserve stops AWS from deleting the volume with its machine.
	Preserve(ctx context.Context, volume *resource.Resource) ([]resource.Call, error)
	// Snapshot starts a snapshot, unless one of ours that began after since will serve.
	Snapshot(ctx context.Context, volume *resource.Resource, record backup.Record, since time.Time) (resource.ID, []resource.Call, error)
	// AwaitSnapshot returns nil only once the snapshot has completed.
	AwaitSnapshot(ctx context.Context, region string, snapshot resource.ID) error
	Tag(ctx context.Context, r *resource.Resource, tags resource.Tags) ([]resource.Call, error)
	Untag(ctx context.Context, r *resource.Resource, tags resource.Tags) ([]resource.Call, error)
}

// Guard makes sure that clusters are still dead.
type Guard interface {
	// Check is called before each write. It fails unless the clusters count as dead.
	Check(ctx context.Context, clusters []cluster.Key) error
	// Waited is told how long each wait took.
	Waited(d time.Duration)
}

// Runner runs plans.
type Runner struct {
	Cloud Cloud
	Guard Guard
	// Patience is how long a step is tried again while AWS still sees a user of its resource.
	Patience time.Duration
	Observe  func(Event)        // may be nil
	Audit    func(Record) error // may be nil; if it fails, the run stops
}

// Result is how the steps ended. A step in neither map did not get to its end.
type Result struct {
	Done      map[*plan.Step]bool
	Failed    map[*plan.Step]error
	Snapshots map[resource.ID]resource.ID // by volume; only those that completed
	// AuditErr is set if the run stopped because a write could not be recorded.
	AuditErr error
}

// inFlight bounds the writes of one lane that wait for a rate limit, so that little time passes between
// the guard's check and the call.
const inFlight = 32

type lane struct {
	region string
	kind   *resource.Kind
	action plan.Action
}

type run struct {
	Runner
	account string
	lanes   map[lane]*semaphore.Weighted
	stop    context.CancelFunc
	mu      sync.Mutex
	result  Result
}

// Run applies the plan. When ctx ends it starts nothing more, and returns once the calls under way have.
func (r Runner) Run(ctx context.Context, p *plan.Plan) Result {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	state := &run{Runner: r, account: p.Account, stop: stop, lanes: map[lane]*semaphore.Weighted{}, result: Result{
		Done: map[*plan.Step]bool{}, Failed: map[*plan.Step]error{}, Snapshots: map[resource.ID]resource.ID{},
	}}
	for _, s := range p.Steps.Nodes() {
		if key := laneOf(s); state.lanes[key] == nil {
			state.lanes[key] = semaphore.NewWeighted(inFlight)
		}
	}
	state.emit(Event{Phase: Planned, Plan: p})
	p.Steps.Run(func(s *plan.Step) bool { return ctx.Err() == nil && (s.Action == plan.Join || state.step(ctx, s)) })
	return state.result
}

func laneOf(s *plan.Step) lane { return lane{s.Resource.Region, s.Resource.Kind, s.Action} }

func (r *run) emit(e Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch e.Phase {
	case Done:
		r.result.Done[e.Step] = true
		if e.Snapshot != "" {
			r.result.Snapshots[e.Step.Resource.ID] = e.Snapshot
		}
	case Failed:
		r.result.Failed[e.Step] = e.Err
	default:
	}
	if r.Observe != nil {
		r.Observe(e)
	}
}

func (r *run) step(ctx context.Context, s *plan.Step) bool {
	began := time.Now()
	r.emit(Event{Phase: Started, Step: s})
	snapshot, err := r.act(ctx, s)
	switch {
	case err == nil:
		r.emit(Event{Phase: Done, Step: s, Snapshot: snapshot, Took: time.Since(began)})
	case ctx.Err() == nil:
		r.emit(Event{Phase: Failed, Step: s, Err: err, Took: time.Since(began)})
	}
	return err == nil
}

func (r *run) act(ctx context.Context, s *plan.Step) (resource.ID, error) {
	switch s.Action {
	case plan.Snapshot:
		return r.snapshot(ctx, s)
	case plan.Await, plan.Release:
		if state, err := r.await(ctx, s.Resource); err != nil || state == resource.Gone {
			return "", err
		}
		return "", r.delete(ctx, s)
	case plan.Delete:
		return "", r.delete(ctx, s)
	case plan.Preserve:
		return "", r.write(ctx, s, func() ([]resource.Call, error) { return r.Cloud.Preserve(ctx, s.Resource) })
	case plan.Mark, plan.MarkInUse:
		return "", r.write(ctx, s, func() ([]resource.Call, error) { return r.Cloud.Tag(ctx, s.Resource, s.Tags) })
	case plan.Unmark, plan.Unshare:
		return "", r.write(ctx, s, func() ([]resource.Call, error) { return r.Cloud.Untag(ctx, s.Resource, s.Tags) })
	default:
		return "", fmt.Errorf("unknown action %q", s.Action)
	}
}

func (r *run) await(ctx context.Context, res *resource.Resource) (resource.State, error) {
	began := time.Now()
	defer func() { r.Guard.Waited(time.Since(began)) }()
	return r.Cloud.Await(ctx, res)
}

func (r *run) delete(ctx context.Context, s *plan.Step) error {
	r.mu.Lock()
	unsaved := s.Deletion.Snapshot && r.result.Snapshots[s.Resource.ID] == ""
	r.mu.Unlock()
	if unsaved { // AWS said that it was gone already. Should that have been a stale answer, it stays.
		return nil
	}
	return r.write(ctx, s, func() ([]resource.Call, error) {
		calls, err := r.Cloud.Delete(ctx, s.Resource)
		if s.Deletion.Snapshot && errors.Is(err, resource.ErrBusy) {
			// Whoever has it now may write what the snapshot lacks.
			err = fmt.Errorf("%w: it was attached again after its snapshot", resource.ErrRefused)
		}
		return calls, err
	})
}

// snapshot is rule 14.
func (r *run) snapshot(ctx context.Context, s *plan.Step) (id resource.ID, err error) {
	volume := s.Resource
	var since time.Time
	if volume.State != resource.Detached {
		if state, err := r.await(ctx, volume); err != nil {
			return "", err
		} else if state == resource.Gone {
			return "", errors.New("the volume was deleted by something else before its snapshot")
		}
		since = time.Now() // It has been in use since any earlier snapshot.
	}
	if err := r.write(ctx, s, func() (calls []resource.Call, err error) {
		id, calls, err = r.Cloud.Snapshot(ctx, volume, backup.Of(volume, s.Deletion.Clusters), since)
		return calls, err
	}); err != nil || id == "" {
		return "", err
	}
	began := time.Now()
	defer func() { r.Guard.Waited(time.Since(began)) }()
	return id, r.Cloud.AwaitSnapshot(ctx, volume.Region, id)
}

// write makes one write, and tries again while AWS lags.
func (r *run) write(ctx context.Context, s *plan.Step, send func() ([]resource.Call, error)) error {
	pace := &backoff.ExponentialBackOff{InitialInterval: 600 * time.Millisecond, Multiplier: 1.25, RandomizationFactor: 0.1, MaxInterval: 10 * time.Second}
	var firstBusy time.Time // Patience counts from here, since a step may queue for long.
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := r.attempt(ctx, s, send)
		busy := errors.Is(err, resource.ErrBusy)
		if busy && firstBusy.IsZero() {
			firstBusy = time.Now()
			r.emit(Event{Phase: Retrying, Step: s, Err: err})
		}
		if !busy || time.Since(firstBusy) > r.Patience {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pace), backoff.WithMaxElapsedTime(0))
	return err
}

func (r *run) attempt(ctx context.Context, s *plan.Step, send func() ([]resource.Call, error)) error {
	slots := r.lanes[laneOf(s)]
	if err := slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer slots.Release(1)
	if err := r.Guard.Check(ctx, s.Clusters); err != nil {
		return err
	}
	calls, err := send()
	r.record(s, calls)
	return err
}

func (r *run) record(s *plan.Step, calls []resource.Call) {
	if r.Audit == nil {
		return
	}
	reason, clusters := string(s.Action), []string(nil)
	if s.Deletion != nil {
		reason, clusters = string(s.Deletion.Basis), s.Deletion.Clusters
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, record := range Records(r.account, s.Resource, s.Action, reason, calls) {
		record.Clusters = clusters
		if err := r.Audit(record); err != nil && r.result.AuditErr == nil {
			r.result.AuditErr = fmt.Errorf("stopped, since the audit record cannot be written: %w", err)
			r.stop()
		}
	}
}
