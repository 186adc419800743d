package io.gluepublisher.operation.prune;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.LooseJson.fields;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.fixtures.SdkExceptions;
import io.gluepublisher.operation.TableGlob;
import io.gluepublisher.table.TableName;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;

class PruneTest {
  private static final String DATED = "publish_schema_pattern: '{schema}_{timestamp}'";
  private final PublisherFixture lake = new PublisherFixture();

  PruneTest() {
    lake.s3.addBucket("meta");
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://meta/m/");
  }

  private PruneReport prune(String glob) {
    return Prune.byHand(lake.context(""), new TableGlob(glob), false);
  }

  private void keep(int exports, String pattern) {
    lake.environment.put("GLUE_PUBLISHER_KEEP_EXPORTS", Integer.toString(exports));
    lake.environment.put("GLUE_PUBLISHER_PUBLISH_SCHEMA_PATTERN", pattern);
  }

  private String copy(String folder, String settings) {
    return outcomes(lake.publish(lake.export(folder, "sales.orders").files("a"), settings))
        .get(0)
        .split(" ", -1)[0];
  }

  private void partitioned(String format) {
    lake.environment.put("GLUE_PUBLISHER_PRUNE_MISSING", "true");
    lake.publish(
        lake.export("1", "sales.orders").files("d=1/a", "d=2/a", "d=2/b"),
        "table_format: '" + format + "'");
  }

  private void expire(String... paths) {
    Stream.of(paths).forEach(path -> lake.s3.remove("s3://lake/1/sales/orders/" + path));
  }

  @Test
  void aRolledBackCopyPushesNoneOutAndGoesOnceItIsOld() {
    keep(1, "{schema}_{timestamp}");
    String good = copy("1", "");
    String bad = copy("2", "");
    lake.rollBack(bad);
    assertThat(prune("*").removals()).isEmpty();

    String next = copy("3", "");
    assertThat(prune(good).droppedTables()).map(TableName::toString).containsExactly(good);
    assertThat(prune("*").droppedTables()).map(TableName::toString).containsExactly(bad);
    assertThat(lake.glue.tableNames()).containsExactly(next);
    assertThat(lake.glue.databaseNames()).hasSize(1);
  }

  @Test
  void subPathsAreSeriesOfTheirOwnAndOtherNamesAreNoCopies() {
    keep(1, "{subpath}_{timestamp}");
    String other = copy("0", "publish_schema_pattern: 'sales'");
    String us = copy("1", "sub_path: 'us'");
    copy("2", "sub_path: 'eu'");
    String eu = copy("3", "sub_path: 'eu'");
    prune("*");
    assertThat(lake.glue.tableNames()).containsExactlyInAnyOrder(other, us, eu);
  }

