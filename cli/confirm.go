package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/report"
)

// interactive reports whether a person is there to read a plan and answer.
func (s *session) interactive() bool {
	keyboard, ok := s.Stdin.(*os.File)
	return ok && term.IsTerminal(int(keyboard.Fd())) && terminalWidth(s.Stdout) > 0 && s.flags.String("output") == "text"
}

// confirmPlan shows the plan, and asks for the clusters' names, or for the account's ID if it names none.
func (s *session) confirmPlan(ctx context.Context, d *report.Document, p *plan.Plan) bool {
	if err := d.Text(s.Stdout, s.textOptions(s.Stdout)); err != nil {
		return false
	}
	for _, problem := range d.Errors {
		s.complain(problem.Message)
	}
	what, word := "the account's ID", p.Account
	if len(p.Policy.Clusters) > 0 {
		what, word = "the cluster's name", strings.Join(p.Policy.Clusters, " ")
	}
	return s.confirm(ctx, fmt.Sprintf("To go on in account %s, %s, type %s", p.Account, strings.Join(p.Regions, ", "), what), word)
}

// confirm reports whether the user types the word.
func (s *session) confirm(ctx context.Context, prompt, word string) bool {
	_, _ = fmt.Fprintf(s.Stdout, "\n%s (%s): ", report.Clean(prompt), report.Clean(word))
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(s.Stdin).ReadString('\n')
		typed <- line
	}()
	defer fmt.Fprintln(s.Stdout) //nolint:errcheck // Only a blank line.
	select {
	case line := <-typed:
		return strings.TrimSpace(line) == word
	case <-ctx.Done():
		return false
	}
}
