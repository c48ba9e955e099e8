package plan

import (
	"cmp"
	"slices"

	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Explanation is what stands in the way of deleting one resource.
type Explanation struct {
	Asked string
	// Subject is nil if nothing answers to what was asked.
	Subject *Obstacle
	// Chains each lead from a direct holder of the subject down to something that nothing else holds.
	Chains [][]*Obstacle
	// Dependents are what AWS would not stop for, but would be cut off.
	Dependents []*Obstacle
}

// Obstacle is a resource in an explanation, and whose it is.
type Obstacle struct {
	*resource.Resource
	Owners   []Owner
	Stranger string // a user of it that the inventory does not hold
}

// Owner is a cluster whose tags own a resource.
type Owner struct {
	Name   string
	Status cluster.Status
}

// Explain finds what holds each of the resources that the user asked about, tagged or not. It also
// returns the nodes involved, whose details are worth reading.
func Explain(inv *resource.Inventory, asked []string) (explanations []*Explanation, involved []*resource.Node) {
	topology := resource.Connect(inv.Resources)
	census := cluster.Take(inv, topology)
	obstacle := func(n *resource.Node) *Obstacle {
		involved = append(involved, n)
		o := &Obstacle{Resource: n.Resource, Stranger: cmp.Or(n.Outsider, n.Stranger)}
		for _, claim := range census.Claims(n) {
			if claim.Stance == cluster.Owns {
				o.Owners = append(o.Owners, Owner{claim.Cluster, census.Verdict(cluster.Key{Region: n.Region, Name: claim.Cluster}).Status()})
			}
		}
		return o
	}
	for _, typed := range asked {
		found := topology.Match(typed)
		if len(found) == 0 {
			explanations = append(explanations, &Explanation{Asked: typed})
		}
		for _, subject := range found {
			e := &Explanation{Asked: typed, Subject: obstacle(subject)}
			seen := map[*resource.Node]bool{subject: true}
			var walk func(n *resource.Node, chain []*Obstacle)
			walk = func(n *resource.Node, chain []*Obstacle) {
				end := true
				for _, holder := range holders(n) {
					// A second interface of one balancer still deserves to be traced to it.
					if !seen[holder] || n.Is(resource.Interface) && holder != subject {
						end = false
						again := seen[holder]
						seen[holder] = true
						if next := append(slices.Clip(chain), obstacle(holder)); again {
							e.Chains = append(e.Chains, next)
						} else {
							walk(holder, next)
						}
					}
				}
				if end && len(chain) > 0 {
					e.Chains = append(e.Chains, chain)
				}
			}
			walk(subject, nil)
			for _, edge := range subject.In {
				if edge.Relation != resource.Holds && !seen[edge.Node] {
					seen[edge.Node] = true
					e.Dependents = append(e.Dependents, obstacle(edge.Node))
				}
			}
			explanations = append(explanations, e)
		}
	}
	return explanations, involved
}

// holders returns what AWS wants gone before it deletes n, in the order that reads best: a subnet before
// the group that has the same interface in it, and an interface before its machine.
func holders(n *resource.Node) []*resource.Node {
	if n.Is(resource.Interface) {
		if holder := holderOf(n); holder != nil {
			return []*resource.Node{holder}
		}
	}
	var found []*resource.Node
	viaInterface := map[*resource.Node]bool{}
	for _, part := range append([]*resource.Node{n}, n.Children...) {
		if part != n && part.Bond != resource.Vanishes {
			continue
		}
		for _, e := range part.In {
			if e.Relation == resource.Holds && (e.Bond != resource.Vanishes || e.Owner != n) && e.Node != n {
				found = append(found, e.Node)
				if e.Is(resource.Interface) {
					viaInterface[holderOf(e.Node)] = true
				}
			}
		}
	}
	found = slices.DeleteFunc(found, func(holder *resource.Node) bool { return viaInterface[holder] })
	rank := func(n *resource.Node) int {
		return slices.IndexFunc([]resource.Class{resource.Subnet, resource.Interface, resource.Everything}, n.Is)
	}
	slices.SortStableFunc(found, func(a, b *resource.Node) int { return cmp.Compare(rank(a), rank(b)) })
	return found
}
