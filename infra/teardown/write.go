package teardown

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/kube"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/apply"
	"github.com/clustersweep/clustersweep/sweep/backup"
	"github.com/clustersweep/clustersweep/sweep/cluster"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/report"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// auditReason is the reason in the audit record of a write that is no sweep's.
const auditReason = "teardown"

// lookUp gives a resource as it was last listed. kube asks only about what it has been told of.
func (c *Cloud) lookUp(id resource.ID) *resource.Resource {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.known[id]
}

// sweep plans a sweep of nothing but these, and runs it or a dry run of it.
func (c *Cloud) sweep(ctx context.Context, ids []string, run func(*sweep.Sweeper, context.Context, *sweep.Survey) *sweep.Outcome) (map[string]string, error) {
	policy, global := c.policy(), false
	policy.Only = []resource.ID{} // Were it left nil, an empty list would mean the whole cluster.
	for _, id := range ids {
		r := c.lookUp(resource.ID(id))
		policy.Only, global = append(policy.Only, r.ID), global || r.Kind.Global
		// What no tag claims is the cluster's by its PersistentVolume, or by its security groups.
		if r.Is(resource.Volume|resource.Interface) && !slices.ContainsFunc(cluster.Claims(r), cluster.Claim.Binding) {
			policy.Adopt = append(policy.Adopt, id)
		}
	}
	// Every kind that could keep one of them is read.
	var kinds []string
	for _, k := range c.AWS.In(c.Region).Kinds() {
		if k.Keeps != 0 && (!k.Global || global) {
			kinds = append(kinds, k.Name)
		}
	}
	sweeper := c.sweeper(kinds)
	survey, err := sweeper.Plan(ctx, []string{c.Region}, policy)
	if err != nil {
		return nil, err
	}
	outcome := run(sweeper, ctx, survey)
	found := obstacles(ids, survey, outcome)
	return found, failure(outcome, found)
}

// obstacles says why each of the resources that the survey found does not go.
func obstacles(ids []string, survey *sweep.Survey, outcome *sweep.Outcome) map[string]string {
	why := map[resource.ID]string{}
	for _, r := range survey.Inventory.Resources {
		why[r.ID] = "the sweep did not get to it"
	}
	for _, kept := range report.OfOutcome("", outcome).Kept {
		why[kept.ID] = kept.Why
	}
	for _, d := range outcome.Deleted {
		delete(why, d.ID)
	}
	found := map[string]string{}
	for _, id := range ids {
		if reason, stays := why[resource.ID(id)]; stays {
			found[id] = reason
		}
	}
	return found
}

// failure gives the failed call, if any, that explains an obstacle better than its reason does.
func failure(outcome *sweep.Outcome, found map[string]string) error {
	switch {
	case len(outcome.Failed) > 0:
		return outcome.Failed[0].Err
	case len(found) > 0 && len(outcome.Gaps) > 0:
		return outcome.Gaps[0].Err
	}
	return outcome.Stopped
}

// Check implements kube.Cloud.
func (c *Cloud) Check(ctx context.Context, ids []string) (map[string]string, error) {
	return c.sweep(ctx, ids, (*sweep.Sweeper).DryRun)
}

// Remove implements kube.Cloud.
func (c *Cloud) Remove(ctx context.Context, ids []string) (map[string]string, error) {
	return c.sweep(ctx, ids, (*sweep.Sweeper).Apply)
}

func (c *Cloud) record(ctx context.Context, r *resource.Resource, action kube.Action, calls []resource.Call) error {
	account, err := c.AWS.Account(ctx)
	records := apply.Records(account, r, plan.Action(action), auditReason, calls)
	for i := range records {
		records[i].Clusters = []string{c.Cluster}
	}
	return errors.Join(err, c.sweeper(nil).Record(records))
}

// RecordStep writes the audit record of a write to Kubernetes. Those to AWS have their own.
func (c *Cloud) RecordStep(ctx context.Context, e kube.Event) error {
	if e.Action == "" || e.InAWS() {
		return nil
	}
	call := resource.Call{Operation: "kubernetes:" + string(e.Action)}
	if e.Err != nil {
		call.Error = e.Err.Error()
	}
	object := &resource.Resource{ID: resource.ID(e.Path()), Kind: &resource.Kind{Name: e.Kind}, Region: c.Region}
	return c.record(ctx, object, e.Action, []resource.Call{call})
}

