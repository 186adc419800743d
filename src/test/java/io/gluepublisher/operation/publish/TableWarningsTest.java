package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.glue.model.GetTablesRequest;

/** The warnings about a table's name and location. */
class TableWarningsTest {
  private final PublisherFixture lake = new PublisherFixture();

  @Test
  void spacesAroundANameBecomeUnderscoresWithAWarning() {
    JsonNode result = lake.publish(lake.export("mon").table(" port", "ships\u00a0").files("a"));

    assertThat(lake.glue.tableNames()).containsExactly("_port.ships_");
    assertThat(lines(result, "warnings"))
        .singleElement()
        .asString()
        .startsWith("SPACES_AROUND_NAME: ' port', 'ships\u00a0'");
  }

  @Test
  void spacesInsideANameOrInAnUnusedOneGetNoWarning() {
    JsonNode result =
        lake.publish(
            lake.export("mon").table(" port", "tall ships").files("a"),
            "publish_schema_pattern: 'fixed'");

    assertThat(lines(result, "warnings")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void twoNewTablesOfOneExportOverOneFolderWarnAcrossShards(String format) {
    lake.use(format);
    String manifest =
        lake.export("mon", "port.ships")
            .files("a")
            .table("port", "boats")
            .with("location: 'port/ships/', files: ['a']")
            .table("navy", "ships")
            .with("location: 'port/ships/'")
            .store();

    assertThat(shared(lake.publish(manifest, "shard: '0/3'")))
        .singleElement()
        .asString()
        .contains("s3://lake/mon/port/ships/", "port.boats");
    assertThat(shared(lake.publish(manifest, "force: true")))
        .singleElement()
        .asString()
        .contains("(port.ships)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"symlink", "iceberg"})
  void differentFilesOfOneFolderAreNotShared(String format) {
    lake.use(format);
    ExportWriter export =
        lake.export("mon", "port.all").files("a", "b", "c", "d").with("files: ['a']");
    Stream.of("b", "c", "d")
        .forEach(
            file ->
                export.table("port", file).with("location: 'port/all/', files: ['" + file + "']"));
    ExportWriter later = lake.export("mon");
    Stream.of("e", "f", "g", "h")
        .forEach(
            file -> {
              lake.s3.put("s3://lake/mon/port/all/" + file, ExportWriter.ids(1));
              later.table("port", file).with("location: 'port/all/', files: ['" + file + "']");
            });

    assertThat(shared(lake.publish(export))).isEmpty();
    assertThat(shared(lake.publish(later))).isEmpty();
    assertThat(lake.glue.tableNames()).hasSize(8);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void aSecondNamePatternIsSeenInOneGetTables(String format) {
    lake.use(format);
    String manifest = tables("mon", "t", 4).store();
    lake.publish(manifest);
    lake.calls.clear();

    JsonNode result = lake.publish(manifest, "publish_table_pattern: 'new_{table}'");

    assertThat(shared(result)).hasSize(4).first().asString().contains("(port.t0)");
    assertThat(lake.calls.operations()).containsOnlyOnce("GetTables").doesNotContain("GetTable");
  }

  @Test
  void aTableThatThisExportMovesAwayDoesNotCount() {
    lake.publish(tables("mon", "t", 4));

    JsonNode result =
        lake.publish(
            tables("tue", "t", 4).table("port", "old").with("location: 's3://lake/mon/port/t0/'"));

    assertThat(shared(result)).isEmpty();
  }

  @Test
  void aLargeDatabaseCostsOneMoreGetTables() {
    lake.publish(tables("mon", "t", 101));
    lake.calls.clear();

    JsonNode result =
        lake.publish(
            tables("tue", "u", 4).table("port", "old").with("location: 's3://lake/mon/port/t0/'"));

    assertThat(shared(result)).singleElement().asString().contains("(port.t0)");
    assertThat(lake.calls.requests(GetTablesRequest.class))
        .extracting(GetTablesRequest::expression)
        .containsExactly(null, "u0|u1|u2|u3|old");
  }

  private ExportWriter tables(String folder, String prefix, int count) {
    ExportWriter export = lake.export(folder);
    IntStream.range(0, count).forEach(n -> export.table("port", prefix + n).files("a"));
    return export;
  }

  private static List<String> shared(JsonNode result) {
    return lines(result, "warnings").stream()
        .filter(line -> line.startsWith("LOCATION_SHARED"))
        .toList();
  }
}
