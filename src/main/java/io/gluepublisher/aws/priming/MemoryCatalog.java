package io.gluepublisher.aws.priming;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** As much of Glue and EventBridge as a publish of the sample export needs. It checks nothing. */
final class MemoryCatalog {
  private record Table(ObjectNode definition, Map<JsonNode, JsonNode> partitions) {}

  private final Map<String, Map<String, Table>> databases = new HashMap<>();
  private int versions;

  /** Empty if the database or the table does not exist. */
  synchronized Optional<JsonNode> answer(String operation, JsonNode request) {
    ObjectNode reply = Json.object();
    Map<String, Table> tables = databases.get(request.path("DatabaseName").asText());
    switch (operation) {
      case "CreateDatabase" ->
          databases.putIfAbsent(request.at("/DatabaseInput/Name").asText(), new TreeMap<>());
      case "GetDatabases" ->
          databases
              .keySet()
              .forEach(
                  name -> reply.withArrayProperty("DatabaseList").addObject().put("Name", name));
      case "PutEvents" ->
          request.path("Entries").forEach(entry -> reply.withArrayProperty("Entries").addObject());
      default -> {
        return tables == null ? Optional.empty() : inDatabase(operation, request, tables);
      }
    }
    return Optional.of(reply);
  }

  private Optional<JsonNode> inDatabase(
      String operation, JsonNode request, Map<String, Table> tables) {
    ObjectNode reply = Json.object();
    if (operation.equals("GetTables")) {
      tables.values().forEach(table -> reply.withArrayProperty("TableList").add(table.definition));
    } else if (request.get("TableInput") instanceof ObjectNode written) {
      written.put("VersionId", Integer.toString(versions++));
      tables.compute(
          written.path("Name").asText(),
          (name, old) -> new Table(written, old == null ? new HashMap<>() : old.partitions));
    } else {
      String name = request.path(request.has("Name") ? "Name" : "TableName").asText();
      return Optional.ofNullable(tables.get(name)).map(table -> inTable(operation, request, table));
    }
    return Optional.of(reply);
  }

  private static JsonNode inTable(String operation, JsonNode request, Table table) {
    ObjectNode reply = Json.object();
    Consumer<JsonNode> put = partition -> table.partitions.put(partition.path("Values"), partition);
    switch (operation) {
      case "GetTable" -> reply.set("Table", table.definition);
      case "GetPartitions" -> reply.putArray("Partitions").addAll(table.partitions.values());
      case "BatchCreatePartition" -> request.path("PartitionInputList").forEach(put);
      case "BatchUpdatePartition" -> request.findValues("PartitionInput").forEach(put);
      default -> {}
    }
    return reply;
  }
}
