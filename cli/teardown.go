package cli

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/clustersweep/clustersweep/infra/kube"
	"github.com/clustersweep/clustersweep/infra/teardown"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/apply"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/report"
)

func (e Env) teardownCommand() *cli.Command {
	return &cli.Command{
		Name: "teardown", Usage: "empty a running cluster from the inside out, so that deleting it leaks nothing",
		UsageText: "clustersweep teardown --cluster NAME [--all | --namespace NAME... | --stuck] [--yes] [FLAGS]",
		Description: examples("teardown --cluster dev", "teardown --cluster dev --yes && terraform destroy",
			"teardown --cluster dev --namespace jx --yes", "teardown --cluster dev --stuck --yes"),
		Flags: teardownFlags(), Action: e.action(runTeardown),
	}
}

// tearing is one run of the command.
type tearing struct {
	*session
	kube   *kube.Teardown
	aws    *teardown.Cloud
	result teardown.Result
}

func runTeardown(ctx context.Context, s *session) error {
	options, err := s.teardownOptions()
	if err != nil {
		return err
	}
	if !s.rules.Admits()(options.Cluster) {
		return &exit{sweep.Refused, fmt.Errorf("refused: the policy protects %s", options.Cluster)}
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	options.Region = s.config.Region
	cloud := &teardown.Cloud{AWS: s.cloud, Cluster: options.Cluster, Region: options.Region, Rules: s.rules}
	t := &tearing{session: s, aws: cloud, kube: &kube.Teardown{Options: options, Cloud: cloud}}
	if err := t.planTeardown(ctx); err != nil {
		return t.advise(err)
	}
	if t.result.Status() == sweep.Refused {
		return s.finish(t.result.Document(nil))
	}
	if !s.flags.Bool("yes") {
		swept, err := t.sweepOn(ctx, func(ctx context.Context, survey *sweep.Survey) *report.Document {
			return report.OfOutcome("teardown", s.sweeper.DryRun(ctx, survey))
		})
		if err != nil {
			return err
		}
		d := t.result.Document(swept)
		if len(d.Phases)+len(d.Deleted)+len(d.Changed) == 0 {
			return s.finish(d)
		}
		if instead := s.askConsent(ctx, d, &plan.Plan{Account: t.result.Account, Regions: s.regions, Policy: t.sweepPolicy()}); instead != nil {
			return s.finish(instead)
		}
	}
	if t.run(ctx); t.result.Status() != sweep.Done {
		return s.finish(t.result.Document(nil))
	}
	swept, err := t.sweepOn(ctx, s.applyPlan)
	if finished := s.finish(t.result.Document(swept)); err == nil {
		return finished
	}
	return err
}

func (t *tearing) planTeardown(ctx context.Context) error {
	defer t.showReading()()
	access, err := t.aws.Access(ctx, t.flags.String("kubeconfig"), t.flags.String("context"))
	if err != nil {
		return err
	}
	if access.Protection != "" && t.kube.Whole() {
		return &exit{sweep.Refused, fmt.Errorf("refused: the EKS cluster %s has %s", t.kube.Cluster, access.Protection)}
	}
	t.kube.Endpoint, t.result.Options = access.Endpoint, t.kube.Options
	if t.kube.Client, err = kube.Connect(ctx, access.Config); err != nil {
		return err
	}
	if t.result.Account, err = t.cloud.Account(ctx); err != nil {
		return err
	}
	t.result.Plan, err = t.kube.Plan(ctx)
	return err
}

// advise adds the way on to an error in reaching the cluster.
func (t *tearing) advise(err error) error {
	alone := report.Command("sweep", "--cluster", t.kube.Cluster, "--region", t.kube.Region, "--allow-live")
	if t.kube.Whole() {
		alone = "\nTo delete the whole cluster from the AWS side alone, with no drain, run `" + alone + "`."
	} else { // Whoever asked for a part is not to paste a command that takes all.
		alone = "\nPart of a cluster can be torn down only through its API server."
	}
	if _, ok := errors.AsType[*kube.UnreachableError](err); ok {
		return fmt.Errorf("%w%s", err, alone)
	}
	if _, ok := errors.AsType[*kube.WrongClusterError](err); ok {
		return &exit{sweep.Refused, fmt.Errorf("refused: %w; check --context, --region and --profile", err)}
	}
	if errors.Is(err, teardown.ErrKubeconfig) {
		return usage("%w%s", err, alone)
	}
	return err
}

// run shows and records each event. It stops if a write cannot be recorded.
func (t *tearing) run(outer context.Context) {
	ctx, stop := context.WithCancelCause(outer)
	defer stop(nil)
	if audit := t.sweeper.Audit; audit != nil {
		var mu sync.Mutex
		t.aws.Audit = func(record apply.Record) error {
			mu.Lock()
			defer mu.Unlock()
			err := audit(record)
			if err != nil {
				stop(fmt.Errorf("stopped, since the audit record cannot be written: %w", err))
			}
			return err
		}
	}
	began, status := time.Now(), "starting"
	ticker := t.startTicker(func() []string { return []string{fmt.Sprintf("%s: %s", report.Span(time.Since(began)), status)} })
	t.kube.OnEvent = func(e kube.Event) {
		_ = t.aws.RecordStep(ctx, e) // A failure has stopped the run.
		ticker.update(func() {
			status = "phase " + string(e.Phase)
			switch line := teardown.Describe(e); {
			case len(e.Waiting) > 0:
				status = line
			case e.Err != nil:
				ticker.say(report.Red, line)
			case e.Action != "":
				ticker.say(report.Plain, string(e.Phase)+": "+line)
			}
		})
	}
	t.result.Outcome, t.result.Err = t.kube.Run(ctx, t.result.Plan)
	ticker.stop()
	if t.result.Took = time.Since(began); outer.Err() == nil && ctx.Err() != nil {
		t.result.Err = context.Cause(ctx)
	} else if t.result.Err != nil {
		t.result.Stopped = context.Cause(outer)
	}
}

func (t *tearing) sweepPolicy() plan.Policy {
	return plan.Policy{Rules: t.rules, Clusters: t.clusters, AllowLive: true, Network: t.flags.Bool("network"), Adopt: list(t.flags, "include")}
}

// sweepOn plans the sweep of --all, and hands it to do. Without that flag it gives nothing.
func (t *tearing) sweepOn(ctx context.Context, do func(context.Context, *sweep.Survey) *report.Document) (d *report.Document, err error) {
	if t.flags.Bool("all") {
		done := t.showReading()
		var survey *sweep.Survey
		survey, err = t.sweeper.Plan(ctx, t.regions, t.sweepPolicy())
		if done(); err == nil {
			d = do(ctx, survey)
		}
	}
	return d, err
}
