package io.gluepublisher.cli;

import io.gluepublisher.cli.Terminal.Colour;
import io.gluepublisher.operation.prune.PruneReport;
import io.gluepublisher.operation.prune.Removal;
import io.gluepublisher.table.TableName;
import java.util.List;

/** Prints what {@code prune} removes, and why. */
record PrunePrinter(Terminal terminal, boolean dryRun) {
  void print(PruneReport report) {
    if (report.removals().isEmpty() && report.databases().isEmpty()) {
      if (report.errors().isEmpty()) {
        terminal.line(
            Colour.PLAIN,
            "Nothing to remove. prune goes by prune_missing, and by keep_exports with the dated name patterns.");
      }
      return;
    }
    report.removals().forEach(this::print);
    report
        .databases()
        .forEach(
            database ->
                terminal.line(Colour.RED, "- database " + database + ": no table is left in it"));
    terminal.out().println();
    int tables = report.droppedTables().size();
    String totals =
        DetailPrinter.sentence(
            List.of(
                Figures.counted(tables, "table")
                    + " and "
                    + Figures.counted(report.databases().size(), "database")
                    + (dryRun ? " to drop" : " dropped"),
                Figures.counted(report.removals().size() - tables, "table")
                    + (dryRun ? " to change" : " changed")),
            report.errors());
    terminal.line(
        Colour.BOLD,
        dryRun ? "Plan: " + totals + " Nothing was written: --yes removes them." : totals);
  }

  private void print(TableName table, Removal removal) {
    if (removal instanceof Removal.LostFiles lost) {
      int partitions = lost.partitions();
      terminal.line(
          Colour.YELLOW,
          "~ "
              + table
              + ": "
              + (partitions == 0
                  ? "some files are gone"
                  : "every file of " + Figures.counted(partitions, "partition") + " is gone"));
    } else if (removal instanceof Removal.OldCopy old) {
      terminal.line(
          Colour.RED,
          "- "
              + table
              + ": older than the "
              + Figures.counted(old.newer().size(), "export")
              + " to keep");
    } else {
      terminal.line(Colour.RED, "- " + table + ": every file is gone");
    }
  }
}
