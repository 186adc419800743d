package io.gluepublisher.scan.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gluepublisher.schema.PartitionValues;
import java.math.BigDecimal;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** Finds out from a column's Statistics whether all of a file's rows have one value. */
public final class SoleValue {
  /** The column has several values, or nothing shows that it has not. No folder has this value. */
  public static final String SEVERAL = "\0";

  private static final String CUT_SHORT = "\0...";

  private final ParquetType.Leaf leaf;
  private final Set<String> values = new HashSet<>();

  SoleValue(ParquetType.Leaf leaf) {
    this.leaf = leaf;
  }

  void add(RowGroup group) {
    Statistics given = StatisticsMerger.statisticsOf(leaf, group);
    if (group.num_rows == 0 || values.size() > 1) {
      return;
    }
    if (given.null_count > 0 || leaf.kind() == ValueType.NULL) {
      values.add(PartitionValues.NULL);
    }
    if (given.null_count != group.num_rows && leaf.kind() != ValueType.NULL) {
      // Equal bounds prove one value, in whatever order the writer compared them.
      ColumnMetaData chunk = StatisticsMerger.chunkOf(leaf, group);
      String min = text(given.isSetMin_value() ? given.getMin_value() : given.getMin(), chunk);
      String max = text(given.isSetMax_value() ? given.getMax_value() : given.getMax(), chunk);
      values.addAll(isCutShort(min, max) ? List.of(min + CUT_SHORT) : List.of(min, max));
    }
  }

  /** Polars keeps 64 bytes of a text, and raises the maximum's last character. */
  private static boolean isCutShort(String min, String max) {
    int last = min.length() - 1;
    return min.getBytes(UTF_8).length > 60
        && max.length() == min.length()
        && max.regionMatches(0, min, 0, last)
        && max.charAt(last) == min.charAt(last) + 1;
  }

  /** Whether the value is the start of a long text, and this text has that start. */
  public static boolean isStartOf(String value, String text) {
    return value.endsWith(CUT_SHORT)
        && text.startsWith(value.substring(0, value.length() - CUT_SHORT.length()));
  }

  /** The value as a folder would spell it, {@link PartitionValues#NULL}, or {@link #SEVERAL}. */
  String result() {
    return values.size() == 1 ? values.iterator().next() : SEVERAL;
  }

  private String text(byte @Nullable [] bound, @Nullable ColumnMetaData chunk) {
    if (bound == null || chunk == null) {
      return SEVERAL;
    }
    ByteBuffer bytes = ByteBuffer.wrap(bound).order(ByteOrder.LITTLE_ENDIAN);
    Object value = StatisticsMerger.value(leaf, bound, chunk);
    try {
      return switch (leaf.kind()) {
        case UINT32 -> Integer.toUnsignedString(bytes.getInt());
        case UINT64 -> Long.toUnsignedString(bytes.getLong());
        // Writers give zero the bounds -0.0 and 0.0, and adding zero makes one of them.
        case FLOAT -> Float.toString(bytes.getFloat() + 0f);
        case DOUBLE -> Double.toString(bytes.getDouble() + 0d);
        case DATE -> LocalDate.ofEpochDay(bytes.getInt()).toString();
        case LOCAL_TIMESTAMP_MILLIS, UTC_TIMESTAMP_MILLIS ->
            timestamp(bytes.getLong(), ChronoUnit.MILLIS);
        case LOCAL_TIMESTAMP, UTC_TIMESTAMP -> timestamp(bytes.getLong(), ChronoUnit.MICROS);
        case LOCAL_TIMESTAMP_NANOS, UTC_TIMESTAMP_NANOS ->
            timestamp(bytes.getLong(), ChronoUnit.NANOS);
        case PLAIN_BYTES -> new String(bound, UTF_8);
        case UUID ->
            new UUID(bytes.order(ByteOrder.BIG_ENDIAN).getLong(), bytes.getLong()).toString();
        default ->
            value instanceof BigDecimal decimal
                ? decimal.toPlainString()
                : Objects.toString(value, SEVERAL);
      };
    } catch (BufferUnderflowException | DateTimeException | ArithmeticException e) {
      return SEVERAL;
    }
  }

  private static String timestamp(long count, ChronoUnit unit) {
    return DateTimeFormatter.ISO_LOCAL_DATE_TIME
        .format(Instant.EPOCH.plus(count, unit).atOffset(ZoneOffset.UTC))
        .replace('T', ' ');
  }
}
