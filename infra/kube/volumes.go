package kube

import (
	"context"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
)

// The Volumes phase waits for each EBS volume to be detached, snapshots it, and only then lets its claim go.

func (p *planner) volumes() {
	all := p.storage()
	for _, v := range all {
		if v.doomed && v.id != "" && !p.SkipSnapshots {
			p.step(Snapshot, volumeRef(v.id), v.claim().Path())
		}
	}
	for _, claim := range within(p.scope, p.claims) {
		p.remove(Delete, claim, "")
	}
	for _, v := range all {
		if v.doomed && v.id != "" {
			p.step(Delete, volumeRef(v.id), refOf(v).String())
		}
		if v.doomed || p.has(v) {
			p.remove(Delete, v, "")
		}
		if !v.doomed {
			p.keep(refOf(v), Retained, v.location())
		}
	}
}

func (r *run) volumes(ctx context.Context) error {
	safe := map[string]bool{} // by the PersistentVolume's name
	return r.reconcile(ctx,
		func(p *pass) { p.holdVolumes(func(storage) bool { return true }) }, // Some may have been bound since.
		(*pass).detachVolumes,
		func(p *pass) { p.snapshotVolumes(safe) },
		func(p *pass) { p.deleteStorage(safe) })
}

func (p *pass) holdVolumes(chosen func(storage) bool) {
	for _, v := range filter(p.storage(), chosen) {
		if action := v.protection(); action != "" {
			p.setPolicy(action, v, corev1.PersistentVolumeReclaimRetain)
		}
		if v.needsKeepTag() {
			p.once(Keep, volumeRef(v.id), refOf(v).String(), func(ctx context.Context) error { return p.Cloud.Keep(ctx, v.id) })
		}
	}
}

func (p *pass) setPolicy(action Action, v storage, policy corev1.PersistentVolumeReclaimPolicy) {
	var mark *string
	if action == Hold {
		mark = new("true")
	}
	p.patch(action, v, "", tree{
		"metadata": tree{"annotations": tree{heldAnnotation: mark}},
		"spec":     tree{"persistentVolumeReclaimPolicy": policy},
	})
}

// users gives a pod for each claim that is still mounted.
func (p *pass) users() map[Ref]Ref {
	users := map[Ref]Ref{}
	for _, pod := range p.pods() {
		if grace := pod.DeletionGracePeriodSeconds; grace == nil || *grace > 0 {
			for _, claim := range claimsOf(pod) {
				users[claim] = refOf(pod)
			}
		}
	}
	return users
}

func (p *pass) detachVolumes() {
	users := p.users()
	for _, v := range p.storage() {
		if user, mounted := users[v.claim()]; mounted {
			p.block(refOf(v), InUse, user.String())
			continue
		}
		for _, instance := range v.volume.AttachedTo {
			if v.sharer == nil {
				p.detach(v, instance)
			}
		}
	}
}

// detach waits for the driver, and stands in for a dead one once the kubelet has unmounted the volume.
func (p *pass) detach(v storage, instance string) {
	m := p.machines()
	nodes := filter(m.sorted(), func(node *corev1.Node) bool { return m.instanceOf(node) == instance })
	if len(nodes) == 0 && !v.doomed { // Someone else has taken on what we keep anyway.
		return
	}
	waited := p.since("detach " + v.id)
	switch unmounted := len(nodes) > 0 && !mounts(nodes[0], v.id); {
	case unmounted && (waited > p.ControllerWait || !p.driverAlive(v)):
		p.once(Detach, volumeRef(v.id), instance, func(ctx context.Context) error { return p.Cloud.Detach(ctx, v.id, instance) })
		if waited > 2*p.ControllerWait+troubleLimit {
			p.block(refOf(v), Attached, instance)
			return
		}
	case waited > p.ControllerWait:
		p.block(refOf(v), Attached, instance)
		return
	}
	p.wait(refOf(v), Attached, instance)
}

