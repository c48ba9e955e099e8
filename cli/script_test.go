package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/sim"
)

const dead = "dev.k8s.local"

// newAccount has a dead kops cluster beside a live EKS cluster, and sets a variable for each ID of note.
func newAccount(set func(name, value string)) (*sim.Account, *sim.Cluster) {
	account := sim.New(sim.Options{Seed: 1, Speed: 1e6})
	region := account.Region("us-east-1")
	dev := region.Kops(dead, region.Network(sim.KopsTags(dead)), sim.Remains)
	dev.ServiceBalancer("default/web")
	set("VOLUME", dev.ClaimVolume("data", 100))
	set("VPC", dev.Network.VPC)
	set("SUBNET", dev.Network.Private[0])
	region.EKS("prod", region.Network(nil), sim.Running)
	account.Region("eu-west-1").Volume(10, sim.Owned("far-away"))
	return account, dev
}

func connectTo(account *sim.Account) func(context.Context, aws.Access) (sdk.Config, error) {
	return func(_ context.Context, access aws.Access) (sdk.Config, error) {
		if access.Region == "" {
			access.Region = "us-east-1"
		}
		return account.Config(access.Region), nil
	}
}

type world struct {
	account *sim.Account
	dev     *sim.Cluster
}

func worldOf(ts *testscript.TestScript) world { return ts.Value(world{}).(world) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			account, dev := newAccount(env.Setenv)
			env.Values[world{}] = world{account, dev}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits STATUS ARGS... runs the program. A last argument "<FILE" is its input.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				input := ""
				if file, ok := strings.CutPrefix(args[len(args)-1], "<"); ok {
					input, args = ts.ReadFile(file), args[:len(args)-1]
				}
				env := Env{strings.NewReader(input), ts.Stdout(), ts.Stderr(), connectTo(worldOf(ts).account)}
				if status := env.Run(context.Background(), args[1:]); strconv.Itoa(status) != args[0] {
					ts.Fatalf("exit %d, want %s", status, args[0])
				}
			},
			"there": func(ts *testscript.TestScript, negated bool, ids []string) {
				for _, id := range ids {
					if worldOf(ts).account.Exists(id) == negated {
						ts.Fatalf("%s exists: %v", id, negated)
					}
				}
			},
			"wrote": func(ts *testscript.TestScript, negated bool, _ []string) {
				if writes := worldOf(ts).account.Writes(); len(writes) > 0 == negated {
					ts.Fatalf("writes: %v", writes)
				}
			},
			"deny": func(ts *testscript.TestScript, _ bool, calls []string) {
				worldOf(ts).account.SetFaults(sim.Faults{Deny: calls})
			},
			"database": func(ts *testscript.TestScript, _ bool, _ []string) {
				w := worldOf(ts)
				region := w.account.Region("us-east-1")
				ts.Setenv("DATABASE", region.Database(w.dev.Network.Private[0], region.DefaultGroup(w.dev.Network.VPC)))
			},
			// volumes COUNT CLUSTER NAME adds volumes; the name is unquoted as a Go string.
			"volumes": func(ts *testscript.TestScript, _ bool, args []string) {
				n, _ := strconv.Atoi(args[0])
				name, err := strconv.Unquote(`"` + args[2] + `"`)
				ts.Check(err)
				for range n {
					ts.Setenv("ADDED", worldOf(ts).account.Region("us-east-1").Volume(1, sim.Owned(args[1]).With(sim.Tags{"Name": name})))
				}
			},
			// expand FILE puts variables into a file.
			"expand": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
			},
			// edit FILE OLD NEW OUT copies a file with a change.
			"edit": func(ts *testscript.TestScript, _ bool, args []string) {
				text := ts.ReadFile(args[0])
				if !strings.Contains(text, args[1]) {
					ts.Fatalf("%s lacks %q", args[0], args[1])
				}
				ts.Check(os.WriteFile(ts.MkAbs(args[3]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
			},
		},
	})
}

func TestOnlyHarmlessFlagsHaveVariables(t *testing.T) {
	harmless := []string{"audit", "detail", "fail-on-orphans", "out", "output", "rate-share", "skip-kind", "timeout"}
	for _, command := range (Env{}).commands() {
		for _, flag := range command.Flags {
			if name := flag.Names()[0]; strings.Contains(fmt.Sprint(flag), "CLUSTERSWEEP_") && !slices.Contains(harmless, name) {
				t.Errorf("%s --%s can be set from the environment", command.Name, name)
			}
		}
		if !strings.Contains(command.Description, "Examples:") {
			t.Errorf("the help of %s has no examples", command.Name)
		}
	}
}
