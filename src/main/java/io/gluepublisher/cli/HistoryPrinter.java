package io.gluepublisher.cli;

import io.gluepublisher.cli.Terminal.Colour;
import io.gluepublisher.operation.status.HistoryReport;
import io.gluepublisher.table.state.HistoryEntry;
import java.util.List;
import java.util.Objects;

/** Prints a row for each of a table's publishes, and below it what that changed. */
record HistoryPrinter(Terminal terminal) {
  private static final int MAX_CHANGES = 5;
  private static final TextTable<HistoryEntry> TABLE =
      new TextTable<>(
          List.of(
              TextTable.left("PUBLISHED (UTC)", entry -> Figures.time(entry.publishedAt())),
              TextTable.left("EXPORTED (UTC)", entry -> Figures.time(entry.export().exportedAt())),
              TextTable.left("STATUS", HistoryPrinter::statusOf),
              TextTable.left("MODE", entry -> Objects.toString(entry.export().mode(), "")),
              TextTable.right("ROWS", entry -> Figures.number(entry.rows())),
              TextTable.left("EXPORT", entry -> entry.export().manifest())));

  void print(HistoryReport report) {
    if (!report.entries().isEmpty()) {
      TABLE.print(
          terminal,
          report.entries(),
          entry -> entry.isRolledBack() ? Colour.YELLOW : Colour.PLAIN,
          this::changes);
    } else if (report.errors().isEmpty()) {
      terminal.line(Colour.PLAIN, "The table has no history, as its first publish is unfinished.");
    }
  }

  /** A first publish adds every column, which would bury the rows. */
  private void changes(HistoryEntry entry) {
    DetailPrinter details = new DetailPrinter(terminal);
    entry.changes().stream().limit(MAX_CHANGES).forEach(details::note);
    if (entry.changes().size() > MAX_CHANGES) {
      details.note("and more, which --json lists");
    }
  }

  private static String statusOf(HistoryEntry entry) {
    return switch (entry.status()) {
      case PUBLISHED -> "published";
      case ROLLING_BACK -> "rolling back";
      case ROLLED_BACK, REMOVED -> "rolled back";
    };
  }
}
