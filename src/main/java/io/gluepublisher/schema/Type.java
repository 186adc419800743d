package io.gluepublisher.schema;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A column's type. It is slightly more precise than a Glue type string; see {@link HiveTypes}. */
public sealed interface Type {
  /** How deep lists, maps and structs may nest. */
  int MAX_DEPTH = 100;

  /**
   * A primitive type. The order matters: the integers come first, narrowest to widest, and those up
   * to {@code STRING} can be partition keys.
   */
  enum Primitive implements Type {
    TINYINT,
    SMALLINT,
    INT,
    BIGINT,
    BOOLEAN,
    FLOAT,
    DOUBLE,
    DATE,
    TIMESTAMP,
    STRING,
    BINARY,
    /** A time of day, {@code bigint} in Glue. One column must not mix the two units. */
    TIME_MICROS,
    TIME_NANOS,
    /** Only nulls so far: {@code int} in Glue until a real type replaces it. */
    VOID,
    /** In the files, but left out of the table because engines cannot read it. */
    UNREADABLE;

    public boolean isInteger() {
      return compareTo(BIGINT) <= 0;
    }
  }

  /** A decimal that engines can read. */
  record Decimal(int precision, int scale) implements Type {
    public static final int MAX_DIGITS = 38;

    public static Type orUnreadable(int precision, int scale) {
      boolean readable =
          precision >= 1 && precision <= MAX_DIGITS && scale >= 0 && scale <= precision;
      return readable ? new Decimal(precision, scale) : Primitive.UNREADABLE;
    }
  }

  record ArrayOf(Type element) implements Type {}

  record MapOf(Type key, Type value) implements Type {}

  /** Named fields in order: a struct, or a whole table's columns. */
  record Struct(List<Field> fields) implements Type {
    public static final Struct EMPTY = new Struct(List.of());

    public static Struct of(Map<String, Type> byName) {
      return new Struct(
          byName.entrySet().stream().map(e -> new Field(e.getKey(), e.getValue())).toList());
    }

    /** A new map that keeps the order. */
    public Map<String, Type> byName() {
      Map<String, Type> byName = new LinkedHashMap<>();
      fields.forEach(field -> byName.put(field.name(), field.type()));
      return byName;
    }

    public List<String> names() {
      return fields.stream().map(Field::name).toList();
    }

    /** The same fields, with the other struct's type wherever it has one of that name. */
    public Struct withTypesOf(Struct other) {
      Map<String, Type> types = other.byName();
      return mapTypes(field -> types.getOrDefault(field.name(), field.type()));
    }

    Struct mapTypes(Function<Field, Type> typeOf) {
      return new Struct(fields.stream().map(f -> new Field(f.name(), typeOf.apply(f))).toList());
    }

    /** The dotted paths of its fields, and of theirs at any depth. */
    public Stream<String> paths() {
      return fields.stream()
          .flatMap(
              field ->
                  Stream.concat(
                      Stream.of(field.name()),
                      pathsIn(field.type()).map(path -> field.name() + "." + path)));
    }

    private static Stream<String> pathsIn(Type type) {
      if (type instanceof MapOf map) {
        return Stream.concat(pathsIn(map.key), pathsIn(map.value));
      }
      return type instanceof ArrayOf array
          ? pathsIn(array.element)
          : type instanceof Struct struct ? struct.paths() : Stream.empty();
    }

    /**
     * Without the fields whose {@linkplain #paths paths} pass the test, and whatever that leaves
     * empty.
     */
    public Struct without(Predicate<String> isDropped) {
      return new Struct(
          fields.stream()
              .filter(field -> !isDropped.test(field.name()))
              .flatMap(
                  field ->
                      without(field.type(), path -> isDropped.test(field.name() + "." + path))
                          .map(type -> new Field(field.name(), type))
                          .stream())
              .toList());
    }

    private static Optional<Type> without(Type type, Predicate<String> isDropped) {
      if (type instanceof ArrayOf array) {
        return without(array.element, isDropped).map(ArrayOf::new);
      }
      if (type instanceof MapOf map) {
        return without(map.key, isDropped)
            .flatMap(key -> without(map.value, isDropped).map(value -> new MapOf(key, value)));
      }
      return type instanceof Struct struct
          ? Optional.of(struct.without(isDropped))
              .filter(left -> !left.fields.isEmpty())
              .map(Type.class::cast)
          : Optional.of(type);
    }

    public Struct filter(Predicate<String> wanted) {
      return new Struct(fields.stream().filter(field -> wanted.test(field.name())).toList());
    }
  }

  /** A type that another tool stored and that this one does not know. */
  record Unknown(String text) implements Type {}
}
