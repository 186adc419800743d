package io.gluepublisher.format.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.fixtures.ErrorAssertions;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.table.state.FileLedger;
import io.gluepublisher.table.state.StateCodec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;

class FileIndexTest {
  private static final String NAME = IcebergFixture.NAME;
  private final IcebergFixture iceberg = new IcebergFixture();
  private final PublisherFixture lake = iceberg.lake;

  private static List<String> segmentsIn(PublisherFixture lake) {
    return lake.s3.uris("s3://lake/meta/").stream().filter(uri -> uri.endsWith(".index")).toList();
  }

  private ExportWriter append(String folder, String... files) {
    return lake.export(folder, NAME).mode("append").files(files);
  }

  /** Appends to the folders m9 to m5, each of which sorts before the last. */
  private void appendUntilIndexed(String file) {
    Stream.of("m9", "m8", "m7", "m6", "m5").forEach(folder -> lake.publish(append(folder, file)));
    assertThat(segmentsIn(lake)).hasSize(1);
  }

  private void compactAll() {
    List<DataFile> live = IcebergFixture.entries(iceberg.table().newScan());
    iceberg.commitAsEngine(
        table -> {
          var rewrite = table.newRewrite();
          live.forEach(rewrite::deleteFile);
          rewrite.addFile(iceberg.engineFile("compacted")).commit();
        });
  }

  @Test
  void appendsThatSortLastNeedNone() {
    IntStream.range(10, 20).forEach(n -> lake.publish(append("run" + n, "d=" + n / 3 + "/f")));

    assertThat(segmentsIn(lake)).isEmpty();
  }

  @Test
  void anOverwriteAndARollbackDeleteIt() {
    appendUntilIndexed("f");
    lake.rollBack(NAME);
    assertThat(segmentsIn(lake)).isEmpty();

    lake.publish(append("m4", "f"));
    assertThat(segmentsIn(lake)).hasSize(1);
    lake.publish(lake.export("a", NAME).files("f"));
    assertThat(segmentsIn(lake)).isEmpty();
    assertThat(iceberg.table().properties()).doesNotContainKey(StoredIndex.PROPERTY);
  }

