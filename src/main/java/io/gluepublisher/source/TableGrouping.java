package io.gluepublisher.source;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.NameToken;
import io.gluepublisher.config.PatternProposals;
import io.gluepublisher.config.Settings;
import io.gluepublisher.config.TableLayout;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.SafeText;
import io.gluepublisher.source.FolderTables.Kind;
import io.gluepublisher.source.FolderTables.Leftover;
import io.gluepublisher.source.FolderTables.Table;
import io.gluepublisher.source.export.CommitLog;
import io.gluepublisher.source.export.FileRole;
import io.gluepublisher.source.export.RunFolders;
import io.gluepublisher.source.export.TableFolder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives each file of a listing to the table that its path names, or says why there is none. */
final class TableGrouping {

  private final S3Uri listed;
  private final Settings settings;

  /** Null if the paths alone tell. */
  private final @Nullable TableLayout layout;

  private final Map<TableFolder, List<StoredObject>> byTable = new LinkedHashMap<>();

  /** Worded last, as a proposal has to fit all of the table's files. */
  private final Map<TableFolder, Supplier<String>> refusals = new HashMap<>();

  private final List<Leftover> leftovers = new ArrayList<>();
  private final List<StoredObject> unmatched = new ArrayList<>();
  private final List<StoredObject> hidden = new ArrayList<>();
  private final List<StoredObject> underNull = new ArrayList<>();
  private final Map<S3Uri, List<TableFolder>> known = new HashMap<>();

  TableGrouping(S3Uri listed, Settings settings, @Nullable TableLayout layout) {
    this.listed = listed;
    this.settings = settings;
    this.layout = layout;
  }

  FolderTables group(List<StoredObject> objects) {
    Set<CommitLog> logs = new LinkedHashSet<>();
    List<StoredObject> loneNulls = new ArrayList<>();
    for (StoredObject object : objects) {
      CommitLog.of(object.uri())
          .filter(log -> !isExcluded(log.root(), object))
          .ifPresent(logs::add);
      FileRole role = FileRole.of(listed, object);
      S3Uri folder = object.uri().parent();
      if (role == FileRole.HIDDEN) {
        hidden.add(object);
      } else if (role.isCandidate() && TableFolder.isNullPartition(folder)) {
        underNull.add(object);
      } else if (role.isCandidate() && layout != null && TableFolder.isLoneNull(folder)) {
        loneNulls.add(object);
      } else if (role.isCandidate()) {
        add(object);
      }
    }
    // Such a folder stands for all of a pattern's keys, so the pattern does not match it.
    Map<S3Uri, TableFolder> matched = byLocation();
    for (StoredObject file : loneNulls) {
      Optional.ofNullable(matched.get(file.uri().parent().parent()))
          .ifPresentOrElse(table -> filesOf(table).add(file), () -> add(file));
    }
    logs.stream().sorted(comparing(CommitLog::root)).forEach(this::heed);
    dropExcluded();
    if (layout == null) {
      joinSubFolders();
      placeRunFolders();
      byTable.forEach(this::requireOneStem);
    }
    Map<S3Uri, TableFolder> byLocation = byLocation();
    for (StoredObject file : underNull) {
      enclosing(file.uri(), byLocation).findFirst().map(this::filesOf).orElse(hidden).add(file);
    }
    leaveHidden(byLocation);
    leaveUnmatched();
    return new FolderTables(
        byTable.entrySet().stream()
            .map(
                table ->
                    new Table(
                        table.getKey(),
                        table.getValue(),
                        Optional.ofNullable(refusals.get(table.getKey()))
                            .map(problem -> ErrorCode.LAYOUT_INVALID.reject("%s", problem.get()))
                            .orElse(null),
                        Set.of()))
            .toList(),
        leftovers);
  }

  private void add(StoredObject file) {
    S3Uri uri = file.uri();
    TableLayout given = layout;
    List<TableFolder> tables =
        given != null && given.namesFiles()
            ? given.tablesOf(uri)
            : known.computeIfAbsent(
                uri.parent(),
                unused -> given != null ? given.tablesOf(uri) : List.of(TableFolder.of(uri)));
    if (tables.isEmpty()) {
      unmatched.add(file);
    } else if (listed.isHiddenChild(tables.get(0).location())
        && FileRole.of(listed, file) != FileRole.DATA) {
      hidden.add(file);
    } else {
      tables.forEach(table -> filesOf(table).add(file));
    }
  }

