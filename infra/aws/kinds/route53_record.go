package kinds

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// A record here is all the address and alias sets of one name, with the TXT sets by which external-dns
// owns them. They are deleted in one change, so that neither is ever left without the other.
var dnsRecord = aws.Declare(aws.Kind{
	Kind: resource.Kind{Name: "dns-record", Label: "DNS record", Class: resource.Record, Global: true},
	Attribution: "kops derives its name from the cluster's; or external-dns owns it for the cluster, or points it at the cluster's balancer. " +
		"One that points elsewhere stays",
	Reads:   []string{"route53:ListResourceRecordSets"},
	Deletes: []string{"route53:ChangeResourceRecordSets"},
	Delete: func(ctx context.Context, c client, r one) error {
		// A change must repeat each set exactly, so they are read again, which also shows any that was edited.
		var sets []types.ResourceRecordSet
		for _, lead := range r.Leads {
			out, err := c.Route53.ListResourceRecordSets(ctx, &route53.ListResourceRecordSetsInput{HostedZoneId: &r.Scope, StartRecordName: &lead.ID})
			if err != nil {
				return err
			}
			sets = append(sets, slices.DeleteFunc(out.ResourceRecordSets, func(s types.ResourceRecordSet) bool { return sdk.ToString(s.Name) != lead.ID })...)
		}
		now := gatherRecords(sets)[recordKey{r.Name, r.Handle}]
		if now == nil {
			return nil
		} else if fingerprint(now.sets) != r.Identity {
			return resource.ErrReplaced
		}
		changes := aws.Map(now.sets, func(s types.ResourceRecordSet) types.Change {
			return types.Change{Action: types.ChangeActionDelete, ResourceRecordSet: &s}
		})
		return errorOf(c.Route53.ChangeResourceRecordSets(ctx, &route53.ChangeResourceRecordSetsInput{HostedZoneId: &r.Scope, ChangeBatch: &types.ChangeBatch{Changes: changes}}))
	},
	Gone: zoneGone, Busy: []string{"InvalidChangeBatch"},
})

type recordKey struct{ name, setID string }

type gathered struct {
	sets    []types.ResourceRecordSet
	managed bool // by external-dns
	owner   string
}

var (
	kopsRecord      = regexp.MustCompile(`^(?:(?:api|kops-controller|etcd-[\w-]+)\.internal|api|bastion)\.(.+)$`)
	externalOwner   = regexp.MustCompile(`heritage=external-dns,(?:.*,)?external-dns/owner=([^,"]*)`)
	typePrefix      = regexp.MustCompile(`^(?:a|aaaa|cname)-`)
	balancerHost    = regexp.MustCompile(`\.elb\.(?:[\w-]+\.)?amazonaws\.com(?:\.cn)?$`)
	kopsPlaceholder = []string{"203.0.113.123", "fd00:dead:add::"}
)

func gatherRecords(sets []types.ResourceRecordSet) map[recordKey]*gathered {
	records := map[recordKey]*gathered{}
	add := func(key recordKey, set types.ResourceRecordSet) *gathered {
		if records[key] == nil {
			records[key] = &gathered{}
		}
		records[key].sets = append(records[key].sets, set)
		return records[key]
	}
	for _, set := range sets {
		if set.Type == types.RRTypeA || set.Type == types.RRTypeAaaa || set.Type == types.RRTypeCname {
			add(recordKey{dnsName(set.Name), sdk.ToString(set.SetIdentifier)}, set)
		}
	}
	for _, set := range sets {
		if set.Type != types.RRTypeTxt || len(set.ResourceRecords) != 1 {
			continue
		}
		match := externalOwner.FindStringSubmatch(sdk.ToString(set.ResourceRecords[0].Value))
		if match == nil {
			continue
		}
		key := recordKey{dnsName(set.Name), sdk.ToString(set.SetIdentifier)}
		if records[key] == nil || records[key].sets[0].Type == types.RRTypeTxt {
			key.name = typePrefix.ReplaceAllString(key.name, "")
		}
		record := add(key, set)
		if record.managed && record.owner != match[1] {
			match[1] = "" // Two owners are none.
		}
		record.managed, record.owner = true, match[1]
	}
	for _, record := range records {
		slices.SortFunc(record.sets, func(a, b types.ResourceRecordSet) int {
			return cmp.Or(cmp.Compare(sdk.ToString(a.Name), sdk.ToString(b.Name)), cmp.Compare(a.Type, b.Type))
		})
	}
	return records
}

func listRecords(ctx context.Context, c client, zone one) (found many, _ error) {
	pages := route53.NewListResourceRecordSetsPaginator(c.Route53, &route53.ListResourceRecordSetsInput{HostedZoneId: idOf(zone)})
	sets, err := aws.Items(ctx, pages, func(p *route53.ListResourceRecordSetsOutput) []types.ResourceRecordSet { return p.ResourceRecordSets })
	if err != nil {
		return nil, err
	}
	others := len(slices.DeleteFunc(slices.Clone(sets), func(s types.ResourceRecordSet) bool {
		return dnsName(s.Name) == zone.Name && (s.Type == types.RRTypeSoa || s.Type == types.RRTypeNs)
	}))
	for key, record := range gatherRecords(sets) {
		others -= len(record.sets)
		if r := record.resource(key, zone); r.Managed || r.NamedFor != "" || isClaimed(zone) {
			found = append(found, r)
		} else {
			others += len(record.sets)
		}
	}
	if others > 0 {
		zone.Outsider = fmt.Sprintf("%d record sets that are not the cluster's", others)
	}
	return found, nil
}

func (g *gathered) resource(key recordKey, zone one) one {
	r := &resource.Resource{
		ID: resource.Named("dns-record", string(zone.ID), strings.TrimSuffix(key.name+"/"+key.setID, "/")), Kind: &dnsRecord.Kind,
		Name: key.name, Handle: key.setID, Scope: string(zone.ID), Identity: fingerprint(g.sets), Managed: g.managed,
		Unread: zone.Unread,
	}
	r.Link(resource.Holds, zone.ID)
	if zone.Tags.Has(resource.KeepTag) { // A record takes no tags, so this is how to keep one.
		r.Tags = resource.Tags{{Key: resource.KeepTag}}
	}
	if match := kopsRecord.FindStringSubmatch(key.name); match != nil && !g.managed {
		r.NamedFor = match[1]
	} else if g.owner != "default" {
		r.NamedFor = g.owner
	}
	for _, set := range g.sets {
		r.Leads = append(r.Leads, resource.Lead{ID: sdk.ToString(set.Name)})
		if set.AliasTarget != nil {
			pointAt(r, set.AliasTarget.DNSName)
		}
		for _, value := range set.ResourceRecords {
			if set.Type != types.RRTypeTxt {
				pointAt(r, value.Value)
			}
		}
	}
	r.Leads = slices.Compact(r.Leads)
	return r
}

// pointAt adds a target. It is Live if, should the inventory not hold it, it is likelier someone else's than gone.
func pointAt(r one, value *string) {
	host := hostID(value)
	ip, err := netip.ParseAddr(string(host))
	switch {
	case err != nil:
		r.Targets = append(r.Targets, resource.Target{ID: host, Live: !balancerHost.MatchString(string(host))})
	case !slices.Contains(kopsPlaceholder, string(host)):
		nodesOwn := r.Managed || ip.IsPrivate() && strings.Contains(r.Name, ".internal.")
		r.Targets = append(r.Targets, resource.Target{Address: ip, Live: !nodesOwn})
	}
}
