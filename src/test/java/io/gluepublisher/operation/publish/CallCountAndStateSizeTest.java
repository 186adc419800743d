package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.PublisherFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CallCountAndStateSizeTest {
  private static final String TABLE = "sales.orders";
  private final PublisherFixture lake = new PublisherFixture();

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink"})
  void onePartitionCostsTheSameOnALargeTable(String format) {
    use(format);
    lake.publish(lake.export("small", TABLE).mode("overwrite").files("d=0/a"));
    List<String> onSmall =
        callsOf(lake.export("one", TABLE).mode("overwrite_partitions").files("d=new/a").store());
    lake.publish(
        lake.export("large", TABLE)
            .mode("overwrite")
            .files(IntStream.range(0, 1200).mapToObj(n -> "d=" + n + "/a").toArray(String[]::new)));

    List<String> onLarge =
        callsOf(lake.export("two", TABLE).mode("overwrite_partitions").files("d=new/a").store());

    assertThat(onLarge).containsExactlyInAnyOrderElementsOf(onSmall).hasSizeLessThanOrEqualTo(12);
    assertThat(lake.partitions(TABLE)).hasSize(1201);
  }

  @Test
  void aReplayReadsOnlyTheManifestTheTableAndOnePageOfItsFolder() {
    String manifest = lake.export("run", TABLE).mode("overwrite").files("d=1/a").store();
    lake.publish(manifest);

    assertThat(callsOf(manifest))
        .containsExactlyInAnyOrder("GetObject", "GetTable", "ListObjectsV2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink"})
  void stateStopsGrowingAndAForgottenReplayStillWritesNothing(String format) {
    use(format);
    List<String> manifests = new ArrayList<>();
    List<Integer> sizes = new ArrayList<>();
    for (int n = 100; n < 300; n++) {
      String manifest = lake.export("run" + n, TABLE).mode("append").files("d=" + n + "/a").store();
      lake.publish(manifest);
      manifests.add(manifest);
      sizes.add(lake.table(TABLE).parameters().get("glue_publisher.state").length());
    }
    assertThat(sizes.get(199)).isEqualTo(sizes.get(60)).isLessThan(4096);
    lake.calls.clear();

    assertThat(outcomes(lake.publish(manifests.get(0)))).containsExactly(TABLE + " unchanged");

    assertThat(lake.calls.writes()).isEmpty();
    assertThat(lake.visibleFiles(TABLE)).hasSize(200);
    assertThat(lake.glue.archivedVersions("sales", "orders")).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "hive, append",
    "hive, overwrite_partitions",
    "symlink, append",
    "symlink, overwrite_partitions"
  })
  void aNewPartitionCostsNoMoreAfterManyExports(String format, String mode) {
    use(format);
    List<Integer> dear = new ArrayList<>();
    for (int n = 100; n < 230; n++) {
      List<String> calls =
          callsOf(lake.export("run" + n, TABLE).mode(mode).files("d=" + n + "/a").store());
      if (calls.size() > 12) {
        dear.add(n);
      }
    }

    // When AdditionalLocations fills up, one export looks for the entries that are no longer used.
    assertThat(dear)
        .isEqualTo(format.equals("symlink") && !mode.equals("append") ? List.of(200) : List.of());
  }

  private List<String> callsOf(String manifest) {
    lake.calls.clear();
    lake.publish(manifest);
    return lake.calls.operations();
  }

  private void use(String format) {
    lake.s3.addBucket("meta");
    lake.environment.putAll(
        Map.of(
            "GLUE_PUBLISHER_TABLE_FORMAT",
            format,
            "GLUE_PUBLISHER_METADATA_LOCATION",
            "s3://meta/"));
  }
}
