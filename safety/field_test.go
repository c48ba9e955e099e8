package safety_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Accounts, rebuilt from public reports, on which other tools got stuck or did harm. Those that need IAM or log
// groups are in sweep/plan.

func TestFieldLeakedInterfaceGoesUnlessItsMachineRuns(t *testing.T) {
	simulate(t, func(a *account) {
		vpc := a.VPC(nil)
		subnet, group := a.Subnet(vpc, kops), a.SecurityGroup(vpc, "nodes.gone", kops)
		machine := a.Instance(a.Subnet(vpc, nil), nil)
		leaked, spare := a.CNIInterface(subnet, "i-0123456789abcdef0", group), a.CNIInterface(subnet, machine, group)

		o := a.sweep(named("gone"), sweep.Left)
		a.wantGone(leaked)
		a.wantThere(spare)
		a.wantBlocked(o, subnet, machine)
		a.wantBlocked(o, group, machine)
	})
}

func TestFieldRulesAreRevokedByID(t *testing.T) {
	simulate(t, func(a *account) {
		vpc := a.VPC(nil)
		group, theirs := a.SecurityGroup(vpc, "nodes.gone", kops), a.DefaultGroup(vpc)
		var naming, ranges []string
		for _, egress := range []bool{false, true} {
			naming = append(naming, a.Add(sim.Resource{Kind: sim.Rule, Owner: theirs, Port: 443, Egress: egress, Peer: group}))
			ranges = append(ranges, a.Add(sim.Resource{Kind: sim.Rule, Owner: theirs, Port: 443, Egress: egress, CIDR: "192.0.2.0/24"}))
		}

		a.sweep(named("gone"), sweep.Done)
		a.wantGone(append(naming, group)...)
		a.wantThere(append(ranges, theirs)...)
	})
}

func TestFieldAuthFailureAfterANATGatewayIsOnlyLag(t *testing.T) {
	simulate(t, func(a *account) {
		gateway, address := a.NATGateway(a.usersSubnet(), kops)

		o := a.sweep(named("gone"), sweep.Done)
		a.wantGone(gateway, address)
		if writes := a.Writes(); writes[1].Error != "AuthFailure" || strings.Contains(summary(o), "credentials") {
			t.Errorf("the first release got %+v, and the outcome is\n%s", writes[1], summary(o))
		}
	})
}

func TestFieldOddValueKeepsAndEndsAtOnce(t *testing.T) {
	simulate(t, func(a *account) {
		odd := sim.Tags{"kubernetes.io/cluster/gone": "for-autoscaler"}
		vpc := a.VPC(odd)
		group, volume := a.SecurityGroup(vpc, "nodes", odd), a.Volume(10, kops)

		o := a.sweep(named("gone"), sweep.Done)
		a.wantGone(volume)
		for _, id := range []string{vpc, group} {
			if kept := a.wantKept(o, id, plan.OddValue); !strings.Contains(kept.Detail, "for-autoscaler") {
				t.Errorf("the reason is %q", kept.Detail)
			}
		}
		for _, call := range a.Writes() {
			if call.IDs[0] != volume || call.Error != "" {
				t.Errorf("it tried %+v", call)
			}
		}
	})
}

func TestFieldBalancerThatAWSHoldsStaysWhole(t *testing.T) {
	simulate(t, func(a *account) {
		network := a.Network(kops)
		targets := a.Add(sim.Resource{Kind: sim.TargetGroup, Name: "api", VPC: network.VPC, Tags: kops})
		balancer := a.Add(sim.Resource{Kind: sim.Balancer, Type: "network", Name: "api", Subnets: network.Private, TargetGroups: []string{targets}, Tags: kops})
		a.SetFaults(sim.Faults{Refuse: map[string]string{balancer: "ResourceInUse"}})

		o := a.sweep(named("gone"), sweep.Left)
		if kept := a.wantKept(o, balancer, plan.Refused); !strings.Contains(kept.Detail, "ResourceInUse") {
			t.Errorf("the reason is %q", kept.Detail)
		}
		a.wantBlocked(o, targets, balancer)
		a.wantThere(network.IDs()...)
		if writes := a.Writes(); len(writes) != 1 {
			t.Errorf("it did more than ask once: %+v", writes)
		}
	})
}

func TestFieldKarpenterNodeOutlivesItsCluster(t *testing.T) {
	simulate(t, func(a *account) {
		c := a.deadEKS()
		node := c.KarpenterNode()

		a.sweep(named("gone"), sweep.Done)
		a.wantGone(node, c.NodeSecurityGroup)
		a.wantThere(c.Network.IDs()...)
	})
}

// withStrays adds an answer from the Tagging API, which the simulated account lacks.
type withStrays struct {
	sweep.Cloud
	strays []*resource.Resource
}

func (c withStrays) Strays(context.Context, resource.Reading, []string) ([]*resource.Resource, error) {
	return c.strays, nil
}

func TestFieldWhatIsNotHandledIsListed(t *testing.T) {
	simulate(t, func(a *account) {
		a.deadKops()
		image := &resource.Resource{ID: "ami-1", Kind: &aws.Other.Kind, Region: home, Tags: resource.TagsFromMap(kops)}
		database := &resource.Resource{ID: "db-1", Kind: &aws.Other.Kind, Region: home, Tags: image.Tags, Contents: "a database"}
		sweeper := sweeperOf(a.Account)
		sweeper.Cloud = withStrays{sweeper.Cloud, []*resource.Resource{image, database}}

		o := sweeper.Apply(a.t.Context(), a.plan(named("gone")))
		a.ended(o, sweep.Done)
		a.wantNothingBut()
		if len(o.Kept) != 2 || o.Kept[0].Reason != plan.NotHandled || o.Kept[1].Reason != plan.NeverDeleted {
			t.Errorf("the outcome is\n%s", summary(o))
		}
	})
}

