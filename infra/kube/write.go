package kube

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// attempt is the history of one step.
type attempt struct {
	version   string // of the object, when the step last succeeded
	successes int
	first     time.Time // success
	failing   time.Time // since when
	err       error     // set once it is given up
}

// undoneLimit is how often a write may be undone before we conclude that something is fighting us.
const undoneLimit = 3

// errNoted is returned by a call that has noted its own wait.
var errNoted = errors.New("noted")

// attempt starts a call, unless it has succeeded on this version of its object, which it then reports.
func (p *pass) attempt(step Step, version string, call func(context.Context) error) (succeeded bool) {
	if p.read.failure() != nil {
		return false
	}
	step.Phase = p.phase
	p.mu.Lock()
	a := p.attempts[step]
	if a == nil {
		a = &attempt{}
		p.attempts[step] = a
	}
	past := *a
	p.mu.Unlock()
	switch {
	case past.successes > 0 && past.version == version:
		return true
	case past.err != nil:
		p.block(step.Ref, Failed, past.err.Error())
	case past.successes >= undoneLimit && time.Since(past.first) > p.ControllerWait:
		p.block(step.Ref, ComesBack, "")
	default:
		p.writes.Go(func() error {
			p.conclude(step, version, a, call(p.read.ctx))
			return nil
		})
	}
	return false
}

func (p *pass) conclude(step Step, version string, a *attempt, err error) {
	switch {
	case errors.Is(err, errNoted):
	case apierrors.IsNotFound(err) && !p.noteFailingWebhook(err.Error()), apierrors.IsConflict(err), p.read.ctx.Err() != nil && err != nil:
		p.wait(step.Ref, Sent, string(step.Action)) // The next pass sees what it has become.
	case err == nil:
		p.mu.Lock()
		if a.successes++; a.successes == 1 {
			a.first = time.Now()
		}
		a.version, a.failing = version, time.Time{}
		p.mu.Unlock()
		p.emit(Event{Step: step})
		p.wait(step.Ref, Sent, string(step.Action))
	default:
		p.noteFailingWebhook(err.Error())
		p.mu.Lock()
		if a.failing.IsZero() {
			a.failing = time.Now()
		}
		hopeless := apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || apierrors.IsInvalid(err) || time.Since(a.failing) > troubleLimit
		if hopeless {
			a.err = err
		}
		p.mu.Unlock()
		if hopeless {
			p.emit(Event{Step: step, Err: err})
		}
		p.wait(step.Ref, Failed, err.Error())
	}
}

// once makes a call whose effect no later pass can see, and reports whether it has succeeded.
func (p *pass) once(action Action, ref Ref, detail string, call func(context.Context) error) bool {
	return p.attempt(Step{Action: action, Ref: ref, Detail: detail}, "", call)
}

// write changes an object, and waits for a later pass to see the change.
func (p *pass) write(action Action, o object, detail string, call func(context.Context) error) {
	if p.attempt(Step{Action: action, Ref: refOf(o), Detail: detail}, o.GetResourceVersion(), call) {
		p.wait(refOf(o), Sent, string(action))
	}
}

// tree is part of a JSON merge patch.
type tree = map[string]any

// patch changes an object only if it is still as this pass saw it.
func (p *pass) patch(action Action, o object, detail string, change tree) {
	metadata := tree{"resourceVersion": o.GetResourceVersion()}
	if more, ok := change["metadata"].(tree); ok {
		maps.Copy(metadata, more)
	}
	change["metadata"] = metadata
	p.write(action, o, detail, func(ctx context.Context) error {
		body, err := json.Marshal(change)
		if err == nil {
			_, err = p.Client.endpointOf(o).Patch(ctx, o.GetName(), types.MergePatchType, body, metav1.PatchOptions{})
		}
		return err
	})
}

// delete deletes an object unless that has begun, which it reports.
func (p *pass) delete(o object) (begun bool) {
	if !deleting(o) {
		p.deleteWith(Delete, o, metav1.DeleteOptions{})
	}
	return deleting(o)
}

// deleteWith never deletes a later object of the same name.
func (p *pass) deleteWith(action Action, o object, options metav1.DeleteOptions) {
	options.Preconditions = metav1.NewUIDPreconditions(string(o.GetUID()))
	p.write(action, o, "", func(ctx context.Context) error {
		return p.Client.endpointOf(o).Delete(ctx, o.GetName(), options)
	})
}

// sweep removes AWS resources, given by ID, and waits until they are gone. The next pass confirms it.
func (p *pass) sweep(action Action, refs map[string]Ref) {
	var ids []string
	for _, id := range slices.Sorted(maps.Keys(refs)) {
		if why, stays := p.obstacles[id]; stays {
			p.block(refs[id], Obstacle, why)
		} else {
			ids = append(ids, id)
			p.wait(refs[id], Sent, string(action))
		}
	}
	if len(ids) == 0 || p.read.failure() != nil {
		return
	}
	obstacles, err := p.Cloud.Remove(p.read.ctx, ids)
	if p.read.fail(err); err != nil {
		return
	}
	for _, id := range ids {
		if why, stays := obstacles[id]; stays {
			p.obstacles[id] = why
		} else {
			p.emit(Event{Step: Step{Phase: p.phase, Action: action, Ref: refs[id]}})
		}
	}
}
