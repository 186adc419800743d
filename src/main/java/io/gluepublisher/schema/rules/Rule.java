package io.gluepublisher.schema.rules;

import static io.gluepublisher.schema.rules.Cure.GREGORIAN_DATES;
import static io.gluepublisher.schema.rules.Cure.GREGORIAN_INT96;
import static io.gluepublisher.schema.rules.Cure.RECURSIVE_LISTING;
import static io.gluepublisher.schema.rules.Cure.ROW_BY_ROW;
import static io.gluepublisher.schema.rules.Effect.Tables.ALL;
import static io.gluepublisher.schema.rules.Effect.Tables.HIVE;
import static io.gluepublisher.schema.rules.Effect.Tables.ICEBERG;
import static io.gluepublisher.schema.rules.Effect.Tables.SYMLINK;
import static io.gluepublisher.schema.rules.Effect.fails;
import static io.gluepublisher.schema.rules.Effect.harmless;
import static io.gluepublisher.schema.rules.Effect.wrong;
import static io.gluepublisher.schema.rules.Effect.wrongRows;
import static io.gluepublisher.schema.rules.Engine.ATHENA;
import static io.gluepublisher.schema.rules.Engine.DORIS;
import static io.gluepublisher.schema.rules.Engine.PYICEBERG;
import static io.gluepublisher.schema.rules.Engine.SPARK;
import static io.gluepublisher.schema.rules.Engine.SPECTRUM;
import static io.gluepublisher.schema.rules.Engine.TRINO;

import java.util.List;
import java.util.stream.Stream;

/**
 * The table of rules: for each trait, what to export instead and what the engines do. The outcome
 * follows from those effects: a {@link Cure}, a refusal ({@link Effect#refusesFor}), a warning, or
 * silence if no reader is hit. A rule with no effect warns of what looks like a mistake. A test
 * holds docs/errors.md to this table.
 */
