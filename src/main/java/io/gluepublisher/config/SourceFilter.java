package io.gluepublisher.config;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.gluepublisher.common.Lists;
import io.gluepublisher.common.Spelling;
import io.gluepublisher.schema.Field;
import io.gluepublisher.source.export.SourceTable;
import io.gluepublisher.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The settings that choose among an export's tables and columns, by their names in the source. */
public record SourceFilter(
    @JsonProperty("source_schema_name") List<String> schemas,
    @JsonProperty("include") List<Glob> included,
    @JsonProperty("exclude") List<Glob> excluded,
    @JsonProperty("exclude_columns") List<Glob> excludedColumns,
    @JsonProperty("restore_columns") List<Glob> restoredColumns) {

  public boolean selects(SourceTable source) {
    return (schemas.isEmpty() || schemas.stream().anyMatch(schema -> isSchemaOf(source, schema)))
        && (included.isEmpty() || included.stream().anyMatch(glob -> names(glob, source)))
        && excluded.stream().noneMatch(glob -> names(glob, source));
  }

  /** LakeXpress gives a table's name alone, with % as in SQL's LIKE. */
  static boolean names(Glob glob, SourceTable table) {
    return new Glob(glob.text().replace('%', '*'))
        .matches((glob.hasWildcard() || glob.text().contains(".")) ? nameOf(table) : table.table());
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
    List<String> names = tables.stream().map(SourceFilter::nameOf).toList();
    List<String> allNames = Lists.concat(names, inGlue.stream().map(TableName::toString).toList());
    List<String> mistakes = new ArrayList<>();
    for (String schema : schemas) {
      if (tables.stream().noneMatch(table -> isSchemaOf(table, schema))) {
        mistakes.add(
            mistake(Setting.SOURCE_SCHEMA_NAME, schema, "schema")
                + meant(schema, tables.stream().map(SourceTable::schema).toList()));
      }
    }
    for (Glob glob : Lists.without(Lists.concat(included, excluded), Glob::hasWildcard)) {
      if (!glob.text().contains("%") && tables.stream().noneMatch(table -> names(glob, table))) {
        Setting setting = included.contains(glob) ? Setting.INCLUDE : Setting.EXCLUDE;
        mistakes.add(
            mistake(setting, glob.text(), "schema.table")
                + meant(
                    glob.text(),
                    glob.text().contains(".")
                        ? names
                        : tables.stream().map(SourceTable::table).toList()));
      }
    }
    for (Glob glob : Lists.without(excludedColumns, Glob::hasWildcard)) {
      String column = Field.normalize(glob.text());
      if (allNames.stream().noneMatch(table -> column.startsWith(Field.normalize(table) + "."))) {
        mistakes.add(mistake(Setting.EXCLUDE_COLUMNS, glob.text(), "schema.table.column"));
      }
    }
    return mistakes;
  }

  /** As in SQL's LIKE, % is any text. An underscore is itself, as most schemas have one. */
  private static boolean isSchemaOf(SourceTable table, String schema) {
    return new Glob(schema.replace('%', '*')).matches(table.schema());
  }

  private static String mistake(Setting setting, String name, String form) {
    return "%s has '%s', which is no %s of this export".formatted(setting, name, form);
  }

  public static String nameOf(SourceTable source) {
    return source.schema() + "." + source.table();
  }

  private static String meant(String typed, List<String> known) {
    String suggestion = Spelling.suggestion(typed, known);
    return suggestion.isEmpty() ? "" : "." + suggestion;
  }
}
