package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.LooseJson;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.services.glue.model.Column;

/** {@code catalog_tables}: a crawler's tables as they are. */
class CatalogTablesTest {
  private static final String RAW = "s3://lake/raw/";

  private final PublisherFixture lake = new PublisherFixture();

  CatalogTablesTest() {
    lake.glue.createDatabase(request -> request.databaseInput(input -> input.name("my-lake")));
  }

  private void crawled(String name, String folder, String... keys) {
    lake.glue.createTable(
        request ->
            request
                .databaseName("my-lake")
                .tableInput(
                    table ->
                        table
                            .name(name)
                            .tableType("EXTERNAL_TABLE")
                            .partitionKeys(
                                Stream.of(keys)
                                    .map(key -> Column.builder().name(key).type("string").build())
                                    .toList())
                            .storageDescriptor(
                                storage ->
                                    storage
                                        .location(RAW + folder)
                                        .columns(
                                            Column.builder().name("id").type("bigint").build()))));
  }

  private String put(String path) {
    lake.s3.put(RAW + path, ExportWriter.ids(1));
    return RAW + path;
  }

  private JsonNode publish(String folder) {
    return lake.invoke(
        LooseJson.fields(
                "catalog_tables: 'my-*.raw*', publish_schema_pattern: 'x_{date}', table_format: 'iceberg'")
            .put("location", RAW + folder));
  }

  @Test
  void theyKeepTheirNamesLocationsAndKeys() {
    crawled("raw-orders", "orders", "partition_0", "month");
    crawled("raw_copy", "orders/", "year", "month");
    crawled("raw_plans", "deep/plans/");
    crawled("other", "other/");
    String order = put("orders/2025/month=12/a");
    List.of("deep/plans/a", "other/a", "new/a").forEach(this::put);

    JsonNode result = publish("");

    assertThat(outcomes(result))
        .containsExactlyInAnyOrder(
            "my-lake.raw-orders updated", "my-lake.raw_copy updated", "my-lake.raw_plans updated");
    assertThat(result.get("ignored").findValuesAsText("uri"))
        .containsExactly(RAW + "new/", RAW + "other/");
    assertThat(lake.keys("my-lake.raw-orders"))
        .containsExactly("partition_0 string", "month string");
    assertThat(lake.visibleFiles("my-lake.raw_copy")).containsExactly(order);
    assertThat(outcomes(publish(""))).allMatch(outcome -> outcome.endsWith("unchanged"));

    put("orders/2026/month=01/a");
    publish("orders/2026/");
    assertThat(lake.partitionValues("my-lake.raw-orders")).containsExactly("2025/12", "2026/01");
  }

  @Test
  void aLocationDoesNotNarrowToItsOnlySubFolder() {
    crawled("raw_plans", "plans/");
    put("plans/2025/a");

    lake.invoke(
        LooseJson.fields("catalog_tables: 'my-lake.*', engines: 'athena'").put("location", RAW));

    assertThat(lake.table("my-lake.raw_plans").storageDescriptor().location())
        .isEqualTo(RAW + "plans/");
  }

  @Test
  void foldersWithOtherKeysAreRefused() {
    crawled("raw_orders", "orders/", "dt");
    put("orders/dt=1/hour=2/a");

    assertRejected(() -> publish(""), "LAYOUT_INVALID", "catalog_tables", "hour");
  }

  @Test
  void aStreamGoesIntoThem() {
    crawled("raw_orders", "orders/", "partition_0");
    lake.route("location: s3://lake/raw/, publish_on_files: true, catalog_tables: my-lake.*");
    String file = put("orders/2025/a");

    assertThat(lake.stream(file, put("new/a"))).isEmpty();

    assertThat(lake.glue.tableNames()).containsExactly("my-lake.raw_orders");
    assertThat(lake.visibleFiles("my-lake.raw_orders")).containsExactly(file);
  }

  @Test
  void aCallerCannotRenameATableThatItsRouteGuards() {
    crawled("raw_orders", "orders/");
    put("orders/a");
    lake.route("location: s3://lake/raw/, exclude_columns: raw.orders.id");

    assertRejected(() -> publish(""), "SETTING_INVALID", "catalog_tables");
  }

  @ParameterizedTest
  @CsvSource({"20251210/, 2025-12-10", "2025/12/10/, 2025-12-10"})
  void aPartitionWhoseFolderSpellsOtherValuesIsRefused(String folder, String value) {
    crawled("raw_orders", "orders/", "dt");
    lake.glue.batchCreatePartition(
        request ->
            request
                .databaseName("my-lake")
                .tableName("raw_orders")
                .partitionInputList(
                    partition ->
                        partition
                            .values(value)
                            .storageDescriptor(
                                storage -> storage.location(RAW + "orders/" + folder))));
    String file = put("orders/" + folder + "a");

    assertRejected(() -> publish(""), "TABLE_NOT_OWNED", value, folder);
    lake.route("location: s3://lake/raw/, publish_on_files: true, catalog_tables: my-lake.*");
    assertThat(lake.stream(file)).containsExactly(file);
    assertThat(lake.partitionValues("my-lake.raw_orders")).containsExactly(value);
  }

  @Test
  void aStreamIgnoresTheFilesOfACsvTable() {
    lake.glue.createTable(
        request ->
            request
                .databaseName("my-lake")
                .tableInput(
                    table ->
                        table
                            .name("logs")
                            .parameters(Map.of("classification", "csv"))
                            .storageDescriptor(storage -> storage.location(RAW + "logs/"))));
    lake.route("location: s3://lake/raw/, publish_on_files: true, catalog_tables: my-lake.*");
    lake.s3.put(RAW + "logs/a.csv", "a,b");

    assertThat(lake.stream(RAW + "logs/a.csv")).isEmpty();
    String parquet = put("logs/b.parquet");
    assertThat(lake.stream(parquet)).containsExactly(parquet);
  }
}
