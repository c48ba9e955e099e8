package report

import (
	"fmt"
	"io"
	"strings"

	"charm.land/lipgloss/v2"
)

// TextOptions shape the text format.
type TextOptions struct {
	// Detail lists every resource, where a long list would be summed up by kind.
	Detail bool
	// Width is that of the terminal, or 0 for none, in which case no line is wrapped.
	Width int
}

// The styles of the text format. Whatever writes it strips them for a pipe or under NO_COLOR.
var (
	Bold   = lipgloss.NewStyle().Bold(true)
	Faint  = lipgloss.NewStyle().Faint(true)
	Red    = lipgloss.NewStyle().Foreground(lipgloss.Red)
	Green  = lipgloss.NewStyle().Foreground(lipgloss.Green)
	Yellow = lipgloss.NewStyle().Foreground(lipgloss.Yellow)
	Plain  = lipgloss.NewStyle()
)

// Printer lays text out. All that it is given is cleaned, so no tag can reach the terminal as a control code.
type Printer struct {
	TextOptions
	text strings.Builder
}

// Line adds a line, wrapped under its own indent.
func (p *Printer) Line(indent int, style lipgloss.Style, format string, args ...any) {
	text := Clean(fmt.Sprintf(format, args...))
	// A command that is broken over lines cannot be pasted.
	if p.Width > indent+20 && !strings.Contains(text, "`") {
		text = lipgloss.Wrap(text, p.Width-indent, "")
	}
	for line := range strings.SplitSeq(text, "\n") {
		p.text.WriteString(strings.Repeat(" ", indent) + style.Render(line) + "\n")
	}
}

// Gap adds an empty line, unless there is one already.
func (p *Printer) Gap() {
	if text := p.text.String(); text != "" && !strings.HasSuffix(text, "\n\n") {
		p.text.WriteString("\n")
	}
}

// Heading starts a section.
func (p *Printer) Heading(format string, args ...any) {
	p.Gap()
	p.Line(0, Bold, format, args...)
}

// Row is a line of a table. Its last cell is prose.
type Row struct {
	Style lipgloss.Style // of the first cell
	Cells []string
}

// widestColumn keeps one long name from pushing a whole table aside.
const widestColumn = 60

// Table adds rows in columns. Where the terminal has no room for a row's prose, that goes on a line of its own.
func (p *Printer) Table(rows []Row) {
	var widths []int
	for _, row := range rows {
		for i := range row.Cells {
			row.Cells[i] = Clean(row.Cells[i])
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], min(lipgloss.Width(row.Cells[i]), widestColumn))
		}
	}
	for _, row := range rows {
		last := len(row.Cells) - 1
		line, used := "  ", 2
		for i, cell := range row.Cells[:last] {
			padding := max(0, widths[i]-lipgloss.Width(cell)) + 2
			used += lipgloss.Width(cell) + padding
			if i == 0 {
				cell = row.Style.Render(cell)
			}
			line += cell + strings.Repeat(" ", padding)
		}
		prose := row.Cells[last]
		if prose != "" && (p.Width == 0 || used+lipgloss.Width(prose) <= p.Width) {
			p.text.WriteString(line + Faint.Render(prose) + "\n")
			continue
		}
		p.text.WriteString(strings.TrimRight(line, " ") + "\n")
		if prose != "" {
			p.Line(6, Faint, "%s", prose)
		}
	}
}

// Print writes all that was added, in as much colour as the writer takes.
func (p *Printer) Print(to io.Writer) error {
	_, err := lipgloss.Fprint(to, p.text.String())
	return err
}
