package graph

// Run calls do for each node, in a goroutine of its own, as soon as do has returned true for all that
// the node waits for. It returns the nodes that never started: those behind a failure or on a cycle.
func (g *Graph[N]) Run(do func(N) bool) (skipped []N) {
	type ending struct {
		node int
		ok   bool
	}
	waiting, after := make([]int, len(g.nodes)), make([][]int, len(g.nodes))
	for i, edges := range g.before {
		waiting[i] = len(edges)
		for _, e := range edges {
			after[e.node] = append(after[e.node], i)
		}
	}
	endings, running := make(chan ending), 0
	start := func(i int) {
		if waiting[i] == 0 {
			running++
			go func() { endings <- ending{i, do(g.nodes[i])} }()
		}
	}
	for i := range g.nodes {
		start(i)
	}
	for ; running > 0; running-- {
		if end := <-endings; end.ok {
			for _, next := range after[end.node] {
				waiting[next]--
				start(next)
			}
		}
	}
	for i, n := range g.nodes {
		if waiting[i] > 0 {
			skipped = append(skipped, n)
		}
	}
	return skipped
}
