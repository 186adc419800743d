package io.gluepublisher.source;

import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static io.gluepublisher.source.SourceExportWriter.ignored;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.PublisherFixture;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SuccessMarkerTest {
  private final PublisherFixture lake = new PublisherFixture();
  private final SourceExportWriter sources = new SourceExportWriter(lake);

  @BeforeEach
  void takeMarkers() {
    lake.environment.put("GLUE_PUBLISHER_PUBLISH_ON_SUCCESS_MARKER", "true");
  }

  @Test
  void withoutTheSettingOnlyADirectInvocationPublishes() {
    lake.environment.clear();
    sources.parquet("s3://lake/sales/orders/a");
    String marker = sources.success("s3://lake/sales/orders/");

    assertThat(ignored(sources.sendObjectCreated(marker)))
        .singleElement()
        .asString()
        .contains("publish_on_success_marker");
    assertThat(lake.calls.all()).isEmpty();
    assertThat(outcomes(lake.publish(marker))).containsExactly("sales.orders created");
  }

  @Test
  void theFolderCountsAndNotTheMarkersOwnList() {
    List<String> files = sources.parquet("s3://lake/sales/orders/a", "s3://lake/sales/orders/b");

    sources.sendObjectCreated(
        sources.json("s3://lake/sales/orders/_SUCCESS", "filenames: ['/sales/orders/a']"));

    assertThat(lake.visibleFiles("sales.orders")).isEqualTo(files);
    assertThat(lake.table("sales.orders").parameters()).containsEntry("numRows", "2");
  }

  @Test
  void aMarkerInAPartitionLeavesTheOthers() {
    for (String folder : List.of("s3://lake/sales/orders/d=1/", "s3://lake/sales/orders/d=2/")) {
      sources.parquet(folder + "a");
      sources.sendObjectCreated(sources.success(folder));
    }

    assertThat(lake.partitionValues("sales.orders")).containsExactlyInAnyOrder("1", "2");
  }

  @ParameterizedTest
  @CsvSource({
    "rds/shop/public.orders/1/, RDS",
    "sales/orders/_temporary/0/, not finished",
    "sales/orders/.spark-staging-7/, not finished"
  })
  void aMarkerThatEndsNoExportIsIgnored(String folder, String reason) {
    sources.parquet("s3://lake/" + folder + "a.parquet");

    assertThat(ignored(sources.sendObjectCreated(sources.success("s3://lake/" + folder))))
        .singleElement()
        .asString()
        .contains(reason);
    assertThat(lake.glue.tableNames()).isEmpty();
  }

  @Test
  void aCsvJobIsIgnored() {
    sources.text("s3://lake/sales/orders/part-0.csv", "1,anchor\n");

    assertThat(ignored(sources.sendObjectCreated(sources.success("s3://lake/sales/orders/"))))
        .singleElement()
        .asString()
        .contains("not Parquet");
  }
}
