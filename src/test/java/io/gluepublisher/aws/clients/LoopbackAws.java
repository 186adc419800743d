package io.gluepublisher.aws.clients;

import io.gluepublisher.aws.clients.LoopbackServer.HttpReply;
import io.gluepublisher.aws.clients.LoopbackServer.Request;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.config.SettingValues;
import io.gluepublisher.config.Settings;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.UnaryOperator;

/**
 * The product's real clients, pointed at a loopback server that has one valid reply for each
 * operation. Operations are named by their IAM action. The secret gives Glue a role.
 */
final class LoopbackAws implements AutoCloseable {
  static final String TOKEN = "a-session-token-of-some-length";

  private static final String PARTITIONS = "{'Partitions': [{'Values': ['1']}]}";
  private static final String REFUSED = "'ErrorDetail': {'ErrorCode': 'InvalidInputException'}";
  private static final String SECRET =
      "{'glue': {'ds_type': 'aws_glue', 'auth_mode': 'role', 'info': {'role_arn':"
          + " 'arn:aws:iam::210987654321:role/Publish'}}}";

  private final Properties before = (Properties) System.getProperties().clone();
  private final LoopbackServer server = new LoopbackServer(this::answer);
  private final Map<String, Queue<UnaryOperator<HttpReply>>> alterations =
      new ConcurrentHashMap<>();
  private final Queue<String> received = new ConcurrentLinkedQueue<>();
  private SdkClientFactory clientFactory = fresh();

  /** How long the sessions that STS gives out last. */
  volatile Duration session = Duration.ofHours(1);

  LoopbackAws() throws IOException {
    System.setProperty("aws.endpointUrl", server.url());
    System.setProperty("aws.disableEc2Metadata", "true");
    System.setProperty("aws.accessKeyId", "id");
    System.setProperty("aws.secretAccessKey", "secret");
    System.setProperty("aws.sessionToken", TOKEN);
  }

  private static SdkClientFactory fresh() {
    return new SdkClientFactory(Map.of("AWS_REGION", "us-east-1"));
  }

  /** Forgets the clients, the secret and the role's session. */
  void restart() {
    clientFactory = fresh();
  }

  ClientFactory.Clients open(Deadline deadline) {
    return open(deadline, Map.of("GLUE_PUBLISHER_AUTH_SECRET", "lake"));
  }

  ClientFactory.Clients open(Deadline deadline, Map<String, String> access) {
    Map<String, String> environment = new HashMap<>(access);
    environment.put("GLUE_PUBLISHER_EVENT_BUS", "bus");
    return clientFactory.open(Settings.of(SettingValues.fromEnvironment(environment)), deadline);
  }

  /** Changes the operation's next replies. */
  void alterReplies(String action, int times, UnaryOperator<HttpReply> change) {
    for (int n = 0; n < times; n++) {
      alterations.computeIfAbsent(action, unused -> new ConcurrentLinkedQueue<>()).add(change);
    }
  }

  void reset() {
    alterations.clear();
    received.clear();
  }

  long count(String action) {
    return received.stream().filter(action::equals).count();
  }

  static HttpReply json(int status, String body) {
    return new HttpReply(status, body.replace('\'', '"'));
  }

  static HttpReply listing(String fields) {
    return new HttpReply(
        200,
        "<ListBucketResult>"
            + fields
            + "<Contents><Key>a</Key><Size>10</Size><ETag>1</ETag><LastModified>2026-01-01T00:00:00Z</LastModified></Contents></ListBucketResult>");
  }

  static HttpReply object(int status, String body) {
    return new HttpReply(status, body)
        .with("ETag", "\"1\"")
        .with("Last-Modified", "Thu, 01 Jan 2026 00:00:00 GMT");
  }

  /** S3 refuses a DeleteObjects that has no checksum. */
  private static HttpReply batchDeleted(Request request) {
    return request.headers().keySet().stream()
            .anyMatch(name -> name.matches("(?i)content-md5|x-amz-checksum-(crc|sha).*"))
        ? new HttpReply(200, "<DeleteResult></DeleteResult>")
        : new HttpReply(400, "<Error><Code>InvalidRequest</Code></Error>");
  }

