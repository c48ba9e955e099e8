package sim_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/efs"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/smithy-go"

	"github.com/clustersweep/clustersweep/infra/sim"
)

type fixture struct {
	*testing.T
	ctx     context.Context
	account *sim.Account
	region  *sim.Region
	config  aws.Config
	ec2     *ec2.Client
}

func simulate(t *testing.T, options sim.Options, test func(fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		account := sim.New(options)
		config := account.Config("us-east-1")
		test(fixture{t, t.Context(), account, account.Region("us-east-1"), config, ec2.NewFromConfig(config)})
	})
}

// code returns the AWS error code of a call's results, or "" if it succeeded.
func code[T any](_ T, err error) string {
	if refused, ok := errors.AsType[smithy.APIError](err); ok {
		return refused.ErrorCode()
	} else if err != nil {
		return err.Error()
	}
	return ""
}

func must[T any](out T, err error) T {
	if err != nil {
		panic(err)
	}
	return out
}

func want[T comparable](f fixture, got, want T) {
	f.Helper()
	if got != want {
		f.Errorf("got %v, want %v", got, want)
	}
}

func TestANetworkGoesOnlyInOrder(t *testing.T) {
	simulate(t, sim.Options{}, func(f fixture) {
		n := f.region.Network(nil)
		release := func() string {
			return code(f.ec2.ReleaseAddress(f.ctx, &ec2.ReleaseAddressInput{AllocationId: &n.Address}))
		}
		detach := func() string {
			return code(f.ec2.DetachInternetGateway(f.ctx, &ec2.DetachInternetGatewayInput{InternetGatewayId: &n.InternetGateway, VpcId: &n.VPC}))
		}
		want(f, release(), "AuthFailure")
		want(f, detach(), "DependencyViolation")
		for _, id := range []string{n.Public[0], n.PrivateTable, n.InternetGateway, n.VPC} {
			want(f, code(0, f.account.Delete(id)), "DependencyViolation")
		}
		must(f.ec2.DeleteNatGateway(f.ctx, &ec2.DeleteNatGatewayInput{NatGatewayId: &n.NATGateway}))
		for must(f.ec2.DescribeNatGateways(f.ctx, nil)).NatGateways[0].State != types.NatGatewayStateDeleted {
			time.Sleep(time.Second)
		}
		want(f, release(), "AuthFailure")
		time.Sleep(12 * time.Second)
		want(f, release(), "")
		want(f, release(), "InvalidAllocationID.NotFound")
		want(f, detach(), "")
		for _, id := range slices.Concat(n.Public, n.Private, []string{n.PublicTable, n.PrivateTable, n.InternetGateway, n.VPC}) {
			want(f, f.account.Delete(id), nil)
		}
		want(f, len(f.account.Resources()), 0)
	})
}

func TestBalancersLeaveThingsHeld(t *testing.T) {
	simulate(t, sim.Options{}, func(f fixture) {
		c := f.region.Kops("a", f.region.Network(nil), sim.Running)
		service, ingress := c.ServiceBalancer("default/web"), c.ControllerBalancer("default/shop")
		classic, v2 := elasticloadbalancing.NewFromConfig(f.config), elasticloadbalancingv2.NewFromConfig(f.config)
		health := must(v2.DescribeTargetHealth(f.ctx, &elasticloadbalancingv2.DescribeTargetHealthInput{TargetGroupArn: &ingress.TargetGroup}))
		want(f, health.TargetHealthDescriptions[0].TargetHealth.State, "healthy")
		name := must(classic.DescribeLoadBalancers(f.ctx, nil)).LoadBalancerDescriptions[0].LoadBalancerName
		must(classic.DeleteLoadBalancer(f.ctx, &elasticloadbalancing.DeleteLoadBalancerInput{LoadBalancerName: name}))
		must(v2.DeleteLoadBalancer(f.ctx, &elasticloadbalancingv2.DeleteLoadBalancerInput{LoadBalancerArn: &ingress.Balancer}))
		must(f.ec2.RevokeSecurityGroupIngress(f.ctx, &ec2.RevokeSecurityGroupIngressInput{GroupId: &c.NodeSecurityGroup, SecurityGroupRuleIds: []string{service.Rule}}))
		want(f, code(0, f.account.Delete(ingress.TargetGroup)), "ResourceInUse")
		want(f, code(0, f.account.Delete(service.SecurityGroup)), "DependencyViolation")
		time.Sleep(70 * time.Second)
		want(f, f.account.Delete(ingress.TargetGroup), nil)
		want(f, f.account.Delete(service.SecurityGroup), nil)
		want(f, code(0, f.account.Delete(ingress.SecurityGroup)), "DependencyViolation") // A rule still names it.
	})
}

