AWSTemplateFormatVersion: "2010-09-09"
Transform:
  # First, so that SAM sees the parameters' values. Otherwise a changed parameter
  # publishes no new version, and the alias goes on with the old settings.
  - AWS::LanguageExtensions
  - AWS::Serverless-2016-10-31
Description: Publishes Parquet exports on S3 to the Glue Data Catalog.

Parameters:
  # Where the exports are. Only the bucket has no default.
  ExportBucket:
    Type: String
    Description: An existing bucket in this region, with notifications to EventBridge turned on.
    AllowedPattern: "[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]"
    ConstraintDescription: must be a bucket's name, without s3://
  ExportPrefix:
    Type: String
    Description: The folder that contains the exports, such as exports/. Empty for the whole bucket.
    Default: ""
    # These characters mean something to IAM, to EventBridge or in a list of locations.
    AllowedPattern: '([^/*?,$\\]+/)*'
    ConstraintDescription: must be empty or end in /, not start with /, and contain no *, ?, $, backslash or comma
    MaxLength: 256
  PublishOnEvents:
    Type: String
    Description: Publish when a manifest is stored. Choose false if your own workflow starts each publish.
    Default: "true"
    AllowedValues: ["true", "false"]
  PublishOnSuccessMarker:
    Type: String
    Description: Treat a _SUCCESS file as a manifest.
    Default: "false"
    AllowedValues: ["true", "false"]

  # Routes, and the maintenance that they ask for.
  Config:
    Type: String
    Description: The routes file's s3:// URI. Whoever can write it steers the function.
    Default: ""
    AllowedPattern: '(s3://[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]/[^*?$:]*[^*?$:/])?'
    ConstraintDescription: must be empty or a file's s3:// URI, with no *, ?, $ or second colon
    MaxLength: 256
  MaintainSchedule:
    Type: String
    Description: When the routes are scanned, pruned and checked for overdue tables. Empty for never.
    Default: rate(1 hour)
    AllowedPattern: '((rate|cron)\(.+\))?'
    ConstraintDescription: must be empty or a schedule such as rate(1 hour) or cron(0 6 * * ? *)
  AllowDrop:
    Type: String
    Description: Let the role drop tables and databases, as keep_exports and prune_missing need.
    Default: "false"
    AllowedValues: ["true", "false"]

  # What is published, and under which names.
  DatabasePrefix:
    Type: String
    Description: Starts every database's name, such as lake_. The role can touch no other database.
    Default: ""
    AllowedPattern: "[a-z0-9_]*"
    ConstraintDescription: must contain only lower-case letters, digits and _
  SchemaPattern:
    Type: String
    Description: The name of each Glue database, after the prefix.
    Default: "{schema}"
    MinLength: 1
  LatestSchemaPattern:
    Type: String
    Description: A second name for each database, after the prefix, with no token of time.
    Default: ""
  TablePattern:
    Type: String
    Description: The name of each Glue table.
    Default: "{table}"
  SubPath:
    Type: String
    Description: The value of {subpath} in the name patterns. Empty for the manifest's.
    Default: ""
  PathPattern:
    Type: String
    Description: Names tables from their paths, such as dms/{schema}/{table}.
    Default: ""
  SourceSchemas:
    Type: String
    Description: Comma-separated schemas to publish. Empty for all.
    Default: ""
  Include:
    Type: String
    Description: Comma-separated globs on schema.table to publish. Empty for all.
    Default: ""
  ExcludeColumns:
    Type: String
    Description: Comma-separated globs on schema.table.column to leave out.
    Default: ""
  Exclude:
    Type: String
    Description: Comma-separated globs on schema.table to leave out.
    Default: ""
  ExcludeFiles:
    Type: String
    Description: Comma-separated globs on a file's path below its table's folder, to leave out.
    Default: ""
  PartitionKeyTypes:
    Type: String
    Description: Types for partition keys that no manifest types, such as day=date,shard=int.
    Default: ""
  NullPartitionValues:
    Type: String
    Description: Comma-separated folder values that mean null, such as NULL.
    Default: ""
  SchemaChanges:
    Type: String
    Description: The changes allowed to a table's columns.
    Default: any
    AllowedValues: [any, additive, none]
  TableFormat:
    Type: String
    Description: The kind of table to make.
    Default: auto
    AllowedValues: [auto, hive, symlink, iceberg]
  MaxRowLoss:
    Type: String
    Description: Refuse an export that loses more than this percentage of the rows that it replaces. Empty for no limit.
    Default: ""
    AllowedPattern: '((100|[0-9]{1,2}(\.[0-9]{1,9})?)%?)?'
    ConstraintDescription: must be empty or a percentage, such as 20 or 20%
  AllOrNothing:
    Type: String
    Description: If any table of an export would be refused, write none. Sharded publishes must turn it off.
    Default: "false"
    AllowedValues: ["true", "false"]
  SkipExisting:
    Type: String
    Description: Leave existing tables alone.
    Default: "false"
    AllowedValues: ["true", "false"]

  # Which warnings are given, and what they do.
  Engines:
    Type: String
    Description: The engines to warn about, from athena, trino, spectrum, spark, doris and pyiceberg, comma-separated. Empty for all.
    Default: ""
  MuteWarnings:
    Type: String
    Description: Comma-separated codes of warnings and misreadings that are known and accepted.
    Default: ""
  LakeFormation:
    Type: String
    Description: Warn of rows that Lake Formation would deny to readers.
    Default: "false"
    AllowedValues: ["true", "false"]
  Strict:
    Type: String
    Description: Refuse a table whose files or columns have a warning.
    Default: "false"
    AllowedValues: ["true", "false"]

  # Where symlink lists and Iceberg metadata go, if not to the stack's own bucket.
  MetadataLocationBucket:
    Type: String
    Description: An existing bucket for metadata, which may be the export bucket. Empty for the stack's own.
    Default: ""
    AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"
    ConstraintDescription: must be empty or a bucket's name, without s3://
  MetadataLocationPrefix:
    Type: String
    Description: The one folder of MetadataLocationBucket that the role can write. It must contain no exports.
    Default: glue-publisher/
    # Never empty, so that a whole bucket cannot become writable.
    AllowedPattern: "([A-Za-z0-9_=-][A-Za-z0-9_.=-]*/)+"
    ConstraintDescription: must end in /, and each folder's name must be letters, digits, _, =, - and dots, with no dot first
    MaxLength: 256
  MetadataKeyArn:
    Type: String
    Description: The customer managed KMS key with which MetadataLocationBucket encrypts new objects.
    Default: ""
    AllowedPattern: "(arn:[^:]+:kms:[^*?, ]+:key/[^*?, ]+)?"
    ConstraintDescription: must be empty or a key's ARN (not an alias)

  # Other accounts and keys. The role gets permissions only for what is named here.
  CatalogId:
    Type: String
    Description: The account that owns the catalog. Empty for the caller's.
    Default: ""
    AllowedPattern: "([0-9]{12})?"
    ConstraintDescription: must be empty or an account's 12 digits
  AuthSecretArn:
    Type: String
    Description: A Secrets Manager secret that contains a credentials file. Empty to use the function's role.
    Default: ""
    AllowedPattern: "(arn:[^:]+:secretsmanager:[^*?]+-[A-Za-z0-9]{6})?"
    ConstraintDescription: must be empty or a secret's whole ARN, with its last six characters
  PublishTarget:
    Type: String
    Description: The credentials file's Glue entry, if it has several.
    Default: ""
  TargetStorageId:
    Type: String
    Description: The credentials file's S3 entry, if it has several.
    Default: ""
  AssumedRoleArns:
    Type: String
    Description: The roles that the credentials file names, comma-separated.
    Default: ""
    AllowedPattern: "(arn:[^:]+:iam::[0-9]{12}:role/[^*?, ]+(,arn:[^:]+:iam::[0-9]{12}:role/[^*?, ]+)*)?"
    ConstraintDescription: must be empty or roles' ARNs, separated by commas with no spaces
  DecryptKeyArns:
    Type: String
    Description: The customer managed KMS keys of the exports and the secret, comma-separated.
    Default: ""
    AllowedPattern: "(arn:[^:]+:kms:[^*?, ]+:key/[^*?, ]+(,arn:[^:]+:kms:[^*?, ]+:key/[^*?, ]+)*)?"
    ConstraintDescription: must be empty or keys' ARNs (not aliases), separated by commas with no spaces
  CatalogKeyArn:
    Type: String
    Description: The customer managed KMS key of an encrypted catalog.
    Default: ""
    AllowedPattern: "(arn:[^:]+:kms:[^*?, ]+:key/[^*?, ]+)?"
    ConstraintDescription: must be empty or a key's ARN (not an alias)

  # Running it.
  EventBusArn:
    Type: String
    Description: An event bus that gets a Table Published event for each table created or updated.
    Default: ""
    AllowedPattern: "(arn:[^:]+:events:[^*? ]+:event-bus/[^*? ]+)?"
    ConstraintDescription: must be empty or an event bus's ARN
  AlarmTopicArn:
    Type: String
    Description: An SNS topic that the alarms notify.
    Default: ""
    AllowedPattern: "(arn:[^:]+:sns:[^*? ]+)?"
    ConstraintDescription: must be empty or a topic's ARN
  Jobs:
    Type: String
    Description: Tables worked on at once. Empty for the function's default.
    Default: ""
    AllowedPattern: "([1-9][0-9]{0,3})?"
    ConstraintDescription: must be empty or a whole number from 1 to 9999
  MemorySize:
    Type: Number
    Description: The function's memory in MB. Below 1769 it would have less than one core.
    Default: 2048
    MinValue: 1769
    MaxValue: 10240
  LogRetentionDays:
    Type: Number
    Description: How long the function's log is kept.
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 3653]
  PermissionsBoundaryArn:
    Type: String
    Description: A managed policy to set as the permissions boundary of every role in the stack.
    Default: ""
    AllowedPattern: "(arn:[^:]+:iam::([0-9]{12}|aws):policy/[^*? ]+)?"
    ConstraintDescription: must be empty or a managed policy's ARN
  VpcSubnetIds:
    Type: String
    Description: The subnets that the function runs in, comma-separated. Empty for no VPC.
    Default: ""
    AllowedPattern: "(subnet-[0-9a-f]+(,subnet-[0-9a-f]+){0,15})?"
    ConstraintDescription: must be empty or up to 16 subnet ids, separated by commas with no spaces
  VpcSecurityGroupIds:
    Type: String
    Description: The function's security groups, comma-separated. Required with VpcSubnetIds.
    Default: ""
    AllowedPattern: "(sg-[0-9a-f]+(,sg-[0-9a-f]+){0,4})?"
    ConstraintDescription: must be empty or up to 5 security group ids, separated by commas with no spaces
  LocalEndpointUrl:
    Type: String
    Description: For sam local invoke alone. Leave it empty when deploying.
    Default: ""

  # Further places for exports, each like ExportBucket and ExportPrefix. They are spelled out
  # because CloudFormation cannot take a list of URIs apart. The prefixes are shorter, so that
  # ten locations fit the role's policy and the function's variables.
  ExportBucket2:
    Type: String
    Default: ""
    AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"
  ExportPrefix2:
    Type: String
    Default: ""
    AllowedPattern: '([^/*?,$\\]+/)*'
    MaxLength: 100
  ExportBucket3:
    Type: String
    Default: ""
    AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"
  ExportPrefix3:
    Type: String
    Default: ""
    AllowedPattern: '([^/*?,$\\]+/)*'
    MaxLength: 100
  ExportBucket4:
    Type: String
    Default: ""
    AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"
  ExportPrefix4:
    Type: String
    Default: ""
    AllowedPattern: '([^/*?,$\\]+/)*'
    MaxLength: 100
  ExportBucket5:
    Type: String
    Default: ""
    AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"
  ExportPrefix5:
    Type: String
    Default: ""
    AllowedPattern: '([^/*?,$\\]+/)*'
    MaxLength: 100
  ExportBucket6:
    Type: String
    Default: ""
    AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"
  ExportPrefix6:
    Type: String
    Default: ""
    AllowedPattern: '([^/*?,$\\]+/)*'
    MaxLength: 100
  ExportBucket7:
    Type: String
    Default: ""
    AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"
  ExportPrefix7:
    Type: String
    Default: ""
    AllowedPattern: '([^/*?,$\\]+/)*'
    MaxLength: 100
  ExportBucket8:
    Type: String
    Default: ""
    AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"
  ExportPrefix8:
    Type: String
    Default: ""
    AllowedPattern: '([^/*?,$\\]+/)*'
    MaxLength: 100
  ExportBucket9:
    Type: String
    Default: ""
    AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"
  ExportPrefix9:
    Type: String
    Default: ""
    AllowedPattern: '([^/*?,$\\]+/)*'
    MaxLength: 100
  ExportBucket10:
    Type: String
    Default: ""
    AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"
  ExportPrefix10:
    Type: String
    Default: ""
    AllowedPattern: '([^/*?,$\\]+/)*'
    MaxLength: 100

