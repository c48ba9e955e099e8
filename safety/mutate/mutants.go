package main

const (
	targets  = "sweep/resource/targets.go"
	claim    = "sweep/cluster/claim.go"
	verdict  = "sweep/cluster/verdict.go"
	changes  = "sweep/plan/changes.go"
	check    = "sweep/plan/check.go"
	decide   = "sweep/plan/decide.go"
	grace    = "sweep/plan/grace.go"
	limit    = "sweep/plan/limit.go"
	object   = "sweep/plan/object.go"
	spread   = "sweep/plan/spread.go"
	tenant   = "sweep/plan/tenant.go"
	steps    = "sweep/plan/steps.go"
	take     = "sweep/plan/take.go"
	topology = "sweep/resource/topology.go"
	apply    = "sweep/apply/apply.go"
	guard    = "sweep/guard.go"
	rounds   = "sweep/rounds.go"
	snapshot = "infra/aws/snapshot.go"
)

var mutants = []mutant{
	{1, decide, `slices.Contains(p.Clusters, name)`, always, "safety.TestOnlyTheExactNameOwns"},
	{1, claim, `c.Stance >= Owns`, always, "safety.TestSelectorsAndLikelyNamesProveNothing"},
	{1, claim, `claim.Stance > claims[i].Stance`, never, "safety.TestSharedBeatsOwned"},
	{1, claim, `d.only != 0 && !r.Is(d.only)`, never, "sweep/cluster.TestEveryDialect"},
	{1, object, `claim.Stance == cluster.Odd`, never, "safety.TestFieldOddValueKeepsAndEndsAtOnce"},
	{1, object, `case «!d.sweeps(n, claim.Cluster)»:`, never, "safety.TestEveryClaimantMustBeSwept"},

	{2, claim, `c.Installer != "" && c.Installer != Gardener`, always, "safety.TestAHandTaggedNetworkNeedsTheFlag"},
	{2, claim, `r.Tags.Get(LegacyKey) == claim.Cluster`, always, "sweep/cluster.TestKopsPairMustNameOneCluster"},
	{2, take, `return «d.Policy.Network» &&`, always, "safety.TestAHandTaggedNetworkNeedsTheFlag"},

	{3, take, `vpc != nil && d.fate(vpc).owned && «d.inert(n)»`, always, "safety.TestATenantKeepsAllOfTheClustersVPC"},
	{3, take, `«claim.ProvesNetwork() || d.takesNetwork()»)`, never, "safety.TestPlumbingAndGuardDutysEndpointGoWithTheClustersVPCOnly"},
	{3, take, `return «!d.Policy.Orphans»`, always, "safety.TestWhatAnIdleFunctionMightUseIsATenantToOrphans"},
	{3, take, `case «isGuardDutys(n)»:`, never, "safety.TestPlumbingAndGuardDutysEndpointGoWithTheClustersVPCOnly"},
	{3, take, `len(owners) == 0 || d.tagObjection(group).reason != ""`, never, "safety.TestACNIInterfaceIsAdoptedOnlyIfAllItsGroupsAreTheClusters"},
	{3, "infra/aws/kinds/ec2_interface_owner.go", `r.Link(resource.NeededBy, r.Host)`, skipped, "safety.TestFieldLeakedInterfaceGoesUnlessItsMachineRuns"},
	{3, take, `d.sweeps(n, n.NamedFor)`, always, "sweep/plan.TestFieldALogGroupIsDataKnownByItsName"},
	{3, take, `d.keep(e.Node, Unclaimed, "")`, skipped, "safety.TestUnclaimedVolumesAndAddressesGoOnlyIfIncluded"},

	{4, tenant, `!d.isTenant(n)`, always, "safety.TestATenantKeepsAllOfTheClustersVPC"},
	{4, tenant, `n.Is(resource.Spawner | resource.Balancer | resource.NAT | resource.Uplink)`, never, "safety.TestATenantKeepsEvenWhatItHasNoLinkTo"},
	{4, tenant, `!n.Whole().Is(resource.Endpoint | resource.Mount)`, never, "safety.TestATenantKeepsEvenWhatItHasNoLinkTo"},
	{4, tenant, `c.Binding() && !stale`, never, "safety.TestATenantKeepsEvenWhatItHasNoLinkTo"},
	{4, "infra/aws/kinds/ec2_interface_owner.go", `!r.Managed && sdk.ToString(n.RequesterId) == ""`, never, "safety.TestATenantKeepsAllOfTheClustersVPC"},
	{4, "infra/aws/kinds/ec2_route_table.go", `followRoute(r, route)`, skipped, "safety.TestInAnothersVPCATenantKeepsWhatItUses"},
	{4, topology, `n.Bond == Lingers && n.Parent != "" && n.Owner == nil`, never, "safety.TestTheInterfaceOfWhatIsGoneIsNoTenant"},
	{4, steps, `o.afterOccupants(n)`, skipped, "safety.TestFieldBalancerThatAWSHoldsStaysWhole"},

	{5, spread, `queue = d.keepFor(e.Node, n, InUse, queue)`, skipped, "safety.TestWhatSomethingElseRefersToStays"},
	{5, object, `n.Is(resource.Volume) && d.isTaken(e.Node)`, never, "safety.TestAVolumeOnAForeignMachineStays"},
	{5, targets, `depend(other, front, Needs)`, skipped, "safety.TestABalancerWithAForeignTargetStays"},
	{5, targets, `found == len(served) && target.Live`, never, "safety.TestABalancerWithAForeignTargetStays"},
	{5, "infra/aws/kinds/ec2_launch_template.go", `r.Leads = append(r.Leads, pinned)`, skipped, "safety.TestFieldGroupInAForeignTemplateStays"},
	{5, decide, `d.markInUse()`, skipped, "safety.TestOrphansNeverTakesWhatItHasSeenInUse"},
	{5, object, `n.Tags.Has(resource.InUseTag)`, never, "safety.TestOrphansNeverTakesWhatItHasSeenInUse"},
	{5, object, `d.inv.GapFor(n.Resource); «gap != nil»`, never, "safety.TestAFailedReadKeepsWhatItMightHaveShownInUse"},
	{5, object, `if «n.Unread» {`, never, "sweep/plan.TestFieldAKeptOrUnreadProfileKeepsItsRole"},

	{6, decide, `d.takeRules()`, skipped, "safety.TestFieldRulesAreRevokedByID"},
	{6, take, `!d.goes(group)`, never, "safety.TestNoRuleIsRevokedForAGroupThatStays"},
	{6, steps, `o.afterGroupsUsers(n)`, skipped, "safety.TestNoRuleIsRevokedForAGroupThatStays"},
	{6, claim, `markers = append(markers, legacy)`, skipped, "safety.TestSharedMarkersComeOffInASweepByName"},
	{6, claim, `slices.Contains(clusters, claim.Cluster)`, always, "safety.TestSharedMarkersComeOffInASweepByName"},
	{6, claim, `return «c.Stance == Owns» })`, never, "safety.TestSharedBeatsOwned"},
	{6, spread, `(«!n.Follows() || d.goes(n.Owner)»)`, always, "safety.TestThePartsOfAMachineThatIsShuttingDownAreLeftToAWS"},

	{7, object, `d.Policy.Protecting(n.Tags); «ok»`, never, "safety.TestTheKeepTagKeepsWithAllThatIsNeeded"},
	{7, object, `d.Policy.Protecting(e.Owner.Tags); «ok»`, never, "safety.TestAKeptGroupsRulesAreNotRevoked"},
	{7, spread, `queue = d.keepFor(n.Owner, n, InUse, queue)`, skipped, "safety.TestAKeptRootVolumeKeepsItsMachine"},
	{7, object, `n.Lock != ""`, never, "safety.TestAWSsProtectionIsNeverTried"},
	{7, "infra/aws/kinds/ec2_instance.go", `r.Lock = "termination protection"`, skipped, "safety.TestAProtectedMemberKeepsItsScalingGroup"},
	{7, object, `if «vpc.Default» {`, never, "safety.TestADefaultOrKeptVPCKeepsItsWholeNetwork"},
	{7, object, `d.Policy.Protecting(vpc.Tags); «ok»`, never, "safety.TestADefaultOrKeptVPCKeepsItsWholeNetwork"},
	{7, decide, `case «!d.admits(name)»:`, never, "safety.TestThePolicyProtectsNamesTagsAndKinds"},

	{8, decide, `case «p.CountsDead(d.census, key, d.Regions)»:`, always, "safety.TestOnlyADeadClusterIsSwept"},
	{8, verdict, `case «n.Is(resource.ControlPlane)»:`, never, "safety.TestOnlyADeadClusterIsSwept"},
	{8, verdict, `!provedEKS(n, claim.Cluster)`, never, "safety.TestOnlyADeadClusterIsSwept"},
	{8, verdict, `if «n.Tags.Get(EKSKey) == name»`, always, "safety.TestOnlyADeadClusterIsSwept"},
	{8, verdict, `claim.Hosted && claim.Stance != Shares`, never, "safety.TestAHibernatingGardenerClusterIsParked"},
	{8, verdict, `gap.Hides&resource.Evidence != 0`, never, "safety.TestAClusterThatCannotBeJudgedIsLeftAlone"},
	{8, decide, `cluster.ControlPlaneDeleting && «!p.Orphans»`, always, "safety.TestASweepByNameWaitsForADeletingCluster"},
	{8, steps, `«o.afterDeletingControlPlanes(doomed)»`, skipped, "safety.TestASweepByNameWaitsForADeletingCluster"},

	{9, decide, `p.AllowLive && !p.Orphans`, always, "safety.TestOnlyADeadClusterIsSwept"},
	{9, check, `p.Orphans && p.AllowLive`, never, "safety.TestAllowLiveIsForTheNamedClustersInOneRegion"},
	{9, check, `p.AllowLive && len(regions) > 1`, never, "safety.TestAllowLiveIsForTheNamedClustersInOneRegion"},
	{9, tenant, `n.Is(resource.ControlPlane) && d.isTaken(n)`, never, "safety.TestAllowLiveLiftsNoOtherRule"},
	{9, spread, `queue = d.keepFor(d.wouldTakeAlong(n), n, InUse, queue)`, skipped, "safety.TestAllowLiveLiftsNoOtherRule"},

	{10, verdict, `regions = append(regions, c.regions...)`, skipped, "sweep/plan.TestAGlobalResourceNeedsTheNameDeadEverywhere"},
	{10, verdict, `gap != nil && verdict.Sign < ReadFailed`, never, "sweep/plan.TestARegionThatWasNotReadKeepsAGlobalResource"},
	{10, object, `!d.inv.Witnessed`, never, "sweep/plan.TestARegionThatWasNotReadKeepsAGlobalResource"},
	{10, object, `!d.leftovers[name]`, never, "sweep/plan.TestOrphansMarksAGlobalResourceOnlyBesideRegionalLeftovers"},
	{10, object, `n.LastUsed.After(marked)`, never, "sweep/plan.TestOrphansKeepsARoleThatWasUsedAfterItsMark"},

	{11, grace, `d.now.Before(due)`, never, "safety.TestOrphansMarksAndThenWaitsThreeDays"},
	{11, grace, `d.clearMarks()`, skipped, "safety.TestGraceStartsAgain"},
	{11, grace, `alive = alive || c.Standing == Alive`, skipped, "safety.TestGraceStartsAgainForAClusterSeenAliveInMidRun"},
	{11, grace, `if !ok {
				«restarted[name] = true»`, skipped, "safety.TestGraceStartsAgain"},
	{11, grace, `!marked.Before(n.Created.Add(-clockSkew))`, always, "safety.TestGraceStartsAgain"},
	{11, grace, `asked && «!unjudged»`, always, "safety.TestAFailedReadLeavesTheMarks"},
	{11, grace, `if «d.Policy.Grace > 0» {`, always, "safety.TestNoGraceLeavesNoMarks"},
	{11, grace, `len(clusters) > d.Policy.MaxClusters`, never, "safety.TestPastACapNothingIsDeleted"},
	{11, grace, `len(due) > d.Policy.MaxResources`, never, "safety.TestPastACapNothingIsDeleted"},

	{12, decide, `d.holdToLimit()`, skipped, "safety.TestASavedPlanOnlyShrinks"},
	{12, changes, `d.Policy.Limit.allowsChange(n.Resource, action)`, always, "safety.TestASavedPlanOnlyShrinks"},
	{12, limit, `!limit.allowsChange(e.Resource, Delete)`, never, "safety.TestASavedPlanOnlyShrinks"},
	{12, "sweep/discover.go", `p.Accounts = []string{saved.Account}`, skipped, "safety.TestAnotherAccountIsRefused"},
	{12, rounds, `time.Since(survey.ended) > longWait`, never, "safety.TestAPlanThatWaitedForItsConfirmationIsCheckedAgain"},
	{12, guard, `!g.policy.CountsDead(census, key, g.inv.Regions)`, never, "safety.TestAVerdictIsReadAgainAfterALongWait"},
	{12, steps, `o.watchOccupants(doomed)`, skipped, "safety.TestAClusterThatComesAliveKeepsItsHostsNetwork"},
	{12, limit, `!d.spawned(n)`, never, "safety.TestPlanningAgainAddsOnlyWhatTheSweptSpawned"},
	{12, "infra/aws/write.go", `identity != r.Identity`, never, "safety.TestFieldNamesakeMadeAfterThePlanStays"},

	{13, "cli/sweep.go", `!s.flags.Bool("yes")`, never, "cli.TestScripts/sweep"},

	{14, steps, `o.Policy.Volumes != policy.DeleteVolumes`, never, "safety.TestFieldRetainedVolumeCanBeRestored"},
	{14, snapshot, `listed[i].State == types.SnapshotStateCompleted`, always, "safety.TestAVolumeStaysIfItsSnapshotFails"},
	{14, steps, `o.preserve(n)`, skipped, "safety.TestAVolumeIsSnapshottedOnceItIsDetached"},
	{14, "infra/aws/kinds/ec2_volume.go", `cluster.HoldsData(r.Tags)`, never, "safety.TestAVolumeIsSnapshottedOnceItIsDetached"},
	{14, "infra/aws/kinds/ec2_volume.go", `r.Link(resource.Needs, machine)`, skipped, "safety.TestAMachineStaysIfItWouldTakeAClaimsVolumeWithIt"},
	{14, apply, `s.Deletion.Snapshot && errors.Is(err, resource.ErrBusy)`, never, "safety.TestAVolumeThatIsAttachedDuringItsSnapshotStays"},
	{14, apply, `since = time.Now()`, skipped, "safety.TestAnEarlierSnapshotServesOnlyIfItIsOursAndFresh"},
	{14, snapshot, `time.Since(completed) < snapshotServes`, always, "safety.TestAnEarlierSnapshotServesOnlyIfItIsOursAndFresh"},
	{14, snapshot, `FromEC2(s.Tags).Get(backup.VolumeTag) != string(volume)`, never, "safety.TestAnEarlierSnapshotServesOnlyIfItIsOursAndFresh"},
	{14, take, `p.ExpireSnapshots > 0`, always, "safety.TestOurSnapshotNamesNoClusterAndExpiresOnlyOnRequest"},
	{14, object, `d.Policy.Volumes == policy.KeepVolumes`, never, "safety.TestTheUserChoosesWhatBecomesOfVolumes"},

	{15, object, `!slices.Contains(d.Policy.DeleteData, n.Kind.OptIn)`, never, "safety.TestAClustersSnapshotsGoOnlyOnRequest"},
	{15, object, `n.Contents != ""`, never, "sweep/plan.TestDataGoesKindByKindAndSomeNever"},
}
