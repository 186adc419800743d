package io.gluepublisher.operation.rollback;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ExportWriter.ids;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.fixtures.SdkExceptions;
import io.gluepublisher.table.state.StateCodec;
import io.gluepublisher.table.state.TableOrder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.eventbridge.model.PutEventsRequest;
import software.amazon.awssdk.services.glue.model.Table;

class RollbackTest {
  private static final String TABLE = "sales.orders";
  private final PublisherFixture lake = new PublisherFixture();

  private String publish(String folder, String mode, String... files) {
    String manifest = lake.export(folder, TABLE).mode(mode).files(files).store();
    lake.publish(manifest);
    return manifest;
  }

  /** All that a reader sees of the table, and its order of exports. */
  private List<Object> view() {
    Table table = lake.table(TABLE);
    TableOrder order = lake.published(TABLE).state().order();
    return Arrays.asList(
        lake.visibleFiles(TABLE),
        table.storageDescriptor().columns(),
        table.partitionKeys(),
        table.description(),
        table.storageDescriptor().location(),
        table.storageDescriptor().additionalLocations(),
        lake.partitions(TABLE).stream()
            .map(partition -> List.of(partition.values(), partition.parameters()))
            .collect(toSet()),
        table.parameters().get("glue_publisher.manifest"),
        lake.published(TABLE).rows(),
        order.floor(),
        order.latest(),
        order.applied(),
        order.epoch());
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void eightExportsOfEveryKindAreUndoneInTurnAndStayOut(String format) {
    lake.use(format);
    publish("first", "overwrite", "d=1/a", "d=2/a");
    byte[] wide = DuckParquet.of("SELECT 1::BIGINT AS id, 'x' AS note");
    List<ExportWriter> exports =
        List.of(
            lake.export("a", TABLE).mode("overwrite_partitions").files("d=2/a", "d=3/a"),
            lake.export("b", TABLE)
                .mode("append")
                .with("description: 'New', columns: [{name: 'id', comment: 'Key'}]")
                .file("d=4/a", wide),
            lake.export("c", TABLE).files("d=9/a"),
            lake.export("d", TABLE).files("d=9/e=1/a"),
            lake.export("e", TABLE).files("a"),
            lake.export("f", TABLE).file("a", DuckParquet.of("SELECT 'x' AS id")),
            lake.export("g", TABLE).with("files: []"),
            lake.export("h", TABLE).files("e=1/a"));
    Deque<List<Object>> views = new ArrayDeque<>();
    List<String> manifests = new ArrayList<>();
    for (ExportWriter export : exports) {
      views.push(view());
      manifests.add(export.store());
      lake.publish(manifests.get(manifests.size() - 1));
    }
    List<Object> first = views.getLast();

    while (!views.isEmpty()) {
      assertThat(outcomes(lake.rollBack(TABLE))).containsExactly(TABLE + " updated");
      assertThat(view()).isEqualTo(views.pop());
    }
    for (String manifest : manifests) {
      JsonNode replay = lake.publish(manifest, "force: true");
      assertThat(outcomes(replay)).containsExactly(TABLE + " stale");
      assertThat(lines(replay, "warnings")).singleElement().asString().startsWith("ROLLED_BACK");
    }
    assertThat(view()).isEqualTo(first);
    assertRejected(() -> lake.rollBack(TABLE), "ROLLBACK_REFUSED", "first export");
    publish("next", "overwrite_partitions", "d=2/a");
    assertThat(lake.visibleFiles(TABLE))
        .containsExactly("s3://lake/first/sales/orders/d=1/a", "s3://lake/next/sales/orders/d=2/a");
  }

  @ParameterizedTest
  @CsvSource({
    "hive, symlink, d=1/a",
    "hive, iceberg, d=1/a",
    "symlink, hive, d=1/a",
    "symlink, iceberg, a",
    "hive, symlink, a"
  })
  void aChangeOfFormatIsUndone(String from, String to, String file) {
    lake.use(from);
    lake.publish(
        lake.export("a", TABLE)
            .with(file.contains("=") ? "partition_indexes: [['d']]" : "")
            .files(file));
    List<Object> before = view();
    lake.use(to);
    publish("b", "overwrite", file);

    assertThat(lines(lake.rollBack(TABLE), "changes"))
        .contains("changed format from " + to + " to " + from);
    assertThat(view()).isEqualTo(before);
    assertThat(
            lake.glue
                .getPartitionIndexes(r -> r.databaseName("sales").tableName("orders"))
                .partitionIndexDescriptorList())
        .hasSize(file.contains("=") ? 1 : 0);
  }

  @ParameterizedTest
  @CsvSource({"symlink, a", "symlink, d=1/a", "iceberg, a", "iceberg, d=1/a"})
  void anAppendIsTakenOutFromAmongOthersWithItsColumn(String format, String file) {
    lake.use(format);
    publish("a", "overwrite", file);
    List<Object> first = view();
    String bad =
        lake.export("b", TABLE)
            .mode("append")
            .file(file, DuckParquet.of("SELECT 1::BIGINT AS id, 1 AS oops"))
            .store();
    lake.publish(bad);
    publish("c", "append", file);
    publish("d", "append", file);

    lake.rollBack(TABLE, bad, "");
    assertThat(lake.visibleFiles(TABLE))
        .extracting(uri -> uri.substring(10, 11))
        .containsExactly("a", "c", "d");
    assertThat(lake.columns(TABLE)).doesNotContain("oops int");
    assertThat(outcomes(lake.rollBack(TABLE, bad, ""))).containsExactly(TABLE + " unchanged");
    assertThat(outcomes(lake.publish(bad))).containsExactly(TABLE + " stale");

    lake.rollBack(TABLE);
    assertThat(lake.visibleFiles(TABLE))
        .extracting(uri -> uri.substring(10, 11))
        .containsExactly("a", "c");
    lake.rollBack(TABLE);
    assertThat(view().subList(0, 3)).isEqualTo(first.subList(0, 3));
    assertThat(lake.published(TABLE).manifest()).isEqualTo("s3://lake/a/_manifest.json");
  }

  @ParameterizedTest
  @CsvSource({
    "hive, a",
    "hive, d=1/a",
    "symlink, a",
    "symlink, d=1/a",
    "iceberg, a",
    "iceberg, d=1/a"
  })
  void earlierFilesMustBeThereAndBeTheSame(String format, String file) {
    lake.use(format);
    String earlier = "s3://lake/a/sales/orders/" + file;
    byte[] original = DuckParquet.of("SELECT 1::BIGINT AS id");
    Instant second = lake.clock.now();
    lake.s3.put(earlier, original);
    lake.s3.put("s3://lake/a/_manifest.json", lake.export("a", TABLE).manifestText());
    lake.publish("s3://lake/a/_manifest.json");
    lake.clock.sleep(Duration.ofMinutes(1));
    publish("b", "overwrite", file);
    lake.calls.clear();

    lake.s3.remove(earlier);
    assertRejected(() -> lake.rollBack(TABLE), "ROLLBACK_REFUSED", "is gone", "s3://lake/a/");
    lake.s3.put(earlier, DuckParquet.of("SELECT 2::BIGINT AS id"), second);
    assertRejected(() -> lake.rollBack(TABLE), "ROLLBACK_REFUSED", "rewritten");
    assertThat(lake.calls.writes()).isEmpty();

    lake.s3.put(earlier, original, second);
    lake.rollBack(TABLE);
    assertThat(lake.visibleFiles(TABLE)).containsExactly(earlier);
  }

  @ParameterizedTest
  @CsvSource({
    "hive, a",
    "hive, d=1/a",
    "symlink, a",
    "symlink, d=1/a",
    "iceberg, a",
    "iceberg, d=1/a"
  })
  void anExportInPlaceCannotBeUndone(String format, String file) {
    lake.use(format);
    lake.publish(lake.export("a", TABLE).file(file, DuckParquet.of("SELECT 1.5::DOUBLE AS x")));
    lake.clock.sleep(Duration.ofMinutes(1));
    lake.publish(lake.export("a", TABLE).file(file, DuckParquet.of("SELECT 2.5::DOUBLE AS x")));

    assertRejected(() -> lake.rollBack(TABLE), "ROLLBACK_REFUSED", "rewritten");
  }

  @ParameterizedTest
  @CsvSource({"'', false", "d=1/, false", "d=1/, true"})
  void anAppendedFileMustLeaveItsHiveFolderFirst(String folder, boolean isThereEarly) {
    String appended = "s3://lake/a/sales/orders/" + folder + "b";
    ExportWriter first =
        lake.export("a", TABLE)
            .mode("append")
            .with("files: ['" + folder + "a']")
            .files(folder + "a");
    if (isThereEarly) {
      first.files(folder + "b");
    }
    lake.publish(first, "mute_warnings: 'OTHER_EXPORTS_FILE'");
    lake.s3.put(appended, ids(1));
    lake.publish(
        lake.export("b", TABLE)
            .mode("append")
            .with("location: 's3://lake/a/sales/orders/', files: ['" + folder + "b']"));

    assertRejected(() -> lake.rollBack(TABLE), "ROLLBACK_REFUSED", "the append's files lie in");
    lake.s3.remove(appended);
    assertThat(outcomes(lake.rollBack(TABLE))).containsExactly(TABLE + " updated");
  }

  @Test
  void anUnlistedFileWithNoRowsIsNoChange() {
    lake.publish(lake.export("a", TABLE).with("files: ['a']").files("a").file("empty", ids(0)));
    publish("b", "overwrite", "a");

    assertThat(outcomes(lake.rollBack(TABLE))).containsExactly(TABLE + " updated");
  }

  @Test
  void anExportThatWasStaleOnlyBecauseOfItIsPublishedNext() {
    publish("a", "overwrite", "d=1/a");
    String overwrite = lake.export("b", TABLE).mode("overwrite_partitions").files("d=1/a").store();
    publish("c", "overwrite_partitions", "d=1/a");
    assertThat(outcomes(lake.publish(overwrite))).containsExactly(TABLE + " stale");

    lake.rollBack(TABLE);
    lake.publish(overwrite);
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/b/sales/orders/d=1/a");
  }

  @Test
  void theBanOutlastsALaterRollbackAndEndsWithReset() {
    publish("a", "overwrite", "a");
    String bad = publish("b", "overwrite", "a");
    lake.rollBack(TABLE);
    publish("c", "overwrite", "a");
    assertThat(lake.published(TABLE).state().order().rolledBack()).isEmpty();
    lake.rollBack(TABLE);
    assertThat(outcomes(lake.publish(bad))).containsExactly(TABLE + " stale");

    assertThat(outcomes(lake.publish(bad, "reset: true"))).containsExactly(TABLE + " updated");
    assertThat(outcomes(lake.publish(bad))).containsExactly(TABLE + " unchanged");
  }

  @Test
  void aFolderIsRolledBackAndNotBanned() {
    lake.export("a", TABLE).files("a");
    lake.export("b", TABLE).files("a");
    for (String folder : List.of("a", "b")) {
      lake.invoke(Json.object().put("location", "s3://lake/" + folder + "/"));
    }

    lake.rollBack(TABLE, "s3://lake/b", "");
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/a/sales/orders/a");
    assertThat(outcomes(lake.invoke(Json.object().put("location", "s3://lake/b/"))))
        .containsExactly(TABLE + " updated");
  }

  @Test
  void whatPeopleAddedSinceStaysAndTheRollbackIsAnnounced() {
    publish("a", "overwrite", "d=1/a");
    String bad = publish("b", "overwrite", "d=2/a");
    lake.edit(TABLE, input -> input.description("Ours"));
    lake.environment.put("GLUE_PUBLISHER_EVENT_BUS", "default");
    lake.calls.clear();
    lake.rollBack(TABLE, bad, "dry_run: true");
    assertThat(lake.calls.writes()).isEmpty();

    lake.rollBack(TABLE);
    assertThat(lake.table(TABLE).description()).isEqualTo("Ours");
    assertThat(lake.calls.requests(PutEventsRequest.class))
        .singleElement()
        .asString()
        .contains("rolled back " + bad);
  }

  @Test
  void onlyTheLastOverwriteCanBeNamed() {
    publish("a", "overwrite", "a");
    String middle = publish("b", "overwrite", "a");
    String last = publish("c", "overwrite", "a");

    assertRejected(() -> lake.rollBack(TABLE, middle, ""), "ROLLBACK_REFUSED", last, "first");
    assertRejected(
        () -> lake.rollBack(TABLE, "s3://lake/z/_manifest.json", ""),
        "ROLLBACK_REFUSED",
        "does not reach");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRollbackThatFailedIsFinishedByTheNextRunAndGoesNoFurther(boolean byDelivery) {
    publish("a", "overwrite", "d=1/a");
    publish("b", "overwrite", "d=2/a");
    List<Object> before = view();
    String bad = publish("c", "overwrite", "d=3/a");
    lake.calls.before(
        call -> {
          if (call.is("BatchDeletePartition")) {
            throw SdkExceptions.glue("AccessDeniedException", "no");
          }
        });
    assertRejected(() -> lake.rollBack(TABLE), "ACCESS_DENIED");
    lake.calls.removeHooks();
    assertThat(lake.published(TABLE).isUnfinished()).isTrue();

    assertThat(outcomes(byDelivery ? lake.publish(bad) : lake.rollBack(TABLE)))
        .containsExactly(TABLE + (byDelivery ? " stale" : " updated"));
    assertThat(view()).isEqualTo(before);
  }

  @Test
  void aDatedCopyIsOnlyMarked() {
    lake.environment.put("GLUE_PUBLISHER_PUBLISH_SCHEMA_PATTERN", "{schema}_{date}");
    String only = publish("a", "overwrite", "a");

    lake.rollBack("sales_20260304.orders");
    assertThat(lake.published("sales_20260304.orders").isRolledBack()).isTrue();
    assertThat(outcomes(lake.publish(only))).containsExactly("sales_20260304.orders stale");
    lake.publish(only, "reset: true");
    assertThat(lake.published("sales_20260304.orders").isRolledBack()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLargeTableNeedsMetadataLocation(boolean hasOne) {
    if (hasOne) {
      lake.use("hive");
    }
    String[] many = IntStream.range(0, 2000).mapToObj(n -> "d=" + n + "/a").toArray(String[]::new);
    lake.environment.put("GLUE_PUBLISHER_MAX_ROW_LOSS", "100");
    publish("a", "overwrite", many);
    publish("b", "overwrite", "d=1/a");
    assertThat(lake.table(TABLE).parameters().toString()).hasSizeLessThan(5000);

    if (hasOne) {
      lake.rollBack(TABLE);
      assertThat(lake.visibleFiles(TABLE)).hasSize(2000);
      assertThat(lake.s3.uris("s3://lake/meta/")).isEmpty();
    } else {
      assertRejected(() -> lake.rollBack(TABLE), "ROLLBACK_REFUSED", "metadata_location");
    }
  }

  @Test
  void aHiveTableIsPublishedThoughItsUndoRecordIsRefused() {
    lake.use("hive");
    publish(
        "a",
        "overwrite",
        IntStream.range(0, 300).mapToObj(n -> "d=" + n + "/a").toArray(String[]::new));
    lake.calls.before(
        call -> {
          if (call.is("PutObject")) {
            throw SdkExceptions.s3(403, "AccessDenied", "no");
          }
        });

    assertThat(lines(lake.publish(lake.export("b", TABLE).files("d=1/a")), "warnings"))
        .anyMatch(warning -> warning.startsWith("UNDO_NOT_KEPT"));
  }

  @ParameterizedTest
  @CsvSource({
    "symlink, overwrite, symlink.txt",
    "symlink, append, symlink.txt",
    "iceberg, overwrite_partitions, .ledger.json"
  })
  void whatOnlyARollbackNeedsGoesAfterEightExports(String format, String mode, String suffix) {
    lake.use(format);
    for (int n = 0; n < 45; n++) {
      publish("run" + n, mode, "d=1/a");
      if (n % 5 == 4 && n < 30) {
        lake.rollBack(TABLE);
      }
    }

    assertThat(lake.s3.uris("s3://lake/meta/"))
        .filteredOn(uri -> uri.endsWith(suffix))
        // The 39 exports that stand leave eleven ledger segments, and the merge at the 32nd retains
        // seven.
        .hasSize(format.equals("iceberg") ? 18 : 9);
    assertThat(lake.published(TABLE).history().entries()).hasSizeBetween(20, 25);
    IntStream.range(0, 8).forEach(n -> lake.rollBack(TABLE));
    assertThat(lake.visibleFiles(TABLE))
        .contains("s3://lake/run36/sales/orders/d=1/a")
        .doesNotContain("s3://lake/run37/sales/orders/d=1/a");
    assertRejected(() -> lake.rollBack(TABLE), "ROLLBACK_REFUSED", "does not reach");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void aTableWithNoHistoryRollsBackWhatIsPublishedFromNowOn(String format) {
    lake.use(format);
    String old = publish("a", "overwrite", "d=1/a");
    Map<String, String> released = new HashMap<>(lake.table(TABLE).parameters());
    released
        .keySet()
        .removeAll(Set.of(StateCodec.HISTORY, StateCodec.EXPORTED_AT, StateCodec.PUBLISHED_AT));
    lake.edit(TABLE, input -> input.parameters(released));
    assertRejected(() -> lake.rollBack(TABLE), "ROLLBACK_REFUSED", "does not reach");

    publish("b", "overwrite", "d=2/a");
    lake.rollBack(TABLE);
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/a/sales/orders/d=1/a");
    assertThat(lake.published(TABLE).history().entries().get(0).export().manifest()).isEqualTo(old);
  }

  @ParameterizedTest
  @CsvSource({"symlink, a", "symlink, d=1/a", "iceberg, d=1/a"})
  void anAttemptThatLostItsCommitLeavesNoUploads(String format, String file) {
    lake.use(format);
    publish("a", "overwrite", file);
    String bad = publish("b", "append", file);
    publish("c", "append", file);
    List<String> before = lake.s3.uris("s3://lake/meta/");
    List<String> ofFirstAttempt = new ArrayList<>();
    AtomicBoolean isFirst = new AtomicBoolean(true);
    lake.calls.before(
        call -> {
          if (call.is("UpdateTable") && isFirst.getAndSet(false)) {
            ofFirstAttempt.addAll(lake.s3.uris("s3://lake/meta/"));
            lake.edit(TABLE, input -> input.description("Ours"));
          }
        });

    lake.rollBack(TABLE, bad, "");

    ofFirstAttempt.removeAll(before);
    assertThat(lake.s3.uris("s3://lake/meta/")).noneMatch(ofFirstAttempt::contains);
    assertThat(lake.visibleFiles(TABLE)).hasSize(2);
  }

  @Test
  void takingOutAnOldAppendLeavesNoListBehind() {
    lake.use("symlink");
    publish("a", "overwrite", "a");
    String bad = publish("b", "append", "a");
    IntStream.range(0, 9).forEach(n -> publish("c" + n, "append", "a"));

    lake.rollBack(TABLE, bad, "");

    IntStream.range(0, 9).forEach(n -> publish("d" + n, "append", "a"));
    assertThat(lake.s3.uris("s3://lake/meta/"))
        .filteredOn(uri -> uri.endsWith("symlink.txt"))
        .hasSize(9);
  }

  @Test
  void icebergSaysWhyARestoredFileIsRefused() {
    lake.use("iceberg");
    publish("a", "overwrite", "a");
    publish("b", "overwrite", "a");
    String earlier = "s3://lake/a/sales/orders/a";

    lake.s3.remove(earlier);
    assertRejected(() -> lake.rollBack(TABLE), "ROLLBACK_REFUSED", "is gone", "delete marker");
    lake.s3.put(earlier, ids(1));
    assertRejected(() -> lake.rollBack(TABLE), "ROLLBACK_REFUSED", "stored again");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "reset: true"})
  void everyBanSurvivesTheRollbackOfAnExportThatLiftedOne(String settings) {
    publish("a", "overwrite", "d=1/a");
    List<Object> first = view();
    String b = publish("b", "overwrite", "d=1/a");
    lake.rollBack(TABLE);
    String c = lake.export("c", TABLE).files("d=1/a").store();
    lake.publish(c, settings);
    String d = publish("d", "overwrite_partitions", "d=1/a");
    lake.rollBack(TABLE);
    lake.rollBack(TABLE);

    List.of(b, c, d).forEach(lake::publish);

    assertThat(view()).isEqualTo(first);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void aMarkedDatedCopyMakesNoOtherExportStale(String format) {
    lake.use(format);
    lake.environment.put("GLUE_PUBLISHER_PUBLISH_SCHEMA_PATTERN", "{schema}_{date}");
    String copy = "sales_20260304.orders";
    String good = lake.export("a", TABLE).files("d=1/a").store();
    String bad = publish("b", "overwrite", "d=1/a", "d=2/a");
    assertThat(outcomes(lake.publish(good))).containsExactly(copy + " stale");

    lake.rollBack(copy);

    assertThat(outcomes(lake.publish(good))).containsExactly(copy + " updated");
    assertThat(outcomes(lake.publish(bad))).containsExactly(copy + " stale");
    assertThat(lake.visibleFiles(copy)).containsExactly("s3://lake/a/sales/orders/d=1/a");
    assertThat(lake.published(copy).isRolledBack()).isFalse();
  }

  @Test
  void aMarkedDatedCopyOfAFolderIsNotBanned() {
    lake.environment.put("GLUE_PUBLISHER_PUBLISH_SCHEMA_PATTERN", "{schema}_{date}");
    lake.export("a", TABLE).files("a");
    JsonNode folder = Json.object().put("location", "s3://lake/a/");
    lake.invoke(folder);
    lake.rollBack("sales_20260304.orders");

    lake.invoke(folder);

    assertThat(lake.published("sales_20260304.orders").isRolledBack()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void aColumnThatIsExcludedTodayDoesNotReturn(String format) {
    lake.use(format);
    lake.publish(
        lake.export("a", TABLE)
            .file("d=1/a", DuckParquet.of("SELECT 1::BIGINT AS id, 'x' AS \"National ID\"")));
    publish("b", "overwrite", "d=1/a");

    lake.rollBack(TABLE, null, "exclude_columns: ['sales.orders.National ID']");

    assertThat(lake.columns(TABLE)).noneMatch(column -> column.contains("ational"));

    lake.publish("s3://lake/a/_manifest.json");
    assertThat(lake.columns(TABLE)).noneMatch(column -> column.contains("ational"));
    assertThat(outcomes(lake.publish("s3://lake/a/_manifest.json", "restore_columns: '*'")))
        .containsExactly(TABLE + " updated");
    assertThat(lake.columns(TABLE)).anyMatch(column -> column.contains("ational"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"symlink", "iceberg"})
  void replaysOfALongHistoryAreNoNewExportsAfterARollback(String format) {
    lake.use(format);
    List<String> appends =
        IntStream.range(0, 55).mapToObj(n -> publish("run" + n, "append", "d=1/a")).toList();
    lake.rollBack(TABLE, appends.get(52), "");
    lake.calls.clear();

    appends.forEach(lake::publish);

    assertThat(lake.calls.writes()).isEmpty();
    lake.rollBack(TABLE);
    assertThat(lake.visibleFiles(TABLE)).hasSize(53).noneMatch(uri -> uri.contains("run54"));
  }

  @ParameterizedTest
  @CsvSource({"symlink, a", "symlink, d=1/a", "iceberg, a"})
  void undoingALateAppendDoesNotBringBackANewerOneThatWasTakenOut(String format, String file) {
    lake.use(format);
    String first = publish("a", "overwrite", file);
    String late = lake.export("b", TABLE).mode("append").files(file).store();
    String newest = publish("c", "append", file);
    lake.publish(late);

    lake.rollBack(TABLE, newest, "");
    lake.rollBack(TABLE);

    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/a/sales/orders/" + file);
    assertThat(lake.published(TABLE).manifest()).isEqualTo(first);
  }

  @Test
  void anAppendStaysIfAnInterruptedOneHasSinceListedItsFile() {
    lake.use("symlink");
    publish("a", "overwrite", "d=1/a");
    String older = lake.export("b", TABLE).mode("append").files("d=1/a").store();
    String newer =
        lake.export("c", TABLE).mode("append").with("location: '../b/sales/orders/'").store();
    lake.calls.before(
        call -> {
          if (call.is("BatchUpdatePartition")) {
            throw SdkExceptions.glue("AccessDeniedException", "no");
          }
        });
    assertRejected(() -> lake.publish(older), "ACCESS_DENIED");
    lake.calls.removeHooks();
    lake.publish(newer);
    lake.publish(older);
    publish("d", "append", "d=1/a");

    assertRejected(
        () -> lake.rollBack(TABLE, newer, ""), "ROLLBACK_REFUSED", "has been followed by");
  }
}
