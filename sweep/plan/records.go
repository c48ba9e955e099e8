package plan

import (
	"slices"
	"strings"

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
		// "api.example.com" alone must not pass for the trace of a cluster "example.com".
		vouched := d.leftovers[name] || !d.Policy.Orphans && (n.Managed || strings.HasSuffix(n.Name, ".internal."+name))
		if name != "" && vouched && d.sweeps(n, name) {
			return Subject{Basis: Derived, Clusters: []string{name}}, true
		}
	}
	var zone *resource.Node
	for _, e := range n.Out {
		if e.Is(resource.Zone) && len(d.owners(e.Node)) > 0 {
			zone = e.Node
		}
	}
	for _, e := range n.In {
		if names := d.owners(e.Node); e.Is(resource.Balancer) && names != nil && (n.Managed || zone != nil) {
			return Subject{Basis: Names, Of: e.Resource, Clusters: names}, true
		}
	}
	if zone != nil && len(n.Targets) > 0 && len(n.In) == 0 && n.Stranger == "" {
		return Subject{Basis: PartOf, Of: zone.Resource, Clusters: d.owners(zone)}, true
	}
	return Subject{}, false
}

// recordObjection keeps a record that has been pointed elsewhere.
func (d *decision) recordObjection(n *resource.Node) objection {
	if !n.Is(resource.Record) || d.fate(n).subject.Basis == Included {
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
