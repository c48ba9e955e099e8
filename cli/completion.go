package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// bashCompletion has the words written into it, so that pressing Tab never runs the program.
const bashCompletion = `_clustersweep() {
  local word=${COMP_WORDS[COMP_CWORD]} words=
  case $COMP_CWORD:${COMP_WORDS[1]}:$word in
    1:*) words='%s' ;;
%s  esac
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _clustersweep clustersweep
`

func bashScript(app *cli.App) string {
	var names []string
	var cases strings.Builder
	for _, command := range app.Commands {
		var flags []string
		for _, flag := range command.Flags {
			flags = append(flags, "--"+flag.Names()[0])
		}
		names = append(names, command.Name)
		fmt.Fprintf(&cases, "    *:%s:-*) words='%s' ;;\n", command.Name, strings.Join(flags, " "))
	}
	return fmt.Sprintf(bashCompletion, strings.Join(names, " "), &cases)
}

func (e Env) completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "print the completion script for a shell", ArgsUsage: "bash | zsh | fish",
		Description: "Examples:\n   source <(clustersweep completion bash)\n   clustersweep completion fish | source",
		Action: func(c *cli.Context) error {
			args, err := arguments(c, 1, 1)
			if err != nil {
				return err
			}
			script := bashScript(c.App)
			switch args[0] {
			case "bash":
			case "zsh":
				script = "autoload -U +X compinit bashcompinit && compinit && bashcompinit\n" + script
			case "fish":
				if script, err = c.App.ToFishCompletion(); err != nil {
					return err
				}
			default:
				return usage("there is no completion for %q; choose bash, zsh or fish", args[0])
			}
			_, err = fmt.Fprint(e.Stdout, script)
			return err
		},
	}
}
