package io.gluepublisher.table;

import io.gluepublisher.schema.Field;
import io.gluepublisher.schema.HiveTypes;
import io.gluepublisher.schema.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A column or partition key as Glue stores it. */
public record CatalogColumn(
    String name, String type, @Nullable String comment, Map<String, String> parameters) {
  /** The columns that engines can read, with Glue type strings and no comments. */
  public static List<CatalogColumn> of(Type.Struct columns) {
    return HiveTypes.toGlueFields(columns).fields().stream()
        .map(
            field ->
                new CatalogColumn(
                    field.name(), HiveTypes.toExactString(field.type()), null, Map.of()))
        .toList();
  }

  public static Type.Struct toStruct(List<CatalogColumn> columns) {
    return new Type.Struct(
        columns.stream()
            .map(column -> new Field(column.name, HiveTypes.parse(column.type)))
            .toList());
  }

  /**
   * What a change to the table's fields leaves of this column. Its type keeps its spelling unless
   * that changes.
   */
  public Optional<CatalogColumn> narrowed(UnaryOperator<Type.Struct> change) {
    Type.Struct whole = toStruct(List.of(this));
    Type.Struct left = change.apply(whole);
    return left.equals(whole)
        ? Optional.of(this)
        : left.fields().stream()
            .findAny()
            .map(
                field ->
                    new CatalogColumn(
                        name, HiveTypes.toExactString(field.type()), comment, parameters));
  }

  public CatalogColumn withoutAnnotations() {
    return new CatalogColumn(name, type, null, Map.of());
  }
}
