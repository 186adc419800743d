package io.gluepublisher.common;

import java.time.Instant;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An object as S3 describes it.
 *
 * @param isArchived its storage class is Glacier Flexible Retrieval or Deep Archive, which it keeps
 *     while a restored copy can be read
 */
public record StoredObject(
    S3Uri uri, long size, String etag, Instant storedAt, boolean isArchived) {
  public StoredObject(S3Uri uri, long size, String etag, Instant storedAt) {
    this(uri, size, etag, storedAt, false);
  }

  /** False for null. S3's times have whole seconds only. */
  public boolean isStoredAfter(@Nullable Instant time) {
    return time != null && storedAt.getEpochSecond() > time.getEpochSecond();
  }

  /** Whether engines that read the folder would open this object. */
  public boolean isDataIn(S3Uri folder) {
    return size > 0 && !uri.isFolder() && !folder.isHiddenChild(uri);
  }

  /** When the last of some objects was stored. */
  public static Instant newest(Stream<StoredObject> objects) {
    return objects.map(StoredObject::storedAt).max(Instant::compareTo).orElseThrow();
  }
}
