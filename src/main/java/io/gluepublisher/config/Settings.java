package io.gluepublisher.config;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.schema.rules.Engine;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.schema.rules.RulePolicy;
import io.gluepublisher.source.export.FormatName;
import io.gluepublisher.source.export.SourceTable;
import io.gluepublisher.table.MetadataFolders;
import io.gluepublisher.table.TableName;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One invocation's settings, all validated by the constructor before any AWS call is made. */
public final class Settings {
  static final int DEFAULT_JOBS = 64;

  private final SettingValues given;
  private final List<FormatName> formats;
  private final @Nullable RouteArea route;
  private final TableNames names;

  /** As the routes file has them, whatever a caller has given. */
  private final TableNames routeNames;

  private final SourceFilter filter;
  private final @Nullable Integer keepExports;
  private final @Nullable PathPattern pathPattern;
  private final int jobs;
  private final Shard shard;
  private final SchemaPolicy schemaChanges;
  private final Optional<FormatName> format;
  private final Set<Setting> switchedOn;
  private final List<S3Uri> allowedLocations;
  private final @Nullable S3Uri metadataLocation;
  private final AuthSettings auth;
  private final RulePolicy rules;
  private final PartitionSettings partitions;
  private final List<Glob> excludedFiles;
  private final @Nullable BigDecimal maxRowLoss;
  private final Optional<Duration> maxAge;

  /** The formats are those that {@code table_format} may name. */
  public Settings(SettingValues given, List<FormatName> formats) {
    this(given, formats, null, null);
  }

  private Settings(
      SettingValues given,
      List<FormatName> formats,
      @Nullable RouteArea route,
      @Nullable TableNames routeNames) {
    this.given = given;
    this.formats = formats;
    this.route = route;
    names = TableNames.of(given);
    this.routeNames = requireNonNullElse(routeNames, names);
    filter = SourceFilter.of(given);
    keepExports =
        given.text(Setting.KEEP_EXPORTS).orElse("all").equalsIgnoreCase("all")
            ? null
            : given
                .parsed(Setting.KEEP_EXPORTS, "all, or a whole number from 1", Settings::positive)
                .orElseThrow();
    pathPattern = given.text(Setting.PATH_PATTERN).map(PathPattern::new).orElse(null);
    jobs =
        given
            .parsed(Setting.N_JOBS, "a whole number from 1", Settings::positive)
            .orElse(DEFAULT_JOBS);
    shard = given.parsed(Setting.SHARD, Shard.EXPECTED, Shard::parse).orElse(Shard.ALL);
    List<SchemaPolicy> policies = List.of(SchemaPolicy.values());
    schemaChanges = given.choice(Setting.SCHEMA_CHANGES, policies).orElse(SchemaPolicy.ANY);
    List<?> choices = Stream.concat(Stream.of("auto"), formats.stream()).toList();
    Object chosen = given.choice(Setting.TABLE_FORMAT, choices).orElse(null);
    format = chosen instanceof FormatName name ? Optional.of(name) : Optional.empty();
    switchedOn =
        Stream.of(Setting.values())
            .filter(setting -> setting.isSwitch() && given.isOn(setting))
            .collect(toSet());
    allowedLocations =
        given.list(Setting.ALLOWED_LOCATIONS).stream()
            .map(text -> given.folder(Setting.ALLOWED_LOCATIONS, text))
            .toList();
    String metadata = given.textOrNull(Setting.METADATA_LOCATION);
    metadataLocation = metadata == null ? null : given.folder(Setting.METADATA_LOCATION, metadata);
    auth = AuthSettings.of(given);
    partitions = PartitionSettings.of(given);
    maxRowLoss =
        given
            .parsed(
                Setting.MAX_ROW_LOSS,
                "a percentage from 0 to 100, such as 20 or 20%",
                Settings::percentage)
            .orElse(null);
    maxAge = given.parsed(Setting.MAX_AGE, Ages.EXPECTED, Ages::parse);
    if (switchedOn.contains(Setting.ALL_OR_NOTHING) && shard.count() > 1) {
      throw ErrorCode.SETTING_INVALID.reject(
          "all_or_nothing cannot be used with shard, as one shard does not see the others' tables. Leave one out.");
    }
    rules =
        new RulePolicy(
            given.text(Setting.ENGINES).orElse("all").equalsIgnoreCase("all")
                ? Set.of()
                : given.constants(
                    Setting.ENGINES,
                    Engine.values(),
                    "all, or some of " + List.of(Engine.values())),
            given.constants(
                Setting.MUTE_WARNINGS,
                Rule.codes(),
                "the code that a warning starts with, such as " + Rule.TIMESTAMP_NANOS),
            switchedOn.contains(Setting.STRICT),
            switchedOn.contains(Setting.LAKE_FORMATION));
    excludedFiles = given.globs(Setting.EXCLUDE_FILES);
  }

