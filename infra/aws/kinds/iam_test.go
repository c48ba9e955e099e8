package kinds_test

import (
	"net/url"
	"path"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/clustersweep/clustersweep/infra/sim"
	"github.com/clustersweep/clustersweep/sweep"
	"github.com/clustersweep/clustersweep/sweep/plan"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

const inIAM = "arn:aws:iam::123456789012:"

// nodeRole adds the cluster's role, in a profile of that name with no tags.
func nodeRole(w *world, profileName string) *types.RoleDetail {
	listing := &iam.GetAccountAuthorizationDetailsOutput{RoleDetailList: []types.RoleDetail{{
		RoleName: new("nodes"), RoleId: new("AROA1"), Arn: new(inIAM + "role/nodes"), Tags: []types.Tag{{Key: new("KubernetesCluster"), Value: new(gone)}},
		// AWS encodes the document, where moto does not.
		AssumeRolePolicyDocument: new(url.PathEscape(`{"Statement": {"Effect": "Allow", "Principal": {"Service": ["ec2.amazonaws.com"]}}}`)),
	}}}
	role := &listing.RoleDetailList[0]
	always[iam.GetAccountAuthorizationDetailsInput](w, listing)
	always[iam.GetRoleInput](w, &iam.GetRoleOutput{Role: &types.Role{RoleId: role.RoleId}})
	always[iam.DeleteRoleInput](w, &iam.DeleteRoleOutput{})
	if profileName == "" {
		return role
	}
	profile := types.InstanceProfile{
		InstanceProfileName: &profileName, InstanceProfileId: new("AIPA1"), Arn: new(inIAM + "instance-profile/" + profileName),
		Roles: []types.Role{{Arn: role.Arn, RoleName: role.RoleName}},
	}
	always[iam.ListInstanceProfilesInput](w, &iam.ListInstanceProfilesOutput{InstanceProfiles: []types.InstanceProfile{profile}})
	always[iam.GetInstanceProfileInput](w, &iam.GetInstanceProfileOutput{InstanceProfile: &profile})
	always[iam.RemoveRoleFromInstanceProfileInput](w, &iam.RemoveRoleFromInstanceProfileOutput{})
	always[iam.DeleteInstanceProfileInput](w, &iam.DeleteInstanceProfileOutput{})
	return role
}

func TestTheProfileThatEKSMadeGoesAfterItsNodeGroup(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		c := w.home.EKS(gone, w.home.Network(nil), sim.Running)
		nodeRole(w, "eks-"+path.Base(c.NodeGroup))
		answer(w, func(*iam.RemoveRoleFromInstanceProfileInput) (*iam.RemoveRoleFromInstanceProfileOutput, error) {
			if w.Exists(c.NodeGroup) {
				t.Error("nodes that were still draining lost their role")
			}
			return &iam.RemoveRoleFromInstanceProfileOutput{}, nil
		})
		w.policy.AllowLive = true
		w.sweep(sweep.Done)
		w.sent("DeleteNodegroup", "DeleteInstanceProfile", "DeleteRole")
	})
}

func TestAClustersUntaggedIssuerGoesAfterIt(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		const own, anothers = "oidc.eks.us-east-1.amazonaws.com/id/OWN", "oidc.eks.us-east-1.amazonaws.com/id/OTHER"
		names := []string{gone}
		answer(w, func(*eks.ListClustersInput) (*eks.ListClustersOutput, error) {
			return &eks.ListClustersOutput{Clusters: names}, nil
		})
		answer(w, func(*eks.DescribeClusterInput) (*eks.DescribeClusterOutput, error) {
			if names == nil {
				return nil, refusal("ResourceNotFoundException")
			}
			return &eks.DescribeClusterOutput{Cluster: &ekstypes.Cluster{Identity: &ekstypes.Identity{Oidc: &ekstypes.OIDC{Issuer: new("https://" + own)}}}}, nil
		})
		always[eks.ListNodegroupsInput](w, &eks.ListNodegroupsOutput{})
		always[eks.ListFargateProfilesInput](w, &eks.ListFargateProfilesOutput{})
		always[eks.ListAddonsInput](w, &eks.ListAddonsOutput{})
		answer(w, func(*eks.DeleteClusterInput) (*eks.DeleteClusterOutput, error) {
			names = nil
			return &eks.DeleteClusterOutput{}, nil
		})
		always[iam.ListOpenIDConnectProvidersInput](w, &iam.ListOpenIDConnectProvidersOutput{OpenIDConnectProviderList: []types.OpenIDConnectProviderListEntry{
			{Arn: new(inIAM + "oidc-provider/" + own)}, {Arn: new(inIAM + "oidc-provider/" + anothers)},
		}})
		var deleted []string
		answer(w, func(in *iam.DeleteOpenIDConnectProviderInput) (*iam.DeleteOpenIDConnectProviderOutput, error) {
			deleted = append(deleted, *in.OpenIDConnectProviderArn)
			return &iam.DeleteOpenIDConnectProviderOutput{}, nil
		})
		w.sweep(sweep.Refused)
		w.policy.AllowLive = true
		w.sweep(sweep.Done)
		w.sent("DeleteCluster", "DeleteOpenIDConnectProvider")
		if !slices.Equal(deleted, []string{inIAM + "oidc-provider/" + own}) {
			t.Errorf("deleted %v", deleted)
		}
	})
}

func TestARoleStaysIfItsProfilesTagsCannotBeRead(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		nodeRole(w, "nodes")
		answer(w, func(*iam.GetInstanceProfileInput) (*iam.GetInstanceProfileOutput, error) {
			return nil, refusal("AccessDenied")
		})
		w.keptAs(w.sweep(sweep.Failed), "nodes", plan.Unread)
		w.neverSent("RemoveRoleFromInstanceProfile", "DeleteRole")
	})
}

func TestARegionThatCannotBeReadKeepsARoleUnlessItIsIgnored(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		nodeRole(w, "")
		w.Region("eu-west-1")
		w.denied = "eu-west-1"
		w.keptAs(w.sweep(sweep.Failed), "nodes", plan.Unread)
		w.neverSent("DeleteRole")
		w.policy.IgnoreRegions = []string{"eu-west-1"}
		w.sweep(sweep.Done)
		w.sent("DeleteRole")
	})
}

func TestOrphansKeepsARoleThatWasUsedAfterItWasMarked(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		role, marked := nodeRole(w, ""), time.Now().Add(-100*time.Hour)
		role.Tags = append(role.Tags, types.Tag{Key: new(resource.MarkTag), Value: new(marked.UTC().Format(time.RFC3339))})
		role.RoleLastUsed = &types.RoleLastUsed{LastUsedDate: new(marked.Add(time.Hour))}
		w.policy.Orphans, w.policy.Clusters = true, nil
		w.keptAs(w.sweep(sweep.Done), "nodes", plan.UsedSinceMarked)
		w.neverSent("DeleteRole")
		role.RoleLastUsed.LastUsedDate = new(marked.Add(-time.Hour))
		w.sweep(sweep.Done)
		w.sent("DeleteRole")
	})
}
