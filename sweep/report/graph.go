package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Fate is how a node of the graph is drawn.
type Fate string

// The fates.
const (
	Goes    Fate = "goes"
	Stays   Fate = "stays"
	Blocked Fate = "blocked"
	Blocks  Fate = "blocker"
)

// Node is a resource in the dependency graph.
type Node struct {
	Ref
	Fate Fate
}

// Nodes returns the resources that the document's edges join, and those that stand alone.
func (d *Document) Nodes() []Node {
	var nodes []Node
	seen, joined := map[resource.ID]bool{}, map[resource.ID]bool{}
	add := func(ref Ref, fate Fate) {
		if !seen[ref.ID] {
			seen[ref.ID], nodes = true, append(nodes, Node{ref, fate})
		}
	}
	for _, e := range d.Edges {
		joined[e.From], joined[e.To] = true, true
	}
	for _, b := range d.Blockers {
		add(b.Ref, Blocks)
	}
	for _, item := range slices.Concat(d.Deleted, d.Pending) {
		if !item.Implicit || joined[item.ID] {
			add(item.Ref, Goes)
		}
	}
	for _, item := range d.Kept {
		add(item.Ref, map[bool]Fate{true: Blocked, false: Stays}[item.Blocks])
	}
	for _, item := range d.Kept {
		for _, ref := range item.Chain {
			add(ref, Stays)
		}
	}
	return nodes
}

var fills = []struct {
	fate   Fate
	colour string
}{{Goes, "#e8f0fe"}, {Stays, "#eeeeee"}, {Blocked, "#fff3cd"}, {Blocks, "#f8b4b4"}}

// draw writes the nodes and edges in a notation.
func (d *Document) draw(node func(name string, n Node) string, edge func(from, to string, keeps bool) string) string {
	var text strings.Builder
	names := map[resource.ID]string{}
	for i, n := range d.Nodes() {
		names[n.ID] = fmt.Sprintf("n%d", i)
		text.WriteString("  " + node(names[n.ID], n) + "\n")
	}
	for _, e := range d.Edges {
		if names[e.From] != "" && names[e.To] != "" {
			text.WriteString("  " + edge(names[e.From], names[e.To], e.Keeps) + "\n")
		}
	}
	return text.String()
}

// DOT writes the graph for Graphviz. An arrow leads from what goes first; a dashed one from what keeps.
func (d *Document) DOT(to io.Writer) error {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace
	colours := map[Fate]string{}
	for _, f := range fills {
		colours[f.fate] = f.colour
	}
	_, err := fmt.Fprintf(to, "digraph clustersweep {\n  rankdir=LR;\n  node [shape=box, style=\"rounded,filled\", fontname=\"sans-serif\"];\n%s}\n", d.draw(
		func(name string, n Node) string {
			return fmt.Sprintf(`%s [label="%s\n%s", fillcolor=%q];`, name, escape(Clean(n.Label)), escape(Clean(n.String())), colours[n.Fate])
		},
		func(from, to string, keeps bool) string {
			return from + " -> " + to + map[bool]string{true: ` [style=dashed, label="keeps"]`}[keeps] + ";"
		}))
	return err
}

// Mermaid writes the same graph as a Mermaid flowchart.
func (d *Document) Mermaid(to io.Writer) error {
	text := "flowchart LR\n" + d.draw(
		func(name string, n Node) string {
			return fmt.Sprintf(`%s["%s<br>%s"]:::%s`, name, mermaidText(n.Label), mermaidText(n.String()), n.Fate)
		},
		func(from, to string, keeps bool) string {
			return from + map[bool]string{true: " -. keeps .-> ", false: " --> "}[keeps] + to
		})
	for _, f := range fills {
		text += fmt.Sprintf("  classDef %s fill:%s,color:#000\n", f.fate, f.colour)
	}
	_, err := io.WriteString(to, text)
	return err
}

// mermaidText writes as an entity all that could be markup, since Mermaid's labels take both HTML and Markdown.
func mermaidText(text string) string {
	var safe strings.Builder
	for _, r := range Clean(text) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" -./()", r) {
			safe.WriteRune(r)
		} else {
			fmt.Fprintf(&safe, "#%d;", r)
		}
	}
	return safe.String()
}
