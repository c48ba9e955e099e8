package plan

import (
	"slices"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// reasonFor returns the node at the bottom of why n stays.
func (d *decision) reasonFor(n *resource.Node) *resource.Node {
	for d.fate(n).cause != nil {
		n = d.fate(n).cause
	}
	return n
}

// trace fills in the chain from a kept node down to its blocker.
func (d *decision) trace(n *resource.Node) {
	kept, end := d.fate(n).kept, n
	for d.fate(end).cause != nil {
		end = d.fate(end).cause
		kept.Chain = append(kept.Chain, end.Resource)
	}
	if end.Stranger != "" && end.Is(resource.Volume|resource.Interface|resource.Address) {
		d.Torn = true
	}
	if end == n {
		return
	}
	kept.Blocker = d.fate(end).kept
	kept.Blocks = kept.Blocker == nil || kept.Blocker.Reason.blocksOthers()
	// Users know a machine or a balancer, not its interface, and a scaling group better than its template.
	for kept.Blocker == nil && end.Is(resource.Interface) && holderOf(end) != nil {
		end = holderOf(end)
		kept.Chain = append(kept.Chain, end.Resource)
	}
	if kept.Blocker == nil && end.Is(resource.Template) {
		if i := slices.IndexFunc(end.In, func(e resource.Edge) bool { return e.Is(resource.ScalingGroup|resource.Launcher) && !d.goes(e.Node) }); i >= 0 {
			kept.Chain = append(kept.Chain, end.In[i].Resource)
		}
	}
}

// holderOf returns the machine or service that an interface belongs to, or nil.
func holderOf(n *resource.Node) *resource.Node {
	if n.Owner != nil {
		return n.Owner
	}
	for _, e := range n.In {
		if e.Is(resource.Machine) {
			return e.Node
		}
	}
	return nil
}
