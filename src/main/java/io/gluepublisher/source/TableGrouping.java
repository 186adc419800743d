package io.gluepublisher.source;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.NameToken;
import io.gluepublisher.config.PathPattern;
import io.gluepublisher.config.PatternProposals;
import io.gluepublisher.scan.parquet.ParquetProbe;
import io.gluepublisher.source.export.CommitLog;
import io.gluepublisher.source.export.DateFolders;
import io.gluepublisher.source.export.FileRole;
import io.gluepublisher.source.export.IgnoredObject;
import io.gluepublisher.source.export.TableFolder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Gives each file of a listing to a table. A file that may have rows and that joins none is named
 * in {@link #ignored}, or lies in a table's folder, whose scan names it.
 */
final class TableGrouping {
  private final S3Uri listed;
  private final SourceContext context;
  private final Map<TableFolder, List<StoredObject>> byTable = new LinkedHashMap<>();
  private final List<IgnoredObject> ignored = new ArrayList<>();
  private final List<StoredObject> unmatched = new ArrayList<>();
  private final List<StoredObject> hidden = new ArrayList<>();
  private final List<StoredObject> underNull = new ArrayList<>();
  private final Set<CommitLog> logs = new LinkedHashSet<>();

  /** Groups by the paths alone. */
  TableGrouping(
      S3Uri listed, Collection<StoredObject> objects, S3Uri marker, SourceContext context) {
    this.listed = listed;
    this.context = context;
    PathPattern pattern = context.pattern();
    boolean namesFiles = pattern != null && pattern.namesFiles();
    Map<S3Uri, Optional<TableFolder>> known = new HashMap<>();
    for (StoredObject object : objects) {
      S3Uri uri = object.uri();
      CommitLog.of(uri).ifPresent(logs::add);
      FileRole role = uri.equals(marker) ? FileRole.NO_DATA : FileRole.of(listed, object);
      if (role == FileRole.HIDDEN) {
        hidden.add(object);
      } else if (role.isCandidate() && TableFolder.isNullPartition(uri.parent())) {
        underNull.add(object);
      } else if (role.isCandidate()) {
        add(
            object,
            role,
            known.computeIfAbsent(
                namesFiles ? uri : uri.parent(),
                unused ->
                    pattern != null
                        ? pattern.match(uri)
                        : Optional.of(TableFolder.of(uri, listed))));
      }
    }
  }

  private void add(StoredObject file, FileRole role, Optional<TableFolder> table) {
    if (table.isEmpty()) {
      unmatched.add(file);
    } else if (role != FileRole.DATA && listed.isHiddenChild(table.get().location())) {
      hidden.add(file);
    } else {
      byTable.computeIfAbsent(table.get(), unused -> new ArrayList<>()).add(file);
    }
  }

  Map<TableFolder, List<StoredObject>> tables() {
    return byTable;
  }

  List<IgnoredObject> ignored() {
    return ignored;
  }

  /** Drops or joins the groups that are no tables of their own. */
  void resolve() {
    dropManagedTables();
    dropExcluded();
    if (context.pattern() == null) {
      assignSubFolders();
    }
    dropOtherFormats();
    if (context.pattern() == null) {
      assignDateFolders();
    }
    Map<S3Uri, TableFolder> byLocation = byLocation();
    for (StoredObject file : underNull) {
      enclosing(file.uri(), byLocation).findFirst().map(byTable::get).orElse(hidden).add(file);
    }
    nameHidden(byLocation);
    nameUnmatched();
  }

  /** A folder that is another system's table is left to that system, unless a manifest names it. */
  private void dropManagedTables() {
    Set<S3Uri> dropped = new HashSet<>();
    for (CommitLog log : logs.stream().sorted(comparing(CommitLog::root)).toList()) {
      S3Uri root = log.root();
      if (log.kind() != CommitLog.Kind.SPARK_STREAMING
          && foldersAbove(root).noneMatch(dropped::contains)
          && !context.settings().excludesFile(root.pathTo(log.prefix()))
          && byTable.keySet().removeIf(table -> root.contains(table.location()))) {
        dropped.add(root);
        ignored.add(
            new IgnoredObject(
                root,
                "it is a table with "
                    + log.kind()
                    + "'s commit log, whose folder also contains deleted rows"));
      }
    }
    Stream.of(hidden, underNull, unmatched)
        .forEach(
            files -> files.removeIf(file -> foldersAbove(file.uri()).anyMatch(dropped::contains)));
  }

  /**
   * A sub-folder that {@code exclude_files} takes out of a table does not become a table itself.
   */
  private void dropExcluded() {
    Map<S3Uri, TableFolder> byLocation = byLocation();
    byTable
        .entrySet()
        .removeIf(
            entry -> {
              S3Uri location = entry.getKey().location();
              List<StoredObject> files = entry.getValue();
              if (files.stream().allMatch(file -> isExcluded(location, file))) {
                ignored.add(
                    new IgnoredObject(
                        entry.getKey().sharesFolder() ? files.get(0).uri() : location,
                        "exclude_files leaves none of this table's files"));
                return true;
              }
              return enclosing(location, byLocation)
                  .anyMatch(
                      outer -> files.stream().allMatch(file -> isExcluded(outer.location(), file)));
            });
  }

  /**
   * Assigns a sub-folder of a partition to that partition's table. A folder directly below a {@code
   * key=value} folder that belongs to no table is ambiguous, and is ignored.
   */
  private void assignSubFolders() {
    Map<S3Uri, TableFolder> byLocation = byLocation();
    for (TableFolder table : List.copyOf(byTable.keySet())) {
      S3Uri parent = table.location().parent();
      TableFolder owner = null;
      for (S3Uri above = parent; !above.key().isEmpty(); above = above.parent()) {
        if (TableFolder.isPartition(above)) {
          owner = byLocation.getOrDefault(TableFolder.abovePartitions(above), owner);
        }
      }
      if (owner != null) {
        join(table, owner);
      } else if (TableFolder.isPartition(parent)) {
        byTable.remove(table);
        S3Uri above = TableFolder.abovePartitions(parent);
        ignored.add(
            new IgnoredObject(
                table.location(),
                "it is directly below a key=value folder. If it is a table, set path_pattern="
                    + PatternProposals.forTablesIn(parent)
                    + (above.key().isEmpty()
                        ? ""
                        : " or, if it is part of a partition, path_pattern="
                            + PatternProposals.forFolder(above))));
      }
    }
  }

  private void dropOtherFormats() {
    List<TableFolder> tables = List.copyOf(byTable.keySet());
    List<Boolean> notParquet =
        context
            .executor()
            .map(
                tables,
                table ->
                    context.areNotParquet(
                        requireNonNull(byTable.get(table)).stream()
                            .filter(file -> !isExcluded(table.location(), file))
                            .map(StoredObject::uri)
                            .toList()));
    List<TableFolder> dropped =
        IntStream.range(0, tables.size()).filter(notParquet::get).mapToObj(tables::get).toList();
    dropped.forEach(byTable::remove);
    // A folder above tables is a schema's, where exporters put their own files. It is not reported.
    dropped.stream()
        .map(TableFolder::location)
        .filter(
            folder ->
                byTable.keySet().stream().map(TableFolder::location).noneMatch(folder::contains))
        .forEach(folder -> ignored.add(new IgnoredObject(folder, "its files are not Parquet")));
  }

  /**
   * Date folders below an unpartitioned table's files are part of it, as DMS puts changes below its
   * full load. Elsewhere they could be keys of any folder above, and only the user knows which.
   */
  private void assignDateFolders() {
    Map<S3Uri, TableFolder> unpartitioned = byLocation();
    unpartitioned
        .values()
        .removeIf(
            table ->
                !requireNonNull(byTable.get(table)).stream()
                    .allMatch(file -> file.uri().parent().equals(table.location())));
    Set<IgnoredObject> unclear = new LinkedHashSet<>();
    List<TableFolder> deepestFirst =
        byTable.keySet().stream().sorted(comparing(TableFolder::location).reversed()).toList();
    for (TableFolder table : deepestFirst) {
      DateFolders dates = DateFolders.endingAt(table.location()).orElse(null);
      if (dates == null) {
        continue;
      }
      TableFolder owner = unpartitioned.get(dates.above());
      Optional<String> proposal = PatternProposals.forDates(dates);
      if (owner != null && unpartitioned.containsKey(table.location())) {
        join(table, owner);
      } else if (dates.keys().size() > 1
          && proposal.isPresent()
          && context.settings().names().table().text().equals(NameToken.TABLE.toString())) {
        // One day of every table would otherwise be the same table, such as 12.10.

        byTable.remove(table);
        unclear.add(
            new IgnoredObject(
                dates.above(),
                "its date folders name no table. To make them partitions, set path_pattern="
                    + proposal.get()));
      }
    }
    ignored.addAll(unclear);
  }

  /** One entry for each hidden file or folder that no table's folder contains. */
  private void nameHidden(Map<S3Uri, TableFolder> byLocation) {
    hidden.removeIf(
        file ->
            enclosing(file.uri(), byLocation).findAny().isPresent()
                || isExcluded(file.uri().parent(), file));
    new ParquetProbe(context.storage(), context.executor())
        .mayBeParquet(hidden).stream()
            .map(
                file ->
                    foldersAbove(file.uri())
                        .filter(listed::contains)
                        .filter(listed::isHiddenChild)
                        .reduce(file.uri(), (inner, outer) -> outer))
            .distinct()
            .forEach(
                uri ->
                    ignored.add(
                        new IgnoredObject(
                            uri,
                            "engines skip a name that starts with _ or a dot, and it is in no table's folder; if it has rows, rename it")));
  }

  private void nameUnmatched() {
    // DuckDB's schema.sql, for one, is worth naming only if no file with rows is left over.
    List<S3Uri> all = FolderDiscovery.urisOf(unmatched);
    List<S3Uri> files =
        all.stream().allMatch(S3Uri::isNamedAsText)
            ? all
            : all.stream().filter(uri -> !uri.isNamedAsText()).toList();
    if (!files.isEmpty()) {
      String more = files.size() > 1 ? ", nor " + (files.size() - 1) + " more" : "";
      ignored.add(new IgnoredObject(files.get(0), "path_pattern does not match it" + more));
    }
  }

  private void join(TableFolder part, TableFolder owner) {
    List<StoredObject> files = requireNonNull(byTable.remove(part));
    byTable.computeIfAbsent(owner, unused -> new ArrayList<>()).addAll(files);
  }

  private boolean isExcluded(S3Uri folder, StoredObject file) {
    return context.settings().excludesFile(folder.pathTo(file.uri()));
  }

  /** The tables that have a folder to themselves. */
  private Map<S3Uri, TableFolder> byLocation() {
    Map<S3Uri, TableFolder> byLocation = new HashMap<>();
    byTable.keySet().stream()
        .filter(table -> !table.sharesFolder())
        .forEach(table -> byLocation.put(table.location(), table));
    return byLocation;
  }

  /** The nearest first. */
  private static Stream<TableFolder> enclosing(S3Uri uri, Map<S3Uri, TableFolder> byLocation) {
    return foldersAbove(uri).map(byLocation::get).filter(Objects::nonNull);
  }

  private static Stream<S3Uri> foldersAbove(S3Uri uri) {
    return Stream.iterate(uri, each -> !each.key().isEmpty(), S3Uri::parent).map(S3Uri::parent);
  }
}