  private HttpReply answer(Request request) {
    String action = actionOf(request);
    received.add(action);
    HttpReply right = rightReply(action, request).with("x-amzn-RequestId", "request-7");
    UnaryOperator<HttpReply> change =
        alterations.getOrDefault(action, new ConcurrentLinkedQueue<>()).poll();
    return change == null ? right : change.apply(right);
  }

  private static String actionOf(Request request) {
    String target = request.headers().get("X-Amz-Target");
    if (target != null) {
      List<String> parts = List.of(target.split("\\.", 2));
      Map<String, String> services = Map.of("AWSGlue", "glue", "AWSEvents", "events");
      return services.getOrDefault(parts.get(0), parts.get(0)) + ":" + parts.get(1);
    }
    return switch (request.method()) {
      case "POST" ->
          request.target().contains("?delete")
              ? "s3:DeleteObject"
              : request.target().contains("AddLFTags")
                  ? "lakeformation:AddLFTagsToResource"
                  : "sts:AssumeRole";
      case "PUT" -> "s3:PutObject";
      case "DELETE" -> "s3:DeleteObject";
      case "HEAD" -> "s3:HeadBucket";
      default ->
          request.target().contains("list-type")
              ? "s3:ListBucket"
              : request.target().contains("?notification")
                  ? "s3:GetBucketNotification"
                  : request.target().contains("versionId") ? "s3:GetObjectVersion" : "s3:GetObject";
    };
  }

  private HttpReply rightReply(String action, Request request) {
    String table = "{'Name': 't', 'DatabaseName': 'd', 'VersionId': '1'}";
    return switch (action) {
      case "s3:ListBucket" -> listing("<KeyCount>1</KeyCount><IsTruncated>false</IsTruncated>");
      case "s3:GetObject", "s3:GetObjectVersion" ->
          switch (request.headers().getOrDefault("Range", "")) {
            case "" -> object(200, "0123456789");
            case "bytes=0-0" -> object(206, "0").with("Content-Range", "bytes 0-0/10");
            default -> object(206, "6789").with("Content-Range", "bytes 6-9/10");
          };
      case "s3:GetBucketNotification" ->
          new HttpReply(
              200,
              "<NotificationConfiguration><EventBridgeConfiguration/></NotificationConfiguration>");
      case "s3:PutObject", "s3:HeadBucket" -> new HttpReply(200, "");
      case "s3:DeleteObject" ->
          request.method().equals("DELETE") ? new HttpReply(204, "") : batchDeleted(request);
      case "glue:GetTable" -> json(200, "{'Table': " + table + "}");
      case "glue:GetDatabase" -> json(200, "{'Database': {'Name': 'd'}}");
      case "lakeformation:AddLFTagsToResource" -> json(200, "{'Failures': []}");
      case "glue:GetDatabases" -> json(200, "{'DatabaseList': [{'Name': 'd'}]}");
      case "glue:GetUserDefinedFunctions" ->
          json(200, "{'UserDefinedFunctions': [{'FunctionName': 'f'}]}");
      case "glue:GetTables" -> json(200, "{'TableList': [" + table + "]}");
      case "glue:GetPartitions", "glue:BatchGetPartition" -> json(200, PARTITIONS);
      case "glue:GetPartitionIndexes" ->
          json(
              200,
              "{'PartitionIndexDescriptorList': [{'IndexName': 'i', 'IndexStatus': 'ACTIVE',"
                  + " 'Keys': [{'Name': 'k'}]}]}");
      case "glue:BatchCreatePartition", "glue:BatchDeletePartition", "glue:BatchUpdatePartition" ->
          json(
              200,
              "{'Errors': [{'PartitionValues': ['1'], 'PartitionValueList': ['1'], "
                  + REFUSED
                  + "}]}");
      case "events:PutEvents" ->
          json(200, "{'FailedEntryCount': 0, 'Entries': [{'EventId': '1'}]}");
      case "secretsmanager:GetSecretValue" ->
          json(200, "{'SecretString': '" + SECRET.replace("'", "\\'") + "'}");
      case "sts:AssumeRole" ->
          new HttpReply(
              200,
              "<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>role</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>"
                  + Instant.now().plus(session)
                  + "</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>");
      default -> json(200, "{}");
    };
  }

  @Override
  public void close() throws IOException {
    server.close();
    System.setProperties(before);
  }
}
