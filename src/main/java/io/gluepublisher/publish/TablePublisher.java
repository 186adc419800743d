package io.gluepublisher.publish;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.aws.glue.GlueDatabases;
import io.gluepublisher.aws.glue.GlueIndexes;
import io.gluepublisher.catalog.CatalogColumn;
import io.gluepublisher.catalog.CatalogIndex;
import io.gluepublisher.catalog.CatalogTable;
import io.gluepublisher.catalog.GlueLimits;
import io.gluepublisher.catalog.LegalNames;
import io.gluepublisher.catalog.TableName;
import io.gluepublisher.commit.CommitConflictException;
import io.gluepublisher.commit.EventOutbox;
import io.gluepublisher.commit.HistoryWriter;
import io.gluepublisher.commit.TableCommitter;
import io.gluepublisher.commit.TableLease;
import io.gluepublisher.config.ColumnExclusions;
import io.gluepublisher.config.NameToken;
import io.gluepublisher.config.Route;
import io.gluepublisher.context.PublishContext;
import io.gluepublisher.context.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.export.SourceTable;
import io.gluepublisher.format.FileProblem;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.format.OpenTable;
import io.gluepublisher.format.TableFormat;
import io.gluepublisher.format.TableFormats;
import io.gluepublisher.operate.TableRollback;
import io.gluepublisher.plan.AdditionalLocations;
import io.gluepublisher.plan.CommitPlan;
import io.gluepublisher.plan.CommitPlanner;
import io.gluepublisher.plan.CurrentTable;
import io.gluepublisher.plan.FormatPlan;
import io.gluepublisher.plan.Gates;
import io.gluepublisher.plan.IndexChanges;
import io.gluepublisher.plan.PartitionChange;
import io.gluepublisher.plan.PartitionedScan;
import io.gluepublisher.plan.Planner;
import io.gluepublisher.plan.Precheck;
import io.gluepublisher.plan.RenameCheck;
import io.gluepublisher.plan.TablePlan;
import io.gluepublisher.plan.TableWrite;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.report.TableResult;
import io.gluepublisher.rules.Findings;
import io.gluepublisher.rules.Rule;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.schema.Type;
import io.gluepublisher.state.PublishedTable;
import io.gluepublisher.storage.RouteArea;
import io.gluepublisher.storage.S3Uri;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads, scans, plans and commits one table, and starts again if another run commits first. */
final class TablePublisher {

  private static final Pattern OUTER_SPACE = Pattern.compile("(?U)^\\s|\\s\\z");

  /** One plan. It has {@code writes} unless the table stays as it is. */
  private record Attempt(TableResult result, @Nullable Writes writes) {}

  private record Writes(OpenTable table, TablePlan plan, FormatPlan staged, TableWrite write) {}

  private final PublishContext context;
  private final GlueDatabases databases;
  private final SharedLocations sharedLocations;
  private final EarlierCopies earlierCopies;

  /** With the exclusions of the table as it was last read. */
  private TableRequest request;

  /** The columns of the table that a new one follows. */
  private Type.@Nullable Struct earlierColumns;

  private final TableLease lease;
  private final TableCommitter committer;
  private final Findings findings = new Findings();
  private final TableScans scans;

  /** For each failed commit, deletes its uploads that the table does not refer to. */
  private final List<Consumer<@Nullable CatalogTable>> failedCommits = new ArrayList<>();

  private boolean hasPendingEvents;

  TablePublisher(
      PublishContext context,
      GlueDatabases databases,
      SharedLocations sharedLocations,
      EarlierCopies earlierCopies,
      TableScans scans,
      TableRequest request) {
    this.earlierCopies = earlierCopies;
    this.scans = scans;
    this.context = context;
    this.databases = databases;
    this.sharedLocations = sharedLocations;
    this.request = request;
    this.lease = new TableLease(context.glue(), databases, request.name());
    this.committer = new TableCommitter(context, request.name(), lease);
  }

  TableName name() {
    return request.name();
  }

  /** Plans the table, and throws what a publish would. The footers are kept for that publish. */
  void check() {
    run(true);
  }

  TableResult publish() {
    return run(request.settings().dryRun());
  }

  private TableResult run(boolean dryRun) {
    GlueLimits.check(request.name());
    if (!LegalNames.isAscii(request.name().toString())) {
      findings.add(Rule.NON_ASCII_NAME, request.name());
    }
    if (request.isDated() && !request.isOverwrite()) {
      findings.add(Rule.PARTIAL_DATED_COPY, request.name());
    }
    SourceTable source = request.table().source();
    warnOfSpaces(NameToken.DATABASE, source.database());
    warnOfSpaces(NameToken.SCHEMA, source.schema());
    warnOfSpaces(NameToken.TABLE, source.table());
    try {
      return publishUntilCommitted(dryRun);
    } finally {
      lease.release();
      deleteFailedUploads();
    }
  }

