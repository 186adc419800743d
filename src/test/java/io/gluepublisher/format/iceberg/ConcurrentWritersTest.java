package io.gluepublisher.format.iceberg;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ErrorAssertions.assertRetryLater;
import static io.gluepublisher.fixtures.ExportWriter.ids;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.fixtures.SdkExceptions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.services.glue.model.UpdateTableRequest;

/** Commits by engines and by other runs are kept, and exported files are never deleted. */
class ConcurrentWritersTest {
  private final IcebergFixture iceberg = new IcebergFixture();
  private final PublisherFixture lake = iceberg.lake;

  @Test
  void aTableIsNotPlacedOverThisOrAnotherExport() {
    String inside = lake.export("meta", IcebergFixture.NAME).files("a").store();
    assertRejected(
        () -> lake.publish(inside), "SETTING_INVALID", "metadata_location", "DROP TABLE");

    String elsewhere = lake.export("tue", IcebergFixture.NAME).files("a").store();
    assertRejected(() -> lake.publish(elsewhere), "SETTING_INVALID", "s3://lake/meta/port/ships/a");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void aTableThatLiesOverAnExportIsMovedOnceItCanBe() {
    lake.publish(lake.export("mon", IcebergFixture.NAME).files("a"));
    String inside = lake.export("meta", IcebergFixture.NAME).files("a").store();
    assertRejected(() -> lake.publish(inside), "SETTING_INVALID");

    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/safe/");
    lake.publish(inside);

    assertThat(metadata().location()).isEqualTo("s3://lake/safe/port/ships");
  }

  @Test
  void aLedgerInsideTheTablesLocationIsMovedOutByTheNextPublish() {
    String late = lake.export("mon", IcebergFixture.NAME).files("d=1/a").store();
    lake.publish(lake.export("tue", IcebergFixture.NAME).mode("append").files("d=1/a"));
    String inside = IcebergFixture.METADATA + "1.ledger.json";
    lake.s3.put(inside, lake.s3.bytes(ledger()).orElseThrow());
    lake.s3.remove(ledger());
    commit(builder -> builder.setProperties(Map.of("glue_publisher.ledger", inside)));

    lake.publish(late);

    assertThat(ledger()).doesNotStartWith(iceberg.table().location());
    assertThat(iceberg.files()).containsExactly("mon/d=1/a", "tue/d=1/a");
  }

  @Test
  void theSchemaComesFromTheMetadataWhenGluesColumnsAreGone() {
    String keys = "partition_keys: [{name: 'd', type: 'smallint'}]";
    lake.publish(
        lake.export("mon", IcebergFixture.NAME)
            .mode("append")
            .with(keys)
            .file(
                "d=1/a",
                DuckParquet.of("SELECT 1::TINYINT AS id, 'x' AS note, {'a': [1.5]} AS s")));
    List<String> columns = lake.columns(IcebergFixture.NAME);
    lake.edit(IcebergFixture.NAME, input -> input.storageDescriptor(storage -> {}));

    JsonNode result =
        lake.publish(
            lake.export("tue", IcebergFixture.NAME)
                .mode("append")
                .with(keys)
                .file("d=2/a", DuckParquet.of("SELECT 2::TINYINT AS id")));

    assertThat(lake.columns(IcebergFixture.NAME))
        .isEqualTo(columns)
        .contains("id tinyint", "note string", "d smallint");
    assertThat(iceberg.table().schemas()).hasSize(1);
    assertThat(lines(result, "changes")).isEmpty();
  }

  @Test
  void aColumnThatAnEngineAddedSurvivesAnAppend() {
    iceberg.publish("mon", "append", "SELECT 1 AS id");
    commit(
        builder ->
            builder.setCurrentSchema(
                new Schema(
                    metadata().schema().columns().get(0),
                    Types.NestedField.optional(2, "token", Types.UUIDType.get())),
                2));

    iceberg.publish("tue", "append", "SELECT 2 AS id");

    assertThat(iceberg.table().schema().findType("token")).hasToString("uuid");
  }

  @ParameterizedTest
  @CsvSource({"iceberg, a", "iceberg, d=1/a", "symlink, a"})
  void aCommitThatLostDeletesItsUploads(String format, String path) {
    lake.environment.put("GLUE_PUBLISHER_TABLE_FORMAT", format);
    AtomicInteger losses = new AtomicInteger(3);
    lake.calls.before(
        call -> {
          if (call.request() instanceof UpdateTableRequest update
              && update.versionId() != null
              && update.tableInput().name().equals("ships")
              && losses.getAndDecrement() > 0) {
            lake.edit(IcebergFixture.NAME, input -> {});
          }
        });

    for (String day : List.of("mon", "tue")) {
      lake.publish(
          lake.export(day, IcebergFixture.NAME)
              .mode("append")
              .files(path)
              .table("port", "quiet")
              .mode("append")
              .files(path));
    }

    assertThat(losses.get()).isNegative();
    assertThat(metadataOf("ships")).hasSameSizeAs(metadataOf("quiet"));
    assertThat(lake.visibleFiles(IcebergFixture.NAME)).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"iceberg, CreateTable", "symlink, CreateTable", "symlink, BatchCreatePartition"})
  void aCommitThatIsRefusedDeletesItsUploads(String format, String operation) {
    String manifest =
        lake.export("mon", IcebergFixture.NAME)
            .files(operation.equals("CreateTable") ? "a" : "d=1/a")
            .store();
    lake.calls.before(
        call -> {
          if (call.is(operation)) {
            throw SdkExceptions.glue("AccessDeniedException", "not authorized");
          }
        });

    assertRejected(() -> lake.publish(manifest, "table_format: '" + format + "'"), "ACCESS_DENIED");

    assertThat(lake.calls.operations()).contains("PutObject");
    assertThat(metadataOf("ships")).isEmpty();
  }

