package kube

import (
	"fmt"
	"strings"
)

// WrongClusterError says that the API server could not be shown to be the named cluster's.
type WrongClusterError struct{ Server, Cluster, Evidence string }

func (e *WrongClusterError) Error() string {
	return fmt.Sprintf("the API server at %s is not proved to be cluster %q: %s", e.Server, e.Cluster, e.Evidence)
}

// prove gives the evidence that the API server is the named cluster's. A context's name is no evidence.
func (t *Teardown) prove(m *machines) (string, error) {
	if t.Endpoint != "" && hostOf(t.Endpoint) == hostOf(t.Client.Server) {
		return "it is the cluster's EKS endpoint", nil
	}
	wrong := &WrongClusterError{Server: t.Client.Server, Cluster: t.Cluster}
	ours := 0
	for _, node := range m.sorted() {
		id := m.instanceOf(node)
		if instance := m.instances[id]; instance.Ours {
			ours++
		} else if instance.Other != "" {
			wrong.Evidence = fmt.Sprintf("its node %s is %s, which belongs to cluster %q", node.Name, id, instance.Other)
			return "", wrong
		}
	}
	if ours == 0 {
		wrong.Evidence = fmt.Sprintf("none of its %d nodes is an instance of that cluster in %s", len(m.nodes), t.Region)
		if t.Endpoint != "" {
			wrong.Evidence += ", and the cluster's EKS endpoint is " + t.Endpoint
		}
		return "", wrong
	}
	return fmt.Sprintf("%d of its %d nodes are instances that the cluster owns", ours, len(m.nodes)), nil
}

func hostOf(server string) string {
	host := strings.TrimPrefix(strings.ToLower(server), "https://")
	return strings.TrimSuffix(strings.TrimSuffix(host, "/"), ":443")
}
