package kinds

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strconv"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var queue = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "queue", Label: "SQS queue", Class: resource.Messaging},
	Attribution: byTag + ". One with messages that it would keep for over an hour stays, as does one that a rule or queue which stays sends to",
	WaitsFor:    "The deletion of the rules that feed it to be accepted",
	Reads:       []string{"sqs:ListQueues", "sqs:ListQueueTags", "sqs:GetQueueAttributes", "sqs:ListDeadLetterSourceQueues"},
	Deletes:     []string{"sqs:DeleteQueue"},
	StackTypes:  []string{"AWS::SQS::Queue"}, ARNTypes: []string{"sqs"},
	List: func(ctx context.Context, c client) (many, error) {
		// Without MaxResults the listing stops at 1,000, with no token.
		pages := sqs.NewListQueuesPaginator(c.SQS, &sqs.ListQueuesInput{MaxResults: sdk.Int32(1000)})
		found, err := aws.Collect(ctx, pages, func(p *sqs.ListQueuesOutput) []string { return p.QueueUrls }, func(queueURL string) one {
			r := named(c, "queue", new(path.Base(queueURL)))
			r.Handle, r.Aliases = queueURL, ids([]string{queueURL})
			return r
		})
		return found, cmp.Or(err, aws.Fill(found, queueGone, func(r one) error {
			out, err := c.SQS.ListQueueTags(ctx, &sqs.ListQueueTagsInput{QueueUrl: &r.Handle})
			if err == nil {
				r.Tags = resource.TagsFromMap(out.Tags)
			}
			return err
		}))
	},
	Inspect: aws.OneByOne(queueGone, func(ctx context.Context, c client, r one) error {
		pages := sqs.NewListDeadLetterSourceQueuesPaginator(c.SQS, &sqs.ListDeadLetterSourceQueuesInput{QueueUrl: &r.Handle, MaxResults: sdk.Int32(1000)})
		sources, err := aws.Items(ctx, pages, func(p *sqs.ListDeadLetterSourceQueuesOutput) []string { return p.QueueUrls })
		r.Link(resource.UsedBy, aws.Map(sources, func(queueURL string) resource.ID { return c.Named("queue", new(path.Base(queueURL))) })...)
		return cmp.Or(err, describeQueue(ctx, c, r))
	}),
	Identify: identifyBy(describeQueue),
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.SQS.DeleteQueue(ctx, &sqs.DeleteQueueInput{QueueUrl: &r.Handle}))
	},
	Gone: queueGone,
	Tagger: singly([]string{"sqs:TagQueue", "sqs:UntagQueue"}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.SQS.TagQueue(ctx, &sqs.TagQueueInput{QueueUrl: &r.Handle, Tags: tags.Map()}))
	}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.SQS.UntagQueue(ctx, &sqs.UntagQueueInput{QueueUrl: &r.Handle, TagKeys: tags.Keys()}))
	}),
})

var queueGone = []string{"QueueDoesNotExist", "AWS.SimpleQueueService.NonExistentQueue"}

func describeQueue(ctx context.Context, c client, r one) error {
	out, err := c.SQS.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{QueueUrl: &r.Handle, AttributeNames: []types.QueueAttributeName{types.QueueAttributeNameAll}})
	if err != nil {
		return err
	}
	number := func(name string) int64 {
		n, _ := strconv.ParseFloat(out.Attributes[name], 64)
		return int64(n)
	}
	bornAt(r, new(time.Unix(number("CreatedTimestamp"), 0)))
	// Interruption queues keep their notices for five minutes. One that keeps messages for longer holds someone's work.
	messages := number("ApproximateNumberOfMessages") + number("ApproximateNumberOfMessagesNotVisible") + number("ApproximateNumberOfMessagesDelayed")
	if messages > 0 && number("MessageRetentionPeriod") > 3600 {
		r.Contents = fmt.Sprintf("a queue with messages in it (%d)", messages)
	}
	return nil
}

// queueAt returns the ID of the queue that an ARN names, if it names one.
func queueAt(text *string) resource.ID {
	parsed, err := arn.Parse(sdk.ToString(text))
	if err != nil || parsed.Service != "sqs" {
		return ""
	}
	return resource.Named("queue", parsed.Region, parsed.Resource)
}
