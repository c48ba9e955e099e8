package sim

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// ec2Query is what EC2's Describe operations have in common.
type ec2Query struct {
	ids     []string
	filters []types.Filter
	size    *int32
	token   *string
	managed *bool
}

func describe[T any](q request, kind Kind, query ec2Query, render func(*record) T) ([]T, *string, error) {
	if err := query.check(kind); err != nil {
		return nil, nil, err
	}
	l := listing{kind: kind, among: q.byKind[kind], size: query.size, token: query.token}
	l.unpaged = len(query.ids) > 0 || kind == Address || kind == KeyPair || kind == VPNGateway
	if kind == Volume && l.size != nil {
		l.size = new(min(*l.size, 500))
	}
	var tests []func(*record) bool
	for _, filter := range query.filters {
		values, index := filterOn(kind, aws.ToString(filter.Name))
		if values == nil {
			return nil, nil, refusal("InvalidParameterValue", "The filter '%s' is invalid", aws.ToString(filter.Name))
		}
		match, literal := matcher(filter.Values)
		tests = append(tests, func(r *record) bool { return slices.ContainsFunc(values(r), match) })
		if index != nil && literal {
			l.among = q.indexed(kind, filter.Values, index)
		}
	}
	if len(query.ids) > 0 {
		named, err := findAll(q.find, kind, query.ids, 1000)
		if err != nil {
			return nil, nil, err
		}
		l.among = oldestFirst(named)
	}
	hides := slices.Contains([]Kind{Instance, Volume, Interface, LaunchTemplate}, kind) && !aws.ToBool(query.managed) && len(query.ids) == 0
	l.matches = func(r *record) bool {
		return (!r.Managed || !hides) && !slices.ContainsFunc(tests, func(test func(*record) bool) bool { return !test(r) })
	}
	return page(q, l, render)
}

func (query ec2Query) check(kind Kind) error {
	values := 0
	for _, filter := range query.filters {
		values += len(filter.Values)
	}
	switch {
	case len(query.filters) > 50 || values > 200:
		return refusal("FilterLimitExceeded", "A call may have 50 filters and 200 values")
	case query.size != nil && len(query.ids) > 0:
		return refusal("InvalidParameterCombination", "IDs cannot be used with the parameter maxResults")
	case query.size != nil && *query.size < 5 && kind != LaunchTemplate:
		return refusal("InvalidParameterValue", "The parameter maxResults must be 5 or more")
	}
	return nil
}

// filterOn returns the values of a resource that a filter looks at, or nil if the kind has no such filter. For a filter
// whose values are IDs, index leads from the resource of that ID to those that may match.
func filterOn(kind Kind, name string) (values func(*record) []string, index func(*record) []*record) {
	users := func(r *record) []*record { return r.users }
	key, byValue := strings.CutPrefix(name, "tag:")
	switch {
	case name == cmp.Or(kinds[kind].idFilter, string(kind)+"-id"):
		return func(r *record) []string { return []string{r.ID} }, func(r *record) []*record { return []*record{r} }
	case kind == Rule && name == "group-id":
		return func(r *record) []string { return []string{r.Owner} }, users
	case kind == Snapshot && name == "volume-id":
		return func(r *record) []string { return []string{r.Source} }, users
	case kind == Instance && name == "instance-state-name":
		return func(r *record) []string { return []string{r.State} }, nil
	case name == "tag-key":
		return func(r *record) []string { return renderTags(r.Tags, func(key, _ *string) string { return *key }) }, nil
	case byValue:
		return func(r *record) []string {
			if value, ok := r.Tags[key]; ok {
				return []string{value}
			}
			return nil
		}, nil
	}
	return nil, nil
}

func (q request) indexed(kind Kind, ids []string, index func(*record) []*record) []*record {
	q.call.IDs = append(q.call.IDs, ids...)
	var found []*record
	for _, id := range ids {
		if r := q.account.byID[id]; r != nil && r.region == q.Region {
			found = append(found, index(r)...)
		}
	}
	return oldestFirst(slices.DeleteFunc(found, func(r *record) bool { return r.Kind != kind }))
}

var filterToken = regexp.MustCompile(`(?s)\\.|.`)

// matcher matches any of a filter's values, in which * is any run, ? is one character or none, and \ escapes.
func matcher(values []string) (match func(string) bool, literal bool) {
	if !strings.ContainsAny(strings.Join(values, ""), `*?\`) {
		return func(s string) bool { return slices.Contains(values, s) }, true
	}
	patterns := each(values, func(value string) string {
		return filterToken.ReplaceAllStringFunc(strings.ToValidUTF8(value, ""), func(token string) string {
			if token == "*" || token == "?" {
				return "." + token
			}
			return regexp.QuoteMeta(cmp.Or(strings.TrimPrefix(token, `\`), token))
		})
	})
	return regexp.MustCompile(`(?s)^(?:` + strings.Join(patterns, "|") + `)$`).MatchString, false
}