func TestAScalingGroupReplacesItsMembersUntilDeleted(t *testing.T) {
	simulate(t, sim.Options{}, func(f fixture) {
		c := f.region.Kops("a", f.region.Network(nil), sim.Running)
		must(f.ec2.TerminateInstances(f.ctx, &ec2.TerminateInstancesInput{InstanceIds: c.Nodes}))
		time.Sleep(2 * time.Minute)
		members := f.account.Users(c.ScalingGroups[1], sim.Instance)
		want(f, len(members) == 1 && !slices.Contains(c.Nodes, members[0]), true)
		client, in := autoscaling.NewFromConfig(f.config), &autoscaling.DeleteAutoScalingGroupInput{AutoScalingGroupName: new("nodes.a")}
		want(f, code(client.DeleteAutoScalingGroup(f.ctx, in)), "ResourceInUse")
		in.ForceDelete = new(true)
		must(client.DeleteAutoScalingGroup(f.ctx, in))
		time.Sleep(2 * time.Minute)
		want(f, len(f.account.Users(c.NodeSecurityGroup, sim.Instance)), 0)
		want(f, len(must(client.DescribeAutoScalingGroups(f.ctx, nil)).AutoScalingGroups), 1)
	})
}

func TestEKSTakesItsOwnAlong(t *testing.T) {
	simulate(t, sim.Options{}, func(f fixture) {
		network := f.region.Network(nil)
		before := f.account.Resources()
		c, client := f.region.EKS("a", network, sim.Running), eks.NewFromConfig(f.config)
		want(f, code(client.DeleteCluster(f.ctx, &eks.DeleteClusterInput{Name: &c.Name})), "ResourceInUseException")
		must(client.DeleteNodegroup(f.ctx, &eks.DeleteNodegroupInput{ClusterName: &c.Name, NodegroupName: new("default")}))
		time.Sleep(5 * time.Minute)
		want(f, must(client.DeleteCluster(f.ctx, &eks.DeleteClusterInput{Name: &c.Name})).Cluster.Status, "DELETING")
		want(f, eks.NewClusterDeletedWaiter(client).Wait(f.ctx, &eks.DescribeClusterInput{Name: &c.Name}, time.Hour), nil)
		f.account.Settle()
		changes := f.account.ChangesSince(before)
		want(f, len(changes.Created)+len(changes.Deleted)+len(changes.Changed), 0)
	})
}

func TestOnlyACompletedSnapshotOfADetachedVolumeIsABackup(t *testing.T) {
	simulate(t, sim.Options{}, func(f fixture) {
		good, early, failed, attached := f.region.Volume(1, nil), f.region.Volume(1, nil), f.region.Volume(1, nil), f.region.Volume(1, nil)
		f.account.Attach(attached, f.region.Instance(f.region.Subnet(f.region.VPC(nil), nil), nil))
		f.account.SetFaults(sim.Faults{FailSnapshots: []string{failed}})
		volumes := []string{good, early, failed, attached}
		for _, id := range volumes {
			must(f.ec2.CreateSnapshot(f.ctx, &ec2.CreateSnapshotInput{VolumeId: &id}))
		}
		want(f, f.account.Delete(early), nil)
		want(f, code(0, f.account.Delete(attached)), "VolumeInUse")
		time.Sleep(2 * time.Minute)
		f.account.Detach(attached)
		for _, id := range volumes {
			want(f, f.account.Delete(id), nil)
			want(f, f.account.BackedUp(id), id == good)
		}
	})
}

func listVolumes(ctx context.Context, client *ec2.Client, in *ec2.DescribeVolumesInput) (count int) {
	for pages := ec2.NewDescribeVolumesPaginator(client, in); pages.HasMorePages(); {
		count += len(must(pages.NextPage(ctx)).Volumes)
	}
	return count
}

