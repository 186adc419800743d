package io.gluepublisher.source;

import static io.gluepublisher.fixtures.LooseJson.fields;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.fixtures.ManualPage;
import io.gluepublisher.fixtures.PublisherFixture;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;

/** Follows "With tables for new folders" in docs/migrating.md, with its route and manifest. */
class CrawlerMigrationTest {
  private static final String TABLE = "analytics.raw_orders";
  private static final String FOLDER = "s3://lake/exports/orders/";

  private final PublisherFixture lake = new PublisherFixture();
  private final SourceExportWriter sources = new SourceExportWriter(lake);

  @BeforeEach
  void crawlAndScan() {
    sources.parquet(FOLDER + "2026/09/a.parquet", FOLDER + "2026/10/a.parquet");
    lake.glue.createDatabase(r -> r.databaseInput(d -> d.name("analytics")));
    lake.glue.createTable(
        r ->
            r.databaseName("analytics")
                .tableInput(
                    t ->
                        t.name("raw_orders")
                            .tableType("EXTERNAL_TABLE")
                            .parameters(
                                Map.of(
                                    "classification", "parquet", "UPDATED_BY_CRAWLER", "nightly"))
                            .partitionKeys(
                                column("partition_0", "string"), column("partition_1", "string"))
                            .storageDescriptor(storage(FOLDER))));
    lake.glue.batchCreatePartition(
        r ->
            r.databaseName("analytics")
                .tableName("raw_orders")
                .partitionInputList(
                    p -> p.values("2026", "09").storageDescriptor(storage(FOLDER + "2026/09/"))));
    lake.s3.put("s3://lake/admin/routes.yaml", inManual("yaml"));
    lake.environment.put("GLUE_PUBLISHER_CONFIG", "s3://lake/admin/routes.yaml");

    assertThat(outcomes(scan())).containsExactly(TABLE + " updated");
    lake.clock.sleep(Duration.ofMinutes(1));
  }

  @Test
  void aScanKeepsTheCrawlersKeys() {
    assertMonths("09", "10");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLaterManifestTakesItsKeysFromTheRoute(boolean listsFiles) throws IOException {
    sources.parquet(FOLDER + "2026/11/a.parquet");
    ObjectNode manifest = (ObjectNode) new ObjectMapper().readTree(inManual("json"));
    if (!listsFiles) {
      ((ObjectNode) manifest.at("/tables/0")).remove(List.of("files", "mode"));
    }

    JsonNode result =
        sources.sendObjectCreated(
            sources.text("s3://lake/exports/2026-11_manifest.json", manifest.toString()));

    assertThat(outcomes(result)).containsExactly(TABLE + " updated");
    assertMonths("09", "10", "11");
    scan();
    assertMonths("09", "10", "11");
  }

  @Test
  void aManifestCanStillDeclareThatThereAreNoKeys() {
    lake.publish(
        sources.json(
            "s3://lake/exports/_manifest.json",
            "manifest_version: 1, tables: [{schema: 'exports', table: 'flat', location: 'orders/', partition_keys: []}]"));

    assertThat(lake.keys("analytics.raw_flat")).isEmpty();
  }

  private JsonNode scan() {
    return lake.invoke(fields("command: 'maintain'"));
  }

  private void assertMonths(String... months) {
    assertThat(lake.keys(TABLE)).containsExactly("partition_0 string", "partition_1 string");
    assertThat(lake.partitionValues(TABLE))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(months).map(month -> "2026/" + month).toList());
    assertThat(lake.visibleFiles(TABLE)).hasSameSizeAs(months);
  }

  private static String inManual(String language) {
    return ManualPage.read("docs/migrating.md")
        .section("With tables for new folders")
        .blocks(language)
        .get(0)
        .replace("example-lake", "lake");
  }

  private static Column column(String name, String type) {
    return Column.builder().name(name).type(type).build();
  }

  private static StorageDescriptor storage(String location) {
    return StorageDescriptor.builder()
        .location(location)
        .columns(column("id", "bigint"))
        .inputFormat("org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat")
        .outputFormat("org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat")
        .serdeInfo(
            serde ->
                serde.serializationLibrary(
                    "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe"))
        .build();
  }
}
