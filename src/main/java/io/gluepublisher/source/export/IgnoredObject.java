package io.gluepublisher.source.export;

import io.gluepublisher.common.S3Uri;

/** An object, or an entry of a manifest, that is not published, and why. */
public record IgnoredObject(String uri, String reason) implements ReadResult {
  public IgnoredObject(S3Uri uri, String reason) {
    this(uri.toString(), reason);
  }
}