func TestListings(t *testing.T) {
	simulate(t, sim.Options{}, func(f fixture) {
		for i := range 20 {
			f.region.Volume(1, sim.Owned(fmt.Sprint("ci-", i)))
		}
		managed := f.region.Add(sim.Resource{Kind: sim.Volume, Managed: true, Tags: sim.Tags{"a*": "b"}})
		f.account.Region("eu-west-1").Volume(1, nil)
		f.account.SetFaults(sim.Faults{ShortPage: 0.8})
		filtered := func(name string, values ...string) *ec2.DescribeVolumesInput {
			return &ec2.DescribeVolumesInput{IncludeManagedResources: new(true), Filters: []types.Filter{{Name: &name, Values: values}}}
		}
		want(f, listVolumes(f.ctx, f.ec2, &ec2.DescribeVolumesInput{MaxResults: new(int32(5))}), 20)
		want(f, listVolumes(f.ctx, f.ec2, filtered("tag-key", "*")), 21)
		want(f, listVolumes(f.ctx, f.ec2, filtered("tag-key", "kubernetes.io/cluster/ci-1?")), 11)
		want(f, listVolumes(f.ctx, f.ec2, filtered("tag-key", `a\*`, `k\*`)), 1)
		want(f, listVolumes(f.ctx, f.ec2, filtered("volume-id", managed, "vol-missing")), 1)
		want(f, code(f.ec2.DescribeVolumes(f.ctx, filtered("colour", "red"))), "InvalidParameterValue")
		want(f, code(f.ec2.DescribeVolumes(f.ctx, &ec2.DescribeVolumesInput{VolumeIds: []string{managed, "vol-missing"}})), "InvalidVolume.NotFound")
		want(f, len(must(f.ec2.DescribeRegions(f.ctx, nil)).Regions), 2)
	})
}

func TestEveryEC2KindIsListed(t *testing.T) {
	simulate(t, sim.Options{}, func(f fixture) {
		c := f.region.Kops("a", f.region.Network(nil), sim.Running)
		for _, kind := range []sim.Kind{sim.EgressOnlyGateway, sim.Endpoint, sim.Peering, sim.VPNGateway, sim.TransitAttachment, sim.DHCPOptions} {
			f.region.Add(sim.Resource{Kind: kind, VPC: c.Network.VPC})
		}
		f.region.Add(sim.Resource{Kind: sim.Snapshot, Source: c.EtcdVolume()})
		listed := map[sim.Kind]int{
			sim.Instance:          len(must(f.ec2.DescribeInstances(f.ctx, nil)).Reservations),
			sim.Volume:            len(must(f.ec2.DescribeVolumes(f.ctx, nil)).Volumes),
			sim.Snapshot:          len(must(f.ec2.DescribeSnapshots(f.ctx, nil)).Snapshots),
			sim.Interface:         len(must(f.ec2.DescribeNetworkInterfaces(f.ctx, nil)).NetworkInterfaces),
			sim.Address:           len(must(f.ec2.DescribeAddresses(f.ctx, nil)).Addresses),
			sim.SecurityGroup:     len(must(f.ec2.DescribeSecurityGroups(f.ctx, nil)).SecurityGroups),
			sim.Rule:              len(must(f.ec2.DescribeSecurityGroupRules(f.ctx, nil)).SecurityGroupRules),
			sim.NATGateway:        len(must(f.ec2.DescribeNatGateways(f.ctx, nil)).NatGateways),
			sim.InternetGateway:   len(must(f.ec2.DescribeInternetGateways(f.ctx, nil)).InternetGateways),
			sim.EgressOnlyGateway: len(must(f.ec2.DescribeEgressOnlyInternetGateways(f.ctx, nil)).EgressOnlyInternetGateways),
			sim.Endpoint:          len(must(f.ec2.DescribeVpcEndpoints(f.ctx, nil)).VpcEndpoints),
			sim.RouteTable:        len(must(f.ec2.DescribeRouteTables(f.ctx, nil)).RouteTables),
			sim.NetworkACL:        len(must(f.ec2.DescribeNetworkAcls(f.ctx, nil)).NetworkAcls),
			sim.Subnet:            len(must(f.ec2.DescribeSubnets(f.ctx, nil)).Subnets),
			sim.VPC:               len(must(f.ec2.DescribeVpcs(f.ctx, nil)).Vpcs),
			sim.DHCPOptions:       len(must(f.ec2.DescribeDhcpOptions(f.ctx, nil)).DhcpOptions),
			sim.KeyPair:           len(must(f.ec2.DescribeKeyPairs(f.ctx, nil)).KeyPairs),
			sim.LaunchTemplate:    len(must(f.ec2.DescribeLaunchTemplates(f.ctx, nil)).LaunchTemplates),
			sim.Peering:           len(must(f.ec2.DescribeVpcPeeringConnections(f.ctx, nil)).VpcPeeringConnections),
			sim.VPNGateway:        len(must(f.ec2.DescribeVpnGateways(f.ctx, nil)).VpnGateways),
			sim.TransitAttachment: len(must(f.ec2.DescribeTransitGatewayVpcAttachments(f.ctx, nil)).TransitGatewayVpcAttachments),
		}
		built := map[sim.Kind]int{}
		for _, r := range f.account.Resources() {
			built[r.Kind]++
		}
		for kind, count := range listed {
			want(f, fmt.Sprint(kind, " ", count), fmt.Sprint(kind, " ", max(built[kind], 1)))
		}
		versions := must(f.ec2.DescribeLaunchTemplateVersions(f.ctx, &ec2.DescribeLaunchTemplateVersionsInput{Versions: []string{"$Latest", "$Default"}}))
		want(f, versions.LaunchTemplateVersions[1].LaunchTemplateData.SecurityGroupIds[0], c.NodeSecurityGroup)
	})
}

