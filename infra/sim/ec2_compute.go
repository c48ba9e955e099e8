package sim

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// Instances and what they are made from, as EC2 describes them. Answers share no memory with the records.

const rootDevice = "/dev/xvda"

func (r *record) ec2Tags() []types.Tag {
	return renderTags(r.Tags, func(key, value *string) types.Tag { return types.Tag{Key: key, Value: value} })
}

// derivedID makes the ID of an attachment or the like from the resource's own.
func (r *record) derivedID(prefix string) *string {
	return new(prefix + r.ID[max(0, strings.LastIndex(r.ID, "-")):])
}

func (r *record) operator() *types.OperatorResponse {
	if r.Managed {
		return &types.OperatorResponse{Managed: new(true), Principal: new("eks.amazonaws.com")}
	}
	return &types.OperatorResponse{Managed: new(false)}
}

func (r *record) groupIdentifiers() []types.GroupIdentifier {
	return each(r.Groups, func(id string) types.GroupIdentifier {
		return types.GroupIdentifier{GroupId: &id, GroupName: new(r.ref(id).Name)}
	})
}

func (r *record) instanceState() *types.InstanceState {
	return &types.InstanceState{Name: types.InstanceStateName(r.State)}
}

func (r *record) deviceName() string {
	return strings.TrimSuffix(rootDevice, "a") + string('a'+r.Device)
}

func (r *record) asReservation() types.Reservation {
	instance := types.Instance{
		InstanceId: new(r.ID), InstanceType: types.InstanceType(r.Type), State: r.instanceState(), LaunchTime: new(r.Created),
		Placement: &types.Placement{AvailabilityZone: new(r.Zone)}, KeyName: optional(r.ref(r.KeyPair).Name),
		RootDeviceName: new(rootDevice), RootDeviceType: types.DeviceTypeEbs, Operator: r.operator(), Tags: r.ec2Tags(),
	}
	if r.exists() {
		instance.VpcId, instance.SubnetId, instance.PrivateIpAddress = optional(r.VPC), optional(first(r.Subnets)), new(r.IP)
		instance.SecurityGroups = r.groupIdentifiers()
		instance.BlockDeviceMappings = each(r.usedBy(Volume), func(v *record) types.InstanceBlockDeviceMapping {
			return types.InstanceBlockDeviceMapping{DeviceName: new(v.deviceName()), Ebs: &types.EbsInstanceBlockDevice{
				VolumeId: new(v.ID), DeleteOnTermination: new(v.DeleteOnTermination), Status: types.AttachmentStatusAttached,
			}}
		})
		instance.NetworkInterfaces = each(r.usedBy(Interface), func(eni *record) types.InstanceNetworkInterface {
			return types.InstanceNetworkInterface{
				NetworkInterfaceId: new(eni.ID), Description: new(eni.Description), VpcId: new(eni.VPC), SubnetId: new(first(eni.Subnets)),
				Groups: eni.groupIdentifiers(), PrivateIpAddress: new(eni.IP), Status: types.NetworkInterfaceStatusInUse,
				Attachment: &types.InstanceNetworkInterfaceAttachment{
					AttachmentId: eni.derivedID("eni-attach"), DeviceIndex: new(eni.Device),
					DeleteOnTermination: new(eni.DeleteOnTermination), Status: types.AttachmentStatusAttached,
				},
			}
		})
	}
	return types.Reservation{ReservationId: r.derivedID("r"), OwnerId: new(AccountID), Instances: []types.Instance{instance}}
}

func (r *record) asVolume() types.Volume {
	volume := types.Volume{
		VolumeId: new(r.ID), State: types.VolumeState(r.State), VolumeType: types.VolumeType(r.Type), Size: new(r.Size),
		AvailabilityZone: new(r.Zone), CreateTime: new(r.Created), SnapshotId: new(r.Source), Encrypted: new(r.Encrypted),
		KmsKeyId: optional(r.KMSKey), Operator: r.operator(), Tags: r.ec2Tags(),
	}
	if r.AttachedTo != "" {
		volume.Attachments = []types.VolumeAttachment{{
			VolumeId: new(r.ID), InstanceId: new(r.AttachedTo), Device: new(r.deviceName()),
			DeleteOnTermination: new(r.DeleteOnTermination), State: types.VolumeAttachmentStateAttached,
		}}
	}
	return volume
}

func (r *record) asSnapshot() types.Snapshot {
	snapshot := types.Snapshot{
		SnapshotId: new(r.ID), VolumeId: new(r.Source), VolumeSize: new(r.Size), State: types.SnapshotState(r.State),
		StartTime: new(r.Created), Description: new(r.Description), Encrypted: new(r.Encrypted), KmsKeyId: optional(r.KMSKey),
		OwnerId: new(AccountID), Tags: r.ec2Tags(),
	}
	if r.State == completed {
		snapshot.CompletionTime = new(r.Created.Add(r.region.account.scaled(snapshotTakes * 9 / 10)))
	}
	return snapshot
}

func (r *record) asKeyPair() types.KeyPairInfo {
	return types.KeyPairInfo{KeyPairId: new(r.ID), KeyName: new(r.Name), CreateTime: new(r.Created), Tags: r.ec2Tags()}
}

// newestVersion is a launch template's latest version, which is also its default.
func (r *record) newestVersion() int64 {
	if len(r.OldGroups) > 0 {
		return 2
	}
	return 1
}

func (r *record) asLaunchTemplate() types.LaunchTemplate {
	return types.LaunchTemplate{
		LaunchTemplateId: new(r.ID), LaunchTemplateName: new(r.Name), CreateTime: new(r.Created), Operator: r.operator(),
		LatestVersionNumber: new(r.newestVersion()), DefaultVersionNumber: new(r.newestVersion()), Tags: r.ec2Tags(),
	}
}

func (r *record) asTemplateVersion(number int64) types.LaunchTemplateVersion {
	groups := r.Groups
	if number < r.newestVersion() {
		groups = r.OldGroups
	}
	data := &types.ResponseLaunchTemplateData{KeyName: optional(r.ref(r.KeyPair).Name)}
	if len(r.Subnets) > 0 { // A template that names a subnet has to name its groups on the interface.
		data.NetworkInterfaces = []types.LaunchTemplateInstanceNetworkInterfaceSpecification{{SubnetId: new(r.Subnets[0]), Groups: slices.Clone(groups)}}
	} else {
		data.SecurityGroupIds = slices.Clone(groups)
	}
	return types.LaunchTemplateVersion{
		LaunchTemplateId: new(r.ID), LaunchTemplateName: new(r.Name), VersionNumber: &number,
		DefaultVersion: new(number == r.newestVersion()), CreateTime: new(r.Created), LaunchTemplateData: data,
	}
}
