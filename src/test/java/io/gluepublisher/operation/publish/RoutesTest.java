package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ExportWriter.ids;
import static io.gluepublisher.fixtures.LooseJson.fields;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.LambdaContext;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.lambda.HandlerFactory;
import io.gluepublisher.lambda.PublishHandler;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;

class RoutesTest {
  private static final String CONFIG = "s3://meta/routes.yaml";
  private static final String ROUTES =
      """
      version: 1
      defaults:
        metadata_location: s3://meta/m/
        exclude_columns: "*.secret"
      routes:
        shop:
          location: s3://lake/shop/
          publish_schema_pattern: lx_{schema}_{timestamp}
          latest_schema_pattern: lx_{schema}
          exclude_columns: ["sales.order?.card"]
        archive:
          location: s3://lake/shop/archive/
          publish_schema_pattern: {subpath}
        web:
          location: s3://lake/web
        hr:
          location: s3://lake/hr/
          allowed_locations: s3://lake/web/shared/
        broken:
          location: s3://lake/broken/
          table_fromat: hive
      """;

  private final PublisherFixture lake = new PublisherFixture();

  RoutesTest() {
    lake.s3.addBucket("meta");
    lake.s3.put(CONFIG, ROUTES);
    lake.environment.put("GLUE_PUBLISHER_CONFIG", CONFIG);
  }

  private static JsonNode notification(String uri) {
    return fields(
        "Records: [{eventName: 'ObjectCreated:Put', s3: {bucket: {name: 'lake'}, object: {key: '"
            + uri.substring("s3://lake/".length())
            + "'}}}]");
  }

  private ExportWriter orders(String folder) {
    return lake.export(folder, "sales.orders").files("a");
  }

  @Test
  void theLongestLocationWinsAndGivesTheSubPath() {
    assertThat(outcomes(lake.publish(orders("shop/archive/2024/q1"))))
        .containsExactly("2024_q1.orders created");
    assertThat(outcomes(lake.publish(orders("shop/archive/x"), "sub_path: 'given'")))
        .containsExactly("given.orders created");
    assertThat(outcomes(lake.publish(orders("web/1"), "publish_table_pattern: 't_{table}'")))
        .containsExactly("sales.t_orders created");
  }

