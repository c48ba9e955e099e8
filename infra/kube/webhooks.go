package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// An admission webhook that fails closed, and whose server is dead, refuses our writes and those of
// Kubernetes' own controllers. One that is served from what we delete is deleted too. Any other is told to
// skip what we delete, and only until the run ends. One that answers is always obeyed.

const bypassName = "clustersweep/teardown"

// webhookConfig is a validating or a mutating one. The fields that we need are the same.
type webhookConfig admissionv1.ValidatingWebhookConfiguration

func isBypass(condition admissionv1.MatchCondition) bool { return condition.Name == bypassName }

func (c *webhookConfig) bypassed() bool {
	return slices.ContainsFunc(c.Webhooks, func(hook admissionv1.ValidatingWebhook) bool {
		return slices.ContainsFunc(hook.MatchConditions, isBypass)
	})
}

// servedFrom reports whether every webhook's server is in scope.
func (c *webhookConfig) servedFrom(s *scope) bool {
	return len(c.Webhooks) > 0 && !slices.ContainsFunc(c.Webhooks, func(hook admissionv1.ValidatingWebhook) bool {
		return hook.ClientConfig.Service == nil || !s.hasNamespace(hook.ClientConfig.Service.Namespace)
	})
}

// deadHooks gives those that fail closed and have no server, or that the API server has failed to call.
func (c *webhookConfig) deadHooks(r *reader, failing func(name string) bool) []admissionv1.ValidatingWebhook {
	unserved := map[Ref]bool{}
	return filter(c.Webhooks, func(hook admissionv1.ValidatingWebhook) bool {
		if hook.FailurePolicy != nil && *hook.FailurePolicy == admissionv1.Ignore {
			return false
		}
		service := hook.ClientConfig.Service
		if service == nil || failing(hook.Name) {
			return failing(hook.Name)
		}
		ref := Ref{Namespace: service.Namespace, Name: service.Name}
		if _, asked := unserved[ref]; !asked {
			unserved[ref] = !r.serves(ref)
		}
		return unserved[ref]
	})
}

// serves reports whether a Service has somewhere to send a request.
func (r *reader) serves(service Ref) bool {
	named := listIn[corev1.Service](r, service.Namespace, metav1.ListOptions{FieldSelector: "metadata.name=" + service.Name}, serviceKind)
	if len(named) == 0 || named[0].Spec.Type == corev1.ServiceTypeExternalName {
		return len(named) > 0
	}
	its := metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + service.Name}
	return slices.ContainsFunc(listIn[discoveryv1.EndpointSlice](r, service.Namespace, its, endpointSliceKind), func(slice *discoveryv1.EndpointSlice) bool {
		return slices.ContainsFunc(slice.Endpoints, func(e discoveryv1.Endpoint) bool { return e.Conditions.Ready == nil || *e.Conditions.Ready })
	})
}

var failedCall = regexp.MustCompile(`failed calling webhook "([^"]+)"`)

// noteFailingWebhook learns of a dead webhook from an error, and reports whether the error was of one.
func (r *run) noteFailingWebhook(message string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	calls := failedCall.FindAllStringSubmatch(message, -1)
	for _, call := range calls {
		r.failing[call[1]] = true
	}
	return len(calls) > 0
}

// touched gives the objects that a teardown of part of a cluster may change.
func (plan *Plan) touched() []object {
	stepped := map[Ref]bool{}
	for _, step := range plan.Steps {
		stepped[step.Ref] = true
	}
	return filter(plan.survey.objects, func(o object) bool { return plan.scope.has(o) || stepped[refOf(o)] })
}

// inTheWay reports whether a webhook is asked about a change that the teardown needs.
func (plan *Plan) inTheWay(c *Client, hook admissionv1.ValidatingWebhook) bool {
	selector, err := metav1.LabelSelectorAsSelector(hook.NamespaceSelector)
	return slices.ContainsFunc(plan.touched(), func(o object) bool {
		if namespace := plan.survey.namespaces[o.GetNamespace()]; namespace != nil && err == nil && !selector.Matches(labels.Set(namespace.Labels)) {
			return false
		}
		resource := c.resources[kindOf(o)]
		return slices.ContainsFunc(hook.Rules, func(rule admissionv1.RuleWithOperations) bool {
			changes := covers(rule.Operations, admissionv1.Update, admissionv1.Delete) && covers(rule.Resources, resource.Resource, "*/*", resource.Resource+"/*")
			evicts := covers(rule.Operations, admissionv1.Create) && kindOf(o) == podKind &&
				slices.ContainsFunc(rule.Resources, func(name string) bool { return slices.Contains([]string{"pods/eviction", "pods/*", "*/*"}, name) })
			return covers(rule.APIGroups, resource.Group) && (changes || evicts)
		})
	})
}

