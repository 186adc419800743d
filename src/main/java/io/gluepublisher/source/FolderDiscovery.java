package io.gluepublisher.source;

import static java.util.stream.Collectors.joining;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.RouteArea;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.SafeText;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportOrder;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.FileRole;
import io.gluepublisher.source.export.IgnoredObject;
import io.gluepublisher.source.export.ReadResult;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.source.export.TableFolder;
import io.gluepublisher.source.export.WriteMode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;

/** The tables in a folder, inferred from its layout. */
public record FolderDiscovery(
    S3Uri uri, List<ExportTable> tables, List<IgnoredObject> ignored, List<S3Uri> manifests) {
  /**
   * Enough to show that a table's file is not alone, at a cost that a folder's size does not raise.
   */
  private static final int MAX_NEIGHBOURS = 3;

  /** A folder published by hand: its current contents, with no position in the order of exports. */
  public static Export byHand(S3Uri uri, SourceContext context) {
    FolderDiscovery folder = of(uri, context, uri);
    if (folder.tables.isEmpty()) {
      throw ErrorCode.FILE_MISSING.reject(
          "%s contains no table: %s. Check the URI.", uri, folder.whyEmpty());
    }
    return exportOf(uri, folder);
  }

  /** The same for a folder that is published on a schedule, where having no table is no fault. */
  public static ReadResult scanned(S3Uri uri, SourceContext context) {
    FolderDiscovery folder = of(uri, context, uri);
    return folder.tables.isEmpty()
        ? new IgnoredObject(uri, "it contains no table: " + folder.whyEmpty())
        : exportOf(uri, folder);
  }

  private static Export exportOf(S3Uri uri, FolderDiscovery folder) {
    Instant newest =
        folder.tables.stream()
            .flatMap(table -> ((TableContents.Found) table.contents()).candidates().stream())
            .map(StoredObject::storedAt)
            .max(Instant::compareTo)
            .orElseThrow();
    String listings =
        folder.tables.stream()
            .map(table -> table.listingHash().orElseThrow().toString())
            .collect(joining());
    UUID id = Export.hash(listings);
    return new Export(
        uri,
        id,
        new ExportOrder.ByHand(),
        newest,
        Export.Details.ofFolder(folder.manifests),
        folder.tables,
        folder.ignored);
  }

  /** The export in a marker file's folder. The marker's LastModified is the export's time. */
  static ReadResult markedBy(StoredObject marker, SourceContext context) {
    FolderDiscovery folder = of(marker.uri().parent(), context, marker.uri());
    if (!folder.tables.isEmpty()) {
      return Export.of(marker, null, folder.tables, folder.ignored);
    }
    if (folder.ignored.isEmpty()) {
      throw context.missing(
          marker,
          "there is no data file beside %s. Check that the export wrote some.",
          marker.uri());
    }
    return new IgnoredObject(marker.uri(), "its folder contains no table: " + folder.whyEmpty());
  }

  private static FolderDiscovery of(S3Uri uri, SourceContext context, S3Uri marker) {
    NavigableMap<S3Uri, StoredObject> listing = new TreeMap<>();
    Set<S3Uri> innerRoutes = new TreeSet<>();
    Optional<RouteArea> route = Optional.ofNullable(context.allowed().route());
    for (StoredObject object : context.list(uri)) {
      route
          .flatMap(own -> own.innerRouteOf(object.uri()))
          .ifPresentOrElse(innerRoutes::add, () -> listing.put(object.uri(), object));
    }
    TableGrouping grouping = new TableGrouping(uri, listing.values(), marker, context);
    if (grouping.tables().keySet().stream().anyMatch(table -> isPartOfOnePartition(uri, table))) {
      return of(uri.parent(), context, marker);
    }
    grouping.resolve();
    innerRoutes.forEach(
        inner -> grouping.ignored().add(new IgnoredObject(inner, "it is another route's folder")));
    List<ExportTable> tables = new ArrayList<>();
    grouping.tables().forEach((table, own) -> tables.add(tableOf(table, uri, own, listing)));
    List<S3Uri> manifests =
        listing.keySet().stream().filter(new NativeManifestReader()::matchesName).toList();
    return new FolderDiscovery(uri, tables, grouping.ignored(), manifests);
  }

  static List<S3Uri> urisOf(List<StoredObject> objects) {
    return objects.stream().map(StoredObject::uri).toList();
  }

  /**
   * Whether the listed folder is a sub-folder of a partition, or of an unpartitioned table. Its
   * sibling folders then belong to the export too.
   */
  private static boolean isPartOfOnePartition(S3Uri listed, TableFolder table) {
    if (!table.location().contains(listed)
        || table.location().equals(listed)
        || TableFolder.isPartition(listed)) {
      return false;
    }
    int level = table.location().foldersTo(listed).size() - 1;
    return table.keys().stream().noneMatch(key -> key.level() == level);
  }

  private static ExportTable tableOf(
      TableFolder table,
      S3Uri listed,
      List<StoredObject> own,
      NavigableMap<S3Uri, StoredObject> listing) {
    Set<StoredObject> owned = Set.copyOf(own);
    List<StoredObject> others =
        listing.tailMap(table.location()).values().stream()
            .takeWhile(object -> table.location().contains(object.uri()))
            .filter(object -> !owned.contains(object) && matters(object, table))
            .limit(table.sharesFolder() ? MAX_NEIGHBOURS : Long.MAX_VALUE)
            .toList();
    WriteMode mode =
        listed.contains(table.location()) ? WriteMode.OVERWRITE : WriteMode.OVERWRITE_PARTITIONS;
    return new ExportTable(
        table.source(),
        table.location(),
        mode,
        new TableContents.Found(own, others, table.sharesFolder()),
        table.keys());
  }

  /** Markers and checksums do not, so that storing one again leaves the table unchanged. */
  private static boolean matters(StoredObject object, TableFolder table) {
    return object.isDataIn(table.location())
        || (!table.sharesFolder() && FileRole.of(table.location(), object) != FileRole.NO_DATA);
  }

  private String whyEmpty() {
    return ignored.isEmpty()
        ? "there is no data file in it"
        : SafeText.abbreviate(
            ignored.stream().map(entry -> entry.uri() + " (" + entry.reason() + ")").toList(), 3);
  }
}
