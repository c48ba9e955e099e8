package aws_test

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/aws/kinds"
	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

const region = "us-east-1"

// together lists the resources of a class, and does something to all of them at once.
func together(t *testing.T, account *sim.Account, share float64, class resource.Class, do func(*aws.Cloud, *resource.Resource)) {
	cloud := aws.New(account.Config(region), kinds.All, share)
	found, gaps := cloud.List(t.Context(), resource.Reading{Region: region})
	if len(gaps) > 0 {
		t.Fatal(gaps[0].Err)
	}
	var wait sync.WaitGroup
	for _, r := range found {
		if r.Is(class) {
			wait.Go(func() { do(cloud, r) })
		}
	}
	wait.Wait()
}

func callsOf(account *sim.Account, operation string) (times []time.Time) {
	for _, call := range account.Calls() {
		if call.Operation == operation {
			times = append(times, call.Time)
		}
	}
	return times
}

func machines(count int) (*sim.Account, []string) {
	account := sim.New(sim.Options{Seed: 1, RateLimits: true})
	subnet := account.Region(region).Network(nil).Private[0]
	ids := make([]string, count)
	for i := range ids {
		ids[i] = account.Region(region).Instance(subnet, nil)
	}
	return account, ids
}

func TestTerminationsShareACallAndWaitsShareAPoll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		account, _ := machines(50)
		together(t, account, 1, resource.Machine, func(cloud *aws.Cloud, r *resource.Resource) {
			_, err := cloud.Delete(t.Context(), r)
			if state, waitErr := cloud.Await(t.Context(), r); err != nil || waitErr != nil || state != resource.Gone {
				t.Error(err, waitErr, state)
			}
		})
		if calls := len(callsOf(account, "TerminateInstances")); calls != 1 {
			t.Errorf("%d calls to terminate", calls)
		}
		polls := callsOf(account, "DescribeInstances")[1:]
		for i := 1; i < len(polls); i++ {
			if gap := polls[i].Sub(polls[i-1]); gap < time.Second {
				t.Fatalf("two polls %v apart", gap)
			}
		}
	})
}

func TestOneRefusalDoesNotFailItsBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		account, ids := machines(5)
		account.SetFaults(sim.Faults{Refuse: map[string]string{ids[2]: "OperationNotPermitted"}})
		together(t, account, 1, resource.Machine, func(cloud *aws.Cloud, r *resource.Resource) {
			_, err := cloud.Delete(t.Context(), r)
			if refused := string(r.ID) == ids[2]; errors.Is(err, resource.ErrRefused) != refused || account.Deleting(string(r.ID)) == refused {
				t.Errorf("%s: %v", r.ID, err)
			}
		})
	})
}

func TestWritesStayInsideTheirShareOfTheRateLimit(t *testing.T) {
	// DeleteVolume has a bucket of 100 that gains 5 a second.
	for share, least := range map[float64]time.Duration{1: 40 * time.Second, 0.5: 100 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			account := sim.New(sim.Options{Seed: 1, RateLimits: true})
			for range 300 {
				account.Region(region).Volume(1, nil)
			}
			together(t, account, share, resource.Volume, func(cloud *aws.Cloud, r *resource.Resource) {
				if _, err := cloud.Delete(t.Context(), r); err != nil {
					t.Error(err)
				}
			})
			if calls := callsOf(account, "DeleteVolume"); len(calls) != 300 || calls[299].Sub(calls[0]) < least {
				t.Errorf("share %v: %d calls over %v", share, len(calls), calls[len(calls)-1].Sub(calls[0]))
			}
		})
	}
}
