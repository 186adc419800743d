package io.gluepublisher.schema.rules;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ErrorAssertions.assertRetryLater;
import static io.gluepublisher.fixtures.LooseJson.fields;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.operation.publish.Backfill;
import io.gluepublisher.report.Report;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A table shows all of the export's files and no others, or stays as it was. */
class FileRulesTest {
  private static final String TABLE = "clinic.visits";
  private static final String FOLDER = "s3://lake/tue/clinic/visits/";
  private final PublisherFixture lake = new PublisherFixture();

  @BeforeEach
  void publishAFirstExport() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
    lake.publish(lake.export("mon", TABLE).files("d=0/a"));
  }

  @Test
  void aListedFileOfNoBytes() {
    assertRefused(
        tuesday()
            .with("files: ['d=1/a', 'd=1/b']")
            .files("d=1/a")
            .file("d=1/b", new byte[0])
            .store(),
        "EMPTY_FILE",
        "d=1/b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"GLACIER", "DEEP_ARCHIVE"})
  void aRestoredArchiveFile(String storageClass) {
    String manifest = tuesday().files("d=1/a", "d=1/b").store();
    lake.s3.transition(FOLDER + "d=1/a", "GLACIER_IR");
    lake.s3.transition(FOLDER + "d=1/b", storageClass);
    lake.s3.restore(FOLDER + "d=1/b");

    assertRefused(manifest, "ARCHIVED_FILE: " + FOLDER + "d=1/b:", "Athena");
  }

  @Test
  void aParquetFileThatIsCutShortWhateverItsName() {
    byte[] whole = ExportWriter.ids(1);
    String manifest =
        tuesday().files("d=1/a").file("d=1/b", Arrays.copyOf(whole, whole.length - 3)).store();

    assertRejected(
        () -> lake.publish(manifest, "table_format: 'iceberg'"),
        "FILE_NOT_PARQUET",
        "d=1/b",
        "cut short");
  }

  @Test
  void aListedFileThatWasStoredAgainLongAfterItsManifest() {
    ExportWriter export = tuesday().with("files: ['d=1/a']").files("d=1/a");
    String manifest = export.store();
    lake.clock.sleep(Duration.ofDays(1));
    export.files("d=1/a");

    assertRefused(manifest, "LISTED_FILE_STORED_LATER", "store the manifest anew");
    assertThat(lines(lake.publish(export), "warnings")).isEmpty();
  }

  @Test
  void aFileThatFellIntoAHiveFolderAfterTheManifest() {
    ExportWriter export = tuesday().with("files: ['d=1/a']").files("d=1/a");
    String manifest = export.store();
    export.files("d=1/b");

    assertRefused(manifest, "LATER_FILE", "d=1/b", "table_format=iceberg");
    lake.publish(manifest, "table_format: 'iceberg'");
    assertThat(lake.visibleFiles(TABLE)).containsExactly(FOLDER + "d=1/a");
  }

  @Test
  void anAppendThatAddsAFolderWaitsForTheExportOfItsOlderFiles() {
    String first =
        lake.export("tue", TABLE).mode("append").with("files: ['d=1/a']").files("d=1/a").store();
    lake.s3.put(FOLDER + "d=1/b", ExportWriter.ids(1));
    String second =
        lake.export("wed", TABLE)
            .mode("append")
            .with("location: '" + FOLDER + "', files: ['d=1/b']")
            .store();

    assertRetryLater(() -> lake.publish(second), "MISREAD_REFUSED", "OTHER_EXPORTS_FILE", "d=1/a");
    lake.clock.sleep(Duration.ofHours(1));
    assertRefused(second, "OTHER_EXPORTS_FILE", "d=1/a");

    assertThat(lines(lake.publish(first), "warnings")).isEmpty();
    assertThat(lines(lake.publish(second), "warnings")).isEmpty();
    assertThat(lake.visibleFiles(TABLE)).hasSize(3);
  }

  @Test
  void unrelatedFilesAreStackedOnlyIfAManifestListsThem() {
    ExportWriter export =
        tuesday()
            .file("d=1/beds", DuckParquet.of("SELECT 1 AS id, 'x' AS ward"))
            .file("d=1/staff", DuckParquet.of("SELECT 1 AS id, 'x' AS role, 2 AS grade"));

    assertRefused(export.store(), "UNRELATED_COLUMNS", "d=1/beds", "d=1/staff");
    assertThat(lines(lake.publish(export.with("files: ['d=1/beds', 'd=1/staff']")), "warnings"))
        .singleElement()
        .asString()
        .startsWith("UNRELATED_COLUMNS");
  }

  @Test
  void subFoldersOfAnUnpartitionedTableAreListedRecursively() {
    assertThat(lines(lake.publish(tuesday().files("1/a", "2/a")), "warnings")).isEmpty();
    assertThat(lake.table(TABLE).storageDescriptor().serdeInfo().parameters())
        .containsEntry("recursiveFileLookup", "true");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "2025/12/10 | {schema}/{table}/{year}/{month}/{day} | {schema}/{table}/{year}/{month}/{day}/{hour}",
        "day=1      |                                       | {schema}/{table}/{day}/{hour}"
      })
  void subFoldersOfAPartitionNeedAFurtherKeyOrAList(
      String partition, String pattern, String proposed) {
    Stream.of("07", "08")
        .forEach(
            hour ->
                lake.s3.put(
                    "s3://lake/web/clicks/" + partition + "/" + hour + "/a", ExportWriter.ids(1)));
    lake.s3.put(
        "s3://lake/web/clicks/" + partition.replace('1', '2') + "/09/a", ExportWriter.ids(1));
    String folder = "location: 's3://lake/web/clicks/', path_pattern: '";
    String given = requireNonNullElse(pattern, "{schema}/{table}");

    assertRejected(
        () -> lake.invoke(fields(folder + given + "', table_format: 'hive'")),
        "MISREAD_REFUSED",
        "SUB_FOLDER",
        "Spark",
        "path_pattern=" + proposed + " ");
    assertThat(
            lake.invoke(fields(folder + given + "', dry_run: true"))
                .at("/tables/0/format")
                .asText())
        .isEqualTo("symlink");
    assertThat(lines(lake.invoke(fields(folder + proposed + "'")), "warnings")).isEmpty();
    assertThat(lake.partitions("web.clicks")).hasSize(3);
  }

  @Test
  void aPartitionOutsideTheTablesLocationMattersOnlyUnderLakeFormation() {
    String manifest = tuesday().mode("overwrite_partitions").files("d=1/a").store();

    assertThat(lines(lake.publish(manifest, "dry_run: true, lake_formation: true"), "warnings"))
        .singleElement()
        .asString()
        .startsWith("OUTSIDE_TABLE_LOCATION");
    assertThat(lines(lake.publish(manifest), "warnings")).isEmpty();
  }

  private ExportWriter tuesday() {
    return lake.export("tue", TABLE);
  }

  private void assertRefused(String manifest, String... named) {
    lake.calls.clear();
    assertRejected(() -> lake.publish(manifest), "MISREAD_REFUSED", named);
    assertThat(lake.calls.writes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anOverwriteThatAnAppendHasOvertakenIsPublished(boolean isBackfill) {
    if (!isBackfill) {
      lake.publish(lake.export("sun", TABLE).mode("append").files("d=7/a"));
    }
    String first = tuesday().with("files: ['d=1/a']").files("d=1/a").store();
    lake.s3.put(FOLDER + "d=1/b", ExportWriter.ids(1));
    String second =
        lake.export("wed", TABLE)
            .mode("append")
            .with("location: '" + FOLDER + "', files: ['d=1/b']")
            .store();

    if (isBackfill) {
      Report report =
          new Backfill(lake.context(""), part -> {}).run(S3Uri.parse("s3://lake/").orElseThrow());
      assertThat(report.errors()).isEmpty();
    } else {
      assertThat(lines(lake.publish(first), "warnings")).isEmpty();
      lake.publish(second);
    }

    assertThat(lake.visibleFiles(TABLE)).containsExactly(FOLDER + "d=1/a", FOLDER + "d=1/b");
  }

  @Test
  void forceDoesNotPublishAFileThatWasRewritten() {
    ExportWriter export = tuesday().with("files: ['d=1/a']").files("d=1/a");
    String manifest = export.store();
    lake.publish(manifest, "table_format: 'iceberg'");
    lake.clock.sleep(Duration.ofHours(1));
    export.file("d=1/a", DuckParquet.of("SELECT 4000000000::UINTEGER AS id"));

    assertRejected(
        () -> lake.publish(manifest, "force: true"), "MISREAD_REFUSED", "UNSIGNED_INT32");
  }
}
