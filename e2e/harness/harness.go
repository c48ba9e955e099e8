//go:build e2e

// Package harness is what the end-to-end tests share: a moto server on loopback, accounts in it, and
// programs built once.
package harness

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/cenkalti/backoff/v5"
)

// Region is where an account's clients and environment point.
const Region = "us-east-1"

// Unanswered are the kinds whose listings moto fails or answers in a form that the SDK cannot read.
var Unanswered = []string{"other", "placement-group", "endpoint-service"}

// Build compiles a main package, given from the module's root as "cli/clustersweep", into dir.
func Build(dir, pkg string) (string, error) {
	program := filepath.Join(dir, path.Base(pkg))
	build := exec.CommandContext(context.Background(), "go", "build", "-o", program, "github.com/clustersweep/clustersweep/"+pkg)
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", pkg, err, out)
	}
	return program, nil
}

// Moto is a running moto_server.
type Moto struct {
	URL      string
	process  *exec.Cmd
	accounts atomic.Int64
}

// StartMoto starts the moto_server that is on PATH, on a free loopback port.
func StartMoto() (*Moto, error) {
	ctx := context.Background()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := listener.Addr().String()
	host, port, err := net.SplitHostPort(address)
	if err := errors.Join(err, listener.Close()); err != nil {
		return nil, err
	}
	m := &Moto{URL: "http://" + address, process: exec.CommandContext(ctx, "moto_server", "--host", host, "--port", port)}
	// Its thousand stock images would be loaded again for every region of every account.
	m.process.Env = append(os.Environ(), "MOTO_EC2_LOAD_DEFAULT_AMIS=false", "AWS_EC2_METADATA_DISABLED=true")
	if err := m.process.Start(); err != nil {
		return nil, fmt.Errorf("%w; `make e2e` installs it", err)
	}
	connection, err := backoff.Retry(ctx, func() (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "tcp", address) },
		backoff.WithBackOff(backoff.NewConstantBackOff(100*time.Millisecond)), backoff.WithMaxElapsedTime(time.Minute))
	if err != nil {
		m.Stop()
		return nil, fmt.Errorf("moto_server did not start: %w", err)
	}
	return m, connection.Close()
}

// Stop ends the server.
func (m *Moto) Stop() {
	_ = m.process.Process.Kill()
	_ = m.process.Wait()
}

// Account is an AWS account in moto that one test has to itself. Only bucket names are shared.
type Account struct {
	ID string
	// Config is for the test's own clients.
	Config aws.Config
	// Env is the whole environment of a program that is to reach the account and nothing else.
	Env []string
}

// NewAccount returns an account that nothing has used.
func (m *Moto) NewAccount(t *testing.T) Account {
	t.Helper()
	id := fmt.Sprint(100000000000 + m.accounts.Add(1))
	config := aws.Config{Region: Region, BaseEndpoint: &m.URL, Credentials: credentials.NewStaticCredentialsProvider("made-up", "made-up", "")}
	// moto tells accounts apart by the keys that it has handed out.
	out, err := sts.NewFromConfig(config).AssumeRole(t.Context(), &sts.AssumeRoleInput{
		RoleArn: new("arn:aws:iam::" + id + ":role/tester"), RoleSessionName: new("tester"),
	})
	if err != nil {
		t.Fatal(err)
	}
	key, secret, token := *out.Credentials.AccessKeyId, *out.Credentials.SecretAccessKey, *out.Credentials.SessionToken
	config.Credentials = credentials.NewStaticCredentialsProvider(key, secret, token)
	return Account{ID: id, Config: config, Env: []string{
		"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ENDPOINT_URL=" + m.URL, "AWS_REGION=" + Region,
		"AWS_ACCESS_KEY_ID=" + key, "AWS_SECRET_ACCESS_KEY=" + secret, "AWS_SESSION_TOKEN=" + token,
	}}
}
