package kinds

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var placementGroup = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "placement-group", Label: "placement group", Class: resource.Template},
	Attribution: byTag,
	WaitsFor:    "Its machines",
	Reads:       []string{"ec2:DescribePlacementGroups"},
	Deletes:     []string{"ec2:DeletePlacementGroup"},
	StackTypes:  []string{"AWS::EC2::PlacementGroup"}, ARNTypes: []string{"ec2:placement-group"},
	List: func(ctx context.Context, c client) (many, error) { return listPlacementGroups(ctx, c) },
	Identify: func(ctx context.Context, c client, r one) (string, error) {
		found, err := listPlacementGroups(ctx, c, r.Name)
		return identityOf(found, r), err
	},
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EC2.DeletePlacementGroup(ctx, &ec2.DeletePlacementGroupInput{GroupName: &r.Name}))
	},
	Gone: []string{"InvalidPlacementGroup.Unknown"}, Busy: []string{"InvalidPlacementGroup.InUse"}, Tagger: ec2Tagger,
})

func listPlacementGroups(ctx context.Context, c client, names ...string) (many, error) {
	out, err := c.EC2.DescribePlacementGroups(ctx, &ec2.DescribePlacementGroupsInput{GroupNames: names})
	if err != nil {
		return nil, err
	}
	return aws.Convert(out.PlacementGroups, func(g types.PlacementGroup) one {
		if g.State == types.PlacementGroupStateDeleting || g.State == types.PlacementGroupStateDeleted {
			return nil
		}
		r := inEC2(g.GroupId, nil, g.Tags)
		r.Name, r.Identity, r.Aliases = sdk.ToString(g.GroupName), string(r.ID), []resource.ID{c.Named("placement-group", g.GroupName)}
		return r
	}), nil
}
