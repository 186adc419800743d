package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ExportWriter.ids;
import static io.gluepublisher.fixtures.LooseJson.fields;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.fixtures.SdkExceptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.services.glue.model.GetTableRequest;

/** What Lake Formation and Spectrum need of a table. */
class LakeFormationTest {
  private static final String TABLE = "port.ships";
  private final PublisherFixture lake = new PublisherFixture();

  LakeFormationTest() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
    lake.environment.put("GLUE_PUBLISHER_LAKE_FORMATION", "true");
  }

  private List<String> locations() {
    return lake.table(TABLE).storageDescriptor().additionalLocations();
  }

  private void setLocations(List<String> locations) {
    var storage =
        lake.table(TABLE).storageDescriptor().toBuilder().additionalLocations(locations).build();
    lake.edit(TABLE, input -> input.storageDescriptor(storage));
  }

  private static List<String> foldersOf(String... exports) {
    return Stream.of(exports).map(export -> "s3://lake/" + export + "/port/ships/").toList();
  }

  @ParameterizedTest
  @CsvSource({"symlink, mine wed", "iceberg, mine mon tue wed"})
  void additionalLocationsFollowTheDataAndManualEntriesStay(String format, String afterOverwrite) {
    lake.environment.put("GLUE_PUBLISHER_TABLE_FORMAT", format);
    lake.publish(lake.export("mon", TABLE).mode("append").files("d=1/a", "d=2/a"));
    setLocations(foldersOf("mon", "mine"));
    lake.publish(lake.export("tue", TABLE).mode("append").files("d=1/a"));
    assertThat(locations()).isEqualTo(foldersOf("mine", "mon", "tue"));

    String overwrite = lake.export("wed", TABLE).mode("overwrite").files("d=1/a").store();
    lake.publish(overwrite);
    assertThat(locations()).isEqualTo(foldersOf(afterOverwrite.split(" ", -1)));
    assertThat(outcomes(lake.publish(overwrite, "force: true")))
        .containsExactly("port.ships unchanged");
  }

  @Test
  void oldFoldersStayCoveredUntilTheirPartitionsHaveMoved() {
    lake.publish(
        lake.export("mon", TABLE).mode("overwrite").files("d=1/a"), "table_format: 'symlink'");
    List<String> meanwhile = new ArrayList<>();
    lake.calls.before(
        call -> {
          if (call.is("BatchUpdatePartition")) {
            meanwhile.addAll(locations());
          }
        });

    lake.publish(lake.export("tue", TABLE).mode("overwrite").files("d=1/a"));
    assertThat(meanwhile).isEqualTo(foldersOf("mon", "tue"));

    lake.publish(
        lake.export("wed", TABLE).mode("overwrite").files("d=1/a"), "table_format: 'hive'");
    assertThat(locations()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"symlink, true", "symlink, false", "iceberg, true", "iceberg, false"})
  void entriesThatWereLostOrNeverWrittenAreRebuilt(String format, boolean isRecorded) {
    lake.environment.put("GLUE_PUBLISHER_TABLE_FORMAT", format);
    lake.publish(lake.export("mon", TABLE).mode("overwrite").files("d=1/a"));
    lake.publish(lake.export("tue", TABLE).mode("append").files("d=2/a"));
    setLocations(List.of());
    Map<String, String> parameters = new HashMap<>(lake.table(TABLE).parameters());
    parameters.keySet().removeIf(name -> !isRecorded && name.equals("glue_publisher.locations"));
    lake.edit(TABLE, input -> input.parameters(parameters));

    lake.publish(lake.export("wed", TABLE).mode("append").files("d=3/a"));

    assertThat(locations()).isEqualTo(foldersOf("mon", "tue", "wed"));
  }

  @Test
  void pastAHundredTheNewestStayWithAWarning() {
    lake.environment.put("GLUE_PUBLISHER_TABLE_FORMAT", "symlink");
    for (int n = 0; n < 100; n++) {
      assertThat(
              lines(
                  lake.publish(lake.export("run" + n, TABLE).mode("append").files("d=" + n + "/a")),
                  "warnings"))
          .isEmpty();
    }

    JsonNode result = lake.publish(lake.export("last", TABLE).mode("append").files("d=x/a"));

    assertThat(locations())
        .hasSize(100)
        .startsWith("s3://lake/run1/port/ships/")
        .endsWith("s3://lake/last/port/ships/");
    assertThat(lines(result, "warnings"))
        .singleElement()
        .asString()
        .contains("AdditionalLocations", "100");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "location: './', files: ['own/a']   | s3://lake/mon/own/",
        "files: ['s3://lake/away/d=1/a']    | s3://lake/away/",
        "location: './', files: ['a']       |",
        "files: ['s3://lake/mon/a']         |",
        "files: ['s3://lake/a']             |",
        "location: 's3://lake/away/', files: ['deep/d=1/a'] | s3://lake/away/deep/",
        "files: ['s3://lake/dump/a']        |"
      })
  void noEntryHoldsAnotherTablesFiles(String listing, String entry) {
    List.of("mon/own/a", "away/d=1/a", "mon/a", "a", "away/deep/d=1/a", "dump/a", "dump/salaries")
        .forEach(key -> lake.s3.put("s3://lake/" + key, ids(1)));
    String manifest =
        lake.export("mon")
            .table("port", "ships")
            .mode("overwrite")
            .with(listing)
            .table("hr", "salaries")
            .files("a")
            .store();

    JsonNode result = lake.publish(manifest, "table_format: 'symlink'");

    assertThat(locations()).isEqualTo(Stream.ofNullable(entry).toList());
    assertThat(lines(result, "warnings"))
        .hasSize(entry == null ? 1 : 0)
        .allMatch(line -> line.contains("AdditionalLocations"));
  }

  @Test
  void aRedshiftUnloadWithAFilePrefixDoesNotOpenItsFolder() {
    lake.s3.put("s3://lake/port/ships_0000_part_00.parquet", ids(1));
    lake.s3.put(
        "s3://lake/port/ships_manifest",
        fields("entries: [{url: 's3://lake/port/ships_0000_part_00.parquet'}]").toString());

    assertThat(lines(lake.publish("s3://lake/port/ships_manifest"), "warnings"))
        .anyMatch(line -> line.contains("AdditionalLocations"));
    assertThat(locations()).isEmpty();
  }

  @Test
  void aHiddenDatabaseIsPlannedAsNewAndCreated() {
    lake.glue.useLakeFormation();
    ExportWriter export = lake.export("mon").with("schemas: {port: {description: 'Harbour'}}");
    IntStream.range(0, 6).forEach(n -> export.table("port", "t" + n).files("d=1/a"));
    String manifest = export.store();

    assertThat(lines(lake.publish(manifest, "dry_run: true"), "warnings"))
        .hasSize(6)
        .allMatch(line -> line.contains("Lake Formation hides"));
    assertThat(lake.calls.writes()).isEmpty();

    assertThat(lake.publish(manifest).at("/counts/created").asInt()).isEqualTo(6);
    assertThat(lake.glue.database("port").description()).isEqualTo("Harbour");
  }

  @Test
  void earlierRunsBelowTheTablesFolderEachGetAnEntry() {
    lake.environment.put("GLUE_PUBLISHER_TABLE_FORMAT", "symlink");
    for (String run : List.of("a", "b")) {
      lake.s3.put("s3://lake/ships/" + run + "/d=1/f", ids(1));
      lake.publish(
          lake.export(run, TABLE).mode("append").with("location: 's3://lake/ships/" + run + "/'"));
      assertThat(locations())
          .startsWith("s3://lake/ships/a/")
          .endsWith("s3://lake/ships/" + run + "/");
      setLocations(List.of());
    }
  }

  @Test
  void replacedPartitionsFoldersDoNotPushOutThoseInUse() {
    lake.environment.put("GLUE_PUBLISHER_TABLE_FORMAT", "symlink");
    lake.publish(lake.export("base", TABLE).mode("overwrite").files("d=old/a"));
    for (int n = 0; n < 105; n++) {
      assertThat(
              lines(
                  lake.publish(
                      lake.export("run" + n, TABLE).mode("overwrite_partitions").files("d=new/a")),
                  "warnings"))
          .isEmpty();
    }

    assertThat(locations()).containsAll(foldersOf("base", "run104")).hasSizeLessThan(10);
  }

  @Test
  void aHiddenTableDoesNotStopOtherTables() {
    lake.publish(lake.export("mon", TABLE).mode("overwrite").files("a"));
    String next =
        lake.export("tue")
            .table("port", "ships")
            .mode("overwrite")
            .files("a")
            .table("port", "docks")
            .files("a")
            .store();
    lake.calls.before(
        call -> {
          if (call.is("CreateDatabase")
              || (call.request() instanceof GetTableRequest get && get.name().equals("ships"))) {
            throw SdkExceptions.glue(
                "AccessDeniedException", "Insufficient Lake Formation permission(s)");
          }
        });

    assertRejected(
        () -> lake.publish(next, "n_jobs: 1, table_format: 'iceberg'"),
        "ACCESS_DENIED",
        "port.ships");
    assertThat(lake.glue.tableNames()).contains("port.docks");
    assertThat(lake.s3.uris("s3://lake/meta/port/ships/")).isEmpty();
  }

  @Test
  void aHiddenTableThatExistsIsLeftAlone() {
    lake.publish(lake.export("mon", TABLE).mode("overwrite").files("a"));
    String next = lake.export("tue", TABLE).mode("overwrite").files("a").store();
    lake.calls.clear();
    lake.calls.before(
        call -> {
          if (call.is("GetTable")) {
            throw SdkExceptions.glue(
                "AccessDeniedException", "Insufficient Lake Formation permission(s)");
          }
        });

    assertRejected(() -> lake.publish(next), "ACCESS_DENIED", "glue:GetTable", "DESCRIBE");
    assertThat(lake.calls.operations()).doesNotContain("CreateTable", "UpdateTable");
  }

  @Test
  void spectrumIsWarnedOfAListInAnotherBucketOrOverSeveralFolders() {
    lake.environment.put("GLUE_PUBLISHER_TABLE_FORMAT", "symlink");
    assertThat(lines(lake.publish(lake.export("mon", TABLE).mode("append").files("a")), "warnings"))
        .isEmpty();
    assertThat(lines(lake.publish(lake.export("tue", TABLE).mode("append").files("a")), "warnings"))
        .singleElement()
        .asString()
        .contains("Spectrum", "several folders");

    lake.s3.addBucket("meta");
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://meta/");
    assertThat(
            lines(lake.publish(lake.export("wed", TABLE).mode("overwrite").files("a")), "warnings"))
        .singleElement()
        .asString()
        .contains("Spectrum", "another bucket");
  }

  @Test
  void aFolderWithStraysBetweenItsPartitionsIsNotGranted() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
    for (String path : List.of("d=1/a", "d=2/a", "payroll.parquet")) {
      lake.s3.put("s3://lake/drop/" + path, ExportWriter.ids(1));
    }

    lake.publish(
        lake.export("mon", "fleet.vans")
            .with("files: ['s3://lake/drop/d=1/a', 's3://lake/drop/d=2/a']"),
        "table_format: 'symlink'");

    assertThat(lake.table("fleet.vans").storageDescriptor().additionalLocations())
        .doesNotContain("s3://lake/drop/");
  }
}
