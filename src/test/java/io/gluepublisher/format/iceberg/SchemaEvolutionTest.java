package io.gluepublisher.format.iceberg;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.PublisherFixture;
import java.math.BigDecimal;
import java.util.List;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaEvolutionTest {
  private final IcebergFixture iceberg = new IcebergFixture();
  private final PublisherFixture lake = iceberg.lake;

  @Test
  void theMappingHasEverySpellingOfNestedNames() {
    iceberg.publish("mon", "overwrite", "SELECT {'Crew': [{'Name': 'x'}]} AS \"Ship\"");
    iceberg.publish("tue", "append", "SELECT {'CREW': [{'NAME': 'y'}]} AS \"SHIP\"");

    int id = iceberg.table().schema().findField("ship.crew.element.name").fieldId();
    assertThat(mapping().find("Ship", "Crew", "element", "Name").id()).isEqualTo(id);
    assertThat(mapping().find("SHIP", "CREW", "element", "NAME").id()).isEqualTo(id);
  }

  @Test
  void aDroppedColumnStaysMappedForOlderSnapshots() {
    iceberg.publish("mon", "overwrite", "SELECT 1 AS id, 'x' AS flag");
    int flag = iceberg.table().schema().findField("flag").fieldId();

    iceberg.publish("tue", "overwrite", "SELECT 1 AS id, 'y' AS port");

    assertThat(iceberg.table().schema().findField(flag)).isNull();
    assertThat(mapping().find("flag").id()).isEqualTo(flag);
  }

  @Test
  void boundsFromBeforeAWideningStillFindTheirFile() {
    iceberg.publish("mon", "overwrite", "SELECT -1::INT AS id, 1.5::DECIMAL(5,1) AS fee");
    iceberg.publish("tue", "append", "SELECT 9999999999 AS id, 2.5::DECIMAL(25,1) AS fee");

    assertThat(lake.columns(IcebergFixture.NAME)).containsExactly("id bigint", "fee decimal(25,1)");
    assertThat(iceberg.filesWhere(Expressions.equal("id", -1L))).containsExactly("mon/a");
    assertThat(iceberg.filesWhere(Expressions.equal("fee", new BigDecimal("1.5"))))
        .containsExactly("mon/a");
  }

  @Test
  void onlyAnOverwriteChangesAType() {
    iceberg.publish("mon", "overwrite", "SELECT 1 AS id");
    assertRejected(
        () -> iceberg.publish("tue", "append", "SELECT 'x' AS id"), "SCHEMA_CONFLICT", "id");

    iceberg.publish("wed", "overwrite", "SELECT 'x' AS id");

    assertThat(iceberg.snapshots())
        .extracting(
            snapshot ->
                iceberg.table().schemas().get(snapshot.schemaId()).findType("id").toString())
        .containsExactly("string");
    iceberg.lake.rollBack(IcebergFixture.NAME);
    assertThat(iceberg.files()).containsExactly("mon/a");
  }

  @Test
  void aPromotionKeepsTheHistory() {
    iceberg.publish("mon", "overwrite", "SELECT 1 AS id, 1::DECIMAL(9,2) AS fee");
    iceberg.publish("tue", "overwrite", "SELECT 1::BIGINT AS id, 1::DECIMAL(12,2) AS fee");

    assertThat(iceberg.snapshots()).hasSize(2);
  }

  @Test
  void aDroppedColumnThatReturnsWithAnotherTypeExpiresItsSnapshots() {
    iceberg.publish("mon", "overwrite", "SELECT 1 AS id, 1::DECIMAL(9,2) AS fee");
    iceberg.publish("tue", "overwrite", "SELECT 2 AS id");
    iceberg.publish("wed", "append", "SELECT 3 AS id, 1::DECIMAL(12,4) AS fee");

    assertThat(iceberg.snapshots())
        .map(iceberg::filesAt)
        .containsExactly(List.of("tue/a"), List.of("tue/a", "wed/a"));
  }

  @Test
  void theFilesOwnFieldIdsAreTakenAndOthersAreRefusedByName() {
    lake.publish(lake.export("mon", IcebergFixture.NAME).file("a", withIds("{id: 7, tons: 3}")));
    assertThat(iceberg.table().schema().findColumnName(7)).isEqualTo("id");
    assertThat(iceberg.table().schema().findColumnName(3)).isEqualTo("tons");

    String swapped =
        lake.export("tue", IcebergFixture.NAME)
            .mode("append")
            .file("a", withIds("{id: 3, tons: 7}"))
            .store();

    assertRejected(
        () -> lake.publish(swapped), "SCHEMA_CONFLICT", "s3://lake/tue/port/ships/a", "field ids");
    assertThat(iceberg.files()).containsExactly("mon/a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "string | a%2Fb | a/b",
        "int | 007 | 7",
        "bigint | 9999999999 | 9999999999",
        "boolean | true | true",
        "date | 1970-01-03 | 2",
        "decimal(5,2) | 1.5 | 1.50",
        "timestamp | 1970-01-01 00%3A00%3A01 | 1000000"
      })
  void aFolderGivesATypedPartitionValue(String type, String folder, String stored) {
    lake.publish(
        lake.export("mon", IcebergFixture.NAME)
            .with("partition_keys: [{name: 'k', type: '" + type + "'}]")
            .files("k=" + folder + "/a", "k=__HIVE_DEFAULT_PARTITION__/a"));

    assertThat(IcebergFixture.entries(iceberg.table().newScan().filter(Expressions.notNull("k"))))
        .extracting(file -> file.partition().get(0, Object.class).toString())
        .containsExactly(stored);
    assertThat(iceberg.filesWhere(Expressions.isNull("k")))
        .containsExactly("mon/k=__HIVE_DEFAULT_PARTITION__/a");
  }

  @Test
  void aNewKeyKeepsTheHistoryAndALostOneRestartsItWithAWarning() {
    lake.publish(lake.export("mon", IcebergFixture.NAME).files("d=1/a"));
    lake.publish(lake.export("tue", IcebergFixture.NAME).files("d=1/e=1/a"));
    assertThat(iceberg.snapshots()).hasSize(2);

    JsonNode result = lake.publish(lake.export("wed", IcebergFixture.NAME).files("e=1/a"));

    assertThat(lines(result, "warnings")).anyMatch(line -> line.contains("history starts again"));
    assertThat(iceberg.snapshots()).hasSize(1);
    assertThat(iceberg.files()).containsExactly("wed/e=1/a");
  }

  @Test
  void anEmptyExportKeepsTheColumns() {
    lake.publish(lake.export("mon", IcebergFixture.NAME).files("a"));
    lake.publish(lake.export("tue", IcebergFixture.NAME).with("files: []"));

    assertThat(iceberg.files()).isEmpty();
    assertThat(iceberg.table().schema().findType("id")).hasToString("long");
  }

  private NameMapping mapping() {
    return NameMappingParser.fromJson(
        iceberg.table().properties().get("schema.name-mapping.default"));
  }

  private static byte[] withIds(String ids) {
    return DuckParquet.of("SELECT 1 AS id, 2 AS tons", "FIELD_IDS " + ids);
  }
}
