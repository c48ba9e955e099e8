package plan

import (
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// isDrainedMember reports whether a teardown may end a machine and leave its scaling group, which it has
// suspended, to the tool that made it.
func (d *decision) isDrainedMember(group, member *resource.Node) bool {
	if d.Policy.Only == nil || group == nil || !group.Is(resource.ScalingGroup) || !member.Is(resource.Machine) {
		return false
	}
	return len(d.owners(group)) > 0 && d.tagObjection(group).reason == "" && d.keepTagObjection(group).reason == ""
}

// isOwnTarget reports whether n is a node or pod of the swept cluster itself, behind a balancer that a
// teardown removes while the cluster still runs.
func (d *decision) isOwnTarget(n, front *resource.Node) bool {
	if d.Policy.Only == nil || !front.Is(resource.Balancer|resource.TargetGroup) || !n.Is(resource.Machine|resource.Interface) {
		return false
	}
	ties := append(n.Groups(), n)
	for _, e := range n.In {
		if e.Is(resource.Machine) {
			ties = append(ties, e.Node)
		}
	}
	ours := false
	for _, tie := range ties {
		for _, claim := range d.census.Claims(tie) {
			if claim.Stance != cluster.Selects && !d.sweeps(tie, claim.Cluster) && !tie.Is(resource.Group) {
				return false
			}
			ours = ours || claim.Stance != cluster.Selects && d.sweeps(tie, claim.Cluster)
		}
	}
	return ours
}
