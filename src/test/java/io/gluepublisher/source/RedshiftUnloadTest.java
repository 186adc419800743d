package io.gluepublisher.source;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.source.SourceExportWriter.ignored;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.PublisherFixture;
import java.util.List;
import org.junit.jupiter.api.Test;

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
}