func TestFaults(t *testing.T) {
	simulate(t, sim.Options{Latency: time.Millisecond, RateLimits: true}, func(f fixture) {
		vpc := f.region.VPC(nil)
		in := &ec2.DeleteVpcInput{VpcId: &vpc}
		for _, test := range []struct {
			faults   sim.Faults
			code     string
			attempts int
		}{
			{sim.Faults{Deny: []string{"ec2:Delete"}}, "UnauthorizedOperation", 1},
			{sim.Faults{Refuse: map[string]string{vpc: "Never"}}, "Never", 1},
			{sim.Faults{Throttle: 1}, "RequestLimitExceeded", 3},
			{sim.Faults{ServerError: 1}, "InternalError", 3},
			{sim.Faults{LostReply: 1, StaleRead: 1}, "InvalidVpcID.NotFound", 2},
		} {
			f.account.SetFaults(test.faults)
			earlier := len(f.account.Writes())
			want(f, code(f.ec2.DeleteVpc(f.ctx, in)), test.code)
			want(f, len(f.account.Writes())-earlier, test.attempts)
		}
		want(f, len(must(f.ec2.DescribeVpcs(f.ctx, nil)).Vpcs), 1)
		time.Sleep(time.Minute)
		want(f, len(must(f.ec2.DescribeVpcs(f.ctx, nil)).Vpcs), 0)

		for range 5 {
			_, _ = f.ec2.DeleteVpcEndpoints(f.ctx, &ec2.DeleteVpcEndpointsInput{VpcEndpointIds: []string{"vpce-1"}})
		}
		f.account.SetFaults(sim.Faults{})
		want(f, slices.ContainsFunc(f.account.Calls(), func(c sim.Call) bool {
			return c.Operation == "DeleteVpcEndpoints" && c.Error == "RequestLimitExceeded"
		}), true)

		ctx, cancel := context.WithCancel(f.ctx)
		defer cancel()
		f.account.BeforeCall(func(sim.Call) { cancel() })
		other := f.region.VPC(nil)
		_, err := f.ec2.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: &other})
		want(f, errors.Is(err, context.Canceled) && f.account.Exists(other), true)
	})
}

func TestOtherServicesHoldNothing(t *testing.T) {
	simulate(t, sim.Options{}, func(f fixture) {
		roles := must(iam.NewFromConfig(f.config).ListRoles(f.ctx, nil))
		requestID, _ := awsmiddleware.GetRequestIDMetadata(roles.ResultMetadata)
		want(f, requestID, f.account.Calls()[0].RequestID)
		want(f, len(roles.Roles)+
			len(must(s3.NewFromConfig(f.config).ListBuckets(f.ctx, nil)).Buckets)+
			len(must(sqs.NewFromConfig(f.config).ListQueues(f.ctx, nil)).QueueUrls)+
			len(must(eventbridge.NewFromConfig(f.config).ListRules(f.ctx, nil)).Rules)+
			len(must(route53.NewFromConfig(f.config).ListHostedZones(f.ctx, nil)).HostedZones)+
			len(must(cloudwatchlogs.NewFromConfig(f.config).DescribeLogGroups(f.ctx, nil)).LogGroups)+
			len(must(efs.NewFromConfig(f.config).DescribeFileSystems(f.ctx, nil)).FileSystems)+
			len(must(cloudformation.NewFromConfig(f.config).DescribeStacks(f.ctx, nil)).Stacks)+
			len(must(resourcegroupstaggingapi.NewFromConfig(f.config).GetResources(f.ctx, nil)).ResourceTagMappingList)+
			len(must(f.ec2.DescribeFlowLogs(f.ctx, nil)).FlowLogs), 0)
		want(f, code(iam.NewFromConfig(f.config).DeleteRole(f.ctx, &iam.DeleteRoleInput{RoleName: new("a")})), "UnsupportedOperation")
	})
}

func BenchmarkBuildAndList100000Volumes(b *testing.B) {
	for b.Loop() {
		account := sim.New(sim.Options{})
		for range 100_000 {
			account.Region("us-east-1").Volume(1, sim.KopsTags("a"))
		}
		client := ec2.NewFromConfig(account.Config("us-east-1"))
		if count := listVolumes(b.Context(), client, &ec2.DescribeVolumesInput{MaxResults: new(int32(500))}); count != 100_000 {
			b.Fatalf("listed %d volumes", count)
		}
	}
}
