package io.gluepublisher.cli;

import io.gluepublisher.cli.Terminal.Colour;
import io.gluepublisher.report.ChangedPartitions;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.report.Report;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.report.TableResult;
import java.util.List;

/**
 * Prints a row for each table that was published.
 *
 * @param namesExports whether the rows can be of several exports
 */
record PublishPrinter(Terminal terminal, boolean namesExports) {
  void print(Report report) {
    if (!DetailPrinter.hasContent(report)) {
      return;
    }
    if (!report.tables().isEmpty()) {
      table()
          .print(
              terminal,
              report.tables(),
              table -> DetailPrinter.colourOf(table.outcome()),
              this::details);
      terminal.out().println();
    }
    new DetailPrinter(terminal).ignored(report.ignored());
    terminal.line(Colour.BOLD, DetailPrinter.totals(report, "created", "updated"));
  }

  private TextTable<TableResult> table() {
    return new TextTable<>(
        List.of(
            TextTable.left("TABLE", table -> table.name().toString()),
            TextTable.left("OUTCOME", table -> table.outcome().toString()),
            TextTable.left("FORMAT", table -> table.storage().format().toString()),
            TextTable.right("FILES", table -> Figures.number(table.files())),
            TextTable.right("ROWS", table -> Figures.number(table.rows())),
            TextTable.right(
                "BEFORE",
                table -> hasTotals(table) ? Figures.number(table.changes().rows().before()) : ""),
            TextTable.right(
                "AFTER",
                table -> hasTotals(table) ? Figures.number(table.changes().rows().after()) : ""),
            TextTable.left("PARTITIONS", table -> partitions(table.partitions())),
            TextTable.left("EXPORT", table -> namesExports ? table.manifest().toString() : "")));
  }

  private void details(TableResult table) {
    DetailPrinter details = new DetailPrinter(terminal);
    if (table.outcome() == Outcome.UPDATED) {
      table.changes().definition().forEach(details::change);
      if (!hasTotals(table)) {
        details.rows(table.changes().rows());
      }
    }
    details.shownExport(table);
    details.warnings(table);
  }

  private static boolean hasTotals(TableResult table) {
    RowCounts rows = table.changes().rows();
    return table.outcome() == Outcome.UPDATED && rows.before() != null && rows.after() != null;
  }

  private static String partitions(ChangedPartitions counts) {
    return counts.total() == 0
        ? ""
        : "+"
            + counts.added().size()
            + " ~"
            + counts.updated().size()
            + " -"
            + counts.removed().size();
  }
}
