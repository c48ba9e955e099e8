package kube

import (
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// heldAnnotation marks a PersistentVolume that we set to Retain only until its snapshot is complete.
const heldAnnotation = "clustersweep/held"

// storage is a PersistentVolume in scope, and its fate.
type storage struct {
	*corev1.PersistentVolume
	id     string // of its EBS volume, if that exists
	volume Volume
	// doomed is set if the EBS volume is to be deleted, or has been.
	doomed bool
	// sharer is another PersistentVolume that keeps the same EBS volume.
	sharer *corev1.PersistentVolume
}

func sortStorage(t *Teardown, s *scope, pvs []*corev1.PersistentVolume, ebs map[string]Volume) []storage {
	keepers := map[string]*corev1.PersistentVolume{}
	for _, pv := range pvs {
		if id := ebsVolumeOf(pv); !s.hasVolume(pv) || !deletesStorage(pv) && keepers[id] == nil {
			keepers[id] = pv
		}
	}
	var found []storage
	for _, pv := range filter(pvs, s.hasVolume) {
		id := ebsVolumeOf(pv)
		volume, exists := ebs[id]
		v := storage{PersistentVolume: pv, volume: volume}
		v.doomed = id != "" && keepers[id] == nil && volume.Protection == "" && !t.KeepVolumes
		if exists {
			v.id = id
		}
		if keeper := keepers[id]; exists && keeper != nil && !s.hasVolume(keeper) {
			v.sharer = keeper
		}
		found = append(found, v)
	}
	return found
}

func (p *planner) storage() []storage { return sortStorage(p.Teardown, p.scope, p.pvs, p.ebs) }

func (p *pass) storage() []storage {
	pvs := list[corev1.PersistentVolume](p.read, volumeKind)
	if !slices.ContainsFunc(pvs, p.hasVolume) {
		return nil
	}
	return sortStorage(p.Teardown, p.scope, pvs, ask(p.read, p.Cloud.Volumes))
}

// ebsVolumeOf gives the ID of the EBS volume behind a PersistentVolume, if it is one.
func ebsVolumeOf(pv *corev1.PersistentVolume) string {
	if source := pv.Spec.AWSElasticBlockStore; source != nil {
		return path.Base(source.VolumeID) // aws://zone/vol-1
	}
	if source := pv.Spec.CSI; source != nil && slices.Contains(ebsDrivers, source.Driver) {
		return source.VolumeHandle
	}
	return ""
}

func retains(pv *corev1.PersistentVolume) bool {
	return pv.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRetain
}

func held(pv *corev1.PersistentVolume) bool { return pv.Annotations[heldAnnotation] != "" }

// deletesStorage reports whether the user's own policy is that the storage goes with its claim.
func deletesStorage(pv *corev1.PersistentVolume) bool {
	return pv.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete || held(pv)
}

func (v storage) claim() Ref {
	if claim := v.Spec.ClaimRef; claim != nil {
		return Ref{claimKind.Kind, claim.Namespace, claim.Name}
	}
	return Ref{}
}

// protection gives the change that keeps a driver from destroying the storage, if one is needed.
func (v storage) protection() Action {
	switch {
	case v.doomed && !retains(v.PersistentVolume): // Even if AWS does not show it here, a driver might find it.
		return Hold
	case !v.doomed && (!retains(v.PersistentVolume) || held(v.PersistentVolume)):
		return Retain
	}
	return ""
}

func (v storage) needsKeepTag() bool {
	return !v.doomed && v.id != "" && v.volume.Protection == "" && v.sharer == nil
}

// location says where storage that stays can be found.
func (v storage) location() string {
	switch {
	case v.id != "":
		return v.id
	case v.Spec.CSI != nil:
		return v.Spec.CSI.Driver + " " + v.Spec.CSI.VolumeHandle
	case v.Spec.NFS != nil:
		return v.Spec.NFS.Server + ":" + v.Spec.NFS.Path
	}
	return "storage class " + v.Spec.StorageClassName
}
