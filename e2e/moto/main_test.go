//go:build e2e

// Package moto runs the real command against moto, an implementation of AWS that is not ours. Most tests
// build what must stay, take a picture, build what must go, sweep, and expect the same picture.
package moto

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/clustersweep/clustersweep/e2e/harness"
	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/report"
)

var (
	server  *harness.Moto
	program string
)

func TestMain(m *testing.M) {
	if err := runAll(m); err != nil {
		log.Fatal(err)
	}
}

func runAll(m *testing.M) error {
	dir, err := os.MkdirTemp("", "clustersweep")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if program, err = harness.Build(dir, "cli/clustersweep"); err != nil {
		return err
	}
	if server, err = harness.StartMoto(); err != nil {
		return err
	}
	defer server.Stop()
	m.Run()
	return nil
}

const (
	gone        = "gone.example.com"
	live        = "live.example.com"
	otherRegion = "us-west-2"
)

// account is one test's account. Its clients are those of the home region.
type account struct {
	harness.Account
	*aws.Client
	t *testing.T
	// flags are given to every command.
	flags []string
}

func newAccount(t *testing.T) (context.Context, *account) {
	t.Helper()
	t.Parallel()
	a := &account{Account: server.NewAccount(t), t: t, flags: []string{"--output", "json"}}
	a.Client = aws.New(a.Config, nil, 1).In(harness.Region)
	for _, kind := range harness.Unanswered {
		a.flags = append(a.flags, "--skip-kind", kind)
	}
	// moto is slow to set a region up, and two are enough.
	for _, region := range must(a.EC2.DescribeRegions(t.Context(), &ec2.DescribeRegionsInput{})).Regions {
		if name := *region.RegionName; name != harness.Region && name != otherRegion {
			a.flags = append(a.flags, "--ignore-region", name)
		}
	}
	return t.Context(), a
}

// in returns the account with another region's clients.
func (a *account) in(region string) *account {
	other := *a
	other.Client = a.In(region)
	return &other
}

// must is for building fixtures. Its panic names the line and moto's answer.
func must[Reply any](reply Reply, err error) Reply {
	if err != nil {
		panic(err)
	}
	return reply
}

type result struct {
	report.Document
	t *testing.T
}

// run runs a command, and expects an exit code.
func (a *account) run(exit int, args ...string) result {
	a.t.Helper()
	return a.watch(func(*os.Process) {}, exit, args...)
}

// watch is run for a test that looks at the process.
func (a *account) watch(started func(*os.Process), exit int, args ...string) result {
	a.t.Helper()
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(a.t.Context(), program, slices.Concat(args, a.flags)...)
	command.Env, command.Stdout, command.Stderr = append([]string{"CLUSTERSWEEP_TIMEOUT=90s"}, a.Env...), &stdout, &stderr
	if err := command.Start(); err != nil {
		a.t.Fatal(err)
	}
	started(command.Process)
	_ = command.Wait()
	r := result{t: a.t}
	if err := json.Unmarshal(stdout.Bytes(), &r.Document); err != nil || command.ProcessState.ExitCode() != exit {
		a.t.Fatalf("%q: exit %d, want %d (%v)\n%s\n%s", args, command.ProcessState.ExitCode(), exit, err, r, &stderr)
	}
	return r
}

// sweep sweeps the dead cluster by name.
func (a *account) sweep(exit int, flags ...string) result {
	a.t.Helper()
	return a.run(exit, append([]string{"sweep", "--cluster", gone, "--yes"}, flags...)...)
}

func (r result) String() string {
	var text strings.Builder
	for list, items := range map[string][]report.Item{"deleted": r.Deleted, "changed": r.Changed, "kept": r.Kept, "pending": r.Pending} {
		for _, item := range items {
			fmt.Fprintln(&text, list, item.Kind, item.Short, item.Reason, item.Why)
		}
	}
	return fmt.Sprintln(&text, r.Errors, r.Notes)
}

// kept returns the report's entry for a resource that stays.
func (r result) kept(short string) report.Item {
	r.t.Helper()
	i := slices.IndexFunc(r.Kept, func(item report.Item) bool { return item.Short == short })
	if i < 0 {
		r.t.Fatalf("%s is not reported as kept:\n%s", short, r)
	}
	return r.Kept[i]
}

// reasons are why resources stay, by their short names.
type reasons map[string]plan.Reason

// keeps expects exactly these to be reported as kept.
func (r result) keeps(want reasons) {
	r.t.Helper()
	for short, reason := range want {
		if item := r.kept(short); item.Reason != string(reason) {
			r.t.Errorf("%s is kept as %s (%s), want %s", short, item.Reason, item.Why, reason)
		}
	}
	if len(r.Kept) != len(want) {
		r.t.Errorf("%d are kept, want %d:\n%s", len(r.Kept), len(want), r)
	}
}
