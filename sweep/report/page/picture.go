package page

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/d2lang/dagro"

	"github.com/clustersweep/clustersweep/sweep/report"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// A box's size in pixels, and how many characters of page.css's type fit across it.
const boxWidth, boxHeight, boxColumns = 184, 44, 25

// picture is one cluster's dependency graph, laid out.
type picture struct {
	Cluster             string
	Resources, Blockers int
	ByKind              bool // the boxes were folded by kind, so an arrow may hold for only some of a box
	Width, Height       int
	Boxes               []box
	Lines               []line
}

type box struct {
	X, Y, Width, Height int
	Fate                report.Fate
	Heading, Name, Hint string
	Rows                string // the places in the table of its resources
}

type line struct {
	From, To int
	Keeps    bool
	Path     string
}

// pictures draws each cluster's resources with all that holds them: those with blockers first, then the dearest.
func pictures(d *report.Document, t table) ([]picture, error) {
	nodes, places := d.Nodes(), map[resource.ID]int{}
	for i, n := range nodes {
		places[n.ID] = i
	}
	before, keeps := map[int][]int{}, map[[2]int]bool{}
	for _, e := range d.Edges {
		from, knownFrom := places[e.From]
		if to, knownTo := places[e.To]; knownFrom && knownTo {
			before[to], keeps[[2]int{from, to}] = append(before[to], from), e.Keeps
		}
	}
	var names []string
	for _, c := range d.ClustersByCost() {
		names = append(names, c.Name)
	}
	rows, members := map[resource.ID]string{}, map[string][]int{}
	for i, r := range t.Rows {
		rows[r.ID] = strconv.Itoa(i)
		if place, drawn := places[r.ID]; drawn && len(r.Clusters) > 0 {
			names, members[r.Clusters[0]] = append(names, r.Clusters[0]), append(members[r.Clusters[0]], place)
		}
	}

	var all []picture
	for _, name := range names {
		chosen := upstream(members[name], before)
		delete(members, name) // A name may stand in several regions.
		var whole diagram
		for to, place := range chosen {
			whole.boxes = append(whole.boxes, []report.Node{nodes[place]})
			for _, earlier := range before[place] {
				from, _ := slices.BinarySearch(chosen, earlier)
				whole.arrows = append(whole.arrows, arrow{from, to, keeps[[2]int{earlier, place}]})
			}
		}
		if len(chosen) == 0 {
			continue
		}
		p, err := draw(name, whole, rows)
		if err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	slices.SortStableFunc(all, func(a, b picture) int { return min(b.Blockers, 1) - min(a.Blockers, 1) })
	return all, nil
}

func draw(cluster string, whole diagram, rows map[resource.ID]string) (picture, error) {
	d, byKind := whole.simplified()
	in := dagro.DefaultLayoutInput()
	in.RankDir, in.RankSep, in.NodeSep, in.EdgeSep, in.MarginX, in.MarginY = "LR", 48, 14, 10, 6, 6
	for i := range d.boxes {
		in.Nodes = append(in.Nodes, dagro.LayoutNode{ID: strconv.Itoa(i), Parent: -1, Width: boxWidth, Height: boxHeight})
	}
	for i, a := range d.arrows {
		edge := dagro.NewLayoutEdge(a.from, a.to)
		edge.Name, edge.HasName = strconv.Itoa(i), true
		in.Edges = append(in.Edges, edge)
	}
	var out dagro.LayoutOutput
	if err := dagro.LayoutTyped(&in, &out); err != nil {
		return picture{}, err
	}

	p := picture{Cluster: cluster, Resources: len(whole.boxes), ByKind: byKind, Width: int(out.Width), Height: int(out.Height)}
	for i, nodes := range d.boxes {
		b := boxOf(nodes, rows)
		b.X, b.Y = int(out.Nodes[i].X)-boxWidth/2, int(out.Nodes[i].Y)-boxHeight/2
		if p.Boxes = append(p.Boxes, b); b.Fate == report.Blocks {
			p.Blockers += len(nodes)
		}
	}
	for i, a := range d.arrows {
		p.Lines = append(p.Lines, line{a.from, a.to, a.keeps, curve(out.Nodes[a.from], out.Nodes[a.to], out.Edges[i].Points)})
	}
	return p, nil
}

// mostHints is how many of a box's resources its tooltip names.
const mostHints = 12

func boxOf(nodes []report.Node, rows map[resource.ID]string) box {
	var items []report.Item
	var names, places []string
	for _, n := range nodes {
		items, names = append(items, report.Item{Ref: n.Ref}), append(names, report.Clean(n.String()))
		if place, listed := rows[n.ID]; listed {
			places = append(places, place)
		}
	}
	first := nodes[0]
	heading, name := first.Label, cmp.Or(first.Name, first.Short)
	if len(nodes) > 1 {
		heading, name = report.Tally(items), fmt.Sprintf("%s +%d", ansi.Truncate(report.Clean(name), boxColumns-6, "…"), len(nodes)-1)
	}
	if first.Fate == report.Blocks {
		heading = "✕ " + heading // for those who cannot tell it by its colour
	}
	if more := len(names) - mostHints; more > 0 {
		names = append(names[:mostHints], fmt.Sprintf("and %d more", more))
	}
	fit := func(text string) string { return ansi.Truncate(report.Clean(text), boxColumns, "…") }
	return box{
		Width: boxWidth, Height: boxHeight, Fate: first.Fate, Heading: fit(heading), Name: fit(name),
		Hint: report.Clean(heading) + "\n" + strings.Join(names, "\n"), Rows: strings.Join(places, " "),
	}
}

// curve is an SVG path from the side of one box to the side of another. It runs level through the gaps
// that the layout left for it in the columns between them.
func curve(from, to dagro.NodeLayout, route []dagro.Point) string {
	half := boxWidth / 2.0
	if to.X < from.X {
		half = -half
	}
	at := dagro.Point{X: from.X + half, Y: from.Y}
	path := fmt.Sprintf("M%.0f %.0f", at.X, at.Y)
	bendTo := func(x, y float64) {
		path += fmt.Sprintf("C%.0f %.0f %.0[1]f %.0[3]f %.0[4]f %.0[3]f", (at.X+x)/2, at.Y, y, x)
	}
	// After its start, a route has a point between each two columns and a point in each column.
	for i := 2; i < len(route)-1; i += 2 {
		bendTo(route[i].X-half, route[i].Y)
		at = dagro.Point{X: route[i].X + half, Y: route[i].Y}
		path += fmt.Sprintf("H%.0f", at.X)
	}
	bendTo(to.X-half, to.Y)
	return path
}
