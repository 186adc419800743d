package io.gluepublisher.operation.rollback;

import io.gluepublisher.commit.TableTransaction;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.SafeText;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.operation.FoundTables;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.TableFinder;
import io.gluepublisher.operation.TableGlob;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.report.Report;
import io.gluepublisher.table.state.PublishedTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes an export back from the tables that match a glob. Each goes by itself, and faults are part
 * of the report.
 */
public record Rollback(RunContext context) {
  public Report run(TableGlob glob, @Nullable S3Uri export) {
    FoundTables found = new TableFinder(context, true).find(glob).required(glob);
    Report done =
        found.tables().isEmpty()
            ? Report.of(List.of())
            : UnexpectedErrors.catching(() -> run(found, export), Report::of);
    Report report = Report.of(List.of(done, new Report(List.of(), List.of(), found.errors())));
    return export == null ? report : report.withManifest(export);
  }

  private Report run(FoundTables found, @Nullable S3Uri export) {
    int count = found.tables().size();
    String names = SafeText.abbreviate(found.names(), 3);
    if (export == null && !found.errors().isEmpty()) {
      throw ErrorCode.SETTING_INVALID.reject(
          "more tables may match than %s, as some could not be read. Name one table, or the export to take back with --export.",
          names);
    }
    if (export == null && count > 1) {
      throw ErrorCode.SETTING_INVALID.reject(
          "%d tables match (%s), and their last exports may differ. Name the one to take back with --export.",
          count, names);
    }
    FolderListings listings = new FolderListings();
    Report report =
        Report.of(
            context
                .executor()
                .map(
                    found.tables(),
                    context.settings().jobs(),
                    table -> run(table, export, listings)));
    if (export != null && report.errors().isEmpty() && report.count(Outcome.SKIPPED) == count) {
      throw ErrorCode.ROLLBACK_REFUSED.reject(
          "the history of %s does not reach to an export from %s. Check the URI with history.",
          names, export);
    }
    return report;
  }

  /** A table can be rolled back and still fail, if its event cannot be sent. */
  private Report run(PublishedTable table, @Nullable S3Uri export, FolderListings listings) {
    List<Report> steps = new ArrayList<>();
    UnexpectedErrors.faultOf(
            () -> {
              RunContext own = context.forTable(table);
              TableTransaction transaction = own.transaction(table.name());
              steps.add(
                  Report.of(
                      transaction.run(
                          new RollbackOperation(own, table.name(), export, listings),
                          own.settings().dryRun())));
              transaction.sendEvents();
            })
        .ifPresent(fault -> steps.add(Report.of(fault.withSubject(table.name()))));
    return Report.of(steps);
  }
}
