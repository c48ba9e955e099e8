package plan

import (
	"errors"
	"slices"
	"strings"
)

// Check refuses a policy whose parts contradict each other or the safety rules, given the regions to sweep.
func (p Policy) Check(regions []string) error {
	switch {
	case !p.Orphans && len(p.Clusters) == 0:
		return errors.New("name a cluster with --cluster NAME, or sweep every dead one with --orphans")
	case slices.ContainsFunc(p.Clusters, func(name string) bool { return strings.TrimSpace(name) == "" }):
		return errors.New("a cluster's name cannot be empty")
	case p.Orphans && p.AllowLive:
		return errors.New("--allow-live cannot be combined with --orphans")
	case p.Orphans && (p.Network || len(p.Adopt) > 0):
		return errors.New("--network and --include need a sweep by name, not --orphans")
	case p.AllowLive && len(regions) > 1:
		return errors.New("--allow-live works in one region, since a name may mean another cluster elsewhere")
	}
	return nil
}
