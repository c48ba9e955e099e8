package kinds

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var networkInterface = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "network-interface", Label: "network interface", Class: resource.Interface},
	Attribution: byTag + "; a CNI's, if its groups are all the cluster's; a service's goes with its owner",
	WaitsFor:    "Its machine or owner",
	Reads:       []string{"ec2:DescribeNetworkInterfaces"},
	Deletes:     []string{"ec2:DeleteNetworkInterface"},
	StackTypes:  []string{"AWS::EC2::NetworkInterface"}, ARNTypes: []string{"ec2:network-interface"},
	List: unfiltered(listInterfaces), Keeps: inVPC | resource.Balancer | resource.TargetGroup | resource.Stack | resource.Record,
	Poll: filteredBy("network-interface-id", listInterfaces),
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EC2.DeleteNetworkInterface(ctx, &ec2.DeleteNetworkInterfaceInput{NetworkInterfaceId: idOf(r)}))
	},
	Gone: []string{"InvalidNetworkInterfaceID.NotFound", "InvalidNetworkInterface.NotFound"},
	// A service may not have let go of an interface that already reads as available.
	Busy:   []string{"InvalidNetworkInterface.InUse", "InvalidParameterValue", "AuthFailure"},
	Tagger: ec2Tagger,
})

func listInterfaces(ctx context.Context, c client, filters ...types.Filter) (many, error) {
	pages := ec2.NewDescribeNetworkInterfacesPaginator(c.EC2, &ec2.DescribeNetworkInterfacesInput{Filters: filters, MaxResults: fullPage, IncludeManagedResources: showManaged})
	return aws.Collect(ctx, pages, func(p *ec2.DescribeNetworkInterfacesOutput) []types.NetworkInterface { return p.NetworkInterfaces },
		func(n types.NetworkInterface) one {
			r := &resource.Resource{ID: id(n.NetworkInterfaceId), VPC: id(n.VpcId), Tags: aws.FromEC2(n.TagSet), Note: sdk.ToString(n.Description)}
			r.Link(resource.Holds, append([]resource.ID{id(n.SubnetId)}, groupIDs(n.Groups)...)...)
			if n.Status == types.NetworkInterfaceStatusAvailable {
				r.State = resource.Detached
			}
			readAddresses(r, n)
			operatedBy(c, r, n.Operator)
			if ownedBy(ctx, c, r, n.OwnerId).Managed {
				r.Note = "an interface of the account " + *n.OwnerId
				return r
			}
			findInterfaceOwner(c, r, n)
			return r
		})
}

func readAddresses(r one, n types.NetworkInterface) {
	associations := []*types.NetworkInterfaceAssociation{n.Association}
	answersAt(r, n.PrivateIpAddress)
	for _, private := range n.PrivateIpAddresses {
		answersAt(r, private.PrivateIpAddress)
		associations = append(associations, private.Association)
	}
	for _, association := range associations {
		if association != nil && sdk.ToString(association.PublicIp) != "" {
			r.Public = true
			answersAt(r, association.PublicIp)
		}
	}
	answersAt(r, aws.Map(n.Ipv4Prefixes, func(p types.Ipv4PrefixSpecification) *string { return p.Ipv4Prefix })...)
	answersAt(r, aws.Map(n.Ipv6Prefixes, func(p types.Ipv6PrefixSpecification) *string { return p.Ipv6Prefix })...)
	answersAt(r, aws.Map(n.Ipv6Addresses, func(a types.NetworkInterfaceIpv6Address) *string { return a.Ipv6Address })...)
}
