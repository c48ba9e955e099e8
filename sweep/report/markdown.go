package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

const (
	// MaxMarkdown is the size in bytes that Markdown stays within. A comment on GitHub holds 65,536 characters,
	// and a job summary more; this leaves room for a few lines of the user's own.
	MaxMarkdown = 60_000
	// mostRows is how long a list may be while there is room.
	mostRows = 400
	// shortList is the length up to which a list is shown unfolded.
	shortList = 25
)

// Markdown writes the document for a pull request or a job summary. It shortens lists until it fits, and says so.
func (d *Document) Markdown(to io.Writer) error {
	for rows := mostRows; ; rows = rows * 3 / 4 {
		m := &markdown{rows: rows}
		if m.document(d); m.text.Len() <= MaxMarkdown || rows == 0 {
			_, err := io.WriteString(to, m.text.String())
			return err
		}
	}
}

// markdown is one attempt to write a document, with so many rows to a list.
type markdown struct {
	text strings.Builder
	rows int
}

func (m *markdown) block(format string, args ...any) { fmt.Fprintf(&m.text, format+"\n\n", args...) }

// markdownList writes as many entries as there is room for, under a table's head if there is one.
func markdownList[T any](m *markdown, head string, entries []T, line func(T) string) {
	shown := entries[:min(len(entries), m.rows)]
	if len(shown) > 0 {
		m.text.WriteString(head)
		for _, entry := range shown {
			m.text.WriteString(line(entry) + "\n")
		}
		m.text.WriteString("\n")
	}
	if more := len(entries) - len(shown); more > 0 {
		m.block("_%d more did not fit. `--output html` and `--output json` list all._", more)
	}
}

func bullet(sentence string) string { return "- " + markdownProse(sentence) }

func (m *markdown) document(d *Document) {
	m.block("## clustersweep %s: %s", d.Command, d.Ending())
	if d.Summary != "" {
		m.block("%s", markdownProse(d.Summary))
	}
	if d.Account != "" {
		m.block("%s", markdownProse("Account "+d.Account+", "+some(d.Regions)+"."))
	}
	if len(d.Errors) > 0 {
		m.block("### Errors")
		markdownList(m, "", d.Errors, func(p Problem) string { return bullet(p.Message) })
	}
	if len(d.Blockers) > 0 {
		m.block("### What blocks it")
		markdownList(m, "", d.Blockers, func(b Blocker) string { return bullet(b.Chain) + "<br>" + markdownProse(b.Next) })
	}
	m.clusters(d)
	for _, s := range d.Sections() {
		m.section(s, len(d.Regions) > 1, len(d.Clusters) > 1)
	}
	markdownList(m, "", d.Explanations, m.explanation)
	if d.Restored != nil {
		fence := fenceFor(d.Restored.PersistentVolume, "```")
		m.block("%syaml\n%s%s", fence, d.Restored.PersistentVolume, fence)
	}
	if advice := d.Advice(); len(advice) > 0 {
		m.block("### What next")
		markdownList(m, "", advice, bullet)
	}
	if !d.Cost.isZero() {
		m.block("<sub>%s</sub>", d.PriceBasis)
	}
}

func (m *markdown) clusters(d *Document) {
	if len(d.Clusters) == 0 {
		return
	}
	own, cell := "Sweep", Cluster.Treatment
	if d.Command == "scan" {
		own, cell = "Leftovers", func(c Cluster) string { return strconv.Itoa(len(c.Leftovers)) }
	}
	m.block("### Clusters")
	head := markdownRow("Cluster", "Region", "Verdict", own, "A month, about", "Evidence") + "\n|---|---|---|---|--:|---|\n"
	markdownList(m, head, d.ClustersByCost(), func(c Cluster) string {
		return markdownRow(markdownCode(c.Name), c.Region, c.Verdict, cell(c), c.Cost.Figure(), markdownProse(c.Evidence))
	})
}

func (m *markdown) section(s Section, showRegion, showCluster bool) {
	m.block("### %s (%d)", s.Title, len(s.Items))
	m.block("%s.", markdownProse(Tally(s.Items)))
	if len(s.Items) > shortList {
		m.block("<details><summary>Each resource</summary>")
		defer m.block("</details>")
	}
	// A column is left out where it would say the same in every row, or nothing.
	shown := []bool{true, true, showRegion, showCluster, true, slices.ContainsFunc(s.Items, func(item Item) bool { return item.Grounds() != "" })}
	row := func(cells ...string) string {
		var chosen []string
		for i, cell := range cells {
			if shown[i] {
				chosen = append(chosen, cell)
			}
		}
		return markdownRow(chosen...)
	}
	head := row("Kind", "Resource", "Region", "Cluster", "A month, about", "Why") + "\n" + row("---", "---", "---", "---", "--:", "---") + "\n"
	markdownList(m, head, s.Items, func(item Item) string {
		return row(markdownProse(item.Label), markdownCode(item.String()), markdownCode(item.Region),
			markdownCode(strings.Join(item.Clusters, ", ")), item.Figure(), markdownProse(item.Grounds()))
	})
}

func (m *markdown) explanation(e Explanation) string {
	lines := []string{"- " + markdownCode(e.Asked) + ": " + markdownProse(e.Verdict)}
	details := e.Details()
	for _, sentence := range details[:min(len(details), m.rows)] {
		lines = append(lines, "  "+bullet(sentence))
	}
	if more := len(details) - m.rows; more > 0 {
		lines = append(lines, fmt.Sprintf("  - _%d more did not fit._", more))
	}
	return strings.Join(lines, "\n")
}
