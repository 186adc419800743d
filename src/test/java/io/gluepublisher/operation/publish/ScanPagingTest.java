package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ExportWriter.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.ParquetFooters;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.stream.IntStream;
import org.apache.parquet.format.SchemaElement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Footers are read while the listing is still being paged; the page size changes no result. */
class ScanPagingTest {
  private final PublisherFixture lake = new PublisherFixture();
  private final ExportWriter export = lake.export("mon", "port.ships");

  @Test
  void filesNewerThanTheManifestAreExcludedEvenOnTheFirstPage() {
    lake.s3.pageSize(1);
    String manifest = export.files("b").store();
    lake.s3.put("s3://lake/mon/port/ships/a", ids(7));

    assertThat(lake.publish(manifest, "mute_warnings: 'LATER_FILE'").at("/tables/0/rows").asInt())
        .isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "m", "z"})
  void aBrokenFileOnAnyPageStopsTheTable(String name) {
    lake.s3.pageSize(1);
    IntStream.range(0, 12).forEach(n -> export.files("f" + n));
    String manifest = export.file(name + ".parquet", new byte[20]).store();

    assertRejected(() -> lake.publish(manifest), "FILE_NOT_PARQUET", name + ".parquet");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {50, 200, 1_000})
  void aFooterLongerThanTheEarlierOnesIsReadWhole(int columns) {
    // With one file a page, the short footer is read before the long one.
    lake.s3.pageSize(1);
    SchemaElement[] wide =
        IntStream.range(0, columns)
            .mapToObj(n -> ParquetFooters.string("c".repeat(200) + n))
            .toArray(SchemaElement[]::new);

    lake.publish(
        export.files("a").file("b", ParquetFooters.file(5, wide)),
        "mute_warnings: 'UNRELATED_COLUMNS'");

    assertThat(lake.columns("port.ships")).hasSize(columns + 1);
    assertThat(lake.table("port.ships").parameters()).containsEntry("numRows", "6");
  }
}
