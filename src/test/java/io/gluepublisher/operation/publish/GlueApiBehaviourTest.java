package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ExportWriter.ids;
import static io.gluepublisher.fixtures.LooseJson.fields;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.fixtures.SdkExceptions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.Order;
import software.amazon.awssdk.services.glue.model.Partition;
import software.amazon.awssdk.services.glue.model.SkewedInfo;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.UpdateTableRequest;

/** Rules of the real Glue that emulators do not enforce. */
class GlueApiBehaviourTest {
  private static final String TABLE = "port.ships";
  private final PublisherFixture lake = new PublisherFixture();

  @Test
  void aPartitionKeyGetsNoParametersAndThePrimaryKeyStaysWhole() {
    JsonNode result =
        lake.publish(
            lake.export("mon", TABLE)
                .files("day=1/a")
                .with(
                    "primary_key: ['id', 'day'], columns: [{name: 'day', comment: 'When',"
                        + " parameters: {pii: 'false'}}]"));

    Table table = lake.table(TABLE);
    assertThat(table.parameters()).containsEntry("primary_key", "id,day");
    assertThat(table.storageDescriptor().columns().get(0).parameters())
        .containsEntry("primary_key", "true");
    assertThat(table.partitionKeys()).extracting(Column::comment).containsExactly("When");
    assertThat(lines(result, "warnings"))
        .singleElement()
        .asString()
        .contains("day", "no parameters");
  }

  @Test
  void thePrimaryKeyParameterFollowsTheNewestManifestThatGivesOne() {
    String late =
        lake.export("sun", TABLE)
            .files("day=0/a")
            .with("mode: 'append', primary_key: ['id']")
            .store();
    lake.publish(
        lake.export("mon", TABLE).files("day=1/a").with("mode: 'append', primary_key: ['day']"));
    lake.publish(late);
    lake.publish(lake.export("tue", TABLE).files("day=1/a"));
    assertThat(lake.table(TABLE).parameters()).containsEntry("primary_key", "day");

    lake.publish(
        lake.export("wed", TABLE)
            .files("day=1/a")
            .with("primary_key: ['id'], parameters: {primary_key: 'own'}"));
    assertThat(lake.table(TABLE).parameters()).containsEntry("primary_key", "own");

    lake.publish(lake.export("thu", TABLE).files("day=1/a").with("primary_key: []"));
    assertThat(lake.table(TABLE).parameters()).doesNotContainKey("primary_key");
  }

  @Test
  void aColumnThatBecomesAKeyLosesItsParameters() {
    lake.publish(lake.export("mon", TABLE).files("a").with("primary_key: ['id']"));

    lake.publish(
        lake.export("tue", TABLE).file("id=1/a", DuckParquet.of("SELECT 1::BIGINT AS id")));

    assertThat(lake.keys(TABLE)).containsExactly("id bigint");
  }

  /** Refuses each write of the second export in turn, and that one alone. */
  @ParameterizedTest
  @CsvSource({
    "hive, a=1/f, hive, b=2/f", "hive, a=1/f, hive, a=2/f", "hive, a=1/f, hive, f",
        "hive, f, hive, b=1/f",
    "hive, a=1/f, hive, a=1/b=1/f", "hive, a=1/f, iceberg, a=1/f", "symlink, a=1/f, symlink, b=1/f",
        "symlink, f, symlink, b=1/f"
  })
  void noRefusedWriteLeavesTheTableEmpty(
      String format, String path, String nextFormat, String nextPath) {
    for (int refused = 0; ; refused++) {
      PublisherFixture each = new PublisherFixture();
      each.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
      String indexes = path.contains("=") ? "partition_indexes: [['a']]" : "";
      each.publish(
          each.export("mon", TABLE).files(path).with(indexes).store(),
          "table_format: '" + format + "'");
      String next = each.export("tue", TABLE).files(nextPath).store();
      String settings = "table_format: '" + nextFormat + "'";
      AtomicInteger left = new AtomicInteger(refused);
      each.calls.before(
          call -> {
            if (call.write()
                && !call.operation().endsWith("Object")
                && left.getAndDecrement() == 0) {
              throw SdkExceptions.glue("InvalidInputException", "Not foreseen.");
            }
          });
      try {
        each.publish(next, settings);
        assertThat(refused).as("writes refused").isGreaterThan(2);
        return;
      } catch (ExportRejectedException e) {
        assertThat(each.visibleFiles(TABLE)).as("after refusing write %d", refused).isNotEmpty();
      }
      each.publish(next, settings);
      assertThat(each.visibleFiles(TABLE)).containsExactly("s3://lake/tue/port/ships/" + nextPath);
    }
  }