func mounts(node *corev1.Node, volume string) bool {
	return slices.ContainsFunc(node.Status.VolumesInUse, func(name corev1.UniqueVolumeName) bool { return strings.HasSuffix(string(name), volume) })
}

func (p *pass) driverAlive(v storage) bool {
	return v.Spec.CSI != nil && v.Spec.CSI.Driver != ebsDrivers[0] || p.alive(ebsDriver)
}

// snapshotVolumes marks as safe what may now be deleted. Snapshots run side by side, however many they are.
func (p *pass) snapshotVolumes(safe map[string]bool) {
	all := p.storage()
	if p.read.failure() != nil {
		return
	}
	var snapshots sync.WaitGroup
	errs := make([]error, len(all))
	for i, v := range all {
		if why, failed := p.obstacles[v.id]; failed {
			p.block(refOf(v), Failed, why)
			continue
		}
		if p.left(refOf(v)) || safe[v.Name] {
			continue
		}
		safe[v.Name] = true
		if v.doomed && v.id != "" && !p.SkipSnapshots {
			p.wait(volumeRef(v.id), Sent, string(Snapshot))
			snapshots.Go(func() {
				step := Step{Phase: p.phase, Action: Snapshot, Ref: volumeRef(v.id)}
				step.Detail, errs[i] = p.Cloud.Snapshot(p.read.ctx, v.id)
				p.emit(Event{Step: step, Err: errs[i]})
			})
		}
	}
	snapshots.Wait()
	for i, err := range errs {
		if err != nil {
			safe[all[i].Name], p.obstacles[all[i].id] = false, err.Error()
		}
	}
}

func (p *pass) deleteStorage(safe map[string]bool) {
	claims, users := map[string]*corev1.PersistentVolumeClaim{}, p.users()
	all := p.storage()
	for _, claim := range within(p.scope, list[corev1.PersistentVolumeClaim](p.read, claimKind)) {
		claims[claim.Spec.VolumeName] = claim
		unsafe := slices.ContainsFunc(all, func(v storage) bool { return v.Name == claim.Spec.VolumeName && !safe[v.Name] })
		if user, mounted := users[refOf(claim)]; mounted {
			p.block(refOf(claim), InUse, user.String())
		} else if unsafe {
			p.block(refOf(claim), Holds, Ref{Kind: volumeKind.Kind, Name: claim.Spec.VolumeName}.String())
		} else if p.delete(claim) {
			p.finalize(claim)
		}
	}
	attachments, due := list[storagev1.VolumeAttachment](p.read, attachmentKind), map[string]Ref{}
	for _, v := range all {
		if !safe[v.Name] || claims[v.Name] != nil {
			continue
		}
		for _, attachment := range attachments {
			if name := attachment.Spec.Source.PersistentVolumeName; name != nil && *name == v.Name && v.sharer == nil && p.delete(attachment) {
				p.finalize(attachment)
			}
		}
		p.deleteVolume(v, due)
	}
	p.sweep(Delete, due)
}

// deleteVolume ends a PersistentVolume whose claim is gone, adding to due what a dead driver has left.
func (p *pass) deleteVolume(v storage, due map[string]Ref) {
	switch {
	case v.doomed && v.id != "" && held(v.PersistentVolume):
		p.setPolicy(Release, v, corev1.PersistentVolumeReclaimDelete)
	case v.doomed && v.id != "":
		// A driver deletes only a volume that it made, and that has had a claim.
		drivers := v.Annotations["pv.kubernetes.io/provisioned-by"] != "" && v.Spec.ClaimRef != nil
		if drivers && p.driverAlive(v) && p.since("delete "+v.id) < p.ControllerWait {
			p.wait(refOf(v), InAWS, volumeRef(v.id).String())
		} else {
			due[v.id] = volumeRef(v.id)
		}
	case v.doomed || p.has(v): // In a cluster that lives on, a retained one stays, to be bound again.
		if p.delete(v) {
			p.finalize(v)
		}
	}
}
