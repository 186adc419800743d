package io.gluepublisher.format.iceberg;

import static java.util.stream.Collectors.toSet;

import io.gluepublisher.context.PublishContext;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.format.RestoreRequest;
import io.gluepublisher.state.PreviousRows;
import io.gluepublisher.state.StateCodec;
import io.gluepublisher.storage.MetadataFolders;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * Stages the snapshot that takes an export back. It builds on the snapshot before the export, so
 * the rows are exactly the earlier ones. If anything but a publish has since changed rows, it
 * builds on the current snapshot instead, and reverses only the export's own changes.
 */
final class SnapshotRestore {
  private static final String ROLLBACK = StateCodec.PREFIX + "rollback";
  private static final Set<String> MANAGED =
      Set.of("comment", LedgerSegments.PROPERTY, LastPath.PROPERTY);

  private final PublishContext context;
  private final StagedFileIo files;
  private final TableMetadata base;

  private final StagedTableOperations table;
  private final Map<String, DataFile> added = new ConcurrentSkipListMap<>();
  private final Map<String, DataFile> removed = new LinkedHashMap<>();
  private final List<DataFile> returning = new ArrayList<>();

  SnapshotRestore(
      PublishContext context,
      StagedFileIo files,
      TableMetadata base,
      MetadataFolders folders,
      RestoreRequest request) {
    this.context = context;
    this.files = files;
    this.base = base;

    PreviousRows.Snapshot previous = request.rows().snapshot();
    // Where the export started the history again, the earlier table is in its own metadata file.
    boolean isSameTable = previous == null || previous.tableUuid().equals(base.uuid());
    this.table =
        new StagedTableOperations(
            isSameTable ? base : MetadataFile.read(request.restored().definition(), files),
            files,
            folders.tableFolder());
  }

  /** What a later rollback needs to know of a commit. */
  static PreviousRows.Snapshot before(
      TableMetadata base, TableMetadata after, @Nullable String rewritten) {
    Map<String, String> properties = new TreeMap<>(base.properties());
    properties.keySet().retainAll(MANAGED);
    return new PreviousRows.Snapshot(
        base.uuid(),
        idOf(base.currentSnapshot()),
        idOf(after.currentSnapshot()),
        base.currentSchemaId(),
        base.defaultSpecId(),
        properties,
        rewritten);
  }

  private static @Nullable Long idOf(@Nullable Snapshot snapshot) {
    return snapshot == null ? null : snapshot.snapshotId();
  }

  StagedTableOperations table() {
    return table;
  }

  /** Brings back the earlier schema, partition spec, properties and files. */
  void restore(PreviousRows.Snapshot previous) {
    if (previous.rewritten() != null) {
      throw RestoreRequest.rewritten(previous.rewritten());
    }
    Snapshot before =
        previous.before() == null ? null : table.current().snapshot(previous.before());
    Schema schema = table.current().schemasById().get(previous.schemaId());
    if (before == null
        || schema == null
        || !table.current().specsById().containsKey(previous.specId())) {
      throw ErrorCode.ROLLBACK_REFUSED.reject(
          "the Iceberg table's history no longer reaches to the snapshot before that export. Publish the earlier export with reset, or a new one.");
    }
    Set<Integer> unbound =
        table.current().specs().stream()
            .filter(
                spec -> !MetadataEvolution.keepsKeyColumns(spec, table.current().schema(), schema))
            .map(PartitionSpec::specId)
            .collect(toSet());
    if (hasOthersChanges(previous)) {
      reverse(before, previous, unbound.isEmpty() && previous.specId() == base.defaultSpecId());
    } else {
      returning.addAll(
          reader()
              .onlyIn(
                  before,
                  table.current().uuid().equals(base.uuid()) ? base.currentSnapshot() : null));
      table.change(
          builder -> builder.setBranchSnapshot(before.snapshotId(), SnapshotRef.MAIN_BRANCH));
    }
    // Engines bind every partition spec to the current schema, so those on a later column must go.
    List<Snapshot> unreadable =
        table.current().snapshots().stream()
            .filter(
                snapshot ->
                    !unbound.isEmpty() && snapshot.sequenceNumber() > before.sequenceNumber())
            .toList();
    table.change(builder -> builder.setDefaultPartitionSpec(previous.specId()));
    table.expire(unreadable);
    table.change(
        builder -> {
          new MetadataUpdate.RemovePartitionSpecs(unbound).applyTo(builder);
          return builder
              .setCurrentSchema(previous.schemaId())
              .removeProperties(MANAGED)
              .setProperties(previous.properties());
        });
  }

