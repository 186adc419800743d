package io.gluepublisher.config;

import java.util.Locale;
import java.util.Set;

/** Every setting, declared once. Its variable, flag and invocation field follow from its name. */
public enum Setting {
  PUBLISH_SCHEMA_PATTERN(Scope.INVOCATION, "PATTERN", "The database's name. Default: {schema}."),
  PUBLISH_TABLE_PATTERN(Scope.INVOCATION, "PATTERN", "The table's name. Default: {table}."),
  LATEST_SCHEMA_PATTERN(
      Scope.INVOCATION,
      "PATTERN",
      "A second name for each table's database, with no token of time."),
  SUB_PATH(Scope.INVOCATION, "PATH", "The value of {subpath}. Default: the manifest's."),
  GLUE_SKIP_EXISTING(Scope.INVOCATION, Setting.SWITCH, "Leave existing tables alone."),
  N_JOBS(
      Scope.INVOCATION, "N", "Tables worked on at once. Default: " + Settings.DEFAULT_JOBS + "."),
  SOURCE_SCHEMA_NAME(Scope.INVOCATION, "A,B", "Publish only these schemas."),
  INCLUDE(Scope.INVOCATION, "GLOBS", "Publish only the tables whose schema.table matches."),
  EXCLUDE(Scope.INVOCATION, "GLOBS", "Leave out tables whose schema.table matches."),
  EXCLUDE_COLUMNS(
      Scope.INVOCATION,
      "GLOBS",
      "Leave out columns whose schema.table.column matches, from now on."),
  RESTORE_COLUMNS(Scope.INVOCATION, "GLOBS", "Bring back columns that were excluded earlier."),
  EXCLUDE_FILES(
      Scope.INVOCATION, "GLOBS", "Leave out files whose path below their table's folder matches."),
  PARTITION_KEY_TYPES(
      Scope.INVOCATION, "KEY=TYPE,...", "Types for partition keys that no manifest types."),
  NULL_PARTITION_VALUES(
      Scope.INVOCATION, "A,B", "Further folder values that mean null, such as NULL."),
  PATH_PATTERN(Scope.INVOCATION, "PATTERN", "Name tables from their paths."),
  SCHEMA_CHANGES(Scope.INVOCATION, "POLICY", "any (the default), additive or none."),
  TABLE_FORMAT(Scope.INVOCATION, "FORMAT", "auto (the default), hive, symlink or iceberg."),
  ENGINES(
      Scope.INVOCATION,
      "A,B",
      "The engines that will read the tables: athena, trino, spectrum, spark, doris, pyiceberg."),
  LAKE_FORMATION(
      Scope.INVOCATION, Setting.SWITCH, "Warn of rows that Lake Formation would deny to readers."),
  MUTE_WARNINGS(Scope.INVOCATION, "CODES", "Warnings and misreadings that are known and accepted."),
  STRICT(Scope.INVOCATION, Setting.SWITCH, "Refuse a table whose files or columns have a warning."),
  MAX_ROW_LOSS(
      Scope.INVOCATION,
      "PERCENT",
      "Refuse an export that loses more of the rows that it replaces. Default: all, or half of 1,000 or more."),
  ALL_OR_NOTHING(Scope.INVOCATION, Setting.SWITCH, "If any table would be refused, write none."),
  DRY_RUN(Scope.INVOCATION, Setting.SWITCH, "Plan, and write nothing."),
  FORCE(Scope.INVOCATION, Setting.SWITCH, "Compare in full even if already published."),
  RESET(
      Scope.INVOCATION,
      Setting.SWITCH,
      "Publish even if stale or rolled back, or another source has the name."),
  TAKE_OVER(
      Scope.INVOCATION,
      Setting.SWITCH,
      "Take over another tool's table, though its files lie elsewhere."),
  SHARD(Scope.INVOCATION, "I/N", "Publish shard I of N, counting from 0."),
  PUBLISH_TARGET(Scope.INVOCATION, "ENTRY", "The credentials file's Glue entry."),
  TARGET_STORAGE_ID(Scope.INVOCATION, "ENTRY", "The credentials file's S3 entry."),
  KEEP_EXPORTS(
      Scope.DEPLOYMENT, "N", "How many dated copies of a table prune keeps. Default: all."),
  PRUNE_MISSING(Scope.DEPLOYMENT, Setting.SWITCH, "Let prune remove what has lost all its files."),
  SCAN(Scope.DEPLOYMENT, Setting.SWITCH, "Let maintain publish a route's folder."),
  CONFIG(Scope.DEPLOYMENT, "FILE", "The routes file: a path or an s3:// URI."),
  AUTH_FILE(Scope.DEPLOYMENT, "FILE", "The credentials file."),
  AUTH_SECRET(Scope.DEPLOYMENT, "ID", "A Secrets Manager secret with the credentials file."),
  CATALOG_ID(Scope.DEPLOYMENT, "ID", "The catalog's account. Default: the caller's."),
  ALLOWED_LOCATIONS(Scope.DEPLOYMENT, "URIS", "The folders that manifests and data may be in."),
  METADATA_LOCATION(Scope.DEPLOYMENT, "URI", "Where symlink lists and Iceberg metadata go."),
  PUBLISH_ON_SUCCESS_MARKER(
      Scope.DEPLOYMENT, Setting.SWITCH, "Treat a _SUCCESS file as a manifest."),
  MAX_AGE(Scope.DEPLOYMENT, "AGE", "How old a table's newest export may be: 90m, 26h or 7d."),
  VERIFY_FILES(
      Scope.DEPLOYMENT, Setting.SWITCH, "Compare each table with its files in S3. Default: true."),
  EVENT_BUS(Scope.DEPLOYMENT, "BUS", "Send a Table Published event here for each change.");

  private static final String SWITCH = "true|false";

  /** A caller cannot override a DEPLOYMENT setting, and so cannot widen the function's access. */
  private enum Scope {
    INVOCATION,
    DEPLOYMENT
  }

  private final Scope scope;
  private final String label;
  private final String description;

  Setting(Scope scope, String label, String description) {
    this.scope = scope;
    this.label = label;
    this.description = description;
  }

  /**
   * The environment variable. It has a prefix, as names such as STRICT mean other things in shells.
   */
  public String variable() {
    return "GLUE_PUBLISHER_" + name();
  }

  public boolean isPerInvocation() {
    return scope == Scope.INVOCATION;
  }

  /**
   * False for what chooses the credentials or the catalog, and what only makes sense for one run.
   */
  public boolean isRoutable() {
    return !Set.of(AUTH_FILE, AUTH_SECRET, CATALOG_ID, CONFIG, SHARD, DRY_RUN, FORCE, RESET)
        .contains(this);
  }

  public boolean isSwitch() {
    return label.equals(SWITCH);
  }

  /** Whether the value is a list: an array, or text with commas between the items. */
  boolean isList() {
    return Set.of("A,B", "GLOBS", "CODES", "URIS", "KEY=TYPE,...").contains(label);
  }

  public String label() {
    return label;
  }

  public String description() {
    return description;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
