package io.gluepublisher.cli;

import io.gluepublisher.cli.Terminal.Colour;
import io.gluepublisher.format.FileProblem;
import io.gluepublisher.format.Verification;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.report.Report;
import io.gluepublisher.report.TableResult;
import io.gluepublisher.table.BasicStatistics;
import io.gluepublisher.table.TableName;
import java.util.Map;

/**
 * Prints a dry run as a diff.
 *
 * @param namesExports whether the tables can be of several exports
 */
record PlanPrinter(Terminal terminal, boolean namesExports) {
  void print(Report report, Map<TableName, Verification> faulty) {
    if (!DetailPrinter.hasContent(report) && faulty.isEmpty()) {
      return;
    }
    DetailPrinter details = new DetailPrinter(terminal);
    report.tables().forEach(this::print);
    faulty.forEach(
        (name, files) -> {
          terminal.line(
              Colour.RED,
              "! "
                  + name
                  + (files.problems(FileProblem.Kind.MISSING).isEmpty()
                      ? " differs from its files"
                      : " has lost files"));
          details.fileProblems(files);
        });
    if (!report.tables().isEmpty() || !faulty.isEmpty()) {
      terminal.out().println();
    }
    details.ignored(report.ignored());
    String losses =
        faulty.isEmpty()
            ? ""
            : " "
                + Figures.counted(faulty.size(), "table")
                + " with missing, archived or changed files.";
    terminal.line(
        Colour.BOLD,
        "Plan: "
            + DetailPrinter.totals(report, "to create", "to update")
            + losses
            + " Nothing was written.");
  }

  private void print(TableResult table) {
    String line =
        switch (table.outcome()) {
          case CREATED -> "+ " + table.name() + " will be created " + size(table);
          case UPDATED -> "~ " + table.name() + " will be updated " + size(table);
          case UNCHANGED -> "= " + table.name() + " is up to date";
          case SKIPPED -> "= " + table.name() + " exists, and will be skipped";
          case STALE -> "= " + table.name() + " will not take this export, which is stale";
        };
    terminal.line(DetailPrinter.colourOf(table.outcome()), line);
    DetailPrinter details = new DetailPrinter(terminal);
    if (namesExports) {
      details.note("from " + table.manifest());
    }
    if (table.outcome().isChange()) {
      details.note("at " + table.storage().location());
      if (table.outcome() == Outcome.UPDATED) {
        details.rows(table.changes().rows());
      }
      table.changes().definition().forEach(details::change);
      details.partitions(table.partitions());
    }
    details.shownExport(table);
    details.warnings(table);
  }

  private static String size(TableResult table) {
    BasicStatistics size = table.exported();
    return "("
        + table.storage().format()
        + (size == null
            ? ""
            : ", "
                + Figures.counted(size.files(), "file")
                + ", "
                + Figures.counted(size.rows(), "row"))
        + ")";
  }
}
