package kinds_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
)

const stackName = "eksctl-gone-cluster"

// cannedStack is eksctl's stack of one VPC, whose deletion has failed before.
type cannedStack struct {
	types.Stack
	vpc       string
	members   []types.StackResourceSummary
	protected bool
}

func member(sort, physical string, status types.ResourceStatus) types.StackResourceSummary {
	return types.StackResourceSummary{ResourceType: &sort, LogicalResourceId: new("Member"), PhysicalResourceId: &physical, ResourceStatus: status}
}

func failedStack(w *world) *cannedStack {
	s := &cannedStack{vpc: w.home.VPC(nil), Stack: types.Stack{
		StackId: new("arn:aws:cloudformation:us-east-1:123456789012:stack/" + stackName + "/1"), StackName: new(stackName),
		StackStatus: types.StackStatusDeleteFailed, StackStatusReason: new("The following resource(s) failed to delete: [VPC]."),
		Tags: []types.Tag{{Key: new("alpha.eksctl.io/cluster-name"), Value: new(gone)}},
	}}
	s.members = []types.StackResourceSummary{
		member("AWS::EC2::VPC", s.vpc, types.ResourceStatusDeleteFailed), member("AWS::S3::Bucket", "deleted-already", types.ResourceStatusDeleteComplete),
	}
	answer(w, func(in *cloudformation.DescribeStacksInput) (*cloudformation.DescribeStacksOutput, error) {
		shown := s.Stack
		if in.StackName != nil { // The listing leaves protection out.
			shown.EnableTerminationProtection = &s.protected
		}
		return &cloudformation.DescribeStacksOutput{Stacks: []types.Stack{shown}}, nil
	})
	answer(w, func(*cloudformation.ListStackResourcesInput) (*cloudformation.ListStackResourcesOutput, error) {
		return &cloudformation.ListStackResourcesOutput{StackResourceSummaries: s.members}, nil
	})
	answer(w, func(in *cloudformation.DeleteStackInput) (*cloudformation.DeleteStackOutput, error) {
		if in.RetainResources != nil || in.DeletionMode != "" {
			w.t.Errorf("the stack's members were abandoned: %+v", in)
		}
		if w.Delete(s.vpc) == nil {
			s.StackStatus = types.StackStatusDeleteComplete
		}
		return &cloudformation.DeleteStackOutput{}, nil
	})
	return s
}

func TestAFailedStackGoesOnceWhatBlockedItIsCleared(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		s := failedStack(w)
		group := w.home.SecurityGroup(s.vpc, "k8s-elb-left", owned)
		w.sweep(sweep.Done)
		w.holds(false, s.vpc, group)
		w.sent("DeleteSecurityGroup", "DeleteStack")
		w.neverSent("DeleteVpc")
	})
}

func TestAStackThatGoesOnFailingIsReportedWithItsReason(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		s := failedStack(w)
		always[cloudformation.DeleteStackInput](w, &cloudformation.DeleteStackOutput{})
		if kept := w.keptAs(w.sweep(sweep.Left), stackName, plan.Refused); !strings.Contains(kept.Detail, "failed to delete: [VPC]") {
			t.Errorf("the reason is %q", kept.Detail)
		}
		w.holds(true, s.vpc)
	})
}

func TestAStackStaysWhole(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*world, *cannedStack)
		status  sweep.Status
		reason  plan.Reason
	}{
		"with termination protection": {func(_ *world, s *cannedStack) { s.protected = true }, sweep.Left, plan.Protected},
		"while it is being made":      {func(_ *world, s *cannedStack) { s.StackStatus = types.StackStatusCreateInProgress }, sweep.Left, plan.Stranger},
		"with a tenant in its VPC":    {func(w *world, s *cannedStack) { w.home.Database(w.home.Subnet(s.vpc, nil)) }, sweep.Left, plan.InUse},
		"with a database": {func(_ *world, s *cannedStack) {
			s.members = append(s.members, member("AWS::RDS::DBInstance", "orders", types.ResourceStatusCreateComplete))
		}, sweep.Done, plan.NeverDeleted},
		"with a member that could not be read": {func(w *world, s *cannedStack) {
			s.members = append(s.members, member("AWS::SQS::Queue", "jobs", types.ResourceStatusCreateComplete))
			w.SetFaults(sim.Faults{Deny: []string{"sqs:"}})
		}, sweep.Failed, plan.Unread},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(_ *testing.T, w *world) {
				s := failedStack(w)
				c.arrange(w, s)
				w.keptAs(w.sweep(c.status), stackName, c.reason)
				w.holds(true, s.vpc)
				w.neverSent("DeleteStack", "DeleteVpc")
			})
		})
	}
}
