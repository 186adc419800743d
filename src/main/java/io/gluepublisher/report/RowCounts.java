package io.gluepublisher.report;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a publish does to a table's rows. A figure is null if it is unknown.
 *
 * @param replaced the rows that the export replaces
 * @param replacing the export's rows that take their place, which leaves out a partial export's new
 *     partitions
 * @param before the whole table's
 */
public record RowCounts(
    @Nullable Long replaced, long replacing, @Nullable Long before, @Nullable Long after) {
  public static final RowCounts NONE = new RowCounts(0L, 0, null, null);

  /** Null if any part is. */
  public static @Nullable Long sum(Stream<@Nullable Long> parts) {
    List<@Nullable Long> all = parts.toList();
    return all.stream().anyMatch(Objects::isNull)
        ? null
        : all.stream().filter(Objects::nonNull).mapToLong(Long::longValue).sum();
  }

  /** Those of several tables together. */
  public static RowCounts total(List<RowCounts> all) {
    return new RowCounts(
        sum(all.stream().map(RowCounts::replaced)),
        all.stream().mapToLong(RowCounts::replacing).sum(),
        sum(all.stream().map(RowCounts::before)),
        sum(all.stream().map(RowCounts::after)));
  }
}
