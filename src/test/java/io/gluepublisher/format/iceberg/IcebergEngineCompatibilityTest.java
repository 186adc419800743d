package io.gluepublisher.format.iceberg;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ParquetFooters.column;
import static io.gluepublisher.fixtures.ParquetFooters.file;
import static io.gluepublisher.fixtures.ParquetFooters.group;
import static io.gluepublisher.fixtures.ParquetFooters.string;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.IcebergReader;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NullType;
import org.apache.parquet.format.Type;
import org.junit.jupiter.api.Test;

/** What engines need of an Iceberg table, and what they do to one. */
class IcebergEngineCompatibilityTest {
  private static final String TABLE = "port.ships";

  private final PublisherFixture lake = new PublisherFixture();

  IcebergEngineCompatibilityTest() {
    lake.environment.putAll(
        Map.of(
            "GLUE_PUBLISHER_TABLE_FORMAT",
            "iceberg",
            "GLUE_PUBLISHER_METADATA_LOCATION",
            "s3://lake/meta/"));
  }

  private Table table() {
    return IcebergReader.open(lake.s3, lake.table(TABLE).parameters().get("metadata_location"));
  }

  @Test
  void theOrderOfExportsSurvivesAnEngineThatDropsTheGlueParameters() {
    String older =
        lake.export("mon", TABLE).mode("overwrite").file("d=1/a", ExportWriter.ids(1)).store();
    lake.publish(lake.export("tue", TABLE).mode("overwrite").file("d=1/a", ExportWriter.ids(1)));
    var entry = lake.table(TABLE);
    lake.edit(
        TABLE,
        input ->
            input.parameters(
                Map.of(
                    "table_type",
                    "ICEBERG",
                    "metadata_location",
                    entry.parameters().get("metadata_location"))));

    assertThat(PublisherFixture.outcomes(lake.publish(older))).containsExactly("port.ships stale");
    lake.publish(lake.export("wed", TABLE).mode("append").file("d=2/a", ExportWriter.ids(1)));
    assertThat(lake.visibleFiles(TABLE))
        .containsExactly("s3://lake/tue/port/ships/d=1/a", "s3://lake/wed/port/ships/d=2/a");
  }

  @Test
  void aTimestampKeepsItsZoneOnlyWhileEveryFileHasMicroseconds() {
    lake.environment.put("GLUE_PUBLISHER_ENGINES", "trino");
    lake.publish(
        lake.export("mon", TABLE)
            .mode("append")
            .file(
                "a",
                file(
                    1,
                    column("at", Type.INT64).setConverted_type(ConvertedType.TIMESTAMP_MICROS))));
    assertThat(table().schema().findType("at")).hasToString("timestamptz");
    lake.publish(
        lake.export("tue", TABLE)
            .mode("append")
            .file(
                "a",
                file(
                    1,
                    column("at", Type.INT64).setConverted_type(ConvertedType.TIMESTAMP_MILLIS))));
    assertThat(table().schema().findType("at")).hasToString("timestamp");
  }

  @Test
  void aFieldThatIsLeftOutIsStillMapped() {
    lake.publish(
        lake.export("mon", TABLE)
            .mode("overwrite")
            .file("a", file(1, group("s", 2), string("ok"), string("a-b"))));
    assertThat(table().schema().findField("s.a-b")).isNull();
    assertThat(
            NameMappingParser.fromJson(table().properties().get("schema.name-mapping.default"))
                .find("s", "a-b"))
        .isNotNull();
  }

  @Test
  void aColumnOfNullsCannotBecomeTextWhileItsFilesStay() {
    lake.publish(
        lake.export("mon", TABLE)
            .mode("append")
            .file(
                "a",
                file(
                    1,
                    column("note", Type.INT32)
                        .setLogicalType(LogicalType.UNKNOWN(new NullType())))));
    String typed =
        lake.export("tue", TABLE).mode("append").file("a", file(1, string("note"))).store();
    assertRejected(() -> lake.publish(typed), "SCHEMA_CONFLICT", "note", "overwrite");
    lake.publish(lake.export("wed", TABLE).mode("overwrite").file("a", file(1, string("note"))));
    assertThat(lake.columns(TABLE)).containsExactly("note string");
  }

  @Test
  void aResetTakesFieldIdsThatTheTableHadRefused() {
    lake.publish(
        lake.export("mon", TABLE)
            .mode("overwrite")
            .file("d=1/a", file(1, string("a").setField_id(1))));
    lake.publish(
        lake.export("tue", TABLE)
            .mode("append")
            .file("d=2/a", file(1, string("a").setField_id(1), string("b").setField_id(2))));
    String swapped =
        lake.export("wed", TABLE)
            .mode("overwrite")
            .file("d=1/a", file(1, string("b").setField_id(1), string("a").setField_id(2)))
            .store();
    assertRejected(() -> lake.publish(swapped), "SCHEMA_CONFLICT", "field ids");
    lake.publish(swapped, "reset: true");
    assertThat(table().schema().findField("b").fieldId()).isEqualTo(1);
    assertThat(table().snapshots()).hasSize(1);
  }
}
