package io.gluepublisher.source.export;

import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import java.time.Duration;
import java.time.Instant;

/** Uploads can finish out of order, so a file missing soon after its manifest is retryable. */
public record MissingFileGrace(boolean isActive) {
  private static final Duration LENGTH = Duration.ofMinutes(15);

  public static MissingFileGrace since(Instant manifestStoredAt, Instant now) {
    return new MissingFileGrace(manifestStoredAt.isAfter(now.minus(LENGTH)));
  }

  public static MissingFileGrace of(ExportOrder export, Instant now) {
    return export instanceof ExportVersion version
        ? since(version.storedAt(), now)
        : new MissingFileGrace(false);
  }

  public PublishException missing(String problem) {
    return isActive
        ? ErrorCode.FILE_MISSING.retry(
            "%s The manifest is under 15 minutes old, so a retry may succeed.", problem)
        : ErrorCode.FILE_MISSING.reject("%s", problem);
  }
}
