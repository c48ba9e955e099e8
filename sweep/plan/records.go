package plan

import (
	"slices"
	"strings"

	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// recordAdoption says whether a DNS record, which can carry no tag, is a swept cluster's. A record that
// is Managed has an external-dns owner in NamedFor; any other has there the name that kops would derive it from.
func (d *decision) recordAdoption(n *resource.Node) (Subject, bool) {
	names := []string{n.NamedFor}
	if n.Managed {
		names = append(names, strings.TrimPrefix(n.NamedFor, "kops-"))
	}
	for _, name := range names {
		if name != "" && d.sweeps(n, name) && d.vouchedFor(n, name) {
			return Subject{Basis: Derived, Clusters: []string{name}}, true
		}
	}
	if slices.ContainsFunc(names, func(name string) bool { return d.isKnown(name) && !d.sweeps(n, name) }) {
		return Subject{}, false // It is another cluster's, wherever it points.
	}
	zone := zoneOf(n)
	ownZone := zone != nil && len(d.owners(zone)) > 0 && d.tagObjection(zone).reason == ""
	for _, e := range n.In {
		if names := d.owners(e.Node); e.Is(resource.Balancer) && names != nil && (n.Managed || ownZone) {
			return Subject{Basis: Names, Of: e.Resource, Clusters: names}, true
		}
	}
	// A name such as "api.sub.ZONE" is that of a cluster in a sub-domain, which may live where we cannot see.
	if ownZone && len(n.Targets) > 0 && len(n.In) == 0 && n.Stranger == "" && (n.Managed || n.NamedFor == "" || n.NamedFor == zone.Name) {
		return Subject{Basis: PartOf, Of: zone.Resource, Clusters: d.owners(zone)}, true
	}
	return Subject{}, false
}

// vouchedFor reports whether there is more than the record's own name to show that the cluster existed.
// "api.example.com" alone must not pass for the trace of a cluster "example.com".
func (d *decision) vouchedFor(n *resource.Node, name string) bool {
	if d.Policy.Orphans {
		return d.leftovers[name]
	}
	return n.Managed || d.isKnown(name) || slices.ContainsFunc(d.topology.Nodes, func(other *resource.Node) bool {
		return other.Is(resource.Record) && other.NamedFor == name && strings.HasSuffix(other.Name, ".internal."+name)
	})
}

// isKnown reports whether any tag names the cluster.
func (d *decision) isKnown(name string) bool {
	return slices.ContainsFunc(d.census.Keys, func(key cluster.Key) bool { return key.Name == name })
}

func zoneOf(record *resource.Node) *resource.Node {
	for _, e := range record.Out {
		if e.Is(resource.Zone) {
			return e.Node
		}
	}
	return nil
}

// recordObjection keeps a record that is protected, a stack's, or has been pointed elsewhere.
func (d *decision) recordObjection(n *resource.Node) objection {
	if !n.Is(resource.Record) {
		return objection{}
	}
	if zone := zoneOf(n); zone != nil { // A record takes no tags, so its zone's protect it.
		if tag, ok := d.Policy.Protecting(zone.Tags); ok {
			return objection{KeepTag, tag.Key + " on its zone"}
		}
	}
	for _, e := range n.In {
		if e.Is(resource.Stack) {
			return objection{InStack, e.Name}
		}
	}
	if d.fate(n).subject.Basis == Included {
		return objection{}
	}
	if n.Stranger != "" {
		return objection{PointsElsewhere, n.Stranger}
	}
	for _, e := range n.In {
		if !d.isTaken(e.Node) {
			return objection{PointsElsewhere, e.Short()}
		}
	}
	for _, target := range n.Targets {
		if target.ID == "" || d.topology.Find(target.ID) != nil {
			continue
		}
		// A balancer that is not listed may be in a region that was not read, or in another account.
		read := slices.ContainsFunc(d.Regions, func(region string) bool { return strings.Contains(string(target.ID), "."+region+".") })
		if !read || d.Policy.Orphans && !n.Managed {
			return objection{PointsElsewhere, string(target.ID)}
		}
	}
	return objection{}
}
