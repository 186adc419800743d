package io.gluepublisher.operation.rollback;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.IcebergEngine;
import io.gluepublisher.fixtures.IcebergReader;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.operation.TableGlob;
import io.gluepublisher.operation.prune.Prune;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;

/** A rollback keeps what engines and people have changed since the export. */
class OthersChangesTest {
  private static final String TABLE = "sales.orders";
  private final PublisherFixture lake = new PublisherFixture();

  OthersChangesTest() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
  }

  private String publish(String folder, String columns, String format) {
    String manifest =
        lake.export(folder, TABLE)
            .with(
                "description: '"
                    + folder
                    + "', parameters: {owner: '"
                    + folder
                    + "', run: '"
                    + folder
                    + "'}, columns: [{name: 'id', comment: '"
                    + folder
                    + "'}]")
            .file("d=1/a", DuckParquet.of("SELECT " + columns))
            .store();
    lake.publish(manifest, "table_format: '" + format + "'");
    return manifest;
  }

  @Test
  void peoplesTextsAndPartitionsStay() {
    publish("mon", "1 AS id", "hive");
    publish("tue", "1::BIGINT AS id", "hive");
    StorageDescriptor storage = lake.table(TABLE).storageDescriptor();
    Map<String, String> parameters = new HashMap<>(lake.table(TABLE).parameters());
    parameters.put("owner", "theirs");
    lake.edit(
        TABLE,
        input ->
            input
                .description("theirs")
                .parameters(parameters)
                .storageDescriptor(
                    storage.toBuilder()
                        .columns(storage.columns().get(0).toBuilder().comment("theirs").build())
                        .build()));
    lake.s3.put("s3://lake/theirs/a", ExportWriter.ids(1));
    lake.glue.batchCreatePartition(
        request ->
            request
                .databaseName("sales")
                .tableName("orders")
                .partitionInputList(
                    input ->
                        input
                            .values("9")
                            .storageDescriptor(
                                storage.toBuilder().location("s3://lake/theirs/").build())));

    lake.rollBack(TABLE);

    assertThat(lake.visibleFiles(TABLE))
        .containsExactly("s3://lake/mon/sales/orders/d=1/a", "s3://lake/theirs/a");
    assertThat(lake.columns(TABLE)).containsExactly("id int");
    assertThat(lake.table(TABLE).description()).isEqualTo("theirs");
    assertThat(lake.table(TABLE).storageDescriptor().columns().get(0).comment())
        .isEqualTo("theirs");
    assertThat(lake.table(TABLE).parameters())
        .containsEntry("owner", "theirs")
        .containsEntry("run", "mon")
        .doesNotContainKey("numRows");
  }

  @Test
  void anEnginesColumnsAndRowsStay() {
    publish("mon", "1 AS id", "iceberg");
    publish("tue", "1::BIGINT AS id, 2 AS oops", "iceberg");
    Table engine = IcebergEngine.open(lake, TABLE);
    engine
        .updateSchema()
        .addColumn("theirs", Types.StringType.get())
        .updateColumnDoc("id", "theirs")
        .commit();
    IcebergEngine.insert(lake, engine);

    lake.rollBack(TABLE);

    assertThat(lake.columns(TABLE)).containsExactly("id bigint", "d string", "theirs string");
    assertThat(IcebergEngine.open(lake, TABLE).schema().findField("id").doc()).isEqualTo("theirs");
    assertThat(lake.visibleFiles(TABLE)).hasSize(2).contains("s3://lake/mon/sales/orders/d=1/a");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void afterAnEnginesCommitTheTableCanStillBePublished(boolean rollsBack) {
    publish("mon", "1 AS id", "iceberg");
    String last = publish("tue", "1 AS id", "iceberg");
    IcebergEngine.open(lake, TABLE).updateProperties().set("theirs", "1").commit();

    if (rollsBack) {
      lake.rollBack(TABLE);
    } else {
      lake.publish(last, "force: true");
    }
    publish("wed", "1 AS id", "iceberg");

    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/wed/sales/orders/d=1/a");
    assertThat(lake.table(TABLE).storageDescriptor().additionalLocations())
        .contains("s3://lake/wed/sales/orders/");
  }

  @Test
  void aStalledPublishDoesNotTakeItsTableForAnotherTools() {
    export("first", "append", "d=0/a");
    IcebergEngine.open(lake, TABLE).updateProperties().set("theirs", "1").commit();
    String onlyCopyOfState = lake.table(TABLE).parameters().get("metadata_location");
    List<String> others =
        IntStream.range(1, 15)
            .mapToObj(
                night ->
                    lake.export("n" + night, TABLE)
                        .mode("append")
                        .files("d=" + night + "/a")
                        .store())
            .toList();
    AtomicBoolean hasStalled = new AtomicBoolean();
    lake.calls.after(
        call -> {
          if (call.operation().startsWith("GetTable") && !hasStalled.getAndSet(true)) {
            others.forEach(lake::publish);
          }
        });

    export("stalled", "append", "d=99/a");

    assertThat(lake.s3.bytes(onlyCopyOfState)).isEmpty();
    assertThat(lake.visibleFiles(TABLE)).hasSize(16);
  }

  @Test
  void aSupersededOverwriteKeepsOlderExportsOutAfterAnEnginesCommit() {
    String mon = lake.export("mon", TABLE).mode("append").files("d=9/a").store();
    String tue = lake.export("tue", TABLE).mode("overwrite").files("d=1/a").store();
    export("wed", "overwrite_partitions", "d=1/a");
    lake.publish(tue);
    IcebergEngine.open(lake, TABLE).updateProperties().set("theirs", "1").commit();

    lake.publish(mon);

    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/wed/sales/orders/d=1/a");
  }

  @Test
  void theColumnOfASupersededExportIsNotTakenForAnEngines() {
    String late =
        lake.export("mon", TABLE)
            .file("a", DuckParquet.of("SELECT 1::BIGINT AS id, 2 AS oops"))
            .store();
    export("tue", "overwrite_partitions", "a");
    List<String> before = lake.columns(TABLE);
    lake.publish(late);
    assertThat(lake.columns(TABLE)).contains("oops int");

    lake.rollBack(TABLE);

    assertThat(lake.columns(TABLE)).isEqualTo(before);
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/tue/sales/orders/a");
  }

  @Test
  void taggedSnapshotsOutlastExpiry() {
    for (int night = 0; night < 40; night++) {
      lake.publish(
          lake.export("n" + night, TABLE)
              .mode(night == 5 ? "overwrite" : "append")
              .files("d=" + night + "/a"),
          "table_format: 'iceberg'");
      if (night < 2) {
        Table engine = IcebergEngine.open(lake, TABLE);
        IcebergEngine.tag(engine, "tag" + night);
      }
    }

    assertThat(IcebergReader.files(IcebergEngine.open(lake, TABLE).newScan().useRef("tag1")))
        .hasSize(2);
  }

  private String export(String folder, String mode, String... files) {
    String manifest = lake.export(folder, TABLE).mode(mode).files(files).store();
    lake.publish(manifest, "table_format: 'iceberg'");
    return manifest;
  }

  @Test
  void aTagOutlastsExpiryOnceRollbacksHaveForkedTheHistory() {
    for (int night = 0; night < 4; night++) {
      export("n" + night, "append", "d=" + night + "/a");
      if (night < 2) {
        Table engine = IcebergEngine.open(lake, TABLE);
        IcebergEngine.tag(engine, "tag" + night);
      }
    }
    lake.rollBack(TABLE);
    lake.rollBack(TABLE);
    IntStream.range(4, 40).forEach(night -> export("n" + night, "overwrite", "d=1/a"));
    assertThat(IcebergReader.files(IcebergEngine.open(lake, TABLE).newScan().useRef("tag1")))
        .hasSize(2);
  }

  @Test
  void afterAnEnginesOwnRollbackNoFileIsShownTwice() {
    export("mon", "overwrite", "d=1/a", "d=2/a");
    IcebergEngine.open(lake, TABLE)
        .newDelete()
        .deleteFile("s3://lake/mon/sales/orders/d=2/a")
        .commit();
    long before = IcebergEngine.open(lake, TABLE).currentSnapshot().snapshotId();
    export("tue", "overwrite", "d=1/a", "d=2/a");
    IcebergEngine.open(lake, TABLE).manageSnapshots().rollbackTo(before).commit();
    lake.rollBack(TABLE);
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/mon/sales/orders/d=1/a");
  }

  @Test
  void rowsThatAnUpdateHasCopiedCannotBeTakenBack() {
    export("mon", "overwrite", "a");
    export("tue", "overwrite", "a");
    Table engine = IcebergEngine.open(lake, TABLE);
    String data = engine.location() + "/data/";
    engine
        .newRowDelta()
        .addRows(
            DataFiles.builder(engine.spec())
                .withPath(data + "copy.parquet")
                .withRecordCount(1)
                .withFileSizeInBytes(9)
                .build())
        .addDeletes(
            FileMetadata.deleteFileBuilder(engine.spec())
                .ofPositionDeletes()
                .withPath(data + "gone.parquet")
                .withRecordCount(1)
                .withFileSizeInBytes(9)
                .build())
        .commit();
    assertRejected(() -> lake.rollBack(TABLE), "ROLLBACK_REFUSED", "an engine has since");
  }

  @Test
  void aConversionIsNotTakenBackOverAnEnginesRows() {
    publish("mon", "1 AS id", "hive");
    publish("tue", "1 AS id", "iceberg");
    IcebergEngine.insert(lake, IcebergEngine.open(lake, TABLE));
    assertRejected(() -> lake.rollBack(TABLE), "ROLLBACK_REFUSED", "an engine has since");
  }

  @Test
  void aPrunedFileThatComesBackAfterARollbackIsPublishedAgain() {
    export("mon", "overwrite", "d=1/a");
    String file = "s3://lake/tue/sales/orders/d=2/a";
    Instant storedAt = lake.clock.now();
    String append = export("tue", "append", "d=2/a", "d=3/a");
    export("wed", "append", "d=4/a");
    lake.s3.remove(file);
    lake.environment.put("GLUE_PUBLISHER_PRUNE_MISSING", "true");
    assertThat(Prune.byHand(lake.context(""), TableGlob.ALL, false).errors()).isEmpty();
    lake.rollBack(TABLE);
    lake.s3.put(file, ExportWriter.ids(1), storedAt);
    lake.publish(append, "force: true");
    assertThat(lake.visibleFiles(TABLE)).hasSize(3).contains(file);
  }

  @Test
  void anOverwritesNewPartitionGoesThoughAToolHasDroppedItsParameters() {
    lake.publish(lake.export("mon", TABLE).files("d=1/a"));
    lake.publish(lake.export("tue", TABLE).files("d=1/a", "d=2/a"));
    lake.partitions(TABLE)
        .forEach(
            partition ->
                lake.glue.batchUpdatePartition(
                    request ->
                        request
                            .databaseName("sales")
                            .tableName("orders")
                            .entries(
                                entry ->
                                    entry
                                        .partitionValueList(partition.values())
                                        .partitionInput(
                                            input ->
                                                input
                                                    .values(partition.values())
                                                    .storageDescriptor(
                                                        partition.storageDescriptor())))));
    lake.rollBack(TABLE);
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/mon/sales/orders/d=1/a");
  }

  @Test
  void anEnginesRowsStayThoughTheExportWasForcedSince() {
    publish("mon", "1 AS id", "iceberg");
    String append =
        lake.export("tue", TABLE)
            .mode("append")
            .file("d=2/a", DuckParquet.of("SELECT 1 AS id"))
            .store();
    lake.publish(append);
    IcebergEngine.insert(lake, IcebergEngine.open(lake, TABLE));
    lake.publish(append, "force: true");

    lake.rollBack(TABLE);

    assertThat(lake.visibleFiles(TABLE))
        .hasSize(2)
        .anyMatch(file -> file.contains("/data/"))
        .contains("s3://lake/mon/sales/orders/d=1/a");
  }
}
