package io.gluepublisher.operation.status;

import static java.util.stream.Collectors.toSet;

import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.TableSubject;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.format.FileProblem;
import io.gluepublisher.format.Verification;
import io.gluepublisher.operation.CopySeries;
import io.gluepublisher.operation.DatedCopies;
import io.gluepublisher.operation.FoundTables;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.TableFinder;
import io.gluepublisher.operation.TableGlob;
import io.gluepublisher.schema.Type;
import io.gluepublisher.table.state.PublishedTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells what each table shows, and what is wrong with it. Faults are part of the report.
 *
 * @param isHeldBack whether the scan of the table's route refuses its new files
 */
public record Status(RunContext context, Predicate<PublishedTable> isHeldBack) {
  /** Reads nothing in S3 unless it verifies files. */
  public StatusReport run(TableGlob glob) {
    TableFinder finder = new TableFinder(context, context.settings().verifyFiles());
    // A name that matches nothing is a mistake or a dropped table, and a monitor must not pass it.
    FoundTables found = glob.hasWildcard() ? finder.find(glob) : finder.find(glob).required(glob);
    return run(found, glob.equals(TableGlob.ALL) ? null : finder);
  }

  /** For tables that have been found with all their dated copies. */
  public StatusReport run(FoundTables found) {
    return run(found, null);
  }

  private StatusReport run(FoundTables found, @Nullable TableFinder finder) {
    List<PublishException> errors = new ArrayList<>(found.errors());
    FileCheck files =
        FileCheck.of(
            context,
            found.tables().stream()
                .filter(
                    table ->
                        UnexpectedErrors.catching(
                            () -> context.forTable(table).settings().verifyFiles(),
                            mistake -> false))
                .toList());
    errors.addAll(files.errors());
    // A table whose files could not be looked at gets no row, which would say ok.
    Set<TableSubject> failed =
        files.errors().stream().map(fault -> fault.origin().table()).collect(toSet());
    List<TableStatus> rows = new ArrayList<>();
    for (PublishedTable table : found.tables()) {
      UnexpectedErrors.catching(
          () ->
              !failed.contains(table.name())
                  && rows.add(statusOf(table, files.tables().get(table.name()))),
          fault -> errors.add(fault.withSubject(table.name())));
    }
    excuseOlderCopies(rows, found);
    if (finder != null) {
      excuseOlderCopies(rows, otherCopies(rows, finder));
    }
    return new StatusReport(rows, errors);
  }

  private TableStatus statusOf(PublishedTable table, @Nullable Verification verified) {
    RunContext own = context.forTable(table);
    Instant exportedAt = table.exportedAt();
    boolean isRolledBack = table.isRolledBack();
    boolean isOld =
        exportedAt != null
            && Optional.ofNullable(own.settings().maxAge())
                .filter(age -> exportedAt.plus(age).isBefore(context.clock().now()))
                .isPresent();
    Verification files =
        verified == null ? Verification.of(table.definition(), List.of()) : verified;
    if (own.settings().scans()
        && !files.problems(FileProblem.Kind.GAINED).isEmpty()
        && !isHeldBack.test(table)) {
      files = files.withoutGained();
    }
    List<String> exposed =
        files.columns().stream()
            .flatMap(Type.Struct::paths)
            .distinct()
            .filter(own.exclusionsOf(table)::excludes)
            .toList();
    return new TableStatus(table, isRolledBack, isOld && !isRolledBack, files, exposed);
  }

  private Optional<CopySeries> seriesOf(PublishedTable table) {
    return CopySeries.presumed(table, context.forTable(table).settings());
  }

  private void excuseOlderCopies(List<TableStatus> rows, FoundTables others) {
    DatedCopies copies = new DatedCopies(others.tables(), this::seriesOf);
    rows.replaceAll(
        row ->
            row.isOverdue() && !copies.newerThan(row.table()).isEmpty() ? row.notOverdue() : row);
  }

  /**
   * The glob may have left out the newest copy. If that cannot be read, the table stays overdue.
   */
  private FoundTables otherCopies(List<TableStatus> rows, TableFinder finder) {
    return FoundTables.of(
        rows.stream()
            .filter(TableStatus::isOverdue)
            .map(TableStatus::table)
            .filter(table -> seriesOf(table).isPresent())
            .map(CopySeries::around)
            .distinct()
            .map(finder::find)
            .toList());
  }
}
