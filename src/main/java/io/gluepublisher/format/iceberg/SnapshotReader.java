package io.gluepublisher.format.iceberg;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.Heap;
import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.report.ChangedPartitions;
import io.gluepublisher.schema.PartitionValues;
import io.gluepublisher.table.BasicStatistics;
import io.gluepublisher.table.plan.ExportPlan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.ManifestEvaluator;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Reads the manifests of a table's snapshots. Files come without their metrics, which are large.
 */
record SnapshotReader(TableMetadata table, FileIO io, BoundedExecutor executor) {
  private static final List<String> WITHOUT_METRICS =
      List.of(
          "content", "file_path", "file_format", "partition", "record_count", "file_size_in_bytes");

  /** An estimate of what reading a manifest allocates. */
  private static final int BYTES_PER_MANIFEST_BYTE = 10;

  /**
   * The current snapshot's files in at least the wanted partitions; for an overwrite, all.
   *
   * @param oneEach it is enough to find one file of each partition
   */
  List<DataFile> liveFiles(
      ExportPlan plan,
      DataFileConverter converter,
      Set<List<@Nullable Object>> wanted,
      boolean oneEach) {
    List<ManifestFile> manifests = live(snapshot -> snapshot.dataManifests(io));
    boolean hasOneSpec =
        manifests.stream().allMatch(each -> each.partitionSpecId() == table.defaultSpecId());
    if (plan.keepsOldRows() && !hasOneSpec) {
      throw ErrorCode.SCHEMA_CONFLICT.reject(
          "an engine has added files under other partition keys to the Iceberg table. Publish a"
              + " newer overwrite.");
    }
    if (plan.request().isOverwrite() || manifests.isEmpty()) {
      return filesIn(manifests);
    }
    if (wanted.isEmpty()) {
      return List.of();
    }
    var filter =
        ManifestEvaluator.forPartitionFilter(converter.covering(wanted), table.spec(), true);
    List<ManifestFile> covering = manifests.stream().filter(filter::eval).toList();
    if (!oneEach) {
      return filesIn(covering);
    }
    // The newest manifest comes first, and mostly has the partitions that appends go to.
    List<DataFile> files = new ArrayList<>(filesIn(covering.stream().limit(1).toList()));
    if (!files.stream().map(DataFileConverter::partitionOf).collect(toSet()).containsAll(wanted)) {
      files.addAll(filesIn(covering.stream().skip(1).toList()));
    }
    return files;
  }

  /**
   * Reads some of a snapshot's files again, with their metrics, and gives them one by one from any
   * thread.
   */
  void forEachWithMetrics(
      @Nullable Snapshot snapshot, Collection<DataFile> files, Consumer<DataFile> action) {
    if (snapshot == null || files.isEmpty()) {
      return;
    }
    Set<String> manifests = files.stream().map(DataFile::manifestLocation).collect(toSet());
    Set<String> paths = files.stream().map(DataFile::location).collect(toSet());
    Consumer<DataFile> ifWanted =
        file -> Optional.of(file).filter(own -> paths.contains(own.location())).ifPresent(action);
    executor.forEach(
        snapshot.dataManifests(io).stream()
            .filter(each -> manifests.contains(each.path()))
            .toList(),
        manifest -> forEachWithMetrics(manifest, ifWanted));
  }

  void forEachWithMetrics(ManifestFile manifest, Consumer<DataFile> action) {
    read(manifest, List.of("*"), action);
  }

  /** The folders of the current snapshot's exported files, oldest first. */
  List<S3Uri> folders() {
    return allFiles().stream()
        .filter(file -> !isWrittenByEngine(file))
        .sorted(comparing(file -> requireNonNullElse(file.dataSequenceNumber(), 0L)))
        .flatMap(file -> S3Uri.parse(file.location()).stream())
        .map(S3Uri::parent)
        .distinct()
        .toList();
  }

  List<DataFile> allFiles() {
    return filesIn(live(snapshot -> snapshot.dataManifests(io)));
  }

  /** Gives the current snapshot's files from any thread, each manifest through its own FileIO. */
  void forEachFile(Function<String, FileIO> ioOf, Consumer<DataFile> action) {
    executor.forEach(
        live(snapshot -> snapshot.dataManifests(io)),
        manifest ->
            new SnapshotReader(table, ioOf.apply(manifest.path()), executor)
                .read(manifest, WITHOUT_METRICS, action));
  }

  long manifestBytes() {
    return live(snapshot -> snapshot.dataManifests(io)).stream()
        .mapToLong(ManifestFile::length)
        .sum();
  }

  /**
   * The newest export's snapshot among the current one and its ancestors. One with no last path
   * does not count.
   */
  @Nullable Snapshot lastExport() {
    return ancestors()
        .filter(snapshot -> snapshot.summary().containsKey(LastPath.PROPERTY))
        .findFirst()
        .orElse(null);
  }

