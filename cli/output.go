package cli

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/report"
	"github.com/clustersweep/clustersweep/sweep/report/page"
)

// terminalWidth returns the width of the terminal behind a stream, or 0 if there is none.
func terminalWidth(stream io.Writer) int {
	file, ok := stream.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

func (s *session) textOptions(stream io.Writer) report.TextOptions {
	return report.TextOptions{Detail: s.flags.Bool("detail"), Width: terminalWidth(stream)}
}

// finish prints the result to stdout and its errors to stderr, and ends the command with its status.
func (s *session) finish(d *report.Document) error {
	var err error
	switch s.flags.String("output") {
	case "json":
		err = d.JSON(s.Stdout)
	case "markdown":
		err = d.Markdown(s.Stdout)
	case "html":
		err = page.Write(s.Stdout, d)
	case "dot":
		err = d.DOT(s.Stdout)
	case "mermaid":
		err = d.Mermaid(s.Stdout)
	default:
		err = d.Text(s.Stdout, s.textOptions(s.Stdout))
	}
	for _, problem := range d.Errors {
		s.complain(problem.Message)
	}
	if err != nil {
		return err
	}
	return &exit{status: sweep.Status(d.ExitCode)}
}
