package kinds

import (
	"context"
	"regexp"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// A launch configuration takes no tags, so it can only be told by its name and its group.
var launchConfiguration = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "launch-configuration", Label: "launch configuration", Class: resource.Template},
	Attribution: "Only the cluster's scaling groups use it, or kops derived its name from the cluster's",
	WaitsFor:    "Its scaling groups",
	Reads:       []string{"autoscaling:DescribeLaunchConfigurations"},
	Deletes:     []string{"autoscaling:DeleteLaunchConfiguration"},
	StackTypes:  []string{"AWS::AutoScaling::LaunchConfiguration"},
	List:        func(ctx context.Context, c client) (many, error) { return listLaunchConfigurations(ctx, c) },
	Depth:       resource.Witness, Keeps: launchedWith,
	Identify: func(ctx context.Context, c client, r one) (string, error) {
		found, err := listLaunchConfigurations(ctx, c, r.Name)
		return identityOf(found, r), err
	},
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.AutoScaling.DeleteLaunchConfiguration(ctx, &autoscaling.DeleteLaunchConfigurationInput{LaunchConfigurationName: &r.Name}))
	},
	Gone: []string{"ValidationError:not found"}, Busy: []string{"ResourceInUse", "ResourceContention"},
})

// kopsConfiguration is GROUP[.masters].CLUSTER-TIMESTAMP.
var kopsConfiguration = regexp.MustCompile(`^[^.]+\.(?:masters\.)?(.+)-\d{14,}$`)

func listLaunchConfigurations(ctx context.Context, c client, names ...string) (many, error) {
	pages := autoscaling.NewDescribeLaunchConfigurationsPaginator(c.AutoScaling, &autoscaling.DescribeLaunchConfigurationsInput{LaunchConfigurationNames: names, MaxRecords: sdk.Int32(100)})
	return aws.Collect(ctx, pages, func(p *autoscaling.DescribeLaunchConfigurationsOutput) []types.LaunchConfiguration {
		return p.LaunchConfigurations
	},
		func(l types.LaunchConfiguration) one {
			r := named(c, "launch-configuration", l.LaunchConfigurationName)
			bornAt(r, l.CreatedTime)
			r.Link(resource.Uses, append(ids(l.SecurityGroups), c.Named("key-pair", l.KeyName), id(l.IamInstanceProfile), profileNamed(l.IamInstanceProfile))...)
			if match := kopsConfiguration.FindStringSubmatch(r.Name); match != nil {
				r.NamedFor = match[1]
			}
			return r
		})
}
