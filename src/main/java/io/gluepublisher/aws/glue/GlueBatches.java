package io.gluepublisher.aws.glue;

import static io.gluepublisher.aws.glue.GlueCatalog.failIfDropped;
import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.aws.AwsErrors;
import io.gluepublisher.aws.EntryError;
import io.gluepublisher.aws.RetryableErrors;
import io.gluepublisher.aws.ServiceCaller;
import io.gluepublisher.common.Heap;
import io.gluepublisher.common.Lists;
import io.gluepublisher.table.CatalogPartition;
import io.gluepublisher.table.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.SdkResponse;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.AlreadyExistsException;
import software.amazon.awssdk.services.glue.model.BatchCreatePartitionRequest;
import software.amazon.awssdk.services.glue.model.BatchCreatePartitionResponse;
import software.amazon.awssdk.services.glue.model.BatchDeletePartitionRequest;
import software.amazon.awssdk.services.glue.model.BatchDeletePartitionResponse;
import software.amazon.awssdk.services.glue.model.BatchUpdatePartitionFailureEntry;
import software.amazon.awssdk.services.glue.model.BatchUpdatePartitionRequest;
import software.amazon.awssdk.services.glue.model.BatchUpdatePartitionRequestEntry;
import software.amazon.awssdk.services.glue.model.BatchUpdatePartitionResponse;
import software.amazon.awssdk.services.glue.model.ConcurrentModificationException;
import software.amazon.awssdk.services.glue.model.ErrorDetail;
import software.amazon.awssdk.services.glue.model.GlueRequest;
import software.amazon.awssdk.services.glue.model.PartitionError;
import software.amazon.awssdk.services.glue.model.PartitionInput;
import software.amazon.awssdk.services.glue.model.PartitionValueList;
import software.amazon.awssdk.utils.builder.SdkBuilder;

/**
 * Sends batches of partition writes. Each call gives the entries that Glue did not apply, by their
 * values. A batch that is too large for one request is sent in parts.
 */
public record GlueBatches(GlueCatalog glue, TableName table, ServiceCaller.Permit permit) {
  public static final int MAX_WRITE_BATCH = 100;
  public static final int MAX_DELETE_BATCH = 25;

  /** Glue's limit on a request is undocumented, and reported from 400 to 550 KB. */
  private static final int MAX_REQUEST_BYTES = 350_000;

  /** The entries that failed, with the response that gives the request id. */
  private record Reply(SdkResponse response, List<PartitionError> errors) {}

  /** One kind of batch: its entries, and how they become a request. */
  private record Kind<E, Q extends GlueRequest>(
      String action,
      Function<E, List<String>> valuesOf,
      Function<List<E>, SdkBuilder<?, Q>> requestOf,
      BiFunction<GlueClient, Q, Reply> send) {}

  private static final Kind<PartitionInput, BatchCreatePartitionRequest> CREATE =
      new Kind<>(
          "glue:BatchCreatePartition",
          PartitionInput::values,
          entries -> BatchCreatePartitionRequest.builder().partitionInputList(entries),
          (client, request) -> {
            BatchCreatePartitionResponse reply = client.batchCreatePartition(request);
            return new Reply(reply, reply.errors());
          });
  private static final Kind<BatchUpdatePartitionRequestEntry, BatchUpdatePartitionRequest> UPDATE =
      new Kind<>(
          "glue:BatchUpdatePartition",
          BatchUpdatePartitionRequestEntry::partitionValueList,
          entries -> BatchUpdatePartitionRequest.builder().entries(entries),
          (client, request) -> {
            BatchUpdatePartitionResponse reply = client.batchUpdatePartition(request);
            return new Reply(reply, reply.errors().stream().map(GlueBatches::toError).toList());
          });
  private static final Kind<PartitionValueList, BatchDeletePartitionRequest> DELETE =
      new Kind<>(
          "glue:BatchDeletePartition",
          PartitionValueList::values,
          entries -> BatchDeletePartitionRequest.builder().partitionsToDelete(entries),
          (client, request) -> {
            BatchDeletePartitionResponse reply = client.batchDeletePartition(request);
            return new Reply(reply, reply.errors());
          });

