package io.gluepublisher.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gluepublisher.schema.Change;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.UUID;

/**
 * The Lake Formation tags that a route gives one table. A digest of those that it has got is
 * stored, so that a replay makes no call.
 */
public record TableTags(
    SortedMap<String, String> database,
    SortedMap<String, String> table,
    SortedMap<String, SortedMap<String, String>> columns) {
  private static final String PARAMETER = "glue_publisher.tags";

  public boolean areMissingFrom(TableDefinition definition) {
    return !isEmpty() && !digest().equals(definition.parameters().get(PARAMETER));
  }

  public TableDefinition recordedIn(TableDefinition definition) {
    return definition.withParameters(
        all -> all.compute(PARAMETER, (name, old) -> isEmpty() ? null : digest()));
  }

  public boolean isEmpty() {
    return database.isEmpty() && table.isEmpty() && columns.isEmpty();
  }

  private String digest() {
    return UUID.nameUUIDFromBytes(List.of(database, table, columns).toString().getBytes(UTF_8))
        .toString();
  }

  public List<Change> changes() {
    Map<String, Map<String, String>> all = new LinkedHashMap<>();
    all.put("the database", database);
    all.put("the table", table);
    columns.forEach((column, tags) -> all.put("column " + column, tags));
    return all.entrySet().stream()
        .flatMap(
            on ->
                on.getValue().entrySet().stream()
                    .map(tag -> new Change(Change.Kind.ADDED, "tag " + tag + " on " + on.getKey())))
        .toList();
  }
}
