// Package cluster turns tags into claims, and claims into verdicts.
package cluster

import (
	"slices"
	"strings"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Stance is what a tag says of a resource and a cluster. Where a resource's tags disagree about one
// cluster, the greater stance wins.
type Stance uint8

// The stances.
const (
	Selects Stance = iota + 1 // names the cluster, and proves nothing
	Joins                     // a machine is in the cluster, whoever launched it
	Owns
	Odd // an ownership key with a value that is neither "owned" nor "shared"
	Shares
)

// Claim is what a resource's tags say, taken together, about one cluster.
type Claim struct {
	Cluster string
	Stance  Stance
	Tag     resource.Tag // the one that decided; empty for a control plane, which is the cluster itself
	// Installer is set if the tags are an installer's own, as opposed to what people write by hand.
	Installer string
	// Hosted is set if that installer runs the control plane where AWS cannot see it.
	Hosted bool
}

// Binding reports whether the claim has a say in the resource's fate.
func (c Claim) Binding() bool { return c.Stance >= Owns }

// Claims returns one claim for each cluster that the resource's tags name.
func Claims(r *resource.Resource) []Claim {
	var claims []Claim
	if r.Is(resource.ControlPlane) {
		claims = append(claims, Claim{Cluster: r.Name, Stance: Owns})
	}
	for _, tag := range r.Tags {
		claim, ok := read(tag, r)
		if !ok {
			continue
		}
		i := slices.IndexFunc(claims, func(c Claim) bool { return c.Cluster == claim.Cluster })
		if i < 0 {
			claims = append(claims, claim)
			continue
		}
		if claim.Installer != "" {
			claims[i].Installer = claim.Installer
		}
		if claim.Stance > claims[i].Stance || claim.Stance == claims[i].Stance && claims[i].Tag.Key == LegacyKey {
			claims[i].Stance, claims[i].Tag = claim.Stance, claim.Tag
		}
	}
	for i := range claims {
		sign(&claims[i], r)
	}
	return claims
}

func read(tag resource.Tag, r *resource.Resource) (Claim, bool) {
	for _, d := range dialects {
		name, inKey := strings.CutPrefix(tag.Key, d.key)
		if !inKey || name != "" && !strings.HasSuffix(d.key, "/") {
			continue
		}
		claim := Claim{Cluster: name, Stance: d.stance, Tag: tag, Installer: d.installer}
		switch {
		case !strings.HasSuffix(d.key, "/"):
			claim.Cluster = tag.Value
		case d.stance != Owns || tag.Value == "owned":
		case tag.Value == "shared":
			claim.Stance = Shares
		case tag.Value == "1" && strings.HasPrefix(name, "shoot-"):
			claim.Installer = Gardener
		default:
			claim.Stance = Odd
		}
		if d.only != 0 && !r.Is(d.only) {
			claim.Stance = d.elsewhere
		}
		return claim, claim.Cluster != "" && claim.Cluster != d.except
	}
	return Claim{}, false
}

// sign finds the installer where it takes more than one tag to tell it.
func sign(claim *Claim, r *resource.Resource) {
	if claim.Stance == Selects {
		return
	}
	if claim.Installer == "" && r.Tags.Get(LegacyKey) == claim.Cluster && r.Tags.Get(KubernetesPrefix+claim.Cluster) == "owned" {
		claim.Installer = Kops
	}
	claim.Hosted = claim.Installer == Gardener || strings.HasPrefix(claim.Cluster, "shoot--")
	if claim.Hosted {
		claim.Installer = Gardener
	}
	if r.Is(resource.Zone) && strings.HasSuffix(r.Name, ".hypershift.local") {
		claim.Installer, claim.Hosted = HyperShift, true
	}
	for _, s := range signatures {
		if r.Tags.HasPrefix(s.prefix) {
			claim.Installer, claim.Hosted = s.installer, claim.Hosted || s.hosted
			return
		}
	}
}

// ProvesNetwork reports whether the claim is enough to take a piece of network.
func (c Claim) ProvesNetwork() bool {
	return c.Stance == Owns && c.Installer != "" && c.Installer != Gardener
}

// SharedMarkers returns the tags by which the clusters share the resource, each with a KubernetesCluster
// tag of the same name. It returns none if what would remain reads as ownership.
func SharedMarkers(r *resource.Resource, clusters []string) resource.Tags {
	var markers resource.Tags
	for _, tag := range r.Tags {
		if claim, ok := read(tag, r); ok && claim.Stance == Shares && slices.Contains(clusters, claim.Cluster) {
			markers = append(markers, tag)
			if legacy := (resource.Tag{Key: LegacyKey, Value: claim.Cluster}); slices.Contains(r.Tags, legacy) && !slices.Contains(markers, legacy) {
				markers = append(markers, legacy)
			}
		}
	}
	after := *r
	after.Tags = slices.DeleteFunc(slices.Clone(r.Tags), func(t resource.Tag) bool { return slices.Contains(markers, t) })
	if slices.ContainsFunc(Claims(&after), func(c Claim) bool { return c.Stance == Owns }) {
		return nil
	}
	return markers.Sorted()
}
