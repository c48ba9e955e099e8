//go:build e2e

package teardown

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/clustersweep/clustersweep/infra/sim"
)

// journal is the order in which things happened, as seen from outside the product. Its lines are:
//
//	VERB resource namespace/name   a write of the product's that the API server accepted
//	aws Operation                  a write that the product sent to AWS
//	stopped namespace/name         a kubelet saw a pod's containers exit
//	detached|going|gone NAME       AWS's state, for the resources that a test has named
type journal struct {
	account *sim.Account

	mu      sync.Mutex
	lines   []string
	watched map[string]string // names by ID
	states  map[string]string
}

// watch gives an AWS resource a name in the journal.
func (j *journal) watch(name, id string) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.watched[id], j.states[id] = name, j.stateOf(id)
	return id
}

func (j *journal) stateOf(id string) string {
	switch r, exists := j.account.Get(id); {
	case !exists:
		return "gone"
	case j.account.Deleting(id):
		return "going"
	case r.AttachedTo != "":
		return "attached"
	}
	return "detached"
}

// note first catches up with AWS, so that what had happened there by now comes before the line.
func (j *journal) note(format string, args ...any) (place int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(j.watched)) {
		if state := j.stateOf(id); state != j.states[id] {
			if state == "gone" && j.states[id] != "going" {
				j.lines = append(j.lines, "going "+j.watched[id])
			}
			j.lines, j.states[id] = append(j.lines, state+" "+j.watched[id]), state
		}
	}
	j.lines = append(j.lines, fmt.Sprintf(format, args...))
	return len(j.lines) - 1
}

// attempt notes a write, and gives the function that says whether it was accepted.
func (j *journal) attempt(line string) func(accepted bool) {
	place := j.note("%s", line)
	return func(accepted bool) {
		j.mu.Lock()
		defer j.mu.Unlock()
		if !accepted && place < len(j.lines) {
			j.lines[place] = "refused " + line
		}
	}
}

func (j *journal) restart() {
	j.note("")
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = nil
}

func (j *journal) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return strings.Join(j.lines[:min(len(j.lines), 400)], "\n")
}

// find gives the places of the lines that begin with a pattern.
func (j *journal) find(pattern string) []int {
	j.mu.Lock()
	defer j.mu.Unlock()
	var found []int
	match := regexp.MustCompile("^(?:" + pattern + ")")
	for i, line := range j.lines {
		if match.MatchString(line) {
			found = append(found, i)
		}
	}
	return found
}

// inOrder checks that each pattern happened, and that all of one came before any of the next.
func (j *journal) inOrder(tb testing.TB, patterns ...string) {
	tb.Helper()
	last := -1
	for i, pattern := range patterns {
		found := j.find(pattern)
		if len(found) == 0 {
			tb.Errorf("%q never happened", pattern)
			return
		}
		if found[0] < last {
			tb.Errorf("%q began before %q had ended", pattern, patterns[i-1])
		}
		last = found[len(found)-1]
	}
}

func (j *journal) never(tb testing.TB, patterns ...string) {
	tb.Helper()
	for _, pattern := range patterns {
		if len(j.find(pattern)) > 0 {
			tb.Errorf("%q happened", pattern)
		}
	}
}

// anyWrite matches every write of the product's.
const anyWrite = "aws |DELETE |FORCE |EVICT |PATCH |PUT |POST |refused "
