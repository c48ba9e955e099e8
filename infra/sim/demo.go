package sim

import "time"

// What Demo builds.
const (
	DemoRegion      = "us-east-1"
	DemoCluster     = "dev.k8s.local"
	DemoLiveCluster = "prod"
)

// Demo returns an account in which `kops delete cluster` got stuck, beside a live EKS cluster. Its delays are so
// shortened that the longest chain of deletions takes about seven seconds.
func Demo() *Account {
	account := New(Options{Seed: 1, Speed: 9, Latency: 15 * time.Millisecond})
	region := account.Region(DemoRegion)

	dev := region.Kops(DemoCluster, region.Network(KopsTags(DemoCluster)), Remains)
	dev.ServiceBalancer("default/web")
	dev.LeakedInterface()
	dev.ClaimVolume("data-postgres-0", 100)
	dev.ClaimVolume("prometheus", 50)
	region.Allow(region.SecurityGroup(dev.Network.VPC, "debug-ssh", nil), dev.NodeSecurityGroup, 22)
	region.Allow(region.DefaultGroup(dev.Network.VPC), dev.NodeSecurityGroup, 5432)

	prod := region.EKS(DemoLiveCluster, region.Network(Tags{"Name": DemoLiveCluster}), Running)
	prod.ControllerBalancer("shop/storefront")
	account.Attach(prod.ClaimVolume("orders", 200), prod.KarpenterNode())
	region.Database(prod.Network.Private[0], region.DefaultGroup(prod.Network.VPC))
	return account
}
