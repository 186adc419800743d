package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.PublisherFixture;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** With no setting, an export that looks cut short or old leaves the table as it was. */
class LostRowsTest {
  private static final String TABLE = "sales.orders";
  private final PublisherFixture lake = new PublisherFixture();

  @BeforeEach
  void haveAPlaceForMetadata() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
  }

  @ParameterizedTest
  @CsvSource({
    "hive,3,0,false",
    "symlink,2000,999,false",
    "iceberg,1000,499,false",
    "hive,2000,1000,true",
    "iceberg,999,1,true",
    "hive,0,0,true"
  })
  void noneOrUnderHalfOfAThousandIsRefused(String format, long before, long after, boolean passes) {
    lake.publish(rows("mon", before), "table_format: '" + format + "'");
    String manifest = rows("tue", after).store();

    if (!passes) {
      assertUntouched(manifest, "", "ROW_LOSS_REFUSED", "expected_rows", "max_row_loss");
    }
    lake.publish(manifest, passes ? "" : "max_row_loss: 100");
    assertThat(lake.table(TABLE).parameters()).containsEntry("numRows", Long.toString(after));
  }

  @ParameterizedTest
  @ValueSource(strings = {"expected_rows: 0", "files: []"})
  void anExporterCanVouchButNotAgainstASetting(String field) {
    lake.publish(rows("mon", 5));
    String manifest = rows("tue", 0).with(field).store();

    assertUntouched(manifest, "max_row_loss: 50", "ROW_LOSS_REFUSED");
    lake.publish(manifest);
    assertThat(lake.table(TABLE).parameters()).containsEntry("numRows", "0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void rowsThatAreAlreadyRewrittenAreNotGuarded(String format) {
    lake.publish(rows("mon", 2000), "table_format: '" + format + "'");
    lake.clock.sleep(Duration.ofDays(1));
    String inPlace = rows("mon", 1).store();

    assertUntouched(inPlace, "max_row_loss: 50", "ROW_LOSS_REFUSED", "already live");
    assertThat(lake.publish(inPlace).at("/tables/0/rows").asInt()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void aFileThatIsGoneFromAnotherPartitionExcusesNothing(String format) {
    lake.publish(rows("mon", 2000).files("d=2/a"), "table_format: '" + format + "'");
    lake.s3.remove("s3://lake/mon/sales/orders/d=2/a");

    assertUntouched(rows("tue", 1).mode("overwrite_partitions").store(), "", "ROW_LOSS_REFUSED");
  }

  @Test
  void aHivePartitionThatWasAppendedToIsGuardedToo() {
    lake.publish(rows("mon", 600));
    lake.publish(
        lake.export("mon", TABLE)
            .mode("append")
            .with("files: ['d=1/b']")
            .file("d=1/b", ExportWriter.ids(600)));

    assertUntouched(
        rows("tue", 1).mode("overwrite_partitions").store(), "", "ROW_LOSS_REFUSED", "1200");
  }

  @ParameterizedTest
  @CsvSource({
    "2025-12-01,2025-12-02",
    "run_20251231,run_20260101",
    "2025/12/9,2025/12/10",
    "y=2025/m=11/d=30,y=2025/m=12/d=01",
    "2025-12-01T07-00,2025-12-01T08-00",
    "2025/12/01/07,2025/12/01/08",
    "2025-12-01/070001,2025-12-02/070003",
    "2025-12-01T07:00:00.123Z,2025-12-02T07:00:01.456Z",
    "2025/2025-12-31,2026/2026-01-01",
    "2025-11,2025-12"
  })
  void anOldNightThatIsRunAgainIsRefused(String older, String newer) {
    lake.publish(rows(older, 1));
    lake.publish(rows(newer, 1));
    String again = rows(older, 1).store();

    assertUntouched(again, "", "OLD_EXPORT_REFUSED", "exported_at", "reset");
    lake.publish(again, "reset: true");
    assertThat(lake.visibleFiles(TABLE)).singleElement().asString().contains(older);
  }

  @ParameterizedTest
  @CsvSource({"eu/2025-12-02,us/2025-12-01", "run-9,run-8", "2025-12-02/9,2025-12-02/1"})
  void pathsThatDifferInMoreThanADateSayNothingOfTheOrder(String first, String second) {
    lake.publish(rows(first, 1));

    assertThat(outcomes(lake.publish(rows(second, 1)))).containsExactly(TABLE + " updated");
  }

  private ExportWriter rows(String folder, long count) {
    return lake.export(folder, TABLE).file("d=1/a", ExportWriter.ids(count));
  }

  private void assertUntouched(String manifest, String settings, String code, String... named) {
    lake.calls.clear();
    assertRejected(() -> lake.publish(manifest, settings), code, named);
    assertThat(lake.calls.writes()).isEmpty();
  }
}
