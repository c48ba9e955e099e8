package sim

import (
	"maps"
	"slices"
	"time"
)

// Tags are a resource's tags.
type Tags map[string]string

// With returns a copy of the tags with more laid over them.
func (t Tags) With(more Tags) Tags {
	all := make(Tags, len(t)+len(more))
	maps.Copy(all, t)
	maps.Copy(all, more)
	return all
}

// Resource describes a resource of any kind, which uses the fields that make sense for it. Every reference to
// another resource is that resource's ID. Region.Add fills in what is left empty.
type Resource struct {
	Kind        Kind
	ID          string // EC2's ID; an ARN in the other services
	Name        string // of a group, key pair, template or balancer, or anything of EKS; an endpoint's service
	Region      string
	Tags        Tags
	State       string // in the service's own words
	Created     time.Time
	Description string
	Type        string // of an instance, volume, interface, balancer, target group or endpoint
	Size        int32  // a volume's GiB; a scaling group's desired capacity

	VPC     string   // for a gateway, where it is attached
	Subnets []string // for a route table or ACL, its associations
	Zone    string
	Groups  []string // security groups

	// Owner is what this is part of: a rule's group, a member's scaling group, a service's interface's balancer,
	// gateway, endpoint or cluster, a node group's cluster, a managed scaling group's node group.
	Owner string
	// AttachedTo is the instance of a volume or interface, or the interface of an address.
	AttachedTo          string
	Device              int32 // 0 is the root volume or the primary interface
	DeleteOnTermination bool

	Targets      []string // of a route table's routes; a balancer's or target group's instances and interfaces
	TargetGroups []string // of a balancer or scaling group
	Addresses    []string // of a NAT gateway or network balancer
	Peer         string   // the group that a rule names; the accepting VPC of a peering
	Source       string   // a snapshot's volume; a volume's snapshot
	Template     string   // a scaling group's launch template or configuration
	Version      string   // of that template
	OldGroups    []string // if set, a template has two versions, and these are the groups of the first
	KeyPair      string
	DHCPOptions  string

	CIDR      string // of a network; the range that a rule admits
	Port      int32
	Egress    bool
	IP        string
	Requester string // the service that manages an interface
	KMSKey    string

	Endpoint    string // an EKS cluster's API server
	Certificate string // its authority, as PEM in base64

	Encrypted     bool
	Default       bool // the default VPC; a VPC's default group, ACL or main route table
	Public        bool // has a public address, or faces the internet
	Protected     bool // against termination or deletion
	StopProtected bool
	Managed       bool // by a service, so that EC2 hides it unless asked
	Unhealthy     bool // a target group whose targets fail their checks
	Suspended     bool // a scaling group that launches nothing
	Leaks         bool // a service's interface that is left detached when its owner goes
}

func (r *Resource) clone() Resource {
	c := *r
	c.Tags = r.Tags.With(nil)
	for _, list := range []*[]string{&c.Subnets, &c.Groups, &c.Targets, &c.TargetGroups, &c.Addresses, &c.OldGroups} {
		*list = slices.Clone(*list)
	}
	return c
}

// references lists the IDs that the resource names, and some empty strings.
func (r *Resource) references() []string {
	return slices.Concat(r.Subnets, r.Groups, r.Targets, r.TargetGroups, r.Addresses,
		[]string{r.VPC, r.Owner, r.AttachedTo, r.Peer, r.Source, r.Template, r.KeyPair, r.DHCPOptions})
}

// record is a resource with what the account knows of it beyond what AWS shows.
type record struct {
	Resource
	region   *Region
	serial   int
	users    []*record // all that ever named it
	going    bool      // its deletion has begun
	gone     bool
	goneAt   time.Time
	held     bool   // its last user has only just gone, and AWS has yet to notice
	complete bool   // a snapshot of a volume that has not been attached since
	backup   string // the snapshot that held all of a volume's data when its deletion began
}

func (r *record) exists() bool { return r != nil && !r.gone }

// usedBy lists the existing resources of a kind that name this one.
func (r *record) usedBy(kind Kind) []*record {
	var found []*record
	for _, user := range r.users {
		if user.Kind == kind && user.exists() && slices.Contains(user.references(), r.ID) {
			found = append(found, user)
		}
	}
	return found
}

// parts lists the existing resources of a kind that this one owns.
func (r *record) parts(kind Kind) []*record {
	return slices.DeleteFunc(r.usedBy(kind), func(user *record) bool { return user.Owner != r.ID })
}

// ref follows a reference, even to what is deleted. One that leads nowhere gives a blank, deleted record.
func (r *record) ref(id string) *record {
	if found := r.region.account.byID[id]; found != nil {
		return found
	}
	return &record{region: r.region, gone: true}
}

// existing picks those of the IDs that still exist.
func (r *record) existing(ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return r.ref(id).gone })
}

func first(ids []string) string {
	if len(ids) == 0 {
		return ""
	}
	return ids[0]
}

func each[From, To any](from []From, convert func(From) To) []To {
	var to []To
	for _, item := range from {
		to = append(to, convert(item))
	}
	return to
}

// optional gives nil for an empty string, as AWS leaves out what is not set.
func optional(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
