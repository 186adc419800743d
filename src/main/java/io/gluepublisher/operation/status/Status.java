package io.gluepublisher.operation.status;

import static java.util.Objects.requireNonNull;

import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.Results;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.format.FileProblem;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.format.Verification;
import io.gluepublisher.operation.CopySeries;
import io.gluepublisher.operation.DatedCopies;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.TableFinder;
import io.gluepublisher.operation.TableGlob;
import io.gluepublisher.operation.status.TableStatus.Problem;
import io.gluepublisher.schema.Type;
import io.gluepublisher.source.ManifestReaders;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.source.export.TableFolder;
import io.gluepublisher.table.state.Lease;
import io.gluepublisher.table.state.PublishedTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Tells what each table shows, and what is wrong with it. Faults are part of the report.
 *
 * @param isHeldBack whether the scan of the table's route refuses its new files
 */
public record Status(RunContext context, Predicate<PublishedTable> isHeldBack) {
  /** The stack's retries end within this. */
  private static final Duration MAX_DELIVERY = Duration.ofHours(1);

  /** Reads nothing in S3 unless it verifies files. */
  public StatusReport run(TableGlob glob) {
    TableFinder finder = new TableFinder(context, context.settings().verifyFiles());
    // A name that matches nothing is a mistake or a dropped table, and a monitor must not pass it.
    Results<PublishedTable> found = glob.hasWildcard() ? finder.find(glob) : finder.require(glob);
    StatusReport report = run(found, new FolderListings());
    if (glob.equals(TableGlob.ALL)) {
      return report;
    }
    // The glob may have left out the newest copy. If that cannot be read, the table stays overdue.
    Stream<PublishedTable> overdue =
        report.tables().stream().filter(TableStatus::isOverdue).map(TableStatus::table);
    return excuseOlderCopies(
        report, finder.findAround(overdue.filter(table -> seriesOf(table).isPresent())));
  }

  /**
   * For an alarm: without the tables that a run is changing, and without older dated copies, whose
   * files may expire.
   */
  public StatusReport needingAttention(Results<PublishedTable> found) {
    DatedCopies copies = new DatedCopies(found.values(), this::seriesOf);
    StatusReport report =
        run(
            found.filter(table -> !isBeingChanged(table) && copies.newerThan(table).isEmpty()),
            new FolderListings());
    // A manifest may have been stored since those listings.
    FolderListings listings = new FolderListings();
    return new StatusReport(
        Lists.without(
            report.tables(),
            row ->
                !row.problems().isEmpty()
                    && (hasChanged(row.table())
                        || (Problem.OF_FILES.containsAll(row.problems())
                            && awaitsDelivery(row.table(), listings)))),
        report.errors());
  }

  /** A run may have begun or ended while the files were listed. */
  private boolean hasChanged(PublishedTable table) {
    return new TableFinder(context.forTable(table), true)
        .find(table.name()).values().stream().anyMatch(now -> !now.state().equals(table.state()));
  }

  /**
   * An exporter that writes in place changes the files first. A publish holds no lease while it
   * reads them, or waits for a retry.
   */
  private boolean awaitsDelivery(PublishedTable table, FolderListings listings) {
    ExportVersion latest = table.state().order().latest();
    S3Uri home =
        table
            .origin()
            .filter(origin -> latest != null)
            .map(origin -> TableFolder.abovePartitions(origin.parent()))
            .orElse(null);
    return home != null
        && !UnexpectedErrors.catching(
            () ->
                listings
                    .list(context.forTable(table).aws(), Stream.of(home))
                    .in(home)
                    .filter(
                        object ->
                            requireNonNull(latest).isStoredBefore(object)
                                && object.isStoredAfter(context.clock().now().minus(MAX_DELIVERY))
                                && ManifestReaders.reasonToIgnore(
                                        object.uri(),
                                        context.forTable(table).settings().publishOnSuccessMarker())
                                    .isEmpty())
                    .findAny()
                    .isEmpty(),
            fault -> true);
  }

  private boolean isBeingChanged(PublishedTable table) {
    Lease lease = table.state().lease();
    return lease != null && lease.isLiveAt(context.clock().now());
  }

  /** For tables that have been found with all their dated copies. */
  private StatusReport run(Results<PublishedTable> found, FolderListings listings) {
    Results<TableStatus> rows =
        found.then(all -> context.eachTable(all, table -> Optional.of(statusOf(table, listings))));
    return excuseOlderCopies(new StatusReport(rows.values(), rows.errors()), found);
  }

  private TableStatus statusOf(PublishedTable table, FolderListings listings) {
    RunContext own = context.forTable(table);
    Instant exportedAt = table.exportedAt();
    boolean isRolledBack = table.isRolledBack();
    Duration maxAge = own.settings().maxAge();
    boolean isOld =
        exportedAt != null
            && maxAge != null
            && exportedAt.plus(maxAge).isBefore(context.clock().now());
    Verification files =
        own.settings().verifyFiles()
            ? context.verify(table, listings)
            : Verification.of(table.definition(), List.of());
    if (own.settings().followsFolder()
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

  private StatusReport excuseOlderCopies(StatusReport report, Results<PublishedTable> others) {
    DatedCopies copies = new DatedCopies(others.values(), this::seriesOf);
    List<TableStatus> rows = new ArrayList<>(report.tables());
    rows.replaceAll(
        row ->
            row.isOverdue() && !copies.newerThan(row.table()).isEmpty() ? row.notOverdue() : row);
    return new StatusReport(rows, report.errors());
  }
}