@SuppressWarnings("ImmutableEnumChecker") // The lists and sets are unmodifiable.
public enum Rule {
  TIMESTAMP_MILLIS(
      Topic.COLUMNS,
      "a timestamp in milliseconds",
      "Export microseconds.",
      wrong(ICEBERG, "as its filters lose rows").measured(SPARK),
      wrong(ICEBERG, "and shows 1970").measured(SPARK).unless(ROW_BY_ROW)),
  TIMESTAMP_NANOS(
      Topic.COLUMNS,
      "a timestamp in nanoseconds",
      "Export microseconds.",
      wrong(ICEBERG, "such as the year 56974").measured(SPARK),
      fails(HIVE).measured(SPARK)),
  TIMESTAMP_INT96(
      Topic.COLUMNS,
      "an INT96 timestamp",
      "Export microseconds.",
      wrong(ICEBERG, "given nulls and a full dictionary").measured(SPARK).unless(ROW_BY_ROW),
      fails(HIVE, "on a time before 1900").measured(SPARK).unless(GREGORIAN_INT96)),
  TIME_OF_DAY(
      Topic.COLUMNS,
      "a time of day, counted from midnight",
      "To see a time, export text.",
      harmless("Every engine shows it as bigint"),
      fails(ICEBERG).measured(SPARK, PYICEBERG)),
  EARLY_DATE(
      Topic.COLUMNS,
      "a date before 1582-10-15 or a timestamp before 1900",
      "Export null or a later day in its place.",
      fails(HIVE).measured(SPARK).unless(GREGORIAN_DATES)),
  LEGACY_CALENDAR(
      Topic.COLUMNS,
      "a day before 1582-10-15 in the legacy, Julian calendar",
      "Write it with Spark's spark.sql.parquet.datetimeRebaseModeInWrite=CORRECTED.",
      wrong(ALL, "that are days off").onTrino(),
      wrong(ICEBERG, "likewise").measured(SPARK)),
  UNSIGNED_INTEGER(
      Topic.COLUMNS,
      "an unsigned 8-bit or 16-bit integer",
      "Export a signed integer.",
      fails(ICEBERG).measured(SPARK)),
  UNSIGNED_INT32(
      Topic.COLUMNS,
      "an unsigned 32-bit integer from 2^31, or with no bounds",
      "Export a signed 64-bit integer.",
      wrong(ALL, "that are negative").onTrino(),
      fails(ICEBERG).measured(SPARK)),
  SMALL_UINT32(
      Topic.COLUMNS,
      "an unsigned 32-bit integer below 2^31",
      "Export a signed integer.",
      fails(ICEBERG).measured(SPARK)),
  UNSIGNED_INT64(
      Topic.COLUMNS,
      "an unsigned 64-bit integer from 2^63, or with no bounds",
      "Export decimal(20,0).",
      wrong(ALL, "that are negative").onTrino(),
      fails(ALL).measured(SPARK)),
  SMALL_UINT64(
      Topic.COLUMNS,
      "an unsigned 64-bit integer below 2^63",
      "Export a signed integer.",
      fails(ALL).measured(SPARK)),
  DECIMAL_IN_BYTE_ARRAY(
      Topic.COLUMNS,
      "a decimal stored as BYTE_ARRAY",
      "Store it as an integer or a FIXED_LEN_BYTE_ARRAY.",
      fails(HIVE).measured(SPARK),
      fails(ICEBERG).measured(SPARK).unless(ROW_BY_ROW)),
  BYTES_AS_TEXT(
      Topic.COLUMNS,
      "bytes that only source_type marks as text",
      "Export the column with the STRING annotation.",
      fails(ICEBERG).measured(SPARK)),
  FIXED_BYTES_AS_TEXT(
      Topic.COLUMNS,
      "fixed-length bytes that are published as text",
      "Export a BYTE_ARRAY with the STRING annotation.",
      fails(ALL).measured(SPARK)),
  UUID_COLUMN(
      Topic.COLUMNS,
      "a UUID, published as binary",
      "Export it as text.",
      fails(ICEBERG, "unless it has a dictionary").measured(SPARK).unless(ROW_BY_ROW),
      fails(ICEBERG).measured(PYICEBERG)),
  JSON_COLUMN(
      Topic.COLUMNS,
      "text with the JSON annotation",
      "Export it with the STRING annotation.",
      fails(ICEBERG, "on a filter").measured(SPARK),
      fails(ICEBERG).measured(PYICEBERG)),
  BSON_COLUMN(
      Topic.COLUMNS,
      "bytes with the BSON annotation",
      "Export plain bytes.",
      fails(ICEBERG).measured(SPARK)),
  NULL_TYPE(
      Topic.COLUMNS,
      "of the null type",
      "Give it a type in the export.",
      harmless(
          "Every engine shows the type from another file, the table or source_type, and else int for now"),
      fails(ICEBERG).measured(SPARK, PYICEBERG),
      fails(HIVE, "under some types").documented(SPECTRUM, SPARK)),
  NULL_TYPE_RETYPED(
      Topic.COLUMNS,
      "of the null type in some files, and in others a boolean, timestamp, binary, long decimal or nested type",
      "Export all files again with the column typed.",
      fails(ALL).onTrino()),
  TYPE_WIDENED(
      Topic.COLUMNS,
      "widened, so some files have a narrower type than the table",
      "Export one type throughout, or use table_format=iceberg.",
      fails(HIVE).measured(SPARK).documented(SPECTRUM)),
  TWO_LEVEL_LIST_OF_LISTS(
      Topic.COLUMNS,
      "a list of lists in the old two-level layout",
      "Write three-level lists.",
      wrong(ICEBERG, "with the lists flattened").measured(SPARK)),
  REPEATED_GROUP(
      Topic.COLUMNS,
      "a repeated group with no LIST around it",
      "Write it as a three-level LIST.",
      wrong(ALL, "that are all null, or an error if it has one field").onTrino(),
      fails(ICEBERG).measured(SPARK)),
  REPEATED_VALUE(
      Topic.COLUMNS,
      "a repeated value with no LIST around it",
      "Write it as a three-level LIST.",
      fails(ICEBERG).onTrino()),
  MAP_WITHOUT_VALUES(
      Topic.COLUMNS,
      "a map with no values, published as an array of its keys",
      "Write it as a LIST.",
      fails(ICEBERG).onTrino(),
      fails(ALL).measured(SPARK)),
  PARQUET_V2_ENCODING(
      Topic.COLUMNS,
      "booleans in version 2 pages, or a delta encoding",
      "Write version 1 pages.",
      fails(ICEBERG).measured(SPARK).unless(ROW_BY_ROW)),
  BYTE_STREAM_SPLIT(
      Topic.COLUMNS,
      "a float or double in the BYTE_STREAM_SPLIT encoding",
      "Write it with another encoding.",
      fails(HIVE).measured(SPARK),
      fails(ICEBERG).measured(SPARK).unless(ROW_BY_ROW)),
  BYTE_STREAM_SPLIT_INTEGER(
      Topic.COLUMNS,
      "an integer, decimal or fixed bytes in the BYTE_STREAM_SPLIT encoding",
      "Write it with another encoding.",
      fails(ALL).onTrino(),
      fails(HIVE).measured(SPARK),
      fails(ICEBERG).measured(SPARK).unless(ROW_BY_ROW)),
  FLOAT16_LEFT_OUT(
      Topic.COLUMNS,
      "a float16, left out as Athena cannot read it",
      "Export float.",
      harmless("No engine shows it"),
      fails(HIVE, "on the whole table").measured(SPARK),
      fails(ICEBERG, "on the whole table").measured(PYICEBERG)),
  TIME_MILLIS_LEFT_OUT(
      Topic.COLUMNS,
      "a time of day in milliseconds, left out as Athena cannot read it",
      "Export microseconds or text.",
      harmless("No engine shows it"),
      fails(ICEBERG, "if it is inside a struct").measured(SPARK),
      fails(ICEBERG, "on the whole table").measured(PYICEBERG)),
  TYPE_LEFT_OUT(
      Topic.COLUMNS,
      "left out, as Athena cannot read its type",
      "Export it as text or a number.",
      harmless("No engine shows it")),
  NAME_LEFT_OUT(
      Topic.COLUMNS,
      "left out, as its name would make the whole table unreadable in Athena and Trino",
      "Rename it to letters, digits and _ in the export.",
      harmless("No engine shows it")),
  STRUCT_FIELD_NAME(
      Topic.COLUMNS,
      "a struct field whose name is a number, or has a dot or a letter outside a to z",
      "Rename it in the export, or use table_format=iceberg.",
      fails(HIVE, "on the whole table").measured(SPARK)),
  ICEBERG_RESERVED_NAME(
      Topic.COLUMNS,
      "named like one of Iceberg's metadata columns",
      "Rename it in the export, or use table_format=hive.",
      fails(ICEBERG).measured(SPARK)),
  LONG_COLUMN_NAME(
      Topic.COLUMNS,
      "a name of more than 127 bytes",
      "Shorten it in the export.",
      fails(ALL).documented(SPECTRUM)),
  TOO_MANY_COLUMNS(
      Topic.COLUMNS,
      "more than 1,598 columns",
      "Split the table in the export.",
      fails(ALL).documented(SPECTRUM)),
  COLUMN_RENAMED(
      Topic.COLUMNS,
      "this partial export lacks a column and adds another, which looks like a rename",
      "If it is one, publish an overwrite.",
      harmless("Every engine shows two columns, each null where the other has values")),
  SOURCE_TYPE_DIFFERS(
      Topic.COLUMNS,
      "the files' type is not that of its source_type",
      "Cast it in queries, or change the exporter's mapping.",
      harmless("Every engine shows the files' type")),
  COLUMN_NOT_IN_FILES(
      Topic.COLUMNS,
      "named in the manifest but in none of the files, so no engine shows it",
      "Check its spelling."),
  KEY_HIDES_VALUES(
      Topic.KEYS,
      "a partition key that is also a column of the files, where it has other or finer values, or no bounds",
      "Publish an overwrite, which gives the key another name, or leave the column out of the files.",
      wrong(ALL, "as they show the folder's in place of the column's own")
          .measured(TRINO, SPARK)
          .documented(ATHENA, SPECTRUM, DORIS),
      wrong(ICEBERG, "that disagree with the other engines', or an error").measured(PYICEBERG)),
  KEY_TYPE_DIFFERS(
      Topic.KEYS,
      "a partition key that is also a column of the files, with another type",
      "Declare the key with the column's type, or leave the column out of the files.",
      fails(ICEBERG).measured(PYICEBERG)),
  NULL_TEXT_IN_KEY(
      Topic.KEYS,
      "a string partition key with the folder value NULL, from a writer that is not known",
      "If it stands for null, set null_partition_values=NULL.",
      wrongRows("Every engine would show it as text, though it may mean null")),
  NULL_IN_TYPED_KEY(
      Topic.KEYS,
      "a null under a partition key that is not a string",
      "Declare the key as string.",
      fails(HIVE, "where Glue refuses a filter on it").documented(ATHENA, SPARK)),
  UNFILTERABLE_KEY(
      Topic.KEYS,
      "a boolean, float or double partition key",
      "Declare the key as string.",
      fails(HIVE, "where Glue refuses a filter on it").documented(ATHENA, SPARK)),
  EMPTY_PARTITION_VALUE(
      Topic.KEYS,
      "a partition value that is empty or \\N",
      "Export a placeholder in its place.",
      wrong(HIVE, "as they show null").onTrino().documented(ATHENA, SPECTRUM, SPARK, DORIS)),
  BROTLI_CODEC(
      Topic.FILES,
      "compressed with Brotli",
      "Use Snappy, Zstandard or gzip.",
      fails(ALL).measured(TRINO, SPARK).documented(ATHENA)),
  LZ4_RAW_CODEC(
      Topic.FILES,
      "compressed with LZ4_RAW",
      "Use Snappy, Zstandard or gzip.",
      fails(ALL).onTrino()),
  LZ4_UNFRAMED(
      Topic.FILES,
      "compressed with LZ4, without Hadoop's framing",
      "Use Snappy, Zstandard or gzip.",
      fails(ALL).measured(TRINO, SPARK).documented(ATHENA)),
  UNKNOWN_ANNOTATION(
      Topic.FILES,
      "a geometry, a VARIANT, or an annotation that is newer than the engines",
      "Export plain bytes or text.",
      fails(ALL, "on the whole file").onTrino(),
      fails(HIVE, "on the whole file").measured(SPARK)),
  NO_READABLE_COLUMN(
      Topic.FILES,
      "no column that Athena can read, apart from any partition keys",
      "Export at least one."),
  NO_COLUMN(
      Topic.FILES,
      "no column that Athena can read, and no partition key",
      "Export at least one column.",
      fails(ALL).onTrino(),
      fails(HIVE).measured(SPARK)),
  UNRELATED_COLUMNS(
      Topic.FILES,
      "files that share few columns, in a manifest's list or in different partitions",
      "If they are different tables, give each a folder."),
  UNRELATED_FILES(
      Topic.FILES,
      "files in one folder that share few columns, and that no manifest lists",
      "Give each table a folder, or list its files in a manifest.",
      wrongRows("Every engine would stack them as one table")),
  SEVERAL_RUNS(
      Topic.FILES,
      "files of several runs in one folder, which no manifest lists",
      "If the last run has all the rows, remove the earlier runs' files. Give each run its own folder.",
      wrongRows("Every engine would add an earlier run's rows to the last one's")),
  RESERVED_CHARACTER_IN_PATH(
      Topic.FILES,
      "a path with # or ?",
      "Percent-encode partition values and rename such files, or use table_format=hive.",
      fails(ICEBERG).measured(SPARK)),
  SUB_FOLDER(
      Topic.FILES,
      "in a sub-folder of an unpartitioned table",
      "Keep the files in one folder.",
      wrong(HIVE, "by skipping its rows").measured(SPARK).unless(RECURSIVE_LISTING)),
  SUB_FOLDER_OF_PARTITION(
      Topic.FILES,
      "in a sub-folder of a partition",
      "Keep each partition's files in one folder.",
      wrong(HIVE, "by skipping its rows").measured(SPARK)),
  HIDDEN_PATH(
      Topic.FILES,
      "under a folder whose name starts with _ or a dot",
      "Rename the folder.",
      wrong(HIVE, "by skipping its rows").documented(DORIS)),
  HIDDEN_FILE(
      Topic.FILES,
      "not published, as engines skip a file or folder whose name starts with _ or a dot",
      "If it has rows of this table, rename it; if not, add it to exclude_files."),
  OUTSIDE_KEYS(
      Topic.FILES,
      "in a folder that does not fit the table's partition keys",
      "If it has rows of this table, move it; if not, add it to exclude_files.",
      wrongRows("Every engine would skip its rows")),
  UNCOMMITTED_FILE(
      Topic.FILES,
      "not published, as its writer's commit log does not count it",
      "If its rows belong to the table, write them again."),
  FILE_NOT_PUBLISHED(
      Topic.FILES,
      "in the table's folder, but not published",
      "If it has rows of this table, add it to the export; if not, remove it or add it to exclude_files."),
  NOT_PARQUET(
      Topic.FILES,
      "not Parquet, so not counted as the export's",
      "If it should be, export it again."),
  EMPTY_FILE(
      Topic.FILES,
      "listed, but of no bytes",
      "Upload it again and store the manifest anew, or take it off the list.",
      wrongRows("Every engine would lack its rows")),
  NO_DATA_FILE(
      Topic.FILES,
      "no data file came, so every engine shows an empty table",
      "If it should have rows, copy its files and publish with force."),
  ARCHIVED_FILE(
      Topic.FILES,
      "a restored copy of an archived file",
      "Copy it to a readable storage class, and store the manifest anew.",
      wrongRows("Athena skips its rows, and no engine reads it once the restore expires")),
  LISTED_FILE_STORED_LATER(
      Topic.FILES,
      "stored within 15 minutes after the manifest, and taken for a late upload",
      "Write the manifest last."),
  FILE_STORED_AGAIN(
      Topic.FILES,
      "stored over 15 minutes after the manifest",
      "If it is this export's, store the manifest anew. Give each export its own folder.",
      wrongRows("Every engine may show a later export's rows in place of this one's")),
  FILE_NAME_REUSED(
      Topic.FILES,
      "stored anew after an engine had compacted the earlier file of this name",
      "Append it under a new name.",
      wrongRows("Every engine would show the earlier rows, and not these")),
  LATER_FILE(
      Topic.FILES,
      "stored after a manifest that lists no files, so it may be this export's or the next one's",
      "If it is this one's, store the manifest anew. Give each export its own folder.",
      wrongRows("Every engine would lack its rows, or mix two exports")),
  LATER_FILE_IN_FOLDER(
      Topic.FILES,
      "stored after the manifest, in a folder that the table would read",
      "Remove it, or store a manifest that lists it.",
      wrong(HIVE, "by adding its rows").onTrino().documented(ATHENA, SPECTRUM, SPARK, DORIS)),
  OTHER_EXPORTS_FILE(
      Topic.FILES,
      "not this export's, but in a folder that the table would read",
      "Remove it.",
      wrong(HIVE, "by adding its rows").onTrino().documented(ATHENA, SPECTRUM, SPARK, DORIS)),
  UNPUBLISHED_NEIGHBOUR(
      Topic.FILES,
      "in the folder that this append adds, but in no export that is published",
      "Publish the export that it belongs to first, list it, or remove it.",
      wrong(HIVE, "by adding its rows").onTrino().documented(ATHENA, SPECTRUM, SPARK, DORIS)),
  SYMLINK_CHOSEN(
      Topic.FILES,
      "its folders would not show exactly the export's files, so it is a symlink table",
      "Give each export a clean folder of its own, or use table_format=iceberg.",
      fails(SYMLINK).documented(SPARK, DORIS)),
  SYMLINK_SEVERAL_FOLDERS(
      Topic.FILES,
      "a symlink list has files in several folders",
      "Keep each partition's files in one folder, or use table_format=iceberg.",
      fails(SYMLINK).documented(SPECTRUM)),
  SYMLINK_OTHER_BUCKET(
      Topic.TABLE,
      "its symlink lists are in another bucket than its files",
      "Put metadata_location in the exports' bucket, or use table_format=iceberg.",
      fails(SYMLINK).documented(SPECTRUM)),
  EMPTY_SYMLINK_LIST(
      Topic.TABLE,
      "its symlink list is empty",
      "Use table_format=iceberg if the table is often empty.",
      fails(SYMLINK).documented(SPECTRUM)),
  FORMAT_NOT_READ(
      Topic.TABLE,
      "its format fails in an engine that the setting engines names",
      "Use table_format=iceberg, which they all read."),
  NON_ASCII_NAME(
      Topic.TABLE,
      "a name with letters outside a to z, which Athena needs quoted",
      "Name it with a pattern, or rename it in the export.",
      harmless("Spark and Spectrum may refuse it")),
  SPACES_AROUND_NAME(
      Topic.TABLE,
      "a name that starts or ends with a space, which becomes _",
      "If that is a mistake, correct the manifest or the folder's name."),

