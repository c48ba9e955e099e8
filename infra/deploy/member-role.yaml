AWSTemplateFormatVersion: "2010-09-09"
Description: The role through which clustersweep reads, and in delete mode sweeps, one account of an organisation.

Parameters:
  HomeAccount:
    Type: String
    AllowedPattern: '\d{12}'
    Description: The account that clustersweep runs in.
  TrustedRoles:
    Type: CommaDelimitedList
    Description: The ARNs of the roles in that account that may assume this one.
  RoleName:
    Type: String
    Default: clustersweep-member
  Mode:
    Type: String
    AllowedValues: [report, delete]
    Default: report
  AllowDataDeletion:
    Type: String
    AllowedValues: ["false", "true"]
    Default: "false"

Conditions:
  Deletes: !Equals [!Ref Mode, delete]
  DeletesData: !And [!Condition Deletes, !Equals [!Ref AllowDataDeletion, "true"]]

Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      RoleName: !Ref RoleName
      Tags: [{Key: clustersweep/keep, Value: deployment}]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {AWS: !Sub "arn:${AWS::Partition}:iam::${HomeAccount}:root"}
            Condition: {ArnEquals: {"aws:PrincipalArn": !Ref TrustedRoles}}
      Policies:
        - PolicyName: read
          # begin generated read
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Read
                Effect: Allow
                Resource: "*"
                Action: [
                  "autoscaling:DescribeAutoScalingGroups", "autoscaling:DescribeLaunchConfigurations",
                  "cloudformation:DescribeStacks", "cloudformation:GetTemplate", "cloudformation:ListStackResources",
                  "cloudformation:ListStacks", "ec2:DescribeAddresses", "ec2:DescribeDhcpOptions",
                  "ec2:DescribeEgressOnlyInternetGateways", "ec2:DescribeFleets", "ec2:DescribeFlowLogs",
                  "ec2:DescribeInstanceAttribute", "ec2:DescribeInstances", "ec2:DescribeInternetGateways",
                  "ec2:DescribeKeyPairs", "ec2:DescribeLaunchTemplateVersions", "ec2:DescribeLaunchTemplates",
                  "ec2:DescribeNatGateways", "ec2:DescribeNetworkAcls", "ec2:DescribeNetworkInterfaces",
                  "ec2:DescribePlacementGroups", "ec2:DescribeRegions", "ec2:DescribeRouteTables",
                  "ec2:DescribeSecurityGroupRules", "ec2:DescribeSecurityGroups", "ec2:DescribeSnapshots",
                  "ec2:DescribeSpotFleetRequests", "ec2:DescribeSpotInstanceRequests", "ec2:DescribeSubnets",
                  "ec2:DescribeTransitGatewayVpcAttachments", "ec2:DescribeVolumes",
                  "ec2:DescribeVpcEndpointConnections", "ec2:DescribeVpcEndpointServiceConfigurations",
                  "ec2:DescribeVpcEndpoints", "ec2:DescribeVpcPeeringConnections", "ec2:DescribeVpcs",
                  "ec2:DescribeVpnConnections", "ec2:DescribeVpnGateways", "eks:DescribeAddon", "eks:DescribeCluster",
                  "eks:DescribeFargateProfile", "eks:DescribeNodegroup", "eks:DescribePodIdentityAssociation",
                  "eks:ListAddons", "eks:ListClusters", "eks:ListFargateProfiles", "eks:ListNodegroups",
                  "eks:ListPodIdentityAssociations", "elasticfilesystem:DescribeAccessPoints",
                  "elasticfilesystem:DescribeFileSystems", "elasticfilesystem:DescribeMountTargets",
                  "elasticloadbalancing:DescribeLoadBalancerAttributes", "elasticloadbalancing:DescribeLoadBalancers",
                  "elasticloadbalancing:DescribeTags", "elasticloadbalancing:DescribeTargetGroups",
                  "elasticloadbalancing:DescribeTargetHealth", "events:ListEventBuses", "events:ListRules",
                  "events:ListTagsForResource", "events:ListTargetsByRule", "iam:GetAccountAuthorizationDetails",
                  "iam:GetInstanceProfile", "iam:GetOpenIDConnectProvider", "iam:GetPolicy", "iam:GetRole",
                  "iam:ListAttachedRolePolicies", "iam:ListEntitiesForPolicy", "iam:ListInstanceProfiles",
                  "iam:ListInstanceProfilesForRole", "iam:ListOpenIDConnectProviders", "iam:ListPolicies",
                  "iam:ListPolicyVersions", "iam:ListRolePolicies", "logs:DescribeLogGroups",
                  "logs:DescribeLogStreams", "logs:ListTagsForResource", "route53:ListHostedZones",
                  "route53:ListResourceRecordSets", "route53:ListTagsForResources",
                  "s3:GetBucketObjectLockConfiguration", "s3:GetBucketTagging", "s3:ListAllMyBuckets",
                  "s3:ListBucketMultipartUploads", "s3:ListBucketVersions", "sqs:GetQueueAttributes",
                  "sqs:ListDeadLetterSourceQueues", "sqs:ListQueueTags", "sqs:ListQueues", "tag:GetResources"
                  ]
          # end generated
        - !If
          - Deletes
          - PolicyName: sweep
            # begin generated sweep
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Sid: Sweep
                  Effect: Allow
                  Resource: "*"
                  Action: [
                    "autoscaling:CreateOrUpdateTags", "autoscaling:DeleteAutoScalingGroup",
                    "autoscaling:DeleteLaunchConfiguration", "autoscaling:DeleteTags", "cloudformation:DeleteStack",
                    "ec2:CancelSpotFleetRequests", "ec2:CancelSpotInstanceRequests", "ec2:CreateSnapshot",
                    "ec2:CreateTags", "ec2:DeleteDhcpOptions", "ec2:DeleteEgressOnlyInternetGateway", "ec2:DeleteFleets",
                    "ec2:DeleteFlowLogs", "ec2:DeleteInternetGateway", "ec2:DeleteKeyPair", "ec2:DeleteLaunchTemplate",
                    "ec2:DeleteNatGateway", "ec2:DeleteNetworkAcl", "ec2:DeleteNetworkInterface",
                    "ec2:DeletePlacementGroup", "ec2:DeleteRouteTable", "ec2:DeleteSecurityGroup", "ec2:DeleteSubnet",
                    "ec2:DeleteTags", "ec2:DeleteTransitGatewayVpcAttachment", "ec2:DeleteVolume", "ec2:DeleteVpc",
                    "ec2:DeleteVpcEndpointServiceConfigurations", "ec2:DeleteVpcEndpoints",
                    "ec2:DeleteVpcPeeringConnection", "ec2:DeleteVpnConnection", "ec2:DeleteVpnGateway",
                    "ec2:DetachInternetGateway", "ec2:DetachVpnGateway", "ec2:ModifyInstanceAttribute",
                    "ec2:ReleaseAddress", "ec2:RevokeSecurityGroupEgress", "ec2:RevokeSecurityGroupIngress",
                    "ec2:TerminateInstances", "eks:DeleteAddon", "eks:DeleteCluster", "eks:DeleteFargateProfile",
                    "eks:DeleteNodegroup", "eks:DeletePodIdentityAssociation", "eks:TagResource", "eks:UntagResource",
                    "elasticfilesystem:DeleteMountTarget", "elasticfilesystem:TagResource",
                    "elasticfilesystem:UntagResource", "elasticloadbalancing:AddTags",
                    "elasticloadbalancing:DeleteLoadBalancer", "elasticloadbalancing:DeleteTargetGroup",
                    "elasticloadbalancing:RemoveTags", "events:DeleteRule", "events:RemoveTargets", "events:TagResource",
                    "events:UntagResource", "iam:DeleteInstanceProfile", "iam:DeleteOpenIDConnectProvider",
                    "iam:DeletePolicy", "iam:DeletePolicyVersion", "iam:DeleteRole", "iam:DeleteRolePolicy",
                    "iam:DetachRolePolicy", "iam:RemoveRoleFromInstanceProfile", "iam:TagInstanceProfile",
                    "iam:TagOpenIDConnectProvider", "iam:TagPolicy", "iam:TagRole", "iam:UntagInstanceProfile",
                    "iam:UntagOpenIDConnectProvider", "iam:UntagPolicy", "iam:UntagRole", "logs:TagResource",
                    "logs:UntagResource", "route53:ChangeResourceRecordSets", "route53:ChangeTagsForResource",
                    "route53:DeleteHostedZone", "s3:PutBucketTagging", "sqs:DeleteQueue", "sqs:TagQueue",
                    "sqs:UntagQueue"
                    ]
                - Sid: StackMembers
                  Effect: Allow
                  Resource: "*"
                  Action: [
                    "autoscaling:DeleteLifecycleHook", "autoscaling:DescribeLifecycleHooks",
                    "autoscaling:DescribeScalingActivities", "autoscaling:UpdateAutoScalingGroup", "ec2:DeleteRoute",
                    "ec2:DisassociateAddress", "ec2:DisassociateRouteTable", "ec2:DisassociateSubnetCidrBlock",
                    "ec2:DisassociateVpcCidrBlock", "eks:DeleteAccessEntry", "eks:DescribeAccessEntry",
                    "events:DescribeRule", "iam:GetRolePolicy", "sqs:SetQueueAttributes"
                    ]
                  Condition: {"ForAnyValue:StringEquals":{"aws:CalledVia":"cloudformation.amazonaws.com"}}
                - Sid: Keep
                  Effect: Deny
                  Resource: "*"
                  Action: [
                    "autoscaling:CreateOrUpdateTags", "autoscaling:Delete*", "autoscaling:SuspendProcesses",
                    "autoscaling:UpdateAutoScalingGroup", "cloudformation:DeleteStack", "ec2:Cancel*",
                    "ec2:CreateSnapshot", "ec2:Delete*", "ec2:Detach*", "ec2:Disassociate*",
                    "ec2:ModifyInstanceAttribute", "ec2:ReleaseAddress", "ec2:Revoke*", "ec2:TerminateInstances",
                    "eks:Delete*", "eks:TagResource", "eks:UntagResource", "elasticfilesystem:Delete*",
                    "elasticfilesystem:TagResource", "elasticfilesystem:UntagResource", "elasticloadbalancing:AddTags",
                    "elasticloadbalancing:Delete*", "elasticloadbalancing:DeregisterTargets",
                    "elasticloadbalancing:RemoveTags", "events:DeleteRule", "events:RemoveTargets", "events:TagResource",
                    "events:UntagResource", "iam:Delete*", "iam:DetachRolePolicy", "iam:RemoveRoleFromInstanceProfile",
                    "iam:Tag*", "iam:Untag*", "logs:DeleteLogGroup", "logs:TagResource", "logs:UntagResource",
                    "s3:AbortMultipartUpload", "s3:Delete*", "s3:PutBucketTagging", "sqs:DeleteQueue",
                    "sqs:SetQueueAttributes", "sqs:TagQueue", "sqs:UntagQueue"
                    ]
                  Condition: {"Null":{"aws:ResourceTag/clustersweep/keep":"false"}}
            # end generated
          - !Ref AWS::NoValue
        - !If
          - DeletesData
          - PolicyName: delete-data
            # begin generated delete-data
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Sid: DeleteData
                  Effect: Allow
                  Resource: "*"
                  Action: [
                    "ec2:DeleteSnapshot", "elasticfilesystem:DeleteAccessPoint", "elasticfilesystem:DeleteFileSystem",
                    "logs:DeleteLogGroup", "s3:AbortMultipartUpload", "s3:DeleteBucket", "s3:DeleteObject",
                    "s3:DeleteObjectVersion"
                    ]
            # end generated
          - !Ref AWS::NoValue