  @Test
  void aRefusedChangeOfKeysPutsBackTheTableItsPartitionsAndItsIndex() {
    lake.publish(
        lake.export("mon", TABLE).files("a=1/f", "a=2/f").with("partition_indexes: [['a']]"));
    Table table = lake.table(TABLE);
    List<Partition> partitions = lake.partitions(TABLE);
    String next = lake.export("tue", TABLE).files("b=8/f", "b=9/f").store();
    lake.glue.refuseEntries(
        (operation, values) ->
            Optional.of("AccessDeniedException")
                .filter(code -> operation.contains("Create") && values.contains("9")));

    assertRejected(() -> lake.publish(next), "ACCESS_DENIED");

    assertThat(lake.table(TABLE).toBuilder().versionId(table.versionId()).build()).isEqualTo(table);
    assertThat(lake.partitions(TABLE)).isEqualTo(partitions);
    assertThat(lake.glue.indexes("port", "ships")).hasSize(1);
  }

  @Test
  void aRefusedConversionLeavesTheOldFormat() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
    lake.publish(lake.export("mon", TABLE).files("d=1/a"));
    Table table = lake.table(TABLE);
    String next = lake.export("tue", TABLE).files("d=1/a").store();
    lake.glue.refuseEntries(
        (operation, values) ->
            Optional.of("AccessDeniedException").filter(code -> operation.contains("Update")));

    assertRejected(() -> lake.publish(next, "table_format: 'symlink'"), "ACCESS_DENIED");

