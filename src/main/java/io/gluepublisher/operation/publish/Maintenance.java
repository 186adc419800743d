package io.gluepublisher.operation.publish;

import io.gluepublisher.common.Lists;
import io.gluepublisher.config.AuthSettings;
import io.gluepublisher.config.Route;
import io.gluepublisher.config.Routes;
import io.gluepublisher.config.Settings;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.Results;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.TableFinder;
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
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The event {@code maintain}: scans and prunes every route, and checks the deployment and its
 * tables. Faults are part of the result.
 */
public record Maintenance(RunContext context, Progress progress) {
  /** Of the time that is left. Routes go side by side, so a slow one holds up only itself. */
  private static final int SCAN_PERCENT = 60;

  private static final int PRUNE_PERCENT = 70;

  /**
   * What was done.
   *
   * @param report the scans' results, and every fault
   * @param status null if a fault has hidden all the tables
   */
  public record Result(Report report, PruneReport pruned, @Nullable StatusReport status) {}

  /** With {@code isCheckOnly}, nothing is scanned or pruned. */
  public Result run(boolean isCheckOnly) {
    Routes routes = context.routes().orElse(null);
    List<PublishException> faults = new ArrayList<>(routes == null ? List.of() : routes.unplaced());
    List<Route> valid = new ArrayList<>();
    for (Route route : routes == null ? List.<Route>of() : routes.all()) {
      UnexpectedErrors.faultOf(() -> context.in(route))
          .ifPresentOrElse(faults::add, () -> valid.add(route));
    }
    boolean hasMistakes = !faults.isEmpty();
    if (routes == null) {
      UnexpectedErrors.faultOf(() -> DeploymentChecks.requirePublishable(context, isCheckOnly))
          .ifPresent(faults::add);
    }
    for (Route route : valid) {
      UnexpectedErrors.faultOf(
              () -> DeploymentChecks.requirePublishable(context.in(route), isCheckOnly))
          .ifPresent(fault -> faults.add(fault.withSubject("the route " + route.name())));
    }
    faults.addAll(DeploymentChecks.silentBuckets(context.withDefaults()));
    List<Route> active = isCheckOnly ? List.of() : valid;
    Report scanned =
        scan(context.until(context.deadline().share(SCAN_PERCENT)), where(active, Settings::scans));
    PruneReport pruned =
        prune(
            context.until(context.deadline().share(PRUNE_PERCENT)),
            where(active, settings -> settings.keepExports() != null || settings.pruneMissing()));
    HeldBackTables unscanned = new HeldBackTables(context);
    StatusReport status =
        new Status(
                context,
                table ->
                    (!isCheckOnly && context.forTable(table).settings().scans())
                        ? HeldBackTables.isRefused(table, scanned)
                        : unscanned.test(table))
            .needingAttention(routes == null ? ownTables() : tablesOf(context, valid));
    faults.addAll(pruned.errors());
    faults.addAll(status.errors());
    Report failed = Report.failed(faults);
    progress.ended(failed);
    // A count of 0 would end an alarm.
    boolean isUnknown = status.tables().isEmpty() && (hasMistakes || !status.errors().isEmpty());
    return new Result(scanned.plus(failed), pruned, isUnknown ? null : status);
  }

  /** With no routes, the deployment's tables are those whose exports it may read. */
  private Results<PublishedTable> ownTables() {
    return new TableFinder(context, true)
        .findFrom(origin -> context.allowedFor(origin).allows(origin));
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
    Results<PublishedTable> found = tablesOf(step, routes);
    Function<Route, List<PruneReport>> prune =
        route -> List.of(Prune.scheduled(step.in(route), in(step, List.of(route), found).values()));
    Results<PruneReport> done =
        found.then(unused -> step.each(routes, route -> "the route " + route.name(), prune));
    return PruneReport.of(Lists.plus(done.values(), PruneReport.failed(done.errors())));
  }

  /** Lists the catalog once for all the routes that have the same credentials. */
  private static Results<PublishedTable> tablesOf(RunContext step, List<Route> routes) {
    Map<AuthSettings, List<Route>> byLogin = new LinkedHashMap<>();
    for (Route route : routes) {
      byLogin
          .computeIfAbsent(step.in(route).settings().auth(), unused -> new ArrayList<>())
          .add(route);
    }
    return Results.merged(
        byLogin.values().stream()
            .map(
                same ->
                    new TableFinder(step.in(same.get(0)), true)
                        .findFrom(
                            origin ->
                                step.routes()
                                    .flatMap(all -> all.of(origin))
                                    .filter(same::contains)
                                    .isPresent()))
            .toList());
  }

  /** A table whose origin cannot be read is in no route. */
  private static Results<PublishedTable> in(
      RunContext step, List<Route> routes, Results<PublishedTable> tables) {
    return tables.filter(
        table ->
            UnexpectedErrors.orEmpty(() -> step.routeOf(table))
                .filter(routes::contains)
                .isPresent());
  }
}
