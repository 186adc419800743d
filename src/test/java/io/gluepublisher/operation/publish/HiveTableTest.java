package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ExportWriter.ids;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;

class HiveTableTest {
  private static final String QUERY =
      """
      SELECT i::INT AS "ID", 'ship ' || i AS "Full Name", 1.5::DECIMAL(9,2) AS draught,
             DATE '2020-01-01' AS built, TIMESTAMP '2026-01-01 10:00:00' AS seen, true AS docked,
             [1::BIGINT] AS berths, {'lat': 1.0::DOUBLE} AS place
      FROM range(3) t(i)
      """;

  private final PublisherFixture lake = new PublisherFixture();

  @Test
  void aRealFileBecomesAnExternalParquetTable() {
    byte[] file = DuckParquet.of(QUERY);
    String manifest =
        lake.export("mon")
            .with("export_id: 'run-9'")
            .table("port", "ships")
            .file("a.parquet", file)
            .file("b.parquet", file)
            .store();

    lake.publish(manifest);

    assertThat(lake.columns("port.ships"))
        .containsExactly(
            "id int",
            "full name string",
            "draught decimal(9,2)",
            "built date",
            "seen timestamp",
            "docked boolean",
            "berths array<bigint>",
            "place struct<lat:double>");
    Table table = lake.table("port.ships");
    assertThat(table.tableType()).isEqualTo("EXTERNAL_TABLE");
    assertThat(table.parameters())
        .contains(
            entry("EXTERNAL", "TRUE"),
            entry("classification", "parquet"),
            entry("numRows", "6"),
            entry("numFiles", "2"),
            entry("totalSize", Integer.toString(2 * file.length)),
            entry("glue_publisher.manifest", manifest),
            entry("glue_publisher.export_id", "run-9"));
    StorageDescriptor storage = table.storageDescriptor();
    assertThat(storage.location()).isEqualTo("s3://lake/mon/port/ships/");
    assertThat(storage.numberOfBuckets()).isEqualTo(-1);
    String hive = "org.apache.hadoop.hive.ql.io.parquet.";
    assertThat(storage.inputFormat()).isEqualTo(hive + "MapredParquetInputFormat");
    assertThat(storage.outputFormat()).isEqualTo(hive + "MapredParquetOutputFormat");
    assertThat(storage.serdeInfo().serializationLibrary())
        .isEqualTo(hive + "serde.ParquetHiveSerDe");
  }

  @ParameterizedTest
  @CsvSource({"snappy,snappy,true", "zstd,zstd,true", "gzip,gzip,true", "uncompressed,none,false"})
  void theCodecIsTheFiles(String codec, String named, boolean compressed) {
    lake.publish(
        lake.export("mon", "port.ships").file("a", DuckParquet.of(QUERY, "COMPRESSION " + codec)));

    Table table = lake.table("port.ships");
    assertThat(table.parameters()).containsEntry("compressionType", named);
    assertThat(table.storageDescriptor().compressed()).isEqualTo(compressed);
  }

  @Test
  void descriptionsCommentsAndParametersReachTheCatalog() {
    lake.publish(
        lake.export("mon")
            .with("schemas: {port: {description: 'The harbour'}}")
            .table("port", "ships")
            .with(
                """
                description: 'One row a hull', primary_key: ['id'], parameters: {team: 'pilots'},
                columns: [{name: 'Id', comment: 'IMO number', parameters: {pii: 'false'}}]
                """)
            .file("a", DuckParquet.of(QUERY)));

    Table table = lake.table("port.ships");
    assertThat(lake.glue.database("port").description()).isEqualTo("The harbour");
    assertThat(table.description()).isEqualTo("One row a hull");
    assertThat(table.parameters()).containsEntry("team", "pilots");
    List<Column> columns = table.storageDescriptor().columns();
    assertThat(columns.get(0).comment()).isEqualTo("IMO number");
    assertThat(columns.get(0).parameters())
        .containsOnly(entry("pii", "false"), entry("primary_key", "true"));
    assertThat(columns.get(1).parameters()).isEmpty();
  }

  @Test
  void longDescriptionsAndCommentsAreTruncatedWithAWarning() {
    String longText = "word\\n".repeat(600);

    JsonNode result =
        lake.publish(
            lake.export("mon")
                .with("schemas: {port: {description: '" + longText + "'}}")
                .table("port", "ships")
                .with(
                    "description: '"
                        + longText
                        + "', columns: [{name: 'id', comment: '"
                        + longText
                        + "'}]")
                .files("a"));

    Table table = lake.table("port.ships");
    assertThat(lake.glue.database("port").description()).hasSizeBetween(2_000, 2_048);
    assertThat(table.description()).hasSizeBetween(2_000, 2_048);
    assertThat(table.storageDescriptor().columns().get(0).comment()).startsWith("word word");
    assertThat(lines(result, "warnings"))
        .anyMatch(line -> line.contains("description"))
        .anyMatch(line -> line.contains("comment"));
  }

  @Test
  void markersAndSiblingFoldersAreNotData() {
    byte[] text = "ok".getBytes(UTF_8);

    lake.publish(
        lake.export("mon")
            .table("port", "ships")
            .file("part-0", ids(4))
            .file("_SUCCESS", text)
            .file(".part-0.crc", text)
            .file("_temporary/0/part-1", ids(5))
            .file("blank", new byte[0])
            .table("port", "ships_old")
            .file("part-0", ids(6)));

    assertThat(lake.table("port.ships").parameters())
        .contains(entry("numRows", "4"), entry("numFiles", "1"));
    assertThat(lake.visibleFiles("port.ships")).containsExactly("s3://lake/mon/port/ships/part-0");
  }

  @Test
  void aLargeFileCostsOneSmallRangedRead() {
    byte[] large = DuckParquet.of("SELECT md5(i::VARCHAR) AS tag FROM range(20000) t(i)");
    assertThat(large).hasSizeGreaterThan(256 * 1024);

    lake.publish(lake.export("mon", "port.tags").file("a", large));

    assertThat(lake.calls.requests(GetObjectRequest.class))
        .filteredOn(read -> read.key().endsWith("/a"))
        .singleElement()
        .satisfies(
            read -> {
              String[] ends = read.range().substring("bytes=".length()).split("-", 2);
              assertThat(Long.parseLong(ends[1]) - Long.parseLong(ends[0])).isLessThan(128 * 1024);
            });
    assertThat(lake.table("port.tags").parameters()).containsEntry("numRows", "20000");
  }
}
