package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// ValueError is a wrong value under a key of the rules.
type ValueError struct{ Key, Value, Want string }

func (e *ValueError) Error() string {
	return fmt.Sprintf("%s: %q is not %s", e.Key, e.Value, e.Want)
}

var (
	accountID  = regexp.MustCompile(`^\d{12}$`)
	regionName = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)+-\d+$`)
	// A comma or a space in a name means that a list was written as one item, which would match nothing.
	namePattern = regexp.MustCompile(`^[^\s,]+$`)
	tagRule     = regexp.MustCompile(`^[^\s=]([^=]*[^\s=])?(=(\S(.*\S)?)?)?$`)
)

// IsAccount reports whether the text has the form of an account's ID.
func IsAccount(text string) bool { return accountID.MatchString(text) }

// IsRegion reports whether the text has the form of a region's name.
func IsRegion(text string) bool { return regionName.MatchString(text) }

// Check returns a *ValueError for the first wrong value, given the kinds that there are.
func (r Rules) Check(kinds []*resource.Kind) error {
	var kindNames, dataNames []string
	for _, k := range kinds {
		kindNames = append(kindNames, k.Name)
		if k.OptIn != "" && !slices.Contains(dataNames, k.OptIn) {
			dataNames = append(dataNames, k.OptIn)
		}
	}
	type check struct {
		key    string
		values []string
		valid  func(string) bool
		want   string
	}
	oneOf := func(key string, values []string, choices ...string) check {
		return check{key, values, func(v string) bool { return slices.Contains(choices, v) }, "one of " + strings.Join(choices, ", ")}
	}
	positive := func(key string, n int) check {
		return check{key, []string{fmt.Sprint(n)}, func(string) bool { return n > 0 }, "a number above zero"}
	}
	for _, c := range []check{
		{"accounts", r.Accounts, IsAccount, "an account ID of 12 digits"},
		{"ignoreRegions", r.IgnoreRegions, IsRegion, "a region such as eu-west-1"},
		{"include", r.Include, namePattern.MatchString, "one cluster name or pattern"},
		{"protect", r.Protect, namePattern.MatchString, "one cluster name or pattern"},
		{"protectTags", r.ProtectTags, tagRule.MatchString, "KEY or KEY=VALUE, with no space around ="},
		oneOf("skipKinds", r.SkipKinds, kindNames...),
		oneOf("deleteData", r.DeleteData, dataNames...),
		oneOf("volumes", []string{string(r.Volumes)}, string(SnapshotVolumes), string(KeepVolumes), string(DeleteVolumes)),
		positive("maxClusters", r.MaxClusters),
		positive("maxResources", r.MaxResources),
	} {
		for _, value := range c.values {
			if !c.valid(value) {
				return &ValueError{c.key, value, c.want}
			}
		}
	}
	return nil
}
