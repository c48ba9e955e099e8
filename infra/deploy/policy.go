// Package deploy generates the IAM policies from what the kinds declare: the one that `clustersweep policy`
// prints, and those in the templates.
package deploy

import (
	"maps"
	"regexp"
	"slices"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/aws/kinds"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Policy is an IAM policy document.
type Policy struct {
	Version   string
	Statement []Statement
}

// Statement is one statement of a policy.
type Statement struct {
	Sid       string
	Effect    string
	Action    []string
	Resource  string
	Condition *Condition `json:",omitempty"`
}

// Condition holds the operators that the policies use, each with its values by condition key.
type Condition struct {
	Null      map[string]string `json:",omitempty"`
	AnyEquals map[string]string `json:"ForAnyValue:StringEquals,omitempty"`
}

// grants are the kinds' actions by what they are for. No action is in two.
type grants struct {
	read       []string
	sweep      []string
	viaStacks  []string
	deleteData []string
	attended   []string // restore and teardown, which no schedule runs
}

func declared() grants {
	g := grants{
		read: slices.Clone(aws.CommonReads), sweep: slices.Clone(aws.BackupWrites),
		viaStacks: slices.Clone(kinds.StackActions), attended: slices.Concat(aws.RestoreWrites, aws.TeardownWrites),
	}
	for _, k := range kinds.All {
		g.read = append(g.read, k.Reads...)
		if k.OptIn == "" {
			g.sweep = append(g.sweep, k.Deletes...)
		} else {
			g.deleteData = append(g.deleteData, k.Deletes...)
		}
		if k.Tagger != nil {
			g.sweep = append(g.sweep, k.Tagger.Actions...)
		}
	}
	var earlier []string
	for _, actions := range []*[]string{&g.read, &g.sweep, &g.deleteData, &g.attended, &g.viaStacks} {
		*actions = slices.DeleteFunc(distinct(*actions), func(action string) bool { return slices.Contains(earlier, action) })
		earlier = append(earlier, *actions...)
	}
	return g
}

func distinct(actions []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(actions)))
}

func policyOf(statements ...Statement) Policy { return Policy{"2012-10-17", statements} }

func allow(sid string, actions []string) Statement {
	return Statement{Sid: sid, Effect: "Allow", Action: actions, Resource: "*"}
}

// ReadOnly is all that a scan, a dry run or `doctor` needs.
func ReadOnly() Policy {
	return policyOf(append(reading().Statement, allow("Doctor", aws.CheckupReads))...)
}

// WriteOnly is what every other command adds to ReadOnly. Each of the two fits a managed policy.
func WriteOnly() Policy {
	return policyOf(slices.Concat(sweeping().Statement, deletingData().Statement, []Statement{allow("ByHand", declared().attended)})...)
}

// Full is both. It fits a role's inline policy.
func Full() Policy { return policyOf(slices.Concat(ReadOnly().Statement, WriteOnly().Statement)...) }

// reading is what a deployment in report mode holds.
func reading() Policy { return policyOf(allow("Read", declared().read)) }

// sweeping is what delete mode adds to that.
func sweeping() Policy {
	g := declared()
	viaStacks := allow("StackMembers", g.viaStacks)
	viaStacks.Condition = &Condition{AnyEquals: map[string]string{"aws:CalledVia": "cloudformation.amazonaws.com"}}
	return policyOf(allow("Sweep", g.sweep), viaStacks, Statement{
		Sid: "Keep", Effect: "Deny", Resource: "*",
		Action:    abridged(slices.DeleteFunc(slices.Concat(g.sweep, g.viaStacks, g.deleteData, g.attended), escapesKeep.MatchString)),
		Condition: &Condition{Null: map[string]string{"aws:ResourceTag/" + resource.KeepTag: "false"}},
	})
}

// deletingData is what a policy with deleteData or expireSnapshots adds to that.
func deletingData() Policy { return policyOf(allow("DeleteData", declared().deleteData)) }

// escapesKeep matches reads, since what is kept must still be seen; the calls by which `restore` makes a volume
// that has the tag from the start; and Route 53, which has no tag conditions.
var escapesKeep = regexp.MustCompile(`:(Describe|List|Get)|^ec2:Create(Tags|Volume)$|^route53:`)

var serviceAndVerb = regexp.MustCompile(`^[a-z0-9]+:[A-Z][a-z]+`)

// abridged writes the actions that share a service and a verb as one pattern, so that the policies
// fit IAM's limits. It is for a Deny only, where a wider match grants nothing.
func abridged(actions []string) []string {
	byVerb := map[string][]string{}
	for _, action := range distinct(actions) {
		verb := serviceAndVerb.FindString(action)
		byVerb[verb] = append(byVerb[verb], action)
	}
	for verb, alike := range byVerb {
		if len(alike) > 1 {
			byVerb[verb] = []string{verb + "*"}
		}
	}
	return distinct(slices.Concat(slices.Collect(maps.Values(byVerb))...))
}
