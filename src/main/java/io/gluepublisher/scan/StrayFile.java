package io.gluepublisher.scan;

import io.gluepublisher.common.StoredObject;

/**
 * An object in the export's folders that is not one of its files.
 *
 * @param note the reason in words, where a user could not guess it; else empty
 */
public record StrayFile(StoredObject object, Reason reason, String note) {
  /** Why it is not the export's. */
  public enum Reason {
    UNLISTED,
    NOT_PARQUET,
    /** A writer's commit log does not count it. */
    UNCOMMITTED,
    /** A setting, or its own name, says that it is not this table's. */
    RULED_OUT,
    STORED_LATER
  }

  public String describe() {
    return note.isEmpty() ? object.uri().toString() : object.uri() + " (" + note + ")";
  }
}
