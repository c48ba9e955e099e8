//go:build e2e

package moto

import (
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs/types"

	"github.com/clustersweep/clustersweep/sweep/plan"
)

func TestOrphansMarksAndThenDeletesGlobalResources(t *testing.T) {
	ctx, a := newAccount(t)
	far, dns := a.in(otherRegion), a.zone("example.com", nil)
	far.instance(far.network(nil), kops(live), "")
	a.role("of-a-live-name", kops(live), trustsEC2)
	a.role("of-another-account", kops("elsewhere"), trustsEC2)
	dns.external("elsewhere.example.com", "elsewhere", "CNAME", deletedBalancer)
	before := a.picture()

	k := kops(gone)
	a.network(k)
	a.role("nodes", k, trustsEC2, a.policy("extra", k))
	a.profile("nodes-profile", k, "nodes")
	a.provider("oidc."+gone, k)
	a.rule("spot", "default", k, a.queue("notices", k, nil))
	a.zone(gone, k)
	a.bucket("logs", k, "file")
	a.fileSystem("files", k)
	a.logGroup("/aws/eks/"+gone+"/cluster", nil)
	dns.external("shop.example.com", gone, "CNAME", deletedBalancer)
	written := a.logGroup("/aws/containerinsights/unseen/host", nil)
	orphans := func(grace string) result {
		return a.run(0, "sweep", "--orphans", "--yes", "--grace", grace, "--delete-data", "bucket", "--delete-data", "log-group", "--delete-data", "file-system")
	}

	first := orphans("1h")
	var marked []string
	for _, item := range first.Changed {
		marked = append(marked, item.Kind)
	}
	slices.Sort(marked)
	want := []string{"bucket", "dns-zone", "event-rule", "file-system", "iam-policy", "instance-profile", "log-group", "log-group", "oidc-provider", "queue", "role", "subnet", "subnet", "vpc"}
	if len(first.Deleted) > 0 || !slices.Equal(marked, want) {
		t.Fatalf("the first run must mark %v, and delete nothing:\n%s", want, first)
	}
	if second := orphans("1h"); len(second.Deleted)+len(second.Changed) > 0 {
		t.Fatalf("a run within the grace period wrote something:\n%s", second)
	}

	time.Sleep(2 * time.Second) // The marks are rounded up to a second, and the period below is another.
	must(a.Logs.CreateLogStream(ctx, &cloudwatchlogs.CreateLogStreamInput{LogGroupName: &written, LogStreamName: new("node")}))
	must(a.Logs.PutLogEvents(ctx, &cloudwatchlogs.PutLogEventsInput{
		LogGroupName: &written, LogStreamName: new("node"), LogEvents: []types.InputLogEvent{{Message: new("alive"), Timestamp: new(time.Now().UnixMilli())}},
	}))
	orphans("1s").keeps(reasons{"of-a-live-name": plan.LiveElsewhere, "of-another-account": plan.NoLeftovers, written: plan.UsedSinceMarked})
	a.looksLike(before, written)
}
