// Package lambda is the unattended sweep as an AWS Lambda function: a whole run in one call, or the steps
// of the state machine in template.yaml. docs/lambda.md describes its events.
package lambda

import (
	"context"
	"log/slog"
	"os"

	runtime "github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sns"

	"github.com/clustersweep/clustersweep/infra/aws"
)

// New returns the handler that the environment describes.
func New(ctx context.Context) (runtime.Handler, error) {
	deployed, err := readSettings(os.Getenv)
	if err != nil {
		return nil, err
	}
	home, err := aws.Load(ctx, aws.Access{})
	if err != nil {
		return nil, err
	}
	h := &handler{
		deployed: deployed, home: home, log: slog.Default(),
		bucket: bucket{deployed.bucket, s3.NewFromConfig(home, func(o *s3.Options) { o.UsePathStyle = o.BaseEndpoint != nil })},
		topic:  sns.NewFromConfig(home),
		// Organizations allows only a few calls a second.
		directory: organizations.NewFromConfig(home, func(o *organizations.Options) { o.RetryMaxAttempts = 10 }),
	}
	return runtime.NewHandler(h.handle), nil
}
