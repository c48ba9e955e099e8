package kinds

import (
	"context"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var stack = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "stack", Label: "CloudFormation stack", Class: resource.Stack, Slow: true},
	Attribution: "eksctl's tags, if every member may go and none is data or set to be retained. The members of any other stack stay",
	WaitsFor:    "All that holds its members, and the cluster's stacks that import from it",
	// Describing all stacks also takes ListStacks.
	Reads:    []string{"cloudformation:DescribeStacks", "cloudformation:ListStacks", "cloudformation:ListStackResources", "cloudformation:GetTemplate"},
	Deletes:  []string{"cloudformation:DeleteStack"},
	ARNTypes: []string{"cloudformation:stack"},
	Depth:    resource.Witness, Keeps: untaggedByStacks, DetailsKeep: untaggedByStacks | resource.Stack,
	List: func(ctx context.Context, c client) (many, error) {
		pages := cloudformation.NewDescribeStacksPaginator(c.CloudFormation, &cloudformation.DescribeStacksInput{})
		return aws.Collect(ctx, pages, func(p *cloudformation.DescribeStacksOutput) []types.Stack { return p.Stacks },
			func(s types.Stack) one { return stackOf(c, s) })
	},
	AlsoInspect: func(s *resource.Suspects) func(one) bool {
		return always(s.Include(untaggedByStacks | resource.Endpoint | resource.Launcher | resource.ClusterPart))
	},
	Inspect: aws.OneByOne(stackGone, func(ctx context.Context, c client, r one) error {
		if isClaimed(r) {
			if err := readStackProtection(ctx, c, r); err != nil {
				return err
			}
		}
		return readMembers(ctx, c, r)
	}),
	Poll: pollEach(stackGone, func(ctx context.Context, c client, r one) (one, error) {
		now, err := describeStack(ctx, c, r)
		if now != nil && now.State != resource.Going {
			now.Failure = now.Note
		}
		return now, err
	}),
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.CloudFormation.DeleteStack(ctx, &cloudformation.DeleteStackInput{StackName: idOf(r)}))
	},
	Gone: stackGone,
})

// StackActions are what CloudFormation needs, beyond the kinds' own actions, to delete the members of eksctl's
// stacks, which it does with the caller's permissions. Each member's resource schema lists them.
var StackActions = []string{
	"ec2:DeleteRoute", "ec2:DisassociateRouteTable", "ec2:DisassociateAddress", "ec2:DisassociateVpcCidrBlock", "ec2:DisassociateSubnetCidrBlock",
	"autoscaling:UpdateAutoScalingGroup", "autoscaling:DescribeScalingActivities", "autoscaling:DescribeLifecycleHooks", "autoscaling:DeleteLifecycleHook",
	"eks:DescribeAccessEntry", "eks:DeleteAccessEntry", "iam:GetRolePolicy", "sqs:SetQueueAttributes", "events:DescribeRule",
}

// untaggedByStacks are the classes on whose members CloudFormation does not always write its own tags.
const untaggedByStacks = resource.Identity | resource.Messaging | resource.Template | resource.Zone | resource.Record | resource.Data

var stackGone = []string{"ValidationError:does not exist"}

// stackFittings are the types of member that hold nothing and have no life apart from another member.
var stackFittings = regexp.MustCompile(`^AWS::(EC2::(Route|SecurityGroup(In|E)gress|NetworkAclEntry|VPCCidrBlock|SubnetCidrBlock|VPCGatewayAttachment|\w+Association)|` +
	`IAM::(Policy|RolePolicy)|SQS::QueuePolicy|EKS::(AccessEntry|PodIdentityAssociation)|AutoScaling::(LifecycleHook|ScalingPolicy)|` +
	`ElasticLoadBalancingV2::Listener\w*|CloudFormation::WaitCondition\w*)$`)