Rules:
  ExportsStayReadOnly:
    RuleCondition: !Equals [!Ref MetadataLocationBucket, !Ref ExportBucket]
    Assertions:
      - Assert: !Not [!Equals [!Ref MetadataLocationPrefix, !Ref ExportPrefix]]
        AssertDescription: MetadataLocationPrefix must differ from ExportPrefix, or the exports would be writable.
  FurtherExportsStayReadOnly:
    RuleCondition: !Not [!Equals [!Ref MetadataLocationBucket, ""]]
    Assertions:
      - Assert: !Not [!And [!Equals [!Ref MetadataLocationBucket, !Ref ExportBucket2], !Equals [!Ref MetadataLocationPrefix, !Ref ExportPrefix2]]]
        AssertDescription: MetadataLocationPrefix must differ from ExportPrefix2.
      - Assert: !Not [!And [!Equals [!Ref MetadataLocationBucket, !Ref ExportBucket3], !Equals [!Ref MetadataLocationPrefix, !Ref ExportPrefix3]]]
        AssertDescription: MetadataLocationPrefix must differ from ExportPrefix3.
      - Assert: !Not [!And [!Equals [!Ref MetadataLocationBucket, !Ref ExportBucket4], !Equals [!Ref MetadataLocationPrefix, !Ref ExportPrefix4]]]
        AssertDescription: MetadataLocationPrefix must differ from ExportPrefix4.
      - Assert: !Not [!And [!Equals [!Ref MetadataLocationBucket, !Ref ExportBucket5], !Equals [!Ref MetadataLocationPrefix, !Ref ExportPrefix5]]]
        AssertDescription: MetadataLocationPrefix must differ from ExportPrefix5.
      - Assert: !Not [!And [!Equals [!Ref MetadataLocationBucket, !Ref ExportBucket6], !Equals [!Ref MetadataLocationPrefix, !Ref ExportPrefix6]]]
        AssertDescription: MetadataLocationPrefix must differ from ExportPrefix6.
      - Assert: !Not [!And [!Equals [!Ref MetadataLocationBucket, !Ref ExportBucket7], !Equals [!Ref MetadataLocationPrefix, !Ref ExportPrefix7]]]
        AssertDescription: MetadataLocationPrefix must differ from ExportPrefix7.
      - Assert: !Not [!And [!Equals [!Ref MetadataLocationBucket, !Ref ExportBucket8], !Equals [!Ref MetadataLocationPrefix, !Ref ExportPrefix8]]]
        AssertDescription: MetadataLocationPrefix must differ from ExportPrefix8.
      - Assert: !Not [!And [!Equals [!Ref MetadataLocationBucket, !Ref ExportBucket9], !Equals [!Ref MetadataLocationPrefix, !Ref ExportPrefix9]]]
        AssertDescription: MetadataLocationPrefix must differ from ExportPrefix9.
      - Assert: !Not [!And [!Equals [!Ref MetadataLocationBucket, !Ref ExportBucket10], !Equals [!Ref MetadataLocationPrefix, !Ref ExportPrefix10]]]
        AssertDescription: MetadataLocationPrefix must differ from ExportPrefix10.

