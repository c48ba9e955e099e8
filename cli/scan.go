package cli

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/report"
)

func (e Env) scanCommand() *cli.Command {
	return &cli.Command{
		Name: "scan", Usage: "list every cluster, with its verdict, leftovers and cost",
		Description: examples("scan", "scan --all-regions --output json", "scan --output html > report.html", "scan --fail-on-orphans"),
		Flags: slices.Concat(accountFlags(), outputFlags(reportFormats...), []cli.Flag{
			&cli.BoolFlag{Name: "fail-on-orphans", EnvVars: variable("fail-on-orphans"), Usage: "exit 3 if a dead cluster has left anything"},
		}),
		Action: e.action(runScan),
	}
}

func runScan(ctx context.Context, s *session) error {
	if _, err := arguments(s.flags, 0, 0); err != nil {
		return err
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	done := s.showReading()
	roll, err := s.sweeper.Scan(ctx, s.regions, s.rules)
	done()
	if err != nil {
		return err
	}
	d := report.OfScan(roll)
	if s.flags.Bool("fail-on-orphans") && d.HasLeftovers() && len(d.Errors) == 0 {
		d.SetStatus(sweep.Left)
	}
	return s.finish(d)
}
