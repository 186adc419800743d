package io.gluepublisher.config;

import io.gluepublisher.schema.Field;
import io.gluepublisher.schema.Type;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The columns and struct fields that stay out of one table, by their dotted paths. A list or a map
 * adds nothing to a path.
 *
 * @param tables its names in the source and in Glue, each as {@code schema.table}
 * @param remembered what earlier publishes left out
 */
public record ColumnExclusions(SourceFilter filter, List<String> tables, Remembered remembered) {
  /**
   * What a table keeps of its exclusions.
   *
   * @param named those of the paths that a rule named with no wildcard
   * @param types of the columns that hold them, in all files so far; unreadable if the files differ
   *     or a rule would look at them
   */
  public record Remembered(List<String> paths, List<String> named, Map<String, Type> types) {
    public static final Remembered NONE = new Remembered(List.of(), List.of(), Map.of());
  }

  public ColumnExclusions remembering(Remembered earlier) {
    return new ColumnExclusions(
        filter, tables, new Remembered(kept(earlier.paths), kept(earlier.named), earlier.types));
  }

  private List<String> kept(List<String> paths) {
    return paths.stream().filter(path -> !matches(filter.restoredColumns(), path)).toList();
  }

  public boolean excludes(String path) {
    return matches(filter.excludedColumns(), path) || remembered.paths.contains(path);
  }

  public boolean restores(String path) {
    return matches(filter.restoredColumns(), path);
  }

  private boolean matches(List<Glob> globs, String path) {
    return !globs.isEmpty()
        && globs.stream()
            .anyMatch(glob -> tables.stream().anyMatch(table -> glob.matches(table + "." + path)));
  }

  public boolean isEmpty() {
    return filter.excludedColumns().isEmpty() && remembered.paths.isEmpty();
  }

  /** The paths that stay out though today's settings do not say so. */
  public List<String> onlyRemembered() {
    return remembered.paths.stream()
        .filter(path -> !matches(filter.excludedColumns(), path))
        .toList();
  }

  /** The paths that today's settings name with no wildcard. */
  public List<String> namedInSettings() {
    return filter.excludedColumns().stream()
        .filter(glob -> !glob.hasWildcard())
        .map(glob -> Field.normalize(glob.text()))
        .flatMap(
            text ->
                tables.stream()
                    .map(table -> Field.normalize(table) + ".")
                    .filter(text::startsWith)
                    .map(prefix -> text.substring(prefix.length())))
        .distinct()
        .toList();
  }

  /** The same, with those that the table remembers. */
  public List<String> named() {
    return union(namedInSettings().stream(), remembered.named.stream());
  }

  /** The columns without what is excluded. A struct that loses all its fields goes too. */
  public Type.Struct without(Type.Struct columns) {
    return isEmpty() ? columns : columns.without(this::excludes);
  }

  /** What a table remembers once it has met these paths. */
  public Remembered afterMeeting(Stream<String> paths) {
    return new Remembered(
        union(
            paths.filter(this::excludes),
            Stream.concat(remembered.paths.stream(), named().stream())),
        named(),
        remembered.types);
  }

  private static List<String> union(Stream<String> one, Stream<String> other) {
    return Stream.concat(one, other).distinct().sorted().toList();
  }
}
