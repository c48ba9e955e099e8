package teardown

import (
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/clustersweep/clustersweep/infra/kube"
)

// reasons has the words for each reason, in which $ stands for the item's detail, and what the user can do
// if it leaves the teardown unfinished.
var reasons = map[kube.Reason]struct{ why, next string }{
	kube.ForeignResource: {"deleting it could make its controller destroy what it stands for ($)", "Delete it yourself if that should happen, or move it, and run this again."},
	kube.Managed:         {"$ would make it again", "Remove or suspend that, and run this again."},
	kube.Protected:       {"a safety rule keeps $", "Lift that if it may go, and run this again."},
	kube.Retained:        {"its storage stays: $", ""},
	kube.UsedElsewhere:   {"it also serves $", ""},
	kube.ControlPlane:    {"it runs the control plane", ""},
	kube.NotTheClusters:  {"no tag says that $ is this cluster's", "Delete that yourself, or bring its controller back, and run this again."},
	kube.SharedBalancer:  {"it shares its balancer with $, so only its controller can remove its rules", "Bring the controller back, and run this again."},
	kube.DeadWebhook:     {"its webhook $ is dead, and is bypassed only while this runs", ""},
	kube.DeadAPIService:  {"the APIService $ is unavailable, and may hold objects of it", "Mend or delete that APIService, and run this again."},
	kube.Sent:            {"under way: $", ""},
	kube.Terminating:     {"it is terminating ($)", ""},
	kube.Budget:          {"a disruption budget forbids its eviction ($)", "Make room for it on another node, and run this again."},
	kube.Finalizer:       {"its finalizer $ is still there", ""},
	kube.InAWS:           {"AWS still has $", ""},
	kube.Attached:        {"its volume is still attached to $", "Find out what has it mounted there, and run this again."},
	kube.InUse:           {"$ still uses it", "Delete that if it may go, and run this again."},
	kube.NodeSilent:      {"its node $ does not confirm that it has stopped, and the instance may still run", "Mend or terminate that node, and run this again."},
	kube.NoInstance:      {"this account and region do not show its machine $, which may still run", "Delete the node yourself if the machine is gone."},
	kube.ComesBack:       {"something that cannot be stopped from here keeps putting it back", "Stop whatever manages this cluster from outside, and run this again."},
	kube.Holds:           {"it holds $", ""},
	kube.Obstacle:        {"$", "Clear that, and run this again."},
	kube.Unread:          {"this kind cannot be read, and is left alone: $", ""},
	kube.Failed:          {"$", "Mend that, and run this again."},
}

func explain(item kube.Item) (why, next string) {
	if item.Reason == kube.UnknownFinalizer {
		return fmt.Sprintf("the work behind its finalizer %s, set by %s, is not known", item.Detail, item.Owner),
			"Bring that controller back, or do its work and add `--strip-finalizer " + shellescape.Quote(item.Detail) + "`."
	}
	words := reasons[item.Reason]
	if item.Detail == "" {
		words.why = strings.TrimSuffix(words.why, " ($)")
	}
	return strings.Replace(words.why, "$", item.Detail, 1), words.next
}

// remark says what a step's detail means.
func remark(step kube.Step) string {
	switch {
	case step.Action == kube.Hold:
		return "set to Retain until its snapshot is complete"
	case step.Action == kube.Release:
		return "set to Delete again"
	case step.Action == kube.Freeze:
		return "so that it launches nothing"
	case step.Action == kube.Disown:
		return "so that it is not deleted with its owner"
	case step.Action == kube.ForceDelete:
		return "its instance no longer exists"
	case step.Action == kube.Detach:
		return "from " + step.Detail
	case step.Action == kube.Snapshot && strings.HasPrefix(step.Detail, "snap-"):
		return "as " + step.Detail
	case step.InAWS() && step.Detail != "":
		return "for " + step.Detail
	}
	return step.Detail
}

// Describe gives an event as one line of progress.
func Describe(e kube.Event) string {
	switch {
	case len(e.Waiting) > 0:
		why, _ := explain(e.Waiting[0])
		more := ""
		if len(e.Waiting) > 1 {
			more = fmt.Sprintf(" and %d more", len(e.Waiting)-1)
		}
		return fmt.Sprintf("waiting for %s%s: %s", e.Waiting[0].Ref, more, why)
	case e.Action == "":
		return "phase " + string(e.Phase)
	case e.Err != nil:
		return fmt.Sprintf("cannot %s %s: %v", e.Action, e.Ref, e.Err)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s %s: %s", e.Action, e.Ref, remark(e.Step)), ": ")
}
