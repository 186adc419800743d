package io.gluepublisher.operation;

import io.gluepublisher.aws.glue.GlueListing;
import io.gluepublisher.aws.glue.GlueTables;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.state.PublishedTable;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Finds the tables that this product publishes. Faults are part of the result, not thrown.
 *
 * @param recoversState whether to look in S3 for the state that an engine has dropped from Glue
 */
public record TableFinder(RunContext context, boolean recoversState) {
  public FoundTables find(TableGlob glob) {
    return glob.exactName()
        .map(this::find)
        .orElseGet(() -> UnexpectedErrors.catching(() -> list(glob), FoundTables::of));
  }

  public FoundTables find(TableName name) {
    return UnexpectedErrors.catching(
        () ->
            new GlueTables(context.glue())
                .get(name)
                .map(table -> read(name, table))
                .orElse(FoundTables.NONE),
        fault -> FoundTables.of(fault.withSubject(name)));
  }

  private FoundTables list(TableGlob glob) {
    GlueListing listing = new GlueListing(context.glue());
    List<String> databases =
        glob.exactDatabase()
            .map(List::of)
            .orElseGet(() -> listing.databases().stream().filter(glob::canMatchIn).toList());
    return each(
        databases,
        database ->
            UnexpectedErrors.catching(
                () -> read(listing.tables(database, glob::matches)),
                fault -> FoundTables.of(fault.withSubject("the database " + database))));
  }

  private FoundTables read(Map<TableName, CatalogTable> tables) {
    return each(List.copyOf(tables.entrySet()), table -> read(table.getKey(), table.getValue()));
  }

  private FoundTables read(TableName name, CatalogTable table) {
    // A resource link shows the parameters of its target, which has a name of its own.
    if (table.isLink()) {
      return FoundTables.NONE;
    }
    return UnexpectedErrors.catching(
        () ->
            PublishedTable.of(name, recoversState ? context.recovered(name, table) : table)
                .map(FoundTables::of)
                .orElse(FoundTables.NONE),
        fault -> FoundTables.of(fault.withSubject(name)));
  }

  private <T> FoundTables each(List<T> items, Function<T, FoundTables> find) {
    return FoundTables.of(context.executor().map(items, context.settings().jobs(), find));
  }
}