func TestFieldRetainedVolumeCanBeRestored(t *testing.T) {
	simulate(t, func(a *account) {
		tags := kops.With(sim.Tags{"Name": `données, "db"`, "kubernetes.io/created-for/pvc/name": "data"})
		volume := a.Add(sim.Resource{Kind: sim.Volume, Type: "io2", Size: 321, Zone: home + "c", Encrypted: true, KMSKey: "arn:aws:kms:us-east-1:123456789012:key/k", Tags: tags})
		was := a.get(volume)
		a.sweep(named("gone"), sweep.Done)
		time.Sleep(time.Minute)
		a.wantGone(volume)
		a.wantBackedUp(volume)

		restored, err := sweeperOf(a.Account).Restore(a.t.Context(), []string{home}, named().Rules, resource.ID(volume))
		if err != nil {
			t.Fatal(err)
		}
		is := a.get(string(restored.Volume.ID))
		if is.Type != was.Type || is.Size != was.Size || is.Zone != was.Zone || !is.Encrypted || is.KMSKey != was.KMSKey || a.get(is.Source).Source != volume {
			t.Errorf("it was %+v, and is %+v", was, is)
		}
		for key, value := range tags {
			if is.Tags[key] != value {
				t.Errorf("the tag %s is %q", key, is.Tags[key])
			}
		}
		time.Sleep(time.Minute)
		a.wantKept(a.sweep(orphans(0), sweep.Done), is.ID, plan.KeepTag)
	})
}

func TestFieldNamesakeMadeAfterThePlanStays(t *testing.T) {
	simulate(t, func(a *account) {
		balancer := sim.Resource{Kind: sim.ClassicBalancer, Name: "api-gone", Subnets: []string{a.usersSubnet()}, Tags: kops}
		old := a.Add(balancer)
		survey := a.plan(named("gone"))
		time.Sleep(20 * time.Second)
		a.Erase(old)
		balancer.Created = time.Now()
		namesake := a.Add(balancer)

		a.wantKept(sweeperOf(a.Account).Apply(a.t.Context(), survey), namesake, plan.Appeared)
		a.wantNoWrites()
	})
}

func TestFieldBalancersWhoseNamesAreCutAlike(t *testing.T) {
	simulate(t, func(a *account) {
		network := a.Network(nil)
		a.Kops("payments-eu-live", network, sim.Running)
		balancerOf := func(cluster, name string) string {
			return a.Add(sim.Resource{Kind: sim.ClassicBalancer, Name: name, Subnets: network.Public, Tags: sim.KopsTags(cluster)})
		}
		dead, live := balancerOf("payments-eu-gone", "api-payments-eu-3kq0"), balancerOf("payments-eu-live", "api-payments-eu-8fz1")

		a.sweep(named("payments-eu-gone"), sweep.Done)
		a.wantGone(dead)
		a.wantThere(live)
	})
}

func TestFieldNothingIsDetachedFromAForeignMachine(t *testing.T) {
	simulateEach(t, map[string]bool{"outlives it": false, "is deleted with it": true}, func(a *account, withIt bool) {
		subnet := a.usersSubnet()
		machine := a.Instance(subnet, nil)
		eni := a.Add(sim.Resource{Kind: sim.Interface, Subnets: []string{subnet}, AttachedTo: machine, Device: 1, DeleteOnTermination: withIt, Tags: kops})

		a.wantBlocked(a.sweep(named("gone"), sweep.Left), eni, machine)
		a.wantNoWrites()
	})
}

func TestFieldGroupInAForeignTemplateStays(t *testing.T) {
	simulateEach(t, map[string]string{"latest version": "$Latest", "pinned version": "1"}, func(a *account, version string) {
		vpc := a.VPC(nil)
		group := a.SecurityGroup(vpc, "nodes.gone", kops)
		template := sim.Resource{Kind: sim.LaunchTemplate, Name: "batch", Groups: []string{group}}
		if version == "1" {
			template.Groups, template.OldGroups = nil, template.Groups
		}
		user := a.Add(sim.Resource{Kind: sim.ScalingGroup, Name: "batch", Template: a.Add(template), Version: version, Subnets: []string{a.Subnet(vpc, nil)}})

		a.wantBlocked(a.sweep(named("gone"), sweep.Left), group, user)
		a.wantNoWrites()
	})
}

func TestFieldUsersGroupOnTheClustersBalancerIsUntouched(t *testing.T) {
	simulate(t, func(a *account) {
		network := a.Network(nil)
		theirs := a.SecurityGroup(network.VPC, "office", nil)
		a.Add(sim.Resource{Kind: sim.Rule, Owner: theirs, CIDR: "192.0.2.0/24", Port: 443})
		before := a.Resources()
		balancer := a.Add(sim.Resource{Kind: sim.ClassicBalancer, Name: "api-gone", Subnets: network.Public, Groups: []string{theirs}, Tags: kops})

		a.sweep(named("gone"), sweep.Done)
		a.wantGone(balancer)
		a.wantUnchanged(before)
	})
}
