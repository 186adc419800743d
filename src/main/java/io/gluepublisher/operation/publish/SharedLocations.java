package io.gluepublisher.operation.publish;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.aws.glue.GlueDatabases;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.state.StateCodec;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the other tables in a new table's database that read its files. It makes no call, so it
 * knows only the export's own tables and those that were prefetched.
 */
final class SharedLocations {
  private final GlueDatabases databases;
  private final Map<S3Uri, List<TableRequest>> byLocation;

  /** What these tables read now is about to be replaced. */
  private final Set<TableName> overwritten;

  /** The requests are those of all shards. */
  SharedLocations(List<TableRequest> requests, GlueDatabases databases) {
    this.databases = databases;
    byLocation = requests.stream().collect(groupingBy(request -> request.table().location()));
    overwritten =
        requests.stream()
            .filter(TableRequest::isOverwrite)
            .map(TableRequest::name)
            .collect(toSet());
  }

  List<TableName> readersOf(TableRequest request, TableScan scan) {
    TableName name = request.name();
    List<TableRequest> sameLocation =
        byLocation.getOrDefault(request.table().location(), List.of());
    Set<S3Uri> files = sameLocation.size() > 1 ? scan.files().collect(toSet()) : Set.of();
    Stream<TableName> inExport =
        sameLocation.stream()
            .filter(other -> hasAnyOf(other.table(), files))
            .map(TableRequest::name);
    Stream<TableName> inCatalog =
        databases.firstPageOf(name.database()).entrySet().stream()
            .filter(other -> !overwritten.contains(other.getKey()))
            .filter(
                other ->
                    pointsAt(other.getValue(), scan) || showsSameExport(other.getValue(), request))
            .map(Map.Entry::getKey);
    return Stream.concat(inExport, inCatalog)
        .filter(other -> other.database().equals(name.database()) && !other.equals(name))
        .distinct()
        .toList();
  }

  /** A folder's listing gives each file to one table, so only a manifest can give it to two. */
  private static boolean hasAnyOf(ExportTable table, Set<S3Uri> files) {
    return table.contents() instanceof TableContents.Listed listed
        ? listed.files().stream().anyMatch(files::contains)
        : table.contents() instanceof TableContents.WholeFolder
            && files.stream().anyMatch(table.location()::contains);
  }

  /**
   * An unpartitioned Hive table points at its files' common folder, which may be below the root.
   */
  private static boolean pointsAt(CatalogTable table, TableScan scan) {
    return table
        .definition()
        .storage()
        .folder()
        .filter(
            folder ->
                folder.equals(scan.root())
                    || (scan.keys().isEmpty()
                        && folder.equals(scan.partitions().get(0).location())))
        .isPresent();
  }

  /** A symlink or Iceberg table's files are not in Glue, but its last export and its source are. */
  private static boolean showsSameExport(CatalogTable table, TableRequest request) {
    Export export = request.export();
    Map<String, String> parameters = table.parameters();
    try {
      return export.uri().toString().equals(parameters.get(StateCodec.MANIFEST))
          && requireNonNullElse(export.details().id(), export.identity().toString())
              .equals(parameters.get(StateCodec.EXPORT_ID))
          && StateCodec.tableState(parameters)
              .filter(state -> state.source().isSameAs(request.table().source()))
              .isPresent();
    } catch (ExportRejectedException e) {
      // Another table's damaged state must not stop this one.
      return false;
    }
  }
}
