package io.gluepublisher.operate;

import static java.util.stream.Collectors.toSet;

import io.gluepublisher.catalog.TableName;
import io.gluepublisher.commit.DatabaseDrop;
import io.gluepublisher.context.PublishContext;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.TableSubject;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.state.PublishedTable;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Removes old dated copies, and what has lost its files. Faults are part of the report. */
public final class Prune {
  private final PublishContext context;
  private final PruneRules rules;
  private final boolean dryRun;

  private Prune(PublishContext context, boolean isScheduled, boolean dryRun) {
    this.context = context;
    this.rules = new PruneRules(context, isScheduled);
    this.dryRun = dryRun;
  }

  /** The command. */
  public static PruneReport byHand(PublishContext context, TableGlob glob, boolean dryRun) {
    Prune prune = new Prune(context, false, dryRun);
    TableFinder finder = new TableFinder(context, true);
    FoundTables found = finder.find(glob);
    FoundTables others =
        glob.equals(TableGlob.ALL) ? FoundTables.NONE : prune.otherCopies(found, finder);
    // A table that could not be read pushes no copy out, so going on without it only keeps more.
    return PruneReport.of(
        List.of(
            PruneReport.failed(found.errors()),
            PruneReport.failed(others.errors()),
            prune.run(found.tables(), others.tables())));
  }

  /** One route's part of {@code maintain}, given all its tables. */
  public static PruneReport scheduled(PublishContext route, List<PublishedTable> tables) {
    return new Prune(route, true, route.settings().dryRun()).run(tables, List.of());
  }

  /** The newer copies that the glob has left out. */
  private FoundTables otherCopies(FoundTables found, TableFinder finder) {
    Map<PublishedTable, CopySeries> dated = new LinkedHashMap<>();
    found
        .tables()
        .forEach(table -> limitedSeriesOf(table).ifPresent(series -> dated.put(table, series)));
    FoundTables around =
        FoundTables.of(
            dated.keySet().stream().map(CopySeries::around).distinct().map(finder::find).toList());
    Set<TableName> seen = new HashSet<>(found.names());
    Set<CopySeries> wanted = Set.copyOf(dated.values());
    return new FoundTables(
        around.tables().stream()
            .filter(
                table ->
                    limitedSeriesOf(table).filter(wanted::contains).isPresent()
                        && seen.add(table.name()))
            .toList(),
        around.errors());
  }

  private Optional<CopySeries> limitedSeriesOf(PublishedTable table) {
    return UnexpectedErrors.catching(
        () ->
            rules
                .seriesOf(table)
                .filter(unused -> context.forTable(table).settings().keepExports() != null),
        fault -> Optional.empty());
  }

  private PruneReport run(List<PublishedTable> tables, List<PublishedTable> otherCopies) {
    // A slip in a route, or damaged state, leaves out only the tables that it concerns.
    PruneReport unreadable =
        each(
            tables,
            table -> {
              rules.seriesOf(table);
              table.history();
              return Optional.empty();
            });
    List<PublishedTable> all =
        without(Stream.concat(tables.stream(), otherCopies.stream()).toList(), unreadable);
    FolderListings listings = new FolderListings();
    PruneReport lost = each(all, table -> rules.ofLostFiles(table, listings));
    if (lost.errors().stream().anyMatch(fault -> fault.code() != ErrorCode.FILE_MISSING)) {
      return PruneReport.failed(
          Stream.concat(
                  unreadable.errors().stream(),
                  lost.errors().stream().map(fault -> fault.withNote("Nothing was pruned.")))
              .toList());
    }
    // A copy that has lost all its files, or its metadata, must not push out one that has them.
    Set<TableName> empty = Set.copyOf(lost.droppedTables());
    DatedCopies copies =
        rules.copiesAmong(
            without(all, lost).stream().filter(table -> !empty.contains(table.name())).toList());
    PruneReport planned =
        each(
            without(tables, unreadable),
            table -> {
              Optional<Removal> removal =
                  rules
                      .ofOldCopy(table, copies)
                      .or(() -> Optional.ofNullable(lost.removals().get(table.name())));
              removal.ifPresent(unused -> context.requireRoutesFileOf(table));
              return removal;
            });
    PruneReport done = dryRun ? planned : remove(tables, planned);
    return PruneReport.of(
        List.of(unreadable, PruneReport.failed(lost.errors()), done, dropDatabases(tables, done)));
  }

  private static List<PublishedTable> without(List<PublishedTable> tables, PruneReport failed) {
    Set<TableSubject> names =
        failed.errors().stream().map(fault -> fault.origin().table()).collect(toSet());
    return tables.stream().filter(table -> !names.contains(table.name())).toList();
  }

  private PruneReport remove(List<PublishedTable> tables, PruneReport planned) {
    PruneReport done =
        each(
            tables,
            table ->
                Optional.ofNullable(planned.removals().get(table.name()))
                    .flatMap(removal -> new TablePruner(rules, table).remove(removal)));
    return PruneReport.of(List.of(PruneReport.failed(planned.errors()), done));
  }

  private PruneReport each(
      List<PublishedTable> tables, Function<PublishedTable, Optional<Removal>> step) {
    return PruneReport.of(
        context
            .executor()
            .map(
                tables,
                context.settings().jobs(),
                table ->
                    UnexpectedErrors.catching(
                        () -> PruneReport.of(table.name(), step.apply(table)),
                        fault -> PruneReport.failed(List.of(fault.withSubject(table.name()))))));
  }

  private PruneReport dropDatabases(List<PublishedTable> tables, PruneReport done) {
    Set<TableName> dropped = Set.copyOf(done.droppedTables());
    Map<String, DatabaseDrop> dated = new TreeMap<>();
    for (PublishedTable table : tables) {
      if (dropped.contains(table.name()) && rules.hasDatedDatabase(table)) {
        dated.computeIfAbsent(
            table.name().database(),
            database -> new DatabaseDrop(context.forTable(table).glue(), database));
      }
    }
    return PruneReport.of(
        context
            .executor()
            .map(
                List.copyOf(dated.values()),
                context.settings().jobs(),
                drop ->
                    UnexpectedErrors.catching(
                        () -> {
                          boolean goes =
                              dryRun ? dropped.containsAll(drop.tables()) : drop.dropIfEmpty();
                          return new PruneReport(
                              Map.of(), goes ? List.of(drop.database()) : List.of(), List.of());
                        },
                        fault ->
                            PruneReport.failed(
                                List.of(fault.withSubject("the database " + drop.database()))))));
  }
}
