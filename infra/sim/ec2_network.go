package sim

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// Networks, as EC2 describes them.

func (r *record) asInterface() types.NetworkInterface {
	eni := types.NetworkInterface{
		NetworkInterfaceId: new(r.ID), Description: new(r.Description), InterfaceType: types.NetworkInterfaceType(r.Type),
		Status: types.NetworkInterfaceStatus(r.State), VpcId: new(r.VPC), SubnetId: new(first(r.Subnets)), AvailabilityZone: new(r.Zone),
		Groups: r.groupIdentifiers(), OwnerId: new(AccountID), RequesterId: optional(r.Requester), RequesterManaged: new(r.Requester != ""),
		PrivateIpAddress: new(r.IP), PrivateIpAddresses: []types.NetworkInterfacePrivateIpAddress{{PrivateIpAddress: new(r.IP), Primary: new(true)}},
		Operator: r.operator(), TagSet: r.ec2Tags(),
	}
	if r.State == inUse {
		owner := cmp.Or(r.Requester, AccountID)
		if owner == serviceAccount {
			owner = "amazon-aws"
		}
		eni.Attachment = &types.NetworkInterfaceAttachment{
			AttachmentId: r.derivedID("eni-attach"), InstanceId: optional(r.AttachedTo), InstanceOwnerId: &owner,
			DeviceIndex: new(r.Device), DeleteOnTermination: new(r.DeleteOnTermination), Status: types.AttachmentStatusAttached,
		}
	}
	if r.Public {
		eni.Association = &types.NetworkInterfaceAssociation{PublicIp: new(fmt.Sprint("203.0.113.", r.serial%256)), IpOwnerId: new("amazon")}
	}
	for _, address := range r.usedBy(Address) {
		eni.Association = &types.NetworkInterfaceAssociation{
			AllocationId: new(address.ID), AssociationId: address.derivedID("eipassoc"), PublicIp: new(address.IP), IpOwnerId: new(AccountID),
		}
	}
	eni.PrivateIpAddresses[0].Association = eni.Association
	return eni
}

func (r *record) asAddress() types.Address {
	address := types.Address{AllocationId: new(r.ID), PublicIp: new(r.IP), Domain: types.DomainTypeVpc, NetworkBorderGroup: new(r.Region), Tags: r.ec2Tags()}
	if eni := r.ref(r.AttachedTo); eni.exists() {
		address.AssociationId, address.NetworkInterfaceId, address.InstanceId = r.derivedID("eipassoc"), new(eni.ID), optional(eni.AttachedTo)
	}
	return address
}

// protocol is that of a rule: TCP on its port, or everything.
func (r *record) protocol() (name *string, port *int32) {
	if r.Port == 0 {
		return new("-1"), new(int32(-1))
	}
	return new("tcp"), new(r.Port)
}

func (r *record) asSecurityGroup() types.SecurityGroup {
	group := types.SecurityGroup{
		GroupId: new(r.ID), GroupName: new(r.Name), Description: new(r.Description), VpcId: new(r.VPC), OwnerId: new(AccountID), Tags: r.ec2Tags(),
	}
	for _, rule := range r.parts(Rule) {
		permissions := &group.IpPermissions
		if rule.Egress {
			permissions = &group.IpPermissionsEgress
		}
		// EC2 folds the rules of one port into one permission.
		protocol, port := rule.protocol()
		i := slices.IndexFunc(*permissions, func(p types.IpPermission) bool { return *p.FromPort == *port })
		if i < 0 {
			i = len(*permissions)
			*permissions = append(*permissions, types.IpPermission{IpProtocol: protocol, FromPort: port, ToPort: port})
		}
		if p := &(*permissions)[i]; rule.Peer != "" {
			p.UserIdGroupPairs = append(p.UserIdGroupPairs, types.UserIdGroupPair{GroupId: new(rule.Peer), UserId: new(AccountID)})
		} else {
			p.IpRanges = append(p.IpRanges, types.IpRange{CidrIp: new(rule.CIDR)})
		}
	}
	return group
}

func (r *record) asRule() types.SecurityGroupRule {
	protocol, port := r.protocol()
	rule := types.SecurityGroupRule{
		SecurityGroupRuleId: new(r.ID), GroupId: new(r.Owner), GroupOwnerId: new(AccountID), IsEgress: new(r.Egress),
		IpProtocol: protocol, FromPort: port, ToPort: port, CidrIpv4: optional(r.CIDR), Description: optional(r.Description), Tags: r.ec2Tags(),
	}
	if r.Peer != "" {
		rule.ReferencedGroupInfo = &types.ReferencedSecurityGroup{GroupId: new(r.Peer), UserId: new(AccountID)}
	}
	return rule
}

