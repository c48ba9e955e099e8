package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/clustersweep/clustersweep/sweep/report"
)

func (e Env) whyCommand() *cli.Command {
	return &cli.Command{
		Name: "why", Usage: "say what stops a resource from being deleted", ArgsUsage: "ID... | -",
		Description: "With -, it finds the IDs in the output of Terraform, kops, eksctl or CloudFormation on stdin.\n\n" +
			examples("why subnet-0123456789abcdef0") + "\n   terraform destroy 2>&1 | clustersweep why -",
		Flags:  slices.Concat(accountFlags(), outputFlags(reportFormats...)),
		Action: e.action(runWhy),
	}
}

func runWhy(ctx context.Context, s *session) error {
	asked, err := arguments(s.flags, 1, -1)
	if err != nil {
		return err
	}
	pasted := slices.Equal(asked, []string{"-"})
	if pasted {
		if asked, err = pastedIDs(ctx, s.Stdin); err != nil {
			return usage("stdin: %w", err)
		}
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	done := s.showReading()
	answer, err := s.sweeper.Why(ctx, s.regions, s.rules, asked)
	done()
	if err != nil {
		return err
	}
	d := report.OfWhy(answer)
	// A log names much that has gone since.
	if there := slices.DeleteFunc(slices.Clone(d.Explanations), func(e report.Explanation) bool { return e.Resource == nil }); pasted && len(there) > 0 {
		if gone := len(d.Explanations) - len(there); gone > 0 {
			d.Explanations, d.Notes = there, append(d.Notes, fmt.Sprintf("%d more of the IDs in the input were not found.", gone))
		}
	}
	return s.finish(d)
}
