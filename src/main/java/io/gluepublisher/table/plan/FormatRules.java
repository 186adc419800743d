package io.gluepublisher.table.plan;

import io.gluepublisher.schema.Type;
import io.gluepublisher.schema.rules.ReadPath;
import io.gluepublisher.source.export.FormatName;
import io.gluepublisher.table.StorageFormat;
import java.util.Set;

/** What planning needs to know of a table format. Nothing here does I/O. */
public interface FormatRules {
  FormatName name();

  ReadPath readPath();

  StorageFormat storageFormat();

  /** The values that the parameter {@code table_type} may have, in lower case. */
  default Set<String> tableTypes() {
    return Set.of("", "hive", "parquet");
  }

  /** False if the table points at lists of its files, kept under {@code metadata_location}. */
  default boolean pointsAtFolders() {
    return false;
  }

  /** False if the keys and partitions are in the format's own metadata. */
  default boolean hasGluePartitions() {
    return true;
  }

  /** Whether engines read files of the null type under a column that is not an integer. */
  default boolean canRetypeNulls() {
    return true;
  }

  /** The type that the format's schema has for a column of this type. */
  default Type storedType(Type type) {
    return type;
  }
}
