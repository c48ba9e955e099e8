package kinds

import (
	"cmp"
	"regexp"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// interfaceOwners tell a service's interface by its description. A pattern's group is the owner's name or ID.
var interfaceOwners = []struct {
	pattern *regexp.Regexp
	kind    string // of the owner, if it is addressed by name
	note    string // for an owner that is of no kind of ours
}{
	{pattern: regexp.MustCompile(`^ELB ((?:app|net|gwy)/[^/]+/[^/]+)$`), kind: "balancer"},
	{pattern: regexp.MustCompile(`^ELB ([^/]+)$`), kind: "classic-balancer"},
	{pattern: regexp.MustCompile(`^Amazon EKS (\S+)$`), kind: "eks-cluster"},
	{pattern: regexp.MustCompile(`^Interface for NAT Gateway (nat-\w+)$`)},
	{pattern: regexp.MustCompile(`^VPC Endpoint Interface (vpce-\w+)$`)},
	{pattern: regexp.MustCompile(`^Network Interface for Transit Gateway Attachment (tgw-attach-\w+)$`)},
	{pattern: regexp.MustCompile(`^RDSNetworkInterface`), note: "an RDS database"},
	{pattern: regexp.MustCompile(`^Network interface for DBProxy (.+)`), note: "the RDS proxy $1"},
	{pattern: regexp.MustCompile(`^AWS Lambda VPC ENI-?(.*)`), note: "the Lambda function $1"},
	{pattern: regexp.MustCompile(`^ElastiCache\s*(.*)`), note: "the ElastiCache cluster $1"},
	{pattern: regexp.MustCompile(`Amazon MSK network interface`), note: "an MSK cluster"},
	{pattern: regexp.MustCompile(`^ES (.+)`), note: "the OpenSearch domain $1"},
	{pattern: regexp.MustCompile(`^Route 53 Resolver: ([\w-]+)`), note: "the Route 53 Resolver endpoint $1"},
	{pattern: regexp.MustCompile(`ClientVPN Endpoint resource`), note: "a Client VPN endpoint"},
	{pattern: regexp.MustCompile(`network interface for directory (d-\w+)`), note: "the directory $1"},
	{pattern: regexp.MustCompile(`^arn:[\w-]+:ecs:`), note: "an ECS task"},
}

var cniDescription = regexp.MustCompile(`^(?:aws-K8S-|Cilium-CNI \()(i-\w+)\)?$`)

func findInterfaceOwner(c client, r one, n types.NetworkInterface) {
	attachment := cmp.Or(n.Attachment, &types.NetworkInterfaceAttachment{})
	machine := id(attachment.InstanceId)
	r.Link(resource.HeldBy, machine)
	r.Link(resource.Outlasts, resource.ID(r.Tags.Get("vpcresources.k8s.aws/trunk-eni-id")))
	if machine != "" && sdk.ToBool(attachment.DeleteOnTermination) {
		r.Parent, r.Bond = machine, resource.Vanishes
	}
	// Anyone can write a description, so it counts only on an interface that a service made or holds.
	r.Managed = sdk.ToBool(n.RequesterManaged) || n.Attachment != nil && machine == "" && n.InterfaceType != types.NetworkInterfaceTypeBranch
	if match := cniDescription.FindStringSubmatch(r.Note); !r.Managed {
		if r.Host = resource.ID(r.Tags.Get("node.k8s.amazonaws.com/instance_id")); match != nil {
			r.Host = resource.ID(match[1])
		}
		r.Link(resource.NeededBy, r.Host)
	}
	if machine != "" || r.Host != "" || !r.Managed && sdk.ToString(n.RequesterId) == "" {
		return
	}
	for _, owner := range interfaceOwners {
		match := owner.pattern.FindStringSubmatchIndex(r.Note)
		switch {
		case match == nil:
			continue
		case owner.note != "":
			r.Note = strings.TrimSpace(string(owner.pattern.ExpandString(nil, owner.note, r.Note, match)))
			r.Outsider = r.Note
			return
		}
		name := r.Note[match[2]:match[3]]
		r.Parent, r.Bond = resource.ID(name), resource.Lingers
		if owner.kind != "" {
			r.Parent = c.Named(owner.kind, &name)
		}
		if owner.kind == "eks-cluster" {
			r.NamedFor = name
		}
		return
	}
	if r.Managed && r.State != resource.Detached {
		// A mount target or a Fargate profile may yet turn out to be its owner.
		r.Bond, r.Outsider = resource.Lingers, cmp.Or(r.Note, "a service of AWS")
	}
}
