package sim

import (
	"maps"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

func (q request) readEC2(input any) (any, error) {
	switch in := input.(type) {
	case *ec2.DescribeInstancesInput:
		items, next, err := describe(q, Instance, ec2Query{in.InstanceIds, in.Filters, in.MaxResults, in.NextToken, in.IncludeManagedResources}, (*record).asReservation)
		return &ec2.DescribeInstancesOutput{Reservations: items, NextToken: next}, err
	case *ec2.DescribeVolumesInput:
		items, next, err := describe(q, Volume, ec2Query{in.VolumeIds, in.Filters, in.MaxResults, in.NextToken, in.IncludeManagedResources}, (*record).asVolume)
		return &ec2.DescribeVolumesOutput{Volumes: items, NextToken: next}, err
	case *ec2.DescribeSnapshotsInput:
		items, next, err := describe(q, Snapshot, ec2Query{in.SnapshotIds, in.Filters, in.MaxResults, in.NextToken, nil}, (*record).asSnapshot)
		return &ec2.DescribeSnapshotsOutput{Snapshots: items, NextToken: next}, err
	case *ec2.DescribeNetworkInterfacesInput:
		items, next, err := describe(q, Interface, ec2Query{in.NetworkInterfaceIds, in.Filters, in.MaxResults, in.NextToken, in.IncludeManagedResources}, (*record).asInterface)
		return &ec2.DescribeNetworkInterfacesOutput{NetworkInterfaces: items, NextToken: next}, err
	case *ec2.DescribeAddressesInput:
		items, _, err := describe(q, Address, ec2Query{ids: in.AllocationIds, filters: in.Filters}, (*record).asAddress)
		return &ec2.DescribeAddressesOutput{Addresses: items}, err
	case *ec2.DescribeSecurityGroupsInput:
		items, next, err := describe(q, SecurityGroup, ec2Query{in.GroupIds, in.Filters, in.MaxResults, in.NextToken, nil}, (*record).asSecurityGroup)
		return &ec2.DescribeSecurityGroupsOutput{SecurityGroups: items, NextToken: next}, err
	case *ec2.DescribeSecurityGroupRulesInput:
		items, next, err := describe(q, Rule, ec2Query{in.SecurityGroupRuleIds, in.Filters, in.MaxResults, in.NextToken, nil}, (*record).asRule)
		return &ec2.DescribeSecurityGroupRulesOutput{SecurityGroupRules: items, NextToken: next}, err
	case *ec2.DescribeNatGatewaysInput:
		items, next, err := describe(q, NATGateway, ec2Query{in.NatGatewayIds, in.Filter, in.MaxResults, in.NextToken, nil}, (*record).asNATGateway)
		return &ec2.DescribeNatGatewaysOutput{NatGateways: items, NextToken: next}, err
	case *ec2.DescribeInternetGatewaysInput:
		items, next, err := describe(q, InternetGateway, ec2Query{in.InternetGatewayIds, in.Filters, in.MaxResults, in.NextToken, nil}, (*record).asInternetGateway)
		return &ec2.DescribeInternetGatewaysOutput{InternetGateways: items, NextToken: next}, err
	case *ec2.DescribeEgressOnlyInternetGatewaysInput:
		items, next, err := describe(q, EgressOnlyGateway, ec2Query{in.EgressOnlyInternetGatewayIds, in.Filters, in.MaxResults, in.NextToken, nil}, (*record).asEgressOnlyGateway)
		return &ec2.DescribeEgressOnlyInternetGatewaysOutput{EgressOnlyInternetGateways: items, NextToken: next}, err
	case *ec2.DescribeVpcEndpointsInput:
		items, next, err := describe(q, Endpoint, ec2Query{in.VpcEndpointIds, in.Filters, in.MaxResults, in.NextToken, nil}, (*record).asEndpoint)
		return &ec2.DescribeVpcEndpointsOutput{VpcEndpoints: items, NextToken: next}, err
	case *ec2.DescribeRouteTablesInput:
		items, next, err := describe(q, RouteTable, ec2Query{in.RouteTableIds, in.Filters, in.MaxResults, in.NextToken, nil}, (*record).asRouteTable)
		return &ec2.DescribeRouteTablesOutput{RouteTables: items, NextToken: next}, err
	case *ec2.DescribeNetworkAclsInput:
		items, next, err := describe(q, NetworkACL, ec2Query{in.NetworkAclIds, in.Filters, in.MaxResults, in.NextToken, nil}, (*record).asNetworkACL)
		return &ec2.DescribeNetworkAclsOutput{NetworkAcls: items, NextToken: next}, err
	case *ec2.DescribeSubnetsInput:
		items, next, err := describe(q, Subnet, ec2Query{in.SubnetIds, in.Filters, in.MaxResults, in.NextToken, nil}, (*record).asSubnet)
		return &ec2.DescribeSubnetsOutput{Subnets: items, NextToken: next}, err
	case *ec2.DescribeVpcsInput:
		items, next, err := describe(q, VPC, ec2Query{in.VpcIds, in.Filters, in.MaxResults, in.NextToken, nil}, (*record).asVPC)
		return &ec2.DescribeVpcsOutput{Vpcs: items, NextToken: next}, err
	case *ec2.DescribeDhcpOptionsInput:
		items, next, err := describe(q, DHCPOptions, ec2Query{in.DhcpOptionsIds, in.Filters, in.MaxResults, in.NextToken, nil}, (*record).asDHCPOptions)
		return &ec2.DescribeDhcpOptionsOutput{DhcpOptions: items, NextToken: next}, err
	case *ec2.DescribeKeyPairsInput:
		items, _, err := describe(q, KeyPair, ec2Query{ids: in.KeyPairIds, filters: in.Filters}, (*record).asKeyPair)
		return &ec2.DescribeKeyPairsOutput{KeyPairs: items}, err
	case *ec2.DescribeLaunchTemplatesInput:
		items, next, err := describe(q, LaunchTemplate, ec2Query{in.LaunchTemplateIds, in.Filters, in.MaxResults, in.NextToken, in.IncludeManagedResources}, (*record).asLaunchTemplate)
		return &ec2.DescribeLaunchTemplatesOutput{LaunchTemplates: items, NextToken: next}, err
	case *ec2.DescribeVpcPeeringConnectionsInput:
		items, next, err := describe(q, Peering, ec2Query{in.VpcPeeringConnectionIds, in.Filters, in.MaxResults, in.NextToken, nil}, (*record).asPeering)
		return &ec2.DescribeVpcPeeringConnectionsOutput{VpcPeeringConnections: items, NextToken: next}, err
	case *ec2.DescribeVpnGatewaysInput:
		items, _, err := describe(q, VPNGateway, ec2Query{ids: in.VpnGatewayIds, filters: in.Filters}, (*record).asVPNGateway)
		return &ec2.DescribeVpnGatewaysOutput{VpnGateways: items}, err
	case *ec2.DescribeTransitGatewayVpcAttachmentsInput:
		items, next, err := describe(q, TransitAttachment, ec2Query{in.TransitGatewayAttachmentIds, in.Filters, in.MaxResults, in.NextToken, nil}, (*record).asTransitAttachment)
		return &ec2.DescribeTransitGatewayVpcAttachmentsOutput{TransitGatewayVpcAttachments: items, NextToken: next}, err
	case *ec2.DescribeLaunchTemplateVersionsInput:
		return q.describeTemplateVersions(in)
	case *ec2.DescribeInstanceAttributeInput:
		return q.describeInstanceAttribute(in)
	case *ec2.DescribeRegionsInput:
		return &ec2.DescribeRegionsOutput{Regions: each(slices.Sorted(maps.Keys(q.account.regions)), func(name string) types.Region {
			return types.Region{RegionName: &name, OptInStatus: new("opt-in-not-required")}
		})}, nil
	}
	return nil, errNotModelled
}

func (q request) describeInstanceAttribute(in *ec2.DescribeInstanceAttributeInput) (*ec2.DescribeInstanceAttributeOutput, error) {
	r, err := q.find(Instance, in.InstanceId)
	if err != nil {
		return nil, err
	}
	out := &ec2.DescribeInstanceAttributeOutput{InstanceId: new(r.ID)}
	switch in.Attribute {
	case types.InstanceAttributeNameDisableApiTermination:
		out.DisableApiTermination = &types.AttributeBooleanValue{Value: new(r.Protected)}
	case types.InstanceAttributeNameDisableApiStop:
		out.DisableApiStop = &types.AttributeBooleanValue{Value: new(r.StopProtected)}
	default:
	}
	return out, nil
}

const (
	latestVersion  = "$Latest"
	defaultVersion = "$Default"
)

func (q request) describeTemplateVersions(in *ec2.DescribeLaunchTemplateVersionsInput) (*ec2.DescribeLaunchTemplateVersionsOutput, error) {
	if in.LaunchTemplateId == nil && in.LaunchTemplateName == nil {
		if len(in.Versions) == 0 || slices.ContainsFunc(in.Versions, func(v string) bool { return v != latestVersion && v != defaultVersion }) {
			return nil, refusal("MissingParameter", "Name a launch template, or ask for $Latest or $Default")
		}
		query := ec2Query{nil, in.Filters, in.MaxResults, in.NextToken, in.IncludeManagedResources}
		items, next, err := describe(q, LaunchTemplate, query, func(r *record) types.LaunchTemplateVersion { return r.asTemplateVersion(r.newestVersion()) })
		return &ec2.DescribeLaunchTemplateVersionsOutput{LaunchTemplateVersions: items, NextToken: next}, err
	}
	r, err := q.orNamed(in.LaunchTemplateName)(LaunchTemplate, in.LaunchTemplateId)
	if err != nil {
		return nil, err
	}
	numbers := []int64{1, r.newestVersion()}
	if len(in.Versions) > 0 {
		numbers = nil
	}
	for _, version := range in.Versions {
		number, _ := strconv.ParseInt(version, 10, 64)
		if version == latestVersion || version == defaultVersion {
			number = r.newestVersion()
		}
		if number < 1 || number > r.newestVersion() {
			return nil, refusal("InvalidLaunchTemplateId.VersionNotFound", "%s has no version %s", r.ID, version)
		}
		numbers = append(numbers, number)
	}
	return &ec2.DescribeLaunchTemplateVersionsOutput{LaunchTemplateVersions: each(slices.Compact(numbers), r.asTemplateVersion)}, nil
}

// orNamed finds by ID, or by the name if the call gives one.
func (q request) orNamed(name *string) finder {
	if name == nil {
		return q.find
	}
	return func(kind Kind, _ *string) (*record, error) { return q.findNamed(kind, name) }
}
