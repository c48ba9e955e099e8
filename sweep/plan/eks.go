package plan

import (
	"slices"

	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// wouldTakeAlong returns the control plane or node group whose deletion would end n, or nil. EKS deletes what it
// made for them: templates, Auto Mode's machines and balancers, and the cluster's group unless an interface is in it.
func (d *decision) wouldTakeAlong(n *resource.Node) *resource.Node {
	switch {
	case n.Is(resource.Group) && n.Tags.Has(cluster.EKSKey):
		if !slices.ContainsFunc(n.In, func(e resource.Edge) bool { return e.Is(resource.Interface) && !d.isTaken(e.Node) }) {
			return d.controlPlane(n.Region, n.Tags.Get(cluster.EKSKey))
		}
	case n.Is(resource.Balancer | resource.TargetGroup):
		return d.controlPlane(n.Region, n.Tags.Get(cluster.AutoModeKey))
	case n.Is(resource.Machine | resource.Template):
		for _, e := range n.In {
			madeIt := e.Is(resource.ControlPlane) || e.Is(resource.ClusterPart) && e.Name == n.Tags.Get(cluster.NodeGroupName)
			if madeIt && e.Relation == resource.Holds {
				return e.Node
			}
		}
	}
	return nil
}

func (d *decision) controlPlane(region, name string) *resource.Node {
	return d.topology.Find(resource.Named("eks-cluster", region, name))
}

// isSilentIssuer reports whether n is a swept cluster's provider that stays only because a role trusts it.
// Nothing can sign in through it, so it is no reason to keep the cluster's own roles.
func (d *decision) isSilentIssuer(n *resource.Node) bool {
	kept := d.fate(n).kept
	return n.Issuer && kept != nil && kept.Reason == InUse &&
		!slices.ContainsFunc(n.In, func(e resource.Edge) bool { return e.Is(resource.ControlPlane) && !d.goes(e.Node) })
}
