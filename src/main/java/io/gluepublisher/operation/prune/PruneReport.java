package io.gluepublisher.operation.prune;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.config.Setting;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.report.Faults;
import io.gluepublisher.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The result of {@code prune}: what it removed or, in a dry run, would remove. */
public record PruneReport(
    Map<TableName, Removal> removals, List<String> databases, List<PublishException> errors) {
  public static PruneReport failed(List<PublishException> faults) {
    return new PruneReport(Map.of(), List.of(), faults);
  }

  static PruneReport of(TableName table, Optional<Removal> removal) {
    return new PruneReport(
        removal.map(found -> Map.of(table, found)).orElse(Map.of()), List.of(), List.of());
  }

  public static PruneReport of(List<PruneReport> parts) {
    Map<TableName, Removal> removals = new TreeMap<>(comparing(TableName::toString));
    parts.forEach(part -> removals.putAll(part.removals));
    return new PruneReport(
        removals,
        parts.stream().flatMap(part -> part.databases.stream()).distinct().sorted().toList(),
        parts.stream().flatMap(part -> part.errors.stream()).toList());
  }

  public List<TableName> droppedTables() {
    return removals.entrySet().stream()
        .filter(table -> table.getValue().dropsTable())
        .map(Map.Entry::getKey)
        .toList();
  }

  /** {@code tables}, {@code databases} and {@code partitions}. */
  private ObjectNode removedJson() {
    ObjectNode tree = Json.object();
    tree.set("tables", Json.array(droppedTables().stream().map(TableName::toString).toList()));
    tree.set("databases", Json.array(databases));
    ObjectNode partitions = tree.putObject("partitions");
    removals.forEach(
        (name, removal) -> {
          if (removal instanceof Removal.LostFiles lost) {
            partitions.put(name.toString(), lost.partitions());
          }
        });
    return tree;
  }

  public ObjectNode json(boolean dryRun) {
    ObjectNode tree = Json.object().put("dry_run", dryRun).setAll(removedJson());
    return tree.set("errors", Faults.json(errors));
  }

  /** An entry for each table and database, as the log has them. */
  public List<ObjectNode> entries() {
    List<ObjectNode> entries = new ArrayList<>();
    removals.forEach(
        (name, removal) -> {
          ObjectNode entry =
              Json.object()
                  .put("database", name.database())
                  .put("table", name.table())
                  .put("dropped", removal.dropsTable())
                  .put(
                      "reason",
                      (removal instanceof Removal.OldCopy
                              ? Setting.KEEP_EXPORTS
                              : Setting.PRUNE_MISSING)
                          .toString());
          entries.add(
              removal instanceof Removal.LostFiles lost
                  ? entry.put("partitions", lost.partitions())
                  : entry);
        });
    databases.forEach(
        database -> entries.add(Json.object().put("database", database).put("dropped", true)));
    return entries;
  }
}
