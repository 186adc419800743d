package io.gluepublisher.aws.glue;

import io.gluepublisher.common.Heap;
import io.gluepublisher.table.CatalogColumn;
import java.util.List;

/**
 * Estimates the heap that the SDK takes to parse one partition. Each repeats its table's columns.
 */
record PartitionWidth(long bytes) {
  static final PartitionWidth WITHOUT_COLUMNS = new PartitionWidth(6_000);

  /** A column is held as JSON nodes, as the SDK's builder and as its model, all at once. */
  private static final int COLUMN_BYTES = 600;

  private static final int BYTES_PER_CHARACTER = 3;

  /** So that several replies can be in flight, and none takes long to arrive. */
  private static final long MAX_REPLY_BYTES = Math.min(32 << 20, Heap.IN_FLIGHT_BYTES / 8);

  static PartitionWidth of(List<CatalogColumn> columns) {
    long bytes = WITHOUT_COLUMNS.bytes;
    for (CatalogColumn column : columns) {
      bytes +=
          COLUMN_BYTES
              + (long) BYTES_PER_CHARACTER * (column.name().length() + column.type().length());
    }
    return new PartitionWidth(bytes);
  }

  /** How many partitions to ask for in one call. */
  int perCall(int max) {
    return (int) Math.max(1, Math.min(max, MAX_REPLY_BYTES / bytes));
  }

  Heap.Reservation reserve(int partitions) {
    return Heap.reserve(bytes * partitions);
  }
}
