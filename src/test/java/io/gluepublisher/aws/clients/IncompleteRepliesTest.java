package io.gluepublisher.aws.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gluepublisher.aws.EventBusAccess;
import io.gluepublisher.aws.ServiceCaller;
import io.gluepublisher.aws.clients.ClientFactory.Clients;
import io.gluepublisher.aws.clients.LoopbackServer.ReplyFault;
import io.gluepublisher.aws.glue.GlueBatches;
import io.gluepublisher.aws.glue.GlueDatabases;
import io.gluepublisher.aws.glue.GlueDeletes;
import io.gluepublisher.aws.glue.GlueIndexes;
import io.gluepublisher.aws.glue.GlueListing;
import io.gluepublisher.aws.glue.GlueTables;
import io.gluepublisher.aws.glue.PartitionReader;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.common.Upload;
import io.gluepublisher.error.RetryLaterException;
import io.gluepublisher.fixtures.FakeTimeSource;
import io.gluepublisher.fixtures.SourceActions;
import io.gluepublisher.table.CatalogIndex;
import io.gluepublisher.table.CatalogPartition;
import io.gluepublisher.table.CatalogStorage;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.UnmanagedFields;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every AWS operation, through the real SDK clients, against every kind of incomplete reply. */
@Timeout(
    value = 120,
    threadMode =
        Timeout.ThreadMode.SEPARATE_THREAD) // Guards against a hang; no test depends on it.
class IncompleteRepliesTest {
  private static final TableName TABLE = new TableName("d", "t");
  private static final S3Uri URI = new S3Uri("lake", "a");
  private static final CatalogIndex INDEX = CatalogIndex.on(List.of("k"));
  private static final List<List<String>> VALUES = List.of(List.of("1"));
  private static final List<CatalogPartition> PARTITIONS =
      List.of(
          new CatalogPartition(List.of("1"), CatalogStorage.NONE, Map.of(), UnmanagedFields.NONE));

  private static LoopbackAws aws;

  /** An action that makes the AWS call and returns its result. */
  record AwsOperation(String action, Function<Clients, Object> use) {
    boolean isLogin() {
      return action.matches("(sts|secretsmanager):.*");
    }

    /** Whether the client can distinguish this fault from a complete reply. */
    boolean canDetect(ReplyFault fault) {
      if (action.equals("s3:PutObject")) {
        return fault == ReplyFault.NO_REPLY || !fault.needsBody();
      }
      return fault != ReplyFault.EMPTY_WITH_LENGTH_ZERO
          || !action.matches("glue:(Create|Update|Delete).*");
    }

    @Override
    public String toString() {
      return action;
    }
  }

  static Stream<AwsOperation> operations() {
    return Stream.of(
        new AwsOperation("s3:ListBucket", c -> c.storage().list(URI)),
        new AwsOperation("s3:GetObject", c -> text(c.storage().readMetadata(URI).orElseThrow())),
        new AwsOperation("s3:GetObject", c -> text(c.storage().readTail(URI, 4).orElseThrow())),
        new AwsOperation("s3:GetObject", c -> text(c.storage().readRange(listed(c), 6, 4))),
        new AwsOperation(
            "s3:GetObject", c -> text(c.storage().readMetadata(URI, 6, 4).orElseThrow())),
        new AwsOperation(
            "s3:GetObjectVersion", c -> text(c.storage().read(URI, "v", 1).orElseThrow().bytes())),
        new AwsOperation("s3:GetBucketNotification", c -> c.storage().notifiesEventBridge(URI)),
        write("s3:PutObject", c -> c.storage().write(new Upload(URI, new byte[3]))),
        write("s3:DeleteObject", c -> c.storage().delete(List.of(URI))),
        new AwsOperation("glue:GetTable", c -> table(c).version()),
        new AwsOperation("glue:GetTables", IncompleteRepliesTest::lookUpMany),
        new AwsOperation(
            "glue:GetTables", c -> new GlueListing(c.glue()).tables("d", name -> true).keySet()),
        new AwsOperation("glue:GetDatabases", c -> new GlueListing(c.glue()).databases()),
        new AwsOperation(
            "glue:GetUserDefinedFunctions", c -> new GlueListing(c.glue()).hasFunctions("d")),
        write(
            "glue:GetDatabase", c -> new GlueDatabases(c.glue(), null).requireDatabase("d", null)),
        write(
            "lakeformation:AddLFTagsToResource",
            c -> c.tags().get().addToDatabase("d", Map.of("k", "v"))),
        new AwsOperation("glue:CreateTable", IncompleteRepliesTest::create),
        new AwsOperation("glue:CreateDatabase", IncompleteRepliesTest::createWithDatabase),
        new AwsOperation(
            "glue:UpdateTable",
            c -> new GlueTables(c.glue()).update(TABLE, table(c), TableDefinition.NONE, false)),
        new AwsOperation("glue:GetPartitions", c -> reader(c).readAll(true)),
        new AwsOperation("glue:BatchGetPartition", c -> reader(c).readByValues(VALUES)),
        new AwsOperation("glue:BatchCreatePartition", c -> batches(c).create(PARTITIONS)),
        new AwsOperation("glue:BatchUpdatePartition", c -> batches(c).update(PARTITIONS)),
        new AwsOperation("glue:BatchDeletePartition", c -> batches(c).delete(VALUES)),
        new AwsOperation("glue:GetPartitionIndexes", c -> indexes(c).list()),
        write(
            "glue:CreatePartitionIndex",
            c -> indexes(c).create(INDEX, ServiceCaller.Permit.UNLIMITED)),
        write(
            "glue:DeletePartitionIndex",
            c -> indexes(c).delete(INDEX, ServiceCaller.Permit.UNLIMITED)),
        write(
            "glue:DeleteTable",
            c -> new GlueDeletes(c.glue()).deleteTable(TABLE, ServiceCaller.Permit.UNLIMITED)),
        write(
            "glue:DeleteDatabase",
            c -> new GlueDeletes(c.glue()).deleteDatabase("d", ServiceCaller.Permit.UNLIMITED)),
        write("events:PutEvents", c -> EventBusAccess.send(c.events(), "{}")),
        new AwsOperation("secretsmanager:GetSecretValue", c -> table(c).version()),
        new AwsOperation("sts:AssumeRole", c -> table(c).version()));
  }

