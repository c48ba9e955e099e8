package aws

import (
	"context"
	"errors"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// CheckupReads are the IAM actions that only Denied takes.
var CheckupReads = []string{"iam:SimulatePrincipalPolicy"}

// Principal returns the caller's ARN.
func (c *Cloud) Principal(ctx context.Context) (string, error) {
	caller, err := c.Caller(ctx)
	return caller.ARN, err
}

// Denied asks IAM's policy simulator which of a sweep's actions the caller lacks.
func (c *Cloud) Denied(ctx context.Context, rules policy.Rules) ([]string, error) {
	// The answer is optional, so it is not worth a long wait.
	brief := func(o *iam.Options) { o.RetryMaxAttempts = 3 }
	api := iam.New(c.In(resource.Global).IAM.Options(), brief)
	source, err := c.policySource(ctx, api)
	if err != nil {
		return nil, err
	}
	var denied []string
	for actions := range slices.Chunk(c.actionsFor(rules), 50) {
		pages := iam.NewSimulatePrincipalPolicyPaginator(api, &iam.SimulatePrincipalPolicyInput{PolicySourceArn: &source, ActionNames: actions})
		results, err := Items(ctx, pages, func(p *iam.SimulatePrincipalPolicyOutput) []types.EvaluationResult { return p.EvaluationResults })
		switch {
		case HasCode(err, deniedCodes...):
			return nil, errors.New("that takes the permission iam:SimulatePrincipalPolicy")
		case err != nil:
			return nil, Explain(err)
		case len(results) < len(actions):
			return nil, errors.New("IAM's policy simulator gave no answer")
		}
		for _, result := range results {
			if result.EvalDecision != types.PolicyEvaluationDecisionTypeAllowed {
				denied = append(denied, sdk.ToString(result.EvalActionName))
			}
		}
	}
	return denied, nil
}

// policySource returns the user or role whose policies govern the caller.
func (c *Cloud) policySource(ctx context.Context, api *iam.Client) (string, error) {
	principal, err := c.Principal(ctx)
	if err != nil {
		return "", err
	}
	parsed, _ := arn.Parse(principal)
	session, assumed := strings.CutPrefix(parsed.Resource, "assumed-role/")
	if !assumed {
		return principal, nil
	}
	// A session's ARN lacks the role's path.
	name, _, _ := strings.Cut(session, "/")
	out, err := api.GetRole(ctx, &iam.GetRoleInput{RoleName: &name})
	if err != nil || out.Role == nil {
		return principal, Explain(err)
	}
	return sdk.ToString(out.Role.Arn), nil
}

func (c *Cloud) actionsFor(rules policy.Rules) []string {
	actions := slices.Concat(CommonReads, BackupWrites)
	for _, k := range c.kinds {
		actions = append(actions, k.Reads...)
		if slices.Contains(rules.SkipKinds, k.Name) || k.OptIn != "" && !slices.Contains(rules.DeleteData, k.OptIn) {
			continue
		}
		actions = append(actions, k.Deletes...)
		if k.Tagger != nil {
			actions = append(actions, k.Tagger.Actions...)
		}
	}
	slices.Sort(actions)
	return slices.Compact(actions)
}
