package io.gluepublisher.source;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRetryLater;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static io.gluepublisher.source.SourceExportWriter.ignored;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.List;
import org.junit.jupiter.api.Test;

class LakeXpressTest {
  private final PublisherFixture lake = new PublisherFixture();
  private final SourceExportWriter sources = new SourceExportWriter(lake);

  @Test
  void theSchemasAndTheRunsManifestsShowTheSameFiles() {
    List<String> files = sources.parquet("s3://lake/lx/tpch/customer/a.parquet");
    sources.json("s3://lake/lx/tpch/customer.cdm.json", "definitions: []");

    sources.sendObjectCreated(sources.lakeXpress("s3://lake/lx/tpch/"));
    JsonNode run = sources.sendObjectCreated(sources.lakeXpress("s3://lake/lx/"));

    assertThat(ignored(run)).isEmpty();
    assertThat(lake.glue.tableNames()).containsExactly("tpch.customer");
    assertThat(lake.visibleFiles("tpch.customer")).isEqualTo(files);
  }

  @Test
  void aRunsManifestTakesItsSchemasTimestamp() {
    lake.environment.put("GLUE_PUBLISHER_PUBLISH_TABLE_PATTERN", "{table}_{timestamp}");
    sources.parquet("s3://lake/lx/tpch/customer/a.parquet");

    sources.sendObjectCreated(sources.lakeXpress("s3://lake/lx/tpch/"));
    sources.sendObjectCreated(sources.lakeXpress("s3://lake/lx/"));

    assertThat(lake.glue.tableNames()).containsExactly("tpch.customer_20260304_050607");
  }

  @Test
  void anOlderRunsManifestIsStale() {
    sources.parquet("s3://lake/mon/tpch/customer/a");
    String monday = sources.lakeXpress("s3://lake/mon/");
    List<String> newer = sources.parquet("s3://lake/tue/tpch/customer/a");
    sources.sendObjectCreated(sources.lakeXpress("s3://lake/tue/"));

    assertThat(outcomes(sources.sendObjectCreated(monday))).containsExactly("tpch.customer stale");
    assertThat(lake.visibleFiles("tpch.customer")).isEqualTo(newer);
  }

  @Test
  void aManifestThatArrivesBeforeItsFilesAsksForARetry() {
    assertRetryLater(
        () -> sources.sendObjectCreated(sources.lakeXpress("s3://lake/lx/")), "FILE_MISSING");
  }
}
