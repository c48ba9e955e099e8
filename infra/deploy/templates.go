package deploy

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// RegionsAtOnce is how many of an account's regions the state machine sweeps side by side.
const RegionsAtOnce = 4

var generatedBlock = regexp.MustCompile(`(?ms)^( *)# begin generated ([a-z-]+)\n.*?^ *# end generated\n`)

// Refresh writes a template's generated blocks afresh. memberRole is the text of member-role.yaml, which the
// StackSet carries.
func Refresh(template, memberRole string) (string, error) {
	blocks := map[string]string{
		"regions-at-once": fmt.Sprintf("MaxConcurrency: %d\n", RegionsAtOnce),
		"member-role":     "TemplateBody: |\n" + indent(generatedMarker.ReplaceAllString(memberRole, ""), "  "),
	}
	for name, policy := range map[string]Policy{"read": reading(), "sweep": sweeping(), "delete-data": deletingData()} {
		text, err := policy.yaml()
		if err != nil {
			return "", err
		}
		blocks[name] = "PolicyDocument:\n" + indent(text, "  ")
	}
	var err error
	fresh := generatedBlock.ReplaceAllStringFunc(template, func(old string) string {
		found := generatedBlock.FindStringSubmatch(old)
		margin, name := found[1], found[2]
		if blocks[name] == "" {
			err = fmt.Errorf("nothing generates the block %q", name)
		}
		return indent("# begin generated "+name+"\n"+blocks[name]+"# end generated\n", margin)
	})
	return fresh, err
}

var (
	generatedMarker = regexp.MustCompile(`(?m)^ *# (begin|end) generated.*\n`)
	lineStart       = regexp.MustCompile(`(?m)^.`)
	// actionLine matches as many of a list's actions as fit a line.
	actionLine = regexp.MustCompile(`(.{1,100}(,|$)) ?`)
)

func indent(text, margin string) string { return lineStart.ReplaceAllString(text, margin+"$0") }

// yaml fills lines with actions, since an encoder's line for each would treble the templates' length.
func (p Policy) yaml() (string, error) {
	text := fmt.Sprintf("Version: %q\nStatement:\n", p.Version)
	for _, s := range p.Statement {
		actions := actionLine.ReplaceAllString(`"`+strings.Join(s.Action, `", "`)+`"`, "      $1\n")
		text += fmt.Sprintf("  - Sid: %s\n    Effect: %s\n    Resource: %q\n    Action: [\n%s      ]\n", s.Sid, s.Effect, s.Resource, actions)
		if s.Condition != nil {
			condition, err := json.Marshal(s.Condition)
			if err != nil {
				return "", err
			}
			text += fmt.Sprintf("    Condition: %s\n", condition)
		}
	}
	return text, nil
}
