package report

import (
	"fmt"
	"strings"
)

// Phase is a stage of a teardown.
type Phase struct {
	Name string `json:"name"`
	// Steps are its writes, in order. The Reason of each is its action.
	Steps []Item `json:"steps"`
}

// longRun is the number of like steps above which a plan sums them up.
const longRun = 20

func (ph Phase) text(p *Printer, dryRun bool) {
	p.Heading("Phase %s (%d):", ph.Name, len(ph.Steps))
	var rows []Row
	var tally []string
	for _, like := range groupBy(ph.Steps, func(step Item) string { return step.Reason + step.Label }) {
		action, sum := like[0].Reason, count(len(like), like[0].Label)
		switch {
		case !dryRun && !p.Detail && like[0].Snapshot == "": // Each was shown as it went.
			tally = append(tally, fmt.Sprintf("%s %s", action, sum))
		case len(like) > longRun && !p.Detail:
			rows = append(rows, Row{Yellow, []string{action, sum, "", "--detail lists each"}})
		default:
			for _, step := range like {
				rows = append(rows, Row{Yellow, []string{action, step.Label, step.Short, step.Why}})
			}
		}
	}
	if p.Table(rows); len(tally) > 0 {
		p.Line(2, Plain, "%s", strings.Join(tally, ", "))
	}
}