func (r *record) asNATGateway() types.NatGateway {
	gateway := types.NatGateway{
		NatGatewayId: new(r.ID), State: types.NatGatewayState(r.State), VpcId: new(r.VPC), SubnetId: optional(first(r.Subnets)),
		CreateTime: new(r.Created), ConnectivityType: types.ConnectivityTypePublic, Tags: r.ec2Tags(),
	}
	if len(r.Addresses) == 0 {
		gateway.ConnectivityType = types.ConnectivityTypePrivate
	}
	for _, eni := range r.users { // A deleted gateway goes on showing the address that it had.
		if address := r.ref(first(r.Addresses)); eni.Kind == Interface {
			gateway.NatGatewayAddresses = append(gateway.NatGatewayAddresses, types.NatGatewayAddress{
				NetworkInterfaceId: new(eni.ID), PrivateIp: new(eni.IP), AllocationId: optional(address.ID), PublicIp: optional(address.IP),
			})
		}
	}
	return gateway
}

func (r *record) gatewayAttachments(state types.AttachmentStatus) []types.InternetGatewayAttachment {
	if r.VPC == "" {
		return nil
	}
	return []types.InternetGatewayAttachment{{VpcId: new(r.VPC), State: state}}
}

func (r *record) asInternetGateway() types.InternetGateway {
	return types.InternetGateway{InternetGatewayId: new(r.ID), OwnerId: new(AccountID), Attachments: r.gatewayAttachments(available), Tags: r.ec2Tags()}
}

func (r *record) asEgressOnlyGateway() types.EgressOnlyInternetGateway {
	return types.EgressOnlyInternetGateway{EgressOnlyInternetGatewayId: new(r.ID), Attachments: r.gatewayAttachments(types.AttachmentStatusAttached), Tags: r.ec2Tags()}
}

func (r *record) asVPNGateway() types.VpnGateway {
	gateway := types.VpnGateway{VpnGatewayId: new(r.ID), State: types.VpnState(r.State), Type: types.GatewayTypeIpsec1, Tags: r.ec2Tags()}
	if r.VPC != "" {
		gateway.VpcAttachments = []types.VpcAttachment{{VpcId: new(r.VPC), State: types.AttachmentStatusAttached}}
		if r.held {
			gateway.VpcAttachments[0].State = types.AttachmentStatusDetaching
		}
	}
	return gateway
}

func ids(records []*record) []string {
	return each(records, func(r *record) string { return r.ID })
}

func (r *record) asEndpoint() types.VpcEndpoint {
	return types.VpcEndpoint{
		VpcEndpointId: new(r.ID), VpcEndpointType: types.VpcEndpointType(r.Type), ServiceName: new(r.Name), State: types.State(r.State),
		VpcId: new(r.VPC), SubnetIds: slices.Clone(r.Subnets), RouteTableIds: ids(r.usedBy(RouteTable)), NetworkInterfaceIds: ids(r.parts(Interface)),
		Groups:            each(r.Groups, func(id string) types.SecurityGroupIdentifier { return types.SecurityGroupIdentifier{GroupId: &id} }),
		CreationTimestamp: new(r.Created), OwnerId: new(AccountID), RequesterManaged: new(r.Managed), Tags: r.ec2Tags(),
	}
}

func (r *record) asRouteTable() types.RouteTable {
	table := types.RouteTable{RouteTableId: new(r.ID), VpcId: new(r.VPC), OwnerId: new(AccountID), Tags: r.ec2Tags()}
	table.Associations = each(r.existing(r.Subnets), func(subnet string) types.RouteTableAssociation {
		return types.RouteTableAssociation{RouteTableAssociationId: r.ref(subnet).derivedID("rtbassoc"), RouteTableId: new(r.ID), SubnetId: &subnet, Main: new(false)}
	})
	if r.Default {
		table.Associations = append(table.Associations, types.RouteTableAssociation{RouteTableAssociationId: r.derivedID("rtbassoc"), RouteTableId: new(r.ID), Main: new(true)})
	}
	table.Routes = []types.Route{{DestinationCidrBlock: new(r.ref(r.VPC).CIDR), GatewayId: new("local"), State: types.RouteStateActive}}
	for i, id := range r.Targets {
		if target := r.ref(id); target.exists() || target.Kind != Endpoint { // An endpoint takes its routes along.
			table.Routes = append(table.Routes, target.asRoute(i))
		}
	}
	return table
}