  LOCATION_SHARED(
      Topic.TABLE,
      "a new table over a location that another table reads",
      "If it is a mistake in the name patterns, drop one of the two."),
  UNFINISHED_EXPORT(
      Topic.TABLE,
      "not yet published in full, so every engine may show only part of it",
      "If no run is publishing it, publish it again."),
  ROW_LOSS(
      Topic.TABLE,
      "the export has under half of the rows that it replaces",
      "If that is an accident, take it back with rollback. max_row_loss refuses such exports."),
  ROW_LOSS_UNKNOWN(
      Topic.TABLE,
      "max_row_loss was not applied, as the catalog has no count of the rows that the export replaces",
      "Compare the counts yourself. The table has one again after an overwrite."),
  ROLLED_BACK(
      Topic.TABLE,
      "this export was rolled back, and stays out",
      "Store a corrected manifest or, if the export was right, publish it with reset."),
  MANIFEST_NOT_READ(
      Topic.TABLE,
      "the folder was published, so this manifest's modes, names and checks do not apply",
      "To apply them, publish the manifest's URI."),
  RESET_KEEPS_ROWS(
      Topic.TABLE,
      "reset with a partial export leaves the other exports' rows, newer ones too",
      "To take an export back, use rollback."),
  PARTIAL_DATED_COPY(
      Topic.TABLE,
      "a partial export under a dated name, so that table lacks the rows of other exports",
      "Query the name from latest_schema_pattern, or publish partial exports under a name with no token of time."),
  UNDO_NOT_KEPT(
      Topic.TABLE,
      "the record that a rollback needs could not be stored, so the table's history ends here",
      "Let the publisher write to metadata_location."),
  HIDDEN_BY_LAKE_FORMATION(
      Topic.TABLE,
      "Lake Formation hides this table or its database, so it is planned as new",
      "If the database exists, grant DESCRIBE on it."),
  HISTORY_RESTARTED(
      Topic.TABLE,
      "the Iceberg table's history starts again here, for every engine",
      "To keep history, keep types, partition columns and field ids as they are, and lifecycle rules away from metadata_location."),
  EXPORTS_IN_TABLE_LOCATION(
      Topic.TABLE,
      "the Iceberg table's location contains earlier exports",
      "Set metadata_location to a folder that contains no exports.",
      wrongRows("Trino's DROP TABLE and remove_orphan_files would delete them")),
  INDEX_FAILED(
      Topic.TABLE,
      "Glue failed to build this partition index, so Athena's queries are right but slower",
      "Fix the cause, then publish with force to build it again."),
  INDEX_IGNORED(
      Topic.TABLE,
      "partition_indexes has no effect on an Iceberg table, whose partitions are not in Glue",
      "Take it out of the manifest."),
  TEXT_TRUNCATED(
      Topic.TABLE,
      "cut to Glue's limit, which is one line of 255 characters for a comment and 2,048 for a description",
      "Shorten it in the manifest."),
  KEY_PARAMETERS_LEFT_OUT(
      Topic.TABLE,
      "a partition key, on which Glue takes no parameters, so the manifest's are left out",
      "Put them in the table's parameters."),
  PARAMETER_COMPUTED(
      Topic.TABLE,
      "this parameter is computed from the files, as engines rely on it",
      "Take it out of the manifest."),
  OUTSIDE_TABLE_LOCATION(
      Topic.LAKE_FORMATION,
      "a partition outside the table's location",
      "Keep all exports in one folder, or use table_format=symlink or iceberg.",
      fails(HIVE, "under Lake Formation").documented(ATHENA)),
  NOT_IN_ADDITIONAL_LOCATIONS(
      Topic.LAKE_FORMATION,
      "missing from AdditionalLocations",
      "Give each table a folder of its own, and publish it again.",
      fails(ALL, "on its rows under Lake Formation").documented(ATHENA)),
  ADDITIONAL_LOCATIONS_FULL(
      Topic.LAKE_FORMATION,
      "it reads more than 100 folders, and AdditionalLocations keeps only the newest",
      "Append into one folder, or publish an overwrite.",
      fails(ALL, "on the older rows under Lake Formation").documented(ATHENA));

