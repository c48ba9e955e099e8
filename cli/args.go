package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// flagsFirst rewrites a command line as "COMMAND FLAGS -- ARGUMENTS", the only order that urfave/cli/v2 reads,
// so that flags work anywhere. It also turns "--cluster a b" into "--cluster a --cluster b".
func flagsFirst(app *cli.App, args []string) ([]string, error) {
	takesValue := map[string]bool{}
	for _, command := range app.Commands {
		for _, flag := range command.Flags {
			for _, name := range flag.Names() {
				documented, ok := flag.(cli.DocGenerationFlag)
				takesValue[name] = takesValue[name] || ok && documented.TakesValue()
			}
		}
	}
	var flags, words []string
	lastFlag := ""
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, _, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		switch {
		case arg == "--":
			words, i = append(words, args[i+1:]...), len(args)
		case len(arg) > 1 && arg[0] == '-':
			flags, lastFlag = append(flags, arg), name
			if takesValue[name] && !hasValue {
				// An empty shell variable must not make the next flag the value.
				if i++; i == len(args) || strings.HasPrefix(args[i], "--") {
					return nil, usage("--%s needs a value", name)
				}
				flags = append(flags, args[i])
			}
		case (lastFlag == "cluster" || lastFlag == "namespace") && len(words) > 0:
			flags = append(flags, "--"+lastFlag, arg)
		default:
			words, lastFlag = append(words, arg), ""
		}
	}
	switch {
	case len(words) == 0:
		return flags, nil
	case words[0] == "help" && (len(words) == 1 || app.Command(words[1]) != nil):
		return words, nil
	case app.Command(words[0]) == nil:
		return nil, usage("there is no command %q; see `clustersweep --help`", words[0])
	case len(words) == 1 || slices.Contains(flags, "--help") || slices.Contains(flags, "-h"):
		return append(words[:1:1], flags...), nil
	}
	return slices.Concat(words[:1], flags, []string{"--"}, words[1:]), nil
}

// arguments returns the command's arguments, if there are as many as it takes. A most of -1 is any number.
func arguments(c *cli.Context, least, most int) ([]string, error) {
	args := c.Args().Slice()
	switch {
	case len(args) < least || slices.Contains(args, ""):
		return nil, usage("%s needs %s; see `%s --help`", c.Command.Name, c.Command.ArgsUsage, c.Command.HelpName)
	case most >= 0 && len(args) > most:
		return nil, usage("%s does not expect %q; see `%s --help`", c.Command.Name, args[most], c.Command.HelpName)
	}
	return args, nil
}
