package sim

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// find returns the resource that a call names by ID. What is deleted but still listed is found too.
func (q request) find(kind Kind, id *string) (*record, error) {
	return q.found(kind, q.account.byID[aws.ToString(id)], aws.ToString(id))
}

// findNamed returns the resource that a call names by name.
func (q request) findNamed(kind Kind, name *string) (*record, error) {
	return q.found(kind, q.byName[kindAndName{kind: kind, name: aws.ToString(name)}], aws.ToString(name))
}

func (q request) found(kind Kind, r *record, asked string) (*record, error) {
	if r == nil || r.Kind != kind || r.region != q.Region {
		q.call.IDs = append(q.call.IDs, asked)
	} else if q.call.IDs = append(q.call.IDs, r.ID); q.listed(r) {
		return r, nil
	}
	return nil, refusal(kinds[kind].notFound, "The %s '%s' was not found", kind, asked)
}

type finder func(Kind, *string) (*record, error)

// findAll fails as a whole, as AWS does, if there are too many IDs or one is missing.
func findAll(find finder, kind Kind, ids []string, limit int) ([]*record, error) {
	if len(ids) > limit {
		return nil, refusal("ValidationError", "A call may name %d resources, not %d", limit, len(ids))
	}
	var all []*record
	for _, id := range ids {
		r, err := find(kind, &id)
		if err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	return all, nil
}

// remove deletes the resource that a call names.
func remove(find finder, kind Kind, id *string) error {
	r, err := find(kind, id)
	if err != nil {
		return err
	}
	return r.delete()
}

// removeIfThere is remove for the operations that succeed on what is already gone.
func removeIfThere(find finder, kind Kind, id *string) error {
	if r, _ := find(kind, id); r != nil {
		return r.delete()
	}
	return nil
}

func (q request) listed(r *record) bool {
	a := q.account
	if !r.gone {
		return true
	}
	if kinds[r.Kind].ended != "" {
		return a.now.Sub(r.goneAt) < a.scaled(listedAfterDeletion)
	}
	return !q.call.Write && a.now.Sub(r.goneAt) < a.scaled(staleFor) && a.chance(a.faults.StaleRead)
}

// listing is a request for one page of a kind.
type listing struct {
	kind    Kind
	among   []*record // oldest first
	matches func(*record) bool
	size    *int32
	token   *string
	unpaged bool
}

// page answers a listing. A token is the serial number of the next record, so deletions between pages shift nothing.
func page[T any](q request, l listing, render func(*record) T) (items []T, next *string, err error) {
	limit := cmp.Or(kinds[l.kind].maxPage, 1000)
	size := len(l.among)
	if l.size != nil {
		if *l.size < 1 || *l.size > limit {
			return nil, nil, refusal("InvalidParameterValue", "The page size %d is not between 1 and %d", *l.size, limit)
		}
		size = int(*l.size)
	} else if kinds[l.kind].prefix == "" { // Only EC2 answers with everything at once.
		size = int(limit)
	}
	if !l.unpaged && q.account.chance(q.account.faults.ShortPage) {
		size = min(size, q.account.random.IntN(4))
	}
	from, err := strconv.Atoi(cmp.Or(aws.ToString(l.token), "0"))
	if err != nil {
		return nil, nil, refusal("InvalidNextToken", "The token is not valid")
	}
	for _, r := range l.among[sort.Search(len(l.among), func(i int) bool { return l.among[i].serial >= from }):] {
		if !q.listed(r) || l.matches != nil && !l.matches(r) {
			continue
		}
		// A paginator may stop at a token that it has just sent, so only a first page is ever empty.
		if len(items) >= size && (len(items) > 0 || l.token == nil) {
			return items, new(strconv.Itoa(r.serial)), nil
		}
		items = append(items, render(r))
	}
	return items, nil, nil
}

func oldestFirst(records []*record) []*record {
	slices.SortFunc(records, func(a, b *record) int { return a.serial - b.serial })
	return slices.Compact(records)
}

// renderTags puts tags, sorted by key, into one service's type for them.
func renderTags[T any](tags Tags, tag func(key, value *string) T) []T {
	return each(slices.Sorted(maps.Keys(tags)), func(key string) T { return tag(&key, new(tags[key])) })
}

// setTag and unsetTag change one tag by the rules that all the services share. A nil value matches any.
func (r *record) setTag(key, value *string) error {
	_, had := r.Tags[aws.ToString(key)]
	switch {
	case strings.HasPrefix(aws.ToString(key), "aws:"):
		return refusal("InvalidParameterValue", "Tag keys starting with 'aws:' are reserved for internal use")
	case len([]rune(aws.ToString(key))) > 128 || len([]rune(aws.ToString(value))) > 256:
		return refusal("InvalidParameterValue", "A tag's key may have 128 characters, and its value 256")
	case !had && len(r.Tags) >= 50:
		return refusal("TagLimitExceeded", "%s has 50 tags already", r.ID)
	}
	r.Tags[aws.ToString(key)] = aws.ToString(value)
	return nil
}

func (r *record) unsetTag(key, value *string) error {
	if strings.HasPrefix(aws.ToString(key), "aws:") {
		return refusal("InvalidParameterValue", "Tag keys starting with 'aws:' are reserved for internal use")
	}
	if value == nil || *value == r.Tags[aws.ToString(key)] {
		delete(r.Tags, aws.ToString(key))
	}
	return nil
}

// retag applies a change for each tag to each of the resources that a call names.
func retag[T any](find finder, kind Kind, ids []string, limit int, tags []T, change func(*record, T) error) error {
	records, err := findAll(find, kind, ids, limit)
	for _, r := range records {
		for _, tag := range tags {
			err = cmp.Or(err, change(r, tag))
		}
	}
	return err
}
