// Package teardown is the AWS side of a teardown, built on the sweep, and its reports.
package teardown

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/kube"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/apply"
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/policy"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Cloud is one cluster's part of an account. It implements kube.Cloud.
type Cloud struct {
	AWS             *aws.Cloud
	Cluster, Region string
	Rules           policy.Rules
	Audit           func(apply.Record) error // may be nil

	mu sync.Mutex
	// known is each resource as it was last listed, and attached is when a volume last was.
	known    map[resource.ID]*resource.Resource
	attached map[resource.ID]time.Time
}

// narrowed is the account with only some kinds in sight.
type narrowed struct {
	*aws.Cloud
	kinds []string
}

func (n narrowed) List(ctx context.Context, reading resource.Reading) ([]*resource.Resource, []resource.Gap) {
	reading.Kinds = n.kinds
	return n.Cloud.List(ctx, reading)
}

func (narrowed) Strays(context.Context, resource.Reading, []string) ([]*resource.Resource, error) {
	return nil, nil
}

func (c *Cloud) sweeper(kinds []string) *sweep.Sweeper {
	return &sweep.Sweeper{Cloud: narrowed{c.AWS, kinds}, Audit: c.Audit}
}

func (c *Cloud) policy() plan.Policy {
	return plan.Policy{Rules: c.Rules, Clusters: []string{c.Cluster}, AllowLive: true}
}

