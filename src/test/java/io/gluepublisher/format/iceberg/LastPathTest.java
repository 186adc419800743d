package io.gluepublisher.format.iceberg;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.PublisherFixture;
import java.time.Duration;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.Test;

class LastPathTest {
  private final IcebergFixture iceberg = new IcebergFixture();
  private final PublisherFixture lake = iceberg.lake;

  @Test
  void aFileThatAnEngineRegisteredIsNotAddedAgain() {
    lake.publish(lake.export("a", IcebergFixture.NAME).files("f"));
    String manifest = lake.export("c", IcebergFixture.NAME).mode("append").files("f").store();
    iceberg.commitAsEngine(
        table ->
            table
                .newAppend()
                .appendFile(
                    DataFiles.builder(PartitionSpec.unpartitioned())
                        .withPath("s3://lake/c/port/ships/f")
                        .withFormat("parquet")
                        .withRecordCount(1)
                        .withFileSizeInBytes(ExportWriter.ids(1).length)
                        .build())
                .commit());
    lake.publish(lake.export("b", IcebergFixture.NAME).mode("append").files("f"));

    lake.publish(manifest);

    assertThat(iceberg.files()).containsExactly("a/f", "b/f", "c/f");
  }

  @Test
  void aFileThatAnEnginesRollbackBroughtBackIsNotAddedAgain() {
    lake.publish(lake.export("z", IcebergFixture.NAME).files("f"));
    lake.publish(lake.export("y", IcebergFixture.NAME).mode("append").files("f"));
    long first = iceberg.table().currentSnapshot().snapshotId();
    lake.publish(lake.export("a", IcebergFixture.NAME).files("f"));
    iceberg.commitAsEngine(table -> table.manageSnapshots().rollbackTo(first).commit());

    lake.publish(lake.export("z", IcebergFixture.NAME).mode("append").files("g"));

    assertThat(iceberg.files()).containsExactly("y/f", "z/f", "z/g");
  }

  @Test
  void aCompactedFileThatIsStoredAndAppendedAgainIsRefused() {
    lake.publish(lake.export("a", IcebergFixture.NAME).mode("append").files("f"));
    var appended = IcebergFixture.entries(iceberg.table().newScan()).get(0);
    iceberg.commitAsEngine(
        table ->
            table
                .newRewrite()
                .deleteFile(appended)
                .addFile(iceberg.engineFile("compacted"))
                .commit());
    lake.clock.sleep(Duration.ofHours(1));

    assertRejected(
        () -> lake.publish(lake.export("a", IcebergFixture.NAME).mode("append").files("f")),
        "MISREAD_REFUSED",
        "FILE_NAME_REUSED");
    assertThat(iceberg.files()).containsExactly("meta/data/compacted");
  }
}
