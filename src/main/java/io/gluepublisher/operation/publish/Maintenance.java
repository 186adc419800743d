package io.gluepublisher.operation.publish;

import static java.util.stream.Collectors.groupingBy;

import io.gluepublisher.config.AuthSettings;
import io.gluepublisher.config.Route;
import io.gluepublisher.config.Routes;
import io.gluepublisher.config.Settings;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.operation.FoundTables;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.TableFinder;
import io.gluepublisher.operation.TableGlob;
import io.gluepublisher.operation.prune.Prune;
import io.gluepublisher.operation.prune.PruneReport;
import io.gluepublisher.operation.status.Status;
import io.gluepublisher.operation.status.StatusReport;
import io.gluepublisher.report.Progress;
import io.gluepublisher.report.Report;
import io.gluepublisher.table.state.PublishedTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The event {@code maintain}: scans, prunes and checks every route. Faults are part of the result.
 */
public record Maintenance(RunContext context, Progress progress) {
  /** Of the time that is left. Routes go side by side, so a slow one holds up only itself. */
  private static final int SCAN_PERCENT = 60;

  private static final int PRUNE_PERCENT = 70;

  /**
   * What was done.
   *
   * @param report the scans' results, and every fault
   * @param status null if there are no routes, or a fault has hidden all their tables
   */
  public record Result(Report report, PruneReport pruned, @Nullable StatusReport status) {}

  public Result run() {
    Routes routes = context.routes().orElse(null);
    if (routes == null) {
      return new Result(Report.of(List.of()), PruneReport.of(List.of()), null);
    }
    List<PublishException> faults = new ArrayList<>(routes.unplaced());
    List<Route> valid = new ArrayList<>();
    for (Route route : routes.all()) {
      UnexpectedErrors.catching(
          () -> {
            context.in(route);
            return valid.add(route);
          },
          faults::add);
    }
    boolean hasMistakes = !faults.isEmpty();
    Report scanned =
        scan(context.until(context.deadline().share(SCAN_PERCENT)), where(valid, Settings::scans));
    PruneReport pruned =
        prune(
            context.until(context.deadline().share(PRUNE_PERCENT)),
            where(valid, settings -> settings.keepExports() != null || settings.pruneMissing()));
    StatusReport status =
        new Status(context, table -> HeldBackTables.isRefused(table, scanned))
            .run(tablesOf(context, valid));
    faults.addAll(pruned.errors());
    faults.addAll(status.errors());
    Report failed = new Report(List.of(), List.of(), faults);
    progress.ended(failed);
    // A count of 0 would end an alarm.
    boolean isUnknown = status.tables().isEmpty() && (hasMistakes || !status.errors().isEmpty());
    return new Result(Report.of(List.of(scanned, failed)), pruned, isUnknown ? null : status);
  }

  private List<Route> where(List<Route> routes, Predicate<Settings> test) {
    return routes.stream().filter(route -> test.test(context.in(route).settings())).toList();
  }

  private Report scan(RunContext step, List<Route> routes) {
    ExportPublisher publisher = new ExportPublisher(step, progress);
    return Report.of(
        step.executor()
            .map(routes, route -> publisher.publish(new Trigger.Schedule(route.location()))));
  }

  private static PruneReport prune(RunContext step, List<Route> routes) {
    FoundTables found = tablesOf(step, routes);
    List<PruneReport> parts = new ArrayList<>(List.of(PruneReport.failed(found.errors())));
    parts.addAll(
        step.executor()
            .map(
                routes,
                route ->
                    UnexpectedErrors.catching(
                        () ->
                            Prune.scheduled(
                                step.in(route),
                                found.tables().stream()
                                    .filter(table -> isIn(step, List.of(route), table))
                                    .toList()),
                        fault ->
                            PruneReport.failed(
                                List.of(fault.withSubject("the route " + route.name()))))));
    return PruneReport.of(parts);
  }

  /** Lists the catalog once for all the routes that have the same credentials. */
  private static FoundTables tablesOf(RunContext step, List<Route> routes) {
    Map<AuthSettings, List<Route>> byLogin =
        routes.stream()
            .collect(
                groupingBy(
                    route -> step.in(route).settings().auth(),
                    LinkedHashMap::new,
                    Collectors.toList()));
    List<PublishedTable> tables = new ArrayList<>();
    List<PublishException> errors = new ArrayList<>();
    for (List<Route> same : byLogin.values()) {
      FoundTables found = new TableFinder(step.in(same.get(0)), true).find(TableGlob.ALL);
      errors.addAll(found.errors());
      found.tables().stream().filter(table -> isIn(step, same, table)).forEach(tables::add);
    }
    return new FoundTables(tables, errors);
  }

  /** A table whose origin cannot be read is in no route. */
  private static boolean isIn(RunContext step, List<Route> routes, PublishedTable table) {
    return UnexpectedErrors.catching(
        () ->
            table
                .origin()
                .flatMap(step.routes().orElseThrow()::of)
                .filter(routes::contains)
                .isPresent(),
        fault -> false);
  }
}
