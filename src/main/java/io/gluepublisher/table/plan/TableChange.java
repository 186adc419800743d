package io.gluepublisher.table.plan;

import io.gluepublisher.config.ColumnExclusions;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.state.OlderState;
import io.gluepublisher.table.state.PreviousRows;
import io.gluepublisher.table.state.TableState;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What an operation wants of a table. A publish, a rollback and a prune differ only in how they
 * come to this value.
 *
 * @param definition without what the format fills in: its location and its own parameters
 */
public record TableChange(TableDefinition definition, TableState state, Rows rows) {
  /** The change to the table's rows. */
  public sealed interface Rows permits ExportPlan, Restore, Removal {}

  /**
   * The rows from before an export.
   *
   * @param manifest that of the export that is taken back
   * @param removedAppends the exports whose files go as well, wherever the earlier rows have them
   * @param removedColumns the columns that go, though the earlier schema has them
   * @param exclusions today's, which no rollback lifts
   * @param verifies false for a rollback that has begun, and so must be finished
   */
  public record Restore(
      String manifest,
      PreviousRows previous,
      Set<ExportVersion> removedAppends,
      Set<String> removedColumns,
      ColumnExclusions exclusions,
      boolean verifies)
      implements Rows {}

  /**
   * Fewer rows. A format with partitions in Glue removes whole partitions, and any other removes
   * files.
   *
   * @param isRestIntact the partitions that stay have all their files, so their statistics add up
   */
  public record Removal(
      Predicate<List<String>> partitions, Predicate<String> files, boolean isRestIntact)
      implements Rows {
    public static final Removal ALL = new Removal(values -> true, file -> true, true);
  }

  /** A time by which all the files that the table is to show had been stored, if one is known. */
  public @Nullable Instant filesStoredBy() {
    return OlderState.filesStoredBy(definition.parameters(), state);
  }
}
