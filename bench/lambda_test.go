//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"
)

// runtimeAPI hands the function one event, and passes its reply on.
func runtimeAPI(event string, replies chan<- []byte) *httptest.Server {
	var first sync.Once
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			reply, _ := io.ReadAll(r.Body)
			replies <- reply
			w.WriteHeader(http.StatusAccepted)
			return
		}
		given := false
		first.Do(func() {
			w.Header().Set("Lambda-Runtime-Aws-Request-Id", "1")
			w.Header().Set("Lambda-Runtime-Deadline-Ms", strconv.FormatInt(time.Now().Add(15*time.Minute).UnixMilli(), 10))
			_, _ = io.WriteString(w, event)
			given = true
		})
		if !given {
			<-r.Context().Done()
		}
	}))
}

// BenchmarkLambda times the function from its start to its reply, in report mode.
func BenchmarkLambda(b *testing.B) {
	program := filepath.Join(b.TempDir(), "bootstrap")
	if out, err := exec.Command("go", "build", "-tags", "lambda.norpc", "-o", program, "../lambda/bootstrap").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	for _, clusters := range []int{10, 1000} {
		endpoint := account{map[string]int{"us-east-1": clusters}}.serve(b)
		b.Run(fmt.Sprint(clusters*100), func(b *testing.B) {
			for b.Loop() {
				replies := make(chan []byte, 1)
				api := runtimeAPI(`{"mode": "report"}`, replies)
				cmd := exec.Command(program)
				cmd.Env = append(environment(program, endpoint), "AWS_LAMBDA_RUNTIME_API="+api.Listener.Addr().String(),
					"CLUSTERSWEEP_BUCKET=reports", "CLUSTERSWEEP_TOPIC=news", "AWS_LAMBDA_FUNCTION_MEMORY_SIZE=512")
				began := time.Now()
				if err := cmd.Start(); err != nil {
					b.Fatal(err)
				}
				var reply []byte
				select {
				case reply = <-replies:
				case <-time.After(2 * time.Minute):
				}
				took := time.Since(began)
				_, _ = cmd.Process.Kill(), cmd.Wait()
				api.Close()
				if !bytes.Contains(reply, []byte(`"status":"done"`)) {
					b.Fatalf("%s", reply)
				}
				measured(b, cmd, took)
			}
		})
	}
}
