package io.gluepublisher.cli;

import io.gluepublisher.cli.Terminal.Colour;
import io.gluepublisher.config.Ages;
import io.gluepublisher.error.SafeText;
import io.gluepublisher.operation.TableGlob;
import io.gluepublisher.operation.status.StatusReport;
import io.gluepublisher.operation.status.TableStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Prints a row for each published table. */
record StatusPrinter(Terminal terminal, Instant now) {
  void print(StatusReport report, TableGlob glob) {
    if (report.tables().isEmpty()) {
      if (report.errors().isEmpty()) {
        terminal.line(
            Colour.PLAIN, "No table that glue-publisher publishes matches '" + glob + "'.");
      }
      return;
    }
    table().print(terminal, report.tables(), StatusPrinter::colourOf, this::details);
    terminal.out().println();
    List<String> counts =
        new ArrayList<>(List.of(Figures.counted(report.tables().size(), "table")));
    for (TableStatus.Problem problem : TableStatus.Problem.values()) {
      if (report.count(problem) > 0) {
        counts.add(
            report.count(problem)
                + " "
                + (problem.toString().contains("_")
                    ? "with " + problem.toString().replace('_', ' ')
                    : problem));
      }
    }
    if (!report.hasProblem() && report.errors().isEmpty()) {
      counts.add("no problem");
    }
    terminal.line(Colour.BOLD, DetailPrinter.sentence(counts, report.errors()));
  }

  private TextTable<TableStatus> table() {
    return new TextTable<>(
        List.of(
            TextTable.left("TABLE", row -> row.table().name().toString()),
            TextTable.left("STATUS", StatusPrinter::statusOf),
            TextTable.left("FORMAT", row -> row.table().state().format().toString()),
            TextTable.right("ROWS", row -> Figures.number(row.files().rows())),
            TextTable.left("EXPORTED (UTC)", row -> Figures.time(row.table().exportedAt())),
            TextTable.right("AGE", row -> ageOf(row.table().exportedAt())),
            TextTable.left("EXPORT", row -> Objects.toString(row.table().manifest(), ""))));
  }

  private void details(TableStatus row) {
    new DetailPrinter(terminal).fileProblems(row.files());
    if (!row.exposed().isEmpty()) {
      terminal.line(
          Colour.RED, "    ! it shows what is excluded: " + SafeText.abbreviate(row.exposed(), 10));
    }
  }

  private String ageOf(@Nullable Instant time) {
    return time == null ? "" : Ages.text(Duration.between(time, now));
  }

  private static String statusOf(TableStatus row) {
    List<String> words = new ArrayList<>(row.problems().stream().map(Object::toString).toList());
    if (row.isRolledBack()) {
      words.add("rolled back");
    }
    return words.isEmpty() ? "ok" : String.join(", ", words);
  }

  private static Colour colourOf(TableStatus row) {
    if (!row.problems().isEmpty()) {
      return Colour.RED;
    }
    return row.isRolledBack() ? Colour.FAINT : Colour.PLAIN;
  }
}
