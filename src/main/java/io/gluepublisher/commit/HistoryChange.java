package io.gluepublisher.commit;

import io.gluepublisher.error.PublishException;
import io.gluepublisher.table.state.History;
import io.gluepublisher.table.state.HistoryEntry;
import io.gluepublisher.table.state.UndoRecord;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a commit makes of a table's history. Each function is given the place of the stored record,
 * or null if it is not kept.
 *
 * @param record null if the commit keeps none, so that what it releases is deleted at once
 * @param begun the history while the partitions are being written
 * @param onRefusal the warnings if S3 does not take the record
 */
public record HistoryChange(
    History before,
    @Nullable UndoRecord record,
    Function<HistoryEntry.@Nullable Undo, History> begun,
    Function<HistoryEntry.@Nullable Undo, History> committed,
    Function<PublishException, List<String>> onRefusal) {
  public static HistoryChange none(History history) {
    return new HistoryChange(history, null, undo -> history, undo -> history, fault -> List.of());
  }
}
