//go:build e2e

// Package action_test runs the script of action.yml as GitHub's runner would, with the real program, against moto.
package action_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"go.yaml.in/yaml/v3"

	"github.com/clustersweep/clustersweep/e2e/harness"
)

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct {
		Steps []struct {
			Run string
			Env map[string]string
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// run returns the job summary and the step's outputs.
func (a action) run(t *testing.T, account harness.Account, inputs map[string]string, wantCode int) (summary, outputs string) {
	t.Helper()
	step, dir := a.Runs.Steps[len(a.Runs.Steps)-1], t.TempDir()
	bash := exec.CommandContext(t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	bash.Dir, bash.Env = dir, append([]string{"RUNNER_TEMP=" + dir, "GITHUB_OUTPUT=outputs", "GITHUB_STEP_SUMMARY=summary"}, account.Env...)
	for variable, expression := range step.Env {
		name := strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")
		value, given := inputs[name]
		if !given {
			value = a.Inputs[name].Default
		}
		bash.Env = append(bash.Env, variable+"="+value)
	}
	if log, _ := bash.CombinedOutput(); bash.ProcessState.ExitCode() != wantCode {
		t.Fatalf("exit %d, want %d:\n%s", bash.ProcessState.ExitCode(), wantCode, log)
	}
	if _, err := os.Stat(filepath.Join(dir, "ran")); !errors.Is(err, os.ErrNotExist) {
		t.Error("an input was run as a command")
	}
	written, _ := os.ReadFile(filepath.Join(dir, "summary")) // A refusal writes none.
	return string(written), string(must(os.ReadFile(filepath.Join(dir, "outputs"))))
}

func TestAction(t *testing.T) {
	var a action
	if err := yaml.Unmarshal(must(os.ReadFile("../../action.yml")), &a); err != nil {
		t.Fatal(err)
	}
	for _, step := range a.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("the runner would paste an expression into this script:\n%s", step.Run)
		}
	}
	moto := must(harness.StartMoto())
	t.Cleanup(moto.Stop)
	account := moto.NewAccount(t)
	client := ec2.NewFromConfig(account.Config)
	must(client.CreateVolume(t.Context(), &ec2.CreateVolumeInput{
		AvailabilityZone: new(harness.Region + "a"), Size: new(int32(1)),
		TagSpecifications: []types.TagSpecification{{ResourceType: "volume", Tags: []types.Tag{{Key: new("kubernetes.io/cluster/ci"), Value: new("owned")}}}},
	}))
	volumes := func() int { return len(must(client.DescribeVolumes(t.Context(), &ec2.DescribeVolumesInput{})).Volumes) }

	policy := filepath.Join(t.TempDir(), "the policy; touch ran.yaml")
	if err := os.WriteFile(policy, []byte("skipKinds: ["+strings.Join(harness.Unanswered, ", ")+"]"), 0o600); err != nil {
		t.Fatal(err)
	}
	inputs := map[string]string{
		"binary": must(harness.Build(t.TempDir(), "cli/clustersweep")), "policy": policy, "region": harness.Region, "volumes": "delete",
		"timeout": "2m", "network": "true", "allow-live": "true", "cluster": " ci\r\n\n$(touch${IFS}ran)\n--yes\n",
	}
	summary, outputs := a.run(t, account, inputs, 0)
	if volumes() != 1 || !strings.Contains(summary, "To delete (1)") || !strings.Contains(summary, "$(touch${IFS}ran)") || !strings.Contains(outputs, "exit-code=0\n") {
		t.Errorf("the dry run left %d volumes, and wrote:\n%s\n%s", volumes(), summary, outputs)
	}

	inputs["delete"] = "yes"
	a.run(t, account, inputs, 2)
	inputs["delete"], inputs["cluster"] = "true", "\n"
	a.run(t, account, inputs, 2)
	inputs["cluster"], inputs["timeout"] = "ci", "soon"
	if _, outputs := a.run(t, account, inputs, 2); volumes() != 1 || !strings.Contains(outputs, "exit-code=2\n") {
		t.Errorf("bad inputs left %d volumes, and the outputs %s", volumes(), outputs)
	}

	inputs["timeout"] = ""
	if summary, _ := a.run(t, account, inputs, 0); volumes() != 0 || !strings.Contains(summary, "Deleted (1)") {
		t.Errorf("the sweep left %d volumes, and wrote:\n%s", volumes(), summary)
	}
}