Conditions:
  OnEvents: !Equals [!Ref PublishOnEvents, "true"]
  OnSuccessMarker: !Equals [!Ref PublishOnSuccessMarker, "true"]
  HasCatalogId: !Not [!Equals [!Ref CatalogId, ""]]
  HasSecret: !Not [!Equals [!Ref AuthSecretArn, ""]]
  HasRoles: !Not [!Equals [!Ref AssumedRoleArns, ""]]
  HasDecryptKeys: !Not [!Equals [!Ref DecryptKeyArns, ""]]
  HasCatalogKey: !Not [!Equals [!Ref CatalogKeyArn, ""]]
  HasEventBus: !Not [!Equals [!Ref EventBusArn, ""]]
  HasTopic: !Not [!Equals [!Ref AlarmTopicArn, ""]]
  HasMetadataLocation: !Not [!Equals [!Ref MetadataLocationBucket, ""]]
  HasMetadataKey: !Not [!Equals [!Ref MetadataKeyArn, ""]]
  HasBoundary: !Not [!Equals [!Ref PermissionsBoundaryArn, ""]]
  HasSubnets: !Not [!Equals [!Ref VpcSubnetIds, ""]]
  HasSecurityGroups: !Not [!Equals [!Ref VpcSecurityGroupIds, ""]]
  # Either one, so that Lambda refuses half a VPC setting, which would otherwise be ignored.
  HasVpc: !Or [!Condition HasSubnets, !Condition HasSecurityGroups]
  HasEndpoint: !Not [!Equals [!Ref LocalEndpointUrl, ""]]
  HasLatestName: !Not [!Equals [!Ref LatestSchemaPattern, ""]]
  HasConfig: !Not [!Equals [!Ref Config, ""]]
  Maintains: !And [!Condition HasConfig, !Not [!Equals [!Ref MaintainSchedule, ""]]]
  MayDrop: !Equals [!Ref AllowDrop, "true"]
  HasLocation2: !Not [!Equals [!Ref ExportBucket2, ""]]
  HasLocation3: !Not [!Equals [!Ref ExportBucket3, ""]]
  HasLocation4: !Not [!Equals [!Ref ExportBucket4, ""]]
  HasLocation5: !Not [!Equals [!Ref ExportBucket5, ""]]
  HasLocation6: !Not [!Equals [!Ref ExportBucket6, ""]]
  HasLocation7: !Not [!Equals [!Ref ExportBucket7, ""]]
  HasLocation8: !Not [!Equals [!Ref ExportBucket8, ""]]
  HasLocation9: !Not [!Equals [!Ref ExportBucket9, ""]]
  HasLocation10: !Not [!Equals [!Ref ExportBucket10, ""]]
  HasMarkers2: !And [!Condition HasLocation2, !Condition OnSuccessMarker]
  HasMarkers3: !And [!Condition HasLocation3, !Condition OnSuccessMarker]
  HasMarkers4: !And [!Condition HasLocation4, !Condition OnSuccessMarker]
  HasMarkers5: !And [!Condition HasLocation5, !Condition OnSuccessMarker]
  HasMarkers6: !And [!Condition HasLocation6, !Condition OnSuccessMarker]
  HasMarkers7: !And [!Condition HasLocation7, !Condition OnSuccessMarker]
  HasMarkers8: !And [!Condition HasLocation8, !Condition OnSuccessMarker]
  HasMarkers9: !And [!Condition HasLocation9, !Condition OnSuccessMarker]
  HasMarkers10: !And [!Condition HasLocation10, !Condition OnSuccessMarker]

