package io.gluepublisher.format.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.report.ChangedPartitions;
import io.gluepublisher.schema.PartitionValues;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.source.export.WriteMode;
import io.gluepublisher.table.plan.ExportPartition;
import io.gluepublisher.table.plan.ExportPlan;
import io.gluepublisher.table.plan.OrderedPartition;
import io.gluepublisher.table.state.FileLedger;
import io.gluepublisher.table.state.PartitionWatermarks;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/**
 * The data files that a plan adds to and removes from the current snapshot, and the changes to the
 * ledger.
 */
final class DataFileChanges {

  private final ExportPlan plan;
  private final WriteMode mode;
  private final SnapshotReader snapshot;
  private final DataFileConverter converter;
  private final Findings findings;
  private final @Nullable Instant publishedBy;
  private final Map<String, DataFile> liveByPath = new HashMap<>();
  private final Map<List<String>, FileLedger> known = new HashMap<>();
  private final List<IcebergLedger.Partition> ledgerChanges = new ArrayList<>();

  /** The export's files whose paths the table has already. */
  private final Map<String, ManifestEntry> listedAgain = new LinkedHashMap<>();

  private final List<ManifestEntry> added = new ArrayList<>();
  private final List<DataFile> removed = new ArrayList<>();
  private long replacedRows;
  private long replacingRows;
  private boolean listsFilesAgain;
  private boolean hasOnlyNewPaths;
  private final FileTimes times;
  private boolean wantsIndex;
  private final Set<List<@Nullable Object>> existing = new HashSet<>();
  private final Map<List<@Nullable Object>, Map<String, String>> changed = new LinkedHashMap<>();
  private final List<Map<String, String>> removedPartitions = new ArrayList<>();

  private DataFileChanges(ExportPlan plan, SnapshotReader snapshot, Findings findings) {
    this.plan = plan;
    this.mode = plan.request().mode();
    this.snapshot = snapshot;
    this.converter =
        new DataFileConverter(
            snapshot.table().schema(), snapshot.table().spec(), plan.export().keys().names());
    this.findings = findings;
    this.publishedBy = plan.current().filesStoredBy();
    this.times = new FileTimes(snapshot.table(), publishedBy);
  }

  /**
   * {@code needsLedger}: the export is late or a replay, so the ledger decides which files stay.
   */
  static DataFileChanges of(
      ExportPlan plan,
      SnapshotReader snapshot,
      LedgerSegments ledger,
      FileIndex index,
      boolean needsLedger,
      Findings findings) {
    DataFileChanges changes = new DataFileChanges(plan, snapshot, findings);
    boolean isAppend = changes.mode == WriteMode.APPEND;
    boolean hasOnlyNewPaths =
        changes.mode != WriteMode.OVERWRITE
            && (LastPath.isBeforeAllOf(plan, snapshot)
                || index.lacksAllOf(plan.scan(), plan.current().order()));
    List<DataFile> live =
        snapshot.liveFiles(
            plan,
            changes.converter,
            changes.partitionsToRead(hasOnlyNewPaths, index),
            isAppend && hasOnlyNewPaths);
    // Only the ledger knows a file that an engine has compacted, even if it was stored again since.
    if (needsLedger
        || (isAppend
            && !hasOnlyNewPaths
            && (changes.mayHaveBeenPublished()
                || live.stream().anyMatch(snapshot::isWrittenByEngine)))) {
      changes.known.putAll(ledger.read().files());
    }
    changes.hasOnlyNewPaths = hasOnlyNewPaths;
    changes.compare(live);
    changes.compareListedAgain();
    boolean hasReadMany =
        FileIndexWriter.areMany(
            live.stream().map(DataFile::manifestLocation).distinct().count(), live.size());
    changes.wantsIndex =
        switch (changes.mode) {
          case APPEND -> hasReadMany || ledger.hasReadMany();
          case OVERWRITE_PARTITIONS -> hasReadMany && changes.existing.isEmpty();
          case OVERWRITE -> false;
        };
    return changes;
  }

