package sim

import (
	"slices"
	"strconv"
	"strings"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
)

// balancingBatch is how many resources one read may name, in both balancer APIs.
const balancingBatch = 20

func (q request) answerBalancers(input any) (any, error) {
	switch in := input.(type) {
	case *elb.DescribeLoadBalancersInput:
		items, next, err := listBalancing(q, q.findARNOrName, slices.Concat(in.LoadBalancerArns, in.Names), listing{kind: Balancer, size: in.PageSize, token: in.Marker}, (*record).asBalancer)
		return &elb.DescribeLoadBalancersOutput{LoadBalancers: items, NextMarker: next}, err
	case *elb.DescribeTargetGroupsInput:
		l := listing{kind: TargetGroup, size: in.PageSize, token: in.Marker}
		if in.LoadBalancerArn != nil {
			balancer, err := q.find(Balancer, in.LoadBalancerArn)
			if err != nil {
				return nil, err
			}
			l.matches = func(r *record) bool { return slices.Contains(balancer.TargetGroups, r.ID) }
		}
		items, next, err := listBalancing(q, q.findARNOrName, slices.Concat(in.TargetGroupArns, in.Names), l, (*record).asTargetGroup)
		return &elb.DescribeTargetGroupsOutput{TargetGroups: items, NextMarker: next}, err
	case *elb.DescribeTagsInput:
		records, err := findAll(q.findTaggable, "", in.ResourceArns, balancingBatch)
		return &elb.DescribeTagsOutput{TagDescriptions: each(records, func(r *record) types.TagDescription {
			return types.TagDescription{ResourceArn: new(r.ID), Tags: renderTags(r.Tags, func(key, value *string) types.Tag { return types.Tag{Key: key, Value: value} })}
		})}, err
	case *elb.DescribeTargetHealthInput:
		r, err := q.find(TargetGroup, in.TargetGroupArn)
		if err != nil {
			return nil, err
		}
		return &elb.DescribeTargetHealthOutput{TargetHealthDescriptions: r.targetHealth()}, nil
	case *elb.DescribeLoadBalancerAttributesInput:
		r, err := q.find(Balancer, in.LoadBalancerArn)
		if err != nil {
			return nil, err
		}
		protection := types.LoadBalancerAttribute{Key: new("deletion_protection.enabled"), Value: new(strconv.FormatBool(r.Protected))}
		return &elb.DescribeLoadBalancerAttributesOutput{Attributes: []types.LoadBalancerAttribute{protection}}, nil
	case *elb.DeleteLoadBalancerInput:
		return &elb.DeleteLoadBalancerOutput{}, removeIfThere(q.find, Balancer, in.LoadBalancerArn)
	case *elb.DeleteTargetGroupInput:
		return &elb.DeleteTargetGroupOutput{}, removeIfThere(q.find, TargetGroup, in.TargetGroupArn)
	case *elb.DeregisterTargetsInput:
		r, err := q.find(TargetGroup, in.TargetGroupArn)
		if err == nil {
			r.Targets = slices.DeleteFunc(r.Targets, func(id string) bool {
				return slices.ContainsFunc(in.Targets, func(t types.TargetDescription) bool { return *t.Id == id || *t.Id == r.ref(id).IP })
			})
		}
		return &elb.DeregisterTargetsOutput{}, err
	case *elb.AddTagsInput:
		return &elb.AddTagsOutput{}, retag(q.findTaggable, "", in.ResourceArns, 1, in.Tags, func(r *record, t types.Tag) error { return r.setTag(t.Key, t.Value) })
	case *elb.RemoveTagsInput:
		return &elb.RemoveTagsOutput{}, retag(q.findTaggable, "", in.ResourceArns, 1, in.TagKeys, func(r *record, key string) error { return r.unsetTag(&key, nil) })
	}
	return nil, errNotModelled
}

func (q request) findARNOrName(kind Kind, id *string) (*record, error) {
	if strings.HasPrefix(*id, "arn:") {
		return q.find(kind, id)
	}
	return q.findNamed(kind, id)
}

func (q request) findTaggable(_ Kind, arn *string) (*record, error) {
	if strings.Contains(*arn, ":targetgroup/") {
		return q.find(TargetGroup, arn)
	}
	return q.find(Balancer, arn)
}

// listBalancing lists the named resources, or all of the kind if none is named.
func listBalancing[T any](q request, find finder, names []string, l listing, render func(*record) T) ([]T, *string, error) {
	if len(names) == 0 {
		l.among = q.byKind[l.kind]
		return page(q, l, render)
	}
	named, err := findAll(find, l.kind, names, balancingBatch)
	return each(named, render), nil, err
}

func (r *record) dnsName() *string { return new(r.Name + "." + r.Region + ".elb.example") }

func (r *record) scheme() string {
	if r.Public {
		return "internet-facing"
	}
	return "internal"
}

func (r *record) asBalancer() types.LoadBalancer {
	balancer := types.LoadBalancer{
		LoadBalancerArn: new(r.ID), LoadBalancerName: new(r.Name), DNSName: r.dnsName(), Type: types.LoadBalancerTypeEnum(r.Type),
		Scheme: types.LoadBalancerSchemeEnum(r.scheme()), State: &types.LoadBalancerState{Code: types.LoadBalancerStateEnum(r.State)},
		CreatedTime: new(r.Created), VpcId: new(r.VPC), SecurityGroups: slices.Clone(r.Groups),
	}
	for i, subnet := range r.Subnets {
		zone := types.AvailabilityZone{SubnetId: &subnet, ZoneName: new(r.ref(subnet).Zone)}
		if i < len(r.Addresses) {
			zone.LoadBalancerAddresses = []types.LoadBalancerAddress{{AllocationId: new(r.Addresses[i])}}
		}
		balancer.AvailabilityZones = append(balancer.AvailabilityZones, zone)
	}
	return balancer
}

func (r *record) asTargetGroup() types.TargetGroup {
	return types.TargetGroup{
		TargetGroupArn: new(r.ID), TargetGroupName: new(r.Name), TargetType: types.TargetTypeEnum(r.Type),
		VpcId: optional(r.VPC), LoadBalancerArns: ids(r.usedBy(Balancer)),
	}
}

// healthy tells whether a target of this balancer or target group passes its checks.
func (r *record) healthy(id string) bool {
	target := r.ref(id)
	return !r.Unhealthy && target.exists() && (target.State == running || target.State == inUse)
}

// targetHealth leaves out terminated instances, but nothing deregisters an address. A target that is not in the account
// stands for an address outside it, and is healthy unless the group says otherwise.
func (r *record) targetHealth() []types.TargetHealthDescription {
	var all []types.TargetHealthDescription
	for _, id := range r.Targets {
		target, state := r.ref(id), types.TargetHealthStateEnumUnhealthy
		if !r.hasUser(Balancer) {
			state = types.TargetHealthStateEnumUnused
		} else if r.healthy(id) || target.ID == "" && !r.Unhealthy {
			state = types.TargetHealthStateEnumHealthy
		}
		if r.Type == "ip" && target.IP != "" {
			id = target.IP
		} else if target.Kind == Instance && target.gone {
			continue
		}
		all = append(all, types.TargetHealthDescription{Target: &types.TargetDescription{Id: &id}, TargetHealth: &types.TargetHealth{State: state}})
	}
	return all
}
