package sim

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"
)

// Region is one region of an account, and the place to build resources.
type Region struct {
	account *Account
	name    string
	byKind  map[Kind][]*record // by age, deleted ones included
	byName  map[kindAndName]*record
}

type kindAndName struct {
	kind        Kind
	owner, name string
}

// Name returns the region's name.
func (g *Region) Name() string { return g.name }

// Add makes a resource, a month old unless it says otherwise, and returns its ID. What AWS makes along with it is made
// too: a VPC's default group, ACL and route table, an instance's root volume and primary interface, a service's
// interfaces, a scaling group's members and an EKS cluster's security group.
func (g *Region) Add(resource Resource) string {
	defer g.account.enter()()
	if resource.Created.IsZero() {
		resource.Created = g.account.now.AddDate(0, 0, -30)
	}
	return g.add(resource).ID
}

func (g *Region) add(resource Resource) *record {
	a := g.account
	r := &record{Resource: resource.clone(), region: g, serial: len(a.records)}
	r.fillIn()
	a.records = append(a.records, r)
	a.byID[r.ID] = r
	g.byKind[r.Kind] = append(g.byKind[r.Kind], r)
	if r.Name != "" {
		key := kindAndName{kind: r.Kind, name: r.Name}
		if r.ref(r.Owner).Kind == EKSCluster {
			key.owner = r.Owner
		}
		g.byName[key] = r
	}
	r.link(nil)
	r.addParts()
	return r
}

// link enters the record among the users of what it names, but for the references that it had before.
func (r *record) link(before []string) {
	known := map[string]bool{"": true}
	for _, id := range before {
		known[id] = true
	}
	for _, id := range r.references() {
		if !known[id] {
			known[id] = true
			used := r.ref(id)
			used.users = append(used.users, r)
		}
	}
}

func (r *record) fillIn() {
	traits, known := kinds[r.Kind]
	if !known {
		panic(fmt.Sprintf("sim: no such kind as %q", r.Kind))
	}
	subnet, host := r.ref(first(r.Subnets)), r.ref(r.AttachedTo)
	r.Region = r.region.name
	r.Type = cmp.Or(r.Type, traits.defaultType)
	r.VPC = cmp.Or(r.VPC, subnet.VPC)
	r.Zone = cmp.Or(r.Zone, subnet.Zone, host.Zone, r.Region+"a")
	r.ID = cmp.Or(r.ID, r.newID())
	if (r.Kind == Volume || r.Kind == Interface) && (r.AttachedTo != "" || r.Requester != "") {
		r.State = cmp.Or(r.State, inUse)
	}
	r.State = cmp.Or(r.State, traits.ready)
	switch r.Kind {
	case Volume, Snapshot:
		r.Size = cmp.Or(r.Size, r.ref(r.Source).Size, 20)
	case VPC:
		r.CIDR = cmp.Or(r.CIDR, "10.0.0.0/16")
	case Subnet:
		r.CIDR = cmp.Or(r.CIDR, fmt.Sprintf("10.0.%d.0/24", r.serial%256))
	case Interface:
		r.IP = cmp.Or(r.IP, fmt.Sprintf("10.%d.%d.%d", r.serial>>16, r.serial>>8%256, r.serial%256))
	case Address:
		r.IP = cmp.Or(r.IP, fmt.Sprintf("198.18.%d.%d", r.serial>>8%256, r.serial%256))
	case ScalingGroup:
		r.Version = cmp.Or(r.Version, latestVersion)
	default:
	}
}

func (r *record) newID() string {
	unique := fmt.Sprintf("%016x", r.region.account.random.Uint64())
	arn := func(service string, path ...string) string {
		return "arn:aws:" + service + ":" + r.Region + ":" + AccountID + ":" + strings.Join(path, "/")
	}
	switch r.Kind {
	case ClassicBalancer:
		return arn("elasticloadbalancing", "loadbalancer", r.Name)
	case Balancer:
		return arn("elasticloadbalancing", "loadbalancer", balancerTypes[r.Type].short, r.Name, unique)
	case TargetGroup:
		return arn("elasticloadbalancing", "targetgroup", r.Name, unique)
	case ScalingGroup:
		return arn("autoscaling", "autoScalingGroup:"+unique+":autoScalingGroupName", r.Name)
	case LaunchConfiguration:
		return arn("autoscaling", "launchConfiguration:"+unique+":launchConfigurationName", r.Name)
	case EKSCluster:
		return arn("eks", "cluster", r.Name)
	case NodeGroup, FargateProfile, Addon:
		return arn("eks", strings.ReplaceAll(string(r.Kind), "-", ""), r.ref(r.Owner).Name, r.Name, unique)
	default:
		return kinds[r.Kind].prefix + "-0" + unique
	}
}