  @Test
  void aCopyThatHasLostItsFilesPushesNoneOut() {
    keep(1, "{schema}_{timestamp}");
    lake.environment.put("GLUE_PUBLISHER_PRUNE_MISSING", "true");
    String intact = copy("0", "");
    copy("1", "");
    expire("a");
    prune("*");
    assertThat(lake.glue.tableNames()).containsExactly(intact);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void lostPartitionsGoAndThenTheTable(String format) {
    partitioned(format);
    expire("d=1/a");
    assertThat(prune("*").json(false).get("partitions").get("sales.orders").asInt()).isOne();
    assertThat(lake.visibleFiles("sales.orders")).hasSize(2);
    assertThat(lake.published("sales.orders").rows()).isEqualTo(2);
    assertThat(lake.published("sales.orders").history().entries()).hasSize(1);
    assertThat(prune("*").removals()).isEmpty();

    expire("d=2/a", "d=2/b");
    lake.s3.put("s3://meta/m/sales/orders/data/engine.parquet", "rows");
    assertThat(prune("*").errors()).isEmpty();
    assertThat(lake.glue.tableNames()).isEmpty();
    assertThat(lake.glue.databaseNames()).containsExactly("sales");
    assertThat(lake.s3.uris("s3://meta/"))
        .containsExactly("s3://meta/m/sales/orders/data/engine.parquet");
  }

  @Test
  void aPartitionThatHasLostSomeFilesLeavesTheTableUncounted() {
    partitioned("hive");
    expire("d=1/a", "d=2/a");
    prune("*");
    assertThat(lake.partitionValues("sales.orders")).containsExactly("2");
    assertThat(lake.published("sales.orders").rows()).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void aMissingBucketProvesNothing(String format) {
    partitioned(format);
    lake.calls.clear();
    lake.calls.before(
        call -> {
          if (call.request() instanceof ListObjectsV2Request list && list.bucket().equals("lake")) {
            throw SdkExceptions.s3(404, "NoSuchBucket", "No.");
          }
        });
    assertThat(prune("*").removals()).isEmpty();
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void aLostListProvesNothing() {
    partitioned("symlink");
    lake.s3.uris("s3://meta/").forEach(lake.s3::remove);
    assertThat(prune("*").removals()).isEmpty();
  }

  @Test
  void aRetryAfterALostReplySparesARecreatedTable() {
    partitioned("iceberg");
    expire("d=1/a", "d=2/a", "d=2/b");
    lake.calls.after(
        call -> {
          if (call.is("DeleteTable")) {
            lake.calls.removeHooks();
            lake.publish(
                lake.export("2", "sales.orders").files("d=3/a"), "table_format: 'iceberg'");
            throw SdkExceptions.glue("InternalServiceException", "Lost.");
          }
        });
    assertThat(prune("*").errors()).isEmpty();
    assertThat(lake.visibleFiles("sales.orders")).containsExactly("s3://lake/2/sales/orders/d=3/a");
  }

  private void routes(String more) {
    lake.s3.put(
        "s3://meta/routes.yaml",
        """
    version: 1
    routes:
      shop:
        location: s3://lake/shop/
        publish_schema_pattern: "{schema}_{timestamp}"
        keep_exports: 1
        max_age: 1h
    """
            + more);
    lake.environment.put("GLUE_PUBLISHER_CONFIG", "s3://meta/routes.yaml");
  }

  private JsonNode maintain() {
    return lake.invoke(fields("command: 'maintain'"));
  }

  private List<Integer> overdue() {
    return lake.logged("status").stream().map(line -> line.get("TablesOverdue").asInt()).toList();
  }

  @Test
  void maintainGoesOnPastASlipAndAnEmptyFolder() {
    routes(
        "  empty: {location: 's3://lake/empty/', scan: true}\n  bad: {location: 's3://lake/bad/', scna: true}\n");
    copy("shop/1", "");
    String newest = copy("shop/2", "");
    assertRejected(this::maintain, "SETTING_INVALID", "scna");
    assertThat(lake.logged("fault")).hasSize(1);
    assertThat(lake.glue.tableNames()).containsExactly(newest);
    assertThat(lake.logged("pruned")).hasSize(2);
    assertThat(overdue()).containsExactly(0);
  }

  @Test
  void oneRoutesCopiesNeitherPushOutNorExcuseAnothers() {
    routes(
        "  web: {location: 's3://lake/web/', publish_schema_pattern: '{schema}_{timestamp}', keep_exports: 1}\n");
    copy("shop/1", "");
    lake.clock.sleep(Duration.ofHours(2));
    copy("web/1", "");
    assertThat(maintain().get("tables_overdue").asInt()).isOne();
    assertThat(lake.glue.tableNames()).hasSize(2);
  }

  @Test
  void maintainKeepsAStableNameThatHasLostAllAndATableInNoRoute() {
    copy("old/1", DATED);
    copy("old/2", DATED);
    routes(
        "  web: {location: 's3://lake/1/', prune_missing: true}\ndefaults: {keep_exports: 1, prune_missing: true}\n");
    copy("1", "");
    expire("a");
    lake.calls.clear();
    maintain();
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void aSlowScanLeavesTimeForTheRest() {
    routes("  slow: {location: 's3://lake/slow/', scan: true}\n");
    copy("shop/1", "");
    String newest = copy("shop/2", "");
    lake.s3.pageSize(1);
    IntStream.range(0, 100)
        .forEach(n -> lake.s3.put("s3://lake/slow/a/b/" + n, ExportWriter.ids(1)));
    lake.calls.before(
        call -> {
          if (call.request() instanceof ListObjectsV2Request list
              && list.prefix().equals("slow/")) {
            lake.clock.sleep(Duration.ofSeconds(20));
          }
        });
    assertThatThrownBy(this::maintain).hasMessageContaining("OUT_OF_TIME");
    assertThat(lake.glue.tableNames()).containsExactly(newest);
    assertThat(overdue()).containsExactly(0);
  }

  @Test
  void aRefusedDropNamesTheParameterAndLeavesNoLease() {
    routes("");
    String old = copy("shop/1", "");
    copy("shop/2", "");
    lake.calls.before(
        call -> {
          if (call.is("DeleteTable")) {
            throw SdkExceptions.glue("AccessDeniedException", "No.");
          }
        });
    assertRejected(this::maintain, "ACCESS_DENIED", "glue:DeleteTable", "AllowDrop");
    assertThat(lake.published(old).state().lease()).isNull();
    assertThat(overdue()).containsExactly(0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2020-01-0%d",
        "2020/01/0%d/23",
        "2020010%dT235900Z",
        "year=2020/month=01/day=0%d",
      })
  void aSubPathsDateNeedNotBeTheExports(String run) {
    keep(1, "{subpath}_{timestamp}");
    String us = copy("0", "sub_path: 'us/" + run.formatted(1) + "'");
    String old = copy("1", "sub_path: 'eu/" + run.formatted(1) + "'");
    String eu = copy("2", "sub_path: 'eu/" + run.formatted(2) + "'");
    prune(old);
    assertThat(lake.glue.tableNames()).containsExactlyInAnyOrder(us, eu);
  }

  @Test
  void aSlipThatHidesEveryTableEndsNoAlarm() {
    routes("");
    copy("shop/1", "");
    routes("    scna: true\n");
    assertRejected(this::maintain, "SETTING_INVALID", "scna");
    assertThat(overdue()).isEmpty();
  }
}
