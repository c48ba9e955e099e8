//go:build e2e

// Package teardown tests `clustersweep teardown` against a real etcd, API server and controller manager.
// AWS is simulated, and so are the kubelets and the controllers that act on AWS.
package teardown

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/util/keyutil"
)

const adminToken = "made-up-token"

// plane is the control plane that all the tests share, one after another.
var plane controlPlane

type controlPlane struct {
	dir      string
	programs []*exec.Cmd
	config   *rest.Config
	typed    kubernetes.Interface
	dynamic  dynamic.Interface
	mapper   *restmapper.DeferredDiscoveryRESTMapper
}

func TestMain(m *testing.M) {
	if relay := os.Getenv(relayVariable); relay != "" {
		os.Exit(relayCommand(relay, os.Args))
	}
	err := plane.start()
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, "starting the control plane:", err)
	}
	plane.stop()
	os.Exit(code)
}

func (p *controlPlane) start() (err error) {
	if p.dir, err = os.MkdirTemp("", "clustersweep-plane"); err != nil {
		return err
	}
	ports, err := freePorts(3)
	if err != nil {
		return err
	}
	etcd, peer := fmt.Sprintf("http://127.0.0.1:%d", ports[0]), fmt.Sprintf("http://127.0.0.1:%d", ports[1])
	p.config = &rest.Config{
		Host: fmt.Sprintf("https://127.0.0.1:%d", ports[2]), BearerToken: adminToken, QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{Insecure: true}, WarningHandler: rest.NoWarnings{},
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	pem, err := keyutil.MarshalPrivateKeyToPEM(key)
	if err := errors.Join(err,
		os.WriteFile(p.path("accounts.key"), pem, 0o600),
		os.WriteFile(p.path("tokens.csv"), []byte(adminToken+",admin,admin,system:masters\n"), 0o600),
		writeKubeconfig(p.path("kubeconfig"), "admin", p.config.Host),
		p.launch("etcd", "--data-dir="+p.path("etcd"), "--unsafe-no-fsync", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
			"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer),
		p.launch("kube-apiserver", "--etcd-servers="+etcd, "--cert-dir="+p.path("certs"),
			"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", fmt.Sprint("--secure-port=", ports[2]), "--endpoint-reconciler-type=none",
			"--token-auth-file="+p.path("tokens.csv"), "--authorization-mode=RBAC", "--service-cluster-ip-range=10.96.0.0/16",
			"--service-account-key-file="+p.path("accounts.key"), "--service-account-signing-key-file="+p.path("accounts.key"),
			"--service-account-issuer=https://issuer.invalid", "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
			// So that a webhook is looked for among its endpoints, and no call goes to a Service's made-up address.
			"--enable-aggregator-routing"),
	); err != nil {
		return err
	}
	p.typed, p.dynamic = kubernetes.NewForConfigOrDie(p.config), dynamic.NewForConfigOrDie(p.config)
	p.mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(p.typed.Discovery()))
	if err := p.await(func(ctx context.Context) error {
		return p.typed.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	}); err != nil {
		log, _ := os.ReadFile(p.path("kube-apiserver.log"))
		return fmt.Errorf("%w\n%s", err, log[max(0, len(log)-2000):])
	}
	// The garbage collector learns of later kinds only every half minute.
	if err := p.await(defineKinds); err != nil {
		return err
	}
	return p.launch("kube-controller-manager", "--kubeconfig="+p.path("kubeconfig"), "--leader-elect=false", "--secure-port=0",
		"--kube-api-qps=500", "--kube-api-burst=500", "--controllers=*,-nodelifecycle,-serviceaccount-token,-root-ca-cert-publisher,-ttl")
}

func (p *controlPlane) path(name string) string { return filepath.Join(p.dir, name) }

func (p *controlPlane) launch(program string, args ...string) error {
	log, err := os.Create(p.path(program + ".log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.CommandContext(context.Background(), program, args...)
	cmd.Stdout, cmd.Stderr = log, log
	dieWithUs(cmd)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("%w (`make e2e` installs it)", err)
	}
	p.programs = append(p.programs, cmd)
	return nil
}

func (p *controlPlane) await(try func(context.Context) error) error {
	var last error
	err := wait.PollUntilContextTimeout(context.Background(), 100*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		last = try(ctx)
		return last == nil, nil
	})
	if err != nil {
		return errors.Join(err, last)
	}
	return nil
}

func (p *controlPlane) stop() {
	for _, cmd := range p.programs {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	_ = os.RemoveAll(p.dir)
}

func freePorts(count int) ([]int, error) {
	var ports []int
	for range count {
		listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer func() { _ = listener.Close() }()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}

func writeKubeconfig(path, name, server string) error {
	return os.WriteFile(path, fmt.Appendf(nil, `
apiVersion: v1
kind: Config
current-context: %[1]s
contexts: [{name: %[1]s, context: {cluster: it, user: admin}}]
clusters: [{name: it, cluster: {server: %[2]q, insecure-skip-tls-verify: true}}]
users: [{name: admin, user: {token: %[3]s}}]
`, name, server, adminToken), 0o600)
}
