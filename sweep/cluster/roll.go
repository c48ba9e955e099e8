package cluster

import (
	"cmp"
	"slices"
	"time"

	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Roll is every cluster that any tag names, and what looks like a cluster's but cannot be swept as one.
type Roll struct {
	Account  string
	Regions  []string
	Clusters []*Entry
	// Nameless look like Kubernetes' work, name no cluster, and are not in use.
	Nameless []*resource.Resource
	// Backups are our own snapshots.
	Backups []*resource.Resource
	Gaps    []resource.Gap
}

// Entry is one cluster. A name's global resources are in the entry of its liveliest region, or, if it has
// none, in an entry for the region resource.Global.
type Entry struct {
	Key
	Installer string // empty if no tag tells
	Verdict   Verdict
	// Resources are what its tags own, less the parts that come and go with one of those.
	Resources []*resource.Resource
	// Leftovers are those of them that a sweep is for: all, for a dead cluster, that nobody chose to keep.
	Leftovers []*resource.Resource
	// Earlier are those of a live cluster's that are older than it is and idle: probably what an earlier
	// cluster of the same name left.
	Earlier []*resource.Resource
	Since   time.Time // when the oldest was made; zero if AWS does not say
}

// Call sorts an inventory by cluster.
func Call(inv *resource.Inventory, rules policy.Rules) *Roll {
	topology := resource.Connect(inv.Resources)
	census := Take(inv, topology)
	roll := &Roll{Account: inv.Account, Regions: inv.Regions, Gaps: inv.Gaps}
	entries := roll.enter(census)
	owned, born := map[*Entry][]*resource.Node{}, map[*Entry]time.Time{}
	for _, n := range topology.Nodes {
		claims := census.Claims(n)
		switch {
		case n.Is(resource.Backup):
			roll.Backups = append(roll.Backups, n.Resource)
		case !slices.ContainsFunc(claims, Claim.Binding) && LooksLikeKubernetes(n.Resource) && idle(n):
			roll.Nameless = append(roll.Nameless, n.Resource)
		}
		for _, claim := range claims {
			e := entries[Key{n.Region, claim.Cluster}]
			e.Installer = better(e.Installer, installerOf(n, claim))
			if claim.Stance != Owns || n.Follows() && n.Whole().Is(resource.VPC) || n.State == resource.Going {
				continue
			}
			owned[e] = append(owned[e], n)
			// What lasts as long as the cluster tells its age.
			if n.Is(resource.ControlPlane|resource.ScalingGroup) || n.Tags.HasPrefix("k8s.io/etcd/") {
				born[e] = earlier(born[e], n.Created)
			}
		}
	}
	admits := rules.Admits()
	for _, e := range roll.Clusters {
		for _, n := range owned[e] {
			e.Resources, e.Since = append(e.Resources, n.Resource), earlier(e.Since, n.Created)
			_, protected := rules.Protecting(n.Tags)
			switch {
			case protected:
			case e.Verdict.Status() == Dead && admits(e.Name):
				e.Leftovers = append(e.Leftovers, n.Resource)
			case !n.Created.IsZero() && n.Created.Before(born[e].Add(-time.Hour)) && n.Is(resource.Volume|resource.Balancer|resource.Interface) && idle(n):
				e.Earlier = append(e.Earlier, n.Resource)
			}
		}
	}
	return roll
}

func (roll *Roll) enter(census *Census) map[Key]*Entry {
	entries, liveliest := map[Key]*Entry{}, map[string]*Entry{}
	keys := slices.Clone(census.Keys)
	slices.SortFunc(keys, func(a, b Key) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Region, b.Region)) })
	for _, global := range []bool{false, true} {
		for _, key := range keys {
			if (key.Region == resource.Global) != global {
				continue
			}
			e := liveliest[key.Name]
			if !global || e == nil {
				e = &Entry{Key: key, Verdict: census.Verdict(key)}
				roll.Clusters = append(roll.Clusters, e)
			}
			entries[key] = e
			if best := liveliest[key.Name]; best == nil || e.Verdict.Sign > best.Verdict.Sign {
				liveliest[key.Name] = e
			}
		}
	}
	return entries
}

// idle reports whether nothing depends on the node, and it is no part of anything.
func idle(n *resource.Node) bool {
	return len(n.In) == 0 && n.Owner == nil && n.Stranger == "" && !n.Is(resource.Machine) && n.State != resource.Going
}

func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func installerOf(n *resource.Node, claim Claim) string {
	switch {
	case n.Is(resource.ControlPlane) && claim.Installer == "", n.Tags.Get(EKSKey) == claim.Cluster, n.Tags.Get(NodeGroupCluster) == claim.Cluster:
		return cmp.Or(claim.Installer, EKS)
	case claim.Installer == Kops && n.Is(resource.Volume|resource.Data) && !n.Tags.HasPrefix("k8s.io/etcd/"):
		return "" // The EBS CSI driver writes the same pair of keys on any cluster.
	}
	return claim.Installer
}

// better prefers the installer that says more: eksctl and Cluster API make EKS clusters, and OpenShift uses Cluster API.
func better(a, b string) string {
	order := []string{"", Kops, EKS, Eksctl, ClusterAPI, OpenShift, Gardener, HyperShift, ROSA}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}
