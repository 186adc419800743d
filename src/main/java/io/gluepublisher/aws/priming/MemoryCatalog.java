package io.gluepublisher.aws.priming;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** As much of Glue and EventBridge as a publish needs. It checks nothing. */
final class MemoryCatalog {
  private record Table(ObjectNode definition, Map<JsonNode, JsonNode> partitions) {}

  private final Map<String, Map<String, Table>> databases = new HashMap<>();
  private int versions;

  /** Empty if the database or the table does not exist. */
  synchronized Optional<JsonNode> answer(String operation, JsonNode request) {
    ObjectNode reply = Json.object();
    switch (operation) {
      case "CreateDatabase" ->
          databases.putIfAbsent(request.at("/DatabaseInput/Name").asText(), new TreeMap<>());
      case "DeleteDatabase" -> databases.remove(request.path("Name").asText());
      case "GetDatabases" ->
          databases
              .keySet()
              .forEach(
                  name -> reply.withArrayProperty("DatabaseList").addObject().put("Name", name));
      case "PutEvents" ->
          request.path("Entries").forEach(entry -> reply.withArrayProperty("Entries").addObject());
      default -> {
        return Optional.ofNullable(databases.get(request.path("DatabaseName").asText()))
            .flatMap(tables -> inDatabase(operation, request, tables));
      }
    }
    return Optional.of(reply);
  }

  private Optional<JsonNode> inDatabase(
      String operation, JsonNode request, Map<String, Table> tables) {
    String name = request.path(request.has("Name") ? "Name" : "TableName").asText();
    if (operation.equals("GetTables")) {
      Predicate<String> isWanted =
          Pattern.compile(request.path("Expression").asText(".*")).asMatchPredicate();
      return Optional.of(
          page(
              "TableList",
              tables.entrySet().stream()
                  .filter(table -> isWanted.test(table.getKey()))
                  .map(table -> table.getValue().definition),
              request));
    }
    if (request.get("TableInput") instanceof ObjectNode written) {
      written
          .put("VersionId", Integer.toString(versions++))
          .set("DatabaseName", request.get("DatabaseName"));
      tables.compute(
          written.path("Name").asText(),
          (same, old) -> new Table(written, old == null ? new LinkedHashMap<>() : old.partitions));
      return Optional.of(Json.object());
    }
    return Optional.ofNullable(
            operation.equals("DeleteTable") ? tables.remove(name) : tables.get(name))
        .map(table -> inTable(operation, request, table));
  }

  private static JsonNode inTable(String operation, JsonNode request, Table table) {
    ObjectNode reply = Json.object();
    Consumer<JsonNode> put = partition -> table.partitions.put(partition.path("Values"), partition);
    switch (operation) {
      case "GetTable" -> reply.set("Table", table.definition);
      case "GetPartitions" -> {
        int segments = request.at("/Segment/TotalSegments").asInt(1);
        int segment = request.at("/Segment/SegmentNumber").asInt();
        return page(
            "Partitions",
            table.partitions.values().stream()
                .filter(each -> Math.floorMod(each.path("Values").hashCode(), segments) == segment),
            request);
      }
      case "BatchGetPartition" ->
          reply
              .putArray("Partitions")
              .addAll(
                  request.findValues("Values").stream()
                      .map(table.partitions::get)
                      .filter(Objects::nonNull)
                      .toList());
      case "BatchCreatePartition" -> request.path("PartitionInputList").forEach(put);
      case "BatchUpdatePartition" -> request.findValues("PartitionInput").forEach(put);
      default -> {}
    }
    return reply;
  }

  private static JsonNode page(String field, Stream<JsonNode> all, JsonNode request) {
    int from = request.path("NextToken").asInt();
    int size = request.path("MaxResults").asInt(Integer.MAX_VALUE);
    List<JsonNode> rest = all.skip(from).toList();
    ObjectNode reply = Json.object();
    reply.putArray(field).addAll(rest.subList(0, Math.min(size, rest.size())));
    return rest.size() > size ? reply.put("NextToken", Integer.toString(from + size)) : reply;
  }
}
