package io.gluepublisher.aws.glue;

import io.gluepublisher.common.Heap;
import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.CatalogPartition;
import io.gluepublisher.table.CatalogStorage;
import java.util.List;
import java.util.stream.Stream;

/**
 * Estimates what a partition takes in a request and, while a reply is parsed, in the heap. Each
 * repeats its table's columns.
 */
record PartitionSize(long heapBytes) {
  static final PartitionSize WITHOUT_COLUMNS = new PartitionSize(6_000);

  /** A column is held as JSON nodes, as the SDK's builder and as its model, all at once. */
  private static final int COLUMN_HEAP_BYTES = 600;

  /** So that several replies can be in flight, and none takes long to arrive. */
  private static final long MAX_REPLY_BYTES = Math.min(32 << 20, Heap.IN_FLIGHT_BYTES / 8);

  /** The names of a request's fields, and those of the format's classes. */
  private static final int FIXED_BYTES = 700;

  static PartitionSize of(List<CatalogColumn> columns) {
    return new PartitionSize(
        WITHOUT_COLUMNS.heapBytes
            + (long) COLUMN_HEAP_BYTES * columns.size()
            + 3 * bytesOf(columns));
  }

  /** How many partitions to ask for in one call. */
  int perCall(int max) {
    return (int) Math.max(1, Math.min(max, MAX_REPLY_BYTES / heapBytes));
  }

  Heap.Reservation reserve(int partitions) {
    return Heap.reserve(heapBytes * partitions);
  }

  /** As JSON, erring on the high side. An update has the values twice. */
  static long bytesOf(CatalogPartition partition) {
    CatalogStorage storage = partition.storage();
    Stream<String> parameters =
        Stream.of(partition.parameters(), storage.parameters(), storage.serdeParameters())
            .flatMap(all -> all.entrySet().stream())
            .map(Object::toString);
    return FIXED_BYTES
        + bytesOf(storage.location())
        + 2 * bytesOf(partition.values().toString())
        + parameters.mapToLong(PartitionSize::bytesOf).sum()
        + bytesOf(storage.columns());
  }

  private static long bytesOf(List<CatalogColumn> columns) {
    long bytes = 0;
    for (CatalogColumn column : columns) {
      bytes += 10 + bytesOf(column.name()) + bytesOf(column.type());
      // Only another tool's partitions have these.
      if (column.comment() != null || !column.parameters().isEmpty()) {
        bytes +=
            20 + 6L * column.parameters().size() + bytesOf(column.comment() + column.parameters());
      }
    }
    return bytes;
  }

  /** With its quotes and separators. */
  private static long bytesOf(String text) {
    long bytes = 6;
    for (int at = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      bytes += c < ' ' || c > '~' ? 6 : c == '"' || c == '\\' ? 2 : 1;
    }
    return bytes;
  }
}
