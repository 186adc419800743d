package io.gluepublisher.config;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JacksonInject;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.schema.rules.RulePolicy;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.table.MetadataFolders;
import io.gluepublisher.table.TableName;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One invocation's settings, all validated before any AWS call is made. Each component has the name
 * of its {@link Setting}.
 *
 * @param tableFormat null for auto
 * @param keepExports null for all
 * @param maxRowLoss in percent
 */
public record Settings(
    @JsonUnwrapped TableNames names,
    @JsonUnwrapped SourceFilter filter,
    @JsonUnwrapped AuthSettings auth,
    @JsonUnwrapped PartitionSettings partitions,
    @JsonUnwrapped RulePolicy rules,
    @Nullable String subPath,
    @Nullable String sourceDbName,
    @JsonProperty("glue_skip_existing") boolean skipExisting,
    @JsonProperty("n_jobs") Integer jobs,
    List<Glob> excludeFiles,
    @Nullable PathPattern pathPattern,
    List<Glob> catalogTables,
    SchemaPolicy schemaChanges,
    @Nullable TableFormat tableFormat,
    @Nullable BigDecimal maxRowLoss,
    boolean allOrNothing,
    boolean dryRun,
    boolean force,
    boolean reset,
    boolean takeOver,
    Shard shard,
    @Nullable Integer keepExports,
    boolean pruneMissing,
    boolean scan,
    boolean publishOnFiles,
    List<LfTag> lfTags,
    @Nullable String config,
    @Nullable String catalogId,
    List<S3Uri> allowedLocations,
    @Nullable S3Uri metadataLocation,
    boolean publishOnSuccessMarker,
    @Nullable Duration maxAge,
    boolean verifyFiles,
    @Nullable String databasePrefix,
    boolean expectNotifications,
    @Nullable String eventBus,
    @JacksonInject Origin origin) {

  /**
   * What the settings were made from.
   *
   * @param routeNames as the routes file has them, whatever a caller has given
   */
  record Origin(SettingValues given, @Nullable RouteArea route, @Nullable TableNames routeNames) {}

  public Settings {
    if (allOrNothing && shard.count() > 1) {
      throw ErrorCode.SETTING_INVALID.reject(
          "all_or_nothing cannot be used with shard, as one shard does not see the others' tables. Leave one out.");
    }
    if (publishOnFiles && origin.route != null && catalogTables.isEmpty() && names.areDated()) {
      throw ErrorCode.SETTING_INVALID.reject(
          "publish_on_files adds to one table, so its name cannot have {date}, {timestamp} or {uuid}. Take the token out.");
    }
  }

  public static Settings of(SettingValues given) {
    return SettingsBinder.bind(new Origin(given, null, null));
  }

  /**
   * These settings for an export in a route. Its {@code allowed_locations} never widen the
   * deployment's.
   */
  public Settings inRoute(Routes routes, Route chosen) {
    if (chosen.mistake() != null) {
      throw chosen.mistake();
    }
    Settings own = of(SettingValues.NONE.under(chosen.settings()));
    requireSameSourceNames(chosen, own);
    TableNames routeNames = of(origin.given.withoutExplicit().under(chosen.settings())).names;
    return SettingsBinder.bind(
        new Origin(
            withFile(chosen.settings()), routes.areaOf(chosen, own.allowedLocations), routeNames));
  }

  /**
   * A caller's own way to find tables would name one so that the route's exclude_columns or lf_tags
   * miss it.
   */
  private void requireSameSourceNames(Route chosen, Settings own) {
    List<Glob> guarded =
        Lists.concat(own.filter.excludedColumns(), own.lfTags.stream().map(LfTag::glob).toList());
    for (Setting finder : List.of(Setting.PATH_PATTERN, Setting.CATALOG_TABLES)) {
      boolean isOther =
          origin.given.explicit().contains(finder)
              && !origin.given.list(finder).equals(own.origin.given.list(finder));
      for (Glob glob : guarded) {
        if (isOther && !glob.text().matches("\\*(\\.[^.]*)?")) {
          throw ErrorCode.SETTING_INVALID.reject(
              "%s could rename the table that the route %s guards with '%s'. Set it in the routes file.",
              finder, chosen.name(), glob.text());
        }
      }
    }
  }

  /** These settings for a table in no route. */
  public Settings withDefaults(Routes routes) {
    return of(withFile(routes.defaults()));
  }

  private SettingValues withFile(ObjectNode inFile) {
    return origin.given.under(inFile.deepCopy().without(Setting.ALLOWED_LOCATIONS.toString()));
  }

  public Settings asDryRun() {
    return of(origin.given.withFlags(Json.object().put(Setting.DRY_RUN.toString(), true)));
  }

  /** Null without a routes file, and for a table in no route. */
  public @Nullable RouteArea route() {
    return origin.route;
  }

  public TableNames routeNames() {
    return requireNonNullElse(origin.routeNames, names);
  }

  /** Whether {@code maintain} publishes this route's folder. */
  public boolean scans() {
    return route() != null && scan;
  }

  /** Whether exclude_files matches a file's path below its table's folder. */
  public boolean excludesFile(String path) {
    return excludeFiles.stream().anyMatch(glob -> glob.matches(path));
  }

  /** The settings that decide a table's rows and columns, however their lists are ordered. */
  public String shapingText() {
    return Stream.of(
            Setting.PATH_PATTERN,
            Setting.CATALOG_TABLES,
            Setting.EXCLUDE_COLUMNS,
            Setting.RESTORE_COLUMNS,
            Setting.EXCLUDE_FILES,
            Setting.PARTITION_KEY_TYPES,
            Setting.NULL_PARTITION_VALUES)
        .flatMap(setting -> origin.given.list(setting).stream().map(item -> setting + "=" + item))
        .sorted()
        .collect(joining("\n"));
  }

  public Optional<MetadataFolders> metadataFoldersOf(TableName name) {
    return Optional.ofNullable(metadataLocation)
        .map(root -> new MetadataFolders(root, name.database(), name.table()));
  }

  public @Nullable String routeName() {
    return origin.route == null ? null : origin.route.name();
  }

  /** Whether a data file's event publishes its partition. */
  public boolean streams() {
    return route() != null && publishOnFiles;
  }

  /** Whether the route's tables show whatever is in its folder, with no manifest. */
  public boolean followsFolder() {
    return scans() || streams();
  }

  /**
   * Whether a table has its name, location and keys from the catalog. One that a manifest names has
   * not.
   */
  public boolean takesFromCatalog(ExportTable table) {
    return !catalogTables.isEmpty()
        && (table.contents() instanceof TableContents.Found
            || table.contents() instanceof TableContents.Touched);
  }
}
