package report

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Checkup is the answer of `doctor`.
type Checkup struct {
	Principal       string   `json:"principal"`
	Readable        []string `json:"readable,omitempty"`
	Unreadable      []string `json:"unreadable,omitempty"`
	MissingForScan  []string `json:"missingForScan,omitempty"`
	MissingForSweep []string `json:"missingForSweep,omitempty"`
	// SweepUnknown says why the permissions for a sweep could not be checked, if they could not.
	SweepUnknown string `json:"sweepUnknown,omitempty"`
}

// OfCheckup reports what the caller can and cannot do.
func OfCheckup(c *sweep.Checkup) *Document {
	d := New("doctor", c.Account, c.Regions, sweep.Done)
	d.Checkup = &Checkup{Principal: c.Principal, MissingForScan: c.MissingForScan, MissingForSweep: c.MissingForSweep}
	for _, region := range append(slices.Clone(c.Regions), resource.Global) {
		if slices.ContainsFunc(c.Gaps, func(gap resource.Gap) bool { return gap.Region == region }) {
			d.Checkup.Unreadable = append(d.Checkup.Unreadable, region)
		} else {
			d.Checkup.Readable = append(d.Checkup.Readable, region)
		}
	}
	d.Errors = Problems(c.Gaps)
	switch {
	case len(c.Gaps) > 0:
		d.SetStatus(sweep.Failed)
		d.Summary = "A scan would be incomplete."
	case len(c.MissingForSweep) > 0:
		d.Summary = "Ready to scan, but a sweep would lack permissions."
	case c.SweepUnknown != nil:
		d.Summary = "Ready to scan."
	default:
		d.Summary = "Ready to scan and to sweep."
	}
	if c.SweepUnknown != nil {
		d.Checkup.SweepUnknown = c.SweepUnknown.Error()
	}
	if len(c.MissingForScan)+len(c.MissingForSweep) > 0 {
		d.Notes = append(d.Notes, "`clustersweep policy` prints the permissions to grant; with --read-only, those for a scan and a dry run.")
	}
	return d
}

func (c *Checkup) text(p *Printer) {
	row := func(title string, bad bool, values ...string) Row {
		style := map[bool]lipgloss.Style{true: Red, false: Green}[bad]
		return Row{style, []string{title, strings.Join(values, ", ")}}
	}
	missing := func(title string, actions []string) Row {
		if len(actions) == 0 {
			return row(title, false, "nothing")
		}
		return row(title, true, actions...)
	}
	rows := []Row{row("You are", false, c.Principal), row("Can be read", len(c.Readable) == 0, c.Readable...)}
	if len(c.Unreadable) > 0 {
		rows = append(rows, row("Cannot be read whole", true, c.Unreadable...))
	}
	rows = append(rows, missing("Missing for a scan", c.MissingForScan), missing("Missing for a sweep", c.MissingForSweep))
	if c.SweepUnknown != "" {
		rows[len(rows)-1] = Row{Yellow, []string{"Missing for a sweep", "not known: " + c.SweepUnknown}}
	}
	p.Table(rows)
}
