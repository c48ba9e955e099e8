//go:build e2e

package teardown

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/clustersweep/clustersweep/infra/sim"
)

// The simulated account lives in this process. So a recipe's programs are links to the test binary, which
// relays their arguments here when it finds this variable.
const relayVariable = "TEARDOWN_TEST_RELAY"

type relayed struct {
	Code   int
	Output string
}

func relayCommand(address string, args []string) int {
	body, _ := json.Marshal(append([]string{filepath.Base(args[0])}, args[1:]...))
	request, _ := http.NewRequestWithContext(context.Background(), http.MethodPost, address, bytes.NewReader(body))
	answer := relayed{Code: 1}
	if response, err := http.DefaultClient.Do(request); err == nil {
		_ = json.NewDecoder(response.Body).Decode(&answer)
		_ = response.Body.Close()
	}
	fmt.Print(answer.Output)
	return answer.Code
}

// recipe gives the first block of code under a heading of the manual.
func recipe(t *testing.T, heading string) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/teardown.md")
	must(t, err)
	match := regexp.MustCompile("(?s)### " + heading + "\n.*?```[a-z]+\n(.*?)```").FindSubmatch(page)
	if match == nil {
		t.Fatalf("the manual has no recipe for %s", heading)
	}
	return string(match[1])
}

// shell runs a script. clustersweep is the real command; the installers only note that they were run.
func (w *world) shell(dir, script string) {
	w.tb.Helper()
	relay := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		var args []string
		var answer relayed
		if _ = json.NewDecoder(r.Body).Decode(&args); args[0] == "clustersweep" {
			result := w.clustersweep(r.Context(), args[1:]...)
			answer = relayed{result.code, result.String()}
		} else {
			w.note("ran %s", strings.Join(args, " "))
		}
		_ = json.NewEncoder(out).Encode(answer)
	}))
	defer relay.Close()
	self, err := os.Executable()
	must(w.tb, err)
	programs := w.tb.TempDir()
	for _, name := range []string{"clustersweep", "kops", "eksctl", "destroy"} {
		must(w.tb, os.Symlink(self, filepath.Join(programs, name)))
	}
	w.tb.Setenv("KUBECONFIG", w.kubeconfig)
	cmd := exec.CommandContext(w.tb.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), relayVariable+"="+relay.URL, "CLUSTER="+clusterName,
		"PATH="+programs+string(os.PathListSeparator)+os.Getenv("PATH"))
	if output, err := cmd.CombinedOutput(); err != nil {
		w.tb.Fatalf("%v:\n%s", err, output)
	}
}

func leakyWorld(t *testing.T, made installer) (*world, []string) {
	t.Helper()
	w := newWorld(t, made)
	doomed := append(w.ingress("shop/web"), w.worker)
	w.begin()
	return w, doomed
}

func TestTerraformRecipe(t *testing.T) {
	w, doomed := leakyWorld(t, eks)
	dir := t.TempDir()
	files := map[string]string{"main.tf": recipe(t, "Terraform and OpenTofu") + fmt.Sprintf("variable \"region\" { default = %q }\n", region)}
	for _, module := range []string{"vpc", "eks", "addons"} {
		files["main.tf"] += fmt.Sprintf("module %q { source = \"./%[1]s\" }\n", module)
		files[module+"/main.tf"] = fmt.Sprintf(`
output "cluster_name" { value = %q }
resource "terraform_data" "it" {
  provisioner "local-exec" {
    when    = destroy
    command = "destroy %s"
  }
}`, clusterName, module)
	}
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	w.shell(dir, "tofu init -no-color && tofu apply -auto-approve -no-color")
	w.never(t, anyWrite)
	w.shell(dir, "tofu destroy -auto-approve -no-color")
	for _, module := range []string{"vpc", "eks", "addons"} {
		w.inOrder(t, "gone balancer", "gone fixed", "ran destroy "+module)
	}
	w.awsLost(doomed, w.workerGroup())
}

func TestInstallerRecipes(t *testing.T) {
	for name, made := range map[string]installer{"kops": kops, "eksctl": eks} {
		t.Run(name, func(t *testing.T) {
			w, doomed := leakyWorld(t, made)
			w.shell(t.TempDir(), recipe(t, name))
			w.inOrder(t, "gone balancer", "gone fixed", "ran "+name+" delete cluster --name shop")
			w.awsLost(doomed, w.workerGroup())
		})
	}
}

func TestCIRecipeFallsBackOnASweep(t *testing.T) {
	var steps []struct{ Run string }
	must(t, yaml.Unmarshal([]byte(recipe(t, "A CI job")), &steps))
	w, doomed := leakyWorld(t, eks)
	w.door.shut.Store(true)
	w.shell(t.TempDir(), steps[0].Run)
	for _, id := range append(doomed, w.cluster.ControlPlane) {
		if w.account.Exists(id) {
			t.Errorf("%s is left", id)
		}
	}
	if slices.ContainsFunc(w.account.ChangesSince(w.before).Deleted, func(r sim.Resource) bool { return r.Tags["KubernetesCluster"] == w.neighbour.Name }) {
		t.Error("something of the neighbour's was deleted")
	}
}
