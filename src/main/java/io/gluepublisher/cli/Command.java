package io.gluepublisher.cli;

import io.gluepublisher.config.Setting;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The commands, with their help. */
enum Command {
  PUBLISH,
  PLAN,
  CHECK,
  BACKFILL,
  MANIFEST,
  STATUS,
  HISTORY,
  ROLLBACK,
  PRUNE;

  /** A command's one positional argument. */
  enum Operand {
    URI("URI", false, "A manifest, or a folder if it ends in /."),
    FOLDER("URI", false, "The folder."),
    ANY_TABLES("TABLES", false, "A glob on Glue's database.table. Default: all."),
    TABLES("TABLES", true, "A glob on Glue's database.table."),
    TABLE("TABLE", true, "Glue's database.table.");

    final String label;
    final boolean isRequired;
    final String description;

    Operand(String label, boolean isRequired, String description) {
      this.label = label;
      this.isRequired = isRequired;
      this.description = description;
    }

    boolean isUri() {
      return this == URI || this == FOLDER;
    }
  }

  String summary() {
    return switch (this) {
      case PUBLISH -> "Publish one export.";
      case PLAN -> "Show what publish would change, column by column.";
      case CHECK -> "Compare the catalog with an export in full; exit 3 if they differ.";
      case BACKFILL -> "Publish every manifest under a folder, oldest first.";
      case MANIFEST -> "Store a _manifest.json that lists a folder's tables and files.";
      case STATUS -> "List the published tables; exit 3 if one has a problem.";
      case HISTORY -> "List a table's last publishes.";
      case ROLLBACK -> "Take an export back from one table or many.";
      case PRUNE -> "List old dated copies and what has lost its files; with --yes, remove them.";
    };
  }

  Operand operand() {
    return switch (this) {
      case PUBLISH, PLAN, CHECK -> Operand.URI;
      case BACKFILL, MANIFEST -> Operand.FOLDER;
      case STATUS, PRUNE -> Operand.ANY_TABLES;
      case HISTORY -> Operand.TABLE;
      case ROLLBACK -> Operand.TABLES;
    };
  }

  List<CommandOption> options() {
    return switch (this) {
      case PUBLISH, PLAN, CHECK, BACKFILL, STATUS, HISTORY -> List.of(CommandOption.JSON);
      case MANIFEST ->
          List.of(
              CommandOption.JSON,
              CommandOption.MODE,
              CommandOption.EXPORTED_AT,
              CommandOption.DATABASE);

      case ROLLBACK -> List.of(CommandOption.JSON, CommandOption.EXPORT);
      case PRUNE -> List.of(CommandOption.JSON, CommandOption.YES);
    };
  }

  List<String> examples() {
    String folder = "s3://lake/nightly/";
    String manifest = folder + "_manifest.json";
    return switch (this) {
      case PUBLISH ->
          List.of(manifest, manifest + " --reset", folder, "-a credentials.json --sub_path daily");
      case PLAN -> List.of(manifest + " --schema_changes none");
      case CHECK -> List.of(manifest + " --json");
      case BACKFILL -> List.of("s3://lake/exports/");
      case MANIFEST -> List.of(folder, folder + " --dry_run", folder + " --mode append");
      case STATUS -> List.of("--max_age 26h", "'sales.*' --verify_files=false");
      case HISTORY -> List.of("sales.orders");
      case ROLLBACK -> List.of("sales.orders --dry_run", "'sales.*' --export " + manifest);
      case PRUNE -> List.of("--config routes.yaml", "'sales.*' --prune_missing --yes");
    };
  }

  Map<Setting, String> fixedSettings() {
    return switch (this) {
      case PUBLISH, BACKFILL, MANIFEST, STATUS, HISTORY, ROLLBACK, PRUNE -> Map.of();
      case PLAN -> Map.of(Setting.DRY_RUN, "true");
      case CHECK ->
          Map.of(
              Setting.DRY_RUN, "true", Setting.FORCE, "true", Setting.GLUE_SKIP_EXISTING, "false");
    };
  }

  String describe(Setting setting) {
    return this == MANIFEST && setting == Setting.FORCE
        ? "Replace a manifest that this command did not make."
        : setting.description();
  }

  /** Whether the setting has an effect on this command, and so is in its help. */
  boolean heeds(Setting setting) {
    boolean publishes = this == PUBLISH || this == BACKFILL;
    boolean plans = publishes || this == PLAN || this == CHECK;
    return !fixedSettings().containsKey(setting)
        && switch (setting) {
          case AUTH_FILE, AUTH_SECRET, TARGET_STORAGE_ID, CONFIG -> true;
          case SCAN -> false;
          case KEEP_EXPORTS, PRUNE_MISSING -> this == PRUNE;
          case PUBLISH_SCHEMA_PATTERN, PUBLISH_TABLE_PATTERN, LATEST_SCHEMA_PATTERN ->
              plans || this == PRUNE;
          case PUBLISH_TARGET, CATALOG_ID, METADATA_LOCATION -> this != MANIFEST;
          case N_JOBS -> this != MANIFEST && this != HISTORY;
          case SUB_PATH,
              SOURCE_SCHEMA_NAME,
              INCLUDE,
              EXCLUDE,
              EXCLUDE_FILES,
              PARTITION_KEY_TYPES,
              PATH_PATTERN,
              FORCE,
              ALLOWED_LOCATIONS ->
              plans || this == MANIFEST;
          case DRY_RUN -> publishes || this == MANIFEST || this == ROLLBACK;
          case MUTE_WARNINGS -> plans || this == ROLLBACK;
          case EXCLUDE_COLUMNS -> plans || this == ROLLBACK || this == STATUS;
          case EVENT_BUS -> publishes || this == ROLLBACK;
          case ALL_OR_NOTHING -> publishes;
          case RESET -> plans && this != BACKFILL;
          case PUBLISH_ON_SUCCESS_MARKER -> this == BACKFILL;
          case MAX_AGE, VERIFY_FILES -> this == STATUS;
          default -> plans;
        };
  }

  /**
   * A script can give every command the same flags. The exceptions choose an export's tables: to
   * ignore them would work on tables that the caller meant to leave out.
   */
  boolean accepts(Setting setting) {
    return operand().isUri()
        || !Set.of(Setting.SOURCE_SCHEMA_NAME, Setting.INCLUDE, Setting.EXCLUDE, Setting.SHARD)
            .contains(setting);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
