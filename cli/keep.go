package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/report"
)

func (e Env) keepCommand() *cli.Command {
	return &cli.Command{
		Name: "keep", Usage: "protect resources from every sweep, with the tag clustersweep/keep", ArgsUsage: "ID...",
		Description: examples("keep vol-0123456789abcdef0"),
		Flags:       slices.Concat([]cli.Flag{auditFlag()}, accountFlags(), outputFlags(reportFormats...)),
		Action: e.action(func(ctx context.Context, s *session) error {
			asked, err := arguments(s.flags, 1, -1)
			if err != nil {
				return err
			}
			if err := s.connect(ctx); err != nil {
				return err
			}
			kept, err := s.sweeper.Keep(ctx, s.regions, s.rules, asked)
			if len(kept) == 0 {
				return err
			}
			d := report.OfKeep(s.regions, kept)
			if err != nil {
				d.SetStatus(sweep.Failed)
				for line := range strings.SplitSeq(err.Error(), "\n") {
					d.Errors = append(d.Errors, report.Problem{Message: line})
				}
			}
			return s.finish(d)
		}),
	}
}
