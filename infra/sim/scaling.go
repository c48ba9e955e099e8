package sim

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

func (q request) answerScaling(input any) (any, error) {
	switch in := input.(type) {
	case *autoscaling.DescribeAutoScalingGroupsInput:
		if len(in.Filters) > 0 {
			return nil, refusal("UnsupportedOperation", "The simulated account does not filter scaling groups")
		}
		items, next, err := listScaling(q, in.AutoScalingGroupNames, listing{kind: ScalingGroup, size: in.MaxRecords, token: in.NextToken}, (*record).asScalingGroup)
		return &autoscaling.DescribeAutoScalingGroupsOutput{AutoScalingGroups: items, NextToken: next}, err
	case *autoscaling.DescribeLaunchConfigurationsInput:
		items, next, err := listScaling(q, in.LaunchConfigurationNames, listing{kind: LaunchConfiguration, size: in.MaxRecords, token: in.NextToken}, (*record).asLaunchConfiguration)
		return &autoscaling.DescribeLaunchConfigurationsOutput{LaunchConfigurations: items, NextToken: next}, err
	case *autoscaling.DeleteAutoScalingGroupInput:
		r, err := q.findNamed(ScalingGroup, in.AutoScalingGroupName)
		if err != nil {
			return nil, err
		}
		if !aws.ToBool(in.ForceDelete) && r.hasUser(Instance) {
			return nil, refusal("ResourceInUse", "You cannot delete an AutoScalingGroup while there are instances still in the group")
		}
		return &autoscaling.DeleteAutoScalingGroupOutput{}, r.delete()
	case *autoscaling.SuspendProcessesInput:
		r, err := q.findNamed(ScalingGroup, in.AutoScalingGroupName)
		if err == nil && (len(in.ScalingProcesses) == 0 || slices.Contains(in.ScalingProcesses, "Launch")) {
			r.Suspended = true
		}
		return &autoscaling.SuspendProcessesOutput{}, err
	case *autoscaling.DeleteLaunchConfigurationInput:
		return &autoscaling.DeleteLaunchConfigurationOutput{}, remove(q.findNamed, LaunchConfiguration, in.LaunchConfigurationName)
	case *autoscaling.CreateOrUpdateTagsInput:
		return &autoscaling.CreateOrUpdateTagsOutput{}, q.retagScaling(in.Tags, (*record).setTag)
	case *autoscaling.DeleteTagsInput:
		return &autoscaling.DeleteTagsOutput{}, q.retagScaling(in.Tags, (*record).unsetTag)
	}
	return nil, errNotModelled
}

// listScaling lists the named resources, leaving out those that are missing, or all of the kind if none is named.
func listScaling[T any](q request, names []string, l listing, render func(*record) T) ([]T, *string, error) {
	if len(names) > int(cmp.Or(aws.ToInt32(l.size), 50)) {
		return nil, nil, refusal("ValidationError", "The call has more names than fit a page")
	}
	for _, name := range names {
		if r, _ := q.findNamed(l.kind, &name); r != nil {
			l.among = append(l.among, r)
		}
	}
	if l.among = oldestFirst(l.among); len(names) == 0 {
		l.among = q.byKind[l.kind]
	}
	return page(q, l, render)
}

func (q request) retagScaling(tags []types.Tag, change func(r *record, key, value *string) error) error {
	for _, tag := range tags {
		r, err := q.findNamed(ScalingGroup, tag.ResourceId)
		if err != nil {
			return err
		}
		if err := change(r, tag.Key, tag.Value); err != nil {
			return err
		}
	}
	return nil
}

func (r *record) asScalingGroup() types.AutoScalingGroup {
	group := types.AutoScalingGroup{
		AutoScalingGroupARN: new(r.ID), AutoScalingGroupName: new(r.Name), CreatedTime: new(r.Created), Status: optional(r.State),
		MinSize: new(r.Size), MaxSize: new(r.Size), DesiredCapacity: new(r.Size),
		VPCZoneIdentifier: new(strings.Join(r.Subnets, ",")), TargetGroupARNs: slices.Clone(r.TargetGroups),
		LoadBalancerNames: each(r.Targets, func(id string) string { return r.ref(id).Name }),
		Tags: renderTags(r.Tags, func(key, value *string) types.TagDescription {
			return types.TagDescription{Key: key, Value: value, ResourceId: new(r.Name), ResourceType: new("auto-scaling-group"), PropagateAtLaunch: new(true)}
		}),
		Instances: each(r.parts(Instance), func(member *record) types.Instance {
			if member.going {
				return types.Instance{InstanceId: new(member.ID), LifecycleState: types.LifecycleStateTerminating}
			}
			return types.Instance{InstanceId: new(member.ID), LifecycleState: types.LifecycleStateInService}
		}),
	}
	if r.Protected {
		group.DeletionProtection = types.DeletionProtectionPreventAllDeletion
	}
	if template := r.ref(r.Template); template.Kind == LaunchTemplate {
		group.LaunchTemplate = &types.LaunchTemplateSpecification{LaunchTemplateId: new(template.ID), LaunchTemplateName: new(template.Name), Version: new(r.Version)}
	} else {
		group.LaunchConfigurationName = optional(template.Name)
	}
	return group
}

func (r *record) asLaunchConfiguration() types.LaunchConfiguration {
	return types.LaunchConfiguration{
		LaunchConfigurationARN: new(r.ID), LaunchConfigurationName: new(r.Name), CreatedTime: new(r.Created),
		SecurityGroups: slices.Clone(r.Groups), KeyName: new(r.ref(r.KeyPair).Name),
	}
}
