package io.gluepublisher.table.plan;

import io.gluepublisher.common.Lists;
import io.gluepublisher.common.Upload;
import io.gluepublisher.report.ChangedPartitions;
import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.CatalogPartition;
import io.gluepublisher.table.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The partitions to create, update and delete. */
public record PartitionWrites(List<Put> creates, List<Put> updates, List<List<String>> deletes) {

  public static final PartitionWrites NONE = new PartitionWrites(List.of(), List.of(), List.of());

  /** A partition, and the objects that must be in S3 before it points at them. */
  public record Put(CatalogPartition partition, List<Upload> uploads) {}

  public ChangedPartitions changes(TableDefinition before, TableDefinition after) {
    List<String> oldKeys = CatalogColumn.toStruct(before.keys()).names();
    List<String> keys = CatalogColumn.toStruct(after.keys()).names();
    Function<Put, Map<String, String>> named =
        put -> ChangedPartitions.named(keys, put.partition.values());
    return new ChangedPartitions(
        creates.stream().map(named).toList(),
        updates.stream().map(named).toList(),
        deletes.stream().map(values -> ChangedPartitions.named(oldKeys, values)).toList());
  }

  public boolean isEmpty() {
    return creates.isEmpty() && updates.isEmpty() && deletes.isEmpty();
  }

  public List<Put> puts() {
    return Lists.concat(creates, updates);
  }
}
