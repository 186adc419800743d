package io.gluepublisher.format;

import io.gluepublisher.catalog.CatalogPartition;
import io.gluepublisher.plan.ExportPartition;
import io.gluepublisher.state.Ordering;
import io.gluepublisher.state.PreviousRows;
import io.gluepublisher.state.StateCodec;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of one partition in Glue, or of an unpartitioned table.
 *
 * @param exported null if the export adds no file to it
 * @param before null if there is none, or it is in another format
 * @param after null if it is deleted
 * @param survivors the files that it keeps
 */
record PartitionUpdate(
    @Nullable CatalogPartition stored,
    List<String> values,
    @Nullable ExportPartition exported,
    @Nullable PartitionLocation before,
    @Nullable PartitionLocation after,
    Ordering.Survivors survivors) {
  boolean existed() {
    return stored != null || before != null;
  }

  boolean isChange() {
    return exported != null || after == null || !after.equals(before);
  }

  /** Whether it no longer points where it did. */
  boolean moves() {
    return before != null && (after == null || !after.location().equals(before.location()));
  }

  long exportedRows() {
    return exported == null ? 0 : exported.summary().statistics().rows();
  }

  @Nullable Long rowsBefore() {
    if (stored != null) {
      return StateCodec.rows(stored.parameters());
    }
    return before == null ? Long.valueOf(0) : before.rows();
  }

  @Nullable Long replacedRows() {
    Long rows = rowsBefore();
    return switch (survivors) {
      case SUPERSEDED, ALL -> Long.valueOf(0);
      case NONE -> rows;
      case NEWER_APPENDS ->
          rows == null || after == null || after.rows() == null
              ? null
              : Long.valueOf(Math.max(0, rows - (after.rows() - exportedRows())));
    };
  }

  /** How many rows it gains, if that is known. */
  @Nullable Long addedRows() {
    Long rows = rowsBefore();
    Long rowsAfter = after == null ? Long.valueOf(0) : after.rows();
    if (!isChange()) {
      return 0L;
    }
    if (rows != null && rowsAfter != null) {
      return rowsAfter - rows;
    }
    // A Hive folder has no statistics after an append, but its digest shows that nothing else came.
    boolean gainsOnlyOwn =
        exported != null
            && before != null
            && before.files() != null
            && after != null
            && before.files().plus(exported.digest()).equals(after.files());
    return gainsOnlyOwn ? Long.valueOf(exportedRows()) : null;
  }

  PreviousRows.Partition previous(boolean appendsToFolder) {
    PreviousRows.Append append =
        appendsToFolder && exported != null && before != null && after != null
            ? new PreviousRows.Append(exported.digest(), after.files())
            : null;
    return stored == null
        ? new PreviousRows.Partition(values, null, Map.of(), append)
        : PreviousRows.Partition.of(stored, append);
  }
}
