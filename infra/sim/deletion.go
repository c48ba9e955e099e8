package sim

import "slices"

const dependencyViolation = "DependencyViolation"

// delete does what AWS does when asked to delete the resource: it refuses, or begins.
func (r *record) delete() error {
	if r.going {
		return nil
	}
	if code := r.region.account.faults.Refuse[r.ID]; code != "" {
		return refusal(code, "%s cannot be deleted", r.ID)
	}
	if code := r.obstacle(); code != "" {
		return refusal(code, "%s is in use or protected, and cannot be deleted", r.ID)
	}
	r.begin()
	return nil
}

// obstacle returns the error code with which AWS refuses the deletion, if it does. Much that is in use has none.
func (r *record) obstacle() string {
	when := func(refused bool, code string) string {
		if refused {
			return code
		}
		return ""
	}
	switch r.Kind {
	case Instance, Balancer:
		return when(r.Protected || r.StopProtected, "OperationNotPermitted")
	case Volume:
		return when(r.AttachedTo != "", "VolumeInUse")
	case Interface:
		if r.Requester != "" {
			return when(r.State == inUse, "InvalidParameterValue")
		}
		return when(r.State == inUse, "InvalidNetworkInterface.InUse")
	case Address:
		eni := r.ref(r.AttachedTo)
		if r.held || eni.Requester != "" {
			return "AuthFailure"
		}
		return when(eni.exists() && !r.ref(eni.VPC).Default, "InvalidIPAddress.InUse")
	case SecurityGroup:
		if r.Default {
			return "CannotDelete"
		}
		named := slices.ContainsFunc(r.usedBy(Rule), func(rule *record) bool { return rule.Owner != r.ID && r.ref(rule.Owner).VPC == r.VPC })
		return when(named || r.hasUser(Interface), dependencyViolation)
	case InternetGateway:
		return when(r.VPC != "", dependencyViolation)
	case VPNGateway:
		return when(r.VPC != "", "IncorrectState")
	case RouteTable, NetworkACL:
		return when(r.Default || len(r.existing(r.Subnets)) > 0, dependencyViolation)
	case Subnet:
		return when(r.hasUser(Interface), dependencyViolation)
	case VPC:
		return when(r.hasUser(Subnet, InternetGateway, EgressOnlyGateway, VPNGateway, Endpoint, SecurityGroup, RouteTable, NetworkACL, Peering, TransitAttachment), dependencyViolation)
	case DHCPOptions:
		return when(len(r.usedBy(VPC)) > 0, dependencyViolation)
	case TargetGroup:
		return when(r.held || r.hasUser(Balancer), "ResourceInUse")
	case ScalingGroup:
		return when(r.Protected, "ResourceInUse")
	case LaunchConfiguration:
		return when(r.hasUser(ScalingGroup), "ResourceInUse")
	case EKSCluster:
		if r.Protected {
			return "InvalidRequestException"
		}
		return when(r.hasUser(NodeGroup, FargateProfile), "ResourceInUseException")
	case FargateProfile:
		busy := slices.ContainsFunc(r.ref(r.Owner).parts(FargateProfile), func(other *record) bool { return other.going })
		return when(busy, "ResourceInUseException")
	default:
		return ""
	}
}

// hasUser tells whether something of these kinds names the resource. A VPC's defaults do not count.
func (r *record) hasUser(kinds ...Kind) bool {
	return slices.ContainsFunc(r.users, func(user *record) bool {
		return user.exists() && !user.Default && slices.Contains(kinds, user.Kind) && slices.Contains(user.references(), r.ID)
	})
}

// begin starts a deletion that nothing can refuse any more.
func (r *record) begin() {
	if r.going {
		return
	}
	r.going = true
	switch r.Kind {
	case Volume:
		r.noteBackup()
	case ScalingGroup: // Auto Scaling ignores termination protection.
		r.Size = 0
		for _, member := range r.parts(Instance) {
			member.begin()
		}
	case NodeGroup:
		for _, group := range r.parts(ScalingGroup) {
			group.begin()
		}
	default:
	}
	traits := kinds[r.Kind]
	if traits.takes == 0 || r.Kind == Endpoint && len(r.Subnets) == 0 {
		r.vanish()
		return
	}
	r.State = traits.leaving
	r.region.account.after(traits.takes, r.vanish)
}

func (r *record) noteBackup() {
	for _, snapshot := range r.usedBy(Snapshot) {
		if snapshot.complete && snapshot.State == completed {
			r.backup = snapshot.ID
		}
	}
}

// vanish ends a deletion, and takes along or sets free what depended on the resource.
func (r *record) vanish() {
	if r.gone {
		return
	}
	a := r.region.account
	r.going, r.gone, r.goneAt = true, true, a.now
	if ended := kinds[r.Kind].ended; ended != "" {
		r.State = ended
	}
	for _, user := range r.users {
		switch {
		case user.gone:
		case user.AttachedTo == r.ID && user.DeleteOnTermination:
			user.vanish()
		case user.AttachedTo == r.ID:
			user.detach()
		case user.Owner == r.ID:
			user.loseOwner(r)
		}
	}
	for _, id := range slices.Concat(r.Addresses, r.TargetGroups) {
		if used := r.ref(id); r.Kind != ScalingGroup {
			used.AttachedTo, used.held = "", true
			a.after(lastUserRemembered, func() { used.held = false })
		}
	}
	if group := r.ref(r.Owner); group.Kind == ScalingGroup {
		a.after(replacementTakes, group.replenish)
	}
}

func (r *record) loseOwner(owner *record) {
	a := r.region.account
	switch {
	case r.Kind == Interface:
		lingers := interfaceLingers
		if owner.Kind == Balancer || owner.Kind == ClassicBalancer {
			lingers = balancerInterfaceLingers
		}
		if r.Leaks {
			a.after(lingers, r.detach)
		} else {
			a.after(lingers, r.vanish)
		}
	case r.Kind == SecurityGroup && owner.Kind == EKSCluster:
		// EKS tries once, and leaves its group behind if anything still uses it.
		a.after(2*interfaceLingers, func() { _ = r.delete() })
	default:
		r.vanish()
	}
}

func (r *record) detach() {
	r.AttachedTo, r.DeleteOnTermination = "", false
	if r.State == inUse {
		r.State, r.Public = available, false
	}
}

// replenish launches what a living scaling group lacks.
func (r *record) replenish() {
	if r.going || r.Suspended || r.Template != "" && r.ref(r.Template).gone {
		return
	}
	for range int(r.Size) - len(r.parts(Instance)) {
		r.launch(r.region.account.now)
	}
}

// detachGateway takes an internet or VPN gateway off a VPC.
func (r *record) detachGateway(vpc string) error {
	switch {
	case r.VPC != vpc && r.Kind == VPNGateway:
		return refusal("InvalidVpnGatewayAttachment.NotFound", "%s is not attached to %s", r.ID, vpc)
	case r.VPC != vpc:
		return refusal("Gateway.NotAttached", "%s is not attached to %s", r.ID, vpc)
	case r.Kind == VPNGateway:
		r.held = true
		r.region.account.after(vpnDetachTakes, func() { r.VPC, r.held = "", false })
	case slices.ContainsFunc(r.ref(vpc).usedBy(Interface), func(eni *record) bool { return eni.Public || eni.hasUser(Address) }):
		return refusal(dependencyViolation, "Network %s has some mapped public address(es)", vpc)
	default:
		r.VPC = ""
	}
	return nil
}
