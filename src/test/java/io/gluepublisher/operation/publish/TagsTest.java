package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code lf_tags}. */
class TagsTest {
  private static final String TABLE = "sales.orders";
  private static final String TAGS =
      "database: {Domain: Shop}, tables: {orders: {tier: gold}}, columns: {'*.ssn': {pii: true}}";

  private final PublisherFixture lake = new PublisherFixture();
  private int nights;

  TagsTest() {
    lake.lakeFormation.defined.addAll(
        List.of("domain=shop", "tier=gold", "tier=silver", "pii=true"));
    tagWith(TAGS);
  }

  private void tagWith(String tags) {
    lake.route("location: s3://lake/in/, lf_tags: {" + tags + "}");
  }

  private String export(String path, String columns) {
    return lake.export("in/" + ++nights, TABLE)
        .file(path, DuckParquet.of("SELECT " + columns))
        .store();
  }

  private Map<String, String> tagsOf(String column) {
    return lake.lakeFormation.tags("sales", "orders", column);
  }

  /** Fails if the rows of this night's export can ever be read before the column has its tags. */
  private void watch(String column) {
    lake.calls.after(
        call -> {
          if (lake.glue.tableNames().contains(TABLE)
              && lake.visibleFiles(TABLE).stream()
                  .anyMatch(file -> file.contains("/in/" + nights + "/"))) {
            assertThat(tagsOf(column))
                .isEqualTo(Map.of("domain", "shop", "tier", "gold", "pii", "true"));
          }
        });
  }

  @ParameterizedTest
  @CsvSource({
    "hive, a",
    "hive, d=1/a",
    "symlink, a",
    "symlink, d=1/a",
    "iceberg, a",
    "iceberg, d=1/a"
  })
  void theyComeBeforeTheRowsOfANewTableOrColumn(String format, String path) {
    lake.use(format);
    String first = export(path, "1 AS id, 'x' AS ssn");
    watch("ssn");
    assertThat(outcomes(lake.publish(first))).containsExactly("sales.orders created");
    assertThat(lake.visibleFiles(TABLE)).hasSize(1);
    assertThat(tagsOf("id")).doesNotContainKey("pii");

    lake.calls.removeHooks();
    String second = export(path, "1 AS id, {'ssn': 'x'} AS person");
    watch("person");
    lake.publish(second);
    assertThat(lake.visibleFiles(TABLE)).singleElement().asString().contains("/in/2/");

    lake.calls.removeHooks();
    lake.rollBack(TABLE);
    assertThat(tagsOf("ssn")).containsEntry("pii", "true");
    lake.calls.clear();
    lake.publish(first);
    assertThat(lake.calls.writes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void aRefusedTagLeavesANewTableEmptyUntilARetry(String format) {
    lake.use(format);
    lake.lakeFormation.defined.remove("pii=true");
    String manifest = export("a", "1 AS id, 'x' AS ssn");

    assertRejected(() -> lake.publish(manifest), "AWS_REFUSED", "pii=true", "ssn");
    assertThat(lake.visibleFiles(TABLE)).isEmpty();
    assertThat(lake.s3.uris("s3://lake/meta/")).isEmpty();

    lake.lakeFormation.defined.add("pii=true");
    assertThat(outcomes(lake.publish(manifest))).containsExactly("sales.orders created");
    assertThat(lake.visibleFiles(TABLE)).hasSize(1);
    assertThat(tagsOf("ssn")).containsEntry("pii", "true");
  }

  @Test
  void aRefusedTagKeepsItsNewColumnOut() {
    lake.publish(export("a", "1 AS id"));
    lake.lakeFormation.defined.remove("pii=true");

    assertRejected(() -> lake.publish(export("a", "1 AS id, 'x' AS ssn")), "AWS_REFUSED", "pii");
    assertThat(lake.columns(TABLE)).containsExactly("id int");
  }

  @Test
  void aChangedRouteTakesEffectAtAReplayAndAPlanShowsIt() {
    String manifest = export("a", "1 AS id");
    lake.publish(manifest);
    tagWith("tables: {'*': {tier: gold}, sales.orders: {tier: silver}}");

    lake.calls.clear();
    assertThat(lines(lake.publish(manifest, "dry_run: true"), "changes"))
        .containsExactly("added tag tier=silver on the table");
    assertThat(lake.calls.writes()).isEmpty();
    lake.publish(manifest);
    assertThat(tagsOf("id")).isEqualTo(Map.of("domain", "shop", "tier", "silver"));
    assertThat(outcomes(lake.publish(manifest))).containsExactly("sales.orders unchanged");
  }

  @Test
  void aRouteAddsToTheDefaults() {
    lake.s3.put(
        "s3://meta/routes.yaml",
        """
        version: 1
        defaults: {lf_tags: {columns: {"*.ssn": {pii: "true"}}}}
        routes: {one: {location: s3://lake/in/, lf_tags: {database: {domain: shop}}}}
        """);

    lake.publish(export("a", "'x' AS ssn"));

    assertThat(tagsOf("ssn")).isEqualTo(Map.of("domain", "shop", "pii", "true"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "table: {orders: {tier: gold}}",
        "tables: {tier: gold}",
        "database: {tier: [gold, silver]}",
        "database: {tier: }"
      })
  void aMistakeIsRefused(String tags) {
    tagWith(tags);

    assertRejected(() -> lake.publish(export("a", "1 AS id")), "SETTING_INVALID", "lf_tags");
  }

  @Test
  void noCallerGivesThem() {
    assertRejected(
        () -> lake.publish(export("a", "1 AS id"), "lf_tags: 'x'"),
        "SETTING_INVALID",
        "routes file");
  }

  @Test
  void aManifestCannotRetagAnotherRoutesDatabase() {
    lake.lakeFormation.defined.add("domain=hr");
    lake.s3.put(
        "s3://meta/routes.yaml",
        """
        version: 1
        routes:
          hr: {location: s3://lake/hr/, lf_tags: {database: {domain: hr}}}
          payroll: {location: s3://lake/payroll/, lf_tags: {database: {domain: hr}}}
          shop: {location: s3://lake/shop/, lf_tags: {database: {domain: shop}}}
        """);
    lake.publish(lake.export("hr/1", "hr.salaries").files("a").store());
    lake.publish(lake.export("payroll/1", "hr.slips").files("a").store());
    String intruder = lake.export("shop/1", "hr.staff").files("a").store();

    assertRejected(() -> lake.publish(intruder), "NAME_COLLISION", "hr", "lf_tags");
    assertThat(lake.lakeFormation.tags("hr", "salaries", "id")).isEqualTo(Map.of("domain", "hr"));
    assertThat(lake.glue.tableNames()).containsExactly("hr.salaries", "hr.slips");
  }

  @Test
  void aDatabaseThatLakeFormationHidesUntilItExistsIsTagged() {
    lake.glue.useLakeFormation();

    lake.publish(export("a", "1 AS id"));

    assertThat(tagsOf("id")).containsEntry("domain", "shop");
  }

  @Test
  void anUntaggedRoutesTableDoesNotShutTheOwnerOut() {
    lake.s3.put(
        "s3://meta/routes.yaml",
        """
        version: 1
        routes:
          shop: {location: s3://lake/in/, lf_tags: {database: {domain: shop}}}
          misc: {location: s3://lake/misc/}
        """);
    lake.publish(export("a", "1 AS id"));
    lake.publish(lake.export("misc/1", "sales.notes").files("a").store());

    assertThat(outcomes(lake.publish(lake.export("in/2", "sales.items").files("a").store())))
        .containsExactly("sales.items created");
  }
}
