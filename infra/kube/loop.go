package kube

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
)

const (
	// troubleLimit is how long a call may keep failing. It spans the time that the API server takes to
	// notice a change to a webhook.
	troubleLimit = 15 * time.Second
	heartbeat    = 10 * time.Second
)

var pace = wait.Backoff{Duration: 100 * time.Millisecond, Factor: 1.3, Cap: 2 * time.Second, Steps: 100}

// run is the memory of one run. None of it is needed to resume.
type run struct {
	*Teardown
	*scope
	plan  *Plan
	phase Phase
	cache cache.Store // of pods

	// obstacles is why a sweep left an AWS resource, by ID.
	obstacles map[string]string

	mu       sync.Mutex
	outcome  Outcome
	attempts map[Step]*attempt
	clocks   map[string]time.Time
	// failing is the webhooks that the API server has failed to call, and bypassed is set once one is bypassed.
	failing  map[string]bool
	bypassed bool
}

func newRun(t *Teardown, plan *Plan) *run {
	return &run{
		Teardown: t, scope: plan.scope, plan: plan, obstacles: map[string]string{},
		attempts: map[Step]*attempt{}, clocks: map[string]time.Time{}, failing: map[string]bool{},
		bypassed: slices.ContainsFunc(plan.survey.webhooks, (*webhookConfig).bypassed),
	}
}

// watchPods keeps the pods at hand, as there are too many to list on every pass.
func (r *run) watchPods(ctx context.Context) error {
	source := cache.NewListWatchFromClient(r.Client.watcher.RESTClient(), "pods", metav1.NamespaceAll, fields.Everything())
	store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: source, ObjectType: &corev1.Pod{}, Handler: cache.ResourceEventHandlerFuncs{},
		Transform: func(o any) (any, error) {
			if pod, ok := o.(*corev1.Pod); ok {
				withKind(pod)
			}
			return o, nil
		},
	})
	r.cache = store
	go informer.RunWithContext(ctx)
	synced, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if !cache.WaitForCacheSync(synced.Done(), informer.HasSynced) {
		return fmt.Errorf("watching pods: %w", synced.Err())
	}
	return nil
}

func (r *run) pods() []*corev1.Pod {
	var pods []*corev1.Pod
	for _, o := range r.cache.List() {
		pods = append(pods, o.(*corev1.Pod))
	}
	return pods
}

func (r *run) begin(phase Phase) {
	r.phase = phase
	r.emit(Event{Step: Step{Phase: phase}})
}

func (r *run) emit(e Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e.Action != "" && e.Err == nil {
		r.outcome.Done = append(r.outcome.Done, e.Step)
	}
	if e.Time = time.Now(); r.OnEvent != nil {
		r.OnEvent(e)
	}
}

// since gives the time since it was first asked about a name.
func (r *run) since(name string) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.clocks[name].IsZero() {
		r.clocks[name] = time.Now()
	}
	return time.Since(r.clocks[name])
}

// pass is one look at the cluster: it makes the writes that can be made now, and notes what is outstanding.
// Once a read has failed, it makes none.
type pass struct {
	*run
	// now is fixed, so that a controller's time cannot run out between two questions about it.
	now    time.Time
	read   *reader
	writes errgroup.Group
	// machines and running are read when first needed.
	machines func() *machines
	running  func() []*corev1.Pod

	itemsMu          sync.Mutex
	waiting, blocked []Item
}

func (r *run) newPass(ctx context.Context) *pass {
	p := &pass{run: r, now: time.Now(), read: &reader{Client: r.Client, ctx: ctx}}
	p.writes.SetLimit(parallelCalls)
	p.machines = sync.OnceValue(func() *machines { return readMachines(p.read, r.Teardown, r.plan.seen) })
	p.running = sync.OnceValue(func() []*corev1.Pod { return p.machines().running(r.pods()) })
	return p
}

func (p *pass) wait(ref Ref, reason Reason, detail string) {
	p.note(&p.waiting, Item{Ref: ref, Reason: reason, Detail: detail})
}

func (p *pass) block(ref Ref, reason Reason, detail string) {
	p.note(&p.blocked, Item{Ref: ref, Reason: reason, Detail: detail})
}

func (p *pass) note(items *[]Item, item Item) {
	p.itemsMu.Lock()
	defer p.itemsMu.Unlock()
	*items = append(*items, item)
}

// settled waits for the writes in flight, and reports whether nothing is being waited for.
func (p *pass) settled() bool {
	p.read.fail(p.writes.Wait())
	return len(p.waiting) == 0 && p.read.failure() == nil
}

// reconcile repeats each look in turn until it waits for nothing. What its last pass found blocked is left.
func (r *run) reconcile(ctx context.Context, looks ...func(*pass)) error {
	for _, look := range looks {
		if err := r.repeat(ctx, look); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) repeat(ctx context.Context, look func(*pass)) error {
	var last, current atomic.Pointer[pass] // last is the latest that could read all it needed
	last.Store(&pass{})
	current.Store(&pass{})
	waits := func() []Item { return slices.Concat(current.Load().waits(), last.Load().waits()) }
	defer r.beat(waits)()
	delay, lastRead := pace, time.Now()
	for ctx.Err() == nil {
		p := r.newPass(ctx)
		current.Store(p)
		p.clearTheWay()
		look(p)
		if p.settled() {
			r.leave(p.blocked)
			return nil
		}
		if err := p.read.failure(); err == nil {
			last.Store(p)
			lastRead = time.Now()
		} else if ctx.Err() == nil && time.Since(lastRead) > troubleLimit {
			r.leave(last.Load().blocked)
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(delay.Step()):
		}
	}
	r.leave(slices.Concat(last.Load().blocked, last.Load().waits(), current.Load().waits()))
	return ctx.Err()
}

// beat says now and then what is being waited for, until the function that it gives is called.
func (r *run) beat(waits func() []Item) (stop func()) {
	done := make(chan struct{})
	go func() {
		for delay := heartbeat / 5; ; delay = heartbeat {
			select {
			case <-done:
				return
			case <-time.After(delay):
			}
			if waiting := firstOfEach(waits()); len(waiting) > 0 {
				r.emit(Event{Step: Step{Phase: r.phase}, Waiting: waiting})
			}
		}
	}()
	return func() { done <- struct{}{} }
}

func (p *pass) waits() []Item {
	p.itemsMu.Lock()
	defer p.itemsMu.Unlock()
	return slices.Clone(p.waiting)
}

func (r *run) leave(items []Item) { r.outcome.Left = firstOfEach(append(r.outcome.Left, items...)) }

// firstOfEach keeps one item for each object.
func firstOfEach(items []Item) []Item {
	seen := map[Ref]bool{}
	return filter(items, func(item Item) bool {
		first := !seen[item.Ref]
		seen[item.Ref] = true
		return first
	})
}

// left reports whether an earlier loop gave up on something.
func (r *run) left(ref Ref) bool {
	return slices.ContainsFunc(r.outcome.Left, func(item Item) bool { return item.Ref == ref })
}
