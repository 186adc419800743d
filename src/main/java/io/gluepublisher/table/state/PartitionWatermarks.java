package io.gluepublisher.table.state;

import io.gluepublisher.source.export.ExportVersion;
import org.jspecify.annotations.Nullable;

/**
 * The newest exports to have changed a partition, or an unpartitioned table. An {@code overwrite}
 * sets none: {@link TableOrder#floor} already makes older exports stale.
 *
 * @param epoch the table's when these were written
 * @param previousList an older list that a symlink partition still holds on to. No new list has
 *     one.
 */
public record PartitionWatermarks(
    int epoch,
    @Nullable ExportVersion replaced,
    @Nullable ExportVersion appended,
    @Nullable String previousList) {
  public static final PartitionWatermarks NONE = new PartitionWatermarks(0, null, null, null);

  public PartitionWatermarks withPreviousList(@Nullable String list) {
    return new PartitionWatermarks(epoch, replaced, appended, list);
  }

  public boolean isBlank() {
    return replaced == null && appended == null && previousList == null;
  }
}