  /**
   * An export of new paths reads no partition that the index lacks. An append of them needs to know
   * only that the others exist.
   */
  private Set<List<@Nullable Object>> partitionsToRead(boolean hasOnlyNewPaths, FileIndex index) {
    Set<List<@Nullable Object>> asText =
        Stream.concat(plan.export().nullsAsText().stream(), emptyAsNull().stream())
            .map(converter::partitionOf)
            .collect(toSet());
    Set<List<@Nullable Object>> all = new HashSet<>(asText);
    plan.partitions().forEach(change -> all.add(converter.partitionOf(change.canonicalValues())));
    if (!hasOnlyNewPaths) {
      return all;
    }
    if (!plan.export().isPartitioned()) {
      return mode.replaces() ? all : Set.of();
    }
    Set<List<@Nullable Object>> found = index.partitionsAmong(all).orElse(null);
    if (found == null || mode.replaces()) {
      return requireNonNullElse(found, all);
    }
    existing.addAll(found);
    asText.retainAll(found);
    return asText;
  }

  private boolean mayHaveBeenPublished() {
    return plan.scan().partitions().stream()
        .flatMap(partition -> partition.files().stream())
        .anyMatch(file -> !isNewerThanTable(file.object()));
  }

  private boolean isNewerThanTable(StoredObject file) {
    return file.isStoredAfter(publishedBy);
  }

  private void compare(List<DataFile> liveFiles) {
    Map<List<@Nullable Object>, List<DataFile>> unvisited = new HashMap<>();
    for (DataFile file : liveFiles) {
      liveByPath.put(file.location(), file);
      List<@Nullable Object> partition =
          file.specId() == converter.spec().specId()
              ? DataFileConverter.partitionOf(file)
              : List.of(file.specId(), DataFileConverter.partitionOf(file));
      unvisited.computeIfAbsent(partition, unused -> new ArrayList<>()).add(file);
    }
    plan.export()
        .requireOneReading(
            plan.request(), values -> unvisited.containsKey(converter.partitionOf(values)));
    requireNoEmptyAsNull(unvisited);
    for (OrderedPartition change : plan.partitions()) {
      if (!speaksFor(
          change,
          unvisited.getOrDefault(converter.partitionOf(change.canonicalValues()), List.of()))) {
        continue;
      }
      if (change.removesPartition()) {
        ledgerChanges.add(IcebergLedger.Partition.removing(change.canonicalValues()));
        Optional.ofNullable(unvisited.remove(converter.partitionOf(change.canonicalValues())))
            .ifPresent(this::removePartition);
        continue;
      }
      List<DataFile> live = unvisited.remove(converter.partitionOf(change.canonicalValues()));
      if (!change.ordering().isSuperseded()) {
        apply(change, requireNonNullElse(live, List.of()));
      }
    }
    if (mode == WriteMode.OVERWRITE) {
      unvisited.values().forEach(this::removePartition);
    }
  }

  private boolean speaksFor(OrderedPartition change, List<DataFile> live) {
    return plan.request()
        .speaksFor(
            () ->
                live.stream()
                    .filter(file -> !snapshot.isWrittenByEngine(file))
                    .flatMap(file -> S3Uri.parse(file.location()).stream())
                    .map(S3Uri::parent)
                    .distinct()
                    .toList(),
            change.exported() != null && !change.exported().summary().isEmpty());
  }

  private void removePartition(List<DataFile> files) {
    removed.addAll(files);
    removedPartitions.add(snapshot.namedValuesOf(files.get(0)));
    replacedRows += rowsOf(files.stream());
  }

