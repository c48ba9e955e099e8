package report

import (
	"fmt"
	"slices"

	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// OfWhy reports what stops resources from being deleted.
func OfWhy(answer *sweep.Answer) *Document {
	d := New("why", answer.Account, answer.Regions, sweep.Done)
	if d.Errors = Problems(answer.Gaps); len(d.Errors) > 0 {
		d.SetStatus(sweep.Failed)
	}
	for _, e := range answer.Explanations {
		explanation := Explanation{Asked: e.Asked, Verdict: "not found in " + some(answer.Regions) + ": it is gone, in another region, or of a kind that clustersweep does not know"}
		if e.Subject != nil {
			explanation = explain(e)
		}
		if len(d.Errors) > 0 && len(explanation.Chains) == 0 {
			explanation.Verdict += " (as far as could be read)"
		}
		d.Explanations = append(d.Explanations, explanation)
	}
	return d
}

func explain(e *plan.Explanation) Explanation {
	out := Explanation{Asked: e.Asked, Resource: new(RefOf(e.Subject.Resource))}
	advise := func(next string) {
		if next != "" && !slices.Contains(out.Next, next) {
			out.Next = append(out.Next, next)
		}
	}
	// What a sweep cannot remove matters most.
	chains := slices.Clone(e.Chains)
	slices.SortStableFunc(chains, func(a, b []*plan.Obstacle) int { return weight(b[len(b)-1]) - weight(a[len(a)-1]) })
	for _, chain := range chains {
		links := []*resource.Resource{e.Subject.Resource}
		for _, o := range chain {
			links = append(links, o.Resource)
		}
		end := chain[len(chain)-1]
		out.Chains = append(out.Chains, Path{Text: chainWords(links, standing(end)), Links: refs(links)})
		advise(advice(end))
	}
	for _, o := range e.Dependents {
		out.Dependents = append(out.Dependents, RefOf(o.Resource))
	}
	switch subject := e.Subject; {
	case len(chains) > 0:
		out.Verdict = fmt.Sprintf("held by %s", count(len(chains), "thing"))
	case subject.Lock != "" || subject.Stranger != "" || subject.State == resource.Going:
		out.Verdict = "not free to go" + standing(subject)
		advise(advice(subject))
	case subject.Bond == resource.Vanishes:
		out.Verdict = "nothing holds it, but it goes only with " + string(subject.Parent)
	default:
		out.Verdict = "nothing holds it" + standing(subject)
	}
	if len(chains) > 0 && e.Subject.Lock != "" {
		out.Verdict += ", and it has " + e.Subject.Lock
	}
	return out
}

// weight ranks what holds a resource by how much it takes to remove.
func weight(o *plan.Obstacle) int {
	switch {
	case o.Is(resource.Network&^resource.Uplink | resource.Group | resource.Rule):
		return 0
	case len(o.Owners) > 0 && o.Owners[0].Status == cluster.Dead:
		return 1
	}
	return 2
}

func standing(o *plan.Obstacle) (text string) {
	for _, owner := range o.Owners {
		text += fmt.Sprintf(", of the %s cluster %s", owner.Status, owner.Name)
	}
	switch {
	case o.State == resource.Going:
		text += ", which AWS is deleting"
	case o.Bond == resource.Lingers && o.Parent != "":
		text += ", whose owner is gone"
	case o.Lock != "":
		text += ", with " + o.Lock
	case o.Stranger != "" && !o.Is(resource.Interface):
		text += ", in use by " + o.Stranger
	}
	return text
}

func advice(o *plan.Obstacle) string {
	switch {
	case o.State == resource.Going || o.Bond == resource.Lingers && o.Parent != "" && o.State != resource.Detached:
		return "Wait: AWS is still removing some of these."
	case o.Lock != "":
		return "Turn " + o.Lock + " off on " + o.Short() + " if it may go."
	case len(o.Owners) > 0 && o.Owners[0].Status == cluster.Dead:
		return "Sweep what the dead cluster left: " + sweepCommand(o.Region, []string{o.Owners[0].Name}) + "."
	case len(o.Owners) > 0:
		return fmt.Sprintf("The cluster %s is %s. To take it down, start with `%s`.", o.Owners[0].Name, o.Owners[0].Status, Command("teardown", "--cluster", o.Owners[0].Name))
	case weight(o) > 0:
		return "Move or delete what no cluster claims."
	}
	return ""
}
