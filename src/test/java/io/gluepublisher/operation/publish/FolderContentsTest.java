package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ExportWriter.ids;
import static io.gluepublisher.fixtures.ParquetFooters.string;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.ParquetFooters;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which objects under a table's location count as data: markers, stray files and late files. */
class FolderContentsTest {
  private final PublisherFixture lake = new PublisherFixture();

  @Test
  void valuesAreDecodedAndMarkersAndSiblingsIgnored() {
    lake.s3.put("s3://lake/mon/port/ships_old/k=z/a", ids(1));
    lake.publish(
        lake.export("mon", "port.ships")
            .files("k=a%2Fb/a", "k=c+d/a", "_temporary/k=e/a", "k=f/.a.crc"));
    assertThat(lake.partitionValues("port.ships")).containsExactlyInAnyOrder("a/b", "c+d");
  }

  @Test
  void bareFoldersTakeDeclaredKeysAndIndexes() {
    lake.publish(
        lake.export("mon", "port.ships")
            .with("partition_keys: [{name: 'y', type: 'int'}], partition_indexes: [['y']]")
            .files("2026/a", "2025/a"));
    assertThat(lake.keys("port.ships")).containsExactly("y int");
    assertThat(lake.partitionValues("port.ships")).containsExactlyInAnyOrder("2026", "2025");
    assertThat(lake.glue.indexes("port", "ships")).hasSize(1);
  }

  @Test
  void laterFilesRefuseTheExportOrOnceAcceptedStayOut() {
    ExportWriter export = lake.export("mon", "port.ships").files("d=1/a");
    String manifest = export.store();
    IntStream.range(0, 1000)
        .forEach(i -> export.file("d=2/" + i, ParquetFooters.file(1, string("late"))));
    assertRejected(() -> lake.publish(manifest), "MISREAD_REFUSED", "LATER_FILE", "997 more");
    lake.publish(manifest, "mute_warnings: 'LATER_FILE'");

    assertThat(lake.columns("port.ships")).containsExactly("id bigint");
    assertThat(lake.partitionValues("port.ships")).containsExactly("1");
  }

  @Test
  void aManifestMayArriveBeforeAllItsFiles() {
    ExportWriter export = lake.export("mon", "port.ships");
    String manifest = export.store();
    export.files("d=1/a");
    lake.publish(manifest);
    assertThat(lake.partitionValues("port.ships")).containsExactly("1");
  }

  @Test
  void aListedFileReplacedLaterWarns() {
    ExportWriter export = lake.export("mon", "port.ships").with("files: ['a']").files("a");
    String manifest = export.store();
    export.file("a", ids(9));
    assertThat(lines(lake.publish(manifest), "warnings"))
        .singleElement()
        .asString()
        .contains("ships/a", "after the manifest");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "d=1/"})
  void unlistedFilesWithNoRowsAreNoStraysButOneWithRowsIs(String folder) {
    String listing = "files: ['" + folder + "a']";
    lake.publish(
        lake.export("mon", "port.ships")
            .files(folder + "a")
            .file(folder + "b", ids(0))
            .file(folder + "c", ids(0))
            .with(listing));
    assertThat(lake.table("port.ships").parameters()).containsEntry("numRows", "1");

    byte[] largeAndEmpty = ParquetFooters.file(0, ParquetFooters.string("x".repeat(200)));
    String next =
        lake.export("tue", "port.ships")
            .files(folder + "a", folder + "c")
            .file(folder + "b", largeAndEmpty)
            .with(listing)
            .store();
    assertRejected(
        () -> lake.publish(next),
        "STRAY_FILES",
        "read s3://lake/tue/port/ships/" + folder + "c, which");
  }
}
