package io.gluepublisher.table.state;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.config.ColumnExclusions;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.schema.Type.Primitive;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.source.export.SourceTable;
import io.gluepublisher.table.TableDefinition;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** These texts are in users' catalogs. A new format adds texts here and never edits them. */
class StoredFormatTest {
  private static final String TABLE_V1 =
      """
      {"version": 1, "format": "symlink",
       "source": {"database": "shop", "schema": "sales", "table": "orders"},
       "epoch": 2,
       "floor": ["2026-01-01T00:00:00Z", "2026-01-01T00:05:00Z", "s3://lake/a/_manifest.json"],
       "latest": ["2026-01-02T00:00:00Z", "2026-01-02T00:05:00Z", "s3://lake/b/_manifest.json"],
       "applied": ["00000000-0000-0000-0000-00000000000a"],
       "unfinished": [{"export": "00000000-0000-0000-0000-00000000000b", "creating": true,
         "stamp": ["2026-01-02T00:00:00Z", "2026-01-02T00:05:00Z", "s3://lake/b/_manifest.json"]}],
       "exact_types": {"note": "void"},
       "last_seen": {"note": "2026-01-01T00:00:00Z"},
       "partitions_behind": true,
       "rows": {"epoch": 2, "previous_list": "s3://meta/old/"},
       "lease": {"owner": "run-1", "until": "2026-01-02T00:06:00Z"}}
      """;
  private static final String WATERMARKS_V1 =
      """
      {"version": 1, "epoch": 2,
       "replaced": ["2026-01-01T00:00:00Z", "2026-01-01T00:05:00Z", "s3://lake/a/_manifest.json"],
       "appended": ["2026-01-02T00:00:00Z", "2026-01-02T00:05:00Z", "s3://lake/b/_manifest.json"],
       "previous_list": "s3://meta/old/"}
      """;
  private static final String LEDGER_V1 =
      """
      {"version": 1, "epoch": 0, "exports": [
        {"stamp": ["2026-01-01T00:00:00Z", "2026-01-01T00:05:00Z", "s3://lake/a/_manifest.json"],
         "files": {"s3://lake/a/1.parquet": [3, 400]}},
        {"stamp": ["2026-01-02T00:00:00Z", "2026-01-02T00:05:00Z", "s3://lake/b/_manifest.json"],
         "files": {"s3://lake/b/1.parquet": [5, 600]}}]}
      """;
  private static final ExportVersion A = version("2026-01-01", "a");
  private static final ExportVersion B = version("2026-01-02", "b");

  @Test
  void aTablesStateOfVersion1IsReadAndWrittenAlike() throws Json.Malformed {
    TableState state = StateCodec.tableState(stored(TABLE_V1)).orElseThrow();

    assertThat(state.source()).isEqualTo(new SourceTable("shop", "sales", "orders"));
    assertThat(state.format()).isEqualTo(TableFormat.SYMLINK);
    assertThat(state.order())
        .isEqualTo(
            new TableOrder(
                2,
                A,
                B,
                List.of(new UUID(0, 10)),
                List.of(new TableOrder.Unfinished(new UUID(0, 11), true, B, false)),
                null,
                List.of()));
    assertThat(state.columns())
        .isEqualTo(
            new ColumnState(
                Map.of("note", Primitive.VOID),
                Map.of("note", A.exportedAt()),
                List.of(),
                true,
                ColumnExclusions.Remembered.NONE));
    assertThat(state.lease()).isEqualTo(new Lease("run-1", Instant.parse("2026-01-02T00:06:00Z")));
    assertThat(StateCodec.writeBare(state))
        .isEqualTo(Json.text(((ObjectNode) Json.parse(TABLE_V1)).put("version", 2)));
  }

  @Test
  void aStateOfVersion2HasItsRouteAndItsExclusions() throws Json.Malformed {
    String text =
        """
      {"version": 2, "format": "hive", "source": {"database": null, "schema": "s", "table": "t"},
       "route": {"file": "s3://admin/routes.yaml", "name": "crm"}, "epoch": 0,
       "excluded_paths": ["info.ssn", "tax_id"], "excluded_named": ["tax_id"]}""";
    TableState state = StateCodec.tableState(stored(text)).orElseThrow();

    assertThat(state.owner().route())
        .isEqualTo(new TableOwner.RouteName("s3://admin/routes.yaml", "crm"));
    assertThat(state.columns().excluded())
        .isEqualTo(
            new ColumnExclusions.Remembered(
                List.of("info.ssn", "tax_id"), List.of("tax_id"), Map.of()));
    assertThat(StateCodec.writeBare(state)).isEqualTo(Json.text(Json.parse(text)));
  }

  @Test
  void aPartitionsWatermarksOfVersion1AreReadAndWrittenAlike() throws Json.Malformed {
    PartitionWatermarks watermarks = StateCodec.watermarks(stored(WATERMARKS_V1));

    assertThat(watermarks).isEqualTo(new PartitionWatermarks(2, A, B, "s3://meta/old/"));
    assertThat(StateCodec.writeBare(watermarks)).isEqualTo(Json.text(Json.parse(WATERMARKS_V1)));
  }

  @Test
  void emptyFieldsAreLeftOutAndReadAsEmpty() {
    String text =
        "{\"version\":2,\"format\":\"hive\",\"source\":{\"database\":null,\"schema\":\"s\",\"table\":\"t\"},\"epoch\":0}";
    TableState initial = TableState.initial(TableFormat.HIVE, new SourceTable(null, "s", "t"));

    assertThat(StateCodec.writeBare(initial)).isEqualTo(text);
    assertThat(StateCodec.tableState(stored(text))).contains(initial);
  }