  public List<EntryError<List<String>>> delete(List<List<String>> values) {
    return sendAll(
        DELETE,
        values.stream().map(each -> PartitionValueList.builder().values(each).build()).toList());
  }

  private static BatchUpdatePartitionRequestEntry updateEntry(PartitionInput input) {
    return BatchUpdatePartitionRequestEntry.builder()
        .partitionValueList(input.values())
        .partitionInput(input)
        .build();
  }

  private static PartitionError toError(BatchUpdatePartitionFailureEntry failure) {
    return PartitionError.builder()
        .partitionValues(failure.partitionValueList())
        .errorDetail(failure.errorDetail())
        .build();
  }

  /** Empty if Glue rejects the batch as too large, and it can be split further. */
  private static Optional<List<EntryError<List<String>>>> attempt(
      String action, List<List<String>> values, Supplier<Reply> send) {
    try {
      Reply reply = send.get();
      return Optional.of(
          reply.errors.stream().map(e -> entryError(action, e, reply.response)).toList());
    } catch (ConcurrentModificationException | AlreadyExistsException e) {
      String code = RetryableErrors.codeOf(e);
      return Optional.of(
          values.stream().map(v -> new EntryError<>(v, action, code, "", e.requestId())).toList());
    } catch (AwsServiceException e) {
      if (values.size() > 1 && AwsErrors.isTooLarge(e)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static EntryError<List<String>> entryError(
      String action, PartitionError error, SdkResponse response) {
    ErrorDetail detail = requireNonNullElse(error.errorDetail(), ErrorDetail.builder().build());
    return EntryError.of(
        error.partitionValues(), action, detail.errorCode(), detail.errorMessage(), response);
  }

  public List<EntryError<List<String>>> create(List<CatalogPartition> partitions) {
    return inParts(partitions, part -> sendAll(CREATE, GlueConverter.inputs(part)));
  }

  public List<EntryError<List<String>>> update(List<CatalogPartition> partitions) {
    return inParts(
        partitions,
        part ->
            sendAll(
                UPDATE,
                GlueConverter.inputs(part).stream().map(GlueBatches::updateEntry).toList()));
  }

  /** The SDK holds a few copies of a request while it is in flight. */
  private static List<EntryError<List<String>>> inParts(
      List<CatalogPartition> partitions,
      Function<List<CatalogPartition>, List<EntryError<List<String>>>> send) {
    long largest = partitions.stream().mapToLong(PartitionSize::bytesOf).max().orElse(1);
    int size = (int) Math.max(1, Math.min(partitions.size(), MAX_REQUEST_BYTES / largest));
    try (Heap.Reservation unused = Heap.reserve(5L * size * largest)) {
      return Lists.batches(partitions, size).stream()
          .flatMap(part -> send.apply(part).stream())
          .toList();
    }
  }

  private <E> List<EntryError<List<String>>> sendAll(Kind<E, ?> kind, List<E> entries) {
    Map<List<String>, E> byValues = new LinkedHashMap<>();
    entries.forEach(entry -> byValues.put(kind.valuesOf.apply(entry), entry));
    return glue.caller()
        .untilApplied(
            "partition writes",
            List.copyOf(byValues.keySet()),
            left ->
                send(kind, left.stream().map(byValues::get).map(Objects::requireNonNull).toList()));
  }

  private <E, Q extends GlueRequest> List<EntryError<List<String>>> send(
      Kind<E, Q> kind, List<E> entries) {
    List<List<String>> values = entries.stream().map(kind.valuesOf).toList();
    BiFunction<GlueClient, Q, Optional<List<EntryError<List<String>>>>> attempt =
        (client, request) -> attempt(kind.action, values, () -> kind.send.apply(client, request));
    List<EntryError<List<String>>> errors =
        glue.call(table, permit, kind.requestOf.apply(entries), failIfDropped(table, attempt))
            .orElseGet(
                () ->
                    Lists.batches(entries, (entries.size() + 1) / 2).stream()
                        .flatMap(half -> send(kind, half).stream())
                        .toList());
    if (errors.stream().anyMatch(error -> error.isRetryable() && !error.isThrottled())) {
      permit.onServerError();
    }
    return errors;
  }
}
