package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// objection is a reason of its own for which a resource stays. The zero value is none.
type objection struct {
	reason Reason
	detail string
}

// object keeps each taken node that has a reason of its own to stay. The first reason found is the one
// reported, so those that the user can do least about come first.
func (d *decision) object() {
	checks := []func(*resource.Node) objection{
		d.keepTagObjection, d.tagObjection, d.networkObjection, d.kindObjection, d.recordObjection,
		d.globalObjection, d.lateUseObjection, d.readObjection, d.stackObjection, d.useObjection, d.markObjection,
	}
	partChecks := []func(*resource.Node) objection{d.keepTagObjection, d.partObjection}
	for _, n := range d.taken {
		these := checks
		switch {
		case n.Follows():
			these = partChecks
		case d.fate(n).subject.Basis == Leaving && n.State != resource.Detached:
			continue
		}
		for _, check := range these {
			if o := check(n); o.reason != "" {
				d.keep(n, o.reason, o.detail)
				break
			}
		}
		if d.goes(n) && d.fate(n).subject.Basis != Leaving {
			d.Suspects = append(d.Suspects, n)
		}
	}
}

// keepTagObjection is the part of rule 7 that users set.
func (d *decision) keepTagObjection(n *resource.Node) objection {
	if tag, ok := d.Policy.Protecting(n.Tags); ok {
		return objection{KeepTag, tag.Key}
	}
	// A group with the tag is not to be changed, so what its rules name cannot be deleted.
	for _, e := range n.In {
		if e.Is(resource.Rule) && e.Owner != nil {
			if _, ok := d.Policy.Protecting(e.Owner.Tags); ok {
				return objection{KeepTag, "a rule of " + string(e.Owner.ID)}
			}
		}
	}
	return objection{}
}

// partObjection is for a part that was tagged or named, though what it belongs to was not.
func (d *decision) partObjection(n *resource.Node) objection {
	switch whole := n.Whole(); {
	case d.isTaken(whole):
		return objection{}
	case whole.Is(resource.VPC):
		return objection{KeptVPC, "it goes only with " + string(whole.ID)}
	}
	return d.tagObjection(n)
}

// tagObjection is rule 1.
func (d *decision) tagObjection(n *resource.Node) objection {
	var shared, contested objection
	owned := false
	for _, claim := range d.census.Claims(n) {
		switch {
		case !claim.Binding():
		case !d.sweeps(n, claim.Cluster):
			contested = objection{OtherCluster, claim.Cluster}
		case claim.Stance == cluster.Odd:
			return objection{OddValue, claim.Tag.String()}
		case claim.Stance == cluster.Shares:
			shared = objection{Shared, claim.Tag.String()}
		default:
			owned = true
		}
	}
	if owned {
		return contested
	}
	return cmp.Or(shared, contested)
}

// networkObjection is rule 2, and the part of rule 7 that keeps a whole network.
func (d *decision) networkObjection(n *resource.Node) objection {
	basis, vpc := d.fate(n).subject.Basis, n.Network
	if !n.Is(resource.Network) && basis != Plumbing {
		return objection{}
	}
	if vpc != nil {
		if vpc.Default {
			return objection{KeptVPC, string(vpc.ID) + " is the default VPC"}
		}
		if tag, ok := d.Policy.Protecting(vpc.Tags); ok {
			return objection{KeptVPC, string(vpc.ID) + " has the tag " + tag.Key}
		}
	}
	if !d.claimed(n) || d.takesNetwork() || d.isTaken(n.InStack) || slices.ContainsFunc(d.census.Claims(n), cluster.Claim.ProvesNetwork) {
		return objection{}
	}
	// A tag written by hand does not save what would be adopted with no tag at all.
	if vpc != nil && vpc != n && d.fate(vpc).owned && d.inert(n) {
		return objection{}
	}
	return objection{HandTagged, d.fate(n).subject.Tag.String()}
}

// kindObjection is rules 14 and 15, and the kinds that the user skips.
func (d *decision) kindObjection(n *resource.Node) objection {
	switch {
	case slices.Contains(d.Policy.SkipKinds, n.Kind.Name):
		return objection{Skipped, n.Kind.Name}
	case n.Is(resource.Volume) && d.Policy.Volumes == policy.KeepVolumes:
		return objection{HoldsData, "--volumes keep"}
	case n.Contents != "":
		return objection{NeverDeleted, n.Contents}
	case n.Is(resource.Data|resource.Backup) && d.fate(n).subject.Basis != Expired && !slices.Contains(d.Policy.DeleteData, n.Kind.OptIn):
		return objection{HoldsData, ""}
	}
	return objection{}
}

