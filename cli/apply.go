package cli

import (
	"context"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/aws/kinds"
	"github.com/clustersweep/clustersweep/sweep/plan"
)

func (e Env) applyCommand() *cli.Command {
	return &cli.Command{
		Name: "apply", Usage: "carry out a saved plan, less what is no longer justified", ArgsUsage: "PLAN",
		Description: "The plan names its account and regions. AWS is read again, and no step is added.\n\n" + examples("apply plan.json", "apply plan.json --yes"),
		Flags:       slices.Concat([]cli.Flag{yesFlag(), auditFlag()}, accountFlags(), outputFlags(reportFormats...)),
		Action:      e.action(runApply),
	}
}

func runApply(ctx context.Context, s *session) error {
	args, err := arguments(s.flags, 1, 1)
	if err != nil {
		return err
	}
	saved, err := readFile(args[0], func(r io.Reader) (*plan.Saved, error) { return plan.ReadSaved(r, aws.Plain(kinds.All)) })
	if err != nil {
		return usage("plan %w", err)
	}
	if s.access.Region != "" && !slices.Contains(saved.Regions, s.access.Region) {
		return usage("plan %q is not for %s; leave --region out", args[0], s.access.Region)
	}
	s.access.Region = saved.Regions[0]
	if err := s.connect(ctx); err != nil {
		return err
	}
	done := s.showReading()
	survey, err := s.sweeper.Replan(ctx, saved, s.rules)
	done()
	if err != nil {
		return err
	}
	d := s.carryOut(ctx, survey)
	d.AddDropped(saved.Dropped(survey.Plan))
	return s.finish(d)
}
