//go:build e2e

package lambda_test

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"testing"
)

// BenchmarkStart times what Lambda calls Init: from starting the program until it asks for its first event.
func BenchmarkStart(b *testing.B) {
	asked := make(chan struct{})
	runtimeAPI := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		asked <- struct{}{}
		<-r.Context().Done()
	}))
	defer runtimeAPI.Close()
	for b.Loop() {
		program := exec.CommandContext(b.Context(), bootstrap)
		program.Env = []string{
			"AWS_LAMBDA_RUNTIME_API=" + runtimeAPI.Listener.Addr().String(), "AWS_ENDPOINT_URL=" + runtimeAPI.URL, "AWS_REGION=" + east,
			"HOME=" + b.TempDir(), "AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=made-up", "AWS_SECRET_ACCESS_KEY=made-up",
			"CLUSTERSWEEP_BUCKET=reports", "CLUSTERSWEEP_TOPIC=news", "CLUSTERSWEEP_POLICY_TEXT={protect: [prod]}",
		}
		check(b, program.Start())
		<-asked
		check(b, program.Process.Kill())
		_ = program.Wait()
	}
}
