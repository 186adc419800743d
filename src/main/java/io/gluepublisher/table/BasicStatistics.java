package io.gluepublisher.table;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hive's basic statistics, which query planners read. They are stored only when exact. */
public record BasicStatistics(long rows, long files, long bytes) {
  public static final BasicStatistics ZERO = new BasicStatistics(0, 0, 0);

  private static final String ROWS = "numRows";
  private static final String FILES = "numFiles";
  private static final String BYTES = "totalSize";
  public static final Set<String> NAMES = Set.of(ROWS, FILES, BYTES);

  public static BasicStatistics sum(Stream<BasicStatistics> parts) {
    return parts.reduce(
        ZERO, (a, b) -> new BasicStatistics(a.rows + b.rows, a.files + b.files, a.bytes + b.bytes));
  }

  public static Optional<BasicStatistics> in(Map<String, String> parameters) {
    try {
      return Optional.of(
          new BasicStatistics(
              Long.parseLong(parameters.get(ROWS)),
              Long.parseLong(parameters.get(FILES)),
              Long.parseLong(parameters.get(BYTES))));
    } catch (NumberFormatException e) {
      return Optional.empty();
    }
  }

  /** {@code numRows} alone. Hive stores -1 for unknown. */
  public static @Nullable Long rowsIn(Map<String, String> parameters) {
    String text = parameters.getOrDefault(ROWS, "");
    return text.matches("[0-9]{1,18}") ? Long.valueOf(text) : null;
  }

  public Map<String, String> parameters() {
    return Map.of(
        ROWS, Long.toString(rows), FILES, Long.toString(files), BYTES, Long.toString(bytes));
  }
}
