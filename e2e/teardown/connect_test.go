//go:build e2e

package teardown

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/clustersweep/clustersweep/infra/sim"
)

// The kubeconfig's context has the cluster's name in each of these, and proves nothing.
func TestWrongContextIsRefused(t *testing.T) {
	w := newWorld(t, kops)
	w.workload(workload{name: "shop/web"})
	w.ingress("shop/web")
	elsewhere := w.cluster.Region.EKS("payments", w.cluster.Network, sim.Running)
	w.account.Update(elsewhere.ControlPlane, func(r *sim.Resource) { r.Endpoint = "https://payments.invalid" })
	w.account.Region("us-east-1").Kops(clusterName, w.account.Region("us-east-1").Network(nil), sim.Running)
	w.begin()
	for name, args := range map[string][]string{
		"a neighbour":              {"--cluster", w.neighbour.Name, "--region", region},
		"an EKS cluster":           {"--cluster", "payments", "--region", region},
		"no cluster":               {"--cluster", "shpo", "--region", region},
		"its namesake in a region": {"--cluster", clusterName, "--region", "us-east-1"},
	} {
		t.Log(name)
		w.clustersweep(t.Context(), append([]string{"teardown", "--kubeconfig", w.kubeconfig, "--all", "--yes"}, args...)...).exits(4).says("not proved")
	}
	w.never(t, anyWrite)
}

func TestUnreachableAPIServerPointsToSweep(t *testing.T) {
	w := newWorld(t, eks)
	for name, handler := range map[string]http.HandlerFunc{
		"cannot reach":    func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"does not accept": func(out http.ResponseWriter, _ *http.Request) { out.WriteHeader(http.StatusUnauthorized) },
	} {
		server := httptest.NewTLSServer(handler)
		w.account.Update(w.cluster.ControlPlane, func(r *sim.Resource) { r.Endpoint, r.Certificate = server.URL, authorityOf(server) })
		w.teardown("--yes").exits(1).says(name, server.URL, "clustersweep sweep --cluster shop --region eu-west-1 --allow-live")
		server.Close()
	}
	w.never(t, anyWrite)
}
