package io.gluepublisher.table.plan;

import io.gluepublisher.table.state.Ordering;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an export does to one partition, or to an unpartitioned table.
 *
 * @param exported null for a partition of the table that an overwrite has no files for
 */
public record OrderedPartition(
    List<String> canonicalValues, @Nullable ExportPartition exported, Ordering ordering) {
  public boolean addsFiles() {
    return exported != null && !ordering.isSuperseded();
  }

  public boolean removesPartition() {
    return exported == null && ordering.survivors() == Ordering.Survivors.NONE;
  }
}
