package io.gluepublisher.commit;

import io.gluepublisher.aws.Services;
import io.gluepublisher.aws.glue.GlueBatches;
import io.gluepublisher.aws.glue.GlueIndexes;
import io.gluepublisher.common.Upload;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.GlueLimits;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.PartitionWrites;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Sends one commit's uploads and writes, in an order that any later run can finish.
 *
 * @param inGlue the table that is replaced, which for a new one is null or its placeholder
 */
record TableWriter(
    Services aws, TableLease lease, TableWrite write, @Nullable CatalogTable inGlue) {
  /**
   * {@code whole} is {@code begun} committed. Under a lease, others may edit the table before that.
   */
  void send(
      List<Upload> uploads,
      TableDefinition begun,
      TableDefinition whole,
      UnaryOperator<TableDefinition> commit) {
    CurrentTable current = write.current();
    List<Runnable> before = new ArrayList<>();
    uploads.forEach(upload -> before.add(() -> aws.storage().write(upload)));
    if (!current.exists()) {
      before.add(() -> lease.createDatabaseIfMissing(write.options().databaseDescription()));
    }
    aws.executor().forEach(before, Runnable::run);
    if (write.staged().partitions().isEmpty() && (inGlue == null || write.indexes().isEmpty())) {
      // One conditional write is atomic, and needs no lease.
      createOrUpdate(whole);
    } else {
      writeUnderLease(current, begun);
      lease.amend(commit);
    }
  }

  private void writeUnderLease(CurrentTable current, TableDefinition begun) {
    PartitionWriter partitions =
        new PartitionWriter(aws, new GlueBatches(aws.glue(), current.name(), lease));
    GlueIndexes indexes = new GlueIndexes(aws.glue(), current.name());
    PartitionWrites writes = write.staged().partitions();
    if (current.exists()
        && !(current.definition().hasKeys(begun.keys())
            && current.format() == write.state().format())) {
      new LayoutChange(
              lease,
              aws.partitionsOf(current.name(), current.definition()),
              partitions,
              indexes,
              write,
              begun)
          .apply();
    } else {
      createOrUpdate(lease.leased(begun, write.state()));
      // The old rows go only once Glue has accepted the new ones.
      partitions.put(writes.creates(), writes.updates());
      partitions.delete(writes.deletes());
      write.indexes().deletes().forEach(index -> indexes.delete(index, lease));
    }
    if (inGlue != null) {
      write.indexes().creates().forEach(index -> indexes.create(index, lease));
    }
  }

  private void createOrUpdate(TableDefinition definition) {
    GlueLimits.check(definition);
    if (inGlue == null) {
      lease.create(definition, write.indexes().creates(), write.options().databaseDescription());
    } else {
      lease.replace(inGlue, definition, write.options().archives());
    }
  }
}
