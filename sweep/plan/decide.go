package plan

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// decision is the working state of one call of Decide.
type decision struct {
	*Plan
	inv      *resource.Inventory
	now      time.Time
	topology *resource.Topology
	census   *cluster.Census
	admits   func(name string) bool
	clusters map[cluster.Key]*Cluster
	fates    []fate
	// taken are the nodes that would go if nothing kept them.
	taken []*resource.Node
	// contents are the taken nodes of each VPC.
	contents map[*resource.Node][]*resource.Node
	// belongings are the taken nodes of each name.
	belongings map[string][]*resource.Node
	// leftovers are the names with something in a swept region that is worth sweeping.
	leftovers map[string]bool
}

// fate is what is decided of one node. It only ever moves from taken to kept, so the keeping rules reach
// a fixpoint in whatever order they run.
type fate struct {
	subject *Subject // nil unless taken
	kept    *Kept
	cause   *resource.Node // what keeps it, unless it has a reason of its own
	owned   bool           // a VPC that a swept cluster owns
	spread  bool           // what it needs has been kept
	settled bool           // a VPC whose tenants have been given their due
}

// Decide works out the plan for an inventory.
func Decide(inv *resource.Inventory, policy Policy, now time.Time) *Plan {
	topology := resource.Connect(inv.Resources)
	d := &decision{
		Plan: &Plan{Account: inv.Account, Regions: inv.Regions, Policy: policy, Gaps: inv.Gaps},
		inv:  inv, now: now, topology: topology,
		census:     cluster.Take(inv, topology),
		admits:     policy.Admits(),
		clusters:   map[cluster.Key]*Cluster{},
		fates:      make([]fate, len(topology.Nodes)),
		contents:   map[*resource.Node][]*resource.Node{},
		belongings: map[string][]*resource.Node{},
		leftovers:  map[string]bool{},
	}
	d.takeClaimed()
	d.adopt()
	d.object()
	d.spreadKeeping()
	d.markInUse()
	d.serveGrace()
	d.holdToLimit()
	d.takeRules()
	d.dropIdleWaits()
	d.unshare()
	d.collect()
	d.order()
	return d.Plan
}

func (d *decision) fate(n *resource.Node) *fate { return &d.fates[n.Number] }

func (d *decision) isTaken(n *resource.Node) bool { return n != nil && d.fate(n).subject != nil }

func (d *decision) goes(n *resource.Node) bool { return d.isTaken(n) && d.fate(n).kept == nil }

func (d *decision) take(n *resource.Node, s Subject) {
	if d.isTaken(n) {
		return
	}
	s.Resource = n.Resource
	d.fate(n).subject = &s
	d.taken = append(d.taken, n)
	for _, name := range s.Clusters {
		d.belongings[name] = append(d.belongings[name], n)
	}
	if n.Network != nil {
		d.contents[n.Network] = append(d.contents[n.Network], n)
	}
}

// keep keeps a taken node for a reason of its own.
func (d *decision) keep(n *resource.Node, reason Reason, detail string) {
	if f := d.fate(n); d.goes(n) {
		f.kept = &Kept{Subject: *f.subject, Reason: reason, Detail: detail, Blocks: reason.blocks()}
	}
}

// cluster returns what the sweep does about a name in a region, or nil if it was not asked about it.
func (d *decision) cluster(region, name string) *Cluster {
	key := cluster.Key{Region: region, Name: name}
	if c, ok := d.clusters[key]; ok {
		return c
	}
	var c *Cluster
	if p := d.Policy; slices.Contains(p.Clusters, name) || p.Orphans && len(p.Clusters) == 0 {
		c = &Cluster{Key: key, Verdict: d.census.Verdict(key), Standing: Alive}
		switch {
		case !d.admits(name):
			c.Standing = Excluded
		case p.CountsDead(d.census, key, d.Regions):
			c.Standing = Swept
		case c.Verdict.Status() == cluster.Unknown:
			c.Standing = Unjudged
		}
	}
	d.clusters[key] = c
	return c
}

// CountsDead reports whether the policy may sweep the cluster, given the regions that it sweeps.
func (p Policy) CountsDead(census *cluster.Census, key cluster.Key, regions []string) bool {
	var blind []string
	if p.AllowLive && !p.Orphans {
		blind = regions
	}
	sign := census.VerdictExcept(key, blind).Sign
	return sign == cluster.NoSign || sign == cluster.ControlPlaneDeleting && !p.Orphans
}

// sweeps reports whether the name is being swept where the node is. A global node is in every region.
func (d *decision) sweeps(n *resource.Node, name string) bool {
	regions := []string{n.Region}
	if n.Kind.Global {
		regions = d.Regions
	}
	return d.inv.Sweeps(n.Region) && slices.ContainsFunc(regions, func(region string) bool {
		c := d.cluster(region, name)
		return c != nil && (c.Standing == Swept || c.Standing == Waiting || c.Standing == Capped)
	})
}

// collect turns the fates into the plan's lists.
func (d *decision) collect() {
	d.noteLeftBehind()
	slices.SortFunc(d.taken, func(a, b *resource.Node) int {
		if a.Kind == b.Kind && a.Region == b.Region { // Most comparisons, and cmp.Or would make all four.
			return strings.Compare(string(a.ID), string(b.ID))
		}
		return cmp.Or(cmp.Compare(a.Region, b.Region), cmp.Compare(a.Kind.Class, b.Kind.Class),
			cmp.Compare(a.Kind.Name, b.Kind.Name), cmp.Compare(a.ID, b.ID))
	})
	mentioned := map[cluster.Key]bool{}
	for _, n := range d.taken {
		f := d.fate(n)
		if f.subject == nil {
			continue
		}
		for _, name := range f.subject.Clusters {
			mentioned[cluster.Key{Region: n.Region, Name: name}] = true
		}
		switch {
		case f.kept == nil:
			d.Deletions = append(d.Deletions, &Deletion{Subject: *f.subject})
		case f.subject.Basis == Leaving, f.cause != nil && f.subject.Basis == PartOf:
			// It is not the cluster's, or the entry of its parent says it all.
		default:
			d.trace(n)
			d.Kept = append(d.Kept, f.kept)
		}
	}
	for _, key := range d.census.Keys {
		if !d.inv.Sweeps(key.Region) {
			continue
		}
		d.Names = append(d.Names, key.Name)
		if key.Region != resource.Global && d.census.Verdict(key).Sign != cluster.NoSign {
			mentioned[key] = true
		}
	}
	slices.Sort(d.Names)
	d.Names = slices.Compact(d.Names)
	for key := range mentioned {
		if c := d.cluster(key.Region, key.Name); c != nil {
			d.Clusters = append(d.Clusters, c)
		}
	}
	slices.SortFunc(d.Clusters, func(a, b *Cluster) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Region, b.Region))
	})
	for _, name := range d.Policy.Clusters {
		if !d.admits(name) && !slices.ContainsFunc(d.Clusters, func(c *Cluster) bool { return c.Name == name }) {
			d.Clusters = append(d.Clusters, d.cluster(d.Regions[0], name))
		}
		if !slices.ContainsFunc(d.Clusters, func(c *Cluster) bool { return c.Name == name }) {
			d.Unmatched = append(d.Unmatched, name)
		}
	}
}
