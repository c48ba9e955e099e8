package kinds

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// IAM lists profiles and policies without their tags, which take a call each, at ten a second. So where there
// are many, only candidates' are read: those tied to a suspect by a link, by their name, or by the tags that
// the Tagging API last saw. That API only nominates: what decides is IAM's own answer.

// fewEnough to read them all inside IAM's burst.
const fewEnough = 16

// iamHomes are the regions whose Tagging API covers IAM, by partition.
var iamHomes = map[string]string{"aws": "us-east-1", "aws-cn": "cn-north-1", "aws-us-gov": "us-gov-west-1"}

// readOrNominate reads the tags of all the resources, unless they are many and the Tagging API can give leads instead.
func readOrNominate(ctx context.Context, c client, found many, arnType string, read func(one) error) error {
	if len(found) > fewEnough && nominate(ctx, c, found, arnType) {
		return nil
	}
	return aws.Fill(found, iamGone, read)
}

func nominate(ctx context.Context, c client, found many, arnType string) (asked bool) {
	first, _ := arn.Parse(found[0].Handle)
	home := iamHomes[first.Partition]
	if home == "" || slices.Contains(c.IgnoreRegions, home) {
		return false
	}
	seen, err := c.In(home).LastSeenTags(ctx, arnType)
	for _, r := range found {
		tags := seen[resource.ID(r.Handle)]
		for _, claim := range cluster.Claims(&resource.Resource{Kind: &aws.Other.Kind, Tags: tags}) {
			r.Leads = append(r.Leads, resource.Lead{ID: claim.Cluster})
		}
		if tags.Has(resource.MarkTag) {
			r.Leads = append(r.Leads, markedLead)
		}
	}
	return err == nil
}

var markedLead = resource.Lead{ID: resource.MarkTag}

// iamCandidates picks the profiles and policies that may be a swept cluster's.
func iamCandidates(s *resource.Suspects) func(one) bool {
	const uncut = 20 // Installers shorten a long cluster name to fit.
	return func(r one) bool {
		return s.Use(r.ID) || s.HeldBy(r.ID) || slices.Contains(r.Leads, markedLead) || slices.ContainsFunc(s.Clusters, func(name string) bool {
			return slices.Contains(r.Leads, resource.Lead{ID: name}) || strings.Contains(r.Handle, name[:min(len(name), uncut)])
		})
	}
}