  /** A table can have the folder {@code k=} as null, which would stay beside the empty text. */
  private void requireNoEmptyAsNull(Map<List<@Nullable Object>, List<DataFile>> live) {
    for (List<String> values :
        mode == WriteMode.OVERWRITE ? List.<List<String>>of() : emptyAsNull()) {
      if (live.getOrDefault(converter.partitionOf(values), List.of()).stream()
          .anyMatch(file -> file.location().contains("=/"))) {
        throw ErrorCode.SCHEMA_CONFLICT.reject(
            "the table has the partition %s from a folder with an empty value, which is the empty text in this export. Only an overwrite can change that.",
            values);
      }
    }
  }

  private List<List<String>> emptyAsNull() {
    return plan.export().partitions().stream()
        .map(ExportPartition::canonicalValues)
        .filter(values -> values.contains(""))
        .map(
            values ->
                values.stream()
                    .map(value -> value.isEmpty() ? PartitionValues.NULL : value)
                    .toList())
        .toList();
  }

  private void apply(OrderedPartition change, List<DataFile> live) {
    List<String> values = change.canonicalValues();
    ExportPartition exported = change.exported();
    FileLedger surviving =
        change.ordering().surviving(() -> known.getOrDefault(values, FileLedger.EMPTY));
    List<ManifestEntry> own =
        exported == null
            ? List.of()
            : converter.entriesOf(exported.summary().files(), converter.partitionOf(values));
    int changesBefore = added.size() + removed.size();
    if (mode.replaces()) {
      requireLive(surviving);
      Set<String> ownPaths = own.stream().map(DataFile::location).collect(toSet());
      List<DataFile> replaced =
          live.stream().filter(file -> !surviving.files().containsKey(file.location())).toList();
      replaced.stream().filter(file -> !ownPaths.contains(file.location())).forEach(removed::add);
      replacedRows += rowsOf(replaced.stream());
      replacingRows += mode == WriteMode.OVERWRITE || !live.isEmpty() ? rowsOf(own.stream()) : 0;
    } else if (exported != null
        && !hasOnlyNewPaths
        && live.stream().anyMatch(snapshot::isWrittenByEngine)) {
      requireNotCompacted(exported, surviving);
    }
    for (ManifestEntry file : own) {
      boolean isKnown = surviving.files().containsKey(file.location());
      listsFilesAgain |= isKnown;
      if (liveByPath.containsKey(file.location())) {
        listedAgain.put(file.location(), file);
      } else if (!isKnown) {
        // An engine has compacted an appended file that is no longer live, so its rows are there.
        added.add(file);
      } else if (isNewerThanTable(file.object())) {
        findings.add(Rule.FILE_NAME_REUSED, file.location());
      }
    }
    List<@Nullable Object> partition = converter.partitionOf(values);
    if (!live.isEmpty()) {
      existing.add(partition);
    }
    if (added.size() + removed.size() > changesBefore) {
      changed.put(partition, ChangedPartitions.named(plan.export().keys().names(), values));
    }
    ledgerChanges.add(ledgerEntry(change, surviving));
  }

  private IcebergLedger.Partition ledgerEntry(OrderedPartition change, FileLedger surviving) {
    PartitionWatermarks after = change.ordering().watermarks();
    ExportPartition exported = change.exported();
    FileLedger own =
        exported == null || mode == WriteMode.OVERWRITE
            ? FileLedger.EMPTY
            : FileLedger.EMPTY
                .plus(exported.ledgerEntries(plan.request().export()))
                .withoutChecksums();
    if (after.isBlank()) {
      return IcebergLedger.Partition.removing(change.canonicalValues());
    }
    return mode == WriteMode.APPEND
        ? new IcebergLedger.Partition(change.canonicalValues(), null, after.appended(), own, true)
        : new IcebergLedger.Partition(
            change.canonicalValues(),
            after.replaced(),
            after.appended(),
            surviving.plus(own.files()),
            false);
  }

  private static long rowsOf(Stream<? extends DataFile> files) {
    return files.mapToLong(DataFile::recordCount).sum();
  }

