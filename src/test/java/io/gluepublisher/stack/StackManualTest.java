package io.gluepublisher.stack;

import static io.gluepublisher.fixtures.LooseJson.fields;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.ManualPage;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StackManualTest {
  private final ManualPage page = ManualPage.read("docs/stack.md");

  @Test
  void itListsEveryParameterWithItsDefault() {
    List<Map.Entry<String, String>> declared =
        Template.SOURCE
            .get("Parameters")
            .propertyStream()
            // The manual gives these as a range, from 2 to 10.
            .filter(it -> !it.getKey().matches("Export(Bucket|Prefix)[3-9]"))
            .map(it -> Map.entry(it.getKey(), it.getValue().path("Default").asText()))
            .toList();

    assertThat(page.section("Parameters").defaults()).containsExactlyInAnyOrderElementsOf(declared);
  }

  @Test
  void itListsEveryOutput() {
    assertThat(page.section("Outputs").names())
        .containsExactlyInAnyOrderElementsOf(
            Template.SOURCE.get("Outputs").propertyStream().map(Map.Entry::getKey).toList());
  }

  @Test
  void itListsEveryAlarmAndMetric() {
    PublisherFixture lake = new PublisherFixture();
    lake.publish(lake.export("mon", "port.ships").files("a"));
    lake.invoke(fields("command: 'maintain'"));
    Stream<String> metrics =
        Stream.of("metrics", "status", "maintain")
            .flatMap(event -> lake.logged(event).get(0).findValuesAsText("Name").stream());
    Stream<String> alarms =
        Template.SOURCE
            .get("Resources")
            .propertyStream()
            .filter(it -> it.getValue().path("Type").asText().equals("AWS::CloudWatch::Alarm"))
            .map(Map.Entry::getKey);

    assertThat(page.section("Alarms and metrics").names())
        .containsExactlyInAnyOrderElementsOf(Stream.concat(alarms, metrics).toList());
  }
}
