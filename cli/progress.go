package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/clustersweep/clustersweep/sweep/apply"
	"github.com/clustersweep/clustersweep/sweep/report"
)

const (
	redraw    = 200 * time.Millisecond
	heartbeat = 30 * time.Second
)

// ticker writes news to stderr, a line for each event. On a terminal it keeps a status under the news up
// to date; elsewhere it writes the status as a heartbeat, whenever there has been no news for a while.
type ticker struct {
	out    io.Writer
	screen io.Writer // nil unless the status can be redrawn
	status func() []string
	stop   func()

	mu       sync.Mutex
	drawn    int // lines of status on the screen
	lastNews time.Time
}

// startTicker calls status with the ticker locked.
func (e Env) startTicker(status func() []string) *ticker {
	t := &ticker{out: colorprofile.NewWriter(e.Stderr, os.Environ()), status: status, lastNews: time.Now()}
	if terminalWidth(e.Stderr) > 0 && os.Getenv("TERM") != "dumb" {
		t.screen = e.Stderr
	}
	quit, ended := make(chan struct{}), make(chan struct{})
	t.stop = func() { close(quit); <-ended }
	go func() {
		defer close(ended)
		for ticks := time.Tick(redraw); ; {
			select {
			case <-quit:
				t.update(t.erase)
				return
			case <-ticks:
				t.update(t.tick)
			}
		}
	}()
	return t
}

func (t *ticker) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
}

// say writes a line of news. The ticker must be locked.
func (t *ticker) say(style lipgloss.Style, line string) {
	t.erase()
	t.lastNews = time.Now()
	_, _ = fmt.Fprintln(t.out, style.Render(report.Clean(line)))
}

func (t *ticker) erase() {
	if t.drawn > 0 {
		_, _ = io.WriteString(t.screen, ansi.CursorUp(t.drawn)+"\r"+ansi.EraseScreenBelow)
		t.drawn = 0
	}
}

func (t *ticker) tick() {
	if t.screen == nil {
		if time.Since(t.lastNews) >= heartbeat {
			t.say(report.Faint, strings.ReplaceAll(strings.Join(t.status(), "; "), report.StatusIndent, ""))
		}
		return
	}
	lines := t.status()
	for i, line := range lines {
		lines[i] = report.Faint.Render(ansi.Truncate(report.Clean(line), terminalWidth(t.screen)-1, "…"))
	}
	t.erase()
	_, _ = fmt.Fprintln(t.out, strings.Join(lines, "\n"))
	t.drawn = len(lines)
}

// showReading shows that AWS is being read, until the function returned is called.
func (s *session) showReading() (done func()) {
	began := time.Now()
	return s.startTicker(func() []string {
		return []string{fmt.Sprintf("reading %s, %s so far", strings.Join(s.regions, ", "), time.Since(began).Round(time.Second))}
	}).stop
}

// progress shows a sweep as it runs.
type progress struct {
	*ticker
	tracker *report.Progress
}

func (e Env) showProgress() progress {
	tracker := report.NewProgress()
	return progress{e.startTicker(tracker.Status), tracker}
}

func (p progress) observe(event apply.Event) {
	p.update(func() {
		// A wait shows in the status, where there is one.
		if line, style := p.tracker.Observe(event); line != "" && (p.screen == nil || event.Phase != apply.Started) {
			p.say(style, line)
		}
	})
}
