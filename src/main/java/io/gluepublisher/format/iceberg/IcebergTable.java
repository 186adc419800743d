package io.gluepublisher.format.iceberg;

import static java.util.Objects.requireNonNull;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.format.FormatContext;
import io.gluepublisher.format.FormatTable;
import io.gluepublisher.format.StagedChange;
import io.gluepublisher.format.Verification;
import io.gluepublisher.report.ChangedPartitions;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.schema.Change;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.schema.Type;
import io.gluepublisher.schema.rules.Cure;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.table.BasicStatistics;
import io.gluepublisher.table.IcebergParameters;
import io.gluepublisher.table.MetadataFolders;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.ExportPlan;
import io.gluepublisher.table.plan.PartitionWrites;
import io.gluepublisher.table.plan.PartitionedScan;
import io.gluepublisher.table.plan.TableChange;
import io.gluepublisher.table.state.PartitionWatermarks;
import io.gluepublisher.table.state.PreviousRows;
import io.gluepublisher.table.state.StateCodec;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Stages a change's snapshot and metadata in memory. They are committed by Glue's UpdateTable. */
public final class IcebergTable implements FormatTable {
  private final FormatContext context;
  private final CurrentTable current;
  private final MetadataFolders folders;
  private final StagedFileIo files;

  /** Null if the table's history starts with this change. */
  private final @Nullable TableMetadata base;

  private @Nullable ExportSnapshot export;

  /**
   * What one kind of change has staged.
   *
   * @param rows without the table's count afterwards
   * @param purges it takes an excluded column out of the table's past
   */
  record Staged(
      StagedTableOperations table,
      ChangedPartitions partitions,
      RowCounts rows,
      List<Change> changes,
      boolean purges,
      StagedChange.ExportFacts export) {}

  private IcebergTable(
      FormatContext context,
      CurrentTable current,
      MetadataFolders folders,
      StagedFileIo files,
      @Nullable TableMetadata base) {
    this.context = context;
    this.current = current;
    this.folders = folders;
    this.files = files;
    this.base = base;
  }

  public static FormatTable open(FormatContext context, CurrentTable current) {
    MetadataFolders folders = context.requireFolders(TableFormat.ICEBERG);
    StagedFileIo files = new StagedFileIo(context.storage());
    if (current.format() != TableFormat.ICEBERG) {
      return new IcebergTable(context, current, folders, files, null);
    }
    Type.Struct schema = CurrentSchema.inGlue(current);
    TableMetadata base;
    try {
      base = MetadataFiles.read(current.definition(), files);
      schema = CurrentSchema.of(base.schema(), current);
      if (context.mayStartAgain()) {
        SnapshotReader reader = new SnapshotReader(base, files, context.executor());
        IcebergErrors.reading(reader::allFiles);
      }
    } catch (ExportRejectedException e) {
      if (!context.mayStartAgain() || e.code() != ErrorCode.FILE_MISSING) {
        throw e;
      }
      context.findings().add(Rule.HISTORY_RESTARTED, current.name(), "its metadata is gone");
      base = null;
    }
    return new IcebergTable(context, current.withSchema(schema), folders, files, base);
  }

  @Override
  public Type.Struct schema() {
    return current.schema();
  }

  @Override
  public Map<List<String>, PartitionWatermarks> watermarks(
      TableRequest request, PartitionedScan scan) {
    export = IcebergErrors.mapped(() -> new ExportSnapshot(context, request, current, files, base));
    return export.watermarks(scan);
  }

  @Override
  public StagedChange stage(TableChange change) {
    if (!(change.rows() instanceof ExportPlan plan)) {
      SnapshotRestore restore =
          new SnapshotRestore(context, files, folders, current, requireNonNull(base));
      return IcebergErrors.mapped(() -> finish(change, restore.stage(change)));
    }
    // Staging writes nothing, so it need not wait for the check's listing.
    AtomicReference<StagedChange> staged = new AtomicReference<>();
    Runnable check =
        () -> TableLocationCheck.requireClear(plan, base, context.storage(), context.findings());
    Supplier<StagedChange> stage =
        () -> finish(change, requireNonNull(export).stage(plan, change.definition()));
    context
        .executor()
        .forEach(List.of(check, () -> staged.set(IcebergErrors.mapped(stage))), Runnable::run);
    return requireNonNull(staged.get());
  }

