package io.gluepublisher.cli;

import static io.gluepublisher.fixtures.ExportWriter.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.Json;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.ParquetFooters;
import io.gluepublisher.fixtures.PublisherFixture;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.glue.model.PartitionValueList;

class CommandRunnerTest {
  private static final BoundedExecutor EXECUTOR = new BoundedExecutor(4);
  private static final String ESCAPE = "\033";

  private final PublisherFixture lake = new PublisherFixture();

  private record Run(int exit, String out, String err) {}

  @Test
  void publishShowsATableAndTotals() {
    Run run = run("publish", lake.export("mon", "port.ships").file("quay=n/a", ids(1200)).store());

    assertThat(run.exit).isZero();
    assertThat(run.err).isEmpty();
    assertThat(run.out.lines())
        .containsExactly(
            "TABLE       OUTCOME  FORMAT  FILES   ROWS  PARTITIONS",
            "port.ships  created  hive        1  1,200  +1 ~0 -0",
            "",
            "1 created, 0 updated, 0 unchanged.");
  }

  @Test
  void anUnexpectedExceptionHasACodeAndItsCause() {
    lake.export("mon", "port.ships").files("a").store();
    lake.calls.before(
        call -> {
          throw new IllegalStateException("odd\033[2J");
        });

    Run run = run("backfill", "s3://lake/");

    assertThat(run.exit).isOne();
    assertThat(run.err)
        .startsWith("INTERNAL_ERROR: ")
        .contains("IllegalStateException: odd", "at io.gluepublisher.aws.s3.ObjectListing")
        .doesNotContain("\033");
  }

  @Test
  void jsonIsTheFunctionsResultEvenOnATerminal() throws Json.Malformed {
    String manifest = lake.export("mon", "port.ships").files("a").store();

    assertThat(Json.parse(run(true, "plan", manifest, "--json").out))
        .isEqualTo(lake.publish(manifest, "dry_run: true"));
  }

