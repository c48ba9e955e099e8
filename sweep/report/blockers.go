package report

import (
	"cmp"
	"slices"

	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// blockers groups what is blocked by the thing at the end of its chain.
func blockers(kept []*plan.Kept) []Blocker {
	type group struct {
		shown *plan.Kept
		keeps []resource.ID
	}
	var order []resource.ID
	groups := map[resource.ID]*group{}
	for _, k := range kept {
		if !k.Blocks {
			continue
		}
		end := fullChain(k)[len(k.Chain)].ID
		if k.Reason == plan.OverCap || k.Blocker != nil && k.Blocker.Reason == plan.OverCap {
			end = "" // A cap is one blocker, however much it holds back.
		}
		g := groups[end]
		if g == nil {
			g = &group{shown: k}
			groups[end], order = g, append(order, end)
		}
		if g.keeps = append(g.keeps, k.ID); telling(k) > telling(g.shown) {
			g.shown = k
		}
	}
	var found []Blocker
	for _, end := range order {
		found = append(found, blocker(groups[end].shown, groups[end].keeps))
	}
	return found
}

func fullChain(k *plan.Kept) []*resource.Resource {
	return append([]*resource.Resource{k.Resource}, k.Chain...)
}

// telling ranks chains: the one from the VPC is the one that the user's own tool is stuck on.
func telling(k *plan.Kept) int {
	if k.Is(resource.VPC) {
		return 100
	}
	return len(k.Chain)
}

func blocker(k *plan.Kept, keeps []resource.ID) Blocker {
	chain := fullChain(k)
	end := chain[len(chain)-1]
	b := Blocker{Ref: RefOf(end), Keeps: keeps}
	if own := cmp.Or(k.Blocker, k); len(own.Chain) == 0 {
		why, next := stays(own)
		b.Chain, b.Next = chainWords(chain, ": "+why), next
		return b
	}
	b.Chain, b.Next = chainWords(chain, ", not this cluster's"), "Move or delete it, and sweep again."
	if i := slices.IndexFunc(cluster.Claims(end), cluster.Claim.Binding); i >= 0 {
		other := cluster.Claims(end)[i].Cluster
		b.Chain = chainWords(chain, ", of the cluster "+other)
		b.Next = "If that cluster is dead too, run " + sweepCommand(k.Region, k.Clusters, "--cluster", other) + "."
	} else if end.Outsider == "" && !end.Managed {
		b.Next = "Move or delete it, and sweep again. If it is the cluster's after all, run " + sweepCommand(k.Region, k.Clusters, "--include", end.Short()) + "."
	}
	return b
}

// edges returns the order of the deletions, and the chains of what is kept.
func edges(o *sweep.Outcome) []Edge {
	var found []Edge
	seen, kept := map[Edge]bool{}, map[resource.ID]bool{}
	add := func(e Edge) {
		if e.From != e.To && !seen[e] {
			seen[e], found = true, append(found, e)
		}
	}
	for _, k := range o.Kept {
		kept[k.ID] = true
		for i, chain := 1, fullChain(k); i < len(chain); i++ {
			add(Edge{From: chain[i].ID, To: chain[i-1].ID, Keeps: true})
		}
	}
	for _, step := range o.Plan.Steps.Nodes() {
		for _, first := range o.Plan.Steps.Before(step) {
			if step.Deletion != nil && first.Deletion != nil && !kept[step.Resource.ID] && !kept[first.Resource.ID] {
				add(Edge{From: first.Resource.ID, To: step.Resource.ID})
			}
		}
	}
	return found
}
