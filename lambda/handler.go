package lambda

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"golang.org/x/sync/errgroup"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/deploy"
)

type publisher interface {
	Publish(context.Context, *sns.PublishInput, ...func(*sns.Options)) (*sns.PublishOutput, error)
}

type handler struct {
	deployed  settings
	home      sdk.Config
	bucket    bucket
	topic     publisher
	directory directory
	log       *slog.Logger
}

// reply is the answer to any call. It stays small, since a state's payload is limited to 256 KiB.
type reply struct {
	Run runID `json:"run"`
	// Again is set if time ran out, and the same call would get further.
	Again bool `json:"again"`

	// Jobs, from the begin step, is the key of the list of accounts.
	Jobs string `json:"jobs,omitempty"`
	// Job, from the sweep step, is the one that was asked for, and Regions are those that it hands out.
	Job     *job   `json:"job,omitempty"`
	Regions []item `json:"regions,omitempty"`

	*conclusion // from a direct call, or the finish step
}

// item is the input of one of a Map's iterations.
type item struct {
	Job job `json:"job"`
}

func (h *handler) handle(ctx context.Context, payload json.RawMessage) (*reply, error) {
	e, err := parseEvent(payload)
	if err != nil {
		return nil, err
	}
	var r *run
	if e.job.Run == "" {
		r, err = h.newRun(ctx, e.request)
	} else {
		r, err = h.loadRun(ctx, e.job.Run)
	}
	if err != nil {
		return nil, err
	}
	switch e.step {
	case beginStep:
		return h.begin(ctx, r)
	case sweepStep:
		return h.work(ctx, r, e.job)
	case finishStep:
		return h.finish(ctx, r)
	default:
		return h.direct(ctx, r)
	}
}

// direct is a whole run in one call.
func (h *handler) direct(ctx context.Context, r *run) (*reply, error) {
	if len(r.Accounts) > 1 {
		return nil, fieldError("account", fmt.Errorf("missing; name one of the %d accounts, or start the state machine with this event", len(r.Accounts)))
	}
	p := h.sweep(ctx, r, assignment{job: job{Run: r.ID, Account: r.Accounts[0]}})
	again := p.Again
	p.Again = false // Nothing more is to come in this run.
	concluded, err := h.conclude(ctx, r, []part{p})
	return &reply{Run: r.ID, Again: again, conclusion: concluded}, err
}

func (h *handler) begin(ctx context.Context, r *run) (*reply, error) {
	key := r.ID.key(workFolder, "jobs.json")
	items := aws.Map(r.Accounts, func(account string) item { return item{job{Run: r.ID, Account: account}} })
	return &reply{Run: r.ID, Jobs: key}, errors.Join(save(ctx, h.bucket, r.ID.key(workFolder, "run.json"), r), save(ctx, h.bucket, key, items))
}

// work does one job.
func (h *handler) work(ctx context.Context, r *run, j job) (*reply, error) {
	if !slices.Contains(r.Accounts, j.Account) {
		return nil, fieldError("account", fmt.Errorf("%s is not one of this run's", j.Account))
	}
	a := assignment{job: j, mayHandOut: j.Region == ""}
	if j.Region != "" {
		given, err := load[handout](ctx, h.bucket, j.handoutKey())
		if err != nil || !slices.Contains(given.Regions, j.Region) {
			return nil, fieldError("region", errors.Join(fmt.Errorf("%q was not handed out in this run", j.Region), err))
		}
		a.others, a.limit = min(len(given.Regions), deploy.RegionsAtOnce)-1, given.Plan.Policy().Limit
	}
	p := h.sweep(ctx, r, a)
	p.Again = p.Again && time.Since(r.Began) < patience
	regions := aws.Map(p.HandedOut, func(region string) item { return item{job{j.Run, j.Account, region}} })
	return &reply{Run: r.ID, Again: p.Again, Job: &j, Regions: regions}, save(ctx, h.bucket, j.newKey(workFolder, "parts", ".json"), p)
}

func (j job) handoutKey() string { return j.Run.key(workFolder, "handouts", j.Account+".json") }

// newKey names something that one call of the job leaves. An account's keys sort by time, and a retry overwrites nothing.
func (j job) newKey(folder, subfolder, suffix string) string {
	name := time.Now().UTC().Format("20060102T150405.000000000Z")
	if j.Region != "" {
		name += "-" + j.Region
	}
	return j.Run.key(folder, subfolder, j.Account, name+suffix)
}

func (h *handler) finish(ctx context.Context, r *run) (*reply, error) {
	keys, err := h.bucket.keys(ctx, r.ID.key(workFolder, "parts")+"/")
	if err != nil {
		return nil, err
	}
	parts := make([]part, len(keys))
	group, loading := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for i, key := range keys {
		group.Go(func() (err error) {
			parts[i], err = load[part](loading, h.bucket, key)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	concluded, err := h.conclude(ctx, r, parts)
	return &reply{Run: r.ID, conclusion: concluded}, err
}
