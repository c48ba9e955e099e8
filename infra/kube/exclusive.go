package kube

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// definition is a CustomResourceDefinition.
type definition struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Group string `json:"group"`
		Names struct {
			Kind string `json:"kind"`
		} `json:"names"`
		Versions []struct {
			Name    string `json:"name"`
			Served  bool   `json:"served"`
			Storage bool   `json:"storage"`
		} `json:"versions"`
	} `json:"spec"`
}

func (d *definition) defines() schema.GroupKind {
	return schema.GroupKind{Group: d.Spec.Group, Kind: d.Spec.Names.Kind}
}

// exclusive is the cluster-scoped objects that have to do with some namespaces. A name is no evidence.
type exclusive struct {
	*survey
	scope *scope
	// going served only the namespaces. Each row holds the evidence for the row before, and so goes after it.
	going [3][]object
	kept  []Item
}

func findExclusive(c *Client, s *survey, sc *scope) *exclusive {
	e := &exclusive{survey: s, scope: sc}
	e.findDefinitions(c)
	e.findAccess()
	return e
}

func (e *exclusive) decide(row int, o object, otherUser string) {
	if release := releaseNamespace(o); otherUser == "" && release != "" && !e.scope.namespaces[release] {
		otherUser = "a Helm release in " + release
	}
	if d := e.remaker(e.scope, o); otherUser == "" && d != nil {
		otherUser = refOf(d).String()
	}
	if otherUser == "" {
		e.going[row] = append(e.going[row], o)
	} else {
		e.kept = append(e.kept, Item{Ref: refOf(o), Reason: UsedElsewhere, Detail: otherUser})
	}
}

func releaseNamespace(o object) string { return o.GetAnnotations()["meta.helm.sh/release-namespace"] }

// findDefinitions takes a CRD that has objects in the namespaces, that Helm installed for them, or that is
// empty and in the group of such a one; but none that has objects elsewhere, or a controller or user there.
func (e *exclusive) findDefinitions(c *Client) {
	here, elsewhere := map[schema.GroupKind]bool{}, map[schema.GroupKind]string{}
	for _, o := range e.objects {
		if e.scope.has(o) {
			here[kindOf(o)] = true
		} else if elsewhere[kindOf(o)] == "" {
			elsewhere[kindOf(o)] = refOf(o).String()
		}
	}
	theirs := func(d *definition) bool { return here[d.defines()] || e.scope.namespaces[releaseNamespace(d)] }
	for _, d := range e.definitions {
		group := filter(e.definitions, func(other *definition) bool { return other.Spec.Group == d.Spec.Group })
		groupIsTheirs := slices.ContainsFunc(group, theirs) &&
			!slices.ContainsFunc(group, func(other *definition) bool { return elsewhere[other.defines()] != "" })
		// Objects of a kind that is not served cannot be counted.
		if _, counted := c.resources[d.defines()]; !counted || matchesAny(clusterGroups, d.Spec.Group) || !theirs(d) && !groupIsTheirs {
			continue
		}
		if user := elsewhere[d.defines()]; user != "" {
			e.decide(0, d, user)
		} else {
			e.decide(0, d, e.otherUserOf(d.Spec.Group))
		}
	}
}

// otherUserOf gives a subject outside the namespaces whose role names an API group.
func (e *exclusive) otherUserOf(group string) string {
	for _, binding := range e.bindings {
		role := e.roleOf(binding)
		// admin, edit and view gather the rules of whatever is installed, and say nothing of use.
		if role == nil || role.AggregationRule != nil && builtIn(role) {
			continue
		}
		if slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.APIGroups, group) }) {
			if _, other := e.subjectsOf(binding); other != "" && (binding.Namespace == "" || !e.scope.has(binding) || strings.HasPrefix(other, rbacv1.ServiceAccountKind)) {
				return other
			}
		}
	}
	return ""
}

// subjectsOf reports whether a binding has a subject in the namespaces, and gives one that is not.
func (e *exclusive) subjectsOf(binding *rbacv1.ClusterRoleBinding) (inside bool, other string) {
	for _, subject := range binding.Subjects {
		if who, ok := accountOf(binding, subject); ok && e.scope.namespaces[who.namespace] {
			inside = true
		} else {
			other = Ref{subject.Kind, subject.Namespace, subject.Name}.String()
		}
	}
	return inside, other
}

// findAccess takes a ClusterRoleBinding whose subjects are all in the namespaces, and a ClusterRole that
// only such bindings grant.
func (e *exclusive) findAccess() {
	for _, binding := range e.bindings {
		if inside, other := e.subjectsOf(binding); inside && binding.Namespace == "" && !builtIn(binding) {
			e.decide(2, binding, other)
		}
	}
	granted, others := map[*rbacv1.ClusterRole]bool{}, map[*rbacv1.ClusterRole]string{}
	for _, binding := range e.bindings {
		if role := e.roleOf(binding); slices.Contains(e.going[2], object(binding)) {
			granted[role] = true
		} else if !e.scope.has(binding) {
			others[role] = refOf(binding).String()
		}
	}
	for _, o := range e.objects {
		role := e.roles[refOf(o)]
		if role == nil || role.Namespace != "" || builtIn(role) {
			continue
		}
		if e.scope.namespaces[releaseNamespace(role)] {
			e.decide(1, role, others[role])
		} else if granted[role] && !aggregated(role) {
			e.decide(1, role, others[role])
		}
	}
}

// aggregated reports whether a role also lends its rules to another.
func aggregated(role *rbacv1.ClusterRole) bool {
	for key := range role.Labels {
		if strings.Contains(key, "aggregate-to-") {
			return true
		}
	}
	return false
}
