package io.gluepublisher.commit;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ErrorAssertions.assertRetryLater;
import static io.gluepublisher.fixtures.LooseJson.fields;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.eventbridge.model.PutEventsRequestEntry;

class TablePublishedEventTest {
  private final PublisherFixture lake = new PublisherFixture();

  @BeforeEach
  void nameABus() {
    lake.environment.put("GLUE_PUBLISHER_EVENT_BUS", "tables");
  }

  @Test
  void theEventCarriesTheTablesResult() {
    JsonNode result = lake.publish(lake.export("mon", "port.ships").files("quay=n/a"));

    PutEventsRequestEntry event = lake.events.delivered().get(0);
    assertThat(event.eventBusName()).isEqualTo("tables");
    assertThat(event.source()).isEqualTo("glue-publisher");
    assertThat(event.detailType()).isEqualTo("Table Published");
    assertThat(detail(event).properties()).containsAll(result.at("/tables/0").properties());
  }

  @Test
  void eachChangeSendsOneEventAndNothingElseDoes() {
    String old = lake.export("sun", "port.ships").files("quay=n/a").store();
    String monday = lake.export("mon", "port.ships").files("quay=n/a").store();
    String tuesday = lake.export("tue", "port.ships").files("quay=n/a").store();

    lake.publish(monday);
    lake.publish(monday);
    lake.publish(monday, "force: true");
    lake.publish(old);
    lake.publish(tuesday, "dry_run: true");
    lake.publish(tuesday, "glue_skip_existing: true");
    assertThat(announced()).containsExactly("ships created");

    lake.publish(tuesday);
    assertThat(announced()).containsExactly("ships created", "ships updated");
  }

  @Test
  void withNoBusNothingIsSentOrKept() {
    lake.environment.clear();

    lake.publish(lake.export("mon", "port.ships").files("quay=n/a"));

    assertThat(announced()).isEmpty();
    assertThat(lake.table("port.ships").parameters()).doesNotContainKey(EventOutbox.PARAMETER);
  }

  @Test
  void anEntryWithARetryableErrorIsSentAgainAtOnce() {
    AtomicInteger attempts = new AtomicInteger();
    lake.events.refuseEntries(
        entry ->
            attempts.incrementAndGet() < 3 ? Optional.of("ThrottlingException") : Optional.empty());

    lake.publish(lake.export("mon", "port.ships").files("quay=n/a"));

    assertThat(announced()).containsExactly("ships created");
  }

  @Test
  void theRetrySendsOnlyWhatTheFailedRunDidNot() {
    String manifest =
        lake.export("mon")
            .table("port", "ships")
            .files("a")
            .table("port", "cranes")
            .files("a")
            .store();
    lake.events.refuseEntries(
        entry ->
            Optional.of("ThrottlingException").filter(code -> entry.detail().contains("cranes")));
    assertRetryLater(() -> lake.publish(manifest), "AWS_UNAVAILABLE", "port.cranes");
    lake.events.refuseEntries(entry -> Optional.empty());

    lake.publish(manifest, "dry_run: true");
    assertThat(announced()).containsExactly("ships created");

    lake.publish(manifest);
    lake.publish(manifest);
    assertThat(announced()).containsExactly("ships created", "cranes created");
  }

  @Test
  void eventsThatWereRefusedGoOutInOrderWithTheNextExport() {
    lake.events.refuseEntries(entry -> Optional.of("AccessDeniedException"));
    List<String> manifests =
        IntStream.range(0, 12)
            .mapToObj(n -> lake.export("day" + n, "port.ships").files("quay=n/a").store())
            .toList();
    for (String manifest : manifests.subList(0, 11)) {
      assertRejected(() -> lake.publish(manifest), "ACCESS_DENIED", "events:PutEvents on tables");
    }
    lake.events.refuseEntries(entry -> Optional.empty());

    lake.publish(manifests.get(11));

    assertThat(lake.sent("Table Published"))
        .map(event -> event.get("manifest").asText())
        .isEqualTo(manifests);
    assertThat(lake.table("port.ships").parameters()).doesNotContainKey(EventOutbox.PARAMETER);
  }

  private List<String> announced() {
    return lake.sent("Table Published").stream()
        .map(detail -> detail.get("table").asText() + " " + detail.get("outcome").asText())
        .toList();
  }

  private static JsonNode detail(PutEventsRequestEntry event) {
    return fields("detail: " + event.detail()).get("detail");
  }
}