var balancerTypes = map[string]struct{ short, interfaceType, requester string }{
	"application": {"app", "interface", "amazon-elb"},
	"network":     {"net", "network_load_balancer", serviceAccount},
	"gateway":     {"gwy", "gateway_load_balancer", serviceAccount},
}

// serviceAccount stands for the accounts from which AWS's services make their interfaces.
const serviceAccount = "210987654321"

func (r *record) addPart(part Resource) *record {
	part.Owner, part.Created, part.Managed = r.ID, r.Created, r.Managed
	return r.region.add(part)
}

func (r *record) addParts() {
	switch r.Kind {
	case VPC:
		r.addPart(Resource{Kind: SecurityGroup, Name: "default", VPC: r.ID, Default: true})
		r.addPart(Resource{Kind: RouteTable, VPC: r.ID, Default: true})
		r.addPart(Resource{Kind: NetworkACL, VPC: r.ID, Default: true})
	case Instance:
		attached := Resource{AttachedTo: r.ID, DeleteOnTermination: true, Created: r.Created, Managed: r.Managed}
		root, primary := attached, attached
		root.Kind, root.Tags = Volume, r.Tags.With(nil)
		maps.DeleteFunc(root.Tags, func(key, _ string) bool { return strings.HasPrefix(key, "aws:") })
		primary.Kind, primary.Subnets, primary.Groups, primary.Public = Interface, r.Subnets, r.Groups, r.Public
		r.region.add(root)
		r.IP = r.region.add(primary).IP
	case ScalingGroup:
		for range r.Size {
			r.launch(r.Created)
		}
	case NATGateway:
		r.addInterfaces("Interface for NAT Gateway "+r.ID, "nat_gateway", serviceAccount)
	case Endpoint:
		r.addInterfaces("VPC Endpoint Interface "+r.ID, "vpc_endpoint", serviceAccount)
	case TransitAttachment:
		r.addInterfaces("Network Interface for Transit Gateway Attachment "+r.ID, "transit_gateway", serviceAccount)
	case ClassicBalancer:
		r.addInterfaces("ELB "+r.Name, "", "amazon-elb")
	case Balancer:
		_, path, _ := strings.Cut(r.ID, ":loadbalancer/")
		r.addInterfaces("ELB "+path, balancerTypes[r.Type].interfaceType, balancerTypes[r.Type].requester)
	case EKSCluster:
		group := r.addPart(Resource{Kind: SecurityGroup, VPC: r.VPC, Name: eksGroupName(r.Name), Tags: eksGroupTags(r.Name)})
		group.addPart(Resource{Kind: Rule, Peer: group.ID})
		r.addInterfaces("Amazon EKS "+r.Name, "", serviceAccount, group.ID)
	case FargateProfile: // A pod in each subnet.
		r.addInterfaces("", "", serviceAccount, ids(r.ref(r.Owner).parts(SecurityGroup))...)
	default:
	}
}

// addInterfaces gives a service an interface in each of its subnets, and maps its addresses to them.
func (r *record) addInterfaces(description, interfaceType, requester string, moreGroups ...string) {
	for i, subnet := range r.Subnets {
		eni := r.addPart(Resource{
			Kind: Interface, Description: description, Type: interfaceType, Requester: requester, Device: 1,
			Subnets: []string{subnet}, Groups: append(moreGroups, r.Groups...), Public: r.Public, Leaks: r.Leaks,
		})
		if i < len(r.Addresses) {
			address := r.ref(r.Addresses[i])
			address.AttachedTo = eni.ID
			eni.users = append(eni.users, address)
		}
	}
}

// launch starts one member of a scaling group.
func (r *record) launch(at time.Time) {
	template := r.ref(r.Template)
	member := Resource{
		Kind: Instance, Owner: r.ID, Created: at, Type: r.Type, Groups: template.Groups, KeyPair: template.KeyPair,
		Tags: r.Tags.With(Tags{"aws:autoscaling:groupName": r.Name}),
	}
	if template.Kind == LaunchTemplate {
		member.Tags["aws:ec2launchtemplate:id"] = template.ID
	}
	if nodeGroup := r.ref(r.Owner); nodeGroup.Kind == NodeGroup {
		member.Tags["aws:eks:cluster-name"] = r.ref(nodeGroup.Owner).Name
	}
	if len(r.Subnets) > 0 {
		member.Subnets = []string{r.Subnets[len(r.users)%len(r.Subnets)]}
	}
	r.region.add(member)
}
