package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.ParquetFooters;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.parquet.format.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;
import software.amazon.awssdk.services.glue.model.TableInput;

class OwnershipTest {
  private static final String TABLE = "sales.orders";
  private final PublisherFixture lake = new PublisherFixture();

  @ParameterizedTest
  @CsvSource({
    "table_type, ICEBERG, iceberg",
    "table_type, DELTA, delta",
    "spark.sql.sources.provider, delta, delta",
    "last_commit_time_sync, 20260101, Hudi",
    "projection.enabled, TRUE, projection",
    "transactional, true, manages",
    "classification, csv, csv"
  })
  void aParameterThatMarksAnotherKindIsRefused(String name, String value, String named) {
    assertRefused(t -> t.parameters(Map.of(name, value)), named);
  }

  @Test
  void aViewIsRefused() {
    assertRefused(t -> t.tableType("VIRTUAL_VIEW"), "view");
  }

  @Test
  void aLinkIsRefused() {
    assertRefused(t -> t.targetTable(to -> to.databaseName("shared").name("orders")), "link");
  }

  @Test
  void aSchemaRegistryTableIsRefused() {
    assertRefused(
        t -> t.storageDescriptor(storage().schemaReference(s -> s.schemaVersionNumber(1L)).build()),
        "Schema Registry");
  }

  @Test
  void aBucketedTableIsRefused() {
    assertRefused(
        t -> t.storageDescriptor(storage().numberOfBuckets(4).bucketColumns("id").build()),
        "bucketed");
  }

  @Test
  void aTableElsewhereIsRefused() {
    assertRefused(
        t -> t.storageDescriptor(storage().location("s3://lake/finance/orders/").build()),
        "take_over");

    lake.environment.put("GLUE_PUBLISHER_ALLOWED_LOCATIONS", "s3://lake/scratch/");
    String manifest = lake.export("scratch", TABLE).files("a").store();
    assertRejected(
        () -> lake.publish(manifest, "take_over: true"), "TABLE_NOT_OWNED", "allowed_locations");
    lake.environment.remove("GLUE_PUBLISHER_ALLOWED_LOCATIONS");
    assertRejected(
        () -> lake.publish(manifest, "reset: true, force: true"), "TABLE_NOT_OWNED", "take_over");
    lake.publish(manifest, "take_over: true");
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/scratch/sales/orders/a");
  }

  @Test
  void aCrawlersTableIsTakenOverWithoutItsCountsOrOldPartitions() {
    create(
        t ->
            t.partitionKeys(column("d", "string"))
                .parameters(
                    Map.of("classification", "parquet", "recordCount", "999", "team", "billing")));
    lake.glue.batchCreatePartition(
        r ->
            r.databaseName("sales")
                .tableName("orders")
                .partitionInputList(p -> p.values("0").storageDescriptor(storage().build())));

    JsonNode result = lake.publish(lake.export("run", TABLE).mode("overwrite").files("d=1/a"));

    assertThat(lines(result, "changes")).contains("took the table over from another tool");
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/run/sales/orders/d=1/a");
    assertThat(lake.partitionValues(TABLE)).containsExactly("1");
    assertThat(lake.table(TABLE).parameters())
        .containsEntry("team", "billing")
        .containsEntry("numRows", "1")
        .doesNotContainKey("recordCount");
    assertThat(lake.glue.archivedVersions("sales", "orders")).isOne();
  }

