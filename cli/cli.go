// Package cli is the command line: flags in, one call of the package sweep, a report out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/urfave/cli/v2"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/report"
)

// version is set when a release is built.
var version string

// Env is the world outside the program. `demo` and the tests supply their own.
type Env struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Connect finds the account.
	Connect func(context.Context, aws.Access) (sdk.Config, error)
}

func (e Env) commands() []*cli.Command {
	return []*cli.Command{
		e.demoCommand(),
		e.scanCommand(),
		e.sweepCommand(),
		e.applyCommand(),
		e.whyCommand(),
		e.graphCommand(),
		e.teardownCommand(),
		e.keepCommand(),
		e.restoreCommand(),
		e.policyCommand(),
		e.doctorCommand(),
		e.completionCommand(),
	}
}

var errInterrupted = errors.New("interrupted")

// Main runs the program as a process, and returns its exit code.
func Main() int {
	// Nearly all of the heap is the inventory, which lives to the end, so the default would double it for nothing.
	debug.SetGCPercent(25)
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		signal.Stop(signals) // A second one ends the process at once.
		stop(errInterrupted)
	}()
	return Env{os.Stdin, os.Stdout, os.Stderr, aws.Load}.Run(ctx, os.Args[1:])
}

// Run runs one command line, given without the program's name, and returns its exit code.
func (e Env) Run(ctx context.Context, args []string) int {
	app := e.app()
	args, err := flagsFirst(app, args)
	if err == nil {
		err = app.RunContext(ctx, append([]string{app.Name}, args...))
	}
	status := sweep.Failed
	if ended, ok := errors.AsType[*exit](err); ok {
		status, err = ended.status, ended.err
	} else if err == nil {
		status = sweep.Done
	} else if errors.Is(err, sweep.ErrWrongAccount) {
		status = sweep.BadUsage
	}
	if err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			e.complain(line)
		}
	}
	return int(status)
}

func (e Env) complain(message string) {
	_, _ = fmt.Fprintln(e.Stderr, "clustersweep: "+report.Clean(message))
}

func (e Env) app() *cli.App {
	app := &cli.App{
		Name:      "clustersweep",
		Usage:     "remove what deleted Kubernetes clusters left in AWS",
		UsageText: "clustersweep COMMAND [FLAGS] [ARGUMENTS]",
		Description: "Nothing is deleted without --yes, or a confirmation typed at a terminal.\n\n" +
			examples("demo", "scan --all-regions", "sweep --cluster dev.k8s.local", "why vpc-0123456789abcdef0") +
			"\n\nExit codes: 0 done, 1 failed, 2 wrong usage, 3 something is left, 4 the cluster is live or parked.",
		Version:  versionText(),
		Commands: e.commands(),
		Reader:   e.Stdin, Writer: e.Stdout, ErrWriter: e.Stderr,
		// A comma in a cluster's name is part of the name.
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError:              onUsageError,
	}
	for _, command := range app.Commands {
		command.OnUsageError, command.HideHelpCommand = onUsageError, true
	}
	return app
}

func versionText() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func examples(lines ...string) string {
	return "Examples:\n   clustersweep " + strings.Join(lines, "\n   clustersweep ")
}

// exit ends the program with a status. Its error, if any, is printed.
type exit struct {
	status sweep.Status
	err    error
}

func (e *exit) Error() string { return fmt.Sprintf("%v: %v", e.status, e.err) }

func usage(format string, args ...any) error {
	return &exit{sweep.BadUsage, fmt.Errorf(format, args...)}
}

func onUsageError(c *cli.Context, err error, _ bool) error {
	return usage("%w; see `%s --help`", err, c.Command.HelpName)
}
