package io.gluepublisher.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.aws.Services;
import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.AllowedLocations;
import io.gluepublisher.config.Settings;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.source.export.CommitLog;
import io.gluepublisher.source.export.CommitLog.Kind;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.FileRole;
import io.gluepublisher.source.export.MissingFileGrace;
import io.gluepublisher.source.export.Series;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.source.export.TableFolder;
import io.gluepublisher.source.export.WriteMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the commit logs that cover a table's files, however those were named, and honours or
 * refuses each.
 *
 * @param scope what the export speaks for, and has listed
 */
record CommitLogs(
    Services aws,
    Settings settings,
    ExportTable table,
    Predicate<S3Uri> scope,
    AllowedLocations allowed,
    MissingFileGrace grace) {
  private static final String KEEPS_DELETED_ROWS = "whose folder also keeps rows that were deleted";
  private static final Pattern HUDI_FILE =
      Pattern.compile(".+_[0-9]+-[0-9]+-[0-9]+_[0-9]{14,17}\\.parquet");

  /** Athena puts a hash below {@code data/}, and newer Iceberg some levels of bits. */
  private static final Pattern ICEBERG_FOLDER =
      Pattern.compile("(?s)(|.*/)data/(?:[-\\w]{6,8}/|[01/]+)?");

  private static final Pattern ICEBERG_DELETES =
      Pattern.compile("\"total-delete-files\"\\s*:\\s*\"[1-9]");
  private static final Pattern DLT_FILE =
      Pattern.compile("([0-9]{10}\\.[0-9]+)\\.\\p{XDigit}+\\.parquet");

  /** One log, its own files, and those of the table that lie under it. */
  private record Found(CommitLog log, List<S3Uri> logFiles, List<S3Uri> covered) {}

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

    List<S3Uri> uris = files.stream().map(StoredObject::uri).toList();
    for (Found found : find(uris, listing, scope, List.of(Kind.DELTA, Kind.SPARK_STREAMING))) {
      String reason = "not a current file in " + found.log.kind() + "'s commit log";
      found.covered.stream()
          .filter(counted(found, listing).negate())
          .forEach(file -> uncommitted.put(file, reason));
    }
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

  private Predicate<S3Uri> counted(Found found, List<StoredObject> listing) {
    return switch (found.log.kind()) {
      case DELTA -> {
        Set<S3Uri> removed = new HashSet<>();
        Set<S3Uri> live = new DeltaLog(found.log, found.logFiles, aws).liveFiles(removed);
        // A stream removes a partition that has no live file.
        if (!(table.contents() instanceof TableContents.Found own) || own.folders().isEmpty()) {
          requireReplaced(removed, live);
        }
        Set<S3Uri> stored = listing.stream().map(StoredObject::uri).collect(toSet());

        live.stream()
            .filter(file -> !stored.contains(file) && scope.test(file))
            .min(S3Uri::compareTo)
            .ifPresent(
                file -> {
                  throw grace.missing(
                      file
                          + " is in Delta's log, but not in S3. Put it back, or copy the whole table.");
                });
        yield live::contains;
      }
      case SPARK_STREAMING -> {
        Set<String> names = new SparkSinkLog(found.log, aws).committedNames(found.logFiles);
        yield file -> names.contains(file.name());
      }
      case DLT -> {
        requireFinishedLoads(found);
        yield file -> true;
      }
      case HUDI, ICEBERG, PAIMON, DUCKLAKE, HIVE_ACID -> throw refusal(found);
    };
  }

  /**
   * Takes a manifest's word for which files are live, where a log cannot be read. It cannot say
   * which rows inside them are.
   *
   * @param isListed whether the listing has all the keys with a prefix
   */
  void requireWholeFiles(
      List<S3Uri> files, Collection<StoredObject> listing, Predicate<S3Uri> isListed) {
    for (Found found : find(files, listing, isListed, List.of(Kind.DELTA))) {
      boolean deletesRows =
          switch (found.log.kind()) {
            case DELTA -> {
              Set<S3Uri> removed = new HashSet<>();
              new DeltaLog(found.log, found.logFiles, aws).requireLive(found.covered, removed);
              if (table.mode() == WriteMode.APPEND) {
                requireReplaced(removed, Set.of());
              }
              yield false;
            }
            case HUDI ->
                Stream.concat(
                        listing.stream(), list(found.covered.get(0).parent().child(".")).stream())
                    .anyMatch(object -> object.uri().name().matches("\\..+\\.log\\.[0-9].*"));
            case ICEBERG ->
                !lastMetadata(found)
                    .filter(
                        text ->
                            text.contains("format-version")
                                && !ICEBERG_DELETES.matcher(text).find())
                    .isPresent();
            case PAIMON, DUCKLAKE, HIVE_ACID -> true;
            case SPARK_STREAMING, DLT -> false;
          };
      if (deletesRows) {
        throw refusal(found);
      }
    }
  }

  /** A partial export takes a removed file out of the table only by replacing its partition. */
  private void requireReplaced(Set<S3Uri> removed, Set<S3Uri> live) {
    Set<S3Uri> replaced =
        live.stream().filter(unused -> table.mode().replaces()).map(S3Uri::parent).collect(toSet());
    removed.stream()
        .filter(
            file ->
                table.mode() != WriteMode.OVERWRITE
                    && scope.test(file)
                    && !replaced.contains(file.parent()))
        .min(S3Uri::compareTo)
        .ifPresent(
            file -> {
              throw ErrorCode.LAYOUT_INVALID.reject(
                  "Delta's log has removed %s, whose rows a partial export would leave in the table. Publish the whole of %s, as an overwrite.",
                  file, table.location());
            });
  }

  private static PublishException refusal(Found found) {
    return found.log.refusal(
        KEEPS_DELETED_ROWS
            + " (see "
            + found.logFiles.stream()
                .filter(file -> file.key().contains("delete"))
                .findFirst()
                .orElse(found.logFiles.get(0))
            + ")");
  }

  private List<Found> find(
      List<S3Uri> files,
      Collection<StoredObject> listing,
      Predicate<S3Uri> isListed,
      List<Kind> expected) {
    Map<CommitLog, List<S3Uri>> logs = new LinkedHashMap<>();
    List<S3Uri> unlisted = Lists.without(possibleLogs(files.get(0), expected), isListed);
    Stream.concat(listing.stream(), aws.executor().flatMap(unlisted, this::list).stream())
        .map(StoredObject::uri)
        .forEach(
            uri ->
                CommitLog.of(uri)
                    .filter(log -> !isExcluded(log.root(), uri))
                    .ifPresent(
                        log -> logs.computeIfAbsent(log, unused -> new ArrayList<>()).add(uri)));
    NavigableSet<S3Uri> sorted = new TreeSet<>(logs.isEmpty() ? List.of() : files);
    return logs.entrySet().stream()
        .map(
            log ->
                new Found(
                    log.getKey(),
                    log.getValue().stream().distinct().sorted().toList(),
                    sorted.tailSet(log.getKey().root()).stream()
                        .takeWhile(log.getKey().root()::contains)
                        .toList()))
        .filter(
            found -> !found.covered.isEmpty() && !isOwnMetadata(found) && !isNamedLikeAcid(found))
        .toList();
  }

  /**
   * Where the logs of a file would be: those that any file may have, and those that its path hints
   * at.
   */
  private List<S3Uri> possibleLogs(S3Uri file, List<Kind> expected) {
    S3Uri home = TableFolder.abovePartitions(PartitionPath.rootOf(file, table));
    List<CommitLog> logs =
        new ArrayList<>(
            table.series() == Series.NONE
                ? expected.stream().map(kind -> new CommitLog(kind, home)).toList()
                : List.of());
    Matcher inData = ICEBERG_FOLDER.matcher(TableFolder.abovePartitions(file.parent()).key());
    if (inData.matches()) {
      logs.add(new CommitLog(Kind.ICEBERG, file.top().child(inData.group(1))));
    }
    if (file.parent().name().matches("bucket-[0-9]+")) {
      logs.add(new CommitLog(Kind.PAIMON, TableFolder.abovePartitions(file.parent().parent())));
    }
    if (HUDI_FILE.matcher(file.name()).matches()) {
      logs.add(new CommitLog(Kind.HUDI, file.parent()));
    }
    if (DLT_FILE.matcher(file.name()).matches()) {
      logs.add(new CommitLog(Kind.DLT, home.parent()));
    }
    return logs.stream().map(CommitLog::prefix).toList();
  }

  private List<StoredObject> list(S3Uri prefix) {
    try {
      return allowed.allows(prefix) ? aws.storage().list(prefix) : List.of();
    } catch (ExportRejectedException e) {
      // Rights on the export's own folder are enough to publish it.
      return List.of();
    }
  }

  /**
   * An export may lie in the folder of an Iceberg table that was published here. That log rules
   * nothing out, unless engines have written to its {@code data/}.
   */
  private boolean isOwnMetadata(Found found) {
    return found.log.kind() == Kind.ICEBERG
        && found.covered.stream().noneMatch(found.log.root().child("data/")::contains)
        && lastMetadata(found).filter(text -> text.contains("\"glue_publisher.")).isPresent();
  }

  /** A path_pattern can say that such a folder is a table. */
  private boolean isNamedLikeAcid(Found found) {
    return found.log.kind() == Kind.HIVE_ACID
        && settings.pathPattern() != null
        && !table.location().contains(found.log.root());
  }

  /** Versions are numbered as 00010 or as v10. */
  private Optional<String> lastMetadata(Found found) {
    S3Uri last =
        Collections.max(
            found.logFiles,
            Comparator.<S3Uri>comparingInt(file -> file.name().length())
                .thenComparing(S3Uri::name));
    return aws.storage().readMetadata(last).map(bytes -> new String(bytes, UTF_8));
  }

  /** dlt records a load last. One that replaces a table has by then deleted its earlier files. */
  private void requireFinishedLoads(Found found) {
    Set<String> finished =
        found.logFiles.stream()
            .map(file -> file.name().replaceFirst("(?s).*?([0-9]{10}\\.[0-9]+)[^0-9]*$", "$1"))
            .collect(toSet());
    for (S3Uri file : found.covered) {
      Matcher name = DLT_FILE.matcher(file.name());
      if (name.matches() && !finished.contains(name.group(1))) {
        throw grace.missing(
            file
                + " is part of a load that "
                + found.log.prefix()
                + " lacks, so it is running or has failed. Let dlt finish it, and publish again.");
      }
    }
  }

  private List<DatabricksCommits> markedFolders(
      List<StoredObject> files, List<StoredObject> listing) {
    Map<S3Uri, List<StoredObject>> markers =
        listing.stream()
            .filter(
                object ->
                    DatabricksCommits.isMarker(object)
                        && FileRole.of(table.folderOf(object.uri()), object) == FileRole.COMMIT_LOG
                        && !isExcluded(table.location(), object.uri()))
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

  private boolean isExcluded(S3Uri root, S3Uri logFile) {
    return Stream.of(root, table.location())
        .anyMatch(
            folder -> folder.contains(logFile) && settings.excludesFile(folder.pathTo(logFile)));
  }
}