  /** Throws SETTING_INVALID unless the values could be an invocation's. */
  static void validate(SettingValues given, List<FormatName> formats) {
    Settings unused = new Settings(given, formats);
  }

  /**
   * These settings for an export in a route. Its {@code allowed_locations} never widen the
   * deployment's.
   */
  public Settings inRoute(Routes routes, Route chosen) {
    if (chosen.slip() != null) {
      throw chosen.slip();
    }
    Settings own = new Settings(SettingValues.NONE.with(chosen.settings()), formats);
    requireSameSourceNames(chosen, own);
    return new Settings(
        withFile(chosen.settings()),
        formats,
        routes.areaOf(chosen, own.allowedLocations),
        TableNames.of(given.withoutExplicit().withUnlessExplicit(chosen.settings())));
  }

  /** Another path_pattern would name a table so that the route's exclude_columns miss it. */
  private void requireSameSourceNames(Route chosen, Settings own) {
    if (!given.explicit().contains(Setting.PATH_PATTERN)
        || given.text(Setting.PATH_PATTERN).equals(own.given.text(Setting.PATH_PATTERN))) {
      return;
    }
    for (Glob column : own.filter.excludedColumns()) {
      if (!column.text().matches("\\*\\.[^.]*")) {
        throw ErrorCode.SETTING_INVALID.reject(
            "path_pattern could rename the table whose column the route %s excludes with '%s'. Set it in the routes file.",
            chosen.name(), column.text());
      }
    }
  }

  /** These settings for a table in no route. */
  public Settings withDefaults(Routes routes) {
    return new Settings(withFile(routes.defaults()), formats);
  }

  private SettingValues withFile(Map<Setting, List<String>> inFile) {
    Map<Setting, List<String>> others = new HashMap<>(inFile);
    others.remove(Setting.ALLOWED_LOCATIONS);
    return given.withUnlessExplicit(others);
  }

  public Settings asDryRun() {
    return new Settings(given.withFlags(Map.of(Setting.DRY_RUN, "true")), formats);
  }

  /** No credentials file and no event bus, to read the routes file with. */
  public Settings defaultsOnly() {
    return new Settings(SettingValues.NONE, formats);
  }

  /** Null without a routes file, and for a table in no route. */
  public @Nullable RouteArea route() {
    return route;
  }

  public @Nullable String config() {
    return given.textOrNull(Setting.CONFIG);
  }

  public List<FormatName> formats() {
    return formats;
  }

  /** Null for all. */
  public @Nullable Integer keepExports() {
    return keepExports;
  }

  public boolean pruneMissing() {
    return switchedOn.contains(Setting.PRUNE_MISSING);
  }

  /** Whether {@code maintain} publishes this route's folder. */
  public boolean scans() {
    return route != null && switchedOn.contains(Setting.SCAN);
  }

