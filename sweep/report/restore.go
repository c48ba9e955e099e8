package report

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Each value is a quoted string, so that no tag can add to the YAML.
const persistentVolume = `apiVersion: v1
kind: PersistentVolume
metadata:
  name: %s
spec:
  capacity:
    storage: %dGi
  accessModes: [ReadWriteOnce]
  persistentVolumeReclaimPolicy: Retain
  storageClassName: ""
  csi:
    driver: ebs.csi.aws.com
    volumeHandle: %s
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions:
            - key: topology.kubernetes.io/zone
              operator: In
              values: [%s]
`

// OfRestore reports a volume that was brought back.
func OfRestore(restored *sweep.Restored) *Document {
	from, volume := restored.From, restored.Volume
	d := New("restore", restored.Account, []string{from.Region}, sweep.Done)
	name := cmp.Or(from.Tags.Get("kubernetes.io/created-for/pv/name"), string(volume.ID))
	manifest := fmt.Sprintf(persistentVolume, strconv.QuoteToASCII(name), from.GiB, strconv.QuoteToASCII(string(volume.ID)), strconv.QuoteToASCII(from.Zone))
	if claim, namespace := from.Tags.Get("kubernetes.io/created-for/pvc/name"), from.Tags.Get("kubernetes.io/created-for/pvc/namespace"); claim != "" && namespace != "" {
		manifest += fmt.Sprintf("  claimRef:\n    namespace: %s\n    name: %s\n", strconv.QuoteToASCII(namespace), strconv.QuoteToASCII(claim))
	}
	d.Restored = &Restored{Volume: RefOf(volume), From: from.Volume, Snapshot: from.Snapshot, PersistentVolume: manifest}
	d.Summary = fmt.Sprintf("Restored %s from %s as %s (%d GiB of %s in %s), with the tag %s.",
		from.Volume, from.Snapshot, volume.ID, from.GiB, from.Type, from.Zone, resource.KeepTag)
	return d
}

// OfKeep reports the resources that were given the keep tag.
func OfKeep(regions []string, kept []*resource.Resource) *Document {
	d := New("keep", "", regions, sweep.Done)
	d.Kept = items(kept)
	for i := range d.Kept {
		d.Kept[i].Reason, d.Kept[i].Why = "keep-tag", "protected by "+resource.KeepTag
	}
	if len(kept) > 0 {
		d.Summary = fmt.Sprintf("No sweep will touch %s, or what it needs. To undo that, remove the tag.", count(len(kept), "resource"))
	}
	return d
}
