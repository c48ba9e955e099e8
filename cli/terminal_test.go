//go:build unix

package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
)

// atTerminal runs a command on a terminal 60 columns wide at which the user types a line.
func atTerminal(t *testing.T, typed string, args ...string) (screen string, swept bool) {
	keyboard, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer keyboard.Close() //nolint:errcheck // The test is over.
	if err := pty.Setsize(terminal, &pty.Winsize{Rows: 40, Cols: 60}); err != nil {
		t.Fatal(err)
	}
	shown := make(chan string)
	go func() {
		text, _ := io.ReadAll(keyboard) // It ends with an error once the terminal is closed.
		shown <- string(text)
	}()
	if _, err := keyboard.WriteString(typed + "\n"); err != nil {
		t.Fatal(err)
	}
	account, dev := newAccount(func(string, string) {})
	status := Env{terminal, terminal, terminal, connectTo(account)}.Run(t.Context(), args)
	_ = terminal.Close()
	if screen = <-shown; status != 0 || account.Exists(dev.Network.VPC) == (len(account.Writes()) > 0) {
		t.Fatalf("exit %d, %d writes\n%s", status, len(account.Writes()), screen)
	}
	return screen, !account.Exists(dev.Network.VPC)
}

func TestAtATerminalOnlyTheClustersNameIsConsent(t *testing.T) {
	t.Setenv("TERM", "xterm")
	for typed, want := range map[string]bool{dead: true, "yes": false, "": false, "dev": false} {
		screen, swept := atTerminal(t, typed, "sweep", "--cluster", dead)
		if swept != want || !strings.Contains(screen, "To go on in account 123456789012, us-east-1") || !strings.Contains(screen, "To delete (") {
			t.Errorf("typed %q: swept is %v\n%s", typed, swept, screen)
		}
	}
}

func TestANarrowTerminalAndNoColor(t *testing.T) {
	t.Setenv("TERM", "xterm")
	const red = "\x1b[31m"
	for noColor, want := range map[string]bool{"": true, "1": false} {
		t.Setenv("NO_COLOR", noColor)
		screen, _ := atTerminal(t, "", "sweep", "--cluster", dead)
		if strings.Contains(screen, red) != want {
			t.Errorf("NO_COLOR=%q: colour is %v", noColor, !want)
		}
		for line := range strings.Lines(ansi.Strip(screen)) {
			if strings.Contains(line, "tagged") && ansi.StringWidth(strings.TrimSpace(line)) > 60 {
				t.Errorf("too wide: %q", line)
			}
		}
	}
}