  /** Expires old snapshots, names the metadata file, and finds what the table no longer reaches. */
  private StagedChange finish(TableChange change, Staged staged) {
    StagedTableOperations table = staged.table;
    boolean changesMetadata = base == null || !table.current().changes().isEmpty();
    Set<String> expired =
        new HashSet<>(changesMetadata ? SnapshotExpiration.expire(table) : List.of());
    // Every commit renews the copy of the state, even one that only records an export's place.
    table.setProperty(StateCodec.STATE, null);
    TableMetadata after = table.current();
    if (staged.purges) {
      // Stored footers have bounds too.
      for (StoredObject segment : context.storage().list(folders.footersFolder())) {
        expired.add(segment.uri().toString());
      }
    }
    Set<String> inUse = new HashSet<>(LedgerSegments.of(after));
    Set<String> released = new HashSet<>();
    if (base != null) {
      expired.addAll(MetadataFiles.superseded(base, after, folders));
      boolean isSameTable = base.uuid().equals(after.uuid());
      released.addAll(
          isSameTable ? LedgerSegments.of(base) : MetadataFiles.reachedBy(base, files, folders));
      inUse.addAll(isSameTable ? Set.of() : MetadataFiles.reachedBy(after, files, folders));
      released.removeAll(inUse);
      if (!isSameTable && staged.purges) {
        // The earlier table showed the column, and what was staged for it is of no use.
        expired.addAll(released);
        files.uploads().stream()
            .map(upload -> upload.uri().toString())
            .filter(uri -> !inUse.contains(uri))
            .forEach(files::deleteFile);
      }
    }
    Map<String, String> parameters = new HashMap<>(Map.of(IcebergParameters.TABLE_TYPE, "ICEBERG"));
    String file = MetadataFiles.nextLocation(table);
    parameters.put(IcebergParameters.METADATA_LOCATION, file);
    if (base != null) {
      parameters.put(IcebergParameters.PREVIOUS_METADATA_LOCATION, base.metadataFileLocation());
    }
    TableDefinition definition = change.definition().withLocation(after.location());
    if (change.rows() instanceof TableChange.Restore) {
      definition = definition.withColumns(CurrentSchema.inGlueForm(after.schema(), definition));
    }
    // An Iceberg entry has no keys in Glue, so a converted table's partitions go.
    List<List<String>> gluePartitions =
        staged.export.previous().partitions().stream().map(PreviousRows.Partition::values).toList();
    Optional<BasicStatistics> statistics = reader(after).statistics();
    Long count = statistics.map(BasicStatistics::rows).orElse(null);
    RowCounts rows =
        new RowCounts(staged.rows.replaced(), staged.rows.replacing(), staged.rows.before(), count);
    StagedChange.ExportFacts facts = staged.export;
    return new StagedChange(
        definition.withParameters(all -> all.putAll(parameters)),
        PartitionWatermarks.NONE,
        new PartitionWrites(List.of(), List.of(), gluePartitions),
        new StagedChange.Metadata(
            committed -> MetadataFiles.uploads(table, files, file, committed),
            folders.metadataAmong(expired),
            folders.metadataAmong(released),
            folders.metadataAmong(inUse)),
        new StagedChange.Totals(statistics, staged.partitions, rows, null, staged.changes),
        new StagedChange.ExportFacts(
            facts.previous(),
            facts.isSeparable(),
            SnapshotWriter.exportFolders(after),
            Cure.in(after.properties()),
            changesMetadata));
  }

  @Override
  public void requireOnlyExportsRows() {
    if (base != null
        && SnapshotRestore.changesSince(base, null).anyMatch(SnapshotRestore::isEngines)) {
      throw ErrorCode.ROLLBACK_REFUSED.reject(
          "the export made this an Iceberg table, and an engine has since changed rows that the earlier format cannot show. Publish a new overwrite.");
    }
  }

  @Override
  public Verification verify() {
    return IcebergErrors.mapped(
        () ->
            new SnapshotFiles(context, reader(requireNonNull(base)), current.filesStoredBy())
                .verify());
  }

  @Override
  public List<S3Uri> dataFolders() {
    TableMetadata table = base;
    return table == null ? List.of() : IcebergErrors.mapped(() -> reader(table).folders());
  }

  @Override
  public Set<S3Uri> metadata() {
    return base == null
        ? Set.of()
        : folders.metadataAmong(MetadataFiles.reachedBy(base, files, folders));
  }

  private SnapshotReader reader(TableMetadata table) {
    return new SnapshotReader(table, files, context.executor());
  }

  @Override
  public Map<List<String>, Optional<S3Uri>> partitionFolders(Predicate<List<String>> isWanted) {
    TableMetadata table = base;
    return table == null
        ? Map.of()
        : IcebergErrors.mapped(() -> reader(table).partitionFolders(isWanted));
  }
}