  @Test
  void planMarksEachChangeAndWritesNothing() {
    lake.publish(lake.export("mon", "port.ships").files("quay=n/a", "quay=s/a"));
    byte[] renamed = ParquetFooters.file(1, ParquetFooters.string("name"));
    String next =
        lake.export("tue")
            .table("port", "ships")
            .file("quay=n/a", renamed)
            .file("quay=e/a", renamed)
            .table("port", "cranes")
            .files("a")
            .store();
    lake.calls.clear();

    Run run = run("plan", next);

    assertThat(run.exit).isZero();
    assertThat(run.out)
        .contains("    + column name string", "    - column id")
        .containsSubsequence(
            "~ port.ships will be updated (hive, 2 files, 2 rows)",
            "    + 1 partition",
            "    ~ 1 partition",
            "    - 1 partition",
            "+ port.cranes will be created (hive, 1 file, 1 row)",
            "Plan: 1 to create, 1 to update, 0 unchanged. Nothing was written.");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void checkExitsThreeUnlessTheCatalogShowsTheExport() {
    String manifest = lake.export("mon", "port.ships").files("quay=n/a", "quay=s/a").store();
    assertThat(run("check", manifest).exit).isEqualTo(3);

    lake.publish(manifest);
    Run same = run("check", manifest);
    assertThat(same.exit).isZero();
    assertThat(same.out).contains("= port.ships is up to date");

    lake.glue.batchDeletePartition(
        r ->
            r.databaseName("port")
                .tableName("ships")
                .partitionsToDelete(PartitionValueList.builder().values("s").build()));
    lake.environment.put("GLUE_PUBLISHER_GLUE_SKIP_EXISTING", "true");
    lake.calls.clear();
    Run drifted = run("check", manifest);
    assertThat(drifted.exit).isEqualTo(3);
    assertThat(drifted.out).contains("+ 1 partition");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void backfillOrdersByExportTimeAndContinuesAfterAnError() throws Json.Malformed {
    String newest = dated("all/a", "2026-01-03");
    String oldest = dated("all/b", "2026-01-01");
    String middle = dated("all/c", "2026-01-02");
    dated("all-else", "2026-01-04");
    lake.s3.put("s3://lake/all/broken/_manifest.json", "{");

    Run run = run("backfill", "s3://lake/all", "--json");

    assertThat(run.exit).isOne();
    assertThat(run.err).startsWith("MANIFEST_INVALID").contains("all/broken");
    assertThat(Json.parse(run.out).get("tables").findValuesAsText("manifest"))
        .containsExactly(oldest, middle, newest);
    assertThat(lake.visibleFiles("port.ships")).containsExactly("s3://lake/all/a/port/ships/a");
  }

  @Test
  void helpNamesThePrefixedVariables() {
    assertThat(run("publish", "--help").out).contains("GLUE_PUBLISHER_AUTH_FILE=");
  }

  @Test
  void aFlagOutranksItsVariable() {
    lake.environment.put("GLUE_PUBLISHER_PUBLISH_SCHEMA_PATTERN", "dev_{schema}");
    lake.environment.put("GLUE_PUBLISHER_PUBLISH_TABLE_PATTERN", "old_{table}");

    run(
        "publish",
        lake.export("mon", "port.ships").files("a").store(),
        "--publish_table_pattern",
        "new_{table}");

    assertThat(lake.glue.tableNames()).containsExactly("dev_port.new_ships");
  }

  @Test
  void aRejectionExits1AndARetryableErrorExits75() {
    String manifest = lake.export("mon", "port.ships").with("files: ['late']").store();

    Run early = run("publish", manifest);
    lake.clock.sleep(Duration.ofHours(1));
    Run late = run("publish", manifest);

    assertThat(early.exit).isEqualTo(75);
    assertThat(late.exit).isOne();
    assertThat(late.out).isEmpty();
    assertThat(late.err).startsWith("FILE_MISSING: ").hasLineCount(1);
  }

  @ParameterizedTest
  @CsvSource({
    "'',Name a command",
    "pubish,publish",
    "publish,Give a URI",
    "publish lake/mon,'lake/mon'",
    "plan s3://lake/ --n_job 2,--n_jobs",
    "plan s3://lake/ --exclude,--exclude"
  })
  void aWrongCallExitsTwo(String typed, String named) {
    Run run = typed.isEmpty() ? run() : run(typed.split(" ", -1));

    assertThat(run.exit).isEqualTo(2);
    assertThat(run.out).isEmpty();
    assertThat(run.err).contains(named);
    assertThat(lake.calls.all()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "publish",
        "plan",
        "check",
        "backfill",
        "manifest",
        "status",
        "history",
        "rollback",
        "prune"
      })
  void everyCommandHasHelpWithExamples(String command) {
    for (Run run : List.of(run("--help"), run(command, "--help"))) {
      assertThat(run.exit).isZero();
      assertThat(run.out).contains(command, "Examples:").doesNotContain("${");
    }
  }

  @Test
  void onlyATerminalGetsColourAndProgress() {
    String manifest = lake.export("mon", "port.ships").files("a").store();

    Run piped = run("plan", manifest);
    Run seen = run(true, "plan", manifest);

    assertThat(piped.out).doesNotContain(ESCAPE);
    assertThat(piped.err).isEmpty();
    assertThat(seen.out).contains(ESCAPE + "[32m+ port.ships");
    assertThat(seen.out.replaceAll(ESCAPE + "\\[\\d+m", "")).isEqualTo(piped.out);
    assertThat(seen.err).contains("1 of 1 tables").endsWith("\r" + ESCAPE + "[K");
  }

  @Test
  void anExportsTextCannotInjectTerminalEscapes() {
    String manifest =
        lake.export("mon", "port.ships")
            .with("primary_key: ['x\\u001b]0;\\u202e']")
            .files("a")
            .table("port", "cranes")
            .with("files: ['x\\u001b]0;\\u202e']")
            .store();

    Run run = run(true, "plan", manifest);

    assertThat(List.of(run.out, run.err))
        .allSatisfy(
            text ->
                assertThat(text).contains("x\\u001b]0;\\u202e").doesNotContain("\033]", "\u202e"));
  }

  private String dated(String folder, String day) {
    return lake.export(folder)
        .with("exported_at: '" + day + "T00:00:00Z'")
        .table("port", "ships")
        .files("a")
        .store();
  }

  private Run run(String... arguments) {
    return run(false, arguments);
  }

  private Run run(boolean isTerminal, String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exit =
        new CommandRunner(
                lake,
                EXECUTOR,
                lake.clock,
                lake.environment,
                new Terminal(new PrintWriter(out), isTerminal),
                new Terminal(new PrintWriter(err), isTerminal))
            .run(arguments);
    return new Run(exit, out.toString(), err.toString());
  }

  @Test
  void historyDrawsRowsAsBarsOnATerminalAlone() {
    lake.publish(lake.export("mon", "port.ships").file("a", ExportWriter.ids(100)));
    lake.publish(lake.export("tue", "port.ships").file("a", ExportWriter.ids(25)));

    assertThat(run(true, "history", "port.ships").out)
        .containsSubsequence(" 25  " + "█".repeat(5) + " ", "100  " + "█".repeat(20) + " ");
    assertThat(run(false, "history", "port.ships").out).doesNotContain("█");
  }
}
