package io.gluepublisher.format.iceberg;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.common.Lists;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.format.FileProblem;
import io.gluepublisher.format.FormatContext;
import io.gluepublisher.format.StagedChange;
import io.gluepublisher.report.ChangedPartitions;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.table.MetadataFolders;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.TableChange;
import io.gluepublisher.table.state.PreviousRows;
import io.gluepublisher.table.state.StateCodec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * Stages the snapshot of a rollback or a prune. A rollback builds on the snapshot before the
 * export, so the rows are exactly the earlier ones. If anything but a publish has since changed
 * rows, it builds on the current snapshot instead, and reverses only the export's own changes.
 */
final class SnapshotRestore {
  private static final String PRUNE = StateCodec.PREFIX + "prune";
  private static final String ROLLBACK = StateCodec.PREFIX + "rollback";
  private static final Set<String> MANAGED = Set.of(LedgerSegments.PROPERTY, LastPath.PROPERTY);

  private final FormatContext context;
  private final StagedFileIo files;
  private final MetadataFolders folders;
  private final CurrentTable current;
  private final TableMetadata base;
  private StagedTableOperations table;
  private final Map<String, DataFile> removed = new LinkedHashMap<>();

  /** The files that the table shows again. */
  private final List<DataFile> returning = new ArrayList<>();

  private boolean buildsOnCurrent;

  SnapshotRestore(
      FormatContext context,
      StagedFileIo files,
      MetadataFolders folders,
      CurrentTable current,
      TableMetadata base) {
    this.context = context;
    this.files = files;
    this.folders = folders;
    this.current = current;
    this.base = base;
    this.table = new StagedTableOperations(base, files, folders.tableFolder());
  }

  /** What a later rollback needs to know of a commit. */
  static PreviousRows.Snapshot before(
      TableMetadata base, TableMetadata after, @Nullable String rewritten) {
    return new PreviousRows.Snapshot(
        base.uuid(),
        idOf(base.currentSnapshot()),
        idOf(after.currentSnapshot()),
        base.currentSchemaId(),
        base.defaultSpecId(),
        managedAmong(base.properties()),
        rewritten);
  }

  private static Map<String, String> managedAmong(Map<String, String> properties) {
    Map<String, String> managed = new TreeMap<>(properties);
    managed.keySet().retainAll(MANAGED);
    return managed;
  }

  private static @Nullable Long idOf(@Nullable Snapshot snapshot) {
    return snapshot == null ? null : snapshot.snapshotId();
  }

  IcebergTable.Staged stage(TableChange change) {
    boolean purges = false;
    if (change.rows() instanceof TableChange.Restore restore) {
      restore(change, restore);
      purges = !new ColumnPurge(table, restore.exclusions(), context.executor()).apply().isEmpty();
    } else {
      // The ledger keeps its watermarks, so exports keep their order in a partition that has gone.
      Predicate<String> goes = ((TableChange.Removal) change.rows()).files();
      LedgerSegments ledger = ledger(change);
      ledger.add(ledger.read().without(goes), false, table);
      SnapshotWriter.commit(
          table,
          List.of(),
          reader().allFiles().stream().filter(file -> goes.test(file.location())).toList(),
          Map.of(PRUNE, "removed files"));
    }
    table.setProperty(StoredIndex.PROPERTY, null);
    return new IcebergTable.Staged(
        table,
        changedPartitions(),
        new RowCounts(null, 0, StateCodec.rows(current.definition().parameters()), null),
        List.of(),
        purges,
        StagedChange.ExportFacts.NONE);
  }

  private void restore(TableChange change, TableChange.Restore restore) {
    PreviousRows.Snapshot previous = restore.previous().snapshot();
    Snapshot before = previous == null ? null : goBack(change, previous);
    String description = change.definition().description();
    if (!Objects.equals(description, current.definition().description())) {
      table.setProperty("comment", description);
    }
    LedgerSegments segments = ledger(change);
    IcebergLedger earlier = segments.read();
    if (buildsOnCurrent && returning.stream().noneMatch(reader()::isWrittenByEngine)) {
      // The earlier ledger still has the files that a prune has since removed, which would pass for
      // compacted.
      Set<String> stay =
          new HashSet<>(
              new LedgerSegments(base, files, context.executor(), folders, current.order().epoch())
                  .read()
                  .dataFiles());
      returning.forEach(file -> stay.add(file.location()));
      List<IcebergLedger.Partition> pruned = earlier.without(path -> !stay.contains(path));
      segments.add(pruned, false, table);
      segments = ledger(change);
      earlier = earlier.plus(pruned);
    }
    List<IcebergLedger.Partition> removals = earlier.removing(restore.removedAppends());
    Set<String> appended = new HashSet<>(earlier.dataFiles());
    appended.removeAll(earlier.plus(removals).dataFiles());
    Set<String> neverAdded =
        buildsOnCurrent ? returning.stream().map(DataFile::location).collect(toSet()) : Set.of();
    takeOut(appended.stream().filter(path -> !neverAdded.contains(path)).collect(toSet()));
    returning.removeIf(file -> appended.contains(file.location()));
    List<Types.NestedField> columns = table.current().schema().columns();
    setSchema(
        new Schema(
            Lists.without(columns, column -> restore.removedColumns().contains(column.name()))));

    FileProblem.refuseRollback(
        new SnapshotFiles(context, reader(), change.filesStoredBy())
            .problems(before, returning, new HashSet<>()));
    Map<String, String> summary = Map.of(ROLLBACK, restore.manifest());
    boolean adds = buildsOnCurrent && !returning.isEmpty();
    if (!adds || !removed.isEmpty()) {
      SnapshotWriter.commit(table, List.of(), List.copyOf(removed.values()), summary);
    }
    if (adds) {
      addReturning(before, summary);
    }
    segments.add(removals, false, table);
  }

