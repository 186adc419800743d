package io.gluepublisher.format;

import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.scan.ScanOptions;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.MetadataFolders;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.FormatRules;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One way for a table to point at its files. All that differs by format is behind this. */
public interface TableFormat extends FormatRules {
  ScanOptions scanOptions();

  /** Whether a table that has lost its state is of this format. */
  default boolean recognizes(CatalogTable table) {
    return false;
  }

  /** The product's parameters, if Glue has lost them and the format keeps a copy. */
  default Map<String, String> recoverParameters(
      S3Storage storage, TableName name, CatalogTable table, @Nullable MetadataFolders folders) {
    return Map.of();
  }

  /** Whether a conversion to another format would lose earlier exports. */
  default boolean keepsHistory() {
    return false;
  }

  /** The table may be new, or in another format so far. */
  FormatTable open(FormatContext context, CurrentTable current);
}
