// Package accounts draws random simulated accounts for property tests, and knows what a sweep of each may do.
// That knowledge comes from what was built and from the safety rules. It shares no code with the planner.
package accounts

import (
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/clustersweep/clustersweep/infra/sim"
)

const (
	// Region holds the clusters, and is the one to sweep.
	Region = "us-east-1"
	// OtherRegion may hold a namesake of one of them, which a sweep of Region must leave alone.
	OtherRegion = "eu-west-1"

	keepTag = "clustersweep/keep"
)

// Life is the truth about a cluster.
type Life string

// The verdicts that a cluster can deserve.
const (
	Live   Life = "live"
	Parked Life = "parked"
	Dead   Life = "dead"
)

// Cluster is a cluster that was drawn.
type Cluster struct {
	*sim.Cluster
	Installer Installer
	Life      Life
}

// World is a drawn account, and the truth about it.
type World struct {
	Account  *sim.Account
	Clusters []*Cluster

	region *sim.Region
	facts  map[string]fact
}

// fact is what the generator meant a resource to be. What has none is a stranger's.
type fact struct {
	role     role
	clusters []*Cluster // whose it is, its maker first
}

type role int

const (
	stranger      role = iota // no sweep may take it
	claimed                   // the clusters' tags prove it theirs
	plumbing                  // unclaimed and inert
	idle                      // plumbing that an idle function might use, so a tenant to --orphans
	leakedCNI                 // a CNI interface whose instance is gone, in the cluster's groups
	leakedService             // the detached interface of a balancer that is gone
	occupant                  // a stranger's interface, which is a tenant
)

// builder draws one world.
type builder struct {
	*World
	t            *rapid.T
	userNetworks []sim.Network
	leaving      []string // deleted once all else is built
}

// Draw builds a random account. Under testing/synctest, call it inside the bubble. It draws the options' seed.
func Draw(t *rapid.T, options sim.Options) *World {
	options.Seed = rapid.Uint64().Draw(t, "seed")
	account := sim.New(options)
	b := &builder{t: t, World: &World{Account: account, region: account.Region(Region), facts: map[string]fact{}}}

	names := rapid.SampledFrom([]string{"ci-1", "ci-10", "ci", "CI-1", "ci-1-b", "prod", "prod-2"})
	for _, name := range rapid.SliceOfNDistinct(names, 1, 4, rapid.ID).Draw(t, "names") {
		b.Clusters = append(b.Clusters, b.cluster(name))
	}
	for _, c := range b.Clusters {
		for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom(extraNames), 0, 4, rapid.ID).Draw(t, "extras of "+c.Name) {
			extras[name](b, c)
		}
	}
	if b.oneIn(4, "namesake") {
		other, name := account.Region(OtherRegion), b.Clusters[0].Name
		other.Kops(name, other.Network(sim.KopsTags(name)), pick(b, "its stage", sim.Remains, sim.Running))
	}
	for _, id := range b.leaving {
		if err := account.Delete(id); err != nil {
			t.Fatal(err)
		}
	}
	return b.World
}

// Revive makes a dead cluster come alive, whatever is left of it: EKS knows its name again, or a machine of its own runs.
// Call Expect again to learn what a sweep may do from then on.
func (w *World) Revive(c *Cluster) {
	subnet := c.Network.Private[0]
	if !w.Account.Exists(subnet) {
		subnet = w.region.Subnet(w.region.VPC(nil), nil)
	}
	sign := sim.Resource{Kind: sim.Instance, Subnets: []string{subnet}, Tags: c.Tags, Created: time.Now()}
	if c.Installer.onEKS() {
		sign.Kind, sign.Name, sign.Tags = sim.EKSCluster, c.Name, nil
	}
	w.region.Add(sign)
	c.Life = Live
}

func pick[T any](b *builder, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(b.t, label)
}

// oneIn shrinks towards false.
func (b *builder) oneIn(n int, label string) bool {
	choices := make([]bool, n)
	choices[n-1] = true
	return pick(b, label, choices...)
}

// note records what a resource is meant to be, and returns its ID.
func (b *builder) note(id string, meant role, clusters ...*Cluster) string {
	b.facts[id] = fact{meant, clusters}
	return id
}

// claim records that all that build adds is tagged as the cluster's own.
func (b *builder) claim(c *Cluster, build func()) {
	earlier := len(b.Account.Resources())
	build()
	for _, r := range b.Account.Resources()[earlier:] {
		if wholeOf(r) == "" && r.Kind != sim.Rule {
			b.note(r.ID, claimed, c)
		}
	}
}

// wholeOf returns the resource that AWS deletes this one with, if it is no more than a part of that.
func wholeOf(r sim.Resource) string {
	switch {
	case r.Default && r.Kind != sim.VPC, r.Kind == sim.Interface && r.Owner != "":
		return r.Owner
	case r.DeleteOnTermination && r.Device == 0:
		return r.AttachedTo
	}
	return ""
}

// Claimed returns the IDs of all that was built with the cluster's owning tags, whether or not it still exists.
func (w *World) Claimed(c *Cluster) []string {
	var ids []string
	for id, f := range w.facts {
		if f.role == claimed && slices.Contains(f.clusters, c) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}