// asRoute is a table's nth route, which leads to this resource. The first is the default route.
func (r *record) asRoute(nth int) types.Route {
	route := types.Route{DestinationCidrBlock: new("0.0.0.0/0"), State: types.RouteStateActive}
	if nth > 0 {
		route.DestinationCidrBlock = new(fmt.Sprintf("172.16.%d.0/24", nth))
	}
	if r.gone {
		route.State = types.RouteStateBlackhole
	}
	switch r.Kind {
	case NATGateway:
		route.NatGatewayId = new(r.ID)
	case EgressOnlyGateway:
		route.EgressOnlyInternetGatewayId = new(r.ID)
	case Peering:
		route.VpcPeeringConnectionId = new(r.ID)
	case TransitAttachment:
		route.TransitGatewayId = r.derivedID("tgw")
	case Interface:
		route.NetworkInterfaceId, route.InstanceId = new(r.ID), optional(r.AttachedTo)
	default:
		route.GatewayId = new(r.ID)
	}
	return route
}

func (r *record) asNetworkACL() types.NetworkAcl {
	subnets := r.existing(r.Subnets)
	if r.Default {
		subnets = ids(slices.DeleteFunc(r.ref(r.VPC).usedBy(Subnet), func(subnet *record) bool { return subnet.hasUser(NetworkACL) }))
	}
	return types.NetworkAcl{
		NetworkAclId: new(r.ID), VpcId: new(r.VPC), IsDefault: new(r.Default), OwnerId: new(AccountID), Tags: r.ec2Tags(),
		Associations: each(subnets, func(subnet string) types.NetworkAclAssociation {
			return types.NetworkAclAssociation{NetworkAclAssociationId: r.ref(subnet).derivedID("aclassoc"), NetworkAclId: new(r.ID), SubnetId: &subnet}
		}),
	}
}

func (r *record) asSubnet() types.Subnet {
	return types.Subnet{
		SubnetId: new(r.ID), VpcId: new(r.VPC), State: types.SubnetState(r.State), CidrBlock: new(r.CIDR), AvailabilityZone: new(r.Zone),
		DefaultForAz: new(r.Default), OwnerId: new(AccountID), Tags: r.ec2Tags(),
	}
}

func (r *record) asVPC() types.Vpc {
	return types.Vpc{
		VpcId: new(r.ID), State: types.VpcState(r.State), CidrBlock: new(r.CIDR), IsDefault: new(r.Default),
		DhcpOptionsId: new(cmp.Or(r.DHCPOptions, "default")), OwnerId: new(AccountID), Tags: r.ec2Tags(),
	}
}

func (r *record) asDHCPOptions() types.DhcpOptions {
	return types.DhcpOptions{DhcpOptionsId: new(r.ID), OwnerId: new(AccountID), Tags: r.ec2Tags()}
}

func (r *record) asPeering() types.VpcPeeringConnection {
	side := func(vpc string) *types.VpcPeeringConnectionVpcInfo {
		return &types.VpcPeeringConnectionVpcInfo{VpcId: &vpc, OwnerId: new(AccountID), Region: new(r.Region)}
	}
	return types.VpcPeeringConnection{
		VpcPeeringConnectionId: new(r.ID), RequesterVpcInfo: side(r.VPC), AccepterVpcInfo: side(r.Peer), Tags: r.ec2Tags(),
		Status: &types.VpcPeeringConnectionStateReason{Code: types.VpcPeeringConnectionStateReasonCode(r.State)},
	}
}

func (r *record) asTransitAttachment() types.TransitGatewayVpcAttachment {
	return types.TransitGatewayVpcAttachment{
		TransitGatewayAttachmentId: new(r.ID), TransitGatewayId: r.derivedID("tgw"), State: types.TransitGatewayAttachmentState(r.State),
		VpcId: new(r.VPC), VpcOwnerId: new(AccountID), SubnetIds: slices.Clone(r.Subnets), CreationTime: new(r.Created), Tags: r.ec2Tags(),
	}
}