func stackOf(c client, s types.Stack) one {
	r := &resource.Resource{
		ID: id(s.StackId), Name: sdk.ToString(s.StackName), Aliases: []resource.ID{c.Named("stack", s.StackName)}, Created: sdk.ToTime(s.CreationTime),
		Tags: aws.TagsOf(s.Tags, func(t types.Tag) resource.Tag { return aws.Tag(t.Key, t.Value) }),
		Note: strings.TrimSuffix(string(s.StackStatus)+": "+sdk.ToString(s.StackStatusReason), ": "),
	}
	switch {
	case s.StackStatus == types.StackStatusDeleteComplete:
		return nil
	case s.StackStatus == types.StackStatusDeleteInProgress:
		r.State = resource.Going
	case strings.HasSuffix(string(s.StackStatus), "_IN_PROGRESS"): // As it is while eksctl makes a cluster.
		r.Outsider = "an operation that is still running (" + string(s.StackStatus) + ")"
	}
	if sdk.ToBool(s.EnableTerminationProtection) {
		r.Lock = "termination protection"
	}
	// All but the stacks of pods' roles import from the cluster's own.
	forPods := r.Tags.HasPrefix("alpha.eksctl.io/iamserviceaccount-name", "alpha.eksctl.io/podidentityassociation-name", "alpha.eksctl.io/addon-name")
	if name := r.Tags.Get("alpha.eksctl.io/cluster-name"); name != "" && !forPods {
		r.Link(resource.Holds, c.Named("stack", new("eksctl-"+name+"-cluster")))
	}
	return r
}

func describeStack(ctx context.Context, c client, r one) (one, error) {
	out, err := c.CloudFormation.DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: idOf(r)})
	if err != nil || len(out.Stacks) == 0 {
		return nil, err
	}
	return stackOf(c, out.Stacks[0]), nil
}

var retention = regexp.MustCompile(`DeletionPolicy["']?\s*:\s*["']?(Retain|Snapshot)`)

func readStackProtection(ctx context.Context, c client, r one) error {
	now, err := describeStack(ctx, c, r) // Only a stack that is asked for by name shows its protection.
	if err != nil || now == nil {
		return err
	}
	r.Lock = now.Lock
	template, err := c.CloudFormation.GetTemplate(ctx, &cloudformation.GetTemplateInput{StackName: idOf(r)})
	if err == nil && retention.MatchString(sdk.ToString(template.TemplateBody)) {
		// Such a member would outlive the stack, and be reported as deleted.
		r.Contents = "a stack whose template retains a member"
	}
	return err
}

func readMembers(ctx context.Context, c client, r one) error {
	pages := cloudformation.NewListStackResourcesPaginator(c.CloudFormation, &cloudformation.ListStackResourcesInput{StackName: &r.Name})
	members, err := aws.Items(ctx, pages, func(p *cloudformation.ListStackResourcesOutput) []types.StackResourceSummary {
		return p.StackResourceSummaries
	})
	for _, m := range members {
		stackType, physical := sdk.ToString(m.ResourceType), sdk.ToString(m.PhysicalResourceId)
		if physical == "" || m.ResourceStatus == types.ResourceStatusDeleteComplete || stackFittings.MatchString(stackType) {
			continue
		}
		i := slices.IndexFunc(c.Kinds(), func(k *aws.Kind) bool { return slices.Contains(k.StackTypes, stackType) })
		// Deleting the stack would delete the member unexamined, with no snapshot and no question asked.
		if i < 0 || c.Kinds()[i].Class&(resource.Data|resource.Volume|resource.Zone|resource.Record) != 0 {
			r.Contents = "a stack that holds " + sdk.ToString(m.LogicalResourceId) + " (" + stackType + ")"
		}
		if stackType == recordSetType {
			r.Aliases = append(r.Aliases, stackedName(&physical))
			continue
		}
		r.Members = append(r.Members, resource.ID(physical))
		if i >= 0 {
			k, region := c.Kinds()[i], c.Region
			r.MemberKinds = append(r.MemberKinds, &k.Kind)
			if k.Global {
				region = resource.Global
			}
			r.Members = append(r.Members, resource.Named(k.Name, region, strings.ReplaceAll(physical, "|", "/")))
		}
	}
	return err
}
