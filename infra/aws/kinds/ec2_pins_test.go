package kinds_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

func TestTrunkAndBranchInterfacesGoAfterTheirNode(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		network := w.home.Network(sim.KopsTags(gone))
		c := w.home.EKS(gone, network, sim.Remains)
		pod := sim.Resource{Kind: sim.Interface, Subnets: network.Private[:1], Groups: []string{c.NodeSecurityGroup}}
		trunk, branch := pod, pod
		trunk.Type, trunk.Description, trunk.Tags, trunk.Device = "trunk", "aws-k8s-trunk-eni", owned, 1
		trunk.AttachedTo = w.home.Instance(network.Private[0], owned, c.NodeSecurityGroup)
		trunkID := w.home.Add(trunk)
		branch.Type, branch.Description, branch.Tags = "branch", "aws-k8s-branch-eni", owned.With(sim.Tags{"vpcresources.k8s.aws/trunk-eni-id": trunkID})
		branchID := w.home.Add(branch)

		w.sweep(sweep.Done)
		w.holds(false, trunkID, branchID, network.VPC)
		at := func(id string) int {
			return slices.IndexFunc(w.Writes(), func(c sim.Call) bool { return slices.Contains(c.IDs, id) })
		}
		if at(trunk.AttachedTo) > at(trunkID) || at(trunkID) > at(branchID) {
			t.Errorf("want the node, the trunk and then the branch: %v", w.Writes())
		}
	})
}

func TestAFargatePodsInterfaceIsNoTenant(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		network := w.home.Network(sim.KopsTags(gone))
		c := w.home.EKS(gone, network, sim.Running)
		profile := w.home.Add(sim.Resource{Kind: sim.FargateProfile, Name: "pods", Owner: c.ControlPlane, Subnets: network.Private})
		pod := w.home.Add(sim.Resource{Kind: sim.Interface, Owner: profile, Requester: "578734482556", Subnets: network.Private[:1], Groups: []string{c.NodeSecurityGroup}})
		w.policy.AllowLive = true
		w.sweep(sweep.Done)
		w.holds(false, pod, network.VPC)
	})
}

// vpn gives the cluster a network and a gateway, which has a connection with those tags.
func vpn(w *world, tags sim.Tags) (vpc string) {
	vpc = w.home.VPC(sim.KopsTags(gone))
	gateway := w.home.Add(sim.Resource{Kind: sim.VPNGateway, VPC: vpc, Tags: sim.KopsTags(gone)})
	listing := &ec2.DescribeVpnConnectionsOutput{VpnConnections: []types.VpnConnection{{
		VpnConnectionId: new("vpn-1"), VpnGatewayId: &gateway, CustomerGatewayId: new("cgw-office"), State: "available", Tags: aws.ToEC2(resource.TagsFromMap(tags)),
	}}}
	always[ec2.DescribeVpnConnectionsInput](w, listing)
	answer(w, func(*ec2.DeleteVpnConnectionInput) (*ec2.DeleteVpnConnectionOutput, error) {
		listing.VpnConnections[0].State = "deleted"
		return &ec2.DeleteVpnConnectionOutput{}, nil
	})
	return vpc
}

func TestAClustersOwnVPNGoesBeforeItsVPC(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		vpc := vpn(w, sim.KopsTags(gone))
		w.sweep(sweep.Done)
		w.sent("DeleteVpnConnection", "DetachVpnGateway", "DeleteVpnGateway")
		w.holds(false, vpc)
	})
}

func TestAnothersVPNKeepsTheVPCAndIsNamedWithItsFarEnd(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		vpc := vpn(w, nil)
		chain := w.keptAs(w.sweep(sweep.Left), vpc, plan.InUse).Chain
		if end := chain[len(chain)-1]; end.ID != "vpn-1" || !strings.Contains(end.Note, "cgw-office") {
			t.Errorf("the chain ends at %s, %s", end.ID, end.Note)
		}
		w.neverSent("DeleteVpnConnection", "DetachVpnGateway")
	})
}
