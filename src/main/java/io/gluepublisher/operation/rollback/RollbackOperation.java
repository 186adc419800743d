package io.gluepublisher.operation.rollback;

import io.gluepublisher.aws.glue.GlueIndexes;
import io.gluepublisher.commit.HistoryChange;
import io.gluepublisher.commit.Operation;
import io.gluepublisher.commit.TableWrite;
import io.gluepublisher.commit.TagWrite;
import io.gluepublisher.commit.UndoStore;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.LfTag;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.format.FormatContext;
import io.gluepublisher.format.StagedChange;
import io.gluepublisher.format.TableFormats;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.report.Provenance;
import io.gluepublisher.report.TableResult;
import io.gluepublisher.schema.Change;
import io.gluepublisher.schema.Field;
import io.gluepublisher.schema.SchemaDiff;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.CatalogIndex;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.TableTags;
import io.gluepublisher.table.plan.AnnotationDiff;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.IndexChanges;
import io.gluepublisher.table.plan.TableChange;
import io.gluepublisher.table.state.History;
import io.gluepublisher.table.state.HistoryEntry;
import io.gluepublisher.table.state.HistoryEntry.Status;
import io.gluepublisher.table.state.HistoryEntry.Trait;
import io.gluepublisher.table.state.PublishedTable;
import io.gluepublisher.table.state.StateCodec;
import io.gluepublisher.table.state.TableState;
import io.gluepublisher.table.state.UndoRecord;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Plans taking one export back from one table: the last that was published from a URI or, with
 * none, the last publish. The first write stores the earlier definition and marks the entry, so any
 * later run can finish what a dead one began.
 */
public final class RollbackOperation implements Operation {
  private final RunContext context;
  private final TableName name;
  private final @Nullable S3Uri export;
  private final FolderListings listings;

  /** Chosen once, so that a second attempt never goes further back. */
  private @Nullable HistoryEntry chosen;

  public RollbackOperation(
      RunContext context, TableName name, @Nullable S3Uri export, FolderListings listings) {
    this.context = context;
    this.name = name;
    this.export = export;
    this.listings = listings;
  }

  /** Finishes the rollback that a run has begun and not committed. */
  public static Plan finishing(RunContext context, PublishedTable table) {
    return new RollbackOperation(context, table.name(), null, new FolderListings())
        .undo(table, table.history().rollingBack().orElseThrow())
        .asPreliminary();
  }

  /**
   * A table that never had the export is {@code skipped}, and one that no longer has it is {@code
   * unchanged}.
   */
  @Override
  public Plan plan(@Nullable CatalogTable found) {
    PublishedTable table = PublishedTable.of(name, found).orElse(null);
    if (table == null) {
      throw ErrorCode.TABLE_NOT_OWNED.reject(
          "there is no such table that glue-publisher publishes. Check its name with status.");
    }
    History history = table.history();
    if (history.entries().isEmpty()) {
      throw ErrorCode.ROLLBACK_REFUSED.reject(
          "the table's first publish is unfinished, so it has no history. Publish that export again.");
    }
    OptionalInt begun = history.rollingBack();
    OptionalInt target =
        chosen != null
            ? history.last(chosen::isSamePublish)
            : export != null
                ? history.last(this::isFromExport)
                : begun.isPresent() ? begun : history.last(entry -> !entry.isRolledBack());
    if (begun.isPresent() && !begun.equals(target)) {
      return finishing(context, table);
    }
    if (target.isEmpty() && export != null) {
      return new Plan(TableResult.of(table, Outcome.SKIPPED), null);
    }
    if (target.isEmpty()) {
      throw ErrorCode.ROLLBACK_REFUSED.reject(
          "the table's history has no export left to take back. Publish a good overwrite with reset.");
    }
    boolean isFirstAttempt = chosen == null;
    chosen = history.entries().get(target.getAsInt());
    if (chosen.isRolledBack() && begun.isEmpty()) {
      return new Plan(TableResult.of(table, Outcome.UNCHANGED), null);
    }
    // A listing from before a conflict may lack the other run's files.
    return (isFirstAttempt
            ? this
            : new RollbackOperation(context, name, export, new FolderListings()))
        .undo(table, target.getAsInt());
  }

  private boolean isFromExport(HistoryEntry entry) {
    return export != null
        && List.of(export.toString(), export.asFolder().toString())
            .contains(entry.export().manifest());
  }

