//go:build e2e

package moto

import (
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/clustersweep/clustersweep/sweep/plan"
)

const shop = "shop"

var (
	eksctl = tags{"alpha.eksctl.io/cluster-name": shop}

	networkMembers = `"VPC": {"Type": "AWS::EC2::VPC", "Properties": {"CidrBlock": "10.0.0.0/16"}},
		"Subnet": {"Type": "AWS::EC2::Subnet", "Properties": {"VpcId": {"Ref": "VPC"}, "CidrBlock": "10.0.1.0/24"}}`
)

func roleMember(name string) string {
	return `"Role": {"Type": "AWS::IAM::Role", "Properties": {"RoleName": "` + name + `", "AssumeRolePolicyDocument": ` + trustsEC2 + `}}`
}

func queueMember(name string) string {
	return `"Queue": {"Type": "AWS::SQS::Queue", "Properties": {"QueueName": "` + name + `"}}`
}

// stack returns the members' physical IDs, by their logical ones.
func (a *account) stack(name string, t tags, members ...string) map[string]string {
	must(a.CloudFormation.CreateStack(a.t.Context(), &cloudformation.CreateStackInput{
		StackName: &name, TemplateBody: new(`{"Resources": {` + strings.Join(members, ",") + `}}`),
		Tags: as(t, func(key, value *string) types.Tag { return types.Tag{Key: key, Value: value} }),
	}))
	physical := map[string]string{}
	for _, member := range must(a.CloudFormation.ListStackResources(a.t.Context(), &cloudformation.ListStackResourcesInput{StackName: &name})).StackResourceSummaries {
		physical[*member.LogicalResourceId] = *member.PhysicalResourceId
	}
	return physical
}

func (a *account) eksctlNetwork() network {
	members := a.stack("eksctl-shop-cluster", eksctl, networkMembers, roleMember("service"))
	return network{new(members["VPC"]), []string{members["Subnet"]}}
}

func TestADeadEksctlClustersStacksGoOnceTheyAreCleared(t *testing.T) {
	_, a := newAccount(t)
	before, n := a.picture(), a.eksctlNetwork()
	a.stack("eksctl-shop-karpenter", eksctl, roleMember("node"), queueMember("interruptions"))
	a.classicBalancer(n, "left", owned(shop), a.group(n, "k8s-elb-left", owned(shop)))
	a.profile("karpenter_123", owned(shop), "node")

	audit := t.TempDir() + "/audit"
	a.run(0, "sweep", "--cluster", shop, "--yes", "--audit", audit).keeps(nil)
	a.looksLike(before)
	writes := string(must(os.ReadFile(audit)))
	for _, call := range []string{"ec2:DeleteVpc", "ec2:DeleteSubnet", "iam:DeleteRole", "sqs:DeleteQueue"} {
		if strings.Contains(writes, call) {
			t.Errorf("%s pulled a member out from under its stack", call)
		}
	}
	if cleared := strings.Index(writes, "ec2:DeleteSecurityGroup"); cleared < 0 || cleared > strings.LastIndex(writes, "cloudformation:DeleteStack") {
		t.Errorf("the group did not go before its VPC's stack:\n%s", writes)
	}
}

func TestStacksThatStay(t *testing.T) {
	_, a := newAccount(t)
	a.instance(a.eksctlNetwork(), nil, "")
	pods := eksctl.with("alpha.eksctl.io/iamserviceaccount-name", "default/app")
	a.stack("with-data", pods, roleMember("reader"), `"Data": {"Type": "AWS::S3::Bucket", "Properties": {"BucketName": "`+a.ID+`-data"}}`)
	a.stack("retains", pods, `"Queue": {"Type": "AWS::SQS::Queue", "DeletionPolicy": "Retain", "Properties": {"QueueName": "retained"}}`)
	a.stack("with-a-skipped-kind", pods, queueMember("skipped"))
	before := a.picture()
	a.stack("free", pods, roleMember("free"))

	outcome := a.run(3, "sweep", "--cluster", shop, "--yes", "--delete-data", "bucket", "--skip-kind", "queue")
	a.looksLike(before)
	for name, want := range (reasons{"eksctl-shop-cluster": plan.InUse, "with-data": plan.NeverDeleted, "retains": plan.NeverDeleted, "with-a-skipped-kind": plan.Skipped}) {
		if item := outcome.kept(name); item.Reason != string(want) {
			t.Errorf("%s is kept as %s, want %s", name, item.Reason, want)
		}
	}
}

func TestMembersOfAnotherLivingStackStay(t *testing.T) {
	ctx, a := newAccount(t)
	dns := a.zone("example.com", nil)
	members := a.stack("platform", nil, roleMember("nodes"), `"Group": {"Type": "AWS::EC2::SecurityGroup", "Properties": {"GroupDescription": "nodes",
		"Tags": [{"Key": "kubernetes.io/cluster/`+gone+`", "Value": "owned"}]}}`,
		`"Record": {"Type": "AWS::Route53::RecordSet", "Properties": {"HostedZoneId": "`+dns.id+`", "Name": "api.internal.`+gone+`", "Type": "A", "TTL": "60", "ResourceRecords": ["10.9.9.9"]}}`)
	a.in(otherRegion).stack("far-away", nil, roleMember("masters"))
	for _, name := range []string{"nodes", "masters"} {
		must(a.IAM.TagRole(ctx, &iam.TagRoleInput{RoleName: &name, Tags: kops(gone).forIAM()}))
	}
	before := a.picture()
	a.sweep(3).keeps(reasons{"nodes": plan.InStack, "masters": plan.InStack, members["Group"]: plan.InStack, "api.internal." + gone: plan.InStack})
	a.looksLike(before)
}
