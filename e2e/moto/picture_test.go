//go:build e2e

package moto

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/efs"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
)

// picture is AWS's own description of each thing in the account, read with none of the product's listings.
type picture []string

// tombstones mark what AWS goes on listing for a while after it has gone.
var tombstones = []string{`"Name":"terminated"`, `"State":"deleted"`, `"Code":"deleted"`, `"StackStatus":"DELETE_COMPLETE"`}

func draw[Item any](p *picture, kind string, items ...Item) {
	for _, item := range items {
		text := string(must(json.Marshal(item)))
		if !slices.ContainsFunc(tombstones, func(mark string) bool { return strings.Contains(text, mark) }) {
			*p = append(*p, kind+" "+text)
		}
	}
}

func (a *account) picture() picture {
	var p picture
	a.drawEC2(&p)
	a.drawIAM(&p)
	a.drawMessaging(&p)
	a.drawData(&p)
	ctx := a.t.Context()
	draw(&p, "scaling-group", must(a.AutoScaling.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{})).AutoScalingGroups...)
	draw(&p, "classic-balancer", must(a.ELB.DescribeLoadBalancers(ctx, &elb.DescribeLoadBalancersInput{})).LoadBalancerDescriptions...)
	draw(&p, "balancer", must(a.ELBv2.DescribeLoadBalancers(ctx, &elbv2.DescribeLoadBalancersInput{})).LoadBalancers...)
	draw(&p, "target-group", must(a.ELBv2.DescribeTargetGroups(ctx, &elbv2.DescribeTargetGroupsInput{})).TargetGroups...)
	draw(&p, "eks-cluster", must(a.EKS.ListClusters(ctx, &eks.ListClustersInput{})).Clusters...)
	draw(&p, "stack", must(a.CloudFormation.DescribeStacks(ctx, &cloudformation.DescribeStacksInput{})).Stacks...)
	for _, zone := range must(a.Route53.ListHostedZones(ctx, &route53.ListHostedZonesInput{})).HostedZones {
		draw(&p, "zone", *zone.Name)
		draw(&p, "record", must(a.Route53.ListResourceRecordSets(ctx, &route53.ListResourceRecordSetsInput{HostedZoneId: zone.Id})).ResourceRecordSets...)
	}
	return p
}

func (a *account) drawEC2(p *picture) {
	ctx, api := a.t.Context(), a.EC2
	for _, reservation := range must(api.DescribeInstances(ctx, &ec2.DescribeInstancesInput{})).Reservations {
		draw(p, "instance", reservation.Instances...)
	}
	draw(p, "volume", must(api.DescribeVolumes(ctx, &ec2.DescribeVolumesInput{})).Volumes...)
	draw(p, "snapshot", must(api.DescribeSnapshots(ctx, &ec2.DescribeSnapshotsInput{Filters: []ec2types.Filter{{Name: new("owner-id"), Values: []string{a.ID}}}})).Snapshots...)
	draw(p, "interface", must(api.DescribeNetworkInterfaces(ctx, &ec2.DescribeNetworkInterfacesInput{})).NetworkInterfaces...)
	draw(p, "address", must(api.DescribeAddresses(ctx, &ec2.DescribeAddressesInput{})).Addresses...)
	draw(p, "group", must(api.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{})).SecurityGroups...)
	draw(p, "nat-gateway", must(api.DescribeNatGateways(ctx, &ec2.DescribeNatGatewaysInput{})).NatGateways...)
	draw(p, "internet-gateway", must(api.DescribeInternetGateways(ctx, &ec2.DescribeInternetGatewaysInput{})).InternetGateways...)
	draw(p, "endpoint", must(api.DescribeVpcEndpoints(ctx, &ec2.DescribeVpcEndpointsInput{})).VpcEndpoints...)
	draw(p, "route-table", must(api.DescribeRouteTables(ctx, &ec2.DescribeRouteTablesInput{})).RouteTables...)
	draw(p, "subnet", must(api.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{})).Subnets...)
	draw(p, "vpc", must(api.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{})).Vpcs...)
	draw(p, "dhcp-options", must(api.DescribeDhcpOptions(ctx, &ec2.DescribeDhcpOptionsInput{})).DhcpOptions...)
	draw(p, "template", must(api.DescribeLaunchTemplates(ctx, &ec2.DescribeLaunchTemplatesInput{})).LaunchTemplates...)
	draw(p, "flow-log", must(api.DescribeFlowLogs(ctx, &ec2.DescribeFlowLogsInput{})).FlowLogs...)
	draw(p, "peering", must(api.DescribeVpcPeeringConnections(ctx, &ec2.DescribeVpcPeeringConnectionsInput{})).VpcPeeringConnections...)
	draw(p, "vpn-gateway", must(api.DescribeVpnGateways(ctx, &ec2.DescribeVpnGatewaysInput{})).VpnGateways...)
	draw(p, "transit-attachment", must(api.DescribeTransitGatewayVpcAttachments(ctx, &ec2.DescribeTransitGatewayVpcAttachmentsInput{})).TransitGatewayVpcAttachments...)
}

