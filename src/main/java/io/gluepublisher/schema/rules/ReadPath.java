package io.gluepublisher.schema.rules;

import java.util.Locale;

/** How engines read a table. The same file can be right on one path and wrong on another. */
public enum ReadPath {
  HIVE,
  SYMLINK,
  ICEBERG;

  boolean isReadBy(Engine engine) {
    return switch (engine) {
      case ATHENA, TRINO, SPECTRUM -> true;
      case SPARK, DORIS -> this != SYMLINK;
      case PYICEBERG -> this == ICEBERG;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
