package lambda

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sns"

	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/price"
	"github.com/clustersweep/clustersweep/sweep/report"
)

// totals count resources, but for Failures. In report mode Marked, Deleted and the saving are what would be.
type totals struct {
	Marked           int     `json:"marked"`
	Waiting          int     `json:"waiting"`
	Deleted          int     `json:"deleted"`
	Blocked          int     `json:"blocked"`
	Pending          int     `json:"pending"`
	Failures         int     `json:"failures"`
	MonthlySavingUSD float64 `json:"monthlySavingUSD"`
}

// conclusion is a run in brief.
type conclusion struct {
	Mode   mode   `json:"mode"`
	Status string `json:"status"` // as the CLI's: done, failed, refused or left
	totals
	Report string `json:"report"`
}

// runReport is the format of report.json.
type runReport struct {
	Version int       `json:"version"`
	Run     runID     `json:"run"`
	Began   time.Time `json:"began"`
	Request request   `json:"request"`
	conclusion
	PriceBasis   string `json:"priceBasis"`
	AccountsRead int    `json:"accountsRead"`
	// Accounts leaves out those with nothing to tell.
	Accounts []*account `json:"accounts"`
}

// conclude ends a run: one report, its metrics, and a message if there is news.
func (h *handler) conclude(ctx context.Context, r *run, parts []part) (*conclusion, error) {
	accounts := slices.DeleteFunc(merge(r, parts), (*account).isEmpty)
	f := findingsOf(accounts)
	jsonKey, textKey := r.ID.key(reportsFolder, "report.json"), r.ID.key(reportsFolder, "report.txt")
	c := conclusion{Mode: r.Mode, Report: h.bucket.url(jsonKey), totals: totals{
		Marked: f.marked.count(), Waiting: f.waiting.count(), Deleted: f.deleted.count(), Blocked: f.blocked.count(),
		Pending: f.pending.count(), Failures: len(f.problems), MonthlySavingUSD: report.CostOf(f.deleted.items()).MonthlyUSD,
	}}
	c.Status = c.status(r, accounts).String()
	err := errors.Join(
		save(ctx, h.bucket, jsonKey, runReport{report.Version, r.ID, r.Began, r.Request, c, price.Basis, len(r.Accounts), accounts}),
		h.bucket.put(ctx, textKey, []byte((&message{whole: true}).write(r, f, c.Report))),
	)
	// The message goes out even with no report, as it may be the only word of what was deleted.
	if f.isNews(r.Mode) {
		_, unsent := h.topic.Publish(ctx, &sns.PublishInput{
			TopicArn: &r.settings.topic, Subject: new(c.subject(r.Mode)), Message: new(new(message).write(r, f, h.bucket.url(textKey))),
		})
		err = errors.Join(err, unsent)
	}
	measured := c.totals
	if err != nil {
		measured.Failures++
	}
	h.emitMetrics(ctx, r, measured)
	return &c, err
}

func (t totals) status(r *run, accounts []*account) sweep.Status {
	isAlive := func(c report.Cluster) bool { return c.Standing == string(plan.Alive) }
	switch {
	case t.Failures > 0:
		return sweep.Failed
	case r.Request.Cluster != "" && slices.ContainsFunc(accounts, func(a *account) bool { return slices.ContainsFunc(a.Clusters, isAlive) }):
		return sweep.Refused
	case r.Mode == deleteMode && t.Blocked+t.Pending > 0:
		return sweep.Left
	}
	return sweep.Done
}

// emitMetrics logs a line in CloudWatch's embedded metric format.
func (h *handler) emitMetrics(ctx context.Context, r *run, t totals) {
	type metric struct{ Name string }
	type directive struct {
		Namespace  string
		Dimensions [][]string
		Metrics    []metric
	}
	type metadata struct {
		Timestamp         int64
		CloudWatchMetrics []directive
	}
	fullRuns := 0
	if r.Request.isFull() {
		fullRuns = 1
	}
	if r.Mode == reportMode { // A dashboard must not take what would be for what was.
		t.Waiting, t.Marked, t.Deleted, t.MonthlySavingUSD = t.Waiting+t.Deleted, 0, 0, 0
	}
	values := []slog.Attr{
		slog.Int("FullRuns", fullRuns), slog.Int("Failures", t.Failures), slog.Int("Marked", t.Marked), slog.Int("Waiting", t.Waiting),
		slog.Int("Deleted", t.Deleted), slog.Int("Blocked", t.Blocked), slog.Int("Pending", t.Pending), slog.Float64("MonthlySavingUSD", t.MonthlySavingUSD),
	}
	d := directive{Namespace: "clustersweep", Dimensions: [][]string{{"Stack"}}}
	for _, value := range values {
		d.Metrics = append(d.Metrics, metric{value.Key})
	}
	h.log.LogAttrs(ctx, slog.LevelInfo, "run ended", append(values,
		slog.Any("run", r.ID), slog.String("Stack", r.settings.stack), slog.Any("_aws", metadata{time.Now().UnixMilli(), []directive{d}}))...)
}
