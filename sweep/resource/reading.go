package resource

// Depth is how much of a region to read.
type Depth uint8

// The depths.
const (
	// Whole is every kind.
	Whole Depth = iota
	// Witness is what could keep a global resource.
	Witness
	// Pulse is what could have brought a dead cluster to life.
	Pulse
)

// Reading says what to list.
type Reading struct {
	Region string
	Depth  Depth
	// Kinds, if not nil, are the only ones to list. A teardown polls a few.
	Kinds []string
	// SkipKinds are not listed either, unless something else depends on knowing of them.
	SkipKinds []string
	// DeleteData names the data that is worth a costly search.
	DeleteData []string
	// IgnoreRegions are not to be called, even for a global resource that is kept there.
	IgnoreRegions []string
}

// Suspects are the resources that may be deleted, so that only their details, and those of what
// could be using them, need be read.
type Suspects struct {
	Nodes []*Node
	// Clusters are the names being swept, which may own something whose tags have not been read yet.
	Clusters []string
	holders  map[ID]bool
	ids      map[ID]bool
	near     map[ID]bool
	classes  Class
}

// Suspect gathers the nodes into a set.
func Suspect(nodes []*Node) *Suspects {
	s := &Suspects{Nodes: nodes, ids: map[ID]bool{}, near: map[ID]bool{}, holders: map[ID]bool{}}
	for _, n := range nodes {
		s.ids[n.ID] = true
		if !n.Follows() {
			s.classes |= n.Kind.Class
		}
		for _, e := range n.Out {
			s.near[e.ID] = true
		}
		for _, e := range n.In {
			s.holders[e.ID] = true
		}
	}
	return s
}

// Has reports whether the resource with that ID is a suspect.
func (s *Suspects) Has(id ID) bool { return s.ids[id] }

// Use reports whether a suspect depends on the resource with that ID.
func (s *Suspects) Use(id ID) bool { return s.near[id] }

// HeldBy reports whether the resource with that ID depends on a suspect.
func (s *Suspects) HeldBy(id ID) bool { return s.holders[id] }

// Include reports whether any suspect is of one of the classes.
func (s *Suspects) Include(classes Class) bool { return s.classes&classes != 0 }
