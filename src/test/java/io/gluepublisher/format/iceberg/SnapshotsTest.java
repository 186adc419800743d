package io.gluepublisher.format.iceberg;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotsTest {
  private final IcebergFixture iceberg = new IcebergFixture();
  private final PublisherFixture lake = iceberg.lake;

  @Test
  void aTableIsOfVersionTwoAndOnlyItsMetadataIsWritten() {
    String manifest = lake.export("mon", IcebergFixture.NAME).files("d=1/a").store();
    List<String> exported = lake.s3.uris("s3://lake/");

    lake.publish(manifest);

    assertThat(((HasTableOperations) iceberg.table()).operations().current().formatVersion())
        .isEqualTo(2);
    assertThat(iceberg.table().properties()).containsEntry("gc.enabled", "false");
    assertThat(lake.table(IcebergFixture.NAME).parameters()).containsEntry("table_type", "ICEBERG");
    assertThat(lake.columns(IcebergFixture.NAME)).containsExactly("id bigint", "d string");
    assertThat(lake.s3.uris("s3://lake/"))
        .filteredOn(uri -> !uri.startsWith(IcebergFixture.METADATA))
        .isEqualTo(exported);
  }

  @ParameterizedTest
  @CsvSource({
    "overwrite, tue/d=1/a",
    "overwrite_partitions, mon/d=2/a tue/d=1/a",
    "append, mon/d=1/a mon/d=2/a tue/d=1/a"
  })
  void eachModeIsOneSnapshotAndTheOneBeforeStaysReadable(String mode, String expected) {
    lake.publish(lake.export("mon", IcebergFixture.NAME).files("d=1/a", "d=2/a"));
    lake.publish(
        lake.export("tue", IcebergFixture.NAME)
            .mode(mode)
            .with("files: ['d=1/a']")
            .files("d=1/a", "d=1/stray"));

    assertThat(iceberg.files()).containsExactly(expected.split(" "));
    assertThat(iceberg.snapshots()).hasSize(2);
    assertThat(iceberg.filesAt(iceberg.snapshots().get(0)))
        .containsExactly("mon/d=1/a", "mon/d=2/a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"overwrite", "overwrite_partitions", "append"})
  void aReplayCommitsNothingEvenWhenForced(String mode) {
    String manifest = lake.export("mon", IcebergFixture.NAME).mode(mode).files("d=1/a").store();
    lake.publish(manifest);
    lake.calls.clear();

    assertThat(outcomes(lake.publish(manifest))).containsExactly("port.ships unchanged");
    assertThat(outcomes(lake.publish(manifest, "force: true")))
        .containsExactly("port.ships unchanged");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void aLateOverwriteLeavesWhatNewerExportsWrote() {
    lake.publish(lake.export("sun", IcebergFixture.NAME).files("d=1/a", "d=3/a"));
    String late = lake.export("mon", IcebergFixture.NAME).files("d=1/a", "d=2/a").store();
    lake.publish(lake.export("tue", IcebergFixture.NAME).mode("append").files("d=1/a"));
    lake.publish(
        lake.export("wed", IcebergFixture.NAME).mode("overwrite_partitions").files("d=2/a"));

    lake.publish(late);

    assertThat(iceberg.files()).containsExactly("mon/d=1/a", "tue/d=1/a", "wed/d=2/a");
  }

  @Test
  void aFileThatIsAppendedTwiceCountsOnce() {
    lake.publish(lake.export("log", IcebergFixture.NAME).mode("append").files("a"));
    lake.publish(lake.export("log", IcebergFixture.NAME).mode("append").files("b"));

    assertThat(iceberg.files()).containsExactly("log/a", "log/b");
    assertThat(lake.table(IcebergFixture.NAME).parameters()).containsEntry("numRows", "2");
  }

  @Test
  void aCommitThatLosesARaceIsMadeAgain() {
    lake.publish(lake.export("mon", IcebergFixture.NAME).files("a"));
    String slow = lake.export("tue", IcebergFixture.NAME).mode("append").files("a").store();
    String quick = lake.export("wed", IcebergFixture.NAME).mode("append").files("a").store();
    AtomicBoolean raced = new AtomicBoolean();
    lake.calls.before(
        call -> {
          if (call.is("UpdateTable") && !raced.getAndSet(true)) {
            lake.publish(quick);
          }
        });

    lake.publish(slow);

    assertThat(iceberg.files()).containsExactly("mon/a", "tue/a", "wed/a");
    assertThat(iceberg.snapshots()).hasSize(3);
  }

  @Test
  void aDryRunWritesNothingAndPredictsThePublish() {
    lake.publish(lake.export("mon", IcebergFixture.NAME).files("d=1/a"));
    String next = lake.export("tue", IcebergFixture.NAME).files("d=2/a").store();
    lake.calls.clear();

    JsonNode planned = lake.publish(next, "dry_run: true");

    assertThat(lake.calls.writes()).isEmpty();
    assertThat(planned.get("tables")).isEqualTo(lake.publish(next).get("tables"));
  }

  @Test
  void theSnapshotsThatNameARewrittenFileExpire() {
    iceberg.publish("blue", "overwrite", "SELECT 1.5::DOUBLE AS id");
    iceberg.publish("more", "append", "SELECT 2.5::DOUBLE AS id");
    for (int night = 0; night < 5; night++) {
      iceberg.publish("green" + night, "overwrite", "SELECT 3.5::DOUBLE AS id");
    }

    JsonNode result = iceberg.publish("blue", "append", "SELECT 4.5::DOUBLE AS id");

    assertThat(lines(result, "warnings")).isEmpty();
    assertThat(lines(result, "changes"))
        .hasSize(2)
        .allMatch(change -> change.contains("rewritten"));
    assertThat(iceberg.snapshots())
        .map(iceberg::filesAt)
        .hasSize(6)
        .first()
        .isEqualTo(List.of("green0/a"));
    assertThat(iceberg.files()).containsExactly("blue/a", "green4/a");
  }

  @Test
  void aFileThatIsListedAgainUnchangedKeepsItsSnapshots() {
    iceberg.publish("blue", "overwrite", "SELECT 1 AS id");
    iceberg.publish("green", "overwrite", "SELECT 2 AS id");
    iceberg.lake.publish(iceberg.lake.export("blue", IcebergFixture.NAME));

    assertThat(iceberg.snapshots()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"overwrite", "append"})
  void oldSnapshotsGoWithTheirMetadataAndNothingElse(String mode) {
    int exports = SnapshotExpiration.MAX_SNAPSHOTS + 12;
    for (int n = 1; n <= exports; n++) {
      lake.publish(lake.export("runs/" + n, IcebergFixture.NAME).mode(mode).files("a"));
    }

    List<Snapshot> kept = iceberg.snapshots();
    assertThat(kept).hasSize(SnapshotExpiration.MAX_SNAPSHOTS);
    List<String> needed = new ArrayList<>();
    Table table = iceberg.table();
    for (Snapshot snapshot : kept) {
      assertThat(iceberg.filesAt(snapshot))
          .hasSize(mode.equals("append") ? (int) snapshot.sequenceNumber() : 1);
      needed.add(snapshot.manifestListLocation());
      snapshot.allManifests(table.io()).forEach(manifest -> needed.add(manifest.path()));
    }
    List<String> stored = lake.s3.uris(IcebergFixture.METADATA);
    assertThat(stored).filteredOn(uri -> uri.endsWith(".avro")).hasSameElementsAs(needed);
    assertThat(stored).filteredOn(uri -> uri.endsWith(".metadata.json")).hasSize(11);
    assertThat(lake.s3.uris("s3://lake/meta/"))
        .filteredOn(uri -> uri.endsWith(".ledger.json"))
        // A segment for each eight exports and for each since, and the seven of the last merge.
        .hasSize(mode.equals("append") ? exports / 8 + exports % 8 + 7 : 0);
    assertThat(lake.s3.uris("s3://lake/runs/"))
        .filteredOn(uri -> uri.endsWith("/a"))
        .hasSize(exports);
  }

  @Test
  void lostMetadataIsNamedAndAResetRebuildsTheTable() {
    lake.publish(lake.export("mon", IcebergFixture.NAME).files("a"));
    lake.s3.uris(IcebergFixture.METADATA).forEach(lake.s3::remove);
    String next = lake.export("tue", IcebergFixture.NAME).files("a").store();

    assertRejected(() -> lake.publish(next), "FILE_MISSING", IcebergFixture.METADATA, "reset");
    lake.publish(next, "reset: true");

    assertThat(iceberg.files()).containsExactly("tue/a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink"})
  void anOverwriteConvertsATableInPlaceAndKeepsItsComments(String format) {
    lake.publish(
        lake.export("mon", IcebergFixture.NAME)
            .with("description: 'All ships', columns: [{name: 'id', comment: 'Hull number'}]")
            .files("d=1/a"),
        "table_format: '" + format + "'");
    lake.calls.clear();

    lake.publish(lake.export("tue", IcebergFixture.NAME).files("d=2/a"));

    assertThat(iceberg.files()).containsExactly("tue/d=2/a");
    assertThat(lake.calls.operations()).doesNotContain("DeleteTable", "CreateTable");
    assertThat(lake.partitions(IcebergFixture.NAME)).isEmpty();
    assertThat(lake.table(IcebergFixture.NAME).description()).isEqualTo("All ships");
    assertThat(iceberg.table().schema().findField("id").doc()).isEqualTo("Hull number");
  }
}
