package io.gluepublisher.commit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.aws.EventBus;
import io.gluepublisher.aws.Services;
import io.gluepublisher.aws.glue.GlueDatabases;
import io.gluepublisher.aws.glue.GlueTables;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.report.Provenance;
import io.gluepublisher.report.TableResult;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableName;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The one way in which a table changes: read it, wait for its lease, plan, write, delete what has
 * become garbage, and start again after a conflict.
 */
public final class TableTransaction {
  private static final int MAX_ATTEMPTS = 20;

  private final Services aws;
  private final TableName name;
  private final Supplier<Optional<CatalogTable>> reader;
  private final Function<TableDefinition, UndoStore> undoStores;
  private final @Nullable EventBus events;
  private final TableTagger tagger;
  private final TableLease lease;
  private boolean hasEvents;

  /**
   * @param reader gives the table as it now is, with any state that an engine has dropped
   * @param events null if none is to be sent
   */
  public TableTransaction(
      Services aws,
      TableName name,
      GlueDatabases databases,
      Supplier<Optional<CatalogTable>> reader,
      Function<TableDefinition, UndoStore> undoStores,
      TableTagger tagger,
      @Nullable EventBus events) {
    this.tagger = tagger;
    this.aws = aws;
    this.name = name;
    this.reader = reader;
    this.undoStores = undoStores;
    this.events = events;
    this.lease = new TableLease(aws.glue(), databases, name);
  }

  /** A dry run gives the first plan's result. */
  public TableResult run(Operation operation, boolean dryRun) {
    try {
      return runUntilCommitted(operation, dryRun);
    } finally {
      lease.release();
    }
  }

  private TableResult runUntilCommitted(Operation operation, boolean dryRun) {
    // Later plans see only what is left to do, so the result is that of the first one that wrote.
    TableResult first = null;
    for (int reads = 0, attempts = 0; attempts < MAX_ATTEMPTS; reads++) {
      CatalogTable found = read();
      CatalogTable table = found == null || tagger.isPlaceholder(found) ? null : found;
      hasEvents |= table != null && EventOutbox.hasPending(table);
      Operation.Plan plan;
      try {
        Optional<TableResult> settled = operation.settle(table);
        if (settled.isPresent()) {
          return requireNonNullElse(first, settled.get());
        }
        if (found != null && found.version().isEmpty() && reads == 0) {
          // GetTables may leave out the VersionId that a write needs.
          continue;
        }
        if (table != null && !dryRun && lease.isHeldByAnother(table)) {
          lease.await();
          continue;
        }
        plan = operation.plan(table);
      } catch (ExportRejectedException | CommitConflictException e) {
        // A refusal may come of a half-done commit, or of metadata that later commits have deleted.
        if (e instanceof ExportRejectedException
            && Objects.equals(versionOf(read()), versionOf(found))) {
          throw e;
        }
        attempts++;
        continue;
      }
      TableResult result =
          plan.isPreliminary() ? plan.result() : requireNonNullElse(first, plan.result());
      if (plan.commit() == null || dryRun) {
        return result;
      }
      int writesBefore = lease.writes();
      try {
        TableResult committed = commit(plan.commit(), found, result);
        if (!plan.isPreliminary()) {
          return committed;
        }
      } catch (CommitConflictException e) {
        first = !plan.isPreliminary() && lease.writes() > writesBefore ? result : first;
        aws.clock().backOff(attempts);
      }
      attempts++;
    }
    throw ErrorCode.TABLE_BUSY.retry(
        "the table changed under each of %d attempts. Deliver the event again later.",
        MAX_ATTEMPTS);
  }

  private static @Nullable String versionOf(@Nullable CatalogTable table) {
    return table == null ? null : table.version();
  }

  private TableResult commit(
      Operation.Commit commit, @Nullable CatalogTable found, TableResult result) {
    aws.deadline().check();
    if (commit instanceof TableWrite write) {
      return write(write, found, result);
    }
    if (commit instanceof TagWrite only) {
      TableDefinition table = requireNonNull(found).definition();
      lease.replace(
          tagger.add(only.tags(), found, table, null, lease), only.tags().recordedIn(table), false);
    } else {
      ((TableDrop) commit).run(aws, lease);
    }
    return result;
  }

  private TableResult write(TableWrite planned, @Nullable CatalogTable found, TableResult result) {
    TableWrite.Options options = planned.options();
    lease.requireAbsentIfHidden(options.databaseDescription());
    TableDefinition definition = planned.staged().definition();
    CatalogTable before =
        options.tags() == null
            ? found
            : tagger.add(options.tags(), found, definition, options.databaseDescription(), lease);
    TableWrite write = planned.current().exists() ? planned.over(requireNonNull(before)) : planned;
    Provenance announces =
        events != null && result.outcome().isChange() ? options.announces() : null;
    hasEvents |= announces != null;
    return new CommitAttempt(
            aws,
            lease,
            undoStores.apply(definition),
            new TableWriter(aws, lease, write, before),
            this::read)
        .run(result, announces);
  }

  private @Nullable CatalogTable read() {
    aws.deadline().check();
    return reader.get().orElse(null);
  }

  /**
   * Sends this run's event, and any that an earlier run failed to send. The change stands even if
   * this fails.
   */
  public void sendEvents() {
    if (events != null && hasEvents) {
      new EventOutbox(new GlueTables(aws.glue()), events, name).flush();
    }
  }
}
