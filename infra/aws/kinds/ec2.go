package kinds

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var ec2Tagger = &aws.Tagger{
	Actions: []string{"ec2:CreateTags", "ec2:DeleteTags"}, Batch: 1000,
	Set: func(ctx context.Context, c client, rs many, tags resource.Tags) error {
		return errorOf(c.EC2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: aws.IDs(rs), Tags: aws.ToEC2(tags)}))
	},
	Remove: func(ctx context.Context, c client, rs many, tags resource.Tags) error {
		return errorOf(c.EC2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: aws.IDs(rs), Tags: aws.ToEC2(tags)}))
	},
}

// fullPage is the longest page that most of EC2's listings give. Asking for one also earns the larger rate limit.
var fullPage = sdk.Int32(1000)

// showManaged reveals what EC2 otherwise hides, such as Auto Mode's machines, without which a live cluster looks dead.
var showManaged = sdk.Bool(true)

type ec2Lister func(context.Context, client, ...types.Filter) (many, error)

func unfiltered(list ec2Lister) func(context.Context, client) (many, error) {
	return func(ctx context.Context, c client) (many, error) { return list(ctx, c) }
}

// filteredBy polls with a filter, which leaves out what is gone, where a list of IDs would fail whole.
func filteredBy(name string, list ec2Lister) func(context.Context, client, many) (many, error) {
	return func(ctx context.Context, c client, rs many) (many, error) {
		return list(ctx, c, aws.Filter(name, aws.IDs(rs)...))
	}
}

// inEC2 starts a resource that holds its VPC, if it has one.
func inEC2(resourceID, vpcID *string, tags []types.Tag) one {
	r := &resource.Resource{ID: id(resourceID), VPC: id(vpcID), Tags: aws.FromEC2(tags)}
	r.Link(resource.Holds, r.VPC)
	return r
}

// ownedBy marks what another account shares with this one.
func ownedBy(ctx context.Context, c client, r one, owner *string) one {
	if c.IsForeign(ctx, owner) {
		r.Managed, r.Outsider = true, "the account "+*owner+", which owns it"
	}
	return r
}

// inState applies one of EC2's common states. It returns nil for what is listed though it is gone.
func inState[State ~string](r one, state State) one {
	switch strings.ToLower(string(state)) {
	case "deleted", "terminated", "failed", "rejected", "expired":
		return nil
	case "deleting", "shutting-down":
		r.State = resource.Going
	case "stopped", "stopping":
		r.State = resource.Stopped
	}
	return r
}

// operatedBy leaves what EKS Auto Mode runs to its control plane for as long as that exists.
func operatedBy(c client, r one, operator *types.OperatorResponse) {
	if operator != nil && sdk.ToBool(operator.Managed) {
		r.Link(resource.Outlasts, c.Named("eks-cluster", new(r.Tags.Get(cluster.AutoModeKey))))
	}
}

// firstUnsuccessful reads the failures that EC2 reports inside a successful reply.
func firstUnsuccessful(items []types.UnsuccessfulItem) error {
	for _, item := range items {
		if item.Error != nil {
			return aws.Answered(item.Error.Code, item.Error.Message)
		}
	}
	return nil
}

func groupIDs(groups []types.GroupIdentifier) []resource.ID {
	return aws.Map(groups, func(g types.GroupIdentifier) resource.ID { return id(g.GroupId) })
}

// answersAt adds addresses and prefixes.
func answersAt(r one, texts ...*string) {
	for _, text := range texts {
		prefix, err := netip.ParsePrefix(sdk.ToString(text))
		if address, notAddress := netip.ParseAddr(sdk.ToString(text)); notAddress == nil {
			prefix, err = netip.PrefixFrom(address, address.BitLen()), nil
		}
		if err == nil && !slices.Contains(r.Prefixes, prefix) {
			r.Prefixes = append(r.Prefixes, prefix)
		}
	}
}
