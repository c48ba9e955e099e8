package kinds

import (
	"context"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var flowLog = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "flow-log", Label: "flow log", Class: resource.Fixture},
	Attribution: byTag + ", or unclaimed on something that is being deleted. The logs themselves stay",
	Reads:       []string{"ec2:DescribeFlowLogs"},
	Deletes:     []string{"ec2:DeleteFlowLogs"},
	StackTypes:  []string{"AWS::EC2::FlowLog"}, ARNTypes: []string{"ec2:vpc-flow-log"},
	Depth: resource.Witness, Keeps: resource.Identity | resource.Data,
	List: func(ctx context.Context, c client) (many, error) {
		pages := ec2.NewDescribeFlowLogsPaginator(c.EC2, &ec2.DescribeFlowLogsInput{MaxResults: fullPage})
		return aws.Collect(ctx, pages, func(p *ec2.DescribeFlowLogsOutput) []types.FlowLog { return p.FlowLogs }, func(f types.FlowLog) one {
			r := inEC2(f.FlowLogId, nil, f.Tags)
			r.Created, r.Note = sdk.ToTime(f.CreationTime), "of "+sdk.ToString(f.ResourceId)
			r.Link(resource.Uses, id(f.ResourceId), id(f.DeliverLogsPermissionArn), c.Named("log-group", f.LogGroupName))
			switch destination, _ := arn.Parse(sdk.ToString(f.LogDestination)); destination.Service {
			case "s3":
				name, _, _ := strings.Cut(destination.Resource, "/")
				r.Link(resource.Uses, resource.Named("bucket", resource.Global, name))
			case "logs":
				name := strings.TrimSuffix(strings.TrimPrefix(destination.Resource, "log-group:"), ":*")
				r.Link(resource.Uses, c.Named("log-group", &name))
			}
			if isClaimed(r) {
				return r
			}
			r.Parent, r.Bond = id(f.ResourceId), resource.Member
			return r
		})
	},
	Delete: func(ctx context.Context, c client, r one) error {
		out, err := c.EC2.DeleteFlowLogs(ctx, &ec2.DeleteFlowLogsInput{FlowLogIds: aws.IDs(many{r})})
		if err != nil {
			return err
		}
		return firstUnsuccessful(out.Unsuccessful)
	},
	Gone: []string{"InvalidFlowLogId.NotFound"}, Tagger: ec2Tagger,
})
