package io.gluepublisher.scan.parquet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;

/** Adds up a file's row groups as they are decoded, keeping none of them. */
final class RowGroupTotals {
  /** One more than Iceberg's {@code truncate(16)}, which must know that an upper bound went on. */
  private static final int MAX_BOUND = 17;

  private final FileSchemas.Parsed schema;
  private final List<String> columns;
  private final FooterParts parts;
  private final Map<String, StatisticsMerger> mergers = new HashMap<>();
  private final Map<String, SoleValue> keys = new HashMap<>();
  private final TraitCollector traits;
  private long rows;
  private String codec = "";

  /** The columns are those whose statistics are kept. */
  RowGroupTotals(FileSchemas.Parsed schema, List<String> columns, FooterParts parts) {
    this.schema = schema;
    this.columns = columns;
    this.parts = parts;
    this.traits = new TraitCollector(schema.traits());
    columns.forEach(name -> mergers.put(name, new StatisticsMerger(schema.leaf(name))));
    schema.keyColumns(parts).forEach(name -> keys.put(name, new SoleValue(schema.leaf(name))));
  }

  void add(RowGroup group) throws NotParquetException {
    if (group.num_rows < 0) {
      throw NotParquetException.damaged("a row group has a negative number of rows");
    }
    rows = Math.addExact(rows, group.num_rows);
    codec = codec.isEmpty() && !group.columns.isEmpty() ? codecOf(group.columns.get(0)) : codec;
    mergers.values().forEach(merger -> merger.add(group));
    keys.values().forEach(key -> key.add(group));
    if (parts.traits()) {
      traits.add(group);
    }
  }

  boolean hasRows() {
    return rows > 0;
  }

  void skipRest(long statedRows) {
    rows = statedRows;
  }

  boolean needsMetadata() {
    return parts.writer() || traits.needsMetadata();
  }

  /** Whether a field that follows the row groups matters. */
  boolean needsRest() {
    return parts.statistics() || needsMetadata();
  }

  Footer footer(
      List<ColumnOrder> orders,
      String writer,
      List<KeyValue> metadata,
      Predicate<ColumnMetaData> hasLz4Frames) {
    traits.checkLz4(hasLz4Frames);
    return new Footer(
        schema.root(),
        rows,
        codec,
        PackedStatistics.of(
            columns,
            name -> requireNonNull(mergers.get(name)).result(orders, writer).truncated(MAX_BOUND)),
        schema.intern(traits.result(metadata, parts.writer() ? writer : null)),
        keys.isEmpty()
            ? Map.of()
            : Map.copyOf(
                keys.entrySet().stream()
                    .collect(toMap(Map.Entry::getKey, key -> key.getValue().result()))));
  }

  private static String codecOf(ColumnChunk chunk) {
    if (!chunk.isSetMeta_data()) {
      return "";
    }
    CompressionCodec codec = chunk.meta_data.codec;
    return codec == CompressionCodec.UNCOMPRESSED
        ? "none"
        : codec.name().toLowerCase(Locale.ROOT).intern();
  }
}
