package report

import (
	"strconv"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"
)

// Clean writes out as escapes whatever in other people's text a terminal would act on: control codes,
// line ends and changes of direction.
func Clean(text string) string {
	var clean strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			clean.WriteRune(r)
		} else {
			clean.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return clean.String()
}

// Command returns a command line in which each argument stays one word, whatever it holds.
func Command(args ...string) string {
	return shellescape.QuoteCommand(append([]string{"clustersweep"}, args...))
}
