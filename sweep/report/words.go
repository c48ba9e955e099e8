package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Evidence says what a verdict rests on.
func Evidence(v cluster.Verdict) string {
	switch v.Sign {
	case cluster.ControlPlaneExists:
		return "EKS has the cluster " + v.Witness.Name + " in " + v.Witness.Region
	case cluster.ControlPlaneDeleting:
		return "EKS is still deleting it"
	case cluster.MachineRunning:
		return "its instance " + v.Witness.Short() + " is running"
	case cluster.MachineStopped:
		return "its instance " + v.Witness.Short() + " is stopped, and could start again"
	case cluster.ScalingGroupExists:
		return "its Auto Scaling group " + v.Witness.Short() + " could bring it back"
	case cluster.HostedElsewhere:
		return "its control plane is hosted where AWS cannot see it, as " + v.Witness.Short() + " shows"
	case cluster.ReadFailed:
		call, _, _ := strings.Cut(v.Gap.Err.Error(), ": ")
		return call + " failed in " + v.Gap.Region
	default:
		return "no control plane in EKS, on a machine or in a scaling group"
	}
}

// whose says why a resource is the cluster's.
func whose(s plan.Subject) string {
	switch s.Basis {
	case plan.Tagged:
		return "tagged " + s.Tag.String()
	case plan.Itself:
		return "the control plane"
	case plan.Plumbing:
		return "untagged plumbing in the cluster's " + s.Of.Short()
	case plan.CNI:
		return "made by the CNI, in the cluster's groups alone"
	case plan.Derived:
		return "its name or owner derives from the cluster's"
	case plan.Included:
		return "named with --include"
	case plan.PartOf:
		return "goes with " + s.Of.Short()
	case plan.Names:
		return "it names " + s.Of.Short()
	case plan.Leaving:
		return "on its way out already, and waited for"
	case plan.Expired:
		return "older than the policy's expireSnapshots"
	default:
		return "attached to " + s.Of.Short()
	}
}

func changeWords(c *plan.Change) string {
	switch c.Action {
	case plan.Mark:
		return "marked, which starts the grace period"
	case plan.Unmark:
		return "mark cleared, since it is no longer to go"
	case plan.MarkInUse:
		return "marked as in foreign use, so that --orphans never takes it"
	default:
		return "loses the tags " + strings.Join(c.Tags.Keys(), ", ")
	}
}

// sweepCommand is the sweep by name that would go on from here.
func sweepCommand(region string, clusters []string, more ...string) string {
	args := []string{"sweep"}
	for _, name := range clusters {
		args = append(args, "--cluster", name)
	}
	if region != resource.Global {
		args = append(args, "--region", region)
	}
	return "`" + Command(append(args, more...)...) + "`"
}

