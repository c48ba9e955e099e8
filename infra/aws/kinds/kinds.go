// Package kinds declares each type of AWS resource that clustersweep knows, one to a file. A file's name
// begins with that of its service.
package kinds

import "github.com/clustersweep/clustersweep/infra/aws"

// All is every kind.
var All = []*aws.Kind{
	eksCluster, nodeGroup, fargateProfile, addOn,
	scalingGroup, launchConfiguration,
	instance, spotRequest, spotFleet, fleet, launchTemplate, keyPair, placementGroup,
	volume, snapshot, ownSnapshot,
	classicBalancer, balancer, targetGroup,
	networkInterface, address, securityGroup, securityGroupRule,
	natGateway, internetGateway, egressGateway, endpoint, endpointService, routeTable, networkACL, subnet, vpc, dhcpOptions,
	peering, vpnGateway, vpnConnection, transitAttachment, flowLog,
	role, instanceProfile, managedPolicy, oidcProvider,
	queue, eventRule,
	dnsZone, dnsRecord,
	stack,
	bucket, logGroup, fileSystem, accessPoint, mountTarget,
	aws.Other,
}