  private Plan undo(PublishedTable table, int target) {
    context.requireRoutesFileOf(table);
    History history = table.history();
    HistoryEntry entry = history.entries().get(target);
    boolean emptiesCopy =
        entry.has(Trait.DATED)
            && history.entries().stream()
                .allMatch(each -> each.isRolledBack() || each.equals(entry));
    boolean hasBegun = entry.status() == Status.ROLLING_BACK;
    if (context.settings().followsFolder() && !hasBegun && !emptiesCopy) {
      throw ErrorCode.ROLLBACK_REFUSED.reject(
          "the table's route has scan or publish_on_files on, so the same files would be published again. Move the bad files out of the route or name them in exclude_files, or turn those settings off first.");
    }
    UndoStore store = context.undoStore(name, table.definition());
    EarlierTable earlier =
        emptiesCopy
            ? EarlierTable.ofDatedCopy(table, target)
            : EarlierTable.of(table, target, each -> store.read(each.undo()));
    TableChange change =
        emptiesCopy
            ? earlier.emptied(context.settings().scans())
            : earlier.restored(context.exclusionsOf(table), !hasBegun);
    StagedChange staged = stage(CurrentTable.of(table), change);
    IndexChanges indexes =
        indexChanges(table.definition(), earlier.undoneRecords(), staged.definition());
    HistoryEntry.Reversal reversal =
        new HistoryEntry.Reversal(
            context.caller(), context.clock().now().truncatedTo(ChronoUnit.MILLIS));
    HistoryChange marked =
        new HistoryChange(
            history,
            earlier.leftOver(staged.metadata()),
            undo ->
                history.with(
                    target,
                    each -> each.with(Status.ROLLING_BACK, each.undo()).takenBack(reversal)),
            undo ->
                earlier
                    .history()
                    .with(target, each -> each.with(each.status(), undo).takenBack(reversal)),
            fault -> List.of());
    TableResult result = result(table, entry, change.state(), staged, indexes);
    Map<String, String> restored = staged.definition().parameters();
    Provenance shown =
        new Provenance(
            result.manifest(),
            restored.get(StateCodec.EXPORT_ID),
            StateCodec.instant(restored, StateCodec.EXPORTED_AT),
            context.settings().routeName());
    TableWrite write =
        TableWrite.of(CurrentTable.of(table), staged, change.state(), indexes, marked, shown);
    // A column that comes back has lost its tags.
    TableTags tags =
        LfTag.of(
            context.settings().lfTags(),
            table.state().source(),
            context.exclusionsOf(table).tables(),
            staged.definition());
    return TagWrite.addedTo(new Plan(result, write), table.definition(), tags, false);
  }

  private StagedChange stage(CurrentTable current, TableChange change) {
    // A Hive table's location does not show where its metadata is.
    boolean isToHive = change.state().format().pointsAtFolders();
    FormatContext formats =
        context.formatContext(
            name, isToHive ? current.definition() : change.definition(), listings);
    try {
      if (current.format() != change.state().format()
          && change.rows() instanceof TableChange.Restore restore
          && restore.verifies()) {
        TableFormats.open(formats, current).requireOnlyExportsRows();
      }
      return TableFormats.stage(
          formats, current, TableFormats.open(formats, current, change.state().format()), change);
    } catch (ExportRejectedException e) {
      throw e.code() == ErrorCode.FILE_MISSING ? e.withCode(ErrorCode.ROLLBACK_REFUSED) : e;
    }
  }

  private IndexChanges indexChanges(
      TableDefinition table, List<UndoRecord> records, TableDefinition restored) {
    List<CatalogIndex> created =
        records.stream().flatMap(record -> record.createdIndexes().stream()).toList();
    List<CatalogIndex> deleted =
        records.stream()
            .flatMap(record -> record.deletedIndexes().stream())
            .filter(index -> !index.hasFailed())
            .toList();
    boolean hasSameKeys = table.hasKeys(restored.keys());
    if (hasSameKeys && created.isEmpty() && deleted.isEmpty()) {
      return IndexChanges.NONE;
    }
    List<CatalogIndex> current =
        table.keys().isEmpty() ? List.of() : new GlueIndexes(context.glue(), name).list();
    List<CatalogIndex> deletes =
        current.stream()
            .filter(index -> !hasSameKeys || (created.contains(index) && !deleted.contains(index)))
            .toList();
    return new IndexChanges(
        deletes,
        deleted.stream()
            .filter(index -> !current.contains(index) || deletes.contains(index))
            .toList());
  }

  private TableResult result(
      PublishedTable table,
      HistoryEntry entry,
      TableState state,
      StagedChange staged,
      IndexChanges indexes) {
    TableDefinition before = table.definition();
    TableDefinition after = staged.definition();
    List<Change> changes =
        new ArrayList<>(List.of(new Change(Change.Kind.ROLLED_BACK, entry.export().manifest())));
    changes.addAll(SchemaDiff.between(before.schema(), after.schema()));
    if (!before.hasKeys(after.keys())) {
      List<Field> keys = CatalogColumn.toStruct(before.keys()).fields();
      changes.add(Change.of("partition keys", keys, CatalogColumn.toStruct(after.keys()).fields()));
    }
    if (!state.format().equals(table.state().format())) {
      changes.add(Change.of("format", table.state().format(), state.format()));
    }
    indexes.changes().forEach(changes::add);
    changes.addAll(AnnotationDiff.between(before, after));
    Findings findings = new Findings();
    state.order().warnOfUnfinished(findings);
    StagedChange.Totals totals = staged.totals();
    S3Uri shown =
        S3Uri.parse(after.parameters().getOrDefault(StateCodec.MANIFEST, ""))
            .orElseGet(() -> TableResult.of(table, Outcome.UPDATED).manifest());
    return new TableResult(
        name,
        Outcome.UPDATED,
        shown,
        new TableResult.Storage(state.format(), after.storage().location(), null),
        totals.statistics().orElse(null),
        new TableResult.Changes(changes, totals.partitions(), totals.rows()),
        findings.texts(context.settings().rules()));
  }
}
