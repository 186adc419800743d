package io.gluepublisher.schema.rules;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.IcebergReader;
import io.gluepublisher.fixtures.ParquetFooters;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.schema.PartitionValues;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.expressions.Expressions;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A partition key never hides a column, and a folder's value means what its writer meant. */
class KeyRulesTest {
  private static final String TABLE = "clinic.visits";
  private final PublisherFixture lake = new PublisherFixture();

  @BeforeEach
  void haveAPlaceForMetadata() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      2025                       | 2025                            | k
      05                         | 5                               | k
      7                          | 7::UINTEGER                     | k
      0.0                        | 0::DOUBLE                       | k
      2025-06-02                 | DATE '2025-06-02'               | k
      2025-06-02 03%3A04%3A05    | TIMESTAMP_MS '2025-06-02 03:04:05' | k
      a%20b                      | 'a b'                           | k
      1.5                        | 1.50                            | k
      True                       | true                            | k
      __HIVE_DEFAULT_PARTITION__ | NULL::VARCHAR                   | k
      2025                       | 1999                            | k_partition
      2025                       | unnest([2025, 2026])            | k_partition
      2025                       | unnest([2025, NULL])            | k_partition
      1.5                        | 1.25::DOUBLE                    | k_partition
      2025-06-02                 | TIMESTAMP '2025-06-02 03:04:05' | k_partition
      eu                         | 'EU'                            | k_partition
      1                          | [1]                             | k_partition
      __HIVE_DEFAULT_PARTITION__ | 'x'                             | k_partition
      """)
  void aKeyGivesWayToAColumnWithOtherValues(String folder, String values, String key) {
    JsonNode result =
        lake.publish(lake.export("mon", TABLE).file("k=" + folder + "/a", row(values)));

    assertThat(lines(result, "warnings")).isEmpty();
    assertThat(lake.keys(TABLE)).singleElement().asString().startsWith(key + " ");
    assertThat(lake.columns(TABLE)).hasSize(key.equals("k") ? 1 : 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void onlyAnOverwriteRenamesTheKeyAndThenItStays(String format) {
    lake.publish(
        lake.export("mon", TABLE).file("k=1/a", row("1")), "table_format: '" + format + "'");
    String partial =
        lake.export("tue", TABLE)
            .mode("append")
            .file("k=2/a", row("2"))
            .file("k=2/b", row("9"))
            .store();

    assertRejected(
        () -> lake.publish(partial),
        "MISREAD_REFUSED",
        "KEY_HIDES_VALUES: k",
        "k=2/b",
        "overwrite");
    assertThat(lake.visibleFiles(TABLE)).hasSize(1);

    lake.publish(lake.export("wed", TABLE).file("k=2/a", row("9")));
    lake.publish(lake.export("thu", TABLE).mode("append").file("k=3/a", row("3")));
    assertThat(Stream.concat(lake.columns(TABLE).stream(), lake.keys(TABLE).stream()))
        .containsExactly("id int", "k int", "k_partition string");
    assertThat(lake.visibleFiles(TABLE)).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({
    "DuckDB, __HIVE_DEFAULT_PARTITION__",
    "DuckDB version v1.4.4 (build 1), __HIVE_DEFAULT_PARTITION__",
    "DuckDB version v1.5.1 (build 1), NULL",
    "DuckDB version v1.10.0 (build 1), NULL",
    "parquet-cpp-arrow version 20.0.0, NULL",
    "Polars, NULL"
  })
  void theFolderNullMeansWhatItsWriterMeant(String writer, String value) {
    assertThat(
            lines(lake.publish(lake.export("mon", TABLE).file("k=NULL/a", by(writer))), "warnings"))
        .isEmpty();
    assertThat(lake.partitionValues(TABLE)).containsExactly(value);
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      value = {
        "null_partition_values: 'NULL', __HIVE_DEFAULT_PARTITION__",
        "mute_warnings: 'NULL_TEXT_IN_KEY', NULL"
      })
  void forAnotherWriterASettingMustSay(String setting, String value) {
    String manifest = lake.export("mon", TABLE).file("k=NULL/a", by("parquet-go")).store();

    assertRejected(
        () -> lake.publish(manifest),
        "MISREAD_REFUSED",
        "NULL_TEXT_IN_KEY: k",
        "null_partition_values=NULL");
    assertThat(lake.calls.writes()).isEmpty();
    lake.publish(manifest, setting);
    assertThat(lake.partitionValues(TABLE)).containsExactly(value);
  }

  @Test
  void lakeXpressMeansNull() {
    lake.s3.put("s3://lake/lx/clinic/visits/k=NULL/a.parquet", by("parquet-cpp-arrow"));
    lake.s3.put("s3://lake/lx/manifest.json", "{\"manifestName\": \"x\"}");

    lake.publish("s3://lake/lx/manifest.json");

    assertThat(lake.partitionValues(TABLE)).containsExactly(PartitionValues.NULL);
  }

  @Test
  void theEmptyTextIsRefusedOnHiveAndKeptOnIceberg() {
    String manifest = lake.export("mon", TABLE).files("k=/a").store();

    assertRejected(
        () -> lake.publish(manifest),
        "MISREAD_REFUSED",
        "EMPTY_PARTITION_VALUE: k",
        "table_format=iceberg");
    assertThat(lines(lake.publish(manifest, "table_format: 'iceberg'"), "warnings")).isEmpty();

    assertThat(
            IcebergReader.open(lake.s3, lake.table(TABLE).parameters().get("metadata_location"))
                .newScan()
                .filter(Expressions.equal("k", ""))
                .planFiles())
        .hasSize(1);
  }

  @Test
  void aKeyThatGlueCannotFilterOnGetsAWarningAndIsNeverInferred() {
    String manifest = lake.export("mon", TABLE).file("k=true/a", row("true")).store();

    assertThat(
            lines(
                lake.publish(manifest, "dry_run: true, partition_key_types: 'k=boolean'"),
                "warnings"))
        .singleElement()
        .asString()
        .startsWith("UNFILTERABLE_KEY: k");
    lake.publish(manifest);
    assertThat(lake.keys(TABLE)).containsExactly("k string");
  }

  private static byte[] row(String values) {
    return DuckParquet.of("SELECT 1 AS id, " + values + " AS k");
  }

  private static byte[] by(String writer) {
    return ParquetFooters.file(
        ParquetFooters.metadata(1, CompressionCodec.SNAPPY, List.of(ParquetFooters.string("name")))
            .setCreated_by(writer));
  }
}
