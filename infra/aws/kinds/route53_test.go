package kinds_test

import (
	"testing"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
)

// shopRecord adds the cluster's balancer, and the record that external-dns made for it. It returns the address set.
func shopRecord(w *world) *types.ResourceRecordSet {
	const host = "front-1.us-east-1.elb.amazonaws.com"
	always[elb.DescribeLoadBalancersInput](w, &elb.DescribeLoadBalancersOutput{
		LoadBalancerDescriptions: []elbtypes.LoadBalancerDescription{{LoadBalancerName: new("front"), DNSName: new(host)}},
	})
	always[elb.DescribeTagsInput](w, &elb.DescribeTagsOutput{
		TagDescriptions: []elbtypes.TagDescription{{LoadBalancerName: new("front"), Tags: []elbtypes.Tag{{Key: new("KubernetesCluster"), Value: new(gone)}}}},
	})
	always[elb.DeleteLoadBalancerInput](w, &elb.DeleteLoadBalancerOutput{})
	listing := &route53.ListResourceRecordSetsOutput{ResourceRecordSets: []types.ResourceRecordSet{
		{Name: new("shop.example.com."), Type: "CNAME", ResourceRecords: []types.ResourceRecord{{Value: new(host)}}},
		{Name: new("cname-shop.example.com."), Type: "TXT", ResourceRecords: []types.ResourceRecord{{Value: new(`"heritage=external-dns,external-dns/owner=gone"`)}}},
	}}
	always[route53.ListHostedZonesInput](w, &route53.ListHostedZonesOutput{HostedZones: []types.HostedZone{{Id: new("/hostedzone/Z1"), Name: new("example.com.")}}})
	always[route53.ListResourceRecordSetsInput](w, listing)
	always[route53.ChangeResourceRecordSetsInput](w, &route53.ChangeResourceRecordSetsOutput{})
	return &listing.ResourceRecordSets[0]
}

func TestABalancerThatAWSWillNotDeleteKeepsItsRecord(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		shopRecord(w)
		answer(w, func(*elb.DeleteLoadBalancerInput) (*elb.DeleteLoadBalancerOutput, error) {
			return nil, refusal("OperationNotPermitted")
		})
		w.keptAs(w.sweep(sweep.Left), "shop.example.com", plan.InUse)
		w.neverSent("ChangeResourceRecordSets")
	})
}

func TestARecordThatIsPointedElsewhereAfterThePlanStays(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		set := shopRecord(w)
		w.beforeApply = func() { set.ResourceRecords = []types.ResourceRecord{{Value: new("d111.cloudfront.net")}} }
		w.keptAs(w.sweep(sweep.Done), "shop.example.com", plan.PointsElsewhere)
		w.sent("DeleteLoadBalancer")
		w.neverSent("ChangeResourceRecordSets")
	})
}
