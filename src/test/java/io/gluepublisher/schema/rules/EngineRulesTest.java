package io.gluepublisher.schema.rules;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ParquetFooters.column;
import static io.gluepublisher.fixtures.ParquetFooters.group;
import static io.gluepublisher.fixtures.ParquetFooters.repeated;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.IcebergReader;
import io.gluepublisher.fixtures.ParquetFooters;
import io.gluepublisher.fixtures.PublisherFixture;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.GeometryType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NullType;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.VariantType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;

/**
 * Each trait that an engine misreads is found in a file, and named for the formats that it affects.
 */
class EngineRulesTest {
  private static final String TABLE = "clinic.visits";
  private final PublisherFixture lake = new PublisherFixture();

  @BeforeEach
  void haveAPlaceForMetadata() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
  }

  static Stream<Arguments> traits() {
    SchemaElement number = column("c", Type.INT32);
    SchemaElement bytes = column("c", Type.BYTE_ARRAY);
    SchemaElement list = group("c", 1).setConverted_type(ConvertedType.LIST);
    return Stream.of(
        arguments(duck("TIMESTAMP_MS '2025-01-02 03:04:05' AS c"), "", "refused TIMESTAMP_MILLIS"),
        arguments(
            duck("TIMESTAMP_NS '2025-01-02 03:04:05' AS c"),
            "TIMESTAMP_NANOS",
            "refused TIMESTAMP_NANOS"),
        arguments(footer(column("c", Type.INT96)), "", ""),
        arguments(duck("TIME '03:04:05' AS c"), "TIME_OF_DAY", "TIME_OF_DAY"),
        arguments(duck("7::UTINYINT AS c"), "", "UNSIGNED_INTEGER"),
        arguments(duck("2147483647::UINTEGER AS c"), "", "UNSIGNED_INT32"),
        arguments(duck("NULL::UINTEGER AS c"), "", "UNSIGNED_INT32"),
        refused(duck("unnest([1, 2147483648])::UINTEGER AS c"), "UNSIGNED_INT32"),
        refused(duck("[{'n': 9223372036854775808::UBIGINT}] AS c"), "UNSIGNED_INT64"),
        refused(
            footer(number.deepCopy().setConverted_type(ConvertedType.UINT_32)), "UNSIGNED_INT32"),
        arguments(duck("7::UBIGINT AS c"), "UNSIGNED_INT64", "UNSIGNED_INT64"),
        arguments(duck("'0f8fad5b-d9cb-469f-a165-70867728950e'::UUID AS c"), "", "UUID_COLUMN"),
        arguments(duck("{'größe': 1} AS c"), "STRUCT_FIELD_NAME", ""),
        arguments(duck("{'2024': 1} AS c"), "STRUCT_FIELD_NAME", ""),
        arguments(
            duck("{'1st': 1} AS c, [1] AS l, now() AS t, current_date AS d, true AS b"), "", ""),
        arguments(duck("false AS _deleted"), "", "ICEBERG_RESERVED_NAME"),
        refused(DuckParquet.of("SELECT 1 AS c", "COMPRESSION brotli"), "BROTLI_CODEC"),
        refused(DuckParquet.of("SELECT 1 AS c", "COMPRESSION lz4_raw"), "LZ4_RAW_CODEC"),
        refused(lz4(new byte[] {0x40, 1, 0, 0, 0}), "LZ4_UNFRAMED"),
        arguments(lz4(new byte[] {0, 0, 0, 4, 0, 0, 0, 5, 0x40, 1, 0, 0, 0}), "", ""),
        refused(
            footer(group("c", 1).setLogicalType(LogicalType.VARIANT(new VariantType())), bytes),
            "UNKNOWN_ANNOTATION"),
        refused(
            footer(
                group("c", 1).setField_id(7).setLogicalType(LogicalType.VARIANT(new VariantType())),
                bytes),
            "UNKNOWN_ANNOTATION"),
        refused(encoded(Type.INT32, Encoding.BYTE_STREAM_SPLIT), "BYTE_STREAM_SPLIT_INTEGER"),
        refused(duck("INTERVAL 1 DAY AS c"), "NO_READABLE_COLUMN"),
        arguments(
            footer(
                group("c", 1).setConverted_type(ConvertedType.MAP),
                repeated(group("key_value", 1)),
                number),
            "MAP_WITHOUT_VALUES",
            "refused MAP_WITHOUT_VALUES"),
        arguments(
            footer(bytes.deepCopy().setConverted_type(ConvertedType.JSON)), "", "JSON_COLUMN"),
        arguments(
            footer(bytes.deepCopy().setLogicalType(LogicalType.GEOMETRY(new GeometryType()))),
            "refused UNKNOWN_ANNOTATION",
            "refused UNKNOWN_ANNOTATION"),
        arguments(
            footer(
                bytes
                    .deepCopy()
                    .setConverted_type(ConvertedType.DECIMAL)
                    .setPrecision(4)
                    .setScale(2)),
            "DECIMAL_IN_BYTE_ARRAY",
            ""),
        arguments(footer(repeated(number)), "", "refused REPEATED_VALUE"),
        arguments(
            footer(repeated(group("c", 1)), number),
            "refused REPEATED_GROUP",
            "refused REPEATED_GROUP"),
        arguments(
            footer(
                list,
                repeated(list.deepCopy().setName("array")),
                repeated(column("array", Type.INT32))),
            "",
            "refused TWO_LEVEL_LIST_OF_LISTS"),
        arguments(footer(list, repeated(column("array", Type.INT32))), "", ""),
        arguments(encoded(Type.FLOAT, Encoding.BYTE_STREAM_SPLIT), "BYTE_STREAM_SPLIT", ""),
        refused(julian("0001-01-01"), "LEGACY_CALENDAR"),
        arguments(julian("1582-10-15"), "", ""));
  }

  private static Arguments refused(byte[] file, String code) {
    return arguments(file, "refused " + code, "refused " + code);
  }

  @ParameterizedTest(name = "{1}/{2}")
  @MethodSource("traits")
  void aTraitIsRefusedOrNamedWhereAnEngineMinds(byte[] file, String onHive, String onIceberg) {
    assertThat(outcomeOf(file, "hive")).isEqualTo(onHive);
    assertThat(outcomeOf(file, "iceberg")).isEqualTo(onIceberg);
  }

  /** The warnings' codes or, once it is seen that the table is untouched, the refusal's. */
  private String outcomeOf(byte[] file, String format) {
    String table = "clinic." + format;
    lake.publish(lake.export("mon", table).files("a"), "table_format: '" + format + "'");
    String manifest = lake.export("tue", table).file("a", file).store();
    lake.calls.clear();
    try {
      return codes(lake.publish(manifest));
    } catch (ExportRejectedException e) {
      assertThat(e)
          .hasMessageStartingWith("MISREAD_REFUSED")
          .hasMessageContainingAll("s3://lake/tue/clinic/" + format + "/a", "docs/exporting.md");
      assertThat(lake.calls.writes()).isEmpty();
      return "refused " + e.getMessage().split(": ", -1)[2];
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "table_format=hive",
        "exclude_columns=clinic.visits.seen",
        "engines=athena,trino",
        "mute_warnings=TIMESTAMP_NANOS"
      })
  void eachWayOutOfARefusalWorks(String way) {
    lake.environment.put("GLUE_PUBLISHER_TABLE_FORMAT", "iceberg");
    String manifest =
        lake.export("mon", TABLE)
            .file("a", duck("1 AS id, TIMESTAMP_NS '2025-01-02 03:04:05' AS seen"))
            .store();

    assertRejected(
        () -> lake.publish(manifest),
        "MISREAD_REFUSED",
        "TIMESTAMP_NANOS: seen, as in s3://lake/mon/clinic/visits/a",
        "Spark returns wrong values",
        "Export microseconds",
        way);
    lake.publish(manifest, way.replace("=", ": '") + "'");

    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/mon/clinic/visits/a");
  }

  @Test
  void aWayOutThatWouldNotWorkIsNotGiven() {
    lake.publish(lake.export("mon", TABLE).files("a"), "table_format: 'iceberg'");
    String nanos =
        lake.export("tue", TABLE)
            .file("a", duck("1 AS id, TIMESTAMP_NS '2025-01-02 03:04:05' AS seen"))
            .store();
    String brotli =
        lake.export("wed", TABLE)
            .file("a", DuckParquet.of("SELECT 1 AS id, 2 AS n", "COMPRESSION brotli"))
            .store();

    assertThatThrownBy(() -> lake.publish(nanos))
        .hasMessageContaining("engines=")
        .hasMessageNotContaining("table_format");
    assertThatThrownBy(() -> lake.publish(brotli, "exclude_columns: '*.n'"))
        .hasMessageContaining("BROTLI_CODEC")
        .hasMessageNotContainingAny("exclude_columns", "engines=", "table_format");
  }

  @Test
  void aReplayIsJudgedOnlyIfItAddsToTheTable() {
    String manifest =
        lake.export("mon", TABLE)
            .file(
                "a",
                duck(
                    "1 AS id, 9223372036854775808::UBIGINT AS h, 9223372036854775808::UBIGINT AS k"))
            .store();
    lake.publish(manifest, "mute_warnings: 'UNSIGNED_INT64', exclude_columns: '*.k'");

    assertThat(outcomes(lake.publish(manifest))).containsExactly(TABLE + " unchanged");
    assertThat(outcomes(lake.publish(manifest, "force: true")))
        .containsExactly(TABLE + " unchanged");
    assertRejected(() -> lake.publish(manifest, "restore_columns: '*.k'"), "MISREAD_REFUSED");
  }

  @Test
  void int96GetsItsCureOnEachFormatAndKeepsIt() {
    byte[] int96 =
        footer(
            column("seen", Type.INT96),
            column("at", Type.INT64).setConverted_type(ConvertedType.TIME_MICROS));
    lake.publish(lake.export("mon", "clinic.plain").file("a", int96));
    lake.publish(lake.export("mon", TABLE).file("a", int96), "table_format: 'iceberg'");
    lake.publish(lake.export("tue", TABLE).files("a"));

    assertThat(lake.table("clinic.plain").storageDescriptor().serdeInfo().parameters())
        .containsEntry("int96RebaseMode", "CORRECTED");
    assertThat(
            IcebergReader.open(lake.s3, lake.table(TABLE).parameters().get("metadata_location"))
                .properties())
        .containsEntry("read.parquet.vectorization.enabled", "false");
  }

  @Test
  void aColumnOfNullsBorrowsOnlyATypeThatTrinoReads() {
    byte[] nulls =
        footer(column("flag", Type.INT32).setLogicalType(LogicalType.UNKNOWN(new NullType())));
    byte[] flags = footer(column("flag", Type.BOOLEAN));
    lake.publish(lake.export("mon", TABLE).file("d=1/a", flags));
    lake.publish(lake.export("tue", TABLE).file("d=1/a", nulls));
    assertThat(lake.columns(TABLE)).containsExactly("flag int");

    assertRejected(
        () -> lake.publish(lake.export("wed", TABLE).mode("append").file("d=2/a", flags)),
        "MISREAD_REFUSED",
        "NULL_TYPE_RETYPED: flag",
        "Trino");
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/tue/clinic/visits/d=1/a");
  }

  @Test
  void bytesThatOnlySourceTypeMarksAsTextFailSparkOnIceberg() {
    String manifest =
        lake.export("mon", TABLE)
            .with("columns: [{name: 'c', source_type: 'text'}]")
            .file("a", duck("'x'::BLOB AS c"))
            .store();

    assertThat(codes(lake.publish(manifest, "dry_run: true"))).isEmpty();
    assertThat(codes(lake.publish(manifest, "table_format: 'iceberg'"))).isEqualTo("BYTES_AS_TEXT");
  }

  @Test
  void aHashInAPathFailsSparkOnIceberg() {
    assertThat(
            lines(
                lake.publish(
                    lake.export("mon", TABLE).files("lang=C#/a"), "table_format: 'iceberg'"),
                "warnings"))
        .singleElement()
        .asString()
        .startsWith("RESERVED_CHARACTER_IN_PATH")
        .contains("lang=C#");
  }

  @Test
  void widenedIntegersAreRightOnIceberg() {
    String manifest =
        lake.export("mon", TABLE)
            .file("a", duck("1::INT AS c"))
            .file("b", duck("1::BIGINT AS c"))
            .store();

    assertThat(codes(lake.publish(manifest, "dry_run: true"))).isEqualTo("TYPE_WIDENED");
    assertThat(codes(lake.publish(manifest, "table_format: 'iceberg'"))).isEmpty();
  }

  @Test
  void earlyDatesGetSparksRebaseModeUnlessSomeoneHasSetAnother() {
    byte[] early = duck("DATE '0001-01-01' AS c");
    assertThat(codes(lake.publish(lake.export("mon", TABLE).file("a", early)))).isEmpty();
    var storage = lake.table(TABLE).storageDescriptor();
    assertThat(storage.serdeInfo().parameters()).containsEntry("datetimeRebaseMode", "CORRECTED");

    var serde =
        storage.serdeInfo().toBuilder()
            .parameters(Map.of("datetimeRebaseMode", "EXCEPTION"))
            .build();
    lake.edit(
        TABLE, table -> table.storageDescriptor(storage.toBuilder().serdeInfo(serde).build()));

    assertThat(codes(lake.publish(lake.export("tue", TABLE).file("a", early))))
        .isEqualTo("EARLY_DATE");
    assertThat(lake.table(TABLE).storageDescriptor().serdeInfo().parameters())
        .containsEntry("datetimeRebaseMode", "EXCEPTION");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UNSIGNED_INT32", "LEGACY_CALENDAR", "BROTLI_CODEC"})
  void oneFileAmongManyIsEnough(String code) {
    List<byte[]> usualAndOdd =
        switch (code) {
          case "UNSIGNED_INT32" ->
              List.of(
                  duck("1::UINTEGER AS c"),
                  DuckParquet.of(
                      "SELECT (2147478648 + range)::UINTEGER AS c FROM range(5001)",
                      "ROW_GROUP_SIZE 2048"));
          case "LEGACY_CALENDAR" -> List.of(julian("2025-01-01"), julian("1000-01-01"));
          default ->
              List.of(
                  secondColumnIn(CompressionCodec.SNAPPY), secondColumnIn(CompressionCodec.BROTLI));
        };
    ExportWriter export = lake.export("mon", TABLE);
    IntStream.range(0, 200).forEach(n -> export.file("f" + n, usualAndOdd.get(n == 137 ? 1 : 0)));

    assertRejected(() -> lake.publish(export), "MISREAD_REFUSED", code, "visits/f137");
    assertThat(lake.calls.requests(GetObjectRequest.class)).hasSize(201);
  }

  private static byte[] secondColumnIn(CompressionCodec codec) {
    FileMetaData footer =
        ParquetFooters.metadata(
            1, CompressionCodec.SNAPPY, List.of(column("a", Type.INT32), column("b", Type.INT32)));
    footer.row_groups.get(0).columns.get(1).meta_data.setCodec(codec);
    return ParquetFooters.file(footer);
  }

  @Test
  void aFileWithNoRowsHasNoSayInTheColumns() {
    byte[] guessed = ParquetFooters.file(0, column("id", Type.DOUBLE), column("note", Type.DOUBLE));
    assertThat(codes(lake.publish(lake.export("mon", TABLE).file("d=1/a", guessed).files("d=1/b"))))
        .isEmpty();
    lake.publish(lake.export("tue", TABLE).mode("overwrite_partitions").file("d=2/a", guessed));

    assertThat(lake.columns(TABLE)).containsExactly("id bigint");
  }

  @ParameterizedTest
  @ValueSource(strings = {"symlink", "iceberg"})
  void theFirstRowsReplaceTheTypesThatAFileWithNoneGuessed(String format) {
    lake.publish(
        lake.export("mon", TABLE).file("a", ParquetFooters.file(0, column("id", Type.DOUBLE))),
        "table_format: '" + format + "'");
    lake.publish(lake.export("tue", TABLE).mode("append").files("b"));

    assertThat(lake.columns(TABLE)).containsExactly("id bigint");
  }

  @Test
  void aPartialExportThatSwapsAColumnLooksLikeARenameOnce() {
    lake.environment.put("GLUE_PUBLISHER_TABLE_FORMAT", "iceberg");
    lake.publish(lake.export("mon", TABLE).file("d=1/a", duck("1 AS id, 'x' AS doc")));

    JsonNode swapped =
        lake.publish(
            lake.export("tue", TABLE).mode("append").file("d=2/a", duck("1 AS id, 'x' AS doctor")));
    JsonNode grown =
        lake.publish(
            lake.export("wed", TABLE)
                .mode("append")
                .file("d=3/a", duck("1 AS id, 'x' AS doctor, 2 AS fee")));

    assertThat(lines(swapped, "warnings"))
        .singleElement()
        .asString()
        .startsWith("COLUMN_RENAMED: doc: ")
        .contains("it adds doctor");
    assertThat(codes(grown)).isEmpty();
  }

  private static String codes(JsonNode result) {
    return lines(result, "warnings").stream()
        .map(line -> line.substring(0, line.indexOf(':')))
        .collect(joining(" "));
  }

  private static byte[] duck(String columns) {
    return DuckParquet.of("SELECT " + columns);
  }

  private static byte[] footer(SchemaElement... elements) {
    return ParquetFooters.file(1, elements);
  }

  private static byte[] encoded(Type type, Encoding encoding) {
    FileMetaData footer =
        ParquetFooters.metadata(1, CompressionCodec.SNAPPY, List.of(column("c", type)));
    footer.row_groups.get(0).columns.get(0).meta_data.setEncodings(List.of(encoding));
    return ParquetFooters.file(footer);
  }

  private static byte[] julian(String day) {
    return DuckParquet.of(
        "SELECT DATE '" + day + "' AS c",
        "KV_METADATA {'org.apache.spark.version': '3.3.0', 'org.apache.spark.legacyDateTime': ''}");
  }

  /** One page of four bytes, compressed to these. */
  private static byte[] lz4(byte[] compressed) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    byte[] footer =
        ParquetFooters.file(
            ParquetFooters.metadata(1, CompressionCodec.LZ4, List.of(column("c", Type.INT32))));
    out.write(footer, 0, 4);
    try {
      Util.writePageHeader(new PageHeader(PageType.DATA_PAGE, 4, compressed.length), out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    out.writeBytes(compressed);
    out.write(footer, 4, footer.length - 4);
    return out.toByteArray();
  }
}
