package cli

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/report"
)

func (e Env) graphCommand() *cli.Command {
	return &cli.Command{
		Name: "graph", Usage: "draw the order in which a sweep would delete", UsageText: "clustersweep graph --cluster NAME [FLAGS]",
		Description: examples("graph --cluster dev.k8s.local | dot -Tsvg > graph.svg", "graph --cluster dev.k8s.local --output mermaid"),
		Flags:       slices.Concat(scopeFlags(), accountFlags(), outputFlags(append([]string{"dot", "mermaid"}, reportFormats[1:]...)...)),
		Action: e.action(func(ctx context.Context, s *session) error {
			survey, err := s.plan(ctx)
			if err != nil {
				return err
			}
			outcome := s.sweeper.DryRun(ctx, survey)
			d := report.OfOutcome("graph", outcome)
			if outcome.Status() == sweep.Refused {
				s.complain("the cluster is live or parked; add --allow-live to draw it all the same, which deletes nothing")
			} else if len(outcome.Unmatched) > 0 && len(d.Notes) > 0 {
				s.complain(d.Notes[0])
			}
			return s.finish(d)
		}),
	}
}
