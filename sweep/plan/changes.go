package plan

import (
	"slices"

	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

func (d *decision) change(n *resource.Node, action Action, clusters []string, tags ...resource.Tag) {
	if d.Policy.Limit.allowsChange(n.Resource, action) {
		d.Changes = append(d.Changes, &Change{Resource: n.Resource, Clusters: clusters, Action: action, Tags: tags})
	}
}

// markInUse remembers foreign use of a volume or balancer, so that a night's scale-down does not expose
// it to an unattended sweep (rule 5).
func (d *decision) markInUse() {
	if !d.Policy.Orphans {
		return
	}
	foreign := func(e resource.Edge) bool {
		return e.Is(resource.Machine|resource.Interface|resource.ScalingGroup|resource.Balancer) && !d.isTaken(e.Node)
	}
	for _, n := range d.taken {
		kept := d.fate(n).kept
		if kept == nil || !n.Is(resource.Volume|resource.Balancer|resource.TargetGroup) || n.Follows() || n.Tags.Has(resource.InUseTag) {
			continue
		}
		if _, protected := d.Policy.Protecting(n.Tags); protected || kept.Reason == OtherCluster {
			continue
		}
		// A volume's unlisted machine may only just have gone, which is no use.
		if slices.ContainsFunc(n.In, foreign) || kept.Reason == Stranger && (!n.Is(resource.Volume) || n.Stranger == "") {
			d.change(n, MarkInUse, kept.Clusters, resource.Tag{Key: resource.InUseTag, Value: stamp(d.now)})
		}
	}
}

// unshare takes the named clusters' shared markers off what stays (rule 6).
func (d *decision) unshare() {
	if d.Policy.Orphans || d.Policy.Only != nil {
		return
	}
	for _, n := range d.taken {
		kept := d.fate(n).kept
		if kept == nil || !n.Kind.Taggable || n.Unread || slices.Contains(d.Policy.SkipKinds, n.Kind.Name) {
			continue
		}
		if _, protected := d.Policy.Protecting(n.Tags); protected {
			continue
		}
		names := slices.DeleteFunc(slices.Clone(kept.Clusters), d.survives)
		markers := cluster.SharedMarkers(n.Resource, names)
		if len(markers) > 0 && d.inv.GapFor(n.Resource) == nil && d.globalObjection(n).reason == "" {
			d.change(n, Unshare, names, markers...)
		}
	}
}

// survives reports whether the cluster's control plane stays, though the user allowed it to go.
func (d *decision) survives(name string) bool {
	return slices.ContainsFunc(d.Regions, func(region string) bool {
		plane := d.controlPlane(region, name)
		return plane != nil && !d.goes(plane)
	})
}
