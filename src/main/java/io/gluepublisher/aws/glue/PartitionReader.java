package io.gluepublisher.aws.glue;

import io.gluepublisher.aws.EntryError;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.Heap;
import io.gluepublisher.common.Lists;
import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.CatalogPartition;
import io.gluepublisher.table.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.BatchGetPartitionRequest;
import software.amazon.awssdk.services.glue.model.BatchGetPartitionResponse;
import software.amazon.awssdk.services.glue.model.GetPartitionsRequest;
import software.amazon.awssdk.services.glue.model.GetPartitionsResponse;
import software.amazon.awssdk.services.glue.model.GlueRequest;
import software.amazon.awssdk.services.glue.model.Partition;
import software.amazon.awssdk.services.glue.model.PartitionValueList;
import software.amazon.awssdk.services.glue.model.Segment;
import software.amazon.awssdk.utils.builder.SdkBuilder;

/**
 * Reads one table's partitions.
 *
 * @param columns the table's, which tell how large its partitions are
 */
public record PartitionReader(
    GlueCatalog glue, TableName table, List<CatalogColumn> columns, BoundedExecutor executor) {
  private static final int PAGE = 1000;
  private static final int SEGMENTS = 10;

  /** BatchGetPartition accepts 1,000, but smaller batches in parallel are faster. */
  private static final int BATCH = 250;

  private record Page(List<CatalogPartition> partitions, @Nullable String nextToken) {}

  /** Equal column lists are kept once, or a wide table would fill the heap. */
  private static final class SharedColumns {
    private final Map<List<CatalogColumn>, List<CatalogColumn>> lists = new ConcurrentHashMap<>();

    List<CatalogPartition> convert(List<Partition> partitions) {
      return partitions.stream()
          .map(GlueConverter::partition)
          .map(p -> p.withColumns(lists.computeIfAbsent(p.storage().columns(), same -> same)))
          .toList();
    }
  }

  public List<CatalogPartition> readAll(boolean withColumns) {
    SharedColumns shared = new SharedColumns();
    Page first = page(null, null, withColumns, shared);
    List<List<CatalogPartition>> parts =
        GlueCatalog.isLastPage(first.nextToken)
            ? List.of(first.partitions)
            : executor.map(
                IntStream.range(0, SEGMENTS).boxed().toList(),
                number -> segment(number, withColumns, shared));
    Map<List<String>, CatalogPartition> found = new LinkedHashMap<>();
    parts.forEach(part -> part.forEach(partition -> found.put(partition.values(), partition)));
    return List.copyOf(found.values());
  }

  private List<CatalogPartition> segment(int number, boolean withColumns, SharedColumns shared) {
    Segment segment = Segment.builder().segmentNumber(number).totalSegments(SEGMENTS).build();
    List<CatalogPartition> found = new ArrayList<>();
    String token = null;
    do {
      Heap.requireRoom();
      Page page = page(segment, token, withColumns, shared);
      found.addAll(page.partitions);
      token = page.nextToken;
    } while (!GlueCatalog.isLastPage(token));
    return found;
  }

  private Page page(
      @Nullable Segment segment,
      @Nullable String token,
      boolean withColumns,
      SharedColumns shared) {
    PartitionSize width = withColumns ? PartitionSize.of(columns) : PartitionSize.WITHOUT_COLUMNS;
    int size = width.perCall(PAGE);
    var request =
        GetPartitionsRequest.builder()
            .segment(segment)
            .nextToken(token)
            .maxResults(size)
            .excludeColumnSchema(!withColumns);
    try (Heap.Reservation unused = width.reserve(size)) {
      GetPartitionsResponse reply = read(request, GlueClient::getPartitions);
      return new Page(shared.convert(reply.partitions()), reply.nextToken());
    }
  }

  /** The partitions with the given values. Those that do not exist are left out. */
  public List<CatalogPartition> readByValues(List<List<String>> values) {
    PartitionSize width = PartitionSize.of(columns);
    SharedColumns shared = new SharedColumns();
    Function<List<List<String>>, List<CatalogPartition>> read =
        some -> {
          // A table that needs only one call is not refused for another's memory.
          if (some.size() < values.size()) {
            Heap.requireRoom();
          }
          try (Heap.Reservation unused = width.reserve(some.size())) {
            return batch(some, shared);
          }
        };
    return executor.flatMap(Lists.batches(values, width.perCall(BATCH)), read);
  }

  private List<CatalogPartition> batch(List<List<String>> values, SharedColumns shared) {
    List<CatalogPartition> found = new ArrayList<>();
    List<PartitionValueList> keys =
        values.stream().map(each -> PartitionValueList.builder().values(each).build()).toList();
    for (EntryError<PartitionValueList> error :
        glue.caller().untilApplied("partition reads", keys, left -> attempt(left, shared, found))) {
      throw error.explain(table);
    }
    return found;
  }

  /** Returning every key as unprocessed is this call's form of throttling. */
  private List<EntryError<PartitionValueList>> attempt(
      List<PartitionValueList> keys, SharedColumns shared, List<CatalogPartition> found) {
    String action = "glue:BatchGetPartition";
    for (List<PartitionValueList> left = keys; !left.isEmpty(); ) {
      var request = BatchGetPartitionRequest.builder().partitionsToGet(left);
      BatchGetPartitionResponse reply = read(request, GlueClient::batchGetPartition);
      found.addAll(shared.convert(reply.partitions()));
      if (reply.unprocessedKeys().size() >= left.size()) {
        return left.stream()
            .map(key -> EntryError.of(key, action, "ThrottlingException", "", reply))
            .toList();
      }
      left = reply.unprocessedKeys();
    }
    return List.of();
  }

  private <Q extends GlueRequest, R> R read(
      SdkBuilder<?, Q> request, BiFunction<GlueClient, Q, R> send) {
    glue.deadline().check();
    return glue.call(table, request, GlueCatalog.failIfDropped(table, send));
  }
}
