package lambda

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/clustersweep/clustersweep/infra/aws"
)

const (
	// patience is for how long after a run began its pending work is called for again. The next run takes the rest.
	patience = 6 * time.Hour
	// lifetime is the state machine's timeout. An older run's list of accounts no longer admits a job.
	lifetime = 12 * time.Hour
)

// runID sorts by time.
type runID string

var runPattern = regexp.MustCompile(`^\d{8}T\d{6}Z-[A-Z2-7]{8}$`)

func (id runID) valid() bool { return runPattern.MatchString(string(id)) }

// key returns where in the bucket something of the run's is kept.
func (id runID) key(folder string, names ...string) string {
	return path.Join(folder, string(id), path.Join(names...))
}

// The bucket's folders.
const (
	workFolder    = "work"
	auditFolder   = "audit"
	reportsFolder = "reports"
)

// run is one request, from its list of accounts to its report. Its jobs read it from the bucket, so that
// they have no say in what they may do.
type run struct {
	ID        runID     `json:"id"`
	Began     time.Time `json:"began"`
	Request   request   `json:"request"`
	Mode      mode      `json:"mode"`
	Home      string    `json:"home"` // the function's own account
	Partition string    `json:"partition"`
	Accounts  []string  `json:"accounts"`

	settings settings // as deployed now, narrowed by the request
}

func (h *handler) newRun(ctx context.Context, asked request) (*run, error) {
	narrowed, err := h.deployed.narrowedBy(asked)
	if err != nil {
		return nil, err
	}
	caller, err := aws.New(h.home, nil, 1).Caller(ctx)
	if err != nil {
		return nil, err
	}
	role, err := arn.Parse(caller.ARN)
	if err != nil {
		return nil, err
	}
	accounts, err := h.accounts(ctx, caller.Account)
	if err != nil {
		return nil, err
	}
	if asked.Account != "" {
		if !slices.Contains(accounts, asked.Account) {
			return nil, fieldError("account", fmt.Errorf("%s is not one that this stack sweeps", asked.Account))
		}
		accounts = []string{asked.Account}
	}
	began := time.Now().UTC()
	return &run{
		ID: runID(began.Format("20060102T150405Z-") + rand.Text()[:8]), Began: began, Request: asked, Mode: narrowed.mode,
		Home: caller.Account, Partition: role.Partition, Accounts: accounts, settings: narrowed,
	}, nil
}

func (h *handler) loadRun(ctx context.Context, id runID) (*run, error) {
	r, err := load[run](ctx, h.bucket, id.key(workFolder, "run.json"))
	if err != nil {
		return nil, fieldError("run", err)
	}
	if time.Since(r.Began) > lifetime {
		return nil, fieldError("run", errors.New("it has expired; start the state machine again"))
	}
	// A stack that changes mode in mid-run stops deleting at the next call, and never starts to.
	asked := r.Request
	if asked.Mode = r.Mode; h.deployed.mode == reportMode {
		asked.Mode = reportMode
	}
	r.settings, err = h.deployed.narrowedBy(asked)
	return &r, err
}
