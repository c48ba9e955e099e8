package aws

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"slices"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/efs"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/middleware"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Client is the services of one region, behind the rate limits.
type Client struct {
	// Reading says what is being listed. Its Region is always set, and may be resource.Global.
	resource.Reading
	*services
	cloud *Cloud
}

type services struct {
	EC2            *ec2.Client
	ELB            *elb.Client
	ELBv2          *elbv2.Client
	AutoScaling    *autoscaling.Client
	EKS            *eks.Client
	IAM            *iam.Client
	SQS            *sqs.Client
	Events         *eventbridge.Client
	Route53        *route53.Client
	S3             *s3.Client
	Logs           *cloudwatchlogs.Client
	EFS            *efs.Client
	CloudFormation *cloudformation.Client
	Tagging        *tagging.Client
	STS            *sts.Client
}

// In returns the client of a region. That of resource.Global uses the configured region's partition.
func (c *Cloud) In(region string) *Client {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.services[region] == nil {
		cfg := c.config.Copy()
		if region != resource.Global {
			cfg.Region = region
		}
		cfg.Retryer, cfg.RetryMaxAttempts = newRetryer, 0
		cfg.APIOptions = append(slices.Clone(cfg.APIOptions), func(stack *middleware.Stack) error {
			return stack.Finalize.Insert(gate{c.limits, region}, "Retry", middleware.After)
		})
		c.services[region] = &services{
			EC2: ec2.NewFromConfig(cfg), ELB: elb.NewFromConfig(cfg), ELBv2: elbv2.NewFromConfig(cfg),
			AutoScaling: autoscaling.NewFromConfig(cfg), EKS: eks.NewFromConfig(cfg), IAM: iam.NewFromConfig(cfg),
			SQS: sqs.NewFromConfig(cfg), Events: eventbridge.NewFromConfig(cfg), Route53: route53.NewFromConfig(cfg),
			S3:   s3.NewFromConfig(cfg, func(o *s3.Options) { o.UsePathStyle = o.BaseEndpoint != nil }),
			Logs: cloudwatchlogs.NewFromConfig(cfg), EFS: efs.NewFromConfig(cfg), CloudFormation: cloudformation.NewFromConfig(cfg),
			Tagging: tagging.NewFromConfig(cfg), STS: sts.NewFromConfig(cfg),
		}
	}
	return &Client{resource.Reading{Region: region}, c.services[region], c}
}

// In returns the client of another region.
func (c *Client) In(region string) *Client { return c.cloud.In(region) }

// Named makes the ID of a resource in the client's region that AWS addresses by name.
func (c *Client) Named(kind string, name *string) resource.ID {
	return resource.Named(kind, c.Region, sdk.ToString(name))
}

// IsForeign reports whether an owner's ID, if AWS gave one, is another account's.
func (c *Client) IsForeign(ctx context.Context, owner *string) bool {
	account, _ := c.cloud.Account(ctx) // If this fails, so does the whole reading.
	return sdk.ToString(owner) != "" && *owner != account
}

// Kinds returns every kind.
func (c *Client) Kinds() []*Kind { return c.cloud.kinds }

// newRetryer is the SDK's, with no retry budget, which runs dry under throttling, and with more and
// quicker attempts.
func newRetryer() sdk.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts, o.RateLimiter, o.Backoff = 10, ratelimit.None, retry.BackoffDelayerFunc(retryDelay)
		o.Retryables = append(o.Retryables, retry.RetryableErrorCode{Codes: map[string]struct{}{"ConcurrentModification": {}}})
	})
}

func retryDelay(attempt int, err error) (time.Duration, error) {
	// One more try mends a dropped connection, or refreshes the credentials. If it did not, none will.
	if attempt >= 2 && (unreachable(err) || HasCode(err, slices.Concat(expiredCodes, invalidCodes)...)) {
		return 0, err
	}
	longest := min(100*time.Millisecond<<attempt, 5*time.Second)
	return longest/2 + rand.N(longest/2), nil
}

func unreachable(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && failed.Op == "dial"
}
