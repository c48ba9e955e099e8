package plan

// Reason is why a resource stays.
type Reason string

// The reasons. Their values appear in reports and saved plans.
const (
	Shared          Reason = "shared"
	OddValue        Reason = "odd-tag-value"
	OtherCluster    Reason = "other-cluster"
	HandTagged      Reason = "network-not-proved"
	Unclaimed       Reason = "unclaimed"
	KeepTag         Reason = "keep-tag"
	KeptVPC         Reason = "kept-vpc" // the default VPC, or one with the keep tag
	Skipped         Reason = "skipped-kind"
	HoldsData       Reason = "data"
	NeverDeleted    Reason = "never-deleted"
	NotHandled      Reason = "not-handled"
	PointsElsewhere Reason = "points-elsewhere"
	LiveElsewhere   Reason = "live-elsewhere"
	NoLeftovers     Reason = "no-regional-leftovers"
	UsedSinceMarked Reason = "used-since-marked"
	InGrace         Reason = "grace"
	NotPlanned      Reason = "not-planned"
	Unread          Reason = "unread"

	InUse      Reason = "in-use"
	Tenant     Reason = "tenant"
	Stranger   Reason = "outside-use" // by something that the inventory does not hold
	SeenInUse  Reason = "seen-in-use"
	Protected  Reason = "protected"
	InStack    Reason = "stack-member"
	Retained   Reason = "retained-by-stack"
	Refused    Reason = "refused"
	Appeared   Reason = "appeared"
	Unmarkable Reason = "no-room-for-mark"
	OverCap    Reason = "over-cap"
)

// blocks reports whether a resource kept for this reason of its own leaves the sweep unfinished.
func (r Reason) blocks() bool {
	switch r {
	case Stranger, SeenInUse, Protected, InStack, Retained, Refused, Appeared, Unmarkable, OverCap:
		return true
	default:
		return false
	}
}

// blocksOthers reports the same of what such a resource keeps with it.
func (r Reason) blocksOthers() bool { return r.blocks() || r == OtherCluster || r == Unclaimed }
