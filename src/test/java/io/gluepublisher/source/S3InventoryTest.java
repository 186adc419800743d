package io.gluepublisher.source;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ErrorAssertions.assertRetryLater;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static io.gluepublisher.source.SourceExportWriter.ignored;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.PublisherFixture;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class S3InventoryTest {
  private final PublisherFixture lake = new PublisherFixture();
  private final SourceExportWriter sources = new SourceExportWriter(lake);
  private static final String HOME = "s3://lake/photos/daily/";
  private static final String DAY = HOME + "2026-03-03T01-00Z/";
  private static final String TABLE = "s3_inventory.photos_daily";

  @BeforeEach
  void allowLists() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/lists/");
  }

  @Test
  void daysThatShareAFolderAreKeptApart() {
    List<String> files = sources.parquet(HOME + "data/a.parquet", HOME + "data/b.parquet");

    sources.sendObjectCreated(sources.inventory(DAY, "Parquet", files.subList(0, 1)));
    sources.sendObjectCreated(
        sources.inventory(HOME + "2026-03-04T01-00Z/", "Parquet", files.subList(1, 2)));

    assertThat(lake.keys(TABLE)).containsExactly("dt string");
    assertThat(lake.partitionValues(TABLE))
        .containsExactlyInAnyOrder("2026-03-03-01-00", "2026-03-04-01-00");
    assertThat(lake.visibleFiles(TABLE)).isEqualTo(files);
  }

  @Test
  void theManifestPublishesOnlyWhenItIsNamed() {
    String checksum = sources.inventory(DAY, "Parquet", sources.parquet(HOME + "data/a.parquet"));

    assertThat(ignored(sources.sendObjectCreated(DAY + "manifest.json")))
        .singleElement()
        .asString()
        .contains("manifest.checksum");
    assertThat(outcomes(lake.publish(DAY + "manifest.json"))).containsExactly(TABLE + " created");
    assertThat(outcomes(sources.sendObjectCreated(checksum))).containsExactly(TABLE + " unchanged");
  }

  @Test
  void aChecksumThatArrivesBeforeItsManifestAsksForARetry() {
    assertRetryLater(
        () -> sources.sendObjectCreated(sources.text(DAY + "manifest.checksum", "0")),
        "FILE_MISSING",
        DAY + "manifest.json");
  }

  @Test
  void itNeedsAMetadataLocation() {
    lake.environment.clear();
    String checksum = sources.inventory(DAY, "Parquet", sources.parquet(HOME + "data/a.parquet"));

    assertRejected(
        () -> sources.sendObjectCreated(checksum), "SETTING_INVALID", "metadata_location");
  }

  @ParameterizedTest
  @ValueSource(strings = {"CSV", "ORC"})
  void anotherFormatIsIgnored(String format) {
    assertThat(
            ignored(
                sources.sendObjectCreated(
                    sources.inventory(DAY, format, List.of(HOME + "data/a")))))
        .singleElement()
        .asString()
        .contains(format, "not Parquet");
  }
}
