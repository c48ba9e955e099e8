//go:build e2e

// Package lambda_test runs the real bootstrap program under AWS's runtime interface emulator, against moto.
package lambda_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/clustersweep/clustersweep/e2e/harness"
)

var bootstrap string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "clustersweep")
	if err == nil {
		defer func() { _ = os.RemoveAll(dir) }()
		bootstrap, err = harness.Build(dir, "lambda/bootstrap")
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	defer func() { _ = listener.Close() }()
	return listener.Addr().String()
}

// function is one running instance of the function.
type function struct {
	t       *testing.T
	url     string
	logFile string
	mu      sync.Mutex // The emulator takes one call at a time.
}

func startFunction(t *testing.T, env []string) *function {
	t.Helper()
	address := freeAddress(t)
	f := &function{t: t, url: "http://" + address + "/2015-03-31/functions/function/invocations", logFile: filepath.Join(t.TempDir(), "log")}
	log := must(os.Create(f.logFile))(t)
	emulator := exec.CommandContext(t.Context(), "aws-lambda-rie",
		"--log-level", "error", "--runtime-interface-emulator-address", address, "--runtime-api-address", freeAddress(t), bootstrap)
	emulator.Env, emulator.Stdout, emulator.Stderr = env, log, log
	emulator.Cancel = func() error { return emulator.Process.Signal(syscall.SIGTERM) } // It then ends the program too.
	if err := emulator.Start(); err != nil {
		t.Fatalf("%v; `make e2e` installs it", err)
	}
	t.Cleanup(func() {
		_, _ = emulator.Wait(), log.Close()
		if t.Failed() {
			t.Log(f.log())
		}
	})
	connection := must(backoff.Retry(t.Context(), func() (net.Conn, error) { return new(net.Dialer).DialContext(t.Context(), "tcp", address) },
		backoff.WithBackOff(backoff.NewConstantBackOff(20*time.Millisecond)), backoff.WithMaxElapsedTime(30*time.Second)))(t)
	check(t, connection.Close())
	return f
}

func (f *function) log() string { return string(must(os.ReadFile(f.logFile))(f.t)) }

// reply is what the function answers, as a caller sees it.
type reply struct {
	Run, Status, Report, ErrorMessage           string
	Again                                       bool
	Marked, Waiting, Deleted, Pending, Failures int
}

func (f *function) send(event []byte) ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return post(f.t, f.url, http.Header{}, event)
}

func (f *function) invoke(event string) (r reply) {
	f.t.Helper()
	body := must(f.send([]byte(event)))(f.t)
	if err := json.Unmarshal(body, &r); err != nil {
		f.t.Fatalf("the function answered %s", body)
	}
	return r
}

func post(t *testing.T, url string, header http.Header, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		err = errors.Join(err, fmt.Errorf("%s: %s", response.Status, answer))
	}
	return answer, err
}

func says(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}
