package io.gluepublisher.plan;

import io.gluepublisher.catalog.BasicStatistics;
import io.gluepublisher.catalog.CatalogColumn;
import io.gluepublisher.catalog.StorageFormat;
import io.gluepublisher.report.PartitionCounts;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.schema.Change;
import io.gluepublisher.state.FileDigest;
import io.gluepublisher.state.PartitionWatermarks;
import io.gluepublisher.state.PreviousRows;
import io.gluepublisher.storage.S3Uri;
import io.gluepublisher.storage.Upload;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a table format stores for a {@link TablePlan}.
 *
 * @param watermarks those of an unpartitioned table
 * @param uploads what must be in S3 before the table points at it
 * @param obsolete metadata that nothing needs once the table is committed
 */
public record FormatPlan(
    GlueEntry entry,
    PartitionWatermarks watermarks,
    Totals totals,
    PartitionWrites partitions,
    List<Upload> uploads,
    List<S3Uri> obsolete,
    Undo undo) {

  /**
   * The table's figures.
   *
   * @param statistics the whole table's, if they are exact
   * @param files the digest of an unpartitioned Hive table's folder
   * @param changes what only this format has to tell
   */
  public record Totals(
      Optional<BasicStatistics> statistics,
      PartitionCounts partitions,
      RowCounts rows,
      @Nullable FileDigest files,
      List<Change> changes) {}

  /**
   * What a rollback will need.
   *
   * @param retained metadata that the table no longer points at
   * @param isSeparable it is an append, and the format can later tell its files from all others
   */
  public record Undo(PreviousRows rows, List<S3Uri> retained, boolean isSeparable) {}

  /**
   * The parts of the table's entry in Glue that depend on its format.
   *
   * @param snapshotFolders the folders of earlier exports that can still be queried
   * @param properties those in the format's own metadata
   */
  public record GlueEntry(
      StorageFormat format,
      String location,
      List<CatalogColumn> columns,
      Map<String, String> parameters,
      List<S3Uri> snapshotFolders,
      Map<String, String> properties) {}

  /** The table's and the partitions' uploads. */
  public List<S3Uri> allUploads() {
    return Stream.concat(
            uploads.stream(), partitions.puts().stream().flatMap(put -> put.uploads().stream()))
        .map(Upload::uri)
        .toList();
  }
}
