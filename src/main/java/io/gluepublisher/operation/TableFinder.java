package io.gluepublisher.operation;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.aws.glue.GlueListing;
import io.gluepublisher.aws.glue.GlueTables;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.Spelling;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.Results;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.source.CatalogTables;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.state.PublishedTable;
import io.gluepublisher.table.state.StateCodec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tables that this product publishes, in the order of their names. A database or table
 * that cannot be read is a fault in the result, as it may hide a match.
 *
 * @param recoversState whether to look in S3 for the state that an engine has dropped from Glue
 */
public record TableFinder(RunContext context, boolean recoversState) {
  /** A name with no database is looked for in so many, the newest first. */
  private static final int MAX_SEARCHED = 20;

  public Results<PublishedTable> find(TableGlob glob) {
    return glob.exactName().map(this::find).orElseGet(() -> list(glob, false, table -> true));
  }

  /**
   * One deployment's tables, in a catalog that others share. A table from elsewhere is theirs,
   * however damaged, and with no prefix so is a database that cannot be listed.
   */
  public Results<PublishedTable> findFrom(Predicate<S3Uri> isOwn) {
    TableGlob glob =
        new TableGlob(requireNonNullElse(context.settings().databasePrefix(), "") + "*.*");
    return list(
            glob,
            context.settings().databasePrefix() == null,
            table ->
                S3Uri.parse(table.parameters().getOrDefault(StateCodec.MANIFEST, ""))
                    .map(isOwn::test)
                    .orElse(true))
        .filter(table -> UnexpectedErrors.orEmpty(table::origin).filter(isOwn).isPresent());
  }

  public Results<PublishedTable> find(TableName name) {
    return Results.catching(
        name, () -> read(name, new GlueTables(context.glue()).get(name).orElse(null)));
  }

  /** With a fault if there is neither a table nor a reason why. */
  public Results<PublishedTable> require(TableGlob glob) {
    Results<PublishedTable> found = find(glob);
    if (found.values().isEmpty() && found.errors().isEmpty()) {
      String suggestion = suggestionFor(glob);
      return Results.failed(
          ErrorCode.TABLE_NOT_OWNED.reject(
              "no table that glue-publisher publishes matches '%s'.%s",
              glob,
              suggestion.isEmpty()
                  ? " Give database.table, as status lists it. An Iceberg table that an engine has written to can need metadata_location to be found."
                  : suggestion));
    }
    return found;
  }

  /**
   * A sentence with the published names that are nearest to a glob's; empty if there are none, or
   * the glob matches one.
   */
  public String suggestionFor(TableGlob glob) {
    return Spelling.suggestion(
        UnexpectedErrors.catching(() -> glob.nearestOf(namesNear(glob)), fault -> List.of()));
  }

  private List<TableName> namesNear(TableGlob glob) {
    List<String> all = new GlueListing(context.glue()).databases();
    List<String> databases =
        glob.exactDatabase()
            .map(typed -> Spelling.nearest(typed, all))
            .orElseGet(
                () ->
                    all.stream()
                        .filter(name -> !glob.text().contains(".") || glob.canMatchIn(name))
                        .toList());
    return context
        .executor()
        .flatMap(
            databases.stream().limit(MAX_SEARCHED).toList(),
            name ->
                new TableFinder(context, false)
                    .find(new TableGlob(name + ".*")).values().stream()
                        .map(PublishedTable::name)
                        .toList());
  }

  /** The tables of the databases that can hold these dated tables' other copies. */
  public Results<PublishedTable> findAround(Stream<PublishedTable> copies) {
    return Results.merged(copies.map(CopySeries::around).distinct().map(this::find).toList());
  }

  /** The tables that {@code catalog_tables} matches, whoever made them. */
  CatalogTables inCatalog() {
    List<TableGlob> globs =
        context.settings().catalogTables().stream()
            .map(glob -> new TableGlob(glob.text()))
            .toList();
    Results<Map.Entry<TableName, CatalogTable>> found = entries(globs, false);
    if (!found.errors().isEmpty()) {
      throw PublishException.of(found.errors());
    }
    Map<TableName, TableDefinition> tables = new LinkedHashMap<>();
    found
        .filter(table -> !table.getValue().isLink())
        .values()
        .forEach(table -> tables.put(table.getKey(), table.getValue().definition()));
    return new CatalogTables(tables);
  }

  private Results<Map.Entry<TableName, CatalogTable>> entries(
      List<TableGlob> globs, boolean skipsRefused) {
    GlueListing listing = new GlueListing(context.glue());
    List<String> named = globs.stream().flatMap(glob -> glob.exactDatabase().stream()).toList();
    Predicate<TableName> isWanted = table -> globs.stream().anyMatch(glob -> glob.matches(table));
    return Results.catching(
            () ->
                named.size() == globs.size()
                    ? named.stream().distinct().toList()
                    : listing.databases())
        .filter(database -> globs.stream().anyMatch(glob -> glob.canMatchIn(database)))
        .then(
            all ->
                context
                    .each(
                        all,
                        name -> "the database " + name,
                        name -> List.copyOf(listing.tables(name, isWanted).entrySet()))
                    .excusing(fault -> skipsRefused && !fault.isRetryable()));
  }

  private Results<PublishedTable> list(
      TableGlob glob, boolean skipsRefused, Predicate<CatalogTable> mayBeWanted) {
    return entries(List.of(glob), skipsRefused)
        .filter(table -> mayBeWanted.test(table.getValue()))
        .then(
            all ->
                context.each(
                    all, Map.Entry::getKey, table -> read(table.getKey(), table.getValue())))
        .then(all -> Results.of(all.stream().sorted(comparing(PublishedTable::toString)).toList()));
  }

  private List<PublishedTable> read(TableName name, @Nullable CatalogTable table) {
    // A resource link shows the parameters of its target, which has a name of its own.
    return table == null || table.isLink()
        ? List.of()
        : PublishedTable.of(name, recoversState ? context.recovered(name, table) : table).stream()
            .toList();
  }
}
