package io.gluepublisher.commit;

import io.gluepublisher.format.StagedChange;
import io.gluepublisher.report.Provenance;
import io.gluepublisher.table.BasicStatistics;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableTags;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.IndexChanges;
import io.gluepublisher.table.state.StateCodec;
import io.gluepublisher.table.state.TableState;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Everything to write for one change to a table.
 *
 * @param state the table's while its partitions are being written
 * @param atCommit what changes in the definition after the last partition write, the final state
 *     included
 */
public record TableWrite(
    CurrentTable current,
    StagedChange staged,
    TableState state,
    UnaryOperator<TableDefinition> atCommit,
    IndexChanges indexes,
    HistoryChange history,
    Options options)
    implements Operation.Commit {
  /**
   * What only some operations ask for.
   *
   * @param announces the export that the change's event names; null for no event
   * @param tags those to add before the write; null if none is due
   * @param archives the opposite of UpdateTable's {@code SkipArchive}; Glue limits table versions
   */
  public record Options(
      @Nullable Provenance announces,
      boolean archives,
      @Nullable String databaseDescription,
      @Nullable TableTags tags) {}

  /** A change that ends in the state that it begins with. */
  public static TableWrite of(
      CurrentTable current,
      StagedChange staged,
      TableState state,
      IndexChanges indexes,
      HistoryChange history,
      @Nullable Provenance announces) {
    TableState after = state.withLease(null).withWatermarks(staged.watermarks());
    return new TableWrite(
        current,
        staged,
        after,
        after::storedIn,
        indexes,
        history,
        new Options(announces, false, null, null));
  }

  /** The definition while the partitions are being written, when it has no figures. */
  public TableDefinition begun() {
    return staged
        .definition()
        .withParameters(
            all -> {
              all.keySet().removeAll(BasicStatistics.NAMES);
              all.keySet().removeAll(Set.of(StateCodec.FILES, StateCodec.ROWS));
            });
  }

  public TableWrite with(HistoryChange changed) {
    return new TableWrite(current, staged, state, atCommit, indexes, changed, options);
  }

  public TableDefinition committed(TableDefinition begun) {
    return atCommit.apply(begun.withParameters(all -> all.putAll(staged.totals().parameters())));
  }

  /** The same, recording these tags as the table's, and adding them first if they are due. */
  TableWrite tagging(TableTags tags, boolean areDue) {
    return new TableWrite(
        current,
        staged.withDefinition(tags.recordedIn(staged.definition())),
        state,
        atCommit,
        indexes,
        history,
        new Options(
            options.announces,
            options.archives,
            options.databaseDescription,
            areDue ? tags : null));
  }

  /** The same, on top of a later version of the table. */
  TableWrite over(CatalogTable table) {
    return new TableWrite(
        current.withTable(table), staged, state, atCommit, indexes, history, options);
  }
}