  /** A file that the table has already gets a new entry only if its metrics or its rows differ. */
  private void compareListedAgain() {
    Set<String> differing = ConcurrentHashMap.newKeySet();

    List<DataFile> older =
        listedAgain.keySet().stream().map(path -> requireNonNull(liveByPath.get(path))).toList();
    snapshot.forEachWithMetrics(
        snapshot.table().currentSnapshot(),
        older,
        entry -> {
          ManifestEntry file = requireNonNull(listedAgain.get(entry.location()));
          if (!converter.isSameEntry(entry, file) || times.isStoredAgain(entry, file.object())) {
            differing.add(file.location());
          }
        });
    long rowsDeletedUpTo = older.isEmpty() ? -1 : snapshot.rowsDeletedUpTo();
    for (DataFile entry : older) {
      ManifestEntry file = requireNonNull(listedAgain.get(entry.location()));
      // A file that is listed again gets back the rows that an engine deleted from it.
      if (differing.contains(file.location())
          || (mode.replaces()
              && requireNonNullElse(entry.dataSequenceNumber(), 0L) <= rowsDeletedUpTo)) {
        removed.add(entry);
        added.add(file);
        changed.computeIfAbsent(
            DataFileConverter.partitionOf(file), unused -> snapshot.namedValuesOf(file));
      }
    }
  }

  /** The ledger omits the last overwrite's files, so they look new once an engine compacts them. */
  private void requireNotCompacted(ExportPartition exported, FileLedger known) {
    ExportVersion overwrite = plan.current().order().floor();
    for (var file : exported.summary().files()) {
      String path = file.uri().toString();
      if (overwrite != null
          && !file.object().storedAt().isAfter(overwrite.storedAt())
          && !liveByPath.containsKey(path)
          && !known.files().containsKey(path)) {
        throw ErrorCode.LAYOUT_INVALID.reject(
            "%s is as old as the table's last overwrite, whose files an engine has since rewritten,"
                + " so its rows may be there already. List only the new files in the append, or"
                + " publish an overwrite.",
            path);
      }
    }
  }

  private void requireLive(FileLedger surviving) {
    for (String path : surviving.files().keySet()) {
      if (!liveByPath.containsKey(path)) {
        throw ErrorCode.LAYOUT_INVALID.reject(
            "an engine has rewritten %s, a newer export's file, so this late export cannot tell its"
                + " rows from the older ones. Publish a newer overwrite instead.",
            path);
      }
    }
  }

  List<ManifestEntry> added() {
    return added;
  }

  /** A file that moves between partitions is removed twice. */
  List<DataFile> removed() {
    return removed.stream().distinct().toList();
  }

  /** Null if engines have deleted rows, which the files' counts include. */
  @Nullable Long replacedRows() {
    return replacedRows > 0 && snapshot.rowsDeletedUpTo() >= 0 ? null : replacedRows;
  }

  long replacingRows() {
    return replacingRows;
  }

  /** Whether it has read many earlier files' entries that a {@link FileIndex} could have saved. */
  boolean wantsIndex() {
    return wantsIndex;
  }

  boolean isSeparableAppend() {
    return mode == WriteMode.APPEND && !listsFilesAgain && listedAgain.isEmpty();
  }

  FileTimes times() {
    return times;
  }

  Optional<RewrittenFiles.Found> rewritten(StagedFileIo files) {
    return new RewrittenFiles(snapshot, files, converter, times).among(added, hasOnlyNewPaths);
  }

  List<IcebergLedger.Partition> ledgerChanges() {
    return ledgerChanges;
  }

  ChangedPartitions partitions() {
    ChangedPartitions all =
        new ChangedPartitions(new ArrayList<>(), new ArrayList<>(), removedPartitions);
    changed.forEach(
        (partition, named) ->
            (existing.contains(partition) ? all.updated() : all.added()).add(named));
    return plan.export().isPartitioned() ? all : ChangedPartitions.NONE;
  }
}