  /**
   * Brings back the earlier schema, partition spec, properties and files, and gives their snapshot.
   */
  private Snapshot goBack(TableChange change, PreviousRows.Snapshot previous) {
    if (previous.rewritten() != null) {
      FileProblem.refuseRollback(
          List.of(new FileProblem(FileProblem.Kind.REWRITTEN, List.of(), previous.rewritten())));
    }
    boolean isSameTable = previous.tableUuid().equals(base.uuid());
    if (!isSameTable) {
      // The export started the history again, so the earlier table is in its own metadata file.
      table =
          new StagedTableOperations(
              MetadataFiles.read(change.definition(), files), files, folders.tableFolder());
    }
    TableMetadata now = table.current();
    Snapshot before = previous.before() == null ? null : now.snapshot(previous.before());
    Snapshot after = previous.after() == null ? null : now.snapshot(previous.after());
    Schema earlier = now.schemasById().get(previous.schemaId());
    if (before == null || earlier == null || !now.specsById().containsKey(previous.specId())) {
      throw ErrorCode.ROLLBACK_REFUSED.reject(
          "the Iceberg table's history no longer reaches to the snapshot before that export. Publish the earlier export with reset, or a new one.");
    }
    // A repair of the export may have followed an engine's commit, whose rows would pass for the
    // export's.
    if (after != null
        && changesUpTo(now, after, Arrays.asList(previous.before()))
            .anyMatch(SnapshotRestore::isEngines)) {
      throw mixedWithEngine();
    }
    buildsOnCurrent = changesSince(base, previous).anyMatch(each -> !isOwn(each));
    Schema exported =
        after == null
            ? now.schema()
            : now.schemasById().getOrDefault(after.schemaId(), now.schema());
    Schema schema = new SchemaRestore(buildsOnCurrent).undo(earlier, exported, now.schema());
    Set<Integer> unbound =
        now.specs().stream()
            .filter(spec -> !MetadataEvolution.keepsKeyColumns(spec, now.schema(), schema))
            .map(PartitionSpec::specId)
            .collect(toSet());
    boolean keepsSpec =
        isSameTable
            && !unbound.contains(now.defaultSpecId())
            && change.state().columns().keys().equals(current.state().columns().keys());
    if (buildsOnCurrent) {
      reverse(before, after, unbound.isEmpty() && keepsSpec);
    } else {
      returning.addAll(reader().onlyIn(before, isSameTable ? base.currentSnapshot() : null));
      table.change(
          builder -> builder.setBranchSnapshot(before.snapshotId(), SnapshotRef.MAIN_BRANCH));
    }
    table.change(
        builder ->
            builder.setDefaultPartitionSpec(keepsSpec ? now.defaultSpecId() : previous.specId()));
    // Engines bind every partition spec to the current schema, so those on a later column must go.
    if (!unbound.isEmpty()) {
      table.expire(
          Lists.without(now.snapshots(), each -> each.sequenceNumber() <= before.sequenceNumber()));
    }
    table.apply(new MetadataUpdate.RemovePartitionSpecs(unbound));
    MANAGED.forEach(name -> table.setProperty(name, previous.properties().get(name)));
    setSchema(schema);
    return before;
  }

  private void setSchema(Schema schema) {
    if (!schema.asStruct().equals(table.current().schema().asStruct())) {
      table.change(builder -> builder.setCurrentSchema(schema, table.current().lastColumnId()));
    }
  }

  /** The snapshots that have changed rows since an export, or ever. A compaction changes none. */
  static Stream<Snapshot> changesSince(
      TableMetadata table, PreviousRows.@Nullable Snapshot export) {
    // After an engine's own rollback, the export's snapshot is no ancestor.
    List<@Nullable Long> ends =
        export == null ? List.of() : Arrays.asList(export.after(), export.before());
    return changesUpTo(table, table.currentSnapshot(), ends);
  }

