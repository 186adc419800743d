package io.gluepublisher.cli;

import static io.gluepublisher.fixtures.ExportWriter.ids;
import static io.gluepublisher.fixtures.LooseJson.fields;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.fixtures.PublisherFixture;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestCommandTest {
  private static final String MANIFEST = "s3://lake/run/_manifest.json";

  private final PublisherFixture lake = new PublisherFixture();
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @BeforeEach
  void storeData() {
    lake.s3.put("s3://lake/run/sales/orders/d=1/a", ids(2));
    lake.s3.put("s3://lake/run/staff/people/a", ids(1));
  }

  @Test
  void itStoresAManifestAndPublishesNothing() {
    assertThat(run("manifest s3://lake/run/")).isZero();

    assertThat(out.toString()).contains(MANIFEST, "2 tables", "2 files");
    assertThat(lake.glue.tableNames()).isEmpty();
    assertThat(outcomes(lake.publish(MANIFEST)))
        .containsExactlyInAnyOrder("sales.orders created", "staff.people created");
    assertThat(lake.visibleFiles("sales.orders"))
        .containsExactly("s3://lake/run/sales/orders/d=1/a");
  }

  @Test
  void aDryRunPrintsItInstead() throws IOException {
    assertThat(run("manifest s3://lake/run/ --dry_run --exclude staff.*")).isZero();

    assertThat(new ObjectMapper().readTree(out.toString()).get("tables"))
        .containsExactly(
            fields(
                "schema: 'sales', table: 'orders', location: 'sales/orders/', mode: 'overwrite',"
                    + " files: ['d=1/a']"));
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void itKeepsWhatAPathPatternSays() {
    lake.s3.put("s3://lake/dms/shop/sales/orders/2025/a", ids(1));

    run("manifest s3://lake/dms/ --path_pattern dms/{database}/{schema}/{table}/{year}");
    lake.publish("s3://lake/dms/_manifest.json", "publish_schema_pattern: '{database}'");

    assertThat(lake.keys("shop.orders")).containsExactly("year string");
    assertThat(lake.partitionValues("shop.orders")).containsExactly("2025");
  }

  @Test
  void itReplacesItsOwnManifestButAnothersOnlyByForce() {
    lake.s3.put(MANIFEST, "{\"manifest_version\": 1, \"tables\": []}");

    assertThat(run("manifest s3://lake/run/")).isEqualTo(1);
    assertThat(err.toString()).contains("--force");
    assertThat(lake.calls.writes()).isEmpty();

    assertThat(run("manifest s3://lake/run/ --force")).isZero();
    assertThat(run("manifest s3://lake/run/")).isZero();
    assertThat(lake.calls.writes()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"manifest", "manifest --force", "backfill"})
  void aFolderOutsideAllowedLocationsCostsNoCall(String command) {
    assertThat(run(command + " s3://lake/run/ --allowed_locations s3://lake/other/")).isEqualTo(1);

    assertThat(err.toString()).startsWith("LOCATION_NOT_ALLOWED");
    assertThat(lake.calls.all()).isEmpty();
  }

  @Test
  void itListsWhatPublishingTheFolderWouldTakeAndNamesTheRest() {
    String orders = "s3://lake/run/sales/orders/";
    Stream.of("__NULL__/a", "d=1/_b.parquet", "d=1/c.keys", "d=2/part-0-tid-7-1", "_k=v/e")
        .forEach(path -> lake.s3.put(orders + path, ids(1)));
    lake.s3.put(orders + "d=2/_started_7", "");

    assertThat(run("manifest s3://lake/run/ --exclude_files *.keys")).isZero();

    assertThat(out.toString() + err).contains("_b.parquet", "tid-7", "_k=v/e");
    assertThat(new String(lake.s3.bytes(MANIFEST).orElseThrow(), UTF_8))
        .contains("__NULL__/a", "d=1/a")
        .doesNotContain("_b.parquet", "c.keys", "tid-7", "_k=v");
  }

  @Test
  void itDescribesACorrection() {
    lake.publish(
        lake.export("mon")
            .with("exported_at: '2026-01-01T00:00:00Z'")
            .table("sales", "orders")
            .with("partition_keys: [{name: 'd', type: 'int'}]")
            .files("d=1/a", "d=2/a"));

    assertThat(
            run(
                "manifest s3://lake/run/ --mode overwrite_partitions --exported_at 2026-01-02T01:00:00+01:00 --database shop"))
        .isZero();
    lake.publish(MANIFEST);

    assertThat(lake.visibleFiles("sales.orders"))
        .containsExactly("s3://lake/mon/sales/orders/d=2/a", "s3://lake/run/sales/orders/d=1/a");
    assertThat(lake.published("sales.orders").exportedAt()).isEqualTo("2026-01-02T00:00:00Z");
    assertThat(lake.published("sales.orders").state().source().database()).isEqualTo("shop");
  }

  @Test
  void itDeclaresTheTypesOfKeys() {
    lake.s3.put("s3://lake/run/sales/items/shop=a/Price=1.50/n=3/a", ids(1));

    run("manifest s3://lake/run/ --partition_key_types price=decimal(4,2),d=int,n=smallint");
    lake.publish(MANIFEST);

    assertThat(lake.keys("sales.orders")).containsExactly("d int");
    assertThat(lake.keys("sales.items"))
        .containsExactly("shop string", "price decimal(4,2)", "n smallint");
    assertThat(lake.keys("staff.people")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"mode merge", "exported_at 2026-01-02", "exported_at 2027-01-02T00:00:00Z"})
  void aValueThatWouldMakeItInvalidCostsNoCall(String flag) {
    assertThat(run("manifest s3://lake/run/ --" + flag)).isOne();

    assertThat(err.toString()).startsWith("SETTING_INVALID: " + flag.split(" ", -1)[0]);
    assertThat(lake.calls.all()).isEmpty();
  }

  @Test
  void publishingTheFolderWarnsEachTimeThatTheManifestWasNotRead() {
    run("manifest s3://lake/run/sales/");

    for (int time = 0; time < 2; time++) {
      out.getBuffer().setLength(0);
      assertThat(run("publish s3://lake/run/sales/")).isZero();
      assertThat(out.toString())
          .contains("! MANIFEST_NOT_READ: s3://lake/run/sales/_manifest.json");
    }
  }

  private int run(String line) {
    return new CommandRunner(
            lake,
            new BoundedExecutor(4),
            lake.clock,
            Map.of(),
            new Terminal(new PrintWriter(out), false),
            new Terminal(new PrintWriter(err), false))
        .run(line.split(" ", -1));
  }
}