  /**
   * The files that have been added since {@link #lastExport}, unless there were only compactions.
   */
  List<DataFile> addedByOthersSince(@Nullable Snapshot export) {
    boolean mayHaveAdded =
        export == null
            || ancestors()
                .takeWhile(snapshot -> snapshot.snapshotId() != export.snapshotId())
                .anyMatch(snapshot -> !DataOperations.REPLACE.equals(snapshot.operation()));
    return mayHaveAdded ? onlyIn(table.currentSnapshot(), export) : List.of();
  }

  private Stream<Snapshot> ancestors() {
    return Stream.iterate(
        table.currentSnapshot(),
        Objects::nonNull,
        snapshot -> snapshot.parentId() == null ? null : table.snapshot(snapshot.parentId()));
  }

  /** The files that one snapshot has and another has not, or has from another commit. */
  List<DataFile> onlyIn(@Nullable Snapshot one, @Nullable Snapshot other) {
    Function<DataFile, String> identity = file -> file.dataSequenceNumber() + " " + file.location();
    Set<String> others =
        filesIn(manifestsOnlyIn(other, one)).stream().map(identity).collect(toSet());
    return Lists.without(
        filesIn(manifestsOnlyIn(one, other)), file -> others.contains(identity.apply(file)));
  }

  private List<ManifestFile> manifestsOnlyIn(@Nullable Snapshot one, @Nullable Snapshot other) {
    Set<ManifestFile> shared = other == null ? Set.of() : Set.copyOf(other.dataManifests(io));
    return one == null
        ? List.of()
        : one.dataManifests(io).stream().filter(manifest -> !shared.contains(manifest)).toList();
  }

  boolean isWrittenByEngine(DataFile file) {
    return file.location().startsWith(table.location() + "/");
  }

  /** The highest {@code sequence_number} of a delete manifest; negative if there is none. */
  long rowsDeletedUpTo() {
    return live(snapshot -> snapshot.deleteManifests(io)).stream()
        .mapToLong(ManifestFile::sequenceNumber)
        .max()
        .orElse(-1);
  }

  /** Empty if there are row deletes, which make the summary's totals too high. */
  Optional<BasicStatistics> statistics() {
    Snapshot snapshot = table.currentSnapshot();
    if (snapshot == null) {
      return Optional.of(BasicStatistics.ZERO);
    }
    List<Long> totals =
        Stream.of(
                SnapshotSummary.TOTAL_RECORDS_PROP,
                SnapshotSummary.TOTAL_DATA_FILES_PROP,
                SnapshotSummary.TOTAL_FILE_SIZE_PROP)
            .map(snapshot.summary()::get)
            .filter(Objects::nonNull)
            .map(Long::valueOf)
            .toList();
    return totals.size() < 3 || rowsDeletedUpTo() >= 0
        ? Optional.empty()
        : Optional.of(new BasicStatistics(totals.get(0), totals.get(1), totals.get(2)));
  }

  private List<ManifestFile> live(Function<Snapshot, List<ManifestFile>> manifests) {
    return Stream.ofNullable(table.currentSnapshot())
        .map(manifests)
        .flatMap(List::stream)
        .filter(manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles())
        .toList();
  }

  private List<DataFile> filesIn(List<ManifestFile> manifests) {
    return executor.flatMap(manifests, this::read);
  }

  private List<DataFile> read(ManifestFile manifest) {
    List<DataFile> files = new ArrayList<>();
    read(manifest, WITHOUT_METRICS, files::add);
    return files;
  }

  private void read(ManifestFile manifest, List<String> columns, Consumer<DataFile> action) {
    try (Heap.Reservation unused = Heap.reserve(BYTES_PER_MANIFEST_BYTE * manifest.length());
        ManifestReader<DataFile> reader =
            ManifestFiles.read(manifest, io, table.specsById()).select(columns)) {
      reader.forEach(action);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Nullable Long rows() {
    return statistics().map(BasicStatistics::rows).orElse(null);
  }

  /** A file's partition values, as a folder would spell them. */
  List<String> valuesOf(DataFile file) {
    List<@Nullable Object> values = DataFileConverter.partitionOf(file);
    List<Types.NestedField> fields = table.spec(file.specId()).partitionType().fields();
    List<String> texts = new ArrayList<>();
    for (Object value : values) {
      org.apache.iceberg.types.Type type = fields.get(texts.size()).type();
      String text =
          value == null ? PartitionValues.NULL : Transforms.identity().toHumanString(type, value);
      texts.add(
          value != null && type instanceof Types.TimestampType ? text.replace('T', ' ') : text);
    }
    return texts;
  }

  Map<List<String>, Optional<S3Uri>> partitionFolders(Predicate<List<String>> isWanted) {
    return allFiles().stream()
        .filter(file -> isWanted.test(valuesOf(file)))
        .collect(
            toMap(
                this::valuesOf,
                file ->
                    S3Uri.parse(file.location())
                        .filter(unused -> !isWrittenByEngine(file))
                        .map(S3Uri::parent),
                (one, other) -> one.or(() -> other)));
  }

  Map<String, String> namedValuesOf(DataFile file) {
    return ChangedPartitions.named(
        table.spec(file.specId()).fields().stream().map(PartitionField::name).toList(),
        valuesOf(file));
  }
}
