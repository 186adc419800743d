package io.gluepublisher.schema;

import static java.util.Objects.requireNonNull;

import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.schema.Type.ArrayOf;
import io.gluepublisher.schema.Type.Decimal;
import io.gluepublisher.schema.Type.MapOf;
import io.gluepublisher.schema.Type.Primitive;
import io.gluepublisher.schema.Type.Struct;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Merges two schemas into one with which engines read the files of both correctly. */
public final class SchemaMerger {
  private SchemaMerger() {}

  /** Two types that cannot be merged, and the path of the column or field that has them. */
  public static final class Conflict extends Exception {
    private static final long serialVersionUID = 1L;
    private final String path;
    private final String left;
    private final String right;

    private Conflict(String path, Type left, Type right) {
      super(path, null, false, false);
      this.path = path;
      this.left = HiveTypes.toExactString(left);
      this.right = HiveTypes.toExactString(right);
    }

    public PublishException between(Object leftOrigin, Object rightOrigin, String remedy) {
      return ErrorCode.SCHEMA_CONFLICT.reject(
          "column %s is %s in %s but %s in %s, and no type reads both correctly. %s",
          path, left, leftOrigin, right, rightOrigin, remedy);
    }
  }

  /** Merges by name. What only {@code right} has goes at the end. Each widened path is reported. */
  public static Struct columns(Struct left, Struct right, Consumer<String> widened)
      throws Conflict {
    return fields(left, right, "", widened);
  }

  private static Struct fields(Struct left, Struct right, String prefix, Consumer<String> widened)
      throws Conflict {
    Map<String, Type> merged = left.byName();
    for (Field field : right.fields()) {
      Type known = merged.get(field.name());
      merged.put(
          field.name(),
          known == null
              ? field.type()
              : types(known, field.type(), prefix + field.name(), widened));
    }
    return Struct.of(merged);
  }

  private static Type types(Type left, Type right, String path, Consumer<String> widened)
      throws Conflict {
    if (left instanceof Struct a && right instanceof Struct b) {
      return fields(a, b, path + ".", widened);
    }
    if (left instanceof ArrayOf a && right instanceof ArrayOf b) {
      return new ArrayOf(types(a.element(), b.element(), path + "[]", widened));
    }
    if (left instanceof MapOf a && right instanceof MapOf b) {
      return new MapOf(
          types(a.key(), b.key(), path + ".key", widened),
          types(a.value(), b.value(), path + ".value", widened));
    }
    if (left.equals(right) || right == Primitive.VOID) {
      return left;
    }
    if (left == Primitive.VOID) {
      return right;
    }
    if (!widens(left, right) && !widens(right, left)) {
      throw new Conflict(path, left, right);
    }
    if (!HiveTypes.toGlueType(left).equals(HiveTypes.toGlueType(right))) {
      widened.accept(path);
    }
    return widens(left, right) ? right : left;
  }

  /** Floats and a decimal's scale never widen: filters on them would fail or lose rows. */
  public static boolean widens(Type from, Type to) {
    if (from instanceof Primitive a && to instanceof Primitive b) {
      return a.isInteger()
          && (b.isInteger()
              ? a.compareTo(b) < 0
              : b == Primitive.TIME_MICROS || b == Primitive.TIME_NANOS);
    }
    return from instanceof Decimal a
        && to instanceof Decimal b
        && a.scale() == b.scale()
        && a.precision() < b.precision();
  }

  /** The type with int in place of each tinyint and smallint. */
  public static Type withoutNarrowIntegers(Type type) {
    if (type instanceof Struct struct) {
      return struct.mapTypes(field -> withoutNarrowIntegers(field.type()));
    }
    if (type instanceof ArrayOf array) {
      return new ArrayOf(withoutNarrowIntegers(array.element()));
    }
    if (type instanceof MapOf map) {
      return new MapOf(withoutNarrowIntegers(map.key()), withoutNarrowIntegers(map.value()));
    }
    return widens(type, Primitive.INT) ? Primitive.INT : type;
  }

  /**
   * Replaces each VOID with the type that {@code known} has at the same path.
   *
   * @param canBorrow is given that type, and whether it is inside another
   */
  public static Struct resolveNullTypes(
      Struct columns, Struct known, BiPredicate<Type, Boolean> canBorrow) {
    Map<String, Type> types = known.byName();
    return columns.mapTypes(field -> fill(field.type(), types.get(field.name()), canBorrow));
  }

  private static Type fill(Type type, @Nullable Type known, BiPredicate<Type, Boolean> canBorrow) {
    BiPredicate<Type, Boolean> inside = (inner, unused) -> canBorrow.test(inner, true);
    if (type instanceof Struct a && known instanceof Struct b) {
      return resolveNullTypes(a, b, inside);
    }
    if (type instanceof ArrayOf a && known instanceof ArrayOf b) {
      return new ArrayOf(fill(a.element(), b.element(), inside));
    }
    if (type instanceof MapOf a && known instanceof MapOf b) {
      return new MapOf(fill(a.key(), b.key(), inside), fill(a.value(), b.value(), inside));
    }
    boolean usable =
        known != null
            && known != Primitive.UNREADABLE
            && !(known instanceof Type.Unknown)
            && canBorrow.test(known, false);
    return type == Primitive.VOID && usable ? requireNonNull(known) : type;
  }
}