  @Test
  void aLakeXpressTableIsTakenOverUnlessExistingTablesAreSkipped() {
    create(
        t ->
            t.parameters(
                Map.of(
                    "EXTERNAL", "TRUE", "classification", "parquet", "compressionType", "zstd")));
    String manifest = lake.export("run", TABLE).mode("overwrite").files("a").store();
    assertThat(outcomes(lake.publish(manifest, "glue_skip_existing: true")))
        .containsExactly(TABLE + " skipped");
    assertThat(lake.calls.writes()).isEmpty();

    assertThat(outcomes(lake.publish(manifest))).containsExactly(TABLE + " updated");

    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/run/sales/orders/a");
    assertThat(lake.table(TABLE).parameters()).containsEntry("compressionType", "snappy");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void manualEditsSurvive(boolean madeDuringThePublish) {
    lake.publish(lake.export("first", TABLE).mode("overwrite").files("d=1/a"));
    if (madeDuringThePublish) {
      lake.calls.after(
          call -> {
            if (call.is("BatchCreatePartition")) {
              edit();
            }
          });
    } else {
      edit();
    }

    lake.publish(lake.export("second", TABLE).mode("overwrite").files("d=2/a"));

    var table = lake.table(TABLE);
    assertThat(lake.partitionValues(TABLE)).containsExactly("2");
    assertThat(table.description()).isEqualTo("One row an order");
    assertThat(table.owner()).isEqualTo("billing");
    assertThat(table.parameters()).containsEntry("tier", "gold");
    assertThat(table.storageDescriptor().columns().get(0).comment()).isEqualTo("Order number");
  }

  @Test
  void onlyASchemaChangeArchivesAVersion() {
    lake.publish(lake.export("first", TABLE).mode("overwrite").files("d=1/a"));
    lake.publish(lake.export("second", TABLE).mode("overwrite").files("d=2/a"));
    lake.publish(lake.export("third", TABLE).mode("append").files("d=3/a"));
    assertThat(lake.glue.archivedVersions("sales", "orders")).isZero();

    lake.publish(
        lake.export("wider", TABLE)
            .file(
                "d=4/a",
                ParquetFooters.file(
                    1, ParquetFooters.column("id", Type.INT64), ParquetFooters.string("note"))));

    assertThat(lake.glue.archivedVersions("sales", "orders")).isOne();
  }

  @Test
  void aDeploymentCannotReplaceATableFromAnotherFolderWithoutReset() {
    lake.publish(lake.export("north/mon", "port.ships").files("a"));
    lake.environment.put("GLUE_PUBLISHER_ALLOWED_LOCATIONS", "s3://lake/south/");
    String uri = lake.export("south/tue", "port.ships").files("a").store();
    assertRejected(
        () -> lake.publish(uri), "TABLE_NOT_OWNED", "s3://lake/north/mon/_manifest.json");
    lake.publish(uri, "reset: true");
    assertThat(lake.visibleFiles("port.ships")).containsExactly("s3://lake/south/tue/port/ships/a");
  }

  @Test
  void theSortOrderAndSerdeNameThatSomeoneAddedStay() {
    lake.publish(lake.export("mon", "port.ships").files("a"));
    var table = lake.table("port.ships");
    var storage = table.storageDescriptor();
    var edited =
        storage.toBuilder()
            .sortColumns(order -> order.column("id").sortOrder(1))
            .serdeInfo(storage.serdeInfo().toBuilder().name("ours").build())
            .build();
    lake.edit("port.ships", input -> input.storageDescriptor(edited));

    lake.publish(lake.export("tue", "port.ships").files("a"));
    assertThat(lake.table("port.ships").storageDescriptor())
        .isEqualTo(edited.toBuilder().location("s3://lake/tue/port/ships/").build());
  }

  private void assertRefused(Consumer<TableInput.Builder> kind, String named) {
    create(kind);
    String manifest = lake.export("run", TABLE).mode("overwrite").files("a").store();

    assertRejected(() -> lake.publish(manifest), "TABLE_NOT_OWNED", TABLE, named);
    assertRejected(() -> lake.publish(manifest, "force: true, reset: true"), "TABLE_NOT_OWNED");
    assertThat(lake.calls.writes()).isEmpty();
  }

  /** Creates another tool's plain Parquet table, with the caller's changes. */
  private void create(Consumer<TableInput.Builder> change) {
    TableInput.Builder table =
        TableInput.builder()
            .name("orders")
            .tableType("EXTERNAL_TABLE")
            .storageDescriptor(storage().build());
    change.accept(table);
    lake.glue.createDatabase(r -> r.databaseInput(d -> d.name("sales")));
    lake.glue.createTable(r -> r.databaseName("sales").tableInput(table.build()));
    lake.calls.clear();
  }

  private void edit() {
    var table = lake.table(TABLE);
    Map<String, String> parameters = new HashMap<>(table.parameters());
    parameters.put("tier", "gold");
    Column commented = column("id", "bigint").toBuilder().comment("Order number").build();
    TableInput edited =
        TableInput.builder()
            .name("orders")
            .tableType(table.tableType())
            .description("One row an order")
            .owner("billing")
            .parameters(parameters)
            .partitionKeys(table.partitionKeys())
            .storageDescriptor(table.storageDescriptor().toBuilder().columns(commented).build())
            .build();
    lake.glue.updateTable(r -> r.databaseName("sales").tableInput(edited));
  }

  private static StorageDescriptor.Builder storage() {
    String parquet = "org.apache.hadoop.hive.ql.io.parquet.";
    return StorageDescriptor.builder()
        .location("s3://lake/run/sales/orders/")
        .columns(column("id", "bigint"))
        .inputFormat(parquet + "MapredParquetInputFormat")
        .outputFormat(parquet + "MapredParquetOutputFormat")
        .serdeInfo(s -> s.serializationLibrary(parquet + "serde.ParquetHiveSerDe"));
  }

  private static Column column(String name, String type) {
    return Column.builder().name(name).type(type).build();
  }
}
