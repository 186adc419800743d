package io.gluepublisher.operate;

import static java.util.stream.Collectors.toSet;

import io.gluepublisher.aws.glue.GlueIndexes;
import io.gluepublisher.catalog.BasicStatistics;
import io.gluepublisher.catalog.CatalogColumn;
import io.gluepublisher.catalog.CatalogIndex;
import io.gluepublisher.catalog.TableDefinition;
import io.gluepublisher.commit.UndoStore;
import io.gluepublisher.context.PublishContext;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.format.RestorePlan;
import io.gluepublisher.format.RestoreRequest;
import io.gluepublisher.format.TableFormats;
import io.gluepublisher.plan.AnnotationDiff;
import io.gluepublisher.plan.CommitPlanner;
import io.gluepublisher.plan.IndexChanges;
import io.gluepublisher.plan.PartitionWrites;
import io.gluepublisher.plan.TableWrite;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.report.PartitionCounts;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.report.TableResult;
import io.gluepublisher.rules.Findings;
import io.gluepublisher.rules.Rule;
import io.gluepublisher.schema.Change;
import io.gluepublisher.schema.SchemaDiff;
import io.gluepublisher.state.ExportHistory;
import io.gluepublisher.state.HistoryEntry;
import io.gluepublisher.state.HistoryEntry.Status;
import io.gluepublisher.state.HistoryEntry.Trait;
import io.gluepublisher.state.PublishHistory;
import io.gluepublisher.state.PublishedTable;
import io.gluepublisher.state.StateCodec;
import io.gluepublisher.state.TableState;
import io.gluepublisher.state.UndoRecord;
import io.gluepublisher.storage.S3Uri;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Plans the rollback of one entry in a table's history. The first write stores the earlier
 * definition and marks the entry, so any later run can finish what a dead one began.
 */
record RollbackPlanner(PublishContext context, PublishedTable table, int target) {
  TableEditor.Edit plan() {
    context.requireRoutesFileOf(table);
    PublishHistory history = table.history();
    HistoryEntry entry = history.entries().get(target);
    if (entry.has(Trait.DATED)
        && history.entries().stream().filter(each -> !each.isRolledBack()).count() == 1) {
      return markDatedCopy(entry);
    }
    if (context.settings().scans() && entry.status() != Status.ROLLING_BACK) {
      throw ErrorCode.ROLLBACK_REFUSED.reject(
          "the table's route has scan on, so the next scan would publish the same files again. Move the bad files out of the route or name them in exclude_files, or turn scan off first.");
    }
    UndoStore store =
        new UndoStore(context, context.metadataFoldersOf(table.name(), table.definition()));
    EarlierTable earlier = EarlierTable.of(table, target, each -> store.read(each.undo()));
    RestoreRequest request =
        earlier.request(context.exclusionsOf(table), entry.status() != Status.ROLLING_BACK);
    RestorePlan restored = restore(request);
    TableState state = request.restored().state().withWatermarks(restored.watermarks());
    IndexChanges indexes = indexChanges(earlier.undoneRecords(), restored.definition());
    TableResult result = result(entry, restored, state, indexes);
    if (context.settings().dryRun()) {
      return TableEditor.Edit.none(result);
    }

    List<HistoryEntry.Undo> superseded =
        Stream.concat(Stream.of(target), earlier.undone().stream())
            .distinct()
            .map(at -> history.entries().get(at).undo())
            .filter(Objects::nonNull)
            .toList();
    HistoryEntry.Undo leftOver = store.storeCommitted(leftOver(earlier, restored.metadata()));
    PublishHistory unbounded =
        earlier.history().with(target, each -> each.with(each.status(), leftOver));
    PublishHistory after = UndoStore.bounded(unbounded);
    TableDefinition begun =
        history
            .with(target, each -> each.with(Status.ROLLING_BACK, each.undo()))
            .storedIn(restored.definition());
    TableWrite write = restored.toWrite(begun, state, indexes, after::storedIn);
    return new TableEditor.Edit(
        result,
        write,
        () -> store.cleanUp(unbounded, after, superseded),
        now -> {
          if (isUntouched(entry, now)) {
            store.discard(Stream.ofNullable(leftOver).toList());
            context.storage().delete(write.allUploads());
          }
        });
  }

  /** A rollback's first write marks the entry for good, so without the mark none took effect. */
  private static boolean isUntouched(HistoryEntry entry, PublishedTable table) {
    List<HistoryEntry> same =
        table.history().entries().stream().filter(entry::isSamePublish).toList();
    return !same.isEmpty() && same.stream().noneMatch(HistoryEntry::isRolledBack);
  }

  private RestorePlan restore(RestoreRequest request) {
    try {
      return TableFormats.named(request.restored().state().format())
          .stored(context, table)
          .restore(request);
    } catch (ExportRejectedException e) {
      throw e.code() == ErrorCode.FILE_MISSING ? e.withCode(ErrorCode.ROLLBACK_REFUSED) : e;
    }
  }

