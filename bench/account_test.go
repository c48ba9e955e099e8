//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

// latency is how long each read takes, as on the model of AWS that the sweeps are timed on.
const latency = 100 * time.Millisecond

// account answers reads for one region or many. Each region has as many kops clusters, each of 100 resources,
// of which every tenth is dead.
type account struct {
	clusters map[string]int // by region
}

// listing is how one of EC2's calls lists its share of a cluster.
type listing struct {
	set  string
	each int
	item func(c, i int) string
}

func id(prefix string, c, i int) string { return fmt.Sprintf("%s-%011x%06x", prefix, c, i) }

func clusterName(c int) string { return fmt.Sprintf("team-%d.k8s.local", c) }

func isDead(c int) bool { return c%10 == 0 }

func tags(c int, more ...string) string {
	pairs := append([]string{"KubernetesCluster", clusterName(c), "kubernetes.io/cluster/" + clusterName(c), "owned", "Name", "nodes." + clusterName(c), "team", "platform"}, more...)
	text := "<tagSet>"
	for i := 0; i < len(pairs); i += 2 {
		text += "<item><key>" + pairs[i] + "</key><value>" + pairs[i+1] + "</value></item>"
	}
	return text + "</tagSet>"
}

func placed(c, i int) string {
	return fmt.Sprintf("<vpcId>%s</vpcId><subnetId>%s</subnetId><groupSet><item><groupId>%s</groupId></item></groupSet>", id("vpc", c, 0), id("subnet", c, i%6), id("sg", c, i%9))
}

var listings = map[string]listing{
	"DescribeVpcs": {"vpcSet", 1, func(c, _ int) string { return "<vpcId>" + id("vpc", c, 0) + "</vpcId>" + tags(c) }},
	"DescribeSubnets": {"subnetSet", 6, func(c, i int) string {
		return "<subnetId>" + id("subnet", c, i) + "</subnetId><vpcId>" + id("vpc", c, 0) + "</vpcId>" + tags(c)
	}},
	"DescribeSecurityGroups": {"securityGroupInfo", 9, func(c, i int) string {
		return fmt.Sprintf("<groupId>%s</groupId><groupName>k8s-%d</groupName><vpcId>%s</vpcId>%s", id("sg", c, i), i, id("vpc", c, 0), tags(c))
	}},
	"DescribeInstances": {"reservationSet", 20, func(c, i int) string {
		state := map[bool]string{true: "terminated", false: "running"}[isDead(c)]
		return fmt.Sprintf("<instancesSet><item><instanceId>%s</instanceId><instanceType>m5.large</instanceType><instanceState><name>%s</name></instanceState>%s%s</item></instancesSet>",
			id("i", c, i), state, placed(c, i), tags(c, "k8s.io/role/node", "1"))
	}},
	"DescribeNetworkInterfaces": {"networkInterfaceSet", 34, func(c, i int) string {
		state := "<status>available</status>"
		if !isDead(c) {
			state = "<status>in-use</status><attachment><instanceId>" + id("i", c, i%20) + "</instanceId><deleteOnTermination>true</deleteOnTermination></attachment>"
		}
		return fmt.Sprintf("<networkInterfaceId>%s</networkInterfaceId><description>aws-K8S-%s</description><privateIpAddress>10.0.%d.%d</privateIpAddress>%s%s%s",
			id("eni", c, i), id("i", c, i%20), c%256, i+4, state, placed(c, i), tags(c))
	}},
	"DescribeVolumes": {"volumeSet", 30, func(c, i int) string {
		state := "<status>available</status>"
		if !isDead(c) {
			state = "<status>in-use</status><attachmentSet><item><instanceId>" + id("i", c, i%20) + "</instanceId></item></attachmentSet>"
		}
		return fmt.Sprintf("<volumeId>%s</volumeId><size>20</size><volumeType>gp3</volumeType><createTime>2026-01-01T00:00:00Z</createTime>%s%s",
			id("vol", c, i), state, tags(c, "kubernetes.io/created-for/pv/name", id("pvc", c, i), "ebs.csi.aws.com/cluster", "true"))
	}},
}

var signedFor = regexp.MustCompile(`Credential=[^/]+/\d+/([^/]+)/([^/]+)/`)

func (a account) serve(b *testing.B) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answered := time.After(latency)
		scope := signedFor.FindStringSubmatch(r.Header.Get("Authorization"))
		_, _ = w.Write(a.answer(w.Header(), r, scope[1], scope[2], answered))
	}))
	b.Cleanup(server.Close)
	return server.URL
}

func (a account) answer(header http.Header, r *http.Request, region, service string, answered <-chan time.Time) []byte {
	defer func() { <-answered }()
	action := r.FormValue("Action")
	_, _ = io.Copy(io.Discard, r.Body)
	var body bytes.Buffer
	switch list, listed := listings[action]; {
	case r.Header.Get("Smithy-Protocol") != "":
		header.Set("Smithy-Protocol", r.Header.Get("Smithy-Protocol"))
		return []byte{0xa0} // An empty map in CBOR.
	case service == "s3" || service == "route53":
		return []byte("<Empty/>")
	case action == "":
		return []byte("{}")
	case action == "GetCallerIdentity":
		body.WriteString("<Account>123456789012</Account><Arn>arn:aws:iam::123456789012:user/bench</Arn>")
	case action == "DescribeRegions":
		body.WriteString("<regionInfo>")
		for name := range a.clusters {
			body.WriteString("<item><regionName>" + name + "</regionName></item>")
		}
		body.WriteString("</regionInfo>")
	case listed:
		list.page(&body, r, a.clusters[region])
	}
	if service != "ec2" {
		return fmt.Appendf(nil, "<%[1]sResponse><%[1]sResult>%s</%[1]sResult></%[1]sResponse>", action, &body)
	}
	return fmt.Appendf(nil, "<%[1]sResponse>%s</%[1]sResponse>", action, &body)
}

func (l listing) page(body *bytes.Buffer, r *http.Request, clusters int) {
	from, _ := strconv.Atoi(r.FormValue("NextToken"))
	size, _ := strconv.Atoi(r.FormValue("MaxResults"))
	to := min(from+size, clusters*l.each)
	var items strings.Builder
	for n := from; n < to; n++ {
		items.WriteString("<item>" + l.item(n/l.each, n%l.each) + "</item>")
	}
	fmt.Fprintf(body, "<%[1]s>%s</%[1]s>", l.set, &items)
	if to < clusters*l.each {
		fmt.Fprintf(body, "<nextToken>%d</nextToken>", to)
	}
}
