package io.gluepublisher.config;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.gluepublisher.schema.Field;
import io.gluepublisher.source.export.SourceTable;
import io.gluepublisher.table.TableName;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The settings that choose among an export's tables and columns, by their names in the source. */
public record SourceFilter(
    @JsonProperty("source_schema_name") List<String> schemas,
    @JsonProperty("include") List<Glob> included,
    @JsonProperty("exclude") List<Glob> excluded,
    @JsonProperty("exclude_columns") List<Glob> excludedColumns,
    @JsonProperty("restore_columns") List<Glob> restoredColumns) {

  public boolean selects(SourceTable source) {
    String name = nameOf(source);
    return (schemas.isEmpty() || schemas.stream().anyMatch(source.schema()::equalsIgnoreCase))
        && (included.isEmpty() || included.stream().anyMatch(glob -> glob.matches(name)))
        && excluded.stream().noneMatch(glob -> glob.matches(name));
  }

  /** A column's globs match the table's name in the source, or any of its names in Glue. */
  public ColumnExclusions exclusionsOf(SourceTable source, List<TableName> names) {
    return new ColumnExclusions(
        this,
        Stream.concat(Stream.of(nameOf(source)), names.stream().map(TableName::toString))
            .distinct()
            .toList(),
        ColumnExclusions.Remembered.NONE);
  }

  /**
   * Says of each name with no wildcard that matches none of these tables that it may be a mistake.
   */
  public List<String> unmatchedAmong(List<SourceTable> tables, List<TableName> inGlue) {
    Predicate<Glob> namesNoTable =
        glob -> tables.stream().noneMatch(table -> glob.matches(nameOf(table)));
    return Stream.of(
            schemas.stream()
                .filter(
                    schema ->
                        tables.stream().noneMatch(table -> table.schema().equalsIgnoreCase(schema)))
                .map(schema -> mistake(Setting.SOURCE_SCHEMA_NAME, schema, "schema")),
            plain(included)
                .filter(namesNoTable)
                .map(glob -> mistake(Setting.INCLUDE, glob.text(), "schema.table")),
            plain(excluded)
                .filter(namesNoTable)
                .map(glob -> mistake(Setting.EXCLUDE, glob.text(), "schema.table")),
            plain(excludedColumns)
                .filter(
                    glob ->
                        Stream.concat(
                                tables.stream().map(SourceFilter::nameOf),
                                inGlue.stream().map(TableName::toString))
                            .noneMatch(table -> isIn(table, glob)))
                .map(glob -> mistake(Setting.EXCLUDE_COLUMNS, glob.text(), "schema.table.column")))
        .flatMap(mistakes -> mistakes)
        .toList();
  }

  private static Stream<Glob> plain(List<Glob> globs) {
    return globs.stream().filter(glob -> !glob.hasWildcard());
  }

  private static boolean isIn(String table, Glob column) {
    return Field.normalize(column.text()).startsWith(Field.normalize(table) + ".");
  }

  private static String mistake(Setting setting, String name, String form) {
    return "%s has '%s', which is no %s of this export".formatted(setting, name, form);
  }

  public static String nameOf(SourceTable source) {
    return source.schema() + "." + source.table();
  }
}
