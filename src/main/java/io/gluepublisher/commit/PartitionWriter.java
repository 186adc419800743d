package io.gluepublisher.commit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.gluepublisher.aws.AwsErrors;
import io.gluepublisher.aws.Backoff;
import io.gluepublisher.aws.Services;
import io.gluepublisher.aws.glue.GlueBatches;
import io.gluepublisher.aws.glue.GlueBatches.EntryError;
import io.gluepublisher.common.Batches;
import io.gluepublisher.common.Upload;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.SafeText;
import io.gluepublisher.table.CatalogPartition;
import io.gluepublisher.table.plan.PartitionWrites.Put;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes partitions in concurrent batches, and accounts for every entry. */
record PartitionWriter(Services aws, GlueBatches batches) {
  /** Attempts at an entry that something else keeps creating and deleting. */
  private static final int MAX_RACES = 6;

  private record Batch(List<Put> creates, List<Put> updates, List<List<String>> deletes) {}

  void put(List<Put> creates, List<Put> updates) {
    sendAll(
        Stream.concat(
            Batches.of(creates, GlueBatches.MAX_WRITE_BATCH).stream()
                .map(some -> new Batch(some, List.of(), List.of())),
            Batches.of(updates, GlueBatches.MAX_WRITE_BATCH).stream()
                .map(some -> new Batch(List.of(), some, List.of()))));
  }

  void delete(List<List<String>> values) {
    sendAll(
        Batches.of(values, GlueBatches.MAX_DELETE_BATCH).stream()
            .map(some -> new Batch(List.of(), List.of(), some)));
  }

  private void sendAll(Stream<Batch> all) {
    List<List<EntryError>> errors = aws.executor().map(all.toList(), this::send);
    Function<EntryError, List<String>> cause = error -> List.of(error.action(), error.code());
    Map<List<String>, List<EntryError>> byCause =
        errors.stream()
            .flatMap(List::stream)
            .collect(groupingBy(cause, LinkedHashMap::new, Collectors.toList()));
    if (!byCause.isEmpty()) {
      throw PublishException.of(byCause.values().stream().map(PartitionWriter::explain).toList());
    }
  }

  /** Returns the entries that could not be applied. */
  private List<EntryError> send(Batch batch) {
    aws.deadline().check();
    List<Put> puts = Stream.concat(batch.creates.stream(), batch.updates.stream()).toList();
    List<Upload> uploads = puts.stream().flatMap(put -> put.uploads().stream()).toList();
    aws.executor().forEach(uploads, aws.storage()::write);
    Map<List<String>, CatalogPartition> wanted =
        puts.stream().collect(toMap(put -> put.partition().values(), Put::partition));
    List<CatalogPartition> creates = batch.creates.stream().map(Put::partition).toList();
    List<CatalogPartition> updates = batch.updates.stream().map(Put::partition).toList();
    List<List<String>> deletes = batch.deletes;
    List<EntryError> refused = new ArrayList<>();
    Backoff backoff = aws.glue().backoff("partition writes");
    int races = 0;
    while (true) {
      List<EntryError> notCreated = batches.create(creates);
      List<EntryError> notUpdated = batches.update(updates);
      List<EntryError> notDeleted =
          batches.delete(deletes).stream().filter(error -> !error.isNotFound()).toList();
      // A retry, a crawler or a person may have created or deleted a partition since it was read.
      // A create then becomes an update, and an update a create.
      creates =
          Stream.concat(
                  notCreated.stream().filter(EntryError::isRetryable),
                  notUpdated.stream().filter(EntryError::isNotFound))
              .map(error -> requireNonNull(wanted.get(error.values())))
              .toList();
      updates =
          Stream.concat(
                  notUpdated.stream().filter(EntryError::isRetryable),
                  notCreated.stream().filter(EntryError::isAlreadyExists))
              .map(error -> requireNonNull(wanted.get(error.values())))
              .toList();
      deletes =
          notDeleted.stream().filter(EntryError::isRetryable).map(EntryError::values).toList();
      List<EntryError> left = new ArrayList<>();
      Stream.of(notCreated, notUpdated, notDeleted)
          .flatMap(List::stream)
          .forEach(error -> (error.isRetryable() || isRace(error) ? left : refused).add(error));
      if (left.isEmpty()) {
        backoff.onSuccess();
        return refused;
      }
      if (left.stream().anyMatch(error -> error.isRetryable() && !error.isThrottled())) {
        batches.permit().onServerError();
      }
      boolean triesAgain =
          left.stream().anyMatch(EntryError::isThrottled)
              ? backoff.afterThrottling()
              : left.stream().anyMatch(EntryError::isRetryable)
                  ? backoff.afterFailure()
                  : ++races < MAX_RACES;
      if (!triesAgain) {
        refused.addAll(left);
        return refused;
      }
    }
  }

  private static boolean isRace(EntryError error) {
    return error.isAlreadyExists() || error.isNotFound();
  }

  private static PublishException explain(List<EntryError> same) {
    EntryError first = same.get(0);
    String partitions =
        "the partitions " + SafeText.abbreviate(same.stream().map(EntryError::values).toList(), 10);
    return isRace(first)
        ? ErrorCode.TABLE_BUSY.retry(
            "something else keeps creating and deleting %s. Stop it, then deliver the event again.",
            partitions)
        : AwsErrors.explain(first.action(), partitions, first.code(), first.message())
            .withRequestId(first.requestId());
  }
}
