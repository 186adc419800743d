package io.gluepublisher.schema.rules;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.PublisherFixture;
import org.junit.jupiter.api.Test;

/** The settings engines, mute_warnings and strict. */
class RuleSettingsTest {
  private static final String TABLE = "clinic.visits";
  private static final byte[] NANOS =
      DuckParquet.of("SELECT TIMESTAMP_NS '2025-01-02 03:04:05' AS seen");
  private final PublisherFixture lake = new PublisherFixture();

  @Test
  void warningsAboutOtherEnginesAreLeftOut() {
    String manifest = lake.export("mon", TABLE).file("a", NANOS).store();

    assertThat(lines(lake.publish(manifest, "dry_run: true, engines: 'Athena, trino'"), "warnings"))
        .isEmpty();
    assertThat(lines(lake.publish(manifest, "dry_run: true, engines: ['spark']"), "warnings"))
        .hasSize(1);
    assertThat(lines(lake.publish(manifest, "dry_run: true, engines: 'all'"), "warnings"))
        .hasSize(1);
  }

  @Test
  void aNamedEngineThatCannotOpenTheFormatIsAWarning() {
    assertThat(
            lines(
                lake.publish(lake.export("mon", TABLE).files("a"), "engines: 'athena,pyiceberg'"),
                "warnings"))
        .singleElement()
        .asString()
        .startsWith("FORMAT_NOT_READ")
        .contains("(PyIceberg)");
  }

  @Test
  void aMutedCodeLeavesTheResultAndTheMetricAndIsNotEnforced() {
    JsonNode result =
        lake.publish(
            lake.export("mon", TABLE).file("a", NANOS),
            "strict: true, mute_warnings: 'timestamp_nanos'");

    assertThat(lines(result, "warnings")).isEmpty();
    assertThat(lake.logged("metrics").get(0).get("Warnings").asInt()).isZero();
  }

  @Test
  void aMistypedEngineOrCodeIsRefused() {
    String manifest = lake.export("mon", TABLE).files("a").store();

    assertRejected(
        () -> lake.publish(manifest, "engines: 'athena,sprak'"),
        "SETTING_INVALID",
        "engines",
        "sprak");
    assertRejected(
        () -> lake.publish(manifest, "mute_warnings: 'NANOS'"),
        "SETTING_INVALID",
        "mute_warnings",
        "NANOS");
  }

  @Test
  void strictRefusesBeforeAnyWrite() {
    String manifest = lake.export("mon", TABLE).file("a", NANOS).store();

    assertRejected(
        () -> lake.publish(manifest, "strict: true"),
        "WARNING_REFUSED",
        "TIMESTAMP_NANOS",
        "seen",
        "mute_warnings");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void strictIgnoresWarningsThatAreNotAboutFilesOrColumns() {
    JsonNode result =
        lake.publish(
            lake.export("mon", TABLE).with("description: '" + "d".repeat(3000) + "'").files("a"),
            "strict: true");

    assertThat(lines(result, "warnings")).singleElement().asString().startsWith("TEXT_TRUNCATED");
  }

  @Test
  void strictNeverRefusesAReplayOrAStaleExport() {
    String older = lake.export("mon", TABLE).file("a", NANOS).store();
    String newer = lake.export("tue", TABLE).file("a", NANOS).store();
    lake.publish(newer);

    assertThat(outcomes(lake.publish(newer, "strict: true, force: true")))
        .containsExactly(TABLE + " unchanged");
    assertThat(outcomes(lake.publish(older, "strict: true"))).containsExactly(TABLE + " stale");
  }

  @Test
  void strictLetsAHalfPublishedExportFinish() {
    String manifest = lake.export("mon", TABLE).file("d=1/a", NANOS).store();
    lake.calls.before(
        call -> {
          if (call.is("BatchCreatePartition")) {
            throw new IllegalStateException("the run dies");
          }
        });
    assertRejected(() -> lake.publish(manifest), "INTERNAL_ERROR");
    lake.calls.removeHooks();

    lake.publish(manifest, "strict: true");

    assertThat(lake.partitionValues(TABLE)).containsExactly("1");
  }
}
