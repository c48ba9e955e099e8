package lambda

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/aws/kinds"
	"github.com/clustersweep/clustersweep/sweep/policy"
)

type mode string

const (
	reportMode mode = "report"
	deleteMode mode = "delete"
)

// settings are the stack's parameters, which the template hands over as environment variables.
type settings struct {
	stack, bucket, topic string
	mode                 mode
	regions              []string // empty for every enabled one
	rules                policy.Rules
	rateShare            float64
	parents              []string // the organisation's root or OUs; empty for this account alone
	memberRole           string
}

// readSettings names the template's parameter in each error, since that is what the user has to change.
func readSettings(getenv func(string) string) (settings, error) {
	get := func(name string) string { return strings.TrimSpace(getenv("CLUSTERSWEEP_" + name)) }
	list := func(name string) []string { return strings.Fields(strings.ReplaceAll(get(name), ",", " ")) }
	s := settings{
		stack: cmp.Or(get("STACK"), "clustersweep"), bucket: get("BUCKET"), topic: get("TOPIC"),
		mode: cmp.Or(mode(get("MODE")), reportMode), regions: list("REGIONS"),
		parents: list("ORGANIZATION"), memberRole: cmp.Or(get("MEMBER_ROLE"), "clustersweep-member"),
	}
	var err error
	if s.rules, err = readRules(getenv("CLUSTERSWEEP_POLICY_TEXT"), get("GRACE")); err != nil {
		return s, err
	}
	share := cmp.Or(get("RATE_SHARE"), "0.5")
	s.rateShare, err = strconv.ParseFloat(share, 64)
	isShare := err == nil && s.rateShare > 0 && s.rateShare <= 1
	deletesData := len(s.rules.DeleteData) > 0 || s.rules.ExpireSnapshots > 0
	switch {
	case !isShare:
		return s, fmt.Errorf("parameter RateShare: %q is not a number above 0 and up to 1", share)
	case s.mode != reportMode && s.mode != deleteMode:
		return s, fmt.Errorf("parameter Mode: %q is neither report nor delete", s.mode)
	case s.bucket == "" || s.topic == "":
		return s, errors.New("CLUSTERSWEEP_BUCKET and CLUSTERSWEEP_TOPIC must be set, as template.yaml sets them")
	case deletesData && get("ALLOW_DATA_DELETION") != "true":
		return s, errors.New("parameter AllowDataDeletion: it must be true, since the policy has deleteData or expireSnapshots")
	}
	if err := s.checkRegions(s.regions); err != nil {
		return s, fmt.Errorf("parameter Regions: %w", err)
	}
	return s, nil
}

func readRules(text, grace string) (rules policy.Rules, err error) {
	rules = policy.Default()
	if strings.TrimSpace(text) != "" {
		if rules, err = policy.Read(strings.NewReader(text), aws.Plain(kinds.All)); err != nil {
			return rules, fmt.Errorf("parameter Policy: %w", err)
		}
	}
	if grace == "" {
		return rules, nil
	}
	period, err := policy.ParseDuration(grace)
	if err != nil {
		return rules, fmt.Errorf("parameter Grace: %w", err)
	}
	if rules.Grace != policy.Default().Grace && rules.Grace != period {
		return rules, fmt.Errorf("parameter Grace: it says %v and the policy says %v; set only one", period, rules.Grace)
	}
	rules.Grace = period
	return rules, nil
}

// checkRegions fails unless the deployment may sweep each of them.
func (s settings) checkRegions(regions []string) error {
	for _, region := range regions {
		switch {
		case !policy.IsRegion(region):
			return fmt.Errorf("%q is not a region such as eu-west-1", region)
		case slices.Contains(s.rules.IgnoreRegions, region):
			return fmt.Errorf("the policy ignores %s", region)
		case len(s.regions) > 0 && !slices.Contains(s.regions, region):
			return fmt.Errorf("%s is not among the deployed regions, %s", region, strings.Join(s.regions, ", "))
		}
	}
	return nil
}

// narrowedBy returns the settings for one request. It fails if the request asks for more than they allow.
func (s settings) narrowedBy(r request) (settings, error) {
	if r.Mode == deleteMode && s.mode != deleteMode {
		return s, fieldError("mode", errors.New("the stack is deployed in report mode, which an event cannot change"))
	}
	if err := s.checkRegions(r.Regions); err != nil {
		return s, fieldError("regions", err)
	}
	s.mode = cmp.Or(r.Mode, s.mode)
	if len(r.Regions) > 0 {
		s.regions = r.Regions
	}
	return s, nil
}
