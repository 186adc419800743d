package io.gluepublisher.cli;

import static java.util.stream.Collectors.groupingBy;

import io.gluepublisher.cli.Terminal.Colour;
import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.SafeText;
import io.gluepublisher.report.ChangedPartitions;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.report.Report;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.report.TableResult;
import io.gluepublisher.schema.Change;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Prints what a rollback took back from each table, and what that leaves. Many tables that fared
 * alike are printed as one.
 */
record RollbackPrinter(Terminal terminal, boolean dryRun) {
  private static final int MAX_UNFOLDED = 5;

  /** All that is printed of a table but its name and its figures. */
  private record Kind(
      Outcome outcome, List<Change> changes, @Nullable S3Uri shown, List<String> warnings) {
    static Kind of(TableResult table) {
      List<Change> changes = table.changes().definition();
      // A dated copy has nothing to go back to.
      boolean showsNothing =
          Objects.equals(table.rows(), 0L)
              && changes.stream()
                  .anyMatch(
                      change ->
                          isExport(change) && change.subject().equals(table.manifest().toString()));
      return new Kind(
          table.outcome(),
          changes,
          showsNothing || !table.outcome().isChange() ? null : table.manifest(),
          table.warnings());
    }
  }

  void print(Report report) {
    if (report.tables().isEmpty()) {
      return;
    }
    report.tables().stream()
        .collect(groupingBy(Kind::of, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (kind, tables) ->
                Lists.batches(tables, tables.size() > MAX_UNFOLDED ? tables.size() : 1)
                    .forEach(some -> print(kind, some)));
    terminal.out().println();
    List<String> counts = new ArrayList<>();
    counts.add(report.count(Outcome.UPDATED) + (dryRun ? " to roll back" : " rolled back"));
    if (report.count(Outcome.UNCHANGED) > 0) {
      counts.add(report.count(Outcome.UNCHANGED) + " already rolled back");
    }
    if (report.count(Outcome.SKIPPED) > 0) {
      counts.add(report.count(Outcome.SKIPPED) + " never had it");
    }
    String totals = DetailPrinter.sentence(counts, report.errors());
    terminal.line(Colour.BOLD, dryRun ? "Plan: " + totals + " Nothing was written." : totals);
  }

  private void print(Kind kind, List<TableResult> tables) {
    boolean isOne = tables.size() == 1;
    String subject =
        isOne ? tables.get(0).name().toString() : Figures.counted(tables.size(), "table");
    String past = isOne ? " was" : " were";
    switch (kind.outcome) {
      case CREATED, UPDATED ->
          terminal.line(
              Colour.YELLOW, "~ " + subject + (dryRun ? " will be" : past) + " rolled back");
      case UNCHANGED, STALE ->
          terminal.line(
              Colour.PLAIN, "= " + subject + (isOne ? " is" : " are") + " already rolled back");
      case SKIPPED -> terminal.line(Colour.PLAIN, "= " + subject + " never had it");
    }
    DetailPrinter details = new DetailPrinter(terminal);
    if (!isOne) {
      details.note(
          SafeText.abbreviate(tables.stream().map(TableResult::name).toList(), MAX_UNFOLDED)
              + "; --json lists them all");
    }
    if (kind.outcome.isChange()) {
      rolledBack(kind, tables);
    }
    details.warnings(tables.get(0));
  }

  private void rolledBack(Kind kind, List<TableResult> tables) {
    kind.changes.stream()
        .filter(RollbackPrinter::isExport)
        .forEach(
            export ->
                terminal.line(
                    Colour.PLAIN,
                    (dryRun ? "      take back " : "      took back ") + export.subject()));
    if (kind.shown != null) {
      terminal.line(Colour.PLAIN, (dryRun ? "      will show " : "      now shows ") + kind.shown);
    }
    DetailPrinter details = new DetailPrinter(terminal);
    details.rows(RowCounts.total(tables.stream().map(table -> table.changes().rows()).toList()));
    Lists.without(kind.changes, RollbackPrinter::isExport).forEach(details::change);
    details.partitions(
        ChangedPartitions.total(tables.stream().map(TableResult::partitions).toList()));
  }

  private static boolean isExport(Change change) {
    return change.kind() == Change.Kind.ROLLED_BACK;
  }
}
