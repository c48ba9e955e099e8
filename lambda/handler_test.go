package lambda

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep/report"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

func inStack(t *testing.T, settings string, test func(*stack)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(newStack(t, strings.Fields(settings)...)) })
}

func (s *stack) want(exists bool, ids ...string) {
	s.t.Helper()
	s.Settle()
	for _, id := range ids {
		if s.Exists(id) != exists {
			s.t.Errorf("%s exists: %v, want %v", id, !exists, exists)
		}
	}
}

func TestItOnlyReportsByDefault(t *testing.T) {
	inStack(t, "", func(s *stack) {
		_, volume := s.leftovers(west, "dev")
		answer := s.call(scheduled)
		s.onlyMessage("Nothing was changed", "WOULD BE MARKED, and deleted 3d later", "dev (123456789012 eu-west-1)")
		if len(s.Writes()) > 0 || answer.Waiting == 0 || answer.Status != "done" {
			s.t.Errorf("it wrote %v, and answered %+v", s.Writes(), answer.conclusion)
		}
		for _, name := range []string{"report.json", "report.txt"} {
			if !strings.Contains(string(s.objects[answer.Run.key(reportsFolder, name)]), volume) {
				s.t.Errorf("%s lacks %s", name, volume)
			}
		}
		if logs := s.logs.String(); !strings.Contains(logs, `"FullRuns":1,"Failures":0,"Marked":0`) {
			s.t.Errorf("the metrics are wrong: %s", logs)
		}
	})
}

func TestAWeekInDeleteMode(t *testing.T) {
	inStack(t, "MODE=delete", func(s *stack) {
		vpc, volume := s.leftovers(east, "dev")
		run := func() *reply {
			j := s.begin()
			s.untilDone(j)
			return s.finish(j.Run)
		}
		if answer := run(); answer.Marked == 0 || answer.Deleted > 0 {
			s.t.Errorf("the first run answered %+v", answer.conclusion)
		}
		s.onlyMessage("WILL BE DELETED", "after Tue 4 Jan 2000 00:00 UTC", "clustersweep/keep")
		s.want(true, vpc, volume)

		time.Sleep(73 * time.Hour)
		answer := run()
		if message := s.onlyMessage("DELETED", "That saves about $", "clustersweep restore"); strings.Contains(message, "PENDING") || answer.Status != "done" {
			s.t.Errorf("it answered %+v", answer.conclusion)
		}
		s.want(false, vpc, volume)
		audited := 0
		for key, body := range s.objects {
			if strings.HasSuffix(key, "-writes.jsonl") && strings.Contains(string(body), `"operation":"ec2:DeleteVolume"`) {
				audited++
			}
		}
		if audited != 1 || !s.BackedUp(volume) {
			s.t.Errorf("%d audit files record the volume's deletion; backed up: %v", audited, s.BackedUp(volume))
		}

		if run(); len(s.messages) > 0 {
			s.t.Errorf("a run that found nothing sent %s", *s.messages[0].Message)
		}
	})
}

func TestARequestNarrows(t *testing.T) {
	inStack(t, "MODE=delete GRACE=0s POLICY_TEXT={\"protect\":[prod]}", func(s *stack) {
		devEast, _ := s.leftovers(east, "dev")
		devWest, _ := s.leftovers(west, "dev")
		other, _ := s.leftovers(east, "other")
		prod, _ := s.leftovers(east, "prod")
		s.Region(east).EKS("live", s.Region(east).Network(nil), sim.Running)
		s.call(`{"mode": "report"}`)
		s.call(`{"cluster": "prod"}`)
		if answer := s.call(`{"cluster": "live"}`); answer.Status != "refused" || len(s.Writes()) > 0 {
			s.t.Errorf("it answered %+v, and wrote %v", answer.conclusion, s.Writes())
		}
		s.call(`{"cluster": "dev", "regions": ["us-east-1"]}`)
		s.want(false, devEast)
		s.want(true, devWest, other, prod)
		if strings.Contains(s.logs.String(), `"FullRuns":1`) {
			s.t.Error("a narrowed run would hide a schedule that has stopped")
		}
	})
}

