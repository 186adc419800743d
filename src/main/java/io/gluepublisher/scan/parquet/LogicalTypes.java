package io.gluepublisher.scan.parquet;

import java.util.List;
import java.util.UUID;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/**
 * Reads a SchemaElement's {@code logicalType} or {@code converted_type}. One that is invalid for
 * the physical type is ignored, as in parquet-java.
 */
final class LogicalTypes {
  // Each list is in the order milliseconds, microseconds, nanoseconds.
  private static final List<ValueType> TIMES =
      List.of(ValueType.TIME_MILLIS, ValueType.TIME_MICROS, ValueType.TIME_NANOS);
  private static final List<ValueType> UTC =
      List.of(
          ValueType.UTC_TIMESTAMP_MILLIS, ValueType.UTC_TIMESTAMP, ValueType.UTC_TIMESTAMP_NANOS);
  private static final List<ValueType> LOCAL =
      List.of(
          ValueType.LOCAL_TIMESTAMP_MILLIS,
          ValueType.LOCAL_TIMESTAMP,
          ValueType.LOCAL_TIMESTAMP_NANOS);

  private LogicalTypes() {}

  static ParquetType.Leaf leaf(SchemaElement element, int column) {
    ValueType physical = physical(element);
    ValueType annotated = element.isSetLogicalType() ? logical(element.logicalType) : null;
    if (annotated == null && element.isSetConverted_type()) {
      annotated = converted(element.converted_type);
    }
    ValueType kind = annotated != null && canAnnotate(annotated, physical) ? annotated : physical;
    if (kind != ValueType.DECIMAL) {
      return new ParquetType.Leaf(
          kind, column, kind == ValueType.FIXED_BYTES ? element.type_length : 0, 0);
    }
    DecimalType decimal =
        element.isSetLogicalType() && element.logicalType.isSetDECIMAL()
            ? element.logicalType.getDECIMAL()
            : new DecimalType(element.scale, element.precision);
    return new ParquetType.Leaf(kind, column, decimal.precision, decimal.scale);
  }

  private static ValueType physical(SchemaElement element) {
    return switch (element.type) {
      case BOOLEAN -> ValueType.BOOLEAN;
      case INT32 -> ValueType.INT32;
      case INT64 -> ValueType.INT64;
      case INT96 -> ValueType.INT96;
      case FLOAT -> ValueType.FLOAT;
      case DOUBLE -> ValueType.DOUBLE;
      case BYTE_ARRAY -> ValueType.PLAIN_BYTES;
      case FIXED_LEN_BYTE_ARRAY -> ValueType.FIXED_BYTES;
    };
  }

  /** Null for a logical type that is newer than this reader. */
  private static @Nullable ValueType logical(LogicalType type) {
    if (type.getSetField() == null) {
      return null;
    }
    return switch (type.getSetField()) {
      case STRING, ENUM, JSON -> ValueType.STRING;
      case DECIMAL -> ValueType.DECIMAL;
      case DATE -> ValueType.DATE;
      case TIME -> byUnit(type.getTIME().unit, TIMES);
      case TIMESTAMP ->
          byUnit(type.getTIMESTAMP().unit, type.getTIMESTAMP().isAdjustedToUTC ? UTC : LOCAL);
      case INTEGER -> integer(type.getINTEGER());
      case UNKNOWN -> ValueType.NULL;
      case UUID -> ValueType.UUID;
      case FLOAT16 -> ValueType.FLOAT16;
      case BSON, GEOMETRY, GEOGRAPHY -> ValueType.OTHER_BYTES;
      default -> null;
    };
  }

  private static @Nullable ValueType byUnit(
      org.apache.parquet.format.TimeUnit unit, List<ValueType> types) {
    if (unit.isSetMILLIS()) {
      return types.get(0);
    }
    return unit.isSetMICROS() ? types.get(1) : unit.isSetNANOS() ? types.get(2) : null;
  }

  private static @Nullable ValueType integer(IntType type) {
    return switch (type.bitWidth) {
      case 8 -> type.isSigned ? ValueType.INT8 : ValueType.UINT8;
      case 16 -> type.isSigned ? ValueType.INT16 : ValueType.UINT16;
      case 32 -> type.isSigned ? ValueType.INT32 : ValueType.UINT32;
      case 64 -> type.isSigned ? ValueType.INT64 : ValueType.UINT64;
      default -> null;
    };
  }

  private static @Nullable ValueType converted(ConvertedType type) {
    return switch (type) {
      case UTF8, ENUM, JSON -> ValueType.STRING;
      case DECIMAL -> ValueType.DECIMAL;
      case DATE -> ValueType.DATE;
      case TIME_MILLIS -> ValueType.TIME_MILLIS;
      case TIME_MICROS -> ValueType.TIME_MICROS;
      case TIMESTAMP_MILLIS -> ValueType.UTC_TIMESTAMP_MILLIS;
      case TIMESTAMP_MICROS -> ValueType.UTC_TIMESTAMP;
      case INT_8 -> ValueType.INT8;
      case INT_16 -> ValueType.INT16;
      case UINT_8 -> ValueType.UINT8;
      case UINT_16 -> ValueType.UINT16;
      case UINT_32 -> ValueType.UINT32;
      case UINT_64 -> ValueType.UINT64;
      case BSON -> ValueType.OTHER_BYTES;
      case INTERVAL -> ValueType.INTERVAL;
      case INT_32, INT_64, MAP, MAP_KEY_VALUE, LIST -> null;
    };
  }

  private static boolean canAnnotate(ValueType annotated, ValueType physical) {
    boolean bytes = physical == ValueType.PLAIN_BYTES || physical == ValueType.FIXED_BYTES;
    return switch (annotated) {
      case NULL -> true;
      case DECIMAL -> bytes || physical == ValueType.INT32 || physical == ValueType.INT64;
      case STRING, OTHER_BYTES -> bytes;
      case UUID, FLOAT16, INTERVAL -> physical == ValueType.FIXED_BYTES;
      case INT8, INT16, INT32, UINT8, UINT16, UINT32, DATE, TIME_MILLIS ->
          physical == ValueType.INT32;
      default -> physical == ValueType.INT64;
    };
  }
}
