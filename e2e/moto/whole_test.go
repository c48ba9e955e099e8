//go:build e2e

package moto

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/plan"
)

type kopsCluster struct {
	network
	name, nodes, template, claim string
}

// kopsCluster makes all of a cluster but its machines: what kops makes, and what its controllers add.
func (a *account) kopsCluster(name string, dns zone) kopsCluster {
	ctx, t, label := a.t.Context(), kops(name), strings.ReplaceAll(name, ".", "-")
	c := kopsCluster{network: a.network(t), name: name}
	a.route(c.network, t)
	masters := a.group(c.network, "masters."+name, t)
	c.nodes = a.group(c.network, "nodes."+name, t)
	a.admit(masters, c.nodes)
	a.admit(c.nodes, masters)
	a.role("nodes."+name, t, trustsEC2, a.policy("extra."+name, t))
	a.profile("nodes."+name, t, "nodes."+name)
	a.provider("oidc."+name, t)
	c.template = a.template("nodes."+name, t, "nodes."+name, c.nodes)
	a.rule(label+"-spot", "default", t, a.queue(label+"-nth", t, nil))
	dns.alias("api."+name, a.classicBalancer(c.network, "api."+name, t, masters))
	dns.set("api.internal."+name, "A", "10.0.1.250")
	must(a.EC2.CreateFlowLogs(ctx, &ec2.CreateFlowLogsInput{
		ResourceType: "VPC", ResourceIds: []string{*c.vpc}, TrafficType: "ALL", LogDestinationType: "s3", LogDestination: new("arn:aws:s3:::" + a.ID + "-flows"),
	}))

	front := a.group(c.network, "k8s-elb-"+label, owned(name))
	a.admit(c.nodes, front)
	dns.external("shop."+name, "kops-"+name, "CNAME", a.classicBalancer(c.network, "shop."+name, owned(name), front))
	a.ingress(c.network, label, name)
	c.claim = a.volume(t.with("kubernetes.io/created-for/pvc/name", "data").with("kubernetes.io/created-for/pv/name", "pvc-1"))
	must(a.EC2.CreateNetworkInterface(ctx, &ec2.CreateNetworkInterfaceInput{SubnetId: &c.subnets[0], Groups: []string{c.nodes}, Description: new("aws-K8S-i-0123456789abcdef0")}))
	return c
}

func (a *account) template(name string, t tags, profile string, groups ...string) string {
	return *must(a.EC2.CreateLaunchTemplate(a.t.Context(), &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: &name, TagSpecifications: t.on("launch-template"), LaunchTemplateData: &types.RequestLaunchTemplateData{
			ImageId: new(image), InstanceType: "t3.small", SecurityGroupIds: groups,
			IamInstanceProfile: &types.LaunchTemplateIamInstanceProfileSpecificationRequest{Name: &profile},
		},
	})).LaunchTemplate.LaunchTemplateId
}

// ingress makes what the Load Balancer Controller does.
func (a *account) ingress(n network, name, cluster string) {
	ctx, t := a.t.Context(), tags{"elbv2.k8s.aws/cluster": cluster}
	converted := as(t, func(key, value *string) elbv2types.Tag { return elbv2types.Tag{Key: key, Value: value} })
	balancer := must(a.ELBv2.CreateLoadBalancer(ctx, &elbv2.CreateLoadBalancerInput{
		Name: &name, Subnets: n.subnets, SecurityGroups: []string{a.group(n, "k8s-traffic-"+name, t)}, Tags: converted,
	})).LoadBalancers[0]
	targets := must(a.ELBv2.CreateTargetGroup(ctx, &elbv2.CreateTargetGroupInput{Name: &name, VpcId: n.vpc, Protocol: "HTTP", Port: new(int32(80)), Tags: converted})).TargetGroups[0]
	must(a.ELBv2.CreateListener(ctx, &elbv2.CreateListenerInput{
		LoadBalancerArn: balancer.LoadBalancerArn, Protocol: "HTTP", Port: new(int32(80)),
		DefaultActions: []elbv2types.Action{{Type: "forward", TargetGroupArn: targets.TargetGroupArn}},
	}))
}

// start gives the cluster a scaling group with a machine.
func (a *account) start(c kopsCluster) {
	must(a.AutoScaling.CreateAutoScalingGroup(a.t.Context(), &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: new("nodes." + c.name), MinSize: new(int32(1)), MaxSize: new(int32(1)), VPCZoneIdentifier: &c.subnets[0],
		LaunchTemplate: &scalingtypes.LaunchTemplateSpecification{LaunchTemplateId: &c.template, Version: new("$Latest")},
		Tags: as(kops(c.name), func(key, value *string) scalingtypes.Tag {
			return scalingtypes.Tag{Key: key, Value: value, PropagateAtLaunch: new(true)}
		}),
	}))
	groups := must(a.AutoScaling.DescribeAutoScalingGroups(a.t.Context(), &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{"nodes." + c.name}}))
	a.tagParts(*groups.AutoScalingGroups[0].Instances[0].InstanceId, kops(c.name))
}

