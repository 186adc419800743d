package io.gluepublisher.operation;

import io.gluepublisher.common.Lists;
import io.gluepublisher.config.NamePattern;
import io.gluepublisher.config.NameToken;
import io.gluepublisher.config.Settings;
import io.gluepublisher.config.TableNames;
import io.gluepublisher.source.export.SourceTable;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.state.HistoryEntry;
import io.gluepublisher.table.state.PublishedTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the dated copies of one table have in common.
 *
 * @param route null without a routes file, and for a table in no route
 * @param variant what else tells their names from others: one sub-path's copies, such as a
 *     region's, must not push out another's
 */
public record CopySeries(@Nullable String route, SourceTable source, List<String> variant) {
  /** What {@code {uuid}}, {@code {timestamp}} and {@code {date}} become in a name. */
  private static final Pattern TOKEN =
      Pattern.compile("[0-9a-f]{8}(_[0-9a-f]{4}){3}_[0-9a-f]{12}|[0-9]{8}(_[0-9]{6})?");

  /**
   * A day in a sub-path, with any time of day. A UUID there can be a tenant's, and is matched only
   * to be kept.
   */
  private static final Pattern RUN =
      Pattern.compile(
          "([0-9a-f]{8}(_[0-9a-f]{4}){3}_[0-9a-f]{12})"
              + "|(?<![0-9])20[0-9]{2}(_|_month_)?(0[1-9]|1[0-2])(_|_day_)?(0[1-9]|[12][0-9]|3[01])"
              + "((_|t|_hour_)?[0-2][0-9](_?[0-5][0-9]){0,2}z?)?(?![0-9])");

  /** Empty unless the table's name fits the dated patterns of its route's settings. */
  public static Optional<CopySeries> of(PublishedTable table, Settings settings) {
    TableNames names = settings.names();
    Map<NameToken, String> tokens = NameToken.of(table.state().source());
    String database = table.name().database();
    NamePattern latest = names.latestSchema();
    boolean mayBeLatest =
        latest != null && latest.match(database, tokens).isPresent() && !wasCreatedDated(table);
    List<String> inDatabase = names.schema().match(database, tokens).orElse(null);
    List<String> inTable = names.table().match(table.name().table(), tokens).orElse(null);
    if (!names.areDated() || mayBeLatest || inDatabase == null || inTable == null) {
      return Optional.empty();
    }
    List<String> subPaths = Lists.concat(inDatabase, inTable);
    return Optional.of(
        of(table, settings, subPaths.stream().map(CopySeries::withoutRuns).toList()));
  }

  private static CopySeries of(PublishedTable table, Settings settings, List<String> variant) {
    return new CopySeries(settings.routeName(), table.state().source(), variant);
  }

  /**
   * The same or, where the patterns are not at hand, what the table's history tells. Nothing is
   * dropped on that.
   */
  public static Optional<CopySeries> presumed(PublishedTable table, Settings settings) {
    CopySeries byName = of(table, settings, List.of(withoutDates(table.toString())));
    return of(table, settings)
        .or(() -> Optional.of(byName).filter(unused -> wasCreatedDated(table)));
  }

  /** The tables of the databases that can hold a dated table's other copies. */
  public static TableGlob around(PublishedTable table) {
    return new TableGlob(withoutDates(withoutRuns(table.name().database())) + ".*");
  }

  /** The names that the other copies of a table with this name can have. */
  public static TableGlob around(TableName name) {
    return new TableGlob(
        withoutDates(withoutRuns(name.database())) + "." + withoutDates(withoutRuns(name.table())));
  }

  private static String withoutDates(String name) {
    return TOKEN.matcher(name).replaceAll("*");
  }

  /**
   * A sub-path such as {@code daily/2025/12/01} changes with each export, and often names the day
   * before it.
   */
  private static String withoutRuns(String name) {
    return RUN.matcher(name).replaceAll(run -> run.group(1) == null ? "*" : run.group());
  }

  private static boolean wasCreatedDated(PublishedTable table) {
    List<HistoryEntry> entries = table.history().entries();
    return !entries.isEmpty() && entries.get(0).has(HistoryEntry.Trait.DATED);
  }
}
