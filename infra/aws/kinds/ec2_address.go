package kinds

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var address = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "address", Label: "Elastic IP", Class: resource.Address},
	Attribution: byTag + ", or `--include`",
	WaitsFor:    "Its gateway, balancer or machine",
	Reads:       []string{"ec2:DescribeAddresses"},
	Deletes:     []string{"ec2:ReleaseAddress"},
	StackTypes:  []string{"AWS::EC2::EIP"}, ARNTypes: []string{"ec2:elastic-ip"},
	List: func(ctx context.Context, c client) (many, error) {
		out, err := c.EC2.DescribeAddresses(ctx, &ec2.DescribeAddressesInput{})
		if err != nil {
			return nil, err
		}
		return aws.Convert(out.Addresses, func(a types.Address) one {
			if a.ServiceManaged != "" || a.AllocationId == nil { // The service releases it.
				return nil
			}
			r := inEC2(a.AllocationId, nil, a.Tags)
			r.Note, r.Scope, r.Usage = sdk.ToString(a.PublicIp), sdk.ToString(a.NetworkBorderGroup), resource.Usage{Units: 1}
			r.Aliases = []resource.ID{id(a.PublicIp)}
			r.Link(resource.HeldBy, id(a.NetworkInterfaceId))
			answersAt(r, a.PublicIp)
			return r
		}), nil
	},
	// In a default VPC, releasing an address would take it off whatever has been given it since the plan.
	Identify: func(ctx context.Context, c client, r one) (string, error) {
		out, err := c.EC2.DescribeAddresses(ctx, &ec2.DescribeAddressesInput{AllocationIds: aws.IDs(many{r})})
		if err == nil && len(out.Addresses) > 0 && sdk.ToString(out.Addresses[0].AssociationId) != "" {
			err = aws.Answered(new("InvalidIPAddress.InUse"), new("it is associated with "+sdk.ToString(out.Addresses[0].NetworkInterfaceId)))
		}
		return r.Identity, err
	},
	Delete: func(ctx context.Context, c client, r one) error {
		input := &ec2.ReleaseAddressInput{AllocationId: idOf(r)}
		if r.Scope != "" {
			input.NetworkBorderGroup = &r.Scope
		}
		_, err := c.EC2.ReleaseAddress(ctx, input)
		// For a moment after a NAT gateway has gone, AWS answers as if the credentials were wrong.
		if aws.HasCode(err, "AuthFailure", "InvalidNetworkInterfaceID.NotFound") {
			return aws.Answered(new("InvalidIPAddress.InUse"), new("its last user has not let go of it yet"))
		}
		return err
	},
	Gone: []string{"InvalidAllocationID.NotFound", "InvalidAddressID.NotFound"}, Busy: []string{"InvalidIPAddress.InUse"}, Tagger: ec2Tagger,
})
