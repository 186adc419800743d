package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.PublisherFixture;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamePatternsTest {
  private final PublisherFixture lake = new PublisherFixture();

  @ParameterizedTest
  @CsvSource({
    "{schema},port_ops",
    "{table},ferry_legs",
    "{database},harbour",
    "{subpath},eu_nightly",
    "{date},20260228",
    "{timestamp},20260228_223005",
    "Raw-{table}.{table},raw_ferry_legs_ferry_legs"
  })
  void eachTokenComesFromTheExport(String pattern, String name) {
    String manifest =
        lake.export("mon")
            .with(
                "database: 'Harbour', sub_path: 'eu/nightly', exported_at:"
                    + " '2026-03-01T00:30:05+02:00'")
            .table("Port Ops", "Férry-Legs")
            .files("a")
            .store();

    lake.publish(
        manifest,
        "publish_schema_pattern: 'd_" + pattern + "', publish_table_pattern: '" + pattern + "'");

    assertThat(lake.glue.tableNames()).containsExactly("d_" + name + "." + name);
  }

  @Test
  void withNoExportTimeTheManifestsStoredTimeCountsNotTheClock() {
    String manifest = lake.export("mon", "port.ships").files("a").store();
    lake.clock.sleep(Duration.ofDays(3));

    lake.publish(manifest, "publish_table_pattern: '{table}_{timestamp}'");

    assertThat(lake.glue.tableNames()).containsExactly("port.ships_20260304_050607");
  }

  @Test
  void theUuidIsTheSameForARetryAndNewForANewExport() {
    lake.environment.put("GLUE_PUBLISHER_PUBLISH_TABLE_PATTERN", "t_{uuid}");
    String manifest = lake.export("mon", "port.ships").files("a").store();
    lake.publish(manifest);
    lake.publish(manifest);
    assertThat(lake.glue.tableNames()).hasSize(1);

    lake.publish(lake.export("mon", "port.ships").files("a"));
    assertThat(lake.glue.tableNames())
        .hasSize(2)
        .allMatch(name -> name.matches("port\\.t_[0-9a-f_]{32,36}"));
  }

  @Test
  void anInvocationOutranksAVariableWhichOutranksTheManifest() {
    String manifest =
        lake.export("mon").with("sub_path: 'manifest'").table("port", "ships").files("a").store();
    lake.environment.putAll(
        Map.of(
            "GLUE_PUBLISHER_PUBLISH_SCHEMA_PATTERN",
            "{subpath}",
            "GLUE_PUBLISHER_SUB_PATH",
            "variable"));

    assertThat(outcomes(lake.publish(manifest))).containsExactly("variable.ships created");
    assertThat(outcomes(lake.publish(manifest, "sub_path: 'field'")))
        .containsExactly("field.ships created");
  }

  @Test
  void aNameThatLooksLikeATokenStaysText() {
    lake.publish(lake.export("mon").table("port", "{schema}$1").files("a"));

    assertThat(lake.glue.tableNames()).containsExactly("port._schema__1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{tabel}", "{table", "{database}", "{subpath}"})
  void aTokenThatIsUnknownOrHasNoValueWritesNothing(String pattern) {
    String manifest = lake.export("mon", "port.ships").files("a").store();

    assertRejected(
        () -> lake.publish(manifest, "publish_table_pattern: '" + pattern + "'"),
        "SETTING_INVALID",
        "publish_table_pattern",
        pattern);
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void twoTablesOfOneExportCannotShareAName() {
    String manifest =
        lake.export("mon")
            .table("port", "ships")
            .files("a")
            .table("port", "dry dock")
            .files("a")
            .table("port", "Dry-Dock")
            .files("a")
            .store();

    assertRejected(() -> lake.publish(manifest), "NAME_COLLISION", "dry dock", "Dry-Dock");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void aLaterExportCannotTakeAnotherSourcesName() {
    lake.environment.put("GLUE_PUBLISHER_PUBLISH_SCHEMA_PATTERN", "all");
    lake.publish(lake.export("mon", "port.ships").files("a"));
    String other = lake.export("tue", "navy.ships").files("a").store();

    assertRejected(() -> lake.publish(other), "NAME_COLLISION", "port.ships", "navy.ships");
    assertThat(lake.visibleFiles("all.ships")).containsExactly("s3://lake/mon/port/ships/a");
  }
}