  /** A symlink list's folder is named by a hash of this text. */
  @Test
  void aLedgerOfVersion1IsWrittenBackByteForByte() throws Json.Malformed {
    record LedgerDocument(int epoch, FileLedger exports) {}

    assertThat(StateCodec.writeBare(StateCodec.read(LEDGER_V1, "the ledger", LedgerDocument.class)))
        .isEqualTo(Json.text(Json.parse(LEDGER_V1)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "\"format\": \"symlink\",|",
        "\"schema\": \"sales\",|",
        "\"owner\": \"run-1\",|",
        "00:06:00Z|soon",
        "00000000000a|x",
        ", \"s3://lake/a/_manifest.json\"|"
      })
  void aStateWithAMissingOrWrongFieldIsDamaged(String part, String replacement) {
    String text = TABLE_V1.replace(part, requireNonNullElse(replacement, ""));

    assertRejected(() -> StateCodec.tableState(stored(text)), "TABLE_NOT_OWNED", "damaged");
  }

  @Test
  void aLateOverwriteKeepsTheNewerFilesOfALedgerOfVersion1() {
    PublisherFixture lake = new PublisherFixture();
    lake.s3.addBucket("meta");
    lake.environment.putAll(
        Map.of(
            "GLUE_PUBLISHER_TABLE_FORMAT",
            "symlink",
            "GLUE_PUBLISHER_METADATA_LOCATION",
            "s3://meta/"));
    lake.publish(
        lake.export("b")
            .with("exported_at: '2026-01-02T00:00:00Z'")
            .table("sales", "orders")
            .mode("append")
            .files("x"));
    String folder =
        "s3://meta/sales/orders/"
            + Export.hash(LEDGER_V1).toString().replace("-", "")
            + "-00000000/";
    lake.s3.put(folder + "_files.json", LEDGER_V1);
    lake.edit(
        "sales.orders",
        input ->
            input.storageDescriptor(
                lake.table("sales.orders").storageDescriptor().toBuilder()
                    .location(folder)
                    .build()));

    lake.publish(
        lake.export("noon")
            .with("exported_at: '2026-01-01T12:00:00Z'")
            .table("sales", "orders")
            .files("x"));

    assertThat(lake.visibleFiles("sales.orders"))
        .containsExactly("s3://lake/b/1.parquet", "s3://lake/noon/sales/orders/x");
    assertThat(lake.table("sales.orders").parameters()).containsEntry("numRows", "6");
  }

  @Test
  void aNewerVersionAndADamagedTextAreRefused() {
    assertRejected(
        () -> StateCodec.tableState(stored("{\"version\": 3}")), "TABLE_NOT_OWNED", "newer");
    assertRejected(
        () -> StateCodec.tableState(stored(TABLE_V1.substring(0, 40))),
        "TABLE_NOT_OWNED",
        "damaged");
  }

  private static Map<String, String> stored(String text) {
    return Map.of("glue_publisher.state", text);
  }

  private static ExportVersion version(String day, String folder) {
    return new ExportVersion(
        Instant.parse(day + "T00:00:00Z"),
        Instant.parse(day + "T00:05:00Z"),
        "s3://lake/" + folder + "/_manifest.json");
  }

  @Test
  void aHistoryAndItsUndoRecordOfVersionOneAreRead() throws Json.Malformed {
    String history =
        """
      {"version": 1, "entries": [{
        "export": {"identity": "00000000-0000-0000-0000-00000000000a", "manifest": "s3://lake/b/_manifest.json",
                   "id": "night-2", "mode": "overwrite_partitions",
                   "exported_at": "2026-01-02T00:00:00Z", "stored_at": "2026-01-02T00:05:00Z"},
        "published_at": "2026-01-02T00:05:01.250Z", "rows": 7, "changes": ["added column note string"],
        "status": "rolling_back", "traits": ["first", "dated", "separable"],
        "undo": {"location": "s3://meta/_glue-publisher/sales/orders/1.undo.json.gz", "pending": true}}]}
      """;
    String record =
        """
      {"version": 1,
       "definition": {"fields": {"columns": {"remove": ["note"], "insert": []}, "location": {"value": "s3://lake/a/"}}},
       "rows": {"are_all": true,
         "partitions": [{"values": ["1"], "location": "s3://lake/a/d=1/", "parameters": {"numRows": "3"},
                         "append": {"own": {"count": 1, "sum": 5}, "all": {"count": 2, "sum": 9}}}],
         "snapshot": {"table_uuid": "u", "before": 1, "after": 2, "schema_id": 0, "spec_id": 0,
                      "properties": {"comment": "Old"}, "rewritten": "s3://lake/a/1.parquet"}},
       "created_indexes": [{"name": "d_1", "keys": ["d"]}], "deleted_indexes": [{"name": "e_1", "keys": ["e"]}],
       "columns": {"added": ["note"], "lacked": ["old"]}, "retained": ["s3://meta/sales/orders/x/symlink.txt"]}
      """;

    assertThat(StateCodec.writeBare(StateCodec.read(history, "a history", History.class)))
        .isEqualTo(Json.text(Json.parse(history)));
    UndoRecord undo =
        UndoRecord.decode(StateCodec.read(record, "a record", UndoRecord.class).encode())
            .orElseThrow();
    assertThat(StateCodec.writeBare(undo)).isEqualTo(Json.text(Json.parse(record)));
    assertThat(undo.definition().applyTo(TableDefinition.NONE).storage().location())
        .isEqualTo("s3://lake/a/");
  }
}