func TestADirectCallServesTheGracePeriod(t *testing.T) {
	inStack(t, "MODE=delete", func(s *stack) {
		vpc, volume := s.leftovers(east, "dev")
		if answer := s.call(`{"cluster": "dev"}`); answer.Marked == 0 {
			s.t.Errorf("it answered %+v", answer.conclusion)
		}
		s.want(true, vpc, volume)
	})
}

func TestPendingWorkIsCalledForAgainAndReportedOnce(t *testing.T) {
	var inOneCall int
	inStack(t, "MODE=delete GRACE=0s", func(s *stack) {
		s.leftovers(east, "a")
		s.leftovers(west, "b")
		inOneCall = s.call(`{}`).Deleted
	})
	inStack(t, "MODE=delete GRACE=0s", func(s *stack) {
		a, _ := s.leftovers(east, "a")
		b, _ := s.leftovers(west, "b")
		s.timeout = 40 * time.Second
		j := s.begin()
		calls := s.untilDone(j)
		answer := s.finish(j.Run)
		s.onlyMessage("a (123456789012 us-east-1)", "b (123456789012 eu-west-1)")
		s.want(false, a, b)
		if calls <= 3 || answer.Status != "done" || answer.Deleted != inOneCall {
			s.t.Errorf("%d calls gave %+v; one call deletes %d", calls, answer.conclusion, inOneCall)
		}
	})
}

func TestOverlappingCallsDoNoHarm(t *testing.T) {
	inStack(t, "MODE=delete GRACE=0s", func(s *stack) {
		vpc, volume := s.leftovers(east, "dev")
		live := s.Region(east).EKS("live", s.Region(east).Network(nil), sim.Running)
		var calls sync.WaitGroup
		for i := range 3 {
			calls.Go(func() {
				time.Sleep(time.Duration(i*i) * 5 * time.Second)
				if answer, err := s.try(scheduled); err != nil || answer.Failures > 0 {
					s.t.Errorf("call %d: %v, %+v", i, err, answer.conclusion)
				}
			})
		}
		calls.Wait()
		s.want(false, vpc, volume)
		s.want(true, live.Network.IDs()...)
		if !s.BackedUp(volume) {
			s.t.Error("the volume has no snapshot")
		}
	})
}

func TestTheCapsCountAnAccountsRegionsTogether(t *testing.T) {
	inStack(t, "MODE=delete GRACE=0s POLICY_TEXT={\"maxClusters\":1}", func(s *stack) {
		s.leftovers(east, "a")
		s.leftovers(west, "b")
		j := s.begin()
		s.untilDone(j)
		if answer := s.finish(j.Run); answer.Status != "left" || len(s.Writes()) > 0 {
			s.t.Errorf("it answered %+v, and wrote %v", answer.conclusion, s.Writes())
		}
		s.onlyMessage("BLOCKED", "2 clusters are due, and maxClusters is 1")
	})
}

func TestARegionsJobIsHeldToTheAccountsPlan(t *testing.T) {
	inStack(t, "MODE=delete GRACE=0s", func(s *stack) {
		planned, _ := s.leftovers(east, "planned")
		j := s.begin()
		region := s.call(sweepEvent(j)).Regions[0].Job
		later, _ := s.leftovers(east, "later")
		s.untilDone(region)
		s.want(false, planned)
		s.want(true, later)
	})
}

func TestOneRunMarksAndDeletesInSeveralRegions(t *testing.T) {
	inStack(t, "MODE=delete", func(s *stack) {
		old, _ := s.leftovers(east, "old")
		s.call(scheduled)
		time.Sleep(73 * time.Hour)
		s.messages = nil
		beside, _ := s.leftovers(east, "beside")
		abroad, _ := s.leftovers(west, "abroad")
		j := s.begin()
		s.untilDone(j)
		if answer := s.finish(j.Run); answer.Marked != answer.Waiting || answer.Status != "done" {
			s.t.Errorf("it answered %+v", answer.conclusion)
		}
		s.onlyMessage("old (", "beside (", "abroad (")
		s.want(false, old)
		for _, vpc := range []string{beside, abroad} {
			if now, _ := s.Get(vpc); now.Tags[resource.MarkTag] == "" {
				s.t.Errorf("%s was not marked", vpc)
			}
		}
	})
}

