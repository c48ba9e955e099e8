package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// variable names the environment variable of a flag. Only a flag that cannot make a run delete more has one,
// so that nothing left over in a shell can.
func variable(flag string) []string {
	return []string{"CLUSTERSWEEP_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))}
}

// accountFlags say where to look. Every command that calls AWS has them.
func accountFlags() []cli.Flag {
	const category = "AWS:"
	return []cli.Flag{
		&cli.StringFlag{Name: "profile", Category: category, Usage: "use this `PROFILE` of the AWS configuration"},
		&cli.StringFlag{Name: "region", Category: category, Usage: "use this `REGION`, not the configured one"},
		&cli.BoolFlag{Name: "all-regions", Category: category, Usage: "use every enabled region"},
		&cli.StringSliceFlag{Name: "ignore-region", Category: category, Usage: "never read this `REGION`, and take it that no cluster lives there"},
		&cli.StringFlag{Name: "role-arn", Category: category, Usage: "assume the role with this `ARN` first"},
		&cli.Float64Flag{Name: "rate-share", Category: category, Value: 1, EnvVars: variable("rate-share"), Usage: "use this `FRACTION` of AWS's rate limits"},
		&cli.StringFlag{Name: "policy", Category: category, TakesFile: true, Usage: "obey this policy `FILE`"},
		&cli.StringSliceFlag{Name: "skip-kind", Category: category, EnvVars: variable("skip-kind"), Usage: "leave this `KIND` of resource alone"},
		&cli.StringFlag{Name: "timeout", Category: category, Value: "2h", EnvVars: variable("timeout"), Usage: "stop cleanly after this `DURATION`"},
	}
}

// outputFlags offer the formats, the first being the default.
func outputFlags(formats ...string) []cli.Flag {
	const category = "Output:"
	output := &cli.StringFlag{
		Name: "output", Aliases: []string{"o"}, Category: category, Value: formats[0], Usage: "print the result as `FORMAT`: " + strings.Join(formats, ", "),
		Action: func(c *cli.Context, format string) error {
			if !slices.Contains(formats, format) {
				return usage("--output: %q is not one of %s", format, strings.Join(formats, ", "))
			}
			return nil
		},
	}
	if formats[0] == "text" {
		output.EnvVars = variable("output")
	}
	return []cli.Flag{output, &cli.BoolFlag{Name: "detail", Category: category, EnvVars: variable("detail"), Usage: "list every resource, however many"}}
}

// reportFormats are those of the commands that report on resources.
var reportFormats = []string{"text", "json", "markdown", "html"}

func auditFlag() cli.Flag {
	return &cli.StringFlag{Name: "audit", Category: "Output:", TakesFile: true, EnvVars: variable("audit"), Usage: "add a JSON line for every write to `FILE`"}
}

func yesFlag() cli.Flag {
	return &cli.BoolFlag{Name: "yes", Usage: "do it; without this, only the plan is shown"}
}

func clusterFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "cluster", KeepSpace: true, Usage: "the cluster's exact `NAME`, or its EKS ARN"}
}

// scopeFlags say what a sweep takes.
func scopeFlags() []cli.Flag {
	return []cli.Flag{
		clusterFlag(),
		&cli.BoolFlag{Name: "orphans", Usage: "take every dead cluster, after a grace period"},
		&cli.StringFlag{Name: "grace", DefaultText: "72h", Usage: "with --orphans, mark first and delete after this `DURATION`"},
		&cli.BoolFlag{Name: "allow-live", Usage: "count the named clusters as dead in this region, even if they run"},
		&cli.BoolFlag{Name: "network", Usage: "also take a network whose owning tags may have been written by hand"},
		&cli.StringSliceFlag{Name: "include", Usage: "also take the unclaimed resource with this `ID`"},
		&cli.StringFlag{Name: "volumes", DefaultText: "snapshot", Usage: "`WHAT` to do with volumes: snapshot (and then delete), keep or delete"},
		&cli.StringSliceFlag{Name: "delete-data", Usage: "also delete this `KIND` of data: bucket, file-system, log-group or snapshot"},
	}
}

// list returns the values of a flag whose values hold no commas, so that commas may part them too.
func list(c *cli.Context, flag string) []string {
	var values []string
	for _, value := range c.StringSlice(flag) {
		for part := range strings.SplitSeq(value, ",") {
			values = append(values, strings.TrimSpace(part))
		}
	}
	return values
}
