package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.LooseJson.fields;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.PublisherFixture;
import org.junit.jupiter.api.Test;

class MalformedInputTest {
  private final PublisherFixture lake = new PublisherFixture();

  @Test
  void aMalformedRecordDoesNotDropTheOthers() {
    lake.export("mon", "port.ships").files("a").store();
    JsonNode event =
        fields(
            "Records: [{s3: {}}, {eventName: 'ObjectCreated:Put', s3: {bucket: {name: 'lake'},"
                + " object: {key: 'mon/_manifest.json'}}}]");
    assertRejected(() -> lake.invoke(event), "EVENT_UNKNOWN");
    assertThat(lake.visibleFiles("port.ships")).hasSize(1);
  }

  @Test
  void anEmptyDryRunIsNotTakenForFalse() {
    String manifest = lake.export("mon", "port.ships").files("a").store();
    assertRejected(() -> lake.publish(manifest, "dry_run: ''"), "SETTING_INVALID", "dry_run");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void aTableNamedDotDotIsRefused() {
    String manifest = lake.export("mon").table("port", "..").store();
    assertRejected(() -> lake.publish(manifest), "MANIFEST_INVALID");
  }

  @Test
  void anOversizedExportIdWritesNothing() {
    String manifest =
        lake.export("mon")
            .with("export_id: '" + "x".repeat(600_000) + "'")
            .table("port", "ships")
            .files("a")
            .store();
    assertRejected(() -> lake.publish(manifest), "LIMIT_EXCEEDED");
    assertThat(lake.calls.writes()).isEmpty();
  }
}
