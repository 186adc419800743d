package io.gluepublisher.operation.publish;

import static java.util.stream.Collectors.toSet;

import io.gluepublisher.aws.glue.GlueListing;
import io.gluepublisher.commit.TableTagger;
import io.gluepublisher.config.LfTag;
import io.gluepublisher.config.Route;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.state.PublishedTable;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps a route's tags off another team's database. A manifest can choose the database's name, and
 * the tables there inherit its tags.
 */
final class TaggedDatabases {
  private final RunContext context;

  /** For each table in a database, its route's tags for databases; empty if it has none. */
  private final Map<String, Set<Optional<Map<String, String>>>> found = new ConcurrentHashMap<>();

  TaggedDatabases(RunContext context) {
    this.context = context;
  }

  /**
   * A route may tag a database that it names in full, one that is empty, and one whose routes all
   * give it these tags. Tables whose route gives none, and those in no route, such as views, have
   * no say beside those.
   */
  void requireOwn(TableRequest request) {
    Map<String, String> tags = LfTag.ofDatabase(request.settings().lfTags());
    String database = request.name().database();
    if (tags.isEmpty()
        || request.isFromCatalog()
        || request.settings().routeNames().spells(database)) {
      return;
    }
    Set<Optional<Map<String, String>>> all = found.computeIfAbsent(database, this::tagsIn);
    if (!all.isEmpty()
        && !all.stream().flatMap(Optional::stream).collect(toSet()).equals(Set.of(tags))) {
      throw ErrorCode.NAME_COLLISION.reject(
          "the database %s has tables from outside the route %s, which would inherit its lf_tags. Give the route a database of its own or, to tag this one, name it in the route's publish_database_name.",
          database, request.settings().routeName());
    }
  }

  private Set<Optional<Map<String, String>>> tagsIn(String database) {
    return new GlueListing(context.glue())
        .tables(database, name -> true).entrySet().stream()
            .filter(table -> !TableTagger.awaitsTags(table.getValue()))
            .map(
                table ->
                    UnexpectedErrors.orEmpty(
                        () ->
                            routeOf(table.getKey(), table.getValue())
                                .map(
                                    route ->
                                        LfTag.ofDatabase(context.in(route).settings().lfTags()))
                                .filter(tags -> !tags.isEmpty())))
            .collect(toSet());
  }

  private Optional<Route> routeOf(TableName name, CatalogTable table) {
    return PublishedTable.of(name, table)
        .flatMap(PublishedTable::origin)
        .or(() -> table.definition().storage().folder())
        .flatMap(context.routes().orElseThrow()::of);
  }
}