  private static Optional<BigDecimal> percentage(String text) {
    return Optional.of(text.replaceFirst("\\h*%$", ""))
        .filter(number -> number.matches("[0-9]{1,3}(\\.[0-9]{1,9})?"))
        .map(BigDecimal::new)
        .filter(number -> number.compareTo(BigDecimal.valueOf(100)) <= 0);
  }

  private static Optional<Integer> positive(String text) {
    return Optional.of(text).filter(n -> n.matches("0*[1-9][0-9]{0,8}")).map(Integer::valueOf);
  }

  public TableNames names() {
    return names;
  }

  public TableNames routeNames() {
    return routeNames;
  }

  public SourceFilter filter() {
    return filter;
  }

  /** Whether source_schema_name, include and exclude select this table. */
  public boolean selects(SourceTable source) {
    return filter.selects(source);
  }

  /** Whether exclude_files matches a file's path below its table's folder. */
  public boolean excludesFile(String path) {
    return excludedFiles.stream().anyMatch(glob -> glob.matches(path));
  }

  /** The settings that decide a table's rows and columns, however their lists are ordered. */
  public String shapingText() {
    return Stream.of(
            Setting.PATH_PATTERN,
            Setting.EXCLUDE_COLUMNS,
            Setting.RESTORE_COLUMNS,
            Setting.EXCLUDE_FILES,
            Setting.PARTITION_KEY_TYPES,
            Setting.NULL_PARTITION_VALUES)
        .flatMap(setting -> given.list(setting).stream().map(item -> setting + "=" + item))
        .sorted()
        .collect(joining("\n"));
  }

  public PartitionSettings partitions() {
    return partitions;
  }

  public RulePolicy rules() {
    return rules;
  }

  public @Nullable String subPath() {
    return given.textOrNull(Setting.SUB_PATH);
  }

  public @Nullable PathPattern pathPattern() {
    return pathPattern;
  }

  public int jobs() {
    return jobs;
  }

  public Shard shard() {
    return shard;
  }

  public SchemaPolicy schemaChanges() {
    return schemaChanges;
  }

  /** Empty for {@code auto}. */
  public Optional<FormatName> format() {
    return format;
  }

  public boolean publishOnSuccessMarker() {
    return switchedOn.contains(Setting.PUBLISH_ON_SUCCESS_MARKER);
  }

  public boolean skipExisting() {
    return switchedOn.contains(Setting.GLUE_SKIP_EXISTING);
  }

  public boolean dryRun() {
    return switchedOn.contains(Setting.DRY_RUN);
  }

  public boolean force() {
    return switchedOn.contains(Setting.FORCE);
  }

  public boolean reset() {
    return switchedOn.contains(Setting.RESET);
  }

  public boolean takeOver() {
    return switchedOn.contains(Setting.TAKE_OVER);
  }

  public boolean verifyFiles() {
    return switchedOn.contains(Setting.VERIFY_FILES);
  }

  public @Nullable String catalogId() {
    return given.textOrNull(Setting.CATALOG_ID);
  }

  public List<S3Uri> allowedLocations() {
    return allowedLocations;
  }

  public @Nullable S3Uri metadataLocation() {
    return metadataLocation;
  }

  public Optional<MetadataFolders> metadataFoldersOf(TableName name) {
    return Optional.ofNullable(metadataLocation)
        .map(root -> new MetadataFolders(root, name.database(), name.table()));
  }

  /** The greatest share of the replaced rows that an export may lose, in percent. */
  public @Nullable BigDecimal maxRowLoss() {
    return maxRowLoss;
  }

  /** How old a table's newest export may be. */
  public Optional<Duration> maxAge() {
    return maxAge;
  }

  public boolean allOrNothing() {
    return switchedOn.contains(Setting.ALL_OR_NOTHING);
  }

  public @Nullable String eventBus() {
    return given.textOrNull(Setting.EVENT_BUS);
  }

  public AuthSettings auth() {
    return auth;
  }
}
