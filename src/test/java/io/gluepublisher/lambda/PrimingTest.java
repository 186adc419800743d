package io.gluepublisher.lambda;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PrimingTest {
  private static List<String> outcomes(List<JsonNode> results) {
    return results.stream()
        .flatMap(result -> result.get("tables").valueStream())
        .map(table -> table.get("format").asText() + " " + table.get("outcome").asText())
        .distinct()
        .toList();
  }

  @Test
  void itCreatesAndUpdatesEachFormatAndLeavesNoThread() throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();

    List<JsonNode> results = Priming.run(Map.of());

    assertThat(outcomes(results))
        .containsExactly(
            "hive created",
            "symlink created",
            "iceberg created",
            "hive updated",
            "symlink updated",
            "iceberg updated");
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      // A connection that stayed open would keep its server's thread.
      if (!before.contains(thread) && thread.getName().matches("HTTP-.*|sdk-.*|glue-publisher")) {
        thread.join(30_000);
        assertThat(thread.isAlive()).as(thread.getName()).isFalse();
      }
    }
  }

  @Test
  void itFollowsTheDeploymentsSettingsButNotToItsPlaces() {
    Map<String, String> environment = new HashMap<>();
    """
    TABLE_FORMAT=symlink
    PUBLISH_SCHEMA_PATTERN=lx_{database}_{subpath}_{date}
    LATEST_SCHEMA_PATTERN=lx_{database}
    DATABASE_PREFIX=lx_
    STRICT=true
    ENGINES=athena
    EVENT_BUS=arn:aws:events:eu-west-1:123456789012:event-bus/default
    CONFIG=s3://admin/routes.yaml
    AUTH_SECRET=credentials
    PUBLISH_TARGET=glue
    ALLOWED_LOCATIONS=s3://lake/
    METADATA_LOCATION=s3://meta/
    INCLUDE=hr.*
    """
        .lines()
        .map(line -> line.split("=", 2))
        .forEach(pair -> environment.put("GLUE_PUBLISHER_" + pair[0], pair[1]));

    List<JsonNode> results = Priming.run(environment);

    assertThat(outcomes(results))
        .containsExactlyInAnyOrder(
            "symlink created", "symlink updated", "iceberg created", "iceberg updated");
    assertThat(results.get(0).findValuesAsText("database"))
        .containsOnly("lx_shop", "lx_shop_daily_20251202");
    assertThat(results.get(results.size() - 1).findValuesAsText("table")).containsOnly("clicks");
  }

  @Test
  void anOnDemandColdStartSkipsPriming() {
    assertThat(Priming.isWorthwhile(Map.of("AWS_LAMBDA_INITIALIZATION_TYPE", "snap-start")))
        .isTrue();
    assertThat(Priming.isWorthwhile(Map.of("AWS_LAMBDA_INITIALIZATION_TYPE", "on-demand")))
        .isFalse();
    assertThat(Priming.isWorthwhile(Map.of())).isFalse();
  }
}