  /**
   * What the entry keeps: the metadata that it leaves, and a record that a deeper rollback needs.
   */
  private UndoRecord leftOver(EarlierTable earlier, RestorePlan.Metadata metadata) {
    Set<String> inUse = metadata.restored().stream().map(S3Uri::toString).collect(toSet());
    List<String> unused =
        Stream.concat(
                metadata.replaced().stream().map(S3Uri::toString),
                earlier.undoneRecords().stream().flatMap(record -> record.retained().stream()))
            .filter(object -> !inUse.contains(object))
            .distinct()
            .toList();
    UndoRecord own = earlier.undone().isEmpty() ? earlier.records().get(target) : null;
    HistoryEntry.Undo stored = table.history().entries().get(target).undo();
    return own == null || stored == null
        ? UndoRecord.retaining(unused)
        : own.withRetained(
            Stream.concat(
                    stored.isPending() ? Stream.empty() : own.retained().stream(), unused.stream())
                .toList());
  }

  private IndexChanges indexChanges(List<UndoRecord> records, TableDefinition restored) {
    List<CatalogIndex> created =
        records.stream().flatMap(record -> record.createdIndexes().stream()).toList();
    List<CatalogIndex> deleted =
        records.stream()
            .flatMap(record -> record.deletedIndexes().stream())
            .filter(index -> !index.hasFailed())
            .toList();
    boolean hasSameKeys = table.definition().hasKeys(restored.keys());
    if (hasSameKeys && created.isEmpty() && deleted.isEmpty()) {
      return IndexChanges.NONE;
    }
    List<CatalogIndex> current =
        table.definition().keys().isEmpty()
            ? List.of()
            : new GlueIndexes(context.glue(), table.name()).list();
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
      HistoryEntry entry, RestorePlan restored, TableState state, IndexChanges indexes) {
    TableDefinition before = table.definition();
    TableDefinition after = restored.definition();
    List<Change> changes =
        new ArrayList<>(List.of(new Change(Change.Kind.ROLLED_BACK, entry.export().manifest())));
    changes.addAll(
        SchemaDiff.between(
            CatalogColumn.toStruct(before.storage().columns()),
            CatalogColumn.toStruct(after.storage().columns())));
    if (!before.hasKeys(after.keys())) {
      changes.add(
          new Change(
              Change.Kind.REPLACED,
              "partition keys from "
                  + CatalogColumn.toStruct(before.keys()).fields()
                  + " to "
                  + CatalogColumn.toStruct(after.keys()).fields()));
    }
    if (!state.format().equals(table.state().format())) {
      changes.add(
          new Change(
              Change.Kind.REPLACED,
              "format from " + table.state().format() + " to " + state.format()));
    }
    indexes.changes().forEach(changes::add);
    changes.addAll(AnnotationDiff.between(before, after));
    Findings findings = new Findings();
    CommitPlanner.warnOfUnfinished(state.history(), findings);
    Long rows =
        restored
            .statistics()
            .map(BasicStatistics::rows)
            .orElseGet(() -> StateCodec.rows(after.parameters()));
    return new TableResult(
        table.name(),
        Outcome.UPDATED,
        manifestOf(after, entry),
        new TableResult.Storage(state.format(), after.storage().location(), null),
        restored.statistics().orElse(null),
        new TableResult.Changes(
            changes, restored.counts(), new RowCounts(null, 0, table.rows(), rows)),
        findings.texts(context.settings().rules()));
  }

  /** The newest export that the table shows. */
  static S3Uri manifestOf(TableDefinition table, HistoryEntry otherwise) {
    return S3Uri.parse(table.parameters().getOrDefault(StateCodec.MANIFEST, ""))
        .or(() -> S3Uri.parse(otherwise.export().manifest()))
        .orElseThrow(() -> StateCodec.damaged("the parameter " + StateCodec.HISTORY));
  }

  /** A dated copy has nothing to go back to. It keeps its rows until it is pruned. */
  private TableEditor.Edit markDatedCopy(HistoryEntry entry) {
    ExportHistory ordering = table.state().history();
    // A scan would publish the same folder again, unless that stays a replay.
    ExportHistory left = context.settings().scans() ? ordering : ordering.withoutOrder();
    TableState state =
        table
            .state()
            .withLease(null)
            .withHistory(EarlierTable.without(entry.export(), left, left.latest()));
    TableDefinition marked =
        table
            .history()
            .with(target, each -> each.with(Status.ROLLED_BACK, each.undo()))
            .storedIn(table.definition());
    Findings findings = new Findings();
    findings.add(Rule.DATED_COPY_MARKED, table.name());
    TableResult result =
        new TableResult(
            table.name(),
            Outcome.UPDATED,
            manifestOf(marked, entry),
            new TableResult.Storage(state.format(), marked.storage().location(), null),
            null,
            new TableResult.Changes(
                List.of(new Change(Change.Kind.ROLLED_BACK, entry.export().manifest())),
                PartitionCounts.NONE,
                RowCounts.NONE),
            findings.texts(context.settings().rules()));
    return new TableEditor.Edit(
        result,
        new TableWrite(
            marked,
            state,
            state::storedIn,
            false,
            new TableWrite.Steps(PartitionWrites.NONE, IndexChanges.NONE, List.of(), List.of()),
            null),
        () -> {});
  }
}
