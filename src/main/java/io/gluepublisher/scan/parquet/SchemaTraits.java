package io.gluepublisher.scan.parquet;

import io.gluepublisher.schema.rules.Rule;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * What the rules need to know of a schema, worked out once for all the files that have it.
 *
 * @param names each primitive column's, by its index
 * @param bounded the columns whose bounds a rule looks at
 */
record SchemaTraits(FooterTraits fixed, List<String> names, List<ParquetType.Leaf> bounded) {
  private static final Set<ValueType> BOUNDED =
      Set.of(
          ValueType.UINT32,
          ValueType.UINT64,
          ValueType.DATE,
          ValueType.UTC_TIMESTAMP,
          ValueType.LOCAL_TIMESTAMP,
          ValueType.UTC_TIMESTAMP_MILLIS,
          ValueType.LOCAL_TIMESTAMP_MILLIS);

  static SchemaTraits of(List<SchemaElement> schema) {
    Map<Rule, String> file = new EnumMap<>(Rule.class);
    Map<Integer, Set<Rule>> columns = new HashMap<>();
    List<String> names = new ArrayList<>();
    List<ParquetType.Leaf> bounded = new ArrayList<>();
    for (SchemaElement element : schema.subList(1, schema.size())) {
      if (isUnknownToEngines(element.logicalType)) {
        file.putIfAbsent(Rule.UNKNOWN_ANNOTATION, element.name);
      }
      if (element.num_children <= 0 && element.isSetType()) {
        ParquetType.Leaf leaf = LogicalTypes.leaf(element, names.size());
        names.add(element.name);
        ruleOf(element, leaf).ifPresent(rule -> columns.put(leaf.column(), Set.of(rule)));
        if (BOUNDED.contains(leaf.kind())) {
          bounded.add(leaf);
        }
      }
    }
    return new SchemaTraits(
        new FooterTraits(file, columns, FooterTraits.NullFolder.UNKNOWN), names, bounded);
  }

  private static boolean isUnknownToEngines(@Nullable LogicalType type) {
    return type != null
        && (type.getSetField() == null
            || type.isSetGEOMETRY()
            || type.isSetGEOGRAPHY()
            || type.isSetVARIANT());
  }

  private static Optional<Rule> ruleOf(SchemaElement element, ParquetType.Leaf leaf) {
    LogicalType logical = element.logicalType;
    if (element.converted_type == ConvertedType.JSON || (logical != null && logical.isSetJSON())) {
      return Optional.of(Rule.JSON_COLUMN);
    }
    if (element.converted_type == ConvertedType.BSON || (logical != null && logical.isSetBSON())) {
      return Optional.of(Rule.BSON_COLUMN);
    }
    if (leaf.kind() == ValueType.DECIMAL && element.type == Type.BYTE_ARRAY) {
      return Optional.of(Rule.DECIMAL_IN_BYTE_ARRAY);
    }
    return Optional.of(Rule.FIXED_BYTES_AS_TEXT)
        .filter(
            unused -> leaf.kind() == ValueType.STRING && element.type == Type.FIXED_LEN_BYTE_ARRAY);
  }
}
