package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"
)

// bashCompletion asks the program itself, with the command and the flag being typed and nothing else,
// so that completing can never run a sweep.
const bashCompletion = `_clustersweep() {
  local word=${COMP_WORDS[COMP_CWORD]} ask=()
  if [ "$COMP_CWORD" -gt 1 ]; then
    case $word in -*) ask=("${COMP_WORDS[1]}" -) ;; *) return ;; esac
  fi
  COMPREPLY=($(compgen -W "$(SHELL=bash clustersweep "${ask[@]}" --generate-bash-completion 2>/dev/null)" -- "$word"))
}
complete -o default -F _clustersweep clustersweep
`

func (e Env) completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "print the completion script for a shell", ArgsUsage: "bash | zsh | fish",
		Description: "Examples:\n   source <(clustersweep completion bash)\n   clustersweep completion fish | source",
		Action: func(c *cli.Context) error {
			args, err := arguments(c, 1, 1)
			if err != nil {
				return err
			}
			script := bashCompletion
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
