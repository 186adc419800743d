package io.gluepublisher.source.export;

import java.util.Locale;

/** Whether an export replaces the table's rows, replaces only its own partitions, or appends. */
public enum WriteMode {
  OVERWRITE,
  OVERWRITE_PARTITIONS,
  APPEND;

  public boolean replaces() {
    return this != APPEND;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
