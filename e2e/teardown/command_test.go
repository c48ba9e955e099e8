//go:build e2e

package teardown

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"

	"github.com/clustersweep/clustersweep/cli"
	"github.com/clustersweep/clustersweep/infra/aws"
)

var transcript = flag.Bool("transcript", false, "log what each command prints")

// result is how one command ended.
type result struct {
	tb             testing.TB
	args           []string
	code           int
	stdout, stderr string
}

func (r result) String() string {
	return fmt.Sprintf("clustersweep %s\nexit %d\nstdout:\n%s\nstderr:\n%s", strings.Join(r.args, " "), r.code, r.stdout, r.stderr)
}

func (r result) exits(code int) result {
	r.tb.Helper()
	if r.code != code {
		r.tb.Fatalf("want exit %d:\n%s", code, r)
	}
	return r
}

func (r result) says(phrases ...string) {
	r.tb.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(r.stdout+r.stderr), " "), phrase) {
			r.tb.Errorf("nothing about %q in:\n%s", phrase, r)
		}
	}
}

func (w *world) teardown(args ...string) result { return w.teardownUntil(w.tb.Context(), args...) }

// teardownUntil gives a kubeconfig only where EKS cannot give the way in. The wait for a controller is long
// enough that one at work is never overtaken, on however slow a machine.
func (w *world) teardownUntil(ctx context.Context, args ...string) result {
	common := []string{"teardown", "--cluster", clusterName, "--region", region, "--controller-wait", w.controllerWait.String()}
	if w.cluster.ControlPlane == "" {
		common = append(common, "--kubeconfig", w.kubeconfig)
	}
	ctx, cancel := context.WithTimeout(ctx, 150*time.Second)
	defer cancel()
	return w.clustersweep(ctx, append(common, args...)...)
}

// clustersweep runs a command line in this process, on the simulated account.
func (w *world) clustersweep(ctx context.Context, args ...string) result {
	var stdout, stderr strings.Builder
	code := cli.Env{Stdout: &stdout, Stderr: &stderr, Connect: func(_ context.Context, access aws.Access) (sdk.Config, error) {
		return w.account.Config(cmp.Or(access.Region, region)), nil
	}}.Run(ctx, args)
	r := result{w.tb, args, code, stdout.String(), stderr.String()}
	if *transcript {
		w.tb.Log(r)
	}
	return r
}
