package lambda

import (
	"context"
	"errors"
	"fmt"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/aws/aws-sdk-go-v2/service/organizations/types"

	"github.com/clustersweep/clustersweep/infra/aws"
)

type directory interface {
	organizations.ListAccountsForParentAPIClient
	organizations.ListOrganizationalUnitsForParentAPIClient
	DescribeOrganization(context.Context, *organizations.DescribeOrganizationInput, ...func(*organizations.Options)) (*organizations.DescribeOrganizationOutput, error)
}

// accounts returns those that the stack sweeps.
func (h *handler) accounts(ctx context.Context, home string) (accounts []string, err error) {
	accounts, allowed := []string{home}, h.deployed.rules.Accounts
	if len(h.deployed.parents) > 0 {
		if accounts, err = h.members(ctx, home); err != nil {
			return nil, fmt.Errorf("the organisation's accounts cannot be listed, which takes the management account or a delegated administrator: %w", err)
		}
	}
	accounts = slices.DeleteFunc(accounts, func(id string) bool { return len(allowed) > 0 && !slices.Contains(allowed, id) })
	if len(accounts) == 0 {
		return nil, errors.New("there is no account to sweep; check the parameter Organization and the policy's accounts")
	}
	return accounts, nil
}

// members returns the active accounts at any depth under the deployed root or OUs.
func (h *handler) members(ctx context.Context, home string) (members []string, _ error) {
	described, err := h.directory.DescribeOrganization(ctx, &organizations.DescribeOrganizationInput{})
	if err != nil {
		return nil, err
	}
	management := sdk.ToString(described.Organization.MasterAccountId)
	for parents := slices.Clone(h.deployed.parents); len(parents) > 0; parents = parents[1:] {
		accounts, err := aws.Items(ctx,
			organizations.NewListAccountsForParentPaginator(h.directory, &organizations.ListAccountsForParentInput{ParentId: &parents[0]}),
			func(p *organizations.ListAccountsForParentOutput) []types.Account { return p.Accounts })
		if err != nil {
			return nil, err
		}
		for _, account := range accounts {
			id := sdk.ToString(account.Id)
			// A StackSet puts no role in the management account.
			hasRole := id != management || id == home || slices.Contains(h.deployed.rules.Accounts, id)
			if hasRole && account.State == types.AccountStateActive {
				members = append(members, id)
			}
		}
		units, err := aws.Items(ctx,
			organizations.NewListOrganizationalUnitsForParentPaginator(h.directory, &organizations.ListOrganizationalUnitsForParentInput{ParentId: &parents[0]}),
			func(p *organizations.ListOrganizationalUnitsForParentOutput) []types.OrganizationalUnit {
				return p.OrganizationalUnits
			})
		if err != nil {
			return nil, err
		}
		parents = append(parents, aws.Map(units, func(unit types.OrganizationalUnit) string { return sdk.ToString(unit.Id) })...)
	}
	return slices.Compact(slices.Sorted(slices.Values(members))), nil
}
