AWSTemplateFormatVersion: "2010-09-09"
Description: Starts a Glue workflow when glue-publisher has published all of an export.

Parameters:
  EventBusName:
    Type: String
    Description: The bus that glue-publisher's EventBusArn names.
    Default: default
  Route:
    Type: String
    Description: The route whose exports start the workflow. Empty for all exports.
    Default: ""
  WorkflowName:
    Type: String
    Description: An existing workflow. It can have only one start trigger, so remove its present one first.
  FirstJobName:
    Type: String
    Description: The job that waited for the crawler.

Conditions:
  HasRoute: !Not [!Equals [!Ref Route, ""]]

Resources:
  StartTrigger:
    Type: AWS::Glue::Trigger
    Properties:
      Type: EVENT
      WorkflowName: !Ref WorkflowName
      Actions:
        - JobName: !Ref FirstJobName

  ExportPublished:
    Type: AWS::Events::Rule
    Properties:
      EventBusName: !Ref EventBusName
      EventPattern:
        source: [glue-publisher]
        detail-type: [Export Published]
        detail: !If [HasRoute, {route: [!Ref Route]}, !Ref AWS::NoValue]
      Targets:
        - Id: Workflow
          Arn: !Sub arn:${AWS::Partition}:glue:${AWS::Region}:${AWS::AccountId}:workflow/${WorkflowName}
          RoleArn: !GetAtt RuleRole.Arn

  RuleRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: events.amazonaws.com
            Action: sts:AssumeRole
      Policies:
        - PolicyName: notify
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: glue:NotifyEvent
                Resource: !Sub arn:${AWS::Partition}:glue:${AWS::Region}:${AWS::AccountId}:workflow/${WorkflowName}
