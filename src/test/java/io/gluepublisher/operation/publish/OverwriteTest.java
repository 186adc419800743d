package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ExportWriter.ids;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.CallLog;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.UpdateTableRequest;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;

class OverwriteTest {
  private static final String TABLE = "port.ships";

  private final PublisherFixture lake = new PublisherFixture();

  @Test
  void aNewExportMovesTheTableWithoutArchivingAVersion() {
    lake.publish(lake.export("mon", TABLE).file("a", ids(2)));
    lake.calls.clear();

    JsonNode result = lake.publish(lake.export("tue", TABLE).file("a", ids(5)));

    assertThat(outcomes(result)).containsExactly("port.ships updated");
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/tue/port/ships/a");
    assertThat(lake.table(TABLE).parameters()).containsEntry("numRows", "5");
    assertThat(lake.calls.writes())
        .extracting(CallLog.LoggedCall::operation)
        .containsOnly("UpdateTable");
    assertThat(lake.calls.requests(UpdateTableRequest.class))
        .allMatch(update -> update.versionId() != null);
    assertThat(lake.glue.archivedVersions("port", "ships")).isZero();
  }

  @Test
  void aSchemaChangeIsReportedReachesPartitionsAndArchivesOneVersion() {
    lake.publish(
        lake.export("mon", TABLE)
            .file("flag=se/a", DuckParquet.of("SELECT 1 AS id, 'x' AS owner")));

    JsonNode result =
        lake.publish(
            lake.export("tue", TABLE)
                .file("flag=se/a", DuckParquet.of("SELECT 1 AS id, 2.5::DOUBLE AS beam")));

    assertThat(lake.columns(TABLE)).containsExactly("id int", "beam double");
    assertThat(lake.partitions(TABLE).get(0).storageDescriptor().columns())
        .extracting(Column::name)
        .containsExactly("id", "beam");
    assertThat(lines(result, "changes"))
        .contains("added column beam double")
        .anyMatch(change -> change.contains("owner"));
    assertThat(lake.glue.archivedVersions("port", "ships")).isOne();
  }

  @Test
  void filesRewrittenInTheSameFolderRefreshTheStatistics() {
    lake.publish(lake.export("now", TABLE).file("flag=se/a", ids(2)));

    lake.publish(lake.export("now", TABLE).file("flag=se/a", ids(9)));

    assertThat(lake.table(TABLE).parameters()).containsEntry("numRows", "9");
    assertThat(lake.partitions(TABLE).get(0).parameters()).containsEntry("numRows", "9");
  }

  @Test
  void keysCanComeChangeAndGoEvenUnderAnIndex() {
    lake.glue.indexPolls(2);
    lake.publish(lake.export("mon", TABLE).files("a"));

    lake.publish(
        lake.export("tue", TABLE).with("partition_indexes: [['flag']]").files("flag=se/a"));
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/tue/port/ships/flag=se/a");
    assertThat(lake.glue.indexes("port", "ships")).hasSize(1);

    lake.publish(lake.export("wed", TABLE).files("year=2026/kind=tug/a"));
    assertThat(lake.keys(TABLE)).containsExactly("year string", "kind string");
    assertThat(lake.partitionValues(TABLE)).containsExactly("2026/tug");

    lake.publish(lake.export("thu", TABLE).files("a"));
    assertThat(lake.partitions(TABLE)).isEmpty();
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/thu/port/ships/a");
  }

  @Test
  void descriptionsAndCommentsStayUntilAManifestReplacesThem() {
    lake.publish(
        lake.export("mon", TABLE)
            .with(
                "description: 'Hulls', parameters: {team: 'pilots', tier: '2'}, columns: [{name:"
                    + " 'id', comment: 'IMO'}]")
            .files("a"));

    lake.publish(lake.export("tue", TABLE).with("parameters: {tier: '1'}").files("a"));

    Table table = lake.table(TABLE);
    assertThat(table.description()).isEqualTo("Hulls");
    assertThat(table.parameters()).contains(entry("team", "pilots"), entry("tier", "1"));
    assertThat(table.storageDescriptor().columns().get(0).comment()).isEqualTo("IMO");
  }

  @Test
  void aReplayReadsOnlyTheManifestAndWritesNothing() {
    String manifest =
        lake.export("mon")
            .table("port", "ships")
            .files("flag=se/a")
            .table("port", "cranes")
            .files("a")
            .store();
    lake.publish(manifest);
    lake.calls.clear();

    assertThat(outcomes(lake.publish(manifest)))
        .containsExactly("port.ships unchanged", "port.cranes unchanged");
    assertThat(lake.calls.writes()).isEmpty();
    assertThat(lake.calls.requests(GetObjectRequest.class))
        .extracting(GetObjectRequest::key)
        .containsExactly("mon/_manifest.json");
  }

  @Test
  void aReplayFindsEveryTableThroughShortPages() {
    ExportWriter export = lake.export("mon");
    IntStream.range(0, 120).forEach(n -> export.table("port", "t" + n).files("a"));
    String manifest = export.store();
    lake.publish(manifest);
    lake.glue.pageSize(9);
    lake.calls.clear();

    assertThat(lake.publish(manifest).at("/counts/unchanged").asInt()).isEqualTo(120);
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void anOlderExportIsStaleThoughItIsStoredLater() {
    lake.publish(lake.export("tue", TABLE).files("a"));
    String older =
        lake.export("mon")
            .with("exported_at: '2026-03-02T00:00:00Z'")
            .table("port", "ships")
            .files("a")
            .store();
    lake.calls.clear();

    assertThat(outcomes(lake.publish(older))).containsExactly("port.ships stale");
    assertThat(lake.calls.writes()).isEmpty();
  }
}
