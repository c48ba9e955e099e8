package cli

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/clustersweep/clustersweep/infra/sim"
)

func run(ctx context.Context, account *sim.Account, input string, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = Env{strings.NewReader(input), &out, &errs, connectTo(account)}.Run(ctx, args)
	return status, out.String(), errs.String()
}

// slowAccount takes over ten minutes to delete its NAT gateway.
func slowAccount() (*sim.Account, string) {
	account := sim.New(sim.Options{Seed: 1, Speed: 0.08})
	region := account.Region("us-east-1")
	return account, region.Kops(dead, region.Network(sim.KopsTags(dead)), sim.Remains).Network.VPC
}

func TestALongWaitHasAHeartbeatAndFewPolls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		account, vpc := slowAccount()
		began := time.Now()
		status, _, stderr := run(t.Context(), account, "", "sweep", "--cluster", dead, "--yes")
		took := time.Since(began)
		if status != 0 || account.Exists(vpc) || took < 10*time.Minute {
			t.Fatalf("exit %d after %v\n%s", status, took, stderr)
		}
		beats := regexp.MustCompile(`(?m)^.*waiting for AWS to finish deleting NAT gateway nat-\w+, for \w+; +next: .*VPC.*$`).FindAllString(stderr, -1)
		if want := int(10 * time.Minute / heartbeat); len(beats) < want || strings.Contains(stderr, "\x1b") {
			t.Errorf("%d heartbeats, want at least %d, and no escapes:\n%s", len(beats), want, stderr)
		}
		polls := 0
		for _, call := range account.Calls() {
			if call.Operation == "DescribeNatGateways" {
				polls++
			}
		}
		if polls > 160 {
			t.Errorf("%d polls in %v", polls, took)
		}
	})
}

func TestStoppingSaysWhatWasDoneAndASecondRunFinishes(t *testing.T) {
	for want, flags := range map[string][]string{"Time ran out": {"--timeout", "1m"}, "It was interrupted": nil} {
		synctest.Test(t, func(t *testing.T) {
			account, vpc := slowAccount()
			ctx, interrupt := context.WithCancelCause(t.Context())
			defer time.AfterFunc(2*time.Minute, func() { interrupt(errInterrupted) }).Stop()
			status, stdout, _ := run(ctx, account, "", append([]string{"sweep", "--cluster", dead, "--yes"}, flags...)...)
			_, pending, _ := strings.Cut(stdout, "Pending (")
			if status != 3 || !strings.Contains(stdout, want) || !strings.Contains(stdout, "Deleted (") || !strings.Contains(pending, vpc) {
				t.Errorf("exit %d\n%s", status, stdout)
			}
			if status, stdout, _ = run(t.Context(), account, "", "sweep", "--cluster", dead, "--yes"); status != 0 || account.Exists(vpc) {
				t.Errorf("second run: exit %d\n%s", status, stdout)
			}
		})
	}
}

func TestTheDemoSweepsTheDeadClusterAndLeavesTheLiveOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		status, stdout, _ := run(t.Context(), nil, "", "demo")
		last := stdout[strings.LastIndex(stdout, "VERDICT"):]
		if status != 0 || !strings.Contains(stdout, "Deleted (") || strings.Contains(last, sim.DemoCluster) || !strings.Contains(last, sim.DemoLiveCluster) {
			t.Errorf("exit %d\n%s", status, stdout)
		}
	})
}
