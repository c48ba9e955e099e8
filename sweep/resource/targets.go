package resource

import "net/netip"

// connectTargets makes a balancer, target group or record needed by what it points at.
func (t *Topology) connectTargets() {
	answering := t.answering()
	for _, n := range t.Nodes {
		if len(n.Targets) == 0 && !n.Is(TargetGroup) {
			continue
		}
		fronts := []*Node{n}
		var served []*Node
		for _, e := range n.In {
			if e.Is(Balancer) {
				fronts = append(fronts, e.Node)
			} else if e.Is(ScalingGroup) { // It will register targets, even if it has none now.
				served = append(served, e.Node)
			}
		}
		for _, target := range n.Targets {
			found := len(served)
			if other := t.byID[target.ID]; other != nil {
				served = append(served, other)
			}
			for _, prefix := range prefixesOf(target.Address) {
				for _, other := range answering[prefix] {
					if n.VPC == "" || n.VPC == other.VPC {
						served = append(served, other)
					}
				}
			}
			if found == len(served) && target.Live {
				for _, front := range fronts {
					front.Stranger = target.String()
				}
			}
		}
		for _, front := range fronts {
			for _, other := range served {
				if front.Is(Record) && other.Is(Balancer) { // One that AWS refuses to delete must keep its name.
					depend(other, front, Uses)
				} else {
					depend(other, front, Needs)
				}
			}
		}
	}
}

// answering finds the resources at the addresses that targets name.
func (t *Topology) answering() map[netip.Prefix][]*Node {
	wanted := map[netip.Prefix][]*Node{}
	for _, n := range t.Nodes {
		for _, target := range n.Targets {
			for _, prefix := range prefixesOf(target.Address) {
				wanted[prefix] = nil
			}
		}
	}
	for _, n := range t.Nodes {
		for _, prefix := range n.Prefixes {
			if found, ok := wanted[prefix]; ok {
				wanted[prefix] = append(found, n)
			}
		}
	}
	return wanted
}

// prefixesOf gives the two ways in which an interface can hold an address: alone, or in a delegated
// prefix, which is always a /28 or a /80.
func prefixesOf(address netip.Addr) []netip.Prefix {
	if !address.IsValid() {
		return nil
	}
	delegated := 80
	if address.Is4() {
		delegated = 28
	}
	return []netip.Prefix{netip.PrefixFrom(address, address.BitLen()), netip.PrefixFrom(address, delegated).Masked()}
}
