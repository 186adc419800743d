package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ParquetFooters.column;
import static io.gluepublisher.fixtures.ParquetFooters.file;
import static io.gluepublisher.fixtures.ParquetFooters.group;
import static io.gluepublisher.fixtures.ParquetFooters.repeated;
import static io.gluepublisher.fixtures.ParquetFooters.string;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.PublisherFixture;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Partition values, names and types that query engines would misread if registered as they are. */
class EngineCompatibilityTest {
  private static final String TABLE = "port.ships";

  private final PublisherFixture lake = new PublisherFixture();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "decimal(5,2)|1.5|1.50",
        "boolean|True|TRUE",
        "int|005|5",
        "int|05|005",
        "timestamp|2026-01-02 03%3A04%3A05.0|2026-01-02 03%3A04%3A05"
      })
  void anotherSpellingOfAValueReplacesItsPartition(String type, String first, String second) {
    String fields =
        "mode: 'overwrite_partitions', partition_keys: [{name: 'k', type: '" + type + "'}]";
    lake.publish(lake.export("mon", TABLE).with(fields).files("k=" + first + "/a"));
    lake.publish(lake.export("tue", TABLE).with(fields).files("k=" + second + "/a"));
    assertThat(lake.visibleFiles(TABLE))
        .containsExactly("s3://lake/tue/port/ships/k=" + second + "/a");
  }

  @Test
  void aKeyThatIsAlsoAColumnTakesItsTypeAndItsNullsAreMarked() {
    String query = "SELECT 1::BIGINT AS id, %s::INT AS Year";
    JsonNode result =
        lake.publish(
            lake.export("mon", TABLE)
                .file("year=2026/a", DuckParquet.of(query.formatted("2026")))
                .file("year=NULL/a", DuckParquet.of(query.formatted("NULL"))));
    assertThat(lake.columns(TABLE)).containsExactly("id bigint");
    assertThat(lake.keys(TABLE)).containsExactly("year int");
    assertThat(lake.partitionValues(TABLE))
        .containsExactlyInAnyOrder("2026", "__HIVE_DEFAULT_PARTITION__");
    assertThat(PublisherFixture.lines(result, "warnings"))
        .singleElement()
        .asString()
        .startsWith("NULL_IN_TYPED_KEY: year: a null");
  }

  @Test
  void aNullThatAnIndexWouldRefuseStopsThePublishBeforeAnyWrite() {
    String uri =
        lake.export("mon", TABLE)
            .with("partition_keys: [{name: 'n', type: 'int'}], partition_indexes: [['n']]")
            .files("n=NULL/a")
            .store();
    assertRejected(() -> lake.publish(uri), "LAYOUT_INVALID", "index");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void newKeysWaitUntilTheOldIndexIsGone() {
    lake.publish(lake.export("mon", TABLE).with("partition_indexes: [['n']]").files("n=1/a"));
    lake.glue.indexPolls(3);
    lake.publish(lake.export("tue", TABLE).with("partition_indexes: [['m']]").files("m=1/a"));
    assertThat(lake.keys(TABLE)).containsExactly("m string");
    assertThat(lake.glue.indexes("port", "ships"))
        .singleElement()
        .satisfies(index -> assertThat(index.keys().get(0).name()).isEqualTo("m"));
  }

  @Test
  void namesThatBreakEnginesAreLeftOut() {
    byte[] bytes =
        file(
            1,
            string("$path"),
            group("s", 2),
            string("ok"),
            string("a:b"),
            group("tags", 1).setConverted_type(ConvertedType.MAP),
            repeated(group("key_value", 1)),
            string("key"));
    JsonNode result = lake.publish(lake.export("mon", TABLE).file("a", bytes));
    assertThat(lake.columns(TABLE)).containsExactly("s struct<ok:string>", "tags array<string>");
    assertThat(PublisherFixture.lines(result, "warnings"))
        .anyMatch(warning -> warning.startsWith("NAME_LEFT_OUT: $path, s.a:b:"));
  }

  @Test
  void columnsThatDifferOnlyInCaseConflict() {
    String uri =
        lake.export("mon", TABLE).file("a", file(1, string("Name"), string("name"))).store();
    assertRejected(() -> lake.publish(uri), "SCHEMA_CONFLICT", "Name", "ships/a");
  }

  @Test
  void aSourceTypeMakesBytesTextButNotThoseOfAUuid() {
    byte[] bytes =
        file(
            1,
            column("name", Type.BYTE_ARRAY),
            column("key", Type.FIXED_LEN_BYTE_ARRAY).setType_length(16));
    lake.publish(
        lake.export("mon")
            .with("source_type: 'postgres'")
            .table("port", "ships")
            .with(
                "columns: [{name: 'name', source_type: 'text'}, {name: 'key', source_type:"
                    + " 'uuid'}]")
            .file("a", bytes));
    assertThat(lake.columns(TABLE)).containsExactly("name string", "key binary");
  }

  @Test
  void anAppendNoticesABrokenFileThatHasJoinedItsFolder() {
    lake.publish(lake.export("mon", TABLE).files("a.parquet"));
    String uri =
        lake.export("mon", TABLE)
            .with("mode: 'append', files: ['b.parquet']")
            .files("b.parquet")
            .file("junk.parquet", "not Parquet at all".getBytes(UTF_8))
            .store();
    assertRejected(() -> lake.publish(uri), "FILE_NOT_PARQUET", "junk.parquet");
  }

  @Test
  void anAppendMayChangeAnEmptyTablesLocationAndTypes() {
    lake.publish(
        lake.export("mon", TABLE).with("files: [], columns: [{name: 'id', source_type: 'text'}]"));
    lake.publish(lake.export("tue", TABLE).mode("append").files("a"));
    assertThat(lake.columns(TABLE)).containsExactly("id bigint");
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/tue/port/ships/a");
  }

  @Test
  void strayFilesMakeANewTableSymlinkGivenAMetadataLocation() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/lists/");
    JsonNode result =
        lake.publish(lake.export("mon", TABLE).with("files: ['new']").files("new", "old"));
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/mon/port/ships/new");
    assertThat(PublisherFixture.lines(result, "warnings"))
        .singleElement()
        .asString()
        .contains("symlink", "Spark");
  }
}
