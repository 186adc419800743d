package io.gluepublisher.format.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gluepublisher.common.Upload;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.table.IcebergParameters;
import io.gluepublisher.table.MetadataFolders;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.state.StateCodec;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.FileIO;

/** Reads and stages a table's metadata file, and finds the objects that one reaches. */
final class MetadataFiles {
  private MetadataFiles() {}

  static TableMetadata read(TableDefinition table, StagedFileIo files) {
    String location = table.parameters().getOrDefault(IcebergParameters.METADATA_LOCATION, "");
    return IcebergErrors.reading(() -> TableMetadataParser.read(files, location));
  }

  static String nextLocation(StagedTableOperations table) {
    String sequence = String.format(Locale.ROOT, "%05d-", table.current().lastSequenceNumber());
    return table.metadataFileLocation(sequence + UUID.randomUUID() + ".metadata.json");
  }

  /**
   * The metadata file, and all else that was staged. It has a copy of the Glue parameters, which an
   * engine's commit can drop.
   */
  static List<Upload> uploads(
      StagedTableOperations table,
      StagedFileIo files,
      String location,
      Map<String, String> parameters) {
    Map<String, String> copy = new HashMap<>(parameters);
    copy.keySet().retainAll(StateCodec.RECOVERABLE);
    table.change(
        builder ->
            builder.removeProperties(Set.copyOf(StateCodec.RECOVERABLE)).setProperties(copy));
    files.write(location, TableMetadataParser.toJson(table.current()).getBytes(UTF_8));
    return files.uploads();
  }

  /**
   * The older metadata files and the index segments that {@code before} refers to and {@code after}
   * does not.
   */
  static Set<String> superseded(
      TableMetadata before, TableMetadata after, MetadataFolders folders) {
    Set<String> unused = logAndIndexOf(before, folders);
    unused.removeAll(logAndIndexOf(after, folders));
    return unused;
  }

  private static Set<String> logAndIndexOf(TableMetadata table, MetadataFolders folders) {
    Set<String> files = new HashSet<>();
    table.previousFiles().forEach(entry -> files.add(entry.file()));
    StoredIndex.of(table)
        .ifPresent(
            index ->
                index
                    .segments()
                    .forEach(segment -> files.add(segment.in(folders.privateFolder()).toString())));
    return files;
  }

  /** All but the data files. */
  static Set<String> reachedBy(TableMetadata table, StagedFileIo io, MetadataFolders folders) {
    Set<String> files = logAndIndexOf(table, folders);
    Optional.ofNullable(table.metadataFileLocation()).ifPresent(files::add);
    files.addAll(LedgerSegments.of(table));
    table.statisticsFiles().forEach(file -> files.add(file.path()));
    table.partitionStatisticsFiles().forEach(file -> files.add(file.path()));
    files.addAll(reachedBy(table.snapshots(), io));
    return files;
  }

  /** A manifest list that is gone or damaged reaches nothing. */
  static Set<String> reachedBy(List<Snapshot> snapshots, FileIO io) {
    Set<String> files = new HashSet<>();
    for (Snapshot snapshot : snapshots) {
      files.add(snapshot.manifestListLocation());
      try {
        IcebergErrors.reading(() -> snapshot.allManifests(io))
            .forEach(manifest -> files.add(manifest.path()));
      } catch (ExportRejectedException e) {
        if (e.code() != ErrorCode.FILE_MISSING) {
          throw e;
        }
      }
    }
    return files;
  }
}
