package kube

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// apiService is an API group that another server provides. While one is unavailable, no namespace can
// finish being deleted.
type apiService struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Group   string `json:"group"`
		Service *struct {
			Namespace string `json:"namespace"`
		} `json:"service"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

// outage gives the reason why the group is unavailable, if it is.
func (a *apiService) outage() string {
	for _, c := range a.Status.Conditions {
		if c.Type == "Available" && c.Status == metav1.ConditionFalse {
			return c.Reason
		}
	}
	return ""
}

func (a *apiService) servedFrom(s *scope) bool {
	return a.Spec.Service != nil && s.hasNamespace(a.Spec.Service.Namespace)
}

// defunct reports whether the group will never be served again, and holds up a namespace in scope.
func (a *apiService) defunct(s *scope) bool {
	return a.outage() != "" && a.servedFrom(s) || a.outage() == "ServiceNotFound" && len(s.namespaces) > 0
}

// clearTheWay deals with the dead extensions of the API that would block a deletion.
func (p *planner) clearTheWay() {
	p.clearWebhooks()
	for _, a := range p.apiServices {
		if a.defunct(p.scope) {
			p.remove(Delete, a, a.outage())
		}
	}
}

// clearTheWay begins every pass, since stopping a controller kills its webhooks.
func (p *pass) clearTheWay() {
	p.clearWebhooks()
	for _, a := range list[apiService](p.read, apiServiceKind) {
		if a.defunct(p.scope) {
			p.delete(a)
		}
	}
	p.settled()
}
