package io.gluepublisher.config;

import static java.util.stream.Collectors.toMap;

import io.gluepublisher.common.Lists;
import io.gluepublisher.source.export.SourceTable;
import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableTags;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * One tag of the setting {@code lf_tags}.
 *
 * @param glob the tables or columns that get it
 */
public record LfTag(Level level, Glob glob, String key, String value) {
  /** What is tagged, by its key in the routes file. */
  enum Level {
    DATABASE,
    TABLES,
    COLUMNS
  }

  /** As an item of the setting's list. The routes file is the only place that makes one. */
  String text() {
    return String.join("\n", level.name(), glob.text(), key, value);
  }

  static Optional<LfTag> parse(String text) {
    String[] parts = text.split("\n", 4);
    return Optional.of(new LfTag(Level.valueOf(parts[0]), new Glob(parts[1]), parts[2], parts[3]));
  }

  /**
   * The tags of one table. Of two values for a key, the later counts.
   *
   * @param names the table's, as {@link ColumnExclusions#tables} has them
   */
  public static TableTags of(
      List<LfTag> all, SourceTable source, List<String> names, TableDefinition table) {
    TableTags tags = new TableTags(new TreeMap<>(), new TreeMap<>(), new TreeMap<>());
    for (LfTag tag : all) {
      Stream<SortedMap<String, String>> tagged =
          switch (tag.level) {
            case DATABASE -> Stream.of(tags.database());
            case TABLES ->
                Stream.of(tags.table()).filter(unused -> SourceFilter.names(tag.glob, source));
            case COLUMNS ->
                Lists.concat(table.storage().columns(), table.keys()).stream()
                    .filter(column -> tag.matches(names, column))
                    .map(
                        column ->
                            tags.columns()
                                .computeIfAbsent(column.name(), unused -> new TreeMap<>()));
          };
      tagged.forEach(own -> own.put(tag.key, tag.value));
    }
    return tags;
  }

  /** Lake Formation cannot tag a struct's field, so its column gets the tag. */
  private boolean matches(List<String> names, CatalogColumn column) {
    return CatalogColumn.toStruct(List.of(column))
        .paths()
        .anyMatch(path -> names.stream().anyMatch(table -> glob.matches(table + "." + path)));
  }

  public static Map<String, String> ofDatabase(List<LfTag> all) {
    return all.stream()
        .filter(tag -> tag.level == Level.DATABASE)
        .collect(toMap(LfTag::key, LfTag::value, (earlier, later) -> later));
  }
}
