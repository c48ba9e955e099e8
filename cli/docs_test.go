package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/shlex"
	"github.com/urfave/cli/v2"
)

var (
	fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	// invocation is a call of the program at the start of a line or after a pipe, up to any pipe, redirection or comment.
	invocation = regexp.MustCompile(`(?m)(?:^\s*(?:\$ )?|\| )(?:bin/)?clustersweep ([^|>#\n\\]+)`)
)

// Each page's commands are run in order on a fresh account, in which the examples' IDs stand for real ones.
func TestTheCommandsInTheDocsRun(t *testing.T) {
	paths, _ := filepath.Glob("../docs/*.md")
	pages, total := map[string]string{"help": (Env{}).app().Description}, 0
	for _, path := range append(paths, "../README.md", "../CONTRIBUTING.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[filepath.Base(path)] = string(text)
	}
	for _, command := range (Env{}).commands() {
		pages["help"] += "\n" + command.Description
	}
	pages["help"] = "```sh\n" + pages["help"] + "\n```"
	for name, text := range pages {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			synctest.Test(t, func(t *testing.T) { total += runPage(t, text) })
		})
	}
	if total < 30 {
		t.Errorf("only %d commands were found", total)
	}
}

func runPage(t *testing.T, text string) (count int) {
	ids := map[string]string{}
	account, _ := newAccount(func(name, id string) { ids[name] = id })
	examples := strings.NewReplacer(
		"vpc-0123456789abcdef0", ids["VPC"], "subnet-0123456789abcdef0", ids["SUBNET"],
		"vol-0123456789abcdef0", account.Region("us-east-1").Volume(1, nil), "vol-0fedcba9876543210", ids["VOLUME"])
	for _, block := range fenced.FindAllStringSubmatch(text, -1) {
		if block[1] == "yaml" && strings.HasPrefix(block[2], "version: 1") {
			if err := os.WriteFile("policy.yaml", []byte(block[2]), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		for _, match := range invocation.FindAllStringSubmatch(block[2], -1) {
			args, err := shlex.Split(examples.Replace(match[1]))
			if err != nil || block[1] != "sh" {
				continue
			}
			count++
			if args[0] == "teardown" { // It needs an API server, so e2e/teardown runs these.
				checkFlags(t, args)
				continue
			}
			if status, _, stderr := run(t.Context(), account, "Error: deleting "+ids["VPC"], args...); status != 0 && !slices.Contains(args, "--fail-on-orphans") || status == 1 || status == 2 {
				t.Errorf("clustersweep %s: exit %d\n%s", match[1], status, stderr)
			}
		}
	}
	return count
}

func checkFlags(t *testing.T, args []string) {
	flags := (Env{}).app().Command(args[0]).Flags
	for _, arg := range args {
		if name, ok := strings.CutPrefix(arg, "--"); ok && !slices.ContainsFunc(flags, func(f cli.Flag) bool { return slices.Contains(f.Names(), name) }) {
			t.Errorf("%s has no flag %s", args[0], arg)
		}
	}
}
