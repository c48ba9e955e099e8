package plan

import (
	"slices"

	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// keepSurroundings keeps what a node that stays relies on with no link to show it.
func (d *decision) keepSurroundings(n *resource.Node, queue []*resource.Node) []*resource.Node {
	if n.Is(resource.ControlPlane) && d.isTaken(n) { // The cluster lives on, so it needs all that it has.
		for _, other := range d.belongings[n.Name] {
			if other.Region == n.Region || other.Kind.Global {
				queue = d.keepFor(other, n, InUse, queue)
			}
		}
	}
	if n.Is(resource.VPC) { // Plumbing is adopted only to free its VPC.
		for _, other := range d.contents[n] {
			if d.fate(other).subject.Basis == Plumbing {
				queue = d.keepFor(other, d.reasonFor(n), Tenant, queue)
			}
		}
	}
	if !d.isTenant(n) {
		return queue
	}
	vpcs := []*resource.Node{n.Network}
	for _, e := range n.Out {
		if e.Is(resource.VPC) { // A peering is in two.
			vpcs = append(vpcs, e.Node)
		}
	}
	for _, vpc := range vpcs {
		if vpc == nil || d.fate(vpc).settled {
			continue
		}
		d.fate(vpc).settled = true
		for _, piece := range d.contents[vpc] {
			if piece.Is(resource.Network) && (d.fate(vpc).owned || piece.VPCWide) {
				queue = d.keepFor(piece, n, Tenant, queue)
			}
		}
	}
	return queue
}

// isTenant reports whether a node that stays would be cut off if its network went (rule 4).
func (d *decision) isTenant(n *resource.Node) bool {
	kept := d.fate(n).kept
	foreign := kept == nil || kept.Reason == HandTagged
	switch {
	case n.Is(resource.Spawner | resource.Balancer | resource.NAT | resource.Uplink):
		return true
	case n.Is(resource.Interface):
		return !n.Whole().Is(resource.Endpoint | resource.Mount)
	case n.Is(resource.Subnet|resource.Group|resource.Endpoint|resource.Mount) && foreign && !n.Follows() && !d.inert(n):
		return true
	}
	return n.Network != nil && slices.ContainsFunc(d.census.Claims(n), func(c cluster.Claim) bool {
		stale := c.Stance != cluster.Owns && d.census.Verdict(cluster.Key{Region: n.Region, Name: c.Cluster}).Status() == cluster.Dead
		return c.Binding() && !stale && !d.sweeps(n, c.Cluster)
	})
}
