package aws

import (
	"context"
	"sync"
	"time"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go/middleware"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// StopGrace is how long a write that has been sent may take to be answered once the run is told to stop.
const StopGrace = 5 * time.Second

// gate stands before each attempt of each call: it waits for the rate limit, and notes every write.
type gate struct {
	limits *limits
	region string
}

func (gate) ID() string { return "ClustersweepGate" }

func (g gate) HandleFinalize(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
	serviceID, operation := middleware.GetServiceID(ctx), middleware.GetOperationName(ctx)
	defer g.limits.warm(ctx, g.region, serviceID)()
	if err := g.limits.wait(ctx, g.region, serviceID, operation); err != nil {
		return middleware.FinalizeOutput{}, middleware.Metadata{}, err
	}
	log, logged := ctx.Value(callLogKey{}).(*callLog)
	if isRead(operation) || !logged {
		return next.HandleFinalize(ctx, in)
	}
	// A write that has left is heard out, so that the report can say whether it happened.
	sending, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		if sleep(sending, StopGrace) == nil {
			cancel()
		}
	})()
	out, metadata, err := next.HandleFinalize(sending, in)
	call := resource.Call{Operation: Action(serviceID, operation)}
	call.RequestID, _ = awsmiddleware.GetRequestIDMetadata(metadata)
	if err != nil {
		call.Error = answer(err)
	}
	log.add(call)
	return out, metadata, err
}

// callLog gathers the writes made under one context. The SDK offers no other way to see each attempt.
type callLog struct {
	mu    sync.Mutex
	calls []resource.Call
}

type callLogKey struct{}

func (l *callLog) add(call resource.Call) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls = append(l.calls, call)
}

// logged runs do, and returns the writes that it sent.
func logged(ctx context.Context, do func(context.Context) error) ([]resource.Call, error) {
	log := &callLog{}
	err := do(context.WithValue(ctx, callLogKey{}, log))
	return log.calls, err
}
