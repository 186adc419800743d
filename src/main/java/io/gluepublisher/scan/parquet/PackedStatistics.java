package io.gluepublisher.scan.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One file's column statistics in a few bytes each, as a large table's are all held until its
 * commit. The list of names is shared between files.
 */
public final class PackedStatistics extends AbstractMap<String, ColumnStatistics> {
  public static final PackedStatistics NONE = new PackedStatistics(List.of(), new byte[0]);

  private static final byte ABSENT = 0;
  private static final byte NUMBER = 1;
  private static final byte FALSE = 2;
  private static final byte TRUE = 3;
  private static final byte TEXT = 4;
  private static final byte DECIMAL = 5;

  private final List<String> columns;
  private final byte[] bytes;

  PackedStatistics(List<String> columns, byte[] bytes) {
    this.columns = columns;
    this.bytes = bytes;
  }

  static PackedStatistics of(List<String> columns, Function<String, ColumnStatistics> statistics) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(16 * columns.size());
    for (String column : columns) {
      ColumnStatistics each = statistics.apply(column);
      write(each.nulls(), out);
      write(each.min(), out);
      write(each.max(), out);
    }
    return columns.isEmpty() ? NONE : new PackedStatistics(columns, out.toByteArray());
  }

  /** Throws an unchecked exception unless the bytes hold a count and two bounds for each column. */
  static PackedStatistics checked(List<String> columns, byte[] bytes) {
    PackedStatistics statistics = new PackedStatistics(columns, bytes);
    statistics.forEach((column, each) -> {});
    return statistics;
  }

  List<String> columns() {
    return columns;
  }

  byte[] bytes() {
    return bytes;
  }

  @Override
  public Set<Map.Entry<String, ColumnStatistics>> entrySet() {
    Map<String, ColumnStatistics> all = new LinkedHashMap<>();
    forEach(all::put);
    return Collections.unmodifiableMap(all).entrySet();
  }

  @Override
  public void forEach(BiConsumer<? super String, ? super ColumnStatistics> action) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    columns.forEach(
        column -> action.accept(column, new ColumnStatistics((Long) read(in), read(in), read(in))));
  }

  private static void write(@Nullable Object value, ByteArrayOutputStream out) {
    if (value instanceof Long number) {
      out.write(NUMBER);
      writeNumber(number, out);
    } else if (value instanceof String text) {
      out.write(TEXT);
      writeBytes(text.getBytes(UTF_8), out);
    } else if (value instanceof BigDecimal decimal) {
      out.write(DECIMAL);
      writeBytes(decimal.unscaledValue().toByteArray(), out);
      writeNumber(decimal.scale(), out);
    } else {
      out.write(value instanceof Boolean flag ? (flag ? TRUE : FALSE) : ABSENT);
    }
  }

  private static @Nullable Object read(ByteBuffer in) {
    return switch (in.get()) {
      case NUMBER -> readNumber(in);
      case FALSE -> false;
      case TRUE -> true;
      case TEXT -> new String(readBytes(in), UTF_8);
      case DECIMAL -> new BigDecimal(new BigInteger(readBytes(in)), (int) readNumber(in));
      default -> null;
    };
  }

  /** A zigzag varint, as in Thrift's compact protocol. */
  private static void writeNumber(long number, ByteArrayOutputStream out) {
    long left = (number << 1) ^ (number >> 63);
    for (; (left & ~0x7fL) != 0; left >>>= 7) {
      out.write((int) (left & 0x7f) | 0x80);
    }
    out.write((int) left);
  }

  private static long readNumber(ByteBuffer in) {
    long zigzag = 0;
    for (int shift = 0, next = 0x80; (next & 0x80) != 0; shift += 7) {
      next = in.get();
      zigzag |= (next & 0x7fL) << shift;
    }
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  private static void writeBytes(byte[] value, ByteArrayOutputStream out) {
    writeNumber(value.length, out);
    out.writeBytes(value);
  }

  private static byte[] readBytes(ByteBuffer in) {
    byte[] value = new byte[(int) Math.min(readNumber(in), in.remaining())];
    in.get(value);
    return value;
  }
}
