package page

import (
	"fmt"
	"maps"
	"slices"

	"github.com/clustersweep/clustersweep/sweep/report"
)

// mostBoxes is about as many as a reader can follow.
const mostBoxes = 40

// diagram is boxes, each of one or more resources, and the arrows between them.
type diagram struct {
	boxes  [][]report.Node
	arrows []arrow
}

// arrow joins two boxes, by their places.
type arrow struct {
	from, to int
	keeps    bool
}

// simplified folds together the boxes that differ only in name. If too many are left, it folds each kind into one.
func (d diagram) simplified() (simple diagram, byKind bool) {
	simple = d.folded(d.byRole())
	if len(simple.boxes) > mostBoxes {
		simple, byKind = d.folded(d.byKind()), true
	}
	return simple.withoutShortcuts(), byKind
}

// A few blockers each keep a box of their own, since they are what the reader is looking for.
const mostBlockers = 8

// byKind gives each box a key that it shares with those of its kind and fate.
func (d diagram) byKind() []string {
	keys, blockers := make([]string, len(d.boxes)), 0
	for i, box := range d.boxes {
		keys[i] = string(box[0].Fate) + " " + box[0].Label
		if box[0].Fate == report.Blocks && blockers < mostBlockers {
			keys[i], blockers = string(box[0].ID), blockers+1
		}
	}
	return keys
}

// byRole splits the kinds until the boxes that share a key have arrows to and from the same keys.
func (d diagram) byRole() []string {
	keys := d.byKind()
	for roles := 0; ; {
		places, distinct := number(keys)
		if distinct == roles {
			return keys
		}
		roles = distinct
		neighbours := make([][]string, len(keys))
		for _, a := range d.arrows {
			neighbours[a.from] = append(neighbours[a.from], fmt.Sprint("to", places[a.to]))
			neighbours[a.to] = append(neighbours[a.to], fmt.Sprint("from", places[a.from]))
		}
		for i := range keys {
			slices.Sort(neighbours[i])
			keys[i] = fmt.Sprint(places[i], slices.Compact(neighbours[i]))
		}
	}
}

// number gives equal keys equal numbers, in the order first seen.
func number(keys []string) (numbers []int, distinct int) {
	seen := map[string]int{}
	for _, key := range keys {
		if _, ok := seen[key]; !ok {
			seen[key] = len(seen)
		}
		numbers = append(numbers, seen[key])
	}
	return numbers, len(seen)
}

// folded makes one box of those that share a key.
func (d diagram) folded(keys []string) diagram {
	places, distinct := number(keys)
	folded, seen := diagram{boxes: make([][]report.Node, distinct)}, map[arrow]bool{}
	for i, box := range d.boxes {
		folded.boxes[places[i]] = append(folded.boxes[places[i]], box...)
	}
	for _, a := range d.arrows {
		if a = (arrow{places[a.from], places[a.to], a.keeps}); a.from != a.to && !seen[a] {
			seen[a], folded.arrows = true, append(folded.arrows, a)
		}
	}
	return folded
}

// withoutShortcuts drops each arrow that a longer way of the same sort implies. It drops one at a time, so that
// two arrows in a cycle never stand in for each other.
func (d diagram) withoutShortcuts() diagram {
	for i := len(d.arrows) - 1; i >= 0; i-- {
		a, rest := d.arrows[i], slices.Delete(slices.Clone(d.arrows), i, i+1)
		before := map[int][]int{}
		for _, other := range rest {
			if other.keeps == a.keeps {
				before[other.to] = append(before[other.to], other.from)
			}
		}
		if slices.Contains(upstream([]int{a.to}, before), a.from) {
			d.arrows = rest
		}
	}
	return d
}

// upstream returns the starts and all that leads to them, in order.
func upstream(starts []int, before map[int][]int) []int {
	found, queue := map[int]bool{}, slices.Clone(starts)
	for ; len(queue) > 0; queue = queue[1:] {
		if !found[queue[0]] {
			found[queue[0]], queue = true, append(queue, before[queue[0]]...)
		}
	}
	return slices.Sorted(maps.Keys(found))
}
