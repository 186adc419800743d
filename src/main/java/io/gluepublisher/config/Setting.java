package io.gluepublisher.config;

import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.schema.rules.Engine;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Every setting, declared once. Its variable, flag and invocation field follow from its name, and
 * it is bound to {@link Settings} by that name.
 */
public enum Setting {
  PUBLISH_SCHEMA_PATTERN(Kind.PATTERN, "The database's name. Default: {schema}."),
  PUBLISH_DATABASE_NAME(
      Kind.TEXT, "One database for all tables, in place of publish_schema_pattern."),
  PUBLISH_TABLE_PATTERN(Kind.PATTERN, "The table's name. Default: {table}."),
  LATEST_SCHEMA_PATTERN(
      Kind.PATTERN, "A second name for each table's database, with no token of time."),
  SUB_PATH(Kind.TEXT, "The value of {subpath}. Default: the manifest's."),
  SOURCE_DB_NAME(Kind.TEXT, "The value of {database}, where the export gives none."),
  GLUE_SKIP_EXISTING(Kind.SWITCH, "Leave existing tables alone."),
  N_JOBS(Kind.COUNT, "Tables worked on at once. Default: 64."),
  SOURCE_SCHEMA_NAME(Kind.TEXTS, "Publish only these schemas."),
  INCLUDE(Kind.GLOBS, "Publish only the tables whose schema.table matches."),
  EXCLUDE(Kind.GLOBS, "Leave out tables whose schema.table matches."),
  EXCLUDE_COLUMNS(Kind.GLOBS, "Leave out columns whose schema.table.column matches, from now on."),
  RESTORE_COLUMNS(Kind.GLOBS, "Bring back columns that were excluded earlier."),
  EXCLUDE_FILES(Kind.GLOBS, "Leave out files whose path below their table's folder matches."),
  PARTITION_KEY_TYPES(Kind.KEY_TYPES, "Types for partition keys that no manifest types."),
  NULL_PARTITION_VALUES(Kind.TEXTS, "Further folder values that mean null, such as NULL."),
  PATH_PATTERN(Kind.PATTERN, "Name tables from their paths."),
  CATALOG_TABLES(
      Kind.GLOBS,
      "Publish a folder into the tables that Glue has there, whose database.table matches."),
  SCHEMA_CHANGES(Kind.POLICY, "any (the default), additive or none."),
  TABLE_FORMAT(Kind.FORMAT, "auto (the default), hive, symlink or iceberg."),
  ENGINES(
      Kind.ENGINES,
      "The engines that will read the tables: athena, trino, spectrum, spark, doris, pyiceberg."),
  LAKE_FORMATION(Kind.SWITCH, "Warn of rows that Lake Formation would deny to readers."),
  MUTE_WARNINGS(Kind.CODES, "Warnings and misreadings that are known and accepted."),
  STRICT(Kind.SWITCH, "Refuse a table whose files or columns have a warning."),
  MAX_ROW_LOSS(
      Kind.PERCENT,
      "Refuse an export that loses more of the rows that it replaces. Default: all, or half of 1,000 or more."),
  ALL_OR_NOTHING(Kind.SWITCH, "If any table would be refused, write none."),
  DRY_RUN(Kind.SWITCH, "Plan, and write nothing."),
  FORCE(Kind.SWITCH, "Compare in full even if already published; replace another tool's manifest."),
  RESET(Kind.SWITCH, "Publish even if stale or rolled back, or another source has the name."),
  TAKE_OVER(Kind.SWITCH, "Take over another tool's table, though its files lie elsewhere."),
  SHARD(Kind.SHARD, "Publish shard I of N, counting from 0."),
  PUBLISH_TARGET(Kind.TEXT, "The credentials file's Glue entry."),
  TARGET_STORAGE_ID(Kind.TEXT, "The credentials file's S3 entry."),
  // From here on, a caller cannot override a setting, and so cannot widen the function's access.
  KEEP_EXPORTS(Kind.COUNT_OR_ALL, "How many dated copies of a table prune keeps. Default: all."),
  PRUNE_MISSING(Kind.SWITCH, "Let prune remove what has lost all its files."),
  SCAN(Kind.SWITCH, "Let maintain publish a route's folder."),
  PUBLISH_ON_FILES(Kind.SWITCH, "Let a data file's event publish its partition, in a route."),
  LF_TAGS(Kind.TEXTS, "Lake Formation tags, which only the routes file gives."),
  CONFIG(Kind.TEXT, "The routes file: a path or an s3:// URI."),
  AUTH_FILE(Kind.TEXT, "The credentials file."),
  AUTH_SECRET(Kind.TEXT, "A Secrets Manager secret with the credentials file."),
  CATALOG_ID(Kind.TEXT, "The catalog's account. Default: the caller's."),
  ALLOWED_LOCATIONS(Kind.FOLDERS, "The folders that manifests and data may be in."),
  METADATA_LOCATION(Kind.FOLDER, "Where symlink lists and Iceberg metadata go."),
  PUBLISH_ON_SUCCESS_MARKER(Kind.SWITCH, "Treat a _SUCCESS file as a manifest."),
  MAX_AGE(Kind.AGE, "How old a table's newest export may be: 90m, 26h or 7d."),
  VERIFY_FILES(Kind.SWITCH, "Compare each table with its files in S3. Default: true."),
  DATABASE_PREFIX(Kind.TEXT, "What the names of the databases that the role can reach start with."),
  EXPECT_NOTIFICATIONS(Kind.SWITCH, "Let maintain check that the buckets notify EventBridge."),
  EVENT_BUS(Kind.TEXT, "Send events about tables and exports here.");

