// Package graph is a directed graph of prerequisites. It knows nothing of what its nodes are.
package graph

import "slices"

// Graph holds nodes and, for each, the nodes that must end before it starts. The zero value is empty.
type Graph[N comparable] struct {
	nodes  []N
	number map[N]int
	before [][]edge
}

type edge struct {
	node int
	weak bool
}

// Add adds a node, unless it is there already.
func (g *Graph[N]) Add(n N) { g.add(n) }

func (g *Graph[N]) add(n N) int {
	i, ok := g.number[n]
	if !ok {
		if g.number == nil {
			g.number = map[N]int{}
		}
		i = len(g.nodes)
		g.number[n] = i
		g.nodes, g.before = append(g.nodes, n), append(g.before, nil)
	}
	return i
}

// Require makes then wait for first.
func (g *Graph[N]) Require(first, then N) { g.link(first, then, false) }

// Prefer is Require for an order that BreakCycles may give up.
func (g *Graph[N]) Prefer(first, then N) { g.link(first, then, true) }

func (g *Graph[N]) link(first, then N, weak bool) {
	if from, to := g.add(first), g.add(then); from != to {
		g.before[to] = append(g.before[to], edge{from, weak})
	}
}

// Nodes returns every node, in the order in which they were added.
func (g *Graph[N]) Nodes() []N { return g.nodes }

// Before returns the nodes that n waits for, each once.
func (g *Graph[N]) Before(n N) []N {
	i, ok := g.number[n]
	if !ok {
		return nil
	}
	numbers := make([]int, len(g.before[i]))
	for j, e := range g.before[i] {
		numbers[j] = e.node
	}
	slices.Sort(numbers)
	var nodes []N
	for _, j := range slices.Compact(numbers) {
		nodes = append(nodes, g.nodes[j])
	}
	return nodes
}

// BreakCycles drops each preferred edge that lies on a cycle.
func (g *Graph[N]) BreakCycles() {
	component := g.components()
	for i := range g.before {
		g.before[i] = slices.DeleteFunc(g.before[i], func(e edge) bool {
			return e.weak && component[e.node] == component[i]
		})
	}
}

// components labels the strongly connected components, by Tarjan's method.
func (g *Graph[N]) components() []int {
	count := len(g.nodes)
	visited, low, component := make([]int, count), make([]int, count), make([]int, count)
	var stack []int
	var clock int
	var visit func(int)
	visit = func(i int) {
		clock++
		visited[i], low[i] = clock, clock
		depth := len(stack)
		stack = append(stack, i)
		for _, e := range g.before[i] {
			if visited[e.node] == 0 {
				visit(e.node)
			}
			if component[e.node] == 0 {
				low[i] = min(low[i], low[e.node])
			}
		}
		if low[i] == visited[i] {
			for _, member := range stack[depth:] {
				component[member] = visited[i]
			}
			stack = stack[:depth]
		}
	}
	for i := range g.nodes {
		if visited[i] == 0 {
			visit(i)
		}
	}
	return component
}
