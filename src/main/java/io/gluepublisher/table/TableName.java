package io.gluepublisher.table;

import io.gluepublisher.error.TableSubject;

/** A table's name in the catalog. */
public record TableName(String database, String table) implements TableSubject {
  @Override
  public String toString() {
    return database + "." + table;
  }
}
