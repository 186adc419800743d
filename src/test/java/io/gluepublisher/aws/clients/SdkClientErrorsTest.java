package io.gluepublisher.aws.clients;

import static io.gluepublisher.aws.clients.LoopbackAws.json;
import static io.gluepublisher.aws.clients.LoopbackAws.listing;
import static io.gluepublisher.aws.clients.LoopbackAws.object;
import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ErrorAssertions.assertRetryLater;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gluepublisher.aws.EntryError;
import io.gluepublisher.aws.EventBusAccess;
import io.gluepublisher.aws.ServiceCaller;
import io.gluepublisher.aws.clients.ClientFactory.Clients;
import io.gluepublisher.aws.clients.LoopbackServer.HttpReply;
import io.gluepublisher.aws.clients.LoopbackServer.ReplyFault;
import io.gluepublisher.aws.glue.GlueBatches;
import io.gluepublisher.aws.glue.GlueCatalog;
import io.gluepublisher.aws.glue.GlueTables;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.common.TimeSource;
import io.gluepublisher.fixtures.FakeTimeSource;
import io.gluepublisher.table.TableName;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Invalid replies, error replies and credential failures, through the real SDK clients. */
@Timeout(
    value = 120,
    threadMode =
        Timeout.ThreadMode.SEPARATE_THREAD) // Guards against a hang; no test depends on it.
class SdkClientErrorsTest {
  private static final TableName TABLE = new TableName("d", "t");
  private static final S3Uri URI = new S3Uri("lake", "a");

  private final FakeTimeSource clock = new FakeTimeSource(Instant.EPOCH);
  private LoopbackAws aws;

  @BeforeEach
  void start() throws IOException {
    aws = new LoopbackAws();
  }

