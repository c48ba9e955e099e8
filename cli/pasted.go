package cli

import (
	"context"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/clustersweep/clustersweep/sweep/textfile"
)

const maxPasted = 64 << 20

var (
	resourceID = regexp.MustCompile(`\b(?:vpc|subnet|sg|eni|i|vol|igw|eigw|nat|rtb|acl|dopt|eipalloc|vpce-svc|vpce|pcx|vgw|vpn|tgw-attach|lt|snap|fs|fsmt)-[0-9a-f]{8,17}\b` +
		`|\barn:aws[\w-]*:(?:elasticloadbalancing|iam|eks|cloudformation):[\w-]*:\d{12}:[\w+=@./-]*\w`)
	// trouble marks the lines in which the tools name what they could not delete. kops lists those as "type:id".
	trouble = regexp.MustCompile(`(?i)error|depende|in ?use|_FAILED|still destroying|^\W*│|^\s+[\w-]+:\S+\s*$`)
)

// pastedIDs finds the resources that another tool's output complains of, or, if it complains of none, all that it names.
func pastedIDs(ctx context.Context, from io.Reader) ([]string, error) {
	var text []byte
	read := make(chan error, 1)
	go func() {
		var err error
		text, err = textfile.Read(from, maxPasted)
		read <- err
	}()
	select {
	case err := <-read:
		if err != nil {
			return nil, err
		}
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	for _, troubleOnly := range []bool{true, false} {
		var ids []string
		seen := map[string]bool{}
		for line := range strings.Lines(ansi.Strip(string(text))) {
			for _, id := range resourceID.FindAllString(line, -1) {
				if !seen[id] && (!troubleOnly || trouble.MatchString(line)) {
					seen[id], ids = true, append(ids, id)
				}
			}
		}
		if len(ids) > 0 {
			return ids, nil
		}
	}
	return nil, errors.New("it names no resource of AWS's; errors are on stderr, so pipe with 2>&1")
}
