package io.gluepublisher.source.export;

import io.gluepublisher.common.StoredObject;
import org.jspecify.annotations.Nullable;

/** An export's position in the order of a table's exports, which decides whether it is stale. */
public sealed interface ExportOrder permits ExportVersion, ExportOrder.ByHand {
  /** False for null, which stands for no export. */
  boolean isOlderThan(@Nullable ExportVersion other);

  /** The version to store in the table's state; null for a publish by hand. */
  @Nullable ExportVersion watermark();

  /** Whether a file was stored after the manifest, and so belongs to a later export. */
  boolean isStoredBefore(StoredObject file);

  /** A folder published by hand is read as it is now: never stale, and it makes no export stale. */
  record ByHand() implements ExportOrder {
    @Override
    public boolean isOlderThan(@Nullable ExportVersion other) {
      return false;
    }

    @Override
    public @Nullable ExportVersion watermark() {
      return null;
    }

    @Override
    public boolean isStoredBefore(StoredObject file) {
      return false;
    }
  }
}
