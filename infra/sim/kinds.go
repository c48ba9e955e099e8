package sim

import "time"

// Kind is a type of resource.
type Kind string

// The kinds that the account can hold.
const (
	Instance            Kind = "instance"
	Volume              Kind = "volume"
	Snapshot            Kind = "snapshot"
	Interface           Kind = "network-interface"
	Address             Kind = "address"
	SecurityGroup       Kind = "security-group"
	Rule                Kind = "security-group-rule"
	NATGateway          Kind = "nat-gateway"
	InternetGateway     Kind = "internet-gateway"
	EgressOnlyGateway   Kind = "egress-only-internet-gateway"
	Endpoint            Kind = "vpc-endpoint"
	RouteTable          Kind = "route-table"
	NetworkACL          Kind = "network-acl"
	Subnet              Kind = "subnet"
	VPC                 Kind = "vpc"
	DHCPOptions         Kind = "dhcp-options"
	KeyPair             Kind = "key-pair"
	LaunchTemplate      Kind = "launch-template"
	Peering             Kind = "vpc-peering-connection"
	VPNGateway          Kind = "vpn-gateway"
	TransitAttachment   Kind = "transit-gateway-attachment"
	ClassicBalancer     Kind = "classic-balancer"
	Balancer            Kind = "balancer"
	TargetGroup         Kind = "target-group"
	ScalingGroup        Kind = "scaling-group"
	LaunchConfiguration Kind = "launch-configuration"
	EKSCluster          Kind = "eks-cluster"
	NodeGroup           Kind = "node-group"
	FargateProfile      Kind = "fargate-profile"
	Addon               Kind = "addon"
)

const (
	available = "available"
	inUse     = "in-use"
	deleting  = "deleting"
	deleted   = "deleted"
	running   = "running"
	completed = "completed"

	eksActive   = "ACTIVE"
	eksDeleting = "DELETING"
	eksNotFound = "ResourceNotFoundException"
)

// Delays other than those of the deletions themselves. Like those, they are typical of published logs.
const (
	balancerInterfaceLingers = 60 * time.Second
	interfaceLingers         = 5 * time.Second
	lastUserRemembered       = 10 * time.Second
	snapshotTakes            = 60 * time.Second
	snapshotInterval         = 15 * time.Second
	volumeCreationTakes      = 5 * time.Second
	volumeDetachTakes        = 10 * time.Second
	vpnDetachTakes           = 20 * time.Second
	replacementTakes         = 45 * time.Second
	staleFor                 = 10 * time.Second
	listedAfterDeletion      = time.Hour
)

// traits are the ways in which AWS treats one kind.
type traits struct {
	prefix      string // of an EC2 ID
	idFilter    string // EC2's filter for that ID, where it is not the kind's name with "-id"
	maxPage     int32  // 1000 unless given
	notFound    string // error code
	defaultType string

	ready, leaving string        // states
	ended          string        // the state in which it stays listed; if none, it just disappears
	takes          time.Duration // to delete
}

var kinds = map[Kind]traits{
	Instance:          {prefix: "i", notFound: "InvalidInstanceID.NotFound", defaultType: "m5.large", ready: running, leaving: "shutting-down", ended: "terminated", takes: 30 * time.Second},
	Volume:            {prefix: "vol", notFound: "InvalidVolume.NotFound", defaultType: "gp3", ready: available, leaving: deleting, takes: 3 * time.Second},
	Snapshot:          {prefix: "snap", notFound: "InvalidSnapshot.NotFound", ready: completed},
	Interface:         {prefix: "eni", notFound: "InvalidNetworkInterfaceID.NotFound", defaultType: "interface", ready: available},
	Address:           {prefix: "eipalloc", idFilter: "allocation-id", notFound: "InvalidAllocationID.NotFound"},
	SecurityGroup:     {prefix: "sg", idFilter: "group-id", notFound: "InvalidGroup.NotFound"},
	Rule:              {prefix: "sgr", notFound: "InvalidSecurityGroupRuleId.NotFound"},
	NATGateway:        {prefix: "nat", notFound: "NatGatewayNotFound", ready: available, leaving: deleting, ended: deleted, takes: 50 * time.Second},
	InternetGateway:   {prefix: "igw", notFound: "InvalidInternetGatewayID.NotFound"},
	EgressOnlyGateway: {prefix: "eigw", maxPage: 255, notFound: "InvalidGatewayID.NotFound"},
	Endpoint:          {prefix: "vpce", notFound: "InvalidVpcEndpointId.NotFound", defaultType: "Interface", ready: available, leaving: deleting, takes: 60 * time.Second},
	RouteTable:        {prefix: "rtb", maxPage: 100, notFound: "InvalidRouteTableID.NotFound"},
	NetworkACL:        {prefix: "acl", notFound: "InvalidNetworkAclID.NotFound"},
	Subnet:            {prefix: "subnet", notFound: "InvalidSubnetID.NotFound", ready: available},
	VPC:               {prefix: "vpc", notFound: "InvalidVpcID.NotFound", ready: available},
	DHCPOptions:       {prefix: "dopt", notFound: "InvalidDhcpOptionID.NotFound"},
	KeyPair:           {prefix: "key", notFound: "InvalidKeyPair.NotFound"},
	LaunchTemplate:    {prefix: "lt", maxPage: 200, notFound: "InvalidLaunchTemplateId.NotFound"},
	Peering:           {prefix: "pcx", notFound: "InvalidVpcPeeringConnectionID.NotFound", ready: "active", leaving: deleting, ended: deleted, takes: 2 * time.Second},
	VPNGateway:        {prefix: "vgw", notFound: "InvalidVpnGatewayID.NotFound", ready: available, leaving: deleting, ended: deleted, takes: 5 * time.Second},
	TransitAttachment: {prefix: "tgw-attach", notFound: "InvalidTransitGatewayAttachmentID.NotFound", ready: available, leaving: deleting, ended: deleted, takes: 75 * time.Second},

	ClassicBalancer: {maxPage: 400, notFound: "LoadBalancerNotFound"},
	Balancer:        {maxPage: 400, notFound: "LoadBalancerNotFound", defaultType: "application", ready: "active"},
	TargetGroup:     {maxPage: 400, notFound: "TargetGroupNotFound", defaultType: "instance"},

	ScalingGroup:        {maxPage: 100, notFound: "ValidationError", leaving: "Delete in progress", takes: 40 * time.Second},
	LaunchConfiguration: {maxPage: 100, notFound: "ValidationError"},

	EKSCluster:     {maxPage: 100, notFound: eksNotFound, ready: eksActive, leaving: eksDeleting, takes: 3 * time.Minute},
	NodeGroup:      {maxPage: 100, notFound: eksNotFound, ready: eksActive, leaving: eksDeleting, takes: 4 * time.Minute},
	FargateProfile: {maxPage: 100, notFound: eksNotFound, ready: eksActive, leaving: eksDeleting, takes: 95 * time.Second},
	Addon:          {maxPage: 100, notFound: eksNotFound, ready: eksActive, leaving: eksDeleting, takes: 9 * time.Second},
}
