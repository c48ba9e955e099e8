package plan

import (
	"slices"
	"strings"
	"time"

	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// takeClaimed takes what the swept clusters' tags claim (rule 1). Objections come later.
func (d *decision) takeClaimed() {
	only := map[resource.ID]bool{}
	for _, id := range d.Policy.Only {
		only[id] = true
	}
	for _, n := range d.topology.Nodes {
		if d.Policy.Only != nil && !only[n.ID] || n.Is(resource.Rule|resource.Backup) {
			continue
		}
		if n.Is(resource.ControlPlane) && slices.Contains(d.Policy.Clusters, n.Name) && d.inv.Sweeps(n.Region) {
			d.Suspects = append(d.Suspects, n) // Only its details say whether EKS is deleting it.
		}
		s, owns := Subject{Basis: Tagged}, false
		for _, claim := range d.census.Claims(n) {
			// Unattended, a stale shared marker is nobody's leftover.
			if !claim.Binding() || claim.Stance == cluster.Shares && d.Policy.Orphans || !d.sweeps(n, claim.Cluster) {
				continue
			}
			s.Clusters = append(s.Clusters, claim.Cluster)
			if claim.Stance == cluster.Owns {
				owns, s.Tag = true, claim.Tag
				d.fate(n).owned = d.fate(n).owned || n.Is(resource.VPC) && (claim.ProvesNetwork() || d.takesNetwork())
				if !n.Kind.Global && !n.Is(resource.Data) {
					d.leftovers[claim.Cluster] = true
				}
			} else if !owns {
				s.Tag = claim.Tag
			}
		}
		if n.Is(resource.ControlPlane) {
			s.Basis = Itself
		}
		if s.Clusters != nil {
			d.take(n, s)
		}
	}
}

func (d *decision) takesNetwork() bool { return d.Policy.Network && !d.Policy.Orphans }

// claimed reports whether any cluster's tag has a say in the node's fate.
func (d *decision) claimed(n *resource.Node) bool {
	return slices.ContainsFunc(d.census.Claims(n), cluster.Claim.Binding)
}

// owners returns the swept clusters whose tags own the node.
func (d *decision) owners(n *resource.Node) []string {
	var names []string
	for _, claim := range d.census.Claims(n) {
		if claim.Stance == cluster.Owns && d.sweeps(n, claim.Cluster) {
			names = append(names, claim.Cluster)
		}
	}
	return names
}

// adopt takes what no cluster claims, in the cases of rule 3, and what is already on its way out.
func (d *decision) adopt() {
	d.adoptIncluded()
	d.adoptFamilies(0)
	done := len(d.taken)
	for _, n := range d.topology.Nodes {
		if d.isTaken(n) || !d.inv.Sweeps(n.Region) {
			continue
		}
		if s, ok := d.adoption(n); ok && d.Policy.Only == nil {
			d.take(n, s)
		} else if n.State == resource.Going || n.Abandoned() {
			d.take(n, Subject{Basis: Leaving})
		}
	}
	d.adoptFamilies(done)
}

func (d *decision) adoptIncluded() {
	if d.Policy.Orphans {
		return
	}
	for _, typed := range d.Policy.Adopt {
		found := d.topology.Match(typed)
		if len(found) != 1 {
			d.Unfound = append(d.Unfound, typed)
			continue
		}
		// With several names, it is not known whose it is, so all must be dead.
		n := found[0]
		if !slices.ContainsFunc(d.Policy.Clusters, func(name string) bool { return !d.sweeps(n, name) }) {
			d.take(n, Subject{Basis: Included, Clusters: d.Policy.Clusters})
			d.fate(n).subject.Basis = Included
		}
	}
}

// adoptFamilies takes the children and stack members of what was taken from that place in the list on.
func (d *decision) adoptFamilies(from int) {
	for i := from; i < len(d.taken); i++ {
		parent := d.taken[i]
		s := Subject{Basis: PartOf, Of: parent.Resource, Clusters: d.fate(parent).subject.Clusters}
		if d.fate(parent).subject.Basis == Leaving {
			s.Basis = Leaving
		}
		for _, child := range parent.Children {
			if child.Follows() && d.isTaken(child) {
				d.fate(child).subject.Basis, d.fate(child).subject.Of = PartOf, parent.Resource
			} else if child.Follows() || s.Basis != Leaving && !child.Is(resource.Rule) {
				d.take(child, s)
			}
		}
		if parent.Is(resource.Stack) && s.Basis != Leaving && d.madeByEksctl(parent) {
			for _, id := range parent.Members {
				if member := d.topology.Find(id); member != nil && !member.Is(resource.Rule) {
					d.take(member, s)
					d.fate(member).owned = member.Is(resource.VPC)
				}
			}
		}
	}
}

func (d *decision) madeByEksctl(stack *resource.Node) bool {
	return slices.ContainsFunc(d.census.Claims(stack), func(c cluster.Claim) bool { return c.Installer == cluster.Eksctl })
}

// adoption says whether a node that is not taken yet is a swept cluster's all the same.
func (d *decision) adoption(n *resource.Node) (Subject, bool) {
	switch {
	case n.Is(resource.Backup):
		p := d.Policy
		expired := p.ExpireSnapshots > 0 && d.now.Sub(n.Created) > time.Duration(p.ExpireSnapshots)
		return Subject{Basis: Expired}, expired && p.Orphans && len(p.Clusters) == 0
	case d.claimed(n) || n.Follows() || n.Is(resource.Rule):
		return Subject{}, false
	case n.Is(resource.Record):
		return d.recordAdoption(n)
	case n.NamedFor != "" && d.sweeps(n, n.NamedFor):
		return Subject{Basis: Derived, Clusters: []string{n.NamedFor}}, true
	}
	for _, e := range n.In {
		if slices.Contains(e.Namesakes, n.ID) && d.isTaken(e.Node) && d.fate(e.Node).subject.Basis != Leaving {
			return Subject{Basis: Derived, Clusters: d.fate(e.Node).subject.Clusters}, true
		}
	}
	if n.Is(resource.Template) && !n.Kind.Taggable { // Whose it is shows only in what uses it.
		for _, e := range n.In {
			if names := d.owners(e.Node); names != nil {
				return Subject{Basis: PartOf, Of: e.Resource, Clusters: names}, true
			}
		}
	}
	if names := d.cniOwners(n); names != nil {
		return Subject{Basis: CNI, Clusters: names}, true
	}
	if vpc := n.Network; vpc != nil && d.fate(vpc).owned && d.inert(n) {
		return Subject{Basis: Plumbing, Of: vpc.Resource, Clusters: d.fate(vpc).subject.Clusters}, true
	}
	return Subject{}, false
}

// cniOwners returns the swept clusters that own every group of a CNI's interface. If its machine stays,
// that keeps it later.
func (d *decision) cniOwners(n *resource.Node) []string {
	if n.Host == "" {
		return nil
	}
	var names []string
	for _, group := range n.Groups() {
		owners := d.owners(group)
		if len(owners) == 0 || d.tagObjection(group).reason != "" {
			return nil
		}
		names = append(names, owners...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// inert reports whether the node does nothing but serve whatever else is in its VPC.
func (d *decision) inert(n *resource.Node) bool {
	switch {
	case isGuardDutys(n):
		return true
	case n.Managed:
		return false
	case n.Is(resource.Subnet | resource.Group | resource.Endpoint):
		// An idle function or a scheduled task has no interface to show, only these.
		return !d.Policy.Orphans
	}
	return n.Is(resource.Routing|resource.Gateway) || n.Host != ""
}

func isGuardDutys(n *resource.Node) bool {
	return n.Is(resource.Endpoint|resource.Group) && (n.Tags.Get("GuardDutyManaged") == "true" ||
		strings.HasSuffix(n.Note, ".guardduty-data") || n.Name == "GuardDutyManagedSecurityGroup-"+string(n.VPC))
}

// takeRules takes each rule that names a group that goes (rule 6). It comes after all keeping, so that
// no rule is revoked for a deletion that is known to be blocked.
func (d *decision) takeRules() {
	for _, group := range slices.Clone(d.taken) {
		if !group.Is(resource.Group) || !d.goes(group) {
			continue
		}
		for _, e := range group.In {
			if mustRevoke(e.Node, group) {
				d.take(e.Node, Subject{Basis: Names, Of: group.Resource, Clusters: d.fate(group).subject.Clusters})
			}
		}
	}
}

// mustRevoke reports whether what holds a group is a rule that takes a call of its own. One between two
// groups of the same stack goes with the stack.
func mustRevoke(holder, group *resource.Node) bool {
	return holder.Is(resource.Rule) && (group.InStack == nil || holder.Owner == nil || holder.Owner.InStack != group.InStack)
}

// dropIdleWaits lets go of what is leaving anyway, unless something that goes must wait for it.
func (d *decision) dropIdleWaits() {
	var enlist func(n *resource.Node, clusters []string)
	enlist = func(n *resource.Node, clusters []string) {
		if !d.goes(n) {
			return
		}
		if s := d.fate(n).subject; s.Basis == Leaving && s.Clusters == nil {
			s.Clusters = clusters
			if n.Follows() {
				enlist(n.Owner, clusters)
			}
			for _, e := range n.In {
				enlist(e.Node, clusters)
			}
		}
	}
	for _, n := range d.taken {
		if s := d.fate(n).subject; d.goes(n) && s.Basis != Leaving {
			for _, e := range n.In {
				if e.Relation == resource.Holds {
					enlist(e.Node, s.Clusters)
				}
			}
		}
	}
	for _, n := range d.taken {
		if f := d.fate(n); f.subject.Basis == Leaving && f.subject.Clusters == nil {
			f.subject = nil
		}
	}
}

// noteLeftBehind lists the unclaimed volumes, addresses and interfaces that the sweep sets loose, since
// they would cost money or block a subnet unnoticed.
func (d *decision) noteLeftBehind() {
	for _, n := range slices.Clone(d.taken) {
		if !d.goes(n) || d.fate(n).subject.Basis == Leaving {
			continue
		}
		for _, e := range n.Out {
			if e.Relation == resource.Holds && e.Is(resource.Volume|resource.Address|resource.Interface) && !d.isTaken(e.Node) && !d.claimed(e.Node) {
				d.take(e.Node, Subject{Basis: Left, Of: n.Whole().Resource, Clusters: d.fate(n).subject.Clusters})
				d.keep(e.Node, Unclaimed, "")
			}
		}
	}
}