// list fails unless it read every one of the kinds whole, in an account and a region that the rules allow.
func (c *Cloud) list(ctx context.Context, kinds ...string) (*resource.Inventory, error) {
	rules := c.Rules
	rules.SkipKinds = nil
	inv, err := c.sweeper(kinds).List(ctx, []string{c.Region}, rules)
	if err != nil {
		return nil, err
	}
	if len(inv.Gaps) > 0 {
		return nil, inv.Gaps[0].Err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known == nil {
		c.known, c.attached = map[resource.ID]*resource.Resource{}, map[resource.ID]time.Time{}
	}
	for _, r := range inv.Resources {
		if c.known[r.ID] = r; r.Is(resource.Volume) && r.State != resource.Detached {
			c.attached[r.ID] = r.Seen
		}
	}
	return inv, nil
}

// ownership reports whether the cluster owns a resource, and names another that has a say in it.
func (c *Cloud) ownership(r *resource.Resource) (ours bool, other string) {
	for _, claim := range cluster.Claims(r) {
		if claim.Cluster == c.Cluster {
			ours = claim.Stance == cluster.Owns
		} else if claim.Binding() || claim.Stance == cluster.Joins {
			other = claim.Cluster
		}
	}
	return ours, other
}

// protection says what in the rules or in a resource's tags forbids deleting it, if anything does.
func (c *Cloud) protection(r *resource.Resource) string {
	if tag, ok := c.Rules.Protecting(r.Tags); ok {
		return "it has the tag " + tag.Key
	}
	if slices.Contains(c.Rules.SkipKinds, r.Kind.Name) {
		return "its kind is skipped"
	}
	for _, claim := range cluster.Claims(r) {
		if claim.Binding() && (claim.Cluster != c.Cluster || claim.Stance != cluster.Owns) {
			return "it has the tag " + claim.Tag.String()
		}
	}
	return ""
}

func linked(r *resource.Resource, relation resource.Relation) []string {
	var ids []string
	for _, link := range r.Links {
		if link.Relation == relation {
			ids = append(ids, string(link.To))
		}
	}
	return ids
}

// Instances implements kube.Cloud.
func (c *Cloud) Instances(ctx context.Context) (map[string]kube.Instance, error) {
	inv, err := c.list(ctx, "instance", "scaling-group")
	if err != nil {
		return nil, err
	}
	instances := map[string]kube.Instance{}
	for _, n := range resource.Connect(inv.Resources).Nodes {
		if !n.Is(resource.Machine) {
			continue
		}
		instance := kube.Instance{
			Spared: c.protection(n.Resource), Managed: len(linked(n.Resource, resource.Outlasts)) > 0,
			Karpenter: n.Tags.HasPrefix("karpenter.sh/nodepool", "karpenter.sh/provisioner-name"), NodeClaim: n.Tags.Get("karpenter.sh/nodeclaim"),
		}
		instance.Ours, instance.Other = c.ownership(n.Resource)
		if group := n.Owner; group != nil {
			instance.Group = group.Name
			if ours, _ := c.ownership(group.Resource); !ours {
				instance.Spared = fmt.Sprintf("no tag says that its scaling group %s is the cluster's", group.Name)
			} else if why := c.protection(group.Resource); why != "" {
				instance.Spared = fmt.Sprintf("its scaling group %s stays, as %s", group.Name, why)
			}
		}
		instances[string(n.ID)] = instance
	}
	return instances, nil
}

// Volumes implements kube.Cloud.
func (c *Cloud) Volumes(ctx context.Context) (map[string]kube.Volume, error) {
	inv, err := c.list(ctx, "volume")
	if err != nil {
		return nil, err
	}
	volumes := map[string]kube.Volume{}
	for _, r := range inv.Resources {
		volume := kube.Volume{AttachedTo: linked(r, resource.HeldBy), Protection: c.protection(r)}
		if r.Outsider != "" {
			volume.AttachedTo = append(volume.AttachedTo, r.Outsider)
		}
		volumes[string(r.ID)] = volume
	}
	return volumes, nil
}

// stackTags are the tags by which balancer controllers name the object that they made something for.
var stackTags = map[string]string{
	"kubernetes.io/service-name": "Service", "service.k8s.aws/stack": "Service", "service.eks.amazonaws.com/stack": "Service",
	"ingress.k8s.aws/stack": "Ingress", "ingress.eks.amazonaws.com/stack": "Ingress",
	"gateway.k8s.aws.alb/stack": "Gateway", "gateway.k8s.aws.nlb/stack": "Gateway",
}

func madeFor(tags resource.Tags) kube.Ref {
	for _, tag := range tags {
		if kind := stackTags[tag.Key]; kind != "" {
			if namespace, name, ok := strings.Cut(tag.Value, "/"); ok {
				return kube.Ref{Kind: kind, Namespace: namespace, Name: name}
			}
			return kube.Ref{Kind: kube.IngressGroup, Name: tag.Value}
		}
	}
	return kube.Ref{}
}

func productOf(r *resource.Resource) kube.Product {
	return kube.Product{ID: string(r.ID), Ref: kube.Ref{Kind: r.Kind.Name, Name: r.Short()}, Name: r.Name}
}

// Balancing implements kube.Cloud.
func (c *Cloud) Balancing(ctx context.Context) ([]kube.Product, error) {
	inv, err := c.list(ctx, "balancer", "classic-balancer", "target-group", "security-group")
	if err != nil {
		return nil, err
	}
	balancers := map[string]kube.Ref{}
	for _, r := range inv.Resources {
		if r.Is(resource.Balancer) {
			balancers[r.Name] = madeFor(r.Tags)
		}
	}
	var products []kube.Product
	for _, r := range inv.Resources {
		product := productOf(r)
		product.For = madeFor(r.Tags)
		made := product.For != kube.Ref{} || r.Tags.Get("elbv2.k8s.aws/resource") == "backend-sg"
		// The cloud provider ties a group to its Service only through the name of the balancer.
		if balancer, ok := strings.CutPrefix(r.Name, "k8s-elb-"); ok && r.Is(resource.Group) {
			made, product.For = true, balancers[balancer]
		}
		ours, _ := c.ownership(r)
		if product.Ours = ours && made; r.Is(resource.Balancer) {
			product.DNSName = string(r.Aliases[len(r.Aliases)-1])
		} else if !product.Ours {
			continue
		}
		products = append(products, product)
	}
	return products, nil
}

// Launching implements kube.Cloud.
func (c *Cloud) Launching(ctx context.Context) ([]kube.Product, error) {
	inv, err := c.list(ctx, "launch-template", "instance-profile")
	if err != nil {
		return nil, err
	}
	var products []kube.Product
	for _, r := range inv.Resources {
		class := r.Tags.Get("karpenter.k8s.aws/ec2nodeclass")
		region, regional := r.Tags.Lookup("topology.kubernetes.io/region")
		if ours, _ := c.ownership(r); ours && class != "" && (!regional || region == c.Region) {
			product := productOf(r)
			product.Ours, product.For = true, kube.Ref{Kind: "EC2NodeClass", Name: class}
			products = append(products, product)
		}
	}
	return products, nil
}

// LooseInterfaces implements kube.Cloud. They are the cluster's where a sweep would take them.
func (c *Cloud) LooseInterfaces(ctx context.Context) ([]kube.Product, error) {
	inv, err := c.list(ctx, "network-interface", "security-group", "instance")
	if err != nil {
		return nil, err
	}
	topology := resource.Connect(inv.Resources)
	var products []kube.Product
	for _, d := range plan.Decide(inv, c.policy(), time.Now()).Deletions {
		if d.Is(resource.Interface) && d.State == resource.Detached && d.Host != "" && topology.Find(d.Host) == nil {
			product := productOf(d.Resource)
			product.Ours = true
			products = append(products, product)
		}
	}
	return products, nil
}
