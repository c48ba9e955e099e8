package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/urfave/cli/v2"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/aws/kinds"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/apply"
	"github.com/clustersweep/clustersweep/sweep/policy"
)

// session is what a command that calls AWS works with. It is made in two steps, so that a command can
// refuse its own bad input between them, before any call.
type session struct {
	Env
	flags    *cli.Context
	access   aws.Access
	rules    policy.Rules
	clusters []string

	// The rest is set by connect.
	config  sdk.Config
	cloud   *aws.Cloud
	sweeper *sweep.Sweeper
	regions []string
	audit   io.Closer
}

// action makes a command's action of a function that takes a session. The context ends at --timeout.
func (e Env) action(run func(context.Context, *session) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		s := &session{Env: e, flags: c, access: aws.Access{Profile: c.String("profile"), Region: c.String("region"), RoleARN: c.String("role-arn")}}
		timeout, err := policy.ParseDuration(c.String("timeout"))
		if err != nil || timeout == 0 {
			return usage("--timeout: %q is not a duration such as 90s, 30m or 2h", c.String("timeout"))
		}
		if err := errors.Join(s.readRules(), s.readAccess(), s.readClusters()); err != nil {
			return &exit{sweep.BadUsage, err}
		}
		ctx, cancel := context.WithTimeoutCause(c.Context, time.Duration(timeout), fmt.Errorf("--timeout %v has passed: %w", timeout, context.DeadlineExceeded))
		defer cancel()
		err = run(ctx, s)
		if s.audit != nil {
			if closeErr := s.audit.Close(); closeErr != nil {
				return closeErr
			}
		}
		return err
	}
}

// readFile reads a file that the user named. Any error names the file.
func readFile[Contents any](path string, read func(io.Reader) (Contents, error)) (contents Contents, err error) {
	file, err := os.Open(path)
	if err == nil {
		contents, err = read(file)
		_ = file.Close()
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	if err != nil {
		err = fmt.Errorf("%q: %w", path, err)
	}
	return contents, err
}

// readRules reads the policy file, and then the flags over it.
func (s *session) readRules() (err error) {
	c, known := s.flags, aws.Plain(kinds.All)
	s.rules = policy.Default()
	if c.IsSet("policy") {
		if s.rules, err = readFile(c.String("policy"), func(r io.Reader) (policy.Rules, error) { return policy.Read(r, known) }); err != nil {
			return fmt.Errorf("policy %w", err)
		}
	}
	s.rules.IgnoreRegions = append(s.rules.IgnoreRegions, list(c, "ignore-region")...)
	s.rules.SkipKinds = append(s.rules.SkipKinds, list(c, "skip-kind")...)
	s.rules.DeleteData = append(s.rules.DeleteData, list(c, "delete-data")...)
	if c.IsSet("volumes") {
		s.rules.Volumes = policy.Volumes(c.String("volumes"))
	}
	if c.IsSet("grace") {
		if s.rules.Grace, err = policy.ParseDuration(c.String("grace")); err != nil {
			return fmt.Errorf("--grace: %w", err)
		}
	}
	if wrong, ok := errors.AsType[*policy.ValueError](s.rules.Check(known)); ok {
		wrong.Key = map[string]string{"ignoreRegions": "--ignore-region", "skipKinds": "--skip-kind", "deleteData": "--delete-data", "volumes": "--volumes"}[wrong.Key]
		return wrong
	}
	return nil
}

func (s *session) readAccess() error {
	switch c := s.flags; {
	case c.IsSet("region") && !policy.IsRegion(s.access.Region):
		return fmt.Errorf("--region: %q is not a region such as eu-west-1", s.access.Region)
	case c.IsSet("profile") && s.access.Profile == "":
		return errors.New("--profile cannot be empty")
	case c.IsSet("role-arn") && !arn.IsARN(s.access.RoleARN):
		return fmt.Errorf("--role-arn: %q is not an ARN", s.access.RoleARN)
	case !(c.Float64("rate-share") > 0 && c.Float64("rate-share") <= 1):
		return errors.New("--rate-share must be above 0, and at most 1")
	}
	return nil
}

// readClusters reads the names. An EKS ARN also fixes the region and the account.
func (s *session) readClusters() error {
	for _, name := range s.flags.StringSlice("cluster") {
		if arn.IsARN(name) {
			parsed, _ := arn.Parse(name)
			short, ok := strings.CutPrefix(parsed.Resource, "cluster/")
			switch {
			case !ok || parsed.Service != "eks" || !policy.IsRegion(parsed.Region):
				return fmt.Errorf("--cluster: %q is not the ARN of an EKS cluster", name)
			case s.flags.Bool("all-regions") || s.access.Region != "" && s.access.Region != parsed.Region:
				return fmt.Errorf("--cluster: %q is in %s, but another region is asked for too", name, parsed.Region)
			case len(s.rules.Accounts) > 0 && !slices.Contains(s.rules.Accounts, parsed.AccountID):
				return fmt.Errorf("--cluster: %q is not in the account %s", name, strings.Join(s.rules.Accounts, " or "))
			}
			name, s.access.Region, s.rules.Accounts = short, parsed.Region, []string{parsed.AccountID}
		}
		if !slices.Contains(s.clusters, name) {
			s.clusters = append(s.clusters, name)
		}
	}
	return nil
}

// connect finds the account and the regions, and opens the audit record.
func (s *session) connect(ctx context.Context) (err error) {
	if s.config, err = s.Connect(ctx, s.access); err != nil {
		return err
	}
	s.cloud = aws.New(s.config, kinds.All, s.flags.Float64("rate-share"))
	s.sweeper, s.regions = &sweep.Sweeper{Cloud: s.cloud}, []string{s.config.Region}
	if path := s.flags.String("audit"); path != "" {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return usage("--audit: %w", err)
		}
		encoder := json.NewEncoder(file)
		s.audit, s.sweeper.Audit = file, func(record apply.Record) error { return encoder.Encode(record) }
	}
	if s.flags.Bool("all-regions") {
		s.regions, err = s.sweeper.AllRegions(ctx, s.rules)
	} else if slices.Contains(s.rules.IgnoreRegions, s.config.Region) {
		return usage("the region %s is one of those to ignore; choose another with --region", s.config.Region)
	}
	return err
}
