package io.gluepublisher.source;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.source.SourceExportWriter.ignored;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.IcebergEngine;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedshiftUnloadTest {
  private final PublisherFixture lake = new PublisherFixture();
  private final SourceExportWriter sources = new SourceExportWriter(lake);

  @Test
  void unloadsThatShareAFolderShowOnlyTheirOwnSlices() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/lists/");
    sources.parquet("s3://lake/tickit/venue_0064_part_00.parquet");

    for (String name : List.of("venue", "event")) {
      List<String> files = sources.parquet("s3://lake/tickit/" + name + "_0000_part_00.parquet");
      sources.sendObjectCreated(sources.unload("s3://lake/tickit/" + name + "_manifest", files));

      assertThat(lake.visibleFiles("tickit." + name)).isEqualTo(files);
    }
  }

  @Test
  void aManifestAmongTheDataNeedsAMetadataLocation() {
    String manifest =
        sources.unload(
            "s3://lake/tickit/sales/manifest",
            sources.parquet("s3://lake/tickit/sales/0000_part_00.parquet"));

    assertRejected(
        () -> sources.sendObjectCreated(manifest), "STRAY_FILES", manifest, "metadata_location");
  }

  @Test
  void aVerboseManifestTypesTheKeys() {
    List<String> files =
        sources.parquet("s3://lake/tickit/sales/day=2025-12-10/0000_part_00.parquet");

    sources.sendObjectCreated(
        sources.json(
            "s3://lake/tickit/sales/manifest",
            """
            entries: [{url: '%s', meta: {record_count: 1}}],
            schema: {elements: [{name: 'id', type: {base: 'bigint'}}, {name: 'day', type: {base: 'date'}}]}\
            """
                .formatted(files.get(0))));

    assertThat(lake.keys("tickit.sales")).containsExactly("day date");
    assertThat(lake.columns("tickit.sales")).containsExactly("id bigint");
    assertThat(lake.visibleFiles("tickit.sales")).isEqualTo(files);
  }

  @Test
  void anUnloadIntoOnePartitionLeavesTheOthers() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/lists/");
    for (String folder : List.of("s3://lake/tickit/sales/d=1/", "s3://lake/tickit/sales/d=2/")) {
      sources.sendObjectCreated(
          sources.unload(folder + "manifest", sources.parquet(folder + "0000_part_00.parquet")));
    }

    assertThat(lake.partitionValues("tickit.sales")).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void aTextUnloadIsIgnored() {
    String file = sources.text("s3://lake/tickit/venue_0000_part_00", "1|Harbour Hall\n");

    assertThat(
            ignored(
                sources.sendObjectCreated(
                    sources.unload("s3://lake/tickit/venue_manifest", List.of(file)))))
        .singleElement()
        .asString()
        .contains("FORMAT AS PARQUET");
  }

  @Test
  void aManifestForCopyIsIgnored() {
    sources.parquet("s3://lake/load/a.parquet");
    String manifest =
        sources.json(
            "s3://lake/load/manifest",
            "entries: [{url: 's3://lake/load/a.parquet', mandatory: true}]");

    assertThat(ignored(sources.sendObjectCreated(manifest)))
        .singleElement()
        .asString()
        .contains("COPY");
  }

  private String unload(String prefix, String... days) {
    return sources.unload(
        "s3://lake/" + prefix + "manifest",
        sources.parquet(
            Stream.of(days)
                .map(day -> "s3://lake/" + prefix + day + "0000_part_00.parquet")
                .toArray(String[]::new)));
  }

  private List<String> folders() {
    return lake.visibleFiles("tickit.sales").stream()
        .map(file -> file.replaceAll("s3://lake/|tickit/sales/|/0000.*", ""))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void aPartitionedUnloadReplacesItsOwnPartitionsAndThoseElsewhere(String format) {
    lake.use(format);
    lake.publish(unload("a/tickit/sales/", "d=1/", "d=2/"));
    lake.publish(unload("a/tickit/sales/", "d=2/", "d=3/"));
    lake.publish(unload("a/tickit/sales/"));
    assertThat(folders()).containsExactly("a/d=1", "a/d=2", "a/d=3");
    lake.publish(lake.export("b", "tickit.sales").mode("overwrite_partitions").files("d=2/0000"));
    lake.publish(unload("b/tickit/sales/", "d=4/"));
    assertThat(folders()).containsExactly("b/d=2", "b/d=4");
    lake.rollBack("tickit.sales");
    assertThat(folders()).containsExactly("a/d=1", "a/d=3", "b/d=2");
    String late = unload("c/tickit/sales/", "d=5/");
    lake.publish(unload("d/tickit/sales/", "e=1/"));
    assertThat(PublisherFixture.outcomes(lake.publish(late))).containsExactly("tickit.sales stale");
    assertThat(folders()).containsExactly("d/e=1");
  }

  @Test
  void partitionsThatAnEngineHasCompactedStay() {
    lake.use("iceberg");
    lake.publish(unload("tickit/sales/", "d=1/"));
    org.apache.iceberg.Table engine = IcebergEngine.open(lake, "tickit.sales");
    IcebergEngine.insert(lake, engine);
    engine.newDelete().deleteFile("s3://lake/tickit/sales/d=1/0000_part_00.parquet").commit();
    lake.publish(unload("tickit/sales/", "d=2/"));
    assertThat(folders()).hasSize(2);
  }

  @Test
  void otherKeysInTheSameFolderNeedAResetWhichElseKeepsThePartitions() {
    lake.publish(unload("tickit/sales/", "d=1/"));
    lake.publish(unload("tickit/sales/", "d=2/"), "reset: true");
    assertThat(folders()).containsExactly("d=1", "d=2");
    String manifest = unload("tickit/sales/", "month=1/");
    assertRejected(() -> lake.publish(manifest), "SCHEMA_CONFLICT", "once with reset");
    lake.publish(manifest, "reset: true");
    assertThat(folders()).containsExactly("month=1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void aLateUnloadToAnotherFolderStillRemovesWhatCameBeforeIt(String format) {
    lake.use(format);
    lake.publish(unload("a/tickit/sales/", "d=1/"));
    String late = unload("b/tickit/sales/", "d=2/");
    lake.publish(unload("a/tickit/sales/", "d=3/"));
    lake.publish(late);
    assertThat(folders()).containsExactly("a/d=3");
  }
}