    assertThat(lake.table(TABLE).toBuilder().versionId(table.versionId()).build()).isEqualTo(table);
  }

  @Test
  void noPartitionIsDeletedWithoutTheRightToCreateOne() {
    lake.publish(lake.export("mon", TABLE).files("a=1/f"));
    String next = lake.export("tue", TABLE).files("b=1/f").store();
    lake.calls.before(
        call -> {
          if (call.is("BatchCreatePartition")) {
            throw SdkExceptions.glue("AccessDeniedException", "not authorized");
          }
        });

    assertRejected(() -> lake.publish(next), "ACCESS_DENIED", "glue:BatchCreatePartition");

    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/mon/port/ships/a=1/f");
  }

  private String eightTables(String folder) {
    ExportWriter export = lake.export(folder);
    IntStream.range(0, 8).forEach(n -> export.table("port", "t" + n).files("a"));
    return export.store();
  }

  @Test
  void everyUpdateCarriesAVersionThoughGetTablesGivesNone() {
    lake.publish(eightTables("mon"));
    lake.publish(eightTables("tue"));

    assertThat(lake.calls.operations()).contains("GetTables");
    assertThat(lake.calls.requests(UpdateTableRequest.class))
        .hasSize(8)
        .allMatch(update -> "0".equals(update.versionId()));
  }

  @Test
  void lookUpsDoNotPageThroughALargeDatabase() {
    String manifest = eightTables("mon");
    lake.publish(manifest);
    IntStream.range(0, 20_000)
        .forEach(
            n ->
                lake.glue.createTable(
                    r -> r.databaseName("port").tableInput(t -> t.name("other" + n))));
    lake.calls.clear();

    assertThat(lake.publish(manifest).at("/counts/unchanged").asInt()).isEqualTo(8);
    assertThat(lake.calls.operations()).filteredOn(name -> name.startsWith("GetTable")).hasSize(10);
  }

  @Test
  void aFailedIndexIsNamedAndBuiltAgainOnlyWithForce() {
    String keys = "mode: 'append', partition_keys: [{name: 'd', type: 'int'}]";
    lake.publish(lake.export("mon", TABLE).files("d=1/a", "d=NULL/a").with(keys));
    lake.publish(
        lake.export("tue", TABLE).files("d=2/a").with(keys + ", partition_indexes: [['d']]"));
    String manifest =
        lake.export("wed", TABLE)
            .files("d=3/a")
            .with(keys + ", partition_indexes: [['d']]")
            .store();

    JsonNode result = lake.publish(manifest);
    assertThat(lines(result, "warnings"))
        .anySatisfy(
            line -> assertThat(line).contains("INVALID_PARTITION_TYPE_DATA_ERROR", "force"));
    assertThat(lines(result, "changes")).isEmpty();

    lake.glue.batchDeletePartition(
        r ->
            r.databaseName("port")
                .tableName("ships")
                .partitionsToDelete(p -> p.values("__HIVE_DEFAULT_PARTITION__")));
    lake.publish(manifest, "force: true");
    assertThat(lake.glue.indexes("port", "ships"))
        .singleElement()
        .matches(index -> index.indexStatusAsString().equals("ACTIVE"));
  }

  @Test
  void fieldsThatAPublishDoesNotDecideStayOnTablesAndPartitions() {
    lake.publish(lake.export("mon", TABLE).files("d=1/a"));
    Instant then = Instant.parse("2026-01-01T00:00:00Z");
    UnaryOperator<StorageDescriptor> edit =
        storage ->
            storage.toBuilder()
                .additionalLocations("s3://lake/mine/")
                .sortColumns(Order.builder().column("id").sortOrder(1).build())
                .skewedInfo(SkewedInfo.builder().skewedColumnNames("id").build())
                .storedAsSubDirectories(true)
                .serdeInfo(storage.serdeInfo().toBuilder().name("mine").build())
                .build();
    StorageDescriptor tableStorage = edit.apply(lake.table(TABLE).storageDescriptor());
    lake.edit(
        TABLE,
        input ->
            input
                .storageDescriptor(tableStorage)
                .owner("me")
                .retention(3)
                .lastAccessTime(then)
                .lastAnalyzedTime(then)
                .viewOriginalText("a")
                .viewExpandedText("b"));
    Table table = lake.table(TABLE);
    Partition stored = lake.partitions(TABLE).get(0);
    lake.glue.batchUpdatePartition(
        r ->
            r.databaseName("port")
                .tableName("ships")
                .entries(
                    e ->
                        e.partitionValueList("1")
                            .partitionInput(
                                p ->
                                    p.values("1")
                                        .parameters(stored.parameters())
                                        .lastAccessTime(then)
                                        .lastAnalyzedTime(then)
                                        .storageDescriptor(
                                            edit.apply(stored.storageDescriptor())))));
    Partition partition = lake.partitions(TABLE).get(0);

    lake.publish(lake.export("tue", TABLE).files("d=1/a"));

    assertThat(lake.table(TABLE))
        .usingRecursiveComparison()
        .ignoringFields("versionId", "parameters", "storageDescriptor.location")
        .isEqualTo(table);
    assertThat(lake.partitions(TABLE).get(0))
        .usingRecursiveComparison()
        .ignoringFields("parameters")
        .isEqualTo(
            partition.toBuilder()
                .storageDescriptor(
                    partition.storageDescriptor().toBuilder()
                        .location("s3://lake/tue/port/ships/d=1/")
                        .build())
                .build());
  }

  @Test
  void shardsMissNoTableWhenTheFolderChangesBetweenThem() {
    List<String> names = IntStream.range(0, 20).mapToObj(n -> "t" + n).toList();
    names.forEach(name -> lake.s3.put("s3://lake/port/" + name + "/a", ids(1)));
    List<String> published = new ArrayList<>();

    for (int shard = 0; shard < 3; shard++) {
      published.addAll(
          outcomes(lake.invoke(fields("location: 's3://lake/port/', shard: '" + shard + "/3'"))));
      lake.s3.put("s3://lake/port/new" + shard + "/a", ids(1));
    }

    assertThat(published)
        .doesNotHaveDuplicates()
        .containsAll(names.stream().map(name -> "port." + name + " created").toList());
  }

  @Test
  void aMissingDatabaseThatGlueNamesIsCreatedFirst() {
    lake.publish(lake.export("mon", TABLE).files("a"));

    assertThat(lake.calls.operations())
        .filteredOn(operation -> operation.startsWith("Create"))
        .containsExactly("CreateDatabase", "CreateTable");
  }

  @Test
  void aMissingDatabaseIsCreatedWhateverTheErrorMessage() {
    String manifest = lake.export("mon", TABLE).files("a").store();
    lake.calls.before(
        call -> {
          if (call.is("GetTable")) {
            throw SdkExceptions.glue("EntityNotFoundException", "Entity Not Found");
          }
        });

    lake.publish(manifest);

    assertThat(lake.calls.operations())
        .filteredOn(operation -> operation.startsWith("Create"))
        .containsExactly("CreateTable", "CreateDatabase", "CreateTable");
  }
}
