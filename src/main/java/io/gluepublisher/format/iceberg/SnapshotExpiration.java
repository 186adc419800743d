package io.gluepublisher.format.iceberg;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/** Keeps a table's history bounded. It only ever names metadata for deletion. */
final class SnapshotExpiration {
  static final int MAX_SNAPSHOTS = 30;

  private SnapshotExpiration() {}

  /**
   * Removes the oldest snapshots with no tag or branch, and gives the files that only expired ones
   * used.
   */
  static List<String> expire(StagedTableOperations table) {
    Set<Long> named =
        table.current().refs().values().stream().map(SnapshotRef::snapshotId).collect(toSet());
    List<Snapshot> all = table.current().snapshots();
    table.expire(
        all.subList(0, Math.max(0, all.size() - MAX_SNAPSHOTS)).stream()
            .filter(snapshot -> !named.contains(snapshot.snapshotId()))
            .toList());
    if (table.expired().isEmpty()) {
      return List.of();
    }
    // A manifest passes from parent to child, so one that is shared is in a snapshot next to a gap.
    TableMetadata kept = table.current();
    Set<Long> parentsOfKept = kept.snapshots().stream().map(Snapshot::parentId).collect(toSet());
    Set<Long> parentsOfExpired = table.expired().stream().map(Snapshot::parentId).collect(toSet());
    Set<String> unused = filesOf(table.expired(), table.io());
    unused.removeAll(
        filesOf(
            kept.snapshots().stream()
                .filter(
                    each ->
                        each.parentId() == null
                            || kept.snapshot(each.parentId()) == null
                            || !parentsOfKept.contains(each.snapshotId())
                            || parentsOfExpired.contains(each.snapshotId()))
                .toList(),
            table.io()));
    return List.copyOf(unused);
  }

  /** The metadata files that {@code before} refers to and {@code after} does not. */
  static List<String> superseded(TableMetadata before, TableMetadata after) {
    Set<String> unused = metadataFilesOf(before);
    unused.removeAll(metadataFilesOf(after));
    return List.copyOf(unused);
  }

  private static Set<String> metadataFilesOf(TableMetadata table) {
    Set<String> files = new TreeSet<>();
    table.previousFiles().forEach(entry -> files.add(entry.file()));

    return files;
  }

  private static Set<String> filesOf(List<Snapshot> snapshots, FileIO io) {
    Set<String> files = new TreeSet<>();
    for (Snapshot snapshot : snapshots) {
      files.add(snapshot.manifestListLocation());
      snapshot.allManifests(io).forEach(manifest -> files.add(manifest.path()));
    }
    return files;
  }
}
