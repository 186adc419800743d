package io.gluepublisher.scan;

import io.gluepublisher.parquet.ColumnStatistics;
import io.gluepublisher.parquet.Footer;
import io.gluepublisher.storage.S3Uri;
import io.gluepublisher.storage.StoredObject;
import java.util.Map;

/** One of the export's files. */
public record DataFile(StoredObject object, Footer footer) {
  public S3Uri uri() {
    return object.uri();
  }

  public long rows() {
    return footer.rows();
  }

  /** By column name in lower case; empty unless the format asked for them. */
  public Map<String, ColumnStatistics> statistics() {
    return footer.statistics();
  }
}