func TestAJobThatLeftNoResultIsAFailure(t *testing.T) {
	inStack(t, "MODE=delete GRACE=0s", func(s *stack) {
		s.leftovers(west, "dev")
		j := s.begin()
		s.finish(j.Run)
		s.onlyMessage("FAILED", "no last result for the account")
		s.call(sweepEvent(j))
		if answer := s.finish(j.Run); answer.Status != "failed" || answer.Deleted > 0 || answer.Pending == 0 {
			s.t.Errorf("it answered %+v", answer.conclusion)
		}
		s.onlyMessage("no last result for eu-west-1")
	})
}

func TestAChangeOfModeInMidRunNeverDeletes(t *testing.T) {
	for before, after := range map[string]string{"delete": "report", "report": "delete"} {
		inStack(t, "GRACE=0s MODE="+before, func(s *stack) {
			s.leftovers(east, "dev")
			j := s.begin()
			s.env["CLUSTERSWEEP_MODE"] = after
			s.untilDone(j)
			s.finish(j.Run)
			if message := s.onlyMessage(); len(s.Writes()) > 0 || strings.Contains(message, "\nDELETED") {
				s.t.Errorf("from %s to %s, it wrote %v or says that it deleted", before, after, s.Writes())
			}
		})
	}
}

func TestAnOldRunAdmitsNoJob(t *testing.T) {
	inStack(t, "", func(s *stack) {
		j := s.begin()
		time.Sleep(lifetime + time.Second)
		if _, err := s.try(sweepEvent(j)); err == nil || !strings.Contains(err.Error(), "expired") {
			s.t.Errorf("got %v", err)
		}
	})
}

func TestFailuresReachTheMessageAndTheAlarm(t *testing.T) {
	for want, breakIt := range map[string]func(*stack){
		"the audit trail cannot be written": func(s *stack) { s.unwritable = auditFolder },
		"eks:ListClusters":                  func(s *stack) { s.SetFaults(sim.Faults{Deny: []string{"eks:ListClusters"}}) },
		"no enabled region us-east-7":       func(s *stack) { s.env["CLUSTERSWEEP_REGIONS"] = "us-east-1,us-east-7" },
	} {
		inStack(t, "MODE=delete GRACE=0s", func(s *stack) {
			s.leftovers(east, "dev")
			breakIt(s)
			if answer := s.call(scheduled); answer.Status != "failed" || len(s.Writes()) > 0 || !strings.Contains(s.logs.String(), `"Failures":1`) {
				s.t.Errorf("%s: it answered %+v, and wrote %v", want, answer.conclusion, s.Writes())
			}
			s.onlyMessage("FAILED", want)
		})
	}
}

func TestTheMessageNamesABlocker(t *testing.T) {
	inStack(t, "MODE=delete GRACE=0s", func(s *stack) {
		g := s.Region(east)
		network := g.Network(sim.KopsTags("dev"))
		g.Kops("dev", network, sim.Remains)
		bastion := g.Instance(network.Private[0], sim.Tags{"Name": "bastion\nDELETED"}, g.DefaultGroup(network.VPC))
		s.call(scheduled)
		s.onlyMessage("BLOCKED", bastion+` (bastion\nDELETED)`)
	})
}

func TestAnyMessageFitsSNS(t *testing.T) {
	long := strings.Repeat("é\x1b", 2000)
	var accounts []*account
	for i := range 1000 {
		item := report.Item{Ref: report.Ref{ID: resource.ID(long), Short: long}, Clusters: []string{long}}
		waiting := report.Item{Ref: report.Ref{ID: "waiting", Short: long}, Clusters: item.Clusters, Reason: "grace"}
		items := []report.Item{item}
		accounts = append(accounts, &account{
			ID: fmt.Sprint(i), Deleted: items, Changed: items, Pending: items, Kept: []report.Item{item, waiting},
			Blockers: []report.Blocker{{Chain: long, Next: long}}, Errors: []report.Problem{{Message: long}},
		})
	}
	text := new(message).write(&run{Mode: deleteMode}, findingsOf(accounts), "link")
	if len(text) > 256<<10 || strings.Count(text, "...and 975 more") != 7 || strings.Contains(text, "\x1b") {
		t.Errorf("the message has %d bytes:\n%.3000s", len(text), text)
	}
	const many = 123456789
	if subject := (totals{many, many, many, many, many, many, 0}).subject(deleteMode); len(subject) > 99 {
		t.Errorf("the subject is too long: %s", subject)
	}
}
