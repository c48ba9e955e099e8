package accounts

import (
	"cmp"
	"slices"

	"github.com/clustersweep/clustersweep/infra/sim"
)

// reading works out what a sweep keeps, under one reading of the safety rules. Where the rules leave room, the cautious
// reading keeps and the bold one does not. A resource is bound to a fate only where the two agree.
type reading struct {
	*Expectation
	cautious bool
	kept     map[string]reason
}

type reason struct {
	text   string
	needed bool // by something else that stays
}

func (e *Expectation) keptBy(cautious bool) map[string]reason {
	k := reading{e, cautious, map[string]reason{}}
	for _, r := range e.before {
		if why := k.ownReason(r); why != "" {
			k.keep(r.ID, reason{text: why})
		}
	}
	return k.kept
}

func hasKeepTag(r sim.Resource) bool {
	_, has := r.Tags[keepTag]
	return has
}

// ownReason says why a resource stays whatever else does, if it does.
func (k reading) ownReason(r sim.Resource) string {
	f := k.world.facts[r.ID]
	switch {
	case wholeOf(r) != "" || r.Kind == sim.Rule:
		return ""
	case hasKeepTag(r) || r.Protected || r.StopProtected:
		return "it is protected (rule 7)"
	}
	stays := true
	switch f.role {
	case claimed:
		if !k.sweeps(r.ID) {
			return "a cluster that is not swept claims it (rules 1 and 8)"
		}
		stays = false
	case plumbing, idle:
		stays = !k.sweeps(r.VPC) || f.role == idle && k.sweep.Orphans
	case leakedCNI:
		c := f.clusters[0]
		stays = !k.swept[c] && (k.cautious || c.Life != Dead || !k.sweeps(r.VPC))
	case leakedService:
		stays = !k.sweeps(r.VPC) && (k.cautious || !k.sweeps(r.Subnets[0]) && !k.swept[f.clusters[0]])
	case stranger, occupant:
	}
	if stays {
		return "nothing proves it a swept cluster's (rules 1 to 3)"
	}
	return ""
}

// keep keeps a resource, and then all that stays because of it.
func (k reading) keep(id string, why reason) {
	r, exists := k.byID[id]
	if _, done := k.kept[id]; done || !exists || k.doomed(r) {
		return
	}
	k.kept[id] = why
	for _, needed := range k.needs(r) {
		k.keep(needed, reason{describe(r) + " stays and needs it (rules 4 to 7)", true})
	}
	if r.Kind == sim.VPC && (r.Default || hasKeepTag(r) || k.cautious && k.sweeps(id)) {
		k.keepNetwork(id, k.cautious, "its VPC is kept whole (rule 7)")
	}
	for _, vpc := range []string{r.VPC, r.Peer} {
		if k.isTenant(r) && k.sweeps(vpc) {
			k.keepNetwork(vpc, true, describe(r)+" is a tenant of its network (rule 4)")
		}
	}
}

// needs lists what stays because r does. Some of the IDs are empty, or name what is gone.
func (k reading) needs(r sim.Resource) []string {
	needs := slices.Concat(r.Groups, r.TargetGroups, r.Addresses, []string{r.Template, r.DHCPOptions, wholeOf(r)})
	sure := func(is bool, ids ...string) {
		if is || k.cautious {
			needs = append(needs, ids...)
		}
	}
	// EKS deletes its group with the cluster, unless an interface is still in it.
	sure(r.Kind != sim.SecurityGroup || !slices.ContainsFunc(k.users[r.ID], k.isInterfaceThatMayStay), r.Owner)
	if r.Kind == sim.EKSCluster && k.sweeps(r.ID) { // It lives on, and needs all that it has.
		sure(true, k.world.Claimed(k.world.facts[r.ID].clusters[0])...)
	}
	sure(r.Kind != sim.TargetGroup, r.VPC)
	sure(r.Kind == sim.RouteTable, r.Targets...)
	sure(r.Kind != sim.Instance, r.KeyPair)
	sure(r.Version == "1", k.byID[r.Template].OldGroups...)
	sure(false, r.OldGroups...)
	if r.Kind != sim.RouteTable && r.Kind != sim.NetworkACL {
		sure(true, r.Subnets...)
	}
	if r.Kind == sim.Peering {
		sure(true, r.Peer)
	}
	if k.world.facts[r.ID].role == claimed {
		sure(false, r.AttachedTo)
	}
	for _, user := range k.users[r.ID] {
		switch {
		case user.Kind == sim.Rule:
			if user.Owner == r.ID && hasKeepTag(r) {
				sure(true, user.Peer)
			}
		case user.Owner == r.ID, user.AttachedTo == r.ID:
			sure(true, user.ID)
		case r.Kind == sim.Subnet && (user.Kind == sim.RouteTable || user.Kind == sim.NetworkACL):
			sure(true, user.ID)
		case user.Kind != sim.RouteTable && slices.Contains(user.Targets, r.ID):
			sure(k.isForeign(r), user.ID)
		case user.Kind == sim.Balancer && r.Kind == sim.TargetGroup:
			sure(slices.ContainsFunc(r.Targets, func(id string) bool { return k.isForeign(k.byID[id]) }), user.ID)
		case k.world.facts[user.ID].role == leakedCNI && r.Kind == sim.SecurityGroup,
			k.world.facts[user.ID].role == leakedService && r.Kind == sim.Subnet:
			sure(false, user.ID)
		}
	}
	return needs
}

func (k reading) isInterfaceThatMayStay(r sim.Resource) bool {
	whole := k.byID[cmp.Or(wholeOf(r), r.ID)]
	return r.Kind == sim.Interface && !k.doomed(r) && (k.ownReason(whole) != "" || k.world.facts[whole.ID].role == claimed && whole.Kind == sim.Instance)
}

// isForeign tells whether a target exists and is no cluster's.
func (k reading) isForeign(target sim.Resource) bool {
	return target.ID != "" && k.world.facts[target.ID].role == stranger
}

func (k reading) isTenant(r sim.Resource) bool {
	f := k.world.facts[r.ID]
	switch r.Kind {
	case sim.Instance, sim.ClassicBalancer, sim.Balancer, sim.EKSCluster, sim.Peering, sim.VPNGateway, sim.TransitAttachment:
		return true
	case sim.NATGateway:
		return f.role == stranger || hasKeepTag(r)
	default:
		return f.role == occupant || f.role == idle && k.sweep.Orphans || f.role == claimed && f.clusters[0].Life != Dead && !k.swept[f.clusters[0]]
	}
}

// keepNetwork keeps a VPC and every piece of its network, and with plumbing also the unclaimed groups in it.
func (k reading) keepNetwork(vpc string, withPlumbing bool, why string) {
	pieces := []sim.Kind{sim.Subnet, sim.RouteTable, sim.NetworkACL, sim.InternetGateway, sim.EgressOnlyGateway, sim.NATGateway, sim.Endpoint}
	k.keep(vpc, reason{why, true})
	for _, r := range k.users[vpc] {
		role := k.world.facts[r.ID].role
		if slices.Contains(pieces, r.Kind) || withPlumbing && (role == plumbing || role == idle) {
			k.keep(r.ID, reason{why, true})
		}
	}
}
