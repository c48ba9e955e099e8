package lambda

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/aws/kinds"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/apply"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/report"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// windDown is kept back from the function's time: for writes under way to be answered, and the results to be saved.
const windDown = aws.StopGrace + 25*time.Second

// assignment is a job, and how it is to be done.
type assignment struct {
	job
	mayHandOut bool        // its deletions, to a job for each region
	others     int         // jobs at work in the same account
	limit      *plan.Limit // nil but for a region's job
}

// handout holds the regions' jobs to the plan for the whole account, in which the caps and the grace periods
// were judged across all of its regions. A job plans again from what AWS holds, and can only do less.
type handout struct {
	Regions []string    `json:"regions"`
	Plan    *plan.Saved `json:"plan"`
}

// part is what one call found and did.
type part struct {
	Job       job              `json:"job"`
	Again     bool             `json:"again,omitempty"`
	HandedOut []string         `json:"handedOut,omitempty"`
	Result    *report.Document `json:"result"`
}

// sweep is the same unattended sweep as `sweep --orphans`. Whatever fails is in the part, so that one
// account's trouble reaches the report and stops no other.
func (h *handler) sweep(ctx context.Context, r *run, a assignment) part {
	log := h.log.With("run", r.ID, "account", a.Account, "region", a.Region)
	p, err := h.attempt(ctx, r, a, log)
	if p.Job = a.job; p.Result == nil {
		p.Result = report.New("sweep", a.Account, nil, sweep.Failed)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("time ran out; raise RateShare or MemorySize, or name fewer Regions: %w", err)
	}
	if err != nil {
		p.Result.Errors = append(p.Result.Errors, report.Problem{Message: err.Error()})
	}
	p.Result.Edges = nil
	for _, problem := range p.Result.Errors {
		log.ErrorContext(ctx, "problem", "error", problem.Message)
	}
	log.InfoContext(ctx, "job ended", "summary", p.Result.Summary, "again", p.Again, "handedOut", p.HandedOut)
	return p
}

func (h *handler) attempt(ctx context.Context, r *run, a assignment, log *slog.Logger) (part, error) {
	working := ctx
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		working, cancel = context.WithDeadline(ctx, deadline.Add(-min(windDown, time.Until(deadline)/2)))
		defer cancel()
	}
	var audit bytes.Buffer
	sweeper := &sweep.Sweeper{Cloud: h.cloud(r, a), Audit: func(record apply.Record) error {
		log.InfoContext(ctx, "write", "audit", record) // The log has it even if the function is killed.
		return json.NewEncoder(&audit).Encode(record)
	}}
	regions, err := r.regionsOf(working, sweeper, a.job)
	if err != nil {
		return part{}, err
	}
	asked := plan.Policy{Rules: r.settings.rules, Orphans: true, Limit: a.limit}
	asked.Accounts = []string{a.Account}
	if r.Request.Cluster != "" {
		asked.Clusters = []string{r.Request.Cluster}
	}
	survey, err := sweeper.Plan(working, regions, asked)
	if err != nil {
		return part{}, err
	}
	if r.settings.mode != deleteMode || len(survey.Plan.Steps.Nodes()) == 0 {
		return part{Result: report.OfOutcome("sweep", sweeper.DryRun(working, survey))}, nil
	}
	if handedOut := regionsToHandOut(survey.Plan); a.mayHandOut && len(handedOut) > 0 {
		if err := save(ctx, h.bucket, a.handoutKey(), handout{handedOut, survey.Plan.Save(time.Now())}); err != nil {
			return part{}, err
		}
		outcome := sweeper.DryRun(working, survey)
		outcome.Pending, outcome.Deleted, outcome.Changed = outcome.Deleted, nil, nil
		return part{Result: report.OfOutcome("sweep", outcome), HandedOut: handedOut}, nil
	}
	if err := save(working, h.bucket, a.newKey(auditFolder, "", "-plan.json"), survey.Plan.Save(time.Now())); err != nil {
		return part{}, fmt.Errorf("nothing was changed, since the audit trail cannot be written: %w", err)
	}
	outcome := sweeper.Apply(working, survey)
	if audit.Len() > 0 {
		err = h.bucket.put(ctx, a.newKey(auditFolder, "", "-writes.jsonl"), audit.Bytes())
	}
	return part{Result: report.OfOutcome("sweep", outcome), Again: outcome.Stopped != nil}, err
}

func (h *handler) cloud(r *run, a assignment) *aws.Cloud {
	config := h.home
	if a.Account != r.Home {
		config = aws.Assume(h.home, fmt.Sprintf("arn:%s:iam::%s:role/%s", r.Partition, a.Account, r.settings.memberRole))
	}
	cloud := aws.New(config, kinds.All, r.settings.rateShare)
	cloud.Beside(a.others)
	return cloud
}

func (r *run) regionsOf(ctx context.Context, sweeper *sweep.Sweeper, j job) ([]string, error) {
	if j.Region != "" {
		return []string{j.Region}, r.settings.checkRegions([]string{j.Region})
	}
	enabled, err := sweeper.AllRegions(ctx, r.settings.rules)
	wanted := r.settings.regions
	if err != nil || len(wanted) == 0 {
		return enabled, err
	}
	disabled := slices.DeleteFunc(slices.Clone(wanted), func(region string) bool { return slices.Contains(enabled, region) })
	// An organisation's accounts opt in to different regions. In a lone account it is a slip.
	if len(disabled) == len(wanted) || len(disabled) > 0 && len(r.settings.parents) == 0 {
		return nil, fmt.Errorf("the account has no enabled region %s", strings.Join(disabled, " or "))
	}
	return slices.DeleteFunc(enabled, func(region string) bool { return !slices.Contains(wanted, region) }), nil
}

// regionsToHandOut returns the regions that have work, if any has deletions, which can take long. Each
// region's job also takes the global resources that are due.
func regionsToHandOut(p *plan.Plan) (regions []string) {
	for _, d := range p.Deletions {
		if d.Region != resource.Global {
			regions = append(regions, d.Region)
		}
	}
	if len(regions) == 0 {
		return nil
	}
	for _, c := range p.Changes {
		if c.Region != resource.Global {
			regions = append(regions, c.Region)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(regions)))
}