  /** The table's scan honours or refuses a log. Here it only says where the table is. */
  private void heed(CommitLog log) {
    S3Uri root = log.root();
    Predicate<TableFolder> isInside = table -> root.contains(table.location());
    switch (log.kind()) {
      case HUDI, ICEBERG, PAIMON ->
          leaveTo(log, isInside, "whose folder also contains deleted rows");
      case HIVE_ACID ->
          tables(
                  isInside.and(
                      table ->
                          layout == null
                              && CommitLog.of(table.location().child("file"))
                                  .equals(Optional.of(log))))
              .forEach(part -> join(part, TableFolder.at(root)));
      case DELTA -> {
        Predicate<TableFolder> isPart =
            isInside.and(table -> table.sharesFolder() || !table.location().equals(root));
        if (layout == null) {
          tables(isPart).forEach(part -> join(part, TableFolder.at(root)));
        } else {
          leaveTo(log, isPart, "which path_pattern would divide");
        }
      }
      case SPARK_STREAMING, DLT, DUCKLAKE -> {}
    }
  }

  private void leaveTo(CommitLog log, Predicate<TableFolder> isPart, String why) {
    List<StoredObject> files = new ArrayList<>();
    tables(isPart).forEach(table -> files.addAll(take(table)));
    if (!files.isEmpty()) {
      for (List<StoredObject> others : List.of(hidden, underNull, unmatched)) {
        others.removeIf(file -> log.root().contains(file.uri()) && files.add(file));
      }
      leftovers.add(
          new Leftover(
              Kind.IGNORED,
              log.root(),
              "it is a table in " + log.kind() + "'s format, " + why,
              files));
    }
  }

  /**
   * A sub-folder that {@code exclude_files} takes out of a table does not become a table itself.
   */
  private void dropExcluded() {
    Map<S3Uri, TableFolder> byLocation = byLocation();
    for (TableFolder table : tables(any -> !settings.excludeFiles().isEmpty())) {
      List<StoredObject> files = filesOf(table);
      Predicate<TableFolder> excludesAll =
          owner -> files.stream().allMatch(file -> isExcluded(owner.location(), file));
      if (excludesAll.test(table)) {
        S3Uri uri = table.sharesFolder() ? files.get(0).uri() : table.location();
        leftovers.add(
            new Leftover(
                Kind.IGNORED, uri, "exclude_files leaves none of this table's files", take(table)));
      } else if (enclosing(table.location(), byLocation).anyMatch(excludesAll)) {
        leftovers.add(new Leftover(Kind.UNNAMED, table.location(), "", take(table)));
      }
    }
  }

  /**
   * A plain folder below a {@code key=value} one may be the rest of a value with a slash, a further
   * key, a sub-folder or a table. Whoever names a folder below the key has said that the key is
   * none of its tables'.
   */
  private void joinSubFolders() {
    Map<S3Uri, TableFolder> byLocation = byLocation();
    for (TableFolder table : tables(any -> true)) {
      S3Uri folder = table.location();
      S3Uri key =
          folder
              .foldersAbove()
              .filter(TableFolder::isPartition)
              .filter(
                  above ->
                      (listed.contains(above) && !listed.equals(above))
                          || byLocation.containsKey(TableFolder.abovePartitions(above)))
              .reduce((inner, outer) -> outer)
              .orElse(null);
      if (key != null) {
        TableFolder owner = TableFolder.at(TableFolder.abovePartitions(key));
        joinUnclear(
            table,
            owner,
            () ->
                folder
                    + " is a plain folder below a key=value one. "
                    + Proposals.belowKey(
                        owner.location(), folder, byTable.getOrDefault(owner, List.of())));
      } else if (TableFolder.isPartition(folder.parent())) {
        String proposal =
            Proposals.belowKey(
                TableFolder.abovePartitions(folder.parent()), folder, filesOf(table));
        leftovers.add(
            new Leftover(
                Kind.UNCLEAR,
                folder,
                "it is a plain folder below a key=value one. " + proposal,
                take(table)));
      }
    }
  }

  /**
   * Date folders below an unpartitioned table's files are part of it, as DMS puts changes below its
   * full load. Elsewhere only the user knows what such folders are.
   */
  private void placeRunFolders() {
    Map<S3Uri, TableFolder> withRows = byLocation();
    withRows
        .values()
        .removeIf(
            table -> isText(filesOf(table)) || RunFolders.endingAt(table.location()).isPresent());
    Set<TableFolder> unpartitioned =
        Set.copyOf(
            tables(
                table ->
                    filesOf(table).stream()
                        .allMatch(file -> file.uri().parent().equals(table.location()))));
    Map<RunFolders, Leftover> unclear = new LinkedHashMap<>();
    for (TableFolder table : tables(any -> true)) {
      RunFolders runs = RunFolders.endingAt(table.location()).orElse(null);
      if (runs == null) {
        continue;
      }
      TableFolder owner = withRows.get(runs.above());
      if (owner != null && runs.areDates() && unpartitioned.containsAll(List.of(owner, table))) {
        join(table, owner);
      } else if (owner != null) {
        joinUnclear(
            table,
            owner,
            () ->
                table.location()
                    + " lies beside the files of "
                    + runs.above()
                    + ". "
                    + Proposals.besideFiles(runs.above()));
      } else if (settings.names().uses(NameToken.TABLE)) {
        unclear
            .computeIfAbsent(
                runs,
                first ->
                    new Leftover(
                        Kind.UNCLEAR,
                        runs.above(),
                        "a date, a number or a UUID names no table. "
                            + Proposals.forRuns(runs, table.location()),
                        new ArrayList<>()))
            .files()
            .addAll(take(table));
      }
    }
    leftovers.addAll(unclear.values());
  }

