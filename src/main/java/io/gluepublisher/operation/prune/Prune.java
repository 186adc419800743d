package io.gluepublisher.operation.prune;

import static java.util.stream.Collectors.toSet;

import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.TableSubject;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.operation.CopySeries;
import io.gluepublisher.operation.DatedCopies;
import io.gluepublisher.operation.FoundTables;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.TableFinder;
import io.gluepublisher.operation.TableGlob;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.state.PublishedTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Removes old dated copies, and what has lost its files. Faults are part of the report. */
public final class Prune {
  private final RunContext context;
  private final PruneRules rules;
  private final boolean dryRun;
  private final PendingDrops drops = new PendingDrops();

  private Prune(RunContext context, boolean isScheduled, boolean dryRun) {
    this.context = context;
    this.rules = new PruneRules(context, isScheduled);
    this.dryRun = dryRun;
  }

  /** The command. */
  public static PruneReport byHand(RunContext context, TableGlob glob, boolean dryRun) {
    Prune prune = new Prune(context, false, dryRun);
    TableFinder finder = new TableFinder(context, true);
    FoundTables found = finder.find(glob);
    FoundTables others =
        glob.equals(TableGlob.ALL) ? FoundTables.NONE : prune.otherCopies(found, finder);
    List<RunContext> routes = new ArrayList<>(List.of(context));
    context
        .routes()
        .ifPresent(
            file ->
                file.all()
                    .forEach(
                        route -> UnexpectedErrors.faultOf(() -> routes.add(context.in(route)))));
    // A table that could not be read pushes no copy out, so going on without it only keeps more.
    return PruneReport.of(
        List.of(
            PruneReport.failed(found.errors()),
            PruneReport.failed(others.errors()),
            prune.run(found.tables(), others.tables(), routes, glob)));
  }

  /** One route's part of {@code maintain}, given all its tables. */
  public static PruneReport scheduled(RunContext route, List<PublishedTable> tables) {
    return new Prune(route, true, route.settings().dryRun())
        .run(tables, List.of(), List.of(route), TableGlob.ALL);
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

  private PruneReport run(
      List<PublishedTable> tables,
      List<PublishedTable> otherCopies,
      List<RunContext> routes,
      TableGlob glob) {
    // A mistake in a route, or damaged state, leaves out only the tables that it concerns.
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
    PruneReport lost =
        each(all, table -> rules.ofLostFiles(table, listings).map(PruneRules.Lost::removal));
    // Metadata that is gone or damaged concerns only its table. Any other fault puts every listing
    // in doubt.
    if (lost.errors().stream()
        .anyMatch(
            fault ->
                !Set.of(ErrorCode.FILE_MISSING, ErrorCode.TABLE_NOT_OWNED)
                    .contains(fault.code()))) {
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
    List<PublishException> faults = new ArrayList<>(lost.errors());
    faults.addAll(planned.errors());
    UnexpectedErrors.faultOf(() -> drops.findEarlier(routes, glob, dryRun)).ifPresent(faults::add);
    FolderListings again = new FolderListings();
    PruneReport done =
        each(
            tables,
            table ->
                Optional.ofNullable(planned.removals().get(table.name()))
                    .flatMap(removal -> remove(table, removal, again)));
    return PruneReport.of(
        List.of(unreadable, PruneReport.failed(faults), done, drops.finish(context, dryRun)));
  }

  private Optional<Removal> remove(PublishedTable table, Removal removal, FolderListings listings) {
    if (!dryRun) {
      return new PruneOperation(rules, table, removal, drops, listings).run();
    }
    if (removal.dropsTable()) {
      drops.expect(context.forTable(table), table.name(), rules.hasDatedDatabase(table));
    }
    return Optional.of(removal);
  }

  private static List<PublishedTable> without(List<PublishedTable> tables, PruneReport failed) {
    Set<TableSubject> names =
        failed.errors().stream().map(fault -> fault.origin().table()).collect(toSet());
    return tables.stream().filter(table -> !names.contains(table.name())).toList();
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
}