  @Test
  void aCommitThatOnlySeemedLostKeepsTheFilesThatTheNextOneBuiltOn() {
    lake.publish(lake.export("mon", IcebergFixture.NAME).mode("append").files("a"));
    String tuesday = lake.export("tue", IcebergFixture.NAME).mode("append").files("a").store();
    String wednesday = lake.export("wed", IcebergFixture.NAME).mode("append").files("a").store();
    lake.calls.after(
        call -> {
          if (call.is("UpdateTable")) {
            lake.calls.removeHooks();
            lake.publish(wednesday);
            // The error that the SDK's retry gets when the first attempt had succeeded.
            throw SdkExceptions.glue("ConcurrentModificationException", "Update table failed.");
          }
        });

    lake.publish(tuesday);

    assertThat(iceberg.files()).containsExactly("mon/a", "tue/a", "wed/a");
    assertThat(iceberg.filesAt(iceberg.snapshots().get(1))).hasSize(2);
  }

  @Test
  void listsStayWhileAPartitionWriteThatEndedInAServerErrorMayLand() {
    String manifest = lake.export("mon", IcebergFixture.NAME).files("d=1/a").store();
    lake.calls.before(
        call -> {
          if (call.is("BatchCreatePartition")) {
            throw SdkExceptions.glue("OperationTimeoutException", "Timed out");
          }
        });

    assertRetryLater(() -> lake.publish(manifest, "table_format: 'symlink'"), "AWS_UNAVAILABLE");

    assertThat(metadataOf("ships")).hasSize(2);
  }

  @Test
  void theStateIsRecoveredFromAnEarlierMetadataLocation() {
    String first = lake.export("mon", IcebergFixture.NAME).files("a").store();
    lake.publish(first);
    String metadata = lake.table(IcebergFixture.NAME).parameters().get("metadata_location");
    lake.edit(
        IcebergFixture.NAME,
        input -> input.parameters(Map.of("table_type", "ICEBERG", "metadata_location", metadata)));
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/moved/");

    assertThat(outcomes(lake.publish(first))).containsExactly("port.ships unchanged");
  }

  @Test
  void aDroppedTablesCompactedFilesDoNotBlockANewOne() {
    lake.s3.put(IcebergFixture.METADATA + "00001-a.metadata.json", "{}");
    lake.s3.put("s3://lake/meta/port/ships/data/compacted.parquet", ids(1));

    assertThat(outcomes(lake.publish(lake.export("mon", IcebergFixture.NAME).files("a"))))
        .containsExactly("port.ships created");
  }

  private List<String> metadataOf(String table) {
    return lake.s3.uris("s3://lake/meta/").stream()
        .filter(uri -> uri.contains("/" + table + "/"))
        .toList();
  }

  private String ledger() {
    return iceberg.table().properties().get("glue_publisher.ledger");
  }

  private TableMetadata metadata() {
    String location = lake.table(IcebergFixture.NAME).parameters().get("metadata_location");
    return TableMetadataParser.fromJson(
        location, new String(lake.s3.bytes(location).orElseThrow(), UTF_8));
  }

  /** Commits as an engine that leaves Glue's column list as it is. */
  private void commit(UnaryOperator<TableMetadata.Builder> change) {
    String location = IcebergFixture.METADATA + "engine.metadata.json";
    lake.s3.put(
        location,
        TableMetadataParser.toJson(change.apply(TableMetadata.buildFrom(metadata())).build()));
    Map<String, String> parameters = new HashMap<>(lake.table(IcebergFixture.NAME).parameters());
    parameters.put("metadata_location", location);
    lake.edit(IcebergFixture.NAME, input -> input.parameters(parameters));
  }
}
