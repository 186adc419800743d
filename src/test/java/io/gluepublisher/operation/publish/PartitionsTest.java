package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ExportWriter.ids;
import static io.gluepublisher.fixtures.LooseJson.fields;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.Partition;

class PartitionsTest {
  private static final String TABLE = "port.calls";

  private final PublisherFixture lake = new PublisherFixture();

  @Test
  void eachFolderIsAPartitionWithItsOwnStatistics() {
    lake.publish(
        lake.export("mon", TABLE)
            .with("partition_keys: [{name: 'year', type: 'int'}, {name: 'quay'}]")
            .file("year=2025/quay=n/a", ids(2))
            .file("year=2025/quay=n/b", ids(3))
            .file("year=2026/quay=s%2Fe/a", ids(7)));

    assertThat(lake.keys(TABLE)).containsExactly("year int", "quay string");
    assertThat(lake.partitions(TABLE))
        .extracting(
            Partition::values,
            p -> p.storageDescriptor().location(),
            p -> p.parameters().get("numRows"),
            p -> p.parameters().get("numFiles"))
        .containsExactly(
            tuple(List.of("2025", "n"), "s3://lake/mon/port/calls/year=2025/quay=n/", "5", "2"),
            tuple(
                List.of("2026", "s/e"),
                "s3://lake/mon/port/calls/year=2026/quay=s%2Fe/",
                "7",
                "1"));
    assertThat(lake.partitions(TABLE))
        .allSatisfy(
            partition ->
                assertThat(partition.storageDescriptor().columns())
                    .extracting(Column::name)
                    .containsExactly("id"));
    assertThat(lake.table(TABLE).parameters())
        .contains(entry("numRows", "12"), entry("numFiles", "3"));
  }

  @Test
  void aKeyTakesItsTypeFromTheFilesAndIsNotAlsoAColumn() {
    byte[] file = DuckParquet.of("SELECT 1 AS id, DATE '2026-03-01' AS day");

    lake.publish(
        lake.export("mon", TABLE)
            .with("columns: [{name: 'day', comment: 'Arrival'}]")
            .file("Day=2026-03-01/a", file));

    assertThat(lake.keys(TABLE)).containsExactly("day date");
    assertThat(lake.table(TABLE).partitionKeys().get(0).comment()).isEqualTo("Arrival");
    assertThat(lake.columns(TABLE)).containsExactly("id int");
  }

  @ParameterizedTest
  @ValueSource(ints = {1_000, 7})
  void manyPartitionsAreAddedMovedAndRemovedAtAnyPageSize(int pageSize) {
    lake.glue.pageSize(pageSize);
    lake.s3.pageSize(pageSize);
    lake.publish(lake.export("mon", TABLE).files(numbered(0, 260)));

    JsonNode result = lake.publish(lake.export("tue", TABLE).files(numbered(60, 390)));

    assertThat(result.at("/tables/0/partitions"))
        .isEqualTo(fields("added: 130, updated: 200, removed: 60"));
    assertThat(lake.visibleFiles(TABLE))
        .containsExactlyElementsOf(
            Stream.of(numbered(60, 390))
                .map(path -> "s3://lake/tue/port/calls/" + path)
                .sorted()
                .toList());
    assertThat(lake.table(TABLE).parameters()).containsEntry("numRows", "330");
  }

  @Test
  void unprocessedKeysAreAskedForAgain() {
    lake.publish(lake.export("mon", TABLE).files(numbered(0, 30)));
    lake.glue.pageSize(2);

    JsonNode result =
        lake.publish(lake.export("tue", TABLE).mode("overwrite_partitions").files(numbered(5, 32)));

    assertThat(result.at("/tables/0/partitions"))
        .isEqualTo(fields("added: 2, updated: 25, removed: 0"));
    assertThat(lake.visibleFiles(TABLE))
        .hasSize(32)
        .filteredOn(uri -> uri.contains("/mon/"))
        .hasSize(5);
  }

  @ParameterizedTest
  @CsvSource({"n=1/a,n=one/a", "n=1/a,m=1/a", "n=1/a,a", "n=1/a,n=1/m=2/a"})
  void foldersThatDoNotAgreeWriteNothing(String first, String second) {
    String manifest =
        lake.export("mon", TABLE)
            .with("partition_keys: [{name: 'n', type: 'int'}]")
            .files(first, second)
            .store();

    assertRejected(() -> lake.publish(manifest), "LAYOUT_INVALID", TABLE);
    assertThat(lake.calls.writes()).isEmpty();
  }

  private static String[] numbered(int from, int to) {
    return IntStream.range(from, to).mapToObj(n -> "n=" + n + "/a").toArray(String[]::new);
  }
}
