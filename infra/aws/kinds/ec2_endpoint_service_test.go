package kinds_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
)

// servedBalancer adds the cluster's balancer behind an untagged service, with one connection in that state.
func servedBalancer(w *world, connection types.State) string {
	vpc := w.home.VPC(nil)
	balancer := w.home.Add(sim.Resource{Kind: sim.Balancer, Name: "front", Type: "network", VPC: vpc, Subnets: []string{w.home.Subnet(vpc, nil)}, Tags: owned})
	listing := &ec2.DescribeVpcEndpointServiceConfigurationsOutput{ServiceConfigurations: []types.ServiceConfiguration{
		{ServiceId: new("vpce-svc-1"), ServiceState: "Available", NetworkLoadBalancerArns: []string{balancer}},
	}}
	always[ec2.DescribeVpcEndpointServiceConfigurationsInput](w, listing)
	always[ec2.DescribeVpcEndpointConnectionsInput](w, &ec2.DescribeVpcEndpointConnectionsOutput{
		VpcEndpointConnections: []types.VpcEndpointConnection{{VpcEndpointId: new("vpce-customer"), VpcEndpointState: connection}},
	})
	answer(w, func(*ec2.DeleteVpcEndpointServiceConfigurationsInput) (*ec2.DeleteVpcEndpointServiceConfigurationsOutput, error) {
		listing.ServiceConfigurations[0].ServiceState = "Deleted"
		return &ec2.DeleteVpcEndpointServiceConfigurationsOutput{}, nil
	})
	return balancer
}

func TestAnEndpointServiceGoesBeforeItsBalancer(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		balancer := servedBalancer(w, "rejected")
		w.sweep(sweep.Done)
		w.sent("DeleteVpcEndpointServiceConfigurations", "DeleteLoadBalancer")
		w.holds(false, balancer)
	})
}

func TestACustomersEndpointKeepsTheServiceAndTheBalancer(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		balancer := servedBalancer(w, "available")
		if kept := w.keptAs(w.sweep(sweep.Left), "vpce-svc-1", plan.Stranger); kept.Detail != "vpce-customer" {
			t.Errorf("the user is given as %q", kept.Detail)
		}
		w.neverSent("DeleteVpcEndpointServiceConfigurations")
		w.holds(true, balancer)
	})
}

func TestAFailureInsideASuccessfulReplyKeepsTheBalancer(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		balancer := servedBalancer(w, "rejected")
		always[ec2.DeleteVpcEndpointServiceConfigurationsInput](w, &ec2.DeleteVpcEndpointServiceConfigurationsOutput{
			Unsuccessful: []types.UnsuccessfulItem{{Error: &types.UnsuccessfulItemError{Code: new("ExistingVpcEndpointConnections")}}},
		})
		w.keptAs(w.sweep(sweep.Left), "vpce-svc-1", plan.Refused)
		w.holds(true, balancer)
	})
}
