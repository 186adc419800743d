package io.gluepublisher.lambda;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.publish.SharedScan;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The state machine's own event: {@code {"shared_scan": {"invocation": ..., "tables": ...}}}.
 * Without {@code tables} it asks for the large tables, and with them for a shard's footer reads.
 * Neither is logged or metered, since the publish that follows reports each table and each fault.
 */
record SharedScanStep(DirectInvocation invocation, @Nullable Set<String> tables) {
  private static final String FIELD = "shared_scan";

  /** The event has no other field, so a state machine's input cannot pass for one. */
  static Optional<JsonNode> in(byte[] payload) {
    try {
      return Optional.of(Json.parse(payload))
          .filter(event -> event.size() == 1)
          .map(event -> event.get(FIELD));
    } catch (Json.Malformed e) {
      return Optional.empty();
    }
  }

  static JsonNode answer(JsonNode step, Function<ObjectNode, RunContext> contexts) {
    return UnexpectedErrors.catching(
        () ->
            DirectInvocation.in(step.path("invocation"))
                .map(
                    invocation ->
                        new SharedScanStep(invocation, idsIn(step.path("tables")))
                            .run(contexts.apply(invocation.settings())))
                .orElseGet(() -> reply(List.of(), List.of())),
        fault -> reply(List.of(), List.of(fault)));
  }

  private static @Nullable Set<String> idsIn(JsonNode tables) {
    return tables.isArray()
        ? tables.valueStream().map(JsonNode::asText).collect(Collectors.toSet())
        : null;
  }

  private JsonNode run(RunContext context) {
    Optional<SharedScan> scan = SharedScan.of(context, invocation.trigger());
    Set<String> ids = tables;
    return ids == null
        ? reply(scan.map(SharedScan::largeTables).orElse(List.of()), List.of())
        : reply(List.of(), scan.map(it -> it.readShare(ids)).orElse(List.of()));
  }

  /** Throws only what a retry of this step helps. Waiting for a file is left to the publish. */
  private static JsonNode reply(List<String> largeTables, List<PublishException> faults) {
    for (PublishException fault : faults) {
      if (fault.isRetryable() && fault.code() != ErrorCode.FILE_MISSING) {
        throw fault;
      }
    }
    ObjectNode reply = Json.object();
    reply.set("tables", Json.array(largeTables));
    return reply.set(
        "faults", Json.array(faults.stream().map(fault -> fault.code().name()).toList()));
  }
}
