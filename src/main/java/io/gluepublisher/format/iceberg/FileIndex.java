package io.gluepublisher.format.iceberg;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.aws.Services;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.source.export.ExportOrder;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.table.state.StateCodec;
import io.gluepublisher.table.state.TableOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Hashes of every path and partition that a table has had since its last overwrite. A partial
 * export that is not among them reads no manifest, and an append no ledger either. It may name too
 * much, and may be lost at any time. {@link FileIndexWriter} keeps it up to date.
 */
final class FileIndex {
  private final Services aws;
  private final S3Uri folder;

  /** Of the files that engines have added since its last update. */
  private final Set<Long> recent = new HashSet<>();

  private final Map<HashSegment, long[]> fetched = new ConcurrentHashMap<>();
  private final Map<List<Long>, Set<Long>> answers = new HashMap<>();

  /** Null if the table has none, or one that has proved unusable. */
  private @Nullable StoredIndex stored;

  private FileIndex(Services aws, S3Uri folder) {
    this.aws = aws;
    this.folder = folder;
  }

  static FileIndex open(
      Services aws, TableRequest request, StagedFileIo files, @Nullable TableMetadata table) {
    FileIndex index = new FileIndex(aws, request.metadataFolders().orElseThrow().privateFolder());
    if (table != null && !request.isOverwrite()) {
      SnapshotReader reader = new SnapshotReader(table, files, aws.executor());
      Snapshot export = reader.lastExport();
      index.stored =
          StoredIndex.of(table)
              .filter(
                  stored ->
                      export != null && stored.basis().equals(StoredIndex.Basis.of(table, export)))
              .orElse(null);
      if (index.stored != null) {
        reader.addedByOthersSince(export).stream()
            .flatMapToLong(FileIndex::hashesOf)
            .forEach(index.recent::add);
      }
    }
    return index;
  }

  /** Whether it proves that no export or engine has added any of these files. */
  boolean lacksAllOf(TableScan scan, TableOrder history) {
    return stored != null
        && (stored.complete() || areStoredAfter(history.floor(), scan))
        && among(hashesOf(scan).boxed().toList()).filter(Set::isEmpty).isPresent();
  }

  private static boolean areStoredAfter(@Nullable ExportVersion overwrite, TableScan scan) {
    return overwrite == null
        || scan.partitions().stream()
            .flatMap(partition -> partition.files().stream())
            .allMatch(file -> file.object().storedAt().isAfter(overwrite.storedAt()));
  }

  /** Whether it proves that no newer export has replaced a partition. */
  boolean hasNoReplacementAfter(ExportOrder export) {
    return stored != null
        && export instanceof ExportVersion
        && !export.isOlderThan(stored.replaced());
  }

  /** Those of the partitions that have had files. Empty if there is no index. */
  Optional<Set<List<@Nullable Object>>> partitionsAmong(Set<List<@Nullable Object>> partitions) {
    return among(partitions.stream().map(FileIndex::hashOf).toList())
        .map(
            found ->
                partitions.stream()
                    .filter(partition -> found.contains(hashOf(partition)))
                    .collect(toSet()));
  }

  private Optional<Set<Long>> among(List<Long> hashes) {
    return use(index -> answers.computeIfAbsent(hashes, unused -> search(index, hashes)));
  }

  /** Empty if there is no index. One that cannot be read counts as none from then on. */
  <T> Optional<T> use(Function<StoredIndex, T> work) {
    try {
      return Optional.ofNullable(stored).map(work);
    } catch (ExportRejectedException e) {
      stored = null;
      return Optional.empty();
    }
  }

  private Set<Long> search(StoredIndex index, List<Long> hashes) {
    Set<Long> found = new HashSet<>(hashes);
    found.retainAll(recent);
    if (!hashes.isEmpty()) {
      aws.executor()
          .map(index.segments(), segment -> search(segment, hashes))
          .forEach(found::addAll);
    }
    return found;
  }

  private List<Long> search(HashSegment segment, List<Long> hashes) {
    if (fetched.containsKey(segment) || segment.isSmallFor(hashes.size())) {
      long[] all = read(segment);
      return hashes.stream().filter(hash -> Arrays.binarySearch(all, hash) >= 0).toList();
    }
    List<Boolean> held =
        aws.executor()
            .map(
                hashes,
                hash ->
                    segment.mayHold(hash, aws.storage(), folder).orElseThrow(FileIndex::unusable));
    return IntStream.range(0, hashes.size()).filter(held::get).mapToObj(hashes::get).toList();
  }

  /** Only for work that is given to {@link #use}. */
  long[] read(HashSegment segment) {
    long[] all = fetched.get(segment);
    if (all == null) {
      all = segment.read(aws.storage(), folder).orElseThrow(FileIndex::unusable);
      fetched.put(segment, all);
    }
    return all;
  }

  private static PublishException unusable() {
    return StateCodec.damaged("the file index");
  }

  LongStream recent() {
    return recent.stream().mapToLong(Long::longValue);
  }

  static LongStream hashesOf(TableScan scan) {
    return scan.files().mapToLong(file -> HashSegment.hash(file.toString()));
  }

  static LongStream hashesOf(DataFile file) {
    return LongStream.of(
        HashSegment.hash(file.location()), hashOf(DataFileConverter.partitionOf(file)));
  }

  static long hashOf(List<@Nullable Object> partition) {
    // Quoted, so that a null differs from the text "null".
    return HashSegment.hash(
        partition.stream()
            .map(value -> value == null ? "" : "'" + value + "'")
            .collect(joining(",")));
  }
}