  private void requireOneStem(TableFolder table, List<StoredObject> files) {
    Map<String, S3Uri> byStem = new TreeMap<>();
    files.stream()
        .filter(
            file ->
                file.uri().parent().equals(table.location())
                    && !file.uri().isNamedAsText()
                    && !isExcluded(table.location(), file))
        .forEach(
            file ->
                PatternProposals.stemOf(file.uri())
                    .ifPresent(stem -> byStem.putIfAbsent(stem, file.uri())));
    if (byStem.size() > 1) {
      refuse(
          table,
          () ->
              "the files of "
                  + table.location()
                  + " are named "
                  + SafeText.abbreviate(byStem.keySet(), 3)
                  + ". "
                  + Proposals.forStems(byStem.values().iterator().next()));
    }
  }

  /** One entry for each hidden file or folder that no table's folder contains. */
  private void leaveHidden(Map<S3Uri, TableFolder> byLocation) {
    for (StoredObject file : hidden) {
      boolean isNamed =
          enclosing(file.uri(), byLocation).findAny().isEmpty()
              && !isExcluded(file.uri().parent(), file);
      S3Uri outermost =
          file.uri()
              .foldersAbove()
              .filter(listed::contains)
              .filter(listed::isHiddenChild)
              .reduce(file.uri(), (inner, outer) -> outer);
      String reason =
          "engines skip a name that starts with _ or a dot, and it is in no table's folder; if it has rows, rename it";
      leftovers.add(
          new Leftover(isNamed ? Kind.HIDDEN : Kind.UNNAMED, outermost, reason, List.of(file)));
    }
  }

  /** One entry for each folder or, in a folder that has tables too, for each file. */
  private void leaveUnmatched() {
    Set<S3Uri> withTables =
        byTable.keySet().stream()
            .flatMap(table -> table.location().child("file").foldersAbove())
            .collect(toSet());
    Map<S3Uri, List<StoredObject>> byName = new LinkedHashMap<>();
    for (StoredObject file : unmatched) {
      S3Uri folder = TableFolder.abovePartitions(file.uri().parent());
      byName
          .computeIfAbsent(
              withTables.contains(folder) ? file.uri() : folder, unused -> new ArrayList<>())
          .add(file);
    }
    // DuckDB's schema.sql, for one, is worth naming only if no file with rows is left over.
    boolean namesText = isText(unmatched);
    byName.forEach(
        (uri, files) ->
            leftovers.add(
                new Leftover(
                    namesText || !isText(files) ? Kind.IGNORED : Kind.UNNAMED,
                    uri,
                    requireNonNull(layout).whyUnmatched(),
                    files)));
  }

  /** Text has no rows, and is a stray at most. */
  private void joinUnclear(TableFolder part, TableFolder owner, Supplier<String> problem) {
    if (!isText(filesOf(part))) {
      refuse(owner, problem);
    }
    join(part, owner);
  }

  private void refuse(TableFolder table, Supplier<String> problem) {
    refusals.putIfAbsent(table, problem);
  }

  private void join(TableFolder part, TableFolder owner) {
    List<StoredObject> files = take(part);
    filesOf(owner).addAll(files);
    Optional.ofNullable(refusals.remove(part))
        .ifPresent(refusal -> refusals.putIfAbsent(owner, refusal));
  }

  private List<TableFolder> tables(Predicate<TableFolder> test) {
    return byTable.keySet().stream().filter(test).toList();
  }

  private List<StoredObject> filesOf(TableFolder table) {
    return byTable.computeIfAbsent(table, unused -> new ArrayList<>());
  }

  private List<StoredObject> take(TableFolder table) {
    return requireNonNull(byTable.remove(table));
  }

  private static boolean isText(List<StoredObject> files) {
    return files.stream().allMatch(file -> file.uri().isNamedAsText());
  }

  private boolean isExcluded(S3Uri folder, StoredObject file) {
    return settings.excludesFile(folder.pathTo(file.uri()));
  }

  /** The tables that have a folder to themselves. */
  private Map<S3Uri, TableFolder> byLocation() {
    Map<S3Uri, TableFolder> byLocation = new HashMap<>();
    tables(table -> !table.sharesFolder())
        .forEach(table -> byLocation.put(table.location(), table));
    return byLocation;
  }

  /** The nearest first. */
  private static Stream<TableFolder> enclosing(S3Uri uri, Map<S3Uri, TableFolder> byLocation) {
    return uri.foldersAbove().map(byLocation::get).filter(Objects::nonNull);
  }
}
