//go:build e2e

package moto

import (
	"maps"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

type tags map[string]string

func owned(cluster string) tags { return tags{"kubernetes.io/cluster/" + cluster: "owned"} }

func kops(cluster string) tags { return owned(cluster).with("KubernetesCluster", cluster) }

func (t tags) with(key, value string) tags {
	more := tags{key: value}
	maps.Copy(more, t)
	return more
}

// as converts tags to a service's own type.
func as[Tag any](t tags, convert func(key, value *string) Tag) (converted []Tag) {
	for _, tag := range resource.TagsFromMap(t) {
		converted = append(converted, convert(&tag.Key, &tag.Value))
	}
	return converted
}

func (t tags) on(kind types.ResourceType) []types.TagSpecification {
	if len(t) == 0 {
		return nil
	}
	return []types.TagSpecification{{ResourceType: kind, Tags: aws.ToEC2(resource.TagsFromMap(t))}}
}

const image = "ami-12c6146b"

type network struct {
	vpc     *string
	subnets []string
}

// network makes a VPC with a subnet in each of two zones.
func (a *account) network(t tags) network {
	ctx := a.t.Context()
	n := network{vpc: must(a.EC2.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16"), TagSpecifications: t.on("vpc")})).Vpc.VpcId}
	for i, block := range []string{"10.0.1.0/24", "10.0.2.0/24"} {
		n.subnets = append(n.subnets, *must(a.EC2.CreateSubnet(ctx, &ec2.CreateSubnetInput{
			VpcId: n.vpc, CidrBlock: &block, AvailabilityZone: new(a.Region + "ab"[i:i+1]), TagSpecifications: t.on("subnet"),
		})).Subnet.SubnetId)
	}
	return n
}

// route gives a network an internet gateway, a route table, an address and DHCP options. It gets no NAT gateway,
// whose interface moto neither describes nor deletes, and no endpoint, which moto cannot list by its ID.
func (a *account) route(n network, t tags) {
	ctx, api := a.t.Context(), a.EC2
	gateway := must(api.CreateInternetGateway(ctx, &ec2.CreateInternetGatewayInput{TagSpecifications: t.on("internet-gateway")})).InternetGateway.InternetGatewayId
	must(api.AttachInternetGateway(ctx, &ec2.AttachInternetGatewayInput{InternetGatewayId: gateway, VpcId: n.vpc}))
	table := must(api.CreateRouteTable(ctx, &ec2.CreateRouteTableInput{VpcId: n.vpc, TagSpecifications: t.on("route-table")})).RouteTable.RouteTableId
	must(api.CreateRoute(ctx, &ec2.CreateRouteInput{RouteTableId: table, DestinationCidrBlock: new("0.0.0.0/0"), GatewayId: gateway}))
	must(api.AllocateAddress(ctx, &ec2.AllocateAddressInput{Domain: "vpc", TagSpecifications: t.on("elastic-ip")}))
	options := must(api.CreateDhcpOptions(ctx, &ec2.CreateDhcpOptionsInput{
		DhcpConfigurations: []types.NewDhcpConfiguration{{Key: new("domain-name"), Values: []string{"ec2.internal"}}}, TagSpecifications: t.on("dhcp-options"),
	})).DhcpOptions.DhcpOptionsId
	a.tag(t, *options)
	must(api.AssociateDhcpOptions(ctx, &ec2.AssociateDhcpOptionsInput{DhcpOptionsId: options, VpcId: n.vpc}))
}

func (a *account) tag(t tags, ids ...string) {
	must(a.EC2.CreateTags(a.t.Context(), &ec2.CreateTagsInput{Resources: ids, Tags: aws.ToEC2(resource.TagsFromMap(t))}))
}

// tagParts tags a machine's disk and interface, as kops and Karpenter do. moto never says that they go with it.
func (a *account) tagParts(machine string, t tags) {
	found := must(a.EC2.DescribeInstances(a.t.Context(), &ec2.DescribeInstancesInput{InstanceIds: []string{machine}})).Reservations[0].Instances[0]
	a.tag(t, *found.BlockDeviceMappings[0].Ebs.VolumeId, *found.NetworkInterfaces[0].NetworkInterfaceId)
}

func (a *account) group(n network, name string, t tags) string {
	return *must(a.EC2.CreateSecurityGroup(a.t.Context(), &ec2.CreateSecurityGroupInput{
		VpcId: n.vpc, GroupName: &name, Description: &name, TagSpecifications: t.on("security-group"),
	})).GroupId
}

func (a *account) admit(group, from string) {
	must(a.EC2.AuthorizeSecurityGroupIngress(a.t.Context(), &ec2.AuthorizeSecurityGroupIngressInput{GroupId: &group, IpPermissions: []types.IpPermission{{
		IpProtocol: new("tcp"), FromPort: new(int32(443)), ToPort: new(int32(443)), UserIdGroupPairs: []types.UserIdGroupPair{{GroupId: &from}},
	}}}))
}

// instance runs a machine, with a profile if one is named.
func (a *account) instance(n network, t tags, profile string, groups ...string) string {
	input := &ec2.RunInstancesInput{
		ImageId: new(image), InstanceType: "t3.small", MinCount: new(int32(1)), MaxCount: new(int32(1)),
		SubnetId: &n.subnets[0], SecurityGroupIds: groups, TagSpecifications: t.on("instance"),
	}
	if profile != "" {
		input.IamInstanceProfile = &types.IamInstanceProfileSpecification{Name: &profile}
	}
	return *must(a.EC2.RunInstances(a.t.Context(), input)).Instances[0].InstanceId
}

func (a *account) volume(t tags) string {
	return *must(a.EC2.CreateVolume(a.t.Context(), &ec2.CreateVolumeInput{
		AvailabilityZone: new(a.Region + "b"), Size: new(int32(20)), VolumeType: "gp3", TagSpecifications: t.on("volume"),
	})).VolumeId
}

// classicBalancer returns the balancer's DNS name.
func (a *account) classicBalancer(n network, name string, t tags, groups ...string) string {
	return *must(a.ELB.CreateLoadBalancer(a.t.Context(), &elb.CreateLoadBalancerInput{
		LoadBalancerName: new(strings.ReplaceAll(name, ".", "-")), Subnets: n.subnets, SecurityGroups: groups,
		Listeners: []elbtypes.Listener{{Protocol: new("TCP"), LoadBalancerPort: 443, InstancePort: new(int32(443))}},
		Tags:      as(t, func(key, value *string) elbtypes.Tag { return elbtypes.Tag{Key: key, Value: value} }),
	})).DNSName
}
