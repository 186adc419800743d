package io.gluepublisher.table.plan;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.scan.FileLayout;
import io.gluepublisher.schema.PartitionValues;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/**
 * Refuses to take over a table whose partitions have other values than their folders spell. Their
 * files would be read under both values, or change theirs.
 */
public record ForeignPartitions(
    TableRequest request, CurrentTable current, PartitionedScan export) {

  /**
   * An overwrite replaces them all, and only {@code catalog_tables} promises to keep their values.
   */
  public boolean matter() {
    return !current.isOurs()
        && !current.keys().fields().isEmpty()
        && (request.isFromCatalog() || !request.isOverwrite());
  }

  /** {@code folders} are those of the table's partitions, by their values in Glue. */
  public void requireSpelled(Map<List<String>, Optional<S3Uri>> folders) {
    NavigableSet<S3Uri> own = new TreeSet<>();
    export.partitions().forEach(partition -> own.add(partition.summary().folder()));
    if (request.isFromCatalog()) {
      own.add(request.table().location());
    }
    folders.forEach(
        (values, found) -> {
          S3Uri folder = found.orElse(null);
          if (folder == null || !overlaps(folder, own) || spells(folder, values)) {
            return;
          }
          // An overwrite corrects a value that another tool has left percent-encoded.
          boolean isEncoded = spells(folder, values.stream().map(PartitionValues::decode).toList());
          if (!isEncoded || !request.isOverwrite()) {
            throw ErrorCode.TABLE_NOT_OWNED.reject(
                "the table's partition %s is in %s, whose folders spell other values. Publish all of the table at once%s, which gives it the folders' values, or use another name.",
                values,
                folder,
                isEncoded || !request.isFromCatalog() ? "" : " without catalog_tables");
          }
        });
  }

  private static boolean overlaps(S3Uri folder, NavigableSet<S3Uri> others) {
    S3Uri next = others.ceiling(folder);
    return (next != null && folder.contains(next))
        || folder.foldersAbove().anyMatch(others::contains);
  }

  private boolean spells(S3Uri folder, List<String> values) {
    return FileLayout.valuesOf(folder, request.table(), current.keys().names())
        .map(this::normalized)
        .equals(Optional.of(normalized(values)));
  }

  private List<String> normalized(List<String> values) {
    List<String> all = values.stream().map(request.settings().partitions()::asNull).toList();
    return PartitionedScan.canonical(all, current.keys()).orElse(all);
  }
}
