package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.IcebergReader;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.operation.TableGlob;
import io.gluepublisher.operation.prune.Prune;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An excluded column stays excluded. */
class ExcludedColumnsTest {
  private static final String TABLE = "crm.people";
  private static final String SECRET = "'hush-hush' AS ssn";
  private final PublisherFixture lake = new PublisherFixture();

  @BeforeEach
  void haveAPlaceForMetadata() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void forEveryLaterCallerUntilItIsRestored(String format) {
    lake.publish(people("mon", SECRET), "table_format: '" + format + "'");
    lake.publish(people("tue", SECRET), "exclude_columns: '*.ssn'");
    lake.rollBack(TABLE);
    assertThat(lake.columns(TABLE)).containsExactly("id int");
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/mon/crm/people/a");

    String manifest = people("wed", SECRET).store();
    for (String settings :
        List.of(
            "", "force: true", "reset: true", "exclude_columns: '*.ssn', restore_columns: '*'")) {
      lake.publish(manifest, settings);
      assertThat(lake.columns(TABLE)).as(settings).containsExactly("id int");
    }
    lake.publish(manifest, "restore_columns: 'crm.people.ssn'");
    assertThat(lake.columns(TABLE)).containsExactly("id int", "ssn string");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "iceberg"})
  void atAnyDepth(String format) {
    String nested =
        "{'ssn': 1, 'lang': 2} AS info, [{'a': {'ssn': 1, 'n': 2}}] AS kin, MAP {'k': {'ssn': 1, 'n': 2}} AS m, [{'ssn': 1}] AS bare";
    lake.publish(people("mon", nested), "table_format: '" + format + "'");
    lake.publish(people("tue", nested), "exclude_columns: '*.ssn', schema_changes: 'none'");
    List<String> left =
        List.of(
            "id int",
            "info struct<lang:int>",
            "kin array<struct<a:struct<n:int>>>",
            "m map<string,struct<n:int>>");
    assertThat(lake.columns(TABLE)).isEqualTo(left);

    lake.rollBack(TABLE);
    assertThat(lake.columns(TABLE)).isEqualTo(left);
  }

  @Test
  void underItsNameInGlueAndItsLatestNameToo() {
    lake.publish(
        people("mon", SECRET),
        "publish_schema_pattern: 'hr_{date}', latest_schema_pattern: 'hr', exclude_columns: 'hr.people.ssn'");

    assertThat(lake.columns("hr.people")).containsExactly("id int");
    assertThat(lake.columns("hr_20260304.people")).containsExactly("id int");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "hr"})
  void inTheNextDatedCopy(String latest) {
    lake.environment.put("GLUE_PUBLISHER_PUBLISH_SCHEMA_PATTERN", "hr_{date}");
    lake.environment.put("GLUE_PUBLISHER_LATEST_SCHEMA_PATTERN", latest);
    lake.publish(people("mon", SECRET), "exclude_columns: 'crm.people.ssn'");
    lake.clock.sleep(Duration.ofDays(1));
    lake.publish(people("tue", SECRET));
    assertThat(lake.columns("hr_20260305.people")).containsExactly("id int");

    lake.clock.sleep(Duration.ofDays(1));
    assertRejected(
        () -> lake.publish(people("wed", "'x' AS ssn_no")), "SCHEMA_CHANGE_REFUSED", "ssn_no");
    lake.publish(
        lake.export("thu", TABLE).file("a", DuckParquet.of("SELECT 1 AS id")),
        "exclude_columns: 'crm.people.ssn'");
    assertThat(lake.columns("hr_20260306.people")).containsExactly("id int");
  }

  @Test
  void afterARenameEvenInOneOfTheFiles() {
    lake.publish(people("mon", SECRET), "exclude_columns: 'crm.people.ssn'");
    String renamed =
        people("tue", SECRET)
            .file("b", DuckParquet.of("SELECT 1 AS id, 'x' AS ssn_no"))
            .with("files: ['a', 'b']")
            .store();
    lake.calls.clear();

    assertRejected(
        () -> lake.publish(renamed),
        "SCHEMA_CHANGE_REFUSED",
        "ssn_no",
        "exclude_columns",
        "restore_columns=crm.people.ssn");
    assertThat(lake.calls.writes()).isEmpty();
    lake.publish(renamed, "exclude_columns: '*.ssn_no'");
    assertThat(lake.columns(TABLE)).containsExactly("id int");
    lake.publish(people("wed", "2 AS age"), "restore_columns: 'crm.people.ssn'");
    assertThat(lake.columns(TABLE)).containsExactly("id int", "age int");
  }

  @Test
  void aNewTableThatLacksANamedColumnIsRefused() {
    assertRejected(
        () -> lake.publish(people("mon", SECRET), "exclude_columns: 'crm.people.snn'"),
        "SCHEMA_CHANGE_REFUSED",
        "crm.people.snn");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"overwrite", "append"})
  void inIcebergsSnapshotsAndBounds(String mode) throws IOException {
    lake.environment.put("GLUE_PUBLISHER_TABLE_FORMAT", "iceberg");
    lake.publish(people("sun", "2 AS age"));
    lake.publish(people("mon", SECRET).mode(mode));
    lake.publish(people("tue", SECRET).mode(mode));
    String manifest = people("wed", SECRET).mode(mode).store();

    assertThat(lines(lake.publish(manifest, "exclude_columns: '*.ssn', dry_run: true"), "changes"))
        .contains("removed column ssn string")
        .filteredOn(change -> change.startsWith("removed snapshot"))
        .hasSize(2);
    lake.publish(manifest, "exclude_columns: '*.ssn'");

    var table =
        IcebergReader.open(lake.s3, lake.table(TABLE).parameters().get("metadata_location"));
    assertThat(table.snapshots())
        .hasSize(3)
        .noneMatch(snapshot -> table.schemas().get(snapshot.schemaId()).findField("ssn") != null);
    assertThat(table.properties().get("schema.name-mapping.default")).contains("ssn");
    assertThat(lake.visibleFiles(TABLE)).hasSize(mode.equals("append") ? 4 : 1);
    for (String uri : lake.s3.uris("s3://lake/meta/")) {
      if (uri.endsWith(".avro")) {
        try (var records =
            new DataFileStream<>(
                new ByteArrayInputStream(lake.s3.bytes(uri).orElseThrow()),
                new GenericDatumReader<>())) {
          records.forEach(entry -> assertThat(entry.toString()).as(uri).doesNotContain("hush"));
        }
      }
    }
    assertThat(lines(lake.publish(people("thu", SECRET).mode(mode)), "changes")).isEmpty();
  }

  @Test
  void aRoutesTableChangesOnlyUnderItsRoutesFileOrACopy() {
    lake.s3.addBucket("admin");
    lake.s3.put("s3://admin/routes.yaml", "version: 1\nroutes: {crm: {location: 's3://lake/'}}");
    lake.s3.put("s3://admin/copy.yaml", "version: 1\nroutes: {crm: {location: 's3://lake/'}}");
    lake.s3.put("s3://admin/other.yaml", "version: 1\nroutes: {mine: {location: 's3://lake/'}}");
    lake.environment.put("GLUE_PUBLISHER_CONFIG", "s3://admin/copy.yaml");
    lake.publish(people("mon", SECRET));
    lake.environment.put("GLUE_PUBLISHER_CONFIG", "s3://admin/routes.yaml");
    lake.publish(people("tue", SECRET));
    String manifest = people("wed", SECRET).store();
    lake.calls.clear();

    for (String config : List.of("s3://admin/other.yaml", "")) {
      lake.environment.put("GLUE_PUBLISHER_CONFIG", config);
      assertRejected(() -> lake.publish(manifest), "TABLE_NOT_OWNED", "s3://admin/routes.yaml");
      assertRejected(() -> lake.rollBack(TABLE), "TABLE_NOT_OWNED", "s3://admin/routes.yaml");
    }
    lake.s3.remove("s3://lake/tue/crm/people/a");
    lake.environment.put("GLUE_PUBLISHER_PRUNE_MISSING", "true");
    assertThat(Prune.byHand(lake.context(""), TableGlob.ALL, false).errors())
        .singleElement()
        .asString()
        .contains("s3://admin/routes.yaml");
    assertThat(lake.calls.writes()).isEmpty();

    lake.publish(manifest, "reset: true");
    assertThat(outcomes(lake.publish(people("thu", SECRET)))).containsExactly(TABLE + " updated");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "crm: {locaton: 's3://lake/mon/', exclude_columns: ['*.ssn']}",
        "exclude_columns: ['*.ssn']"
      })
  void aRouteThatExcludesAndHasNoLocationFailsEveryExport(String route) {
    lake.s3.addBucket("admin");
    lake.s3.put(
        "s3://admin/routes.yaml",
        "version: 1\nroutes: {all: {location: 's3://lake/'}, " + route + "}");
    lake.environment.put("GLUE_PUBLISHER_CONFIG", "s3://admin/routes.yaml");

    assertRejected(
        () -> lake.publish(people("mon", SECRET)),
        "SETTING_INVALID",
        "excludes columns",
        route.substring(route.indexOf("{") + 1).split(":", -1)[0]);
  }

  private ExportWriter people(String folder, String columns) {
    return lake.export(folder, TABLE).file("a", DuckParquet.of("SELECT 1 AS id, " + columns));
  }

  @ParameterizedTest
  @ValueSource(strings = {"4000000000::UINTEGER", "'text'"})
  void anAppendCannotRestoreWhatOlderFilesHoldOtherwise(String older) {
    lake.publish(
        people("mon", older + " AS ssn"), "exclude_columns: '*.ssn', table_format: 'symlink'");
    String manifest = people("tue", "7::BIGINT AS ssn").mode("append").store();

    assertRejected(
        () -> lake.publish(manifest, "restore_columns: '*.ssn'"),
        "MISREAD_REFUSED",
        "with an overwrite");
    assertThat(lake.columns(TABLE)).containsExactly("id int");
  }

  @Test
  void aRestoredFieldReachesOlderPartitions() {
    byte[] file = DuckParquet.of("SELECT {'city': 'x', 'ssn': 'y'} AS info");
    lake.publish(lake.export("mon", TABLE).file("d=1/a", file), "exclude_columns: '*.ssn'");
    lake.publish(
        lake.export("tue", TABLE).mode("append").file("d=2/a", file), "restore_columns: '*.ssn'");

    assertThat(lake.partitions(TABLE))
        .hasSize(2)
        .allMatch(
            partition -> partition.storageDescriptor().columns().get(0).type().contains("ssn"));
  }

  @Test
  void aNamedColumnCannotReturnAsAKey() {
    lake.publish(people("mon", SECRET), "exclude_columns: 'crm.people.ssn'");

    assertRejected(
        () ->
            lake.publish(
                lake.export("tue", TABLE).file("tax=hush/a", DuckParquet.of("SELECT 1 AS id"))),
        "SCHEMA_CHANGE_REFUSED",
        "tax");
  }

  @Test
  void aDatedCopyFindsTheLastOneAmongOtherSchemas() {
    lake.environment.put("GLUE_PUBLISHER_PUBLISH_SCHEMA_PATTERN", "{schema}_{date}");
    lake.publish(people("mon", SECRET), "exclude_columns: '*.ssn'");
    for (char other = 'a'; other < 'k'; other++) {
      lake.publish(lake.export("mon" + other, "crm_" + other + ".people").files("a"));
    }
    lake.clock.sleep(Duration.ofDays(1));
    lake.publish(people("tue", SECRET));

    assertThat(lake.columns("crm_20260305.people")).containsExactly("id int");
  }
}
