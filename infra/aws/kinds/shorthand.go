package kinds

import (
	"context"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Shorthands that every kind uses.
type (
	client = *aws.Client
	one    = *resource.Resource
	many   = []*resource.Resource
)

// inVPC is what anything that runs in a VPC could be using.
const inVPC = resource.Network | resource.Group | resource.Interface | resource.Address

const (
	byTag     = "An owning tag"
	byNetwork = "An installer's own tags, or an owning tag and `--network`"
	byVPC     = byNetwork + "; or unclaimed in a VPC that the cluster owns"
)

func id(text *string) resource.ID { return resource.ID(sdk.ToString(text)) }

func ids(texts []string) []resource.ID {
	return aws.Map(texts, func(text string) resource.ID { return resource.ID(text) })
}

func idOf(r one) *string { return sdk.String(string(r.ID)) }

// named starts a resource that AWS addresses by name.
func named(c client, kind string, name *string) one {
	return &resource.Resource{ID: c.Named(kind, name), Name: sdk.ToString(name)}
}

// errorOf drops a call's reply.
func errorOf[Reply any](_ Reply, err error) error { return err }

// always picks every resource for inspection if the condition holds.
func always(condition bool) func(one) bool { return func(one) bool { return condition } }

// usedBySuspects picks the resources that a suspect depends on.
func usedBySuspects(s *resource.Suspects) func(one) bool {
	return func(r one) bool { return s.Use(r.ID) }
}

// isClaimed reports whether a resource that is still being listed has a cluster's tag.
func isClaimed(r one) bool {
	return slices.ContainsFunc(cluster.Claims(&resource.Resource{Kind: &aws.Other.Kind, Tags: r.Tags}), cluster.Claim.Binding)
}

// singly makes a Tagger of calls that take one resource.
func singly(actions []string, set, remove func(context.Context, client, one, resource.Tags) error) *aws.Tagger {
	return &aws.Tagger{
		Actions: actions, Batch: 1,
		Set: func(ctx context.Context, c client, rs many, tags resource.Tags) error {
			return set(ctx, c, rs[0], tags)
		},
		Remove: func(ctx context.Context, c client, rs many, tags resource.Tags) error {
			return remove(ctx, c, rs[0], tags)
		},
	}
}

// pollEach makes a Poll of a call that describes one resource, and returns nil if it is gone.
func pollEach(gone []string, describe func(context.Context, client, one) (one, error)) func(context.Context, client, many) (many, error) {
	return func(ctx context.Context, c client, awaited many) (many, error) {
		copies := aws.Map(awaited, func(r one) one { return new(*r) })
		return aws.Each(copies, gone, func(r one) (many, error) {
			now, err := describe(ctx, c, r)
			if err != nil || now == nil {
				return nil, err
			}
			return many{now}, nil
		})
	}
}

const gibibyte = 1 << 30
