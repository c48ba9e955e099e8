package cluster

import (
	"slices"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Status says whether a cluster still exists.
type Status string

// The statuses.
const (
	Dead    Status = "dead"
	Unknown Status = "unknown"
	Parked  Status = "parked"
	Live    Status = "live"
)

// Sign is the kind of evidence behind a verdict. A later sign outweighs an earlier one.
type Sign uint8

// The signs.
const (
	NoSign Sign = iota
	ControlPlaneDeleting
	ReadFailed
	HostedElsewhere
	ScalingGroupExists
	MachineStopped
	MachineRunning
	ControlPlaneExists
)

// Verdict is a cluster's status, with the evidence.
type Verdict struct {
	Sign    Sign
	Witness *resource.Resource // what shows the sign
	Gap     *resource.Gap      // for ReadFailed
}

// Status returns what the sign amounts to. A control plane that is being deleted is still there.
func (v Verdict) Status() Status {
	switch v.Sign {
	case NoSign:
		return Dead
	case ReadFailed:
		return Unknown
	case HostedElsewhere, ScalingGroupExists, MachineStopped:
		return Parked
	default:
		return Live
	}
}

// Key is a cluster in one region. Names are reused, so the same name elsewhere is another cluster.
type Key struct{ Region, Name string }

// Census holds the claims on every resource of a topology, and the signs of life that they give.
type Census struct {
	claims  [][]Claim
	signs   map[Key]Verdict
	gaps    map[string]*resource.Gap
	regions []string
	// Keys are the clusters that any tag names, in the order first seen.
	Keys []Key
}

// Take reads the claims and weighs the evidence.
func Take(inv *resource.Inventory, topology *resource.Topology) *Census {
	c := &Census{
		claims:  make([][]Claim, len(topology.Nodes)),
		signs:   map[Key]Verdict{},
		gaps:    map[string]*resource.Gap{},
		regions: slices.Concat(inv.Regions, inv.Witnesses),
	}
	for i, gap := range inv.Gaps {
		if gap.Hides&resource.Evidence != 0 {
			c.gaps[gap.Region] = &inv.Gaps[i]
		}
	}
	for _, n := range topology.Nodes {
		c.claims[n.Number] = Claims(n.Resource)
		for _, claim := range c.claims[n.Number] {
			key := Key{n.Region, claim.Cluster}
			known, ok := c.signs[key]
			if !ok {
				c.Keys = append(c.Keys, key)
			}
			witnesses := []*resource.Node{n}
			if n.Is(resource.Launcher) { // The tags of a Spot request or fleet do not pass to its machines.
				witnesses = append(witnesses, n.Children...)
			}
			for _, witness := range witnesses {
				if sign := signOf(witness, claim); sign > known.Sign {
					known = Verdict{Sign: sign, Witness: witness.Resource}
				}
			}
			c.signs[key] = known
		}
	}
	return c
}

// Claims returns the claims on a node of the census's topology.
func (c *Census) Claims(n *resource.Node) []Claim { return c.claims[n.Number] }

// Verdict judges a cluster in a region that was read. For the region Global it gives the liveliest
// verdict on the name in any of them.
func (c *Census) Verdict(key Key) Verdict { return c.VerdictExcept(key, nil) }

// VerdictExcept is Verdict, blind to the regions in which the cluster counts as dead.
func (c *Census) VerdictExcept(key Key, blind []string) Verdict {
	regions := []string{key.Region, resource.Global}
	if key.Region == resource.Global {
		regions = append(regions, c.regions...)
	}
	var verdict Verdict
	for _, region := range regions {
		if gap := c.gaps[region]; gap != nil && verdict.Sign < ReadFailed {
			verdict = Verdict{Sign: ReadFailed, Gap: gap}
		}
		if here := c.signs[Key{region, key.Name}]; here.Sign > verdict.Sign && !slices.Contains(blind, region) {
			verdict = here
		}
	}
	return verdict
}

func signOf(n *resource.Node, claim Claim) Sign {
	switch {
	case claim.Stance == Selects:
		return NoSign
	case n.Is(resource.ControlPlane) && n.State == resource.Going:
		return ControlPlaneDeleting
	case n.Is(resource.ControlPlane):
		return ControlPlaneExists
	case n.Is(resource.Machine|resource.ScalingGroup) && n.State != resource.Going && !provedEKS(n, claim.Cluster):
		if n.Is(resource.ScalingGroup) {
			return ScalingGroupExists
		}
		if n.State == resource.Stopped {
			return MachineStopped
		}
		return MachineRunning
	case claim.Hosted && claim.Stance != Shares:
		return HostedElsewhere
	}
	return NoSign
}

// provedEKS reports whether the machine or scaling group is a worker of the EKS cluster, and so cannot
// be the control plane of a self-managed one. Karpenter's tags prove nothing: it runs anywhere.
func provedEKS(n *resource.Node, name string) bool {
	if n.Tags.Get(EKSKey) == name || n.Tags.Get(NodeGroupCluster) == name && n.Tags.Has(NodeGroupName) {
		return true
	}
	return slices.ContainsFunc(n.Groups(), func(group *resource.Node) bool { return group.Tags.Get(EKSKey) == name })
}
