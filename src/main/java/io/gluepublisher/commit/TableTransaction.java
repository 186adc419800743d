package io.gluepublisher.commit;

import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.aws.EventBus;
import io.gluepublisher.aws.Services;
import io.gluepublisher.aws.glue.GlueDatabases;
import io.gluepublisher.aws.glue.GlueTables;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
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
      @Nullable EventBus events) {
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
      CatalogTable table = read();
      hasEvents |= table != null && EventOutbox.hasPending(table);
      Operation.Plan plan;
      try {
        Optional<TableResult> settled = operation.settle(table);
        if (settled.isPresent()) {
          return requireNonNullElse(first, settled.get());
        }
        if (table != null && table.version().isEmpty() && reads == 0) {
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
            && Objects.equals(versionOf(read()), versionOf(table))) {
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
        TableResult committed = commit(plan.commit(), result);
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

  private TableResult commit(Operation.Commit commit, TableResult result) {
    aws.deadline().check();
    if (commit instanceof TableDrop drop) {
      drop.run(aws, lease);
      return result;
    }
    TableWrite write = (TableWrite) commit;
    boolean announces =
        events != null && write.options().announces() && result.outcome().isChange();
    hasEvents |= announces;
    return new CommitAttempt(
            aws, lease, undoStores.apply(write.staged().definition()), write, this::read)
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
