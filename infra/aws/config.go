package aws

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
)

// Access says which account and region to use. What is left empty is found as the AWS CLI finds it.
type Access struct{ Profile, Region, RoleARN string }

// ErrNoRegion is returned by Load if nothing names a region.
var ErrNoRegion = errors.New("no region is set; pass --region, set AWS_REGION, or give the profile a region")

// Load finds the credentials, region and endpoint.
func Load(ctx context.Context, access Access) (sdk.Config, error) {
	client := awshttp.NewBuildableClient().
		WithDialerOptions(func(d *net.Dialer) { d.Timeout = 3 * time.Second }).
		WithTransportOptions(func(t *http.Transport) {
			// The default of 10 would have most calls of a burst open a connection each.
			t.MaxIdleConns, t.MaxIdleConnsPerHost, t.ResponseHeaderTimeout = 512, 128, 2*time.Minute
			t.TLSClientConfig.ClientSessionCache = tls.NewLRUClientSessionCache(0)
		})
	cfg, err := config.LoadDefaultConfig(ctx,
		config.WithSharedConfigProfile(access.Profile), config.WithRegion(access.Region),
		config.WithHTTPClient(client), config.WithLogger(logging.Nop{}),
		config.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) { o.TokenProvider = stscreds.StdinTokenProvider }))
	switch {
	case err != nil:
		return cfg, fmt.Errorf("the AWS configuration cannot be read: %w", err)
	case cfg.Region == "":
		return cfg, ErrNoRegion
	case access.RoleARN != "":
		cfg = Assume(cfg, access.RoleARN)
	}
	return cfg, nil
}

// Assume returns a configuration that acts as the role.
func Assume(cfg sdk.Config, roleARN string) sdk.Config {
	role := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), roleARN, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = "clustersweep"
	})
	cfg = cfg.Copy()
	cfg.Credentials = sdk.NewCredentialsCache(role)
	return cfg
}
