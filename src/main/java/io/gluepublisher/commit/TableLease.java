package io.gluepublisher.commit;

import io.gluepublisher.aws.ServiceCaller;
import io.gluepublisher.aws.glue.GlueCatalog;
import io.gluepublisher.aws.glue.GlueDatabases;
import io.gluepublisher.aws.glue.GlueTables;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.RetryLaterException;
import io.gluepublisher.table.CatalogIndex;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.state.Lease;
import io.gluepublisher.table.state.StateCodec;
import io.gluepublisher.table.state.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One run's conditional writes to one table, and the lease that they may carry. Glue has no
 * conditional write for partitions, so those are written only under the lease, and time out well
 * before it ends.
 */
final class TableLease implements ServiceCaller.Permit {
  public static final Duration LEASE = Duration.ofSeconds(45);
  private static final Duration MAX_WRITE = Duration.ofSeconds(20);

  /** Allows for clock skew, and for a request that Glue applies after its sender gave up. */
  private static final Duration SAFETY_MARGIN = ServiceCaller.Permit.LATE_ARRIVAL;

  /** Twice the time for which a dead run can block a table. */
  private static final Duration MAX_WAIT = LEASE.multipliedBy(2);

  private static final int MAX_AMEND_ATTEMPTS = 6;

  private final GlueCatalog glue;
  private final GlueDatabases databases;
  private final TableName name;
  private final String owner = UUID.randomUUID().toString();

  /** The table as last read with this run's lease on it. */
  private @Nullable CatalogTable held;

  /** The VersionIds that writes were sent with. Glue may apply one while the table has that id. */
  private final Set<String> sentVersions = new HashSet<>();

  private Duration waited = Duration.ZERO;
  private boolean mayHold;
  private volatile boolean hasMadeLease;
  private int writes;
  private volatile boolean hasAbandonedWrite;
  private volatile boolean sawServerError;

  public TableLease(GlueCatalog glue, GlueDatabases databases, TableName name) {
    this.glue = glue;
    this.databases = databases;
    this.name = name;
  }

  boolean isHeldByAnother(CatalogTable table) {
    return leaseOn(table.definition())
        .filter(lease -> !lease.owner().equals(owner) && lease.isLiveAt(now()))
        .isPresent();
  }

  boolean isOn(CatalogTable table) {
    return hasOwnLease(table.definition());
  }

  /** Pauses for another run's lease, or asks for a retry if the wait has been too long. */
  public void await() {
    Deadline deadline = glue.deadline();
    if (waited.compareTo(MAX_WAIT) <= 0 && !deadline.isNear()) {
      Instant from = now();
      deadline.clock().backOff((int) (waited.toMillis() / 300));
      waited = waited.plus(Duration.between(from, now()));
      if (!deadline.isNear()) {
        return;
      }
    }
    throw ErrorCode.TABLE_BUSY.retry(
        "another run is publishing this table. Deliver the event again later.");
  }

  /** How many of this run's writes are known to have taken effect. */
  synchronized int writes() {
    return writes;
  }

  /** Whether a write that seemed to fail can still take effect on the table as it now is. */
  public synchronized boolean mayStillApply(@Nullable CatalogTable now) {
    return isInDoubt()
        || databases.isHidden(name)
        || sentVersions.contains(now == null ? "" : now.version());
  }

  /** The definition with this state and a new lease. */
  TableDefinition leased(TableDefinition definition, TableState state) {
    return state.withLease(newLease()).storedIn(definition);
  }

  private Lease newLease() {
    hasMadeLease = true;
    return new Lease(owner, now().plus(LEASE));
  }

  /** Checks, before anything is uploaded, that a table which Lake Formation hides is really new. */
  void requireAbsentIfHidden(@Nullable String databaseDescription) {
    require(
        !databases.isHidden(name)
            || !databases.createDatabaseAndRecheck(name, databaseDescription));
  }

  void createDatabaseIfMissing(@Nullable String description) {
    databases.createIfMissing(name.database(), description);
  }

  synchronized void create(
      TableDefinition definition,
      List<CatalogIndex> indexes,
      @Nullable String databaseDescription) {
    BooleanSupplier send =
        () -> databases.createTable(name, definition, indexes, databaseDescription);
    require(write(glue, "", definition, send));
  }

  synchronized void replace(CatalogTable before, TableDefinition definition, boolean archive) {
    require(update(glue, before, definition, archive));
  }

  private boolean update(
      GlueCatalog through, CatalogTable before, TableDefinition after, boolean archive) {
    GlueTables tables = new GlueTables(through);
    return write(
        through, before.version(), after, () -> tables.update(name, before, after, archive));
  }

  /** Reads the leased table again. One that was dropped and recreated can repeat a VersionId. */
  synchronized CatalogTable reread() {
    held = null;
    refresh(glue.withoutConcurrencyLimit());
    return held();
  }

