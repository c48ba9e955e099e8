package kinds

import (
	"context"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var eksGone = []string{"ResourceNotFoundException", "ClientException:no cluster found"}

var eksTagger = singly([]string{"eks:TagResource", "eks:UntagResource"}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
	if r.Handle == "" { // Only a cluster's details give its ARN.
		if err := describeCluster(ctx, c, r); err != nil {
			return err
		}
	}
	return errorOf(c.EKS.TagResource(ctx, &eks.TagResourceInput{ResourceArn: &r.Handle, Tags: tags.Map()}))
}, func(ctx context.Context, c client, r one, tags resource.Tags) error {
	return errorOf(c.EKS.UntagResource(ctx, &eks.UntagResourceInput{ResourceArn: &r.Handle, TagKeys: tags.Keys()}))
})

// clusterPart starts a node group, Fargate profile or add-on, of the cluster that Scope names.
func clusterPart(c client, kind, clusterName, name string) one {
	r := &resource.Resource{
		ID: c.Named(kind, new(clusterName+"/"+name)), Name: name, Scope: clusterName,
		Parent: c.Named("eks-cluster", &clusterName), Bond: resource.Member,
	}
	r.Link(resource.Holds, r.Parent)
	return r
}

// describedByEKS fills in what all of EKS's resources have.
func describedByEKS[Status ~string](r one, resourceARN *string, created *time.Time, tags map[string]string, status Status) {
	bornAt(r, created)
	r.Handle, r.Aliases, r.Tags = sdk.ToString(resourceARN), []resource.ID{id(resourceARN)}, resource.TagsFromMap(tags)
	r.State, r.Failure = resource.Active, ""
	switch status {
	case "DELETING":
		r.State = resource.Going
	case "DELETE_FAILED":
		r.Failure = "EKS reports DELETE_FAILED"
	}
}

// declareEKS completes a kind of EKS's from the function that describes one.
func declareEKS(describe func(context.Context, client, one) error, k aws.Kind) *aws.Kind {
	k.Identify = identifyBy(describe)
	k.Poll = pollEach(eksGone, func(ctx context.Context, c client, r one) (one, error) {
		now := &resource.Resource{ID: r.ID, Name: r.Name, Scope: r.Scope}
		if err := describe(ctx, c, now); err != nil || r.Identity != "" && now.Identity != r.Identity {
			return nil, err
		}
		return now, nil
	})
	k.Slow, k.Gone, k.Busy, k.Tagger = true, eksGone, []string{"ResourceInUseException"}, eksTagger
	return aws.Declare(k)
}

// describeParts describes the parts of one kind that a listing named.
func describeParts(ctx context.Context, c client, k *aws.Kind, describe func(context.Context, client, one) error, clusterName string, names []string) (many, error) {
	parts := aws.Map(names, func(name string) one { return clusterPart(c, k.Name, clusterName, name) })
	return aws.Each(parts, eksGone, func(r one) (many, error) {
		r.Kind = &k.Kind
		if err := describe(ctx, c, r); err != nil {
			return nil, err
		}
		return many{r}, nil
	})
}
