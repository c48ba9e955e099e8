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
		"One that points elsewhere, or at a public address that is not the cluster's now, stays",
	WaitsFor:   "The deletion of the balancer that it points at to be accepted",
	Reads:      []string{"route53:ListResourceRecordSets"},
	Deletes:    []string{"route53:ChangeResourceRecordSets"},
	StackTypes: []string{recordSetType},
	DeleteMany: deleteRecords, Batch: 50,
	Gone: zoneGone, Busy: []string{"InvalidChangeBatch"},
})

const recordSetType = "AWS::Route53::RecordSet"

// deleteRecords reads the zone again, since a change must repeat each set exactly. That also shows any that was edited.
func deleteRecords(ctx context.Context, c client, records many) error {
	zone := &records[0].Scope
	sets, err := recordSets(ctx, c, zone)
	if err != nil {
		return err
	}
	var changes []types.Change
	current := gatherRecords(sets)
	for _, r := range records {
		now := current[recordKey{r.Name, r.Handle}]
		if now == nil {
			continue
		} else if fingerprint(now.sets) != r.Identity {
			return resource.ErrReplaced
		}
		for _, set := range now.sets {
			changes = append(changes, types.Change{Action: types.ChangeActionDelete, ResourceRecordSet: &set})
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return errorOf(c.Route53.ChangeResourceRecordSets(ctx, &route53.ChangeResourceRecordSetsInput{HostedZoneId: zone, ChangeBatch: &types.ChangeBatch{Changes: changes}}))
}

func recordSets(ctx context.Context, c client, zone *string) ([]types.ResourceRecordSet, error) {
	pages := route53.NewListResourceRecordSetsPaginator(c.Route53, &route53.ListResourceRecordSetsInput{HostedZoneId: zone})
	return aws.Items(ctx, pages, func(p *route53.ListResourceRecordSetsOutput) []types.ResourceRecordSet { return p.ResourceRecordSets })
}

// stackedName is the alias of a stack that holds a record set of that name, in whichever zone.
func stackedName(name *string) resource.ID {
	return resource.Named("dns-name", resource.Global, dnsName(name))
}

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
	sets, err := recordSets(ctx, c, idOf(zone))
	if err != nil {
		return nil, err
	}
	others := len(slices.DeleteFunc(slices.Clone(sets), func(s types.ResourceRecordSet) bool {
		return dnsName(s.Name) == zone.Name && (s.Type == types.RRTypeSoa || s.Type == types.RRTypeNs)
	}))
	records := gatherRecords(sets)
	for key, record := range records {
		r := record.resource(key, zone)
		if !r.Managed && r.NamedFor == "" && !isClaimed(zone) {
			continue
		}
		if subject := likelySubject(key, records, zone.Name); !record.hasAddress() && subject != "" {
			r.Targets = append(r.Targets, resource.Target{ID: resource.ID(subject), Live: true})
		}
		found, others = append(found, r), others-len(record.sets)
	}
	if others > 0 {
		zone.Outsider = fmt.Sprintf("record sets that are not the cluster's (%d)", others)
	}
	return found, nil
}

func (g *gathered) hasAddress() bool {
	return slices.ContainsFunc(g.sets, func(s types.ResourceRecordSet) bool { return s.Type != types.RRTypeTxt })
}

// likelySubject returns the name that a lone TXT set may own under a prefix of the user's choice. A likely
// name is no ground to delete that record, and deleting the TXT set alone would hide it for good.
func likelySubject(txt recordKey, records map[recordKey]*gathered, apex string) string {
	label, _, _ := strings.Cut(txt.name, ".")
	for i := 1; i <= len(label)+1 && i < len(txt.name); i++ {
		name := txt.name[i:]
		if other := records[recordKey{name, txt.setID}]; other != nil && other.hasAddress() && !other.managed && name != apex {
			return name
		}
	}
	return ""
}

func (g *gathered) resource(key recordKey, zone one) one {
	r := &resource.Resource{
		ID: resource.Named("dns-record", string(zone.ID), strings.TrimSuffix(key.name+"/"+key.setID, "/")), Kind: &dnsRecord.Kind,
		Name: key.name, Handle: key.setID, Scope: string(zone.ID), Identity: fingerprint(g.sets), Managed: g.managed,
		Unread: zone.Unread,
	}
	r.Link(resource.Holds, zone.ID)
	r.Link(resource.NeededBy, stackedName(&key.name))
	if match := kopsRecord.FindStringSubmatch(key.name); match != nil && !g.managed {
		r.NamedFor = match[1]
	} else if g.owner != "default" {
		r.NamedFor = g.owner
	}
	for _, set := range g.sets {
		if set.AliasTarget != nil {
			pointAt(r, set.AliasTarget.DNSName)
		}
		for _, value := range set.ResourceRecords {
			if set.Type != types.RRTypeTxt {
				pointAt(r, value.Value)
			}
		}
	}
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
		// A public address that is no longer the account's may be a node's of old, or anyone's.
		nodesOwn := ip.IsPrivate() && (r.Managed || strings.Contains(r.Name, ".internal."))
		r.Targets = append(r.Targets, resource.Target{Address: ip, Live: !nodesOwn})
	}
}
