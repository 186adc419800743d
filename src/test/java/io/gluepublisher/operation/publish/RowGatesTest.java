package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ExportWriter.ids;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.fixtures.SdkExceptions;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;

class RowGatesTest {
  private static final String TABLE = "sales.orders";
  private final PublisherFixture lake = new PublisherFixture();

  /** The rows of the partitions 1, 2 and so on; 0 leaves one out. */
  private String export(String folder, String mode, int... rows) {
    ExportWriter export = lake.export(folder, TABLE).mode(mode);
    IntStream.range(0, rows.length)
        .filter(n -> rows[n] > 0)
        .forEach(n -> export.file("d=" + (n + 1) + "/a", ids(rows[n])));
    return export.store();
  }

  private static String replaced(JsonNode result) {
    return result.at("/tables/0/replaced_rows").toString();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void eachModeCountsWhatItReplaces(String format) {
    lake.use(format);
    assertThat(replaced(lake.publish(export("a", "overwrite", 100, 20)))).isEqualTo("0");
    assertThat(replaced(lake.publish(export("b", "overwrite_partitions", 0, 30, 5))))
        .isEqualTo("20");
    assertThat(replaced(lake.publish(export("c", "append", 0, 0, 0, 7)))).isEqualTo("0");
    assertThat(lake.published(TABLE).rows()).isEqualTo(142);
    String late = export("d", "overwrite", 90, 1);
    lake.publish(export("e", "overwrite_partitions", 0, 31));
    assertThat(replaced(lake.publish(late))).isEqualTo("112");
    assertThat(replaced(lake.publish(export("f", "overwrite", 99)))).isEqualTo("121");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void newPartitionsDoNotMakeUpForALoss(String format) {
    lake.use(format);
    lake.publish(export("a", "overwrite", 100, 500));
    String thin = export("b", "overwrite_partitions", 49, 0, 900);
    lake.calls.clear();

    assertRejected(
        () -> lake.publish(thin, "max_row_loss: '50.5 %'"),
        "ROW_LOSS_REFUSED",
        "100 rows with 49",
        "51%",
        "max_row_loss=100");
    assertThat(lake.calls.writes()).isEmpty();
    assertThat(lines(lake.publish(thin, "max_row_loss: 51, strict: true"), "warnings"))
        .anyMatch(warning -> warning.matches("ROW_LOSS: .*100 rows become 49.*"));
  }

  @Test
  void resetAndTheFinishingOfAnExportAreNeverRefused() {
    lake.publish(export("a", "overwrite", 100, 100));
    String thin = export("b", "overwrite", 1);
    lake.calls.before(
        call -> {
          if (call.is("BatchUpdatePartition")) {
            throw SdkExceptions.glue("AccessDeniedException", "no");
          }
        });
    assertRejected(() -> lake.publish(thin), "ACCESS_DENIED");
    lake.calls.removeHooks();
    assertThat(outcomes(lake.publish(thin, "max_row_loss: 0"))).containsExactly(TABLE + " updated");

    lake.publish(export("c", "overwrite", 100));
    assertThat(outcomes(lake.publish(thin, "max_row_loss: 0, reset: true")))
        .containsExactly(TABLE + " updated");
  }

  @Test
  void anAppendToAHiveFolderDoesNotSwitchTheLimitOff() {
    lake.publish(lake.export("a", TABLE).files("d=1/a"));
    lake.publish(lake.export("a", TABLE).mode("append").with("files: ['d=1/b']").files("d=1/b"));

    assertRejected(
        () -> lake.publish(lake.export("b", TABLE).files("d=1/a"), "max_row_loss: 10"),
        "ROW_LOSS_REFUSED",
        "2 rows with 1");
  }

  @Test
  void anUnknownCountIsNullAndWarnsOnlyUnderALimit() {
    lake.publish(lake.export("a", TABLE).files("a"));
    Map<String, String> uncounted = new HashMap<>(lake.table(TABLE).parameters());
    uncounted.remove("numRows");
    lake.edit(TABLE, input -> input.parameters(uncounted));
    String next = lake.export("b", TABLE).files("a").store();

    assertThat(lines(lake.publish(next, "dry_run: true"), "warnings")).isEmpty();
    JsonNode result = lake.publish(next, "max_row_loss: 10");
    assertThat(replaced(result)).isEqualTo("null");
    assertThat(lines(result, "warnings")).singleElement().asString().startsWith("ROW_LOSS_UNKNOWN");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-1", "101", "0,5", "half", "20%%"})
  void aLimitIsAPercentage(String text) {
    assertRejected(
        () -> lake.publish(export("a", "overwrite", 1), "max_row_loss: '" + text + "'"),
        "SETTING_INVALID",
        "max_row_loss");
  }

  @Test
  void expectedRowsMustMatchTheFooters() {
    assertRejected(
        () -> lake.publish(lake.export("a", TABLE).with("expected_rows: 3").files("a", "b")),
        "ROW_COUNT_MISMATCH",
        "is 3",
        "count 2");
    assertRejected(
        () -> lake.publish(lake.export("a", TABLE).with("expected_rows: '2'")),
        "MANIFEST_INVALID",
        "expected_rows");
    assertThat(lake.calls.writes()).isEmpty();
    assertThat(outcomes(lake.publish(lake.export("a", TABLE).with("expected_rows: 2"))))
        .containsExactly(TABLE + " created");
  }

  @Test
  void allOrNothingWritesNoTableOrReadsEachFooterOnce() {
    String bad =
        lake.export("a", TABLE)
            .files("a")
            .table("sales", "items")
            .with("expected_rows: 2")
            .files("a")
            .store();
    assertRejected(
        () -> lake.publish(bad, "all_or_nothing: true"),
        "ROW_COUNT_MISMATCH",
        "sales.items",
        "no table was written");
    assertThat(lake.calls.writes()).isEmpty();

    String good = lake.export("b", TABLE).files("a").table("sales", "items").files("a").store();
    lake.calls.clear();
    assertThat(lake.publish(good, "all_or_nothing: true").at("/counts/created").asInt())
        .isEqualTo(2);
    assertThat(lake.calls.requests(GetObjectRequest.class))
        .extracting(GetObjectRequest::key)
        .hasSize(3)
        .doesNotHaveDuplicates();
    assertRejected(
        () -> lake.publish(good, "all_or_nothing: true, shard: '0/2'"), "SETTING_INVALID", "shard");
  }

  @Test
  void aPlanShowsCommentsAndParameters() {
    lake.publish(
        lake.export("a", TABLE).with("description: 'Old', parameters: {team: 'x'}").files("a"));
    String next =
        lake.export("b", TABLE)
            .with(
                "description: 'New', parameters: {team: 'y'}, columns: [{name: 'id', comment: '100%', parameters: {pii: 'no'}}]")
            .files("a")
            .store();

    assertThat(lines(lake.publish(next, "dry_run: true"), "changes"))
        .containsExactly(
            "changed description to 'New'",
            "added comment on id '100%'",
            "added parameter pii on id 'no'",
            "changed parameter team to 'y'");
  }

  @Test
  void aStaleResultNamesTheExportThatTheTableShows() {
    String old = export("a", "overwrite", 1);
    String newer = export("b", "overwrite", 1);
    lake.publish(newer);

    assertThat(lake.publish(old).at("/tables/0/current_manifest").asText()).isEqualTo(newer);
  }
}
