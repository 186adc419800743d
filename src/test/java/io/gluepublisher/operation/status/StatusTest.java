package io.gluepublisher.operation.status;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.LooseJson.fields;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.TableGlob;
import io.gluepublisher.operation.publish.HeldBackTables;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;

/** A table is ok only if a query gives the rows that status shows. */
class StatusTest {
  private static final String TABLE = "port.ships";
  private static final String FILE = "s3://lake/mon/port/ships/d=1/a";
  private final PublisherFixture lake = new PublisherFixture();

  @BeforeEach
  void haveAPlaceForMetadata() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void eachFateOfAFileIsFound(String format) {
    lake.publish(
        lake.export("mon", TABLE).files("d=1/a", "d=1/b"), "table_format: '" + format + "'");
    assertThat(problems("")).isEmpty();

    lake.s3.transition(FILE, "DEEP_ARCHIVE");
    assertThat(problems("")).containsExactly("archived_files");
    lake.s3.put(FILE, ExportWriter.ids(2));
    lake.clock.sleep(Duration.ofHours(1));
    lake.publish(lake.export("tue", TABLE).mode("append").files("d=2/a"));
    assertThat(problems("")).containsExactly("changed_files");
    lake.s3.remove(FILE);
    assertThat(problems("")).containsExactly("missing_files");
  }

  @Test
  void aHiveFolderThatGainsRowsHasChanged() {
    lake.publish(lake.export("mon", TABLE).files("d=1/a"));
    lake.s3.put(FILE + "0", ExportWriter.ids(0));
    assertThat(problems("")).isEmpty();

    lake.s3.put(FILE + "1", ExportWriter.ids(1));
    assertThat(problems("")).containsExactly("changed_files");
    lake.s3.remove(FILE);
    lake.s3.remove(FILE + "0");
    assertThat(problems("")).contains("missing_files");
  }

  @Test
  void soHasATableThatLostAPartitionInGlue() {
    lake.publish(lake.export("mon", TABLE).files("d=1/a", "d=2/a"));
    lake.glue.batchDeletePartition(
        r -> r.databaseName("port").tableName("ships").partitionsToDelete(p -> p.values("2")));

    assertThat(problems("")).containsExactly("changed_files");
  }

  @Test
  void aSymlinkListThatIsGoneIsAMissingFile() {
    lake.publish(lake.export("mon", TABLE).files("a"), "table_format: 'symlink'");
    lake.s3.remove(lake.table(TABLE).storageDescriptor().location() + "symlink.txt");

    assertThat(problems("")).containsExactly("missing_files");
  }

  @Test
  void inARouteThatScansANewFileIsAProblemOnlyIfItIsHeldBack() {
    lake.s3.addBucket("admin");
    lake.s3.put(
        "s3://admin/routes.yaml",
        "version: 1\nroutes: {web: {location: 's3://lake/mon/', scan: true}}");
    lake.environment.put("GLUE_PUBLISHER_CONFIG", "s3://admin/routes.yaml");
    lake.s3.put(FILE, ExportWriter.ids(1));
    assertThat(lake.invoke(fields("command: 'maintain'")).get("tables_with_problems").asInt(-1))
        .isZero();
    lake.clock.sleep(Duration.ofHours(1));

    lake.s3.put(FILE + "1", ExportWriter.ids(1));
    assertThat(problems("")).isEmpty();
    lake.s3.put(FILE + "2.parquet", "not Parquet at all");
    assertThat(problems("")).containsExactly("changed_files");
    assertRejected(() -> lake.invoke(fields("command: 'maintain'")), "FILE_NOT_PARQUET");
    assertThat(lake.logged("problem")).singleElement().asString().contains("changed_files");
  }

  @Test
  void aColumnThatShouldBeExcludedIsExposed() {
    lake.publish(
        lake.export("mon", TABLE).file("a", DuckParquet.of("SELECT {'ssn': 1, 'n': 2} AS info")),
        "table_format: 'iceberg'");
    lake.publish(lake.export("tue", TABLE).files("a"));

    assertThat(problems("exclude_columns: '*.ssn'")).containsExactly("exposed_columns");
  }

  @Test
  void aFolderThatTablesShareIsListedOnce() {
    IntStream.range(0, 20)
        .forEach(n -> lake.s3.put("s3://lake/shop/t" + n + ".parquet", ExportWriter.ids(1)));
    lake.invoke(fields("location: 's3://lake/shop/', path_pattern: '{schema}/{table}.parquet'"));
    lake.calls.clear();

    assertThat(problems("")).isEmpty();
    assertThat(lake.calls.requests(ListObjectsV2Request.class))
        .filteredOn(request -> request.prefix().startsWith("shop/"))
        .hasSize(1);
  }

  private List<String> problems(String settings) {
    RunContext context = lake.context(settings).withDefaults();
    StatusReport report = new Status(context, new HeldBackTables(context)).run(TableGlob.ALL);
    assertThat(report.errors()).isEmpty();
    assertThat(report.tables()).isNotEmpty();
    return report.tables().stream()
        .flatMap(table -> table.problems().stream())
        .map(Object::toString)
        .toList();
  }

  @Test
  void anAppendDoesNotAdoptTheFileOfOneThatWasRefused() {
    lake.publish(lake.export("mon", TABLE).files("d=1/a"));
    for (String name : List.of("refused", "good")) {
      lake.s3.put(FILE + name, ExportWriter.ids(1));
    }
    lake.publish(append("good"));
    assertThat(problems("")).containsExactly("changed_files");

    lake.publish(append("refused"));
    assertThat(problems("")).isEmpty();
    assertThat(lake.published(TABLE).rows()).isEqualTo(3);
  }

  private ExportWriter append(String name) {
    return lake.export(name, TABLE)
        .mode("append")
        .with("location: 's3://lake/mon/port/ships/', files: ['d=1/a" + name + "']");
  }
}
