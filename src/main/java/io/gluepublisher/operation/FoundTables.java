package io.gluepublisher.operation;

import static java.util.Comparator.comparing;

import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.state.PublishedTable;
import java.util.List;

/**
 * The published tables that match a glob, in the order of their names.
 *
 * @param errors one for each database or table that could not be read, and so may hide a match
 */
public record FoundTables(List<PublishedTable> tables, List<PublishException> errors) {
  public static final FoundTables NONE = new FoundTables(List.of(), List.of());

  public static FoundTables of(PublishedTable table) {
    return new FoundTables(List.of(table), List.of());
  }

  public static FoundTables of(PublishException fault) {
    return new FoundTables(List.of(), List.of(fault));
  }

  public static FoundTables of(List<FoundTables> parts) {
    return new FoundTables(
        parts.stream()
            .flatMap(part -> part.tables.stream())
            .sorted(comparing(table -> table.name().toString()))
            .toList(),
        parts.stream().flatMap(part -> part.errors.stream()).toList());
  }

  public List<TableName> names() {
    return tables.stream().map(PublishedTable::name).toList();
  }

  /** The same, with a fault if there is neither a table nor a reason why. */
  public FoundTables required(TableGlob glob) {
    return !equals(NONE)
        ? this
        : of(
            ErrorCode.TABLE_NOT_OWNED.reject(
                "no table that glue-publisher publishes matches '%s'. Give database.table, as status lists it. An Iceberg table that an engine has written to can need metadata_location to be found.",
                glob));
  }
}