  /** What a value looks like. A list is an array, or text with commas between the items. */
  enum Kind {
    SWITCH(false, "true|false", "true or false"),
    TEXT(false, "TEXT", "a single value"),
    TEXTS(true, "A,B", "text or a list of texts"),
    PATTERN(false, "PATTERN", "a single value"),
    GLOBS(true, "GLOBS", "text or a list of texts"),
    COUNT(false, "N", "a whole number from 1"),
    COUNT_OR_ALL(false, "N", "all, or a whole number from 1"),
    PERCENT(false, "PERCENT", "a percentage from 0 to 100, such as 20 or 20%"),
    AGE(false, "AGE", "a whole number of minutes, hours or days, such as 90m, 26h or 7d"),
    SHARD(
        false,
        "I/N",
        "a shard such as 0/8 or {\"index\": 0, \"count\": 8}, whose index is from 0 and below its count"),
    POLICY(false, "POLICY", "any, additive or none"),
    FORMAT(false, "FORMAT", "auto, hive, symlink or iceberg"),
    ENGINES(true, "A,B", "all, or some of " + List.of(Engine.values())),
    CODES(true, "CODES", "the code that a warning starts with, such as TIMESTAMP_NANOS"),
    KEY_TYPES(
        true,
        "KEY=TYPE,...",
        "a list such as day=date,shard=int, which gives each key once, as string, tinyint, smallint, int, bigint, date, timestamp, boolean, float, double or decimal(p,s)"),
    FOLDER(false, "URI", "a folder such as s3://bucket/path/"),
    FOLDERS(true, "URIS", "a folder such as s3://bucket/path/");

    final boolean isList;
    final String label;
    final String expected;

    Kind(boolean isList, String label, String expected) {
      this.isList = isList;
      this.label = label;
      this.expected = expected;
    }
  }

  final Kind kind;
  private final String description;

  Setting(Kind kind, String description) {
    this.kind = kind;
    this.description = description;
  }

  public static Optional<Setting> named(String name) {
    return Stream.of(values()).filter(each -> each.toString().equals(name)).findAny();
  }

  /**
   * The environment variable. It has a prefix, as names such as STRICT mean other things in shells.
   */
  public String variable() {
    return "GLUE_PUBLISHER_" + name();
  }

  public boolean isPerInvocation() {
    return compareTo(KEEP_EXPORTS) < 0;
  }

  /**
   * False for what describes the deployment or chooses its credentials, and what only makes sense
   * for one run.
   */
  public boolean isRoutable() {
    return !Set.of(
            AUTH_FILE,
            AUTH_SECRET,
            CATALOG_ID,
            CONFIG,
            DATABASE_PREFIX,
            EXPECT_NOTIFICATIONS,
            SHARD,
            DRY_RUN,
            FORCE,
            RESET)
        .contains(this);
  }

  public boolean isSwitch() {
    return kind == Kind.SWITCH;
  }

  boolean isList() {
    return kind.isList;
  }

  public String label() {
    return kind.label;
  }

  public String description() {
    return description;
  }

  PublishException invalid(String text) {
    return ErrorCode.SETTING_INVALID.reject(
        "%s is '%s'. It must be %s.", this, text, kind.expected);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
