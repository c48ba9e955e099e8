//go:build e2e

package moto

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/clustersweep/clustersweep/sweep/plan"
)

// queue returns the queue's ARN.
func (a *account) queue(name string, t tags, attributes map[string]string, messages ...string) string {
	made := must(a.SQS.CreateQueue(a.t.Context(), &sqs.CreateQueueInput{QueueName: &name, Tags: t, Attributes: attributes}))
	for _, body := range messages {
		must(a.SQS.SendMessage(a.t.Context(), &sqs.SendMessageInput{QueueUrl: made.QueueUrl, MessageBody: &body}))
	}
	return "arn:aws:sqs:" + a.Region + ":" + a.ID + ":" + name
}

func (a *account) rule(name, bus string, t tags, target string) {
	must(a.Events.PutRule(a.t.Context(), &eventbridge.PutRuleInput{
		Name: &name, EventBusName: &bus, EventPattern: new(`{"source":["aws.ec2"]}`),
		Tags: as(t, func(key, value *string) types.Tag { return types.Tag{Key: key, Value: value} }),
	}))
	must(a.Events.PutTargets(a.t.Context(), &eventbridge.PutTargetsInput{Rule: &name, EventBusName: &bus, Targets: []types.Target{{Id: new("1"), Arn: &target}}}))
}

func TestQueuesAndRules(t *testing.T) {
	ctx, a := newAccount(t)
	k := kops(gone)
	must(a.Events.CreateEventBus(ctx, &eventbridge.CreateEventBusInput{Name: new("company")}))
	audit := a.queue("audit", nil, nil)
	a.rule("feeder", "default", nil, a.queue("fed", k, nil))
	a.rule("far-feeder", "company", nil, a.queue("fed-from-a-bus", k, nil))
	a.queue("jobs", k, nil, "work")
	a.queue("orders", nil, map[string]string{"RedrivePolicy": `{"maxReceiveCount":3,"deadLetterTargetArn":"` + a.queue("dead-letters", k, nil) + `"}`})
	before := a.picture()

	notices := a.queue("karpenter", k, map[string]string{"MessageRetentionPeriod": "300"}, "a Spot interruption")
	a.rule("spot", "default", k, notices)
	a.rule("health", "company", k, notices)
	a.rule("to-audit", "default", k, audit)
	a.sweep(3).keeps(reasons{"fed": plan.InUse, "fed-from-a-bus": plan.InUse, "dead-letters": plan.InUse, "jobs": plan.NeverDeleted})
	a.looksLike(before)
}
