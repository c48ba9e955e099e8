//go:build e2e

package lambda_test

import (
	"os/exec"
	"testing"
)

func TestTemplatesPassCfnLint(t *testing.T) {
	lint := exec.CommandContext(t.Context(), "cfn-lint", "../../template.yaml", "../../infra/deploy/member-role.yaml")
	if out, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