// bypass is the condition, in CEL, under which a dead webhook is still called: for whatever is created,
// and whatever is out of scope.
func (plan *Plan) bypass() admissionv1.MatchCondition {
	ours := "true"
	if !plan.scope.whole {
		namespaces, names := maps.Clone(plan.scope.namespaces), map[string]bool{}
		for _, o := range plan.touched() {
			if o.GetNamespace() == "" {
				names[o.GetName()] = true
			} else {
				namespaces[o.GetNamespace()] = true
			}
		}
		ours = fmt.Sprintf("(has(request.namespace) ? request.namespace in %s : has(request.name) && request.name in %s)", celList(namespaces), celList(names))
	}
	const changes = "(request.operation in ['UPDATE', 'DELETE'] || has(request.subResource) && request.subResource == 'eviction')"
	return admissionv1.MatchCondition{Name: bypassName, Expression: fmt.Sprintf("!(%s && %s)", changes, ours)}
}

func celList(set map[string]bool) string {
	quoted, _ := json.Marshal(append([]string{""}, slices.Sorted(maps.Keys(set))...))
	return string(quoted)
}

func (p *planner) clearWebhooks() {
	for _, c := range p.webhooks {
		for _, hook := range c.deadHooks(p.read, func(string) bool { return false }) {
			if c.servedFrom(p.scope) {
				p.remove(Delete, c, hook.Name)
			} else if p.inTheWay(p.Client, hook) {
				p.step(Bypass, refOf(c), hook.Name)
				p.keep(refOf(c), DeadWebhook, hook.Name)
			}
		}
	}
}

func (p *pass) clearWebhooks() {
	failing := func(name string) bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return p.failing[name]
	}
	for _, c := range list[webhookConfig](p.read, webhookKinds...) {
		dead := c.deadHooks(p.read, failing)
		if len(dead) > 0 && c.servedFrom(p.scope) {
			p.delete(c)
			continue
		}
		var names []string
		var changes []tree
		for _, hook := range dead {
			if (failing(hook.Name) || p.plan.inTheWay(p.Client, hook)) && !slices.Contains(hook.MatchConditions, p.plan.bypass()) {
				names = append(names, hook.Name)
				changes = append(changes, tree{"name": hook.Name, "matchConditions": []admissionv1.MatchCondition{p.plan.bypass()}})
			}
		}
		if len(changes) > 0 {
			p.bypassed = true
			p.write(Bypass, c, strings.Join(names, ", "), func(ctx context.Context) error { return p.patchHooks(ctx, c, changes) })
		}
	}
}

// patchHooks merges by name, and so leaves every other field and condition as it is.
func (r *run) patchHooks(ctx context.Context, c *webhookConfig, changes []tree) error {
	body, err := json.Marshal(tree{"webhooks": changes})
	if err == nil {
		_, err = r.Client.endpointOf(c).Patch(ctx, c.Name, types.StrategicMergePatchType, body, metav1.PatchOptions{})
	}
	return err
}

// restoreWebhooks takes our conditions off again, a killed run's too, however this run ended.
func (r *run) restoreWebhooks(ctx context.Context) error {
	if !r.bypassed {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reachTimeout)
	defer cancel()
	read := &reader{Client: r.Client, ctx: ctx}
	for _, c := range filter(list[webhookConfig](read, webhookKinds...), (*webhookConfig).bypassed) {
		var changes []tree
		for _, hook := range c.Webhooks {
			if slices.ContainsFunc(hook.MatchConditions, isBypass) {
				changes = append(changes, tree{"name": hook.Name, "matchConditions": []tree{{"name": bypassName, "$patch": "delete"}}})
			}
		}
		err := r.patchHooks(ctx, c, changes)
		r.emit(Event{Step: Step{Phase: r.phase, Action: Restore, Ref: refOf(c)}, Err: err})
		read.fail(err)
	}
	if err := read.failure(); err != nil {
		return fmt.Errorf("taking the condition %s off the webhooks again: %w", bypassName, err)
	}
	return nil
}
