package deploy

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/aws/kinds"
	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/policy"
)

// iamPrefixes has the SDK's packages that IAM knows by another name.
var iamPrefixes = map[string]string{
	"elasticloadbalancingv2": "elasticloadbalancing", "eventbridge": "events", "cloudwatchlogs": "logs",
	"efs": "elasticfilesystem", "resourcegroupstaggingapi": "tag",
}

// iamActions has the operations that take other permissions than the one of their name.
var iamActions = map[string][]string{
	"sts:GetCallerIdentity":         {},
	"cloudformation:DescribeStacks": {"cloudformation:DescribeStacks", "cloudformation:ListStacks"},
	"eks:DeleteAddon":               {"eks:DeleteAddon", "eks:DeletePodIdentityAssociation"},
	"s3:ListBuckets":                {"s3:ListAllMyBuckets"},
	"s3:ListObjectsV2":              {"s3:ListBucket"},
	"s3:ListObjectVersions":         {"s3:ListBucketVersions"},
	"s3:ListMultipartUploads":       {"s3:ListBucketMultipartUploads"},
	"s3:GetObjectLockConfiguration": {"s3:GetBucketObjectLockConfiguration"},
	"s3:DeleteBucketTagging":        {"s3:PutBucketTagging"},
	"s3:DeleteObjects":              {"s3:DeleteObject", "s3:DeleteObjectVersion"},
}

func actionsOf(operation string) []string {
	if actions, renamed := iamActions[operation]; renamed {
		return actions
	}
	return []string{operation}
}

// actionsInSource returns what the calls in the folders' code take. Every call names its input type.
func actionsInSource(t *testing.T, folders ...string) (actions []string) {
	t.Helper()
	for _, folder := range folders {
		must(0, filepath.WalkDir(filepath.Join("../..", folder), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && entry.Name() == "sim" {
				return fs.SkipDir
			}
			if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
				actions = append(actions, actionsInFile(must(parser.ParseFile(token.NewFileSet(), name, nil, 0))(t))...)
			}
			return err
		}))(t)
	}
	return distinct(actions)
}

func actionsInFile(file *ast.File) (actions []string) {
	prefixes := map[string]string{} // by the name of the import
	for _, imported := range file.Imports {
		if folder, service := path.Split(strings.Trim(imported.Path.Value, `"`)); folder == "github.com/aws/aws-sdk-go-v2/service/" {
			prefixes[cmp.Or(imported.Name, ast.NewIdent(service)).Name] = cmp.Or(iamPrefixes[service], service)
		}
	}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			pkg, _ := selector.X.(*ast.Ident)
			if operation, isInput := strings.CutSuffix(selector.Sel.Name, "Input"); isInput && pkg != nil && prefixes[pkg.Name] != "" {
				actions = append(actions, actionsOf(prefixes[pkg.Name]+":"+operation)...)
			}
		}
	}
	return actions
}

// allowed returns what the policy allows with no condition.
func allowed(p Policy) (actions []string) {
	for _, s := range p.Statement {
		if s.Effect == "Allow" && s.Condition == nil {
			actions = append(actions, s.Action...)
		}
	}
	return actions
}

func without(actions, others []string) []string {
	return slices.DeleteFunc(distinct(actions), func(action string) bool { return slices.Contains(others, action) })
}

func checkSame(t *testing.T, called, allowed []string) {
	t.Helper()
	if lacking := without(called, allowed); len(lacking) > 0 {
		t.Errorf("the code needs %v, which the policy lacks", lacking)
	}
	if idle := without(allowed, called); len(idle) > 0 {
		t.Errorf("the policy allows %v, which no code needs", idle)
	}
}

func TestPolicyAllowsExactlyWhatTheCodeCalls(t *testing.T) {
	checkSame(t, actionsInSource(t, "infra", "cli"), allowed(Full()))
}

func TestFunctionsRoleAllowsExactlyWhatItsOwnCodeCalls(t *testing.T) {
	var own []string
	for _, p := range policiesOf(t, stackTemplate, "FunctionRole") {
		for _, s := range p.statements {
			if p.name == "own-stack" || p.name == "organization" {
				own = append(own, s.Action...)
			}
		}
	}
	// Lambda itself writes the logs, and the SDK's credentials assume the role.
	checkSame(t, append(actionsInSource(t, "lambda"), "logs:CreateLogStream", "logs:PutLogEvents", "sts:AssumeRole"), own)
}

var readAction = regexp.MustCompile(`:(Describe|List|Get|Simulate)[A-Z]`)

func TestReadOnlyPolicyHasEveryReadAndNothingElse(t *testing.T) {
	writes := func(action string) bool { return !readAction.MatchString(action) }
	checkSame(t, slices.DeleteFunc(actionsInSource(t, "infra"), writes), allowed(ReadOnly()))
}

func TestUnattendedSweepStaysWithinItsRole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		account := sim.Demo()
		checkCalls := func(policies ...Policy) {
			var called, granted []string
			for _, call := range account.Calls() {
				called = append(called, actionsOf(call.Action())...)
			}
			for _, p := range policies {
				granted = append(granted, allowed(p)...)
			}
			if lacking := without(called, granted); len(lacking) > 0 {
				t.Errorf("the sweep called %v, which its role lacks", lacking)
			}
		}
		sweeper, rules := sweep.Sweeper{Cloud: aws.New(account.Config(sim.DemoRegion), kinds.All, 1)}, policy.Default()
		rules.Grace = 0
		survey := must(sweeper.Plan(t.Context(), []string{sim.DemoRegion}, plan.Policy{Rules: rules, Orphans: true}))(t)
		sweeper.DryRun(t.Context(), survey)
		checkCalls(reading())
		if outcome := sweeper.Apply(t.Context(), survey); len(outcome.Deleted) == 0 || len(outcome.Snapshots) == 0 {
			t.Error("the sweep deleted nothing, or took no snapshot")
		}
		checkCalls(reading(), sweeping())
	})
}

func TestKeepTagDeniesEveryWriteThatHasTagConditions(t *testing.T) {
	var denied, granted []string
	for _, s := range Full().Statement {
		if s.Effect == "Allow" {
			granted = append(granted, s.Action...)
		} else if s.Condition.Null["aws:ResourceTag/clustersweep/keep"] == "false" {
			denied = append(denied, s.Action...)
		}
	}
	var unguarded []string
	for _, action := range distinct(granted) {
		isDenied := slices.ContainsFunc(denied, func(pattern string) bool { return must(path.Match(pattern, action))(t) })
		if isRead := readAction.MatchString(action); isRead && isDenied {
			t.Errorf("%s is denied, so what is kept could not be seen", action)
		} else if !isRead && !isDenied {
			unguarded = append(unguarded, action)
		}
	}
	want := []string{
		"ec2:CreateTags", "ec2:CreateVolume",
		"route53:ChangeResourceRecordSets", "route53:ChangeTagsForResource", "route53:DeleteHostedZone",
	}
	if !slices.Equal(unguarded, want) {
		t.Errorf("the keep tag denies all but %v, want all but %v", unguarded, want)
	}
}
