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
    Description: When the routes are scanned and pruned, and the tables checked. With no Config the default is daily. Empty for a daily check alone.
    Default: rate(1 hour)
    AllowedPattern: '((rate|cron)\(.+\))?'
    ConstraintDescription: must be empty or a schedule such as rate(1 hour) or cron(0 6 * * ? *)
  PublishOnFiles:
    Type: String
    Description: Queue every file's event, for the routes that have publish_on_files.
    Default: "false"
    AllowedValues: ["true", "false"]
  AllowTagging:
    Type: String
    Description: Let the role add Lake Formation tags, as lf_tags needs.
    Default: "false"
    AllowedValues: ["true", "false"]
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
    Description: Refuse an export that loses more than this percentage of the rows that it replaces. Empty for all of them, or half of 1,000 or more.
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
    Description: The engines that will read the tables, from athena, trino, spectrum, spark, doris and pyiceberg, comma-separated. What one of them would misread is refused. Empty for athena, trino and spark, with warnings for the rest.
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
    Description: An event bus that is told of each table and export that is published, and each export that is rejected.
    Default: ""
    AllowedPattern: "(arn:[^:]+:events:[^*? ]+:event-bus/[^*? ]+)?"
    ConstraintDescription: must be empty or an event bus's ARN
  AlarmEmail:
    Type: String
    Description: An address that the alarms notify, once it has confirmed the subscription.
    Default: ""
    AllowedPattern: '([^@\s,]+@[^@\s,]+)?'
    ConstraintDescription: must be empty or one email address
  AlarmTopicArn:
    Type: String
    Description: An SNS topic that the alarms notify, beside the stack's own.
    Default: ""
    AllowedPattern: "(arn:[^:]+:sns:[^*? ]+)?"
    ConstraintDescription: must be empty or a topic's ARN
  Jobs:
    Type: String
    Description: Tables worked on at once. Empty for the function's default.
    Default: ""
    AllowedPattern: "([1-9][0-9]{0,3})?"
    ConstraintDescription: must be empty or a whole number from 1 to 9999
  MaxConcurrency:
    Type: String
    Description: The most invocations at once, which Lambda then reserves. Empty for no limit.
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

  # Further places for exports, each like ExportBucket and ExportPrefix. CloudFormation cannot take
  # a list of URIs apart, and has no loop for parameters, rules or lists. The prefixes are shorter,
  # so that ten locations fit the role's policies and the function's variables.
  ExportBucket2: {Type: String, Default: "", AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"}
  ExportPrefix2: {Type: String, Default: "", AllowedPattern: '([^/*?,$\\]+/)*', MaxLength: 100}
  ExportBucket3: {Type: String, Default: "", AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"}
  ExportPrefix3: {Type: String, Default: "", AllowedPattern: '([^/*?,$\\]+/)*', MaxLength: 100}
  ExportBucket4: {Type: String, Default: "", AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"}
  ExportPrefix4: {Type: String, Default: "", AllowedPattern: '([^/*?,$\\]+/)*', MaxLength: 100}
  ExportBucket5: {Type: String, Default: "", AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"}
  ExportPrefix5: {Type: String, Default: "", AllowedPattern: '([^/*?,$\\]+/)*', MaxLength: 100}
  ExportBucket6: {Type: String, Default: "", AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"}
  ExportPrefix6: {Type: String, Default: "", AllowedPattern: '([^/*?,$\\]+/)*', MaxLength: 100}
  ExportBucket7: {Type: String, Default: "", AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"}
  ExportPrefix7: {Type: String, Default: "", AllowedPattern: '([^/*?,$\\]+/)*', MaxLength: 100}
  ExportBucket8: {Type: String, Default: "", AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"}
  ExportPrefix8: {Type: String, Default: "", AllowedPattern: '([^/*?,$\\]+/)*', MaxLength: 100}
  ExportBucket9: {Type: String, Default: "", AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"}
  ExportPrefix9: {Type: String, Default: "", AllowedPattern: '([^/*?,$\\]+/)*', MaxLength: 100}
  ExportBucket10: {Type: String, Default: "", AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"}
  ExportPrefix10: {Type: String, Default: "", AllowedPattern: '([^/*?,$\\]+/)*', MaxLength: 100}

Rules:
  ExportsAreNoMetadata:
    RuleCondition: !Equals [!Ref MetadataLocationBucket, !Ref ExportBucket]
    Assertions:
      - Assert: !Not [!Equals [!Ref MetadataLocationPrefix, !Ref ExportPrefix]]
        AssertDescription: MetadataLocationPrefix must differ from ExportPrefix.
  FurtherExportsAreNoMetadata:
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

Mappings:
  # An alarm that ignores missing data keeps its state from one run of maintain to the next.
  FunctionAlarms:
    Rejections:
      Description: An export or a table was rejected. The log's fault lines say why, and what to do.
      Namespace: GluePublisher
      Metric: Rejections
      Missing: notBreaching
    MaintainFailed:
      Description: The last maintain had a fault, so exports may not be published. The log's fault lines say why.
      Namespace: GluePublisher
      Metric: MaintainFaults
      Missing: ignore
    TableProblems:
      Description: A table has lost files, or has another problem. The log's problem lines and the status command name it.
      Namespace: GluePublisher
      Metric: TablesWithProblems
      Missing: ignore
    OverdueTables:
      Description: A table's newest export is older than its max_age. The status command names it.
      Namespace: GluePublisher
      Metric: TablesOverdue
      Missing: ignore
    LostEvents:
      Description: A failed event could not be put in the queue. Find its manifest in the log and publish it again.
      Namespace: AWS/Lambda
      Metric: DestinationDeliveryFailures
      Missing: notBreaching
  MachineAlarms:
    FailedDeliveries:
      Description: An event was neither published nor put in the queue, or maintain did not finish. Start the failed execution again with the same input.
      Machine: DeliveryMachine
    FailedExecutions:
      Description: A sharded publish failed. Fix the cause and start it again with the same input.
      Machine: ShardedPublish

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
  HasEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  HasMaxConcurrency: !Not [!Equals [!Ref MaxConcurrency, ""]]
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
  ChecksOnly: !Equals [!Ref MaintainSchedule, ""]
  # sam deploy keeps a parameter's earlier value, so a new default would not reach a deployed stack.
  MaintainsDaily: !Or
    - !Condition ChecksOnly
    - !And [!Not [!Condition HasConfig], !Equals [!Ref MaintainSchedule, rate(1 hour)]]
  MayDrop: !Equals [!Ref AllowDrop, "true"]
  MayTag: !Equals [!Ref AllowTagging, "true"]
  OnFiles: !Equals [!Ref PublishOnFiles, "true"]
  Fn::ForEach::Locations:
    - Number
    - ["2", "3", "4", "5", "6", "7", "8", "9", "10"]
    - HasLocation${Number}: !Not [!Equals [{Ref: !Sub "ExportBucket${Number}"}, ""]]

Resources:
  PublishFunction:
    Type: AWS::Serverless::Function
    # The Makefile ships the jar that the tests run. SAM's own Maven build would ship loose classes.
    Metadata:
      BuildMethod: makefile
    Properties:
      # SAM publishes a version for a new MaxConcurrency, which Lambda refuses unless more has changed.
      Description: !If
        - HasMaxConcurrency
        - !Sub Publishes Parquet exports on S3 to the Glue Data Catalog, ${MaxConcurrency} at a time.
        - Publishes Parquet exports on S3 to the Glue Data Catalog.
      CodeUri: .
      Handler: io.gluepublisher.lambda.PublishHandler::handleRequest
      Runtime: java21
      Architectures: [arm64]
      MemorySize: !Ref MemorySize
      Timeout: 900
      ReservedConcurrentExecutions: !If [HasMaxConcurrency, !Ref MaxConcurrency, !Ref AWS::NoValue]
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
          GLUE_PUBLISHER_EXPECT_NOTIFICATIONS: !Ref PublishOnEvents
          GLUE_PUBLISHER_DATABASE_PREFIX: !Ref DatabasePrefix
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

  # SAM's S3 event needs the bucket in this template; a rule serves one that exists. Only a wildcard
  # can test both ends of a key, and a bus takes 30 rules with wildcards. So this passes manifests
  # from all of each bucket, and the function ignores those outside its locations.
  # Deployed stacks have this logical id and target id, so an update changes the rule in place.
  PublishFunctionJsonManifest:
    Type: AWS::Events::Rule
    Properties:
      State: !If [OnEvents, ENABLED, DISABLED]
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail:
          bucket:
            name:
              - !Ref ExportBucket
              - !If [HasLocation2, !Ref ExportBucket2, !Ref AWS::NoValue]
              - !If [HasLocation3, !Ref ExportBucket3, !Ref AWS::NoValue]
              - !If [HasLocation4, !Ref ExportBucket4, !Ref AWS::NoValue]
              - !If [HasLocation5, !Ref ExportBucket5, !Ref AWS::NoValue]
              - !If [HasLocation6, !Ref ExportBucket6, !Ref AWS::NoValue]
              - !If [HasLocation7, !Ref ExportBucket7, !Ref AWS::NoValue]
              - !If [HasLocation8, !Ref ExportBucket8, !Ref AWS::NoValue]
              - !If [HasLocation9, !Ref ExportBucket9, !Ref AWS::NoValue]
              - !If [HasLocation10, !Ref ExportBucket10, !Ref AWS::NoValue]
          object:
            key:
              - suffix: manifest.json
              - suffix: -Manifest.json
              - suffix: manifest
              - suffix: manifest.checksum
              - wildcard: "*export_info_*.json"
              - !If [OnSuccessMarker, {suffix: _SUCCESS}, !Ref AWS::NoValue]
      Targets:
        - Id: PublishFunctionJsonManifestLambdaTarget
          Arn: !Ref DeliveryMachine
          RoleArn: !GetAtt RulesRole.Arn
          DeadLetterConfig:
            Arn: !GetAtt FailedEvents.Arn

  FilesRule:
    Type: AWS::Events::Rule
    Condition: OnFiles
    Properties:
      State: ENABLED
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created, Object Deleted]
        detail:
          bucket:
            name:
              - !Ref ExportBucket
              - !If [HasLocation2, !Ref ExportBucket2, !Ref AWS::NoValue]
              - !If [HasLocation3, !Ref ExportBucket3, !Ref AWS::NoValue]
              - !If [HasLocation4, !Ref ExportBucket4, !Ref AWS::NoValue]
              - !If [HasLocation5, !Ref ExportBucket5, !Ref AWS::NoValue]
              - !If [HasLocation6, !Ref ExportBucket6, !Ref AWS::NoValue]
              - !If [HasLocation7, !Ref ExportBucket7, !Ref AWS::NoValue]
              - !If [HasLocation8, !Ref ExportBucket8, !Ref AWS::NoValue]
              - !If [HasLocation9, !Ref ExportBucket9, !Ref AWS::NoValue]
              - !If [HasLocation10, !Ref ExportBucket10, !Ref AWS::NoValue]
          object:
            key:
              - prefix: !Ref ExportPrefix
              - !If [HasLocation2, {prefix: !Ref ExportPrefix2}, !Ref AWS::NoValue]
              - !If [HasLocation3, {prefix: !Ref ExportPrefix3}, !Ref AWS::NoValue]
              - !If [HasLocation4, {prefix: !Ref ExportPrefix4}, !Ref AWS::NoValue]
              - !If [HasLocation5, {prefix: !Ref ExportPrefix5}, !Ref AWS::NoValue]
              - !If [HasLocation6, {prefix: !Ref ExportPrefix6}, !Ref AWS::NoValue]
              - !If [HasLocation7, {prefix: !Ref ExportPrefix7}, !Ref AWS::NoValue]
              - !If [HasLocation8, {prefix: !Ref ExportPrefix8}, !Ref AWS::NoValue]
              - !If [HasLocation9, {prefix: !Ref ExportPrefix9}, !Ref AWS::NoValue]
              - !If [HasLocation10, {prefix: !Ref ExportPrefix10}, !Ref AWS::NoValue]
      Targets:
        - Id: Files
          Arn: !GetAtt FileEvents.Arn
          # The function takes a bare detail for no manifest, so none is published twice.
          InputPath: $.detail
          DeadLetterConfig:
            Arn: !GetAtt FailedEvents.Arn

  FileEvents:
    Type: AWS::SQS::Queue
    Condition: OnFiles
    Properties:
      MessageRetentionPeriod: 345600
      SqsManagedSseEnabled: true
      # Lambda requires at least the function's timeout.
      VisibilityTimeout: 930
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt FailedEvents.Arn
        maxReceiveCount: 5

  FileEventsPolicy:
    Type: AWS::SQS::QueuePolicy
    Condition: OnFiles
    Properties:
      Queues: [!Ref FileEvents]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: events.amazonaws.com
            Action: sqs:SendMessage
            Resource: !GetAtt FileEvents.Arn
            Condition:
              ArnEquals:
                aws:SourceArn: !GetAtt FilesRule.Arn

  FileEventsMapping:
    Type: AWS::Lambda::EventSourceMapping
    Condition: OnFiles
    Properties:
      EventSourceArn: !GetAtt FileEvents.Arn
      FunctionName: !Ref PublishFunction.Alias
      BatchSize: 1000
      MaximumBatchingWindowInSeconds: 10
      FunctionResponseTypes: [ReportBatchItemFailures]
      # A table takes one commit at a time, so larger batches help and more of them do not.
      ScalingConfig:
        MaximumConcurrency: 2

  # Through DeliveryMachine, so that a run that is out of time goes on.
  MaintainRule:
    Type: AWS::Events::Rule
    Properties:
      State: ENABLED
      ScheduleExpression: !If [MaintainsDaily, rate(1 day), !Ref MaintainSchedule]
      Targets:
        - Id: Delivery
          Arn: !Ref DeliveryMachine
          RoleArn: !GetAtt RulesRole.Arn
          Input: !If [ChecksOnly, '{"command": "maintain", "check_only": true}', '{"command": "maintain"}']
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
              - Effect: Allow
                Action: s3:ListBucket
                Resource: !Sub arn:${AWS::Partition}:s3:::${ExportBucket}
                Condition:
                  StringLike:
                    s3:prefix: !Sub ${ExportPrefix}*
              - Effect: Allow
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
              # Naming ten buckets once more would pass the 10,240 characters of a role's policies.
              - Effect: Allow
                Action: s3:GetBucketNotification
                Resource: !Sub arn:${AWS::Partition}:s3:::*
              - !If
                - HasConfig
                - Effect: Allow
                  Action: s3:GetObject
                  Resource: !Join ["", !Split ["s3://", !Sub "arn:${AWS::Partition}:s3:::${Config}"]]
                - !Ref AWS::NoValue
              # Tables that were published before another location was set still point here.
              - Effect: Allow
                Action: [s3:ListBucket, s3:GetObject]
                Resource: [!GetAtt MetadataBucket.Arn, !Sub "${MetadataBucket.Arn}/*"]
              - Effect: Allow
                Action: [s3:GetObject, s3:PutObject, s3:DeleteObject]
                Resource: !If
                  - HasMetadataLocation
                  - !Sub arn:${AWS::Partition}:s3:::${MetadataLocationBucket}/${MetadataLocationPrefix}*
                  - !Sub ${MetadataBucket.Arn}/*
              # No template can tell whether that prefix contains exports. So only the names of the
              # function's own files can be written or deleted.
              - Effect: Deny
                Action: [s3:PutObject, s3:DeleteObject]
                NotResource: !Split
                  - ","
                  - !Sub
                    - "${Any}/_glue-publisher/*,${Any}/symlink.txt,${Any}/_files.json,${Any}.metadata.json,${Any}.ledger.json,${Any}.avro,${Any}.stats,${Any}.puffin"
                    - Any: !Sub arn:${AWS::Partition}:s3:::*
              - !If
                - HasMetadataLocation
                - Effect: Allow
                  Action: s3:ListBucket
                  Resource: !Sub arn:${AWS::Partition}:s3:::${MetadataLocationBucket}
                  Condition:
                    StringLike:
                      s3:prefix: !Sub ${MetadataLocationPrefix}*
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - glue:CreateDatabase
                  - !If [MayTag, glue:GetDatabase, !Ref AWS::NoValue]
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
                  - !If [MayDrop, glue:DeleteTable, !Ref AWS::NoValue]
                  - !If [MayDrop, glue:DeleteDatabase, !Ref AWS::NoValue]
                  - !If [MayDrop, glue:GetUserDefinedFunctions, !Ref AWS::NoValue]
                # Glue authorises DeleteDatabase on all that a database can contain.
                Resource: !Split
                  - ","
                  - !Sub
                    - "${Glue}:catalog,${Glue}:database/${DatabasePrefix}*,${Glue}:table/${DatabasePrefix}*/*,${Glue}:userDefinedFunction/${DatabasePrefix}*/*"
                    - Glue: !Sub
                        - arn:${AWS::Partition}:glue:${AWS::Region}:${Owner}
                        - Owner: !If [HasCatalogId, !Ref CatalogId, !Ref AWS::AccountId]
              # Lake Formation's actions take no resource. Its own grants say which tags go on which tables.
              - !If
                - MayTag
                - Effect: Allow
                  Action: lakeformation:AddLFTagsToResource
                  Resource: "*"
                - !Ref AWS::NoValue
              - !If
                - HasSecret
                - Effect: Allow
                  Action: secretsmanager:GetSecretValue
                  Resource: !Ref AuthSecretArn
                - !Ref AWS::NoValue
              - !If
                - HasRoles
                - Effect: Allow
                  Action: sts:AssumeRole
                  Resource: !Split [",", !Ref AssumedRoleArns]
                - !Ref AWS::NoValue
              - !If
                - HasEventBus
                - Effect: Allow
                  Action: events:PutEvents
                  Resource: !Ref EventBusArn
                - !Ref AWS::NoValue
        # What AWS's own services do on the function's behalf. It uses no variables, so it saves the room of a Version.
        - PolicyName: platform
          PolicyDocument:
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt PublishLog.Arn
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: !GetAtt FailedEvents.Arn
              - !If
                - OnFiles
                - Effect: Allow
                  Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                  Resource: !GetAtt FileEvents.Arn
                - !Ref AWS::NoValue
              - !If
                - HasDecryptKeys
                - Effect: Allow
                  Action: kms:Decrypt
                  Resource: !Split [",", !Ref DecryptKeyArns]
                  Condition:
                    StringLike:
                      kms:ViaService: [s3.*, secretsmanager.*]
                - !Ref AWS::NoValue
              - !If
                - HasCatalogKey
                - Effect: Allow
                  Action: [kms:Decrypt, kms:Encrypt, kms:GenerateDataKey]
                  Resource: !Ref CatalogKeyArn
                - !Ref AWS::NoValue
              - !If
                - HasMetadataKey
                - Effect: Allow
                  Action: [kms:Decrypt, kms:GenerateDataKey]
                  Resource: !Ref MetadataKeyArn
                  Condition:
                    StringLike:
                      kms:ViaService: s3.*
                - !Ref AWS::NoValue
              # Lambda requires these on every resource.
              - !If
                - HasVpc
                - Effect: Allow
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
                - Effect: Deny
                  Action: ec2:*
                  Resource: "*"
                  Condition:
                    ArnLike:
                      lambda:SourceFunctionArn: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:*
                - !Ref AWS::NoValue

  # A policy each, or one bucket's prefix could be listed in every other bucket. They use no
  # variables, so they save the room of a Version.
  Fn::ForEach::LocationPolicies:
    - Number
    - ["2", "3", "4", "5", "6", "7", "8", "9", "10"]
    - Location${Number}Policy:
        Type: AWS::IAM::Policy
        Condition: !Sub HasLocation${Number}
        Properties:
          PolicyName: !Sub location${Number}
          Roles: [!Ref PublishRole]
          PolicyDocument:
            Statement:
              - Effect: Allow
                Action: s3:ListBucket
                Resource: !Join ["", [!Sub "arn:${AWS::Partition}:s3:::", Ref: !Sub "ExportBucket${Number}"]]
                Condition:
                  StringLike:
                    s3:prefix: !Join ["", [Ref: !Sub "ExportPrefix${Number}", "*"]]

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
      VersioningConfiguration:
        Status: Enabled
      LifecycleConfiguration:
        Rules:
          - Status: Enabled
            NoncurrentVersionExpiration:
              NoncurrentDays: 14
            ExpiredObjectDeleteMarker: true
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
                  - !GetAtt MaintainRule.Arn
                  - !If [OnFiles, !GetAtt FilesRule.Arn, !Ref AWS::NoValue]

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

  # Not encrypted, as CloudWatch cannot publish to a topic under SNS's own key.
  AlarmTopic:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasEmail
    Properties:
      TopicArn: !Ref AlarmTopic
      Protocol: email
      Endpoint: !Ref AlarmEmail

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
      AlarmActions: [!Ref AlarmTopic, !If [HasTopic, !Ref AlarmTopicArn, !Ref AWS::NoValue]]

  Fn::ForEach::FunctionAlarms:
    - Name
    - [Rejections, MaintainFailed, TableProblems, OverdueTables, LostEvents]
    - ${Name}Alarm:
        Type: AWS::CloudWatch::Alarm
        Properties:
          AlarmDescription: !FindInMap [FunctionAlarms, !Ref Name, Description]
          Namespace: !FindInMap [FunctionAlarms, !Ref Name, Namespace]
          MetricName: !FindInMap [FunctionAlarms, !Ref Name, Metric]
          Dimensions:
            - Name: FunctionName
              Value: !Ref PublishFunction
          Statistic: Maximum
          Period: 300
          EvaluationPeriods: 1
          ComparisonOperator: GreaterThanThreshold
          Threshold: 0
          TreatMissingData: !FindInMap [FunctionAlarms, !Ref Name, Missing]
          AlarmActions: [!Ref AlarmTopic, !If [HasTopic, !Ref AlarmTopicArn, !Ref AWS::NoValue]]

  Fn::ForEach::MachineAlarms:
    - Name
    - [FailedDeliveries, FailedExecutions]
    - ${Name}Alarm:
        Type: AWS::CloudWatch::Alarm
        Properties:
          AlarmDescription: !FindInMap [MachineAlarms, !Ref Name, Description]
          Namespace: AWS/States
          MetricName: ExecutionsFailed
          Dimensions:
            - Name: StateMachineArn
              Value:
                Ref: !FindInMap [MachineAlarms, !Ref Name, Machine]
          Statistic: Sum
          Period: 300
          EvaluationPeriods: 1
          ComparisonOperator: GreaterThanThreshold
          Threshold: 0
          TreatMissingData: notBreaching
          AlarmActions: [!Ref AlarmTopic, !If [HasTopic, !Ref AlarmTopicArn, !Ref AWS::NoValue]]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardBody: !Sub |
        {"start": "-P7D", "widgets": [
          {"type": "metric", "x": 0, "y": 0, "width": 8, "height": 6, "properties": {
            "title": "Exports and their tables", "region": "${AWS::Region}", "stat": "Sum", "period": 3600, "metrics": [
              ["GluePublisher", "Exports", "FunctionName", "${PublishFunction}"],
              ["GluePublisher", "TablesCreated", "FunctionName", "${PublishFunction}"],
              ["GluePublisher", "TablesUpdated", "FunctionName", "${PublishFunction}"]]}},
          {"type": "metric", "x": 8, "y": 0, "width": 8, "height": 6, "properties": {
            "title": "Refusals and retries", "region": "${AWS::Region}", "stat": "Sum", "period": 3600, "metrics": [
              ["GluePublisher", "Rejections", "FunctionName", "${PublishFunction}"],
              ["GluePublisher", "RetriesAsked", "FunctionName", "${PublishFunction}"]]}},
          {"type": "metric", "x": 16, "y": 0, "width": 8, "height": 6, "properties": {
            "title": "Tables with problems", "region": "${AWS::Region}", "stat": "Maximum", "period": 3600, "metrics": [
              ["GluePublisher", "TablesWithProblems", "FunctionName", "${PublishFunction}"],
              ["GluePublisher", "TablesOverdue", "FunctionName", "${PublishFunction}"]]}},
          {"type": "metric", "x": 0, "y": 6, "width": 8, "height": 6, "properties": {
            "title": "Longest duration", "region": "${AWS::Region}", "stat": "Maximum", "period": 3600, "metrics": [
              ["AWS/Lambda", "Duration", "FunctionName", "${PublishFunction}"]]}},
          {"type": "metric", "x": 8, "y": 6, "width": 8, "height": 6, "properties": {
            "title": "Failed events in the queue", "region": "${AWS::Region}", "stat": "Maximum", "period": 3600, "metrics": [
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${FailedEvents.QueueName}"]]}}]}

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
  AlarmTopic:
    Description: The topic that every alarm notifies. Subscribe to it whatever else should know.
    Value: !Ref AlarmTopic
  DashboardName:
    Description: The stack's dashboard in CloudWatch.
    Value: !Ref Dashboard
