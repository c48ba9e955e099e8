package sim

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"
)

func (q request) writeEC2(input any) (any, error) {
	switch in := input.(type) {
	case *ec2.DeleteSnapshotInput:
		return &ec2.DeleteSnapshotOutput{}, remove(q.find, Snapshot, in.SnapshotId)
	case *ec2.DeleteVolumeInput:
		return &ec2.DeleteVolumeOutput{}, remove(q.find, Volume, in.VolumeId)
	case *ec2.DeleteNetworkInterfaceInput:
		return &ec2.DeleteNetworkInterfaceOutput{}, remove(q.find, Interface, in.NetworkInterfaceId)
	case *ec2.ReleaseAddressInput:
		return &ec2.ReleaseAddressOutput{}, remove(q.find, Address, in.AllocationId)
	case *ec2.DeleteSecurityGroupInput:
		return &ec2.DeleteSecurityGroupOutput{Return: new(true)}, remove(q.find, SecurityGroup, in.GroupId)
	case *ec2.DeleteNatGatewayInput:
		return &ec2.DeleteNatGatewayOutput{NatGatewayId: in.NatGatewayId}, remove(q.find, NATGateway, in.NatGatewayId)
	case *ec2.DeleteInternetGatewayInput:
		return &ec2.DeleteInternetGatewayOutput{}, remove(q.find, InternetGateway, in.InternetGatewayId)
	case *ec2.DeleteEgressOnlyInternetGatewayInput:
		return &ec2.DeleteEgressOnlyInternetGatewayOutput{ReturnCode: new(true)}, remove(q.find, EgressOnlyGateway, in.EgressOnlyInternetGatewayId)
	case *ec2.DeleteRouteTableInput:
		return &ec2.DeleteRouteTableOutput{}, remove(q.find, RouteTable, in.RouteTableId)
	case *ec2.DeleteNetworkAclInput:
		return &ec2.DeleteNetworkAclOutput{}, remove(q.find, NetworkACL, in.NetworkAclId)
	case *ec2.DeleteSubnetInput:
		return &ec2.DeleteSubnetOutput{}, remove(q.find, Subnet, in.SubnetId)
	case *ec2.DeleteVpcInput:
		return &ec2.DeleteVpcOutput{}, remove(q.find, VPC, in.VpcId)
	case *ec2.DeleteDhcpOptionsInput:
		return &ec2.DeleteDhcpOptionsOutput{}, remove(q.find, DHCPOptions, in.DhcpOptionsId)
	case *ec2.DeleteVpcPeeringConnectionInput:
		return &ec2.DeleteVpcPeeringConnectionOutput{Return: new(true)}, remove(q.find, Peering, in.VpcPeeringConnectionId)
	case *ec2.DeleteVpnGatewayInput:
		return &ec2.DeleteVpnGatewayOutput{}, remove(q.find, VPNGateway, in.VpnGatewayId)
	case *ec2.DeleteTransitGatewayVpcAttachmentInput:
		return &ec2.DeleteTransitGatewayVpcAttachmentOutput{}, remove(q.find, TransitAttachment, in.TransitGatewayAttachmentId)
	case *ec2.DeleteKeyPairInput:
		return &ec2.DeleteKeyPairOutput{Return: new(true)}, removeIfThere(q.orNamed(in.KeyName), KeyPair, in.KeyPairId)
	case *ec2.DeleteLaunchTemplateInput:
		return &ec2.DeleteLaunchTemplateOutput{}, remove(q.orNamed(in.LaunchTemplateName), LaunchTemplate, in.LaunchTemplateId)
	case *ec2.DetachInternetGatewayInput:
		return &ec2.DetachInternetGatewayOutput{}, q.detachGateway(InternetGateway, in.InternetGatewayId, in.VpcId)
	case *ec2.DetachVolumeInput:
		return &ec2.DetachVolumeOutput{}, q.detachVolume(in)
	case *ec2.DetachVpnGatewayInput:
		return &ec2.DetachVpnGatewayOutput{}, q.detachGateway(VPNGateway, in.VpnGatewayId, in.VpcId)
	case *ec2.RevokeSecurityGroupIngressInput:
		return &ec2.RevokeSecurityGroupIngressOutput{Return: new(true)}, q.revoke(in.GroupId, in.SecurityGroupRuleIds, false)
	case *ec2.RevokeSecurityGroupEgressInput:
		return &ec2.RevokeSecurityGroupEgressOutput{Return: new(true)}, q.revoke(in.GroupId, in.SecurityGroupRuleIds, true)
	case *ec2.DeleteVpcEndpointsInput:
		return q.deleteEndpoints(in.VpcEndpointIds)
	case *ec2.TerminateInstancesInput:
		if aws.ToBool(in.Force) || aws.ToBool(in.SkipOsShutdown) { // So that every test fails if a shutdown is not a normal one.
			return nil, errNotModelled
		}
		return q.terminate(in.InstanceIds)
	case *ec2.ModifyInstanceAttributeInput:
		return &ec2.ModifyInstanceAttributeOutput{}, q.modifyInstance(in)
	case *ec2.CreateSnapshotInput:
		return q.createSnapshot(in)
	case *ec2.CreateVolumeInput:
		return q.createVolume(in)
	case *ec2.CreateTagsInput:
		return &ec2.CreateTagsOutput{}, retag(q.findAnyEC2, "", in.Resources, 1000, in.Tags, func(r *record, t types.Tag) error { return r.setTag(t.Key, t.Value) })
	case *ec2.DeleteTagsInput:
		return &ec2.DeleteTagsOutput{}, q.deleteTags(in)
	}
	return nil, errNotModelled
}

