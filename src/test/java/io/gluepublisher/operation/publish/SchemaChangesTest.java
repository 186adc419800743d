package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ParquetFooters.column;
import static io.gluepublisher.fixtures.ParquetFooters.string;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.ParquetFooters;
import io.gluepublisher.fixtures.PublisherFixture;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NullType;
import org.apache.parquet.format.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaChangesTest {
  private final PublisherFixture lake = new PublisherFixture();

  @Test
  void anAppendWidensAndAddsColumnsAndReportsBoth() {
    lake.publish(lake.export("mon", "port.ships").file("d=1/a", DuckParquet.of("SELECT 1 AS id")));
    JsonNode result =
        lake.publish(
            lake.export("tue", "port.ships")
                .mode("append")
                .file("d=2/a", DuckParquet.of("SELECT true AS sunk, 1::BIGINT AS ID")),
            "schema_changes: 'additive'");
    assertThat(lake.columns("port.ships")).containsExactly("id bigint", "sunk boolean");
    assertThat(lines(result, "changes"))
        .contains("widened column id from int to bigint", "added column sunk boolean");
  }

  @ParameterizedTest
  @ValueSource(strings = {"additive", "none"})
  void aPolicyRefusesANewType(String policy) {
    lake.publish(lake.export("mon", "port.ships").files("a"));
    String next =
        lake.export("tue", "port.ships").file("a", ParquetFooters.file(1, string("id"))).store();
    assertRejected(
        () -> lake.publish(next, "schema_changes: '" + policy + "'"),
        "SCHEMA_CHANGE_REFUSED",
        "id");
    assertThat(lake.columns("port.ships")).containsExactly("id bigint");
  }

  @Test
  void aRealTypeReplacesNullsInOlderPartitionsToo() {
    lake.publish(
        lake.export("mon", "port.ships")
            .file(
                "d=1/a",
                ParquetFooters.file(
                    1,
                    column("c", Type.INT32).setLogicalType(LogicalType.UNKNOWN(new NullType())))));
    assertThat(lake.columns("port.ships")).containsExactly("c int");
    lake.publish(
        lake.export("tue", "port.ships")
            .mode("append")
            .file("d=2/a", ParquetFooters.file(1, string("c"))));
    assertThat(lake.partitions("port.ships"))
        .extracting(p -> p.storageDescriptor().columns().get(0).type())
        .containsExactly("string", "string");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "postgres|NUMERIC(12, 2)|decimal(12,2)",
        "postgres|Double Precision|double",
        "postgres|_int4|array<int>",
        "postgres|timestamp(3) with time zone|timestamp",
        "sqlserver|NVARCHAR(MAX)|string",
        "sqlserver|BIT|boolean",
        "sqlserver|timestamp|binary"
      })
  void anEmptyTableTakesItsSourceTypes(String dialect, String reported, String glue) {
    lake.publish(
        lake.export("mon")
            .with("source_type: '" + dialect + "'")
            .table("port", "ships")
            .with("files: [], columns: [{name: 'c', source_type: '" + reported + "'}]"));
    assertThat(lake.columns("port.ships")).containsExactly("c " + glue);
  }

  @Test
  void anEmptyTableKeepsTheCatalogsColumns() {
    lake.publish(lake.export("mon", "port.ships").files("a"));
    lake.publish(lake.export("tue", "port.ships").with("files: []"));
    assertThat(lake.columns("port.ships")).containsExactly("id bigint");
    assertThat(lake.visibleFiles("port.ships")).isEmpty();
  }
}
