package io.gluepublisher.format.iceberg;

import static io.gluepublisher.format.iceberg.IcebergFormat.METADATA_LOCATION;
import static java.util.Objects.requireNonNull;

import io.gluepublisher.catalog.BasicStatistics;
import io.gluepublisher.catalog.CatalogColumn;
import io.gluepublisher.catalog.CatalogPartition;
import io.gluepublisher.catalog.CatalogTable;
import io.gluepublisher.catalog.StorageFormat;
import io.gluepublisher.context.PublishContext;
import io.gluepublisher.context.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.export.WriteMode;
import io.gluepublisher.format.OpenTable;
import io.gluepublisher.format.PartitionUpdates;
import io.gluepublisher.plan.CurrentTable;
import io.gluepublisher.plan.FormatPlan;
import io.gluepublisher.plan.PartitionWrites;
import io.gluepublisher.plan.PartitionedScan;
import io.gluepublisher.plan.TableDefinitionBuilder;
import io.gluepublisher.plan.TablePlan;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.rules.Cure;
import io.gluepublisher.rules.Findings;
import io.gluepublisher.rules.Rule;
import io.gluepublisher.schema.Change;
import io.gluepublisher.schema.Type;
import io.gluepublisher.state.PartitionWatermarks;
import io.gluepublisher.state.PreviousRows;
import io.gluepublisher.storage.MetadataFolders;
import io.gluepublisher.storage.S3Uri;
import io.gluepublisher.storage.Upload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Stages an export's snapshot and metadata in memory. They are committed by Glue's UpdateTable. */
final class IcebergTable implements OpenTable {
  private final PublishContext context;
  private final TableRequest request;
  private final CurrentTable current;
  private final StagedFileIo files;
  private final Findings findings;

  /** Null if the table's history starts with this export. */
  private final @Nullable TableMetadata base;

  private final LedgerSegments ledger;
  private final FileIndex index;
  private @Nullable MetadataFile stagedFile;