// findAnyEC2 finds a resource of whatever kind its ID shows.
func (q request) findAnyEC2(_ Kind, id *string) (*record, error) {
	for kind, traits := range kinds {
		if strings.HasPrefix(*id, traits.prefix+"-") {
			return q.find(kind, id)
		}
	}
	return nil, refusal("InvalidID", "The ID '%s' is not valid", *id)
}

func (q request) deleteTags(in *ec2.DeleteTagsInput) error {
	if len(in.Tags) > 0 {
		return retag(q.findAnyEC2, "", in.Resources, 1000, in.Tags, func(r *record, t types.Tag) error { return r.unsetTag(t.Key, t.Value) })
	}
	records, err := findAll(q.findAnyEC2, "", in.Resources, 1000)
	for _, r := range records { // No tags means all of the user's.
		maps.DeleteFunc(r.Tags, func(key, _ string) bool { return !strings.HasPrefix(key, "aws:") })
	}
	return err
}

func (q request) detachGateway(kind Kind, id, vpc *string) error {
	r, err := q.find(kind, id)
	if err != nil {
		return err
	}
	return r.detachGateway(aws.ToString(vpc))
}

func (q request) detachVolume(in *ec2.DetachVolumeInput) error {
	r, err := q.find(Volume, in.VolumeId)
	switch {
	case err != nil:
		return err
	case aws.ToBool(in.Force):
		return errNotModelled
	case r.AttachedTo == "":
		return refusal("IncorrectState", "Volume '%s' is in the 'available' state", r.ID)
	case in.InstanceId != nil && *in.InstanceId != r.AttachedTo:
		return refusal("InvalidAttachment.NotFound", "%s is not attached to %s", r.ID, *in.InstanceId)
	}
	q.account.after(volumeDetachTakes, r.detach)
	return nil
}

// revoke removes all of the rules or none.
func (q request) revoke(groupID *string, ruleIDs []string, egress bool) error {
	if len(ruleIDs) == 0 {
		return errNotModelled
	}
	group, err := q.find(SecurityGroup, groupID)
	if err != nil {
		return err
	}
	rules, err := findAll(q.find, Rule, ruleIDs, 1000)
	if slices.ContainsFunc(rules, func(rule *record) bool { return rule.Owner != group.ID || rule.Egress != egress }) {
		return refusal(kinds[Rule].notFound, "%s has no such rule", group.ID)
	}
	for _, rule := range rules {
		err = cmp.Or(err, rule.delete())
	}
	return err
}

func (q request) deleteEndpoints(ids []string) (*ec2.DeleteVpcEndpointsOutput, error) {
	if len(ids) > 25 {
		return nil, refusal("InvalidParameter", "A call may delete 25 endpoints")
	}
	out := &ec2.DeleteVpcEndpointsOutput{}
	for _, id := range ids {
		if refused, ok := errors.AsType[smithy.APIError](remove(q.find, Endpoint, &id)); ok {
			out.Unsuccessful = append(out.Unsuccessful, types.UnsuccessfulItem{
				ResourceId: &id,
				Error:      &types.UnsuccessfulItemError{Code: new(refused.ErrorCode()), Message: new(refused.ErrorMessage())},
			})
		}
	}
	return out, nil
}

// terminate fails if an instance is protected, and yet terminates those in the other zones.
func (q request) terminate(ids []string) (*ec2.TerminateInstancesOutput, error) {
	instances, err := findAll(q.find, Instance, ids, 1000)
	spared := map[string]bool{}
	for _, r := range instances {
		if !r.going && r.obstacle() != "" {
			spared[r.Zone] = true
			err = cmp.Or(err, r.delete())
		}
	}
	out := &ec2.TerminateInstancesOutput{}
	for _, r := range instances {
		if previous := r.instanceState(); !spared[r.Zone] {
			err = cmp.Or(err, r.delete())
			out.TerminatingInstances = append(out.TerminatingInstances,
				types.InstanceStateChange{InstanceId: new(r.ID), PreviousState: previous, CurrentState: r.instanceState()})
		}
	}
	return out, err
}

