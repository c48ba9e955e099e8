package aws

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

var (
	deniedCodes  = []string{"AccessDenied", "AccessDeniedException", "UnauthorizedOperation", "AuthorizationError"}
	expiredCodes = []string{"ExpiredToken", "ExpiredTokenException", "RequestExpired"}
	invalidCodes = []string{"AuthFailure", "InvalidClientTokenId", "UnrecognizedClientException", "SignatureDoesNotMatch", "InvalidAccessKeyId"}
)

// HasCode reports whether AWS answered with one of the codes. A code may be followed by a colon and words
// that the message must hold. Letter case is ignored, as AWS is not consistent in it.
func HasCode(err error, codes ...string) bool {
	answered, ok := errors.AsType[smithy.APIError](err)
	return ok && slices.ContainsFunc(codes, func(code string) bool {
		code, words, _ := strings.Cut(code, ":")
		return strings.EqualFold(code, answered.ErrorCode()) && strings.Contains(strings.ToLower(answered.ErrorMessage()), words)
	})
}

// Ignore returns nil if AWS answered with one of the codes, and otherwise err.
func Ignore(err error, codes ...string) error {
	if HasCode(err, codes...) {
		return nil
	}
	return err
}

// Answered makes an error of a failure that AWS reported inside a successful reply.
func Answered(code, message *string) error {
	answered := &smithy.GenericAPIError{Code: "Unsuccessful"}
	if code != nil {
		answered.Code = *code
	}
	if message != nil {
		answered.Message = *message
	}
	return answered
}

// answer is what AWS or the network said, less the SDK's wrapping.
func answer(err error) string {
	if answered, ok := errors.AsType[smithy.APIError](err); ok {
		return strings.TrimSuffix(answered.ErrorCode()+": "+strings.Join(strings.Fields(answered.ErrorMessage()), " "), ": ")
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Error()
	}
	if call, ok := errors.AsType[*smithy.OperationError](err); ok {
		err = call.Err
	}
	return strings.Join(strings.Fields(err.Error()), " ")
}

// Explain turns the SDK's error into one plain line that names the call, the cause and the remedy.
func Explain(err error) error {
	call, ok := errors.AsType[*smithy.OperationError](err)
	if !ok {
		return err
	}
	// Where credentials come from a call of their own, that is the one to name.
	for inner, ok := call, true; ok; inner, ok = errors.AsType[*smithy.OperationError](call.Err) {
		call = inner
	}
	failure := &resource.CallError{Call: Action(call.ServiceID, call.OperationName), Denied: HasCode(err, deniedCodes...), Err: err}
	switch {
	case HasCode(err, deniedCodes...) && call.OperationName == "AssumeRole":
		failure.Cause = "access is denied; check the role's ARN and its trust policy"
	case HasCode(err, deniedCodes...):
		failure.Cause = "access is denied; `clustersweep policy` prints the permissions to grant"
	case HasCode(err, expiredCodes...):
		failure.Cause = "the credentials have expired; sign in again, for example with `aws sso login`"
	case HasCode(err, invalidCodes...):
		failure.Cause = "AWS does not accept the credentials; check them, and that the region is enabled"
	case unreachable(err):
		failure.Cause = "AWS cannot be reached (" + answer(err) + "); check the network, the region and AWS_ENDPOINT_URL"
	default:
		failure.Cause = answer(err)
	}
	return failure
}

// classify puts the error of a write in its class. One that says the resource is gone is success.
func (k *Kind) classify(err error) error {
	switch {
	case err == nil || HasCode(err, k.Gone...):
		return nil
	case HasCode(err, k.Busy...) || HasCode(err, "DependencyViolation"):
		return fmt.Errorf("%w (%s)", resource.ErrBusy, answer(err))
	case isRefusal(err):
		return fmt.Errorf("%w (%s)", resource.ErrRefused, answer(err))
	}
	return Explain(err)
}

// isRefusal reports whether AWS understood the call and would not do it, as opposed to any trouble with
// the credentials, the network or AWS itself.
func isRefusal(err error) bool {
	if _, answered := errors.AsType[smithy.APIError](err); !answered || isTransient(err) {
		return false
	}
	return !HasCode(err, slices.Concat(deniedCodes, expiredCodes, invalidCodes)...)
}

func isTransient(err error) bool {
	if _, exhausted := errors.AsType[*retry.MaxAttemptsError](err); exhausted {
		return true
	}
	reply, ok := errors.AsType[*smithyhttp.ResponseError](err)
	return ok && reply.Response != nil && reply.HTTPStatusCode() >= 500 || newRetryer().IsErrorRetryable(err)
}
