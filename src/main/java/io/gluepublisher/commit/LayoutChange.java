package io.gluepublisher.commit;

import static java.util.Objects.requireNonNull;

import io.gluepublisher.aws.glue.GlueIndexes;
import io.gluepublisher.aws.glue.PartitionReader;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.table.BasicStatistics;
import io.gluepublisher.table.CatalogPartition;
import io.gluepublisher.table.GlueLimits;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.plan.PartitionWrites;
import io.gluepublisher.table.state.StateCodec;
import java.util.List;
import java.util.Set;

/**
 * Gives a table other partition keys or another format. Glue addresses partitions by the table's
 * current keys, and refuses to change keys that have an index, so the old partitions must go before
 * the new ones can be written. If a write then fails, the table is put back as it was.
 */
record LayoutChange(
    TableLease lease,
    PartitionReader reader,
    PartitionWriter partitions,
    GlueIndexes indexes,
    TableWrite write,
    TableDefinition begun) {
  void apply() {
    GlueLimits.check(lease.leased(begun, write.state()));
    lease.replace(
        requireNonNull(write.current().table()), leasedOldDefinition(), write.options().archives());
    List<CatalogPartition> old =
        write.current().definition().keys().isEmpty() ? List.of() : reader.readAll(true);
    try {
      change(old);
    } catch (CommitConflictException e) {
      throw e;
    } catch (RuntimeException e) {
      PublishException failure = UnexpectedErrors.wrap(e);
      // A write in flight could take effect during the restore, so the retry finishes the change.
      if (failure.isRetryable() && lease.mayStillApply(lease.held())) {
        throw failure;
      }
      try {
        restore(old);
      } catch (PublishException second) {
        throw PublishException.of(
            List.of(failure, second.withSubject("while putting the table back")));
      }
      throw failure;
    }
  }

  private void change(List<CatalogPartition> old) {
    if (!old.isEmpty() && !write.staged().partitions().puts().isEmpty()) {
      // Checks the permission to create partitions: creating one that exists changes nothing.
      partitions.batches().create(old.subList(0, 1));
    }
    write.indexes().deletes().forEach(index -> indexes.delete(index, lease));
    partitions.delete(write.staged().partitions().deletes());
    if (!hasOldDefinition()) {
      // Someone has edited the table, and the plan would undo that.
      recreate(old);
      throw new CommitConflictException();
    }
    lease.replace(lease.held(), lease.leased(begun, write.state()), false);
    partitions.put(write.staged().partitions().creates(), write.staged().partitions().updates());
  }

  private void restore(List<CatalogPartition> old) {
    if (!hasOldDefinition()) {
      partitions.delete(
          write.staged().partitions().creates().stream()
              .map(put -> put.partition().values())
              .toList());
      lease.replace(lease.held(), leasedOldDefinition(), false);
    }
    Set<CatalogPartition> intact = old.isEmpty() ? Set.of() : Set.copyOf(reader.readAll(true));
    recreate(old.stream().filter(partition -> !intact.contains(partition)).toList());
    write.indexes().deletes().stream()
        .filter(index -> !index.hasFailed())
        .forEach(index -> indexes.create(index, lease));
    lease.replace(lease.held(), write.current().definition(), false);
  }

  private void recreate(List<CatalogPartition> old) {
    partitions.put(
        old.stream().map(partition -> new PartitionWrites.Put(partition, List.of())).toList(),
        List.of());
  }

  private boolean hasOldDefinition() {
    return withoutState(lease.held().definition())
        .equals(withoutState(write.current().definition()));
  }

  /** The old definition, with this change begun. */
  private TableDefinition leasedOldDefinition() {
    String history = begun.parameters().get(StateCodec.HISTORY);
    return lease.leased(
        withoutState(write.current().definition())
            .withParameters(all -> all.compute(StateCodec.HISTORY, (name, none) -> history)),
        write.current().state().withOrder(write.state().order()));
  }

  private static TableDefinition withoutState(TableDefinition definition) {
    return definition.withParameters(
        all -> {
          all.keySet().removeAll(Set.of(StateCodec.STATE, StateCodec.HISTORY, StateCodec.ROWS));
          all.keySet().removeAll(BasicStatistics.NAMES);
        });
  }
}
