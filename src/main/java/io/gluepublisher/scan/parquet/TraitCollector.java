package io.gluepublisher.scan.parquet;

import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.schema.rules.Rule;
import java.time.LocalDate;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Finds a footer's {@link FooterTraits} as its row groups are decoded. */
final class TraitCollector {
  /** 1582-10-15, the first day of the Gregorian calendar. */
  private static final long FIRST_GREGORIAN_DAY = LocalDate.of(1582, 10, 15).toEpochDay();

  /** Before 1900, Spark's two calendars also differ in their time zones. */
  private static final long FIRST_SAFE_DAY = LocalDate.of(1900, 1, 1).toEpochDay();

  private static final long MILLIS_A_DAY = 86_400_000L;
  private static final Pattern OLD_DUCKDB =
      Pattern.compile("DuckDB( version v?(0\\.|1\\.[0-4]\\.).*)?");
  private static final Pattern WRITES_NULL_AS_TEXT =
      Pattern.compile("(?i)(DuckDB|parquet-cpp|Polars).*");

  private final SchemaTraits schema;
  private final Map<Rule, String> file = new EnumMap<>(Rule.class);
  private final Map<Integer, Set<Rule>> columns = new HashMap<>();

  /** The first day of each column that has an early one. */
  private final Map<Integer, Long> earlyDays = new HashMap<>();

  private @Nullable ColumnMetaData lz4;

  TraitCollector(SchemaTraits schema) {
    this.schema = schema;
  }

  void add(RowGroup group) throws NotParquetException {
    if (group.num_rows == 0) {
      return;
    }
    for (int column = 0; column < Math.min(group.columns.size(), schema.names().size()); column++) {
      ColumnChunk chunk = group.columns.get(column);
      if (chunk.isSetCrypto_metadata()) {
        throw NotParquetException.encrypted("its column " + schema.names().get(column));
      }
      if (chunk.meta_data != null) {
        addCodec(column, chunk.meta_data);
        addEncodings(column, chunk.meta_data);
      }
    }
    schema.bounded().forEach(leaf -> addBounds(leaf, group));
  }

  private void addCodec(int column, ColumnMetaData chunk) {
    switch (chunk.codec) {
      case BROTLI -> file.putIfAbsent(Rule.BROTLI_CODEC, schema.names().get(column));
      case LZ4_RAW -> file.putIfAbsent(Rule.LZ4_RAW_CODEC, schema.names().get(column));
      case LZ4 -> lz4 = lz4 == null ? chunk : lz4;
      default -> {}
    }
  }

  private void addEncodings(int column, ColumnMetaData chunk) {
    // Every column lists RLE for its levels, so booleans in RLE show only by lacking PLAIN.
    if (chunk.type == Type.BOOLEAN && !chunk.encodings.contains(Encoding.PLAIN)) {
      add(column, Rule.PARQUET_V2_ENCODING);
    }
    for (Encoding encoding : chunk.encodings) {
      if (encoding == Encoding.BYTE_STREAM_SPLIT) {
        add(
            column,
            chunk.type == Type.FLOAT || chunk.type == Type.DOUBLE
                ? Rule.BYTE_STREAM_SPLIT
                : Rule.BYTE_STREAM_SPLIT_INTEGER);
      } else if (encoding == Encoding.DELTA_BINARY_PACKED
          || encoding == Encoding.DELTA_BYTE_ARRAY
          || encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY) {
        add(column, Rule.PARQUET_V2_ENCODING);
      }
    }
  }

  private void addBounds(ParquetType.Leaf leaf, RowGroup group) {
    ColumnMetaData chunk = StatisticsMerger.chunkOf(leaf, group);
    Statistics given = StatisticsMerger.statisticsOf(leaf, group);
    if (chunk != null && given.isSetNull_count() && given.null_count >= chunk.num_values) {
      return;
    }
    Long min = number(given.isSetMin_value() ? given.getMin_value() : given.getMin());
    Long max = number(given.isSetMax_value() ? given.getMax_value() : given.getMax());
    // Polars counts no empty list as a null, and gives no bounds where all lists are empty.
    if (min == null
        && max == null
        && given.isSetNull_count()
        && chunk != null
        && chunk.path_in_schema.contains("list")) {
      return;
    }
    if (leaf.kind() == ValueType.UINT32 || leaf.kind() == ValueType.UINT64) {
      // A value with its top bit set is the maximum in unsigned order, and the minimum in signed
      // order.
      if (min == null || max == null || min < 0 || max < 0) {
        add(
            leaf.column(),
            leaf.kind() == ValueType.UINT32 ? Rule.UNSIGNED_INT32 : Rule.UNSIGNED_INT64);
      }
    } else if (min != null) {
      long day =
          Math.floorDiv(
              min,
              switch (leaf.kind()) {
                case DATE -> 1;
                case UTC_TIMESTAMP, LOCAL_TIMESTAMP -> 1000 * MILLIS_A_DAY;
                default -> MILLIS_A_DAY;
              });
      if (day < (leaf.kind() == ValueType.DATE ? FIRST_GREGORIAN_DAY : FIRST_SAFE_DAY)) {
        earlyDays.merge(leaf.column(), day, Math::min);
      }
    }
  }

  private static @Nullable Long number(byte @Nullable [] bound) {
    return bound == null ? null : StatisticsMerger.number(bound);
  }

  private void add(int column, Rule rule) {
    columns.computeIfAbsent(column, unused -> EnumSet.noneOf(Rule.class)).add(rule);
  }

  /** Whether the writer's calendar matters, which is in {@code key_value_metadata}. */
  boolean needsMetadata() {
    return !earlyDays.isEmpty();
  }

  /** Only a page tells which of two formats the codec LZ4 stands for. */
  void checkLz4(Predicate<ColumnMetaData> isFramed) {
    if (lz4 != null && !isFramed.test(lz4)) {
      file.put(Rule.LZ4_UNFRAMED, String.join(".", lz4.path_in_schema));
    }
  }

  /** {@code writer} is null unless it was asked for. */
  FooterTraits result(List<KeyValue> metadata, @Nullable String writer) {
    Map<String, String> keys = new HashMap<>();
    metadata.forEach(entry -> keys.put(entry.key, requireNonNullElse(entry.value, "")));
    String spark = keys.get("org.apache.spark.version");
    boolean isJulian =
        keys.containsKey("org.apache.spark.legacyDateTime")
            || (spark != null && spark.matches("[12]\\..*"))
            || "false".equals(keys.get("writer.date.proleptic"));
    earlyDays.forEach(
        (column, day) -> {
          if (isJulian && day < FIRST_GREGORIAN_DAY) {
            add(column, Rule.LEGACY_CALENDAR);
          } else if (spark == null) {
            add(column, Rule.EARLY_DATE);
          }
        });
    if (file.isEmpty() && columns.isEmpty() && writer == null) {
      return schema.fixed();
    }
    file.putAll(schema.fixed().file());
    schema.fixed().columns().forEach((column, rules) -> rules.forEach(rule -> add(column, rule)));
    return new FooterTraits(
        file, columns, nullFolder(requireNonNullElse(writer, ""), spark != null));
  }

  /** DuckDB before 1.5 spelt null as NULL. The others have Hive's name for it. */
  private static FooterTraits.NullFolder nullFolder(String writer, boolean isSpark) {
    if (OLD_DUCKDB.matcher(writer).matches()) {
      return FooterTraits.NullFolder.NULL;
    }
    return isSpark || WRITES_NULL_AS_TEXT.matcher(writer).matches()
        ? FooterTraits.NullFolder.TEXT
        : FooterTraits.NullFolder.UNKNOWN;
  }
}
