package io.gluepublisher.scan.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * Merges one column's Statistics over a file's row groups. A wrong bound makes engines skip rows,
 * so a doubtful one is dropped.
 */
final class StatisticsMerger {
  private final ParquetType.Leaf leaf;
  private long nulls;
  private boolean countsNulls = true;
  private boolean hasBounds = true;
  private @Nullable Object min;
  private @Nullable Object max;

  StatisticsMerger(ParquetType.Leaf leaf) {
    this.leaf = leaf;
  }

  void add(RowGroup group) {
    if (group.num_rows == 0) {
      return;
    }
    ColumnMetaData chunk = chunkOf(leaf, group);
    Statistics given = statisticsOf(leaf, group);
    countsNulls &=
        given.isSetNull_count() && given.null_count >= 0 && given.null_count <= group.num_rows;
    nulls += given.null_count;
    if (chunk == null) {
      hasBounds = false;
    } else if (!given.isSetNull_count() || given.null_count != group.num_rows) {
      // The deprecated min and max use signed comparison, which is right only for numbers.
      boolean legacy = !given.isSetMin_value() && !isBytes(chunk);
      widen(
          value(leaf, legacy ? given.getMin() : given.getMin_value(), chunk),
          value(leaf, legacy ? given.getMax() : given.getMax_value(), chunk));
    }
  }

  static @Nullable ColumnMetaData chunkOf(ParquetType.Leaf leaf, RowGroup group) {
    return leaf.column() < group.columns.size() ? group.columns.get(leaf.column()).meta_data : null;
  }

  static Statistics statisticsOf(ParquetType.Leaf leaf, RowGroup group) {
    ColumnMetaData chunk = chunkOf(leaf, group);
    return chunk == null || chunk.statistics == null ? new Statistics() : chunk.statistics;
  }

  private void widen(@Nullable Object low, @Nullable Object high) {
    if (low == null || high == null || compare(low, high) > 0) {
      hasBounds = false;
    } else {
      min = min == null || compare(low, min) < 0 ? low : min;
      max = max == null || compare(high, max) > 0 ? high : max;
    }
  }

  /** Text and decimal bounds are dropped unless the footer has {@code column_orders}. */
  ColumnStatistics result(List<ColumnOrder> orders, String writer) {
    boolean isOrdered =
        leaf.column() < orders.size() && orders.get(leaf.column()).isSetTYPE_ORDER();
    // Arrow before 4.0 has this created_by, and compared decimals wrongly.
    boolean isKnownWrong =
        leaf.kind() == ValueType.DECIMAL && writer.startsWith("parquet-cpp version");
    boolean reliable =
        hasBounds && !isKnownWrong && (isOrdered || min instanceof Long || min instanceof Boolean);
    return new ColumnStatistics(
        countsNulls ? nulls : null, reliable ? min : null, reliable ? max : null);
  }

  /**
   * Decodes a bound. Null for floats, as Statistics does not count NaN, and for types that engines
   * order differently from Parquet.
   */
  static @Nullable Object value(
      ParquetType.Leaf leaf, byte @Nullable [] bytes, ColumnMetaData chunk) {
    if (bytes == null) {
      return null;
    }
    Long number = isBytes(chunk) ? null : number(bytes);
    return switch (leaf.kind()) {
      case BOOLEAN -> bytes.length == 1 ? bytes[0] != 0 : null;
      case INT8, INT16, INT32, INT64, UINT8, UINT16 -> number;
      case DATE, TIME_MICROS, TIME_NANOS, LOCAL_TIMESTAMP, UTC_TIMESTAMP -> number;
      case LOCAL_TIMESTAMP_MILLIS, UTC_TIMESTAMP_MILLIS ->
          number == null || number > Long.MAX_VALUE / 1000 || number < Long.MIN_VALUE / 1000
              ? null
              : number * 1000;
      case DECIMAL ->
          number != null
              ? BigDecimal.valueOf(number, leaf.scale())
              : isBytes(chunk) && bytes.length > 0
                  ? new BigDecimal(new BigInteger(bytes), leaf.scale())
                  : null;
      case STRING -> text(bytes);
      default -> null;
    };
  }

  private static boolean isBytes(ColumnMetaData chunk) {
    return chunk.type == org.apache.parquet.format.Type.BYTE_ARRAY
        || chunk.type == org.apache.parquet.format.Type.FIXED_LEN_BYTE_ARRAY;
  }

  static @Nullable Long number(byte[] bytes) {
    ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    if (bytes.length == Integer.BYTES) {
      return (long) buffer.getInt();
    }
    return bytes.length == Long.BYTES ? buffer.getLong() : null;
  }

  /** A writer may have truncated a bound in the middle of a character. */
  private static @Nullable String text(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    return Arrays.equals(text.getBytes(UTF_8), bytes) ? text : null;
  }

  private static int compare(Object left, Object right) {
    if (left instanceof String a && right instanceof String b) {
      return Arrays.compareUnsigned(a.getBytes(UTF_8), b.getBytes(UTF_8));
    }
    if (left instanceof BigDecimal a && right instanceof BigDecimal b) {
      return a.compareTo(b);
    }
    return left instanceof Boolean a
        ? a.compareTo((Boolean) right)
        : ((Long) left).compareTo((Long) right);
  }
}
