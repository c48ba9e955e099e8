package price

import (
	"cmp"
	"math"
	"testing"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

func TestMonthly(t *testing.T) {
	const unknown = -1
	type r = resource.Resource
	use := func(of string, units float64) resource.Usage { return resource.Usage{Type: of, Units: units} }
	for name, tc := range map[string]struct {
		kind string
		r    r
		want float64
	}{
		"NAT gateway":               {"nat-gateway", r{}, 32.85},
		"NAT gateway in São Paulo":  {"nat-gateway", r{Region: "sa-east-1"}, 67.89},
		"region not in the table":   {"nat-gateway", r{Region: "cn-north-1"}, unknown},
		"address":                   {"address", r{}, 3.65},
		"classic balancer":          {"classic-balancer", r{Usage: use("classic", 1)}, 18.25},
		"network balancer":          {"balancer", r{Usage: use("network", 1)}, 16.425},
		"gateway balancer":          {"balancer", r{Usage: use("gateway", 1)}, unknown},
		"endpoint in three subnets": {"endpoint", r{Usage: use("Interface", 3)}, 21.9},
		"gateway endpoint":          {"endpoint", r{Usage: use("Gateway", 0)}, 0},
		"control plane":             {"eks-cluster", r{}, 73},
		"hosted zone":               {"dns-zone", r{Region: resource.Global}, 0.5},
		"large instance":            {"instance", r{Usage: use("m5.large", 1)}, 70.08},
		"xlarge instance":           {"instance", r{Usage: use("m5.xlarge", 1)}, 140.16},
		"12xlarge instance":         {"instance", r{Usage: use("m5.12xlarge", 1)}, 1681.92},
		"micro instance":            {"instance", r{Usage: use("t3.micro", 1)}, 7.592},
		"instance out of step":      {"instance", r{Usage: use("g4dn.2xlarge", 1)}, 548.96},
		"metal instance":            {"instance", r{Usage: use("m5.metal", 1)}, unknown},
		"unheard-of instance":       {"instance", r{Usage: use("q9.large", 1)}, unknown},
		"stopped instance":          {"instance", r{Usage: use("q9.large", 1), State: resource.Stopped}, 0},
		"gp2's IOPS are free":       {"volume", r{Usage: use("gp2", 100), Volume: &resource.VolumeSpec{IOPS: 300}}, 10},
		"plain gp3":                 {"volume", r{Usage: use("gp3", 100), Volume: &resource.VolumeSpec{IOPS: 3000, Throughput: 125}}, 8},
		"fast gp3":                  {"volume", r{Usage: use("gp3", 100), Volume: &resource.VolumeSpec{IOPS: 4000, Throughput: 225}}, 17},
		"io1":                       {"volume", r{Usage: use("io1", 100), Volume: &resource.VolumeSpec{IOPS: 1000}}, 77.5},
		"io2 past its first tier":   {"volume", r{Usage: use("io2", 100), Volume: &resource.VolumeSpec{IOPS: 40000}}, unknown},
		"volume of no size":         {"volume", r{Usage: use("gp3", 0)}, unknown},
		"snapshot":                  {"own-snapshot", r{Usage: use("standard", 100)}, 5},
		"archived snapshot":         {"snapshot", r{Usage: use("archive", 100)}, unknown},
		"log group":                 {"log-group", r{Usage: use("", 100)}, 3},
		"file system":               {"file-system", r{Usage: use("", 100)}, 30},
		"bucket, in its own region": {"bucket", r{Region: resource.Global, Scope: "us-east-1", Usage: use(resource.WholeBucket, 100)}, 2.3},
		"bucket not inspected":      {"bucket", r{Scope: "us-east-1"}, unknown},
		"bucket read in part":       {"bucket", r{Scope: "us-east-1", Usage: use("", 1)}, unknown},
		"subnet":                    {"subnet", r{Region: "cn-north-1"}, 0},
		"kind that is not handled":  {"other", r{Kind: &resource.Kind{Class: resource.Unhandled}}, unknown},
	} {
		t.Run(name, func(t *testing.T) {
			tc.r.Region, tc.r.Kind = cmp.Or(tc.r.Region, "us-east-1"), cmp.Or(tc.r.Kind, &resource.Kind{})
			tc.r.Kind.Name = tc.kind
			usd, known := Monthly(&tc.r)
			if known != (tc.want != unknown) || math.Abs(usd-max(tc.want, 0)) > 0.001 {
				t.Errorf("got %v, known %v; want %v", usd, known, tc.want)
			}
		})
	}
}
