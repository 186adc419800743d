package io.gluepublisher.operation.prune;

import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.fixtures.SdkExceptions;
import io.gluepublisher.operation.TableGlob;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A drop deletes what its table reached and nothing else, and leaves nothing half done. */
class DropTest {
  private final PublisherFixture lake = new PublisherFixture();

  DropTest() {
    lake.s3.addBucket("meta");
    lake.environment.putAll(
        Map.of(
            "GLUE_PUBLISHER_METADATA_LOCATION",
            "s3://meta/",
            "GLUE_PUBLISHER_KEEP_EXPORTS",
            "1",
            "GLUE_PUBLISHER_PUBLISH_SCHEMA_PATTERN",
            "s_{date}"));
  }

  private void night(int day, String settings) {
    lake.publish(
        lake.export("run" + day)
            .with("exported_at: '2026-01-0" + day + "T00:00:00Z'")
            .table("sales", "orders")
            .files("d=1/a"),
        settings);
  }

  private PruneReport prune() {
    return Prune.byHand(lake.context(""), TableGlob.ALL, false);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void theNextPruneFinishesOneThatWasKilled(String format) {
    night(1, "table_format: '" + format + "'");
    night(2, "table_format: '" + format + "'");
    lake.calls.before(
        call -> {
          if (call.write() && lake.glue.tableNames().size() == 1) {
            throw SdkExceptions.glue("AccessDeniedException", "It is dead.");
          }
        });
    assertThat(prune().errors()).isNotEmpty();
    lake.calls.removeHooks();

    assertThat(prune().databases()).containsExactly("s_20260101");
    assertThat(lake.s3.uris("s3://meta/")).allMatch(uri -> uri.contains("s_20260102"));
  }

  @Test
  void aRefusedDropLeavesNoNote() {
    night(1, "table_format: 'iceberg'");
    night(2, "");
    List<String> stored = lake.s3.uris("s3://meta/");
    lake.calls.before(
        call -> {
          if (call.is("DeleteTable")) {
            throw SdkExceptions.glue("AccessDeniedException", "No.");
          }
        });

    assertThat(prune().errors()).hasSize(1);
    assertThat(lake.s3.uris("s3://meta/")).isEqualTo(stored);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void anotherTablesMetadataInItsFolderStays(String format) {
    night(1, "table_format: 'iceberg'");
    List<String> others = lake.s3.uris("s3://meta/");
    // An engine renames a table by making a new entry for the same metadata.
    lake.glue.deleteTable(request -> request.databaseName("s_20260101").name("orders"));
    night(1, "table_format: '" + format + "'");
    night(2, "");

    assertThat(prune().droppedTables()).hasSize(1);
    assertThat(lake.s3.uris("s3://meta/")).isEqualTo(others);
  }

  @Test
  void aDatabaseWithAFunctionStays() {
    night(1, "");
    night(2, "");
    lake.glue.withFunction.add("s_20260101");

    assertThat(Prune.byHand(lake.context(""), TableGlob.ALL, true).databases()).isEmpty();
    assertThat(prune().droppedTables()).hasSize(1);
    assertThat(lake.glue.databaseNames()).hasSize(2);
  }

  @Test
  void aTenantsOnlyCopyStays() {
    lake.environment.put("GLUE_PUBLISHER_PUBLISH_SCHEMA_PATTERN", "{subpath}_{date}");
    IntStream.of(1, 2)
        .forEach(day -> night(day, "sub_path: '0f8fad5b-d9cb-469f-a165-20260101000" + day + "'"));

    assertThat(prune().removals()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"hive,a", "hive,d=1/a", "symlink,a", "symlink,d=1/a", "iceberg,a", "iceberg,d=1/a"})
  void aDatedCopyThatIsRolledBackShowsNoRowsUntilItIsCorrected(String format, String file) {
    lake.publish(lake.export("bad", "sales.orders").files(file), "table_format: '" + format + "'");
    lake.rollBack("s_20260304.orders");
    assertThat(lake.visibleFiles("s_20260304.orders")).isEmpty();
    assertThat(lake.published("s_20260304.orders").rows()).isZero();

    lake.publish("s3://lake/bad/_manifest.json");
    lake.publish(lake.export("good", "sales.orders").mode("append").files(file));
    assertThat(lake.visibleFiles("s_20260304.orders"))
        .containsExactly("s3://lake/good/sales/orders/" + file);
  }
}
