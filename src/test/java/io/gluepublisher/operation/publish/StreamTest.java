package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.common.Lists;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.LooseJson;
import io.gluepublisher.fixtures.ParquetFooters;
import io.gluepublisher.fixtures.PublisherFixture;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code publish_on_files}, and scans beside it. */
class StreamTest {
  private static final String TABLE = "web.clicks";
  private static final String ROOT = "s3://lake/web/clicks/";
  private static final String ROUTE =
      "location: s3://lake/web/, publish_on_files: true, metadata_location: s3://meta/m/";
  private static final byte[] TEXT_IDS = ParquetFooters.file(1, ParquetFooters.string("id"));

  private final PublisherFixture lake = new PublisherFixture();

  StreamTest() {
    lake.route(ROUTE);
  }

  private void use(String format) {
    lake.route(ROUTE + ", scan: true, table_format: " + format);
  }

  private String put(String path) {
    return put(path, ExportWriter.ids(1));
  }

  private String put(String path, byte[] bytes) {
    lake.clock.sleep(Duration.ofSeconds(5));
    lake.s3.put(ROOT + path, bytes);
    return ROOT + path;
  }

  private JsonNode scan() {
    return lake.invoke(LooseJson.fields("command: 'maintain'"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void theListingDecides(String format) {
    use(format);
    String a = put("d=1/a");
    String b = put("d=1/b");
    String c = put("d=2/c");

    assertThat(lake.stream(a)).isEmpty();
    assertThat(lake.visibleFiles(TABLE)).containsExactly(a, b);
    lake.s3.remove(a);
    assertThat(lake.stream(c, a, c)).isEmpty();
    assertThat(lake.visibleFiles(TABLE)).containsExactly(b, c);
    lake.s3.remove(b);
    assertThat(lake.stream(b)).isEmpty();
    assertThat(lake.visibleFiles(TABLE)).containsExactly(c);
    assertThat(lake.partitions(TABLE)).hasSize(format.equals("iceberg") ? 0 : 1);

    lake.calls.clear();
    assertThat(lake.stream(a, b, c)).isEmpty();
    assertThat(lake.calls.writes()).isEmpty();
    assertThat(lake.calls.operations()).doesNotContain("GetPartitions");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void anUnpartitionedTableIsOnePartition(String format) {
    use(format);
    String load = put("LOAD00000001.parquet");
    lake.stream(load);
    String change = put("20260304-050607000.parquet");
    assertThat(lake.stream(change)).isEmpty();
    assertThat(lake.visibleFiles(TABLE)).containsExactly(change, load);

    List.of(load, change).forEach(lake.s3::remove);
    assertThat(lake.stream(load)).isEmpty();
    assertThat(lake.visibleFiles(TABLE)).isEmpty();
  }

  @Test
  void changesInDateFoldersJoinTheirFullLoad() {
    use("symlink");
    String load = put("LOAD00000001.parquet");
    String change = put("2026/03/04/a.parquet");

    assertThat(lake.stream(change)).isEmpty();
    assertThat(lake.visibleFiles(TABLE)).containsExactly(change, load);
  }

  @Test
  void dateFoldersAloneAskForAPattern() {
    String file = put("2026/03/04/05/a");

    assertThat(lake.stream(file)).containsExactly(file);
    assertThat(lake.logged("fault").toString())
        .contains("path_pattern={schema}/{table}/{year}/{month}/{day}/{hour}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void eachKindOfBadFileHoldsBackItsOwnPartition(String format) {
    use(format);
    List<String> good = new ArrayList<>(List.of(put("d=5/a")));
    lake.stream(good.get(0));
    List<String> bad =
        List.of(
            put("d=1/a", TEXT_IDS),
            put("d=2/a", TEXT_IDS),
            put("d=6/a.parquet", "PAR1 cut".getBytes(UTF_8)),
            put("d=7/e=1/a"));
    good.addAll(List.of(put("d=8/a"), put("d=9/a")));

    assertThat(lake.stream(Lists.concat(bad, good).toArray(String[]::new))).isEqualTo(bad);
    assertThat(lake.visibleFiles(TABLE)).isEqualTo(good);
    assertThat(lake.logged("fault").toString()).contains(bad.subList(0, 3));

    good.add(put("d=99/a"));
    assertRejected(this::scan, "SCHEMA_CONFLICT", bad.get(0));
    assertThat(lake.visibleFiles(TABLE)).isEqualTo(good);
    assertRejected(this::scan, "SCHEMA_CONFLICT", bad.get(0));

    bad.forEach(lake.s3::remove);
    assertThat(scan().get("tables_with_problems").asInt()).isZero();
  }

  @Test
  void whereTheTableCannotDecideTheEarlierPartitionDoes() {
    String first = put("d=1/a");
    String odd = put("d=2/a", TEXT_IDS);
    String last = put("d=3/a");

    assertThat(lake.stream(first, odd, last)).containsExactly(odd);
    assertThat(lake.visibleFiles(TABLE)).containsExactly(first, last);
  }

  @Test
  void aScanAloneHoldsBackAPartitionAndRemovesALostOne() {
    lake.route("location: s3://lake/web/, scan: true");
    String lost = put("d=1/a");
    String kept = put("d=2/a");
    scan();
    lake.s3.remove(lost);
    String bad = put("d=3/a", TEXT_IDS);

    assertRejected(this::scan, "SCHEMA_CONFLICT", bad);
    assertThat(lake.partitionValues(TABLE)).containsExactly("2");
    assertThat(lake.visibleFiles(TABLE)).containsExactly(kept);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void aScanCatchesLostEventsAndKeepsWhatCameAfterItsListing(String format) {
    use(format);
    String gone = put("d=1/a");
    lake.stream(gone);
    lake.s3.remove(gone);
    List<String> files = new ArrayList<>(List.of(put("d=2/a")));
    lake.calls.before(
        call -> {
          if (call.is("GetTable") && files.size() == 1) {
            files.add(put("d=3/a"));
            lake.stream(files.get(1));
          }
        });

    scan();

    assertThat(lake.visibleFiles(TABLE)).hasSize(2).isEqualTo(files);
  }

  @Test
  void aScanTakesAColumnThatAllFilesHaveRetyped() {
    use("hive");
    lake.stream(put("d=1/a"));
    put("d=1/a", TEXT_IDS);

    scan();

    assertThat(lake.columns(TABLE)).containsExactly("id string");
  }

  @Test
  void aFileThatComesAndGoesDuringACommitDoesNotStay() {
    use("symlink");
    String stays = put("d=1/a");
    lake.stream(stays);
    String brief = put("d=1/b");
    lake.calls.before(
        call -> {
          if (call.is("UpdateTable") && lake.s3.bytes(brief).isPresent()) {
            lake.s3.remove(brief);
            lake.stream(brief);
          }
        });

    lake.stream(brief);

    assertThat(lake.visibleFiles(TABLE)).containsExactly(stays);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void anotherFolderOfTheSameValueNeitherReplacesNorRemovesAPartition(String format) {
    lake.route(ROUTE + ", partition_key_types: m=int, table_format: " + format);
    String first = put("m=1/a");
    lake.stream(first);
    String second = put("m=01/a");

    assertThat(lake.stream(second)).containsExactly(second);
    lake.s3.remove(second);
    assertThat(lake.stream(second)).isEmpty();
    assertThat(lake.visibleFiles(TABLE)).containsExactly(first);
  }

  @Test
  void aKeyMayComeUrlEncoded() {
    String file = put("d=a b/topic+0+0.parquet");

    assertThat(lake.stream(ROOT + "d%3Da+b/topic%2B0%2B0.parquet")).isEmpty();

    assertThat(lake.glue.tableNames()).containsExactly(TABLE);
    assertThat(lake.visibleFiles(TABLE)).containsExactly(file);
  }

  @Test
  void aCommitLogSaysWhenItsFilesCount() {
    use("symlink");
    String first = put("d=1/a.parquet");
    lake.stream(put("_spark_metadata/0", ("v1\n{\"path\": \"" + first + "\"}").getBytes(UTF_8)));
    String second = put("d=2/b.parquet");
    lake.stream(second);
    assertThat(lake.visibleFiles(TABLE)).containsExactly(first);

    assertThat(
            lake.stream(
                put("_spark_metadata/1", ("v1\n{\"path\": \"" + second + "\"}").getBytes(UTF_8))))
        .isEmpty();
    assertThat(lake.visibleFiles(TABLE)).containsExactly(first, second);
  }

  @Test
  void whatHasNoRowsOrIsAManifestIsIgnored() {
    String manifest = lake.export("web/run", "web.visits").files("a").store();

    assertThat(
            lake.stream(
                put("_temporary/0/a.parquet"),
                put("d=1/_SUCCESS"),
                put("d=1/a.csv"),
                ROOT + "d=2/gone",
                manifest))
        .isEmpty();
    assertThat(lake.glue.tableNames()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void nothingThatIsBoundedFillsUp(String format) {
    use(format);
    List<Integer> objects = new ArrayList<>();
    List<Integer> state = new ArrayList<>();
    for (int batch = 1; batch <= 120; batch++) {
      lake.stream(put("d=" + batch % 3 + "/" + batch));
      objects.add(lake.s3.uris("s3://meta/").size());
      state.add(lake.table(TABLE).parameters().toString().length());
    }

    assertThat(Collections.max(objects.subList(80, 120)))
        .isLessThanOrEqualTo(Collections.max(objects.subList(40, 80)) + 5);
    assertThat(state.get(119)).isLessThan(state.get(39) + 200);
    assertThat(lake.published(TABLE).history().entries())
        .singleElement()
        .satisfies(entry -> assertThat(entry.rows()).isEqualTo(120));
    assertThat(lake.glue.archivedVersions("web", "clicks")).isZero();
    assertRejected(() -> lake.rollBack(TABLE), "ROLLBACK_REFUSED", "publish_on_files");
  }

  @Test
  void aReplacedListStaysForRunningQueries() {
    use("symlink");
    lake.stream(put("d=1/a"));
    String list = lake.partitions(TABLE).get(0).storageDescriptor().location() + "symlink.txt";

    IntStream.range(0, 16).forEach(n -> lake.stream(put("d=1/" + n)));
    assertThat(lake.s3.bytes(list)).isPresent();
    lake.stream(put("d=1/last"));
    assertThat(lake.s3.bytes(list)).isEmpty();
  }

  @Test
  void aDatedNameIsRefused() {
    lake.route(ROUTE + ", publish_table_pattern: '{table}_{date}'");
    String file = put("d=1/a");

    assertThat(lake.stream(file)).containsExactly(file);
    assertThat(lake.logged("fault").toString()).contains("SETTING_INVALID", "publish_on_files");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void badFilesWithNoExtensionNeverRemoveTheirPartition(String format) {
    use(format);
    String good = put("d=1/z");
    lake.stream(good);
    byte[] start = Arrays.copyOf(ExportWriter.ids(1), 30);
    List<String> cut = IntStream.range(0, 20).mapToObj(n -> put("d=1/a" + n, start)).toList();
    String alone = put("d=2/a", start);

    assertThat(lake.stream(cut.get(0))).containsExactly(cut.get(0));
    assertThat(lake.stream(alone)).containsExactly(alone);
    assertThat(lake.visibleFiles(TABLE)).contains(good);
  }

  @Test
  void twoPartitionsWithOneFaultHoldBackNoOther() {
    lake.route(ROUTE + ", schema_changes: none");
    String first = put("d=1/a");
    lake.stream(first);
    byte[] wider = DuckParquet.of("SELECT 1::BIGINT AS id, 'x' AS note");
    List<String> files =
        List.of(put("d=2/a", wider), put("d=3/a"), put("d=4/a"), put("d=5/a", wider));

    assertThat(lake.stream(files.toArray(String[]::new)))
        .containsExactly(files.get(0), files.get(3));
    assertThat(lake.visibleFiles(TABLE)).containsExactly(first, files.get(1), files.get(2));
    assertThat(lake.logged("fault").toString()).contains(files.get(0), files.get(3));
  }

  @Test
  void aFoldersMarkerCostsNoListing() {
    lake.stream(put("d=1/a"));
    lake.calls.clear();

    assertThat(lake.stream(put("d=2_$folder$", new byte[0]))).isEmpty();
    assertThat(lake.calls.operations()).doesNotContain("ListObjectsV2", "GetTable");
  }

  @Test
  void oneGoodPartitionAmongManyBadOnesIsPublished() {
    String first = put("d=0/a");
    lake.stream(first);
    List<String> bad =
        IntStream.range(100, 199).mapToObj(n -> put("d=" + n + "/a", TEXT_IDS)).toList();
    String good = put("d=150a/a");

    assertThat(lake.stream(Lists.plus(bad, good).toArray(String[]::new))).isEqualTo(bad);
    assertThat(lake.visibleFiles(TABLE)).containsExactly(first, good);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void aFolderWithOnlyANoteIsNoPartition(String format) {
    use(format);
    String data = put("d=1/a");
    lake.stream(data);

    assertThat(lake.stream(put("d=2/notes.csv", "a,b".getBytes(UTF_8)))).isEmpty();
    assertThat(lake.visibleFiles(TABLE)).containsExactly(data);
  }
}
