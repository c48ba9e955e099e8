package report

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	rawhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// markdownSample has the text in every place where other people's text can stand.
func markdownSample(text string, items int) *Document {
	d := &Document{
		Command: "sweep", Status: "done", Account: "111122223333", Regions: []string{"us-east-1", "eu-west-1"}, Summary: text,
		Clusters:     []Cluster{{Name: text, Verdict: "dead", Evidence: text}, {Name: "other", Verdict: "live"}},
		Blockers:     []Blocker{{Chain: text, Next: "Run " + sweepCommand("us-east-1", []string{text}) + "."}},
		Explanations: []Explanation{{Asked: text, Verdict: text, Chains: []Path{{Text: text}}}},
		Notes:        []string{text}, Errors: []Problem{{Message: text}},
	}
	for i := range items {
		id := fmt.Sprintf("vol-%017d", i)
		d.Deleted = append(d.Deleted, Item{Ref: Ref{ID: resource.ID(id), Short: id, Label: "volume", Name: text}, Clusters: []string{text}, Why: "tagged " + text})
	}
	return d
}

func markdownOf(t *testing.T, d *Document) (source, rendered string) {
	t.Helper()
	var in, out bytes.Buffer
	if err := d.Markdown(&in); err != nil {
		t.Fatal(err)
	}
	github := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(rawhtml.WithUnsafe()))
	if err := github.Convert(in.Bytes(), &out); err != nil {
		t.Fatal(err)
	}
	return in.String(), out.String()
}

func TestMarkdownKeepsOtherPeoplesTextAsText(t *testing.T) {
	spans, elements := regexp.MustCompile(`<code>[^<]*</code>`), regexp.MustCompile(`</?\w+`)
	_, plain := markdownOf(t, markdownSample("plain", 1))
	want := elements.FindAllString(spans.ReplaceAllString(plain, ""), -1)
	for _, text := range []string{
		"<img src=x onerror=alert(1)>", "</details><h1>", "<!-- hidden", "[a](https://example.com)", "![a](b)", "**bold** _it_ ~~no~~",
		"a | b", `a \| b`, "|", "`", "a `b` ``c``", "```", "it's `x`", "# heading", "1. item", "2) item", "- item", "> quote", "---", "[ ] task",
		"a\n\n# b", "a\r| b |", "    code", `tail\`, "&lt;b&gt;", "www.example.com", "me@example.com", "@team", "#12", "GH-12", ":smile:", "$x$",
	} {
		source, rendered := markdownOf(t, markdownSample(text, 1))
		bare := spans.ReplaceAllString(rendered, "")
		if got := elements.FindAllString(bare, -1); !slices.Equal(got, want) {
			t.Errorf("%q changed the structure:\n%s", text, source)
		}
		// What GitHub acts on after rendering, outside code.
		if found := regexp.MustCompile(`[@#]\w|GH-\d|:\w+:|\$x`).FindString(bare); found != "" {
			t.Errorf("%q left %q outside a code span", text, found)
		}
		for _, whole := range []string{"<code>" + Clean(text) + "</code>", "<code>" + Clean(Command("sweep", "--cluster", text, "--region", "us-east-1")) + "</code>"} {
			if !strings.Contains(html.UnescapeString(rendered), whole) {
				t.Errorf("%q: no %s in\n%s", text, whole, rendered)
			}
		}
	}
}

func TestMarkdownProse(t *testing.T) {
	for sentence, want := range map[string]string{
		"In 7.2s: 3 deleted. That saves about $1,200.50 a month.":     `In 7.2s: 3 deleted. That saves about \$1,200.50 a month.`,
		"vpc-1 ← the instance i-2 (bastion), not this cluster's":      "`vpc-1` ← the instance `i-2` (bastion), not this cluster's",
		"Run `clustersweep keep ID`, or `clustersweep why ID` first.": "Run `clustersweep keep ID`, or `clustersweep why ID` first.",
	} {
		if got := markdownProse(sentence); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	for _, text := range []string{"dev", strings.Repeat("長", 255)} {
		source, rendered := markdownOf(t, markdownSample(text, 5000))
		shown := strings.Count(source, "`vol-")
		if len(source) > MaxMarkdown || shown == 0 {
			t.Errorf("%d bytes, with %d resources", len(source), shown)
		}
		for _, want := range []string{"5,000 volumes", fmt.Sprint(5000-shown, " more did not fit"), "</details>", "What next"} {
			if !strings.Contains(rendered, want) {
				t.Errorf("no %q", want)
			}
		}
	}
}
