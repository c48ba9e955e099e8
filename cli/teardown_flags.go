package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/clustersweep/clustersweep/infra/kube"
	"github.com/clustersweep/clustersweep/sweep/policy"
)

// sweepOnlyFlags shape the sweep that follows under --all.
var sweepOnlyFlags = []string{"network", "include", "delete-data"}

func teardownFlags() []cli.Flag {
	const category = "Kubernetes:"
	shared := slices.DeleteFunc(slices.Concat(scopeFlags(), accountFlags()), func(flag cli.Flag) bool {
		return slices.Contains([]string{"orphans", "grace", "allow-live", "all-regions"}, flag.Names()[0])
	})
	return slices.Concat(shared, outputFlags(reportFormats...), []cli.Flag{
		yesFlag(), auditFlag(),
		&cli.BoolFlag{Name: "all", Usage: "go on to sweep the control plane and all else that is the cluster's"},
		&cli.StringSliceFlag{Name: "namespace", Usage: "remove only the namespace with this exact `NAME`, and what served only it"},
		&cli.BoolFlag{Name: "stuck", Usage: "finish only what is already being deleted"},
		&cli.StringFlag{Name: "kubeconfig", Category: category, TakesFile: true, Usage: "read this `FILE`; EKS needs none"},
		&cli.StringFlag{Name: "context", Category: category, Usage: "use this `CONTEXT` of the kubeconfig"},
		&cli.StringFlag{Name: "controller-wait", Category: category, Value: "2m", Usage: "do a running controller's work for it after this `DURATION`"},
		&cli.StringFlag{Name: "budget-wait", Category: category, Value: "1m", Usage: "pass disruption budgets after this `DURATION`"},
		&cli.StringSliceFlag{Name: "strip-finalizer", Category: category, Usage: "remove the finalizer with this `NAME` although its work is not done"},
	})
}

func (s *session) teardownOptions() (kube.Options, error) {
	c := s.flags
	o := kube.Options{
		Namespaces: list(c, "namespace"), Stuck: c.Bool("stuck"), Strip: list(c, "strip-finalizer"),
		KeepVolumes: s.rules.Volumes == policy.KeepVolumes, SkipSnapshots: s.rules.Volumes == policy.DeleteVolumes,
	}
	if _, err := arguments(c, 0, 0); err != nil {
		return o, err
	}
	if len(s.clusters) != 1 || strings.TrimSpace(s.clusters[0]) == "" {
		return o, usage("name one cluster with --cluster NAME")
	}
	o.Cluster = s.clusters[0]
	// An empty shell variable must not widen the teardown, or send it to the current context.
	if c.IsSet("namespace") && len(o.Namespaces) == 0 {
		return o, usage("--namespace cannot be empty")
	}
	for _, flag := range []string{"kubeconfig", "context"} {
		if c.IsSet(flag) && c.String(flag) == "" {
			return o, usage("--%s cannot be empty", flag)
		}
	}
	for _, name := range o.Namespaces {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return o, usage("--namespace: %q is not the name of a namespace", name)
		}
		if slices.Contains([]string{"default", "kube-system", "kube-public", "kube-node-lease"}, name) && !o.Stuck {
			return o, usage("--namespace: %s is Kubernetes' own, and goes only with the cluster", name)
		}
	}
	if c.Bool("all") && !o.Whole() {
		return o, usage("--all takes the whole cluster, so it cannot be combined with --namespace or --stuck")
	}
	if i := slices.IndexFunc(sweepOnlyFlags, c.IsSet); i >= 0 && !c.Bool("all") {
		return o, usage("--%s is for the sweep that follows, and so needs --all", sweepOnlyFlags[i])
	}
	for flag, wait := range map[string]*time.Duration{"controller-wait": &o.ControllerWait, "budget-wait": &o.BudgetWait} {
		parsed, err := policy.ParseDuration(c.String(flag))
		if err != nil {
			return o, usage("--%s: %w", flag, err)
		}
		*wait = time.Duration(parsed)
	}
	if o.ControllerWait < time.Second {
		return o, usage("--controller-wait must be at least 1s")
	}
	return o, nil
}
