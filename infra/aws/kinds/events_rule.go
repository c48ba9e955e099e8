package kinds

import (
	"cmp"
	"context"
	"path"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var eventRule = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "event-rule", Label: "EventBridge rule", Class: resource.Messaging},
	Attribution: byTag + ". Not one that a service manages",
	Reads:       []string{"events:ListEventBuses", "events:ListRules", "events:ListTagsForResource", "events:ListTargetsByRule"},
	Deletes:     []string{"events:RemoveTargets", "events:DeleteRule"},
	StackTypes:  []string{"AWS::Events::Rule"}, ARNTypes: []string{"events:rule"},
	List: listEventRules, Keeps: resource.Messaging, DetailsKeep: resource.Messaging,
	AlsoInspect: func(s *resource.Suspects) func(one) bool { return always(s.Include(resource.Messaging)) },
	Inspect: aws.OneByOne(eventsGone, func(ctx context.Context, c client, r one) error {
		targets, err := ruleTargets(ctx, c, r)
		for _, target := range targets {
			r.Link(resource.Uses, queueAt(target.Arn))
			if target.DeadLetterConfig != nil {
				r.Link(resource.Uses, queueAt(target.DeadLetterConfig.Arn))
			}
		}
		return err
	}),
	// A rule has neither an ID nor a creation time, so its tags are all that tells it from a later one.
	Identify: identifyBy(readRuleTags),
	Delete: func(ctx context.Context, c client, r one) error {
		targets, err := ruleTargets(ctx, c, r)
		if err != nil {
			return err
		}
		for chunk := range slices.Chunk(targets, 10) {
			out, err := c.Events.RemoveTargets(ctx, &eventbridge.RemoveTargetsInput{
				EventBusName: &r.Scope, Rule: &r.Name, Ids: aws.Map(chunk, func(t types.Target) string { return sdk.ToString(t.Id) }),
			})
			if err != nil {
				return err
			} else if len(out.FailedEntries) > 0 {
				return aws.Answered(out.FailedEntries[0].ErrorCode, out.FailedEntries[0].ErrorMessage)
			}
		}
		return errorOf(c.Events.DeleteRule(ctx, &eventbridge.DeleteRuleInput{EventBusName: &r.Scope, Name: &r.Name}))
	},
	Gone: eventsGone, Busy: []string{"ConcurrentModificationException", "ValidationException:targets"},
	Tagger: singly([]string{"events:TagResource", "events:UntagResource"}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.Events.TagResource(ctx, &eventbridge.TagResourceInput{
			ResourceARN: &r.Handle, Tags: aws.Map(tags, func(t resource.Tag) types.Tag { return types.Tag{Key: &t.Key, Value: &t.Value} }),
		}))
	}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
		return errorOf(c.Events.UntagResource(ctx, &eventbridge.UntagResourceInput{ResourceARN: &r.Handle, TagKeys: tags.Keys()}))
	}),
})

var eventsGone = []string{"ResourceNotFoundException"}

const defaultBus = "default"

func listEventRules(ctx context.Context, c client) (many, error) {
	buses := many{{Name: defaultBus}}
	for input := (&eventbridge.ListEventBusesInput{Limit: sdk.Int32(100)}); ; { // The SDK has no paginators for EventBridge.
		out, err := c.Events.ListEventBuses(ctx, input)
		if err != nil {
			return nil, err
		}
		for _, bus := range out.EventBuses {
			if name := sdk.ToString(bus.Name); name != defaultBus {
				buses = append(buses, &resource.Resource{Name: name})
			}
		}
		if input.NextToken = out.NextToken; sdk.ToString(out.NextToken) == "" {
			break
		}
	}
	found, err := aws.Each(buses, eventsGone, func(bus one) (many, error) { return listRulesOn(ctx, c, bus.Name) })
	return found, cmp.Or(err, aws.Fill(found, eventsGone, func(r one) error { return readRuleTags(ctx, c, r) }))
}

func listRulesOn(ctx context.Context, c client, bus string) (found many, _ error) {
	for input := (&eventbridge.ListRulesInput{EventBusName: &bus, Limit: sdk.Int32(100)}); ; {
		out, err := c.Events.ListRules(ctx, input)
		if err != nil {
			return found, err
		}
		for _, rule := range out.Rules {
			if sdk.ToString(rule.ManagedBy) != "" {
				continue
			}
			r := named(c, "event-rule", rule.Name)
			r.Scope, r.Handle, r.Aliases = bus, sdk.ToString(rule.Arn), []resource.ID{id(rule.Arn)}
			if bus != defaultBus {
				r.ID, r.Note = c.Named("event-rule", new(path.Join(bus, r.Name))), "on the bus "+bus
			}
			found = append(found, r)
		}
		if input.NextToken = out.NextToken; sdk.ToString(out.NextToken) == "" {
			return found, nil
		}
	}
}

func readRuleTags(ctx context.Context, c client, r one) error {
	out, err := c.Events.ListTagsForResource(ctx, &eventbridge.ListTagsForResourceInput{ResourceARN: &r.Handle})
	if err == nil {
		r.Tags = aws.TagsOf(out.Tags, func(t types.Tag) resource.Tag { return aws.Tag(t.Key, t.Value) })
		r.Identity = fingerprint(slices.DeleteFunc(slices.Clone(r.Tags), func(t resource.Tag) bool { return t.Key == resource.MarkTag }))
	}
	return err
}

// ruleTargets needs no paging, since a rule has five targets at most.
func ruleTargets(ctx context.Context, c client, r one) ([]types.Target, error) {
	out, err := c.Events.ListTargetsByRule(ctx, &eventbridge.ListTargetsByRuleInput{EventBusName: &r.Scope, Rule: &r.Name, Limit: sdk.Int32(100)})
	if err != nil {
		return nil, err
	}
	return out.Targets, nil
}
