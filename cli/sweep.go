package cli

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/google/renameio/v2/maybe"
	"github.com/urfave/cli/v2"

	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/report"
)

func (e Env) sweepCommand() *cli.Command {
	return &cli.Command{
		Name: "sweep", Usage: "remove what dead clusters left", UsageText: "clustersweep sweep --cluster NAME... | --orphans [--yes] [FLAGS]",
		Description: examples("sweep --cluster dev.k8s.local", "sweep --cluster dev.k8s.local --yes", "sweep --orphans --all-regions --out plan.json"),
		Flags: slices.Concat(scopeFlags(), accountFlags(), outputFlags(reportFormats...), []cli.Flag{
			yesFlag(), auditFlag(),
			&cli.StringFlag{Name: "out", Category: "Output:", TakesFile: true, EnvVars: variable("out"), Usage: "save the plan to `FILE` for review, and do nothing"},
		}),
		Action: e.action(runSweep),
	}
}

func runSweep(ctx context.Context, s *session) error {
	out := s.flags.String("out")
	if out != "" && s.flags.Bool("yes") {
		return usage("--out saves a plan and does nothing, so it cannot be combined with --yes; run `clustersweep apply` on the file")
	}
	survey, err := s.plan(ctx)
	if err != nil {
		return err
	}
	if out == "" {
		return s.finish(s.carryOut(ctx, survey))
	}
	d := report.OfOutcome("sweep", s.sweeper.DryRun(ctx, survey))
	var file bytes.Buffer
	if err := survey.Plan.Save(time.Now()).Write(&file); err != nil {
		return err
	}
	if err := maybe.WriteFile(out, file.Bytes(), 0o644); err != nil {
		return usage("--out: %w", err)
	}
	d.Notes = append(d.Notes, "Nothing was changed. To carry the saved plan out, run `"+report.Command("apply", out, "--yes")+"`.")
	return s.finish(d)
}

// plan connects and plans the sweep that the scope flags ask for.
func (s *session) plan(ctx context.Context) (*sweep.Survey, error) {
	c := s.flags
	if _, err := arguments(c, 0, 0); err != nil {
		return nil, err
	}
	p := plan.Policy{
		Rules: s.rules, Clusters: s.clusters, Orphans: c.Bool("orphans"), AllowLive: c.Bool("allow-live"), Network: c.Bool("network"),
		Adopt: list(c, "include"),
	}
	if c.IsSet("grace") && !p.Orphans {
		return nil, usage("--grace needs --orphans; a sweep by name has no grace period")
	}
	regions := []string{s.access.Region}
	if c.Bool("all-regions") {
		regions = append(regions, "and the others")
	}
	if err := p.Check(regions); err != nil {
		return nil, usage("%w", err)
	}
	if err := s.connect(ctx); err != nil {
		return nil, err
	}
	defer s.showReading()()
	return s.sweeper.Plan(ctx, s.regions, p)
}

// carryOut applies the plan if the user has consented or now does (rule 13), and otherwise only shows it.
func (s *session) carryOut(ctx context.Context, survey *sweep.Survey) *report.Document {
	command := s.flags.Command.Name
	if !s.flags.Bool("yes") {
		d := report.OfOutcome(command, s.sweeper.DryRun(ctx, survey))
		if len(d.Deleted)+len(d.Changed) == 0 {
			return d
		}
		if instead := s.askConsent(ctx, d, survey.Plan); instead != nil {
			return instead
		}
	}
	return s.applyPlan(ctx, survey)
}

func (s *session) applyPlan(ctx context.Context, survey *sweep.Survey) *report.Document {
	progress := s.showProgress()
	s.sweeper.Observe = progress.observe
	outcome := s.sweeper.Apply(ctx, survey)
	progress.stop()
	return report.OfOutcome(s.flags.Command.Name, outcome)
}

// askConsent gives nil if the user, shown the dry run, consents, and otherwise the report to end with.
func (s *session) askConsent(ctx context.Context, d *report.Document, p *plan.Plan) *report.Document {
	if !s.interactive() {
		d.Notes = append(d.Notes, "This was a dry run, and nothing was changed. To carry it out, add --yes.")
		return d
	}
	if !s.confirmPlan(ctx, d, p) {
		return &report.Document{Version: d.Version, Command: d.Command, DryRun: true, Status: d.Status, ExitCode: d.ExitCode, Summary: "Nothing was changed."}
	}
	return nil
}