  private IcebergTable(
      PublishContext context,
      TableRequest request,
      CurrentTable current,
      StagedFileIo files,
      @Nullable TableMetadata base,
      Findings findings) {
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
            current.history().epoch());
    this.index = IcebergErrors.mapped(() -> FileIndex.open(context, request, files, base));
    this.findings = findings;
  }

  static OpenTable open(
      PublishContext context,
      TableRequest request,
      CurrentTable current,
      boolean isIceberg,
      Findings findings) {
    StagedFileIo files = new StagedFileIo(context.storage());
    boolean mayStartAgain = request.settings().reset() && request.isOverwrite();
    if (!isIceberg) {
      return new IcebergTable(context, request, current, files, null, findings);
    }
    Type.Struct schema = CurrentSchema.inGlue(current);
    TableMetadata base;
    try {
      base = MetadataFile.read(current.definition(), files);
      schema = CurrentSchema.of(base.schema(), current);
      Snapshot snapshot = base.currentSnapshot();
      if (mayStartAgain && snapshot != null) {
        List<ManifestFile> manifests = IcebergErrors.mapped(() -> snapshot.allManifests(files));
        context.executor().forEach(manifests, manifest -> files.read(manifest.path()));
      }
    } catch (ExportRejectedException e) {
      if (!mayStartAgain || e.code() != ErrorCode.FILE_MISSING) {
        throw e;
      }
      findings.add(Rule.HISTORY_RESTARTED, request.name(), "its metadata is gone");
      base = null;
    }
    return new IcebergTable(context, request, current.withSchema(schema), files, base, findings);
  }

  @Override
  public Type.Struct schema() {
    return current.schema();
  }

  @Override
  public Map<List<String>, PartitionWatermarks> readWatermarks(PartitionedScan export) {
    return needsLedger(export) ? ledger.read().watermarks() : Map.of();
  }

  /** An export that is newer than all others is superseded nowhere, whatever the ledger says. */
  private boolean needsLedger(PartitionedScan export) {
    return current.keepsRowsAfter(request)
        && (current.isReplay()
            || ((current.isNewerThan(request)
                    || current.history().mayHaveForgotten(request.export(), request.mode()))
                && !isNewAppend(export)));
  }

  /** Whether the index proves that a late append is no replay, and is superseded nowhere. */
  private boolean isNewAppend(PartitionedScan export) {
    return request.mode() == WriteMode.APPEND
        && !export.scan().isEmpty()
        && index.hasNoReplacementAfter(request.export().order())
        && index.lacksAllOf(export.scan(), current.history());
  }

  @Override
  public FormatPlan stage(TablePlan plan) {
    // Staging writes nothing, so it need not wait for the check's listing.
    AtomicReference<FormatPlan> staged = new AtomicReference<>();
    context
        .executor()
        .forEach(
            List.<Runnable>of(
                () -> TableLocationCheck.requireClear(plan, base, context.storage(), findings),
                () -> staged.set(IcebergErrors.mapped(() -> stageSnapshot(plan)))),
            Runnable::run);
    return requireNonNull(staged.get());
  }

  private FormatPlan stageSnapshot(TablePlan plan) {
    List<CatalogColumn> columns =
        Stream.of(plan.columns().table(), plan.export().keys())
            .flatMap(struct -> CatalogColumn.of(struct).stream())
            .toList();
    TableDefinitionBuilder annotations = new TableDefinitionBuilder(plan, findings);
    StagedTableOperations earlier =
        base == null ? null : new StagedTableOperations(base, files, request.metadataFolder());
    List<Change> expirations = new ArrayList<>();
    if (earlier != null) {
      expirations.addAll(
          removals(
              new ColumnPurge(earlier, request.exclusions(), context.executor()).apply(),
              "it shows an excluded column"));
    }
    boolean purges = !expirations.isEmpty();
    TableMetadata before = earlier == null ? null : earlier.current();
    StagedTableOperations table =
        new MetadataEvolution(plan, files, findings)
            .evolve(earlier, annotations.annotated(columns), annotations.description());
    Cure.in(table.current().properties()).stream()
        .filter(cure -> base != null && !Cure.in(base.properties()).contains(cure))
        .forEach(cure -> expirations.add(new Change(Change.Kind.ADDED, "table property " + cure)));
    SnapshotReader reader = new SnapshotReader(table.current(), files, context.executor());
    boolean needsLedger = needsLedger(plan.export());
    DataFileChanges changes =
        DataFileChanges.of(plan, reader, ledger, index, needsLedger, findings);
    SnapshotWriter writer = new SnapshotWriter(plan, table, reader, changes.times());
    RewrittenFiles.Found rewritten = changes.rewritten(files).orElse(null);
    boolean isNewExport =
        !plan.mayBeReplay()
            && !plan.hasSameListing()
            && !writer.isCurrentSnapshot()
            && !plan.isSuperseded();
    List<String> obsolete = new ArrayList<>();
    boolean addsSnapshot =
        isNewExport || !changes.added().isEmpty() || !changes.removed().isEmpty();
    if (addsSnapshot) {
      LastPath.update(plan, table, reader, ledger);
      writer.commit(changes);
      List<Snapshot> retyped =
          MetadataEvolution.withOtherTypes(table.current(), table.current().schema(), true);
      table.expire(retyped);
      expirations.addAll(removals(retyped, "a column has another type in it"));
    }
    if (rewritten != null) {
      table.expire(rewritten.snapshots());
      expirations.addAll(removals(rewritten.snapshots(), "a file of it was rewritten"));
    }
    if (addsSnapshot || !table.expired().isEmpty()) {
      obsolete.addAll(SnapshotExpiration.expire(table));
    }
    if (earlier != null && purges && !earlier.equals(table)) {
      // The history has started again, and only a rollback still reads the purged one.
      obsolete.addAll(SnapshotExpiration.expire(earlier));
    }
    MetadataFolders folders = request.metadataFolders().orElseThrow();
    if (request.isOverwrite()) {
      ledger.replace(
          (needsLedger ? ledger.read() : new IcebergLedger(current.history().epoch(), List.of()))
              .plus(changes.ledgerChanges()),
          table);
    } else {
      ledger.add(changes.ledgerChanges(), true, table);
    }
    if (addsSnapshot) {
      new FileIndexWriter(context, plan, files, reader, ledger).update(index, changes, table);
    }
    if (purges) {
      // Stored footers have bounds too.
      context
          .storage()
          .list(folders.footersFolder())
          .forEach(segment -> obsolete.add(segment.uri().toString()));
    }
    Map<String, String> parameters = new HashMap<>(Map.of("table_type", "ICEBERG"));
    List<String> retained = new ArrayList<>();
    if (base == null || !table.current().changes().isEmpty()) {
      stagedFile = MetadataFile.reserve(table, files);
      parameters.putAll(stagedFile.pointers(base));
      if (base != null) {
        obsolete.addAll(SnapshotExpiration.superseded(base, table.current()));
        obsolete.addAll(StoredIndex.superseded(base, table.current(), folders));
        retained.addAll(LedgerSegments.of(base));
        retained.removeAll(LedgerSegments.of(table.current()));
      }
    }

    // An Iceberg entry has no keys in Glue, so a converted table's partitions go.
    List<CatalogPartition> gluePartitions =
        plan.replacesGlueKeys()
            ? context.partitionsOf(request.name(), plan.current().definition()).readAll(false)
            : List.of();
    Optional<BasicStatistics> statistics =
        new SnapshotReader(table.current(), files, context.executor()).statistics();
    boolean startsAgain = base == null || !base.uuid().equals(table.current().uuid());
    Long replaced =
        startsAgain ? PartitionUpdates.rowsOf(current, gluePartitions) : changes.replacedRows();
    RowCounts rows =
        new RowCounts(
            replaced,
            changes.replacingRows(),
            startsAgain ? replaced : reader.statistics().map(BasicStatistics::rows).orElse(null),
            statistics.map(BasicStatistics::rows).orElse(null));
    PreviousRows previous =
        new PreviousRows(
            base == null,
            gluePartitions.stream()
                .map(partition -> PreviousRows.Partition.of(partition, null))
                .toList(),
            before == null
                ? null
                : SnapshotRestore.before(
                    before,
                    table.current(),
                    rewritten != null && rewritten.snapshots().contains(before.currentSnapshot())
                        ? rewritten.example()
                        : null));
    return new FormatPlan(
        new FormatPlan.GlueEntry(
            StorageFormat.NONE,
            table.current().location(),
            columns,
            parameters,
            SnapshotWriter.exportFolders(table.current()),
            table.current().properties()),
        PartitionWatermarks.NONE,
        new FormatPlan.Totals(statistics, changes.counts(), rows, null, expirations),
        new PartitionWrites(
            List.of(), List.of(), gluePartitions.stream().map(CatalogPartition::values).toList()),
        files.uploads(),
        folders.metadataAmong(obsolete),
        new FormatPlan.Undo(
            previous, folders.metadataAmong(retained), changes.isSeparableAppend()));
  }

  private static List<Change> removals(List<Snapshot> snapshots, String reason) {
    return snapshots.stream()
        .map(
            snapshot ->
                new Change(
                    Change.Kind.REMOVED, "snapshot " + snapshot.snapshotId() + ", as " + reason))
        .toList();
  }

  @Override
  public List<Upload> uploads(FormatPlan staged, Map<String, String> parameters) {
    return stagedFile == null ? staged.uploads() : stagedFile.uploads(parameters);
  }

  @Override
  public List<S3Uri> currentFolders() {
    TableMetadata table = base;
    return table == null
        ? List.of()
        : IcebergErrors.mapped(
            () -> new SnapshotReader(table, files, context.executor()).folders());
  }

  @Override
  public List<S3Uri> unreferenced(FormatPlan failed, @Nullable CatalogTable now) {
    boolean isUncommitted =
        now == null
            || !now.parameters().containsKey(METADATA_LOCATION)
            || isKnownUncommitted(failed, MetadataFile.read(now.definition(), files));
    return isUncommitted ? failed.allUploads() : List.of();
  }

  /**
   * A commit with no reply may have succeeded and been built on. {@code metadata-log} shows that.
   */
  private boolean isKnownUncommitted(FormatPlan failed, TableMetadata now) {
    Set<String> log = new HashSet<>(Set.of(now.metadataFileLocation()));
    now.previousFiles().forEach(entry -> log.add(entry.file()));
    return (stagedFile != null && !now.uuid().equals(stagedFile.table().current().uuid()))
        || (base != null
            && log.contains(base.metadataFileLocation())
            && !log.contains(failed.entry().parameters().get(METADATA_LOCATION)));
  }
}
