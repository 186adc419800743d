package io.gluepublisher.cli;

import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.cli.Terminal.Colour;
import io.gluepublisher.operation.status.HistoryReport;
import io.gluepublisher.table.state.HistoryEntry;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Prints a row for each of a table's publishes, and below it who did it and what changed. */
record HistoryPrinter(Terminal terminal) {
  private static final int MAX_CHANGES = 5;
  private static final int BAR_WIDTH = 20;

  private static String statusOf(HistoryEntry entry) {
    return switch (entry.status()) {
      case PUBLISHED -> "published";
      case ROLLING_BACK -> "rolling back";
      case ROLLED_BACK, REMOVED -> "rolled back";
    };
  }

  void print(HistoryReport report) {
    if (!report.entries().isEmpty()) {
      long most =
          report.entries().stream()
              .mapToLong(entry -> requireNonNullElse(entry.rows(), 0L))
              .max()
              .orElseThrow();
      table(most)
          .print(
              terminal,
              report.entries(),
              entry -> entry.isRolledBack() ? Colour.YELLOW : Colour.PLAIN,
              this::details);
    } else if (report.errors().isEmpty()) {
      terminal.line(Colour.PLAIN, "The table has no history, as its first publish is unfinished.");
    }
  }

  private TextTable<HistoryEntry> table(long mostRows) {
    return new TextTable<>(
        List.of(
            TextTable.left("PUBLISHED (UTC)", entry -> Figures.time(entry.publishedAt())),
            TextTable.left("EXPORTED (UTC)", entry -> Figures.time(entry.export().exportedAt())),
            TextTable.left("STATUS", HistoryPrinter::statusOf),
            TextTable.left(
                "MODE",
                entry ->
                    entry.has(HistoryEntry.Trait.STREAMED)
                        ? "stream"
                        : Objects.toString(entry.export().mode(), "")),
            TextTable.right("ROWS", entry -> Figures.number(entry.rows())),
            TextTable.left("", entry -> terminal.isTerminal() ? barOf(entry.rows(), mostRows) : ""),
            TextTable.left("EXPORT", entry -> entry.export().manifest())));
  }

  /** Rounded up, so that only an export with no rows has none. */
  private static String barOf(@Nullable Long rows, long most) {
    return rows == null || rows == 0
        ? ""
        : "█".repeat((int) Math.ceil((double) BAR_WIDTH * rows / most));
  }

  private void details(HistoryEntry entry) {
    DetailPrinter details = new DetailPrinter(terminal);
    Optional.ofNullable(entry.publishedBy()).ifPresent(by -> details.note("published by " + by));
    Optional.ofNullable(entry.rolledBack())
        .ifPresent(
            reversal ->
                details.note(
                    "rolled back at "
                        + Figures.time(reversal.at())
                        + (reversal.by() == null ? "" : " by " + reversal.by())));
    // A first publish adds every column, which would bury the rows.
    entry.changes().stream().limit(MAX_CHANGES).forEach(details::note);
    if (entry.changes().size() > MAX_CHANGES) {
      details.note("and more, which --json lists");
    }
  }
}