  @AfterEach
  void stop() throws IOException {
    aws.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "<IsTruncated>true</IsTruncated>",
        "<IsTruncated>true</IsTruncated><NextContinuationToken></NextContinuationToken>",
        "<IsTruncated>true</IsTruncated><NextContinuationToken>same</NextContinuationToken>",
        "<IsTruncated>false</IsTruncated><NextContinuationToken>more</NextContinuationToken>",
        "<IsTruncated>false</IsTruncated><KeyCount>2</KeyCount>",
        "<IsTruncated>false</IsTruncated><Unclosed>"
      })
  void anInconsistentPageNeverEndsAListing(String fields) {
    aws.alterReplies("s3:ListBucket", 99, right -> listing(fields));

    assertRetryLater(() -> open().storage().list(URI), "AWS_UNAVAILABLE", "s3:ListBucket");
  }

  @Test
  void onlyTheRequestedRangeIsAccepted() {
    StoredObject file = open().storage().list(URI).get(0);
    for (HttpReply wrong :
        List.of(
            object(206, "67").with("Content-Range", "bytes 6-7/10"),
            object(206, "67").with("Content-Range", "bytes 6-9/10"),
            object(206, "6789X").with("Content-Range", "bytes 6-9/10"),
            object(206, "0123").with("Content-Range", "bytes 0-3/10"),
            object(200, "0123456789"))) {
      // Once through the direct reader, and once through the SDK.
      aws.alterReplies("s3:GetObject", 2, right -> wrong);
      assertThat(open().storage().readRange(file, 6, 4)).asString(UTF_8).isEqualTo("6789");
      aws.alterReplies("s3:GetObject", 1, right -> wrong);
      assertThat(open().storage().readTail(URI, 4).orElseThrow()).asString(UTF_8).isEqualTo("6789");
    }
  }

  @Test
  void anEmptyObjectUnderKmsIsReadAsEmpty() {
    aws.alterReplies("s3:GetObject", 1, right -> object(200, ""));
    aws.alterReplies(
        "s3:GetObject", 1, right -> new HttpReply(416, "<Error><Code>InvalidRange</Code></Error>"));

    assertThat(open().storage().readMetadata(URI).orElseThrow()).isEmpty();
  }

  @Test
  void anIncompleteErrorReplyIsNotARejection() {
    for (ReplyFault fault : List.of(ReplyFault.CUT, ReplyFault.EMPTY_WITH_LENGTH_ZERO)) {
      aws.alterReplies(
          "glue:GetTable", 1, right -> json(400, "{'__type': 'ThrottlingException'}").with(fault));
      assertThat(new GlueTables(open().glue()).get(TABLE)).isPresent();
    }
  }

  @Test
  void anEventThatTheReplyLeavesOutIsSentAgain() {
    aws.alterReplies("events:PutEvents", 1, right -> json(200, "{}"));

    EventBusAccess.send(open().events(), "{}");

    assertThat(aws.count("events:PutEvents")).isGreaterThan(1);
  }

  @Test
  void aWriteWithNoAnswerIsRepeatedOnlyOnceItCanNoLongerArrive() {
    List<Instant> asked = new ArrayList<>();
    ServiceCaller.Permit permit =
        () -> {
          asked.add(clock.now());
          return clock.now().plusSeconds(20);
        };
    aws.alterReplies("glue:BatchDeletePartition", 1, right -> right.with(ReplyFault.CUT));
    aws.alterReplies("glue:BatchDeletePartition", 1, right -> right.with(ReplyFault.NO_REPLY));

    new GlueBatches(open().glue(), TABLE, permit).delete(List.of(List.of("1")));

    assertThat(Duration.between(asked.get(0), asked.get(1)))
        .isLessThan(ServiceCaller.Permit.LATE_ARRIVAL);
    assertThat(Duration.between(asked.get(1), asked.get(2)))
        .isGreaterThan(ServiceCaller.Permit.LATE_ARRIVAL);
  }

  @Test
  void errorsCarryTheRequestId() {
    Clients clients = open();
    aws.alterReplies(
        "glue:GetTable",
        1,
        right -> json(400, "{'__type': 'AccessDeniedException'}").with("x-amzn-RequestId", "g-1"));
    assertRejected(
        () -> new GlueTables(clients.glue()).get(TABLE), "ACCESS_DENIED", "request id g-1");

    aws.alterReplies(
        "s3:ListBucket", 1, right -> new HttpReply(403, "").with("x-amz-request-id", "s-1"));
    assertRejected(() -> clients.storage().list(URI), "ACCESS_DENIED", "request id s-1");

    aws.alterReplies("glue:GetTable", 99, right -> right.with(ReplyFault.CUT));
    assertRetryLater(
        () -> new GlueTables(clients.glue()).get(TABLE), "AWS_UNAVAILABLE", "request-7");

    assertThat(
            new GlueBatches(clients.glue(), TABLE, ServiceCaller.Permit.UNLIMITED)
                .delete(List.of(List.of("1"))))
        .extracting(EntryError::requestId)
        .containsExactly("request-7");
  }

  @Test
  void http413IsALimit() {
    aws.alterReplies("glue:GetTable", 1, right -> new HttpReply(413, ""));

    assertRejected(() -> new GlueTables(open().glue()).get(TABLE), "LIMIT_EXCEEDED", "fewer");
  }

  @Test
  void aTokenThatAwsQuotesIsHidden() {
    aws.alterReplies(
        "s3:ListBucket",
        1,
        right ->
            new HttpReply(
                400,
                "<Error><Code>Odd</Code><Message>bad " + LoopbackAws.TOKEN + "</Message></Error>"));

    assertRejected(() -> open().storage().list(URI), "AWS_REFUSED", "bad [hidden]");
  }

  @Test
  void aTokenInTwoLinesIsNeitherSentNorShown() {
    System.setProperty("aws.sessionToken", "FIRST\nSECOND");

    assertThatThrownBy(this::open)
        .hasMessageStartingWith("ACCESS_DENIED: ")
        .hasMessageContaining("line break")
        .hasMessageNotContaining("FIRST");
    assertThat(aws.count("secretsmanager:GetSecretValue")).isZero();
  }

  @Test
  void aRefreshInTheMiddleOfARunIsRepeatedAndEndsWithTheCall() {
    aws.session = Duration.ofSeconds(30);
    GlueTables tables = new GlueTables(open().glue());
    Instant soon = clock.now().plusMillis(100);
    aws.alterReplies("sts:AssumeRole", 1, right -> right.with(ReplyFault.CLOSED_AFTER_THE_HEADERS));
    awaitEndOfSession();
    assertThat(tables.get(TABLE)).isPresent();
    assertThat(aws.count("sts:AssumeRole")).isGreaterThanOrEqualTo(3);

    aws.alterReplies("sts:AssumeRole", 99, right -> right.with(ReplyFault.ENDLESS_HEADERS));
    awaitEndOfSession();
    GlueCatalog late =
        tables
            .glue()
            .withDeadline(new Deadline(new FakeTimeSource(Instant.EPOCH), soon, soon, soon));
    assertRetryLater(() -> new GlueTables(late).get(TABLE), "AWS_UNAVAILABLE", "role/Publish");
  }

  @Test
  void aDeniedRefreshIsReportedAgainstTheRole() {
    aws.session = Duration.ofSeconds(30);
    GlueTables tables = new GlueTables(open().glue());
    aws.alterReplies(
        "sts:AssumeRole",
        99,
        right ->
            new HttpReply(
                403,
                "<ErrorResponse><Error><Code>AccessDenied</Code><Message>id"
                    + " 4711</Message></Error></ErrorResponse>"));

    awaitEndOfSession();

    assertThatThrownBy(() -> tables.get(TABLE))
        .hasMessageStartingWith("ACCESS_DENIED: sts:AssumeRole on ")
        .hasMessageNotContaining("4711");
  }

  @Test
  void aProfilesOwnRoleIsAssumedAgainAfterABrokenReply(@TempDir Path folder) throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("config"),
            """
            [profile base]
            aws_access_key_id = id
            aws_secret_access_key = secret
            [profile publish]
            region = us-east-1
            role_arn = arn:aws:iam::210987654321:role/Publish
            source_profile = base
            """);
    System.setProperty("aws.configFile", config.toString());
    Path file =
        Files.writeString(
            folder.resolve("credentials.json"),
            json(
                    200,
                    "{'g': {'ds_type': 'aws_glue', 'auth_mode': 'profile', 'info': {'profile':"
                        + " 'publish'}}}")
                .body());
    aws.alterReplies("sts:AssumeRole", 1, right -> right.with(ReplyFault.CUT));
    Clients clients =
        aws.open(Deadline.none(clock), Map.of("GLUE_PUBLISHER_AUTH_FILE", file.toString()));

    assertThat(new GlueTables(clients.glue()).get(TABLE)).isPresent();
  }

  /** The SDK keeps a session with under a minute left for one second, by the real clock. */
  private static void awaitEndOfSession() {
    TimeSource.SYSTEM.sleep(Duration.ofMillis(1050));
  }

  private Clients open() {
    return aws.open(Deadline.none(clock));
  }
}
