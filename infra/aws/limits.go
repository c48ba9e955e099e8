package aws

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// bucket is a token bucket: its size, and how many tokens it gains in a second.
type bucket struct {
	burst  int
	refill float64
}

// service is what is known of one of AWS's services. Where AWS publishes no limit, the figure is a cautious guess.
type service struct {
	prefix        string // in IAM actions
	reads, writes bucket
	// pooled is set if all reads share one bucket, and all writes another. Otherwise each action has its own.
	pooled  bool
	overall bucket // on top, across all actions
	actions map[string]bucket
}

var (
	ec2Limits = service{prefix: "ec2", reads: bucket{100, 20}, writes: bucket{50, 5}, actions: map[string]bucket{
		"TerminateInstances": {100, 5}, "DeleteVolume": {100, 5}, "DeleteNetworkInterface": {100, 5},
		"CreateSnapshot": {100, 5}, "DeleteSnapshot": {100, 5}, "CreateTags": {100, 10}, "DeleteTags": {100, 10},
		"DeleteNatGateway": {10, 1}, "DeleteVpcEndpointServiceConfigurations": {10, 1}, "DeleteVpcEndpoints": {4, 0.3},
	}}
	elbLimits = service{prefix: "elasticloadbalancing", pooled: true, writes: bucket{20, 3}, overall: bucket{40, 10}}
)

// serviceTable is keyed by the SDK's service IDs.
var serviceTable = map[string]service{
	"EC2":                         ec2Limits,
	"Elastic Load Balancing":      elbLimits,
	"Elastic Load Balancing v2":   elbLimits,
	"Auto Scaling":                {prefix: "autoscaling", overall: bucket{40, 10}},
	"EKS":                         {prefix: "eks", reads: bucket{40, 10}, writes: bucket{10, 5}},
	"IAM":                         {prefix: "iam", pooled: true, reads: bucket{40, 10}, writes: bucket{20, 5}},
	"Route 53":                    {prefix: "route53", overall: bucket{10, 5}},
	"S3":                          {prefix: "s3", overall: bucket{200, 100}},
	"SQS":                         {prefix: "sqs", reads: bucket{30, 30}, writes: bucket{30, 30}},
	"EventBridge":                 {prefix: "events", reads: bucket{50, 25}, writes: bucket{20, 5}},
	"CloudWatch Logs":             {prefix: "logs", reads: bucket{10, 10}, writes: bucket{10, 10}},
	"EFS":                         {prefix: "elasticfilesystem", reads: bucket{20, 10}, writes: bucket{10, 5}},
	"CloudFormation":              {prefix: "cloudformation", reads: bucket{20, 10}, writes: bucket{10, 5}},
	"Resource Groups Tagging API": {prefix: "tag", reads: bucket{15, 10}},
}

// Action returns a call's name as IAM writes it, given the SDK's service ID.
func Action(serviceID, operation string) string {
	if s, ok := serviceTable[serviceID]; ok {
		return s.prefix + ":" + operation
	}
	return strings.ToLower(serviceID) + ":" + operation
}

func isRead(operation string) bool {
	return slices.ContainsFunc([]string{"Describe", "List", "Get", "Simulate"}, func(verb string) bool { return strings.HasPrefix(operation, verb) })
}

// limits keeps calls inside AWS's token buckets, which live clusters' controllers draw on too.
type limits struct {
	share    float64
	others   int // processes that share the account's global buckets
	mu       sync.Mutex
	limiters map[limitKey]*rate.Limiter
	warmed   map[limitKey]chan struct{} // closed once an endpoint may have all the calls
}

type limitKey struct{ region, service, name string }

// Beside splits the share of the account's global limits, such as IAM's, with that many processes that
// sweep its other regions. It is to be called before any other method.
func (c *Cloud) Beside(others int) { c.limits.others = others }

// headStart is the longest that the first call to an endpoint has it to itself.
const headStart = 250 * time.Millisecond

// warm holds a burst back from a cold endpoint until one call has been answered, so that what is done once,
// such as a full TLS handshake, is not done thirty times at once. The function returned is for when the call ends.
func (l *limits) warm(ctx context.Context, region, serviceID string) (answered func()) {
	key := limitKey{region, serviceID, ""}
	l.mu.Lock()
	warmed, begun := l.warmed[key]
	if !begun {
		warmed = make(chan struct{})
		l.warmed[key] = warmed
	}
	l.mu.Unlock()
	if begun {
		select {
		case <-warmed:
		case <-ctx.Done():
		}
		return func() {}
	}
	timer := time.AfterFunc(headStart, func() { close(warmed) })
	return func() {
		if timer.Stop() {
			close(warmed)
		}
	}
}

// wait returns when the call may be sent.
func (l *limits) wait(ctx context.Context, region, serviceID, operation string) error {
	s := serviceTable[serviceID]
	name, own := "reads", s.reads
	if !isRead(operation) {
		name, own = "writes", s.writes
	}
	if !s.pooled {
		name = operation
	}
	if special, ok := s.actions[operation]; ok {
		own = special
	}
	if err := l.take(ctx, limitKey{region, serviceID, name}, own); err != nil {
		return err
	}
	return l.take(ctx, limitKey{region, serviceID, ""}, s.overall)
}

func (l *limits) take(ctx context.Context, key limitKey, b bucket) error {
	if b.burst == 0 {
		return ctx.Err()
	}
	l.mu.Lock()
	limiter := l.limiters[key]
	if limiter == nil {
		share := l.share
		if key.region == resource.Global {
			share /= float64(1 + l.others)
		}
		// Calls reach AWS less evenly than they leave, so a little of the burst is left over.
		limiter = rate.NewLimiter(rate.Limit(b.refill*share), max(1, int(float64(b.burst)*share*0.96)))
		l.limiters[key] = limiter
	}
	l.mu.Unlock()
	// Limiter.Wait would give up at once on a deadline that is near, which would read as a failure.
	return sleep(ctx, limiter.Reserve().Delay())
}

func sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
	return ctx.Err()
}
