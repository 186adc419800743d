package io.gluepublisher.operation.status;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.Results;
import io.gluepublisher.error.SafeText;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.TableFinder;
import io.gluepublisher.operation.TableGlob;
import io.gluepublisher.report.Faults;
import io.gluepublisher.table.state.HistoryEntry;
import io.gluepublisher.table.state.PublishedTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/** The result of {@code history}: one table's publishes, the last first. */
public record HistoryReport(List<HistoryEntry> entries, List<PublishException> errors) {
  /** The glob must match one table. Faults are part of the report. */
  public static HistoryReport of(RunContext context, TableGlob glob) {
    Results<PublishedTable> found = new TableFinder(context, true).require(glob);
    if (found.values().size() > 1) {
      return failed(
          ErrorCode.SETTING_INVALID.reject(
              "%d tables match (%s), and history takes one. Name it in full.",
              found.values().size(), SafeText.abbreviate(found.values(), 3)));
    }
    Results<HistoryEntry> read =
        found.then(
            one -> context.each(one, PublishedTable::name, table -> table.history().entries()));
    List<HistoryEntry> entries = new ArrayList<>(read.values());
    Collections.reverse(entries);
    return new HistoryReport(entries, read.errors());
  }

  public static HistoryReport failed(PublishException fault) {
    return new HistoryReport(List.of(), List.of(fault));
  }

  public ObjectNode json() {
    ObjectNode tree = Json.object();
    tree.putArray("history").addAll(entries.stream().map(HistoryReport::json).toList());
    return tree.set("errors", Faults.json(errors));
  }

  private static ObjectNode json(HistoryEntry entry) {
    HistoryEntry.Source export = entry.export();
    ObjectNode tree =
        Json.object()
            .put("manifest", export.manifest())
            .put("export_id", export.exportId())
            .put("mode", Objects.toString(export.mode(), null))
            .put("exported_at", Objects.toString(export.exportedAt(), null))
            .put("published_at", Objects.toString(entry.publishedAt(), null))
            .put("published_by", entry.publishedBy())
            .put("rows", entry.rows());
    HistoryEntry.Reversal reversal = entry.rolledBack();
    tree.set("changes", Json.array(entry.changes()));
    return tree.put("rolled_back", entry.isRolledBack())
        .put("rolled_back_by", reversal == null ? null : reversal.by())
        .put("rolled_back_at", reversal == null ? null : reversal.at().toString());
  }
}
