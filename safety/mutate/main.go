// Command mutate takes each safety rule out of the product in turn, and checks that the rule's test then fails.
// Run it from the root of the module.
//
// No file is changed. An overlay puts a switch on every mutant, so that the tests are built once, and a variable
// in the environment throws one switch for each run.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// effect is what a thrown switch does to the code. Its values go before and after that code.
type effect struct{ open, close string }

var (
	never   = effect{"(!mutated(%d) && (", "))"} // a condition
	always  = effect{"(mutated(%d) || (", "))"}
	skipped = effect{"if !mutated(%d) { ", " }"} // a statement
)

// mutant is the product less one clause of a rule.
type mutant struct {
	rule int
	file string
	// code is what to change. Where that is not unique in the file, it stands between « and » in some text that is.
	code   string
	effect effect
	test   string // as "directory.TestName"
}

const (
	variable   = "CLUSTERSWEEP_MUTANT"
	switchFile = `package %s; import ("os"; "strconv"); func mutated(n int) bool { return os.Getenv(%q) == strconv.Itoa(n) }`
)

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "mutate:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	dir, err := os.MkdirTemp("", "mutate")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := build(ctx, dir); err != nil {
		return err
	}
	survivors := 0
	for i, m := range mutants {
		verdict := "caught"
		if output, err := m.runTest(ctx, dir, "none"); err != nil || !strings.Contains(output, "--- PASS") {
			return fmt.Errorf("%s does not pass with every rule in place:\n%s", m.test, output)
		}
		if output, _ := m.runTest(ctx, dir, strconv.Itoa(i)); !strings.Contains(output, "--- FAIL") {
			verdict = "SURVIVED"
			survivors++
		}
		fmt.Printf("%-8s rule %-2d %s\n         %s: %s\n", verdict, m.rule, m.test, m.file, strings.Join(strings.Fields(m.code), " "))
	}
	if survivors > 0 {
		return fmt.Errorf("%d of %d mutants survived", survivors, len(mutants))
	}
	fmt.Printf("All %d mutants were caught.\n", len(mutants))
	return nil
}

func (m mutant) runTest(ctx context.Context, dir, thrown string) (string, error) {
	pkg, name, _ := strings.Cut(m.test, ".")
	test := exec.CommandContext(ctx, filepath.Join(dir, filepath.Base(pkg)+".test"), "-test.v", "-test.timeout=2m", "-test.run=^"+name+"$")
	test.Dir, test.Env = pkg, append(os.Environ(), variable+"="+thrown)
	output, err := test.CombinedOutput()
	return string(output), err
}

// build leaves the test programs in dir.
func build(ctx context.Context, dir string) error {
	sources, err := addSwitches()
	if err != nil {
		return err
	}
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for file, source := range sources {
		overlay.Replace[file] = filepath.Join(dir, strings.ReplaceAll(file, "/", "_"))
		err = errors.Join(err, os.WriteFile(overlay.Replace[file], []byte(source), 0o600))
	}
	index, jsonErr := json.Marshal(overlay)
	indexFile := filepath.Join(dir, "overlay.json")
	if err := errors.Join(err, jsonErr, os.WriteFile(indexFile, index, 0o600)); err != nil {
		return err
	}
	compile := exec.CommandContext(ctx, "go", "test", "-c", "-vet=off", "-overlay", indexFile, "-o", dir, "./safety", "./sweep/plan", "./sweep/cluster", "./cli")
	compile.Stderr = os.Stderr
	return compile.Run()
}

// addSwitches returns the files that the overlay replaces or adds.
func addSwitches() (map[string]string, error) {
	type insertion struct {
		file string
		at   int
		text string
	}
	var insertions []insertion
	var stale error
	sources := map[string]string{}
	for i, m := range mutants {
		source, err := os.ReadFile(m.file)
		if err != nil {
			return nil, err
		}
		sources[m.file] = string(source)
		sources[filepath.Dir(m.file)+"/mutated.go"] = fmt.Sprintf(switchFile, filepath.Base(filepath.Dir(m.file)), variable)
		lead, rest, marked := strings.Cut(m.code, "«")
		if !marked {
			lead, rest = "", m.code
		}
		code, trail, _ := strings.Cut(rest, "»")
		if count := strings.Count(string(source), lead+code+trail); count != 1 {
			stale = errors.Join(stale, fmt.Errorf("%s has %q %d times, not once; update the mutant", m.file, m.code, count))
		}
		at := strings.Index(string(source), lead+code+trail) + len(lead)
		insertions = append(insertions, insertion{m.file, at, fmt.Sprintf(m.effect.open, i)}, insertion{m.file, at + len(code), m.effect.close})
	}
	if stale != nil {
		return nil, stale
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(b.at, a.at) })
	for _, in := range insertions {
		sources[in.file] = sources[in.file][:in.at] + in.text + sources[in.file][in.at:]
	}
	return sources, nil
}
