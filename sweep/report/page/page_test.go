package page

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/clustersweep/clustersweep/sweep/report"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// planOf makes a plan from edges such as "volume/1 instance/1". What comes before an ID's slash is its kind.
func planOf(edges ...string) *report.Document {
	d, seen := &report.Document{Command: "sweep", DryRun: true}, map[string]bool{}
	for _, edge := range edges {
		ends := strings.Fields(edge)
		d.Edges = append(d.Edges, report.Edge{From: resource.ID(ends[0]), To: resource.ID(ends[1])})
		for _, id := range ends {
			if kind, _, _ := strings.Cut(id, "/"); !seen[id] {
				seen[id] = true
				d.Deleted = append(d.Deleted, report.Item{Ref: report.Ref{ID: resource.ID(id), Short: id, Label: kind}, Clusters: []string{"dev"}})
			}
		}
	}
	return d
}

func drawn(t *testing.T, d *report.Document) (p picture, arrows []string) {
	t.Helper()
	all, err := pictures(d, tableOf(d))
	if err != nil || len(all) != 1 {
		t.Fatalf("%d pictures: %v", len(all), err)
	}
	for _, l := range all[0].Lines {
		arrows = append(arrows, all[0].Boxes[l.From].Heading+" > "+all[0].Boxes[l.To].Heading)
	}
	slices.Sort(arrows)
	return all[0], arrows
}

func TestWhatIsDrawn(t *testing.T) {
	for name, tc := range map[string]struct{ edges, want []string }{
		"the like are folded":    {[]string{"nic/1 subnet/1", "nic/2 subnet/2"}, []string{"2 nics > 2 subnets"}},
		"the unlike stay apart":  {[]string{"nic/1 subnet", "nic/2 subnet", "nic/3 group"}, []string{"2 nics > subnet", "nic > group"}},
		"a shortcut is left out": {[]string{"nic subnet", "subnet vpc", "nic vpc"}, []string{"nic > subnet", "subnet > vpc"}},
		"a cycle cuts none off":  {[]string{"a b", "b a", "c a", "c b"}, []string{"a > b", "b > a", "c > a"}},
	} {
		if _, got := drawn(t, planOf(tc.edges...)); !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

// tangle is a plan in which few resources are alike.
func tangle(size int) *report.Document {
	var edges []string
	for i := range size {
		edges = append(edges, fmt.Sprintf("nic/%d group/%d", i, i%60), fmt.Sprintf("group/%d group/%d", i%60, i%60+1))
	}
	return planOf(edges...)
}

func TestATangleIsDrawnByKindWithItsBlocker(t *testing.T) {
	d := tangle(500)
	d.Blockers = []report.Blocker{{Ref: report.Ref{ID: "theirs", Label: "nic"}}}
	d.Edges = append(d.Edges, report.Edge{From: "theirs", To: "group/7", Keeps: true})
	p, got := drawn(t, d)
	if want := []string{"500 nics > 61 groups", "✕ nic > 61 groups"}; !p.ByKind || p.Blockers != 1 || !slices.Equal(got, want) {
		t.Errorf("by kind %v, %d blockers, arrows %q", p.ByKind, p.Blockers, got)
	}
}

func TestEveryPartOfADocumentIsShown(t *testing.T) {
	d := &report.Document{
		Command: "teardown", Notes: []string{"a-note"}, Errors: []report.Problem{{Message: "an-error"}},
		Phases:       []report.Phase{{Name: "nodes", Steps: []report.Item{{Reason: "an-action"}}}},
		Explanations: []report.Explanation{{Chains: []report.Path{{Text: "a-chain"}}, Dependents: []report.Ref{{Short: "a-dependent"}}}},
		Kept:         []report.Item{{Next: "a-remedy"}}, Deleted: []report.Item{{Snapshot: "a-snapshot"}},
		Restored: &report.Restored{PersistentVolume: "a-manifest\n"},
	}
	var page, markdown strings.Builder
	if err := errors.Join(Write(&page, d), d.Markdown(&markdown)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"a-note", "an-error", "an-action", "a-chain", "a-dependent", "a-remedy", "a-snapshot", "a-manifest"} {
		if !strings.Contains(page.String(), want) || !strings.Contains(markdown.String(), want) {
			t.Errorf("the page or the Markdown lacks %s", want)
		}
	}
}

func BenchmarkWrite5000(b *testing.B) {
	d := tangle(5000)
	for b.Loop() {
		if err := Write(io.Discard, d); err != nil {
			b.Fatal(err)
		}
	}
}
