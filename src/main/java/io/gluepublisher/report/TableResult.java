package io.gluepublisher.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.schema.Change;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.table.BasicStatistics;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.state.PublishedTable;
import io.gluepublisher.table.state.StateCodec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One table's part of the result.
 *
 * @param exported the export's files and rows; null where its footers were not read and the table
 *     has no statistics
 */
public record TableResult(
    TableName name,
    Outcome outcome,
    S3Uri manifest,
    Storage storage,
    @Nullable BasicStatistics exported,
    Changes changes,
    List<String> warnings) {
  /**
   * The table's format and location after the publish.
   *
   * @param shownManifest for a stale export, the newest one that the table shows
   */
  public record Storage(TableFormat format, String location, @Nullable String shownManifest) {}

  /** What the publish changes in the table's definition, its partitions and its rows. */
  public record Changes(List<Change> definition, ChangedPartitions partitions, RowCounts rows) {
    public static final Changes NONE =
        new Changes(List.of(), ChangedPartitions.NONE, RowCounts.NONE);
  }

  public @Nullable Long files() {
    return exported == null ? null : exported.files();
  }

  public @Nullable Long rows() {
    return exported == null ? null : exported.rows();
  }

  public ChangedPartitions partitions() {
    return changes.partitions;
  }

  public TableResult withWarnings(List<String> more) {
    return new TableResult(
        name, outcome, manifest, storage, exported, changes, Lists.concat(warnings, more));
  }

  public ObjectNode json() {
    ObjectNode tree =
        name.json()
            .put("outcome", outcome.toString())
            .put("manifest", manifest.toString())
            .put("format", storage.format.toString())
            .put("location", storage.location)
            .put("files", files())
            .put("rows", rows())
            .put("replaced_rows", changes.rows.replaced());
    if (storage.shownManifest != null) {
      tree.put("current_manifest", storage.shownManifest);
    }
    tree.putObject("partitions")
        .put("added", partitions().added().size())
        .put("updated", partitions().updated().size())
        .put("removed", partitions().removed().size());
    tree.set("changes", Json.array(changeTexts()));
    tree.set("warnings", Json.array(warnings));
    return tree;
  }

  /** The same, with its lists shortened until it fits. */
  public ObjectNode json(int maxLength) {
    ObjectNode tree = json();
    for (int kept = 64; kept > 0 && Json.text(tree).length() > maxLength; kept /= 4) {
      tree.set("changes", shortened(changeTexts(), kept));
      tree.set("warnings", shortened(warnings, kept));
    }
    return tree;
  }

  public List<String> changeTexts() {
    return changes.definition.stream().map(Change::text).toList();
  }

  private static ArrayNode shortened(List<String> lines, int kept) {
    ArrayNode array = Json.array(List.of());
    for (String line : lines.subList(0, Math.min(kept, lines.size()))) {
      array.add(line.length() > 500 ? line.substring(0, 500) + "..." : line);
    }
    return lines.size() > kept ? array.add("and " + (lines.size() - kept) + " more") : array;
  }

  /** For a table that keeps its rows and its definition. */
  public static TableResult of(PublishedTable table, Outcome outcome) {
    return new TableResult(
        table.name(),
        outcome,
        table.origin().orElseThrow(() -> StateCodec.damaged("the parameter " + StateCodec.HISTORY)),
        new Storage(table.state().format(), table.definition().storage().location(), null),
        BasicStatistics.in(table.table().parameters()).orElse(null),
        Changes.NONE,
        List.of());
  }

  /** A table that was unchanged is then updated. */
  public TableResult withChanges(List<Change> more) {
    return new TableResult(
        name,
        outcome == Outcome.UNCHANGED ? Outcome.UPDATED : outcome,
        manifest,
        storage,
        exported,
        new Changes(Lists.concat(changes.definition, more), changes.partitions, changes.rows),
        warnings);
  }
}
