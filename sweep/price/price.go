// Package price estimates what a resource costs while it merely exists.
package price

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// Basis says where the figures come from. The head of prices.csv has the detail.
const Basis = "Estimated from public copies of AWS's on-demand list prices (2021-07 to 2026-11), without traffic, discounts or tax."

// Monthly is what the resource costs a month, in US dollars. Where its price or size is not known,
// no other region's or type's stands in for it.
func Monthly(r *resource.Resource) (usd float64, known bool) {
	kind, usage := r.Kind.Name, r.Usage
	switch kind {
	case "instance":
		return instance(r)
	case "volume":
		return volume(r)
	case "snapshot", "own-snapshot":
		return cost(path.Join("snapshot", cmp.Or(usage.Type, "standard")), r.Region, usage.Units)
	case "bucket":
		if usage.Type != resource.WholeBucket {
			return 0, false
		}
		return cost(kind, r.Scope, usage.Units)
	case "endpoint":
		if usage.Type == "Gateway" {
			return 0, true
		}
		return cost(path.Join(kind, usage.Type), r.Region, usage.Units)
	case "log-group", "file-system":
		return cost(kind, r.Region, usage.Units)
	case "balancer", "classic-balancer", "nat-gateway", "address", "eks-cluster", "dns-zone", "transit-attachment", "vpn-connection":
		return cost(path.Join(kind, usage.Type), r.Region, 1)
	}
	return 0, !r.Is(resource.Unhandled)
}

// smallSizes are the instance sizes below xlarge, as multiples of large.
var smallSizes = map[string]float64{"nano": 1.0 / 16, "micro": 1.0 / 8, "small": 1.0 / 4, "medium": 1.0 / 2, "large": 1}

func instance(r *resource.Resource) (usd float64, known bool) {
	if r.State == resource.Stopped {
		return 0, true // Its volumes are priced by themselves.
	}
	if usd, known := cost("instance/"+r.Usage.Type, r.Region, 1); known {
		return usd, true
	}
	family, size, _ := strings.Cut(r.Usage.Type, ".")
	larges, known := smallSizes[size]
	if size == "xlarge" {
		larges = 2
	} else if !known {
		xlarges, err := strconv.Atoi(strings.TrimSuffix(size, "xlarge"))
		if err != nil {
			return 0, false
		}
		larges = 2 * float64(xlarges)
	}
	return cost("instance/"+family+".large", r.Region, larges)
}

// What a gp3 volume has at no charge, and where io2's first tier ends.
const (
	gp3FreeIOPS       = 3000
	gp3FreeThroughput = 125
	io2FirstTierIOPS  = 32000
)

func volume(r *resource.Resource) (usd float64, known bool) {
	var iops, throughput int32
	if spec := r.Volume; spec != nil {
		switch r.Usage.Type {
		case "gp3":
			iops, throughput = spec.IOPS-gp3FreeIOPS, spec.Throughput-gp3FreeThroughput
		case "io1", "io2":
			iops = spec.IOPS
		}
	}
	if r.Usage.Type == "io2" && iops > io2FirstTierIOPS {
		return 0, false
	}
	item := "volume/" + r.Usage.Type
	for _, charge := range []struct {
		item  string
		units float64
	}{{item, r.Usage.Units}, {item + "/iops", float64(iops)}, {item + "/throughput", float64(throughput)}} {
		if charge.units <= 0 {
			continue
		}
		part, known := cost(charge.item, r.Region, charge.units)
		if !known {
			return 0, false
		}
		usd += part
	}
	return usd, r.Usage.Units > 0
}
