package io.gluepublisher.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.gluepublisher.aws.Services;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.AllowedLocations;
import io.gluepublisher.config.Settings;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.source.export.CommitLog;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.FileRole;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.source.export.TableFolder;
import io.gluepublisher.source.export.WriteMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds the commit logs that cover a table's files, and honours or refuses each.
 *
 * @param isRoutine a marker or a manifest brought the files, for a table that was published before
 */
record CommitLogs(
    Services aws,
    Settings settings,
    ExportTable table,
    AllowedLocations allowed,
    boolean isRoutine) {
  /**
   * The files that a log does not count, each with the reason.
   *
   * @param listing all the objects that were found with the files
   */
  Map<S3Uri, String> uncommitted(List<StoredObject> files, List<StoredObject> listing) {
    Map<S3Uri, String> uncommitted = new ConcurrentHashMap<>();
    if (files.isEmpty()) {
      return uncommitted;
    }
    Map<CommitLog, List<S3Uri>> logs = new LinkedHashMap<>();
    Stream.concat(listing.stream(), listAbove(files))
        .map(StoredObject::uri)
        .forEach(
            uri ->
                CommitLog.of(uri)
                    .filter(log -> !isExcluded(log.root(), uri))
                    .ifPresent(
                        log -> logs.computeIfAbsent(log, unused -> new ArrayList<>()).add(uri)));
    NavigableSet<S3Uri> sorted = new TreeSet<>();
    if (!logs.isEmpty()) {
      files.forEach(file -> sorted.add(file.uri()));
    }
    logs.forEach(
        (log, logFiles) -> {
          List<S3Uri> covered =
              sorted.tailSet(log.root()).stream().takeWhile(log.root()::contains).toList();

          if (!covered.isEmpty() && !isOwnMetadata(log, logFiles, covered)) {
            String reason = "not a current file in " + log.kind() + "'s commit log";
            covered.stream()
                .filter(counted(log, logFiles).negate())
                .forEach(file -> uncommitted.put(file, reason));
          }
        });
    aws.executor()
        .forEach(
            markedFolders(files, listing),
            folder ->
                folder
                    .uncommitted()
                    .forEach(
                        file ->
                            uncommitted.put(
                                file,
                                "by Databricks' _started_ and _committed_ files, replaced or never committed")));
    return uncommitted;
  }

  /**
   * An export may lie in the folder of an Iceberg table that was published here. That log rules
   * nothing out, unless engines have written to its {@code data/}.
   */
  private boolean isOwnMetadata(CommitLog log, List<S3Uri> logFiles, List<S3Uri> covered) {
    return log.kind() == CommitLog.Kind.ICEBERG
        && covered.stream().noneMatch(log.root().child("data/")::contains)
        && aws.storage()
            .readMetadata(logFiles.get(0))
            .filter(bytes -> new String(bytes, UTF_8).contains("\"glue_publisher."))
            .isPresent();
  }

  private Predicate<S3Uri> counted(CommitLog log, List<S3Uri> logFiles) {
    return switch (log.kind()) {
      case DELTA -> new DeltaLog(log, aws).liveFiles(logFiles)::contains;
      case SPARK_STREAMING -> {
        Set<String> names = new SparkSinkLog(log, aws).committedNames(logFiles);
        yield file -> names.contains(file.name());
      }
      case HUDI, ICEBERG, PAIMON ->
          throw log.refusal("and its folder also keeps rows that were deleted");
    };
  }

  private List<DatabricksCommits> markedFolders(
      List<StoredObject> files, List<StoredObject> listing) {
    S3Uri location = table.location();
    Map<S3Uri, List<StoredObject>> markers =
        listing.stream()
            .filter(object -> FileRole.of(location, object) == FileRole.COMMIT_LOG)
            .filter(
                object -> DatabricksCommits.isMarker(object) && !isExcluded(location, object.uri()))
            .collect(groupingBy(object -> object.uri().parent()));
    Map<S3Uri, List<StoredObject>> byFolder =
        markers.isEmpty()
            ? Map.of()
            : files.stream().collect(groupingBy(file -> file.uri().parent()));
    return byFolder.entrySet().stream()
        .filter(folder -> markers.containsKey(folder.getKey()))
        .map(
            folder ->
                new DatabricksCommits(
                    requireNonNull(markers.get(folder.getKey())), folder.getValue(), aws))
        .toList();
  }

  /**
   * The logs that the listing missed, as it began inside their table. Hudi needs no call, since it
   * marks every partition's folder.
   */
  private Stream<StoredObject> listAbove(List<StoredObject> files) {
    S3Uri file = files.get(0).uri();
    S3Uri home = TableFolder.abovePartitions(table.location());
    boolean isPartlyListed =
        table.contents() instanceof TableContents.Found && table.mode() != WriteMode.OVERWRITE;
    List<CommitLog> possible = new ArrayList<>();
    // A lone file that its exporter has just announced has replaced no other. Two more listings
    // would take such a partition past its budget of calls.
    boolean isPlainlyLive = isRoutine && files.size() == 1;
    if (!isPlainlyLive && (isPartlyListed || !home.equals(table.location()))) {
      possible.add(new CommitLog(CommitLog.Kind.DELTA, home));
      possible.add(new CommitLog(CommitLog.Kind.SPARK_STREAMING, home));
    }
    if (home.name().equals("data")) {
      possible.add(new CommitLog(CommitLog.Kind.ICEBERG, home.parent()));
    }
    if (file.parent().name().matches("bucket-[0-9]+")) {
      possible.add(
          new CommitLog(
              CommitLog.Kind.PAIMON, TableFolder.abovePartitions(file.parent().parent())));
    }
    return aws.executor().map(possible, this::list).stream().flatMap(List::stream);
  }

  private List<StoredObject> list(CommitLog log) {
    try {
      return allowed.allows(log.prefix()) ? aws.storage().list(log.prefix()) : List.of();
    } catch (ExportRejectedException e) {
      // Rights on the export's own folder are enough to publish it.
      return List.of();
    }
  }

  private boolean isExcluded(S3Uri root, S3Uri logFile) {
    return Stream.of(root, table.location())
        .anyMatch(
            folder -> folder.contains(logFile) && settings.excludesFile(folder.pathTo(logFile)));
  }
}