  /**
   * Whether an engine or {@code prune} has changed rows since the export. A compaction changes
   * none.
   */
  private boolean hasOthersChanges(PreviousRows.Snapshot previous) {
    for (Snapshot snapshot :
        SnapshotUtil.ancestorsOf(base.currentSnapshot().snapshotId(), base::snapshot)) {
      if (Objects.equals(snapshot.snapshotId(), previous.after())) {
        break;
      }
      if (!snapshot.summary().containsKey(SnapshotWriter.EXPORT)
          && !snapshot.summary().containsKey(ROLLBACK)
          && !DataOperations.REPLACE.equals(snapshot.operation())) {
        return true;
      }
    }
    return false;
  }

  private void reverse(Snapshot before, PreviousRows.Snapshot previous, boolean hasSameSpec) {
    Snapshot after = previous.after() == null ? null : table.current().snapshot(previous.after());
    if (after != null && hasSameSpec) {
      returning.addAll(reader().onlyIn(before, after));
    }
    if (after == null
        || !hasSameSpec
        || (!returning.isEmpty() && !before.deleteManifests(files).isEmpty())) {
      throw mixedWithEngine();
    }
    takeOut(reader().onlyIn(after, before).stream().map(DataFile::location).collect(toSet()));
    reader().forEachWithMetrics(before, returning, file -> added.put(file.location(), file));
  }

  /** Takes out the files of appends that were rolled back. */
  void remove(Set<String> paths) {
    takeOut(paths.stream().filter(path -> !added.containsKey(path)).collect(toSet()));
    added.keySet().removeAll(paths);
    returning.removeIf(file -> paths.contains(file.location()));
  }

  /** A file that is no longer live may be inside one that an engine wrote. */
  private void takeOut(Set<String> paths) {
    if (paths.isEmpty()) {
      return;
    }
    SnapshotReader reader = reader();
    List<DataFile> live = reader.allFiles();
    live.stream()
        .filter(file -> paths.contains(file.location()))
        .forEach(file -> removed.put(file.location(), file));
    if (!removed.keySet().containsAll(paths) && live.stream().anyMatch(reader::isWrittenByEngine)) {
      throw mixedWithEngine();
    }
  }

  private static PublishException mixedWithEngine() {
    return ErrorCode.ROLLBACK_REFUSED.reject(
        "an engine has since changed the Iceberg table, and the export's rows cannot be told from its own. Delete them with that engine, or publish a new overwrite.");
  }

  void removeColumns(Set<String> names) {
    Schema schema = table.current().schema();
    List<Types.NestedField> kept =
        schema.columns().stream().filter(column -> !names.contains(column.name())).toList();
    if (kept.size() < schema.columns().size()) {
      table.change(
          builder -> builder.setCurrentSchema(new Schema(kept), table.current().lastColumnId()));
    }
  }

  /** The files that the table shows again. */
  List<DataFile> returning() {
    return returning;
  }

  void commit(String manifest) {
    SnapshotWriter.commit(
        table,
        List.copyOf(added.values()),
        List.copyOf(removed.values()),
        Map.of(ROLLBACK, manifest));
  }

  private SnapshotReader reader() {
    return new SnapshotReader(table.current(), files, context.executor());
  }
}
