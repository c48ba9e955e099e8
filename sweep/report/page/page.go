// Package page writes a report as one HTML page that needs nothing else. It is apart from package report so
// that the Lambda links neither its assets nor the graph's layout.
package page

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/clustersweep/clustersweep/sweep/report"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style template.CSS
	//go:embed page.js
	script template.JS
)

// firstRows is how many rows the table shows until more are asked for. A browser is slow to lay out thousands.
const firstRows = 200

// view is what the template shows.
type view struct {
	*report.Document
	Made      time.Time
	Style     template.CSS
	Script    template.JS
	Policy    string
	Table     table
	Pictures  []picture
	FirstRows int
	Dearest   float64 // the cost of the dearest cluster, which has the longest bar
}

// Write writes the page.
func Write(to io.Writer, d *report.Document) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"clean": report.Clean, "phrases": report.Phrases, "tally": report.Tally, "cost": report.CostOf, "join": strings.Join,
		"resources": func(n int) string { return english.Plural(n, "resource", "") },
		"number":    func(n int) string { return humanize.Comma(int64(n)) },
	}).Parse(markup)
	if err != nil {
		return err
	}
	v := view{
		Document: d, Made: time.Now().UTC(), Style: style, Script: script, Table: tableOf(d), FirstRows: firstRows,
		// The browser holds the page to its promise: nothing is fetched, and nothing runs but our own script.
		Policy: fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src %s; script-src %s", hash(string(style)), hash(string(script))),
	}
	if v.Pictures, err = pictures(d, v.Table); err != nil {
		return fmt.Errorf("drawing the graph: %w", err)
	}
	for _, c := range d.Clusters {
		v.Dearest = max(v.Dearest, cmp.Or(c.Cost, &report.Cost{}).MonthlyUSD)
	}
	return page.Execute(to, v)
}

// outlay is what one kind of leftover costs.
type outlay struct {
	Kind  string
	Count int
	Cost  *report.Cost
}

// Spending returns the kinds of leftover that are not free, the dearest first.
func (v view) Spending() []outlay {
	byKind := map[string][]report.Item{}
	for _, c := range v.Clusters {
		for _, item := range c.Leftovers {
			if item.Figure() != "" {
				byKind[item.Label] = append(byKind[item.Label], item)
			}
		}
	}
	var outlays []outlay
	for kind, items := range byKind {
		outlays = append(outlays, outlay{kind, len(items), report.CostOf(items)})
	}
	slices.SortFunc(outlays, func(a, b outlay) int {
		return cmp.Or(cmp.Compare(b.Cost.MonthlyUSD, a.Cost.MonthlyUSD), cmp.Compare(a.Kind, b.Kind))
	})
	return outlays
}

func hash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
