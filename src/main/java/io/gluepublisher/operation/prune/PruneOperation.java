package io.gluepublisher.operation.prune;

import io.gluepublisher.commit.CommitConflictException;
import io.gluepublisher.commit.HistoryChange;
import io.gluepublisher.commit.Operation;
import io.gluepublisher.commit.TableDrop;
import io.gluepublisher.commit.TableWrite;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.Results;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.TableFinder;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.report.TableResult;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.IndexChanges;
import io.gluepublisher.table.state.PublishedTable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Plans one table's removal. It decides again from the table as it is, so no publish can come
 * between the decision and the lease.
 */
final class PruneOperation implements Operation {
  private final PruneRules rules;
  private final RunContext context;
  private final PublishedTable judged;
  private final Removal planned;
  private final PendingDrops drops;
  private final FolderListings listings;
  private @Nullable Removal removal;
  private @Nullable TableDrop drop;

  /** {@code listings} were all made after the table was read. */
  PruneOperation(PruneRules rules, Removal planned, PendingDrops drops, FolderListings listings) {
    this.rules = rules;
    this.judged = planned.table();
    this.context = rules.context().forTable(judged);
    this.planned = planned;
    this.drops = drops;
    this.listings = listings;
  }

  /** What was removed. Empty if the table has changed so that all of it stays. */
  Optional<Removal> run() {
    context.transaction(judged.name()).run(this, false);
    Optional.ofNullable(drop).ifPresent(done -> drops.add(context, done));
    return Optional.ofNullable(removal);
  }

  @Override
  public Plan plan(@Nullable CatalogTable found) {
    removal = null;
    drop = null;
    // The name may now be another tool's or another route's.
    PublishedTable table =
        PublishedTable.of(judged.name(), found)
            .filter(own -> context.routeOf(own).equals(context.routeOf(judged)))
            .orElse(null);
    Commit commit = table == null ? null : commitOf(table);
    // Listing takes long, and a table that is recreated meanwhile can repeat a VersionId.
    if (table != null && commit != null && !find(judged.name()).equals(List.of(table))) {
      throw new CommitConflictException();
    }
    return new Plan(
        TableResult.of(judged, commit == null ? Outcome.UNCHANGED : Outcome.UPDATED), commit);
  }

  private @Nullable Commit commitOf(PublishedTable table) {
    if (planned instanceof Removal.OldCopy old) {
      List<PublishedTable> newer = context.executor().flatMap(old.newer(), this::find);
      removal = rules.ofOldCopy(table, rules.copiesAmong(newer)).orElse(null);
    } else {
      boolean isSame = table.definition().equals(judged.definition());
      PruneRules.Lost lost =
          rules.ofLostFiles(table, isSame ? listings : new FolderListings()).orElse(null);
      removal = lost == null ? null : lost.removal();
      if (lost != null && lost.staged() != null) {
        return TableWrite.of(
            CurrentTable.of(table),
            lost.staged(),
            table.state().withoutListing(),
            IndexChanges.NONE,
            HistoryChange.none(table.history()),
            null);
      }
    }
    drop = removal == null ? null : drops.plan(context, table, rules.hasDatedDatabase(table));
    return drop;
  }

  private List<PublishedTable> find(TableName name) {
    Results<PublishedTable> found = new TableFinder(context, true).find(name);
    if (!found.errors().isEmpty()) {
      throw PublishException.of(found.errors());
    }
    return found.values();
  }
}
