package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/report"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

func (e Env) restoreCommand() *cli.Command {
	return &cli.Command{
		Name: "restore", Usage: "bring a swept volume back from its snapshot, and print a PersistentVolume for it", ArgsUsage: "ID",
		Description: "ID is that of the deleted volume, or of its snapshot.\n\n" + examples("restore vol-0fedcba9876543210 > pv.yaml"),
		Flags:       slices.Concat([]cli.Flag{auditFlag()}, accountFlags(), outputFlags("text", "json")),
		Action: e.action(func(ctx context.Context, s *session) error {
			args, err := arguments(s.flags, 1, 1)
			if err != nil {
				return err
			}
			if !strings.HasPrefix(args[0], "vol-") && !strings.HasPrefix(args[0], "snap-") {
				return usage("%q is not the ID of a volume or a snapshot", args[0])
			}
			if err := s.connect(ctx); err != nil {
				return err
			}
			restored, err := s.sweeper.Restore(ctx, s.regions, s.rules, resource.ID(args[0]))
			if restored == nil {
				return err
			}
			d := report.OfRestore(restored)
			if err != nil {
				d.SetStatus(sweep.Failed)
				d.Errors = []report.Problem{{Message: err.Error()}}
			}
			return s.finish(d)
		}),
	}
}