  @Test
  void anExportInNoRouteIsIgnoredAtNoCostOrRefused() throws IOException {
    String outside = orders("webs/1").store();
    assertRejected(() -> lake.publish(outside), "LOCATION_NOT_ALLOWED", "no route");
    PublishHandler handler =
        HandlerFactory.on(
            lake,
            BoundedExecutor.SAME_THREAD,
            lake.clock,
            lake.environment,
            new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
    List<Integer> calls = new ArrayList<>();

    for (int seconds : List.of(0, 299, 1)) {
      lake.clock.sleep(Duration.ofSeconds(seconds));
      lake.calls.clear();
      ByteArrayOutputStream reply = new ByteArrayOutputStream();
      handler.handleRequest(
          new ByteArrayInputStream(notification(outside).toString().getBytes(UTF_8)),
          reply,
          new LambdaContext(Duration.ofMinutes(1)));
      assertThat(reply.toString(UTF_8)).contains("it is in no route");
      calls.add(lake.calls.all().size());
    }

    assertThat(calls).containsExactly(1, 0, 1);
  }

  @Test
  void aSlipFailsItsOwnRouteAlone() {
    assertRejected(
        () -> lake.publish(orders("broken/1")), "SETTING_INVALID", "route broken", "table_fromat");
    assertThat(outcomes(lake.publish(orders("web/1")))).containsExactly("sales.orders created");
  }

  @Test
  void anotherRoutesTableIsNeverReplaced() {
    lake.publish(orders("hr/1"));
    String other = orders("web/1").store();

    for (String settings : List.of("", "reset: true", "glue_skip_existing: true")) {
      assertRejected(
          () -> lake.publish(other, settings), "NAME_COLLISION", "route hr", "route web");
    }
  }

  @Test
  void dataMustBelongToTheRoute() {
    orders("web/shared");
    orders("shop/archive/y");
    Function<String, ExportWriter> peekAt =
        location -> lake.export("shop/9", "sales.peek").with("location: '" + location + "'");

    for (String location :
        List.of(
            "s3://lake/web/shared/sales/orders/",
            "../archive/y/sales/orders/",
            "s3://lake/shop/")) {
      assertRejected(() -> lake.publish(peekAt.apply(location)), "LOCATION_NOT_ALLOWED", "route");
    }
    String allowed =
        lake.export("hr/2", "sales.peek")
            .with("location: 's3://lake/web/shared/sales/orders/'")
            .store();
    assertThat(outcomes(lake.publish(allowed))).containsExactly("sales.peek created");
    lake.environment.put("GLUE_PUBLISHER_ALLOWED_LOCATIONS", "s3://lake/hr/");
    assertRejected(() -> lake.publish(allowed), "LOCATION_NOT_ALLOWED", "outside s3://lake/hr/");
  }

  @Test
  void aFolderListsItsInnerRoutesAsIgnored() {
    orders("shop/1");
    lake.export("shop/archive/y", "sales.items").files("a");

    JsonNode result = lake.invoke(fields("location: 's3://lake/shop/'"));

    assertThat(outcomes(result)).allMatch(outcome -> outcome.endsWith(".orders created"));
    assertThat(result.at("/ignored/0/uri").asText()).isEqualTo("s3://lake/shop/archive/");
  }

  @Test
  void noCallerUncoversAColumn() {
    ExportWriter export =
        lake.export("shop/1", "sales.orders")
            .file("a", DuckParquet.of("SELECT 1 AS id, 2 AS secret, 3 AS card, 4 AS mine"));

    lake.publish(export, "exclude_columns: '*.mine'");

    assertThat(lake.columns("lx_sales.orders")).containsExactly("id int");
  }

  @Test
  void bothNamesComeFromOneReadingAndALateExportLeavesTheLatest() {
    String late = orders("shop/1").store();
    String newer = orders("shop/2").store();
    lake.calls.clear();

    assertThat(outcomes(lake.publish(newer)))
        .containsExactly("lx_sales.orders created", "lx_sales_20260304_050707.orders created");
    assertThat(lake.calls.requests(GetObjectRequest.class))
        .extracting(GetObjectRequest::key)
        .doesNotHaveDuplicates();
    assertThat(outcomes(lake.publish(late)))
        .containsExactly("lx_sales.orders stale", "lx_sales_20260304_050607.orders created");
  }

  @Test
  void neitherNameIsWrittenIfEitherIsRefused() {
    lake.publish(lake.export("shop/1", "sales.orders").file("a", ids(100)));
    String thin = orders("shop/2").store();
    lake.glue.createDatabase(r -> r.databaseInput(d -> d.name("lx_sales_20260304_050807")));
    lake.glue.createTable(
        r ->
            r.databaseName("lx_sales_20260304_050807")
                .tableInput(t -> t.name("orders").tableType("VIRTUAL_VIEW")));
    String taken = orders("shop/3").store();
    lake.calls.clear();

    assertRejected(() -> lake.publish(thin, "max_row_loss: 50"), "ROW_LOSS_REFUSED", "Neither");
    assertRejected(() -> lake.publish(taken), "TABLE_NOT_OWNED", "Neither");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void aPartialExportWarnsUnderItsDatedNameAlone() {
    JsonNode result =
        lake.publish(lake.export("shop/1", "sales.orders").mode("append").files("d=1/a"));

    assertThat(result.at("/tables/0/warnings")).isEmpty();
    assertThat(result.at("/tables/1/warnings/0").asText()).startsWith("PARTIAL_DATED_COPY");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLakeXpressRunHasOneNameAndTheSubPathOfItsSchemas(boolean runFirst) {
    orders("shop/archive/daily");
    List<String> manifests =
        new ArrayList<>(
            List.of(
                "s3://lake/shop/archive/daily/sales/manifest.json",
                "s3://lake/shop/archive/daily/manifest.json"));
    for (String manifest : manifests) {
      lake.s3.put(manifest, "{\"manifestName\": \"x\"}");
      lake.clock.sleep(Duration.ofSeconds(30));
    }
    if (runFirst) {
      Collections.reverse(manifests);
    }

    assertThat(manifests)
        .flatMap(
            manifest ->
                outcomes(lake.publish(manifest, "publish_table_pattern: '{table}_{timestamp}'")))
        .containsExactly(
            "daily.orders_20260304_050607 created", "daily.orders_20260304_050607 unchanged");
  }

  @Test
  void aRollbackHeedsTheTablesRoute() {
    byte[] wide = DuckParquet.of("SELECT 1 AS id, 2 AS ssn");
    for (String folder : List.of("web/1", "web/2", "web/3")) {
      lake.publish(lake.export(folder, "sales.orders").file("d=1/a", wide));
    }

    lake.s3.put(
        CONFIG, ROUTES.replace("s3://lake/web\n", "s3://lake/web\n    exclude_columns: '*.ssn'\n"));
    lake.rollBack("sales.orders");
    assertThat(lake.columns("sales.orders")).containsExactly("id int");
    assertThat(lake.partitions("sales.orders").get(0).storageDescriptor().columns()).hasSize(1);

    lake.s3.put(CONFIG, ROUTES.replace("s3://lake/web\n", "s3://lake/web\n    scan: true\n"));
    assertRejected(() -> lake.rollBack("sales.orders"), "ROLLBACK_REFUSED", "scan");
  }

  @Test
  void aFoldersTableNeverReadsARouteInsideIt() {
    lake.s3.put(CONFIG, ROUTES + "  inner: {location: 's3://lake/web/1/sales/orders/own/'}\n");
    lake.export("web/1", "sales.orders").files("a", "own/b");
    lake.invoke(fields("location: 's3://lake/web/1/'"));
    assertThat(lake.visibleFiles("sales.orders")).containsExactly("s3://lake/web/1/sales/orders/a");
    assertRejected(
        () ->
            lake.invoke(
                fields(
                    "location: 's3://lake/web/1/', table_format: 'hive', publish_schema_pattern: 'x'")),
        "LOCATION_NOT_ALLOWED",
        "another route");
  }

  @Test
  void noCallerRenamesATableOutOfItsExcludedColumns() {
    orders("shop/1");
    orders("web/1");
    assertRejected(
        () ->
            lake.invoke(
                fields(
                    "location: 's3://lake/shop/1/', path_pattern: 'shop/{schema}/sales/{table}'")),
        "SETTING_INVALID",
        "path_pattern",
        "sales.order?.card");
    assertThat(
            outcomes(
                lake.invoke(
                    fields(
                        "location: 's3://lake/web/1/', path_pattern: 'web/{schema}/sales/{table}'"))))
        .containsExactly("1.orders created");
  }
}