  private static Stream<Snapshot> changesUpTo(
      TableMetadata table, @Nullable Snapshot head, List<@Nullable Long> ends) {
    return head == null
        ? Stream.empty()
        : StreamSupport.stream(
                SnapshotUtil.ancestorsOf(head.snapshotId(), table::snapshot).spliterator(), false)
            .takeWhile(each -> !ends.contains(each.snapshotId()))
            .filter(each -> !DataOperations.REPLACE.equals(each.operation()));
  }

  static boolean isEngines(Snapshot snapshot) {
    return !isOwn(snapshot) && !snapshot.summary().containsKey(PRUNE);
  }

  private static boolean isOwn(Snapshot snapshot) {
    return snapshot.summary().containsKey(SnapshotWriter.EXPORT)
        || snapshot.summary().containsKey(ROLLBACK);
  }

  private void reverse(Snapshot before, @Nullable Snapshot after, boolean hasSameSpec) {
    if (after == null || !hasSameSpec) {
      throw mixedWithEngine();
    }
    // An engine's own rollback may have brought some back already.
    Set<String> live = reader().allFiles().stream().map(DataFile::location).collect(toSet());
    returning.addAll(
        Lists.without(reader().onlyIn(before, after), file -> live.contains(file.location())));
    if (!returning.isEmpty() && !before.deleteManifests(files).isEmpty()) {
      throw mixedWithEngine();
    }
    takeOut(reader().onlyIn(after, before).stream().map(DataFile::location).collect(toSet()));
  }

  /** A file's rows may be inside one that an engine wrote. */
  private void takeOut(Set<String> paths) {
    if (paths.isEmpty()) {
      return;
    }
    SnapshotReader reader = reader();
    List<DataFile> live = reader.allFiles();
    live.stream()
        .filter(file -> paths.contains(file.location()))
        .forEach(file -> removed.put(file.location(), file));
    long since =
        removed.values().stream()
            .mapToLong(file -> requireNonNullElse(file.dataSequenceNumber(), 0L))
            .min()
            .orElse(Long.MAX_VALUE);
    boolean mayBeCopied =
        !removed.keySet().containsAll(paths)
            || changesSince(table.current(), null)
                .anyMatch(each -> each.sequenceNumber() > since && isUpdate(each));
    if (mayBeCopied && live.stream().anyMatch(reader::isWrittenByEngine)) {
      throw mixedWithEngine();
    }
  }

  /** An UPDATE or a MERGE can leave a file live, and copy its rows to another. */
  private static boolean isUpdate(Snapshot snapshot) {
    return snapshot
        .summary()
        .keySet()
        .containsAll(
            List.of(SnapshotSummary.ADDED_FILES_PROP, SnapshotSummary.ADDED_DELETE_FILES_PROP));
  }

  /** Copies the entries to new manifests one by one, as their metrics need not fit in the heap. */
  private void addReturning(@Nullable Snapshot from, Map<String, String> summary) {
    AppendFiles append = table.table().newFastAppend();
    for (List<DataFile> some :
        returning.stream().collect(groupingBy(DataFile::manifestLocation)).values()) {
      append.appendManifest(
          table.writeManifest(
              some.get(0).specId(),
              writer -> reader().forEachWithMetrics(from, some, writer::add)));
    }
    SnapshotWriter.commit(table, append, summary, SnapshotWriter.sumOf(returning));
  }

  private static PublishException mixedWithEngine() {
    return ErrorCode.ROLLBACK_REFUSED.reject(
        "an engine has since changed the Iceberg table, and the export's rows cannot be told from its own. Delete them with that engine, or publish a new overwrite.");
  }

  private ChangedPartitions changedPartitions() {
    Map<Map<String, String>, Long> was =
        pathsByPartition(new SnapshotReader(base, files, context.executor()));
    Map<Map<String, String>, Long> now = pathsByPartition(reader());
    return new ChangedPartitions(
        Lists.without(now.keySet(), was::containsKey),
        Lists.without(
            now.keySet(), each -> !was.containsKey(each) || was.get(each).equals(now.get(each))),
        Lists.without(was.keySet(), now::containsKey));
  }

  private Map<Map<String, String>, Long> pathsByPartition(SnapshotReader snapshot) {
    Map<Map<String, String>, Long> sums = new ConcurrentHashMap<>();
    if (snapshot.table().spec().isPartitioned()) {
      snapshot.forEachFile(
          path -> files,
          file ->
              sums.merge(
                  snapshot.namedValuesOf(file), StateCodec.checksumOf(file.location()), Long::sum));
    }
    return sums;
  }

  private LedgerSegments ledger(TableChange change) {
    return new LedgerSegments(
        table.current(), files, context.executor(), folders, change.state().order().epoch());
  }

  private SnapshotReader reader() {
    return new SnapshotReader(table.current(), files, context.executor());
  }
}
