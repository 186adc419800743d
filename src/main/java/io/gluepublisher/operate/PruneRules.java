package io.gluepublisher.operate;

import io.gluepublisher.catalog.TableName;
import io.gluepublisher.config.Settings;
import io.gluepublisher.context.PublishContext;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.format.PrunePlan;
import io.gluepublisher.format.TableFormats;
import io.gluepublisher.state.PublishedTable;
import java.util.List;
import java.util.Optional;

/**
 * Decides what {@code prune} removes of a table, under its route's settings. It writes nothing.
 *
 * @param isScheduled nobody has looked at the list, so only a dated copy is dropped for lost files
 */
record PruneRules(PublishContext context, boolean isScheduled) {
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
    return newer.size() < kept ? Optional.empty() : Optional.of(new Removal.OldCopy(newer));
  }

  /** {@code prune_missing}. */
  Optional<Removal> ofLostFiles(PublishedTable table, FolderListings listings) {
    PublishContext own = context.forTable(table);
    if (!own.settings().pruneMissing() || table.isUnfinished()) {
      return Optional.empty();
    }
    PrunePlan plan = TableFormats.stored(own, table).withoutMissingFiles(listings);
    if (plan instanceof PrunePlan.Change change) {
      return Optional.of(new Removal.LostFiles(change.plan()));
    }
    return plan instanceof PrunePlan.Drop && (!isScheduled || seriesOf(table).isPresent())
        ? Optional.of(new Removal.LostTable())
        : Optional.empty();
  }

  /** Decides again, from the table and its newer copies as they now are. */
  Optional<Removal> again(PublishedTable table, Removal planned) {
    if (!(planned instanceof Removal.OldCopy old)) {
      return ofLostFiles(table, new FolderListings());
    }
    FoundTables newer =
        FoundTables.of(
            context
                .executor()
                .map(old.newer(), new TableFinder(context.forTable(table), true)::find));
    if (!newer.errors().isEmpty()) {
      throw PublishException.of(newer.errors());
    }
    return ofOldCopy(table, copiesAmong(newer.tables()));
  }

  boolean hasDatedDatabase(PublishedTable table) {
    return context.forTable(table).settings().names().schema().isDated()
        && seriesOf(table).isPresent();
  }
}
