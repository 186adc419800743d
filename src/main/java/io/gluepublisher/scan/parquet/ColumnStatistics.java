package io.gluepublisher.scan.parquet;

import org.jspecify.annotations.Nullable;

/**
 * One top-level column's statistics over all row groups. A value is null unless it is reliable.
 *
 * @param min a Long for integers, dates, times and microsecond timestamps; else a Boolean,
 *     BigDecimal or String
 * @param max like {@code min}. Long text is cut to just over the length that its user keeps.
 */
public record ColumnStatistics(@Nullable Long nulls, @Nullable Object min, @Nullable Object max) {
  ColumnStatistics truncated(int codePoints) {
    return new ColumnStatistics(nulls, truncated(min, codePoints), truncated(max, codePoints));
  }

  private static @Nullable Object truncated(@Nullable Object bound, int codePoints) {
    return bound instanceof String text && text.codePointCount(0, text.length()) > codePoints
        ? text.substring(0, text.offsetByCodePoints(0, codePoints))
        : bound;
  }
}
