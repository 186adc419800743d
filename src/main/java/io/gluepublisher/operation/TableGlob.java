package io.gluepublisher.operation;

import io.gluepublisher.common.Spelling;
import io.gluepublisher.config.Glob;
import io.gluepublisher.table.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A glob on Glue's {@code database.table}. No published name has a dot but that between its parts.
 */
public record TableGlob(String text) {
  public static final TableGlob ALL = new TableGlob("*");

  public boolean matches(TableName name) {
    return new Glob(text).matches(name.toString());
  }

  public boolean hasWildcard() {
    return !isName(text);
  }

  /** The one table that can match, if there is no wildcard. */
  public Optional<TableName> exactName() {
    String table = text.substring(text.indexOf('.') + 1);
    return exactDatabase()
        .filter(unused -> isName(table))
        .map(database -> new TableName(database, table.toLowerCase(Locale.ROOT)));
  }

  /** The one database that can match, if no wildcard comes before the dot. */
  public Optional<String> exactDatabase() {
    return Optional.of(text.substring(0, Math.max(0, text.indexOf('.'))))
        .filter(TableGlob::isName)
        .map(database -> database.toLowerCase(Locale.ROOT));
  }

  public boolean canMatchIn(String database) {
    int dot = text.indexOf('.');
    if (dot >= 0) {
      return new Glob(text.substring(0, dot)).matches(database);
    }
    // A wildcard has to stand for the dot.
    return IntStream.rangeClosed(1, text.length())
        .anyMatch(end -> new Glob(text.substring(0, end)).matches(database + "."));
  }

  private static boolean isName(String part) {
    return !part.isEmpty() && !part.contains("*") && !part.contains("?");
  }

  @Override
  public String toString() {
    return text;
  }

  /** What this may have been meant as, if it matches none of the names. */
  List<String> nearestOf(List<TableName> names) {
    if (names.stream().anyMatch(this::matches)) {
      return List.of();
    }
    String table = text.substring(text.indexOf('.') + 1);
    List<String> tables = Spelling.nearest(table, names.stream().map(TableName::table).toList());
    List<String> meant =
        names.stream()
            .filter(name -> tables.contains(name.table()) || new Glob(table).matches(name.table()))
            .map(
                name ->
                    name.database() + "." + (tables.contains(name.table()) ? name.table() : table))
            .distinct()
            .toList();
    // A database alone, or both names without their dot.
    return meant.isEmpty() && !text.contains(".")
        ? Spelling.nearest(
            text,
            names.stream()
                .flatMap(name -> Stream.of(name.toString(), name.database() + ".*"))
                .toList())
        : meant;
  }
}
