//go:build e2e

// Package page_test opens the HTML report in headless Chromium. To look at the pages:
//
//	go test -tags e2e ./e2e/page -screenshots DIR
package page_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep/report"
)

const rows = "#resources tbody tr"

func equal(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func TestScan(t *testing.T) {
	d := read(t, mixed, scan)
	b := open(t, d)
	b.photograph("light")
	equal(t, "verdicts", b.texts("#clusters .badge"), "dead", "dead", "dead", "parked", "live")
	equal(t, "dead clusters by cost", b.texts("#clusters a"), "staging", sim.DemoCluster, "ci-4711")
	if evidence := b.texts("#clusters .prose"); !strings.Contains(evidence[4], "EKS has the cluster prod") {
		t.Errorf("evidence: %q", evidence)
	}

	equal(t, "kinds by cost", b.texts("#spending a"), "NAT gateway", "volume", "classic load balancer", "load balancer", "Elastic IP")
	b.click(`#spending a[data-kind="volume"]`)
	equal(t, "volumes", b.texts(rows+" .figure"), "$40.00", "$8.00", "$4.00")

	b.click(`#clusters a[data-cluster="staging"]`)
	equal(t, "clusters listed", slices.Compact(b.texts(rows+" td div")), "staging")
	if count := b.texts("#count")[0]; !strings.Contains(count, d.Clusters[0].Cost.Figure()) {
		t.Errorf("the rows sum to %q, the cluster to %s", count, d.Clusters[0].Cost.Figure())
	}
	equal(t, "dearest", b.texts(rows + " .figure")[:2], "$40.00", "$32.85")
	b.click(`[name=dearest]`)
	equal(t, "in the report's order", b.texts(rows + " .kind")[:1], d.Clusters[0].Leftovers[0].Label)
	b.do(chromedp.SendKeys(chromedp.CSS("[name=words]"), "GATEWAY nat-"))
	equal(t, "found by words", b.texts(rows+" .kind"), "NAT gateway")
	b.click("[type=reset]")
	if got, want := len(b.texts(rows)), resources(d); got != want {
		t.Errorf("%d rows after Clear, want %d", got, want)
	}
}

func resources(d *report.Document) (n int) {
	for _, s := range d.Sections() {
		n += len(s.Items)
	}
	return n
}

// overlaps counts the boxes that cover another, and the labels that leave their box.
const overlaps = `(() => {
	const boxes = Array.from(document.querySelectorAll("details[open] .box rect"), (e) => e.getBoundingClientRect());
	return boxes.filter((a) => boxes.some((b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length +
		Array.from(document.querySelectorAll("details[open] .box text")).filter((e) =>
			e.getBoundingClientRect().right > e.parentNode.querySelector("rect").getBoundingClientRect().right).length;
})()`

func TestSweep(t *testing.T) {
	b := open(t, read(t, mixed, dryRun(sim.DemoCluster, "staging")))
	equal(t, "graphs, the blocked one first", b.texts("#graph summary b"), "staging", sim.DemoCluster)
	equal(t, "blockers in the graph", b.texts(".box.blocker .id"), blockerName)
	b.click("#graph details:not([open]) summary")
	if n := run(b, chromedp.Evaluate[int](overlaps)); n > 0 {
		t.Errorf("%d boxes or labels overlap", n)
	}
	var backgrounds []string
	for _, scheme := range []string{"dark", "light"} {
		b.prefer(scheme)
		b.photograph(scheme)
		backgrounds = append(backgrounds, run(b, chromedp.Evaluate[string]("getComputedStyle(document.body).backgroundColor")))
	}
	equal(t, "backgrounds", backgrounds, "rgb(15, 19, 25)", "rgb(246, 247, 249)")

	b.click(".box.blocker rect")
	equal(t, "the chosen box's rows", b.texts(rows+" small"), blockerName)

	b.do(chromedp.EmulateViewport(390, 800))
	b.photograph("narrow")
	if width := run(b, chromedp.Evaluate[int]("document.documentElement.scrollWidth")); width > 390 {
		t.Errorf("the page is %d pixels wide on a phone", width)
	}
}

func TestMarkupStaysText(t *testing.T) {
	for name, d := range map[string]*report.Document{"marked-scan": read(t, marked, scan), "marked-sweep": read(t, marked, dryRun(markupName))} {
		t.Run(name, func(t *testing.T) {
			b := open(t, d)
			b.photograph("light")
			// The policy would stop them from running, so count the elements too.
			if n := len(b.texts("img, script, style")); n != 2 || run(b, chromedp.Evaluate[bool]("'ran' in window")) {
				t.Errorf("a tag became markup: %d images, scripts and styles", n)
			}
			equal(t, "the cluster", b.texts("#clusters a"), markupName)
			b.click("#clusters a")
			if names := b.texts(rows + " small"); !slices.Contains(names, markup) {
				t.Errorf("no row has the name as it was written: %q", names)
			}
		})
	}
}

func TestLarge(t *testing.T) {
	var names []string
	for i := range 41 {
		names = append(names, fmt.Sprint("ci-", i))
	}
	d := read(t, large, dryRun(names...))
	if resources(d) < 5000 {
		t.Fatalf("only %d resources", resources(d))
	}
	b := open(t, d)
	b.photograph("light")
	if n := len(b.texts("details[open] .box")); n == 0 || n > 40 || run(b, chromedp.Evaluate[int](overlaps)) > 0 {
		t.Errorf("the largest cluster has %d boxes, or they overlap", n)
	}
	first := len(b.texts(rows))
	b.click("#more")
	if second := len(b.texts(rows)); first != 200 || second != 600 {
		t.Errorf("%d rows, and then %d", first, second)
	}
	explicit := report.Explicit(d.Deleted)
	last := explicit[len(explicit)-1]
	b.do(chromedp.SendKeys(chromedp.CSS("[name=words]"), string(last.ID)))
	if found := b.texts(rows + " code"); !slices.Contains(found, last.Short) {
		t.Errorf("looking for %s found %q", last.ID, found)
	}
}