func (a *account) drawIAM(p *picture) {
	ctx := a.t.Context()
	for _, role := range must(a.IAM.ListRoles(ctx, &iam.ListRolesInput{})).Roles {
		draw(p, "role", must(a.IAM.GetRole(ctx, &iam.GetRoleInput{RoleName: role.RoleName})).Role)
		draw(p, "inline policy of "+*role.RoleName, must(a.IAM.ListRolePolicies(ctx, &iam.ListRolePoliciesInput{RoleName: role.RoleName})).PolicyNames...)
		draw(p, "policy of "+*role.RoleName, must(a.IAM.ListAttachedRolePolicies(ctx, &iam.ListAttachedRolePoliciesInput{RoleName: role.RoleName})).AttachedPolicies...)
	}
	draw(p, "profile", must(a.IAM.ListInstanceProfiles(ctx, &iam.ListInstanceProfilesInput{})).InstanceProfiles...)
	for _, policy := range must(a.IAM.ListPolicies(ctx, &iam.ListPoliciesInput{Scope: iamtypes.PolicyScopeTypeLocal})).Policies {
		draw(p, "version of "+*policy.PolicyName, must(a.IAM.ListPolicyVersions(ctx, &iam.ListPolicyVersionsInput{PolicyArn: policy.Arn})).Versions...)
	}
	draw(p, "provider", must(a.IAM.ListOpenIDConnectProviders(ctx, &iam.ListOpenIDConnectProvidersInput{})).OpenIDConnectProviderList...)
}

func (a *account) drawMessaging(p *picture) {
	ctx := a.t.Context()
	draw(p, "queue", must(a.SQS.ListQueues(ctx, &sqs.ListQueuesInput{})).QueueUrls...)
	for _, bus := range must(a.Events.ListEventBuses(ctx, &eventbridge.ListEventBusesInput{})).EventBuses {
		for _, rule := range must(a.Events.ListRules(ctx, &eventbridge.ListRulesInput{EventBusName: bus.Name})).Rules {
			draw(p, "rule", rule)
			draw(p, "target", must(a.Events.ListTargetsByRule(ctx, &eventbridge.ListTargetsByRuleInput{EventBusName: bus.Name, Rule: rule.Name})).Targets...)
		}
	}
}

func (a *account) drawData(p *picture) {
	ctx := a.t.Context()
	for _, bucket := range must(a.S3.ListBuckets(ctx, &s3.ListBucketsInput{})).Buckets {
		draw(p, "bucket", *bucket.Name)
		draw(p, "object in "+*bucket.Name, must(a.S3.ListObjectVersions(ctx, &s3.ListObjectVersionsInput{Bucket: bucket.Name})).Versions...)
	}
	draw(p, "log-group", must(a.Logs.DescribeLogGroups(ctx, &cloudwatchlogs.DescribeLogGroupsInput{})).LogGroups...)
	for _, system := range must(a.EFS.DescribeFileSystems(ctx, &efs.DescribeFileSystemsInput{})).FileSystems {
		system.SizeInBytes = nil // It holds the time of the call.
		draw(p, "file-system", system)
	}
	draw(p, "access-point", must(a.EFS.DescribeAccessPoints(ctx, &efs.DescribeAccessPointsInput{})).AccessPoints...)
}

// looksLike expects the account to be as pictured, but for one new thing that holds each of the extra texts.
func (a *account) looksLike(before picture, extra ...string) {
	a.t.Helper()
	now := a.picture()
	for _, thing := range before {
		if i := slices.Index(now, thing); i >= 0 {
			now = slices.Delete(now, i, i+1)
		} else {
			a.t.Errorf("gone or changed: %s", thing)
		}
	}
	for _, text := range extra {
		if i := slices.IndexFunc(now, func(thing string) bool { return strings.Contains(thing, text) }); i >= 0 {
			now = slices.Delete(now, i, i+1)
		} else {
			a.t.Errorf("nothing new holds %s", text)
		}
	}
	for _, thing := range now {
		a.t.Errorf("left or changed: %s", thing)
	}
}
