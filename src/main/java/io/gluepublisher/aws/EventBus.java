package io.gluepublisher.aws;

import io.gluepublisher.common.Lists;
import java.util.ArrayList;
import java.util.List;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.services.eventbridge.EventBridgeClient;
import software.amazon.awssdk.services.eventbridge.model.PutEventsRequestEntry;
import software.amazon.awssdk.services.eventbridge.model.PutEventsResponse;
import software.amazon.awssdk.services.eventbridge.model.PutEventsResultEntry;

/** Sends events to one EventBridge bus. */
public record EventBus(EventBridgeClient client, ServiceCaller caller, String name) {
  private static final String ACTION = "events:PutEvents";
  private static final int BATCH = 10;

  public void send(String detailType, List<String> details) {
    Lists.batches(details.stream().map(detail -> entry(detailType, detail)).toList(), BATCH)
        .forEach(this::sendBatch);
  }

  private void sendBatch(List<PutEventsRequestEntry> entries) {
    for (EntryError<PutEventsRequestEntry> error :
        caller.untilApplied("event entries", entries, this::attempt)) {
      throw error.explain(name);
    }
  }

  private List<EntryError<PutEventsRequestEntry>> attempt(List<PutEventsRequestEntry> entries) {
    PutEventsResponse reply = caller.call(ACTION, name, limit -> put(entries, limit));
    List<EntryError<PutEventsRequestEntry>> errors = new ArrayList<>();
    for (int at = 0; at < entries.size(); at++) {
      PutEventsResultEntry result = reply.entries().get(at);
      if (result.errorCode() != null) {
        errors.add(
            EntryError.of(
                entries.get(at), ACTION, result.errorCode(), result.errorMessage(), reply));
      }
    }
    return errors;
  }

  private PutEventsRequestEntry entry(String detailType, String detail) {
    return PutEventsRequestEntry.builder()
        .eventBusName(name)
        .source("glue-publisher")
        .detailType(detailType)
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
