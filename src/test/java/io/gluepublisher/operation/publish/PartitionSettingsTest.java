package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.IcebergReader;
import io.gluepublisher.fixtures.PublisherFixture;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;

/** The settings partition_key_types and null_partition_values. */
class PartitionSettingsTest {
  private static final String TABLE = "port.ships";
  private static final String NULL = "__HIVE_DEFAULT_PARTITION__";

  private final PublisherFixture lake = new PublisherFixture();

  @Test
  void keysTakeTheirTypesFromTheSetting() {
    lake.publish(
        export("mon").files("day=2026-01-02/fee=1.5/quay=7/a"),
        "partition_key_types: ' Day = DATE, fee=decimal(9, 2),absent=int,'");

    assertThat(lake.keys(TABLE)).containsExactly("day date", "fee decimal(9,2)", "quay string");
    assertThat(lake.partitionValues(TABLE)).containsExactly("2026-01-02/1.50/7");
  }

  @Test
  void theManifestOutranksTheSettingWhichOutranksTheFiles() {
    lake.publish(
        export("mon")
            .with("partition_keys: [{name: 'quay', type: 'int'}, {name: 'id'}]")
            .file("quay=7/id=1/a", DuckParquet.of("SELECT 1 AS id, 2 AS tons")),
        "partition_key_types: ['quay=date', 'id=string']");

    assertThat(lake.keys(TABLE)).containsExactly("quay int", "id string");
  }

  @Test
  void onlyAnOverwriteRetypesATablesKey() {
    String first = export("mon").files("quay=7/a").store();
    lake.publish(first);
    String typed = "partition_key_types: 'quay=int'";

    assertRejected(
        () -> lake.publish(export("tue").mode("append").files("quay=8/a"), typed),
        "SCHEMA_CONFLICT",
        "quay int",
        "quay string");
    lake.publish(first, typed + ", force: true");

    assertThat(lake.keys(TABLE)).containsExactly("quay int");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "day",
        "date",
        "=date",
        "day=",
        "day=dat",
        "day=binary",
        "day=void",
        "day=array<int>",
        "day=date,DAY=date",
        "fee=decimal(99,2)",
        "fee=decimal(9,2"
      })
  void aBadListOfTypesIsRefusedBeforeAnyCall(String types) {
    assertRejected(
        () -> lake.publish("s3://lake/mon/_manifest.json", "partition_key_types: '" + types + "'"),
        "SETTING_INVALID",
        "partition_key_types",
        types);
    assertThat(lake.calls.all()).isEmpty();
  }

  @Test
  void aValueThatDoesNotFitNamesBothSettings() {
    assertRejected(
        () -> lake.publish(export("mon").files("day=none/a"), "partition_key_types: 'day=date'"),
        "LAYOUT_INVALID",
        "'none'",
        "partition_key_types",
        "null_partition_values");
  }

  @ParameterizedTest
  @CsvSource({
    "hive,string",
    "hive,date",
    "symlink,string",
    "symlink,date",
    "iceberg,string",
    "iceberg,date"
  })
  void aNamedValueIsNullAndALaterExportReplacesIt(String format, String type) {
    lake.use(format);
    String settings = "null_partition_values: 'n/a,none', partition_key_types: 'day=" + type + "'";
    lake.publish(export("mon").files("day=2026-01-02/a", "day=none/a"), settings);

    lake.publish(export("tue").mode("overwrite_partitions").files("day=n%2Fa/a"), settings);

    assertThat(lake.visibleFiles(TABLE))
        .containsExactly(
            "s3://lake/mon/port/ships/day=2026-01-02/a", "s3://lake/tue/port/ships/day=n%2Fa/a");
    assertThat(filesUnderNull(format)).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"symlink", "iceberg"})
  void twoNullFoldersAreOnePartitionWhereFilesAreListed(String format) {
    lake.use(format);

    lake.publish(
        export("mon").files("day=none/a", "day=NULL/a", "day=" + NULL + "/a", "day=None/a"),
        "null_partition_values: 'none,NULL'");

    assertThat(lake.visibleFiles(TABLE)).hasSize(4);
    assertThat(filesUnderNull(format)).isEqualTo(3);
  }

  @Test
  void twoNullFoldersAreRefusedOnHive() {
    assertRejected(
        () ->
            lake.publish(
                export("mon").files("day=none/a", "day=" + NULL + "/a"),
                "null_partition_values: 'none'"),
        "LAYOUT_INVALID",
        "day=none/",
        NULL,
        "null_partition_values",
        "iceberg");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void onlyAnOverwriteTurnsATablesTextIntoNull(String format) {
    lake.use(format);
    String first = export("mon").files("day=NULL/quay=n/a").store();
    lake.publish(first, "mute_warnings: 'NULL_TEXT_IN_KEY'");
    String setting = "null_partition_values: 'NULL'";

    assertRejected(
        () ->
            lake.publish(
                export("tue").mode("overwrite_partitions").files("day=NULL/quay=n/a"), setting),
        "SCHEMA_CONFLICT",
        "[NULL, n]",
        "null_partition_values");
    lake.publish(first, setting + ", force: true");

    assertThat(lake.visibleFiles(TABLE)).hasSize(1);
    assertThat(filesUnderNull(format)).isOne();
  }

  private ExportWriter export(String folder) {
    return lake.export(folder, TABLE);
  }

  private int filesUnderNull(String format) {
    if (format.equals("iceberg")) {
      String metadata = lake.table(TABLE).parameters().get("metadata_location");
      try (var tasks =
          IcebergReader.open(lake.s3, metadata)
              .newScan()
              .filter(Expressions.isNull("day"))
              .planFiles()) {
        return (int) StreamSupport.stream(tasks.spliterator(), false).count();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return lake.partitions(TABLE).stream()
        .filter(partition -> partition.values().get(0).equals(NULL))
        .mapToInt(partition -> Integer.parseInt(partition.parameters().get("numFiles")))
        .sum();
  }

  @Test
  void aReplayUnderOtherSettingsIsComparedOnce() {
    String manifest = lake.export("mon", "shop.sales").files("shard=1/a").store();
    lake.publish(manifest);

    assertThat(outcomes(lake.publish(manifest, "partition_key_types: 'shard=int'")))
        .containsExactly("shop.sales updated");
    assertThat(lake.keys("shop.sales")).containsExactly("shard int");

    lake.calls.clear();
    lake.publish(manifest, "partition_key_types: 'shard=int'");
    assertThat(lake.calls.operations()).containsOnlyOnce("GetObject").doesNotContain("UpdateTable");
  }

  @Test
  void eachEarlierExportIsComparedOnceUnderNewSettings() {
    String monday = lake.export("mon", "shop.sales").mode("append").files("k=1/a").store();
    String tuesday = lake.export("tue", "shop.sales").mode("append").files("k=2/a").store();
    lake.publish(monday);
    lake.publish(tuesday);

    for (boolean isFirst : List.of(true, false)) {
      for (String manifest : List.of(tuesday, monday)) {
        lake.calls.clear();
        assertThat(outcomes(lake.publish(manifest, "null_partition_values: 'none'")))
            .containsExactly("shop.sales unchanged");
        assertThat(lake.calls.requests(GetObjectRequest.class).size() > 1).isEqualTo(isFirst);
      }
    }
  }
}
