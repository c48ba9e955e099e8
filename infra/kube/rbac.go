package kube

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
)

// access is who may do what. A Role is read as a ClusterRole, and a RoleBinding as a ClusterRoleBinding,
// that has a namespace.
type access struct {
	roles    map[Ref]*rbacv1.ClusterRole
	bindings []*rbacv1.ClusterRoleBinding
	rules    map[account][]rbacv1.PolicyRule
}

// account is a service account. With no name it is all in the namespace, and with no namespace all there are.
type account struct{ namespace, name string }

func readAccess(r *reader) *access {
	a := &access{roles: map[Ref]*rbacv1.ClusterRole{}, rules: map[account][]rbacv1.PolicyRule{}}
	for _, role := range list[rbacv1.ClusterRole](r, kinds(rbacGroup, "ClusterRole", "Role")...) {
		a.roles[refOf(role)] = role
	}
	a.bindings = list[rbacv1.ClusterRoleBinding](r, kinds(rbacGroup, "ClusterRoleBinding", "RoleBinding")...)
	for _, binding := range a.bindings {
		role := a.roleOf(binding)
		for _, subject := range binding.Subjects {
			who, ok := accountOf(binding, subject)
			if !ok || role == nil {
				continue
			}
			// Kubernetes' own grants to every account are for discovery, and make none of them a controller.
			a.rules[who] = append(a.rules[who], filter(role.Rules, func(rule rbacv1.PolicyRule) bool {
				return who.namespace != "" || slices.Contains(rule.Resources, rbacv1.ResourceAll)
			})...)
		}
	}
	return a
}

// roleOf gives the role that a binding grants, or nil if that does not exist.
func (a *access) roleOf(binding *rbacv1.ClusterRoleBinding) *rbacv1.ClusterRole {
	ref := Ref{Kind: binding.RoleRef.Kind, Name: binding.RoleRef.Name}
	if ref.Kind == "Role" {
		ref.Namespace = binding.Namespace
	}
	return a.roles[ref]
}

// accountOf reads the three ways in which a subject can name service accounts.
func accountOf(binding *rbacv1.ClusterRoleBinding, subject rbacv1.Subject) (account, bool) {
	switch subject.Kind {
	case rbacv1.ServiceAccountKind:
		return account{cmp.Or(subject.Namespace, binding.Namespace), subject.Name}, true
	case rbacv1.UserKind:
		rest, ok := strings.CutPrefix(subject.Name, "system:serviceaccount:")
		namespace, name, _ := strings.Cut(rest, ":")
		return account{namespace, name}, ok
	default:
		namespace, ok := strings.CutPrefix(subject.Name, "system:serviceaccounts:")
		if !ok {
			return account{}, subject.Name == "system:serviceaccounts"
		}
		return account{namespace: namespace}, true
	}
}

// anyGroup stands for whichever API group.
const anyGroup = "?"

// allows reports whether a pod may use one of the verbs on something in an API group.
func (a *access) allows(namespace string, pod *corev1.PodSpec, group string, verbs ...string) bool {
	for _, who := range []account{{namespace, cmp.Or(pod.ServiceAccountName, "default")}, {namespace: namespace}, {}} {
		for _, rule := range a.rules[who] {
			if (group == anyGroup || covers(rule.APIGroups, group)) && covers(rule.Verbs, verbs...) {
				return true
			}
		}
	}
	return false
}

// covers reports whether a rule's list holds a wildcard or any of the values.
func covers[T ~string](listed []T, values ...T) bool {
	return slices.ContainsFunc(listed, func(entry T) bool { return entry == "*" || slices.Contains(values, entry) })
}

// builtIn reports whether Kubernetes or EKS made a role or binding.
func builtIn(o object) bool {
	return o.GetLabels()["kubernetes.io/bootstrapping"] != "" || strings.HasPrefix(o.GetName(), "system:") || strings.HasPrefix(o.GetName(), "eks:")
}
