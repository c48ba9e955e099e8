package kinds

import (
	"cmp"
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var volume = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "volume", Label: "volume", Class: resource.Volume},
	Attribution: byTag + ", or `--include`",
	WaitsFor:    "Its machine, then a completed snapshot",
	Reads:       []string{"ec2:DescribeVolumes"},
	Deletes:     []string{"ec2:DeleteVolume"},
	StackTypes:  []string{"AWS::EC2::Volume"}, ARNTypes: []string{"ec2:volume"},
	// An unseen volume could be data that AWS deletes with its machine.
	List: unfiltered(listVolumes), Keeps: resource.Spawner | resource.ClusterPart | resource.Stack,
	Poll: filteredBy("volume-id", listVolumes),
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EC2.DeleteVolume(ctx, &ec2.DeleteVolumeInput{VolumeId: idOf(r)}))
	},
	Gone: []string{"InvalidVolume.NotFound", "IncorrectState:deleting"}, Busy: []string{"VolumeInUse", "IncorrectState"}, Tagger: ec2Tagger,
})

func listVolumes(ctx context.Context, c client, filters ...types.Filter) (many, error) {
	pages := ec2.NewDescribeVolumesPaginator(c.EC2, &ec2.DescribeVolumesInput{Filters: filters, MaxResults: sdk.Int32(500), IncludeManagedResources: showManaged})
	return aws.Collect(ctx, pages, func(p *ec2.DescribeVolumesOutput) []types.Volume { return p.Volumes }, func(v types.Volume) one {
		r := inEC2(v.VolumeId, nil, v.Tags)
		r.Created, r.Usage = sdk.ToTime(v.CreateTime), resource.Usage{Type: string(v.VolumeType), Units: float64(sdk.ToInt32(v.Size))}
		r.Volume = &resource.VolumeSpec{
			Type: string(v.VolumeType), GiB: sdk.ToInt32(v.Size), IOPS: sdk.ToInt32(v.Iops), Throughput: sdk.ToInt32(v.Throughput),
			Zone: sdk.ToString(v.AvailabilityZone), Encrypted: sdk.ToBool(v.Encrypted), KMSKey: sdk.ToString(v.KmsKeyId),
		}
		switch v.State {
		case types.VolumeStateDeleting, types.VolumeStateDeleted:
			return nil
		case types.VolumeStateAvailable, types.VolumeStateError:
			r.State = resource.Detached
		default:
			for _, a := range v.Attachments {
				attachVolume(r, a)
			}
		}
		return r
	})
}

func attachVolume(r one, a types.VolumeAttachment) {
	machine := id(a.InstanceId)
	r.Link(resource.HeldBy, machine)
	switch {
	case machine == "":
		r.Outsider = cmp.Or(sdk.ToString(a.AssociatedResource), "a service of AWS")
	case !sdk.ToBool(a.DeleteOnTermination):
	case cluster.HoldsData(r.Tags):
		r.Scope, r.Volume.Device = string(machine), sdk.ToString(a.Device)
		r.Link(resource.Needs, machine) // If it stays, so must the machine that would take it along.
	default:
		r.Parent, r.Bond = machine, resource.Vanishes
	}
}
