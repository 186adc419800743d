package io.gluepublisher.table.state;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.Lists;
import io.gluepublisher.common.ReversePatch;
import io.gluepublisher.table.BasicStatistics;
import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.CatalogStorage;
import io.gluepublisher.table.IcebergParameters;
import io.gluepublisher.table.StorageFormat;
import io.gluepublisher.table.TableDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** What turns a table's definition and state back into those from before a publish. */
public record DefinitionPatch(@JsonValue JsonNode tree) {
  private static final ReversePatch PATCH =
      new ReversePatch(
          Set.of("columns", "additional_locations", "digests", "applied", "rolled_back"),
          DefinitionPatch::isEditedByPeople);

  /** These hold JSON, which is patched field by field. */
  private static final List<String> DOCUMENTS = List.of(StateCodec.STATE, StateCodec.LOCATIONS);

  /** A rollback adds to these, and does not restore them. */
  private static final List<String> NOT_RESTORED = List.of(StateCodec.HISTORY, StateCodec.OUTBOX);

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public DefinitionPatch {}

  /** The later definitions are all those that the publish may leave, should it die half-way. */
  public static DefinitionPatch between(TableDefinition before, List<TableDefinition> later) {
    List<JsonNode> trees =
        Lists.plus(
            later.stream().map(DefinitionPatch::toTree).toList(), withOtherNewestExport(before));
    return new DefinitionPatch(PATCH.between(toTree(before), trees));
  }

  /**
   * Taking an earlier append out changes these fields and leaves no record. So the patch always has
   * them, though a late export leaves them as they were.
   */
  private static JsonNode withOtherNewestExport(TableDefinition table) {
    ObjectNode tree = toTree(table);
    List.of(StateCodec.MANIFEST, StateCodec.EXPORT_ID, StateCodec.EXPORTED_AT)
        .forEach(name -> tree.withObjectProperty("parameters").put(name, true));
    tree.withObjectProperty(StateCodec.STATE).put("latest", true).put("rows", true);
    return tree;
  }

  public TableDefinition applyTo(TableDefinition current) {
    Map<String, String> kept = new HashMap<>(current.parameters());
    kept.keySet().retainAll(NOT_RESTORED);
    TableDefinition earlier =
        fromTree(PATCH.apply(tree, toTree(current))).withParameters(all -> all.putAll(kept));
    // An engine's commit drops these. Half a list would hide that the next publish must rebuild it.
    return earlier.parameters().containsKey(StateCodec.LOCATIONS)
            || current.parameters().containsKey(StateCodec.LOCATIONS)
        ? earlier
        : earlier.withAdditionalLocations(current.additionalLocations());
  }

  private static boolean isEditedByPeople(List<String> path) {
    String name = path.get(path.size() - 1);
    return switch (path.get(0)) {
      case "description", "comments" -> true;
      case "parameters" ->
          path.size() == 2
              && !name.startsWith(StateCodec.PREFIX)
              && !BasicStatistics.NAMES.contains(name)
              && !IcebergParameters.ALL.contains(name);
      default -> false;
    };
  }

  private static ObjectNode toTree(TableDefinition table) {
    CatalogStorage storage = table.storage();
    ObjectNode tree =
        Json.object()
            .put("description", table.description())
            .put("location", storage.location())
            .put("input_format", storage.format().inputFormat())
            .put("output_format", storage.format().outputFormat())
            .put("serialization_library", storage.format().serializationLibrary())
            .put("compressed", storage.compressed())
            .put("number_of_buckets", storage.buckets());
    ObjectNode comments = tree.putObject("comments");
    tree.set("columns", toTree(storage.columns(), comments));
    tree.set("partition_keys", toTree(table.keys(), comments));
    tree.set("additional_locations", Json.array(table.additionalLocations()));
    tree.set("storage_parameters", toTree(storage.parameters()));
    tree.set("serde_parameters", toTree(storage.serdeParameters()));
    tree.set("parameters", toTree(table.parameters()).remove(DOCUMENTS).remove(NOT_RESTORED));
    for (String name : DOCUMENTS) {
      StateCodec.readParameter(table.parameters(), name, ObjectNode.class)
          .ifPresent(document -> tree.set(name, document.without("lease")));
    }
    return tree;
  }

  private static ArrayNode toTree(List<CatalogColumn> columns, ObjectNode comments) {
    ArrayNode array = Json.array(List.of());
    for (CatalogColumn column : columns) {
      array
          .addObject()
          .put("name", column.name())
          .put("type", column.type())
          .set("parameters", toTree(column.parameters()));
      if (column.comment() != null) {
        comments.put(column.name(), column.comment());
      }
    }
    return array;
  }

  private static ObjectNode toTree(Map<String, String> parameters) {
    ObjectNode object = Json.object();
    parameters.forEach(object::put);
    return object;
  }

  private static TableDefinition fromTree(JsonNode tree) {
    Map<String, String> parameters = parameters(tree.path("parameters"));
    // A patch to a document that is gone gives only a part of it.
    DOCUMENTS.stream()
        .filter(name -> tree.path(name).has("version"))
        .forEach(name -> parameters.put(name, Json.text(tree.get(name))));
    return new TableDefinition(
        tree.path("description").textValue(),
        columns(tree.path("partition_keys"), tree.path("comments")),
        new CatalogStorage(
            columns(tree.path("columns"), tree.path("comments")),
            tree.path("location").asText(),
            new StorageFormat(
                tree.path("input_format").asText(),
                tree.path("output_format").asText(),
                tree.path("serialization_library").asText()),
            tree.path("compressed").asBoolean(),
            tree.path("number_of_buckets").asInt(),
            parameters(tree.path("storage_parameters")),
            parameters(tree.path("serde_parameters"))),
        tree.path("additional_locations").valueStream().map(JsonNode::asText).toList(),
        parameters);
  }

  private static List<CatalogColumn> columns(JsonNode array, JsonNode comments) {
    List<CatalogColumn> columns = new ArrayList<>();
    for (JsonNode column : array) {
      String name = column.path("name").asText();
      String comment =
          (column.has("comment") ? column.get("comment") : comments.path(name)).textValue();
      Map<String, String> parameters = parameters(column.path("parameters"));
      columns.add(new CatalogColumn(name, column.path("type").asText(), comment, parameters));
    }
    return columns;
  }

  private static Map<String, String> parameters(JsonNode object) {
    Map<String, String> parameters = new TreeMap<>();
    object.forEachEntry((name, value) -> parameters.put(name, value.asText()));
    return parameters;
  }
}
