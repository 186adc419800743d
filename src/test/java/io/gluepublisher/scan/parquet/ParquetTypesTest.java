package io.gluepublisher.scan.parquet;

import static io.gluepublisher.fixtures.ParquetFooters.column;
import static io.gluepublisher.fixtures.ParquetFooters.group;
import static io.gluepublisher.fixtures.ParquetFooters.repeated;
import static io.gluepublisher.fixtures.ParquetFooters.string;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.ParquetFooters;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.BsonType;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.EnumType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Float16Type;
import org.apache.parquet.format.GeographyType;
import org.apache.parquet.format.GeometryType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.JsonType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.MilliSeconds;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.NullType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.UUIDType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ParquetTypesTest {
  private final PublisherFixture lake = new PublisherFixture();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "BYTE_ARRAY|UTF8|string",
        "BYTE_ARRAY|ENUM|string",
        "BYTE_ARRAY|JSON|string",
        "BYTE_ARRAY|BSON|binary",
        "INT32|DATE|date",
        "INT32|TIME_MILLIS|",
        "INT64|TIME_MICROS|bigint",
        "INT64|TIMESTAMP_MILLIS|timestamp",
        "INT64|TIMESTAMP_MICROS|timestamp",
        "INT32|INT_8|tinyint",
        "INT32|INT_16|smallint",
        "INT32|INT_32|int",
        "INT64|INT_64|bigint",
        "INT32|UINT_8|smallint",
        "INT32|UINT_16|int",
        "INT32|UINT_32|bigint",
        "INT64|UINT_64|bigint",
        "FIXED_LEN_BYTE_ARRAY|INTERVAL|",
        "INT64|DECIMAL|decimal(9,2)",
        "BOOLEAN||boolean",
        "FLOAT||float",
        "DOUBLE||double",
        "INT96||timestamp",
        "BYTE_ARRAY||binary"
      })
  void convertedAndPhysicalTypes(Type physical, ConvertedType converted, String glue) {
    assertTyped(
        glue, column("c", physical).setConverted_type(converted).setPrecision(9).setScale(2));
  }

  static Stream<Arguments> logicalTypes() {
    TimeUnit millis = TimeUnit.MILLIS(new MilliSeconds());
    TimeUnit micros = TimeUnit.MICROS(new MicroSeconds());
    TimeUnit nanos = TimeUnit.NANOS(new NanoSeconds());
    return Stream.of(
        arguments(Type.BYTE_ARRAY, LogicalType.STRING(new StringType()), "string"),
        arguments(Type.BYTE_ARRAY, LogicalType.ENUM(new EnumType()), "string"),
        arguments(Type.BYTE_ARRAY, LogicalType.JSON(new JsonType()), "string"),
        arguments(Type.BYTE_ARRAY, LogicalType.BSON(new BsonType()), "binary"),
        arguments(Type.BYTE_ARRAY, LogicalType.GEOMETRY(new GeometryType()), "binary"),
        arguments(Type.BYTE_ARRAY, LogicalType.GEOGRAPHY(new GeographyType()), "binary"),
        arguments(Type.INT32, LogicalType.DATE(new DateType()), "date"),
        arguments(Type.INT32, LogicalType.UNKNOWN(new NullType()), "int"),
        arguments(Type.FIXED_LEN_BYTE_ARRAY, LogicalType.UUID(new UUIDType()), "binary"),
        arguments(Type.FIXED_LEN_BYTE_ARRAY, LogicalType.FLOAT16(new Float16Type()), null),
        arguments(Type.BYTE_ARRAY, LogicalType.DECIMAL(new DecimalType(2, 38)), "decimal(38,2)"),
        arguments(Type.BYTE_ARRAY, LogicalType.DECIMAL(new DecimalType(2, 39)), null),
        arguments(Type.INT32, LogicalType.INTEGER(new IntType((byte) 8, true)), "tinyint"),
        arguments(Type.INT32, LogicalType.INTEGER(new IntType((byte) 8, false)), "smallint"),
        arguments(Type.INT32, LogicalType.INTEGER(new IntType((byte) 16, true)), "smallint"),
        arguments(Type.INT32, LogicalType.INTEGER(new IntType((byte) 16, false)), "int"),
        arguments(Type.INT32, LogicalType.INTEGER(new IntType((byte) 32, true)), "int"),
        arguments(Type.INT32, LogicalType.INTEGER(new IntType((byte) 32, false)), "bigint"),
        arguments(Type.INT64, LogicalType.INTEGER(new IntType((byte) 64, true)), "bigint"),
        arguments(Type.INT64, LogicalType.INTEGER(new IntType((byte) 64, false)), "bigint"),
        arguments(Type.INT32, LogicalType.TIME(new TimeType(true, millis)), null),
        arguments(Type.INT64, LogicalType.TIMESTAMP(new TimestampType(false, millis)), "timestamp"),
        arguments(Type.INT64, LogicalType.TIME(new TimeType(true, micros)), "bigint"),
        arguments(Type.INT64, LogicalType.TIMESTAMP(new TimestampType(false, micros)), "timestamp"),
        arguments(Type.INT64, LogicalType.TIME(new TimeType(true, nanos)), "bigint"),
        arguments(Type.INT64, LogicalType.TIMESTAMP(new TimestampType(false, nanos)), "timestamp"));
  }

  @ParameterizedTest
  @MethodSource
  void logicalTypes(Type physical, LogicalType logical, String glue) {
    assertTyped(glue, column("c", physical).setLogicalType(logical));
  }

  static Stream<Arguments> legacyLayouts() {
    SchemaElement list = group("c", 1).setConverted_type(ConvertedType.LIST);
    SchemaElement x = string("x");
    SchemaElement y = string("y");
    SchemaElement pair = repeated(group("pair", 2));
    return Stream.of(
        arguments("array<string>", List.of(repeated(string("c")))),
        arguments("array<string>", List.of(list, repeated(x))),
        arguments("array<struct<x:string,y:string>>", List.of(list, pair, x, y)),
        arguments(
            "array<array<string>>",
            List.of(
                list,
                repeated(group("inner", 1).setConverted_type(ConvertedType.LIST)),
                repeated(x))),
        arguments("array<struct<x:string>>", List.of(list, repeated(group("array", 1)), x)),
        arguments("array<struct<x:string>>", List.of(list, repeated(group("c_tuple", 1)), x)),
        arguments("array<string>", List.of(list, repeated(group("bag", 1)), x)),
        arguments(
            "map<string,string>",
            List.of(group("c", 1).setConverted_type(ConvertedType.MAP), pair, x, y)),
        arguments(
            "map<string,string>",
            List.of(group("c", 1).setConverted_type(ConvertedType.MAP_KEY_VALUE), pair, x, y)));
  }

  @ParameterizedTest
  @MethodSource
  void legacyLayouts(String glue, List<SchemaElement> elements) {
    assertTyped(glue, elements.toArray(SchemaElement[]::new));
  }

  @Test
  void aSchemaLongerThanTheFirstReadIsWhole() {
    SchemaElement[] wide =
        IntStream.range(0, 600)
            .mapToObj(i -> string("c".repeat(200) + i))
            .toArray(SchemaElement[]::new);
    byte[] file = ParquetFooters.file(1, wide);
    assertThat(file.length).isGreaterThan(2 * new FooterReadSizes().first());
    lake.publish(lake.export("mon", "port.ships").file("a", file));
    assertThat(lake.columns("port.ships")).hasSize(600).last().asString().endsWith("599 string");
  }

  @Test
  void aZeroNumRowsFallsBackToTheRowGroups() {
    FileMetaData footer =
        ParquetFooters.metadata(7, CompressionCodec.SNAPPY, List.of(string("c"))).setNum_rows(0);
    lake.publish(lake.export("mon", "port.ships").file("a", ParquetFooters.file(footer)));
    assertThat(lake.table("port.ships").parameters()).containsEntry("numRows", "7");
  }

  /** A null type means that the column is left out. */
  private void assertTyped(String glue, SchemaElement... elements) {
    JsonNode result =
        lake.publish(
            lake.export("mon", "port.ships")
                .with("files: ['a', 'b']")
                .files("a")
                .file("b", ParquetFooters.file(1, elements)),
            "engines: 'spectrum'");
    if (glue == null) {
      assertThat(lake.columns("port.ships")).containsExactly("id bigint");
      assertThat(lines(result, "warnings")).anyMatch(w -> w.contains("_LEFT_OUT: c: "));
    } else {
      assertThat(lake.columns("port.ships")).containsExactly("id bigint", "c " + glue);
    }
  }
}
