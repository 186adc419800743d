package io.gluepublisher.operation.prune;

import io.gluepublisher.table.TableName;
import java.util.List;

/** What {@code prune} removes of one table. */
public sealed interface Removal {
  /** The table, as {@code keep_exports} newer copies stay. */
  record OldCopy(List<TableName> newer) implements Removal {}

  /** The table, as it has lost all its files. */
  record LostTable() implements Removal {}

  /** The partitions that have lost all their files or, from an Iceberg table, every lost file. */
  record LostFiles(int partitions) implements Removal {}

  default boolean dropsTable() {
    return !(this instanceof LostFiles);
  }
}
