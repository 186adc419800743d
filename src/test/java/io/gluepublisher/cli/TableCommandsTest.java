package io.gluepublisher.cli;

import static io.gluepublisher.fixtures.ExportWriter.ids;
import static io.gluepublisher.fixtures.LooseJson.fields;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.Json;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.fixtures.SdkExceptions;
import io.gluepublisher.table.state.StateCodec;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.glue.model.GetTablesRequest;

class TableCommandsTest {
  private static final BoundedExecutor EXECUTOR = new BoundedExecutor(4);
  private static final String DATED = "publish_schema_pattern: '{schema}_{date}'";

  private final PublisherFixture lake = new PublisherFixture();

  private record Run(int exit, String out, String err) {
    JsonNode json() {
      try {
        return Json.parse(out);
      } catch (Json.Malformed e) {
        throw new AssertionError(out + err, e);
      }
    }

    List<String> problems() {
      return json()
          .get("tables")
          .valueStream()
          .map(
              row ->
                  row.get("database").asText()
                      + "."
                      + row.get("table").asText()
                      + " "
                      + row.get("problems"))
          .toList();
    }
  }

  @BeforeEach
  void setMetadataLocation() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
  }

  @ParameterizedTest
  @CsvSource({"port.shps, 1", "ships, 1", "port.ships, 0", "dock.*, 0"})
  void statusFailsForANameThatMatchesNothing(String tables, int exit) {
    lake.publish(ships("mon", 1200));

    assertThat(run("status " + tables).exit).isEqualTo(exit);
  }

  @ParameterizedTest
  @ValueSource(strings = {".metadata.json", ".avro"})
  void anIcebergTableWithoutItsMetadataHasMissingFiles(String suffix) {
    lake.publish(ships("mon", 1200), "table_format: 'iceberg'");
    lake.s3.uris("s3://lake/meta/").stream()
        .filter(uri -> uri.endsWith(suffix))
        .forEach(lake.s3::remove);

    Run status = run("status --verify_files");

    assertThat(status.exit).isEqualTo(3);
    assertThat(status.out).contains("missing_files", "! files are gone: s3://lake/meta/port/ships");
  }

  @Test
  void planDoesNotMarkTheSameNumberOfRowsAsAChange() {
    lake.publish(ships("mon", 50));

    assertThat(
            run("plan " + lake.export("tue", "port.ships").file("a", ExportWriter.ids(50)).store())
                .out)
        .contains("      rows: 50, as before")
        .doesNotContain("~ rows");
  }

  @Test
  void statusListsOnlyPublishedTablesAndUnlessItVerifiesReadsNothingInS3() {
    lake.publish(ships("mon", 1200));
    lake.glue.createTable(
        r ->
            r.databaseName("port")
                .tableInput(
                    t ->
                        t.name("theirs")
                            .parameters(
                                Map.of(
                                    "metadata_location",
                                    "s3://lake/meta/port/theirs/metadata/1.json"))));
    lake.calls.clear();

    assertThat(run("status --verify_files=false").out.lines())
        .containsExactly(
            "TABLE       STATUS  FORMAT   ROWS  EXPORTED (UTC)    AGE  EXPORT",
            "port.ships  ok      hive    1,200  2026-03-04 05:06   1m  s3://lake/mon/_manifest.json",
            "",
            "1 table, no problem.");
    assertThat(lake.calls.operations()).containsExactly("GetDatabases", "GetTables");
    assertThat(run("status --json").json())
        .isEqualTo(
            fields(
                """
      tables: [{database: 'port', table: 'ships', format: 'hive', rows: 1200, problems: [],
                manifest: 's3://lake/mon/_manifest.json',
                exported_at: '2026-03-04T05:06:07Z', published_at: '2026-03-04T05:07:07Z'}],
      errors: []
      """));
  }

  @ParameterizedTest
  @CsvSource({
    "Port.Ships,port.ships,GetTable",
    "port.*,port.ships,GetTables",
    "p*.ships,port.ships,GetDatabases GetTables",
    "*ail.*,rail.cars,GetDatabases GetTables",
    "ra*,rail.cars,GetDatabases GetTables",
    "rail?cars,rail.cars,GetDatabases GetTables",
    "*s,port.ships rail.cars,GetDatabases GetTables GetTables",
    "air.*,'',GetTables GetDatabases"
  })
  void aGlobListsOnlyTheDatabasesThatCanMatch(String glob, String tables, String calls) {
    lake.publish(lake.export("mon", "port.ships").files("a").table("rail", "cars").files("a"));
    lake.calls.clear();

    Run run = run("status --verify_files=false --json " + glob);

    assertThat(run.exit).isZero();
    assertThat(String.join(" ", run.problems()).replace(" []", "")).isEqualTo(tables);
    assertThat(String.join(" ", lake.calls.operations())).isEqualTo(calls);
  }

  @Test
  void threeThousandTablesTakeThirtyOneCalls() {
    lake.publish(ships("mon", 1));
    Map<String, String> parameters = lake.table("port.ships").parameters();
    IntStream.range(1, 3000)
        .forEach(
            n ->
                lake.glue.createTable(
                    r ->
                        r.databaseName("port")
                            .tableInput(t -> t.name("t" + n).parameters(parameters))));
    lake.calls.clear();

    assertThat(run("status --json --verify_files=false").problems()).hasSize(3000);
    assertThat(lake.calls.all()).hasSize(31);
  }

  @Test
  void whatCannotBeReadIsReportedBesideTheRest() {
    ExportWriter export = lake.export("mon");
    Stream.of("air.jets", "port.cranes", "port.quays", "port.ships", "rail.cars")
        .map(name -> name.split("\\.", -1))
        .forEach(name -> export.table(name[0], name[1]).files("a"));
    lake.publish(export);
    editParameters("port.cranes", all -> all.put(StateCodec.STATE, "{"));
    editParameters("port.quays", all -> all.put(StateCodec.HISTORY, "{"));
    lake.glue.pageSize(1);
    deny("air");

    Run run = run("status --json");

    assertThat(run.exit).isOne();
    assertThat(run.problems()).containsExactly("port.ships []", "rail.cars []");
    assertThat(run.json().get("errors"))
        .extracting(error -> error.get("code").asText() + " " + error.path("table").asText())
        .containsExactly("ACCESS_DENIED ", "TABLE_NOT_OWNED cranes", "TABLE_NOT_OWNED quays");
    assertThat(run.err).contains("the database air", "port.cranes", "port.quays");
  }

  @ParameterizedTest
  @CsvSource({"90m,3", "91m,0", "1h,3", "2h,0", "1d,0", "1M,1", "26,1", "-1h,1"})
  void aTableIsOverduePastMaxAge(String age, int exit) {
    lake.publish(ships("mon", 1));
    lake.clock.sleep(Duration.ofMinutes(90));

    assertThat(run("status --max_age=" + age).exit).isEqualTo(exit);
  }

  @Test
  void onlyTheNewestDatedCopyThatStandsIsOverdue() {
    for (String day : List.of("01", "02", "03")) {
      lake.publish(
          lake.export(day)
              .with("exported_at: '2026-01-" + day + "T00:00:00Z'")
              .table("port", "ships")
              .files("a"),
          DATED);
    }

    assertThat(run("rollback port_20260103.ships").out)
        .contains("was rolled back", "rows: 1 -> 0")
        .doesNotContain("now shows");
    assertThat(run("status --max_age 7d --json").problems())
        .containsExactly(
            "port_20260101.ships []",
            "port_20260102.ships [\"overdue\"]",
            "port_20260103.ships []");
    assertThat(run("status port_20260101.ships --max_age 7d").exit).isZero();
    assertThat(run("status port_20260102.ships --max_age 7d").exit).isEqualTo(3);
    assertThat(run("status port_20260103.*").out).contains("port_20260103.ships  rolled back");
  }

  @Test
  void aPublishThatDiedLeavesTheTableUnfinished() {
    lake.publish(ships("mon", 1));
    lake.calls.before(
        call -> {
          if (call.is("BatchUpdatePartition")) {
            throw SdkExceptions.glue("AccessDeniedException", "No.");
          }
        });
    run("publish " + ships("tue", 1));

    Run run = run("status --json");

    assertThat(run.exit).isEqualTo(3);
    assertThat(run.problems()).containsExactly("port.ships [\"unfinished\"]");
  }

  @Test
  void anIcebergTableIsFoundAfterAnEngineDroppedItsParameters() {
    lake.publish(ships("mon", 5), "table_format: 'iceberg'");
    lake.publish(ships("tue", 1));
    editParameters(
        "port.ships", all -> all.keySet().removeIf(key -> key.startsWith(StateCodec.PREFIX)));

    assertThat(run("status --json").problems()).containsExactly("port.ships []");
    assertThat(run("history port.ships --json").json().get("history")).hasSize(2);
    assertThat(run("rollback port.*").exit).isZero();
    assertThat(lake.visibleFiles("port.ships"))
        .containsExactly("s3://lake/mon/port/ships/quay=n/a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void filesThatAreGoneAreFoundWhicheverExportBroughtThem(String format) {
    lake.publish(ships("mon", 5), "table_format: '" + format + "'");
    String newest =
        lake.export("tue", "port.ships")
            .mode("overwrite_partitions")
            .with("files: ['quay=s/a']")
            .files("quay=s/a")
            .store();
    lake.publish(newest);
    assertThat(run("check " + newest + " --json").json().get("missing_files")).isEmpty();

    lake.s3.deleteObject(r -> r.bucket("lake").key("mon/port/ships/quay=n/a"));

    assertThat(run("status --verify_files=false").exit).isZero();
    for (Run run : List.of(run("status"), run("status --verify_files"), run("check " + newest))) {
      assertThat(run.exit).isEqualTo(3);
      assertThat(run.out)
          .contains("files are gone from 1 partition: s3://lake/mon/port/ships/quay=n");
    }
    assertThat(run("check " + newest + " --json").json().at("/missing_files/0/table").asText())
        .isEqualTo("ships");

    lake.s3.deleteObject(r -> r.bucket("lake").key("tue/port/ships/quay=s/a"));

    Run ownFileToo = run("check " + newest);
    assertThat(ownFileToo.exit).isEqualTo(3);
    assertThat(ownFileToo.out).contains("all its files are gone");
  }

  @Test
  void rollbackSaysWhatItTookBackAndHistoryShowsIt() {
    String good = ships("mon", 1200);
    String bad = ships("tue", 700);
    lake.publish(good);
    lake.publish(bad);
    lake.publish(lake.export("other", "port.cranes").files("a"));
    lake.calls.clear();

    assertThat(run("rollback port.ships --dry_run").out)
        .contains("will be rolled back", "Plan: 1 to roll back. Nothing was written.");
    assertThat(lake.calls.writes()).isEmpty();
    assertThat(run("rollback port.* --export " + bad).out.lines())
        .containsExactly(
            "= port.cranes never had it",
            "~ port.ships was rolled back",
            "      took back " + bad,
            "      now shows " + good,
            "    ~ rows: 700 -> 1,200",
            "    ~ 1 partition",
            "",
            "1 rolled back, 1 never had it.");
    assertThat(run("rollback port.ships --export " + bad).out)
        .contains("= port.ships is already rolled back");
    assertThat(run("history port.ships").out)
        .containsSubsequence(
            "rolled back  overwrite    700  " + bad, "published    overwrite  1,200  " + good);
    assertThat(run("history port.ships --json").json().at("/history/0").fieldNames())
        .toIterable()
        .containsExactly(
            "manifest",
            "export_id",
            "mode",
            "exported_at",
            "published_at",
            "published_by",
            "rows",
            "changes",
            "rolled_back",
            "rolled_back_by",
            "rolled_back_at");
  }

  @Test
  void aBareRollbackNeedsToKnowThatOneTableMatches() {
    lake.publish(ships("mon", 2));
    lake.publish(ships("tue", 2));
    lake.publish(lake.export("other", "air.ships").files("a"));
    deny("air");
    lake.calls.clear();

    assertThat(run("rollback *.ships").err).contains("--export", "ACCESS_DENIED");
    assertThat(lake.calls.writes()).isEmpty();

    Run named = run("rollback *.ships --export s3://lake/tue/_manifest.json");
    assertThat(named.exit).isOne();
    assertThat(named.out).contains("1 rolled back, 1 error.");
  }

  @ParameterizedTest
  @CsvSource({
    "history port.boats,1,TABLE_NOT_OWNED",
    "history port.*,1,SETTING_INVALID",
    "history,2,SETTING_INVALID",
    "rollback air.*,1,TABLE_NOT_OWNED",
    "rollback port.*,1,SETTING_INVALID",
    "rollback port.ships,1,ROLLBACK_REFUSED",
    "rollback s3://lake/mon/_manifest.json,2,SETTING_INVALID",
    "rollback port.ships --export mon,2,SETTING_INVALID",
    "rollback port.* --exclude port.ships,2,SETTING_INVALID",
    "status --max_age soon,1,SETTING_INVALID",
    "publish,2,SETTING_INVALID",
    "publish s3://lake/none/_manifest.json,1,FILE_MISSING",
    "plan s3://lake/mon/ --n_jobs 0,1,SETTING_INVALID",
    "check s3://lake/none/,1,FILE_MISSING",
    "backfill s3://lake/none/,1,FILE_MISSING",
    "manifest s3://lake/none/,1,FILE_MISSING"
  })
  void everyFailureIsPrintedAsData(String line, int exit, String code) {
    lake.publish(lake.export("mon", "port.ships").files("a").table("port", "cranes").files("a"));

    Run run = run(line + " --json");

    assertThat(run.exit).isEqualTo(exit);
    assertThat(run.err).isNotEmpty();
    assertThat(run.json().get("errors"))
        .singleElement()
        .satisfies(
            error -> {
              assertThat(error.get("code").asText()).isEqualTo(code);
              assertThat(error.fieldNames())
                  .toIterable()
                  .startsWith("code", "retry", "message", "manifest");
            });
  }

  @Test
  void publishAndPlanShowRowsBeforeAndAfterAndBackfillNamesEachExport() {
    String first = ships("all/mon", 1200);
    String second = ships("all/tue", 700);
    lake.publish(first);

    assertThat(run("plan " + second).out).contains("    ~ rows: 1,200 -> 700");
    assertThat(run("backfill s3://lake/all/ --dry_run").out)
        .containsSubsequence("from " + first, "from " + second);
    assertThat(run("publish " + second).out).contains("ROWS  BEFORE  AFTER", "700   1,200    700");
    assertThat(run("backfill s3://lake/all/").out)
        .containsSubsequence(
            "EXPORT", "stale", first, "the table shows " + second, "unchanged", second);
  }

  @Test
  void helpListsOnlyTheFlagsThatACommandHeeds() {
    assertThat(run("status --help").out)
        .contains("--max_age", "--verify_files")
        .doesNotContain("--reset", "--export", "--dry_run");
    assertThat(run("publish --help").out).contains("--reset").doesNotContain("--max_age", "--mode");
    assertThat(run("manifest --help").out)
        .contains("--mode", "--partition_key_types")
        .doesNotContain("--table_format", "--n_jobs");

    ships("mon", 1);
    lake.calls.clear();
    for (String unheeded :
        List.of(
            "manifest s3://lake/mon/port/ --table_format hive",
            "prune --yes --sub_path eu",
            "rollback port.ships --include x")) {
      assertThat(run(unheeded).exit).isEqualTo(2);
      assertThat(run(unheeded).err).contains("has no effect on");
    }
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void storedTextCannotInjectTerminalEscapes() {
    lake.publish(ships("mon", 1));
    editParameters("port.ships", all -> all.put(StateCodec.MANIFEST, "s3://lake/\033[2J"));

    assertThat(run("status").out).contains("\\u001b[2J").doesNotContain("\033");
  }

  private String ships(String folder, long rows) {
    return lake.export(folder, "port.ships").file("quay=n/a", ids(rows)).store();
  }

  private void editParameters(String name, Consumer<Map<String, String>> edit) {
    Map<String, String> parameters = new HashMap<>(lake.table(name).parameters());
    edit.accept(parameters);
    lake.edit(name, table -> table.parameters(parameters));
  }

  private void deny(String database) {
    lake.calls.before(
        call -> {
          if (call.request() instanceof GetTablesRequest list
              && list.databaseName().equals(database)) {
            throw SdkExceptions.glue("AccessDeniedException", "No.");
          }
        });
  }

  private Run run(String line) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exit =
        new CommandRunner(
                lake,
                EXECUTOR,
                lake.clock,
                lake.environment,
                new Terminal(new PrintWriter(out), false),
                new Terminal(new PrintWriter(err), false))
            .run(line.split(" ", -1));
    return new Run(exit, out.toString(), err.toString());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "staus | status",
        "rolback port.ships | rollback",
        "hist | history",
        "publish -exclude=port.ships s3://a/b | --exclude",
        "publish -plan s3://a/b | plan",
        "status port | port.* or port.ships",
        "plan s3://lake/mon/_manifest.json --include port.shps | port.ships",
        "history port_ships | port.ships",
        "prune --dry-run | --dry_run",
        "history --josn | --json",
        "status --maxage=2h | --max_age",
        "rollback port.ships --exprot s3://a/b | --export",
        "history port.shps | port.ships",
        "rollback prot.ships | port.ships",
        "status ships | port.ships",
        "status prot.* | port.*",
        "status *.shisp | port.ships",
        "prune port.ship | port.ships"
      })
  void aSlipGetsASuggestion(String typed, String meant) {
    lake.publish(ships("mon", 1));

    Run run = run(typed);

    assertThat(run.out + run.err).contains("Did you mean " + meant + "?");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "frobnicate",
        "status --frobnicate",
        "history port.cargo",
        "status dock.*",
        "prune port.ships"
      })
  void whatIsNearNothingOrRightGetsNone(String typed) {
    lake.publish(ships("mon", 1));

    assertThat(run(typed).err).doesNotContain("Did you mean");
  }

  @Test
  void aRollbackOfManyTablesFoldsThoseThatFaredAlike() {
    String last = "";
    for (int night = 1; night <= 2; night++) {
      var export = lake.export("night" + night);
      for (int n = 0; n < 7; n++) {
        export.table("port", "t" + n).file("a", ExportWriter.ids(10L * night));
      }
      last =
          export
              .table("port", "wider")
              .file("a", DuckParquet.of("SELECT 1 AS id" + (night == 2 ? ", 2 AS note" : "")))
              .store();
      lake.publish(last);
    }

    assertThat(run("rollback * --export " + last).out.lines())
        .startsWith(
            "~ 7 tables were rolled back",
            "      port.t0, port.t1, port.t2, port.t3, port.t4 and 2 more; --json lists them all",
            "      took back s3://lake/night2/_manifest.json",
            "      now shows s3://lake/night1/_manifest.json",
            "    ~ rows: 140 -> 70",
            "~ port.wider was rolled back")
        .contains("    - column note int")
        .endsWith("8 rolled back.");
    assertThat(run("rollback * --export " + last).out.lines())
        .hasSize(4)
        .startsWith("= 8 tables are already rolled back");
  }

  @Test
  void eachCommandsHelpHasAnExample() {
    assertThat(CommandRunner.commandLine().getSubcommands().keySet())
        .isNotEmpty()
        .allSatisfy(
            command ->
                assertThat(run(command + " --help").out)
                    .contains("Examples:\n  glue-publisher " + command + " "));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "status -pSECRET",
        "status --pasword=SECRET",
        "status --pasword SECRET",
        "publish https://me:SECRET@host/a?Signature=SECRET",
        "history a.b https://host/a?Signature=SECRET"
      })
  void aUsageErrorRepeatsNoSecret(String typed) {
    Run run = run(typed + " --json");

    assertThat(run.exit).isEqualTo(2);
    assertThat(run.out + run.err).doesNotContain("SECRET");
  }
}
