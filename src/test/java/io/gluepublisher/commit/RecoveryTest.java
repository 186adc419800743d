package io.gluepublisher.commit;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ErrorAssertions.assertRetryLater;
import static io.gluepublisher.fixtures.LooseJson.fields;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.fixtures.SdkExceptions;
import io.gluepublisher.operation.TableGlob;
import io.gluepublisher.operation.prune.Prune;
import io.gluepublisher.operation.prune.PruneReport;
import io.gluepublisher.table.state.History;
import io.gluepublisher.table.state.StateCodec;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Damage is noticed, no table is a dead end, and a commit leaves no garbage. */
class RecoveryTest {
  private static final String TABLE = "sales.orders";
  private final PublisherFixture lake = new PublisherFixture();

  RecoveryTest() {
    lake.s3.addBucket("meta");
    lake.environment.putAll(
        Map.of(
            "GLUE_PUBLISHER_METADATA_LOCATION",
            "s3://meta/",
            "GLUE_PUBLISHER_PRUNE_MISSING",
            "true"));
  }

  private String publish(String folder, String format) {
    String manifest = lake.export(folder, TABLE).files("d=1/a", "d=2/a").store();
    lake.publish(manifest, "table_format: '" + format + "'");
    return manifest;
  }

  private PruneReport prune() {
    return Prune.byHand(lake.context(""), TableGlob.ALL, false);
  }

  private void refuse(String operation) {
    lake.calls.before(
        call -> {
          if (call.is(operation)) {
            throw SdkExceptions.glue("AccessDeniedException", "No.");
          }
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"symlink", "iceberg"})
  void noFlippedBitInStoredMetadataRemovesAFile(String format) {
    lake.publish(
        lake.export("mon", TABLE).mode("append").files("a"), "table_format: '" + format + "'");
    Random random = new Random(1);
    for (String uri : lake.s3.uris("s3://meta/")) {
      byte[] intact = lake.s3.bytes(uri).orElseThrow();
      // The entries of an Avro file are at its end.
      for (int at = Math.max(0, intact.length - 200); at < intact.length; at++) {
        byte[] flipped = intact.clone();
        flipped[at] ^= (byte) (1 << random.nextInt(8));
        lake.s3.put(uri, flipped);
        assertThat(prune().removals()).as("byte %d of %s", at, uri).isEmpty();
      }
      lake.s3.put(uri, intact);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {StateCodec.STATE, StateCodec.HISTORY})
  void resetFreesATableWhoseStateIsDamaged(String parameter) {
    lake.publish(
        lake.export("mon", TABLE).file("a", DuckParquet.of("SELECT 1 AS id, 2 AS ssn")),
        "exclude_columns: '*.ssn'");
    Map<String, String> parameters = new HashMap<>(lake.table(TABLE).parameters());
    parameters.compute(parameter, (name, text) -> text.replace("2026", "2027"));
    lake.edit(TABLE, input -> input.parameters(parameters));
    String next =
        lake.export("tue", TABLE).file("a", DuckParquet.of("SELECT 1 AS id, 2 AS ssn")).store();

    assertRejected(() -> lake.publish(next), "TABLE_NOT_OWNED", parameter, "damaged", "reset");
    lake.publish(next, "reset: true");
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/tue/sales/orders/a");
    assertThat(lake.columns(TABLE)).containsExactly("id int");
  }

  @Test
  void resetFreesATableWhoseRollbackCannotBeFinished() {
    publish("mon", "symlink");
    publish("tue", "symlink");
    refuse("BatchUpdatePartition");
    assertRejected(() -> lake.rollBack(TABLE), "ACCESS_DENIED");
    lake.calls.removeHooks();
    lake.s3.uris("s3://meta/").forEach(lake.s3::remove);

    lake.publish(lake.export("wed", TABLE).files("d=1/a"), "reset: true");

    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/wed/sales/orders/d=1/a");
    assertThat(lake.published(TABLE).isUnfinished()).isFalse();
    assertRejected(() -> lake.rollBack(TABLE), "ROLLBACK_REFUSED");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void filesThatComeBackAfterAPruneArePublishedAgain(String format) {
    Instant storedAt = lake.clock.now();
    String manifest = lake.export("mon", TABLE).mode("append").files("d=1/a", "d=2/a").store();
    lake.publish(manifest, "table_format: '" + format + "'");
    lake.invoke(
        fields(
            "location: 's3://lake/mon/', publish_table_pattern: 'scanned', table_format: '"
                + format
                + "'"));
    lake.s3.remove("s3://lake/mon/sales/orders/d=2/a");
    assertThat(prune().removals()).hasSize(2);
    lake.s3.put("s3://lake/mon/sales/orders/d=2/a", ExportWriter.ids(1), storedAt);

    lake.publish(manifest, "force: true");
    lake.invoke(fields("location: 's3://lake/mon/', publish_table_pattern: 'scanned'"));

    assertThat(lake.visibleFiles(TABLE)).hasSize(2).isEqualTo(lake.visibleFiles("sales.scanned"));
  }

  @ParameterizedTest
  @CsvSource({"symlink,hive", "symlink,iceberg", "hive,symlink", "hive,iceberg"})
  void theMetadataOfAFormatThatWasLeftGoes(String first, String second) {
    publish("mon", first);
    List<String> left = lake.s3.uris("s3://meta/sales/");
    publish("tue", second);
    if (left.isEmpty()) {
      left = lake.s3.uris("s3://meta/sales/");
      lake.rollBack(TABLE);
    }
    IntStream.rangeClosed(1, History.MAX_UNDO_RECORDS)
        .forEach(night -> publish("night" + night, "auto"));

    assertThat(left).isNotEmpty().noneMatch(uri -> lake.s3.bytes(uri).isPresent());
  }

  @ParameterizedTest
  @CsvSource({"symlink,UpdateTable", "symlink,BatchUpdatePartition", "iceberg,UpdateTable"})
  void aRefusedCommitLeavesNoUploads(String format, String operation) {
    publish("mon", format);
    List<String> stored = lake.s3.uris("s3://meta/sales/");
    refuse(operation);

    assertRejected(() -> publish("tue", format), "ACCESS_DENIED");
    lake.s3.remove("s3://lake/mon/sales/orders/d=2/a");
    prune();
    assertThat(lake.s3.uris("s3://meta/sales/")).isEqualTo(stored);
  }

  @Test
  void aCommitWithNoAnswerDeletesNothing() {
    publish("mon", "iceberg");
    lake.calls.before(
        call -> {
          if (call.is("UpdateTable")) {
            throw SdkExceptions.glue("InternalServiceException", "Unknown.");
          }
        });
    lake.calls.clear();

    assertRetryLater(() -> publish("tue", "iceberg"), "AWS_UNAVAILABLE");
    assertThat(lake.calls.operations()).doesNotContain("DeleteObjects");
  }
}
