package resource

// Class is the part that a kind plays in the safety rules, which never name a kind. Classes are bits,
// so one value also serves as a set.
type Class uint32

// The classes.
const (
	Machine      Class = 1 << iota
	ScalingGroup       // keeps machines running; a sign of a parked cluster
	Launcher           // launches machines, but is no sign of a cluster: a Spot request or fleet
	ControlPlane
	ClusterPart // a node group, Fargate profile or add-on
	Template    // what machines are launched from
	Volume
	Interface
	Address
	Balancer
	TargetGroup
	Group // a security group
	Rule  // a security group rule that names another group
	VPC
	Subnet
	Routing // a route table, ACL or set of DHCP options
	Gateway // an internet or egress-only gateway
	NAT
	Endpoint
	Mount    // a file system's way into a subnet
	Uplink   // a peering, VPN or transit attachment
	Fixture  // hangs on another resource: a flow log, an endpoint service
	Identity // IAM
	Messaging
	Zone
	Record
	Stack
	Data
	Backup    // a snapshot that clustersweep took
	Unhandled // carries a cluster's tags, but is of no kind that clustersweep deletes
)

// Sets of classes.
const (
	Network = VPC | Subnet | Routing | Gateway | NAT | Endpoint | Mount | Uplink
	// Evidence is what a verdict is made from.
	Evidence = Machine | ScalingGroup | ControlPlane | Group
	// Spawner can make new resources while it is being deleted.
	Spawner    = ScalingGroup | Launcher | ControlPlane | Machine
	Everything = ^Class(0)
)

// Kind is a type of AWS resource, as far as planning needs to know it.
type Kind struct {
	Name     string // as typed in flags and files: "nat-gateway"
	Label    string // as read in prose: "NAT gateway"
	Class    Class
	Global   bool   // belongs to the account, not to a region
	Slow     bool   // its deletion goes on after the call, and must be waited for
	Taggable bool   // can carry our own tags
	OptIn    string // for data, the name that --delete-data takes; empty if it is never deleted
}

// MarshalText gives the kind's name.
func (k *Kind) MarshalText() ([]byte, error) { return []byte(k.Name), nil }
