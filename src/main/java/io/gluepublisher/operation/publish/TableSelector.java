package io.gluepublisher.operation.publish;

import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.AllowedLocations;
import io.gluepublisher.config.ColumnExclusions;
import io.gluepublisher.config.NameToken;
import io.gluepublisher.config.RouteArea;
import io.gluepublisher.config.Settings;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.IgnoredObject;
import io.gluepublisher.source.export.SourceTable;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.table.TableName;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Picks an export's tables and names them. A fault here fails the export before any write. */
final class TableSelector {
  private static final DateTimeFormatter DATE =
      DateTimeFormatter.ofPattern("uuuuMMdd", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final DateTimeFormatter TIMESTAMP =
      DateTimeFormatter.ofPattern("uuuuMMdd_HHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);

  /** One table of the export, under its latest name, if it has one, and then its own. */
  record Selected(List<TableRequest> names) {
    ExportTable table() {
      return names.get(0).table();
    }
  }

  private TableSelector() {}

  static List<Selected> select(Export export, Settings settings, AllowedLocations allowed) {
    Map<TableName, ExportTable> byName = new HashMap<>();
    List<Selected> selected = new ArrayList<>();
    for (ExportTable found : export.tables()) {
      ExportTable table = found.inDatabase(settings.sourceDbName());
      if (!settings.filter().selects(table.source())) {
        continue;
      }
      table.locations().forEach(allowed::require);
      if (table.contents() instanceof TableContents.WholeFolder) {
        allowed.requireAllOf(table.location());
      }
      Map<NameToken, String> tokens = tokensOf(export, table, settings);
      Export own = export.forTable(table);
      List<TableName> all =
          settings.takesFromCatalog(table)
              ? List.of(new TableName(table.source().schema(), table.source().table()))
              : settings.names().resolve(tokens);
      // A caller's own name patterns must not get past a route's exclude_columns.
      List<TableName> inRoute =
          UnexpectedErrors.catching(
              () -> settings.routeNames().resolve(tokens), fault -> List.of());
      ColumnExclusions exclusions =
          settings.filter().exclusionsOf(table.source(), Lists.concat(all, inRoute));
      List<TableRequest> names =
          all.stream()
              .map(
                  name ->
                      new TableRequest(
                          name, own, table, settings, allowed, all, exclusions, Set.of()))
              .toList();
      for (TableRequest request : names) {
        ExportTable other = byName.put(request.name(), table);
        if (other != null) {
          throw ErrorCode.NAME_COLLISION.reject(
              "%s (at %s) and %s (at %s) would both be %s. Tell them apart in the name patterns, as with {schema}_{table}, or exclude one.",
              other.source(), other.location(), table.source(), table.location(), request.name());
        }
      }
      selected.add(new Selected(names));
    }
    return selected;
  }

  private static Map<NameToken, String> tokensOf(
      Export export, ExportTable table, Settings settings) {
    Export naming = export.namingExportOf(table);
    Map<NameToken, String> tokens = new EnumMap<>(NameToken.of(table.source()));
    tokens.put(NameToken.DATE, DATE.format(naming.time()));
    tokens.put(NameToken.TIMESTAMP, TIMESTAMP.format(naming.time()));
    tokens.put(NameToken.UUID, naming.identity().toString());
    tokens.put(NameToken.SUBPATH, S3Uri.trimSlashes(subPathOf(export, table, settings)));
    return tokens;
  }

  private static String subPathOf(Export export, ExportTable table, Settings settings) {
    String given = settings.subPath() != null ? settings.subPath() : export.details().subPath();
    RouteArea route = settings.route();
    if (given != null || route == null) {
      return requireNonNullElse(given, "");
    }
    S3Uri folder = export.subPathFolderOf(table, route.location());
    return route.location().contains(folder) ? route.location().pathTo(folder) : "";
  }

  /** Those of the selected tables that this invocation publishes. */
  static List<Selected> inShard(List<Selected> all, Settings settings) {
    return IntStream.range(0, all.size())
        .filter(n -> settings.shard().includes(all.get(n).table(), n))
        .mapToObj(all::get)
        .toList();
  }

  /** What the filters leave unmatched. The first shard reports it for all. */
  static List<IgnoredObject> mistakes(Export export, Settings settings, List<TableName> inGlue) {
    List<SourceTable> sources = export.tables().stream().map(ExportTable::source).toList();
    List<String> reasons = new ArrayList<>();
    if (sources.stream().noneMatch(settings.filter()::selects)) {
      reasons.add(
          sources.isEmpty()
              ? "it lists no table"
              : "source_schema_name, include and exclude leave none of its tables");
    }
    if (settings.shard().index() == 0
        && export.tables().stream()
            .noneMatch(table -> table.contents() instanceof TableContents.Touched)) {
      reasons.addAll(settings.filter().unmatchedAmong(sources, inGlue));
    }
    return reasons.stream().map(reason -> new IgnoredObject(export.uri(), reason)).toList();
  }
}