// globalObjection is rule 10.
func (d *decision) globalObjection(n *resource.Node) objection {
	if !n.Kind.Global {
		return objection{}
	}
	_, isMarked := d.markOf(n)
	for _, name := range d.fate(n).subject.Clusters {
		if key := (cluster.Key{Region: resource.Global, Name: name}); !d.Policy.CountsDead(d.census, key, d.Regions) {
			verdict := d.census.Verdict(key)
			if verdict.Gap != nil {
				return objection{Unread, verdict.Gap.Err.Error()}
			}
			return objection{LiveElsewhere, verdict.Witness.Region}
		}
		if d.Policy.Orphans && !isMarked && !d.leftovers[name] {
			return objection{NoLeftovers, name}
		}
	}
	if !d.inv.Witnessed {
		d.WantsWitnesses, d.Suspects = true, append(d.Suspects, n)
		return objection{Unread, "the other regions could not be listed"}
	}
	return objection{}
}

// lateUseObjection keeps a role or log group that has been used since it was marked, perhaps from another account.
func (d *decision) lateUseObjection(n *resource.Node) objection {
	if marked, ok := d.markOf(n); d.Policy.Orphans && ok && n.LastUsed.After(marked) {
		return objection{UsedSinceMarked, stamp(n.LastUsed)}
	}
	return objection{}
}

// readObjection keeps what a failed read might have shown to be protected or in use.
func (d *decision) readObjection(n *resource.Node) objection {
	if gap := d.inv.GapFor(n.Resource); gap != nil {
		return objection{Unread, gap.Err.Error()}
	}
	if n.Unread {
		return objection{Unread, "its details could not be read"}
	}
	return objection{}
}

// stackObjection leaves to CloudFormation what is CloudFormation's.
func (d *decision) stackObjection(n *resource.Node) objection {
	if n.Is(resource.Stack) && !d.madeByEksctl(n) {
		return objection{InStack, n.Name}
	}
	for _, kind := range n.MemberKinds { // Deleting the stack would delete such a member unseen.
		if slices.Contains(d.Policy.SkipKinds, kind.Name) {
			return objection{Skipped, kind.Name}
		}
		for _, gap := range d.inv.Gaps {
			if gap.Hides&kind.Class != 0 && (gap.Region == n.Region || kind.Global) {
				return objection{Unread, gap.Err.Error()}
			}
		}
	}
	stack, name := n.InStack, n.Tags.Get("aws:cloudformation:stack-name")
	if id := n.Tags.Get("aws:cloudformation:stack-id"); stack == nil {
		stack = cmp.Or(d.topology.Find(resource.ID(id)), d.topology.Find(resource.Named("stack", n.Region, name)))
		name = cmp.Or(name, id)
	}
	switch {
	case d.isDrainedMember(n.Owner, n): // It only inherits the stack's tags from its group.
		return objection{}
	case stack != nil && (!d.isTaken(stack) || !d.madeByEksctl(stack)):
		return objection{InStack, stack.Name}
	case stack != nil || name == "" || d.isTaken(n.Owner):
		return objection{}
	case slices.ContainsFunc(d.inv.Gaps, func(gap resource.Gap) bool { return gap.Hides&resource.Stack != 0 }):
		return objection{InStack, name}
	case strings.HasPrefix(name, "eksctl-") || d.fate(n).subject.Basis == Included:
		return objection{}
	}
	// It outlived its stack, which takes a deletion policy or a request to retain it.
	return objection{Retained, name}
}

// useObjection is AWS's own protection (rule 7), and the uses of rule 5 that no kept resource shows.
func (d *decision) useObjection(n *resource.Node) objection {
	if answer, ok := d.Policy.Refused[n.ID]; ok {
		return objection{Refused, answer}
	}
	switch {
	case n.Lock != "":
		return objection{Protected, n.Lock}
	case n.Outsider != "":
		return objection{Stranger, n.Outsider}
	case n.Stranger != "" && !n.Is(resource.Record):
		return objection{Stranger, n.Stranger}
	case d.Policy.Orphans && n.Tags.Has(resource.InUseTag):
		return objection{SeenInUse, n.Tags.Get(resource.InUseTag)}
	}
	for _, e := range n.In {
		// A foreign machine that is shutting down is often being replaced, and its volume attached again.
		if n.Is(resource.Volume) && d.isTaken(e.Node) && d.fate(e.Node).subject.Basis == Leaving {
			return objection{Stranger, string(e.ID)}
		}
	}
	return objection{}
}