  @Test
  void aReplayThatIsComparedInFullWritesNothing() {
    appendUntilIndexed("f");
    lake.calls.clear();

    lake.publish("s3://lake/m5/_manifest.json", "force: true");

    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void aFileThatAnEngineRegisteredIsNotAddedAgain() {
    appendUntilIndexed("f");
    ExportWriter export = append("c", "f");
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
    lake.publish(append("b", "f"));

    lake.publish(export);

    assertThat(iceberg.files()).containsOnlyOnce("c/f");
  }

  @Test
  void aFileThatAnEnginesRollbackBroughtBackIsNotAddedAgain() {
    lake.publish(lake.export("c", NAME).files("f"));
    long first = iceberg.table().currentSnapshot().snapshotId();
    lake.publish(lake.export("z", NAME).files("f"));
    appendUntilIndexed("f");
    iceberg.commitAsEngine(table -> table.manageSnapshots().rollbackTo(first).commit());

    lake.publish(append("c", "g"));

    assertThat(iceberg.files()).containsExactly("c/f", "c/g");
  }

  @Test
  void anOverwritesFileThatWasCompactedBeforeTheIndexIsStillRefused() {
    lake.publish(lake.export("c", NAME).files("f"));
    compactAll();
    lake.publish(append("z", "f"));
    appendUntilIndexed("f");

    ErrorAssertions.assertRejected(
        () -> lake.publish(append("c")), "LAYOUT_INVALID", "c/port/ships/f");
  }

  @Test
  void aCompactedAppendIsNotAddedAgain() {
    appendUntilIndexed("f");
    compactAll();

    lake.publish(append("m9", "g"));

    assertThat(iceberg.files()).containsExactly("m9/g", "meta/data/compacted");
  }

  @Test
  void aLateAppendStaysOutOfAPartitionThatWasReplacedSince() {
    appendUntilIndexed("d=1/f");
    String late = append("a", "d=1/f", "d=2/f").store();
    lake.publish(lake.export("b", NAME).mode("overwrite_partitions").files("d=1/f"));

    lake.publish(late);

    assertThat(iceberg.files()).containsExactly("a/d=2/f", "b/d=1/f");
  }

  @Test
  void aPartitionUnderANullsTextIsStillFound() {
    lake.environment.put("GLUE_PUBLISHER_MUTE_WARNINGS", "NULL_TEXT_IN_KEY");
    appendUntilIndexed("d=NULL/f");

    ErrorAssertions.assertRejected(
        () -> lake.publish(append("a", "d=NULL/f"), "null_partition_values: ['NULL']"),
        "SCHEMA_CONFLICT",
        "as text");
  }

  @Test
  void aLargeSegmentIsSearchedInRanges() {
    lake.publish(
        append("z", IntStream.range(0, 2000).mapToObj(n -> "f" + n).toArray(String[]::new)));
    lake.publish(append("y", "f"));
    lake.calls.clear();

    lake.publish(append("x", "f"));
    lake.publish(append("z").with("files: ['f1234']"));

    assertThat(lake.calls.requests(GetObjectRequest.class))
        .filteredOn(get -> get.key().endsWith(".index") && get.range() != null)
        .hasSize(2);
    assertThat(iceberg.files()).hasSize(2002).doesNotHaveDuplicates();
  }

  @Test
  void aSegmentThatS3RefusesIsReplaced() {
    appendUntilIndexed("f");
    String archived = segmentsIn(lake).get(0);
    lake.s3.transition(archived, "GLACIER");

    lake.publish(append("m9", "g"));

    assertThat(iceberg.files()).hasSize(6).doesNotHaveDuplicates();
    assertThat(segmentsIn(lake)).hasSize(1).doesNotContain(archived);
  }

  @Test
  void aPropertyWithoutSegmentsProvesNothing() {
    appendUntilIndexed("f");
    iceberg.commitAsEngine(
        table ->
            table
                .updateProperties()
                .set(
                    StoredIndex.PROPERTY,
                    table.properties().get(StoredIndex.PROPERTY).replaceAll("\\[\\{.*]", "[]"))
                .commit());

    lake.publish(append("m9", "g"));

    assertThat(iceberg.files()).hasSize(6).doesNotHaveDuplicates();
  }

  /** It needs the ledger and no manifest, and is the first to have read many segments. */
  private String lateAppendThatBuildsIt() {
    String late = append("z", "f").store();
    Stream.of("a", "b", "c", "d").forEach(folder -> lake.publish(append(folder, "f")));
    return late;
  }

  private String aManifest() {
    return IcebergFixture.entries(iceberg.table().newScan()).get(0).manifestLocation();
  }

  @Test
  void aDamagedManifestStopsOnlyTheBuilding() {
    String late = lateAppendThatBuildsIt();
    lake.s3.put(aManifest(), "damaged");

    assertThat(PublisherFixture.outcomes(lake.publish(late)))
        .singleElement()
        .asString()
        .contains("updated");
    assertThat(segmentsIn(lake)).isEmpty();
  }

  @Test
  void theBuildingLeavesTimeForTheCommit() {
    String late = lateAppendThatBuildsIt();
    String slow = aManifest();
    lake.calls.before(
        call -> {
          if (call.request() instanceof GetObjectRequest get && slow.endsWith(get.key())) {
            lake.clock.sleep(Duration.ofSeconds(15));
          }
        });

    lake.invoke("{\"manifest\": \"" + late + "\"}", Duration.ofSeconds(30));

    lake.calls.removeHooks();
    assertThat(iceberg.files()).contains("z/f");
    assertThat(segmentsIn(lake)).isEmpty();
  }

  @Test
  void aDryRunBuildsNone() {
    String late = lateAppendThatBuildsIt();
    String manifest = aManifest();
    lake.calls.clear();

    lake.publish(late, "dry_run: true");

    assertThat(lake.calls.writes()).isEmpty();
    assertThat(lake.calls.requests(GetObjectRequest.class))
        .noneMatch(get -> manifest.endsWith(get.key()));
  }

  /** An earlier release changes the ledger, and keeps the properties that it does not know. */
  @Test
  void aReplacementThatOnlyTheLedgerKnowsKeepsALateAppendOut() {
    appendUntilIndexed("d=1/f");
    String late = append("a", "d=1/f", "d=2/f").store();
    lake.publish(append("b", "d=3/f"));
    ExportVersion now = new ExportVersion(lake.clock.now(), lake.clock.now(), "s3://lake/c");
    String ledger = "s3://lake/meta/_glue-publisher/port/ships/earlier.ledger.json";
    lake.s3.put(
        ledger,
        StateCodec.write(
            new IcebergLedger(
                0,
                List.of(
                    new IcebergLedger.Partition(
                        List.of("1"), now, null, FileLedger.EMPTY, false)))));
    iceberg.commitAsEngine(
        table -> table.updateProperties().set(LedgerSegments.PROPERTY, ledger).commit());

    lake.publish(late);

    assertThat(iceberg.files()).contains("a/d=2/f").doesNotContain("a/d=1/f");
  }

  @ParameterizedTest
  @ValueSource(strings = {"append", "overwrite_partitions"})
  void aPartitionIsFoundAfterAnEngineHasReorderedTheKeys(String mode) {
    appendUntilIndexed("d=1/e=2/f");
    List<DataFile> live = IcebergFixture.entries(iceberg.table().newScan());
    iceberg.commitAsEngine(
        table -> {
          table.updateSpec().removeField("d").commit();
          table.updateSpec().addField("d").commit();
          var rewrite = table.newRewrite();
          live.forEach(rewrite::deleteFile);
          rewrite
              .addFile(
                  DataFiles.builder(table.spec())
                      .withPath("s3://lake/meta/port/ships/data/compacted")
                      .withPartitionPath("e=2/d=1")
                      .withFormat("parquet")
                      .withRecordCount(5)
                      .withFileSizeInBytes(1)
                      .build())
              .commit();
        });

    JsonNode result = lake.publish(lake.export("a", NAME).mode(mode).files("d=1/e=2/f"));

    assertThat(result.at("/tables/0/partitions/updated").asInt()).isOne();
    assertThat(iceberg.files()).hasSize(mode.equals("append") ? 2 : 1);
  }

  @Test
  void aPartitionThatOnlyAnEngineHasWrittenIsReplaced() {
    appendUntilIndexed("d=1/f");
    iceberg.commitAsEngine(
        table ->
            table
                .newAppend()
                .appendFile(
                    DataFiles.builder(table.spec())
                        .withPath("s3://lake/meta/port/ships/data/inserted")
                        .withPartitionPath("d=2")
                        .withFormat("parquet")
                        .withRecordCount(1)
                        .withFileSizeInBytes(1)
                        .build())
                .commit());
    lake.publish(append("b", "d=3/f"));

    lake.publish(lake.export("a", NAME).mode("overwrite_partitions").files("d=2/f"));

    assertThat(iceberg.files()).contains("a/d=2/f").doesNotContain("meta/data/inserted");
  }

  /** The second table loses its index before each step. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5})
  void resultsAreThoseWithoutAnIndex(int seed) {
    assertThat(results(seed, false, false)).isEqualTo(results(seed, true, false));
  }

  /**
   * With no overwrite, as only an index knows its paths after a compaction; and with no counts, as
   * a partition that an engine has emptied stays in the index.
   */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void filesAreThoseWithoutAnIndexAmongEngines(int seed) {
    assertThat(results(seed, false, true)).containsExactlyElementsOf(results(seed, true, true));
  }

  /** Inserts, compacts, rolls back or deletes. */
  private static void changeAsEngine(IcebergFixture iceberg, Random random, int step) {
    List<DataFile> live =
        IcebergFixture.entries(iceberg.table().newScan()).stream()
            .sorted(Comparator.comparing(DataFile::location))
            .toList();
    if (live.isEmpty()) {
      return;
    }
    var file = live.get(random.nextInt(live.size()));
    iceberg.commitAsEngine(
        table -> {
          DataFiles.Builder own =
              DataFiles.builder(table.spec())
                  .copy(file)
                  .withPath("s3://lake/meta/port/ships/data/" + step);
          Long parent = table.currentSnapshot().parentId();
          switch (random.nextInt(4)) {
            case 0 -> {
              if (table.spec().isPartitioned()) {
                own.withPartitionPath("d=" + random.nextInt(12));
              }
              table.newAppend().appendFile(own.build()).commit();
            }
            case 1 ->
                table
                    .newRewrite()
                    .validateFromSnapshot(table.currentSnapshot().snapshotId())
                    .deleteFile(file)
                    .addFile(own.build())
                    .commit();
            case 2 -> {
              if (parent != null && table.snapshot(parent) != null) {
                table.manageSnapshots().rollbackTo(parent).commit();
              }
            }
            default -> table.newDelete().deleteFile(file).commit();
          }
        });
  }

  private static List<String> results(int seed, boolean losesIndex, boolean hasEngines) {
    IcebergFixture iceberg = new IcebergFixture();
    PublisherFixture lake = iceberg.lake;
    Random random = new Random(seed);
    List<String> results = new ArrayList<>();
    List<String> waiting = new ArrayList<>();
    for (int step = 0; step < 60; step++) {
      if (losesIndex) {
        lake.context("")
            .storage()
            .delete(segmentsIn(lake).stream().map(uri -> S3Uri.parse(uri).orElseThrow()).toList());
      }
      int kind = random.nextInt(20);
      String[] files =
          Stream.generate(
                  () ->
                      (seed % 3 == 0 ? "" : "d=" + random.nextInt(12) + "/") + random.nextInt(100))
              .limit(2)
              .distinct()
              .toArray(String[]::new);
      String listed =
          Stream.of(files).map(file -> "'" + file + "'").collect(Collectors.joining(","));
      lake.export("data", NAME)
          .files(
              Stream.of(files)
                  .filter(file -> lake.s3.bytes("s3://lake/data/port/ships/" + file).isEmpty())
                  .toArray(String[]::new));
      String manifest = "s3://lake/data/" + step + "_manifest.json";
      lake.s3.put(
          manifest,
          lake.export("data", NAME)
              .mode(
                  kind == 0 && !hasEngines
                      ? "overwrite"
                      : kind < 3 ? "overwrite_partitions" : "append")
              .with("files: [" + listed + "]")
              .manifestText());
      lake.clock.sleep(Duration.ofMinutes(1));
      waiting.add(manifest);
      try {
        if (kind == 3 && !results.isEmpty()) {
          results.add(lake.rollBack(NAME).get("tables").toString());
        }
        if (hasEngines && kind > 14 && !results.isEmpty()) {
          changeAsEngine(iceberg, random, step);
        }
        while (!waiting.isEmpty() && random.nextInt(3) > 0) {
          String settings = kind == 4 ? "force: true" : "";
          JsonNode tables =
              lake.publish(waiting.remove(random.nextInt(waiting.size())), settings).get("tables");
          results.add((hasEngines ? tables.at("/0/outcome") : tables).toString());
          results.add(iceberg.files().toString());
        }
      } catch (ExportRejectedException e) {
        results.add(e.getMessage());
      }
    }
    assertThat(lake.calls.requests(GetObjectRequest.class))
        .anyMatch(get -> get.key().endsWith(".index"));
    assertThat(segmentsIn(lake)).hasSizeLessThanOrEqualTo(1);
    return results;
  }
}
