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

var launchTemplate = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "launch-template", Label: "launch template", Class: resource.Template},
	Attribution: byTag,
	WaitsFor:    "The deletion of its scaling groups and fleets to be accepted",
	Reads:       []string{"ec2:DescribeLaunchTemplates", "ec2:DescribeLaunchTemplateVersions"},
	Deletes:     []string{"ec2:DeleteLaunchTemplate"},
	StackTypes:  []string{"AWS::EC2::LaunchTemplate"}, ARNTypes: []string{"ec2:launch-template"},
	List: listLaunchTemplates, Depth: resource.Witness, Keeps: launchedWith,
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EC2.DeleteLaunchTemplate(ctx, &ec2.DeleteLaunchTemplateInput{LaunchTemplateId: idOf(r)}))
	},
	Gone: templateGone, Tagger: ec2Tagger,
})

// launchedWith is what a template can name.
const launchedWith = resource.Group | resource.Template | resource.Identity | resource.Subnet

var templateGone = []string{"InvalidLaunchTemplateId.NotFound", "InvalidLaunchTemplateId.VersionNotFound"}

func listLaunchTemplates(ctx context.Context, c client) (many, error) {
	var versions []types.LaunchTemplateVersion
	var group errgroup.Group
	group.Go(func() (err error) {
		// With no template named, these two versions of all of them come in one listing.
		versions, err = templateVersions(ctx, c, nil, "$Latest", "$Default")
		return err
	})
	pages := ec2.NewDescribeLaunchTemplatesPaginator(c.EC2, &ec2.DescribeLaunchTemplatesInput{MaxResults: sdk.Int32(200), IncludeManagedResources: showManaged})
	byID := map[resource.ID]one{}
	found, err := aws.Collect(ctx, pages, func(p *ec2.DescribeLaunchTemplatesOutput) []types.LaunchTemplate { return p.LaunchTemplates },
		func(t types.LaunchTemplate) one {
			r := inEC2(t.LaunchTemplateId, nil, t.Tags)
			r.Name, r.Created = sdk.ToString(t.LaunchTemplateName), sdk.ToTime(t.CreateTime)
			r.Aliases = []resource.ID{c.Named("launch-template", t.LaunchTemplateName)}
			r.Link(resource.Outlasts, nodeGroupOf(c, r.Tags))
			operatedBy(c, r, t.Operator)
			byID[r.ID] = r
			return r
		})
	versionsErr := group.Wait()
	for _, version := range versions {
		if r := byID[id(version.LaunchTemplateId)]; r != nil {
			useTemplateData(c, r, version.LaunchTemplateData)
		}
	}
	if len(found) == 0 { // Then there are no versions either, whatever that listing said.
		return nil, err
	}
	return found, cmp.Or(err, versionsErr)
}

func templateVersions(ctx context.Context, c client, template *string, versions ...string) ([]types.LaunchTemplateVersion, error) {
	input := &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: template, Versions: versions, IncludeManagedResources: showManaged}
	if template == nil {
		input.MaxResults = sdk.Int32(200)
	}
	return aws.Items(ctx, ec2.NewDescribeLaunchTemplateVersionsPaginator(c.EC2, input),
		func(p *ec2.DescribeLaunchTemplateVersionsOutput) []types.LaunchTemplateVersion {
			return p.LaunchTemplateVersions
		})
}

func useTemplateData(c client, r one, data *types.ResponseLaunchTemplateData) {
	if data == nil {
		return
	}
	r.Link(resource.Uses, append(ids(data.SecurityGroupIds), c.Named("key-pair", data.KeyName))...)
	for _, eni := range data.NetworkInterfaces {
		r.Link(resource.Uses, append(ids(eni.Groups), id(eni.SubnetId), id(eni.NetworkInterfaceId))...)
	}
	if profile := data.IamInstanceProfile; profile != nil {
		r.Link(resource.Uses, id(profile.Arn), profileNamed(profile.Name))
	}
	if data.Placement != nil {
		r.Link(resource.Uses, id(data.Placement.GroupId), c.Named("placement-group", data.Placement.GroupName))
	}
}

// useTemplate links whatever launches machines to its template, and notes a version that it pins.
func useTemplate(c client, r one, templateID, name, version *string) {
	r.Link(resource.Uses, cmp.Or(id(templateID), c.Named("launch-template", name)))
	pinned := resource.Lead{ID: sdk.ToString(templateID), Version: sdk.ToString(version)}
	if pinned.ID != "" && pinned.Version != "" && pinned.Version[0] != '$' && !slices.Contains(r.Leads, pinned) {
		r.Leads = append(r.Leads, pinned)
	}
}

func pinsTemplate(s *resource.Suspects) func(one) bool {
	return func(r one) bool { return len(r.Leads) > 0 && s.Include(launchedWith) }
}

// readPinnedTemplates links what pins an old version of a template to what that version names.
var readPinnedTemplates = aws.OneByOne(nil, func(ctx context.Context, c client, r one) error {
	for _, pinned := range r.Leads {
		versions, err := templateVersions(ctx, c, &pinned.ID, pinned.Version)
		if err := aws.Ignore(err, templateGone...); err != nil {
			return err
		}
		for _, version := range versions {
			useTemplateData(c, r, version.LaunchTemplateData)
		}
	}
	return nil
})
