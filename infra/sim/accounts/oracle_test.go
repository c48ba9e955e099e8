package accounts_test

import (
	"context"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"pgregory.net/rapid"

	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/infra/sim/accounts"
)

func drawWorld(t *rapid.T) (*accounts.World, accounts.Sweep) {
	world := accounts.Draw(t, sim.Options{})
	sweep := accounts.Sweep{Orphans: rapid.Bool().Draw(t, "orphans")}
	for _, c := range world.Clusters {
		if !sweep.Orphans && c.Life == accounts.Dead && (sweep.Names == nil || rapid.Bool().Draw(t, "named too")) {
			sweep.Names = append(sweep.Names, c.Name)
		}
	}
	return world, sweep
}

// examples runs a test on the same accounts every time.
func examples(count int, test func(*accounts.World, accounts.Sweep)) {
	generator := rapid.Custom(func(t *rapid.T) func() {
		world, sweep := drawWorld(t)
		return func() { test(world, sweep) }
	})
	for seed := range count {
		generator.Example(seed)()
	}
}

// remove deletes the chosen resources by trial and error, and returns once a round gets no further.
func remove(account *sim.Account, snapshots bool, chosen func(id string) bool) {
	ctx, client := context.Background(), ec2.NewFromConfig(account.Config(accounts.Region))
	targets := slices.DeleteFunc(account.Resources(), func(r sim.Resource) bool { return !chosen(r.ID) })
	for _, r := range targets {
		if snapshots && r.Kind == sim.Volume && r.Device > 0 {
			account.Update(r.ID, func(r *sim.Resource) { r.DeleteOnTermination = false })
		}
	}
	for left := -1; left != len(targets); {
		left = len(targets)
		for _, target := range targets {
			switch r, _ := account.Get(target.ID); {
			case r.Kind == sim.Volume && r.AttachedTo == "" && snapshots:
				_, _ = client.CreateSnapshot(ctx, &ec2.CreateSnapshotInput{VolumeId: &r.ID})
				account.Settle()
			case r.Kind == sim.InternetGateway:
				_, _ = client.DetachInternetGateway(ctx, &ec2.DetachInternetGatewayInput{InternetGatewayId: &r.ID, VpcId: &r.VPC})
			}
			_ = account.Delete(target.ID) // What is refused is tried again in the next round.
		}
		account.Settle()
		targets = slices.DeleteFunc(targets, func(r sim.Resource) bool { return !account.Exists(r.ID) })
	}
}

// Both ends of what the oracle allows must be within reach, or it would ask the impossible of a sweep.
func TestAnObedientSweepPasses(t *testing.T) {
	for name, fates := range map[string][]accounts.Fate{"cautious": {accounts.MustGo}, "bold": {accounts.MustGo, accounts.Either}} {
		counts := map[accounts.Fate]int{}
		examples(150, func(world *accounts.World, sweep accounts.Sweep) {
			expected := world.Expect(sweep)
			remove(world.Account, true, func(id string) bool {
				counts[expected.Fate(id)]++
				return slices.Contains(fates, expected.Fate(id))
			})
			if harm, leftovers := expected.Check(); len(harm)+len(leftovers) > 0 {
				t.Fatalf("a %s sweep %+v: harm %v, leftovers %v", name, sweep, harm, leftovers)
			}
		})
		t.Log(counts)
		if counts[accounts.MustGo] < 3*counts[accounts.Either] {
			t.Errorf("the oracle leaves too much open: %v", counts)
		}
	}
}

func TestEveryOffenceIsFound(t *testing.T) {
	sweepers := map[accounts.Offence]func(*sim.Account, *accounts.Expectation){
		accounts.Left: func(*sim.Account, *accounts.Expectation) {},
		accounts.Deleted: func(account *sim.Account, _ *accounts.Expectation) {
			remove(account, true, func(string) bool { return true })
		},
		accounts.CutOff: func(account *sim.Account, _ *accounts.Expectation) {
			remove(account, true, func(id string) bool { r, _ := account.Get(id); return r.Kind == sim.NATGateway })
		},
		accounts.DataLost: func(account *sim.Account, expected *accounts.Expectation) {
			remove(account, false, func(id string) bool { return expected.Fate(id) == accounts.MustGo })
		},
		accounts.Changed: func(account *sim.Account, _ *accounts.Expectation) {
			account.Tag(account.Resources()[0].ID, sim.Tags{"swept": "yes"})
		},
	}
	for offence, sweeper := range sweepers {
		found := false
		examples(30, func(world *accounts.World, sweep accounts.Sweep) {
			expected := world.Expect(sweep)
			sweeper(world.Account, expected)
			harm, leftovers := expected.Check()
			found = found || slices.ContainsFunc(slices.Concat(harm, leftovers), func(f accounts.Finding) bool { return f.Offence == offence })
		})
		if !found {
			t.Errorf("nothing was found %s", offence)
		}
	}
}

func TestNothingMayGoOnceEveryClusterIsRevived(t *testing.T) {
	examples(50, func(world *accounts.World, sweep accounts.Sweep) {
		world.Account.Settle() // What was on its way out goes whatever happens.
		for _, c := range world.Clusters {
			if c.Life == accounts.Dead {
				world.Revive(c)
			}
		}
		expected := world.Expect(sweep)
		for _, r := range world.Account.Resources() {
			if fate := expected.Fate(r.ID); fate != accounts.MustStay {
				t.Fatalf("%+v %s", r, fate)
			}
		}
	})
}
