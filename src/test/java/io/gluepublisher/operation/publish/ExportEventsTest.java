package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ErrorAssertions.assertRetryLater;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.LambdaContext;
import io.gluepublisher.fixtures.LooseJson;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.operation.TableGlob;
import io.gluepublisher.operation.status.HistoryReport;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the next job is told, and what the catalog says of who did it. */
class ExportEventsTest {
  private final PublisherFixture lake = new PublisherFixture();

  ExportEventsTest() {
    lake.environment.put("GLUE_PUBLISHER_EVENT_BUS", "default");
    lake.route("location: s3://lake/");
  }

  private String export(String folder) {
    return lake.export(folder)
        .with("export_id: '" + folder + "'")
        .table("sales", "orders")
        .files("d=1/a")
        .table("sales", "items")
        .files("a")
        .store();
  }

  @Test
  void theLastShardAnnouncesTheExport() {
    String manifest = export("mon");
    lake.publish(manifest, "dry_run: true");
    lake.publish(manifest, "shard: '0/2'");
    assertThat(lake.sent("Export Published")).isEmpty();

    lake.publish(manifest, "shard: '1/2'");

    assertThat(lake.sent("Export Published"))
        .containsExactly(
            LooseJson.fields(
                "manifest: '"
                    + manifest
                    + "', export_id: 'mon', exported_at: '2026-03-04T05:06:07Z', route: 'one', tables: ['sales.items', 'sales.orders'], truncated: false, counts: {created: 2, updated: 0, unchanged: 0, skipped: 0, stale: 0}"));
  }

  @Test
  void aStaleExportIsNotAnnounced() {
    String older = export("mon");
    lake.publish(export("tue"));
    lake.publish(older);

    assertThat(lake.sent("Export Published"))
        .extracting(event -> event.get("export_id").asText())
        .containsExactly("tue");
  }

  @Test
  void aReplaySendsWhatCouldNotBeSent() {
    String manifest = export("mon");
    lake.events.refuseEntries(
        entry ->
            Optional.of("InternalFailure")
                .filter(unused -> entry.detailType().startsWith("Export")));
    assertRetryLater(() -> lake.publish(manifest), "AWS_UNAVAILABLE");
    lake.events.refuseEntries(entry -> Optional.empty());

    lake.publish(manifest);

    assertThat(lake.sent("Export Published")).hasSize(1);
    assertThat(lake.sent("Export Rejected")).isEmpty();
  }

  @Test
  void anExportIsRejectedOnlyOnceARetryWillNotHelp() {
    String manifest = lake.export("mon", "sales.orders").with("files: ['a']").store();
    assertRetryLater(() -> lake.publish(manifest), "FILE_MISSING");
    assertThat(lake.sent("Export Rejected")).isEmpty();
    lake.clock.sleep(Duration.ofHours(1));
    assertRejected(() -> lake.publish(manifest), "FILE_MISSING");
    lake.s3.put(manifest, "{");
    assertRejected(() -> lake.publish(manifest), "MANIFEST_INVALID");

    assertThat(lake.sent("Export Rejected"))
        .allMatch(event -> event.get("route").asText().equals("one") && event.has("export_id"))
        .extracting(event -> event.at("/errors/0/code").asText())
        .containsExactly("FILE_MISSING", "MANIFEST_INVALID");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void aTablesEventNamesItsFirstChangedPartitions(String format) {
    lake.use(format);
    lake.publish(
        lake.export("mon", "sales.orders")
            .files(IntStream.range(0, 150).mapToObj(n -> "d=" + n + "/a").toArray(String[]::new)));
    lake.publish(lake.export("tue", "sales.orders").mode("overwrite_partitions").files("d=7/a"));
    lake.rollBack("sales.orders");

    List<JsonNode> events = lake.sent("Table Published");
    assertThat(events.get(0).get("changed_partitions")).hasSize(100);
    assertThat(events.subList(1, 3))
        .allMatch(event -> event.get("changed_partitions").toString().equals("[{\"d\":\"7\"}]"));
    assertThat(events.get(2).get("export_id")).isEqualTo(events.get(0).get("export_id"));
  }

  @Test
  void theHistorySaysWho() {
    lake.publish(export("mon"));
    lake.publish(export("tue"));
    lake.rollBack("sales.orders");

    JsonNode history =
        HistoryReport.of(lake.context(""), new TableGlob("sales.orders")).json().get("history");
    assertThat(history.get(0).get("published_by").asText())
        .isEqualTo(
            new LambdaContext(Duration.ZERO).getFunctionName()
                + " "
                + new LambdaContext(Duration.ZERO).getAwsRequestId());
    assertThat(history.get(0).get("rolled_back_by").asText()).isEqualTo(PublisherFixture.CALLER);
    assertThat(history.get(0).get("rolled_back_at").asText())
        .isEqualTo(lake.clock.now().toString());
    assertThat(history.get(1).get("rolled_back_by").isNull()).isTrue();
  }

  @Test
  void aNewDatabaseHasAFolderOfItsOwn() {
    lake.use("iceberg");
    lake.publish(export("mon"));

    String location = lake.glue.database("sales").locationUri();
    assertThat(location).startsWith("s3://lake/meta/");
    assertThat(lake.s3.uris(location)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void aScanThatFindsWhatAStreamPublishedAnnouncesNothing(String format) {
    lake.use(format);
    lake.route("location: s3://lake/web/, publish_on_files: true");
    for (int day = 1; day <= 3; day++) {
      lake.stream(click(day));
      assertThat(outcomes(lake.invoke(LooseJson.fields("location: 's3://lake/web/'"))))
          .containsExactly("web.clicks unchanged");
    }

    assertThat(lake.sent("Table Published")).hasSize(3);
    assertThat(lake.published("web.clicks").history().entries()).hasSize(1);
  }

  @Test
  void anInterruptedStreamStillNamesItsPartition() {
    lake.route("location: s3://lake/web/, publish_on_files: true");
    lake.stream(click(1));
    lake.calls.before(
        call -> {
          if (call.is("UpdateTable") && lake.partitions("web.clicks").size() == 2) {
            throw new IllegalStateException("the function has died");
          }
        });
    String second = click(2);
    assertThat(lake.stream(second)).containsExactly(second);
    assertThat(lake.sent("Table Published")).hasSize(1);
    lake.calls.removeHooks();
    lake.clock.sleep(Duration.ofHours(1));

    lake.stream(click(3));

    assertThat(lake.sent("Table Published"))
        .extracting(event -> event.at("/changed_partitions/0/d").asText())
        .containsExactly("1", "2", "3");
  }

  private String click(int day) {
    String uri = "s3://lake/web/clicks/d=" + day + "/a";
    lake.s3.put(uri, ExportWriter.ids(1));
    return uri;
  }

  @Test
  void aTableThatAwaitsItsTagsIsNotIn() {
    lake.route(
        "location: s3://lake/, glue_skip_existing: true, lf_tags: {tables: {orders: {tier: gold}}}");
    String manifest = export("mon");
    assertRejected(() -> lake.publish(manifest, "include: 'sales.orders'"), "AWS_REFUSED");

    List<Optional<PublishException>> faults =
        Stream.of("0/2", "1/2")
            .map(
                shard ->
                    UnexpectedErrors.faultOf(
                        () -> lake.publish(manifest, "shard: '" + shard + "'")))
            .toList();

    assertThat(faults).filteredOn(Optional::isPresent).hasSize(1);
    assertThat(lake.sent("Export Published")).isEmpty();
  }
}
