package io.gluepublisher.operation.prune;

import io.gluepublisher.config.Settings;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.format.FormatTable;
import io.gluepublisher.format.StagedChange;
import io.gluepublisher.format.TableFormats;
import io.gluepublisher.format.Verification;
import io.gluepublisher.operation.CopySeries;
import io.gluepublisher.operation.DatedCopies;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.TableChange;
import io.gluepublisher.table.state.PublishedTable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides what {@code prune} removes of a table, under its route's settings. It writes nothing.
 *
 * @param isScheduled nobody has looked at the list, so only a dated copy is dropped for lost files
 */
record PruneRules(RunContext context, boolean isScheduled) {
  /** Empty unless the table is a dated copy. */
  Optional<CopySeries> seriesOf(PublishedTable table) {
    Settings settings = context.forTable(table).settings();
    return context.routes().isPresent() && settings.route() == null
        ? Optional.empty()
        : CopySeries.of(table, settings);
  }

  /** An unfinished copy may never be whole, so it pushes no other out. */
  DatedCopies copiesAmong(List<PublishedTable> tables) {
    return new DatedCopies(
        tables, table -> table.isUnfinished() ? Optional.empty() : seriesOf(table));
  }

  /**
   * {@code keep_exports}. A rolled-back copy keeps its export out, so it too stays until it is old.
   */
  Optional<Removal> ofOldCopy(PublishedTable table, DatedCopies copies) {
    Integer kept = context.forTable(table).settings().keepExports();
    if (kept == null) {
      return Optional.empty();
    }
    List<TableName> newer =
        copies.newerThan(table).stream().limit(kept).map(PublishedTable::name).toList();
    return newer.size() < kept ? Optional.empty() : Optional.of(new Removal.OldCopy(table, newer));
  }

  /**
   * What has lost files.
   *
   * @param staged null if the table is dropped
   */
  record Lost(Removal removal, @Nullable StagedChange staged) {}

  /** {@code prune_missing}. */
  Optional<Lost> ofLostFiles(PublishedTable table, FolderListings listings) {
    RunContext own = context.forTable(table);
    if (!own.settings().pruneMissing() || table.isUnfinished()) {
      return Optional.empty();
    }
    FormatTable opened =
        TableFormats.open(
            own.formatContext(table.name(), table.definition(), listings), CurrentTable.of(table));
    Verification.Loss loss = opened.verify().loss();
    if (loss == null || loss.isAll()) {
      return loss != null && (!isScheduled || seriesOf(table).isPresent())
          ? Optional.of(new Lost(new Removal.LostTable(table), null))
          : Optional.empty();
    }
    StagedChange staged =
        opened.stage(new TableChange(table.definition(), table.state(), loss.removal()));
    return Optional.of(
        new Lost(
            new Removal.LostFiles(table, staged.totals().partitions().removed().size()), staged));
  }

  boolean hasDatedDatabase(PublishedTable table) {
    return context.forTable(table).settings().names().schema().isDated()
        && seriesOf(table).isPresent();
  }
}