// besideALiveCluster returns a picture of an account with one running cluster, and then builds a second.
func (a *account) besideALiveCluster() (picture, kopsCluster) {
	dns := a.zone("example.com", nil)
	a.bucket("flows", nil)
	a.start(a.kopsCluster(live, dns))
	return a.picture(), a.kopsCluster(gone, dns)
}

func TestASweepLeavesTheAccountAsItWas(t *testing.T) {
	ctx, a := newAccount(t)
	before, dead := a.besideALiveCluster()

	built := a.picture()
	a.run(0, "sweep", "--cluster", gone)
	a.run(4, "sweep", "--cluster", live, "--yes")
	a.looksLike(built)

	a.sweep(0).keeps(nil)
	a.looksLike(before, `"VolumeId":"`+dead.claim+`"`) // Its snapshot.
	if again := a.sweep(0); len(again.Deleted) > 0 {
		t.Errorf("a second sweep found more:\n%s", again)
	}

	restored := a.run(0, "restore", dead.claim).Restored
	volume := must(a.EC2.DescribeVolumes(ctx, &ec2.DescribeVolumesInput{VolumeIds: []string{string(restored.Volume.ID)}})).Volumes[0]
	if *volume.SnapshotId != string(restored.Snapshot) || *volume.Size != 20 || volume.VolumeType != "gp3" || *volume.AvailabilityZone != "us-east-1b" ||
		aws.FromEC2(volume.Tags).Get("kubernetes.io/created-for/pvc/name") != "data" {
		t.Errorf("the volume came back as %+v", volume)
	}
	if after := a.sweep(0); len(after.Deleted) > 0 {
		t.Errorf("a sweep took the restored volume:\n%s", after)
	}
}

func TestAllowLiveTakesARunningCluster(t *testing.T) {
	_, a := newAccount(t)
	before, running := a.besideALiveCluster()
	a.start(running)
	a.sweep(0, "--allow-live", "--volumes", "delete").keeps(nil)
	a.looksLike(before)
}

func TestAClustersOwnLinksGoAndAnothersKeepsTheNetwork(t *testing.T) {
	ctx, a := newAccount(t)
	far, hub := a.network(nil), must(a.EC2.CreateTransitGateway(ctx, &ec2.CreateTransitGatewayInput{})).TransitGateway.TransitGatewayId
	before, n := a.picture(), a.network(kops(gone))
	attach := func() *string {
		return must(a.EC2.CreateTransitGatewayVpcAttachment(ctx, &ec2.CreateTransitGatewayVpcAttachmentInput{
			TransitGatewayId: hub, VpcId: n.vpc, SubnetIds: n.subnets,
		})).TransitGatewayVpcAttachment.TransitGatewayAttachmentId
	}
	link := attach()
	built, blocked := a.picture(), a.sweep(3)
	a.looksLike(built)
	if item := blocked.kept(*n.vpc); item.Reason != string(plan.InUse) || !strings.Contains(blocked.Blockers[0].Chain, *hub) {
		t.Errorf("the far end is not named: %+v", blocked.Blockers)
	}

	must(a.EC2.DeleteTransitGatewayVpcAttachment(ctx, &ec2.DeleteTransitGatewayVpcAttachmentInput{TransitGatewayAttachmentId: link}))
	a.tag(kops(gone), *attach())
	gateway := must(a.EC2.CreateVpnGateway(ctx, &ec2.CreateVpnGatewayInput{Type: "ipsec.1", TagSpecifications: kops(gone).on("vpn-gateway")})).VpnGateway.VpnGatewayId
	must(a.EC2.AttachVpnGateway(ctx, &ec2.AttachVpnGatewayInput{VpnGatewayId: gateway, VpcId: n.vpc}))
	peering := must(a.EC2.CreateVpcPeeringConnection(ctx, &ec2.CreateVpcPeeringConnectionInput{
		VpcId: n.vpc, PeerVpcId: far.vpc, TagSpecifications: kops(gone).on("vpc-peering-connection"),
	})).VpcPeeringConnection.VpcPeeringConnectionId
	must(a.EC2.AcceptVpcPeeringConnection(ctx, &ec2.AcceptVpcPeeringConnectionInput{VpcPeeringConnectionId: peering}))
	a.sweep(0).keeps(nil)
	a.looksLike(before)
}
