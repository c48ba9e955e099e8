package aws

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Cloud is one AWS account. It implements sweep.Cloud.
type Cloud struct {
	config sdk.Config
	kinds  []*Kind
	byKind map[*resource.Kind]*Kind
	limits *limits
	once   singleflight.Group

	mu       sync.Mutex
	caller   *Caller
	services map[string]*services
	pollers  map[pollKey]*poller
	batchers map[batchKey]*batcher
}

// New returns the account that the configuration reaches. It uses the given share, up to 1, of AWS's rate limits.
func New(config sdk.Config, kinds []*Kind, share float64) *Cloud {
	c := &Cloud{
		config: config, kinds: kinds, byKind: map[*resource.Kind]*Kind{},
		limits:   &limits{share: share, limiters: map[limitKey]*rate.Limiter{}, warmed: map[limitKey]chan struct{}{}},
		services: map[string]*services{}, pollers: map[pollKey]*poller{}, batchers: map[batchKey]*batcher{},
	}
	for _, k := range kinds {
		c.byKind[&k.Kind] = k
	}
	return c
}

// Caller is who the credentials belong to.
type Caller struct{ Account, ARN string }

// firstCallTimeout ends the wait for an endpoint that takes connections and never answers.
const firstCallTimeout = 15 * time.Second

// Caller asks AWS who is calling, once.
func (c *Cloud) Caller(ctx context.Context) (Caller, error) {
	c.mu.Lock()
	known := c.caller
	c.mu.Unlock()
	if known != nil {
		return *known, nil
	}
	_, err, _ := c.once.Do("caller", func() (any, error) { return nil, c.identify(ctx) })
	if err != nil {
		return Caller{}, err
	}
	return c.Caller(ctx)
}

func (c *Cloud) identify(ctx context.Context) error {
	// This has no timeout, since it may be waiting for the user to type a code.
	if _, err := c.config.Credentials.Retrieve(ctx); err != nil {
		if call, ok := errors.AsType[*smithy.OperationError](err); ok && call.ServiceID == sts.ServiceID {
			return Explain(err)
		} else if ok && call.ServiceID == "ec2imds" {
			return errors.New("no AWS credentials were found; set AWS_PROFILE or AWS_ACCESS_KEY_ID, or run `aws sso login`")
		}
		return fmt.Errorf("the AWS credentials cannot be had (%s); sign in again, for example with `aws sso login`", answer(err))
	}
	asking, cancel := context.WithTimeout(ctx, firstCallTimeout)
	defer cancel()
	out, err := c.In(resource.Global).STS.GetCallerIdentity(asking, &sts.GetCallerIdentityInput{})
	if err != nil && asking.Err() != nil && ctx.Err() == nil {
		return fmt.Errorf("sts:GetCallerIdentity: no answer in %v; check the network and AWS_ENDPOINT_URL", firstCallTimeout)
	} else if err != nil {
		return Explain(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.caller = &Caller{sdk.ToString(out.Account), sdk.ToString(out.Arn)}
	return nil
}

// Account returns the account's ID.
func (c *Cloud) Account(ctx context.Context) (string, error) {
	caller, err := c.Caller(ctx)
	return caller.Account, err
}

// EnabledRegions returns the regions that the account can use.
func (c *Cloud) EnabledRegions(ctx context.Context) ([]string, error) {
	if _, err := c.Caller(ctx); err != nil {
		return nil, err
	}
	out, err := c.In(c.config.Region).EC2.DescribeRegions(ctx, &ec2.DescribeRegionsInput{})
	if err != nil {
		return nil, Explain(err)
	}
	var regions []string
	for _, region := range out.Regions {
		if sdk.ToString(region.OptInStatus) != "not-opted-in" {
			regions = append(regions, sdk.ToString(region.RegionName))
		}
	}
	return regions, nil
}
