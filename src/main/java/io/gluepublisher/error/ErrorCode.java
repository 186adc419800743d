package io.gluepublisher.error;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What went wrong, as the first word of every failure's message. */
public enum ErrorCode {
  EVENT_UNKNOWN,
  SETTING_INVALID,
  MANIFEST_INVALID,
  LOCATION_NOT_ALLOWED,
  NAME_COLLISION,
  FILE_MISSING,
  FILE_NOT_PARQUET,
  STRAY_FILES,
  LAYOUT_INVALID,
  SCHEMA_CONFLICT,
  SCHEMA_CHANGE_REFUSED,
  MISREAD_REFUSED,
  WARNING_REFUSED,
  OLD_EXPORT_REFUSED,
  ROW_LOSS_REFUSED,
  ROW_COUNT_MISMATCH,
  ROLLBACK_REFUSED,
  TABLE_NOT_OWNED,
  ACCESS_DENIED,
  LIMIT_EXCEEDED,
  AWS_REFUSED,
  INTERNAL_ERROR,
  TABLE_BUSY,
  AWS_UNAVAILABLE,
  OUT_OF_TIME;

  /** A failure that a retry would repeat. Users' text goes in the arguments. */
  public PublishException reject(String template, @Nullable Object... arguments) {
    return new ExportRejectedException(
        this,
        String.format(Locale.ROOT, template, arguments),
        List.of(),
        PublishException.Origin.UNKNOWN);
  }

  /** A transient failure, which is worth a retry. */
  public PublishException retry(String template, @Nullable Object... arguments) {
    return new RetryLaterException(
        this,
        String.format(Locale.ROOT, template, arguments),
        List.of(),
        PublishException.Origin.UNKNOWN);
  }
}
