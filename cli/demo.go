package cli

import (
	"context"
	"slices"

	"charm.land/lipgloss/v2"
	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/urfave/cli/v2"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/report"
)

func (e Env) demoCommand() *cli.Command {
	return &cli.Command{
		Name: "demo", Usage: "sweep a stuck cluster in a built-in account, with no AWS and no network",
		Description: "With any format but text, only the sweep is run and reported.\n\n" + examples("demo", "demo --output json"),
		Flags:       outputFlags(reportFormats...),
		Action: func(c *cli.Context) error {
			if _, err := arguments(c, 0, 0); err != nil {
				return err
			}
			account, demo := sim.Demo(), e
			demo.Stdin = nil // So that the dry run asks nothing.
			demo.Connect = func(context.Context, aws.Access) (sdk.Config, error) { return account.Config(sim.DemoRegion), nil }
			dryRun := []string{"sweep", "--cluster", sim.DemoCluster}
			script := [][]string{{"scan"}, dryRun, append(slices.Clone(dryRun), "--yes"), {"scan"}}
			if c.String("output") != "text" {
				script = script[2:3]
			}
			_, _ = lipgloss.Fprintln(e.Stderr, report.Faint.Render("This account is simulated, and nine times as quick as AWS. In it, `kops delete cluster` has given up."))
			for _, args := range script {
				_, _ = lipgloss.Fprintln(e.Stderr, "\n"+report.Bold.Render("$ "+report.Command(args...)))
				if args = append(args, "--output", c.String("output")); c.Bool("detail") {
					args = append(args, "--detail")
				}
				if status := demo.Run(c.Context, args); status != 0 {
					return &exit{status: sweep.Status(status)}
				}
			}
			return nil
		},
	}
}
