package report

import (
	"regexp"
	"strings"
)

// Backslashes do not stop GitHub from turning text into a mention, a link to an issue or an emoji. A code span does.
// So a word is written bare only if it is known to be harmless, and any other goes in a span.
var (
	harmlessWord = regexp.MustCompile(`^(\pL+(['-]\pL+)*'?|\d[\d,.]*[a-z]{0,2}|\$\d[\d,.]*|←|)$`)
	punctuated   = regexp.MustCompile(`^(\(*)(.*?)([.,;:)]*)$`)
	listMarker   = regexp.MustCompile(`^(\d+)([.)]( |$))`)
)

// markdownProse writes a sentence that may hold other people's text.
func markdownProse(sentence string) string {
	var text strings.Builder
	for _, phrase := range Phrases(sentence) {
		if phrase.IsCommand {
			text.WriteString(" " + markdownCode(phrase.Text))
			continue
		}
		for i, word := range strings.Fields(phrase.Text) {
			parts := punctuated.FindStringSubmatch(word)
			before, core, after := parts[1], parts[2], parts[3]
			if i > 0 || before+core != "" { // Else it is the punctuation after a command.
				text.WriteString(" ")
			}
			if harmlessWord.MatchString(core) {
				core = strings.ReplaceAll(core, "$", `\$`)
			} else {
				core = markdownCode(core)
			}
			text.WriteString(before + core + after)
		}
	}
	return listMarker.ReplaceAllString(strings.TrimSpace(text.String()), `$1\$2`)
}

// markdownCode writes text as a code span that nothing in the text can end.
func markdownCode(text string) string {
	text = Clean(text)
	if text == "" {
		return ""
	}
	fence := fenceFor(text, "`")
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// fenceFor lengthens a run of backticks until the text does not hold it.
func fenceFor(text, fence string) string {
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}

// markdownRow writes a row of a table, where a pipe ends a cell even within a code span.
func markdownRow(cells ...string) string {
	var row strings.Builder
	for _, cell := range cells {
		row.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	return row.String() + "|"
}
