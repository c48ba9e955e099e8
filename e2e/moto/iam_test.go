//go:build e2e

package moto

import (
	"path/filepath"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

const permissions = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}`

var trustsEC2 = trusts("Service", "ec2.amazonaws.com")

func trusts(sort, principal string) string {
	return `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"` + sort + `":"` + principal + `"}}]}`
}

func (t tags) forIAM() []types.Tag {
	return as(t, func(key, value *string) types.Tag { return types.Tag{Key: key, Value: value} })
}

// role makes a role with an inline policy, and returns its ARN.
func (a *account) role(name string, t tags, trust string, policies ...string) string {
	ctx := a.t.Context()
	made := must(a.IAM.CreateRole(ctx, &iam.CreateRoleInput{RoleName: &name, AssumeRolePolicyDocument: &trust, Tags: t.forIAM()}))
	must(a.IAM.PutRolePolicy(ctx, &iam.PutRolePolicyInput{RoleName: &name, PolicyName: new("inline"), PolicyDocument: new(permissions)}))
	for _, policy := range policies {
		must(a.IAM.AttachRolePolicy(ctx, &iam.AttachRolePolicyInput{RoleName: &name, PolicyArn: &policy}))
	}
	return *made.Role.Arn
}

func (a *account) profile(name string, t tags, role string) {
	must(a.IAM.CreateInstanceProfile(a.t.Context(), &iam.CreateInstanceProfileInput{InstanceProfileName: &name, Tags: t.forIAM()}))
	must(a.IAM.AddRoleToInstanceProfile(a.t.Context(), &iam.AddRoleToInstanceProfileInput{InstanceProfileName: &name, RoleName: &role}))
}

// policy makes a managed policy with two versions, and returns its ARN.
func (a *account) policy(name string, t tags) string {
	made := must(a.IAM.CreatePolicy(a.t.Context(), &iam.CreatePolicyInput{PolicyName: &name, PolicyDocument: new(permissions), Tags: t.forIAM()})).Policy
	must(a.IAM.CreatePolicyVersion(a.t.Context(), &iam.CreatePolicyVersionInput{PolicyArn: made.Arn, PolicyDocument: new(permissions), SetAsDefault: true}))
	return *made.Arn
}

func (a *account) provider(issuer string, t tags) string {
	return *must(a.IAM.CreateOpenIDConnectProvider(a.t.Context(), &iam.CreateOpenIDConnectProviderInput{
		Url: new("https://" + issuer), ClientIDList: []string{"sts.amazonaws.com"}, Tags: t.forIAM(),
	})).OpenIDConnectProviderArn
}

func TestOnlyTaggedIdentitiesGo(t *testing.T) {
	_, a := newAccount(t)
	a.role("bastions."+gone, nil, trustsEC2)
	a.role("users-node-role", nil, trustsEC2)
	shared := a.policy("company-wide", nil)
	before := a.picture()

	a.role("nodes."+gone, kops(gone), trustsEC2, shared, a.policy("attached", kops(gone)))
	a.policy("loose", kops(gone))
	a.profile("nodes."+gone, kops(gone), "nodes."+gone)
	a.profile("karpenter_123", owned(gone), "users-node-role")
	a.role("pods", kops(gone), trusts("Federated", a.provider("oidc."+gone, kops(gone))))
	a.sweep(0).keeps(nil)
	a.looksLike(before)
}

func TestAnUntaggedProviderKeepsItsRolesUntilItIsNamed(t *testing.T) {
	_, a := newAccount(t)
	before, provider := a.picture(), a.provider("oidc.eks.us-east-1.amazonaws.com/id/ABC", nil)
	a.role("pods", owned(gone), trusts("Federated", provider))
	a.sweep(3).keeps(reasons{"pods": plan.InUse})
	a.sweep(0, "--include", provider).keeps(nil)
	a.looksLike(before)
}

func TestAKarpenterNodeOfADeletedEKSClusterGoesWithItsRole(t *testing.T) {
	_, a := newAccount(t)
	n := a.network(nil)
	before := a.picture()
	a.role("karpenter", kops(gone), trustsEC2)
	a.profile("karpenter", kops(gone), "karpenter")
	node := a.instance(n, kops(gone), "karpenter", a.group(n, "eks-cluster-sg", owned(gone).with("aws:eks:cluster-name", gone)))
	a.tagParts(node, kops(gone))
	a.sweep(0, "--volumes", "delete").keeps(nil)
	a.looksLike(before)
}

func TestARoleMadeAgainAfterThePlanStays(t *testing.T) {
	ctx, a := newAccount(t)
	saved := filepath.Join(t.TempDir(), "plan.json")
	before := a.picture()
	a.role("again", kops(gone), trustsEC2)
	a.role("once", kops(gone), trustsEC2)
	a.run(0, "sweep", "--cluster", gone, "--out", saved)
	must(a.IAM.DeleteRolePolicy(ctx, &iam.DeleteRolePolicyInput{RoleName: new("again"), PolicyName: new("inline")}))
	must(a.IAM.DeleteRole(ctx, &iam.DeleteRoleInput{RoleName: new("again")}))
	a.role("again", kops(gone), trustsEC2)

	a.run(0, "apply", saved, "--yes").keeps(reasons{"again": plan.NotPlanned})
	a.looksLike(before, `"RoleName":"again"`, "inline policy of again")
}

func TestIdentitiesThatSomethingElseUsesOrTrustsStay(t *testing.T) {
	ctx, a := newAccount(t)
	k, n := kops(gone), a.network(nil)
	inProfile := func(name string, t tags) string {
		a.role(name, k, trustsEC2)
		a.profile(name+"-profile", t, name)
		return name + "-profile"
	}
	inProfile("protected", k.with(resource.KeepTag, ""))
	inProfile("borrowed", nil)
	a.instance(n, nil, inProfile("running", k))
	a.in(otherRegion).template("far-away", nil, inProfile("templated", k))
	a.role("lambda", k, trusts("Service", "lambda.amazonaws.com"))
	a.role("cross-account", k, trusts("AWS", "arn:aws:iam::999999999999:root"))
	a.role("deployer", nil, trusts("AWS", a.role("trusted", k, trustsEC2)), a.policy("on-a-role", k))
	a.role("also-live", k, trusts("Federated", a.provider("oidc."+live, nil)))
	provider := a.provider("oidc."+gone, k)
	a.role("hand-made", nil, trusts("Federated", provider))
	must(a.IAM.CreateUser(ctx, &iam.CreateUserInput{UserName: new("ada")}))
	onUser := a.policy("on-a-user", k)
	must(a.IAM.AttachUserPolicy(ctx, &iam.AttachUserPolicyInput{UserName: new("ada"), PolicyArn: &onUser}))
	before := a.picture()

	// Neither that policy nor that provider is a reason to keep the cluster's own role.
	a.role("pods", k, trusts("Federated", provider), onUser, "arn:aws:iam::"+a.ID+":policy/on-a-role")
	a.sweep(3).keeps(reasons{
		"protected-profile": plan.KeepTag, "protected": plan.InUse, "borrowed": plan.InUse,
		"running-profile": plan.InUse, "running": plan.InUse, "templated-profile": plan.InUse, "templated": plan.InUse,
		"lambda": plan.Stranger, "cross-account": plan.Stranger, "trusted": plan.InUse, "also-live": plan.InUse,
		"oidc." + gone: plan.InUse, "on-a-role": plan.InUse, "on-a-user": plan.Stranger,
	})
	a.looksLike(before)
}

func TestANameThatIsLiveInAnotherRegionKeepsItsGlobalResources(t *testing.T) {
	_, a := newAccount(t)
	far, dns := a.in(otherRegion), a.zone("example.com", nil)
	far.instance(far.network(nil), kops(gone), "")
	before := a.picture()
	a.role("nodes", kops(gone), trustsEC2)
	dns.set("api.internal."+gone, "A", "10.9.9.9")
	bucket := a.bucket("logs", kops(gone))
	global := a.picture()
	a.network(kops(gone))

	a.sweep(0, "--delete-data", "bucket").keeps(reasons{"nodes": plan.LiveElsewhere, "api.internal." + gone: plan.LiveElsewhere, bucket: plan.LiveElsewhere})
	a.looksLike(global)
	a.sweep(0, "--delete-data", "bucket", "--ignore-region", otherRegion).keeps(nil)
	a.looksLike(before)
}
