package io.gluepublisher.scan;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.scan.parquet.ColumnStatistics;
import io.gluepublisher.scan.parquet.Footer;
import java.util.Map;

/** One of the export's files. */
public record ExportFile(StoredObject object, Footer footer) {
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
