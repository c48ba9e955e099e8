// Package resource holds the records that discovery, planning, applying and reporting share.
package resource

import (
	"net/netip"
	"slices"
	"strings"
	"time"
)

// ID is unique within an account: AWS's own ID or ARN, or one made by Named.
type ID string

// Named makes the ID of a resource that AWS addresses by name. An empty name gives an empty ID.
func Named(kind, region, name string) ID {
	if name == "" {
		return ""
	}
	return ID(kind + "/" + region + "/" + name)
}

// Global stands in the place of a region for what belongs to the whole account.
const Global = "global"

// State is how far a resource is through its life.
type State uint8

// The states.
const (
	Active   State = iota
	Stopped        // a machine
	Detached       // a volume or an interface
	Going          // AWS is deleting it
	Gone
)

// Relation says how a resource depends on another. Whatever is kept keeps all that it depends on.
type Relation uint8

// The relations. The last four are the first three as seen from the other end.
const (
	Holds    Relation = iota // AWS refuses to delete the other until this one is gone
	Uses                     // the other may go once AWS has accepted this one's deletion
	Needs                    // sets no order
	HeldBy                   // if the holder is not in the inventory, this one is in unknown use
	Outlasts                 // HeldBy, for a holder that may well be gone
	UsedBy
	NeededBy
)

// Link is a relation to the resource with an ID or alias.
type Link struct {
	To       ID
	Relation Relation
}

// Bond says what becomes of a resource when its parent is deleted. A parent and its children are kept
// or taken together.
type Bond uint8

// The bonds.
const (
	Vanishes Bond = iota + 1 // AWS deletes it with the parent
	Lingers                  // AWS deletes it some time later, or leaves it detached
	Member                   // it is deleted by a call of its own
)

// Target is what a balancer forwards to, or a DNS record points at: an ID or alias, or else an address.
type Target struct {
	ID      ID
	Address netip.Addr
	// Live is set if something answers there, or might, even though the inventory does not hold it.
	Live bool
}

func (t Target) String() string {
	if t.ID != "" {
		return string(t.ID)
	}
	return t.Address.String()
}

// Lead is something to read when a resource is inspected.
type Lead struct{ ID, Version string }

// Usage is what a resource is billed by.
type Usage struct {
	Type  string // of the instance, volume or balancer
	Units float64
}

// WholeBucket is the type of a bucket's usage once every version in it has been counted.
const WholeBucket = "whole"

// Resource is one thing in AWS.
type Resource struct {
	ID      ID
	Aliases []ID // other IDs by which links may refer to it
	Kind    *Kind
	Region  string
	Name    string
	Note    string // what else tells a reader what it is: "an RDS database", a link's far end
	// Handle and Scope are what the kind's own calls need besides the ID: a URL, the zone of a record.
	Handle, Scope string
	// Identity tells a resource from a later one with the same ID. Only kinds addressed by name have it.
	Identity string
	Tags     Tags
	Created  time.Time
	LastUsed time.Time
	Seen     time.Time // when AWS listed it
	State    State
	Usage    Usage
	Volume   *VolumeSpec

	VPC     ID
	Parent  ID
	Bond    Bond
	Members []ID // of a scaling group or a stack, which list what their members do not
	// MemberKinds are those of a stack's members, which can be judged only if their kinds were listed.
	MemberKinds []*Kind
	// Namesakes are what it holds and AWS named after it alone: an issuer's provider, a node group's profile.
	Namesakes []ID
	Links     []Link
	// Leads are where its details lie: the template versions that it pins, the groups whose rules name it.
	Leads    []Lead
	Targets  []Target
	Prefixes []netip.Prefix // the addresses that it answers at
	Host     ID             // the machine that a CNI made this interface for
	NamedFor string         // the cluster from whose name AWS or an installer derived this one's

	Lock      string // the protection that AWS would enforce, if any
	Failure   string // why AWS gave up on deleting or making it, if it did
	Outsider  string // a user that the inventory cannot hold, if any
	Contents  string // the data that a stack holds, or that makes a bucket untouchable
	Default   bool   // the default VPC
	Public    bool   // has a public address, so the internet gateway cannot be detached
	VPCWide   bool   // serves everything in its VPC, with no route or link to show it
	Managed   bool   // a service or another account controls it
	Issuer    bool   // an identity provider, through which nothing signs in once its cluster has gone
	Inspected bool   // its costly details have been read
	Unread    bool   // its tags or details could not be read
}

// Is reports whether the resource is of one of the classes.
func (r *Resource) Is(classes Class) bool { return r.Kind.Class&classes != 0 }

// Link adds a relation to each ID that is not empty.
func (r *Resource) Link(relation Relation, ids ...ID) {
	for _, id := range ids {
		if link := (Link{id, relation}); id != "" && !slices.Contains(r.Links, link) {
			r.Links = append(r.Links, link)
		}
	}
}

// Short is what people call the resource: its ID if that is one of EC2's, or else its name.
func (r *Resource) Short() string {
	if r.Name != "" && strings.ContainsAny(string(r.ID), "/:") {
		return r.Name
	}
	return string(r.ID)
}

// AnswersTo reports whether a user who typed this meant the resource. A Name tag does not count.
func (r *Resource) AnswersTo(typed string) bool {
	return typed == string(r.ID) || typed == r.Short() || slices.Contains(r.Aliases, ID(typed))
}

// VolumeSpec is what it takes to make a volume again from its snapshot.
type VolumeSpec struct {
	Type       string
	GiB        int32
	IOPS       int32
	Throughput int32
	Zone       string
	Encrypted  bool
	KMSKey     string
	// Device is set if the volume holds data, yet AWS would delete it with the machine that it is attached to.
	Device string
}
