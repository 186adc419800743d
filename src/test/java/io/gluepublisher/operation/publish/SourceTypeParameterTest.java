package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.ParquetFooters;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.Map;
import org.apache.parquet.format.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SourceTypeParameterTest {
  private static final String TABLE = "port.ships";

  private final PublisherFixture lake = new PublisherFixture();

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void theNewestExportsSourceTypeIsKept(String format) {
    lake.environment.putAll(
        Map.of(
            "GLUE_PUBLISHER_TABLE_FORMAT",
            format,
            "GLUE_PUBLISHER_METADATA_LOCATION",
            "s3://lake/meta/"));
    String late = append("sun", "xid8", Type.INT64);

    lake.publish(append("mon", "INT8", Type.INT64));
    assertThat(sourceType()).isEqualTo("INT8");
    lake.publish(append("tue", "bigserial", Type.INT64));
    lake.publish(late);

    assertThat(sourceType()).isEqualTo("bigserial");
  }

  @Test
  void aLateExportThatWidensAColumnGivesItsSourceType() {
    String late = append("sun", "int8", Type.INT64);
    lake.publish(append("mon", "int4", Type.INT32));

    lake.publish(late);

    assertThat(lake.columns(TABLE)).containsExactly("id bigint");
    assertThat(sourceType()).isEqualTo("int8");
  }

  @Test
  void aParameterOfThatNameWins() {
    lake.publish(
        lake.export("mon", TABLE)
            .files("a")
            .with(
                "columns: [{name: 'id', source_type: 'int8', parameters: {source_type: 'ship_id'}}]"));

    assertThat(sourceType()).isEqualTo("ship_id");
  }

  @ParameterizedTest
  @ValueSource(strings = {"source_type: 'text'", "parameters: {source_type: 'text'}"})
  void aPartitionKeyDropsItWithNoWarning(String given) {
    JsonNode result =
        lake.publish(
            lake.export("mon", TABLE)
                .files("quay=n/a")
                .with("columns: [{name: 'quay', " + given + "}]"));

    assertThat(lines(result, "warnings")).isEmpty();
    assertThat(lake.table(TABLE).partitionKeys().get(0).parameters()).isEmpty();
  }

  private String append(String day, String sourceType, Type inFile) {
    return lake.export(day, TABLE)
        .mode("append")
        .file("day=" + day + "/a", ParquetFooters.file(1, ParquetFooters.column("id", inFile)))
        .with("columns: [{name: 'id', source_type: '" + sourceType + "'}]")
        .store();
  }

  private String sourceType() {
    return lake.table(TABLE).storageDescriptor().columns().get(0).parameters().get("source_type");
  }
}
