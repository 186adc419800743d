package io.gluepublisher.source.export;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import org.jspecify.annotations.Nullable;

/** A table's name in the database that it was exported from. */
@JsonInclude(JsonInclude.Include.ALWAYS)
public record SourceTable(
    @Nullable String database,
    @JsonSetter(nulls = Nulls.FAIL) String schema,
    @JsonSetter(nulls = Nulls.FAIL) String table) {
  /** The databases are compared only if both names have one. */
  public boolean isSameAs(SourceTable other) {
    return schema.equals(other.schema)
        && table.equals(other.table)
        && (database == null || other.database == null || database.equals(other.database));
  }

  @Override
  public String toString() {
    return (database == null ? "" : database + ".") + schema + "." + table;
  }
}
