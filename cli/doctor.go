package cli

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/clustersweep/clustersweep/sweep/report"
)

func (e Env) doctorCommand() *cli.Command {
	return &cli.Command{
		Name: "doctor", Usage: "say who you are, which regions can be read and which permissions are missing",
		Description: "It writes nothing. It reads every enabled region, as a sweep does before it deletes a global resource,\n" +
			"and asks IAM's policy simulator about the rest.\n\n" + examples("doctor", "doctor --profile ops"),
		Flags: slices.Concat(accountFlags(), outputFlags("text", "json")),
		Action: e.action(func(ctx context.Context, s *session) error {
			if _, err := arguments(s.flags, 0, 0); err != nil {
				return err
			}
			if err := s.connect(ctx); err != nil {
				return err
			}
			done := s.showReading()
			checkup, err := s.sweeper.Examine(ctx, s.cloud, s.regions, s.rules)
			done()
			if err != nil {
				return err
			}
			return s.finish(report.OfCheckup(checkup))
		}),
	}
}