func (c *Cloud) write(ctx context.Context, id resource.ID, action kube.Action, send func(context.Context, *aws.Client) error) error {
	calls, err := c.AWS.Write(ctx, c.Region, send)
	return errors.Join(err, c.record(ctx, c.lookUp(id), action, calls))
}

// Snapshot implements kube.Cloud.
func (c *Cloud) Snapshot(ctx context.Context, id string) (string, error) {
	volume := c.lookUp(resource.ID(id))
	if volume.State != resource.Detached {
		return "", fmt.Errorf("%s is not detached", id)
	}
	c.mu.Lock()
	since := c.attached[volume.ID] // A snapshot from before then lacks what has been written since.
	c.mu.Unlock()
	snapshot, calls, err := c.AWS.Snapshot(ctx, volume, backup.Of(volume, []string{c.Cluster}), since)
	if err = errors.Join(err, c.record(ctx, volume, kube.Snapshot, calls)); err != nil || snapshot == "" {
		return "", cmp.Or(err, fmt.Errorf("%s was deleted by something else before its snapshot", id))
	}
	return string(snapshot), c.AWS.AwaitSnapshot(ctx, c.Region, snapshot)
}

// Keep implements kube.Cloud.
func (c *Cloud) Keep(ctx context.Context, id string) error {
	volume := c.lookUp(resource.ID(id))
	calls, err := c.AWS.Tag(ctx, volume, resource.Tags{{Key: resource.KeepTag, Value: "retained by a teardown"}})
	return errors.Join(err, c.record(ctx, volume, kube.Keep, calls))
}

// Detach implements kube.Cloud.
func (c *Cloud) Detach(ctx context.Context, volume, instance string) error {
	return c.write(ctx, resource.ID(volume), kube.Detach, func(ctx context.Context, client *aws.Client) error {
		_, err := client.EC2.DetachVolume(ctx, &ec2.DetachVolumeInput{VolumeId: &volume, InstanceId: &instance})
		return aws.Ignore(err, "IncorrectState", "InvalidAttachment.NotFound", "InvalidVolume.NotFound")
	})
}

// Freeze implements kube.Cloud.
func (c *Cloud) Freeze(ctx context.Context, group string) error {
	return c.write(ctx, resource.Named("scaling-group", c.Region, group), kube.Freeze, func(ctx context.Context, client *aws.Client) error {
		_, err := client.AutoScaling.SuspendProcesses(ctx, &autoscaling.SuspendProcessesInput{AutoScalingGroupName: &group, ScalingProcesses: []string{"Launch"}})
		return aws.Ignore(err, "ValidationError:not found")
	})
}

// Deregister implements kube.Cloud.
func (c *Cloud) Deregister(ctx context.Context, targetGroup string, instances []string) error {
	inv, err := c.list(ctx, "target-group", "network-interface")
	if err != nil {
		return err
	}
	var addresses []netip.Prefix
	for _, r := range inv.Resources {
		ours, _ := c.ownership(r) // A pod with its own security groups has an interface of its own.
		if ours || slices.ContainsFunc(linked(r, resource.HeldBy), func(id string) bool { return slices.Contains(instances, id) }) {
			addresses = append(addresses, r.Prefixes...)
		}
	}
	health, err := c.AWS.In(c.Region).ELBv2.DescribeTargetHealth(ctx, &elbv2.DescribeTargetHealthInput{TargetGroupArn: &targetGroup})
	if err != nil {
		return aws.Explain(aws.Ignore(err, "TargetGroupNotFound"))
	}
	var targets []types.TargetDescription
	for _, described := range health.TargetHealthDescriptions {
		id := sdk.ToString(described.Target.Id)
		address, _ := netip.ParseAddr(id)
		if slices.Contains(instances, id) || slices.ContainsFunc(addresses, func(p netip.Prefix) bool { return p.Contains(address) }) {
			targets = append(targets, *described.Target)
		}
	}
	if len(targets) == 0 || c.lookUp(resource.ID(targetGroup)) == nil {
		return nil
	}
	return c.write(ctx, resource.ID(targetGroup), kube.Deregister, func(ctx context.Context, client *aws.Client) error {
		_, err := client.ELBv2.DeregisterTargets(ctx, &elbv2.DeregisterTargetsInput{TargetGroupArn: &targetGroup, Targets: targets})
		return err
	})
}
