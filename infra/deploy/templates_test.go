package deploy

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

var update = flag.Bool("update", false, "rewrite the templates' generated blocks")

const (
	stackTemplate  = "../../template.yaml"
	memberTemplate = "member-role.yaml"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func TestTemplatesAreFresh(t *testing.T) {
	memberRole := ""
	for _, file := range []string{memberTemplate, stackTemplate} {
		old := string(must(os.ReadFile(file))(t))
		fresh := must(Refresh(old, memberRole))(t)
		memberRole = fresh
		const cloudFormationLimit = 51200
		switch {
		case len(fresh) > cloudFormationLimit:
			t.Errorf("%s has %d bytes, which is more than CloudFormation takes in a request", file, len(fresh))
		case *update:
			must(0, os.WriteFile(file, []byte(fresh), 0o600))(t)
		case fresh != old:
			t.Errorf("%s is stale; run `make templates`", file)
		}
	}
}

// rolePolicy is one of a role's inline policies, and the condition under which the role has it.
type rolePolicy struct {
	when, name string
	statements []templateStatement
}

type templateStatement struct {
	Effect   string   `yaml:"Effect"`
	Action   []string `yaml:"Action"`
	Resource string   `yaml:"Resource"`
}

func policiesOf(t *testing.T, file, role string) (policies []rolePolicy) {
	t.Helper()
	var template struct {
		Resources map[string]struct {
			Properties struct {
				Policies []yaml.Node `yaml:"Policies"`
			} `yaml:"Properties"`
		} `yaml:"Resources"`
	}
	must(0, yaml.Unmarshal(must(os.ReadFile(file))(t), &template))(t)
	for _, node := range template.Resources[role].Properties.Policies {
		when := ""
		if node.Tag == "!If" {
			when, node = node.Content[0].Value, *node.Content[1]
		}
		var policy struct {
			Name     string `yaml:"PolicyName"`
			Document struct {
				Statement []templateStatement `yaml:"Statement"`
			} `yaml:"PolicyDocument"`
		}
		must(0, node.Decode(&policy))(t)
		policies = append(policies, rolePolicy{when, policy.Name, policy.Document.Statement})
	}
	return policies
}

// allowedEverywhere returns what the policies that hold under the conditions allow on every resource.
func allowedEverywhere(policies []rolePolicy, conditions ...string) (actions []string) {
	for _, p := range policies {
		for _, s := range p.statements {
			if s.Effect == "Allow" && s.Resource == "*" && (p.when == "" || slices.Contains(conditions, p.when)) {
				actions = append(actions, s.Action...)
			}
		}
	}
	return distinct(actions)
}

func TestRolesHoldWhatTheirModeNeeds(t *testing.T) {
	g := declared()
	for file, role := range map[string]string{stackTemplate: "FunctionRole", memberTemplate: "Role"} {
		policies := policiesOf(t, file, role)
		for conditions, want := range map[string][]string{
			"":                    g.read,
			"Deletes":             slices.Concat(g.read, g.sweep, g.viaStacks),
			"Deletes DeletesData": slices.Concat(g.read, g.sweep, g.viaStacks, g.deleteData),
		} {
			if got := allowedEverywhere(policies, strings.Fields(conditions)...); !slices.Equal(got, distinct(want)) {
				t.Errorf("%s under %q lacks %v, and should not allow %v", file, conditions, without(want, got), without(got, want))
			}
		}
	}
}

func TestPoliciesFitIAMsLimits(t *testing.T) {
	// IAM does not count white space. The function's own statements grow as their ARNs are filled in.
	const managedPolicy, inlinePolicies, ownStatements = 6144, 10240, 2000
	for name, c := range map[string]struct {
		policy Policy
		limit  int
	}{"read-only": {ReadOnly(), managedPolicy}, "write-only": {WriteOnly(), managedPolicy}, "full": {Full(), inlinePolicies - ownStatements}} {
		if size := len(must(json.Marshal(c.policy))(t)); size > c.limit {
			t.Errorf("the %s policy has %d characters, and may have %d", name, size, c.limit)
		}
	}
}
