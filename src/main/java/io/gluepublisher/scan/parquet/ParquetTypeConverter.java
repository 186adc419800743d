package io.gluepublisher.scan.parquet;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.schema.Field;
import io.gluepublisher.schema.Type;
import io.gluepublisher.schema.Type.Primitive;
import io.gluepublisher.schema.Type.Struct;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Converts one file's Parquet types to Glue types, and notes their traits.
 *
 * @param isWanted whether the table gets the column or field with this dotted path
 */
public record ParquetTypeConverter(
    S3Uri file, FooterTraits traits, Predicate<String> isWanted, Findings findings) {
  /** Spark parses a Hive type string as SQL, in which these are not identifiers. */
  private static final Pattern NOT_SPARK_IDENTIFIER =
      Pattern.compile("\\d+(e\\d+)?([lsydf]|bd)?|.*\\W.*");

  private static final Set<String> HIDDEN_COLUMNS =
      Set.of("$path", "$bucket", "$file_size", "$file_modified_time", "$partition");

  /**
   * Converts a file's schema.
   *
   * @param text the columns whose unannotated bytes are known to be text
   */
  public Struct of(ParquetType.Group schema, Set<String> text) {
    Map<String, Type> columns = new LinkedHashMap<>();
    for (ParquetType.Member member : wanted(schema, "")) {
      String name = Field.normalize(member.name());
      if (HIDDEN_COLUMNS.contains(name)) {
        columns.put(name, Primitive.UNREADABLE);
        add(Rule.NAME_LEFT_OUT, name);
      } else {
        columns.put(name, type(member.type(), name, text.contains(name)));
      }
    }
    return Struct.of(columns);
  }

  private void add(Rule rule, String path) {
    findings.add(rule, path, file, "");
  }

  private Type type(ParquetType shape, String path, boolean isText) {
    if (shape instanceof ParquetType.Leaf leaf) {
      checkLeaf(leaf, path, isText);
      return glueType(leaf, isText);
    }
    if (shape instanceof ParquetType.ListGroup list) {
      checkList(list, path);
      return new Type.ArrayOf(type(list.element().type(), path, isText));
    }
    if (shape instanceof ParquetType.MapGroup map) {
      return new Type.MapOf(
          type(map.key().type(), path, false), type(map.value().type(), path, false));
    }
    ParquetType.Group group = (ParquetType.Group) shape;
    if (group.members().isEmpty()) {
      findings.add(Rule.TYPE_LEFT_OUT, path, file, "a struct with no fields");
    }
    Map<String, Type> fields = new LinkedHashMap<>();
    for (ParquetType.Member member : wanted(group, path + ".")) {
      String name = Field.normalize(member.name());
      if (Field.fitsStruct(name)) {
        fields.put(name, type(member.type(), path + "." + name, false));
        if (NOT_SPARK_IDENTIFIER.matcher(name).matches()) {
          add(Rule.STRUCT_FIELD_NAME, path + "." + name);
        }
      } else {
        add(Rule.NAME_LEFT_OUT, path + "." + name);
      }
    }
    return Struct.of(fields);
  }

  private List<ParquetType.Member> wanted(ParquetType.Group group, String prefix) {
    List<ParquetType.Member> wanted =
        group.members().stream()
            .filter(member -> isWanted.test(prefix + Field.normalize(member.name())))
            .toList();
    Map<String, String> seen = new HashMap<>();
    for (ParquetType.Member member : wanted) {
      String duplicate = seen.put(Field.normalize(member.name()), member.name());
      if (duplicate != null) {
        throw ErrorCode.SCHEMA_CONFLICT.reject(
            "%s has both %s and %s, which engines cannot tell apart. Rename one in the export.",
            file, prefix + duplicate, prefix + member.name());
      }
    }
    return wanted;
  }

  private static Type glueType(ParquetType.Leaf leaf, boolean isText) {
    return switch (leaf.kind()) {
      case BOOLEAN -> Primitive.BOOLEAN;
      case INT8 -> Primitive.TINYINT;
      case INT16, UINT8 -> Primitive.SMALLINT;
      case INT32, UINT16 -> Primitive.INT;
      case INT64, UINT32, UINT64 -> Primitive.BIGINT;
      case FLOAT -> Primitive.FLOAT;
      case DOUBLE -> Primitive.DOUBLE;
      case DATE -> Primitive.DATE;
      case LOCAL_TIMESTAMP, UTC_TIMESTAMP, LOCAL_TIMESTAMP_MILLIS, UTC_TIMESTAMP_MILLIS, INT96 ->
          Primitive.TIMESTAMP;
      case STRING -> Primitive.STRING;
      case PLAIN_BYTES -> isText ? Primitive.STRING : Primitive.BINARY;
      // Sixteen fixed bytes are a UUID, whose source type is text but whose bytes are not.
      case FIXED_BYTES -> isText && leaf.precision() != 16 ? Primitive.STRING : Primitive.BINARY;
      case OTHER_BYTES, UUID -> Primitive.BINARY;
      case LOCAL_TIMESTAMP_NANOS, UTC_TIMESTAMP_NANOS -> Primitive.TIMESTAMP;
      case TIME_MICROS -> Primitive.TIME_MICROS;
      case TIME_NANOS -> Primitive.TIME_NANOS;
      case NULL -> Primitive.VOID;
      case TIME_MILLIS, FLOAT16, INTERVAL -> Primitive.UNREADABLE;
      case DECIMAL -> Type.Decimal.orUnreadable(leaf.precision(), leaf.scale());
    };
  }

  private void checkList(ParquetType.ListGroup list, String path) {
    ParquetType element = list.element().type();
    if (list.layout() == ParquetType.ListLayout.BARE_REPEATED) {
      add(element instanceof ParquetType.Leaf ? Rule.REPEATED_VALUE : Rule.REPEATED_GROUP, path);
    } else if (list.layout() == ParquetType.ListLayout.MAP_OF_KEYS) {
      add(Rule.MAP_WITHOUT_VALUES, path);
    } else if (list.layout() == ParquetType.ListLayout.TWO_LEVEL
        && element instanceof ParquetType.ListGroup) {
      add(Rule.TWO_LEVEL_LIST_OF_LISTS, path);
    }
  }

  private void checkLeaf(ParquetType.Leaf leaf, String path, boolean isText) {
    Type type = glueType(leaf, isText);
    if (type != Primitive.UNREADABLE) {
      traits.columns().getOrDefault(leaf.column(), Set.of()).forEach(rule -> add(rule, path));
    }
    Rule rule =
        switch (leaf.kind()) {
          case UINT8, UINT16 -> Rule.UNSIGNED_INTEGER;
          case UINT32 -> traits.has(leaf.column(), Rule.UNSIGNED_INT32) ? null : Rule.SMALL_UINT32;
          case UINT64 -> traits.has(leaf.column(), Rule.UNSIGNED_INT64) ? null : Rule.SMALL_UINT64;
          case INT96 -> Rule.TIMESTAMP_INT96;
          case LOCAL_TIMESTAMP_MILLIS, UTC_TIMESTAMP_MILLIS -> Rule.TIMESTAMP_MILLIS;
          case LOCAL_TIMESTAMP_NANOS, UTC_TIMESTAMP_NANOS -> Rule.TIMESTAMP_NANOS;
          case TIME_MICROS, TIME_NANOS -> Rule.TIME_OF_DAY;
          case TIME_MILLIS -> Rule.TIME_MILLIS_LEFT_OUT;
          case FLOAT16 -> Rule.FLOAT16_LEFT_OUT;
          case NULL -> Rule.NULL_TYPE;
          case UUID -> Rule.UUID_COLUMN;
          case PLAIN_BYTES -> type == Primitive.STRING ? Rule.BYTES_AS_TEXT : null;
          case FIXED_BYTES -> type == Primitive.STRING ? Rule.FIXED_BYTES_AS_TEXT : null;
          default -> type == Primitive.UNREADABLE ? Rule.TYPE_LEFT_OUT : null;
        };
    String detail =
        switch (leaf.kind()) {
          case TIME_MICROS -> "in microseconds";
          case TIME_NANOS -> "in nanoseconds";
          case INTERVAL -> "an interval";
          case DECIMAL -> "a decimal of other than 1 to 38 digits";
          default -> "";
        };
    if (rule != null) {
      findings.add(rule, path, file, detail);
    }
  }
}
