# docs/lambda.md is the manual. `make templates` rewrites the generated blocks.
AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: clustersweep, on a schedule. Finds what deleted Kubernetes clusters left behind, and in delete mode removes it.

Parameters:
  Mode:
    Type: String
    AllowedValues: [report, delete]
    Default: report
    Description: In report mode the roles hold no write permission on your resources.
  NotificationEmail:
    Type: String
    Default: ""
    AllowedPattern: '([^@\s]+@[^@\s]+)?'
    Description: Where messages and alarms go. Leave it empty to subscribe to the topic yourself.
  Schedule:
    Type: String
    Default: rate(1 day)
    AllowedPattern: '(rate|cron)\(.+\)'
    Description: An EventBridge schedule expression, in UTC.
  SilenceHours:
    Type: Number
    Default: 30
    MinValue: 1
    MaxValue: 168
    Description: An alarm sounds when no full run has finished for this many hours.
  Regions:
    Type: String
    Default: ""
    AllowedPattern: '([a-z0-9-]+(,[a-z0-9-]+)*)?'
    Description: The regions to sweep, with commas and no spaces. Empty means every enabled one.
  Grace:
    Type: String
    Default: ""
    AllowedPattern: '(\d+[smhdw])*'
    Description: How long a dead cluster stays marked before it goes, such as 72h or 7d. Empty means the policy's, or 72h.
  Policy:
    Type: String
    Default: ""
    MaxLength: 3000 # Lambda's whole environment is limited to 4 KB.
    Description: "The text of a policy file, such as {protect: [prod-*]}."
  AllowDataDeletion:
    Type: String
    AllowedValues: ["false", "true"]
    Default: "false"
    Description: Grants what a policy with deleteData or expireSnapshots needs.
  RateShare:
    Type: Number
    Default: 0.5
    MinValue: 0.05
    MaxValue: 1
    Description: The share of AWS's rate limits to use. Live clusters' controllers draw on the same limits.
  MemorySize:
    Type: Number
    Default: 512
    MinValue: 128
    MaxValue: 10240
    Description: The function's memory in MB, which also sets its share of a processor.
  RetentionDays:
    Type: Number
    Default: 400
    MinValue: 1
    Description: How long reports and audit records stay in the bucket.
  Organization:
    Type: String
    Default: ""
    AllowedPattern: '(r-[0-9a-z]+|ou-[0-9a-z-]+(,ou-[0-9a-z-]+)*)?'
    Description: The organisation's root ID for all accounts, or IDs of OUs with commas. Empty means this account alone.
  StackSetCaller:
    Type: String
    AllowedValues: [SELF, DELEGATED_ADMIN, NONE]
    Default: SELF
    Description: SELF in the management account, DELEGATED_ADMIN in another, NONE if you deploy the member role yourself.
  MemberRoleName:
    Type: String
    Default: clustersweep-member
    AllowedPattern: '[\w+=.@-]{1,64}'
  OperatorRoleArn:
    Type: String
    Default: ""
    AllowedPattern: '(arn:[a-z-]+:iam::\d{12}:role/[^,\s]+)?'
    Description: A role in this account that may also assume the member role, as the CLI's --role-arn does.

Conditions:
  Deletes: !Equals [!Ref Mode, delete]
  DeletesData: !And [!Condition Deletes, !Equals [!Ref AllowDataDeletion, "true"]]
  HasEmail: !Not [!Equals [!Ref NotificationEmail, ""]]
  HasOperator: !Not [!Equals [!Ref OperatorRoleArn, ""]]
  InOrganization: !Not [!Equals [!Ref Organization, ""]]
  DeploysMembers: !And [!Condition InOrganization, !Not [!Equals [!Ref StackSetCaller, NONE]]]

