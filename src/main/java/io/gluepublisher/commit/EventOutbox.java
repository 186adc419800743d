package io.gluepublisher.commit;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.aws.EventBus;
import io.gluepublisher.aws.glue.GlueTables;
import io.gluepublisher.common.Json;
import io.gluepublisher.report.Provenance;
import io.gluepublisher.report.TableResult;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.state.StateCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The events that a table has yet to send. One is stored by the write that commits its change, and
 * removed once it is sent, so the next delivery sends what a failed run did not.
 */
public record EventOutbox(GlueTables tables, EventBus bus, TableName name) {
  static final String PARAMETER = StateCodec.OUTBOX;

  /** Ten of these fit one PutEvents call. */
  private static final int MAX_DETAIL = 24_000;

  /** Keeps UpdateTable within Glue's request limit. Beyond it, the oldest events are dropped. */
  private static final int MAX_OUTBOX = 100_000;

  private static final int MAX_ATTEMPTS = 3;
  private static final int MAX_PARTITIONS = 100;

  public record StoredEvents(@JsonProperty(required = true) List<JsonNode> events) {}

  static void add(TableResult result, Provenance export, Map<String, String> parameters) {
    List<JsonNode> pending = pending(parameters);
    pending.add(detailOf(result, export));
    store(pending, parameters);
    while (parameters.getOrDefault(PARAMETER, "").length() > MAX_OUTBOX) {
      pending.remove(0);
      store(pending, parameters);
    }
  }

  public static boolean hasPending(CatalogTable table) {
    return table.parameters().containsKey(PARAMETER);
  }

  /** A stream stores its event when it begins, so that waits until a commit has finished. */
  public void flush() {
    Optional<CatalogTable> table =
        tables
            .get(name)
            .filter(EventOutbox::hasPending)
            .filter(
                found ->
                    StateCodec.tableState(found.parameters())
                        .filter(state -> state.order().hasBegunStream())
                        .isEmpty());
    List<JsonNode> sent = table.map(found -> pending(found.parameters())).orElse(List.of());
    bus.send("Table Published", sent.stream().map(Json::text).toList());
    // If they cannot be removed, they are only sent once more.
    for (int attempt = 0; attempt < MAX_ATTEMPTS && table.isPresent(); attempt++) {
      TableDefinition cleared = table.get().definition().withParameters(all -> remove(sent, all));
      table =
          tables.update(name, table.get(), cleared, false)
              ? Optional.empty()
              : tables.get(name).filter(EventOutbox::hasPending);
    }
  }

  private static void remove(List<JsonNode> sent, Map<String, String> parameters) {
    List<JsonNode> left = pending(parameters);
    sent.forEach(left::remove);
    store(left, parameters);
  }

  private static List<JsonNode> pending(Map<String, String> parameters) {
    return new ArrayList<>(
        StateCodec.readParameter(parameters, PARAMETER, StoredEvents.class)
            .map(StoredEvents::events)
            .orElse(List.of()));
  }

  private static void store(List<JsonNode> pending, Map<String, String> parameters) {
    parameters.compute(
        PARAMETER,
        (same, old) -> pending.isEmpty() ? null : StateCodec.write(new StoredEvents(pending)));
  }

  private static ObjectNode detailOf(TableResult result, Provenance export) {
    ObjectNode detail = result.json(MAX_DETAIL / 3).setAll(export.json());
    ArrayNode partitions = detail.putArray("changed_partitions");
    result
        .partitions()
        .all()
        .limit(MAX_PARTITIONS)
        .forEach(partition -> partition.forEach(partitions.addObject()::put));
    while (!partitions.isEmpty() && Json.text(detail).length() > MAX_DETAIL) {
      partitions.remove(partitions.size() - 1);
    }
    return detail;
  }
}