  /** After an attempt to drop the table, it has to be read before any other write. */
  synchronized void afterDrop(boolean isGone) {
    held = null;
    mayHold &= !isGone;
  }

  synchronized CatalogTable held() {
    if (held == null) {
      throw new CommitConflictException();
    }
    return held;
  }

  /** Changes the leased table's parameters, and tries again if someone edits it meanwhile. */
  synchronized void amend(UnaryOperator<TableDefinition> change) {
    amend(glue.withoutConcurrencyLimit(), change);
  }

  private void amend(GlueCatalog through, UnaryOperator<TableDefinition> change) {
    for (int attempt = 0; attempt < MAX_AMEND_ATTEMPTS; attempt++) {
      CatalogTable before = held();
      if (update(through, before, change.apply(before.definition()), false)) {
        return;
      }
      if (attempt > 0) {
        glue.deadline().clock().backOff(attempt);
      }
    }
    throw new CommitConflictException();
  }

  /**
   * Whether the write took effect. After a conflict or no reply, it reads the table to find out.
   */
  private boolean write(
      GlueCatalog through, String version, TableDefinition definition, BooleanSupplier send) {
    boolean isFirst = sentVersions.add(version);
    boolean leases = hasOwnLease(definition);
    mayHold |= leases;
    RetryLaterException unanswered = null;
    boolean applied = false;
    try {
      applied = send.getAsBoolean();
    } catch (RetryLaterException e) {
      unanswered = e;
    } catch (ExportRejectedException e) {
      if (isFirst) {
        sentVersions.remove(version);
      }
      throw e;
    }
    if (applied && !leases) {
      held = null;
      mayHold = false;
    } else {
      // UpdateTable does not return the new version, which the next write needs.
      Optional<CatalogTable> now = refresh(through.withoutConcurrencyLimit());
      applied |=
          now.map(CatalogTable::definition)
              .filter(found -> leases ? sameState(found, definition) : found.equals(definition))
              .isPresent();
    }
    writes += applied ? 1 : 0;
    if (!applied && unanswered != null) {
      throw unanswered;
    }
    return applied;
  }

  private static boolean sameState(TableDefinition found, TableDefinition sent) {
    return Objects.equals(
        found.parameters().get(StateCodec.STATE), sent.parameters().get(StateCodec.STATE));
  }

  private Optional<CatalogTable> refresh(GlueCatalog through) {
    Optional<CatalogTable> now = new GlueTables(through).get(name);
    held = now.filter(table -> hasOwnLease(table.definition())).orElse(null);
    return now;
  }

  /** Renews the lease if too little of it is left for a whole write. */
  @Override
  public synchronized Instant renewIfNeeded() {
    if (safeUntil().isBefore(now().plus(MAX_WRITE))) {
      amend(definition -> withLease(definition, newLease()));
    }
    return Collections.min(List.of(safeUntil(), now().plus(MAX_WRITE)));
  }

  private Instant safeUntil() {
    return leaseOn(held().definition()).orElseThrow().until().minus(SAFETY_MARGIN);
  }

  @Override
  public void onNoReply() {
    hasAbandonedWrite = true;
  }

  @Override
  public void onServerError() {
    sawServerError = true;
  }

  /**
   * Releases the lease after a failure or, if a write timed out, ends it after the safety margin.
   */
  public synchronized void release() {
    if (!mayHold) {
      return;
    }
    try {
      GlueCatalog through =
          glue.withoutConcurrencyLimit().withDeadline(glue.deadline().forLeaseRelease());
      if (held == null) {
        refresh(through);
      }
      Lease last = hasAbandonedWrite ? new Lease(owner, now().plus(SAFETY_MARGIN)) : null;
      amend(through, definition -> withLease(definition, last));
    } catch (PublishException | CommitConflictException e) {
      // The lease is gone or will expire, and the earlier failure is the one to report.
    }
  }

  private static TableDefinition withLease(TableDefinition definition, @Nullable Lease lease) {
    return StateCodec.tableState(definition.parameters())
        .orElseThrow()
        .withLease(lease)
        .storedIn(definition);
  }

  private Instant now() {
    return glue.deadline().clock().now();
  }

  private boolean hasOwnLease(TableDefinition definition) {
    return hasMadeLease
        && leaseOn(definition).filter(lease -> lease.owner().equals(owner)).isPresent();
  }

  private static Optional<Lease> leaseOn(TableDefinition definition) {
    return StateCodec.tableState(definition.parameters()).map(TableState::lease);
  }

  private static void require(boolean applied) {
    if (!applied) {
      throw new CommitConflictException();
    }
  }

  /** Whether a call under the lease has had no clear answer. */
  boolean isInDoubt() {
    return hasAbandonedWrite || sawServerError;
  }
}
