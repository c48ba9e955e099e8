package safety_test

import (
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

var soakAccounts = flag.Int("accounts", 0, "how many random accounts TestSoak sweeps")

func TestRandomAccounts(t *testing.T) {
	// These are defaults: -rapid.seed and -rapid.checks override them.
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "200", "rapid.nofailfile": "true"} {
		if !given[name] {
			if err := flag.Set(name, value); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			trial := drawTrial(t)
			if err := trial.run(t.Context()); err != nil {
				t.Fatalf("%v\n%v", trial, err)
			}
		})
	})
}

// TestSoak is TestRandomAccounts on every core. -run 'TestSoak/^N$' repeats one account.
func TestSoak(t *testing.T) {
	if *soakAccounts == 0 {
		t.Skip("give -accounts=N")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // Little stays alive, so the default collects all the time.
	began, trials := time.Now(), rapid.Custom(drawTrial)
	var next, calls atomic.Int64
	var mu sync.Mutex
	mishaps, total := map[mishap]int{}, 0
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for seed := int(next.Add(1)); seed <= *soakAccounts; seed = int(next.Add(1)) {
				t.Run(strconv.Itoa(seed), func(t *testing.T) {
					synctest.Test(t, func(t *testing.T) {
						trial := trials.Example(seed)
						if err := trial.run(t.Context()); err != nil {
							t.Errorf("%v\n%v", trial, err)
						}
						calls.Add(int64(len(trial.world.Account.Calls())))
						mu.Lock()
						defer mu.Unlock()
						mishaps[trial.mishap]++
						total++
					})
				})
			}
		})
	}
	workers.Wait()
	fmt.Printf("%d accounts and %d calls in %v; by mishap: %v\n", total, calls.Load(), time.Since(began).Round(time.Second), mishaps)
}
