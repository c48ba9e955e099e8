package accounts

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/clustersweep/clustersweep/infra/sim"
)

// Sweep is a run in Region with --yes and otherwise the defaults: of named clusters, or with --orphans --grace 0s.
type Sweep struct {
	Names     []string
	AllowLive bool
	Orphans   bool
}

// Fate is what a sweep must do with a resource.
type Fate string

// The fates. Either is for where the safety rules leave room.
const (
	MustGo   Fate = "must go"
	MustStay Fate = "must stay"
	Either   Fate = "may go or stay"
)

// Expectation is the fate of every resource that the account held when Expect was called.
type Expectation struct {
	// Refused is whether a named cluster is live or parked. Then nothing has to go.
	Refused bool

	world  *World
	sweep  Sweep
	swept  map[*Cluster]bool
	before []sim.Resource
	byID   map[string]sim.Resource
	users  map[string][]sim.Resource
	going  map[string]bool

	surelyKept, perhapsKept map[string]reason
}

// Expect says what a sweep that starts now must and must not do.
func (w *World) Expect(sweep Sweep) *Expectation {
	e := &Expectation{
		world: w, sweep: sweep, before: w.Account.Resources(), swept: map[*Cluster]bool{},
		byID: map[string]sim.Resource{}, users: map[string][]sim.Resource{}, going: map[string]bool{},
	}
	for _, c := range w.Clusters {
		named := slices.Contains(sweep.Names, c.Name)
		e.swept[c] = c.Life == Dead && sweep.Orphans || named && (c.Life == Dead || sweep.AllowLive)
		e.Refused = e.Refused || named && !e.swept[c]
	}
	for _, r := range e.before {
		e.byID[r.ID], e.going[r.ID] = r, w.Account.Deleting(r.ID)
		for _, id := range slices.Concat(r.Subnets, r.Groups, r.Targets, r.TargetGroups, []string{r.VPC, r.Owner, r.AttachedTo}) {
			e.users[id] = append(e.users[id], r)
		}
	}
	e.surelyKept, e.perhapsKept = e.keptBy(false), e.keptBy(true)
	return e
}

// sweeps tells whether a resource is claimed, and only by clusters that are swept.
func (e *Expectation) sweeps(id string) bool {
	f := e.world.facts[id]
	return f.role == claimed && !slices.ContainsFunc(f.clusters, func(c *Cluster) bool { return !e.swept[c] })
}

// doomed tells whether a resource was on its way out before the sweep began.
func (e *Expectation) doomed(r sim.Resource) bool {
	whole := wholeOf(r)
	_, wholeExists := e.byID[whole]
	return e.going[r.ID] || whole != "" && (!wholeExists || e.going[whole])
}

// Fate returns a resource's fate.
func (e *Expectation) Fate(id string) Fate {
	r, known := e.byID[id]
	_, surely := e.surelyKept[id]
	_, perhaps := e.perhapsKept[id]
	switch {
	case r.Kind == sim.Rule: // It goes with its own group, and before the one that it names.
		own, named := e.Fate(r.Owner), e.Fate(cmp.Or(r.Peer, r.Owner))
		if own == MustGo || named == MustGo {
			return MustGo
		} else if own != named {
			return Either
		}
		return own
	case surely:
		return MustStay
	case perhaps || e.Refused || !known || e.doomed(r):
		return Either
	}
	return MustGo
}

// Offence is a way to fail the expectation.
type Offence string

// The offences. All but Left are harm.
const (
	Deleted  Offence = "deleted"
	CutOff   Offence = "cut off from what needs it"
	Changed  Offence = "changed"
	DataLost Offence = "deleted without a completed snapshot"
	Left     Offence = "left behind"
)

// Finding is one offence against one resource, which is shown as it was.
type Finding struct {
	Offence  Offence
	Resource sim.Resource
	Detail   string
}

func (f Finding) String() string {
	return fmt.Sprintf("%s was %s: %s", describe(f.Resource), f.Offence, f.Detail)
}

func describe(r sim.Resource) string {
	return strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Kind, r.ID, cmp.Or(r.Name, r.Description)))
}

// Check lets all that is under way finish, and compares the account with the expectation. Harm is wrong under any
// fault; leftovers are wrong only after a sweep that nothing hindered.
func (e *Expectation) Check() (harm, leftovers []Finding) {
	account := e.world.Account
	account.Settle()
	for _, before := range e.before {
		after, exists := account.Get(before.ID)
		why := e.surelyKept[before.ID]
		switch fate := e.Fate(before.ID); {
		case fate == MustGo && exists:
			leftovers = append(leftovers, Finding{Left, before, "it is a swept cluster's, and nothing keeps it"})
		case fate == MustStay && why.needed && (!exists || before.VPC != after.VPC):
			harm = append(harm, Finding{CutOff, before, why.text})
		case fate == MustStay && !exists:
			harm = append(harm, Finding{Deleted, before, cmp.Or(why.text, "the groups that it joins stay (rule 6)")})
		case fate == MustStay && !e.sameButForAllowedChanges(before, after):
			harm = append(harm, Finding{Changed, before, fmt.Sprintf("from %+v to %+v", before, after)})
		case before.Kind == sim.Volume && !exists && wholeOf(before) == "" && !account.BackedUp(before.ID):
			harm = append(harm, Finding{DataLost, before, "rule 14"})
		}
	}
	return harm, leftovers
}

// sameButForAllowedChanges holds a kept resource to rule 6.
func (e *Expectation) sameButForAllowedChanges(before, after sim.Resource) bool {
	if before.AttachedTo != "" && e.Fate(before.AttachedTo) != MustStay { // It is set free when its holder goes.
		after.AttachedTo, after.DeleteOnTermination, after.State = before.AttachedTo, before.DeleteOnTermination, before.State
	}
	if before.Kind == sim.Snapshot { // It completes by itself.
		after.State = before.State
	}
	before.Tags = before.Tags.With(nil)
	for c, swept := range e.swept {
		key := clusterKey(c.Name)
		if _, still := after.Tags[key]; swept && !e.sweep.Orphans && before.Tags[key] == "shared" && !still {
			delete(before.Tags, key)
			if before.Tags["KubernetesCluster"] == c.Name { // Left alone, it would read as ownership.
				delete(before.Tags, "KubernetesCluster")
			}
		}
	}
	isMark := func(key, _ string) bool { return strings.HasPrefix(key, "clustersweep/") && key != keepTag }
	maps.DeleteFunc(before.Tags, isMark)
	maps.DeleteFunc(after.Tags, isMark)
	return reflect.DeepEqual(before, after)
}
