//go:build e2e

package page_test

import (
	"bytes"
	"context"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/clustersweep/clustersweep/sweep/report"
	"github.com/clustersweep/clustersweep/sweep/report/page"
)

var screenshots = flag.String("screenshots", "", "a directory to save each page in, with pictures of it")

// tab is a page that is open in a Chromium of its own.
type tab struct {
	t   *testing.T
	ctx context.Context // It is how chromedp names a tab.
}

// open shows the document. The test fails if the page asks for anything else, breaks its own policy or throws.
func open(t *testing.T, d *report.Document) tab {
	t.Helper()
	var html bytes.Buffer
	if err := page.Write(&html, d); err != nil {
		t.Fatal(err)
	}
	save(t, ".html", html.Bytes())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			t.Errorf("the page asked for %s", r.URL)
		}
		_, _ = w.Write(html.Bytes())
	}))
	t.Cleanup(server.Close)

	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("%v; `make e2e` installs it", err)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)

	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(1360, 900))
	console := chromedp.Console(ctx)
	b.do(chromedp.Navigate(server.URL))
	t.Cleanup(func() {
		const last = "the test is over"
		b.do(chromedp.Evaluate[chromedp.Void](`console.log("` + last + `")`))
		for message, err := range console {
			if err == nil && message.Text == last {
				return
			}
			t.Errorf("in the console: %+v %v", message, err)
		}
	})
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func run[T any](b tab, action chromedp.Action[T]) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// texts returns the text of each element that matches.
func (b tab) texts(selector string) []string {
	b.t.Helper()
	return run(b, chromedp.Evaluate[[]string]("Array.from(document.querySelectorAll(`"+selector+"`), (e) => e.textContent.trim())"))
}

func (b tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// prefer sets the reader's colour scheme.
func (b tab) prefer(scheme string) {
	b.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		b.t.Fatal(err)
	}
}

func (b tab) photograph(name string) {
	b.t.Helper()
	if *screenshots != "" {
		save(b.t, "-"+name+".png", run(b, chromedp.FullScreenshot(100)))
	}
}

func save(t *testing.T, suffix string, data []byte) {
	t.Helper()
	if *screenshots == "" {
		return
	}
	if err := os.WriteFile(filepath.Join(*screenshots, filepath.Base(t.Name())+suffix), data, 0o600); err != nil {
		t.Fatal(err)
	}
}
