package kinds

import (
	"context"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var fleet = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "fleet", Label: "EC2 fleet", Class: resource.Launcher},
	Attribution: byTag + ". Not an instant fleet, which launches nothing more",
	Reads:       []string{"ec2:DescribeFleets", "ec2:DescribeLaunchTemplateVersions"},
	Deletes:     []string{"ec2:DeleteFleets"},
	StackTypes:  []string{"AWS::EC2::EC2Fleet"}, ARNTypes: []string{"ec2:fleet"},
	Depth: resource.Witness, Keeps: resource.Machine | launchedWith,
	AlsoInspect: pinsTemplate, Inspect: readPinnedTemplates, DetailsKeep: launchedWith,
	List: func(ctx context.Context, c client) (many, error) {
		pages := ec2.NewDescribeFleetsPaginator(c.EC2, &ec2.DescribeFleetsInput{MaxResults: fullPage})
		return aws.Collect(ctx, pages, func(p *ec2.DescribeFleetsOutput) []types.FleetData { return p.Fleets }, func(f types.FleetData) one {
			if !launches(f.FleetState) || f.Type == types.FleetTypeInstant {
				return nil
			}
			r := inEC2(f.FleetId, nil, f.Tags)
			r.Created = sdk.ToTime(f.CreateTime)
			for _, config := range f.LaunchTemplateConfigs {
				useFleetTemplate(c, r, config.LaunchTemplateSpecification)
				for _, override := range config.Overrides {
					useSubnets(r, override.SubnetId)
				}
			}
			return r
		})
	},
	Delete: func(ctx context.Context, c client, r one) error {
		out, err := c.EC2.DeleteFleets(ctx, &ec2.DeleteFleetsInput{FleetIds: aws.IDs(many{r}), TerminateInstances: sdk.Bool(false)})
		if err == nil && len(out.UnsuccessfulFleetDeletions) > 0 && out.UnsuccessfulFleetDeletions[0].Error != nil {
			failure := out.UnsuccessfulFleetDeletions[0].Error
			return aws.Answered(new(string(failure.Code)), failure.Message)
		}
		return err
	},
	Gone: []string{"fleetIdDoesNotExist", "fleetNotInDeletableState", "InvalidFleetId.NotFound"}, Tagger: ec2Tagger,
})

// launches reports whether a fleet of either sort still launches machines.
func launches[State ~string](state State) bool {
	return state == "submitted" || state == "active" || state == "modifying"
}

func useFleetTemplate(c client, r one, template *types.FleetLaunchTemplateSpecification) {
	if template != nil {
		useTemplate(c, r, template.LaunchTemplateId, template.LaunchTemplateName, template.Version)
	}
}

// useSubnets takes a list of subnets as fleets and scaling groups give it, with commas.
func useSubnets(r one, list *string) {
	r.Link(resource.Uses, ids(strings.Fields(strings.ReplaceAll(sdk.ToString(list), ",", " ")))...)
}
