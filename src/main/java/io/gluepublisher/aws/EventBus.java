package io.gluepublisher.aws;

import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.common.Batches;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.services.eventbridge.EventBridgeClient;
import software.amazon.awssdk.services.eventbridge.model.PutEventsRequestEntry;
import software.amazon.awssdk.services.eventbridge.model.PutEventsResponse;
import software.amazon.awssdk.services.eventbridge.model.PutEventsResultEntry;

/** Sends Table Published events to one EventBridge bus. */
public record EventBus(EventBridgeClient client, ServiceCaller caller, String name) {
  private static final String ACTION = "events:PutEvents";
  private static final int BATCH = 10;

  public void send(List<String> details) {
    Batches.of(details, BATCH).forEach(this::sendBatch);
  }

  /** PutEvents succeeds even when its entries fail, so those are sent again. */
  private void sendBatch(List<String> details) {
    List<PutEventsRequestEntry> remaining = details.stream().map(this::entry).toList();
    Backoff backoff = caller.backoff("event entries");
    while (true) {
      List<PutEventsRequestEntry> sent = remaining;
      PutEventsResponse reply = caller.call(ACTION, name, limit -> put(sent, limit));
      List<PutEventsResultEntry> results = reply.entries();
      List<PutEventsResultEntry> failed =
          results.stream().filter(result -> result.errorCode() != null).toList();
      if (failed.isEmpty()) {
        backoff.onSuccess();
        return;
      }
      Optional<PutEventsResultEntry> refused =
          failed.stream().filter(e -> !RetryableErrors.isRetryable(e.errorCode())).findFirst();
      boolean isThrottled =
          failed.stream().allMatch(e -> RetryableErrors.isThrottling(e.errorCode()));
      if (refused.isPresent()
          || !(isThrottled ? backoff.afterThrottling() : backoff.afterFailure())) {
        PutEventsResultEntry first = refused.orElse(failed.get(0));
        throw AwsErrors.explain(
                ACTION, name, first.errorCode(), requireNonNullElse(first.errorMessage(), ""))
            .withRequestId(AwsErrors.requestId(reply.sdkHttpResponse()));
      }
      remaining =
          IntStream.range(0, results.size())
              .filter(n -> results.get(n).errorCode() != null)
              .mapToObj(sent::get)
              .toList();
    }
  }

  private PutEventsRequestEntry entry(String detail) {
    return PutEventsRequestEntry.builder()
        .eventBusName(name)
        .source("glue-publisher")
        .detailType("Table Published")
        .detail(detail)
        .build();
  }

  private PutEventsResponse put(
      List<PutEventsRequestEntry> entries, AwsRequestOverrideConfiguration limit) {
    PutEventsResponse reply =
        client.putEvents(r -> r.entries(entries).overrideConfiguration(limit));
    if (reply.entries().size() != entries.size()) {
      throw IncompleteReplyException.unchecked("the reply does not account for every event", reply);
    }
    return reply;
  }
}
