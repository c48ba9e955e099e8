package kinds

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// oneOrMany is a field of a policy document, which may be a single value or a list.
type oneOrMany[T any] []T

func (l *oneOrMany[T]) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]T)(l))
	}
	*l = make([]T, 1)
	return json.Unmarshal(data, &(*l)[0])
}

type trustPolicy struct {
	Statement oneOrMany[struct {
		Effect    string
		Principal struct{ AWS, Federated, Service oneOrMany[string] }
	}]
}

// visibleServices are those whose use of a role shows in the inventory.
var visibleServices = []string{"ec2", "eks", "eks-nodegroup", "eks-fargate-pods", "pods.eks", "vpc-flow-logs"}

// podsLead marks a role that a cluster's pods could be using, with only that cluster's details to show it.
var podsLead = resource.Lead{ID: "pods"}

func servesPods(n *resource.Node) bool { return slices.Contains(n.Leads, podsLead) }

// readTrust ties a role to whoever may assume it. Either keeps the other.
func readTrust(r one, document string) {
	var policy trustPolicy
	if decoded, err := url.PathUnescape(document); err == nil {
		document = decoded
	}
	if err := json.Unmarshal([]byte(document), &policy); err != nil {
		r.Outsider = "whoever its trust policy admits"
		return
	}
	for _, statement := range policy.Statement {
		if statement.Effect != "Allow" {
			continue
		}
		for _, principal := range statement.Principal.Service {
			service, _, _ := strings.Cut(principal, ".amazonaws.")
			if !slices.Contains(visibleServices, service) {
				r.Outsider = principal + ", which it trusts"
			} else if strings.Contains(service, "pods") {
				r.Leads = append(r.Leads, podsLead)
			}
		}
		for _, principal := range slices.Concat(statement.Principal.AWS, statement.Principal.Federated) {
			trusted, err := arn.Parse(principal)
			own, _ := arn.Parse(r.Handle)
			listed := strings.HasPrefix(trusted.Resource, "role/") || strings.HasPrefix(trusted.Resource, "oidc-provider/")
			switch {
			case strings.HasPrefix(principal, "AROA") || strings.HasPrefix(principal, "AIDA"): // What is left of a deleted principal.
			case err == nil && listed && trusted.AccountID == own.AccountID:
				r.Link(resource.Needs, resource.ID(principal))
				r.Link(resource.NeededBy, resource.ID(principal))
			default:
				r.Outsider = principal + ", which it trusts"
			}
		}
	}
}
