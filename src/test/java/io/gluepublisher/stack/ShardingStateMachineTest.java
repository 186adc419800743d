package io.gluepublisher.stack;

import static io.gluepublisher.fixtures.LooseJson.fields;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.RetryLaterException;
import io.gluepublisher.fixtures.CallLog;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.PublisherFixture;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;

class ShardingStateMachineTest {
  private static final String REJECTED = ExportRejectedException.class.getName();
  private static final String RETRY = RetryLaterException.class.getName();
  private static final int LARGE = 5_000;

  private final PublisherFixture lake = new PublisherFixture();
  private final List<JsonNode> payloads = new ArrayList<>();
  private final List<Duration> waits = new ArrayList<>();

  /** The large table's files that each share read, and those that the publishes did. */
  private final List<List<String>> readByShares = new ArrayList<>();

  private final List<String> readByPublishes = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(strings = {"ShardedPublish", "DeliveryMachine"})
  void theErrorNamesAreTheExceptions(String machine) {
    assertThat(
            Pattern.compile("io\\.gluepublisher[\\w.]+")
                .matcher(StateMachineInterpreter.definition(machine).toString())
                .results()
                .map(MatchResult::group))
        .containsOnly(REJECTED, RETRY);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 40})
  void theShardsPublishEachTableOnce(int shards) {
    String manifest = tables(10).store();

    JsonNode output = run(manifest, "shards: " + shards);

    assertThat(payloads).hasSize(shards);
    assertThat(lake.logged("table")).hasSize(10);
    assertThat(output.get("shards").asInt()).isEqualTo(shards);
    assertThat(output.at("/counts/created").asInt()).isEqualTo(10);
    assertThat(run(manifest, "shards: " + shards).get("counts"))
        .hasToString(lake.publish(manifest).get("counts").toString());
  }

  @Test
  void theCallersSettingsReachEachOfTheEightShards() {
    String manifest = tables(10).store();
    String settings = "dry_run: true, force: false, n_jobs: 2, exclude: ['port.t0']";

    JsonNode output = run(manifest, settings);

    assertThat(payloads).hasSize(8);
    for (int index = 0; index < 8; index++) {
      assertThat(payloads.get(index))
          .isEqualTo(
              fields(settings + ", shard: {index: " + index + ", count: 8}")
                  .put("manifest", manifest));
    }
    assertThat(output.at("/counts/created").asInt()).isEqualTo(9);
    assertThat(lake.calls.writes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "shards: 0",
        "shards: 41",
        "shards: 2.5",
        "shards: '8'",
        "shards: [2]",
        "shard: {index: 0, count: 2}"
      })
  void aWrongShardSettingFailsBeforeAnyInvocation(String input) {
    assertThatThrownBy(() -> run(tables(1).store(), input))
        .hasMessageStartingWith(REJECTED + ": SETTING_INVALID");
    assertThat(payloads).isEmpty();
  }

  @Test
  void anInputWithNoExportIsRejectedByTheHandler() {
    assertThatThrownBy(() -> sharded(lake::invoke, waits::add).run(fields("")))
        .hasMessageStartingWith(REJECTED)
        .hasMessageContainingAll("EVENT_UNKNOWN");
  }

  @Test
  void aRejectedTableFailsTheExecutionAfterTheOtherShardsHavePublished() {
    String manifest =
        lake.export("mon")
            .table("port", "cranes")
            .file("a.parquet", new byte[100])
            .table("port", "ships")
            .files("a")
            .store();

    assertThatThrownBy(() -> run(manifest, "shards: 2"))
        .hasMessageStartingWith(REJECTED)
        .hasMessageContainingAll("FILE_NOT_PARQUET", "cranes/a.parquet");
    assertThat(waits).isEmpty();
    assertThat(lake.visibleFiles("port.ships")).hasSize(1);
  }

  @Test
  void aShardIsRetriedUntilItsFileArrives() {
    ExportWriter export = tables(1).table("port", "late").with("files: ['a']");
    String manifest = export.store();

    JsonNode output =
        sharded(lake::invoke, wait -> export.files("a"))
            .run(fields("shards: 2").put("manifest", manifest));

    assertThat(lake.logged("fault")).hasSize(1);
    assertThat(output.at("/counts/created").asInt()).isEqualTo(2);
  }

  @Test
  void theRetriesOutlastTheWaitForAFileThatNeverArrives() {
    String manifest = lake.export("mon", "port.late").with("files: ['a']").store();

    assertThatThrownBy(() -> run(manifest, "shards: 1"))
        .hasMessageStartingWith(REJECTED)
        .hasMessageContaining("FILE_MISSING");
    assertThat(waits).isNotEmpty();
  }

  @Test
  void resultsThatTogetherPassTheLimitAreNotCollected() {
    ExportWriter export = lake.export("p".repeat(600));
    for (int n = 0; n < 240; n++) {
      export.table("port", "t" + n).files("a");
    }
    JsonNode input = fields("shards: 4, dry_run: true").put("manifest", export.store());
    List<JsonNode> results = new ArrayList<>();

    JsonNode output =
        sharded(
                payload -> {
                  results.add(lake.invoke(payload));
                  return results.get(results.size() - 1);
                },
                waits::add)
            .run(input);

    assertThat(results.toString().length()).isGreaterThan(256 * 1024);
    assertThat(output.at("/counts/created").asInt()).isEqualTo(240);
  }

  @Test
  void longRejectionsFromEveryShardStayUnderTheLimit() {
    StateMachineInterpreter execution =
        sharded(
            payload -> {
              throw ErrorCode.SCHEMA_CONFLICT.reject("%s %s", payload, "表".repeat(20_000));
            },
            waits::add);

    assertThatThrownBy(() -> execution.run(fields("shards: 40")))
        .isInstanceOf(StateMachineInterpreter.Failed.class)
        .message()
        .contains("SCHEMA_CONFLICT")
        .hasSizeLessThan(32_768);
  }

  @ParameterizedTest
  @CsvSource({"hive, folder", "symlink, listed", "iceberg, folder", "iceberg, listed"})
  void aLargeTablesFootersAreSharedOutAndCommittedOnce(String format, String contents) {
    ExportWriter export = withLargeTable();
    if (contents.equals("listed")) {
      export.with(largeFiles().stream().collect(Collectors.joining("', '", "files: ['", "']")));
    }
    String manifest = export.store();

    JsonNode output = run(manifest, "shards: 4, table_format: '" + format + "'");

    assertThat(output)
        .isEqualTo(
            fields(
                "shards: 4, counts: {created: 3, updated: 0, unchanged: 0, skipped: 0, stale: 0}"));
    assertSharedAmong(4);
    assertThat(progress()).isEmpty();
    assertThat(lake.logged("table")).hasSize(3);
    assertThat(lake.logged("metrics")).hasSize(4);

    assertThat(lake.visibleFiles("port.large")).hasSize(LARGE);
  }

  @Test
  void anUnchangedTableIsNotSharedOutUnlessItIsForced() {
    String manifest = withLargeTable().store();
    lake.publish(manifest);

    assertThat(run(manifest, "shards: 2").at("/counts/unchanged").asInt()).isEqualTo(3);
    assertThat(readByShares).isEmpty();

    run(manifest, "shards: 2, force: true");
    assertSharedAmong(2);
  }

  @Test
  void aFolderKeepsItsFootersAndForceReadsThemAllAgain() {
    withLargeTable();
    String location = "location: 's3://lake/mon/port/large/'";
    for (String settings : List.of("", ", force: true", ", force: true")) {
      readByShares.clear();
      sharded(this::invoke, waits::add).run(fields(location + ", shards: 2" + settings));
      assertSharedAmong(2);
      assertThat(progress()).isNotEmpty();
    }
  }

  @Test
  void aRouteAndALatestNameShareOneScan() {
    String manifest = withLargeTable().store();
    lake.s3.put(
        "s3://lake/routes.json",
        fields(
                "version: 1, routes: {port: {location: 's3://lake/mon/', publish_schema_pattern: '{schema}_{date}', latest_schema_pattern: '{schema}'}}")
            .toString());
    lake.environment.put("GLUE_PUBLISHER_CONFIG", "s3://lake/routes.json");

    assertThat(run(manifest, "shards: 2").at("/counts/created").asInt()).isEqualTo(6);
    assertSharedAmong(2);
    assertThat(progress()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nothingIsSharedOutWhereNoFooterCanBeSaved(boolean isDryRun) {
    String manifest = withLargeTable().store();
    if (!isDryRun) {
      lake.environment.remove("GLUE_PUBLISHER_METADATA_LOCATION");
    }

    assertThat(run(manifest, "shards: 2, dry_run: " + isDryRun).at("/counts/created").asInt())
        .isEqualTo(3);
    assertThat(readByShares).isEmpty();
    assertThat(progress()).isEmpty();
  }

  @Test
  void smallTablesCostOneMoreListingEach() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
    JsonNode input = fields("shards: 8").put("manifest", tables(10).store());
    List<String> calls = new ArrayList<>();

    sharded(
            payload -> {
              lake.calls.clear();
              JsonNode result = lake.invoke(payload);
              if (payload.has("shared_scan")) {
                calls.addAll(lake.calls.operations());
              }
              return result;
            },
            waits::add)
        .run(input);

    assertThat(calls).hasSize(11).filteredOn(call -> call.contains("ListObjects")).hasSize(10);
  }

  @Test
  void aShareThatRunsOutOfTimeGoesOnInItsRetry() {
    String manifest = withLargeTable().store();
    AtomicInteger calls = new AtomicInteger();
    lake.calls.after(
        call -> {
          if (calls.incrementAndGet() == 1_500) {
            lake.clock.sleep(Duration.ofSeconds(872));
          }
        });

    run(manifest, "shards: 2");

    assertThat(readByShares).hasSize(3);
    assertThat(readByShares.get(1)).hasSizeLessThan(LARGE / 3);
    assertThat(readByPublishes).isEmpty();
    assertThat(progress()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aStepThatKeepsFailingLeavesItsFootersToThePublish(int shard) {
    JsonNode input = fields("shards: 2").put("manifest", withLargeTable().store());

    JsonNode output =
        sharded(
                payload -> {
                  if (payload.at("/shared_scan/invocation/shard/index").asInt(-1) == shard) {
                    throw new StateMachineInterpreter.Failed("Sandbox.Timedout", "");
                  }
                  return invoke(payload);
                },
                waits::add)
            .run(input);

    assertThat(output.at("/counts/created").asInt()).isEqualTo(3);
    assertThat(readByPublishes).hasSize(LARGE - readByShares.stream().mapToInt(List::size).sum());
    assertThat(progress()).isEmpty();
  }

  @Test
  void aLargeTablesFaultIsReportedOnceByItsCommitter() {
    String manifest = withLargeTable().file("d=1/bad.parquet", new byte[100]).store();

    assertThatThrownBy(() -> run(manifest, "shards: 2"))
        .hasMessageStartingWith(REJECTED)
        .hasMessageContainingAll("FILE_NOT_PARQUET", "bad.parquet");
    assertThat(lake.logged("fault")).hasSize(1);
    assertThat(waits).isEmpty();
  }

  private void assertSharedAmong(int shards) {
    assertThat(readByShares).hasSize(shards);
    readByShares.forEach(share -> assertThat(share.size()).isGreaterThan(LARGE / shards * 3 / 4));
    List<String> all = readByShares.stream().flatMap(List::stream).toList();
    assertThat(List.of(all.size(), Set.copyOf(all).size())).containsOnly(LARGE);
    assertThat(readByPublishes).isEmpty();
  }

  private List<String> progress() {
    return lake.s3.uris("s3://lake/meta/").stream()
        .filter(uri -> uri.contains("/footers/"))
        .toList();
  }

  private static List<String> largeFiles() {
    return IntStream.range(0, LARGE).mapToObj(n -> "d=" + n % 7 + "/" + n + ".parquet").toList();
  }

  private ExportWriter withLargeTable() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
    return tables(2).table("port", "large").files(largeFiles().toArray(String[]::new));
  }

  /** Notes who reads the large table's footers, and checks that a shared scan saves only those. */
  private JsonNode invoke(JsonNode payload) {
    int before = lake.calls.all().size();
    try {
      return lake.invoke(payload);
    } finally {
      List<CallLog.LoggedCall> calls = lake.calls.all().stream().skip(before).toList();
      List<String> read =
          calls.stream()
              .map(call -> call.request() instanceof GetObjectRequest get ? get.key() : "")
              .filter(key -> key.contains("mon/port/large/d="))
              .toList();
      if (payload.has("shared_scan")) {
        assertThat(calls)
            .filteredOn(CallLog.LoggedCall::write)
            .allMatch(
                call ->
                    call.request() instanceof PutObjectRequest put
                        && put.key().contains("/footers/"));
        if (payload.get("shared_scan").has("tables")) {
          readByShares.add(read);
        }
      } else {
        payloads.add(payload);
        readByPublishes.addAll(read);
      }
    }
  }

  private JsonNode run(String manifest, String input) {
    return sharded(
            this::invoke,
            wait -> {
              waits.add(wait);
              lake.clock.sleep(wait);
            })
        .run(fields(input).put("manifest", manifest));
  }

  private ExportWriter tables(int count) {
    ExportWriter export = lake.export("mon");
    for (int n = 0; n < count; n++) {
      export.table("port", "t" + n).files("a");
    }
    return export;
  }

  private static StateMachineInterpreter sharded(
      UnaryOperator<JsonNode> function, Consumer<Duration> wait) {
    return new StateMachineInterpreter(
        StateMachineInterpreter.definition("ShardedPublish"),
        StateMachineInterpreter.lambda(function),
        wait,
        PublisherFixture.START);
  }
}