Resources:
  Function:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      CodeUri: dist/lambda.zip
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures: [arm64]
      MemorySize: !Ref MemorySize
      Timeout: 900
      Role: !GetAtt FunctionRole.Arn
      # The format stays Text: the function writes JSON itself, with its metrics embedded.
      LoggingConfig: {LogGroup: !Ref Logs}
      Environment:
        Variables:
          CLUSTERSWEEP_STACK: !Ref AWS::StackName
          CLUSTERSWEEP_MODE: !Ref Mode
          CLUSTERSWEEP_REGIONS: !Ref Regions
          CLUSTERSWEEP_GRACE: !Ref Grace
          CLUSTERSWEEP_POLICY_TEXT: !Ref Policy
          CLUSTERSWEEP_ALLOW_DATA_DELETION: !Ref AllowDataDeletion
          CLUSTERSWEEP_RATE_SHARE: !Ref RateShare
          CLUSTERSWEEP_ORGANIZATION: !Ref Organization
          CLUSTERSWEEP_MEMBER_ROLE: !Ref MemberRoleName
          CLUSTERSWEEP_BUCKET: !Ref Bucket
          CLUSTERSWEEP_TOPIC: !Ref Topic

  FunctionRole:
    Type: AWS::IAM::Role
    Properties:
      Tags: [{Key: clustersweep/keep, Value: deployment}]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}
      Policies:
        - PolicyName: own-stack
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["logs:CreateLogStream", "logs:PutLogEvents"], Resource: !GetAtt Logs.Arn}
              - {Effect: Allow, Action: ["s3:PutObject"], Resource: !Sub "${Bucket.Arn}/*"}
              - {Effect: Allow, Action: ["s3:GetObject"], Resource: !Sub "${Bucket.Arn}/work/*"}
              - {Effect: Allow, Action: ["s3:ListBucket"], Resource: !GetAtt Bucket.Arn}
              - {Effect: Allow, Action: ["sns:Publish"], Resource: !Ref Topic}
        - !If
          - InOrganization
          - PolicyName: organization
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action:
                    - organizations:DescribeOrganization
                    - organizations:ListAccountsForParent
                    - organizations:ListOrganizationalUnitsForParent
                  Resource: "*"
                - {Effect: Allow, Action: ["sts:AssumeRole"], Resource: !Sub "arn:${AWS::Partition}:iam::*:role/${MemberRoleName}"}
          - !Ref AWS::NoValue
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

  StateMachine:
    Type: AWS::Serverless::StateMachine
    Properties:
      Role: !GetAtt StateMachineRole.Arn
      # The reference holds the schedule back until the member roles exist.
      Tags: {MemberRoles: !If [DeploysMembers, !Ref MemberRoles, none]}
      Events:
        Timer:
          Type: Schedule
          Properties: {Schedule: !Ref Schedule}
      DefinitionSubstitutions:
        Function: !GetAtt Function.Arn
        Bucket: !Ref Bucket
        Partition: !Ref AWS::Partition
      Definition:
        Comment: Surveys each account, sweeps the regions that have work, and merges one report.
        TimeoutSeconds: 43200
        StartAt: Begin
        States:
          Begin:
            Type: Task
            Resource: ${Function}
            Parameters: {step: begin, event.$: $}
            Retry:
              - ErrorEquals: [Lambda.TooManyRequestsException, Lambda.ServiceException, Lambda.AWSLambdaException, Lambda.SdkClientException]
                IntervalSeconds: 5
                MaxAttempts: 8
            Next: Accounts
          Accounts:
            Type: Map
            Label: accounts
            MaxConcurrency: 25
            # The last step reports every account that left no result.
            ToleratedFailurePercentage: 100
            ItemReader:
              Resource: arn:${Partition}:states:::s3:getObject
              ReaderConfig: {InputType: JSON}
              Parameters: {Bucket: "${Bucket}", Key.$: $.jobs}
            ResultWriter:
              Resource: arn:${Partition}:states:::s3:putObject
              Parameters: {Bucket: "${Bucket}", Prefix: work/map}
            ItemProcessor:
              ProcessorConfig: {Mode: DISTRIBUTED, ExecutionType: STANDARD}
              StartAt: Survey
              States:
                Survey:
                  Type: Task
                  Resource: ${Function}
                  Parameters: {step: sweep, job.$: $.job}
                  Retry:
                    - {ErrorEquals: [Lambda.TooManyRequestsException], IntervalSeconds: 10, BackoffRate: 1.2, MaxAttempts: 25}
                    - {ErrorEquals: [States.ALL], IntervalSeconds: 5, MaxAttempts: 1}
                  Next: AccountPending
                AccountPending:
                  Type: Choice
                  Choices:
                    - {Variable: $.again, BooleanEquals: true, Next: Survey}
                    - {Variable: $.regions, IsPresent: true, Next: Regions}
                  Default: AccountDone
                Regions:
                  Type: Map
                  ItemsPath: $.regions
                  # begin generated regions-at-once
                  MaxConcurrency: 4
                  # end generated
                  ItemProcessor:
                    ProcessorConfig: {Mode: INLINE}
                    StartAt: Sweep
                    States:
                      Sweep:
                        Type: Task
                        Resource: ${Function}
                        Parameters: {step: sweep, job.$: $.job}
                        Retry:
                          - {ErrorEquals: [Lambda.TooManyRequestsException], IntervalSeconds: 10, BackoffRate: 1.2, MaxAttempts: 25}
                          - {ErrorEquals: [States.ALL], IntervalSeconds: 5, MaxAttempts: 1}
                        Catch:
                          - {ErrorEquals: [States.ALL], Next: RegionDone}
                        Next: RegionPending
                      RegionPending:
                        Type: Choice
                        Choices:
                          - {Variable: $.again, BooleanEquals: true, Next: Sweep}
                        Default: RegionDone
                      RegionDone: {Type: Succeed}
                  End: true
                AccountDone: {Type: Succeed}
            ResultPath: $.map
            Next: Finish
          Finish:
            Type: Task
            Resource: ${Function}
            Parameters: {step: finish, run.$: $.run}
            Retry:
              - {ErrorEquals: [States.ALL], IntervalSeconds: 5, MaxAttempts: 5}
            End: true

  StateMachineRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {Service: states.amazonaws.com}
            Condition: {StringEquals: {"aws:SourceAccount": !Ref "AWS::AccountId"}}
      Policies:
        - PolicyName: steps
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["lambda:InvokeFunction"], Resource: !GetAtt Function.Arn}
              - {Effect: Allow, Action: ["s3:GetObject"], Resource: !Sub "${Bucket.Arn}/work/*"}
              - Effect: Allow
                Action: ["s3:PutObject", "s3:ListMultipartUploadParts", "s3:AbortMultipartUpload"]
                Resource: !Sub "${Bucket.Arn}/work/map/*"

  # A Distributed Map starts executions of its own state machine. This is apart from the role, to avoid a cycle.
  MapPolicy:
    Type: AWS::IAM::Policy
    Properties:
      PolicyName: map
      Roles: [!Ref StateMachineRole]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: ["states:StartExecution"], Resource: !Ref StateMachine}
          - Effect: Allow
            Action: ["states:DescribeExecution", "states:StopExecution"]
            Resource:
              - !Sub "arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:execution:${StateMachine.Name}:*"
              - !Sub "arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:execution:${StateMachine.Name}/*"

  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      Tags: [{Key: clustersweep/keep, Value: deployment}]
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration: {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      VersioningConfiguration: {Status: Enabled}
      LifecycleConfiguration:
        Rules:
          - {Id: work, Status: Enabled, Prefix: work/, ExpirationInDays: 7}
          - Id: all
            Status: Enabled
            ExpirationInDays: !Ref RetentionDays
            NoncurrentVersionExpiration: {NoncurrentDays: 7}
            AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: OnlyTLS
            Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
            Condition: {Bool: {"aws:SecureTransport": "false"}}
          - Sid: KeepTheAuditTrail
            Effect: Deny
            Principal: {AWS: !GetAtt FunctionRole.Arn}
            Action: ["s3:DeleteBucket", "s3:DeleteObject", "s3:DeleteObjectVersion"]
            Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: 90

  # Not encrypted with SNS's own key, since CloudWatch's alarms cannot publish to such a topic.
  Topic:
    Type: AWS::SNS::Topic

  Email:
    Type: AWS::SNS::Subscription
    Condition: HasEmail
    Properties: {TopicArn: !Ref Topic, Protocol: email, Endpoint: !Ref NotificationEmail}

  FailureAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A clustersweep run failed, in whole or in part. Its message, or the state machine's last execution, says why.
      AlarmActions: [!Ref Topic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Metrics:
        - {Id: total, Expression: SUM(METRICS())}
        - Id: failures
          ReturnData: false
          MetricStat:
            Metric: {Namespace: clustersweep, MetricName: Failures, Dimensions: [{Name: Stack, Value: !Ref "AWS::StackName"}]}
            Period: 3600
            Stat: Sum
        - Id: failed
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/States, MetricName: ExecutionsFailed, Dimensions: [{Name: StateMachineArn, Value: !Ref StateMachine}]}
            Period: 3600
            Stat: Sum
        - Id: timedout
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/States, MetricName: ExecutionsTimedOut, Dimensions: [{Name: StateMachineArn, Value: !Ref StateMachine}]}
            Period: 3600
            Stat: Sum

  SilenceAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: No full clustersweep run has finished lately. On a new stack this clears after the first run.
      AlarmActions: [!Ref Topic]
      Namespace: clustersweep
      MetricName: FullRuns
      Dimensions: [{Name: Stack, Value: !Ref "AWS::StackName"}]
      Statistic: Sum
      Period: 3600
      EvaluationPeriods: !Ref SilenceHours
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching

  MemberRoles:
    Type: AWS::CloudFormation::StackSet
    Condition: DeploysMembers
    Properties:
      StackSetName: !Sub "${AWS::StackName}-members"
      CallAs: !Ref StackSetCaller
      PermissionModel: SERVICE_MANAGED
      Capabilities: [CAPABILITY_NAMED_IAM]
      AutoDeployment: {Enabled: true, RetainStacksOnAccountRemoval: false}
      OperationPreferences: {FailureTolerancePercentage: 100, MaxConcurrentPercentage: 100}
      StackInstancesGroup:
        - DeploymentTargets: {OrganizationalUnitIds: !Split [",", !Ref Organization]}
          Regions: [!Ref "AWS::Region"]
      Parameters:
        - {ParameterKey: HomeAccount, ParameterValue: !Ref "AWS::AccountId"}
        - ParameterKey: TrustedRoles
          ParameterValue: !If [HasOperator, !Sub "${FunctionRole.Arn},${OperatorRoleArn}", !GetAtt FunctionRole.Arn]
        - {ParameterKey: RoleName, ParameterValue: !Ref MemberRoleName}
        - {ParameterKey: Mode, ParameterValue: !Ref Mode}
        - {ParameterKey: AllowDataDeletion, ParameterValue: !Ref AllowDataDeletion}
      # begin generated member-role
      TemplateBody: |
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
                - !If
                  - Deletes
                  - PolicyName: sweep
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
                  - !Ref AWS::NoValue
                - !If
                  - DeletesData
                  - PolicyName: delete-data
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
                  - !Ref AWS::NoValue
      # end generated

Outputs:
  StateMachine: {Value: !Ref StateMachine}
  Function: {Value: !Ref Function}
  FunctionRole: {Value: !GetAtt FunctionRole.Arn}
  Bucket: {Value: !Ref Bucket}
  Topic: {Value: !Ref Topic}