// stays says why a resource stays, and what the user can do about it.
func stays(k *plan.Kept) (why, next string) {
	again := func(more ...string) string { return sweepCommand(k.Region, k.Clusters, more...) }
	switch k.Reason {
	case plan.Shared:
		return "the cluster only shared it", ""
	case plan.OddValue:
		return fmt.Sprintf("its tag %s says neither owned nor shared", k.Detail), "Set the tag to owned if it is the cluster's."
	case plan.OtherCluster:
		return "the cluster " + k.Detail + " claims it too", "If both are dead, run " + again("--cluster", k.Detail) + "."
	case plan.HandTagged:
		return "it says owned, but people write that on their own networks", "If the network is the cluster's, run " + again("--network") + "."
	case plan.Unclaimed:
		return "no tag claims it, though it was " + whose(k.Subject), "Name what should go too: " + again("--include", "ID") + "."
	case plan.KeepTag:
		return "protected by " + k.Detail, ""
	case plan.KeptVPC:
		return k.Detail, ""
	case plan.Skipped:
		return "its kind is skipped", ""
	case plan.HoldsData:
		if k.Kind.OptIn == "" {
			return "kept by " + k.Detail, ""
		}
		return "it holds data", "To delete the data for good, run " + again("--delete-data", k.Kind.OptIn) + "."
	case plan.NeverDeleted:
		return "it is " + k.Detail + ", which clustersweep never deletes", ""
	case plan.NotHandled:
		return "its kind is not handled; the Tagging API, which can be hours behind, still lists it", ""
	case plan.PointsElsewhere:
		return "it points at " + k.Detail + ", which is not known to be the cluster's", ""
	case plan.LiveElsewhere:
		return "a cluster of that name exists in " + k.Detail, ""
	case plan.NoLeftovers:
		return "nothing regional has its cluster's name, so that may live elsewhere", "If the cluster is gone, run " + again() + "."
	case plan.UsedSinceMarked:
		return "it was used at " + k.Detail + ", after it was marked", ""
	case plan.InGrace:
		return "in its grace period, until " + k.Detail, "To keep one for good, run `" + Command("keep", "ID") + "`."
	case plan.NotPlanned:
		return notPlanned(k.Detail), "Make a new plan to take it in."
	case plan.Unread:
		return "a read that it depends on failed", ""
	case plan.InUse, plan.Tenant:
		return neededBy(k), ""
	default:
		return blocks(k, again)
	}
}

func notPlanned(detail string) string {
	if detail == "" {
		return "it is not in the saved plan"
	}
	return detail + ", and is not in the saved plan"
}

func neededBy(k *plan.Kept) string {
	if k.Reason == plan.Tenant {
		return "its network stays for " + k.Chain[len(k.Chain)-1].Short()
	}
	return "needed by " + k.Chain[0].Short()
}

// blocks is stays, for the reasons that leave a sweep unfinished.
func blocks(k *plan.Kept, again func(...string) string) (why, next string) {
	switch k.Reason {
	case plan.Stranger:
		return "in use by " + k.Detail, "Find out whether that still needs it, free it, and sweep again."
	case plan.SeenInUse:
		return "it was seen in foreign use at " + k.Detail, "If nothing needs it now, sweep by name: " + again() + "."
	case plan.Protected:
		return "it has " + k.Detail, "Turn " + k.Detail + " off if it may go, and sweep again."
	case plan.InStack:
		return "the CloudFormation stack " + k.Detail + " manages it", "Delete that stack, or take it out of the stack, and sweep again."
	case plan.Retained:
		return "it was retained when the stack " + k.Detail + " was deleted", "If it may go, run " + again("--include", k.Short()) + "."
	case plan.Refused:
		return k.Detail, "Clear what AWS names, and sweep again."
	case plan.Unmarkable:
		return "it has all the tags that AWS allows, so it cannot be marked", "Remove one of its tags, or sweep by name: " + again() + "."
	case plan.Appeared:
		return "it appeared during the sweep", "Make sure that no new cluster of that name is being made, and sweep again."
	default:
		return "nothing is deleted, since " + k.Detail, "Review the plan, then sweep by name or raise the cap in the policy."
	}
}

// describe says what a resource is: "the instance i-1 (bastion)", or for a service's interface what it stands for.
func describe(r *resource.Resource) string {
	if r.Is(resource.Interface) && r.Outsider != "" {
		return r.Short() + " ← " + cmp.Or(r.Note, r.Outsider)
	}
	return "the " + r.Kind.Label + " " + RefOf(r).String() + farEnd(r)
}

func farEnd(r *resource.Resource) string {
	if r.Is(resource.Uplink) && r.Name != "" && r.Note != "" {
		return " " + r.Note
	}
	return ""
}

// chainWords writes a chain whose last link is described in full.
func chainWords(chain []*resource.Resource, ending string) string {
	words := make([]string, len(chain))
	for i, r := range chain {
		words[i] = r.Short()
	}
	words[len(words)-1] = describe(chain[len(chain)-1])
	return strings.Join(words, " ← ") + ending
}

// Span is a length of time, as roughly as a reader wants it.
func Span(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}
