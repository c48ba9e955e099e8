// The bootstrap command is the program that Lambda's provided.al2023 runtime starts.
package main

import (
	"context"
	"log/slog"
	"os"
	"runtime/debug"

	runtime "github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambdacontext"

	"github.com/clustersweep/clustersweep/lambda"
)

func main() {
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stdout, nil)))
	slog.SetLogLoggerLevel(slog.LevelError) // The runtime logs only failed calls.
	if megabytes := int64(lambdacontext.MemoryLimitInMB); megabytes > 0 {
		// The rest is for the program's own pages. Near the limit, collecting more often beats being killed.
		debug.SetMemoryLimit(megabytes << 20 * 3 / 5)
	}
	handler, err := lambda.New(context.Background())
	if err != nil {
		// As the answer to each call, the cause reaches the caller and the state machine's history.
		handler = runtime.NewHandler(func() error { return err })
	}
	runtime.Start(handler)
}
