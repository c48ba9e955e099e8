package kinds

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var logGroup = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "log-group", Label: "log group", Class: resource.Data, OptIn: "log-group"},
	Attribution: byTag + ", or the name that EKS or Container Insights derives from the cluster's. `--orphans` keeps one that was written to after it was marked",
	WaitsFor:    "Its EKS cluster, which would make it again",
	Reads:       []string{"logs:DescribeLogGroups", "logs:ListTagsForResource", "logs:DescribeLogStreams"},
	Deletes:     []string{"logs:DeleteLogGroup"},
	StackTypes:  []string{"AWS::Logs::LogGroup"}, ARNTypes: []string{"logs:log-group"},
	// An account can hold thousands, and tags take a call each.
	ListedInPart: true,
	List: func(ctx context.Context, c client) (many, error) {
		if slices.Contains(c.DeleteData, "log-group") {
			found, err := listLogGroups(ctx, c, nil)
			return found, cmp.Or(err, aws.Fill(found, logsGone, func(r one) error {
				out, err := c.Logs.ListTagsForResource(ctx, &cloudwatchlogs.ListTagsForResourceInput{ResourceArn: &r.Handle})
				if err == nil {
					r.Tags = resource.TagsFromMap(out.Tags)
				}
				return err
			}))
		}
		prefixes := many{{Name: "/aws/eks/"}, {Name: "/aws/containerinsights/"}}
		return aws.Each(prefixes, nil, func(prefix one) (many, error) { return listLogGroups(ctx, c, &prefix.Name) })
	},
	// A cluster that this account cannot see may still ship its logs here.
	Inspect: aws.OneByOne(logsGone, func(ctx context.Context, c client, r one) error {
		out, err := c.Logs.DescribeLogStreams(ctx, &cloudwatchlogs.DescribeLogStreamsInput{
			LogGroupName: &r.Name, OrderBy: types.OrderByLastEventTime, Descending: sdk.Bool(true), Limit: sdk.Int32(1),
		})
		if err == nil && len(out.LogStreams) > 0 {
			r.LastUsed = time.UnixMilli(sdk.ToInt64(out.LogStreams[0].LastIngestionTime))
		}
		return err
	}),
	Identify: func(ctx context.Context, c client, r one) (string, error) {
		found, err := listLogGroups(ctx, c, &r.Name)
		return identityOf(slices.DeleteFunc(found, func(now one) bool { return now.ID != r.ID }), r), err
	},
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.Logs.DeleteLogGroup(ctx, &cloudwatchlogs.DeleteLogGroupInput{LogGroupName: &r.Name}))
	},
	Gone: logsGone, Busy: []string{"OperationAbortedException"},
	Tagger: singly([]string{"logs:TagResource", "logs:UntagResource"}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.Logs.TagResource(ctx, &cloudwatchlogs.TagResourceInput{ResourceArn: &r.Handle, Tags: tags.Map()}))
	}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.Logs.UntagResource(ctx, &cloudwatchlogs.UntagResourceInput{ResourceArn: &r.Handle, TagKeys: tags.Keys()}))
	}),
})

var (
	logsGone        = []string{"ResourceNotFoundException"}
	clusterLogGroup = regexp.MustCompile(`^/aws/(?:eks/([^/]+)/cluster|containerinsights/([^/]+)/(?:application|dataplane|host|performance|prometheus))$`)
)

func listLogGroups(ctx context.Context, c client, prefix *string) (many, error) {
	pages := cloudwatchlogs.NewDescribeLogGroupsPaginator(c.Logs, &cloudwatchlogs.DescribeLogGroupsInput{LogGroupNamePrefix: prefix})
	return aws.Collect(ctx, pages, func(p *cloudwatchlogs.DescribeLogGroupsOutput) []types.LogGroup { return p.LogGroups }, func(g types.LogGroup) one {
		r := named(c, "log-group", g.LogGroupName)
		bornAt(r, new(time.UnixMilli(sdk.ToInt64(g.CreationTime))))
		r.Handle, r.Usage.Units = strings.TrimSuffix(sdk.ToString(g.Arn), ":*"), float64(sdk.ToInt64(g.StoredBytes))/gibibyte
		if match := clusterLogGroup.FindStringSubmatch(r.Name); match != nil {
			r.NamedFor = match[1] + match[2]
			r.Link(resource.Outlasts, c.Named("eks-cluster", &r.NamedFor))
		}
		if sdk.ToBool(g.DeletionProtectionEnabled) {
			r.Lock = "deletion protection"
		}
		return r
	})
}
