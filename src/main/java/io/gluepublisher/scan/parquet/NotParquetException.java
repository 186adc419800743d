package io.gluepublisher.scan.parquet;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import java.util.Locale;

/** A file whose footer cannot be read. */
public final class NotParquetException extends Exception {
  private static final long serialVersionUID = 1L;
  private static final String EXPORT_AGAIN = "Export it again, or remove it.";

  private final boolean isMeantAsParquet;
  private final String remedy;

  NotParquetException(String reason) {
    this(reason, false, EXPORT_AGAIN);
  }

  private NotParquetException(String reason, boolean isMeantAsParquet, String remedy) {
    super(reason, null, false, false);
    this.isMeantAsParquet = isMeantAsParquet;
    this.remedy = remedy;
  }

  /** For a file that starts or ends with Parquet's magic bytes. */
  static NotParquetException damaged(String reason) {
    return new NotParquetException(reason, true, EXPORT_AGAIN);
  }

  static NotParquetException encrypted(String part) {
    return new NotParquetException(
        part + " is encrypted",
        true,
        "Export without Parquet encryption; S3's own encryption works.");
  }

  /** Such a file is part of the export whatever its name, though nothing here can read it. */
  public boolean isMeantAsParquet() {
    return isMeantAsParquet;
  }

  public static boolean isNamedParquet(S3Uri uri) {
    return uri.key().toLowerCase(Locale.ROOT).endsWith(".parquet");
  }

  public PublishException at(S3Uri uri) {

    return ErrorCode.FILE_NOT_PARQUET.reject("%s: %s. %s", uri, getMessage(), remedy);
  }
}