  private void warnOfSpaces(NameToken token, @Nullable String name) {
    if (name != null
        && OUTER_SPACE.matcher(name).find()
        && request.settings().names().uses(token)) {
      findings.add(Rule.SPACES_AROUND_NAME, "'" + name + "'");
    }
  }

  /** Sends this run's event, and any that an earlier run failed to send. */
  void sendEvents() {
    if (hasPendingEvents) {
      committer.sendEvents();
    }
  }

  private TableResult publishUntilCommitted(boolean dryRun) {
    // Later plans see only what is left to do, so the result is that of the first one that wrote.
    TableResult firstWritten = null;
    for (int reads = 0, attempts = 0; attempts < TableCommitter.MAX_ATTEMPTS; reads++) {
      CatalogTable table =
          read()
              .map(found -> TableFormats.withRecoveredState(context, request.name(), found))
              .orElse(null);
      Optional<PublishedTable> published =
          Optional.ofNullable(table).flatMap(found -> PublishedTable.of(request.name(), found));
      published.ifPresent(found -> requireSameRoute(context, request, found));
      if (!dryRun && published.filter(PublishedTable::isRollingBack).isPresent()) {
        new TableRollback(context, request.name()).finishBegun();
        attempts++;
        continue;
      }
      hasPendingEvents = table != null && EventOutbox.hasPending(table);
      Precheck precheck = Precheck.of(request, table, TableFormats.of(request, table));
      if (precheck instanceof Precheck.Done done) {
        return requireNonNullElse(firstWritten, done.result());
      }
      CurrentTable current = (CurrentTable) precheck;
      published.ifPresent(this::requireRoutesFile);
      Optional<PublishedTable> earlier = table == null ? earlierCopies.of(request) : published;
      request =
          request.remembering(
              earlier
                  .map(found -> found.state().columns().excluded())
                  .orElse(ColumnExclusions.Remembered.NONE));
      earlierColumns =
          earlier
              .map(
                  found ->
                      CatalogColumn.toStruct(
                          Stream.concat(
                                  found.definition().storage().columns().stream(),
                                  found.definition().keys().stream())
                              .toList()))
              .orElse(null);
      if (table != null && table.version().isEmpty() && reads == 0) {
        // GetTables may leave out the VersionId that a write needs.
        continue;
      }
      if (request.settings().dryRun() && databases.isHidden(request.name())) {
        findings.add(Rule.HIDDEN_BY_LAKE_FORMATION, request.name());
      }
      if (table != null && !dryRun && lease.blocking(table).isPresent()) {
        lease.await();
        continue;
      }
      attempts++;
      Attempt attempt = planUnlessChanged(current);
      if (attempt == null) {
        continue;
      }
      TableResult result = requireNonNullElse(firstWritten, attempt.result);
      TableResult committed =
          attempt.writes == null || dryRun ? result : commit(attempt.writes, result);
      if (committed != null) {
        return committed;
      }
      firstWritten = lease.hasWritten() ? result : null;
      context.clock().backOff(attempts - 1);
    }
    throw TableCommitter.keepsChanging();
  }

  private void requireRoutesFile(PublishedTable table) {
    if (!request.settings().reset()) {
      context.requireRoutesFileOf(table);
    }
  }

  /** No setting lets one team's export replace another's table. */
  static void requireSameRoute(PublishContext context, TableRequest request, PublishedTable table) {
    RouteArea own = request.settings().route();
    Route other =
        context.routes().flatMap(routes -> table.origin().flatMap(routes::of)).orElse(null);
    if (own != null && other != null && !other.name().equals(own.name())) {
      throw ErrorCode.NAME_COLLISION.reject(
          "the table belongs to the route %s, and this export to the route %s. Give one of them other name patterns.",
          other.name(), own.name());
    }
  }

  /** Null if planning failed but the table has changed, as it may have seen a half-done commit. */
  private @Nullable Attempt planUnlessChanged(CurrentTable current) {
    TableFormats.Choice choice =
        TableFormats.choose(
            request, current, options -> scans.of(request, options, current, findings), findings);
    try {
      return plan(choice.format(), current, choice.scan());
    } catch (ExportRejectedException e) {
      if (read()
          .map(CatalogTable::version)
          .equals(Optional.ofNullable(current.table()).map(CatalogTable::version))) {
        throw e;
      }
      return null;
    }
  }

