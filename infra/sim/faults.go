package sim

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/smithy-go"
	"golang.org/x/time/rate"
)

// Faults are the ways in which an account misbehaves. The numbers are probabilities.
type Faults struct {
	Throttle    float64 // a call is throttled
	ServerError float64 // a call fails with status 500, and does nothing
	LostReply   float64 // a write is done, but the caller sees a broken connection
	StaleRead   float64 // a listing still shows something that was deleted in the last ten seconds
	ShortPage   float64 // a page is short or empty, and has a token for the rest

	Deny          []string          // calls that IAM denies, as "eks:ListClusters", "ec2:Delete" or "iam:"
	Refuse        map[string]string // by resource ID, the error code that every attempt to delete it gets
	FailSnapshots []string          // volumes whose snapshots end in error
}

// SetFaults replaces the account's faults.
func (a *Account) SetFaults(faults Faults) {
	defer a.enter()()
	a.faults = faults
}

func refusal(code, format string, args ...any) error {
	return &smithy.GenericAPIError{Code: code, Message: fmt.Sprintf(format, args...), Fault: smithy.FaultClient}
}

// service has the names and codes that differ from one AWS service to the next.
type service struct{ iamPrefix, denied, throttled string }

const (
	ec2Service       = "EC2"
	classicService   = "Elastic Load Balancing"
	balancersService = "Elastic Load Balancing v2"

	accessDenied          = "AccessDenied"
	accessDeniedException = "AccessDeniedException"
	throttling            = "Throttling"
	throttlingException   = "ThrottlingException"
	internalError         = "InternalError"
	requestLimitExceeded  = "RequestLimitExceeded"
)

// services is keyed by the SDK's service ID.
var services = map[string]service{
	ec2Service:                    {"ec2", "UnauthorizedOperation", requestLimitExceeded},
	classicService:                {"elasticloadbalancing", accessDenied, throttling},
	balancersService:              {"elasticloadbalancing", accessDenied, throttlingException},
	"EKS":                         {"eks", accessDeniedException, "TooManyRequestsException"},
	"EFS":                         {"elasticfilesystem", accessDeniedException, throttlingException},
	"EventBridge":                 {"events", accessDeniedException, throttlingException},
	"CloudWatch Logs":             {"logs", accessDeniedException, throttlingException},
	"Resource Groups Tagging API": {"tag", accessDeniedException, "ThrottledException"},
}

func serviceOf(id string) service {
	if known, ok := services[id]; ok {
		return known
	}
	return service{strings.ToLower(strings.ReplaceAll(id, " ", "")), accessDenied, throttling}
}

func httpStatus(code string) int {
	switch code {
	case internalError:
		return http.StatusInternalServerError
	case requestLimitExceeded:
		return http.StatusServiceUnavailable
	case "UnauthorizedOperation", accessDenied, accessDeniedException:
		return http.StatusForbidden
	case eksNotFound:
		return http.StatusNotFound
	default:
		return http.StatusBadRequest
	}
}

// admit decides whether a call gets as far as its service.
func (a *Account) admit(call *Call, serviceID string) error {
	codes := serviceOf(serviceID)
	switch {
	case a.regions[call.Region] == nil && serviceID == ec2Service:
		return refusal("AuthFailure", "AWS was not able to validate the provided access credentials")
	case a.regions[call.Region] == nil:
		return refusal("UnrecognizedClientException", "The security token included in the request is invalid")
	case slices.ContainsFunc(a.faults.Deny, func(prefix string) bool { return strings.HasPrefix(call.Action(), prefix) }):
		return refusal(codes.denied, "You are not authorized to perform: %s", call.Action())
	case a.chance(a.faults.Throttle), a.options.RateLimits && !a.withinLimits(call, serviceID):
		return refusal(codes.throttled, "Rate exceeded")
	case a.chance(a.faults.ServerError):
		return &smithy.GenericAPIError{Code: internalError, Message: "An internal error has occurred", Fault: smithy.FaultServer}
	}
	return nil
}

// withinLimits takes a token from each of the call's buckets. EC2's and the balancers' figures are AWS's own; the other
// services publish none.
func (a *Account) withinLimits(call *Call, serviceID string) bool {
	take := func(name string, burst int, refill float64) bool {
		key := call.Region + serviceID + name
		if a.buckets[key] == nil {
			a.buckets[key] = rate.NewLimiter(rate.Limit(refill*a.options.Speed), burst)
		}
		return a.buckets[key].AllowN(a.now, 1)
	}
	switch serviceID {
	case classicService, balancersService:
		return (!call.Write || take("writes", 20, 3)) && take("", 40, 10)
	case ec2Service:
	default:
		return take("", 40, 10)
	}
	switch op := call.Operation; op {
	case "TerminateInstances", "DeleteVolume", "DeleteNetworkInterface", "CreateSnapshot", "DeleteSnapshot":
		return take(op, 100, 5)
	case "CreateTags", "DeleteTags":
		return take(op, 100, 10)
	case "DeleteNatGateway":
		return take(op, 10, 1)
	case "DeleteVpcEndpoints":
		return take(op, 4, 0.3)
	default:
		if call.Write {
			return take(op, 50, 5)
		}
		return take(op, 100, 20)
	}
}
