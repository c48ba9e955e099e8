package cli

import (
	"encoding/json"

	"github.com/urfave/cli/v2"

	"github.com/clustersweep/clustersweep/infra/deploy"
)

func (e Env) policyCommand() *cli.Command {
	return &cli.Command{
		Name: "policy", Usage: "print the IAM policy that clustersweep needs",
		Description: "The whole policy fits a role's inline policy. A managed policy is smaller, so make one of each half.\n\n" +
			examples("policy > inline.json", "policy --read-only > read.json", "policy --write-only > write.json"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "read-only", Usage: "only what scan, why, doctor and dry runs need"},
			&cli.BoolFlag{Name: "write-only", Usage: "only the rest"},
		},
		Action: func(c *cli.Context) error {
			if _, err := arguments(c, 0, 0); err != nil {
				return err
			}
			policy := deploy.Full()
			switch reads, writes := c.Bool("read-only"), c.Bool("write-only"); {
			case reads && writes:
				return usage("--read-only and --write-only are the two halves; leave both out for the whole")
			case reads:
				policy = deploy.ReadOnly()
			case writes:
				policy = deploy.WriteOnly()
			}
			encoder := json.NewEncoder(e.Stdout)
			encoder.SetIndent("", "  ")
			return encoder.Encode(policy)
		},
	}
}
