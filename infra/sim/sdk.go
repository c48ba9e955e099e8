package sim

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// Call is one attempt at an operation: each of the SDK's retries is a call of its own.
type Call struct {
	Time      time.Time
	Region    string
	Service   string // as IAM names it
	Operation string
	Write     bool
	IDs       []string // the resources that it named, or made
	Error     string   // AWS's error code, or empty if the call took effect
	ReplyLost bool
	RequestID string
}

// Action returns the call's name in IAM, such as "ec2:DeleteVpc".
func (c Call) Action() string { return c.Service + ":" + c.Operation }

// Calls returns the log of calls, oldest first.
func (a *Account) Calls() []Call {
	defer a.enter()()
	return slices.Clone(a.calls)
}

// Writes returns the calls that tried to change something.
func (a *Account) Writes() []Call {
	return slices.DeleteFunc(a.Calls(), func(c Call) bool { return !c.Write })
}

// BeforeCall sets a function that runs before each call, on the caller's goroutine, so perhaps several at once. It may
// change the account. If it cancels the call's context, the call does not happen.
func (a *Account) BeforeCall(hook func(Call)) {
	defer a.enter()()
	a.hook = hook
}

// Config enables a region, and returns a configuration whose clients talk to the account and to nothing else.
func (a *Account) Config(region string) aws.Config {
	return aws.Config{
		Region:      a.Region(region).name,
		Credentials: credentials.NewStaticCredentialsProvider("SIMULATED", "simulated", ""),
		HTTPClient: smithyhttp.ClientDoFunc(func(*http.Request) (*http.Response, error) {
			return nil, errors.New("the simulated account sends no requests")
		}),
		APIOptions: []func(*middleware.Stack) error{a.intercept},
	}
}

// intercept answers one operation in the last step of its stack, so that validation, rate limits and retries all run.
func (a *Account) intercept(stack *middleware.Stack) error {
	var input any
	capture := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		input = in.Parameters
		return next.HandleInitialize(ctx, in)
	}
	answer := func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (out middleware.DeserializeOutput, metadata middleware.Metadata, err error) {
		var requestID string
		out.Result, requestID, err = a.serve(ctx, input)
		if errors.Is(err, errNotModelled) {
			out, metadata, err = next.HandleDeserialize(ctx, in)
		}
		awsmiddleware.SetRequestIDMetadata(&metadata, requestID)
		return out, metadata, err
	}
	// The SDK's own deserializer makes an empty output of the right type from an empty reply.
	empty := func(context.Context, middleware.DeserializeInput, middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
		return middleware.DeserializeOutput{RawResponse: response(http.StatusOK)}, middleware.Metadata{}, nil
	}
	return errors.Join(
		stack.Initialize.Add(middleware.InitializeMiddlewareFunc("SimCapture", capture), middleware.After),
		stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("SimAnswer", answer), middleware.Before),
		stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("SimEmptyReply", empty), middleware.After),
	)
}

func response(status int) *smithyhttp.Response {
	return &smithyhttp.Response{Response: &http.Response{StatusCode: status, Header: http.Header{}, Body: http.NoBody}}
}

var errNotModelled = errors.New("not modelled")

func (a *Account) serve(ctx context.Context, input any) (output any, requestID string, err error) {
	serviceID, operation := middleware.GetServiceID(ctx), middleware.GetOperationName(ctx)
	call := Call{Region: awsmiddleware.GetRegion(ctx), Service: serviceOf(serviceID).iamPrefix, Operation: operation}
	call.Write = !slices.ContainsFunc([]string{"Describe", "List", "Get", "Head", "Simulate"}, func(verb string) bool { return strings.HasPrefix(operation, verb) })
	if err := a.travel(ctx, call); err != nil {
		return nil, "", err
	}

	defer a.enter()()
	call.Time, call.RequestID = a.now, fmt.Sprintf("00000000-0000-4000-8000-%012d", len(a.calls))
	if err = a.admit(&call, serviceID); err == nil {
		output, err = request{a.regions[call.Region], &call}.answer(serviceID, input)
	}
	if call.Write && errors.Is(err, errNotModelled) {
		err = refusal("UnsupportedOperation", "The simulated account has no %s", call.Action())
	}
	if refused, ok := errors.AsType[smithy.APIError](err); ok {
		call.Error = refused.ErrorCode()
		err = &awshttp.ResponseError{
			ResponseError: &smithyhttp.ResponseError{Response: response(httpStatus(call.Error)), Err: err},
			RequestID:     call.RequestID,
		}
	} else if call.Write && a.chance(a.faults.LostReply) {
		call.ReplyLost = true
		err = &smithyhttp.RequestSendError{Err: errors.New("connection reset by peer")}
	}
	a.calls = append(a.calls, call)
	return output, call.RequestID, err
}

// travel is the call's way to AWS, on which it can still be cancelled.
func (a *Account) travel(ctx context.Context, call Call) error {
	if a.options.Latency > 0 {
		timer := time.NewTimer(a.options.Latency)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	a.mu.Lock()
	hook := a.hook
	a.mu.Unlock()
	if hook != nil && ctx.Err() == nil {
		call.Time = time.Now()
		hook(call)
	}
	if err := ctx.Err(); err != nil {
		return &smithy.CanceledError{Err: err}
	}
	return nil
}

// request is a call that a region is answering, with the account locked.
type request struct {
	*Region
	call *Call
}

func (q request) answer(serviceID string, input any) (any, error) {
	switch serviceID {
	case ec2Service:
		if q.call.Write {
			return q.writeEC2(input)
		}
		return q.readEC2(input)
	case classicService:
		return q.answerClassic(input)
	case balancersService:
		return q.answerBalancers(input)
	case "Auto Scaling":
		return q.answerScaling(input)
	case "EKS":
		return q.answerEKS(input)
	}
	if _, ok := input.(*sts.GetCallerIdentityInput); ok {
		return &sts.GetCallerIdentityOutput{Account: new(AccountID), Arn: new("arn:aws:iam::" + AccountID + ":user/demo"), UserId: new("SIMULATED")}, nil
	}
	return nil, errNotModelled
}
