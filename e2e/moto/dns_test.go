//go:build e2e

package moto

import (
	"fmt"
	"path"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

type zone struct {
	*account
	id string
}

func (a *account) zone(name string, t tags) zone {
	made := must(a.Route53.CreateHostedZone(a.t.Context(), &route53.CreateHostedZoneInput{Name: &name, CallerReference: &name}))
	z := zone{a, path.Base(*made.HostedZone.Id)}
	if t != nil {
		must(a.Route53.ChangeTagsForResource(a.t.Context(), &route53.ChangeTagsForResourceInput{
			ResourceType: "hostedzone", ResourceId: &z.id, AddTags: as(t, func(key, value *string) types.Tag { return types.Tag{Key: key, Value: value} }),
		}))
	}
	return z
}

func (z zone) put(sets ...types.ResourceRecordSet) {
	batch := &types.ChangeBatch{}
	for _, set := range sets {
		batch.Changes = append(batch.Changes, types.Change{Action: "UPSERT", ResourceRecordSet: &set})
	}
	must(z.Route53.ChangeResourceRecordSets(z.t.Context(), &route53.ChangeResourceRecordSetsInput{HostedZoneId: &z.id, ChangeBatch: batch}))
}

func recordSet(name string, sort types.RRType, value string) types.ResourceRecordSet {
	return types.ResourceRecordSet{Name: new(name + "."), Type: sort, TTL: new(int64(60)), ResourceRecords: []types.ResourceRecord{{Value: &value}}}
}

func ownership(name, owner string) types.ResourceRecordSet {
	return recordSet(name, "TXT", `"heritage=external-dns,external-dns/owner=`+owner+`,external-dns/resource=service/default/web"`)
}

func (z zone) set(name string, sort types.RRType, value string) { z.put(recordSet(name, sort, value)) }

func (z zone) alias(name, host string) {
	z.put(types.ResourceRecordSet{Name: new(name + "."), Type: "A", AliasTarget: &types.AliasTarget{DNSName: new("dualstack." + host + "."), HostedZoneId: new("Z35SXDOTRQ7X7K")}})
}

// external makes a record as external-dns does.
func (z zone) external(name, owner string, sort types.RRType, value string) {
	z.put(recordSet(name, sort, value), ownership(map[types.RRType]string{"A": "a-", "CNAME": "cname-"}[sort]+name, owner))
}

// weighted makes one cluster's share of a name that several serve.
func (z zone) weighted(name, owner, host string) {
	for _, set := range []types.ResourceRecordSet{recordSet(name, "CNAME", host), ownership("cname-"+name, owner)} {
		set.SetIdentifier, set.Weight = &owner, new(int64(50))
		z.put(set)
	}
}

const (
	deletedBalancer = "old-123.us-east-1.elb.amazonaws.com"
	farBalancer     = "new-456.eu-west-1.elb.amazonaws.com"
)

func TestRecordsInAZoneThatIsNotOwned(t *testing.T) {
	_, a := newAccount(t)
	dns, n := a.zone("example.com", nil), a.network(nil)
	a.instance(n, kops(live), "")
	for _, neighbour := range []string{live, "sub." + gone, "not" + gone} {
		dns.set("api.internal."+neighbour, "A", "10.9.9.9")
		dns.alias("api."+neighbour, deletedBalancer)
	}
	dns.set("www."+gone, "A", "10.9.9.9")
	dns.set("api."+gone, "TXT", `"a note"`)
	dns.external("unowned.example.com", "default", "CNAME", deletedBalancer)
	dns.set("bastion."+gone, "A", "198.51.100.7")
	dns.external("moved.example.com", gone, "CNAME", a.classicBalancer(n, "live", owned(live)))
	dns.external("abroad.example.com", gone, "CNAME", farBalancer)
	dns.external("cdn.example.com", gone, "CNAME", "d111.cloudfront.net")
	dns.external("hosted.example.com", gone, "A", "198.51.100.8")
	dns.put(recordSet("blog.example.com", "CNAME", deletedBalancer), ownership("owner-blog.example.com", gone))
	dns.weighted("both.example.com", live, farBalancer)
	before := a.picture()

	front := a.classicBalancer(n, "front", owned(gone), a.group(n, "front", owned(gone)))
	dns.alias("api."+gone, a.classicBalancer(n, "api", kops(gone), a.group(n, "api", kops(gone))))
	dns.set("api.internal."+gone, "A", "10.9.9.1")
	dns.set("kops-controller.internal."+gone, "A", "203.0.113.123")
	dns.set("etcd-a.internal."+gone, "A", "10.9.9.1")
	dns.external("shop.example.com", gone, "CNAME", deletedBalancer)
	dns.external("*.apps.example.com", "kops-"+gone, "CNAME", front)
	dns.external("pod.example.com", gone, "A", "10.9.9.2")
	dns.alias("any-owner.example.com", front)
	dns.put(ownership("any-owner.example.com", "default"), ownership("cname-any-owner.example.com", "default"), ownership("a-lone.example.com", gone))
	dns.weighted("both.example.com", gone, front)
	dns.external("sibling.example.com", live, "CNAME", front)
	dns.alias("by-hand.example.com", front)

	a.sweep(0).keeps(reasons{
		"bastion." + gone: plan.PointsElsewhere, "moved.example.com": plan.PointsElsewhere, "abroad.example.com": plan.PointsElsewhere,
		"cdn.example.com": plan.PointsElsewhere, "hosted.example.com": plan.PointsElsewhere, "owner-blog.example.com": plan.PointsElsewhere,
	})
	a.looksLike(before, `"sibling.example.com."`, `"cname-sibling.example.com."`, `"by-hand.example.com."`)
}

func TestANameAloneIsNoTraceOfACluster(t *testing.T) {
	_, a := newAccount(t)
	dns := a.zone("example.com", nil)
	empty := a.picture()
	dns.alias("api."+gone, deletedBalancer)
	before := a.picture()
	a.sweep(0).keeps(nil)
	a.looksLike(before)

	dns.set("api.internal."+gone, "A", "10.9.9.1")
	a.sweep(0).keeps(nil)
	a.looksLike(empty)
}

func TestOwnedZones(t *testing.T) {
	_, a := newAccount(t)
	withMail := a.zone("mail.test", kops(gone))
	withMail.set("mail.test", "MX", "10 mx.example.com")
	parent := a.zone("parent.test", kops(gone))
	parent.set("api.internal.sub.parent.test", "A", "10.9.9.9")
	protected := a.zone("protected.test", kops(gone).with(resource.KeepTag, "yes"))
	protected.external("web.protected.test", gone, "CNAME", deletedBalancer)
	before := a.picture()

	own := a.zone(gone, kops(gone))
	own.alias("*.apps."+gone, deletedBalancer)
	var many []types.ResourceRecordSet
	for i := range 160 { // More than a page.
		name := fmt.Sprintf("web%d.%s", i, gone)
		many = append(many, recordSet(name, "CNAME", deletedBalancer), ownership("cname-"+name, gone))
	}
	own.put(many...)
	a.sweep(3).keeps(reasons{withMail.id: plan.Stranger, parent.id: plan.InUse, protected.id: plan.KeepTag, "web.protected.test": plan.KeepTag})
	a.looksLike(before)
}