func (q request) modifyInstance(in *ec2.ModifyInstanceAttributeInput) error {
	if len(in.BlockDeviceMappings) == 0 {
		return errNotModelled
	}
	r, err := q.find(Instance, in.InstanceId)
	if err != nil {
		return err
	}
	if r.going {
		return refusal("IncorrectInstanceState", "%s is %s", r.ID, r.State)
	}
	volumes := r.usedBy(Volume)
	for _, mapping := range in.BlockDeviceMappings {
		i := slices.IndexFunc(volumes, func(v *record) bool { return v.deviceName() == aws.ToString(mapping.DeviceName) })
		if i < 0 || mapping.Ebs == nil {
			return refusal("InvalidInstanceAttributeValue", "No device is currently mapped at %s", aws.ToString(mapping.DeviceName))
		}
		volumes[i].DeleteOnTermination = aws.ToBool(mapping.Ebs.DeleteOnTermination)
	}
	return nil
}

// create makes a resource, with the tags that the call gives it.
func (q request) create(resource Resource, specifications []types.TagSpecification) (*record, error) {
	draft := record{Resource: Resource{Tags: Tags{}}}
	for _, specification := range specifications {
		for _, tag := range specification.Tags {
			if err := draft.setTag(tag.Key, tag.Value); err != nil {
				return nil, err
			}
		}
	}
	resource.Tags, resource.Created = draft.Tags, q.account.now
	r := q.add(resource)
	q.call.IDs = append(q.call.IDs, r.ID)
	return r, nil
}

func (q request) createSnapshot(in *ec2.CreateSnapshotInput) (*ec2.CreateSnapshotOutput, error) {
	a := q.account
	volume, err := q.find(Volume, in.VolumeId)
	switch {
	case err != nil:
		return nil, err
	case volume.going:
		return nil, refusal("IncorrectState", "%s is being deleted", volume.ID)
	case slices.ContainsFunc(volume.usedBy(Snapshot), func(s *record) bool { return a.now.Sub(s.Created) < a.scaled(snapshotInterval) }):
		return nil, refusal("SnapshotCreationPerVolumeRateExceeded", "The maximum per volume CreateSnapshot request rate has been exceeded")
	}
	r, err := q.create(Resource{
		Kind: Snapshot, Source: volume.ID, State: "pending", Description: aws.ToString(in.Description),
		Encrypted: volume.Encrypted, KMSKey: volume.KMSKey,
	}, in.TagSpecifications)
	if err != nil {
		return nil, err
	}
	r.complete = volume.AttachedTo == ""
	outcome := completed
	if slices.Contains(a.faults.FailSnapshots, volume.ID) {
		outcome = "error"
	}
	a.after(snapshotTakes, func() { r.State = outcome })
	s := r.asSnapshot()
	return &ec2.CreateSnapshotOutput{SnapshotId: s.SnapshotId, VolumeId: s.VolumeId, State: s.State, StartTime: s.StartTime, VolumeSize: s.VolumeSize, Tags: s.Tags}, nil
}

func (q request) createVolume(in *ec2.CreateVolumeInput) (*ec2.CreateVolumeOutput, error) {
	key := kindAndName{kind: Volume, name: aws.ToString(in.ClientToken)}
	if q.byName[key] == nil { // A retry gets the volume that the first attempt made.
		volume := Resource{
			Kind: Volume, Name: key.name, State: "creating", Zone: aws.ToString(in.AvailabilityZone), Type: string(in.VolumeType),
			Size: aws.ToInt32(in.Size), Encrypted: aws.ToBool(in.Encrypted), KMSKey: aws.ToString(in.KmsKeyId),
		}
		if in.SnapshotId != nil {
			snapshot, err := q.find(Snapshot, in.SnapshotId)
			if err != nil {
				return nil, err
			}
			if snapshot.State != completed {
				return nil, refusal("IncorrectState", "%s is %s", snapshot.ID, snapshot.State)
			}
			volume.Source, volume.Encrypted, volume.KMSKey = snapshot.ID, volume.Encrypted || snapshot.Encrypted, cmp.Or(volume.KMSKey, snapshot.KMSKey)
		}
		r, err := q.create(volume, in.TagSpecifications)
		if err != nil {
			return nil, err
		}
		q.account.after(volumeCreationTakes, func() { r.State = available })
	}
	v := q.byName[key].asVolume()
	return &ec2.CreateVolumeOutput{
		VolumeId: v.VolumeId, State: v.State, AvailabilityZone: v.AvailabilityZone, Size: v.Size, VolumeType: v.VolumeType,
		SnapshotId: v.SnapshotId, Encrypted: v.Encrypted, KmsKeyId: v.KmsKeyId, CreateTime: v.CreateTime, Tags: v.Tags,
	}, nil
}