  /** What a rule is about. */
  enum Topic {
    /** Leaving the column out takes the trait away. */
    COLUMNS,
    KEYS,
    FILES,
    TABLE,
    /** It counts only under the setting {@code lake_formation}. */
    LAKE_FORMATION;

    /** Whether {@code strict} counts it. */
    boolean isOfExport() {
      return compareTo(FILES) <= 0;
    }
  }

  private final Topic topic;
  private final String trait;
  private final String remedy;
  private final List<Effect> effects;

  Rule(Topic topic, String trait, String remedy, Effect... effects) {
    this.topic = topic;
    this.trait = trait;
    this.remedy = remedy;
    this.effects = List.of(effects);
  }

  Topic topic() {
    return topic;
  }

  String trait() {
    return trait;
  }

  String remedy() {
    return remedy;
  }

  List<Effect> effects() {
    return effects;
  }

  /**
   * What messages call the rule, and users mute. Two cases of one trait share it, and it never
   * changes.
   */
  public Rule code() {
    return switch (this) {
      case SMALL_UINT32 -> UNSIGNED_INT32;
      case SMALL_UINT64 -> UNSIGNED_INT64;
      case NO_COLUMN -> NO_READABLE_COLUMN;
      case UNRELATED_FILES -> UNRELATED_COLUMNS;
      case SUB_FOLDER_OF_PARTITION -> SUB_FOLDER;
      case FILE_STORED_AGAIN -> LISTED_FILE_STORED_LATER;
      case LATER_FILE_IN_FOLDER -> LATER_FILE;
      case UNPUBLISHED_NEIGHBOUR -> OTHER_EXPORTS_FILE;
      default -> this;
    };
  }

  public static Rule[] codes() {
    return Stream.of(values()).map(Rule::code).distinct().toArray(Rule[]::new);
  }
}
