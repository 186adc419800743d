package io.gluepublisher.format.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.ParquetFooters;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.types.Conversions;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.TypeDefinedOrder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnBoundsTest {
  private final IcebergFixture iceberg = new IcebergFixture();

  @BeforeEach
  void acceptWhatEnginesMisread() {
    iceberg.lake.environment.put(
        "GLUE_PUBLISHER_MUTE_WARNINGS",
        "UNSIGNED_INT32,UNSIGNED_INT64,TIMESTAMP_MILLIS,TIMESTAMP_NANOS");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "BOOLEAN | false | true | false true",
        "TINYINT | -128 | 127 | -128 127",
        "USMALLINT | 1 | 65535 | 1 65535",
        "BIGINT | -9999999999 | 5 | -9999999999 5",
        "DECIMAL(9,2) | -1.5 | 3.25 | -1.50 3.25",
        "DECIMAL(38,2) | -1.5 | 3.25 | -1.50 3.25",
        "DATE | 1969-12-31 | 1970-01-03 | -1 2",
        "TIMESTAMP | 1969-12-31 23:59:59 | 1970-01-01 00:00:02 | -1000000 2000000",
        "TIMESTAMP_MS | 1969-12-31 23:59:59 | 1970-01-01 00:00:02 | -1000000 2000000",
        "VARCHAR | z | é | z é",
        "VARCHAR | aaaaaaaaaaaaaaaaaaaa | cccccccccccccccccccc | aaaaaaaaaaaaaaaa cccccccccccccccd"
      })
  void boundsAndNullCountsComeFromTheFooter(String type, String low, String high, String bounds) {
    publish(type, low, high);

    assertThat(bounds()).isEqualTo(bounds);
    assertThat(entry().nullValueCounts()).containsValue(1L);
  }

  @ParameterizedTest
  @CsvSource({
    "DOUBLE, 1.5, NaN",
    "FLOAT, 1.5, 2.5",
    "UINTEGER, 1, 4294967295",
    "UBIGINT, 1, 18446744073709551615",
    "TIMESTAMP_NS, 1970-01-01, 1970-01-02",
    "BLOB, a, b"
  })
  void typesWhoseOrderIsUncertainGetNoBounds(String type, String low, String high) {
    publish(type, low, high);

    assertThat(entry().lowerBounds()).isNullOrEmpty();
    assertThat(entry().upperBounds()).isNullOrEmpty();
  }

  @Test
  void rowGroupBoundsAreMergedInByteOrder() {
    // In UTF-16, which String.compareTo follows, the emoji comes first.
    publish(textFooter(text("Ａ", "Ａ"), text("😀", "😀"), new Statistics().setNull_count(2)));

    assertThat(bounds()).isEqualTo("Ａ 😀");
    assertThat(entry().nullValueCounts()).containsValue(2L);
  }

  @Test
  void oneRowGroupWithoutStatisticsLeavesTheFileWithNone() {
    publish(textFooter(text("a", "b"), new Statistics()));

    assertThat(entry().lowerBounds()).isNullOrEmpty();
    assertThat(entry().nullValueCounts()).isNullOrEmpty();
  }

  @Test
  void stringsGetNoBoundsWithoutColumnOrders() {
    publish(textFooter(text("a", "b")).setColumn_orders(null));

    assertThat(entry().lowerBounds()).isNullOrEmpty();
  }

  @Test
  void aBoundCutInsideACharacterIsNotUsed() {
    publish(textFooter(text("a", "b").setMax_value(new byte[] {'b', (byte) 0xC3})));

    assertThat(entry().upperBounds()).isNullOrEmpty();
  }

  private void publish(String type, String low, String high) {
    iceberg.publish(
        "mon",
        "overwrite",
        "SELECT unnest(['%s', NULL, '%s'])::%s AS v".formatted(high, low, type));
  }

  private void publish(FileMetaData footer) {
    iceberg.lake.publish(
        iceberg.lake.export("mon", IcebergFixture.NAME).file("a", ParquetFooters.file(footer)));
  }

  private static Statistics text(String min, String max) {
    return new Statistics()
        .setNull_count(0)
        .setMin_value(min.getBytes(UTF_8))
        .setMax_value(max.getBytes(UTF_8));
  }

  /** One text column, with a row group of two rows for each of the statistics. */
  private static FileMetaData textFooter(Statistics... groups) {
    FileMetaData footer =
        ParquetFooters.metadata(2, CompressionCodec.SNAPPY, List.of(ParquetFooters.string("v")));
    RowGroup blank = footer.row_groups.remove(0);
    for (Statistics statistics : groups) {
      RowGroup group = blank.deepCopy();
      group.columns.get(0).meta_data.setStatistics(statistics);
      footer.addToRow_groups(group);
    }
    return footer
        .setNum_rows(2L * groups.length)
        .setColumn_orders(List.of(ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
  }

  private DataFile entry() {
    return IcebergFixture.entries(iceberg.table().newScan()).get(0);
  }

  private String bounds() {
    var column = iceberg.table().schema().findField("v");
    Object lower =
        Conversions.fromByteBuffer(column.type(), entry().lowerBounds().get(column.fieldId()));
    Object upper =
        Conversions.fromByteBuffer(column.type(), entry().upperBounds().get(column.fieldId()));
    return lower + " " + upper;
  }
}
