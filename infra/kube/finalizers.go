package kube

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// strangerWait is how long an unknown finalizer is waited for when nothing in sight could remove it.
const strangerWait = 5 * time.Second

// alive reports whether a known controller may be running.
func (p *pass) alive(c controller) bool {
	if c == autoMode || c == cloudProvider && p.Endpoint != "" {
		return true
	}
	return slices.ContainsFunc(p.running(), func(pod *corev1.Pod) bool {
		// The EBS driver's node plugin runs the same image as its controller.
		return controllerIn(&pod.Spec) == c && (c != ebsDriver || !perNode(pod))
	})
}

// abandoned reports whether the work behind an object's finalizers has fallen to us: no controller that
// owns one is running, or it has had its time.
func (p *pass) abandoned(o object) bool {
	return deleting(o) && (p.overdue(o) || !slices.ContainsFunc(o.GetFinalizers(), func(finalizer string) bool {
		c := controllerOf(finalizer)
		return c > kubernetesItself && p.alive(c)
	}))
}

func (p *pass) overdue(o object) bool {
	return p.now.Sub(o.GetDeletionTimestamp().Time) > p.ControllerWait
}

// finalize sees to the finalizers of an object that is being deleted. The caller vouches that AWS shows
// the work behind the known ones done.
func (p *pass) finalize(o object) {
	var done []string
	for _, finalizer := range o.GetFinalizers() {
		switch c := controllerOf(finalizer); {
		case slices.Contains(p.Strip, finalizer), c > kubernetesItself && p.abandoned(o):
			done = append(done, finalizer)
		// The garbage collector's work grows with the number of pods. Any other wait this long has a cause elsewhere.
		case c == kubernetesItself && finalizer != metav1.FinalizerOrphanDependents && p.since(string(o.GetUID())) > p.ControllerWait+troubleLimit:
			p.block(refOf(o), Finalizer, finalizer)
		case c != 0 || p.mayYetGo(o):
			p.wait(refOf(o), Finalizer, finalizer)
		default:
			p.note(&p.blocked, unknownFinalizer(o, finalizer))
		}
	}
	p.strip(o, done)
	if len(o.GetFinalizers()) == 0 {
		p.wait(refOf(o), Terminating, "")
	}
}

// giveUp leaves an object whose work in AWS cannot be done, unless the user has named its finalizer.
func (p *pass) giveUp(o object, reason Reason, detail string) {
	if named := filter(o.GetFinalizers(), func(f string) bool { return slices.Contains(p.Strip, f) }); len(named) > 0 && deleting(o) {
		p.strip(o, named)
	} else {
		p.block(refOf(o), reason, detail)
	}
}

func (p *pass) strip(o object, finalizers []string) {
	if len(finalizers) > 0 {
		rest := filter(o.GetFinalizers(), func(f string) bool { return !slices.Contains(finalizers, f) })
		p.patch(Finalize, o, strings.Join(finalizers, ", "), tree{"metadata": tree{"finalizers": rest}})
	}
}

// mayYetGo reports whether to keep waiting for the owner of a finalizer that we do not know.
func (p *pass) mayYetGo(o object) bool {
	return !p.overdue(o) && (time.Since(o.GetDeletionTimestamp().Time) < strangerWait ||
		slices.ContainsFunc(p.running(), func(pod *corev1.Pod) bool {
			// Any CSI driver's attacher runs beside the sidecars that we know.
			c := controllerIn(&pod.Spec)
			return (c == 0 || c == support) && p.plan.survey.allows(pod.Namespace, &pod.Spec, kindOf(o).Group, "update", "patch")
		}))
}

func unknownFinalizer(o object, finalizer string) Item {
	return Item{Ref: refOf(o), Reason: UnknownFinalizer, Detail: finalizer, Owner: ownerOf(o, finalizer)}
}

// ownerOf names the client that the API server recorded as setting a finalizer, or else the finalizer's domain.
func ownerOf(o object, finalizer string) string {
	field, _ := json.Marshal(`v:"` + finalizer + `"`)
	for _, entry := range o.GetManagedFields() {
		if entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), field) {
			return entry.Manager
		}
	}
	domain, _, _ := strings.Cut(finalizer, "/")
	return domain
}

// foresee notes the unknown finalizers that already hold an object, so that a dry run shows them.
func (p *planner) foresee(o object) {
	for _, finalizer := range o.GetFinalizers() {
		if slices.Contains(p.Strip, finalizer) {
			p.step(Finalize, refOf(o), finalizer)
		} else if controllerOf(finalizer) == 0 && deleting(o) {
			p.Warnings = append(p.Warnings, unknownFinalizer(o, finalizer))
		}
	}
}
