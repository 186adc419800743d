package io.gluepublisher.scan.parquet;

import io.gluepublisher.schema.Field;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The type of a Parquet column or field, with the legacy list and map layouts resolved. */
public sealed interface ParquetType {
  /** A column or nested field. Its name keeps the case that it has in the file. */
  record Member(String name, @Nullable Integer fieldId, ParquetType type) {}

  /**
   * A primitive column.
   *
   * @param column its index in {@code RowGroup.columns}
   * @param precision a decimal's digits, or the {@code type_length} of a FIXED_LEN_BYTE_ARRAY
   */
  record Leaf(ValueType kind, int column, int precision, int scale) implements ParquetType {}

  record ListGroup(Member element, ListLayout layout) implements ParquetType {}

  /** The layouts of a list in Parquet's LogicalTypes.md. Some engines misread all but the first. */
  enum ListLayout {
    THREE_LEVEL,
    TWO_LEVEL,
    BARE_REPEATED,
    /** A map with no values. */
    MAP_OF_KEYS
  }

  record MapGroup(Member key, Member value) implements ParquetType {}

  record Group(List<Member> members) implements ParquetType {}

  default boolean hasNullType() {
    if (this instanceof Group group) {
      return group.members.stream().anyMatch(member -> member.type.hasNullType());
    }
    if (this instanceof MapGroup map) {
      return map.value.type.hasNullType();
    }
    return this instanceof ListGroup list
        ? list.element.type.hasNullType()
        : ((Leaf) this).kind == ValueType.NULL;
  }

  /** The dotted paths of the fields in it, at any depth and in lower case. */
  default Stream<String> paths() {
    if (this instanceof Group group) {
      return group.members.stream()
          .flatMap(
              member -> {
                String name = Field.normalize(member.name);
                return Stream.concat(
                    Stream.of(name), member.type.paths().map(path -> name + "." + path));
              });
    }
    if (this instanceof MapGroup map) {
      return Stream.concat(map.key.type.paths(), map.value.type.paths());
    }
    return this instanceof ListGroup list ? list.element.type.paths() : Stream.empty();
  }
}
