package io.gluepublisher.format.iceberg;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.table.plan.ExportPlan;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;

/**
 * Brings up to date the metadata of a table that was published before there were ledger segments
 * and last paths.
 */
final class OlderMetadata {
  private OlderMetadata() {}

  /**
   * Whether the ledger is one file in the table's location, where engines take it for an orphan.
   */
  static boolean hasLedgerOutside(List<String> segments, S3Uri privateFolder) {
    return !segments.stream().allMatch(segment -> segment.startsWith(privateFolder.toString()));
  }

  /**
   * The paths that exports have listed. Empty if an engine has compacted files, which leaves no
   * path.
   */
  static Optional<Stream<String>> listedPaths(SnapshotReader table, LedgerSegments ledger) {
    List<DataFile> live = table.allFiles();
    return live.stream().anyMatch(table::isWrittenByEngine)
        ? Optional.empty()
        : Optional.of(
            Stream.concat(
                live.stream().map(DataFile::location), ledger.read().dataFiles().stream()));
  }

  /** Whether the table was placed over the exporter's files. */
  static boolean liesOverExports(TableMetadata table, ExportPlan plan) {
    return S3Uri.parse(table.location())
        .map(S3Uri::asFolder)
        .filter(
            location ->
                TableLocationCheck.exportIn(location, plan).isPresent()
                    || SnapshotWriter.exportFolders(table).stream().anyMatch(location::contains))
        .isPresent();
  }
}
