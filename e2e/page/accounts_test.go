//go:build e2e

package page_test

import (
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/aws/kinds"
	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/report"
)

const (
	region = "us-east-1"
	// markup would run, fetch or restyle if any of it were taken for HTML.
	markup      = `"'></title></svg></script><img src=x onerror="window.ran=1"><style>*{display:none}</style>&amp;`
	markupName  = `<script>window.ran=1</script>`
	blockerName = "bastion"
)

// mixed has live, parked and dead clusters, and a machine that blocks the sweep of the one named "staging".
func mixed() *sim.Account {
	account := sim.Demo()
	in := account.Region(region)
	staging := in.Kops("staging", in.Network(sim.KopsTags("staging")), sim.Remains)
	staging.ServiceBalancer("default/web")
	staging.ClaimVolume("data", 500)
	in.Instance(staging.Network.Private[0], sim.Tags{"Name": blockerName}, staging.NodeSecurityGroup)
	in.EKS("ci-4711", in.Network(nil), sim.Remains).ControllerBalancer("shop/front")
	in.Kops("weekend", in.Network(sim.KopsTags("weekend")), sim.Parked)
	return account
}

// marked has markup in a cluster's name, a resource's name and a blocker's.
func marked() *sim.Account {
	account := sim.New(sim.Options{Seed: 1})
	in := account.Region(region)
	c := in.Kops(markupName, in.Network(sim.KopsTags(markupName)), sim.Remains)
	in.Volume(10, c.Tags.With(sim.Tags{"Name": markup}))
	in.Instance(c.Network.Private[0], sim.Tags{"Name": markup}, c.NodeSecurityGroup)
	return account
}

// large has over 5,000 leftovers: one cluster with half of them, and forty with the rest.
func large() *sim.Account {
	account := sim.New(sim.Options{Seed: 1})
	in := account.Region(region)
	for i := range 41 {
		name, size := fmt.Sprint("ci-", i), 5
		if i == 0 {
			size = 220
		}
		c := in.Kops(name, in.Network(sim.KopsTags(name)), sim.Remains)
		for j := range size {
			c.ServiceBalancer(fmt.Sprint("default/web-", j))
			c.LeakedInterface()
			for k := range 7 {
				c.ClaimVolume(fmt.Sprint("data-", j, "-", k), int32(10+i))
			}
		}
	}
	return account
}

// read runs a command on an account, on a clock that skips the waits.
func read(t *testing.T, build func() *sim.Account, command func(*testing.T, *sweep.Sweeper) (*report.Document, error)) (d *report.Document) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var err error
		if d, err = command(t, &sweep.Sweeper{Cloud: aws.New(build().Config(region), kinds.All, 1)}); err != nil {
			t.Fatal(err)
		}
	})
	return d
}

func scan(t *testing.T, s *sweep.Sweeper) (*report.Document, error) {
	roll, err := s.Scan(t.Context(), []string{region}, policy.Default())
	if err != nil {
		return nil, err
	}
	return report.OfScan(roll), nil
}

func dryRun(clusters ...string) func(*testing.T, *sweep.Sweeper) (*report.Document, error) {
	return func(t *testing.T, s *sweep.Sweeper) (*report.Document, error) {
		survey, err := s.Plan(t.Context(), []string{region}, plan.Policy{Rules: policy.Default(), Clusters: clusters})
		if err != nil {
			return nil, err
		}
		return report.OfOutcome("sweep", s.DryRun(t.Context(), survey)), nil
	}
}
