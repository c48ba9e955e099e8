package kinds

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"golang.org/x/sync/errgroup"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var instance = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "instance", Label: "instance", Class: resource.Machine, Slow: true},
	Attribution: byTag + ", or a member of the cluster's scaling group or Spot request",
	WaitsFor:    "The deletion of whatever would replace it to be accepted",
	Reads:       []string{"ec2:DescribeInstances", "ec2:DescribeInstanceAttribute"},
	Deletes:     []string{"ec2:TerminateInstances"},
	StackTypes:  []string{"AWS::EC2::Instance"}, ARNTypes: []string{"ec2:instance"},
	List: unfiltered(listInstances), Depth: resource.Pulse, Keeps: resource.Everything,
	Inspect: aws.OneByOne(instanceGone, readInstanceProtection),
	Poll:    filteredBy("instance-id", listInstances),
	DeleteMany: func(ctx context.Context, c client, rs many) error {
		return errorOf(c.EC2.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: aws.IDs(rs)}))
	},
	Batch: 1000, Gone: instanceGone, Tagger: ec2Tagger,
})

var instanceGone = []string{"InvalidInstanceID.NotFound"}

func listInstances(ctx context.Context, c client, filters ...types.Filter) (many, error) {
	pages := ec2.NewDescribeInstancesPaginator(c.EC2, &ec2.DescribeInstancesInput{Filters: filters, MaxResults: fullPage, IncludeManagedResources: showManaged})
	return aws.Collect(ctx, pages, func(p *ec2.DescribeInstancesOutput) []types.Instance {
		return slices.Concat(aws.Map(p.Reservations, func(r types.Reservation) []types.Instance { return r.Instances })...)
	}, func(i types.Instance) one {
		r := &resource.Resource{
			ID: id(i.InstanceId), VPC: id(i.VpcId), Tags: aws.FromEC2(i.Tags), Created: sdk.ToTime(i.LaunchTime),
			Usage: resource.Usage{Type: string(i.InstanceType), Units: 1},
		}
		r.Link(resource.Holds, append(groupIDs(i.SecurityGroups), id(i.SubnetId))...)
		r.Link(resource.Uses, c.Named("key-pair", i.KeyName))
		if i.IamInstanceProfile != nil {
			r.Link(resource.Uses, id(i.IamInstanceProfile.Arn))
		}
		if i.Placement != nil {
			r.Link(resource.Holds, c.Named("placement-group", i.Placement.GroupName))
		}
		r.Parent = cmp.Or(c.Named("scaling-group", new(r.Tags.Get("aws:autoscaling:groupName"))),
			resource.ID(r.Tags.Get("aws:ec2spot:fleet-request-id")), resource.ID(r.Tags.Get("aws:ec2:fleet-id")))
		r.Bond = resource.Member
		r.Link(resource.UsedBy, r.Parent)
		operatedBy(c, r, i.Operator)
		r.Inspected = i.InstanceLifecycle == types.InstanceLifecycleTypeSpot // It can have neither protection.
		if i.State == nil {
			return r
		}
		return inState(r, i.State.Name)
	})
}

// readInstanceProtection reads the two flags that no listing shows. Auto Scaling ignores them, so this is
// all that stops a group's deletion from ending a protected member.
func readInstanceProtection(ctx context.Context, c client, r one) error {
	var group errgroup.Group
	var termination, stop bool
	for attribute, isSet := range map[types.InstanceAttributeName]*bool{
		types.InstanceAttributeNameDisableApiTermination: &termination, types.InstanceAttributeNameDisableApiStop: &stop,
	} {
		group.Go(func() error {
			out, err := c.EC2.DescribeInstanceAttribute(ctx, &ec2.DescribeInstanceAttributeInput{InstanceId: idOf(r), Attribute: attribute})
			if err != nil {
				return err
			}
			flag := out.DisableApiTermination
			if isSet == &stop {
				flag = out.DisableApiStop
			}
			*isSet = flag != nil && sdk.ToBool(flag.Value)
			return nil
		})
	}
	err := group.Wait()
	if termination {
		r.Lock = "termination protection"
	} else if stop {
		r.Lock = "stop protection"
	}
	return err
}
