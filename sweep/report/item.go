package report

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/price"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// New starts a document.
func New(command, account string, regions []string, status sweep.Status) *Document {
	d := &Document{Version: Version, Command: command, Account: account, Regions: regions}
	d.SetStatus(status)
	return d
}

// SetStatus sets the status and the exit code.
func (d *Document) SetStatus(status sweep.Status) {
	d.Status, d.ExitCode = status.String(), int(status)
}

// RefOf names a resource.
func RefOf(r *resource.Resource) Ref {
	ref := Ref{ID: r.ID, Kind: r.Kind.Name, Label: r.Kind.Label, Short: r.Short(), Name: r.Name, Note: r.Note, Region: r.Region}
	if r.Is(resource.Unhandled) {
		ref.Label, ref.Note = r.Note, ""
	}
	return ref
}

// String is the resource as a reader knows it: "vpc-1 (dev.k8s.local)".
func (r Ref) String() string {
	if also := cmp.Or(r.Name, r.Note); also != "" && also != r.Short {
		return r.Short + " (" + also + ")"
	}
	return r.Short
}

// ItemOf starts an item, with its price.
func ItemOf(r *resource.Resource, clusters []string) Item {
	item := Item{Ref: RefOf(r), Clusters: clusters, Created: r.Created}
	if usd, known := price.Monthly(r); known {
		item.MonthlyUSD = new(cents(usd))
	}
	return item
}

func cents(usd float64) float64 { return math.Round(usd*100) / 100 }

// CostOf sums the items' prices.
func CostOf(items []Item) *Cost {
	cost := &Cost{}
	for _, item := range items {
		cost.add(item)
	}
	return cost
}

func (c *Cost) add(item Item) {
	if item.MonthlyUSD == nil {
		c.Unpriced++
	} else {
		c.MonthlyUSD = cents(c.MonthlyUSD + *item.MonthlyUSD)
	}
}

// String is the estimate in words: "about $12.30 a month".
func (c *Cost) String() string {
	text := "about " + dollars(c.MonthlyUSD) + " a month"
	switch {
	case c.Unpriced > 0 && c.MonthlyUSD == 0:
		return "an amount that is not known"
	case c.Unpriced > 0:
		return fmt.Sprintf("%s, and %s whose price is not known", text, count(c.Unpriced, "resource"))
	}
	return text
}

func (c *Cost) isZero() bool { return c == nil || *c == Cost{} }

func dollars(usd float64) string { return "$" + humanize.FormatFloat("#,###.##", usd) }

func count(n int, noun string) string {
	plural := ""
	if strings.HasSuffix(noun, " of ours") {
		plural = "snapshots of ours"
	}
	return english.Plural(n, noun, plural)
}

// Tally counts items by kind, in the order first seen: "2 subnets, 1 VPC".
func Tally(items []Item) string {
	var labels []string
	counts := map[string]int{}
	for _, item := range items {
		if counts[item.Label]++; counts[item.Label] == 1 {
			labels = append(labels, item.Label)
		}
	}
	for i, label := range labels {
		labels[i] = count(counts[label], label)
	}
	return strings.Join(labels, ", ")
}

// some lists the first few of the words.
func some(words []string) string {
	const few = 4
	if len(words) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:few-1], ", "), len(words)-few+1)
	}
	return english.WordSeries(words, "and")
}

// Problems makes one problem of the reads that failed for one cause.
func Problems(gaps []resource.Gap) []Problem {
	var problems []Problem
	for _, gap := range gaps {
		failure, ok := errors.AsType[*resource.CallError](gap.Err)
		if !ok {
			failure = &resource.CallError{Call: "a read", Cause: gap.Err.Error()}
		}
		i := slices.IndexFunc(problems, func(p Problem) bool { return p.Message == failure.Cause })
		if i < 0 {
			i, problems = len(problems), append(problems, Problem{Message: failure.Cause})
		}
		if p := &problems[i]; !slices.Contains(p.Calls, failure.Call) {
			p.Calls = append(p.Calls, failure.Call)
		}
		if p := &problems[i]; !slices.Contains(p.Regions, gap.Region) {
			p.Regions = append(p.Regions, gap.Region)
		}
	}
	for i, p := range problems {
		problems[i].Message = fmt.Sprintf("%s (%s): %s", some(p.Calls), some(p.Regions), p.Message)
	}
	return problems
}
