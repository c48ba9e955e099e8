//go:build e2e

package lambda_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"
)

const scheduled = `{"version": "0", "id": "53dc4d37-cffa-4f76-80c9-8b7d4a4d2eaa", "detail-type": "Scheduled Event", "source": "aws.events",
	"account": "123456789012", "time": "2026-01-01T00:00:00Z", "region": "us-east-1", "resources": [], "detail": {}}`

func TestScheduleInEachMode(t *testing.T) {
	w := newWorld(t)
	dead, live := deadCluster(t, w.config, west, "dead.k8s.local"), deadCluster(t, w.config, east, "live.k8s.local").withMachine()

	if got := w.deploy().invoke(scheduled); got.Status != "done" || got.Waiting != 4 {
		t.Errorf("report mode answered %+v", got)
	}
	says(t, w.inbox(1), "report mode", "Nothing was changed", "dead.k8s.local (123456789012 eu-west-1)", dead.volume)
	dead.want(4, 0)

	const grace = 3 * time.Second
	f := w.deploy("CLUSTERSWEEP_MODE=delete", "CLUSTERSWEEP_GRACE="+grace.String())
	if got := f.invoke(scheduled); got.Marked != 4 || got.Deleted != 0 {
		t.Errorf("the first run in delete mode answered %+v", got)
	}
	says(t, w.inbox(1), "WILL BE DELETED", dead.volume, "; after ", "clustersweep/keep")
	dead.want(4, 4)

	time.Sleep(grace + time.Second)
	got := f.invoke(scheduled)
	if got.Status != "done" || got.Deleted != 4 || dead.snapshots() != 1 {
		t.Errorf("the run after the grace period answered %+v", got)
	}
	says(t, w.inbox(1), "4 deleted", "That saves about $")
	says(t, w.stored("reports/"+got.Run+"/report.json"), dead.vpc)
	says(t, w.stored("audit/"+got.Run), `"operation":"ec2:DeleteVpc"`)
	dead.want(0, 0)
	live.want(4, 0)

	f.invoke(scheduled)
	w.inbox(0)

	log := f.log()
	says(t, log, `"operation":"ec2:DeleteVpc"`, `"Deleted":4`, `"CloudWatchMetrics":[{"Namespace":"clustersweep","Dimensions":[["Stack"]]`)
	emulators := regexp.MustCompile(`^(START|END|REPORT) RequestId`)
	for line := range strings.Lines(log) {
		if !emulators.MatchString(line) && !json.Valid([]byte(line)) {
			t.Errorf("a line of the log is not JSON: %s", line)
		}
	}
}

func TestDirectCallsAndBadEvents(t *testing.T) {
	w := newWorld(t)
	named, other := deadCluster(t, w.config, east, "ci-1"), deadCluster(t, w.config, east, "ci-10")
	f := w.deploy("CLUSTERSWEEP_MODE=delete", "CLUSTERSWEEP_GRACE=0s")
	says(t, f.invoke(`{"cluster": ""}`).ErrorMessage, `event field "cluster"`)
	says(t, f.invoke(`{"cluster": "ci-1", "allowLive": true}`).ErrorMessage, `event field "allowLive": unknown`)
	says(t, w.deploy().invoke(`{"mode": "delete"}`).ErrorMessage, `event field "mode"`)
	says(t, w.deploy("CLUSTERSWEEP_GRACE=soon").invoke(scheduled).ErrorMessage, "parameter Grace")
	named.want(4, 0)
	w.inbox(0)

	if got := f.invoke(`{"cluster": "ci-1"}`); got.Status != "done" || got.Deleted != 4 {
		t.Errorf("it answered %+v", got)
	}
	says(t, w.inbox(1), named.vpc)
	named.want(0, 0)
	other.want(4, 0)
}

func TestASecondCallFinishesWhatTheDeadlineCutShort(t *testing.T) {
	w := newWorld(t)
	dead := deadCluster(t, w.config, east, "slow")
	w.deploy().invoke(scheduled) // moto loads each service on first use, which would eat the short timeout.
	w.inbox(1)
	f := w.deploy("CLUSTERSWEEP_MODE=delete", "CLUSTERSWEEP_GRACE=0s", shortTimeout)

	w.holdSnapshots.Store(true)
	if got := f.invoke(scheduled); !got.Again || got.Status != "left" || got.Pending != 1 || got.Deleted != 3 {
		t.Errorf("the first call answered %+v", got)
	}
	says(t, w.inbox(1), "PENDING", dead.volume)
	dead.want(1, 0)

	w.holdSnapshots.Store(false)
	if got := f.invoke(scheduled); got.Again || got.Status != "done" || got.Deleted != 1 {
		t.Errorf("the second call answered %+v", got)
	}
	dead.want(0, 0)
	if taken := dead.snapshots(); taken != 1 {
		t.Errorf("%d snapshots were taken, want the first call's alone", taken)
	}
}
