package lambda

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/dustin/go-humanize/english"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/report"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// A message has seven sections of up to two lines an entry, so these keep it under SNS's 256 KiB.
const (
	entriesInASection = 25
	bytesInALine      = 700
	idsInALot         = 8
)

// subject is plain ASCII of under 100 characters, as SNS demands.
func (t totals) subject(m mode) string {
	deleted, waiting := "deleted", "to go"
	if m == reportMode {
		deleted, waiting = "due", "found"
	}
	var counts []string
	for _, c := range []struct {
		count int
		word  string
	}{{t.Failures, "failed"}, {t.Waiting, waiting}, {t.Deleted, deleted}, {t.Blocked, "blocked"}, {t.Pending, "pending"}} {
		if c.count > 0 {
			counts = append(counts, fmt.Sprint(c.count, " ", c.word))
		}
	}
	return fmt.Sprintf("%.99s", fmt.Sprintf("clustersweep (%s mode): %s", m, cmp.Or(strings.Join(counts, ", "), "nothing to delete")))
}

// message is a run's news, in plain text.
type message struct {
	text  strings.Builder
	whole bool // no section is cut short
	dated bool // the grace periods are real ones
}

// entry is a line, and perhaps one of detail.
type entry struct{ line, detail string }

func (m *message) line(indent int, text string) {
	if text = report.Clean(text); len(text) > bytesInALine && !m.whole {
		text = strings.ToValidUTF8(text[:bytesInALine], "") + "..."
	}
	m.text.WriteString(strings.Repeat("  ", indent) + text + "\n")
}

func (m *message) section(heading string, entries []entry, footer ...string) {
	if len(entries) == 0 {
		return
	}
	m.line(0, "")
	m.line(0, heading)
	for i, e := range entries {
		if i == entriesInASection && !m.whole {
			m.line(1, fmt.Sprintf("...and %d more, in the full report.", len(entries)-i))
			break
		}
		if m.line(1, e.line); e.detail != "" {
			m.line(2, e.detail)
		}
	}
	for _, text := range footer {
		if text != "" {
			m.line(1, text)
		}
	}
}

func (m *message) write(r *run, f *findings, link string) string {
	m.line(0, fmt.Sprintf("The stack %s ran in %s mode over %s, from %s.",
		r.settings.stack, r.Mode, english.Plural(len(r.Accounts), "account", ""), r.Began.Format(timeInWords)))
	waiting, deleted, retagged := "MARKED, AND WILL BE DELETED by the first run after the time shown", "DELETED", "TAGS CHANGED"
	saves := "That saves "
	if m.dated = r.Mode == deleteMode; !m.dated {
		m.line(0, "Nothing was changed. To act on this, set the stack's parameter Mode to delete.")
		waiting = fmt.Sprintf("WOULD BE MARKED, and deleted %v later", r.settings.rules.Grace)
		deleted, retagged, saves = "WOULD BE DELETED", "TAGS THAT WOULD CHANGE", "That would save "
	}
	// What is to go first is what a reader has least time to save, and a long list is cut short.
	slices.SortStableFunc(f.waiting, func(a, b *lot) int { return a.due.Compare(b.due) })
	m.section(waiting, m.entries(f.waiting),
		costLine("They cost ", f.waiting),
		fmt.Sprintf("To keep a resource, tag it %s, or run `%s`.", resource.KeepTag, report.Command("keep", "ID", "--region", "REGION")),
		"To keep a whole cluster, add its name to `protect` in the stack's parameter Policy.")
	footer := []string{costLine(saves, f.deleted)}
	if slices.ContainsFunc(f.deleted.items(), func(item report.Item) bool { return item.Snapshot != "" }) {
		footer = append(footer, "To bring a volume back from its snapshot, run `"+report.Command("restore", "ID", "--region", "REGION")+"`.")
	}
	m.section(deleted, m.entries(f.deleted), footer...)
	m.section("BLOCKED", aws.Map(f.blockers, func(b located[report.Blocker]) entry {
		return entry{fmt.Sprintf("%s %s, %s: %s", b.account, b.thing.Region, english.Plural(len(b.thing.Keeps), "resource", ""), b.thing.Chain), b.thing.Next}
	}))
	m.section("PENDING, for the next call or run", m.entries(f.pending))
	m.section("FAILED", aws.Map(f.problems, func(p located[report.Problem]) entry { return entry{line: p.account + ": " + p.thing.Message} }))
	m.section(retagged, m.entries(f.retagged))
	m.section("KEPT", m.entries(f.kept))
	m.line(0, "")
	m.line(0, "Full report: "+link)
	return m.text.String()
}

func costLine(opening string, l lots) string {
	if cost := report.CostOf(l.items()); cost.MonthlyUSD > 0 {
		return opening + cost.String() + "."
	}
	return ""
}

const timeInWords = "Mon 2 Jan 2006 15:04 MST"

func (m *message) entries(l lots) []entry {
	return aws.Map(l, func(l *lot) entry {
		items := report.Explicit(l.items)
		if len(items) == 0 {
			items = l.items
		}
		// What costs most is what a reader is most likely to know, or to miss.
		slices.SortStableFunc(items, func(a, b report.Item) int {
			return cmp.Compare(sdk.ToFloat64(b.MonthlyUSD), sdk.ToFloat64(a.MonthlyUSD))
		})
		line := fmt.Sprintf("%s (%s %s): %s", cmp.Or(l.cluster, "no cluster"), l.account, l.region, report.Tally(items))
		if cost := report.CostOf(l.items); cost.MonthlyUSD > 0 {
			line += "; " + cost.String()
		}
		if m.dated && !l.due.IsZero() {
			line += "; after " + l.due.UTC().Format(timeInWords)
		}
		if l.why != "" {
			line += "; " + l.why
		}
		ids := aws.Map(items, func(item report.Item) string { return item.Short })
		if len(ids) > idsInALot && !m.whole {
			ids = append(ids[:idsInALot], fmt.Sprintf("and %d more", len(ids)-idsInALot))
		}
		return entry{line, strings.Join(ids, " ")}
	})
}
