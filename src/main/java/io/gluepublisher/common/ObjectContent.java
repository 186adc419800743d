package io.gluepublisher.common;

/** A small object, read whole. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
public record ObjectContent(StoredObject object, byte[] bytes) {
  public S3Uri uri() {
    return object.uri();
  }
}
