package resource

// Node is a resource with its links resolved.
type Node struct {
	*Resource
	Number   int   // its place in Topology.Nodes
	Owner    *Node // its parent, if that is in the inventory
	Children []*Node
	InStack  *Node
	Network  *Node  // its VPC
	Out, In  []Edge // what it depends on, and what depends on it
	// Stranger is a holder or a live target that is not in the inventory, if there is one.
	Stranger string
}

// Edge is one end of a dependency. Its relation is Holds, Uses or Needs.
type Edge struct {
	*Node
	Relation Relation
}

// Topology is an inventory's resources and how they depend on each other. It never changes them.
type Topology struct {
	Nodes []*Node
	byID  map[ID]*Node
}

// Connect resolves the links between resources, and adds those that no single resource shows.
func Connect(resources []*Resource) *Topology {
	t := &Topology{byID: make(map[ID]*Node, len(resources))}
	for _, r := range resources {
		if t.byID[r.ID] != nil { // Both ends list a peering, and pages can overlap.
			continue
		}
		n := &Node{Resource: r, Number: len(t.Nodes)}
		t.Nodes, t.byID[r.ID] = append(t.Nodes, n), n
		for _, alias := range r.Aliases {
			t.byID[alias] = n
		}
	}
	// Where AWS leaves a field out, an alias is empty, and so is every parent and link that is not set.
	delete(t.byID, "")
	for _, n := range t.Nodes {
		t.resolve(n)
	}
	t.connectNetworks()
	t.connectTargets()
	for _, n := range t.Nodes {
		if n.Is(ClusterPart) {
			adoptPodInterfaces(n)
		}
	}
	for _, n := range t.Nodes {
		if n.Owner != nil {
			n.Owner.Children = append(n.Owner.Children, n)
		}
	}
	return t
}

// Find returns the node with an ID or alias, or nil.
func (t *Topology) Find(id ID) *Node { return t.byID[id] }

// Match returns the nodes that a user may have meant by what they typed.
func (t *Topology) Match(typed string) []*Node {
	if n := t.byID[ID(typed)]; n != nil {
		return []*Node{n}
	}
	var found []*Node
	for _, n := range t.Nodes {
		if n.AnswersTo(typed) {
			found = append(found, n)
		}
	}
	return found
}

func depend(from, to *Node, relation Relation) {
	if from != nil && to != nil && from != to {
		from.Out, to.In = append(from.Out, Edge{to, relation}), append(to.In, Edge{from, relation})
	}
}

func (t *Topology) resolve(n *Node) {
	if parent := t.byID[n.Parent]; parent != nil {
		n.Owner = parent
	} else if n.Bond == Vanishes {
		n.Stranger = string(n.Parent)
	}
	n.Network = t.byID[n.VPC]
	if n.Is(VPC) {
		n.Network = n
	}
	for _, link := range n.Links {
		other := t.byID[link.To]
		switch link.Relation {
		case HeldBy, Outlasts:
			if other == nil && link.Relation == HeldBy {
				n.Stranger = string(link.To)
			}
			depend(other, n, Holds)
		case UsedBy:
			depend(other, n, Uses)
		case NeededBy:
			depend(other, n, Needs)
		default:
			depend(n, other, link.Relation)
		}
		if n.Network == nil && other != nil && other.Is(Subnet) {
			n.Network = t.byID[other.VPC]
		}
	}
	for _, id := range n.Members {
		switch member := t.byID[id]; {
		case member == nil:
		case n.Is(Stack):
			member.InStack = n
		case member.Parent == "":
			member.Owner = n
			depend(n, member, Uses)
		}
	}
}

// connectNetworks adds what a VPC implies: a subnet with no route table of its own uses the main one,
// and a public address pins the internet gateway.
func (t *Topology) connectNetworks() {
	mainTable, internet := map[*Node]*Node{}, map[*Node]*Node{}
	for _, n := range t.Nodes {
		switch {
		case n.Network == nil:
		case n.Is(Routing) && n.VPCWide:
			mainTable[n.Network] = n
		case n.Is(Gateway) && n.Public:
			internet[n.Network] = n
		}
	}
	for _, n := range t.Nodes {
		switch {
		case n.Is(Interface|NAT) && n.Public:
			depend(n, internet[n.Network], Holds)
		case n.Is(Subnet) && n.Stranger == "":
			if table := mainTable[n.Network]; table != nil && !routed(n, table.Kind) {
				depend(n, table, Needs)
			}
		}
	}
}

func routed(subnet *Node, tables *Kind) bool {
	for _, e := range subnet.Out {
		if e.Kind == tables {
			return true
		}
	}
	return false
}

// adoptPodInterfaces gives a Fargate profile the interfaces of its pods. They carry no tag and no known
// description, so they are told by their place: in the profile's subnets and the cluster's groups alone.
func adoptPodInterfaces(profile *Node) {
	if !profile.Managed || profile.Owner == nil {
		return
	}
	clusterUses := map[*Node]bool{}
	for _, e := range profile.Owner.Out {
		clusterUses[e.Node] = true
	}
	for _, subnet := range profile.Out {
		for _, e := range subnet.In {
			if !subnet.Is(Subnet) || !e.Is(Interface) || e.Bond != Lingers || e.Parent != "" || e.Owner != nil {
				continue
			}
			groups := e.Groups()
			ours := len(groups) > 0
			for _, group := range groups {
				ours = ours && clusterUses[group]
			}
			if ours {
				e.Owner = profile
			}
		}
	}
}

// Groups returns the security groups that n is in.
func (n *Node) Groups() []*Node {
	var groups []*Node
	for _, e := range n.Out {
		if e.Is(Group) && e.Relation == Holds {
			groups = append(groups, e.Node)
		}
	}
	return groups
}

// Follows reports whether AWS deletes n with its parent, so that it has no fate of its own.
func (n *Node) Follows() bool { return n.Owner != nil && (n.Bond == Vanishes || n.Bond == Lingers) }

// Abandoned reports whether n is the interface of a balancer, gateway, endpoint or cluster that is gone.
func (n *Node) Abandoned() bool { return n.Bond == Lingers && n.Parent != "" && n.Owner == nil }

// Whole returns what n is a part of, or n itself: the machine of an interface, the VPC of a default group.
func (n *Node) Whole() *Node {
	for n.Follows() {
		n = n.Owner
	}
	return n
}
