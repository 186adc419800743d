package io.gluepublisher.operation.publish;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.format.FormatTable;
import io.gluepublisher.scan.FileLayout;
import io.gluepublisher.schema.Type;
import io.gluepublisher.source.FolderDiscovery;
import io.gluepublisher.source.SourceContext;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.FileRole;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.source.export.WriteMode;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.PartitionedScan;
import io.gluepublisher.table.state.PublishedTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Some of one table's partitions, each by its folder and the objects that a listing found there. An
 * unpartitioned table has one.
 *
 * @param request that of the whole table, or of its events
 */
record PartitionFolders(
    TableRequest request,
    CurrentTable current,
    SourceContext source,
    NavigableMap<S3Uri, List<StoredObject>> objects) {
  /** The partitions that have files, and those of {@code folders}, which may have none. */
  static PartitionFolders of(
      TableRequest request,
      CurrentTable current,
      SourceContext source,
      Collection<S3Uri> folders,
      List<StoredObject> listing) {
    ExportTable table = request.table();
    NavigableMap<S3Uri, List<StoredObject>> objects = new TreeMap<>();
    Stream<S3Uri> withFiles =
        listing.stream()
            .filter(object -> FileRole.of(table.location(), object).isCandidate())
            .map(object -> object.uri().parent())
            .distinct()
            .map(folder -> FileLayout.folderOf(folder.child("file"), table));
    Stream.concat(folders.stream(), withFiles)
        .forEach(folder -> objects.put(folder, new ArrayList<>()));
    for (StoredObject object : listing) {
      object
          .uri()
          .foldersAbove()
          .map(objects::get)
          .filter(Objects::nonNull)
          .findFirst()
          .ifPresent(own -> own.add(object));
    }
    return new PartitionFolders(request, current, source, objects);
  }

  List<S3Uri> folders() {
    return List.copyOf(objects.keySet());
  }

  TableContents.Found contentsOf(List<S3Uri> folders) {
    List<StoredObject> listing =
        folders.stream().flatMap(folder -> requireNonNull(objects.get(folder)).stream()).toList();
    return FolderDiscovery.within(
        request.table(),
        request.export().uri(),
        Set.copyOf(folders),
        listing,
        source,
        current.isOurs());
  }

  /**
   * Makes these partitions show their files, and removes those that have none. No such export is a
   * replay.
   */
  TableRequest requestFor(List<S3Uri> folders, Export.Claim... claims) {
    TableContents.Found contents = contentsOf(folders);
    Stream<Instant> shown =
        PublishedTable.of(current.name(), current.table()).map(PublishedTable::exportedAt).stream();
    Export given = request.export();
    Instant time =
        Stream.concat(shown, contents.candidates().stream().map(StoredObject::storedAt))
            .max(Instant::compareTo)
            .orElse(given.time());
    Export export =
        new Export(
            given.uri(),
            UUID.randomUUID(),
            given.order(),
            time,
            given.details(),
            given.tables(),
            List.of());
    return request
        .of(export.claiming(claims))
        .with(
            WriteMode.OVERWRITE_PARTITIONS,
            contents,
            folders.stream().flatMap(this::valuesOf).collect(toSet()));
  }

  /**
   * The canonical values that a folder's partition can have in the table. Only its files would tell
   * whether a word for null is text.
   */
  Stream<List<String>> valuesOf(S3Uri folder) {
    Type.Struct keys = current.keys();
    return FileLayout.valuesOf(folder, request.table(), keys.names())
        .filter(values -> !values.isEmpty())
        .stream()
        .flatMap(
            values ->
                Stream.of(
                    values, values.stream().map(request.settings().partitions()::asNull).toList()))
        .distinct()
        .flatMap(values -> PartitionedScan.canonical(values, keys).stream());
  }

  /**
   * The folders of the table's other partitions that pass a test. One is empty if it is unknown, is
   * outside the table's folder, or spells other values.
   */
  List<Optional<S3Uri>> others(FormatTable table, Predicate<List<String>> isWanted) {
    Set<List<String>> own = objects.keySet().stream().flatMap(this::valuesOf).collect(toSet());
    Type.Struct keys = current.keys();
    return table
        .partitionFolders(
            values ->
                !values.isEmpty()
                    && PartitionedScan.canonical(values, keys)
                        .filter(isWanted.and(each -> !own.contains(each)))
                        .isPresent())
        .entrySet()
        .stream()
        .map(
            partition ->
                partition
                    .getValue()
                    .filter(request.table().location()::contains)
                    .map(each -> FileLayout.folderOf(each.child("file"), request.table()))
                    .filter(
                        folder ->
                            valuesOf(folder)
                                .anyMatch(
                                    PartitionedScan.canonical(partition.getKey(), keys)
                                            .orElseThrow()
                                        ::equals)))
        .toList();
  }
}