Resources:
  PublishFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Publishes Parquet exports on S3 to the Glue Data Catalog.
      CodeUri: .
      Handler: io.gluepublisher.lambda.PublishHandler::handleRequest
      Runtime: java21
      Architectures: [arm64]
      MemorySize: !Ref MemorySize
      Timeout: 900
      Role: !GetAtt PublishRole.Arn
      VpcConfig: !If
        - HasVpc
        - SubnetIds: !If [HasSubnets, !Split [",", !Ref VpcSubnetIds], []]
          SecurityGroupIds: !If [HasSecurityGroups, !Split [",", !Ref VpcSecurityGroupIds], []]
        - !Ref AWS::NoValue
      # SnapStart serves only published versions.
      AutoPublishAlias: live
      AutoPublishAliasAllProperties: true
      SnapStart:
        ApplyOn: PublishedVersions
      # The function's lines are JSON already; Text passes them on as they are.
      LoggingConfig:
        LogFormat: Text
        LogGroup: !Ref PublishLog
      Environment:
        Variables:
          GLUE_PUBLISHER_ALLOWED_LOCATIONS: !Join
            - ""
            - - !Sub s3://${ExportBucket}/${ExportPrefix}
              - !If [HasLocation2, !Sub ",s3://${ExportBucket2}/${ExportPrefix2}", ""]
              - !If [HasLocation3, !Sub ",s3://${ExportBucket3}/${ExportPrefix3}", ""]
              - !If [HasLocation4, !Sub ",s3://${ExportBucket4}/${ExportPrefix4}", ""]
              - !If [HasLocation5, !Sub ",s3://${ExportBucket5}/${ExportPrefix5}", ""]
              - !If [HasLocation6, !Sub ",s3://${ExportBucket6}/${ExportPrefix6}", ""]
              - !If [HasLocation7, !Sub ",s3://${ExportBucket7}/${ExportPrefix7}", ""]
              - !If [HasLocation8, !Sub ",s3://${ExportBucket8}/${ExportPrefix8}", ""]
              - !If [HasLocation9, !Sub ",s3://${ExportBucket9}/${ExportPrefix9}", ""]
              - !If [HasLocation10, !Sub ",s3://${ExportBucket10}/${ExportPrefix10}", ""]
          GLUE_PUBLISHER_METADATA_LOCATION: !If
            - HasMetadataLocation
            - !Sub s3://${MetadataLocationBucket}/${MetadataLocationPrefix}
            - !Sub s3://${MetadataBucket}/
          GLUE_PUBLISHER_PUBLISH_ON_SUCCESS_MARKER: !Ref PublishOnSuccessMarker
          GLUE_PUBLISHER_PUBLISH_SCHEMA_PATTERN: !Sub ${DatabasePrefix}${SchemaPattern}
          GLUE_PUBLISHER_PUBLISH_TABLE_PATTERN: !Ref TablePattern
          GLUE_PUBLISHER_SUB_PATH: !Ref SubPath
          GLUE_PUBLISHER_PATH_PATTERN: !Ref PathPattern
          GLUE_PUBLISHER_SOURCE_SCHEMA_NAME: !Ref SourceSchemas
          GLUE_PUBLISHER_EXCLUDE: !Ref Exclude
          GLUE_PUBLISHER_SCHEMA_CHANGES: !Ref SchemaChanges
          GLUE_PUBLISHER_TABLE_FORMAT: !Ref TableFormat
          GLUE_PUBLISHER_GLUE_SKIP_EXISTING: !Ref SkipExisting
          GLUE_PUBLISHER_CATALOG_ID: !Ref CatalogId
          GLUE_PUBLISHER_AUTH_SECRET: !Ref AuthSecretArn
          GLUE_PUBLISHER_PUBLISH_TARGET: !Ref PublishTarget
          GLUE_PUBLISHER_TARGET_STORAGE_ID: !Ref TargetStorageId
          GLUE_PUBLISHER_EVENT_BUS: !Ref EventBusArn
          GLUE_PUBLISHER_N_JOBS: !Ref Jobs
          GLUE_PUBLISHER_EXCLUDE_FILES: !Ref ExcludeFiles
          GLUE_PUBLISHER_PARTITION_KEY_TYPES: !Ref PartitionKeyTypes
          GLUE_PUBLISHER_NULL_PARTITION_VALUES: !Ref NullPartitionValues
          GLUE_PUBLISHER_ENGINES: !Ref Engines
          GLUE_PUBLISHER_MUTE_WARNINGS: !Ref MuteWarnings
          GLUE_PUBLISHER_LAKE_FORMATION: !Ref LakeFormation
          GLUE_PUBLISHER_STRICT: !Ref Strict
          GLUE_PUBLISHER_INCLUDE: !Ref Include
          GLUE_PUBLISHER_EXCLUDE_COLUMNS: !Ref ExcludeColumns
          GLUE_PUBLISHER_LATEST_SCHEMA_PATTERN: !If [HasLatestName, !Sub "${DatabasePrefix}${LatestSchemaPattern}", ""]
          GLUE_PUBLISHER_CONFIG: !Ref Config
          GLUE_PUBLISHER_MAX_ROW_LOSS: !Ref MaxRowLoss
          GLUE_PUBLISHER_ALL_OR_NOTHING: !Ref AllOrNothing
          AWS_ENDPOINT_URL: !If [HasEndpoint, !Ref LocalEndpointUrl, !Ref AWS::NoValue]
      # For asynchronous invocations by hand. The rules' events go through DeliveryMachine.
      EventInvokeConfig:
        MaximumRetryAttempts: 2
        DestinationConfig:
          OnFailure:
            Type: SQS
            Destination: !GetAtt FailedEvents.Arn
      Events:
        # Lambda deletes the snapshot of a version that is idle for 14 days.
        KeepSnapshot:
          Type: Schedule
          Properties:
            Description: Keeps the SnapStart snapshot from expiring, with a notification of no objects.
            Schedule: rate(1 day)
            Input: '{"Records": []}'

  # SAM's S3 event needs the bucket in this template; a rule serves one that exists.
  # A list of matchers is an OR, so only a wildcard can test both ends of a key.
  # There are two rules because EventBridge refuses one with this many wildcards.
  # Deployed stacks have these logical ids and target ids. Keep them, so that an update
  # changes each rule in place and never leaves it without a target.
  PublishFunctionJsonManifest:
    Type: AWS::Events::Rule
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail:
          bucket:
            name: [!Ref ExportBucket]
          object:
            key:
              - wildcard: !Sub ${ExportPrefix}*_manifest.json
              - wildcard: !Sub ${ExportPrefix}*/manifest.json
              - !Sub ${ExportPrefix}manifest.json
              - wildcard: !Sub ${ExportPrefix}*-Manifest.json
              - wildcard: !Sub ${ExportPrefix}*export_info_*.json
      Targets:
        - Id: PublishFunctionJsonManifestLambdaTarget
          Arn: !Ref DeliveryMachine
          RoleArn: !GetAtt RulesRole.Arn
          DeadLetterConfig:
            Arn: !GetAtt FailedEvents.Arn

  PublishFunctionOtherManifest:
    Type: AWS::Events::Rule
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail:
          bucket:
            name: [!Ref ExportBucket]
          object:
            key:
              - wildcard: !Sub ${ExportPrefix}*manifest
              - wildcard: !Sub ${ExportPrefix}*manifest.checksum
              - !If
                - OnSuccessMarker
                - wildcard: !Sub ${ExportPrefix}*_SUCCESS
                - !Ref AWS::NoValue
      Targets:
        - Id: PublishFunctionOtherManifestLambdaTarget
          Arn: !Ref DeliveryMachine
          RoleArn: !GetAtt RulesRole.Arn
          DeadLetterConfig:
            Arn: !GetAtt FailedEvents.Arn

  # A bus takes only 30 rules with wildcards, and a rule about four wildcard matchers. So each further
  # location's passes any name that ends in anifest.json, and _SUCCESS has a rule of its own.
  Location2Rule:
    Type: AWS::Events::Rule
    Condition: HasLocation2
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail:
          bucket: {name: [!Ref ExportBucket2]}
          object:
            key:
              - wildcard: !Sub ${ExportPrefix2}*anifest.json
              - wildcard: !Sub ${ExportPrefix2}*export_info_*.json
              - wildcard: !Sub ${ExportPrefix2}*manifest
              - wildcard: !Sub ${ExportPrefix2}*manifest.checksum
      Targets:
        - {Id: Delivery, Arn: !Ref DeliveryMachine, RoleArn: !GetAtt RulesRole.Arn, DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}}

  Location3Rule:
    Type: AWS::Events::Rule
    Condition: HasLocation3
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail:
          bucket: {name: [!Ref ExportBucket3]}
          object:
            key:
              - wildcard: !Sub ${ExportPrefix3}*anifest.json
              - wildcard: !Sub ${ExportPrefix3}*export_info_*.json
              - wildcard: !Sub ${ExportPrefix3}*manifest
              - wildcard: !Sub ${ExportPrefix3}*manifest.checksum
      Targets:
        - {Id: Delivery, Arn: !Ref DeliveryMachine, RoleArn: !GetAtt RulesRole.Arn, DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}}

  Location4Rule:
    Type: AWS::Events::Rule
    Condition: HasLocation4
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail:
          bucket: {name: [!Ref ExportBucket4]}
          object:
            key:
              - wildcard: !Sub ${ExportPrefix4}*anifest.json
              - wildcard: !Sub ${ExportPrefix4}*export_info_*.json
              - wildcard: !Sub ${ExportPrefix4}*manifest
              - wildcard: !Sub ${ExportPrefix4}*manifest.checksum
      Targets:
        - {Id: Delivery, Arn: !Ref DeliveryMachine, RoleArn: !GetAtt RulesRole.Arn, DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}}

  Location5Rule:
    Type: AWS::Events::Rule
    Condition: HasLocation5
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail:
          bucket: {name: [!Ref ExportBucket5]}
          object:
            key:
              - wildcard: !Sub ${ExportPrefix5}*anifest.json
              - wildcard: !Sub ${ExportPrefix5}*export_info_*.json
              - wildcard: !Sub ${ExportPrefix5}*manifest
              - wildcard: !Sub ${ExportPrefix5}*manifest.checksum
      Targets:
        - {Id: Delivery, Arn: !Ref DeliveryMachine, RoleArn: !GetAtt RulesRole.Arn, DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}}

  Location6Rule:
    Type: AWS::Events::Rule
    Condition: HasLocation6
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail:
          bucket: {name: [!Ref ExportBucket6]}
          object:
            key:
              - wildcard: !Sub ${ExportPrefix6}*anifest.json
              - wildcard: !Sub ${ExportPrefix6}*export_info_*.json
              - wildcard: !Sub ${ExportPrefix6}*manifest
              - wildcard: !Sub ${ExportPrefix6}*manifest.checksum
      Targets:
        - {Id: Delivery, Arn: !Ref DeliveryMachine, RoleArn: !GetAtt RulesRole.Arn, DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}}

  Location7Rule:
    Type: AWS::Events::Rule
    Condition: HasLocation7
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail:
          bucket: {name: [!Ref ExportBucket7]}
          object:
            key:
              - wildcard: !Sub ${ExportPrefix7}*anifest.json
              - wildcard: !Sub ${ExportPrefix7}*export_info_*.json
              - wildcard: !Sub ${ExportPrefix7}*manifest
              - wildcard: !Sub ${ExportPrefix7}*manifest.checksum
      Targets:
        - {Id: Delivery, Arn: !Ref DeliveryMachine, RoleArn: !GetAtt RulesRole.Arn, DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}}

  Location8Rule:
    Type: AWS::Events::Rule
    Condition: HasLocation8
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail:
          bucket: {name: [!Ref ExportBucket8]}
          object:
            key:
              - wildcard: !Sub ${ExportPrefix8}*anifest.json
              - wildcard: !Sub ${ExportPrefix8}*export_info_*.json
              - wildcard: !Sub ${ExportPrefix8}*manifest
              - wildcard: !Sub ${ExportPrefix8}*manifest.checksum
      Targets:
        - {Id: Delivery, Arn: !Ref DeliveryMachine, RoleArn: !GetAtt RulesRole.Arn, DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}}

  Location9Rule:
    Type: AWS::Events::Rule
    Condition: HasLocation9
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail:
          bucket: {name: [!Ref ExportBucket9]}
          object:
            key:
              - wildcard: !Sub ${ExportPrefix9}*anifest.json
              - wildcard: !Sub ${ExportPrefix9}*export_info_*.json
              - wildcard: !Sub ${ExportPrefix9}*manifest
              - wildcard: !Sub ${ExportPrefix9}*manifest.checksum
      Targets:
        - {Id: Delivery, Arn: !Ref DeliveryMachine, RoleArn: !GetAtt RulesRole.Arn, DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}}

  Location10Rule:
    Type: AWS::Events::Rule
    Condition: HasLocation10
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail:
          bucket: {name: [!Ref ExportBucket10]}
          object:
            key:
              - wildcard: !Sub ${ExportPrefix10}*anifest.json
              - wildcard: !Sub ${ExportPrefix10}*export_info_*.json
              - wildcard: !Sub ${ExportPrefix10}*manifest
              - wildcard: !Sub ${ExportPrefix10}*manifest.checksum
      Targets:
        - {Id: Delivery, Arn: !Ref DeliveryMachine, RoleArn: !GetAtt RulesRole.Arn, DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}}

  Location2MarkerRule:
    Type: AWS::Events::Rule
    Condition: HasMarkers2
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail: {bucket: {name: [!Ref ExportBucket2]}, object: {key: [{wildcard: !Sub "${ExportPrefix2}*_SUCCESS"}]}}
      Targets:
        - {Id: Delivery, Arn: !Ref DeliveryMachine, RoleArn: !GetAtt RulesRole.Arn, DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}}

  Location3MarkerRule:
    Type: AWS::Events::Rule
    Condition: HasMarkers3
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail: {bucket: {name: [!Ref ExportBucket3]}, object: {key: [{wildcard: !Sub "${ExportPrefix3}*_SUCCESS"}]}}
      Targets:
        - {Id: Delivery, Arn: !Ref DeliveryMachine, RoleArn: !GetAtt RulesRole.Arn, DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}}

  Location4MarkerRule:
    Type: AWS::Events::Rule
    Condition: HasMarkers4
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail: {bucket: {name: [!Ref ExportBucket4]}, object: {key: [{wildcard: !Sub "${ExportPrefix4}*_SUCCESS"}]}}
      Targets:
        - {Id: Delivery, Arn: !Ref DeliveryMachine, RoleArn: !GetAtt RulesRole.Arn, DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}}

  Location5MarkerRule:
    Type: AWS::Events::Rule
    Condition: HasMarkers5
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail: {bucket: {name: [!Ref ExportBucket5]}, object: {key: [{wildcard: !Sub "${ExportPrefix5}*_SUCCESS"}]}}
      Targets:
        - {Id: Delivery, Arn: !Ref DeliveryMachine, RoleArn: !GetAtt RulesRole.Arn, DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}}

  Location6MarkerRule:
    Type: AWS::Events::Rule
    Condition: HasMarkers6
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail: {bucket: {name: [!Ref ExportBucket6]}, object: {key: [{wildcard: !Sub "${ExportPrefix6}*_SUCCESS"}]}}
      Targets:
        - {Id: Delivery, Arn: !Ref DeliveryMachine, RoleArn: !GetAtt RulesRole.Arn, DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}}

  Location7MarkerRule:
    Type: AWS::Events::Rule
    Condition: HasMarkers7
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail: {bucket: {name: [!Ref ExportBucket7]}, object: {key: [{wildcard: !Sub "${ExportPrefix7}*_SUCCESS"}]}}
      Targets:
        - {Id: Delivery, Arn: !Ref DeliveryMachine, RoleArn: !GetAtt RulesRole.Arn, DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}}

  Location8MarkerRule:
    Type: AWS::Events::Rule
    Condition: HasMarkers8
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail: {bucket: {name: [!Ref ExportBucket8]}, object: {key: [{wildcard: !Sub "${ExportPrefix8}*_SUCCESS"}]}}
      Targets:
        - {Id: Delivery, Arn: !Ref DeliveryMachine, RoleArn: !GetAtt RulesRole.Arn, DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}}

  Location9MarkerRule:
    Type: AWS::Events::Rule
    Condition: HasMarkers9
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail: {bucket: {name: [!Ref ExportBucket9]}, object: {key: [{wildcard: !Sub "${ExportPrefix9}*_SUCCESS"}]}}
      Targets:
        - {Id: Delivery, Arn: !Ref DeliveryMachine, RoleArn: !GetAtt RulesRole.Arn, DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}}

  Location10MarkerRule:
    Type: AWS::Events::Rule
    Condition: HasMarkers10
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail: {bucket: {name: [!Ref ExportBucket10]}, object: {key: [{wildcard: !Sub "${ExportPrefix10}*_SUCCESS"}]}}
      Targets:
        - {Id: Delivery, Arn: !Ref DeliveryMachine, RoleArn: !GetAtt RulesRole.Arn, DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}}

  # Through DeliveryMachine, so that a run that is out of time goes on, and a failed one is queued.
  MaintainRule:
    Type: AWS::Events::Rule
    Condition: Maintains
    Properties:
      State: ENABLED
      ScheduleExpression: !Ref MaintainSchedule
      Targets:
        - Id: Delivery
          Arn: !Ref DeliveryMachine
          RoleArn: !GetAtt RulesRole.Arn
          Input: '{"command": "maintain"}'
          DeadLetterConfig:
            Arn: !GetAtt FailedEvents.Arn

  RulesRole:
    Type: AWS::IAM::Role
    Properties:
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: events.amazonaws.com
            Action: sts:AssumeRole
      Policies:
        - PolicyName: deliver
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: states:StartExecution
                Resource: !Ref DeliveryMachine

  # Lambda's own retries end after three minutes, and an export's files may come 15 minutes late.
  DeliveryMachine:
    Type: AWS::Serverless::StateMachine
    Properties:
      DefinitionUri: statemachine/delivery.asl.json
      DefinitionSubstitutions:
        FunctionArn: !Ref PublishFunction.Alias
        QueueUrl: !Ref FailedEvents
        InvokeLambda: !Sub arn:${AWS::Partition}:states:::lambda:invoke
        SendMessage: !Sub arn:${AWS::Partition}:states:::sqs:sendMessage
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
      Policies:
        - Version: "2012-10-17"
          Statement:
            - Effect: Allow
              Action: lambda:InvokeFunction
              Resource: !Ref PublishFunction.Alias
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: !GetAtt FailedEvents.Arn

  PublishLog:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  PublishRole:
    Type: AWS::IAM::Role
    Properties:
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action: sts:AssumeRole
      Policies:
        - PolicyName: publish
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: ListExports
                Effect: Allow
                Action: s3:ListBucket
                Resource: !Sub arn:${AWS::Partition}:s3:::${ExportBucket}
                Condition:
                  StringLike:
                    s3:prefix: !Sub ${ExportPrefix}*
              - Sid: ReadExports
                Effect: Allow
                Action: [s3:GetObject, s3:GetObjectVersion]
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${ExportBucket}/${ExportPrefix}*
                  - !If [HasLocation2, !Sub "arn:${AWS::Partition}:s3:::${ExportBucket2}/${ExportPrefix2}*", !Ref AWS::NoValue]
                  - !If [HasLocation3, !Sub "arn:${AWS::Partition}:s3:::${ExportBucket3}/${ExportPrefix3}*", !Ref AWS::NoValue]
                  - !If [HasLocation4, !Sub "arn:${AWS::Partition}:s3:::${ExportBucket4}/${ExportPrefix4}*", !Ref AWS::NoValue]
                  - !If [HasLocation5, !Sub "arn:${AWS::Partition}:s3:::${ExportBucket5}/${ExportPrefix5}*", !Ref AWS::NoValue]
                  - !If [HasLocation6, !Sub "arn:${AWS::Partition}:s3:::${ExportBucket6}/${ExportPrefix6}*", !Ref AWS::NoValue]
                  - !If [HasLocation7, !Sub "arn:${AWS::Partition}:s3:::${ExportBucket7}/${ExportPrefix7}*", !Ref AWS::NoValue]
                  - !If [HasLocation8, !Sub "arn:${AWS::Partition}:s3:::${ExportBucket8}/${ExportPrefix8}*", !Ref AWS::NoValue]
                  - !If [HasLocation9, !Sub "arn:${AWS::Partition}:s3:::${ExportBucket9}/${ExportPrefix9}*", !Ref AWS::NoValue]
                  - !If [HasLocation10, !Sub "arn:${AWS::Partition}:s3:::${ExportBucket10}/${ExportPrefix10}*", !Ref AWS::NoValue]
              # A statement each, or one bucket's prefix could be listed in every other bucket.
              - !If
                - HasLocation2
                - Effect: Allow
                  Action: s3:ListBucket
                  Resource: !Sub arn:${AWS::Partition}:s3:::${ExportBucket2}
                  Condition: {StringLike: {"s3:prefix": !Sub "${ExportPrefix2}*"}}
                - !Ref AWS::NoValue
              - !If
                - HasLocation3
                - Effect: Allow
                  Action: s3:ListBucket
                  Resource: !Sub arn:${AWS::Partition}:s3:::${ExportBucket3}
                  Condition: {StringLike: {"s3:prefix": !Sub "${ExportPrefix3}*"}}
                - !Ref AWS::NoValue
              - !If
                - HasLocation4
                - Effect: Allow
                  Action: s3:ListBucket
                  Resource: !Sub arn:${AWS::Partition}:s3:::${ExportBucket4}
                  Condition: {StringLike: {"s3:prefix": !Sub "${ExportPrefix4}*"}}
                - !Ref AWS::NoValue
              - !If
                - HasLocation5
                - Effect: Allow
                  Action: s3:ListBucket
                  Resource: !Sub arn:${AWS::Partition}:s3:::${ExportBucket5}
                  Condition: {StringLike: {"s3:prefix": !Sub "${ExportPrefix5}*"}}
                - !Ref AWS::NoValue
              - !If
                - HasLocation6
                - Effect: Allow
                  Action: s3:ListBucket
                  Resource: !Sub arn:${AWS::Partition}:s3:::${ExportBucket6}
                  Condition: {StringLike: {"s3:prefix": !Sub "${ExportPrefix6}*"}}
                - !Ref AWS::NoValue
              - !If
                - HasLocation7
                - Effect: Allow
                  Action: s3:ListBucket
                  Resource: !Sub arn:${AWS::Partition}:s3:::${ExportBucket7}
                  Condition: {StringLike: {"s3:prefix": !Sub "${ExportPrefix7}*"}}
                - !Ref AWS::NoValue
              - !If
                - HasLocation8
                - Effect: Allow
                  Action: s3:ListBucket
                  Resource: !Sub arn:${AWS::Partition}:s3:::${ExportBucket8}
                  Condition: {StringLike: {"s3:prefix": !Sub "${ExportPrefix8}*"}}
                - !Ref AWS::NoValue
              - !If
                - HasLocation9
                - Effect: Allow
                  Action: s3:ListBucket
                  Resource: !Sub arn:${AWS::Partition}:s3:::${ExportBucket9}
                  Condition: {StringLike: {"s3:prefix": !Sub "${ExportPrefix9}*"}}
                - !Ref AWS::NoValue
              - !If
                - HasLocation10
                - Effect: Allow
                  Action: s3:ListBucket
                  Resource: !Sub arn:${AWS::Partition}:s3:::${ExportBucket10}
                  Condition: {StringLike: {"s3:prefix": !Sub "${ExportPrefix10}*"}}
                - !Ref AWS::NoValue
              - !If
                - HasConfig
                - Sid: ReadRoutes
                  Effect: Allow
                  Action: s3:GetObject
                  Resource: !Join ["", !Split ["s3://", !Sub "arn:${AWS::Partition}:s3:::${Config}"]]
                - !Ref AWS::NoValue
              - Sid: ListMetadata
                Effect: Allow
                Action: s3:ListBucket
                Resource: !GetAtt MetadataBucket.Arn
              - Sid: KeepMetadata
                Effect: Allow
                Action: [s3:GetObject, s3:PutObject, s3:DeleteObject]
                Resource: !If
                  - HasMetadataLocation
                  - !Sub arn:${AWS::Partition}:s3:::${MetadataLocationBucket}/${MetadataLocationPrefix}*
                  - !Sub ${MetadataBucket.Arn}/*
              - !If
                - HasMetadataLocation
                - Sid: ListMetadataLocation
                  Effect: Allow
                  Action: s3:ListBucket
                  Resource: !Sub arn:${AWS::Partition}:s3:::${MetadataLocationBucket}
                  Condition:
                    StringLike:
                      s3:prefix: !Sub ${MetadataLocationPrefix}*
                - !Ref AWS::NoValue
              # Tables that were published before the location was set still point here.
              - !If
                - HasMetadataLocation
                - Sid: ReadEarlierMetadata
                  Effect: Allow
                  Action: s3:GetObject
                  Resource: !Sub ${MetadataBucket.Arn}/*
                - !Ref AWS::NoValue
              - Sid: PublishTables
                Effect: Allow
                Action:
                  - glue:CreateDatabase
                  - glue:GetDatabases
                  - glue:GetTable
                  - glue:GetTables
                  - glue:CreateTable
                  - glue:UpdateTable
                  - glue:GetPartitions
                  - glue:BatchGetPartition
                  - glue:BatchCreatePartition
                  - glue:BatchUpdatePartition
                  - glue:BatchDeletePartition
                  - glue:GetPartitionIndexes
                  - glue:CreatePartitionIndex
                  - glue:DeletePartitionIndex
                  # Glue can authorise a batch as the action on one partition, which allows no more.
                  - glue:GetPartition
                  - glue:CreatePartition
                  - glue:UpdatePartition
                  - glue:DeletePartition
                Resource:
                  - !Sub
                    - arn:${AWS::Partition}:glue:${AWS::Region}:${Owner}:catalog
                    - Owner: !If [HasCatalogId, !Ref CatalogId, !Ref AWS::AccountId]
                  - !Sub
                    - arn:${AWS::Partition}:glue:${AWS::Region}:${Owner}:database/${DatabasePrefix}*
                    - Owner: !If [HasCatalogId, !Ref CatalogId, !Ref AWS::AccountId]
                  - !Sub
                    - arn:${AWS::Partition}:glue:${AWS::Region}:${Owner}:table/${DatabasePrefix}*/*
                    - Owner: !If [HasCatalogId, !Ref CatalogId, !Ref AWS::AccountId]
              - !If
                - MayDrop
                - Sid: DropTables
                  Effect: Allow
                  Action: [glue:DeleteTable, glue:DeleteDatabase, glue:GetUserDefinedFunctions]
                  Resource:
                    - !Sub
                      - arn:${AWS::Partition}:glue:${AWS::Region}:${Owner}:catalog
                      - Owner: !If [HasCatalogId, !Ref CatalogId, !Ref AWS::AccountId]
                    - !Sub
                      - arn:${AWS::Partition}:glue:${AWS::Region}:${Owner}:database/${DatabasePrefix}*
                      - Owner: !If [HasCatalogId, !Ref CatalogId, !Ref AWS::AccountId]
                    - !Sub
                      - arn:${AWS::Partition}:glue:${AWS::Region}:${Owner}:table/${DatabasePrefix}*/*
                      - Owner: !If [HasCatalogId, !Ref CatalogId, !Ref AWS::AccountId]
                    # Glue authorises DeleteDatabase on all that a database can contain.
                    - !Sub
                      - arn:${AWS::Partition}:glue:${AWS::Region}:${Owner}:userDefinedFunction/${DatabasePrefix}*/*
                      - Owner: !If [HasCatalogId, !Ref CatalogId, !Ref AWS::AccountId]
                - !Ref AWS::NoValue
              - !If
                - HasSecret
                - Sid: ReadCredentials
                  Effect: Allow
                  Action: secretsmanager:GetSecretValue
                  Resource: !Ref AuthSecretArn
                - !Ref AWS::NoValue
              - !If
                - HasRoles
                - Sid: AssumeRoles
                  Effect: Allow
                  Action: sts:AssumeRole
                  Resource: !Split [",", !Ref AssumedRoleArns]
                - !Ref AWS::NoValue
              - !If
                - HasEventBus
                - Sid: AnnounceTables
                  Effect: Allow
                  Action: events:PutEvents
                  Resource: !Ref EventBusArn
                - !Ref AWS::NoValue
        # What AWS's own services do on the function's behalf.
        - PolicyName: platform
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: WriteLog
                Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt PublishLog.Arn
              - Sid: KeepFailedEvents
                Effect: Allow
                Action: sqs:SendMessage
                Resource: !GetAtt FailedEvents.Arn
              - !If
                - HasDecryptKeys
                - Sid: DecryptExportsAndSecret
                  Effect: Allow
                  Action: kms:Decrypt
                  Resource: !Split [",", !Ref DecryptKeyArns]
                  Condition:
                    StringLike:
                      kms:ViaService: [s3.*, secretsmanager.*]
                - !Ref AWS::NoValue
              - !If
                - HasCatalogKey
                - Sid: UseEncryptedCatalog
                  Effect: Allow
                  Action: [kms:Decrypt, kms:Encrypt, kms:GenerateDataKey]
                  Resource: !Ref CatalogKeyArn
                - !Ref AWS::NoValue
              - !If
                - HasMetadataKey
                - Sid: UseEncryptedMetadata
                  Effect: Allow
                  Action: [kms:Decrypt, kms:GenerateDataKey]
                  Resource: !Ref MetadataKeyArn
                  Condition:
                    StringLike:
                      kms:ViaService: s3.*
                - !Ref AWS::NoValue
              # Lambda requires these on every resource.
              - !If
                - HasVpc
                - Sid: JoinVpc
                  Effect: Allow
                  Action:
                    - ec2:CreateNetworkInterface
                    - ec2:DeleteNetworkInterface
                    - ec2:DescribeNetworkInterfaces
                    - ec2:DescribeSubnets
                    - ec2:AssignPrivateIpAddresses
                    - ec2:UnassignPrivateIpAddresses
                  Resource: "*"
                - !Ref AWS::NoValue
              # The condition key is set on the code's calls, and not on Lambda's own calls to EC2.
              - !If
                - HasVpc
                - Sid: KeepCodeFromEc2
                  Effect: Deny
                  Action: ec2:*
                  Resource: "*"
                  Condition:
                    ArnLike:
                      lambda:SourceFunctionArn: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:*
                - !Ref AWS::NoValue

  # Symlink and Iceberg tables point into this bucket, so it outlives the stack.
  MetadataBucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault:
              SSEAlgorithm: AES256
      OwnershipControls:
        Rules:
          - ObjectOwnership: BucketOwnerEnforced
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true

  MetadataBucketPolicy:
    Type: AWS::S3::BucketPolicy
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref MetadataBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: RequireTls
            Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource:
              - !GetAtt MetadataBucket.Arn
              - !Sub ${MetadataBucket.Arn}/*
            Condition:
              Bool:
                aws:SecureTransport: "false"

  # Events that were rejected or ran out of retries, and those that EventBridge could not deliver.
  FailedEvents:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true

  FailedEventsPolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref FailedEvents]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: events.amazonaws.com
            Action: sqs:SendMessage
            Resource: !GetAtt FailedEvents.Arn
            Condition:
              ArnEquals:
                aws:SourceArn:
                  - !GetAtt PublishFunctionJsonManifest.Arn
                  - !GetAtt PublishFunctionOtherManifest.Arn
                  - !If [Maintains, !GetAtt MaintainRule.Arn, !Ref AWS::NoValue]
                  - !If [HasLocation2, !GetAtt Location2Rule.Arn, !Ref AWS::NoValue]
                  - !If [HasLocation3, !GetAtt Location3Rule.Arn, !Ref AWS::NoValue]
                  - !If [HasLocation4, !GetAtt Location4Rule.Arn, !Ref AWS::NoValue]
                  - !If [HasLocation5, !GetAtt Location5Rule.Arn, !Ref AWS::NoValue]
                  - !If [HasLocation6, !GetAtt Location6Rule.Arn, !Ref AWS::NoValue]
                  - !If [HasLocation7, !GetAtt Location7Rule.Arn, !Ref AWS::NoValue]
                  - !If [HasLocation8, !GetAtt Location8Rule.Arn, !Ref AWS::NoValue]
                  - !If [HasLocation9, !GetAtt Location9Rule.Arn, !Ref AWS::NoValue]
                  - !If [HasLocation10, !GetAtt Location10Rule.Arn, !Ref AWS::NoValue]
                  - !If [HasMarkers2, !GetAtt Location2MarkerRule.Arn, !Ref AWS::NoValue]
                  - !If [HasMarkers3, !GetAtt Location3MarkerRule.Arn, !Ref AWS::NoValue]
                  - !If [HasMarkers4, !GetAtt Location4MarkerRule.Arn, !Ref AWS::NoValue]
                  - !If [HasMarkers5, !GetAtt Location5MarkerRule.Arn, !Ref AWS::NoValue]
                  - !If [HasMarkers6, !GetAtt Location6MarkerRule.Arn, !Ref AWS::NoValue]
                  - !If [HasMarkers7, !GetAtt Location7MarkerRule.Arn, !Ref AWS::NoValue]
                  - !If [HasMarkers8, !GetAtt Location8MarkerRule.Arn, !Ref AWS::NoValue]
                  - !If [HasMarkers9, !GetAtt Location9MarkerRule.Arn, !Ref AWS::NoValue]
                  - !If [HasMarkers10, !GetAtt Location10MarkerRule.Arn, !Ref AWS::NoValue]

  # SQS's own redrive needs a second queue and a consumer for it, such as a pipe, which some regions lack.
  ReplayMachine:
    Type: AWS::Serverless::StateMachine
    Properties:
      DefinitionUri: statemachine/replay.asl.json
      DefinitionSubstitutions:
        DeliveryMachineArn: !Ref DeliveryMachine
        QueueUrl: !Ref FailedEvents
        ReceiveMessage: !Sub arn:${AWS::Partition}:states:::aws-sdk:sqs:receiveMessage
        DeleteMessage: !Sub arn:${AWS::Partition}:states:::aws-sdk:sqs:deleteMessage
        StartExecution: !Sub arn:${AWS::Partition}:states:::states:startExecution
      Role: !GetAtt ReplayRole.Arn

  ReplayRole:
    Type: AWS::IAM::Role
    Properties:
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: states.amazonaws.com
            Action: sts:AssumeRole

  # Separate from its role, because it names the state machine that has the role.
  ReplayPolicy:
    Type: AWS::IAM::Policy
    Properties:
      PolicyName: replay
      Roles: [!Ref ReplayRole]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [sqs:ReceiveMessage, sqs:DeleteMessage]
            Resource: !GetAtt FailedEvents.Arn
          - Effect: Allow
            Action: states:StartExecution
            Resource: [!Ref DeliveryMachine, !Ref ReplayMachine]

  ShardedPublish:
    Type: AWS::Serverless::StateMachine
    Properties:
      DefinitionUri: statemachine/sharded-publish.asl.json
      DefinitionSubstitutions:
        FunctionArn: !Ref PublishFunction.Alias
        InvokeLambda: !Sub arn:${AWS::Partition}:states:::lambda:invoke
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
      Policies:
        - Version: "2012-10-17"
          Statement:
            - Effect: Allow
              Action: lambda:InvokeFunction
              Resource: !Ref PublishFunction.Alias

  FailedEventsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: An export was not published, and its event waits in the queue. Fix the cause and replay it.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions:
        - Name: QueueName
          Value: !GetAtt FailedEvents.QueueName
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      # An idle queue stops reporting, whether or not it is empty.
      TreatMissingData: ignore
      AlarmActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  RejectionsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: An export or a table was rejected. The log's fault lines say why, and what to do.
      Namespace: GluePublisher
      MetricName: Rejections
      Dimensions:
        - Name: FunctionName
          Value: !Ref PublishFunction
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  OverdueTablesAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasConfig
    Properties:
      AlarmDescription: A table's newest export is older than its max_age. The status command names it.
      Namespace: GluePublisher
      MetricName: TablesOverdue
      Dimensions:
        - Name: FunctionName
          Value: !Ref PublishFunction
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      # Only maintain reports it, so the alarm keeps its state from one run to the next.
      TreatMissingData: ignore
      AlarmActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  LostEventsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A failed event could not be put in the queue. Find its manifest in the log and publish it again.
      Namespace: AWS/Lambda
      MetricName: DestinationDeliveryFailures
      Dimensions:
        - Name: FunctionName
          Value: !Ref PublishFunction
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  FailedDeliveriesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: An event was neither published nor put in the queue. Start the failed execution again with the same input.
      Namespace: AWS/States
      MetricName: ExecutionsFailed
      Dimensions:
        - Name: StateMachineArn
          Value: !Ref DeliveryMachine
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  FailedExecutionsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A sharded publish failed. Fix the cause and start it again with the same input.
      Namespace: AWS/States
      MetricName: ExecutionsFailed
      Dimensions:
        - Name: StateMachineArn
          Value: !Ref ShardedPublish
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

Outputs:
  FunctionArn:
    Description: The function's alias. Invoke it to publish by hand.
    Value: !Ref PublishFunction.Alias
  RoleArn:
    Description: The principal for Lake Formation grants and other accounts' policies.
    Value: !GetAtt PublishRole.Arn
  StateMachineArn:
    Description: Publishes one large export in shards.
    Value: !Ref ShardedPublish
  MetadataBucketName:
    Description: The stack's own bucket for metadata.
    Value: !Ref MetadataBucket
  MetadataLocation:
    Description: Whoever queries symlink or Iceberg tables must be able to read it.
    Value: !If
      - HasMetadataLocation
      - !Sub s3://${MetadataLocationBucket}/${MetadataLocationPrefix}
      - !Sub s3://${MetadataBucket}/
  FailedEventsUrl:
    Description: The queue of events to replay.
    Value: !Ref FailedEvents
  DeliveryMachineArn:
    Description: Gives one event to the function, retries it, and queues it if it fails.
    Value: !Ref DeliveryMachine
  ReplayMachineArn:
    Description: Start it to replay the queue of failed events.
    Value: !Ref ReplayMachine
  LogGroupName:
    Description: The function's log.
    Value: !Ref PublishLog