  @BeforeAll
  static void start() throws IOException {
    aws = new LoopbackAws();
  }

  @AfterAll
  static void stop() throws IOException {
    aws.close();
  }

  @Test
  void theOperationsAreThoseInTheSource() throws IOException {
    Set<String> inSource = SourceActions.all();
    // Its failure is no fault.
    inSource.remove("sts:GetCallerIdentity");

    assertThat(operations().map(AwsOperation::action)).hasSameElementsAs(inSource);
  }

  @ParameterizedTest
  @MethodSource("operations")
  void anIncompleteReplyIsRetried(AwsOperation operation) {
    aws.reset();
    Object right = run(operation, Deadline.none(new FakeTimeSource(Instant.EPOCH)));
    long calls = aws.count(operation.action);
    assertThat(calls).isPositive();

    for (ReplyFault fault : ReplyFault.values()) {
      if (fault != ReplyFault.NONE
          && fault.compareTo(ReplyFault.TRICKLING) < 0
          && operation.canDetect(fault)) {
        aws.reset();
        aws.alterReplies(operation.action, 1, reply -> reply.with(fault));

        assertThat(run(operation, Deadline.none(new FakeTimeSource(Instant.EPOCH))))
            .as("the answer after %s", fault)
            .isEqualTo(right);
        assertThat(aws.count(operation.action)).as("calls after %s", fault).isGreaterThan(calls);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("operations")
  void aReplyThatNeverEndsIsCutOffAtTheDeadline(AwsOperation operation) {
    aws.reset();
    run(operation, Deadline.none(new FakeTimeSource(Instant.EPOCH)));
    aws.alterReplies(operation.action, 99, reply -> reply.with(ReplyFault.ENDLESS_HEADERS));
    Instant soon = Instant.EPOCH.plusMillis(100);

    assertThatThrownBy(
            () -> run(operation, new Deadline(new FakeTimeSource(Instant.EPOCH), soon, soon, soon)))
        .isInstanceOf(RetryLaterException.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<DeleteResult><Error><Key>a</Key><Code>InternalError</Code></Error></DeleteResult>",
        "<Error><Code>InternalError</Code></Error>"
      })
  void aDeleteThatFailsInsideASuccessfulReplyIsRetried(String body) {
    aws.reset();
    aws.alterReplies("s3:DeleteObject", 1, reply -> new LoopbackServer.HttpReply(200, body));

    aws.open(Deadline.none(new FakeTimeSource(Instant.EPOCH))).storage().delete(List.of(URI));

    assertThat(aws.count("s3:DeleteObject")).isEqualTo(2);
  }

  /** The server takes every call to STS for AssumeRole. */
  @Test
  void aCallerThatStsDoesNotTellIsUnknown() {
    aws.reset();
    aws.restart();
    aws.alterReplies(
        "sts:AssumeRole", 99, reply -> new LoopbackServer.HttpReply(500, "<ErrorResponse/>"));

    assertThat(aws.open(Deadline.none(new FakeTimeSource(Instant.EPOCH)), Map.of()).caller().get())
        .isEmpty();
    assertThat(aws.count("sts:AssumeRole")).isPositive();
  }

  private static Object run(AwsOperation operation, Deadline deadline) {
    if (operation.isLogin()) {
      aws.restart();
    }
    return operation.use.apply(aws.open(deadline));
  }

  private static AwsOperation write(String action, Consumer<Clients> use) {
    return new AwsOperation(
        action,
        clients -> {
          use.accept(clients);
          return "done";
        });
  }

  private static String text(byte[] bytes) {
    return new String(bytes, UTF_8);
  }

  private static StoredObject listed(Clients clients) {
    return clients.storage().list(URI).get(0);
  }

  private static CatalogTable table(Clients clients) {
    return new GlueTables(clients.glue()).get(TABLE).orElseThrow();
  }

  private static Object lookUpMany(Clients clients) {
    List<TableName> names =
        "tuvwxyzabcdef".chars().mapToObj(c -> new TableName("d", Character.toString(c))).toList();
    GlueDatabases databases = new GlueDatabases(clients.glue(), null);
    databases.prefetch(names, BoundedExecutor.SAME_THREAD);
    return databases.lookUp(TABLE).isPresent();
  }

  private static Object create(Clients clients) {
    return new GlueDatabases(clients.glue(), null)
        .createTable(TABLE, TableDefinition.NONE, List.of(), null);
  }

  private static Object createWithDatabase(Clients clients) {
    aws.alterReplies(
        "glue:CreateTable",
        1,
        reply -> LoopbackAws.json(400, "{'__type': 'EntityNotFoundException'}"));
    return create(clients);
  }

  private static PartitionReader reader(Clients clients) {
    return new PartitionReader(clients.glue(), TABLE, List.of(), BoundedExecutor.SAME_THREAD);
  }

  private static GlueBatches batches(Clients clients) {
    return new GlueBatches(clients.glue(), TABLE, ServiceCaller.Permit.UNLIMITED);
  }

  private static GlueIndexes indexes(Clients clients) {
    return new GlueIndexes(clients.glue(), TABLE);
  }
}
