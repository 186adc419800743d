package io.gluepublisher.format.iceberg;

import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.format.FormatContext;
import io.gluepublisher.format.StagedChange;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.schema.Change;
import io.gluepublisher.schema.rules.Cure;
import io.gluepublisher.source.export.WriteMode;
import io.gluepublisher.table.CatalogPartition;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.ExportPlan;
import io.gluepublisher.table.plan.PartitionedScan;
import io.gluepublisher.table.state.PartitionWatermarks;
import io.gluepublisher.table.state.PreviousRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Stages an export's schema, snapshot, ledger and index. */
final class ExportSnapshot {
  private final FormatContext context;
  private final TableRequest request;
  private final CurrentTable current;
  private final StagedFileIo files;
  private final @Nullable TableMetadata base;
  private final LedgerSegments ledger;
  private final FileIndex index;
  private final List<Change> changes = new ArrayList<>();

  ExportSnapshot(
      FormatContext context,
      TableRequest request,
      CurrentTable current,
      StagedFileIo files,
      @Nullable TableMetadata base) {
    this.context = context;
    this.request = request;
    this.current = current;
    this.files = files;
    this.base = base;
    this.ledger =
        new LedgerSegments(
            base,
            files,
            context.executor(),
            request.metadataFolders().orElseThrow(),
            current.order().epoch());
    this.index = FileIndex.open(context.aws(), request, files, base);
  }

  Map<List<String>, PartitionWatermarks> watermarks(PartitionedScan export) {
    return needsLedger(export) ? ledger.read().watermarks() : Map.of();
  }

  /** An export that is newer than all others is superseded nowhere, whatever the ledger says. */
  private boolean needsLedger(PartitionedScan export) {
    boolean mayNotBeNewest =
        current.isNewerThan(request)
            || current.order().mayHaveForgotten(request.export(), request.mode());
    return current.keepsRowsAfter(request)
        && (current.isReplay() || (mayNotBeNewest && !isNewAppend(export)));
  }

  /** Whether the index proves that a late append is no replay, and is superseded nowhere. */
  private boolean isNewAppend(PartitionedScan export) {
    return request.mode() == WriteMode.APPEND
        && !export.scan().isEmpty()
        && index.hasNoReplacementAfter(request.export().order())
        && index.lacksAllOf(export.scan(), current.order());
  }

  IcebergTable.Staged stage(ExportPlan plan, TableDefinition definition) {
    BoundedExecutor executor = context.executor();
    StagedTableOperations earlier =
        base == null ? null : new StagedTableOperations(base, files, request.metadataFolder());
    List<Snapshot> purged =
        earlier == null
            ? List.of()
            : new ColumnPurge(earlier, request.exclusions(), executor).apply();
    noteRemoved(purged, "it shows an excluded column");
    TableMetadata before = earlier == null ? null : earlier.current();
    StagedTableOperations table =
        new MetadataEvolution(plan, files, context.findings())
            .evolve(earlier, definition.storage().columns(), definition.description());
    Cure.in(table.current().properties()).stream()
        .filter(cure -> base != null && !Cure.in(base.properties()).contains(cure))
        .forEach(cure -> changes.add(new Change(Change.Kind.ADDED, "table property " + cure)));

    SnapshotReader reader = new SnapshotReader(table.current(), files, executor);
    boolean needsLedger = needsLedger(plan.export());
    DataFileChanges data =
        DataFileChanges.of(plan, reader, ledger, index, needsLedger, context.findings());
    SnapshotWriter writer = new SnapshotWriter(plan, table, reader, data.times());
    RewrittenFiles.Found rewritten = data.rewritten(files).orElse(null);
    boolean isNewExport =
        !plan.mayBeReplay()
            && !plan.hasSameListing()
            && !writer.isCurrentSnapshot()
            && !plan.isSuperseded();
    // A rollback tells an export's columns from an engine's by its snapshot's schema.
    boolean changesColumns = !plan.mayBeReplay() && !plan.columns().changes().isEmpty();
    boolean addsSnapshot =
        isNewExport || changesColumns || !data.added().isEmpty() || !data.removed().isEmpty();
    if (addsSnapshot) {
      LastPath.update(plan, table, reader, ledger);
      writer.commit(data);
      TableMetadata now = table.current();
      expire(
          table,
          MetadataEvolution.withOtherTypes(now, now.schema(), true),
          "a column has another type in it");
    }
    if (rewritten != null) {
      expire(table, rewritten.snapshots(), "a file of it was rewritten");
    }
    if (request.isOverwrite()) {
      ledger.replace(
          (needsLedger ? ledger.read() : new IcebergLedger(current.order().epoch(), List.of()))
              .plus(data.ledgerChanges()),
          table);
    } else {
      ledger.add(data.ledgerChanges(), true, table);
    }
    if (addsSnapshot) {
      new FileIndexWriter(context.aws(), plan, files, reader, ledger).update(index, data, table);
    }

    List<CatalogPartition> inGlue =
        plan.replacesGlueKeys()
            ? context.aws().partitionsOf(request.name(), current.definition()).readAll(false)
            : List.of();
    boolean startsAgain = base == null || !base.uuid().equals(table.current().uuid());
    Long replaced = startsAgain ? current.rows(inGlue) : data.replacedRows();
    boolean isBeforeRewritten =
        before != null
            && rewritten != null
            && rewritten.snapshots().contains(before.currentSnapshot());
    String example = rewritten != null && isBeforeRewritten ? rewritten.example() : null;
    PreviousRows previous =
        new PreviousRows(
            base == null,
            inGlue.stream().map(partition -> PreviousRows.Partition.of(partition, null)).toList(),
            before == null ? null : SnapshotRestore.before(before, table.current(), example));
    return new IcebergTable.Staged(
        table,
        data.partitions(),
        new RowCounts(replaced, data.replacingRows(), startsAgain ? replaced : reader.rows(), null),
        changes,
        !purged.isEmpty(),
        new StagedChange.ExportFacts(
            previous, data.isSeparableAppend(), List.of(), Set.of(), false));
  }

  private void expire(StagedTableOperations table, List<Snapshot> snapshots, String reason) {
    table.expire(snapshots);
    noteRemoved(snapshots, reason);
  }

  private void noteRemoved(List<Snapshot> snapshots, String reason) {
    for (Snapshot snapshot : snapshots) {
      String subject = "snapshot " + snapshot.snapshotId() + ", as " + reason;
      changes.add(new Change(Change.Kind.REMOVED, subject));
    }
  }
}
