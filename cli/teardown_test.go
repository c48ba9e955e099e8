package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/aws"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/sim"
)

// All of these end before any API server is called. e2e/teardown has the rest.
func TestTeardownRefusesBadInput(t *testing.T) {
	dir := t.TempDir()
	protect, elsewhere, garbled := filepath.Join(dir, "protect.yaml"), filepath.Join(dir, "elsewhere.yaml"), filepath.Join(dir, "garbled")
	for path, content := range map[string]string{protect: "protect: [sh*]", elsewhere: `accounts: ["999999999999"]`, garbled: "{"} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("KUBECONFIG", filepath.Join(dir, "none"))
	for _, c := range []struct {
		args []string
		code int
		says string
	}{
		{[]string{"--cluster", "other"}, 2, "name one cluster"},
		{[]string{"--namespace", ""}, 2, "--namespace"},
		{[]string{"--namespace", "jx*"}, 2, "not the name of a namespace"},
		{[]string{"--namespace", "jx", "kube-system"}, 2, "Kubernetes' own"},
		{[]string{"--stuck", "--all"}, 2, "cannot be combined"},
		{[]string{"--network"}, 2, "needs --all"},
		{[]string{"--all-regions"}, 2, "all-regions"},
		{[]string{"--context", ""}, 2, "cannot be empty"},
		{[]string{"--budget-wait", "soon"}, 2, "--budget-wait"},
		{[]string{"--controller-wait", "0s"}, 2, "at least 1s"},
		{[]string{"--policy", protect}, 4, "the policy protects shop"},
		{[]string{"--policy", elsewhere}, 2, "wrong account"},
		{[]string{"--kubeconfig", garbled}, 2, garbled},
		{[]string{"--context", "nowhere"}, 2, "nowhere"},
		{nil, 2, "clustersweep sweep --cluster shop --region eu-west-1 --allow-live"},
	} {
		account := sim.New(sim.Options{})
		var out strings.Builder
		code := Env{Stdout: &out, Stderr: &out, Connect: func(context.Context, aws.Access) (sdk.Config, error) {
			return account.Config("eu-west-1"), nil
		}}.Run(t.Context(), append([]string{"teardown", "--yes", "--cluster", "shop"}, c.args...))
		if code != c.code || !strings.Contains(out.String(), c.says) || len(account.Writes()) > 0 {
			t.Errorf("%q: exit %d, want %d and %q:\n%s", c.args, code, c.code, c.says, &out)
		}
	}
}