  private Attempt plan(TableFormat format, CurrentTable inGlue, TableScan scan) {
    OpenTable table = format.open(context, request, inGlue, findings);
    CurrentTable current = inGlue.withSchema(table.schema());
    PartitionedScan export = PartitionedScan.of(request, format, current, scan, findings);
    current = current.withWatermarks(table.readWatermarks(export));
    export.requireOneReading(request, current.watermarks()::containsKey);
    if (!current.exists()) {
      sharedLocations
          .readersOf(request, scan)
          .forEach(other -> findings.add(Rule.LOCATION_SHARED, scan.root(), other.toString()));
    }
    TablePlan plan = Planner.plan(request, format, current, export, findings).orElse(null);
    if (plan == null) {
      CatalogTable stale = requireNonNull(current.table());
      return new Attempt(
          Precheck.done(request, stale, current.state(), Outcome.STALE).result(), null);
    }
    RenameCheck.requireNone(
        plan,
        current.exists()
            ? new Type.Struct(
                Stream.concat(current.columns().fields().stream(), current.keys().fields().stream())
                    .toList())
            : earlierColumns);
    Gates gates =
        new Gates(
            plan,
            () -> hasLostReplacedFiles(plan),
            () -> TableFormats.alternatives(plan),
            findings);
    FormatPlan staged;
    try {
      staged = table.stage(plan);
    } catch (ExportRejectedException e) {
      // The way out of this fault would only lead to that refusal.
      gates.requireReadableFiles();
      throw e;
    }
    List<CatalogIndex> indexes =
        IndexChanges.needsCurrent(plan)
            ? new GlueIndexes(context.glue(), request.name()).list()
            : List.of();
    List<S3Uri> folders =
        AdditionalLocations.needsCurrentFolders(plan) ? table.currentFolders() : List.of();
    CommitPlan commit = CommitPlanner.plan(plan, staged, indexes, folders, gates);
    return new Attempt(
        commit.result(),
        commit.write() == null ? null : new Writes(table, plan, staged, commit.write()));
  }

  private boolean hasLostReplacedFiles(TablePlan plan) {
    CurrentTable current = plan.current();
    PublishedTable table =
        new PublishedTable(request.name(), requireNonNull(current.table()), current.state());
    Set<List<String>> replaced =
        plan.partitions().stream().map(PartitionChange::canonicalValues).collect(toSet());
    return TableFormats.verify(context, table, new FolderListings()).problems().stream()
        .filter(
            problem ->
                problem.kind() == FileProblem.Kind.MISSING
                    || problem.kind() == FileProblem.Kind.REWRITTEN)
        .anyMatch(
            problem ->
                request.isOverwrite()
                    || problem.values().isEmpty()
                    || plan.export()
                        .canonical(problem.values())
                        .filter(replaced::contains)
                        .isPresent());
  }

  /** Null if another run has changed the table since it was read. */
  private @Nullable TableResult commit(Writes writes, TableResult planned) {
    HistoryWriter history = new HistoryWriter(context, writes.plan, writes.staged);
    TableWrite write = history.addTo(writes.write, planned);
    Findings late = new Findings();
    history
        .refusal()
        .ifPresent(
            fault ->
                late.add(Rule.UNDO_NOT_KEPT, request.name(), String.valueOf(fault.getMessage())));
    TableResult result = planned.withWarnings(late.texts(request.settings().rules()));
    hasPendingEvents |= result.outcome().isChange();
    try {
      write =
          write.withUploads(writes.table.uploads(writes.staged, write.committed().parameters()));
      committer.commit(writes.plan.current(), committer.announcing(write, result));
    } catch (PublishException | CommitConflictException e) {
      if (!writes.staged.allUploads().isEmpty() || history.hasUploaded()) {
        boolean hasWritten = lease.hasWritten();
        failedCommits.add(now -> deleteUploads(writes, history, hasWritten, now));
      }
      if (e instanceof PublishException) {
        throw e;
      }
      return null;
    }
    history.afterCommit();
    return result;
  }

  private void deleteUploads(
      Writes failed, HistoryWriter history, boolean hasWritten, @Nullable CatalogTable now) {
    history.afterFailure(now);

    if (!failed.staged.allUploads().isEmpty() && !history.mayBeBuiltOn(now, hasWritten)) {
      committer.delete(failed.table.unreferenced(failed.staged, now));
    }
  }

  private void deleteFailedUploads() {
    if (failedCommits.isEmpty()) {
      return;
    }
    try {
      CatalogTable now = read().orElse(null);
      if (!lease.mayStillApply(now) && !databases.isHidden(request.name())) {
        failedCommits.forEach(cleanUp -> cleanUp.accept(now));
      }
    } catch (PublishException e) {
      // Metadata that nothing points at does no harm.
    }
  }

  private Optional<CatalogTable> read() {
    context.deadline().check();
    return databases.lookUp(request.name());
  }
}
