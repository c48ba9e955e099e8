package sim

import (
	"slices"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"
)

func (q request) answerClassic(input any) (any, error) {
	switch in := input.(type) {
	case *elb.DescribeLoadBalancersInput:
		items, next, err := listBalancing(q, q.findNamed, in.LoadBalancerNames, listing{kind: ClassicBalancer, size: in.PageSize, token: in.Marker}, (*record).asClassicBalancer)
		return &elb.DescribeLoadBalancersOutput{LoadBalancerDescriptions: items, NextMarker: next}, err
	case *elb.DescribeTagsInput:
		balancers, err := findAll(q.findNamed, ClassicBalancer, in.LoadBalancerNames, balancingBatch)
		return &elb.DescribeTagsOutput{TagDescriptions: each(balancers, func(r *record) types.TagDescription {
			tags := renderTags(r.Tags, func(key, value *string) types.Tag { return types.Tag{Key: key, Value: value} })
			return types.TagDescription{LoadBalancerName: new(r.Name), Tags: tags}
		})}, err
	case *elb.DescribeInstanceHealthInput:
		r, err := q.findNamed(ClassicBalancer, in.LoadBalancerName)
		if err != nil {
			return nil, err
		}
		return &elb.DescribeInstanceHealthOutput{InstanceStates: each(r.existing(r.Targets), func(id string) types.InstanceState {
			if r.healthy(id) {
				return types.InstanceState{InstanceId: &id, State: new("InService")}
			}
			return types.InstanceState{InstanceId: &id, State: new("OutOfService")}
		})}, nil
	case *elb.DeleteLoadBalancerInput:
		return &elb.DeleteLoadBalancerOutput{}, removeIfThere(q.findNamed, ClassicBalancer, in.LoadBalancerName)
	case *elb.AddTagsInput:
		return &elb.AddTagsOutput{}, retag(q.findNamed, ClassicBalancer, in.LoadBalancerNames, 1, in.Tags, func(r *record, t types.Tag) error { return r.setTag(t.Key, t.Value) })
	case *elb.RemoveTagsInput:
		return &elb.RemoveTagsOutput{}, retag(q.findNamed, ClassicBalancer, in.LoadBalancerNames, 1, in.Tags, func(r *record, t types.TagKeyOnly) error { return r.unsetTag(t.Key, nil) })
	}
	return nil, errNotModelled
}

func (r *record) asClassicBalancer() types.LoadBalancerDescription {
	return types.LoadBalancerDescription{
		LoadBalancerName: new(r.Name), DNSName: r.dnsName(), Scheme: new(r.scheme()), CreatedTime: new(r.Created),
		VPCId: new(r.VPC), Subnets: slices.Clone(r.Subnets), SecurityGroups: slices.Clone(r.Groups),
		Instances: each(r.Targets, func(id string) types.Instance { return types.Instance{InstanceId: &id} }),
	}
}
