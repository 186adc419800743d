package io.gluepublisher.format.iceberg;

import io.gluepublisher.schema.Field;
import io.gluepublisher.schema.HiveTypes;
import io.gluepublisher.schema.SchemaMerger;
import io.gluepublisher.schema.Type;
import io.gluepublisher.schema.Type.Primitive;
import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.plan.CurrentTable;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/**
 * An Iceberg table's columns as its metadata has them. Glue's column list is only a copy, which
 * engines' commits can leave stale or empty.
 */
final class CurrentSchema {
  private CurrentSchema() {}

  static Type.Struct of(Schema schema, CurrentTable current) {
    Map<String, Type> inGlue = inGlue(current).byName();
    Map<String, Type> columns = new LinkedHashMap<>();
    for (Field column : struct(schema.asStruct()).fields()) {
      // A type with any part that Hive lacks becomes Type.Foreign as a whole.
      Type stored = HiveTypes.parse(HiveTypes.toExactString(column.type()));
      Type exact = current.state().columns().exactTypes().get(column.name());
      // Iceberg stores tinyint and smallint as int, so only the state or Glue can tell them apart.
      columns.put(
          column.name(),
          Stream.of(exact, inGlue.get(column.name()))
              .filter(Objects::nonNull)
              .flatMap(known -> HiveTypes.toGlueType(known).stream())
              .filter(known -> SchemaMerger.withoutNarrowIntegers(known).equals(stored))
              .findFirst()
              .orElse(stored));
    }
    return Type.Struct.of(columns);
  }

  /** The schema's columns for Glue's list: as the table has them there, where it does. */
  static List<CatalogColumn> inGlueForm(Schema schema, TableDefinition table) {
    Map<String, CatalogColumn> listed = new HashMap<>();
    table.storage().columns().forEach(column -> listed.put(column.name(), column));
    return CatalogColumn.of(struct(schema.asStruct())).stream()
        .map(column -> withAnnotations(column, listed.getOrDefault(column.name(), column)))
        .toList();
  }

  /** Glue's list, without the dropped columns that Spark keeps in it. */
  static Type.Struct inGlue(CurrentTable current) {
    return CatalogColumn.toStruct(
        current.definition().storage().columns().stream()
            .filter(column -> !"false".equals(column.parameters().get("iceberg.field.current")))
            .toList());
  }

  static Type.Struct struct(Types.StructType struct) {
    return new Type.Struct(
        struct.fields().stream()
            .map(field -> new Field(Field.normalize(field.name()), typeOf(field.type())))
            .toList());
  }

  private static Type typeOf(org.apache.iceberg.types.Type type) {
    return switch (type.typeId()) {
      case STRUCT -> struct(type.asStructType());
      case LIST -> new Type.ArrayOf(typeOf(type.asListType().elementType()));
      case MAP ->
          new Type.MapOf(typeOf(type.asMapType().keyType()), typeOf(type.asMapType().valueType()));
      case TIMESTAMP -> Primitive.TIMESTAMP;
      default -> HiveTypes.parse(type.toString());
    };
  }

  private static CatalogColumn withAnnotations(CatalogColumn stored, CatalogColumn listed) {
    boolean hasSameType =
        SchemaMerger.withoutNarrowIntegers(HiveTypes.parse(listed.type()))
            .equals(HiveTypes.parse(stored.type()));
    return hasSameType
        ? listed
        : new CatalogColumn(listed.name(), stored.type(), listed.comment(), listed.parameters());
  }
}
