package kinds_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
)

// launcher adds one of the three things that launch machines into a group, and returns the tags that AWS
// puts on those. Its cancellation fails the test if it would end them too.
type launcher func(w *world, tags []types.Tag, group, machine string) sim.Tags

func spotRequest(w *world, tags []types.Tag, group, machine string) sim.Tags {
	listing := &ec2.DescribeSpotInstanceRequestsOutput{SpotInstanceRequests: []types.SpotInstanceRequest{{
		SpotInstanceRequestId: new("sir-1"), State: "active", Type: "persistent", Tags: tags, InstanceId: &machine,
		LaunchSpecification: &types.LaunchSpecification{NetworkInterfaces: []types.InstanceNetworkInterfaceSpecification{{Groups: []string{group}}}},
	}}}
	always[ec2.DescribeSpotInstanceRequestsInput](w, listing)
	answer(w, func(*ec2.CancelSpotInstanceRequestsInput) (*ec2.CancelSpotInstanceRequestsOutput, error) {
		listing.SpotInstanceRequests[0].State = "cancelled"
		return &ec2.CancelSpotInstanceRequestsOutput{}, nil
	})
	return nil
}

func spotFleet(w *world, tags []types.Tag, group, _ string) sim.Tags {
	listing := &ec2.DescribeSpotFleetRequestsOutput{SpotFleetRequestConfigs: []types.SpotFleetRequestConfig{{
		SpotFleetRequestId: new("sfr-1"), SpotFleetRequestState: "active", Tags: tags, SpotFleetRequestConfig: &types.SpotFleetRequestConfigData{
			LaunchSpecifications: []types.SpotFleetLaunchSpecification{{NetworkInterfaces: []types.InstanceNetworkInterfaceSpecification{{Groups: []string{group}}}}},
		},
	}}}
	always[ec2.DescribeSpotFleetRequestsInput](w, listing)
	answer(w, func(in *ec2.CancelSpotFleetRequestsInput) (*ec2.CancelSpotFleetRequestsOutput, error) {
		if *in.TerminateInstances {
			w.t.Error("the fleet's machines were ended unexamined")
		}
		listing.SpotFleetRequestConfigs[0].SpotFleetRequestState = "cancelled_running"
		return &ec2.CancelSpotFleetRequestsOutput{}, nil
	})
	return sim.Tags{"aws:ec2spot:fleet-request-id": "sfr-1"}
}

// fleet names the group only in an old version of its template.
func fleet(w *world, tags []types.Tag, group, _ string) sim.Tags {
	template := w.home.Add(sim.Resource{Kind: sim.LaunchTemplate, Name: "fleet", OldGroups: []string{group}})
	if tags != nil {
		w.Tag(template, owned)
	}
	listing := &ec2.DescribeFleetsOutput{Fleets: []types.FleetData{{
		FleetId: new("fleet-1"), FleetState: "active", Type: "maintain", Tags: tags, LaunchTemplateConfigs: []types.FleetLaunchTemplateConfig{{
			LaunchTemplateSpecification: &types.FleetLaunchTemplateSpecification{LaunchTemplateId: &template, Version: new("1")},
		}},
	}}}
	always[ec2.DescribeFleetsInput](w, listing)
	answer(w, func(in *ec2.DeleteFleetsInput) (*ec2.DeleteFleetsOutput, error) {
		if *in.TerminateInstances {
			w.t.Error("the fleet's machines were ended unexamined")
		}
		listing.Fleets[0].FleetState = "deleted_running"
		return &ec2.DeleteFleetsOutput{}, nil
	})
	return sim.Tags{"aws:ec2:fleet-id": "fleet-1"}
}

func TestLaunchers(t *testing.T) {
	for cancel, add := range map[string]launcher{"CancelSpotInstanceRequests": spotRequest, "CancelSpotFleetRequests": spotFleet, "DeleteFleets": fleet} {
		t.Run(cancel+" comes before the machine goes, and only if the cluster is let go", func(t *testing.T) {
			inWorld(t, func(_ *testing.T, w *world) {
				vpc := w.home.VPC(nil)
				group := w.home.SecurityGroup(vpc, "nodes", owned)
				machine := w.home.Instance(w.home.Subnet(vpc, nil), nil, group)
				w.Tag(machine, add(w, ownedInEC2, group, machine))
				w.sweep(sweep.Refused) // The machine has no tag of the cluster's, yet may be its control plane.
				w.neverSent(cancel, "TerminateInstances")
				w.policy.AllowLive = true
				w.sweep(sweep.Done)
				w.sent(cancel, "TerminateInstances")
				w.holds(false, machine, group)
			})
		})
		t.Run(cancel+" is not sent for another's, which keeps its group", func(t *testing.T) {
			inWorld(t, func(_ *testing.T, w *world) {
				group := w.home.SecurityGroup(w.home.VPC(nil), "nodes", owned)
				add(w, nil, group, "")
				w.keptAs(w.sweep(sweep.Left), group, plan.InUse)
				w.neverSent(cancel)
				w.holds(true, group)
			})
		})
	}
}

func TestAPlacementGroupGoesOnceItIsFree(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		always[ec2.DescribePlacementGroupsInput](w, &ec2.DescribePlacementGroupsOutput{PlacementGroups: []types.PlacementGroup{
			{GroupId: new("pg-1"), GroupName: new("nodes"), State: "available", Tags: ownedInEC2},
			{GroupId: new("pg-2"), GroupName: new("anothers"), State: "available"},
		}})
		var asked []string
		answer(w, func(in *ec2.DeletePlacementGroupInput) (*ec2.DeletePlacementGroupOutput, error) {
			if asked = append(asked, *in.GroupName); len(asked) == 1 {
				return nil, refusal("InvalidPlacementGroup.InUse")
			}
			return &ec2.DeletePlacementGroupOutput{}, nil
		})
		if o := w.sweep(sweep.Done); len(o.Deleted) != 1 || len(asked) != 2 || asked[0] != "nodes" || asked[1] != "nodes" {
			t.Errorf("%d deleted, after asking for %v", len(o.Deleted), asked)
		}
	})
}
